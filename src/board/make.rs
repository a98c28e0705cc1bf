//! Making moves.

use super::{Board, Group, keys};
use crate::attacks;
use crate::types::{Bitboard, Color, Move, Origin, Piece, PieceKind, Square};

/// What a move did, for whoever keeps state beside the board.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub mv: Move,
    /// Before any promotion.
    pub moved: Piece,
    pub captured: Option<Piece>,
    /// For a drop or a capture: the mover's count of that kind, without the piece that left or joined the hand.
    pub others_in_hand: u8,
}

impl Board {
    /// Plays a move, which must be legal.
    #[inline(always)]
    pub fn play(&mut self, mv: Move) -> Change {
        let (us, to) = (self.side, mv.to());
        let mut change = Change { mv, moved: self.moved_piece(mv), captured: None, others_in_hand: 0 };
        match mv.origin() {
            Origin::Hand(kind) => {
                self.hands[us].remove(kind);
                self.hand_key = self.hand_key.wrapping_sub(keys::in_hand(us, kind));
                change.others_in_hand = self.hands[us].count(kind);
            }
            Origin::Board(from) => {
                self.toggle(change.moved, from);
                self.squares[from] = None;
                if let Some(captured) = self.squares[to] {
                    let kind = captured.kind().unpromoted();
                    change.captured = Some(captured);
                    change.others_in_hand = self.hands[us].count(kind);
                    self.toggle(captured, to);
                    self.give(us, kind);
                }
            }
        }
        let landed = change.moved.promoted_if(mv.is_promotion());
        self.put(landed, to);
        self.pass();

        self.scan_sliders(us);
        self.checkers = self.scan_sliders(!us);
        if self.kings[!us].is_some_and(|king| attacks::steps(landed, to).contains(king)) {
            self.checkers |= Bitboard::single(to);
        }
        change
    }

    /// The board after a legal move.
    #[inline(always)]
    #[must_use]
    pub fn after(&self, mv: Move) -> Self {
        let mut next = self.copy_for_move();
        next.play(mv);
        next
    }

    /// A copy that is whole only once a move is played on it. A whole copy would cost a call to `memcpy`.
    #[inline(always)]
    #[must_use]
    pub(crate) fn copy_for_move(&self) -> Self {
        Self { checkers: Bitboard::EMPTY, blockers: [Bitboard::EMPTY; 2], ..*self }
    }

    /// Hands the turn over without moving. The side to move must not be in check.
    #[inline(always)]
    pub fn pass(&mut self) {
        self.side = !self.side;
        self.board_key ^= keys::WHITE_TO_MOVE;
    }

    #[inline(always)]
    pub(super) fn put(&mut self, piece: Piece, square: Square) {
        self.toggle(piece, square);
        self.squares[square] = Some(piece);
        if piece.kind() == PieceKind::King {
            self.kings[piece.color()] = Some(square);
        }
    }

    #[inline(always)]
    pub(super) fn give(&mut self, color: Color, kind: PieceKind) {
        self.hands[color].add(kind);
        self.hand_key = self.hand_key.wrapping_add(keys::in_hand(color, kind));
    }

    #[inline(always)]
    fn toggle(&mut self, piece: Piece, square: Square) {
        use Group::*;
        const GROUPS: [Group; PieceKind::COUNT] = [
            Pawns, Lances, Knights, Silvers, Bishops, Rooks, Golds, Crowned, Golds, Golds, Golds, Golds, Bishops, Rooks,
        ];
        let bit = Bitboard::single(square);
        self.groups[GROUPS[piece.kind()] as usize] ^= bit;
        self.groups[Crowned as usize] ^= if piece.kind() >= PieceKind::Horse { bit } else { Bitboard::EMPTY };
        self.colors[piece.color()] ^= bit;
        self.board_key ^= keys::on_square(piece, square);
    }

    /// Records the blockers of `color`'s king, and returns the sliders that check it.
    #[inline(always)]
    pub(super) fn scan_sliders(&mut self, color: Color) -> Bitboard {
        let Some(king) = self.kings[color] else { return Bitboard::EMPTY };
        let lines = attacks::snipers(king);
        let snipers = (lines.lances[!color] & self.group(Group::Lances))
            | (lines.bishops & self.group(Group::Bishops))
            | (lines.rooks & self.group(Group::Rooks));
        let (mut checkers, mut blockers) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for sniper in snipers & self.colors[!color] {
            let shield = attacks::between(king, sniper) & self.occupied();
            checkers |= if shield.is_empty() { Bitboard::single(sniper) } else { Bitboard::EMPTY };
            blockers |= if shield.has_several() { Bitboard::EMPTY } else { shield };
        }
        self.blockers[color] = blockers;
        checkers
    }
}
