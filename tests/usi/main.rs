//! The real binary, over pipes.

mod bad_input;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod host;
mod mate;
mod networks;
mod openbench;
mod protocol;
