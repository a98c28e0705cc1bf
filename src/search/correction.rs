//! Correction history: how far the static evaluation has lately been from the searched value, in positions that share
//! some feature with this one. Where chess keys it by pawn structure, shogi uses castles, king zones and hands.
//!
//! The threads of a memory node share the tables that are keyed by position, so each learns from all. Those keyed by the
//! last moves have so few entries that sharing them would only pass cache lines around.

use std::sync::atomic::{AtomicI16, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::stats::{HistoryEntry, PreviousMoves};
use crate::board::{Board, Group};
use crate::sys::cpu::prefetch;
use crate::sys::{OutOfMemory, Pages};
use crate::types::{Bitboard, Color, Square};

const SHARED_TABLES: usize = 6;
/// For one thread. The shared tables grow with their threads, so that writes collide no more often.
const KEY_BITS: u32 = 13;

/// By table and side to move.
type SharedRow = [[AtomicI16; 2]; SHARED_TABLES];

/// By key. A race between two updates loses one, which does no harm.
pub struct SharedCorrectionHistory {
    entries: Pages<SharedRow>,
    threads: usize,
}

impl SharedCorrectionHistory {
    pub fn new(threads: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { entries: Pages::zeroed(1 << key_bits(threads))?, threads })
    }

    /// Clears the part that falls to one of its threads.
    pub(super) fn clear_part(&self, part: usize) {
        let entries = self.entries.chunks(self.entries.len().div_ceil(self.threads)).nth(part).unwrap_or_default();
        entries.as_flattened().as_flattened().iter().for_each(|entry| entry.store(0, Relaxed));
    }

    /// As a search on this many threads in all uses it. One thread searches the same nodes in a pool of any size.
    pub(super) fn view(&self, threads: usize) -> CorrectionView<'_> {
        CorrectionView(&self.entries[..1 << key_bits(threads.min(self.threads))])
    }
}

fn key_bits(threads: usize) -> u32 {
    KEY_BITS + threads.next_power_of_two().ilog2()
}

/// Continuation correction history: by the last move, and by the last two.
#[derive(Zeroable)]
pub(super) struct ContinuationCorrectionHistory([[[HistoryEntry; 2]; 1 << KEY_BITS]; 2]);

/// Its length is a power of two.
#[derive(Clone, Copy)]
pub(super) struct CorrectionView<'a>(&'a [SharedRow]);

/// A position's entries in all the tables.
#[derive(Clone, Copy)]
pub(super) struct CorrectionEntries<'a> {
    shared: [&'a AtomicI16; SHARED_TABLES],
    continuation_keys: [u16; 2],
    side: Color,
}

impl<'a> CorrectionView<'a> {
    /// Finds the entries, and starts loading them.
    #[inline(always)]
    pub fn prefetch(
        self,
        continuation: &ContinuationCorrectionHistory,
        board: &Board,
        previous: &PreviousMoves,
    ) -> CorrectionEntries<'a> {
        let side = board.side_to_move();
        let king = |color| board.king_index(color);
        let generals = board.group(Group::Golds) | board.group(Group::Silvers);
        let castle = |color| hash(generals & board.pieces(color), king(color) as u64);
        let king_zone = |color: Color| {
            let [own, enemy] =
                [color, !color].map(|owner| (board.pieces(owner) & KING_ZONES[color][king(color)]).folded());
            own.wrapping_add(king(color) as u64).wrapping_mul(FACTORS[0]).wrapping_add(enemy.wrapping_mul(FACTORS[1]))
        };
        let majors = board.group(Group::Bishops) | board.group(Group::Rooks);
        let hands = u64::from(board.hand(Color::Black).bits()) << 32 | u64::from(board.hand(Color::White).bits());
        let hands_and_kings = hands.wrapping_add((king(Color::Black) << 7 | king(Color::White)) as u64 * 0x1_0001_0101);
        let last_row = self.0.len().checked_sub(1).expect("there are rows");
        // A hash's high bytes are its best.
        let entry = |table: usize, hash: u64| &self.0[hash.swap_bytes() as usize & last_row][table][side];
        let shared = [
            entry(0, castle(Color::Black)),
            entry(1, castle(Color::White)),
            entry(2, king_zone(Color::Black)),
            entry(3, king_zone(Color::White)),
            entry(4, hash(majors, (majors & board.pieces(Color::Black)).folded())),
            entry(5, hash(Bitboard::EMPTY, hands_and_kings)),
        ];
        let (last, second_last) = (previous[0].index() as u64, previous[1].index() as u64);
        let key = |moves: u64| (hash(Bitboard::EMPTY, moves) >> (64 - KEY_BITS)) as u16;
        let entries = CorrectionEntries { shared, continuation_keys: [key(last), key(last << 16 | second_last)], side };
        for table in 0..SHARED_TABLES {
            prefetch(shared[table]);
        }
        for table in 0..2 {
            prefetch(&continuation.0[table][entries.continuation_key(table)]);
        }
        entries
    }
}

