//! Sorting and merging books of any size: an external merge sort, through a scratch file.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io::{self, BufRead, BufWriter, Read, Seek, Write};
use std::ops::Range;

use parking_lot::Mutex;

use super::entry::{BookMove, Entry, Losses, Stream};
use super::file::BookFile;
use super::format::{Entries, Format};
use super::source::Source;
use crate::board::Board;
use crate::board::packed::Packing::YaneuraOu;
use crate::types::Move;

/// How much is sorted in memory at a time.
const RUN_BYTES: usize = if cfg!(test) { 1 << 10 } else { 16 << 20 };

/// A sorted part of the scratch file, all from one book.
struct Run {
    place: Range<u64>,
    book: usize,
}

/// By key: how much of a book's counts is from games that the books before it have counted too.
type Discounts = HashMap<Vec<u8>, Entry>;

/// What adding a book learnt about it.
pub struct Added {
    /// Those above its first position.
    pub comments: Vec<String>,
    pub has_values: bool,
}

pub struct Sorter<S: Write> {
    format: Format,
    scratch: BufWriter<S>,
    runs: Vec<Run>,
    /// By book.
    discounts: Vec<Discounts>,
    /// The next run's records, and where each is with the length of its key.
    records: Vec<u8>,
    places: Vec<(Range<usize>, usize)>,
    left_out: usize,
}

impl<S: Read + Write + Seek + Send + 'static> Sorter<S> {
    /// `scratch` must be empty. It grows to about the size of the books as text.
    pub fn new(format: Format, scratch: S) -> Self {
        let (runs, discounts, records, places) = Default::default();
        Self {
            format,
            scratch: BufWriter::with_capacity(1 << 17, scratch),
            runs,
            discounts,
            records,
            places,
            left_out: 0,
        }
    }

    pub fn add(&mut self, file: &BookFile, losses: &mut Losses) -> io::Result<Added> {
        let (mut outcome, mut has_values) = (Ok(()), false);
        self.discounts.push(Discounts::new());
        let comments = file.read_entries(losses, &mut |board, entry| {
            has_values |= entry.moves.iter().any(BookMove::has_value);
            let Some(key) = self.format.key(board) else { return self.left_out += 1 };
            let start = self.records.len();
            encode(&key, &entry, &mut self.records);
            self.places.push((start..self.records.len(), key.len()));
            if self.records.len() >= RUN_BYTES {
                outcome = self.end_run().and(std::mem::replace(&mut outcome, Ok(())));
            }
        })?;
        outcome.and(self.end_run()).map(|()| Added { comments, has_values })
    }

    /// Says that the last book has counted a game's move that an earlier one has counted too.
    pub fn discount(&mut self, board: &Board, mv: Move) {
        if let Some((discounts, key)) = self.discounts.last_mut().zip(self.format.key(board)) {
            discounts.entry(key).or_default().add(BookMove::new(mv));
        }
    }

    pub fn finish(self, header_comments: Vec<String>) -> io::Result<SortedBook> {
        let Self { format, runs, discounts, left_out, .. } = self;
        let source = Source(Box::new(Mutex::new(self.scratch.into_inner()?)));
        Ok(SortedBook { format, source, runs, discounts, header_comments, left_out })
    }

    fn end_run(&mut self) -> io::Result<()> {
        // The sort is stable, since of two equal searches the later counts.
        self.places.sort_by_key(|(place, key_length)| &self.records[place.start + 4..][..*key_length]);
        let start = self.runs.last().map_or(0, |run| run.place.end);
        self.runs.push(Run { place: start..start + self.records.len() as u64, book: self.discounts.len() - 1 });
        let written = self.places.drain(..).try_for_each(|(place, _)| self.scratch.write_all(&self.records[place]));
        self.records.clear();
        written.map_err(|error| io::Error::new(error.kind(), format!("cannot write the scratch file: {error}")))
    }
}

/// Each position once, in the order of one format.
pub struct SortedBook {
    pub format: Format,
    source: Source,
    runs: Vec<Run>,
    discounts: Vec<Discounts>,
    pub header_comments: Vec<String>,
    left_out: usize,
}

impl Entries for SortedBook {
    fn header_comments(&self) -> &[String] {
        &self.header_comments
    }

