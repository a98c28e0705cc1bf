//! USI's commands and replies, for the binary and for the WebAssembly engine.

mod command;
pub mod reply;
mod sync_usi;

pub use command::Command;
pub use sync_usi::SyncUsi;
