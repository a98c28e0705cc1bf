//! Whether a quiet move puts a piece in the enemy's way or takes it out, which says much about its worth.

use crate::board::Board;
use crate::types::{Bitboard, Move, Origin};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Exposure(u8);

impl Exposure {
    pub const COUNT: usize = 8;
    const ATTACKED: u8 = 1;
    /// The piece leaves an attacked square, or is dropped on a defended one.
    const SHELTERED: u8 = 2;
    /// An answer to a check, which is judged by other standards.
    pub const EVASION: Self = Self(4);

    /// 1 if it is attacked, plus 2 if it is sheltered.
    #[inline(always)]
    pub fn numbered(index: u8) -> Self {
        Self(index)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    /// Whether nothing can capture the piece where it lands.
    #[inline(always)]
    pub fn is_safe(self, mv: Move) -> bool {
        // A slider that attacks the origin may see through it.
        self.0 == 0 || (self.0 == Self::SHELTERED && mv.is_drop())
    }
}

/// The squares that each side attacks.
#[derive(Clone, Copy)]
pub(super) struct Control {
    ours: Bitboard,
    theirs: Bitboard,
    base: u8,
}

impl Control {
    pub const IN_CHECK: Self = Self { ours: Bitboard::EMPTY, theirs: Bitboard::EMPTY, base: Exposure::EVASION.0 };

    #[inline(always)]
    pub fn new(board: &Board) -> Self {
        let us = board.side_to_move();
        if board.in_check() {
            return Self::IN_CHECK;
        }
        Self { ours: board.attacked_by(us), theirs: board.attacked_by(!us), base: 0 }
    }

    /// The squares that the enemy attacks, and those that we do.
    #[inline(always)]
    pub fn squares(&self) -> [Bitboard; 2] {
        [self.theirs, self.ours]
    }

    #[inline(always)]
    pub fn exposure(&self, mv: Move) -> Exposure {
        let is_sheltered = match mv.origin() {
            Origin::Board(from) => self.theirs.contains(from),
            Origin::Hand(_) => self.ours.contains(mv.to()),
        };
        let is_attacked = self.theirs.contains(mv.to());
        Exposure(self.base + Exposure::ATTACKED * u8::from(is_attacked) + Exposure::SHELTERED * u8::from(is_sheltered))
    }
}
