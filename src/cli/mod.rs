//! The `idaten` command.

mod bench;
mod book;
mod convert;
mod csa;
mod doctor;
mod interrupts;
mod mate;
mod options;
mod perft;
mod textbook;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A shogi engine. With no command, it speaks USI on standard input and output.
#[derive(Parser)]
#[command(name = "idaten", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Search a fixed set of positions, and report nodes per second
    Bench(bench::Arguments),
    /// Count the sequences of legal moves from a position
    Perft(perft::Arguments),
    /// Run a textbook search on material
    Search(textbook::Arguments),
    /// Solve a mate problem, or a file of them
    Mate(mate::Arguments),
    /// Convert a game record to another format
    Convert(convert::Arguments),
    /// Play on a CSA server, such as floodgate
    Csa(csa::Arguments),
    /// Probe, check, convert or build an opening book
    Book(book::Arguments),
    /// Check this machine and these options before a tournament
    Doctor(doctor::Arguments),
}

pub fn run() -> ExitCode {
    let Some(command) = Arguments::parse().command else { return crate::usi::run() };
    let out: &mut dyn Write = &mut std::io::stdout();
    let outcome = match command {
        Command::Bench(arguments) => bench::run(&arguments, out),
        Command::Perft(arguments) => perft::run(&arguments, out),
        Command::Search(arguments) => textbook::run(&arguments, out),
        Command::Mate(arguments) => mate::run(&arguments, out),
        Command::Convert(arguments) => convert::run(&arguments, out),
        Command::Csa(arguments) => csa::run(&arguments),
        Command::Book(arguments) => book::run(&arguments, out),
        Command::Doctor(arguments) => doctor::run(&arguments, out),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has what it wanted.
        Err(error)
            if error.downcast_ref().is_some_and(|error: &std::io::Error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
