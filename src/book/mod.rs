//! Opening books, in YaneuraOu's text and binary formats.
//!
//! A [`Book`] answers look-ups from a file that stays on disk. A [`Table`] is a whole book in memory, to change and
//! save. Both get their entries from a format's reader, as [`check`] does.

mod binary;
mod check;
mod choice;
mod entry;
mod flip;
mod lines;
mod probe;
mod source;
mod table;
mod text;

pub use check::{Finding, Kind, Tally, check};
pub use choice::Policy;
pub use entry::{BookMove, Entry, Place, key, score_of, value_of};
pub use probe::{Book, Matching};
pub use source::Format;
pub use table::{Losses, Table};
