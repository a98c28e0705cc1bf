//! What the history tables are made of, and indexed by.

use std::sync::atomic::{AtomicI16, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};

use crate::types::{Piece, Square};

/// One cell of a history table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct HistoryEntry(i16);

impl HistoryEntry {
    const LIMIT: i32 = 1 << 14;

    #[inline(always)]
    pub fn get(self) -> i32 {
        i32::from(self.0)
    }

    /// History gravity: the nearer the entry is to the limit, the less a bonus in that direction moves it.
    #[inline(always)]
    pub fn update(&mut self, bonus: i32) {
        debug_assert!(bonus.abs() <= Self::LIMIT);
        self.0 = (self.get() + bonus - self.get() * bonus.abs() / Self::LIMIT) as i16;
    }

    /// The same, for an entry that other threads use too.
    #[inline(always)]
    pub fn update_shared(shared: &AtomicI16, bonus: i32) {
        let mut entry = Self(shared.load(Relaxed));
        entry.update(bonus);
        shared.store(entry.0, Relaxed);
    }

    pub fn decay(&mut self, sixteenths_kept: i32) {
        self.0 = (self.0 >> 4) * sixteenths_kept as i16;
    }
}

/// An earlier move, as the piece that landed and its square.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PieceTo(u16);

impl PieceTo {
    pub const COUNT: usize = Piece::COUNT * Square::COUNT + 1;
    /// A null move, or a move before the root. Its continuation history stays zero.
    pub const NONE: Self = Self(Self::COUNT as u16 - 1);

    #[inline(always)]
    pub fn new(piece: Piece, to: Square) -> Self {
        Self((piece.index() * Square::COUNT + to.index()) as u16)
    }

    #[inline(always)]
    pub fn square(self) -> Option<Square> {
        Square::from_index(self.index() % Square::COUNT).filter(|_| self != Self::NONE)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The moves 1, 2 and 4 plies before, whose continuation histories a node uses.
pub(super) type PreviousMoves = [PieceTo; 3];
