//! Looking positions up.
//!
//! Nothing marks a book as sorted, and binary search misses positions in one that is not. So opening a book builds a
//! hash index, of eight bytes for each position: part of a hash, and a file offset.

use std::io;

use super::entry::{BookMove, Entry, Item};
use super::file::{BookFile, OFFSET_BITS};
use super::flip::{flip, flip_board};
use crate::board::{Board, Position};
use crate::types::Move;

/// `IgnoreBookPly` and `FlippedBook`: which entries match a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matching {
    pub ignore_ply: bool,
    /// On a miss, try the position with the colours swapped.
    pub flipped: bool,
}

impl Default for Matching {
    fn default() -> Self {
        Self { ignore_ply: true, flipped: true }
    }
}

/// An opening book in YaneuraOu's DB2016 or YBB format, Apery's or ShogiGUI's.
///
/// ```
/// use idaten::{Book, Position, Score};
///
/// let start = Position::startpos();
/// let book = Book::from_bytes(format!("sfen {}\n7g7f 3c3d 40 32 5", start.to_sfen()).into())?;
/// let moves = book.probe(&start)?;
/// assert_eq!((moves[0].mv, moves[0].score()), ("7g7f".parse()?, Score::Centipawns(40)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Book {
    file: BookFile,
    /// Sorted. The top bits of each are those of a hash, and the rest are an offset.
    index: Vec<u64>,
    /// For the positions that this one lacks.
    fallback: Option<Box<Book>>,
}

const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;

impl Book {
    /// The book that is in these bytes of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> io::Result<Self> {
        Self::new(BookFile::new(bytes)?)
    }

    /// The small book that suits the built-in network. `docs/books.md` has the command that builds it.
    pub fn built_in() -> Self {
        Self::from_bytes(include_bytes!("built_in.db").into()).expect("our own book is whole")
    }

    pub(crate) fn new(file: BookFile) -> io::Result<Self> {
        let mut index = Vec::new();
        file.index(&mut |hash, offset| index.push(hash & !OFFSET_MASK | offset))?;
        index.sort_unstable();
        Ok(Self { file, index, fallback: None })
    }

    /// With another book for the positions that it lacks.
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self { fallback: Some(Box::new(fallback)), ..self }
    }

    /// The positions in the file, counting one that is repeated each time.
    pub fn positions(&self) -> usize {
        self.index.len() + self.fallback.as_ref().map_or(0, |book| book.positions())
    }

    /// The legal moves that the book has for a position, best first, at any ply. If it has none, those of the position
    /// with the sides swapped.
    pub fn probe(&self, position: &Position) -> io::Result<Vec<BookMove>> {
        self.moves(position.board(), position.ply(), Matching::default())
    }

    /// The legal moves that the book has for a position, best first. A reply that is illegal is left out.
    pub(crate) fn moves(&self, board: &Board, ply: u32, matching: Matching) -> io::Result<Vec<BookMove>> {
        if self.file.has_changed() {
            return Err(io::Error::other("it has been written over since it was opened"));
        }
        let mut moves = self.legal_moves(board, ply, matching)?;
        if moves.is_empty() && matching.flipped {
            moves = self.legal_moves(&flip_board(board), ply, matching)?;
            moves.iter_mut().for_each(|found| (found.mv, found.ponder) = (flip(found.mv), found.ponder.map(flip)));
        }
        match &self.fallback {
            Some(fallback) if moves.is_empty() => fallback.moves(board, ply, matching),
            _ => Ok(moves),
        }
    }

    /// The book PV, of at most `plies`: `first`, then the book's moves after it, preferring each ponder move.
    pub(crate) fn pv(&self, board: &Board, ply: u32, first: BookMove, plies: usize, matching: Matching) -> Vec<Move> {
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

    fn legal_moves(&self, board: &Board, ply: u32, matching: Matching) -> io::Result<Vec<BookMove>> {
        let Some(hash) = self.file.hash(board).map(|hash| hash & !OFFSET_MASK) else { return Ok(Vec::new()) };
        let (mut entry, candidates) =
            (Entry::default(), &self.index[self.index.partition_point(|&slot| slot < hash)..]);
        for slot in candidates.iter().take_while(|&slot| slot & !OFFSET_MASK == hash) {
            let (mut listed, mut is_match) = (Entry::default(), false);
            self.file.read_at(slot & OFFSET_MASK, (board, ply), &mut |item| match item {
                Item::Position { read, .. } => {
                    is_match = read.is_ok_and(|(found, at)| found == *board && (matching.ignore_ply || ply == at));
                }
                Item::Move(found) if is_match && board.is_legal(found.mv) => {
                    let ponder = found.ponder.filter(|&reply| board.after(found.mv).is_legal(reply));
                    listed.moves.push(BookMove { ponder, ..found });
                }
                _ => {}
            })?;
            entry.merge(listed);
        }
        entry.sort();
        Ok(entry.moves)
    }
}
