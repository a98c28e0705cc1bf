//! First guesses at the proof and disproof numbers of a move.
//!
//! Each feature adds a pair of weights to the logarithms of the two numbers, in sixteenths of a doubling. The weights
//! were tuned by SPSA for the time to prove positions from classical problems. They cannot change a verdict.

use super::children::{declines_free_promotion, distance};
use super::node::Node;
use crate::attacks;
use crate::board::{Board, Group};
use crate::types::{Bitboard, Color, Move, Origin, PieceKind::*, Square};

/// What the guesses for all the moves of a node have in common.
pub struct Estimator {
    /// The defender's.
    king: Square,
    /// Where it could step now, if the attacker is to move.
    flights: Bitboard,
    /// For the attacker's material.
    sum: Sum,
}

impl Estimator {
    #[inline(always)]
    pub fn new(node: &Node) -> Self {
        let (board, hand) = (&node.board, node.id.hand);
        let defender = if node.attacks { !board.side_to_move() } else { board.side_to_move() };
        let king = board.king(defender).unwrap_or(Square::FIRST);
        let [base, majors_held, generals_held, minors_held, majors_placed] = if node.attacks {
            [[76, 78], [0, 3], [-2, 9], [3, 3], [-2, 1]]
        } else {
            [[91, 68], [-5, 2], [-6, 2], [1, 2], [0, -3]]
        };
        let mut sum = Sum(base);
        sum.add(majors_held, (hand.count(Rook) + hand.count(Bishop)).min(2));
        sum.add(generals_held, (hand.count(Gold) + hand.count(Silver)).min(3));
        sum.add(minors_held, (hand.count(Knight) + hand.count(Lance) + u8::from(hand.has(Pawn))).min(3));
        sum.add(majors_placed, (majors(board) & board.pieces(!defender)).len() as u8);
        let flights = if node.attacks { board.king_steps(defender, king) } else { Bitboard::EMPTY };
        if node.attacks {
            sum.add([-1, 3], pieces_near(board, !defender, king));
        }
        Self { king, flights, sum }
    }

    #[inline(always)]
    pub fn numbers(&self, node: &Node, mv: Move) -> [u32; 2] {
        let Sum([proof, disproof]) =
            if node.attacks { self.check(&node.board, mv) } else { self.evasion(&node.board, mv) };
        [power(proof), power(disproof)]
    }

    #[inline(always)]
    fn check(&self, board: &Board, mv: Move) -> Sum {
        let (us, to, occupied, piece) = (board.side_to_move(), mv.to(), board.occupied(), board.landing_piece(mv));
        let king = Bitboard::single(self.king);
        let takers = board.attackers(!us, to, occupied) & !king;
        let is_supported = board.attackers(us, to, occupied).len() > u32::from(!mv.is_drop());
        let is_near = attacks::king(self.king).contains(to);
        let is_sacrifice = takers.any() || (is_near && !is_supported);
        let flights = self.flights & !attacks::of(piece, to, occupied ^ king) & !Bitboard::single(to);
        let mut sum = self.sum;
        sum.add([9, -1], flights.len() as u8);
        sum.add([-1, 12], flights.is_empty());
        sum.add([11, -6], takers.any());
        sum.add([1, -4], takers.has_several());
        sum.add([19, -9], is_near && !is_supported);
        sum.add([0, 3], takers.any() && !is_supported);
        sum.add([-8, 11], board.is_capture(mv));
        sum.add([2, -1], mv.is_drop());
        sum.add([13, 0], !is_near && piece.kind() != Knight);
        sum.add([2, 0], is_sacrifice && matches!(piece.kind().unpromoted(), Bishop | Rook));
        sum.add([-7, -2], is_sacrifice && piece.kind() == Pawn);
        sum.add([18, 3], matches!(mv.origin(), Origin::Board(from) if declines_free_promotion(board, from, mv)));
        sum.add([-6, -8], mv.is_promotion());
        sum.add([1, -1], distance(self.king, to).saturating_sub(2).min(3) as u8);
        sum
    }

    #[inline(always)]
    fn evasion(&self, board: &Board, mv: Move) -> Sum {
        let (us, to, occupied) = (board.side_to_move(), mv.to(), board.occupied());
        let (mut sum, is_king) = (self.sum, mv.origin() == Origin::Board(self.king));
        sum.add([-3, 3], pieces_near(board, !us, if is_king { to } else { self.king }));
        sum.add([4, -7], board.is_capture(mv));
        sum.add([-1, -8], majors(board).contains(to));
        if is_king {
            sum.add([3, 1], 1_u8);
            sum.add([1, 0], (attacks::king(to) & !occupied).len() as u8);
            sum.add([3, -5], (attacks::king(to) & board.pieces(!us)).len() as u8);
        } else {
            let defenders = board.attackers(us, to, occupied).len() - u32::from(!mv.is_drop());
            let attackers = board.attackers(!us, to, occupied).len();
            sum.add([6, -5], defenders >= attackers);
            sum.add([-3, 6], mv.is_drop());
            sum.add([3, -4], attackers == 0);
        }
        sum
    }
}

#[inline(always)]
fn majors(board: &Board) -> Bitboard {
    board.group(Group::Bishops) | board.group(Group::Rooks)
}

/// The attacker's pieces that may bear on a neighbour of `king`.
#[inline(always)]
fn pieces_near(board: &Board, attacker: Color, king: Square) -> u8 {
    let near = attacks::approaches(attacker, king);
    let sliders = (near.bishops & board.group(Group::Bishops)) | (near.rooks & board.group(Group::Rooks));
    ((near.steppers | sliders) & board.pieces(attacker)).len().min(6) as u8
}

/// About two to the power of `sixteenths / 16`.
#[inline(always)]
fn power(sixteenths: i32) -> u32 {
    let sixteenths = sixteenths.clamp(16, 200) as u32;
    (16 + sixteenths % 16) << (sixteenths / 16) >> 4
}

#[derive(Clone, Copy)]
struct Sum([i32; 2]);

impl Sum {
    #[inline(always)]
    fn add(&mut self, weights: [i32; 2], times: impl Into<i32> + Copy) {
        self.0 = [self.0[0] + weights[0] * times.into(), self.0[1] + weights[1] * times.into()];
    }
}
