//! Opening books, in YaneuraOu's text and binary formats.
//!
//! A [`Book`] answers probes from a file that stays on disk. A [`MemoryBook`] is a whole book in memory, to change and
//! save. Both get their entries from a format's reader, as [`check`] does.

mod binary;
mod check;
mod choice;
mod entry;
mod file;
mod flip;
mod hash;
mod lines;
mod probe;
mod source;
mod table;
#[cfg(all(test, not(emulated)))]
mod tests;
mod text;

pub use check::{Finding, Kind, check};
pub use choice::BookPolicy;
pub use entry::{BookMove, Location, score_of, value_of};
pub use file::{BookFile, Format};
pub use probe::{Book, Matching};
pub use source::Storage;
pub use table::{Losses, MemoryBook};
