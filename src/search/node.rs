//! What the rules of the search know about a node, and about a move there.

use super::history::Quiet;
use super::table::Entry;
use crate::attacks;
use crate::board::{Board, Group};
use crate::types::{Color, Move, Piece, Value};

pub(super) trait Kind {
    const ROOT: bool;
    const PV: bool;
}

pub(super) struct Root;
pub(super) struct Pv;
pub(super) struct NonPv;

impl Kind for Root {
    const ROOT: bool = true;
    const PV: bool = true;
}

impl Kind for Pv {
    const ROOT: bool = false;
    const PV: bool = true;
}

impl Kind for NonPv {
    const ROOT: bool = false;
    const PV: bool = false;
}

/// One ply, in the units of reductions.
pub(super) const PLY: i32 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub board: &'a Board,
    pub ply: usize,
    pub depth: i32,
    pub alpha: Value,
    pub beta: Value,
    /// Whether it is expected to fail high.
    pub is_cut: bool,
    pub was_pv: bool,
    pub entry: Entry,
    pub table_move: Option<Move>,
    pub table_captures: bool,
    /// The evaluation as the table keeps it, and corrected. Both are `UNKNOWN` in check.
    pub raw_eval: Value,
    pub eval: Value,
    /// Whether we stand better than on our last turn.
    pub has_gained: bool,
}

impl Node<'_> {
    /// If so, a fail high is likelier.
    #[inline(always)]
    pub fn is_improving(&self) -> bool {
        self.has_gained || (!self.board.in_check() && self.eval >= self.beta)
    }
}

pub(super) struct Candidate {
    pub mv: Move,
    /// Its place in the order, from 1.
    pub number: i32,
    pub victim: Option<Piece>,
    pub checks: bool,
    pub quiet: Quiet,
    /// How well it has done lately.
    pub record: i32,
    /// The usual reduction for its place, in 1024ths of a ply.
    pub base_reduction: i32,
}

impl Candidate {
    #[inline(always)]
    pub fn lands_by_king(&self, board: &Board, color: Color) -> bool {
        board.king(color).is_some_and(|king| attacks::king(king).contains(self.mv.to()))
    }

    /// Whether it is a drop that attacks more than a pawn.
    #[inline(always)]
    pub fn drops_with_threat(&self, board: &Board) -> bool {
        let prey = board.pieces(!board.side_to_move()) & !board.group(Group::Pawns);
        self.mv.is_drop() && (attacks::of(board.moved_piece(self.mv), self.mv.to(), board.occupied()) & prey).any()
    }
}
