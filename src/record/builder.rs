//! Building game trees for every reader, with the shared limits and the handling of illegal moves.

use std::time::Duration;

use super::csa::words::parse_special_move;
use super::limits::{MAX_GAMES, MAX_NESTING, MAX_STEPS};
use super::{Headers, NodeId, NotationError, Notes, PieceMove, Record, RecordError, StartForm, Step};
use crate::board::{Board, Ending, Outcome, Violation};
use crate::types::{Color, Origin, Square, text::quote};

/// The games and warnings read from one file so far.
#[derive(Default)]
pub struct Collector {
    pub games: Vec<Record>,
    pub warnings: Vec<RecordError>,
    steps: usize,
}

impl Collector {
    pub fn warn(&mut self, line: usize, cause: impl ToString) {
        const MAX_WARNINGS: usize = 100;
        match self.warnings.len() {
            ..MAX_WARNINGS => self.warnings.push(RecordError::at(line, cause)),
            MAX_WARNINGS => self.warnings.push(RecordError::at(line, "there are more warnings from here on")),
            _ => {}
        }
    }

    pub fn add(&mut self, game: Builder) -> Result<(), RecordError> {
        game.finish_line()?;
        if self.games.len() == MAX_GAMES {
            return Err(RecordError::new(format!("there are more than {MAX_GAMES} games")));
        }
        self.games.push(game.record);
        Ok(())
    }

    /// Gives the last game some headers that stood below it. It is false if there is no game.
    pub fn add_trailing(&mut self, headers: &Headers) -> bool {
        self.games.last_mut().map(|game| game.headers.extend(headers)).is_some()
    }

    fn count_step(&mut self, line: usize) -> Result<(), RecordError> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(too_many_steps(line)) } else { Ok(()) }
    }
}

pub fn too_many_steps(line: usize) -> RecordError {
    RecordError::at(line, format!("there are more than {MAX_STEPS} moves"))
}

pub fn too_deep(line: usize) -> RecordError {
    RecordError::at(line, format!("variations are nested more than {MAX_NESTING} deep"))
}

/// Where the next step goes.
#[derive(Clone, Copy)]
pub struct InsertPoint {
    node: NodeId,
    /// Steps that the file has past `node` and the tree has not: the moves after an illegal one.
    skipped: usize,
}

/// When an illegal move is accepted as played. Otherwise it is taken for a copying error, and the file is refused.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tolerance {
    /// A foul such as nifu or a check left standing, which players may overlook and play on from.
    Always,
    /// The piece is there, and cannot move like that. Accepted only as the last move.
    IfLast,
    /// The piece is not there, or it is the other side's turn. Accepted only if the record ends in a foul.
    IfCalledFoul,
}

impl Tolerance {
    fn of(played: PieceMove, board: &Board) -> Self {
        use Violation::*;
        let is_there = match played.mv.origin() {
            Origin::Board(from) => board.piece_at(from) == Some(played.piece),
            Origin::Hand(kind) => board.hand(played.piece.color()).has(kind),
        };
        match board.validate(played.mv) {
            _ if !is_there || played.piece.color() != board.side_to_move() => Self::IfCalledFoul,
            Err(TwoPawns | KingInCheck | DeadPiece | PawnDropMate) => Self::Always,
            _ => Self::IfLast,
        }
    }
}

/// One game that is being read.
pub struct Builder {
    pub record: Record,
    insert_point: InsertPoint,
    /// The error for the current line's illegal move. It is raised if what follows goes beyond its tolerance.
    pending_error: Option<(Tolerance, RecordError)>,
}

impl Builder {
    pub fn new(start: Board, first_ply: u32, headers: Headers, notes: Notes) -> Self {
        let mut record = Record::new(start, first_ply);
        record.headers = headers;
        *record.notes_mut(NodeId::ROOT) = notes;
        Self { record, insert_point: InsertPoint { node: NodeId::ROOT, skipped: 0 }, pending_error: None }
    }

    /// For a start that was not an SFEN.
    pub fn of_diagram(start: Board, gives_rest: bool, headers: Headers, notes: Notes) -> Self {
        let mut builder = Self::new(start, 1, headers, notes);
        builder.record.start_form = StartForm::diagram(gives_rest);
        builder
    }

    pub fn insert_point(&self) -> InsertPoint {
        self.insert_point
    }

    /// Starts a variation.
    pub fn go_to(&mut self, insert_point: InsertPoint) -> Result<(), RecordError> {
        self.finish_line()?;
        (self.insert_point, self.pending_error) = (insert_point, None);
        Ok(())
    }

    /// The number of steps from the start, as the file counts them.
    pub fn depth(&self) -> usize {
        self.record.depth(self.insert_point.node) + self.insert_point.skipped
    }

    pub fn step(&self) -> Step {
        self.record.step(self.insert_point.node)
    }

