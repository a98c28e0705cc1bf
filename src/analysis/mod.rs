//! Work that takes many searches.

pub mod book;
pub mod review;
pub mod solution;
