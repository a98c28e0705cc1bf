//! The inside of the `idaten-lab` command. Unstable: any of it may change in any release.
//!
//! A module uses only its own group and those above it, and only `cli` prints.
#![doc(hidden)]

// The system, and files.
mod journal;
pub mod stop;
mod sys;
mod text;

// One engine, one game, and the arithmetic.
pub mod engine;
pub mod openings;
pub mod play;
pub mod stats;

// The commands' work.
pub mod matches;
pub mod speed;
pub mod tune;

// What users see.
pub mod report;

pub mod cli;
