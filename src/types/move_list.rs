use std::{fmt, mem::MaybeUninit, ops::Deref};

use super::{Bitboard, Color, Hand, Move, PieceKind, PieceKind::*, Square};

/// A list with room for the moves of any position, filled a set of squares at a time.
// With the length first, the compiler can tell that writing a move does not change it.
#[repr(C)]
pub struct MoveList {
    len: usize,
    moves: [MaybeUninit<u16>; Self::CAPACITY + SLACK],
}

/// Room is checked once for each set of squares, in release builds too. This has room for eight moves on every bit that
/// a set's word has, so the bound holds whatever the set is.
const SLACK: usize = 8 * u128::BITS as usize;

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
const CORNER: u16 = 10;

/// Multiplying by this gathers three ranks of three files into the top nine bits.
const GATHER_NEIGHBOURS: u32 = (1 << 12 | 1 << 6 | 1) << 11;

/// For each pattern of nine squares: the offsets of the first eight that are in it.
type Offsets = [[u16; 8]; 512];

/// The three by three squares round a piece, from the lowest.
static NEIGHBOURS: Offsets = offsets([0, 1, 2, 9, 10, 11, 18, 19, 20]);
/// Squares whose indexes follow each other, such as those of a file.
static IN_ORDER: Offsets = offsets([0, 1, 2, 3, 4, 5, 6, 7, 8]);

/// For each pattern: how many offsets it has. SSE4.1 has no POPCNT.
static LENGTHS: [u8; 512] = {
    let mut table = [8; 512];
    let mut pattern = 0;
    while pattern < table.len() - 1 {
        table[pattern] = pattern.count_ones() as u8;
        pattern += 1;
    }
    table
};

const fn offsets(by_bit: [u16; 9]) -> Offsets {
    let mut table = [[0; 8]; 512];
    let mut pattern = 0;
    while pattern < table.len() {
        let (mut bits, mut lane) = (pattern, 0);
        while bits != 0 && lane < 8 {
            table[pattern][lane] = by_bit[bits.trailing_zeros() as usize];
            (bits, lane) = (bits & (bits - 1), lane + 1);
        }
        pattern += 1;
    }
    table
}

/// Lances and knights come last, so that the far ranks can leave them out.
const DROP_ORDER: [PieceKind; 6] = [Silver, Gold, Bishop, Rook, Lance, Knight];

/// By [`Hand::piece_kinds`]: a drop of each kind, without its square.
static PIECE_DROPS: [[u16; 8]; 64] = {
    let mut table = [[0; 8]; 64];
    let mut kinds = 0;
    while kinds < table.len() {
        let (mut at, mut lane) = (0, 0);
        while at < DROP_ORDER.len() {
            table[kinds][lane] = Move::drop_bits(DROP_ORDER[at]);
            (at, lane) = (at + 1, lane + (kinds >> (DROP_ORDER[at].index() - 1) & 1));
        }
        kinds += 1;
    }
    table
};

