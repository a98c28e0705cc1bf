//! What a book says about a position.

use std::{fmt, io};

use crate::board::Board;
use crate::types::score::{MATE, MAX_EVAL, is_decisive};
use crate::types::{Move, Score};

/// A move as a book gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BookMove {
    pub mv: Move,
    /// The expected reply.
    pub ponder: Option<Move>,
    /// For the side to move: as the file has it. See [`score`](Self::score).
    pub value: i32,
    /// Zero if the move was never searched.
    pub depth: u16,
    /// How often it was played.
    pub count: u64,
}

impl BookMove {
    /// With the formats' defaults for the other fields.
    pub(crate) fn new(mv: Move) -> Self {
        Self { mv, ponder: None, value: 0, depth: 0, count: 1 }
    }

    /// Whether its value is marked as unknown, in our way or in YaneuraOu's.
    pub(crate) fn is_unsearched(&self) -> bool {
        self.value == i32::from(i16::MIN) || (self.value, self.depth) == (UNSEARCHED, 0)
    }

    /// False too for the formats' defaults, which a move from a game has.
    pub(crate) fn has_value(&self) -> bool {
        !self.is_unsearched() && (self.value, self.depth) != (0, 0)
    }

    /// Its value, as centipawns or a mate.
    pub fn score(&self) -> Score {
        score_of(self.value)
    }
}

/// A book's value is in centipawns, or else it is 32000 less the plies to a mate.
pub fn score_of(value: i32) -> Score {
    let is_mate = (-MATE..=MATE).contains(&value) && is_decisive(value);
    if is_mate { Score::from_value(value) } else { Score::Centipawns(value) }
}

/// The inverse of [`score_of`].
pub fn value_of(score: Score) -> i32 {
    match score {
        Score::Centipawns(centipawns) => centipawns.clamp(-MAX_EVAL, MAX_EVAL),
        Score::Win(plies) => MATE - plies as i32,
        Score::Loss(plies) => plies as i32 - MATE,
    }
}

/// The value of a move that awaits its search beside searched ones. At 0 any engine might take it for the best.
pub const UNSEARCHED: i32 = -MAX_EVAL;

/// The value of the move that leads to a position of this value. A mate is one ply further from there.
pub fn value_for_parent(value: i32) -> i32 {
    if matches!(score_of(value), Score::Centipawns(_)) { -value } else { value.signum() - value }
}

/// A position's canonical SFEN without the ply number. Text books are sorted by it.
pub fn key(board: &Board) -> String {
    let mut sfen = board.to_sfen(1);
    sfen.truncate(sfen.len() - " 1".len());
    sfen
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub ply: u32,
    pub moves: Vec<BookMove>,
    /// Each is on the position or on one of its moves.
    pub comments: Vec<(Option<Move>, String)>,
}

impl Entry {
    /// Of a repeated move the deeper is kept, or else one with a value, or else the later, and their counts add up.
    pub fn add(&mut self, new: BookMove) {
        match self.moves.iter_mut().find(|old| old.mv == new.mv) {
            Some(old) => {
                let worth = |it: &BookMove| (it.depth, it.has_value(), !it.is_unsearched());
                let kept = if worth(old) > worth(&new) { *old } else { new };
                *old = BookMove { count: old.count.saturating_add(new.count), ..kept };
            }
            None => self.moves.push(new),
        }
    }

    /// Adds all of a later entry for the same position.
    pub fn merge(&mut self, mut later: Self) {
        // Beside values, the 0 of a move that has none would pass for one.
        let has_values = |entry: &Self| entry.moves.iter().any(BookMove::has_value);
        if has_values(self) != has_values(&later) {
            let bare = if has_values(self) { &mut later.moves } else { &mut self.moves };
            bare.iter_mut().for_each(|found| (found.value, found.depth) = (UNSEARCHED, 0));
        }
        self.ply = self.ply.min(later.ply);
        self.moves.reserve_exact(later.moves.len().saturating_sub(self.moves.len()));
        later.moves.into_iter().for_each(|found| self.add(found));
        let known = self.comments.len();
        for comment in later.comments {
            if !self.comments[..known].contains(&comment) {
                self.comments.push(comment);
            }
        }
    }

    /// Best first: by value, then by count.
    pub fn sort(&mut self) {
        self.moves.sort_by_key(|found| std::cmp::Reverse((found.value, found.count)));
    }
}

/// Counts of what reading or writing left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Losses {
    /// Lines, fields or entries that are not a position or one of its moves.
    pub junk: usize,
    /// Positions that the format cannot hold.
    pub positions: usize,
    /// Moves of a book that is keyed by hashes, in positions that could not be found.
    pub unreached: usize,
    pub comments: usize,
    /// Moves that lost a reply, a count or part of a value.
    pub details: usize,
}

/// Positions by their keys in some format, in order.
pub type Stream<'a> = Box<dyn Iterator<Item = io::Result<(Vec<u8>, Entry)>> + 'a>;

/// Where something is in a file, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Line(u64),
    /// In a binary book's index.
    Position(u64),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Position(number) => write!(f, "position {number}"),
        }
    }
}

/// What a format's parser emits, in the order of the file.
// One exists at a time, so the size of the largest variant costs nothing.
#[allow(clippy::large_enum_variant)]
pub(super) enum Item<'a> {
    /// `raw` is the SFEN or packed SFEN as the file has it, which is its sort key. The error is why it is not a
    /// position.
    Position { read: Result<(Board, u32), String>, raw: &'a [u8] },
    /// A move of the last position.
    Move(BookMove),
    /// `none` or `resign` in place of a move.
    NoMove,
    /// On the last position or move.
    Comment(&'a str),
    /// Why a line or a move cannot be read.
    Junk(String),
    /// So many moves whose positions are unknown.
    Unreached(usize),
}
