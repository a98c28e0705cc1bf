use std::{fmt, hint::assert_unchecked};

use super::Color;

/// One of the 81 squares. It prints as in USI: `7g`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
// A byte would have to be widened at nearly every use.
pub struct Square(u32);

impl Square {
    pub(crate) const COUNT: usize = 81;
    pub(crate) const FIRST: Self = Self(0);

    /// Files and ranks count from 1, so `7g` is `Square::new(7, 7)`.
    pub const fn new(file: u8, rank: u8) -> Option<Self> {
        if matches!((file, rank), (1..=9, 1..=9)) { Some(Self((9 * (file - 1) + rank - 1) as u32)) } else { None }
    }

    /// The square whose [`index`](Self::index) this is.
    #[inline(always)]
    pub const fn from_index(index: usize) -> Option<Self> {
        if index < Self::COUNT { Some(Self(index as u32)) } else { None }
    }

    /// # Safety
    /// `index` is below 81.
    #[inline(always)]
    pub(crate) const unsafe fn from_index_unchecked(index: u32) -> Self {
        debug_assert!(index < 81);
        Self(index)
    }

    /// Every square, in the order of their indexes.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..81).map(Self)
    }

    /// `9 * (file - 1) + (rank - 1)`.
    #[inline(always)]
    pub const fn index(self) -> usize {
        // SAFETY: every constructor keeps the index below 81.
        unsafe { assert_unchecked(self.0 < 81) };
        self.0 as usize
    }

    /// From 1, on Black's right, to 9.
    pub const fn file(self) -> u8 {
        self.file_index() as u8 + 1
    }

    /// From 1, White's home rank, to 9.
    pub const fn rank(self) -> u8 {
        self.rank_index() as u8 + 1
    }

    #[inline(always)]
    pub(crate) const fn file_index(self) -> usize {
        // Division by nine, exact for these indexes and cheaper than the general form.
        (self.index() * 57) >> 9
    }

    #[inline(always)]
    pub(crate) const fn rank_index(self) -> usize {
        let rank = self.index() - 9 * self.file_index();
        // SAFETY: this is the remainder of a division by nine.
        unsafe { assert_unchecked(rank < 9) };
        rank
    }

    /// The relative square: for White, the board is rotated by 180 degrees.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn relative_to(self, perspective: Color) -> Self {
        match perspective {
            Color::Black => self,
            Color::White => Self(80 - self.0),
        }
    }

    pub(crate) fn from_usi(file: u8, rank: u8) -> Option<Self> {
        Self::new(file.wrapping_sub(b'0'), rank.wrapping_sub(b'a' - 1))
    }
}

indexes_arrays!(Square, Square::COUNT);

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.file(), char::from(b'a' + self.rank() - 1))
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_and_ranks_give_the_square_back() {
        for square in Square::all() {
            assert_eq!(Square::new(square.file(), square.rank()), Some(square));
        }
        assert_eq!([Square::new(0, 1), Square::new(1, 10), Square::from_index(81)], [None; 3]);
    }
}
