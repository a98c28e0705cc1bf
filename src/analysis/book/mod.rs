//! Building an opening book.
//!
//! The book is its own state: a position has been searched if all its moves have a depth. So a build
//! that was stopped goes on from its file.

mod builder;
mod checksum;
mod counted;
mod games;
mod graph;
mod guide;
mod task;

pub use builder::{BuildOptions, Builder};
pub use checksum::{has_built_values, is_checksum};
pub use counted::{CountedGames, DistinctGames};
pub use games::GameTally;
pub use guide::Guide;
pub use task::{Findings, Task};

/// Starts the comments that a build keeps at the top of a book. The number is their version.
pub const MARK: &str = "idaten 1 ";
