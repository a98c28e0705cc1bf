//! `idaten console`: an interactive board.

mod command;
mod engine;
mod game;
mod session;
mod view;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use engine::ConsoleEngine;
use game::Game;
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};
use session::{Flow, Session};

use super::options::{EngineOptions, SizeFlags};
use super::{input, interrupts};
use crate::board::Position;
use crate::messages::Language;
use crate::record::Record;

#[derive(clap::Args)]
pub struct Arguments {
    /// An SFEN, a USI position line or a game record [default: an even game]
    position: Vec<PathBuf>,
    #[command(flatten)]
    sizes: SizeFlags,
    #[command(flatten)]
    options: EngineOptions,
}

pub fn run(arguments: &Arguments, language: Language, out: &mut dyn Write) -> Result<()> {
    let source = input::joined(&arguments.position);
    ensure!(!input::is_stream(&source) || cfg!(unix), "the console reads its commands from standard input");
    let record = match arguments.position[..] {
        [] => Record::from_position(&Position::startpos()),
        _ => input::first_game(&source)?,
    };
    // With a record piped in, the commands have to come from the terminal itself.
    let behavior = if input::is_stream(&source) { rustyline::Behavior::PreferTerm } else { rustyline::Behavior::Stdio };
    let mut editor = DefaultEditor::with_config(Config::builder().auto_add_history(true).behavior(behavior).build())?;
    let engine =
        ConsoleEngine::new(arguments.options.engine(arguments.sizes.settings())?, interrupts::catch()?, language)?;
    let mut session = Session::open(Game::new(record), engine, out)?;
    loop {
        match editor.readline(&session.prompt()) {
            Ok(line) if session.execute_line(&line)? == Flow::Quit => break,
            Ok(_) | Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                note!("error: the line is not UTF-8 text");
            }
            Err(error) => return Err(error.into()),
        }
    }
    session.close()
}
