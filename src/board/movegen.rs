//! Move generation. Every generator adds legal moves only.
//!
//! The generators are always inlined, so that each vector tier gets its own copy with its own bit instructions.

use super::{Board, Group};
use crate::attacks;
use crate::types::{Bitboard, Color, Move, MoveList, PieceKind, PieceKind::*, Square};

/// Whether to generate moves that decline a promotion which could only add to the piece's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promotions {
    /// Every legal move.
    Optional,
    /// Pawns, bishops and rooks promote whenever they can, and so do lances on the second rank.
    Preferred,
}

impl Promotions {
    /// Where a piece on a square in or out of the promotion zone may go without promoting.
    #[inline(always)]
    fn staying(self, color: Color, kind: PieceKind, starts_in_zone: bool) -> Bitboard {
        match (self, kind) {
            (Self::Preferred, Bishop | Rook) if starts_in_zone => Bitboard::EMPTY,
            (Self::Preferred, Pawn | Bishop | Rook) => !Bitboard::promotion_zone(color),
            (Self::Preferred, Lance) => !Bitboard::far_ranks(color, 2),
            _ => Board::live_squares(color, kind),
        }
    }
}

impl Board {
    /// Every legal move, for callers off the hot path.
    pub fn legal_moves(&self) -> MoveList {
        let mut list = MoveList::new();
        self.generate_all(Promotions::Optional, &mut list);
        list
    }

    #[inline(always)]
    pub fn generate_all(&self, promotions: Promotions, list: &mut MoveList) {
        if self.in_check() {
            self.generate_evasions(promotions, list);
        } else {
            self.moves_onto(!self.colors[self.side], promotions, list);
            self.drops_onto(!self.occupied(), list);
        }
    }

    /// The side to move must not be in check.
    #[inline(always)]
    pub fn generate_captures(&self, promotions: Promotions, list: &mut MoveList) {
        debug_assert!(!self.in_check());
        self.moves_onto(self.colors[!self.side], promotions, list);
    }

    /// The moves that capture nothing, drops last. The side to move must not be in check.
    #[inline(always)]
    pub fn generate_quiets(&self, promotions: Promotions, list: &mut MoveList) {
        self.generate_quiets_but_piece_drops(promotions, list);
        list.push_piece_drops(self.side, self.hands[self.side], !self.occupied());
    }

    /// The same, less the drops of pieces other than pawns.
    #[inline(always)]
    pub fn generate_quiets_but_piece_drops(&self, promotions: Promotions, list: &mut MoveList) {
        debug_assert!(!self.in_check());
        self.moves_onto(!self.occupied(), promotions, list);
        if self.hands[self.side].has(Pawn) {
            list.push_drops(Pawn, self.pawn_drops(!self.occupied()));
        }
    }

    /// Where a piece other than a pawn may be dropped. The side to move must not be in check.
    #[inline(always)]
    pub fn piece_drops(&self, kind: PieceKind) -> Bitboard {
        Self::live_squares(self.side, kind) & !self.occupied()
    }

    /// Every move of a side that is in check.
    #[inline(always)]
    pub fn generate_evasions(&self, promotions: Promotions, list: &mut MoveList) {
        debug_assert!(self.in_check());
        let us = self.side;
        let Some(king) = self.kings[us] else { return };
        list.push_steps(king, self.king_steps(us, king), false);

        let answers = self.answers_to_check();
        // A pinned piece stays on its own line, which meets the check's only at the king.
        let free = !(self.pinned(us) | Bitboard::single(king));
        for to in answers {
            let target = Bitboard::single(to);
            for from in self.attackers(us, to, self.occupied()) & free {
                self.push_piece(self.occupant(from).kind(), from, target, target, promotions, list);
            }
        }
        let gap = answers & !self.checkers;
        if gap.any() {
            self.drops_onto(gap, list);
        }
    }

