//! The game tree.

use std::{iter, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Headers, PieceMove};
use crate::board::{Board, Ending, Outcome, Position, Violation};
use crate::types::{Color, Move, Square};

/// A place in the game that gave it out: its start, a move, or an ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// The start position of any record.
    pub const ROOT: Self = Self(0);

    /// Its number, from 0 for the root and in the order that nodes were added, for keeping something beside each.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What happened at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The root, and nothing else.
    Start,
    Move(PieceMove),
    /// A move that broke the rules or was out of turn. It leaves the board as it was, and only an outcome may follow.
    Illegal(PieceMove),
    End(Outcome),
}

impl Step {
    /// The move, legal or not.
    pub fn piece_move(self) -> Option<PieceMove> {
        match self {
            Self::Move(played) | Self::Illegal(played) => Some(played),
            Self::Start | Self::End(_) => None,
        }
    }
}

/// What a record says about a step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// The time that this step took.
    pub time: Option<Duration>,
    pub comments: Vec<String>,
    pub bookmark: Option<String>,
}

/// Why a step cannot go where it was to be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    #[error("{0}")]
    Illegal(Violation),
    #[error("the game has already ended")]
    AfterEnd,
    #[error("it follows an illegal move")]
    AfterIllegal,
}

/// How a file gave its start position. Custom reads more into a mate problem's diagram than it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartForm {
    Sfen,
    /// A board, or the name of one.
    Diagram,
    /// One that gives a player all the remaining pieces.
    DiagramWithRest,
}

impl StartForm {
    pub(super) fn diagram(gives_rest: bool) -> Self {
        if gives_rest { Self::DiagramWithRest } else { Self::Diagram }
    }
}

#[derive(Clone, Debug)]
struct Node {
    step: Step,
    notes: Notes,
    depth: u32,
    nesting: u32,
    parent: Option<NodeId>,
    first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    next_sibling: Option<NodeId>,
}

/// A game with its variations. A node's first child continues its line, and the others are alternatives to that.
///
/// The nodes are in an arena, so no tree is too deep to copy or drop.
#[derive(Clone, Debug)]
pub struct Record {
    pub headers: Headers,
    pub start_form: StartForm,
    first_ply: u32,
    nodes: Vec<Node>,
    /// The board after each node, so that a variation can start anywhere without a replay.
    boards: Vec<Board>,
}

impl Record {
    /// A game of no moves, whose first will have the number `first_ply`.
    pub fn new(start: Board, first_ply: u32) -> Self {
        let mut record = Self {
            headers: Headers::default(),
            start_form: StartForm::Sfen,
            first_ply,
            nodes: Vec::new(),
            boards: vec![start],
        };
        record.push(None, Step::Start);
        record
    }

    /// The start and the moves of a position.
    pub fn from_position(position: &Position) -> Self {
        let mut record = Self::new(position.boards()[0], position.ply() - position.moves().len() as u32);
        let mut at = NodeId::ROOT;
        for &mv in position.moves() {
            at = record.play(at, mv).expect("a position holds legal moves");
        }
        record
    }

    /// Adds a legal move as the last child of `parent`.
    pub fn play(&mut self, parent: NodeId, mv: Move) -> Result<NodeId, StepError> {
        self.check_playable(parent)?;
        let board = self.board(parent);
        board.validate(mv).map_err(StepError::Illegal)?;
        Ok(self.push(Some(parent), Step::Move(PieceMove::legal(board, mv))))
    }

    /// Adds legal moves after a node, reusing the record's own nodes as far as they agree. Returns the first move's.
    pub fn add_line(&mut self, mut at: NodeId, moves: &[Move]) -> Option<NodeId> {
        let mut first = None;
        for &mv in moves {
            let known = self.children(at).find(|&id| matches!(self.step(id), Step::Move(played) if played.mv == mv));
            at = known.unwrap_or_else(|| self.play(at, mv).expect("the line is legal"));
            first.get_or_insert(at);
        }
        first
    }

    /// Adds a move as the last child of `parent`: as [`Step::Illegal`] if the rules forbid it.
    pub fn play_or_foul(&mut self, parent: NodeId, played: PieceMove) -> Result<NodeId, StepError> {
        self.check_playable(parent)?;
        let is_legal = played.why_illegal(self.board(parent)).is_none();
        Ok(self.push(Some(parent), if is_legal { Step::Move(played) } else { Step::Illegal(played) }))
    }

    /// Adds an outcome as the last child of `parent`.
    pub fn end(&mut self, parent: NodeId, outcome: Outcome) -> Result<NodeId, StepError> {
        // Perpetual check is stored as a foul, since no format has a word of its own for it.
        let outcome = if outcome.ending == Ending::PerpetualCheck {
            Outcome { ending: Ending::Foul, ..outcome }
        } else {
            outcome
        };
        match self.step(parent) {
            Step::End(_) => Err(StepError::AfterEnd),
            _ => Ok(self.push(Some(parent), Step::End(outcome))),
        }
    }

    /// Makes a node its parent's main continuation. The old one becomes its first variation.
    pub fn promote_variation(&mut self, id: NodeId) {
        let Some(parent) = self.parent(id) else { return };
        let Some(previous_sibling) = self.children(parent).find(|&child| self.next_sibling(child) == Some(id)) else {
            return;
        };
        self.node_mut(previous_sibling).next_sibling = self.next_sibling(id);
        self.node_mut(id).next_sibling = self.node_mut(parent).first_child.replace(id);
        self.node_mut(parent).last_child = self.children(parent).last();
        for id in self.ids().skip(1) {
            let above = self.node(self.parent(id).expect("only the root has no parent"));
            self.node_mut(id).nesting = above.nesting + u32::from(above.first_child != Some(id));
        }
    }

