//! Finding mates.

mod in_one;

pub use in_one::mate_in_one;
