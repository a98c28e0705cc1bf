//! The captures that training leaves out, and that self-play therefore need not search.

use idaten::Move;
use idaten::unstable::Board;

/// Whether `mv` is a legal capture that gains at least `least_gain` by SEE.
pub fn is_exchange(board: &Board, mv: Move, least_gain: i32) -> bool {
    board.is_capture(mv) && board.is_legal(mv) && board.see_ge(mv, least_gain)
}
