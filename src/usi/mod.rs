//! The USI protocol, on standard input and output.
//!
//! One thread reads lines, and the session answers them and relays the search's events, so neither waits for a search.

mod command;
mod input;
mod output;
mod session;

use std::process::ExitCode;

/// Speaks USI until `quit` or the end of input.
pub fn run() -> ExitCode {
    session::Session::new().run(&input::spawn_reader())
}
