//! What to search, and how far.

use super::params::Params;
use crate::board::{Position, Promotions, Rules};
use crate::types::{Move, MoveList, Value};

/// The deepest iteration. Extensions and quiescence need the rest of `MAX_PLY`.
pub const MAX_DEPTH: u32 = 160;

#[derive(Clone, Debug)]
pub struct Task {
    pub position: Position,
    pub rules: Rules,
    /// What a draw is worth to the side to move at the root.
    pub draw_value: Value,
    pub promotions: Promotions,
    /// `searchmoves`: the legal moves to choose between, or empty for all.
    pub moves: Vec<Move>,
    pub multi_pv: usize,
    pub depth: u32,
    /// Counted over all threads.
    pub nodes: u64,
    /// Whether the mate solver helps at the root.
    pub uses_solver: bool,
    pub params: Params,
}

impl Task {
    /// One PV, under the default rules, with no limit and no solver.
    pub fn new(position: Position) -> Self {
        Self {
            position,
            rules: Rules::default(),
            draw_value: 0,
            promotions: Promotions::Preferred,
            moves: Vec::new(),
            multi_pv: 1,
            depth: MAX_DEPTH,
            nodes: u64::MAX,
            uses_solver: false,
            params: Params::default(),
        }
    }

    /// The moves that the search chooses between.
    pub fn root_moves(&self) -> Vec<Move> {
        if !self.moves.is_empty() {
            return self.moves.clone();
        }
        let mut moves = MoveList::new();
        self.position.board().generate_all(self.promotions, &mut moves);
        moves.to_vec()
    }
}
