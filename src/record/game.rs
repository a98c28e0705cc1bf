//! The public face of a record.

use std::path::Path;
use std::sync::Arc;

use super::{Encoding, Format, Problem, Reading, Record, header, read, read_file};
use crate::board::Position;
use crate::types::Color;

/// A game record. It keeps the variations, comments, times and headers that it was read with.
///
/// ```
/// use idaten::{Color, Game, RecordFormat};
///
/// let games = Game::read("先手：Alice\n▲７六歩 △３四歩\nまで2手で後手の勝ち".as_bytes())?;
/// assert_eq!(games[0].player(Color::Black), Some("Alice"));
/// assert_eq!(games[0].winner(), Some(Color::White));
/// assert_eq!(games[0].position().to_usi(), "position startpos moves 7g7f 3c3d");
/// assert!(games[0].write(RecordFormat::Csa).contains("+7776FU\n-3334FU\n%TORYO"));
/// # Ok::<(), idaten::RecordError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    record: Record,
    warnings: Arc<[Problem]>,
}

impl Game {
    /// The games in the bytes of a file, of which there is at least one. The format and encoding are told from the
    /// content, within the limits that `docs/records.md` gives.
    pub fn read(bytes: &[u8]) -> Result<Vec<Self>, Problem> {
        read(bytes).map(Self::all)
    }

    /// As [`read`](Self::read), with the file's name in any error.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<Self>, Problem> {
        read_file(path.as_ref()).map(Self::all)
    }

    fn all(reading: Reading) -> Vec<Self> {
        let warnings = Arc::from(reading.warnings);
        reading.games.into_iter().map(|record| Self { record, warnings: Arc::clone(&warnings) }).collect()
    }

    /// A record of a position's start and moves, with no result.
    pub fn from_position(position: &Position) -> Self {
        Self { record: Record::from_position(position), warnings: Arc::default() }
    }

    /// What a user should be told about the file that this was read from, such as that a game stops at an illegal move.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The start and the moves of the main line, up to any illegal move that ended the game.
    pub fn position(&self) -> Position {
        self.record.to_position()
    }

    /// A player's name, if the record gives it.
    pub fn player(&self, color: Color) -> Option<&str> {
        self.header(header::PLAYERS[color])
    }

    /// `None` for a draw, and for a record that gives no result.
    pub fn winner(&self) -> Option<Color> {
        self.record.ending()?.winner
    }

    /// A header, by its name in KIF whatever the format: `棋戦`, `開始日時`, and `先手` and `後手` for the players.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.record.headers.get(header::usual_name(name))
    }

    /// Replaces a [header](Self::header), or adds it.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.record.headers.set(header::usual_name(name), value);
    }

    /// The text of a file, to be saved as UTF-8. It has as much of the record as the format can hold.
    pub fn write(&self, format: Format) -> String {
        format.text(&self.record, Encoding::Utf8)
    }
}
