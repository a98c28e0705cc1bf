//! A client for the CSA server protocol.
//!
//! One thread runs the conversation, and waits only on channels. Reading the socket, searching and printing each have
//! threads of their own, so none of them can hold up a move.

mod account;
mod archive;
mod clock;
mod game;
mod link;
mod lobby;
mod player;
mod screen;
mod summary;
mod turns;

pub use account::{Account, Mode, PASSWORD_VARIABLE};
pub use lobby::{Settings, run};
pub use player::Player;
