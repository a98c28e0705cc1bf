//! Opening books: reading, playing from them, and `idaten book`.

mod building;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod playing;
mod reading;
mod samples;
