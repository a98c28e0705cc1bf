//! Loading and saving a whole book.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::label::{label, merged_label, network_of};
use super::side_file;
use crate::analysis::book::{CountedGames, MARK, is_checksum};
use crate::book::{Entries, Format, Losses, MemoryBook, SortedBook, Sorter};
use crate::cli::save::cannot_write;
use crate::engine::files::open_book;
use crate::sys::file::WriteLock;

fn side_label(path: &Path) -> Option<String> {
    label(&side_file::read(path)).cloned()
}

pub fn load(path: &Path, losses: &mut Losses) -> Result<MemoryBook> {
    let file = open_book(path).with_context(|| cannot_read(path))?;
    let mut table = MemoryBook::read(&file, losses).with_context(|| cannot_read(path))?;
    table.header_comments.extend(side_label(path));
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
    let (mut books, mut games) = (Vec::new(), CountedGames::default());
    for &path in sources {
        let file = open_book(path).with_context(|| cannot_read(path))?;
        let mut book = sorter.add(&file, losses).with_context(|| cannot_read(path))?;
        book.comments.extend(side_label(path));
        games.absorb(CountedGames::read(&book.comments), |board, mv| sorter.discount(board, mv));
        books.push(book);
    }
    let mut comments = Vec::from_iter(books.iter().flat_map(|book| book.comments.iter().cloned()));
    if books.len() > 1 {
        let mut seen = HashSet::new();
        comments.retain(|line| !is_checksum(line) && network_of(line).is_none() && seen.insert(line.clone()));
        comments.splice(..0, merged_label(&books));
        games.write(&mut comments);
    }
    sorter.finish(comments).with_context(|| cannot_write(target))
}

/// Returns how many positions it wrote. `side_comment` goes into the side file.
pub fn save(
    table: &dyn Entries,
    path: &Path,
    claim: &WriteLock,
    side_comment: Option<&String>,
    losses: &mut Losses,
) -> Result<usize> {
    let mut positions = 0;
    claim
        .replace(|out| write(table, path, out, losses).map(|count| positions = count))
        .with_context(|| cannot_write(path))?;
    let label = label(table.header_comments()).filter(|_| Format::named(path) == Format::Ybb);
    side_file::write(path, &Vec::from_iter(label.into_iter().chain(side_comment)))?;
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
