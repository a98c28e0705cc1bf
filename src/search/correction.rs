//! How far the evaluation has lately been from the searched value, in positions that share some part with this one.

use bytemuck::Zeroable;

use super::history::{Contexts, Counter};
use crate::attacks;
use crate::board::{Board, Group};
use crate::sys::cpu::prefetch;
use crate::types::{Bitboard, Color, Square};

const PARTS: usize = 8;
const SLOT_BITS: u32 = 13;

/// A position's place in the table of each part.
#[derive(Clone, Copy)]
pub(super) struct Likeness {
    slots: [usize; PARTS],
    side: Color,
}

impl Likeness {
    #[inline(always)]
    pub fn new(board: &Board, contexts: &Contexts) -> Self {
        let king = |color| board.king(color).map_or(Square::COUNT, Square::index) as u64;
        let generals = board.group(Group::Golds) | board.group(Group::Silvers);
        let castle = |color| slot(generals & board.pieces(color), king(color));
        let majors = board.group(Group::Bishops) | board.group(Group::Rooks);
        let hands = u64::from(board.hand(Color::Black).bits()) << 32 | u64::from(board.hand(Color::White).bits());
        let slots = [
            castle(Color::Black),
            castle(Color::White),
            siege(board, Color::Black),
            siege(board, Color::White),
            slot(majors, (majors & board.pieces(Color::Black)).digest() >> 32),
            slot(Bitboard::EMPTY, hands.wrapping_add((king(Color::Black) << 7 | king(Color::White)) * 0x1_0001_0101)),
            slot(Bitboard::EMPTY, contexts[0].bits()),
            slot(Bitboard::EMPTY, contexts[0].bits() << 16 | contexts[1].bits()),
        ];
        Self { slots, side: board.side_to_move() }
    }
}

/// Who stands beside and before a king.
#[inline(always)]
fn siege(board: &Board, color: Color) -> usize {
    let Some(king) = board.king(color) else { return 0 };
    let wide = attacks::king(king) | attacks::king(king).beside();
    let zone = wide | wide.advanced(color);
    slot(board.pieces(!color) & zone, ((board.pieces(color) & zone).digest() >> 20 << 8) + king.index() as u64)
}

#[inline(always)]
fn slot(squares: Bitboard, more: u64) -> usize {
    (squares.digest().wrapping_add(more.wrapping_mul(0xD6E8_FEB8_6659_FD93)) >> (64 - SLOT_BITS)) as usize
}

/// By part, slot and side to move.
#[derive(Zeroable)]
pub(super) struct Corrections([[[Counter; 2]; 1 << SLOT_BITS]; PARTS]);

impl Corrections {
    #[inline(always)]
    pub fn prefetch(&self, likeness: &Likeness) {
        for part in 0..PARTS {
            prefetch(&self.0[part][likeness.slots[part] % (1 << SLOT_BITS)]);
        }
    }

    /// The sum of the parts' counters.
    #[inline(always)]
    pub fn get(&self, likeness: &Likeness) -> i32 {
        let mut sum = 0;
        for part in 0..PARTS {
            sum += self.0[part][likeness.slots[part] % (1 << SLOT_BITS)][likeness.side].get();
        }
        sum
    }

    #[inline(always)]
    pub fn reward(&mut self, likeness: &Likeness, bonus: i32) {
        for part in 0..PARTS {
            self.0[part][likeness.slots[part] % (1 << SLOT_BITS)][likeness.side].reward(bonus);
        }
    }
}
