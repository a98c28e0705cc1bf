//! The textbook searches, on material alone. All three return the same value, and differ only in how many nodes they
//! need for it. They ignore repetition.

use std::cmp::Reverse;

use crate::board::Board;
use crate::eval::{material, material_gain};
use crate::types::score::{INFINITE, mated_in};
use crate::types::{Move, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Every move at every node.
    Minimax,
    /// Stops at a move so good that the opponent will avoid the node.
    AlphaBeta,
    /// Alpha-beta that asks of each later move only whether it is better, and how much only if it is.
    Pvs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solution {
    pub value: Value,
    /// `None` at depth zero, or if there is no legal move.
    pub best_move: Option<Move>,
    pub nodes: u64,
}

pub fn search(method: Method, board: &Board, depth: u32) -> Solution {
    let mut tree = Tree { method, nodes: 0 };
    let (value, best_move) = tree.negamax(board, depth, 0, -INFINITE, INFINITE);
    Solution { value, best_move, nodes: tree.nodes }
}

struct Tree {
    method: Method,
    nodes: u64,
}

impl Tree {
    fn negamax(
        &mut self,
        board: &Board,
        depth: u32,
        ply: usize,
        mut alpha: Value,
        beta: Value,
    ) -> (Value, Option<Move>) {
        if depth == 0 {
            return (material(board), None);
        }
        // Cutoffs come sooner when the moves that gain most are first.
        let mut moves = board.legal_moves().to_vec();
        moves.sort_by_key(|&mv| Reverse(material_gain(board.moved_piece(mv), mv, board.piece_at(mv.to()))));

        let mut best = (mated_in(ply), None);
        for mv in moves {
            let next = board.after(mv);
            self.nodes += 1;
            let method = self.method;
            let mut within = |alpha: Value, beta: Value| -self.negamax(&next, depth - 1, ply + 1, -beta, -alpha).0;
            let value = match (method, best.1) {
                (Method::Pvs, Some(_)) => match within(alpha, alpha + 1) {
                    value if alpha < value && value < beta => within(alpha, beta),
                    value => value,
                },
                _ => within(alpha, beta),
            };
            if value > best.0 {
                best = (value, Some(mv));
            }
            alpha = alpha.max(value);
            if alpha >= beta && self.method != Method::Minimax {
                break;
            }
        }
        best
    }
}
