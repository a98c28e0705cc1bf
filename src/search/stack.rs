//! The search stack: what a node keeps for its ancestors and descendants to read.

use std::ops::{Index, IndexMut};

use super::history::QuietIndex;
use super::stats::{PieceTo, PreviousMoves};
use super::value::NO_VALUE;
use crate::types::score::MAX_PLY;
use crate::types::{Move, Value};

/// How many entries come before the root's, so that looking back needs no test.
const LOOK_BACK: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct StackEntry {
    /// After correction. `NO_VALUE` in check.
    pub static_eval: Value,
    /// `None` for a null move.
    pub current_move: Option<Move>,
    /// The same move, if it is quiet and was made by the main search.
    pub quiet: Option<QuietIndex>,
    pub history_score: i32,
    /// The plies of late move reduction that the move is being searched with.
    pub reduction: i32,
    /// Chooses the continuation history of the nodes below.
    pub piece_to: PieceTo,
    pub killer: Option<Move>,
    /// The move that a singular search leaves out.
    pub excluded: Option<Move>,
    pub move_count: i32,
}

/// Indexed by ply.
pub(super) struct Stack([StackEntry; LOOK_BACK + MAX_PLY + 3]);

impl Stack {
    pub fn new() -> Self {
        let blank = StackEntry {
            static_eval: NO_VALUE,
            current_move: None,
            quiet: None,
            history_score: 0,
            reduction: 0,
            piece_to: PieceTo::NONE,
            killer: None,
            excluded: None,
            move_count: 0,
        };
        Self([blank; _])
    }

    /// The entry `distance` plies before `ply`, which may be before the root.
    #[inline(always)]
    pub fn back(&self, ply: usize, distance: usize) -> &StackEntry {
        &self.0[LOOK_BACK + ply - distance]
    }

    /// Those of the node `distance` plies before `ply`.
    #[inline(always)]
    pub fn previous_moves(&self, ply: usize, distance: usize) -> PreviousMoves {
        let before = |earlier| self.back(ply, distance + earlier).piece_to;
        [before(1), before(2), before(4)]
    }
}

impl Index<usize> for Stack {
    type Output = StackEntry;

    #[inline(always)]
    fn index(&self, ply: usize) -> &StackEntry {
        &self.0[LOOK_BACK + ply]
    }
}

impl IndexMut<usize> for Stack {
    #[inline(always)]
    fn index_mut(&mut self, ply: usize) -> &mut StackEntry {
        &mut self.0[LOOK_BACK + ply]
    }
}
