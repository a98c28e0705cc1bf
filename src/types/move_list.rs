use std::{fmt, mem::MaybeUninit, ops::Deref};

use super::{Bitboard, Color, Hand, Move, PieceKind, Square};

/// A list with room for the moves of any position, filled a set of squares at a time.
pub struct MoveList {
    len: usize,
    moves: [MaybeUninit<u16>; Self::CAPACITY + SLACK],
}

const _: () = assert!(cfg!(target_endian = "little"), "drops are written a word at a time");

/// Room is checked once for each set of squares, in release builds too. This has room for eight moves on every bit that
/// a set's word has, so the bound holds whatever the set is.
const SLACK: usize = 8 * u128::BITS as usize;

const EACH_LANE: u64 = 0x0001_0001_0001_0001;

/// Each square index broadcast to eight lanes. Loading one is cheaper than broadcasting it.
static BROADCAST: [[u16; 8]; 128] = {
    let mut table = [[0; 8]; 128];
    let mut number = 0;
    while number < table.len() {
        table[number] = [number as u16; 8];
        number += 1;
    }
    table
};

/// How far a square's index is above that of its lowest neighbour.
const CORNER: usize = 10;

/// The three by three squares round a piece, less its own. So a pattern has at most the eight moves that are written.
const RING: usize = 0b111_101_111;

/// For each pattern of the three by three squares round a piece: their offsets from the lowest, in lanes of 16 bits.
static NEIGHBOURS: [[u64; 2]; 512] = {
    let mut table = [[0; 2]; 512];
    let mut pattern = 0;
    while pattern < table.len() {
        let (mut bits, mut lane) = (pattern, 0);
        while bits != 0 && lane < 8 {
            let bit = bits.trailing_zeros() as u64;
            table[pattern][lane / 4] |= (bit / 3 * 9 + bit % 3) << (16 * (lane % 4));
            (bits, lane) = (bits & (bits - 1), lane + 1);
        }
        pattern += 1;
    }
    table
};

impl MoveList {
    /// A real game has at most 593 moves. The piece limits of `Setup` keep any position under this.
    pub const CAPACITY: usize = 960;

