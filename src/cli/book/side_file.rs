//! `BOOK.idaten`: the comments of ours that a book does not hold itself.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::analysis::book::MARK;
use crate::cli::save::cannot_write;
use crate::sys::file::{WriteLock, read_text};

fn path(book: &Path) -> PathBuf {
    book.with_added_extension("idaten")
}

/// Nothing if there is no such file, or if it is not ours.
fn lines(book: &Path) -> Vec<String> {
    let lines = Vec::from_iter(read_text(&path(book), 1).unwrap_or_default().lines().map(str::to_owned));
    if lines.iter().all(|line| line.starts_with(MARK)) { lines } else { Vec::new() }
}

/// The line that starts with `prefix`.
pub fn get(book: &Path, prefix: &str) -> Option<String> {
    lines(book).into_iter().find(|line| line.starts_with(prefix))
}

/// Replaces or removes that line.
pub fn set(book: &Path, prefix: &str, line: Option<&String>) -> Result<()> {
    if get(book, prefix).as_ref() == line {
        return Ok(());
    }
    let (path, old) = (path(book), lines(book));
    let write = || {
        let claim = WriteLock::new(&path)?;
        if claim.has_content() && old.is_empty() {
            return Err(io::Error::other("it holds something else: move it away"));
        }
        let new = Vec::from_iter(old.iter().filter(|old| !old.starts_with(prefix)).chain(line));
        if new.is_empty() {
            return std::fs::remove_file(&path);
        }
        claim.replace(|out| new.iter().try_for_each(|line| writeln!(out, "{line}")))
    };
    write().with_context(|| cannot_write(&path))
}
