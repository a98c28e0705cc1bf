//! Game records: one tree, and the file formats around it.
//!
//! [`read`] tells the encoding and the format from the bytes, and [`write`] makes a file of any format. Each reader
//! only understands its syntax: what to do about illegal moves and limits is decided once, in the builder.

mod builder;
mod compare;
pub mod csa;
mod encoding;
mod error;
mod format;
mod game;
pub mod header;
pub mod japanese;
mod jkf;
mod kif;
pub mod limits;
mod piece_move;
mod reading;
mod shard;
mod snapshot;
mod start;
#[cfg(all(test, not(emulated)))]
mod tests;
mod text;
mod tree;
mod usi;

pub use encoding::Encoding;
pub use error::{NotationError, RecordError};
pub use format::{Format, WriteError, write};
pub use game::Game;
pub use header::Headers;
pub use piece_move::PieceMove;
pub use reading::{ParsedFile, read, read_from};
pub use shard::{ShardError, ShardGame};
pub use start::{Handicap, give_remaining_pieces};
pub use text::{one_line, padded};
pub use tree::{NodeId, Notes, Record, StartForm, Step, StepError};
