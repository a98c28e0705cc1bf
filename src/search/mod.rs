//! The game-tree search.
//!
//! To read it from the top: `deepening` has iterative deepening and aspiration windows, `pvs` has the main search,
//! `late_moves` has its pruning and reduction of single moves, and `qsearch` has quiescence. The other files are the move
//! ordering and the tables that they use.
//!
//! A [`Searcher`] is a plain synchronous value. Alone, under a depth or node limit, it is reproducible.

mod correction;
mod deepening;
mod history;
mod late_moves;
mod mate_watch;
mod move_picker;
mod move_scorer;
mod node_type;
mod outlined;
mod params;
mod prospects;
mod pvs;
mod qsearch;
mod quiet_scorer;
mod report;
mod root_moves;
mod scored_moves;
mod searcher;
mod signals;
mod stack;
mod stats;
mod task;
#[cfg(all(test, not(emulated)))]
mod tests;
pub mod textbook;
mod threats;
mod tt;
mod value;
mod worker;

pub use correction::SharedCorrectionHistory;
pub use params::Params;
pub use report::{PvLine, Report};
pub use searcher::{STACK_SIZE, Searcher};
pub use signals::Signals;
pub use task::{MAX_DEPTH, Task};
pub use tt::{Bound, TranspositionTable};
pub use value::SUPERIOR_SHOWN;