    /// The moves that check, whether or not the side to move is in check itself.
    #[inline(always)]
    pub fn generate_checks(&self, promotions: Promotions, list: &mut MoveList) {
        let us = self.side;
        let Some(their_king) = self.kings[!us] else { return };
        let checking = self.check_squares();
        let allowed = self.answers_to_check() & !self.colors[us];
        let awkward = self.pinned(us) | self.discoverers();
        self.free_moves(!awkward, promotions, list, |kind| allowed & checking[kind]);

        for from in awkward {
            let kind = self.occupant(from).kind();
            let uncovering =
                if self.discoverers().contains(from) { !attacks::ray(their_king, from) } else { Bitboard::EMPTY };
            let reach = if kind == King { self.king_steps(us, from) } else { self.legal_reach(from) & allowed };
            let promoted = kind.promoted().unwrap_or(kind);
            let (staying, promoting) = (uncovering | checking[kind], uncovering | checking[promoted]);
            self.push_piece(kind, from, reach & staying, reach & promoting, promotions, list);
        }

        let empty = allowed & !self.occupied();
        for kind in [Lance, Knight, Silver, Gold, Bishop, Rook] {
            // A piece that checks has a move, so no rank is ruled out.
            if self.hands[us].has(kind) {
                list.push_drops(kind, empty & checking[kind]);
            }
        }
        if self.hands[us].has(Pawn) {
            list.push_drops(Pawn, self.pawn_drops(empty & checking[Pawn]));
        }
    }

    /// Where a piece other than the king must land, given the checks against it.
    #[inline(always)]
    pub(super) fn answers_to_check(&self) -> Bitboard {
        match (self.checkers.first(), self.kings[self.side]) {
            _ if self.checkers.has_several() => Bitboard::EMPTY,
            (Some(checker), Some(king)) => attacks::between(king, checker) | self.checkers,
            _ => Bitboard::ALL,
        }
    }

    /// The squares that the piece on `from` attacks, less those that a pin forbids.
    #[inline(always)]
    fn legal_reach(&self, from: Square) -> Bitboard {
        let reach = attacks::of(self.occupant(from), from, self.occupied());
        match self.kings[self.side] {
            Some(king) if self.pinned(self.side).contains(from) => reach & attacks::ray(king, from),
            _ => reach,
        }
    }

    #[inline(always)]
    fn moves_onto(&self, targets: Bitboard, promotions: Promotions, list: &mut MoveList) {
        let us = self.side;
        let pinned = self.pinned(us);
        self.free_moves(!pinned, promotions, list, |_| targets);
        for from in pinned {
            let reach = self.legal_reach(from) & targets;
            self.push_piece(self.occupant(from).kind(), from, reach, reach, promotions, list);
        }
        if let Some(king) = self.kings[us]
            && (attacks::king(king) & targets).any()
        {
            list.push_steps(king, self.king_steps(us, king) & targets, false);
        }
    }

    /// The moves of the pieces among `movers`, the king apart. `targets` takes the kind that lands.
    #[inline(always)]
    fn free_moves(
        &self,
        movers: Bitboard,
        promotions: Promotions,
        list: &mut MoveList,
        targets: impl Fn(PieceKind) -> Bitboard,
    ) {
        let (us, occupied) = (self.side, self.occupied());
        let movers = movers & self.colors[us];
        let crowned = self.group(Group::Crowned);

        let pushes = (movers & self.group(Group::Pawns)).advanced(us);
        list.push_pawn_moves(us, pushes & targets(PromotedPawn) & Bitboard::promotion_zone(us), true);
        list.push_pawn_moves(us, pushes & targets(Pawn) & promotions.staying(us, Pawn, false), false);

        // A macro rather than a loop, so that the kind is a constant in each copy.
        macro_rules! moves_of {
            ($kind:expr, $pieces:expr) => {
                for from in movers & $pieces {
                    let reach = attacks::of_kind(us, $kind, from, occupied);
                    let promoting = targets($kind.promoted().unwrap_or($kind));
                    if (reach & (targets($kind) | promoting)).any() {
                        self.push_piece($kind, from, reach & targets($kind), reach & promoting, promotions, list);
                    }
                }
            };
        }
        moves_of!(Lance, self.group(Group::Lances));
        moves_of!(Knight, self.group(Group::Knights));
        for from in movers & self.group(Group::Silvers) {
            let (reach, zone) = (attacks::steps_of_kind(us, Silver, from), Bitboard::promotion_zone(us));
            if (reach & zone).any() {
                let promoting = if zone.contains(from) { reach } else { reach & zone };
                list.push_steps(from, promoting & targets(PromotedSilver), true);
            }
            list.push_steps(from, reach & targets(Silver), false);
        }
        for from in movers & self.group(Group::Golds) {
            list.push_steps(from, attacks::steps_of_kind(us, Gold, from) & targets(Gold), false);
        }
        moves_of!(Bishop, self.group(Group::Bishops) & !crowned);
        moves_of!(Rook, self.group(Group::Rooks) & !crowned);
        moves_of!(Horse, self.group(Group::Bishops) & crowned);
        moves_of!(Dragon, self.group(Group::Rooks) & crowned);
    }

