//! Move generation for the solver, with delayed move expansion.
//!
//! A move that nearly always fares like another is delayed until that one has failed, so that dozens of interposing
//! drops do not count as dozens of defences. The drops are tried one by one, outwards from the king, and a
//! non-promotion is tried after its promotion.

use super::node::{Edge, Node, NodeKey, Role};
use super::result::{INFINITE, SearchResult};
use crate::board::{Board, Promotions};
use crate::types::{Bitboard, Move, MoveList, Origin, PieceKind::*, Square};

#[derive(Clone, Copy)]
pub struct Child {
    /// The parent's key, until the child is first evaluated.
    pub key: NodeKey,
    pub result: SearchResult,
    pub edge: Edge,
    /// The sibling that is delayed until this one fails, or zero.
    pub next: u16,
    pub work: u16,
    pub is_delayed: bool,
    /// Whether it has been searched before.
    pub is_visited: bool,
}

/// Adds a child for each check or evasion. Each has an infinite phi until it is evaluated, so none is selected before.
#[inline(always)]
pub fn generate(node: &Node, skips_futile: bool, moves: &mut MoveList, children: &mut Vec<Child>) {
    let board = &node.board;
    moves.clear();
    if node.is_or_node {
        board.generate_checks(Promotions::Optional, moves);
    } else {
        board.generate_evasions(Promotions::Optional, moves);
    }
    let result = SearchResult::unknown(if node.is_or_node { [INFINITE, 1] } else { [1, INFINITE] });
    let mut siblings = Siblings { first: children.len(), children, key: node.key, result };

    if let Some(square) = node.interposition {
        for &mv in moves.iter().filter(|mv| mv.to() == square) {
            if !can_take_back(&board.after(mv), square) {
                siblings.add(Edge { mv, role: Role::FutileCapture }, None);
            }
        }
    }
    // By distance from the king.
    let mut drops = [[None; 7]; 8];
    let king = board.king(board.side_to_move()).filter(|_| !node.is_or_node);
    let mut farthest = 0;
    for &mv in moves.iter() {
        match (mv.origin(), king) {
            (Origin::Hand(kind), Some(king)) => {
                let distance = distance(king, mv.to());
                drops[distance - 1][kind.index()] = Some(mv);
                farthest = farthest.max(distance);
            }
            (Origin::Board(from), _) if is_needless_non_promotion(board, from, mv) => {
                let promoting = Move::new(from, mv.to(), true).map(Edge::normal);
                let promotion =
                    siblings.children[siblings.first..].iter().rposition(|child| Some(child.edge) == promoting);
                siblings.add(Edge::normal(mv), promotion);
            }
            _ => _ = siblings.add(Edge::normal(mv), None),
        }
    }

    let role = if skips_futile { Role::Interposition } else { Role::Normal };
    let mut last = None;
    for on_square in &drops[..farthest] {
        for kind in [Pawn, Lance, Knight, Silver, Gold, Bishop, Rook] {
            if let Some(mv) = on_square[kind.index()] {
                last = Some(siblings.add(Edge { mv, role }, last));
            }
        }
    }
}

/// Whether the piece that has captured on `square` can be taken. A drop that wins a piece so is a real defence.
#[inline(always)]
fn can_take_back(board: &Board, square: Square) -> bool {
    let mut captors = board.attackers(board.side_to_move(), square, board.occupied()).into_iter();
    captors.any(|from| {
        [false, true].into_iter().filter_map(|promote| Move::new(from, square, promote)).any(|mv| board.is_legal(mv))
    })
}

struct Siblings<'a> {
    children: &'a mut Vec<Child>,
    first: usize,
    key: NodeKey,
    result: SearchResult,
}

impl Siblings<'_> {
    /// Returns the new child's index among its siblings. It is delayed until the sibling `after` has failed.
    #[inline(always)]
    fn add(&mut self, edge: Edge, after: Option<usize>) -> usize {
        let index = self.children.len() - self.first;
        if let Some(earlier) = after {
            self.children[self.first + earlier].next = index as u16;
        }
        let (key, result) = (self.key, self.result);
        self.children.push(Child {
            key,
            result,
            edge,
            next: 0,
            work: 0,
            is_delayed: after.is_some(),
            is_visited: false,
        });
        index
    }
}

/// The Chebyshev distance.
#[inline(always)]
pub fn distance(a: Square, b: Square) -> usize {
    a.file_index().abs_diff(b.file_index()).max(a.rank_index().abs_diff(b.rank_index()))
}

/// Whether it is a non-promotion (narazu) that gains no move. Only the ban on mate by pawn drop can make that
/// worthwhile.
#[inline(always)]
pub fn is_needless_non_promotion(board: &Board, from: Square, mv: Move) -> bool {
    let (us, squares) = (board.side_to_move(), Bitboard::single(from) | Bitboard::single(mv.to()));
    !mv.is_promotion()
        && match board.occupant(from).kind() {
            Pawn | Bishop | Rook => (squares & Bitboard::promotion_zone(us)).any(),
            Lance => (squares & Bitboard::far_ranks(us, 2)).any(),
            _ => false,
        }
}
