//! What the commands read: positions and records, from an argument, a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::board::{Position, PositionError};
use crate::record::{self, Reading, Record, limits::MAX_BYTES, one_line};
use crate::types::text;

pub fn is_stream(source: &Path) -> bool {
    source == Path::new("-")
}

/// For messages.
pub fn name(source: &Path) -> String {
    if is_stream(source) { "standard input".into() } else { one_line(&source.display().to_string()) }
}

/// An SFEN has spaces, and need not be quoted.
pub fn joined(words: &[PathBuf]) -> PathBuf {
    words.iter().map(|word| word.as_os_str()).collect::<Vec<_>>().join(" ".as_ref()).into()
}

/// The games of an SFEN, a USI `position` line, a record file or standard input. There is at least one.
pub fn games(source: &Path) -> Result<Vec<Record>> {
    match written_out(source) {
        Some(text) => Ok(vec![Record::from_position(&text.parse().context("bad position")?)]),
        None => Ok(heed(record::read_from(&name(source), open(source)?)?)),
    }
}

/// The game of this number, counting from 1.
pub fn pick(mut games: Vec<Record>, number: u32, source: &Path) -> Result<Record> {
    let count = games.len();
    let index = (number as usize).checked_sub(1).filter(|&index| index < count);
    let missing = || format!("{}: there is no game {number}: the last is {count}", name(source));
    Ok(games.swap_remove(index.with_context(missing)?))
}

/// A record stands for the last position of its first game.
pub fn position(source: &Path) -> Result<Position> {
    Ok(first_game(source)?.to_position())
}

pub fn first_game(source: &Path) -> Result<Record> {
    let mut games = games(source)?;
    if games.len() > 1 {
        eprintln!("warning: {} holds {} games, and the first is taken", name(source), games.len());
    }
    Ok(games.swap_remove(0))
}

/// The records in a folder and those below it. Other files are reported and skipped, since folders hold those too.
pub fn folder(folder: &Path) -> impl Iterator<Item = Result<(PathBuf, Reading)>> {
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(|file| match file {
        Err(error) => Some(Err(error).context("cannot read the records")),
        Ok(file) if !file.path().is_file() => None,
        Ok(file) => {
            let reading = record::read_file(file.path()).inspect_err(|problem| eprintln!("warning: skipped {problem}"));
            Some(Ok((file.into_path(), reading.ok()?)))
        }
    })
}

/// Passes on the warnings.
pub fn heed(reading: Reading) -> Vec<Record> {
    reading.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    reading.games
}

/// One of several positions.
pub struct Listed {
    /// Where it is in its file, as in `line 3`.
    pub place: String,
    /// The error is why it is no position.
    pub position: Result<Position, PositionError>,
}

/// A position on each line, or else one for each game, which `choose` takes from it. There is at least one.
pub fn list(source: &Path, choose: fn(&Record) -> Position) -> Result<Vec<Listed>> {
    if let Some(text) = written_out(source) {
        return Ok(vec![Listed { place: "position".into(), position: text.parse() }]);
    }
    let mut bytes = Vec::new();
    open(source)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).with_context(|| name(source))?;
    // Positions are ASCII, so a comment in a strange encoding spoils none.
    if bytes.len() <= MAX_BYTES
        && let Some(listed) = lines(&text::decode_lossy(&bytes))
    {
        return Ok(listed);
    }
    let games = heed(record::read_from(&name(source), &bytes[..])?);
    let listed = |(number, game)| Listed { place: format!("game {number}"), position: Ok(choose(game)) };
    Ok((1..).zip(&games).map(listed).collect())
}

/// `None` unless some line is a position. To the reader of records, one bad line would spoil the file.
pub fn lines(text: &str) -> Option<Vec<Listed>> {
    // Files joined end to end have marks in the middle, and DOS ended files with control-Z.
    let text = text.replace(['\u{feff}', '\u{1a}'], "");
    let cells = || text::content_lines(&text).map(|(number, line)| (number, position_cell(line)));
    let rows = cells().skip_while(|(_, cell)| !cell.contains(['/', '／']) && !is_position(cell));
    let listed = rows
        .filter(|(_, cell)| !cell.is_empty())
        .map(|(number, cell)| Listed { place: format!("line {number}"), position: cell.parse() });
    cells().any(|(_, cell)| is_position(cell)).then(|| listed.collect())
}

fn open(source: &Path) -> Result<Box<dyn Read>> {
    if is_stream(source) {
        return Ok(Box::new(io::stdin()));
    }
    let neither = || format!("{} is not a position, nor a file that can be opened", name(source));
    Ok(Box::new(File::open(source).with_context(neither)?))
}

/// The argument, if it is a position itself.
fn written_out(source: &Path) -> Option<&str> {
    let has_turn = |text: &str| matches!(text.split_whitespace().nth(1), Some("b" | "w"));
    source.to_str().filter(|text| (is_position(text) || has_turn(text)) && !source.exists())
}

/// A list may be a table. In a row with no position, this is the first cell that is not empty.
fn position_cell(line: &str) -> &str {
    let cells = || line.split(['\t', ',', ';']).map(|cell| cell.trim().trim_matches('"').trim());
    cells().find(|cell| is_position(cell)).or_else(|| cells().find(|cell| !cell.is_empty())).unwrap_or_default()
}

/// Whether the text is meant as an SFEN or a `position` line, right or wrong.
fn is_position(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let is_board = |word: &str| {
        word.matches('/').count() > 2 && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
    };
    match words.next().unwrap_or_default() {
        "startpos" => true,
        // These may also head a column, or start a title.
        "position" | "sfen" => words.next().is_some_and(|next| matches!(next, "startpos" | "sfen") || is_board(next)),
        word => is_board(word) && (word.matches('/').count() == 8 || words.next().is_some()),
    }
}
