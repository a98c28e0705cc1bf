//! Loading and saving a whole book, with the label that names the network behind its values.
//!
//! The label is a comment at the top of a text book. YBB holds no comments, so there it is in `BOOK.idaten`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::analysis::book::MARK;
use crate::book::{Format, Losses, MemoryBook};
use crate::cli::save::{self, cannot_write};
use crate::engine::files::open_book;
use crate::sys::file::{WriteLock, read_text};

pub fn label_for(network: &str) -> String {
    format!("{MARK}network {network}")
}

/// The network that a comment names, if it is a label.
pub fn network_of(comment: &str) -> Option<&str> {
    comment.strip_prefix(&label_for(""))
}

fn side_file(book: &Path) -> PathBuf {
    book.with_added_extension("idaten")
}

fn side_label(book: &Path) -> Option<String> {
    read_text(&side_file(book), 1).ok().map(|text| text.trim_end().to_owned()).filter(|text| network_of(text).is_some())
}

pub fn label(table: &MemoryBook) -> Option<&String> {
    table.header_comments.iter().find(|line| network_of(line).is_some())
}

pub fn load(path: &Path, losses: &mut Losses) -> Result<MemoryBook> {
    let file = open_book(path).with_context(|| cannot_read(path))?;
    let mut table = MemoryBook::read(&file, losses).with_context(|| cannot_read(path))?;
    table.header_comments.extend(side_label(path).filter(|_| file.format == Format::Ybb));
    Ok(table)
}

pub fn save(table: &MemoryBook, path: &Path, claim: &WriteLock, losses: &mut Losses) -> Result<()> {
    let (side_file, old_label) = (side_file(path), side_label(path));
    if Format::named(path) == Format::Ybb && old_label.as_ref() != label(table) {
        let relabel = || {
            let Some(label) = label(table) else { return std::fs::remove_file(&side_file) };
            let claim = WriteLock::new(&side_file)?;
            if claim.has_content() && old_label.is_none() {
                return Err(io::Error::other("it holds something else: move it away"));
            }
            claim.replace(|out| writeln!(out, "{label}"))
        };
        relabel().with_context(|| cannot_write(&side_file))?;
    }
    claim.replace(|out| write(table, path, out, losses)).with_context(|| cannot_write(path))
}

fn write(table: &MemoryBook, path: &Path, out: &mut dyn Write, losses: &mut Losses) -> io::Result<()> {
    table.write(Format::named(path), out, losses)?;
    if Format::named(path) == Format::Ybb {
        // A build's own comments are of no use without the counts and replies, whose loss is reported.
        losses.comments -= table.header_comments.iter().filter(|line| line.starts_with(MARK)).count();
    }
    Ok(())
}

/// Whether a file is byte for byte what we would write for the book that was read from it.
pub fn is_canonical(table: &MemoryBook, path: &Path) -> bool {
    let mut bytes = Vec::new();
    table.write(Format::named(path), &mut bytes, &mut Losses::default()).is_ok() && save::has_bytes(path, &bytes)
}

/// Fails if rewriting a file in place would drop some of it. `losses` are those of reading it.
pub fn refuse_losses(table: &MemoryBook, path: &Path, mut losses: Losses) -> Result<()> {
    write(table, path, &mut io::sink(), &mut losses)?;
    match describe(losses).next() {
        Some(loss) => bail!("writing over {} would lose {loss}; convert it to another file", path.display()),
        None => Ok(()),
    }
}

pub fn describe(Losses { junk, positions, comments, details }: Losses) -> impl Iterator<Item = String> {
    let kinds = [
        (
            junk,
            format!("{junk} lines, fields or entries that are junk, or belong to junk (`idaten book check` lists it)"),
        ),
        (positions, format!("{positions} positions that YBB cannot hold")),
        (comments, format!("{comments} comments, which YBB cannot hold")),
        (details, format!("the replies, counts or oversized values of {details} moves, which YBB cannot hold")),
    ];
    kinds.into_iter().filter(|&(count, _)| count > 0).map(|(_, loss)| loss)
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read the book {}", path.display())
}
