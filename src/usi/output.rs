//! Lines to the host, and the log of the traffic.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};

use crate::protocol::reply;
use crate::sys::log::{log_line, open_log};

#[derive(Default)]
pub(super) struct Output {
    /// The path as the option gave it, and the file if it could be opened.
    log: (String, Option<File>),
    is_closed: bool,
}

impl Output {
    /// Whether the host has stopped reading.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Sends one line or several to the host, and flushes.
    pub fn send(&mut self, text: impl Display) {
        let text = format!("{text}\n");
        let mut stdout = io::stdout().lock();
        self.is_closed |= stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err();
        text.lines().for_each(|line| self.log('<', line));
    }

    pub fn info_string(&mut self, text: impl Display) {
        self.send(reply::info_string(text));
    }

    /// Logs to `path` from now on, or nowhere if it is empty. An existing log is added to.
    pub fn log_to(&mut self, path: &str) {
        if self.log.0 == path {
            return;
        }
        self.log = (path.to_owned(), None);
        if !path.is_empty() {
            match open_log(path.as_ref()) {
                Ok(file) => self.log.1 = Some(file),
                Err(error) => self.info_string(format!("cannot open the log {path}: {error}")),
            }
        }
    }

    /// `direction` is `>` for a line to the engine and `<` for one from it.
    pub fn log(&mut self, direction: char, line: &str) {
        let Some(file) = &mut self.log.1 else { return };
        if let Err(error) = file.write_all((log_line(direction, line) + "\n").as_bytes()) {
            self.log.1 = None;
            self.info_string(format!("cannot write the log {}: {error}", self.log.0));
        }
    }
}
