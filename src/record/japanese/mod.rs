//! One move in Japanese notation, as in `▲５八金右` and KIF's `５八金(49)`.

mod description;
mod scan;
mod write;

pub(super) use description::{Description, Motion, Side};
pub(super) use scan::{digit, mark, piece, scan, starts_like_move};
pub(super) use write::describe;
pub use write::{MARKS, write_kif_move, write_line, write_move};

use super::{NotationError, PieceMove};
use crate::board::Board;
use crate::types::Square;

/// The move that `text` names in either style. `previous` is where the last move landed.
///
/// The move may be illegal: see [`PieceMove::fault`].
pub fn parse_move(text: &str, board: &Board, previous: Option<Square>) -> Result<PieceMove, NotationError> {
    match scan(text.trim()) {
        Some((description, "")) => description.resolve(board, previous),
        _ => Err(NotationError::Unreadable("Japanese")),
    }
}
