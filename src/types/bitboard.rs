use std::{fmt, hint::select_unpredictable, ops};

use bytemuck::must_cast;

use super::{Color, Square};
use crate::simd::Word;

/// A set of squares. Bit `n` is the square of index `n`, and the bits from 81 up are always clear.
#[derive(Clone, Copy)]
pub struct Bitboard(Word);

/// The bitboard of each square. A load is cheaper than a variable shift of two words.
static SINGLES: [Bitboard; Square::COUNT] = {
    let mut singles = [Bitboard::EMPTY; Square::COUNT];
    let mut index = 0;
    while index < Square::COUNT {
        singles[index] = Bitboard::from_bits(1 << index);
        index += 1;
    }
    singles
};

const FIRST_RANK: u128 = Bitboard::ALL.bits() / 0x1FF;

impl Bitboard {
    pub const EMPTY: Self = Self::from_bits(0);
    pub const ALL: Self = Self::from_bits((1 << 81) - 1);

    /// The bits from 81 up are dropped.
    #[inline(always)]
    pub(crate) const fn from_bits(bits: u128) -> Self {
        Self(must_cast(bits & ((1 << Square::COUNT) - 1)))
    }

    #[inline(always)]
    pub(crate) const fn bits(self) -> u128 {
        must_cast(self.0)
    }

    #[inline(always)]
    pub fn single(square: Square) -> Self {
        SINGLES[square]
    }

    /// The `count` ranks, up to three, that are furthest from `color`'s home.
    #[inline(always)]
    pub fn far_ranks(color: Color, count: usize) -> Self {
        const fn ranks(pattern: u128) -> Bitboard {
            Bitboard::from_bits(FIRST_RANK * pattern)
        }
        static FAR_RANKS: [[Bitboard; 2]; 4] =
            [[ranks(0); 2], [ranks(1), ranks(0x100)], [ranks(3), ranks(0x180)], [ranks(7), ranks(0x1C0)]];
        FAR_RANKS[count][color]
    }

    #[inline(always)]
    pub fn promotion_zone(color: Color) -> Self {
        Self::far_ranks(color, 3)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.bits() == 0
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    pub fn has_several(self) -> bool {
        self.bits() & self.bits().wrapping_sub(1) != 0
    }

    #[inline(always)]
    pub fn contains(self, square: Square) -> bool {
        (self & Self::single(square)).any()
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.bits().count_ones()
    }

    #[inline(always)]
    pub fn first(self) -> Option<Square> {
        if self.any() { self.into_iter().next() } else { None }
    }

    /// Each square moved one rank forward for `color`. Those on the last rank drop out.
    #[inline(always)]
    pub fn advanced(self, color: Color) -> Self {
        // Each colour's squares that can go up the board, and down. That is cheaper than a variable shift.
        static MOVABLE: [[Bitboard; 2]; 2] = [
            [Bitboard::from_bits(!FIRST_RANK), Bitboard::EMPTY],
            [Bitboard::EMPTY, Bitboard::from_bits(!(FIRST_RANK << 8))],
        ];
        let [up, down] = MOVABLE[color];
        Self((self & up).0 >> 1 | (self & down).0 << 1)
    }

    /// What lances of `color` on these squares attack: a Kogge-Stone fill through the `empty` squares.
    #[inline(always)]
    pub fn lance_fill(self, color: Color, empty: Self) -> Self {
        let shift = |word: Word, by: i32| if color == Color::Black { word >> by } else { word << by };
        let (mut reached, mut open) = (self.0, (empty & !Self::far_ranks(!color, 1)).0);
        for by in [1, 2, 4] {
            reached = reached | (open & shift(reached, by));
            open = open & shift(open, by);
        }
        Self(shift(reached, 1) & (!Self::far_ranks(!color, 1)).0)
    }

    /// Each square moved one file to the left and to the right.
    #[inline(always)]
    pub fn beside(self) -> Self {
        self.left() | self.right()
    }

    /// Each square moved one file to Black's left.
    #[inline(always)]
    pub fn left(self) -> Self {
        Self((self.0 << 9) & Self::ALL.0)
    }

    #[inline(always)]
    pub fn right(self) -> Self {
        Self(self.0 >> 9)
    }

    /// What silvers of `color` on these squares attack.
    #[inline(always)]
    pub fn silver_steps(self, color: Color) -> Self {
        self.advanced(color) | (self.advanced(color) | self.advanced(!color)).beside()
    }

    /// Likewise golds.
    #[inline(always)]
    pub fn gold_steps(self, color: Color) -> Self {
        self.advanced(color) | self.advanced(!color) | (self.advanced(color) | self).beside()
    }

    /// Its two words laid over each other. A set that spans at most 64 squares loses nothing.
    #[inline(always)]
    pub fn folded(self) -> u64 {
        self.bits() as u64 | (self.bits() >> 64) as u64
    }

    /// Its squares whose bits are set in a [`folded`](Self::folded) word.
    #[inline(always)]
    pub fn unfolded(self, word: u64) -> Self {
        Self(self.0 & must_cast::<_, Word>([word; 2]))
    }

    /// The files that have no square of this set.
    #[inline(always)]
    pub fn free_files(self) -> Self {
        // A square carries into the top bit of its file; each top bit left clear is then spread down.
        const TOPS: u128 = FIRST_RANK << 8;
        const LOWS: u128 = TOPS - FIRST_RANK;
        let free = !(((self.bits() & LOWS) + LOWS) | self.bits()) & TOPS;
        Self::from_bits(free | (free - (free >> 8)))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $assign_trait:ident, $assign_method:ident) => {
        impl ops::$trait for Bitboard {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(ops::$trait::$method(self.0, other.0))
            }
        }

        impl ops::$assign_trait for Bitboard {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    };
}

operator!(BitAnd, bitand, BitAndAssign, bitand_assign);
operator!(BitOr, bitor, BitOrAssign, bitor_assign);
operator!(BitXor, bitxor, BitXorAssign, bitxor_assign);

impl ops::Not for Bitboard {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

impl PartialEq for Bitboard {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Bitboard {}

impl Default for Bitboard {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The squares of a [`Bitboard`], lowest index first.
pub struct Squares {
    low: u64,
    high: u64,
}

impl Iterator for Squares {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        let Self { low, high } = *self;
        if low | high == 0 {
            return None;
        }
        let index = select_unpredictable(low == 0, 64 + high.trailing_zeros(), low.trailing_zeros());
        self.high = select_unpredictable(low == 0, high & high.wrapping_sub(1), high);
        self.low = low & low.wrapping_sub(1);
        // SAFETY: this is a set bit of a bitboard, whose bits from 81 up are clear.
        Some(unsafe { Square::from_index_unchecked(index) })
    }
}

impl IntoIterator for Bitboard {
    type Item = Square;
    type IntoIter = Squares;

    #[inline(always)]
    fn into_iter(self) -> Squares {
        Squares { low: self.bits() as u64, high: (self.bits() >> 64) as u64 }
    }
}

impl fmt::Debug for Bitboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(*self).finish()
    }
}
