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
        for from in own(Group::Lances) {
            attacked |= attacks::lance(color, from, occupied);
        }
        for from in own(Group::Bishops) {
            attacked |= attacks::bishop(from, occupied);
        }
        for from in own(Group::Rooks) {
            attacked |= attacks::rook(from, occupied);
        }
        attacked
    }

    /// Calls `visit` with the attacks of each piece of `attacker` that may attack the ring round `king`.
    /// Sliders see through the king. Pawns come in one call, and a horse or dragon in two that do not overlap.
    #[inline(always)]
    pub(crate) fn visit_attacks_near(&self, attacker: Color, king: Square, mut visit: impl FnMut(Bitboard)) {
        let near = attacks::king_ring_attackers(attacker, king);
        let occupied = self.occupied() ^ Bitboard::single(king);
        let theirs = self.colors[attacker];
        let (pawns, hdk) = (self.group(Group::Pawns), self.group(Group::Hdk));
        visit((pawns & theirs).advanced(attacker));
        for from in near.steppers & theirs & !pawns {
            visit(attacks::steps(self.occupant(from), from));
        }
        for from in near.lances & theirs & self.group(Group::Lances) {
            visit(attacks::lance(attacker, from, occupied));
        }
        let stepped = |from| if hdk.contains(from) { attacks::king(from) } else { Bitboard::EMPTY };
        for from in near.bishops & theirs & self.group(Group::Bishops) {
            visit(attacks::bishop(from, occupied) & !stepped(from));
        }
        for from in near.rooks & theirs & self.group(Group::Rooks) {
            visit(attacks::rook(from, occupied) & !stepped(from));
        }
    }

    /// The escape squares of `color`'s king: the neighbours that it may legally move to.
    #[inline(always)]
    pub fn king_escapes(&self, color: Color, king: Square) -> Bitboard {
        let mut attacked = Bitboard::EMPTY;
        self.visit_attacks_near(
            !color,
            king,
            #[inline(always)]
            |attacks| attacked |= attacks,
        );
        attacks::king(king) & !self.colors[color] & !attacked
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
    fn discovers_check(&self, mv: Move) -> bool {
        let candidates = self.discovered_check_candidates();
        candidates.any()
            && matches!((mv.origin(), self.king(!self.side)), (Origin::Board(from), Some(king))
                if candidates.contains(from) && !attacks::ray(king, from).contains(mv.to()))
    }
}
