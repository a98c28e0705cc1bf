//! The CSA record format, versions 2 to 3, and its notation for moves and boards.

mod words;
mod write;

pub use write::{write, write_board, write_move};
