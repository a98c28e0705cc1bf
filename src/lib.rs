//! Idaten, a shogi engine.
//!
//! [`Position`] knows the rules, [`Game`] reads and writes records, and [`Engine`] searches and solves mate problems.
//! All that is documented here keeps working in later releases. Without the default `cli` feature, the crate builds
//! none of the command line's dependencies.
//!
//! [`SyncEngine`] does the same work with no thread, file or clock of its own. It, and all but `Engine` and the functions
//! that take a path, also build for `wasm32-unknown-unknown`.
//!
//! ```
//! use idaten::{Decision, Engine, Game, Limits, Position, RecordFormat, Rules};
//!
//! let (mut engine, mut position) = (Engine::new(), Position::startpos());
//! engine.set_option("USI_Hash", "16")?;
//! while position.ply() <= 10 && position.outcome(Rules::default()).is_none() {
//!     let conclusion = engine.go(&position, Limits::nodes(1000), |_| {})?.wait();
//!     let Decision::Play { mv, .. } = conclusion.decision else { break };
//!     assert!(position.legal_moves().contains(&mv));
//!     position.make(mv)?;
//! }
//! let kif = Game::from_position(&position).write(RecordFormat::Kif);
//! assert_eq!(Game::read(kif.as_bytes())?[0].position(), position);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Some of the engine is there only for the front ends.
#![cfg_attr(any(not(feature = "cli"), target_family = "wasm"), allow(dead_code, unused_imports))]

mod analysis;
mod attacks;
mod board;
mod book;
#[cfg(all(feature = "cli", not(target_family = "wasm")))]
mod cli;
#[cfg(all(feature = "cli", not(target_family = "wasm")))]
mod csa;
#[cfg(not(target_family = "wasm"))]
mod engine;
mod eval;
#[cfg(feature = "fuzz")]
mod fuzz;
mod mate;
mod messages;
mod play;
mod protocol;
mod record;
mod search;
mod simd;
mod sys;
mod types;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
#[rustfmt::skip]
pub mod unstable;
#[cfg(all(feature = "cli", not(target_family = "wasm")))]
mod usi;

// The unit tests share their helpers with the integration tests.
#[cfg(test)]
extern crate self as idaten;
#[cfg(test)]
#[path = "../tests/common/mod.rs"]
mod common;

pub use analysis::review::{Effort, Review};
pub use board::packed::Packing;
pub use board::{
    Declaration, Ending, EnteringKingRule, IllegalMove, Outcome, ParseRuleError, Position, PositionError, Rules,
    Violation,
};
pub use book::{Book, BookMove};
#[cfg(not(target_family = "wasm"))]
pub use engine::{Engine, MateSearch, OptionFile, Search, Status, Warning};
pub use mate::{Branch, Finding, FindingKind, MateVerdict, ProblemCheck, Soundness};
pub use play::{
    Accuracy, Clock, Conclusion, Decision, EngineError, Event, Limits, LineError, MateEvent, MateProblem, MateReport,
    OptionError, OptionKind, OptionSpec, Progress, SyncEngine, Variation,
};
pub use protocol::SyncUsi;
pub use record::{
    Format as RecordFormat, Game, Handicap, NodeId, NotationError, RecordError, ShardError, ShardGame, StepError,
};
pub use types::{Color, Move, Origin, ParseMoveError, Piece, PieceKind, Score, Square, Timer};
