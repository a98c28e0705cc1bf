//! A node's moves, and which of them wait for another.
//!
//! Moves that nearly always fare alike form a chain, and each is tried only once the one before it has failed. That
//! keeps dozens of interposing drops from counting as dozens of defences. The drops make one chain, outwards from the
//! king, and a move that declines a free promotion follows the one that takes it.

use super::node::{Identity, Node, Role, Step};
use super::standing::{INFINITE, Standing};
use crate::board::{Board, Promotions};
use crate::types::{Bitboard, Move, MoveList, Origin, PieceKind::*, Square};

#[derive(Clone, Copy)]
pub struct Child {
    /// Its parent's, until the child is first assessed.
    pub id: Identity,
    pub standing: Standing,
    pub step: Step,
    /// The child that waits for this one, or zero.
    pub next: u16,
    pub work: u16,
    pub waits: bool,
    /// Whether it has been searched before.
    pub is_known: bool,
}

/// Adds a child for each check or evasion. None has been assessed yet, so none would be chosen.
#[inline(always)]
pub fn list(node: &Node, skips_futile: bool, moves: &mut MoveList, children: &mut Vec<Child>) {
    let board = &node.board;
    moves.clear();
    if node.attacks {
        board.generate_checks(Promotions::Optional, moves);
    } else {
        board.generate_evasions(Promotions::Optional, moves);
    }
    let standing = Standing::open(if node.attacks { [INFINITE, 1] } else { [1, INFINITE] });
    let mut family = Family { first: children.len(), children, id: node.id, standing };

    if let Some((checker, square)) = node.mark {
        for &mv in moves.iter().filter(|mv| mv.origin() == Origin::Board(checker) && mv.to() == square) {
            // A drop that wins the checking piece is a real defence.
            if board.after(mv).legal_moves().iter().all(|reply| reply.to() != square) {
                family.add(Step { mv, role: Role::Refund }, None);
            }
        }
    }
    // By distance from the king.
    let mut drops = [[None; 7]; 8];
    let king = board.king(board.side_to_move()).filter(|_| !node.attacks);
    let mut reach = 0;
    for &mv in moves.iter() {
        match (mv.origin(), king) {
            (Origin::Hand(kind), Some(king)) => {
                let distance = distance(king, mv.to());
                drops[distance - 1][kind.index()] = Some(mv);
                reach = reach.max(distance);
            }
            (Origin::Board(from), _) if declines_free_promotion(board, from, mv) => {
                let promoting = Move::new(from, mv.to(), true).map(Step::plain);
                let twin = family.children[family.first..].iter().rposition(|child| Some(child.step) == promoting);
                family.add(Step::plain(mv), twin);
            }
            _ => _ = family.add(Step::plain(mv), None),
        }
    }

    let role = if skips_futile { Role::Interposition } else { Role::Plain };
    let mut last = None;
    for on_square in &drops[..reach] {
        for kind in [Pawn, Lance, Knight, Silver, Gold, Bishop, Rook] {
            if let Some(mv) = on_square[kind.index()] {
                last = Some(family.add(Step { mv, role }, last));
            }
        }
    }
}

struct Family<'a> {
    children: &'a mut Vec<Child>,
    first: usize,
    id: Identity,
    standing: Standing,
}

impl Family<'_> {
    /// Returns the new child's place among its siblings.
    #[inline(always)]
    fn add(&mut self, step: Step, after: Option<usize>) -> usize {
        let place = self.children.len() - self.first;
        if let Some(earlier) = after {
            self.children[self.first + earlier].next = place as u16;
        }
        let (id, standing) = (self.id, self.standing);
        self.children.push(Child { id, standing, step, next: 0, work: 0, waits: after.is_some(), is_known: false });
        place
    }
}

/// In king's steps.
#[inline(always)]
pub fn distance(a: Square, b: Square) -> usize {
    a.file_index().abs_diff(b.file_index()).max(a.rank_index().abs_diff(b.rank_index()))
}

/// Whether the piece could have promoted and lost no move by it. Only a mate by pawn drop can make that worthwhile.
#[inline(always)]
pub fn declines_free_promotion(board: &Board, from: Square, mv: Move) -> bool {
    let (us, squares) = (board.side_to_move(), Bitboard::single(from) | Bitboard::single(mv.to()));
    !mv.is_promotion()
        && match board.occupant(from).kind() {
            Pawn | Bishop | Rook => (squares & Bitboard::promotion_zone(us)).any(),
            Lance => (squares & Bitboard::far_ranks(us, 2)).any(),
            _ => false,
        }
}