    /// Adds one piece's moves to `staying` as it is, and to `promoting` promoted, where the rules allow each.
    #[inline(always)]
    fn push_piece(
        &self,
        kind: PieceKind,
        from: Square,
        staying: Bitboard,
        promoting: Bitboard,
        promotions: Promotions,
        list: &mut MoveList,
    ) {
        if kind.promoted().is_none() {
            return list.push_moves(from, staying, false);
        }
        let zone = Bitboard::promotion_zone(self.side);
        // Pieces that only go forward stay in the zone once they are in it.
        let starts_in_zone = kind >= Silver && zone.contains(from);
        list.push_moves(from, if starts_in_zone { promoting } else { promoting & zone }, true);
        list.push_moves(from, staying & promotions.staying(self.side, kind, starts_in_zone), false);
    }

    #[inline(always)]
    fn drops_onto(&self, targets: Bitboard, list: &mut MoveList) {
        let hand = self.hands[self.side];
        if hand.is_empty() {
            return;
        }
        if hand.has(Pawn) {
            list.push_drops(Pawn, self.pawn_drops(targets));
        }
        list.push_piece_drops(self.side, hand, targets);
    }

    /// The squares among `targets` where a pawn may be dropped.
    #[inline(always)]
    fn pawn_drops(&self, targets: Bitboard) -> Bitboard {
        let us = self.side;
        let drops = targets & self.pawnless_files(us) & Self::live_squares(us, Pawn);
        if let Some(king) = self.kings[!us]
            && let Some(check) = (drops & attacks::steps_of_kind(!us, Pawn, king)).first()
            && self.pawn_drop_mates(check, king)
        {
            return drops ^ Bitboard::single(check);
        }
        drops
    }

    #[inline(always)]
    pub(super) fn pawnless_files(&self, color: Color) -> Bitboard {
        (self.group(Group::Pawns) & self.colors[color]).free_files()
    }

    /// Whether a pawn dropped on `square`, just in front of the enemy `king`, would mate.
    #[inline(always)]
    pub(super) fn pawn_drop_mates(&self, square: Square, king: Square) -> bool {
        self.attackers(self.side, square, self.occupied()).any()
            && !self.can_answer_by_capture(square, king)
            && Move::drop(Pawn, square).is_some_and(|drop| self.mates(drop))
    }

    /// Whether a piece that is not pinned now, other than their `king`, could take one of ours on `square`.
    #[inline(always)]
    pub(crate) fn can_answer_by_capture(&self, square: Square, king: Square) -> bool {
        let them = !self.side;
        (self.attackers(them, square, self.occupied()) & !(self.pinned(them) | Bitboard::single(king))).any()
    }

    /// Whether a move checks and leaves no reply. The move must be legal, or illegal only as a mate by pawn drop.
    #[cold]
    pub fn mates(&self, mv: Move) -> bool {
        let next = self.after(mv);
        next.in_check() && next.legal_moves().is_empty()
    }
}
