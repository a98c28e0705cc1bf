//! A list of scored moves, with lazy selection sort. Most nodes try only a few moves, so each is found by a vector scan.

use std::mem::MaybeUninit;

use bytemuck::cast;

use crate::simd::{CacheLine, Simd};
use crate::types::{Bitboard, Move, MoveList, PieceKind, Square};

const LANES: usize = 16;
/// Scores are rounded down to units of this, so that they fit 16 bits.
pub(super) const SCORE_UNIT: i32 = 8;

/// A key is a score above the bits of its move, so that no two are equal.
const MOVE_BITS: u32 = 15;
/// Above every key, with minus this below every key, and small enough that no difference overflows.
const KEY_INFINITY: i32 = (1 << 30) - 1;

const _: () = assert!(Square::COUNT % LANES == 1);

/// Scores must be within 2^18 either way.
pub(super) struct ScoredMoves {
    /// The first `len` lanes are initialised, and after `score_all`, so is a line of padding.
    keys: [MaybeUninit<CacheLine>; MoveList::CAPACITY / LANES + 2],
    len: usize,
    left: usize,
    /// The key last taken. Keys are never overwritten: a vector load would have to wait for the store.
    taken: i32,
    /// The greatest key below that, or else the same if it is still to be found.
    next: i32,
}

impl ScoredMoves {
    #[inline(always)]
    pub fn new() -> Self {
        let keys = [const { MaybeUninit::uninit() }; _];
        Self { keys, len: 0, left: 0, taken: KEY_INFINITY, next: KEY_INFINITY }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.len, self.left) = (0, 0);
    }

    /// Adds a drop of `kind` on each of the targets, with the score of its square in units.
    #[inline(always)]
    pub fn add_drops<S: Simd>(&mut self, simd: S, kind: PieceKind, targets: Bitboard, scores: &[i16; Square::COUNT]) {
        const LAST: usize = Square::COUNT - 1;
        let (mut len, first_drop) =
            (self.len, Move::drop(kind, Square::FIRST).expect("it is a kind in hand").bits().into());
        let key = |square: usize| (i32::from(scores[square]) << MOVE_BITS) + square as i32;
        assert!(len + Square::COUNT <= MoveList::CAPACITY);
        for line in 0..LAST / LANES {
            let mut keys = [0; LANES];
            for lane in 0..LANES {
                keys[lane] = key(LANES * line + lane);
            }
            let bits = (targets.bits() >> (LANES * line)) as u16;
            // SAFETY: the assertion leaves room for every square, and any four bytes of `keys` are an aligned `i32`.
            let room = unsafe { &mut *self.lanes().add(len).cast::<[MaybeUninit<i32>; LANES]>() };
            len += simd.compress_i32(simd.add_i32(simd.load(&cast(keys)), simd.splat_i32(first_drop)), bits, room);
        }
        // SAFETY: as above.
        unsafe { self.lanes().add(len).write(key(LAST) + first_drop) };
        len += (targets.bits() >> LAST) as usize;
        // No move can be taken until `score_all` is called again.
        (self.len, self.left) = (len, 0);
    }

    /// Adds these moves, after which moves can be taken.
    #[inline(always)]
    pub fn score_all(&mut self, moves: &[Move], score: impl Fn(Move) -> i32) {
        let (first, len) = (self.len, self.len + moves.len());
        assert!(len <= MoveList::CAPACITY);
        let (lanes, mut best) = (self.lanes(), -KEY_INFINITY);
        for (index, &mv) in moves.iter().enumerate() {
            let key = (score(mv) >> SCORE_UNIT.ilog2()) << MOVE_BITS | i32::from(mv.bits());
            best = best.max(key);
            // SAFETY: `keys` has more lanes than `len`.
            unsafe { lanes.add(first + index).write(key) };
        }
        // SAFETY: it has a whole line more.
        unsafe { lanes.add(len).cast::<[i32; LANES]>().write([-KEY_INFINITY; LANES]) };
        (self.len, self.left, self.taken, self.next) =
            (len, len, KEY_INFINITY, if first == 0 { best } else { KEY_INFINITY });
    }

    /// The best move that is left, and its score.
    #[inline(always)]
    pub fn peek<S: Simd>(&mut self, simd: S) -> Option<(Move, i32)> {
        if self.left == 0 {
            return None;
        }
        if self.next == self.taken {
            // This wraps the keys below the last one round to the top.
            let shift = i32::MIN.wrapping_sub(self.taken);
            // SAFETY: some move is left, so `score_all` came last, and it initialised these lines.
            let lines = unsafe { self.keys[..self.len / LANES + 1].assume_init_ref() };
            let mut best = simd.splat_i32(i32::MIN);
            for line in lines {
                best = simd.max_i32(best, simd.add_i32(simd.load(line), simd.splat_i32(shift)));
                // This ends it no sooner, but keeps the compiler from unrolling so short a loop.
                if cast::<_, [i32; LANES]>(*line)[LANES - 1] == -KEY_INFINITY {
                    break;
                }
            }
            self.next = simd.max_of_i32(best).wrapping_sub(shift);
        }
        Some((Move::from_bits(self.next as u16 % (1 << MOVE_BITS))?, (self.next >> MOVE_BITS) * SCORE_UNIT))
    }

    /// Takes the best move, if its score is at least `least`.
    #[inline(always)]
    pub fn pop<S: Simd>(&mut self, simd: S, least: i32) -> Option<(Move, i32)> {
        let (mv, score) = self.peek(simd)?;
        if score < least {
            return None;
        }
        (self.taken, self.left) = (self.next, self.left - 1);
        Some((mv, score))
    }

    #[inline(always)]
    fn lanes(&mut self) -> *mut i32 {
        self.keys.as_mut_ptr().cast()
    }
}