    fn sorted(&self, format: Format) -> Stream<'_> {
        assert_eq!(format, self.format, "a sorted book has one order");
        let reader = |Run { place, .. }: &Run| self.source.buffered_from(place.start).take(place.end - place.start);
        let mut merge = Merge { book: self, readers: self.runs.iter().map(reader).collect(), heads: BinaryHeap::new() };
        let started = (0..self.runs.len()).try_for_each(|run| merge.advance(run));
        Box::new(started.err().map(Err).into_iter().chain(std::iter::from_fn(move || merge.next().transpose())))
    }

    fn left_out(&self, _: Format) -> usize {
        self.left_out
    }
}

struct Merge<'a, R> {
    book: &'a SortedBook,
    readers: Vec<R>,
    /// The key of each run's next record, whose entry has yet to be read.
    heads: BinaryHeap<Reverse<(Vec<u8>, usize)>>,
}

impl<R: BufRead> Merge<'_, R> {
    fn advance(&mut self, run: usize) -> io::Result<()> {
        if !self.readers[run].fill_buf()?.is_empty() {
            self.heads.push(Reverse((read_bytes(&mut self.readers[run])?, run)));
        }
        Ok(())
    }

    fn next(&mut self) -> io::Result<Option<(Vec<u8>, Entry)>> {
        let mut entry = Entry { ply: u32::MAX, ..Entry::default() };
        while let Some(Reverse((key, run))) = self.heads.pop() {
            let mut later = decode(&mut self.readers[run])?;
            if let Some(shared) = self.book.discounts[self.book.runs[run].book].get(&key) {
                let count = |entry: &Entry, mv| entry.moves.iter().find(|it| it.mv == mv).map_or(0, |it| it.count);
                for new in &mut later.moves {
                    // With `--min-games`, either book may have left the move out.
                    new.count -= count(shared, new.mv).min(count(&entry, new.mv)).min(new.count);
                }
            }
            entry.merge(later);
            self.advance(run)?;
            if self.heads.peek().is_none_or(|Reverse((next, _))| *next != key) {
                return Ok(Some((key, entry)));
            }
        }
        Ok(None)
    }
}

fn encode(key: &[u8], entry: &Entry, out: &mut Vec<u8>) {
    let length = |length: usize| (length as u32).to_le_bytes();
    let bits = |mv: Option<Move>| mv.map_or(0, |mv| YaneuraOu.pack_move(mv)).to_le_bytes();
    let mut put = |fields: &[&[u8]]| fields.iter().for_each(|field| out.extend_from_slice(field));
    put(&[
        &length(key.len()),
        key,
        &entry.ply.to_le_bytes(),
        &length(entry.moves.len()),
        &length(entry.comments.len()),
    ]);
    for &BookMove { mv, ponder, value, depth, count } in &entry.moves {
        put(&[&bits(Some(mv)), &bits(ponder), &value.to_le_bytes(), &depth.to_le_bytes(), &count.to_le_bytes()]);
    }
    entry.comments.iter().for_each(|(mv, text)| put(&[&bits(*mv), &length(text.len()), text.as_bytes()]));
}

fn read<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn read_bytes(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; u32::from_le_bytes(read(reader)?) as usize];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn decode(reader: &mut impl Read) -> io::Result<Entry> {
    let to_move = |bits| YaneuraOu.unpack_move(u16::from_le_bytes(bits));
    let [ply, moves, comments] = [read(reader)?, read(reader)?, read(reader)?].map(u32::from_le_bytes);
    let mut entry = Entry { ply, moves: Vec::with_capacity(moves as usize), comments: Vec::new() };
    for _ in 0..moves {
        entry.moves.push(BookMove {
            mv: to_move(read(reader)?).ok_or(io::ErrorKind::InvalidData)?,
            ponder: to_move(read(reader)?),
            value: i32::from_le_bytes(read(reader)?),
            depth: u16::from_le_bytes(read(reader)?),
            count: u64::from_le_bytes(read(reader)?),
        });
    }
    for _ in 0..comments {
        entry
            .comments
            .push((to_move(read(reader)?), String::from_utf8(read_bytes(reader)?).map_err(io::Error::other)?));
    }
    Ok(entry)
}
