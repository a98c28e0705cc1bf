//! The `idaten` command.

/// A line on standard error. Unlike `eprintln!`, it lets the work go on when nobody is reading.
macro_rules! note {
    ($($text:tt)*) => {
        drop(std::io::Write::write_all(&mut std::io::stderr(), (format!($($text)*) + "\n").as_bytes()))
    };
}

mod analyse;
mod bench;
mod book;
mod console;
mod convert;
mod csa;
mod doctor;
mod genfens;
mod input;
mod interrupts;
mod language;
mod list;
mod mate;
mod net;
mod openbench;
mod options;
mod perft;
mod save;
mod show;
mod textbook;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use language::{LanguageFlag, error_text};

/// A shogi engine. With no command, it speaks USI on standard input and output.
#[derive(Parser)]
#[command(name = "idaten", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    language: LanguageFlag,
}

#[derive(Subcommand)]
enum Command {
    /// Search a fixed set of positions, to depth 13 unless told, and report nodes per second
    Bench(bench::Arguments),
    /// Count the sequences of legal moves from a position
    Perft(perft::Arguments),
    /// Run a textbook search on material
    Search(textbook::Arguments),
    /// Solve a mate problem, or a file of them
    Mate(mate::Arguments),
    /// Convert a game record to another format
    Convert(convert::Arguments),
    /// Find where a game went wrong, at 170 ms a position unless told
    #[command(alias = "analyze")]
    Analyse(analyse::Arguments),
    /// Study or play on an interactive board
    Console(console::Arguments),
    /// Play on a CSA server, such as floodgate
    Csa(csa::Arguments),
    /// Probe, check, convert or build an opening book
    Book(book::Arguments),
    /// List, install, add, choose, check or remove networks
    Net(net::Arguments),
    /// Check this machine and these options before a tournament
    Doctor(doctor::Arguments),
    /// Print random openings, for OpenBench's data generation
    Genfens(genfens::Arguments),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> ExitCode {
    crate::sys::signals::survive_file_size_limit();
    crate::sys::share_heap_if_addresses_are_limited();
    let arguments = Arguments::parse_from(openbench::translate(std::env::args_os().collect()));
    let Some(command) = arguments.command else { return crate::usi::run(bench::under_usi) };
    let language = arguments.language.chosen();
    let out: &mut dyn Write = &mut std::io::stdout();
    let result = match command {
        Command::Bench(arguments) => bench::run(&arguments, out),
        Command::Perft(arguments) => perft::run(&arguments, out),
        Command::Search(arguments) => textbook::run(&arguments, out),
        Command::Mate(arguments) => mate::run(&arguments, language, out),
        Command::Convert(arguments) => convert::run(&arguments, out),
        Command::Analyse(arguments) => analyse::run(&arguments, language, out),
        Command::Console(arguments) => console::run(&arguments, language, out),
        Command::Csa(arguments) => csa::run(&arguments),
        Command::Book(arguments) => book::run(&arguments, out),
        Command::Net(arguments) => net::run(&arguments, out),
        Command::Doctor(arguments) => doctor::run(&arguments, language, out),
        Command::Genfens(arguments) => genfens::run(&arguments, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "idaten", &mut script);
            out.write_all(&script).map_err(Into::into)
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has what it wanted.
        Err(error)
            if error.downcast_ref().is_some_and(|error: &std::io::Error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            note!("{}", error_text(&error, language));
            ExitCode::FAILURE
        }
    }
}
