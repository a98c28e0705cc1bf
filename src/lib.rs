//! Idaten, a shogi engine.
//!
//! [`Position`] knows the rules.

mod attacks;
mod board;
mod record;
mod types;

pub use board::{
    Declaration, Ending, EnteringKingRule, IllegalMove, Outcome, Position, PositionError, Rules, Violation,
};
pub use types::{Color, Move, Origin, ParseMoveError, Piece, PieceKind, Score, Square};

/// What this project's own binaries, tests and benchmarks need beyond the public API.
///
/// Unstable: anything here, and any other item hidden from the documentation, may change in any release.
#[doc(hidden)]
pub mod unstable {
    macro_rules! expose {
        ($($module:ident),*) => {
            $(pub mod $module {
                pub use crate::$module::*;
            })*
        };
    }
    expose!(attacks, board, record, types);
}
