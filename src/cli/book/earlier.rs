//! Whether a book that is in the way is an earlier result, with nothing in it to lose.

use std::path::Path;

use anyhow::Result;

use super::file::{is_canonical, label, load, sort};
use crate::analysis::book::{MARK, has_built_values};
use crate::book::{BackedUp, BookMove, Entries, Format, Losses, MemoryBook};

/// Whether we wrote a file, and `new` has all that it has. `is_later` says whether a move of the new position of some
/// number may take the place of an old one with another value.
pub fn is_covered(
    path: &Path,
    new: &dyn Entries,
    is_later: impl Fn(u32, &BookMove, &BookMove) -> bool,
) -> Result<bool> {
    let (format, old) = (Format::named(path), sort(&[path], path, &mut Losses::default())?);
    let mut remarks = old.header_comments.iter().filter(|line| !line.starts_with(MARK));
    let mut entries = (0..).zip(new.sorted(format));
    for keyed in old.sorted(format) {
        let (key, old) = keyed?;
        let Some((number, found)) = entries.find(|(_, it)| it.as_ref().ok().is_none_or(|it| it.0 >= key)) else {
            return Ok(false);
        };
        let (new_key, entry) = found?;
        let is_kept = |old: &BookMove| entry.moves.iter().any(|new| covers(new, old, is_later(number, new, old)));
        if new_key != key
            || !old.moves.iter().all(is_kept)
            || old.comments.iter().any(|it| !entry.comments.contains(it))
        {
            return Ok(false);
        }
    }
    Ok(remarks.all(|line| new.header_comments().contains(line)) && is_canonical(&old, path))
}

/// Whether a backup would leave a book as it is, so that nobody has edited the values that one would replace.
pub fn is_backed_up(path: &Path) -> Result<bool> {
    Ok(is_canonical(&BackedUp::new(sort(&[path], path, &mut Losses::default())?)?, path))
}

/// As [`is_covered`], for the conversion of a build that has since been searched further. A build fits in memory.
pub fn is_earlier_build(path: &Path, source: &Path, new: &dyn Entries) -> bool {
    label(new).is_some() && load(source, &mut Losses::default()).is_ok_and(|new| is_earlier_conversion(path, &new))
}

fn is_earlier_conversion(path: &Path, new: &MemoryBook) -> bool {
    let Ok(old) = load(path, &mut Losses::default()) else { return false };
    let mut remarks = old.header_comments.iter().filter(|line| !line.starts_with(MARK));
    // Only the values of an unedited build give way, and only to those of the same network.
    let is_earlier_build = label(&old).is_some() && label(&old) == label(new) && has_built_values(&old);
    let is_one_book = is_earlier_build && shares_a_search(&old, new);
    let are_kept = old.boards().all(|(board, old)| {
        let Some(entry) = new.get(&board) else { return false };
        let is_kept = |old: &BookMove| {
            // Minimax back-up changes the value of a move that leads on in the book.
            let is_backed_up = is_one_book && board.is_legal(old.mv) && new.get(&board.after(old.mv)).is_some();
            let is_later = |new: &BookMove| is_backed_up || (is_earlier_build && new.depth > old.depth);
            entry.moves.iter().any(|new| covers(new, old, is_later(new)))
        };
        old.moves.iter().all(is_kept) && old.comments.iter().all(|comment| entry.comments.contains(comment))
    });
    are_kept && remarks.all(|line| new.header_comments.contains(line)) && is_canonical(&old, path)
}

/// Whether two books have a searched move in common, with equal value and depth.
fn shares_a_search(old: &MemoryBook, new: &MemoryBook) -> bool {
    old.boards().any(|(board, old)| {
        let mut moves = new.get(&board).into_iter().flat_map(|entry| &entry.moves).filter(|it| it.depth > 0);
        moves.any(|new| old.moves.iter().any(|old| (old.mv, old.value, old.depth) == (new.mv, new.value, new.depth)))
    })
}

/// Whether `new` says all that `old` does. `is_later` lets its value take the place of the old one.
fn covers(new: &BookMove, old: &BookMove, is_later: bool) -> bool {
    let is_same =
        (new.value, new.depth) == (old.value, old.depth) && old.ponder.is_none_or(|it| new.ponder == Some(it));
    let (keeps_reply, had_no_value) = (old.ponder.is_none() || new.ponder.is_some(), (old.value, old.depth) == (0, 0));
    new.mv == old.mv && new.count.max(1) >= old.count && (is_same || (keeps_reply && (had_no_value || is_later)))
}
