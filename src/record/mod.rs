//! Game records: one tree, and the file formats around it.

pub mod csa;
mod end;
pub mod header;
mod piece_move;
mod start;
mod text;
mod tree;

pub use end::{End, Reason};
pub use header::Headers;
pub use piece_move::PieceMove;
pub use start::Handicap;
pub use tree::{NodeId, Notes, Record, Step, StepError};
