//! What is known about a position.

use crate::types::Hand;

/// Indexes the proof number, which the attacker wants to be zero.
pub const PROOF: usize = 0;
/// Indexes the disproof number, which the defender wants to be zero.
pub const DISPROOF: usize = 1;
/// The numbers of an open position stop growing here.
pub const LARGEST: u32 = (1 << 24) - 1;
/// The number of the side that has lost.
pub const INFINITE: u32 = 1 << 30;
/// The length of a mate that does not exist.
pub const NEVER: u16 = u16::MAX;

/// The plies of the path that a disproof returns to. It holds only below those same positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loops {
    pub first: u16,
    pub last: u16,
}

impl Loops {
    pub const NONE: Self = Self { first: u16::MAX, last: 0 };

    #[inline(always)]
    pub fn any(self) -> bool {
        self.first != u16::MAX
    }

    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// A position's shortest mate never returns to it, so loops to `ply` are no condition on the position there.
    #[inline(always)]
    pub fn above(self, ply: u16) -> Self {
        if self.first < ply { Self { first: self.first, last: self.last.min(ply - 1) } } else { Self::NONE }
    }
}

/// Whether a position is mate within some number of plies: yes, no, or still open.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub numbers: [u32; 2],
    /// A proof holds if the attacker has at least this hand, and a disproof if it has at most this.
    pub hand: Hand,
    /// A proof's mate takes at most this many plies. After a disproof, any mate takes at least this many.
    pub plies: u16,
    pub loops: Loops,
}

impl Standing {
    #[inline(always)]
    pub fn open(numbers: [u32; 2]) -> Self {
        Self { numbers, hand: Hand::EMPTY, plies: 0, loops: Loops::NONE }
    }

    #[inline(always)]
    pub fn proof(hand: Hand, plies: u16) -> Self {
        Self { numbers: [0, INFINITE], hand, plies, loops: Loops::NONE }
    }

    #[inline(always)]
    pub fn disproof(hand: Hand, plies: u16) -> Self {
        Self { numbers: [INFINITE, 0], hand, plies, loops: Loops::NONE }
    }

    #[inline(always)]
    pub fn is_proof(&self) -> bool {
        self.numbers[PROOF] == 0
    }

    #[inline(always)]
    pub fn is_disproof(&self) -> bool {
        self.numbers[DISPROOF] == 0
    }
}
