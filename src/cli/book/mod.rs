//! `idaten book`.

mod build;
mod check;
mod earlier;
mod file;
mod games;
mod label;
mod probe;
mod remote;
mod rewrite;
mod searchers;
mod side_file;
mod stats;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the book's moves from a position, as a tree
    Probe(probe::Arguments),
    /// Report illegal moves, duplicates, order and junk; the exit status is 1 if there are any
    Check {
        book: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Sort a book, and write it in either format
    Convert {
        book: PathBuf,
        #[command(flatten)]
        output: rewrite::Output,
    },
    /// Join books, keeping the deeper search of each move
    Merge {
        #[arg(required = true, value_name = "BOOK")]
        books: Vec<PathBuf>,
        #[command(flatten)]
        output: rewrite::Output,
    },
    /// Back up the values of a whole book by minimax
    Backup {
        book: PathBuf,
        #[command(flatten)]
        output: rewrite::Output,
    },
    /// Show a book's size and depth, and how far it covers some games
    Stats(stats::Arguments),
    /// One search of a build, for idaten-cluster
    #[command(hide = true)]
    Search(remote::Arguments),
    /// Make or grow a book by search, from game records if there are some
    Build(build::Arguments),
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    match &arguments.command {
        Command::Probe(arguments) => probe::run(arguments, out),
        Command::Check { book, json } => check::run(book, *json, out),
        Command::Convert { book, output } => print_count(rewrite::convert(book, output)?, out),
        Command::Merge { books, output } => print_count(rewrite::merge(books, output)?, out),
        Command::Backup { book, output } => print_count(rewrite::backup(book, output)?, out),
        Command::Stats(arguments) => stats::run(arguments, out),
        Command::Search(arguments) => remote::search(arguments, out),
        Command::Build(arguments) => build::run(arguments, out),
    }
}

fn print_count(positions: usize, out: &mut dyn Write) -> Result<()> {
    Ok(writeln!(out, "{positions} positions")?)
}
