//! `idaten convert`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use super::{input, save};
use crate::record::{self, Encoding, Format, Record, WriteError};
use crate::sys::file::WriteLock;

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
    /// Replace OUT whatever it holds
    #[arg(long, requires = "output")]
    force: bool,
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
        note!("warning: {name}: CSA has no variations, so only the main line is written");
    }
    let Some(path) = arguments.output.as_deref().filter(|path| !input::is_stream(path)) else {
        return Ok(out.write_all(&bytes)?);
    };
    let write = || {
        let claim = WriteLock::named(path, [source.as_path()], arguments.force)?;
        claim.ensure_ours("it holds something that would be lost", |old| is_kept(old, &bytes))?;
        claim.replace(|out| out.write_all(&bytes))
    };
    write().with_context(|| save::cannot_write(path))
}

/// Whether a file is an earlier conversion, all of which is in the new one.
fn is_kept(path: &Path, bytes: &[u8]) -> bool {
    let covers = |format: Format| {
        let (old, new) = (save::read_if_canonical(path, format)?, record::read(bytes).ok()?.games);
        let has = |(old, new): (&Record, &Record)| match format {
            // These hold one position, which the new file must have.
            Format::Sfen | Format::Bod => new.to_position().boards().contains(old.start()),
            _ => new.contains(old),
        };
        Some(old.len() <= new.len() && old.iter().zip(&new).all(has))
    };
    save::has_bytes(path, bytes) || Format::ALL.into_iter().any(|format| covers(format) == Some(true))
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
