//! The scale that the search works on, and the one that users see.

use std::fmt;

/// A position's worth to the side to move, on the networks' scale, where a pawn is [`PAWN`].
pub type Value = i32;

pub const PAWN: Value = 90;
/// The deepest that a search goes.
pub const MAX_PLY: usize = 200;
/// Mate in `n` plies is `MATE - n`.
pub const MATE: Value = 32000;
pub const INFINITE: Value = MATE + 1;
/// The largest evaluation. Anything above it is a forced win.
pub const MAX_EVAL: Value = 31753;

const _: () = assert!(MATE - (MAX_PLY as Value) - 2 > MAX_EVAL);

#[inline(always)]
pub const fn mate_in(ply: usize) -> Value {
    MATE - ply as Value
}

#[inline(always)]
pub const fn mated_in(ply: usize) -> Value {
    -mate_in(ply)
}

#[inline(always)]
pub const fn is_win(value: Value) -> bool {
    value > MAX_EVAL
}

#[inline(always)]
pub const fn is_loss(value: Value) -> bool {
    value < -MAX_EVAL
}

#[inline(always)]
pub const fn is_decisive(value: Value) -> bool {
    value.abs() > MAX_EVAL
}

/// A search's verdict, for the side to move. It prints as in USI: `cp 35`, `mate -4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// An estimate, where a pawn is 100.
    Centipawns(i32),
    /// A forced win in this many plies.
    Win(u32),
    /// A forced loss in this many plies.
    Loss(u32),
}

impl Score {
    pub(crate) fn from_value(value: Value) -> Self {
        let plies = (MATE - value.abs()).max(0).unsigned_abs();
        match value {
            _ if is_win(value) => Self::Win(plies),
            _ if is_loss(value) => Self::Loss(plies),
            _ => Self::Centipawns(value * 100 / PAWN),
        }
    }

    /// For the other side.
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Centipawns(centipawns) => Self::Centipawns(-centipawns),
            Self::Win(plies) => Self::Loss(plies),
            Self::Loss(plies) => Self::Win(plies),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Centipawns(centipawns) => write!(f, "cp {centipawns}"),
            Self::Win(plies) => write!(f, "mate {plies}"),
            // Hosts read `mate 0` as a win, so the sign stays even on zero.
            Self::Loss(plies) => write!(f, "mate -{plies}"),
        }
    }
}
