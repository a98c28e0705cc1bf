//! The rules of shogi.
//!
//! A [`Board`] is a position without its history, small enough for copy-make. A [`Position`] adds the moves that led
//! there.

mod control;
mod declaration;
mod diagram;
mod legality;
mod mailbox;
mod make;
mod movegen;
mod outcome;
pub mod packed;
mod perft;
mod position;
mod repetition;
mod see;
mod setup;
mod sfen;
mod state;
#[cfg(all(test, not(emulated)))]
mod tests;
mod threats;
mod zobrist;

pub use declaration::{Declaration, EnteringKingRule, ParseRuleError};
pub use diagram::{NUMERALS, hand_text};
pub use legality::{IllegalMove, Violation};
pub use make::DirtyPiece;
pub use movegen::Promotions;
pub use outcome::{Ending, Outcome, Rules};
pub use perft::{MAX_PERFT_DEPTH, perft};
pub use position::Position;
pub use repetition::{KeyHistory, Repetition};
pub use see::{capture_value, piece_value};
pub use setup::{PositionError, Setup};
pub use sfen::START_SFEN;
pub use state::{Board, Group};
pub use threats::CheckSquares;
