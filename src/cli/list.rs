//! A file of many positions. Only its text is held, and each position is read when its turn comes.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use super::input::{self, is_position};
use crate::board::{Position, PositionError};
use crate::record::{self, Record, limits::MAX_BYTES};
use crate::sys::text::decode;
use crate::types::text::{self, MAX_POSITION_LINE};

/// It has at least one position.
pub enum PositionList {
    Argument(String),
    Lines(String),
    Games(Vec<Record>),
}

/// One of its positions, not yet read.
#[derive(Clone, Copy)]
pub enum ListEntry<'a> {
    /// An argument has no number.
    Line(Option<usize>, &'a str),
    Game(usize, &'a Record),
}

impl PositionList {
    /// A position on each line, or else the last of each game.
    pub fn read(source: &Path) -> Result<Self> {
        if let Some(text) = input::as_position_text(source) {
            return Ok(Self::Argument(text.into()));
        }
        let (name, mut bytes) = (input::name(source), Vec::new());
        input::open(source)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).context(name.clone())?;
        if bytes.len() <= MAX_BYTES {
            // Positions are ASCII, so a comment in a strange encoding spoils none. Concatenated files have byte order
            // marks in the middle, and DOS ended files with control-Z.
            let text = decode(&bytes).text.replace(['\u{feff}', '\u{1a}'], "");
            // Parse line by line: the record reader would reject the whole file for one bad line.
            if cells(&text).any(|(_, cell)| is_position(cell)) {
                // A record's comment may quote a position after a comma, as a table's row would.
                let starts_a_line =
                    text::content_lines(&text).any(|(_, line)| is_position(split(line).next().unwrap_or_default()));
                let record = (!starts_a_line).then(|| record::read_from(&name, &bytes[..]).ok()).flatten();
                return Ok(record.map_or(Self::Lines(text), |parsed| Self::Games(input::report_warnings(parsed))));
            }
        }
        Ok(Self::Games(input::report_warnings(record::read_from(&name, &bytes[..])?)))
    }

    pub fn iter(&self) -> Box<dyn Iterator<Item = ListEntry<'_>> + '_> {
        match self {
            Self::Argument(text) => Box::new([ListEntry::Line(None, text)].into_iter()),
            Self::Lines(text) => {
                let rows = cells(text).skip_while(|(_, cell)| !cell.contains(['/', '／']) && !is_position(cell));
                Box::new(
                    rows.filter(|(_, cell)| !cell.is_empty()).map(|(line, cell)| ListEntry::Line(Some(line), cell)),
                )
            }
            Self::Games(games) => Box::new((1..).zip(games).map(|(at, game)| ListEntry::Game(at, game))),
        }
    }

    /// How many positions it has, if they can all be read.
    pub fn check(&self) -> Result<usize> {
        self.iter().try_fold(0, |count, it| it.position().map(|_| count + 1).with_context(|| it.location()))
    }
}

impl ListEntry<'_> {
    /// Where it is in its file, as in `line 3`.
    pub fn location(self) -> String {
        match self {
            Self::Line(None, _) => "position".into(),
            Self::Line(Some(number), _) => format!("line {number}"),
            Self::Game(number, ..) => format!("game {number}"),
        }
    }

    pub fn position(self) -> Result<Position, PositionError> {
        match self {
            Self::Line(_, text) if text.len() > MAX_POSITION_LINE => {
                Err(PositionError::Syntax(format!("it is longer than the limit of {} MiB", MAX_POSITION_LINE >> 20)))
            }
            Self::Line(_, text) => text.parse(),
            Self::Game(_, game) => Ok(game.to_position()),
        }
    }
}

fn cells(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text::content_lines(text).map(|(number, line)| (number, position_cell(line)))
}

/// A list may be a table. In a row with no position, this is the first cell that is not empty.
fn position_cell(line: &str) -> &str {
    split(line).find(|cell| is_position(cell)).or_else(|| split(line).find(|cell| !cell.is_empty())).unwrap_or_default()
}

fn split(line: &str) -> impl Iterator<Item = &str> {
    line.split(['\t', ',', ';']).map(|cell| cell.trim().trim_matches('"').trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_in_a_comment_is_not_the_records_but_one_in_a_table_is_read() {
        const QUOTED: &str = "4k4/9/4P4/9/9/9/9/9/9 b G2r2b3g4s4n4l17p 1";
        let (start, file) = (Position::startpos().to_sfen(), tempfile::NamedTempFile::new().unwrap());
        for (before, expected) in [
            ("手合割：平手\n手数----指手---------消費時間--\n*類題, ", &*start),
            ("V2.2\nPI\n+\n'see also, ", &start),
            ("name,sfen\nfirst,", QUOTED),
            ("1\t", QUOTED),
            ("第1問：三手詰,", QUOTED),
            ("P1,", QUOTED),
        ] {
            std::fs::write(&file, format!("{before}{QUOTED}\n")).unwrap();
            let list = PositionList::read(file.path()).unwrap();
            assert_eq!(Vec::from_iter(list.iter().map(|it| it.position().unwrap().to_sfen())), [expected], "{before}");
        }
    }
}
