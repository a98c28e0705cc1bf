//! Opening books: YaneuraOu's text and binary formats, and for reading Apery's and ShogiGUI's.
//!
//! A [`Book`] answers probes from a file that stays on disk. A [`MemoryBook`] is a whole book in memory, to change and
//! save, and a [`SortedBook`] is one of any size in a scratch file. All get their entries from a format's reader, as
//! [`check`] does.

mod apery;
mod backup;
mod binary;
mod check;
mod choice;
mod entry;
mod file;
mod flip;
mod format;
mod hash;
mod lines;
mod minimax;
mod probe;
mod sbk;
mod sort;
mod source;
mod table;
#[cfg(all(test, not(emulated)))]
mod tests;
mod text;

pub use backup::BackedUp;
pub use check::{Finding, Kind, check};
pub use choice::BookPolicy;
pub use entry::{BookMove, Location, Losses, UNSEARCHED, score_of, value_for_parent, value_of};
pub use file::BookFile;
pub use format::{Entries, Format};
pub use probe::{Book, Matching};
pub use sort::{Added, SortedBook, Sorter};
pub use source::Storage;
pub use table::MemoryBook;
