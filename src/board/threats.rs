//! Attack queries: attackers to a square, attack maps, check squares and discovered checks.

use super::{Board, Group};
use crate::attacks;
use crate::types::{Bitboard, Color, Move, Origin, PieceKind, Square};

/// By kind: the squares from which a piece of the side to move would check.
pub type CheckSquares = [Bitboard; PieceKind::COUNT];

impl Board {
    /// The pieces of `color` that attack `square`, with sliders blocked by `occupied`.
    #[inline(always)]
    pub fn attackers(&self, color: Color, square: Square, occupied: Bitboard) -> Bitboard {
        // A piece attacks the square if the same piece of the other colour, standing there, would attack it.
        let steps = |kind| attacks::steps_of_kind(!color, kind, square);
        let lances = self.group(Group::Lances) & attacks::snipers(square).lances[color];
        let all = (steps(PieceKind::Pawn) & self.group(Group::Pawns))
            | (steps(PieceKind::Knight) & self.group(Group::Knights))
            | (steps(PieceKind::Silver) & self.group(Group::Silvers))
            | (steps(PieceKind::Gold) & self.group(Group::Golds))
            | ((steps(PieceKind::Silver) | steps(PieceKind::Gold)) & self.group(Group::Hdk))
            | (attacks::bishop(square, occupied) & self.group(Group::Bishops))
            | (attacks::rook(square, occupied) & (self.group(Group::Rooks) | lances));
        all & self.colors[color]
    }

    /// Every square that a piece of `color` attacks.
    #[inline(always)]
    pub fn attacked_by(&self, color: Color) -> Bitboard {
        let (own, occupied) = (|group| self.group(group) & self.colors[color], self.occupied());
        let (golds, silvers) = (own(Group::Golds) | own(Group::Hdk), own(Group::Silvers) | own(Group::Hdk));
        let ahead = (golds | silvers | own(Group::Knights).advanced(color)).advanced(color);
        let straight = (own(Group::Pawns) | golds | silvers).advanced(color) | golds.advanced(!color);
        let mut attacked = straight | (ahead | golds | silvers.advanced(!color)).beside();
        attacked |= own(Group::Lances).lance_fill(color, !occupied);
        for from in own(Group::Bishops) {
            attacked |= attacks::bishop(from, occupied);
        }
        for from in own(Group::Rooks) {
            attacked |= attacks::rook(from, occupied);
        }
        attacked
    }

    /// The squares of the ring round `king` that `attacker` attacks. Sliders see through the king.
    #[inline(always)]
    pub(crate) fn ring_attacks(&self, attacker: Color, king: Square) -> Bitboard {
        let (near, theirs) = (attacks::king_ring_attackers(attacker, king), self.colors[attacker]);
        // The steppers that matter fit one word, where a step is a rotation. What wraps round an edge lands far away.
        let (word, hdk) = (|pieces: Bitboard| (pieces & near.steppers & theirs).folded(), self.group(Group::Hdk));
        let (golds, silvers) = (word(self.group(Group::Golds) | hdk), word(self.group(Group::Silvers) | hdk));
        let step = (2 * attacker.index() as u32).wrapping_sub(1);
        let (forward, back) = (|word: u64| word.rotate_left(step), |word: u64| word.rotate_right(step));
        let ahead = forward(golds | silvers | forward(word(self.group(Group::Knights))));
        let straight = forward(word(self.group(Group::Pawns)) | golds | silvers) | back(golds);
        let sideways = ahead | golds | back(silvers);
        let mut attacked = attacks::king(king).unfolded(straight | sideways.rotate_left(9) | sideways.rotate_right(9));
        let occupied = self.occupied() ^ Bitboard::single(king);
        for from in near.lances & theirs & self.group(Group::Lances) {
            attacked |= attacks::lance(attacker, from, occupied);
        }
        for from in near.bishops & theirs & self.group(Group::Bishops) {
            attacked |= attacks::bishop(from, occupied);
        }
        for from in near.rooks & theirs & self.group(Group::Rooks) {
            attacked |= attacks::rook(from, occupied);
        }
        attacked & attacks::king(king)
    }

    /// The escape squares of `color`'s king: the neighbours that it may legally move to.
    #[inline(always)]
    pub fn king_escapes(&self, color: Color, king: Square) -> Bitboard {
        (attacks::king(king) ^ self.ring_attacks(!color, king)) & !self.colors[color]
    }

    /// The pieces of the side to move that give a discovered check by leaving their line.
    #[inline(always)]
    pub fn discovered_check_candidates(&self) -> Bitboard {
        self.blockers[!self.side] & self.colors[self.side]
    }

    #[inline(always)]
    pub fn check_squares(&self) -> CheckSquares {
        let them = !self.side;
        let Some(king) = self.king(them) else { return [Bitboard::EMPTY; PieceKind::COUNT] };
        let steps = |kind| attacks::steps_of_kind(them, kind, king);
        let (bishop, rook) = (attacks::bishop(king, self.occupied()), attacks::rook(king, self.occupied()));
        let (gold, ring) = (steps(PieceKind::Gold), attacks::king(king));
        let lance = rook & attacks::snipers(king).lances[self.side];
        let [pawn, knight, silver] = [steps(PieceKind::Pawn), steps(PieceKind::Knight), steps(PieceKind::Silver)];
        let by_king = Bitboard::EMPTY;
        [pawn, lance, knight, silver, bishop, rook, gold, by_king, gold, gold, gold, gold, bishop | ring, rook | ring]
    }

    /// Whether a legal move checks.
    #[inline(always)]
    pub fn gives_check(&self, mv: Move) -> bool {
        let Some(king) = self.king(!self.side) else { return false };
        // Asked from the king's side, whose table rows are the same for every move and so in cache.
        // The origin may stay occupied: a piece that checked through it would have been checking already.
        attacks::reaches(self.landing_piece(mv).of_other_color(), king, mv.to(), self.occupied())
            || self.discovers_check(mv)
    }

    /// The same, given the [`check_squares`](Self::check_squares), which repay their cost after two moves.
    #[inline(always)]
    pub fn gives_check_with(&self, checks: &CheckSquares, mv: Move) -> bool {
        checks[self.landing_piece(mv).kind()].contains(mv.to()) || self.discovers_check(mv)
    }

    #[inline(always)]
    pub fn discovers_check(&self, mv: Move) -> bool {
        let candidates = self.discovered_check_candidates();
        candidates.any()
            && matches!((mv.origin(), self.king(!self.side)), (Origin::Board(from), Some(king))
                if candidates.contains(from) && !attacks::ray(king, from).contains(mv.to()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Piece;

    #[test]
    fn ring_attacks_are_right_for_every_piece_and_king_square() {
        for piece in Color::ALL.into_iter().flat_map(|color| PieceKind::ALL.map(|kind| Piece::new(color, kind))) {
            for from in Square::all() {
                let mut board = Board::EMPTY;
                board.put_piece(piece, from);
                for king in !Bitboard::single(from) {
                    let mut board = board;
                    board.put_piece(Piece::new(!piece.color(), PieceKind::King), king);
                    let expected = attacks::of(piece, from, Bitboard::EMPTY) & attacks::king(king);
                    assert_eq!(board.ring_attacks(piece.color(), king), expected, "{piece} on {from}, king on {king}");
                }
            }
        }
    }
}