    #[inline(always)]
    pub fn new() -> Self {
        Self { len: 0, moves: [const { MaybeUninit::uninit() }; Self::CAPACITY + SLACK] }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds a move from `from` to each target, which must not include `from`.
    #[inline(always)]
    pub(crate) fn push_moves(&mut self, from: Square, targets: Bitboard, promote: bool) {
        debug_assert!(!targets.contains(from));
        self.push_each(targets, |to| Move::board_bits(from, promote) | to);
    }

    /// As [`push_moves`](Self::push_moves), where every target is next to `from`. One store writes them all.
    #[inline(always)]
    pub(crate) fn push_steps(&mut self, from: Square, targets: Bitboard, promote: bool) {
        debug_assert!(targets.into_iter().all(|to| matches!(to.index().abs_diff(from.index()), 1 | 8..=10)));
        let window = (targets.bits() << CORNER >> from.index()) as u32;
        let pattern = (window | window >> 6 | window >> 12) as usize & RING;
        // A borrow between lanes is paid back by the offset of each lane that is used.
        let corner = u64::from(Move::board_bits(from, promote) | from.index() as u16).wrapping_sub(CORNER as u64);
        let base = corner.wrapping_mul(EACH_LANE);
        let moves = [base.wrapping_add(NEIGHBOURS[pattern][0]), base.wrapping_add(NEIGHBOURS[pattern][1])];
        assert!(self.len <= Self::CAPACITY);
        // SAFETY: `SLACK` has room for these eight moves.
        unsafe { self.moves.as_mut_ptr().add(self.len).cast::<[u64; 2]>().write_unaligned(moves) };
        self.len += pattern.count_ones() as usize;
    }

    /// Adds a pawn's step to each target, which must not be on the mover's home rank.
    #[inline(always)]
    pub(crate) fn push_pawn_moves(&mut self, mover: Color, targets: Bitboard, promote: bool) {
        debug_assert!((targets & Bitboard::far_ranks(!mover, 1)).is_empty());
        // The origin is the destination plus one for Black, and minus one for White.
        let offset = (Move::board_bits(Square::FIRST, promote) + 128).wrapping_sub(256 * mover.index() as u16);
        self.push_each(targets, |to| (to * 129).wrapping_add(offset));
    }

    /// Adds a drop of `kind`, which must be one that a hand can hold, on each target.
    #[inline(always)]
    pub(crate) fn push_drops(&mut self, kind: PieceKind, targets: Bitboard) {
        debug_assert!(kind < PieceKind::King);
        self.push_each(targets, |to| Move::drop_bits(kind) | to);
    }

    /// Adds every drop from `hand` on the targets, pawns apart. One store writes all the drops on a square.
    #[inline(always)]
    pub(crate) fn push_piece_drops(&mut self, mover: Color, hand: Hand, targets: Bitboard) {
        use PieceKind::*;
        // Lances and knights come last, so that the far ranks can leave them out.
        let mut drops = 0_u128;
        let mut count = 0;
        for kind in [Knight, Lance, Rook, Bishop, Gold, Silver] {
            let held = hand.has(kind);
            drops = if held { drops << 16 | u128::from(Move::drop_bits(kind)) } else { drops };
            count += usize::from(held);
        }
        if count == 0 {
            return;
        }

        // The far ranks get loops of their own only if they need them.
        let (knight, lance) = (usize::from(hand.has(Knight)), usize::from(hand.has(Lance)));
        let (no_lance, no_knight) =
            (Bitboard::far_ranks(mover, lance), Bitboard::far_ranks(mover, lance.max(2 * knight)));
        self.push_lanes(drops, count, targets & !no_knight);
        if knight + lance > 0 {
            self.push_lanes(drops, count - knight, targets & no_knight & !no_lance);
            self.push_lanes(drops, count - knight - lance, targets & no_lance);
        }
    }

    #[inline(always)]
    fn push_each(&mut self, targets: Bitboard, bits: impl Fn(u16) -> u16) {
        let mut len = self.len;
        assert!(len <= Self::CAPACITY);
        for_each_index(
            targets,
            #[inline(always)]
            |to| {
                // SAFETY: `len` was within `CAPACITY`, and `SLACK` has room for every target.
                unsafe { self.moves.get_unchecked_mut(len) }.write(bits(to as u16));
                len += 1;
            },
        );
        self.len = len;
    }

    /// `drops` has eight lanes of 16 bits, of which the first `count` are used.
    #[inline(always)]
    fn push_lanes(&mut self, drops: u128, count: usize, targets: Bitboard) {
        let mut len = self.len;
        assert!(len <= Self::CAPACITY && count <= 8);
        let drops: [u16; 8] = bytemuck::cast(drops);
        for_each_index(
            targets,
            #[inline(always)]
            |to| {
                let mut moves = BROADCAST[to];
                for lane in 0..8 {
                    moves[lane] |= drops[lane];
                }
                // SAFETY: `len` was within `CAPACITY`, and `SLACK` has room for eight moves on every target.
                unsafe { self.moves.as_mut_ptr().add(len).cast::<[u16; 8]>().write_unaligned(moves) };
                len += count;
            },
        );
        self.len = len;
    }
}

/// With so little to do for each square, a loop for each word beats one that chooses between them.
#[inline(always)]
fn for_each_index(squares: Bitboard, mut visit: impl FnMut(usize)) {
    for (mut word, first) in [(squares.bits() as u64, 0), ((squares.bits() >> 64) as u64, 64)] {
        while word != 0 {
            visit(first + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

impl Default for MoveList {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for MoveList {
    type Target = [Move];

    #[inline(always)]
    fn deref(&self) -> &[Move] {
        // SAFETY: the first `len` entries were written with well-formed moves, and `Move` is a transparent `u16`.
        unsafe { std::slice::from_raw_parts(self.moves.as_ptr().cast(), self.len) }
    }
}

impl fmt::Debug for MoveList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "CAPACITY"]
    fn a_list_that_is_full_refuses_more_moves() {
        let hand = PieceKind::IN_HAND.into_iter().fold(Hand::EMPTY, |hand, kind| hand.with(kind, 1));
        let mut list = MoveList::new();
        (0..4).for_each(|_| list.push_piece_drops(Color::Black, hand, Bitboard::ALL));
    }
}
