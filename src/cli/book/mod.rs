//! `idaten book`.

mod build;
mod probe;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use crate::book::{self, Finding, Format, Kind, Losses, Place, Table};
use crate::sys::file;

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
        /// A name that ends in .ybb gives a binary book, and any other a text one
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Make or grow a book by search, from game records if there are some
    Build(build::Arguments),
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    match &arguments.command {
        Command::Probe(arguments) => probe::run(arguments, out),
        Command::Check { book, json } => check(book, *json, out),
        Command::Convert { book, output } => convert(book, output, out),
        Command::Build(arguments) => build::run(arguments, out),
    }
}

fn check(path: &Path, as_json: bool, out: &mut dyn Write) -> Result<()> {
    let (mut listed, mut written) = (Vec::new(), Ok(()));
    let report = &mut |Finding { place, kind, cause }| {
        if as_json {
            let (unit, number) = match place {
                Place::Line(number) => ("line", number),
                Place::Position(number) => ("position", number),
            };
            listed.push(json!({ unit: number, "kind": kind.name(), "cause": cause }));
        } else if written.is_ok() {
            written = writeln!(out, "{place}: {}: {cause}", kind.name());
        }
    };
    let tally = book::check(path, report).with_context(|| cannot_read(path))?;
    written?;
    if as_json {
        writeln!(out, "{}", json!({ "positions": tally.positions, "moves": tally.moves, "findings": listed }))?;
    } else {
        let counts = Kind::ALL.map(|kind| format!("{} {}", tally.findings[kind as usize], kind.name()));
        writeln!(out, "{} positions, {} moves: {}", tally.positions, tally.moves, counts.join(", "))?;
    }
    ensure!(tally.findings == [0; 4], "{} has faults", path.display());
    Ok(())
}

fn convert(source: &Path, target: &Path, out: &mut dyn Write) -> Result<()> {
    let mut losses = Losses::default();
    let table = Table::load(source, &mut losses).with_context(|| cannot_read(source))?;
    if file::is_same(source, target) {
        refuse_losses(&table, target, losses)?;
    }
    table.save(target, &mut losses).with_context(|| cannot_write(target))?;
    describe(losses).for_each(|loss| eprintln!("warning: left out {loss}"));
    Ok(writeln!(out, "{} positions", table.positions() - losses.positions)?)
}

/// A file that was read must not be written again with less in it. `losses` are those of reading it.
fn refuse_losses(table: &Table, path: &Path, mut losses: Losses) -> Result<()> {
    table.write(Format::named(path), &mut std::io::sink(), &mut losses)?;
    match describe(losses).next() {
        Some(loss) => bail!("writing over {} would lose {loss}; convert it to another file", path.display()),
        None => Ok(()),
    }
}

fn describe(Losses { junk, positions, comments, details }: Losses) -> impl Iterator<Item = String> {
    let kinds = [
        (
            junk,
            format!("{junk} lines, fields or entries that are junk, or belong to junk (`idaten book check` lists it)"),
        ),
        (positions, format!("{positions} positions that YBB cannot hold")),
        (comments, format!("{comments} comments, which YBB cannot hold")),
        (details, format!("the replies, counts or oversized values of {details} moves, which YBB cannot hold")),
    ];
    kinds.into_iter().filter(|&(count, _)| count > 0).map(|(_, loss)| loss)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read the book {}", path.display())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
