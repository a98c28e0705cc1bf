//! Opening books: playing from them, and `idaten book`.

mod building;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod folder;
mod foreign;
mod guided;
mod joining;
mod playing;
