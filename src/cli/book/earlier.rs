//! Whether a book that is in the way is an earlier result, with nothing in it to lose.
//!
//! Values alone cannot tell an edit from an older search, so a result's side file vouches for it, and names its sources.

use std::path::Path;

use anyhow::Result;

use super::file::{is_canonical, sort};
use super::side_file;
use crate::analysis::book::MARK;
use crate::book::{BookMove, Entries, Format, Losses};
use crate::sys::Sha256;

/// A hash of its path, so that a book that is passed on does not tell the names of folders.
fn source_id(source: &Path) -> String {
    let path = source.canonicalize().unwrap_or_else(|_| source.into());
    Sha256::of(path.as_os_str().as_encoded_bytes()).short().to_owned()
}

/// The comment for the side file of a book that is made from these.
pub fn sources_comment(sources: &[&Path]) -> String {
    format!("{MARK}from {}", Vec::from_iter(sources.iter().map(|source| source_id(source))).join(" "))
}

/// Whether a file is `new` already, or an unedited result all of whose moves are in `new`. Their values may differ only if
/// its sources are among those of `new`.
pub fn is_earlier_result(path: &Path, new: &dyn Entries, sources: &[&Path]) -> bool {
    let is_unedited_and_covered = || {
        let (comments, prefix) = (side_file::read(path), sources_comment(&[]));
        let mut ids = comments.iter().find_map(|line| line.strip_prefix(&prefix))?.split(' ');
        let has_same_sources = ids.all(|old| sources.iter().any(|source| source_id(source) == old));
        is_covered(path, new, has_same_sources).ok()
    };
    is_canonical(new, path) || is_unedited_and_covered() == Some(true)
}

fn is_covered(path: &Path, new: &dyn Entries, may_revalue: bool) -> Result<bool> {
    let (format, old) = (Format::named(path), sort(&[path], path, &mut Losses::default())?);
    let mut remarks = old.header_comments.iter().filter(|line| !line.starts_with(MARK));
    let mut entries = new.sorted(format);
    for keyed in old.sorted(format) {
        let (key, old) = keyed?;
        let Some(found) = entries.find(|it| it.as_ref().ok().is_none_or(|it| it.0 >= key)) else { return Ok(false) };
        let (new_key, entry) = found?;
        let is_kept = |old: &BookMove| entry.moves.iter().any(|new| covers(new, old, may_revalue));
        if new_key != key
            || !old.moves.iter().all(is_kept)
            || old.comments.iter().any(|it| !entry.comments.contains(it))
        {
            return Ok(false);
        }
    }
    Ok(remarks.all(|line| new.header_comments().contains(line)))
}

/// Whether `new` says all that `old` does.
fn covers(new: &BookMove, old: &BookMove, may_revalue: bool) -> bool {
    let is_same =
        (new.value, new.depth) == (old.value, old.depth) && old.ponder.is_none_or(|it| new.ponder == Some(it));
    new.mv == old.mv && new.count.max(1) >= old.count && (is_same || may_revalue || !old.has_value())
}
