//! Idaten, a shogi engine.
//!
//! [`Position`] knows the rules, and [`Engine`] searches.

mod analysis;
mod attacks;
mod board;
mod book;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod csa;
mod engine;
mod eval;
mod mate;
mod record;
mod search;
mod simd;
mod sys;
mod types;
mod usi;

pub use board::{
    Declaration, Ending, EnteringKingRule, IllegalMove, Outcome, ParseRuleError, Position, PositionError, Rules,
    Violation,
};
pub use engine::{
    Accuracy, Clock, Conclusion, Decision, Engine, EngineError, Event, Limits, MateEvent, MateReport, MateSearch,
    OptionError, Progress, Search, Status, Variation, Warning,
};
pub use mate::MateVerdict;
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
    #[cfg(feature = "cli")]
    pub use crate::cli::run as run_cli;
    pub use crate::usi::run as run_usi;

    expose!(analysis, attacks, board, book, engine, eval, mate, search, simd, sys, record, types);
}
