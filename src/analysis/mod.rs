//! Work that takes many searches.

pub mod book;
