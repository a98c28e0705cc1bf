//! `idaten book convert`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::file::{describe, is_canonical, label, load, refuse_losses, save};
use crate::analysis::book::{MARK, has_built_values};
use crate::book::{BookMove, Losses, MemoryBook};
use crate::cli::save::cannot_write;
use crate::sys::file::{self, WriteLock};

pub fn run(source: &Path, target: &Path, is_forced: bool, out: &mut dyn Write) -> Result<()> {
    // Lock before reading, since a book may be sorted in place.
    let claim = WriteLock::named(target, [], is_forced).with_context(|| cannot_write(target))?;
    let mut losses = Losses::default();
    let table = load(source, &mut losses)?;
    if !file::is_same(source, target) {
        let is_ours = |old: &Path| is_earlier_conversion(old, &table);
        claim.ensure_ours("it holds something that would be lost", is_ours).with_context(|| cannot_write(target))?;
    } else if !is_forced {
        refuse_losses(&table, target, losses)?;
    }
    save(&table, target, &claim, &mut losses)?;
    describe(losses).for_each(|loss| note!("warning: left out {loss}"));
    Ok(writeln!(out, "{} positions", table.positions() - losses.positions)?)
}

/// Whether we wrote a file, and `new` has all that it has, though perhaps searched further.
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
