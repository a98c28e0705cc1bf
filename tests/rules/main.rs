//! The rules of the game: each on both sides of its boundary, and the fast code against a naive model.

#[path = "../common/mod.rs"]
mod common;
mod endings;
mod moves;
mod naive;
mod notation;
mod perft;
mod properties;
