//! Loading and saving a whole book, with the label that names the network behind its values.
//!
//! The label is a comment at the top of a text book. YBB holds no comments, so there it is in `BOOK.idaten`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::analysis::book::{MARK, is_checksum};
use crate::book::{Entries, Format, Losses, MemoryBook, SortedBook, Sorter};
use crate::cli::save::cannot_write;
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

pub fn label(table: &dyn Entries) -> Option<&String> {
    table.header_comments().iter().find(|line| network_of(line).is_some())
}

pub fn load(path: &Path, losses: &mut Losses) -> Result<MemoryBook> {
    let file = open_book(path).with_context(|| cannot_read(path))?;
    let mut table = MemoryBook::read(&file, losses).with_context(|| cannot_read(path))?;
    table.header_comments.extend(side_label(path).filter(|_| file.format == Some(Format::Ybb)));
    Ok(table)
}

/// Books as one, in the order of `target`'s format. The scratch file has no name, and is on the disk that must hold `target`.
pub fn sort(sources: &[&Path], target: &Path, losses: &mut Losses) -> Result<SortedBook> {
    let is_device = target.metadata().is_ok_and(|it| !it.is_file());
    let scratch = if is_device {
        tempfile::tempfile()
    } else {
        tempfile::tempfile_in(std::path::absolute(target)?.with_file_name(""))
    };
    let mut sorter = Sorter::new(Format::named(target), scratch.with_context(|| cannot_write(target))?);
    let mut headers = Vec::new();
    for &path in sources {
        let file = open_book(path).with_context(|| cannot_read(path))?;
        let mut comments = sorter.add(&file, losses).with_context(|| cannot_read(path))?;
        comments.extend(side_label(path).filter(|_| file.format == Some(Format::Ybb)));
        headers.push(comments);
    }
    let mut comments = headers.concat();
    if sources.len() > 1 {
        let labels = HashSet::<&str>::from_iter(comments.iter().filter_map(|line| network_of(line)));
        if labels.len() > 1 {
            note!("warning: {} networks searched these books, so their values may not be comparable", labels.len());
        }
        // A label still holds only if every book has it, and a checksum does not.
        let (mut seen, is_shared) = (HashSet::new(), |line| headers.iter().all(|it| it.contains(&line)));
        comments.retain(|line| {
            !is_checksum(line) && (network_of(line).is_none() || is_shared(line.clone())) && seen.insert(line.clone())
        });
    }
    sorter.finish(comments).with_context(|| cannot_write(target))
}

/// Returns how many positions it wrote.
pub fn save(table: &dyn Entries, path: &Path, claim: &WriteLock, losses: &mut Losses) -> Result<usize> {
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
    let mut positions = 0;
    claim
        .replace(|out| write(table, path, out, losses).map(|count| positions = count))
        .with_context(|| cannot_write(path))?;
    Ok(positions)
}

fn write(table: &dyn Entries, path: &Path, out: &mut dyn Write, losses: &mut Losses) -> io::Result<usize> {
    let positions = table.write(Format::named(path), out, losses)?;
    if Format::named(path) == Format::Ybb {
        // A build's own comments are of no use without the counts and replies, whose loss is reported.
        losses.comments -= table.header_comments().iter().filter(|line| line.starts_with(MARK)).count();
    }
    Ok(positions)
}

/// Whether a file is byte for byte what we would write for the book that was read from it.
pub fn is_canonical(table: &dyn Entries, path: &Path) -> bool {
    File::open(path).is_ok_and(|file| {
        let mut rest = Comparison(BufReader::new(file));
        let is_start = table.write(Format::named(path), &mut rest, &mut Losses::default()).is_ok();
        is_start && rest.0.fill_buf().is_ok_and(<[u8]>::is_empty)
    })
}

/// Fails unless it is given the bytes of a file.
struct Comparison(BufReader<File>);

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let old = &mut [0; 128][..bytes.len().min(128)];
        self.0.read_exact(old)?;
        if bytes.starts_with(old) { Ok(old.len()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Fails if rewriting a file in place would drop some of it. `losses` are those of reading it.
pub fn refuse_losses(table: &dyn Entries, path: &Path, mut losses: Losses) -> Result<()> {
    if open_book(path).is_ok_and(|file| file.format.is_none()) {
        bail!("Idaten does not write the format of {}; convert it to another file", path.display());
    }
    write(table, path, &mut io::sink(), &mut losses)?;
    match describe(losses).next() {
        Some(loss) => bail!("writing over {} would lose {loss}; convert it to another file", path.display()),
        None => Ok(()),
    }
}

pub fn describe(Losses { junk, positions, unreached, comments, details }: Losses) -> impl Iterator<Item = String> {
    let kinds = [
        (
            junk,
            format!("{junk} lines, fields or entries that are junk, or belong to junk (`idaten book check` lists it)"),
        ),
        (positions, format!("{positions} positions that YBB cannot hold")),
        (unreached, format!("{unreached} moves of an Apery book, in positions that it does not reach from the start")),
        (comments, format!("{comments} comments, which YBB cannot hold")),
        (details, format!("the replies, counts or oversized values of {details} moves, which YBB cannot hold")),
    ];
    kinds.into_iter().filter(|&(count, _)| count > 0).map(|(_, loss)| loss)
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read the book {}", path.display())
}