/// By colour and destination.
static PAWN_MOVES: [[u16; 128]; 2] = {
    let mut table = [[0; 128]; 2];
    let mut from = 0;
    while let (Some(upper), Some(lower)) = (Square::from_index(from), Square::from_index(from + 1)) {
        table[0][from] = Move::board_bits(lower, false) | from as u16;
        table[1][from + 1] = Move::board_bits(upper, false) | (from + 1) as u16;
        from += 1;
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
        let corner = (from.index() as u16).wrapping_sub(CORNER);
        let window = targets.folded().rotate_right(corner.into()) as u32;
        let pattern = window.wrapping_mul(GATHER_NEIGHBOURS) >> 23;
        self.push_pattern(Move::board_bits(from, promote).wrapping_add(corner), &NEIGHBOURS, pattern);
    }

    /// The same, where every target is on the file of `from`.
    #[inline(always)]
    pub(crate) fn push_along_file(&mut self, from: Square, targets: Bitboard, promote: bool) {
        debug_assert!(targets.into_iter().all(|to| to != from && to.file() == from.file()));
        let top = 9 * from.file_index() as u16;
        let pattern = targets.folded().rotate_right(top.into()) as u32 & 0x1FF;
        self.push_pattern(Move::board_bits(from, promote) + top, &IN_ORDER, pattern);
    }

    /// Adds a pawn's step to each target, which must not be on the mover's home rank.
    #[inline(always)]
    pub(crate) fn push_pawn_moves(&mut self, mover: Color, targets: Bitboard, promote: bool) {
        debug_assert!((targets & Bitboard::far_ranks(!mover, 1)).is_empty());
        self.push_each(targets, |to| PAWN_MOVES[mover][usize::from(to)] | Move::board_bits(Square::FIRST, promote));
    }

    /// Adds a drop of `kind`, which must be one that a hand can hold, on each target.
    #[inline(always)]
    pub(crate) fn push_drops(&mut self, kind: PieceKind, targets: Bitboard) {
        debug_assert!(kind < PieceKind::King);
        self.push_each(targets, |to| Move::drop_bits(kind) | to);
    }

    /// The same, for a set of many squares. One store writes the drops on eight, and nothing branches on the set.
    #[inline(always)]
    pub(crate) fn push_many_drops(&mut self, kind: PieceKind, targets: Bitboard) {
        debug_assert!(kind < PieceKind::King);
        let bytes = targets.bits().to_le_bytes();
        for at in 0..Square::COUNT.div_ceil(8) {
            self.push_pattern(Move::drop_bits(kind) + 8 * at as u16, &IN_ORDER, bytes[at].into());
        }
    }

    /// Adds every drop from `hand` on the targets, pawns apart. One store writes all the drops on a square.
    #[inline(always)]
    pub(crate) fn push_piece_drops(&mut self, mover: Color, hand: Hand, targets: Bitboard) {
        let kinds = hand.piece_kinds();
        if kinds == 0 {
            return;
        }
        let (drops, count) = (PIECE_DROPS[kinds], usize::from(LENGTHS[kinds]));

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

    /// The pattern leaves out the piece's own square, so it has at most the eight moves that are written.
    #[inline(always)]
    fn push_pattern(&mut self, base: u16, offsets: &Offsets, pattern: u32) {
        let mut moves = offsets[pattern as usize];
        for lane in 0..8 {
            moves[lane] = moves[lane].wrapping_add(base);
        }
        assert!(self.len <= Self::CAPACITY);
        // SAFETY: `SLACK` has room for these eight moves.
        unsafe { self.moves.as_mut_ptr().add(self.len).cast::<[u16; 8]>().write_unaligned(moves) };
        self.len += usize::from(LENGTHS[pattern as usize]);
    }

    #[inline(always)]
    fn push_each(&mut self, targets: Bitboard, bits: impl Fn(u16) -> u16) {
        self.push_for_each(
            targets,
            1,
            #[inline(always)]
            |to| [bits(to as u16)],
        );
    }

    /// `drops` has eight lanes of 16 bits, of which the first `count` are used.
    #[inline(always)]
    fn push_lanes(&mut self, drops: [u16; 8], count: usize, targets: Bitboard) {
        self.push_for_each(
            targets,
            count,
            #[inline(always)]
            |to| {
                let mut moves = BROADCAST[to];
                for lane in 0..8 {
                    moves[lane] |= drops[lane];
                }
                moves
            },
        );
    }

    /// Adds the first `count` of each target's moves.
    #[inline(always)]
    fn push_for_each<const N: usize>(&mut self, targets: Bitboard, count: usize, moves: impl Fn(usize) -> [u16; N]) {
        assert!(self.len <= Self::CAPACITY && count <= N && N <= 8);
        let first = self.moves.as_mut_ptr();
        // SAFETY: `len` is within `CAPACITY`, and `SLACK` has room for eight moves on every target.
        unsafe {
            let mut next = first.add(self.len);
            // With so little to do for each square, a loop for each word beats one that chooses between them.
            for (mut word, start) in [(targets.bits() as u64, 0), ((targets.bits() >> 64) as u64, 64)] {
                while word != 0 {
                    next.cast::<[u16; N]>().write_unaligned(moves(start + word.trailing_zeros() as usize));
                    (next, word) = (next.add(count), word & (word - 1));
                }
            }
            self.len = next.offset_from_unsigned(first);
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