    pub fn board(&self) -> &Board {
        self.record.board(self.insert_point.node)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.step(), Step::End(_))
    }

    pub fn turn(&self) -> Color {
        let turn = self.record.turn(self.insert_point.node);
        if self.insert_point.skipped.is_multiple_of(2) { turn } else { !turn }
    }

    pub fn notes(&mut self) -> &mut Notes {
        self.record.notes_mut(self.insert_point.node)
    }

    pub fn set_time(&mut self, time: Option<Duration>) {
        if self.insert_point.skipped == 0 && self.step() != Step::Start {
            self.notes().time = time;
        }
    }

    /// Adds the move `text`, which `resolve` works out from the board and the previous move's square.
    pub fn play(
        &mut self,
        collector: &mut Collector,
        (line, text): (usize, &str),
        resolve: impl FnOnce(&Board, Option<Square>) -> Result<PieceMove, NotationError>,
    ) -> Result<(), RecordError> {
        collector.count_step(line)?;
        let (parent, number) = (self.insert_point.node, self.depth() + 1);
        let problem = |cause: String| RecordError::at(line, format!("move {number}, {}: {cause}", quote(text)));
        if let Step::Illegal(_) = self.step() {
            if let Some((Tolerance::IfLast | Tolerance::IfCalledFoul, error)) = self.pending_error.take() {
                return Err(error);
            }
            if self.insert_point.skipped == 0 {
                collector.warn(line, "the moves after an illegal one are kept only as comments on it");
            }
            self.notes().comments.push(format!("{number} {text}"));
            self.insert_point.skipped += 1;
            return Ok(());
        }
        if self.has_ended() {
            return Err(problem("the game has already ended".into()));
        }
        let played =
            resolve(self.board(), self.record.destination(parent)).map_err(|cause| problem(cause.to_string()))?;
        let node = self.record.play_or_foul(parent, played).map_err(|cause| problem(cause.to_string()))?;
        if let (Step::Illegal(_), board) = (self.record.step(node), self.record.board(parent))
            && let Some(violation) = played.why_illegal(board)
        {
            let error = problem(format!("it is illegal, because {violation}"));
            collector.warn(line, format!("{}; play stops before it", error.cause));
            self.pending_error = Some((Tolerance::of(played, board), error));
        }
        self.enter(node, line)
    }

    /// Ends the line, unless it has ended: some programs write the end twice.
    pub fn end(&mut self, collector: &mut Collector, line: usize, outcome: Outcome) -> Result<(), RecordError> {
        collector.count_step(line)?;
        let outcome = self.with_foul_winner(self.insert_point.node, outcome);
        self.record.end(self.insert_point.node, outcome).map_or(Ok(()), |node| self.enter(node, line))
    }

    /// Ends the line by one of CSA's special moves. An unknown one hides no move, so it costs only a warning.
    pub fn end_by_special_move(
        &mut self,
        collector: &mut Collector,
        line: usize,
        word: &str,
    ) -> Result<(), RecordError> {
        if let Some(outcome) = parse_special_move(word, self.turn()) {
            return self.end(collector, line, outcome);
        }
        collector.warn(line, format!("the ending {} is unknown, and is kept as a comment", quote(word)));
        self.notes().comments.push(word.to_owned());
        self.end(collector, line, Outcome { ending: Ending::Interrupted, winner: None })
    }

    /// Ends the line, or replaces its outcome by a later and fuller one.
    pub fn update_outcome(
        &mut self,
        collector: &mut Collector,
        line: usize,
        outcome: Outcome,
    ) -> Result<(), RecordError> {
        match self.record.parent(self.insert_point.node) {
            Some(parent) if self.has_ended() => {
                self.record.replace_outcome(self.insert_point.node, self.with_foul_winner(parent, outcome));
                Ok(())
            }
            _ => self.end(collector, line, outcome),
        }
    }

    /// A foul is lost by whoever made the illegal move. Programs disagree on whose turn it is after one.
    fn with_foul_winner(&self, last: NodeId, outcome: Outcome) -> Outcome {
        match (self.record.step(last), outcome.ending) {
            (Step::Illegal(played), Ending::Foul) => Outcome { winner: Some(!played.piece.color()), ..outcome },
            _ => outcome,
        }
    }

    fn enter(&mut self, node: NodeId, line: usize) -> Result<(), RecordError> {
        self.insert_point = InsertPoint { node, skipped: 0 };
        if self.record.nesting(node) > MAX_NESTING { Err(too_deep(line)) } else { Ok(()) }
    }

    fn finish_line(&self) -> Result<(), RecordError> {
        let called_foul = matches!(self.step(), Step::End(Outcome { ending: Ending::Foul, .. }));
        match &self.pending_error {
            Some((Tolerance::IfCalledFoul, error)) if !called_foul => Err(error.clone()),
            _ => Ok(()),
        }
    }
}
