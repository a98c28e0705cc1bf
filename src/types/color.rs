use std::{fmt, ops::Not};

/// A player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// Sente, who moves first in an even game.
    Black,
    /// Gote, who gives the handicap and moves first in a handicap game.
    White,
}

impl Color {
    /// Black, then White.
    pub const ALL: [Self; 2] = [Self::Black, Self::White];

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self as usize
    }
}

indexes_arrays!(Color, 2);

impl Not for Color {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["Black", "White"][*self])
    }
}
