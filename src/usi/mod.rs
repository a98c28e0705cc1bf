//! The USI protocol, on standard input and output.
//!
//! One thread reads lines, and the session answers them and relays the search's events, so neither waits for a search.

mod input;
mod output;
mod session;

use std::process::ExitCode;

use session::Bench;

/// Speaks USI until `quit` or the end of input.
pub fn run(bench: Bench) -> ExitCode {
    session::Session::new(bench).run(&input::spawn_reader())
}

/// Reads a host's lines, and takes in their options.
#[cfg(feature = "fuzz")]
pub fn fuzz(mut bytes: &[u8]) {
    use crate::protocol::Command;
    let mut options = crate::play::Options::default();
    while let Ok(Some(line)) = input::read_line(&mut bytes) {
        let line = line.unwrap_or_else(|bad_line| bad_line.prefix);
        if let Command::SetOption { name, value } = Command::parse(&line, &mut Vec::new()) {
            drop(options.set(&name, &value));
        }
    }
}