    pub fn step(&self, id: NodeId) -> Step {
        self.node(id).step
    }

    pub fn notes(&self, id: NodeId) -> &Notes {
        &self.node(id).notes
    }

    pub fn notes_mut(&mut self, id: NodeId) -> &mut Notes {
        &mut self.node_mut(id).notes
    }

    /// The board after a node's step.
    pub fn board(&self, id: NodeId) -> &Board {
        &self.boards[id.index()]
    }

    pub fn start(&self) -> &Board {
        self.board(NodeId::ROOT)
    }

    /// The number of a node's step. The root has the number before the first move's.
    pub fn ply(&self, id: NodeId) -> u32 {
        (self.first_ply + self.node(id).depth).saturating_sub(1)
    }

    /// The number of steps from the root.
    pub fn depth(&self, id: NodeId) -> usize {
        self.node(id).depth as usize
    }

    /// How many variations a node is inside: 0 on the main line.
    pub fn nesting(&self, id: NodeId) -> usize {
        self.node(id).nesting as usize
    }

    /// Who would move after a node, counting an illegal move as a turn taken, as record files do.
    pub fn turn(&self, id: NodeId) -> Color {
        match self.step(id) {
            Step::Illegal(played) => !played.piece.color(),
            _ => self.board(id).side_to_move(),
        }
    }

    /// Where a node's move landed: the square that `同` stands for in the next.
    pub fn destination(&self, id: NodeId) -> Option<Square> {
        self.step(id).piece_move().map(|played| played.mv.to())
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.node(id).parent
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(self.node(id).first_child, |&child| self.next_sibling(child))
    }

    /// The next alternative to a node's step.
    pub fn next_sibling(&self, id: NodeId) -> Option<NodeId> {
        self.node(id).next_sibling
    }

    /// A node, its first child, and so on.
    pub fn line(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(Some(id), |&id| self.node(id).first_child)
    }

    /// The steps of the game itself, after the root.
    pub fn main_line(&self) -> impl Iterator<Item = NodeId> {
        self.line(NodeId::ROOT).skip(1)
    }

    /// The last node of the main line.
    pub fn last(&self) -> NodeId {
        self.main_line().last().unwrap_or(NodeId::ROOT)
    }

    /// Every node, the root first and each parent before its children.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn id(&self, index: usize) -> Option<NodeId> {
        (index < self.nodes.len()).then_some(NodeId(index as u32))
    }

    /// How the main line ends, if the record says.
    pub fn outcome(&self) -> Option<Outcome> {
        if let Step::End(outcome) = self.step(self.last()) { Some(outcome) } else { None }
    }

    /// The start and the legal moves that lead to a node.
    pub fn position(&self, id: NodeId) -> Position {
        let path: Vec<NodeId> = iter::successors(Some(id), |&id| self.parent(id)).collect();
        let mut position = Position::from_board(*self.start(), self.first_ply);
        for &id in path.iter().rev() {
            if let Step::Move(played) = self.step(id) {
                position.make(played.mv).expect("the move was judged when it was added");
            }
        }
        position
    }

    /// The main line, up to any illegal move.
    pub fn to_position(&self) -> Position {
        self.position(self.last())
    }

    /// The time that the side to make each step has used up to and with it, by [`NodeId::index`].
    pub(super) fn total_times(&self) -> Vec<Duration> {
        let mut totals = Vec::<Duration>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let own_previous = node.parent.and_then(|parent| self.parent(parent));
            let before = own_previous.map_or(Duration::ZERO, |id| totals[id.index()]);
            totals.push(before.saturating_add(node.notes.time.unwrap_or_default()));
        }
        totals
    }

    /// Who makes a node's step.
    pub(super) fn turn_before(&self, id: NodeId) -> Color {
        self.turn(self.parent(id).unwrap_or(id))
    }

    pub(super) fn replace_outcome(&mut self, id: NodeId, outcome: Outcome) {
        if let Step::End(old) = &mut self.node_mut(id).step {
            *old = outcome;
        }
    }

    fn check_playable(&self, parent: NodeId) -> Result<(), StepError> {
        match self.step(parent) {
            Step::Start | Step::Move(_) => Ok(()),
            Step::Illegal(_) => Err(StepError::AfterIllegal),
            Step::End(_) => Err(StepError::AfterEnd),
        }
    }

    fn push(&mut self, parent: Option<NodeId>, step: Step) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        let above = parent.map(|parent| self.node(parent));
        self.nodes.push(Node {
            step,
            notes: Notes::default(),
            depth: above.map_or(0, |above| above.depth + 1),
            nesting: above.map_or(0, |above| above.nesting + u32::from(above.first_child.is_some())),
            parent,
            first_child: None,
            last_child: None,
            next_sibling: None,
        });
        if let Some(parent) = parent {
            self.boards.extend_from_within(parent.index()..=parent.index());
            if let Step::Move(played) = step {
                self.boards[id.index()].play(played.mv);
            }
            match self.node_mut(parent).last_child.replace(id) {
                Some(previous_sibling) => self.node_mut(previous_sibling).next_sibling = Some(id),
                None => self.node_mut(parent).first_child = Some(id),
            }
        }
        id
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}