impl CorrectionEntries<'_> {
    #[inline(always)]
    fn continuation_key(&self, table: usize) -> usize {
        usize::from(self.continuation_keys[table]) % (1 << KEY_BITS)
    }

    #[inline(always)]
    pub fn sum(&self, continuation: &ContinuationCorrectionHistory) -> i32 {
        let mut sum = 0;
        for table in 0..SHARED_TABLES {
            sum += i32::from(self.shared[table].load(Relaxed));
        }
        for table in 0..2 {
            sum += continuation.0[table][self.continuation_key(table)][self.side].get();
        }
        sum
    }

    #[inline(always)]
    pub fn update(&self, continuation: &mut ContinuationCorrectionHistory, bonus: i32) {
        for table in 0..SHARED_TABLES {
            HistoryEntry::update_shared(self.shared[table], bonus);
        }
        for table in 0..2 {
            continuation.0[table][self.continuation_key(table)][self.side].update(bonus);
        }
    }
}

/// By colour and king's square: the five files round it, from a rank behind it to two ahead. The last is for no king.
static KING_ZONES: [[Bitboard; Square::COUNT + 1]; 2] = {
    let mut zones = [[Bitboard::EMPTY; Square::COUNT + 1]; 2];
    let mut pair = 0;
    while pair < Square::COUNT * Square::COUNT {
        let (king, square) = (pair / Square::COUNT, pair % Square::COUNT);
        if (king / 9).abs_diff(square / 9) <= 2 && matches!((king % 9) as i32 - (square % 9) as i32, -1..=2) {
            zones[0][king] = Bitboard::from_bits(zones[0][king].bits() | 1 << square);
            zones[1][80 - king] = Bitboard::from_bits(zones[1][80 - king].bits() | 1 << (80 - square));
        }
        pair += 1;
    }
    zones
};

const FACTORS: [u64; 3] = [0x9E37_79B9_7F4A_7C15, 0xC2B2_AE3D_27D4_EB4F, 0xD6E8_FEB8_6659_FD93];

/// Multiplicative hashing, whose high bits are good.
#[inline(always)]
fn hash(squares: Bitboard, more: u64) -> u64 {
    let (low, high) = (squares.bits() as u64, (squares.bits() >> 64) as u64);
    low.wrapping_mul(FACTORS[0]).wrapping_add(high.wrapping_mul(FACTORS[1])).wrapping_add(more.wrapping_mul(FACTORS[2]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Position;
    use crate::search::stats::PieceTo;

    #[test]
    fn threads_see_each_others_corrections_until_all_have_cleared_their_parts() {
        let (shared, start) = (SharedCorrectionHistory::new(3).unwrap(), Position::startpos());
        let [mut ours, theirs] = [(); 2].map(|()| bytemuck::zeroed_box::<ContinuationCorrectionHistory>());
        let entries = shared.view(3).prefetch(&ours, start.board(), &[PieceTo::NONE; 3]);
        entries.update(&mut ours, 100);
        assert_eq!([entries.sum(&ours), entries.sum(&theirs)], [800, 600]);
        (0..3).for_each(|part| shared.clear_part(part));
        assert_eq!(entries.sum(&theirs), 0);
    }
}
