//! `idaten convert`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use super::{input, save};
use crate::record::{self, Encoding, Format, Record, WriteError};
use crate::sys::file;

#[derive(clap::Args)]
pub struct Arguments {
    /// A KIF, KI2, CSA, JKF, BOD, SFEN or USI file in any usual encoding, or - for standard input
    file: PathBuf,
    /// The format to write; sfen and bod give the last position of the main line
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = format_parser())]
    to: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Take only this game of the file, counting from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    game: Option<u32>,
    /// [default: shift-jis for an OUT named .kif, .ki2 or .bod, otherwise utf-8]
    #[arg(long, ignore_case = true)]
    encoding: Option<EncodingName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EncodingName {
    #[value(name = "utf-8", alias = "utf8")]
    Utf8,
    #[value(alias = "shift_jis", alias = "sjis")]
    ShiftJis,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| {
        Format::ALL.into_iter().find(|format| name.eq_ignore_ascii_case(format.name())).ok_or("unknown format")
    })
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let (source, name) = (&arguments.file, input::name(&arguments.file));
    let games = input::games(source)?;
    let games = if let Some(number) = arguments.game { vec![input::pick(games, number, source)?] } else { games };
    let bytes = encode(&games, arguments).context(name.clone())?;
    if arguments.to == Format::Csa && games.iter().any(|game| game.ids().any(|id| game.nesting(id) > 0)) {
        eprintln!("warning: {name}: CSA has no variations, so only the main line is written");
    }
    let Some(path) = arguments.output.as_deref().filter(|path| !input::is_stream(path)) else {
        return Ok(out.write_all(&bytes)?);
    };
    let is_source = path.is_file() && file::is_same(path, source);
    ensure!(!is_source, "cannot write {}: it is the file being read, and another format may hold less", path.display());
    save::bytes(path, &bytes)
}

fn encode(games: &[Record], arguments: &Arguments) -> Result<Vec<u8>> {
    let written = match (arguments.encoding, &arguments.output) {
        (Some(EncodingName::ShiftJis), _) => record::write(games, arguments.to, Encoding::ShiftJis),
        (None, Some(path)) => save::encode(games, arguments.to, path),
        _ => record::write(games, arguments.to, Encoding::Utf8),
    };
    match written {
        Err(error @ WriteError::SeveralGames { .. }) => bail!("{error}; choose it with --game N"),
        written => Ok(written?),
    }
}
