//! `Game`, the public API of a record.

use std::sync::Arc;
use std::time::Duration;

use super::{Encoding, Format, NodeId, ParsedFile, Record, RecordError, Step, StepError, header, read};
use crate::board::{Outcome, Position};
use crate::types::{Color, Move};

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
    warnings: Arc<[RecordError]>,
}

impl Game {
    /// The games in the bytes of a file, of which there is at least one. The format and encoding are told from the
    /// content, within the limits that `docs/records.md` gives.
    pub fn read(bytes: &[u8]) -> Result<Vec<Self>, RecordError> {
        read(bytes).map(Self::all)
    }

    pub(crate) fn all(parsed: ParsedFile) -> Vec<Self> {
        let warnings = Arc::from(parsed.warnings);
        parsed.games.into_iter().map(|record| Self { record, warnings: Arc::clone(&warnings) }).collect()
    }

    /// A record of a position's start and moves, with no result.
    pub fn from_position(position: &Position) -> Self {
        Self::from_record(Record::from_position(position))
    }

    pub(crate) fn from_record(record: Record) -> Self {
        Self { record, warnings: Arc::default() }
    }

    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    /// What a user should be told about the file that this was read from, such as that a game stops at an illegal move.
    pub fn warnings(&self) -> &[RecordError] {
        &self.warnings
    }

    /// The start and the moves of the main line, up to any illegal move that ended the game.
    pub fn position(&self) -> Position {
        self.record.to_position()
    }

    /// The moves of that [`position`](Self::position).
    pub fn moves(&self) -> Vec<Move> {
        let legal = |node| if let Step::Move(played) = self.record.step(node) { Some(played.mv) } else { None };
        self.record.main_line().map_while(legal).collect()
    }

    /// A player's name, if the record gives it.
    pub fn player(&self, color: Color) -> Option<&str> {
        self.header(header::PLAYERS[color])
    }

    /// `None` for a draw, and for a record that gives no result.
    pub fn winner(&self) -> Option<Color> {
        self.record.outcome()?.winner
    }

    /// How the main line ends, if the record says.
    pub fn outcome(&self) -> Option<Outcome> {
        self.record.outcome()
    }

    /// Every [header](Self::header), as a name and a value, in the order of the file.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.record.headers.iter()
    }

    /// A header, by its name in KIF whatever the format: `棋戦`, `開始日時`, and `先手` and `後手` for the players.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.record.headers.get(header::canonical_name(name))
    }

    /// Replaces a [header](Self::header), or adds it.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.record.headers.set(header::canonical_name(name), value);
    }

    /// The text of a file, to be saved as UTF-8. It has as much of the record as the format can hold.
    pub fn write(&self, format: Format) -> String {
        format.text(&self.record, Encoding::Utf8)
    }
}

/// A game is a tree whose nodes are moves and endings. A [`NodeId`] from another game names another node, or panics.
///
/// ```
/// use idaten::{Color, Ending, Game, NodeId, Outcome, Position, RecordFormat};
///
/// let mut game = Game::from_position(&Position::startpos());
/// let first = game.add_move(NodeId::ROOT, "7g7f".parse()?)?;
/// let variation = game.add_move(NodeId::ROOT, "2g2f".parse()?)?;
/// game.add_comment(variation, "Static rook");
/// game.add_outcome(first, Outcome::new(Ending::Resignation, Some(Color::Black)))?;
///
/// let copy = &Game::read(game.write(RecordFormat::Kif).as_bytes())?[0];
/// let alternative = copy.children(NodeId::ROOT).nth(1).unwrap();
/// assert_eq!(copy.move_at(alternative), Some("2g2f".parse()?));
/// assert_eq!(copy.comments(alternative), ["Static rook"]);
/// assert_eq!(copy.outcome().unwrap().to_string(), "Black wins by resignation");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl Game {
    /// The node whose [`index`](NodeId::index) this is, if the game has one.
    pub fn node(&self, index: usize) -> Option<NodeId> {
        self.record.id(index)
    }

    /// The nodes of the game as it was played, after [`NodeId::ROOT`].
    pub fn main_line(&self) -> impl Iterator<Item = NodeId> {
        self.record.main_line()
    }

    /// The node that continues this one's line, and then the first node of each variation.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.record.children(node)
    }

    /// `None` for the root.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.record.parent(node)
    }

    /// `None` for the root and for an ending. The last move of a line may be the illegal one that lost the game.
    pub fn move_at(&self, node: NodeId) -> Option<Move> {
        self.record.step(node).piece_move().map(|played| played.mv)
    }

    /// `None` unless the node is an ending.
    pub fn outcome_at(&self, node: NodeId) -> Option<Outcome> {
        if let Step::End(outcome) = self.record.step(node) { Some(outcome) } else { None }
    }

    /// The start and the legal moves up to and with a node.
    pub fn position_at(&self, node: NodeId) -> Position {
        self.record.position(node)
    }

    /// A line each.
    pub fn comments(&self, node: NodeId) -> &[String] {
        &self.record.notes(node).comments
    }

    /// The time that a move or an ending took, if the record says.
    pub fn time(&self, node: NodeId) -> Option<Duration> {
        self.record.notes(node).time
    }

    /// Adds a legal move after `parent`. It starts a variation if something follows `parent` already.
    pub fn add_move(&mut self, parent: NodeId, mv: Move) -> Result<NodeId, StepError> {
        self.record.play(parent, mv)
    }

    /// Adds an ending in the same way.
    pub fn add_outcome(&mut self, parent: NodeId, outcome: Outcome) -> Result<NodeId, StepError> {
        self.record.end(parent, outcome)
    }

    /// Adds a comment's lines after a node's others.
    pub fn add_comment(&mut self, node: NodeId, comment: &str) {
        self.record.notes_mut(node).comments.extend(comment.lines().map(String::from));
    }

    /// Sets the [time](Self::time) of a node.
    pub fn set_time(&mut self, node: NodeId, time: Duration) {
        self.record.notes_mut(node).time = Some(time);
    }
}
