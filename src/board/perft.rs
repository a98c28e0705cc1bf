//! Perft: counting move sequences, to check the generator and to time it.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Board, Promotions};
use crate::simd::{Simd, Tier, Vectorised};
use crate::types::MoveList;

/// The deepest count that may be asked for, which bounds the stack.
pub const MAX_PERFT_DEPTH: u32 = 32;

/// The number of sequences of `depth` legal moves. Every list is really generated, the last ply's too.
/// Once `cancel` is set, it returns early with a meaningless count.
pub fn perft(tier: Tier, board: &Board, depth: u32, cancel: &AtomicBool) -> u64 {
    struct Count<'a>(&'a Board, u32, &'a AtomicBool);

    impl Vectorised for Count<'_> {
        type Output = u64;

        fn call<S: Simd>(self, simd: S) -> u64 {
            count(simd, self.0, self.1, self.2)
        }
    }

    assert!(depth <= MAX_PERFT_DEPTH);
    if depth == 0 { 1 } else { tier.dispatch_narrow(Count(board, depth, cancel)) }
}

#[inline(always)]
fn count<S: Simd>(simd: S, board: &Board, depth: u32, cancel: &AtomicBool) -> u64 {
    simd.run(
        #[inline(always)]
        move || {
            let mut moves = MoveList::new();
            board.generate_all(Promotions::Optional, &mut moves);
            if depth == 1 || cancel.load(Ordering::Relaxed) {
                return length(&moves);
            }
            let (mut total, mut replies) = (0, MoveList::new());
            for &mv in moves.iter() {
                let mut next = board.copy_for_move();
                next.play(mv);
                total += if depth == 2 {
                    replies.clear();
                    next.generate_all(Promotions::Optional, &mut replies);
                    length(&replies)
                } else {
                    count(simd, &next, depth - 1, cancel)
                };
            }
            total
        },
    )
}

/// Without the hint, the compiler could skip writing a list of which only the length is read.
#[inline(always)]
fn length(moves: &MoveList) -> u64 {
    std::hint::black_box(moves).len() as u64
}
