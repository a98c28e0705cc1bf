//! `idaten convert`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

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
    let is_stream = |path: &Path| path == Path::new("-");
    let name = if is_stream(&arguments.file) { "standard input".into() } else { arguments.file.display().to_string() };
    let reading = if is_stream(&arguments.file) {
        record::read_from(&name, io::stdin())?
    } else {
        record::read_file(&arguments.file)?
    };
    reading.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));

    let games = match arguments.game.map(|number| number as usize) {
        None => &reading.games[..],
        Some(number) => (reading.games.get(number - 1..number))
            .with_context(|| format!("{name}: there is no game {number}: the last is {}", reading.games.len()))?,
    };
    let bytes = encode(games, arguments).context(name.clone())?;
    if arguments.to == Format::Csa && games.iter().any(|game| game.ids().any(|id| game.nesting(id) > 0)) {
        eprintln!("warning: {name}: CSA has no variations, so only the main line is written");
    }
    match arguments.output.as_deref().filter(|path| !is_stream(path)) {
        None => Ok(out.write_all(&bytes)?),
        Some(path) => save(path, &bytes, &arguments.file).with_context(|| format!("cannot write {}", path.display())),
    }
}

fn encode(games: &[Record], arguments: &Arguments) -> Result<Vec<u8>> {
    let encoding = match (arguments.encoding, &arguments.output) {
        (Some(EncodingName::ShiftJis), _) => Encoding::ShiftJis,
        (None, Some(path)) => arguments.to.usual_encoding(path),
        _ => Encoding::Utf8,
    };
    match record::write(games, arguments.to, encoding) {
        Err(error @ WriteError::SeveralGames { .. }) => bail!("{error}; choose it with --game N"),
        Err(error @ WriteError::Unencodable { .. }) if arguments.encoding.is_none() => {
            eprintln!("warning: {error}, so the file is written in UTF-8");
            Ok(record::write(games, arguments.to, Encoding::Utf8)?)
        }
        written => Ok(written?),
    }
}

fn save(path: &Path, bytes: &[u8], source: &Path) -> Result<()> {
    if path.is_file() && file::is_same(path, source) {
        bail!("it is the file being read, and another format may hold less");
    }
    Ok(file::replace(path, |out| out.write_all(bytes))?)
}
