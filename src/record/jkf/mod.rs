//! JSON Kifu Format.
//!
//! Variations nest in the JSON. So that their depth costs no stack, the lists of moves are walked here, and serde
//! reads and writes only the flat values inside them.

mod cursor;
mod read;
mod schema;
mod write;

pub use read::{find_start, read};
pub use write::write;
