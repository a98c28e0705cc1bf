//! Proof and disproof pieces: how little the attacker needs for a mate, and how much would still not be enough.

use super::node::{Node, Role, Step};
use crate::attacks;
use crate::board::{Board, Group};
use crate::types::{Bitboard, Hand, Origin, PieceKind};

/// The attacker's hand that becomes `hand` by one of its moves.
#[inline(always)]
pub fn before_check(board: &Board, step: Step, mut hand: Hand) -> Hand {
    match (step.mv.origin(), board.piece_at(step.mv.to())) {
        (Origin::Hand(kind), _) => hand.add(kind),
        (_, Some(captured)) if step.role == Role::Plain && hand.has(captured.kind().unpromoted()) => {
            hand.remove(captured.kind().unpromoted());
        }
        _ => {}
    }
    hand
}

/// The proof hand of a defender's position, given what all its evasions need. If the defender could interpose, the
/// attacker must also keep each kind that the defender now lacks.
#[inline(always)]
pub fn against_all_evasions(board: &Board, mut needed: Hand) -> Hand {
    let defender = board.side_to_move();
    let (Some(king), Some(checker)) = (board.king(defender), board.checkers().first()) else { return needed };
    let gap = attacks::between(king, checker);
    if gap.any() && !board.checkers().has_several() {
        for kind in PieceKind::IN_HAND {
            if !board.hand(defender).has(kind) && may_drop(board, kind, gap) {
                needed = needed.with(kind, board.hand(!defender).count(kind));
            }
        }
    }
    needed
}

/// The disproof hand of an attacker's position, given what all its checks fail with. It must not gain a new check.
#[inline(always)]
pub fn despite_all_checks(node: &Node, failing: Hand) -> Hand {
    let board = &node.board;
    let (checking, mut failing) = (board.check_squares(), failing.intersection(in_hands(board)));
    for kind in PieceKind::IN_HAND {
        if !node.id.hand.has(kind) && may_drop(board, kind, checking[kind] & !board.occupied()) {
            failing = failing.with(kind, 0);
        }
    }
    failing
}

/// The disproof hand of a defender's position, given what one evasion escapes. The defender must keep what it drops.
#[inline(always)]
pub fn before_evasion(board: &Board, step: Step, failing: Hand) -> Hand {
    let mut most = in_hands(board);
    if let Origin::Hand(kind) = step.mv.origin() {
        most.remove(kind);
    }
    failing.intersection(most)
}

#[inline(always)]
fn in_hands(board: &Board) -> Hand {
    board.hand(board.side_to_move()).plus(board.hand(!board.side_to_move()))
}

/// False only if the side to move could not drop `kind` on any of the squares, even if it had one.
#[inline(always)]
fn may_drop(board: &Board, kind: PieceKind, squares: Bitboard) -> bool {
    let pawns = board.group(Group::Pawns) & board.pieces(board.side_to_move());
    if kind == PieceKind::Pawn { squares & pawns.free_files() } else { squares }.any()
}
