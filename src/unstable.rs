//! What this project's own binaries, tests and benchmarks need beyond the public API.
//!
//! Anything here, and any other item hidden from the documentation, may change in any release. Items are named one by
//! one, so that adding one is a choice.

// The binary, and the fuzz targets.
#[cfg(feature = "cli")]
pub use crate::cli::run as run_cli;
#[cfg(feature = "fuzz")]
pub use crate::fuzz::run as fuzz;

// Self-play and the benchmarks drive the search and the board directly.
pub use crate::attacks::{bishop as bishop_attacks, rook as rook_attacks};
pub use crate::board::{Board, Promotions, Setup, packed::FULL_SET};
pub use crate::eval::{Evaluation, Evaluator};
pub use crate::search::{Params, STACK_SIZE, SUPERIOR_SHOWN, Searcher, Signals, Task, TranspositionTable};
pub use crate::simd::{Simd, Tier, Vectorised};
pub use crate::types::score::{MATE, PAWN, is_decisive};
pub use crate::types::{Bitboard, MoveList, Random};

// The trainer writes networks.
pub use crate::engine::{files::open_network, networks::Loaded as LoadedNetwork};
pub use crate::eval::nnue::features::{FE_END, FeatureIndexer, absent_pieces};
pub use crate::eval::nnue::native::Weights;
pub use crate::eval::nnue::{Family, FeatureSet, Network, AffineLayer, Shape, ShapeHint};

// The lab reads and writes files, and meets the system, in the engine's one way.
pub use crate::engine::{files::priority_books, option_file::read as read_option_file};
pub use crate::play::{FULL_STRENGTH, STEPS};
pub use crate::sys::file::{WriteLock, AtomicFile, PREFIX, append, is_same, read_text, remove_stale_locks};
pub use crate::sys::numa::{Topology, bind, parse_list};
pub use crate::sys::{ask_for_fine_timer, cpu::cores, signals::survive_file_size_limit, text::decode};
pub use crate::types::text::{MAX_POSITION_LINE, content_lines, quote};
