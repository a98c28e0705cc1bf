//! `BOOK.idaten`: the comments of ours that a book does not hold itself.
//!
//! Its first line has the book's SHA-256, so it says nothing of a book that has since been edited or replaced.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::analysis::book::MARK;
use crate::cli::save::cannot_write;
use crate::sys::Sha256;
use crate::sys::file::{WriteLock, read_text};

fn path(book: &Path) -> PathBuf {
    book.with_added_extension("idaten")
}

/// `None` if there is no such file, or if it is not ours.
fn text(book: &Path) -> Option<String> {
    read_text(&path(book), 1).ok().filter(|text| text.starts_with(MARK))
}

fn first_line(book: &Path) -> io::Result<String> {
    Ok(format!("{MARK}book {}", Sha256::of_file(book)?))
}

pub fn read(book: &Path) -> Vec<String> {
    let text = text(book).unwrap_or_default();
    let mut lines = text.lines();
    let is_current = lines.next().is_some_and(|line| first_line(book).is_ok_and(|expected| line == expected));
    lines.filter(|_| is_current).map(str::to_owned).collect()
}

/// For a book that has just been written.
pub fn write(book: &Path, comments: &[&String]) -> Result<()> {
    let (path, is_ours) = (path(book), text(book).is_some());
    let write = || {
        if comments.is_empty() || !book.is_file() {
            return if is_ours { std::fs::remove_file(&path) } else { Ok(()) };
        }
        let (claim, first_line) = (WriteLock::new(&path)?, first_line(book)?);
        if claim.has_content() && !is_ours {
            return Err(io::Error::other("it holds something else: move it away"));
        }
        claim.replace(|out| [&first_line].iter().chain(comments).try_for_each(|line| writeln!(out, "{line}")))
    };
    write().with_context(|| cannot_write(&path))
}
