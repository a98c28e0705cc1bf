//! Move generation. Every generator adds legal moves only.
//!
//! The generators are always inlined, so that each vector tier gets its own copy with its own bit instructions.

use super::{Board, Group};
use crate::attacks;
use crate::types::{Bitboard, Color, Move, MoveList, PieceKind, PieceKind::*, Square};

/// Whether to generate the non-promotions (narazu) that gain no move, as YaneuraOu's `GenerateAllLegalMoves` does.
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
    fn non_promoting(self, color: Color, kind: PieceKind, starts_in_zone: bool) -> Bitboard {
        match (self, kind) {
            (Self::Preferred, Bishop | Rook) if starts_in_zone => Bitboard::EMPTY,
            (Self::Preferred, Pawn | Bishop | Rook) => !Bitboard::promotion_zone(color),
            (Self::Preferred, Lance) => !Bitboard::far_ranks(color, 2),
            _ => Board::playable_squares(color, kind),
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
            self.generate_board_moves(Bitboard::ALL, !self.colors[self.side], promotions, list);
            self.generate_drops(list);
        }
    }

    /// The side to move must not be in check.
    #[inline(always)]
    pub fn generate_captures(&self, promotions: Promotions, list: &mut MoveList) {
        debug_assert!(!self.in_check());
        let (us, victims) = (self.side, self.colors[!self.side]);
        // Few pieces can capture. The steppers that do are found at once, by stepping back from the victims.
        let (before, behind) = (victims.advanced(!us), victims.advanced(us));
        let (sides, slants) = (victims.beside(), before.beside());
        let idle = (self.group(Group::Golds) & !(before | behind | sides | slants))
            | (self.group(Group::Silvers) & !(before | slants | sides.advanced(us)))
            | (self.group(Group::Knights) & !slants.advanced(!us))
            | (self.group(Group::Lances) & !victims.lance_fill(!us, !self.occupied()));
        self.generate_board_moves(!idle, victims, promotions, list);
    }

    /// The moves that capture nothing, drops last. The side to move must not be in check.
    #[inline(always)]
    pub fn generate_quiets(&self, promotions: Promotions, list: &mut MoveList) {
        self.generate_quiet_board_moves(promotions, list);
        self.generate_drops(list);
    }

    /// The same, less the drops.
    #[inline(always)]
    pub fn generate_quiet_board_moves(&self, promotions: Promotions, list: &mut MoveList) {
        debug_assert!(!self.in_check());
        self.generate_board_moves(Bitboard::ALL, !self.occupied(), promotions, list);
    }

    /// Where a piece of this kind may be dropped. The side to move must not be in check.
    #[inline(always)]
    pub fn drop_targets(&self, kind: PieceKind) -> Bitboard {
        let empty = !self.occupied();
        if kind == Pawn { self.pawn_drops(empty) } else { Self::playable_squares(self.side, kind) & empty }
    }

    /// Every move of a side that is in check.
    #[inline(always)]
    pub fn generate_evasions(&self, promotions: Promotions, list: &mut MoveList) {
        debug_assert!(self.in_check());
        let us = self.side;
        let Some(king) = self.king(us) else { return };
        list.push_steps(king, self.king_escapes(us, king), false);

        let targets = self.evasion_targets();
        // A pinned piece stays on its own line, which meets the check's only at the king.
        let unpinned = !(self.pinned(us) | Bitboard::single(king));
        for to in targets {
            let target = Bitboard::single(to);
            for from in self.attackers(us, to, self.occupied()) & unpinned {
                self.push_piece(self.occupant(from).kind(), from, target, target, promotions, list);
            }
        }
        let gap = targets & !self.checkers;
        if gap.any() {
            self.generate_interposing_drops(gap, list);
        }
    }

    /// The moves that check, whether or not the side to move is in check itself.
    #[inline(always)]
    pub fn generate_checks(&self, promotions: Promotions, list: &mut MoveList) {
        let us = self.side;
        let Some(their_king) = self.king(!us) else { return };
        let checking = self.check_squares();
        let allowed = self.evasion_targets() & !self.colors[us];
        let blockers = self.pinned(us) | self.discovered_check_candidates();
        self.unpinned_moves(!blockers, promotions, list, |kind| allowed & checking[kind]);

        for from in blockers {
            let kind = self.occupant(from).kind();
            let discovering = if self.discovered_check_candidates().contains(from) {
                !attacks::ray(their_king, from)
            } else {
                Bitboard::EMPTY
            };
            let reach = if kind == King { self.king_escapes(us, from) } else { self.pin_aware_attacks(from) & allowed };
            let promoted = kind.promoted().unwrap_or(kind);
            let (non_promoting, promoting) = (discovering | checking[kind], discovering | checking[promoted]);
            self.push_piece(kind, from, reach & non_promoting, reach & promoting, promotions, list);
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

    /// Where a piece other than the king must land: in check, on the checker or between it and the king.
    #[inline(always)]
    pub(super) fn evasion_targets(&self) -> Bitboard {
        match (self.checkers.first(), self.king(self.side)) {
            _ if self.checkers.has_several() => Bitboard::EMPTY,
            (Some(checker), Some(king)) => attacks::between(king, checker) | self.checkers,
            _ => Bitboard::ALL,
        }
    }

    /// The squares that the piece on `from` attacks, less those that a pin forbids.
    #[inline(always)]
    fn pin_aware_attacks(&self, from: Square) -> Bitboard {
        let reach = attacks::of(self.occupant(from), from, self.occupied());
        match self.king(self.side) {
            Some(king) if self.pinned(self.side).contains(from) => reach & attacks::ray(king, from),
            _ => reach,
        }
    }

    #[inline(always)]
    fn generate_board_moves(&self, movers: Bitboard, targets: Bitboard, promotions: Promotions, list: &mut MoveList) {
        let us = self.side;
        let pinned = self.pinned(us);
        self.unpinned_moves(movers & !pinned, promotions, list, |_| targets);
        for from in pinned {
            let reach = self.pin_aware_attacks(from) & targets;
            self.push_piece(self.occupant(from).kind(), from, reach, reach, promotions, list);
        }
        if let Some(king) = self.king(us)
            && (attacks::king(king) & targets).any()
        {
            list.push_steps(king, self.king_escapes(us, king) & targets, false);
        }
    }

    /// The moves of the unpinned pieces `movers`, the king apart. `targets` takes the kind that lands.
    #[inline(always)]
    fn unpinned_moves(
        &self,
        movers: Bitboard,
        promotions: Promotions,
        list: &mut MoveList,
        targets: impl Fn(PieceKind) -> Bitboard,
    ) {
        let (us, occupied) = (self.side, self.occupied());
        let movers = movers & self.colors[us];
        let hdk = self.group(Group::Hdk);

        let pushes = (movers & self.group(Group::Pawns)).advanced(us);
        list.push_pawn_moves(us, pushes & targets(PromotedPawn) & Bitboard::promotion_zone(us), true);
        list.push_pawn_moves(us, pushes & targets(Pawn) & promotions.non_promoting(us, Pawn, false), false);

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
        for from in movers & self.group(Group::Lances) {
            let reach = attacks::lance(us, from, occupied);
            let promoting = reach & targets(PromotedLance) & Bitboard::promotion_zone(us);
            if promoting.any() {
                list.push_along_file(from, promoting, true);
            }
            list.push_along_file(from, reach & targets(Lance) & promotions.non_promoting(us, Lance, false), false);
        }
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
        moves_of!(Bishop, self.group(Group::Bishops) & !hdk);
        moves_of!(Rook, self.group(Group::Rooks) & !hdk);
        moves_of!(Horse, self.group(Group::Bishops) & hdk);
        moves_of!(Dragon, self.group(Group::Rooks) & hdk);
    }

    /// Adds one piece's moves to `non_promoting` and its promotions to `promoting`, where the rules allow each.
    #[inline(always)]
    fn push_piece(
        &self,
        kind: PieceKind,
        from: Square,
        non_promoting: Bitboard,
        promoting: Bitboard,
        promotions: Promotions,
        list: &mut MoveList,
    ) {
        if kind.promoted().is_none() {
            return list.push_moves(from, non_promoting, false);
        }
        let zone = Bitboard::promotion_zone(self.side);
        // Pieces that only go forward stay in the zone once they are in it.
        let starts_in_zone = kind >= Silver && zone.contains(from);
        list.push_moves(from, if starts_in_zone { promoting } else { promoting & zone }, true);
        list.push_moves(from, non_promoting & promotions.non_promoting(self.side, kind, starts_in_zone), false);
    }

    #[inline(always)]
    fn generate_drops(&self, list: &mut MoveList) {
        for kind in self.hands[self.side].kinds() {
            list.push_many_drops(kind, self.drop_targets(kind));
        }
    }

    /// The drops on the few squares between a king and its checker.
    #[inline(always)]
    fn generate_interposing_drops(&self, gap: Bitboard, list: &mut MoveList) {
        let hand = self.hands[self.side];
        if hand.is_empty() {
            return;
        }
        if hand.has(Pawn) {
            list.push_drops(Pawn, self.pawn_drops(gap));
        }
        list.push_piece_drops(self.side, hand, gap);
    }

    /// The squares among `targets` where a pawn may be dropped.
    #[inline(always)]
    fn pawn_drops(&self, targets: Bitboard) -> Bitboard {
        let us = self.side;
        let drops = targets & self.pawnless_files(us) & Self::playable_squares(us, Pawn);
        if let Some(king) = self.king(!us)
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

    /// Uchifuzume: whether a pawn dropped on `square`, just in front of the enemy `king`, would mate.
    #[inline(always)]
    pub(super) fn pawn_drop_mates(&self, square: Square, king: Square) -> bool {
        self.attackers(self.side, square, self.occupied()).any()
            && !self.can_capture_checker(square, king)
            && Move::drop(Pawn, square).is_some_and(|drop| self.mates(drop))
    }

    /// Whether a piece that is not pinned now, other than their `king`, could take one of ours on `square`.
    #[inline(always)]
    pub(crate) fn can_capture_checker(&self, square: Square, king: Square) -> bool {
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
