//! Looking positions up.
//!
//! Nothing marks a book as sorted, and bisecting one that is not misses positions. So opening a book reads it once,
//! and keeps eight bytes for each position: part of a hash, and where it is in the file.

use std::io;
use std::path::Path;

use super::entry::{BookMove, Entry, Item};
use super::flip::{flip, flip_board};
use super::source::{Format, OFFSET_BITS, Source};
use super::{binary, text};
use crate::board::Board;
use crate::types::Move;

/// Which entries stand for a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matching {
    pub ignore_ply: bool,
    /// On a miss, try the position as the other side would have it.
    pub flipped: bool,
}

impl Default for Matching {
    fn default() -> Self {
        Self { ignore_ply: true, flipped: true }
    }
}

pub struct Book {
    source: Source,
    /// Sorted. The top bits of each are those of a hash, and the rest are an offset.
    index: Vec<u64>,
}

const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;

impl Book {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::new(Source::open(path)?)
    }

    pub fn from_bytes(bytes: Vec<u8>) -> io::Result<Self> {
        Self::new(Source::from_bytes(bytes)?)
    }

    fn new(source: Source) -> io::Result<Self> {
        let mut index = Vec::new();
        let add = &mut |hash, offset| index.push(hash & !OFFSET_MASK | offset);
        match source.format {
            Format::Text => text::index(&source, add)?,
            Format::Binary => binary::index(&source, add)?,
        }
        index.sort_unstable();
        Ok(Self { source, index })
    }

    /// The positions in the file, counting one that is repeated each time.
    pub fn positions(&self) -> usize {
        self.index.len()
    }

    /// Whether opening `path` again would give the same book.
    pub fn is_at(&self, path: &Path) -> bool {
        self.source.is_at(path)
    }

    /// The legal moves that the book has for a position, best first. A reply that is illegal is left out.
    pub fn moves(&self, board: &Board, ply: u32, matching: Matching) -> io::Result<Vec<BookMove>> {
        if self.source.has_changed() {
            return Err(io::Error::other("it has been written over since it was opened"));
        }
        let ply = (!matching.ignore_ply).then_some(ply);
        let mut moves = self.legal_moves(board, ply)?;
        if moves.is_empty() && matching.flipped {
            moves = self.legal_moves(&flip_board(board), ply)?;
            moves.iter_mut().for_each(|found| (found.mv, found.ponder) = (flip(found.mv), found.ponder.map(flip)));
        }
        Ok(moves)
    }

    /// `first`, then the best moves that follow it in the book, or else its reply: at most `plies` in all.
    pub fn line(&self, board: &Board, ply: u32, first: BookMove, plies: usize, matching: Matching) -> Vec<Move> {
        let (mut line, mut board, mut last) = (vec![first.mv], board.after(first.mv), first);
        while line.len() < plies {
            let moves = self.moves(&board, ply + line.len() as u32, matching).unwrap_or_default();
            let Some(&next) = moves.iter().find(|next| Some(next.mv) == last.ponder).or(moves.first()) else {
                line.extend(last.ponder);
                break;
            };
            line.push(next.mv);
            (board, last) = (board.after(next.mv), next);
        }
        line
    }

    fn legal_moves(&self, board: &Board, ply: Option<u32>) -> io::Result<Vec<BookMove>> {
        let hash = match self.source.format {
            Format::Text => Some(text::hash(board)),
            Format::Binary => binary::hash(board),
        };
        let Some(hash) = hash.map(|hash| hash & !OFFSET_MASK) else { return Ok(Vec::new()) };
        let (mut entry, mut is_match) = (Entry::default(), false);
        let visit = &mut |item: Item| match item {
            Item::Position { read, .. } => {
                is_match = read.is_ok_and(|(found, at)| found == *board && ply.is_none_or(|ply| ply == at));
            }
            Item::Move(found) if is_match && board.is_legal(found.mv) => {
                let ponder = found.ponder.filter(|&reply| board.after(found.mv).is_legal(reply));
                entry.add(BookMove { ponder, ..found });
            }
            _ => {}
        };
        let candidates = &self.index[self.index.partition_point(|&slot| slot < hash)..];
        for slot in candidates.iter().take_while(|&slot| slot & !OFFSET_MASK == hash) {
            match self.source.format {
                Format::Text => text::read_at(&self.source, slot & OFFSET_MASK, visit)?,
                Format::Binary => binary::read_at(&self.source, slot & OFFSET_MASK, visit)?,
            }
        }
        entry.sort();
        Ok(entry.moves)
    }
}

/// A quick hash, whose top bits are good.
pub(super) fn mix(seed: u64, bytes: &[u8]) -> u64 {
    let step = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (words, rest) = bytes.as_chunks();
    let hash = words.iter().fold(step(0, seed), |hash, &word| step(hash, u64::from_le_bytes(word)));
    step(hash, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
}
