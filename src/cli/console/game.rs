//! The game on the console's board: a record, and a place in it.

use std::iter;

use anyhow::{Result, anyhow, bail};

use crate::board::{Outcome, Position, Rules};
use crate::messages::{Message, message};
use crate::record::{NodeId, NotationError, PieceMove, Record, Step, csa, japanese};
use crate::types::{Move, text::quote};

pub struct Game {
    pub record: Record,
    /// The current node: the root, or a legal move.
    at: NodeId,
    /// The moves taken back, the latest last.
    undone: Vec<NodeId>,
    /// How many nodes the record was loaded with. Their lines keep priority over added ones.
    loaded_nodes: usize,
    /// The nodes that have been added and are in no file.
    unsaved: Vec<NodeId>,
}

impl Game {
    /// At the end of the main line.
    pub fn new(record: Record) -> Self {
        let loaded_nodes = record.ids().len();
        let mut game = Self { record, at: NodeId::ROOT, undone: Vec::new(), loaded_nodes, unsaved: Vec::new() };
        while game.redo() {}
        game
    }

    pub fn position(&self) -> Position {
        self.record.position(self.at)
    }

    /// The game's outcome here, by the record or else by the rules.
    pub fn outcome(&self, rules: Rules) -> Option<Outcome> {
        let recorded = self.record.children(self.at).next().map(|id| self.record.step(id));
        if let Some(Step::End(outcome)) = recorded { Some(outcome) } else { self.position().outcome(rules) }
    }

    /// Moves from here, in Japanese notation.
    pub fn write(&self, moves: &[Move]) -> Vec<String> {
        japanese::write_line(moves, self.record.board(self.at), self.record.destination(self.at))
    }

    /// The legal move that `text` names, in USI, CSA or Japanese notation.
    pub fn read(&self, text: &str) -> Result<Move> {
        let board = self.record.board(self.at);
        let signed = format!("{}{}", ["+", "-"][board.side_to_move()], text);
        let as_csa = csa::parse_move(&text.to_uppercase(), board).or(csa::parse_move(&signed.to_uppercase(), board));
        let played = match (text.parse::<Move>(), as_csa) {
            (Ok(mv), _) => PieceMove::on(board, mv).ok_or_else(|| message!("console-moves-nothing", r#move = mv))?,
            (_, Ok(played)) => played,
            _ => match japanese::parse_move(text, board, self.record.destination(self.at)) {
                Err(NotationError::Unreadable(_)) => bail!(message!("console-not-a-move", text = quote(text))),
                Err(NotationError::NoPiece(kind)) => {
                    bail!(message!("console-no-such-piece", text = quote(text), piece = kind, kanji = kind.kanji()))
                }
                Err(NotationError::Ambiguous(origins)) => {
                    bail!(message!("console-ambiguous", text = quote(text), origins = origins))
                }
                read => read.map_err(|cause| anyhow!("{}: {cause}", quote(text)))?,
            },
        };
        let Some(why) = played.why_illegal(board) else { return Ok(played.mv) };
        let violation = board.validate(played.mv).err().filter(|violation| violation.to_string() == why);
        bail!(
            message!("console-illegal", text = quote(text))
                .with("cause", violation.map_or(Message::plain(why), Message::from))
        )
    }

    /// `mv` must be legal.
    pub fn play(&mut self, mv: Move) {
        let known = self.child(|step| matches!(step, Step::Move(played) if played.mv == mv));
        let next = known.unwrap_or_else(|| self.record.play(self.at, mv).expect("the move is legal"));
        self.unsaved.extend(known.is_none().then_some(next));
        self.promote_variation(next);
        self.at = next;
        if self.undone.pop() != Some(next) {
            self.undone.clear();
        }
    }

    pub fn end(&mut self, outcome: Outcome) {
        let known = self.child(|step| step == Step::End(outcome));
        let id = known.unwrap_or_else(|| self.record.end(self.at, outcome).expect("a move is no end"));
        self.promote_variation(id);
    }

    /// Whether there was a move to take back.
    pub fn undo(&mut self) -> bool {
        let Some(parent) = self.record.parent(self.at) else { return false };
        self.undone.push(std::mem::replace(&mut self.at, parent));
        true
    }

    /// Whether there was a move to make.
    pub fn redo(&mut self) -> bool {
        let first = || self.record.children(self.at).next().filter(|&id| matches!(self.record.step(id), Step::Move(_)));
        let Some(next) = self.undone.pop().or_else(first) else { return false };
        self.at = next;
        true
    }

    /// To the move of this number in the main line, or as near as there is one.
    pub fn go_to(&mut self, ply: u32) {
        (self.at, self.undone) = (NodeId::ROOT, Vec::new());
        while self.record.ply(self.at) < ply && self.redo() {}
    }

    /// The record with the line on the board as its main line, for formats that hold no other.
    pub fn with_current_line_as_main(&self) -> Record {
        let mut record = self.record.clone();
        iter::successors(Some(self.at), |&id| self.record.parent(id)).for_each(|id| record.promote_variation(id));
        record
    }

    /// The end of each line that has moves in no file.
    pub fn unsaved(&self) -> impl Iterator<Item = Position> {
        let goes_on = |id| self.record.children(id).any(|child| self.record.step(child).piece_move().is_some());
        self.unsaved.iter().filter(move |&&id| !goes_on(id)).map(|&id| self.record.position(id))
    }

    /// Marks every line as saved, or only the current one.
    pub fn mark_saved(&mut self, is_all: bool) {
        if is_all {
            return self.unsaved.clear();
        }
        let line: Vec<NodeId> = self.with_current_line_as_main().main_line().collect();
        self.unsaved.retain(|id| !line.contains(id));
    }

    fn child(&self, is_wanted: impl Fn(Step) -> bool) -> Option<NodeId> {
        self.record.children(self.at).find(|&id| is_wanted(self.record.step(id)))
    }

    /// Makes `id` the main continuation, unless the present one came with the loaded record.
    fn promote_variation(&mut self, id: NodeId) {
        if self.record.children(self.at).next().is_some_and(|first| first.index() >= self.loaded_nodes) {
            self.record.promote_variation(id);
        }
    }
}
