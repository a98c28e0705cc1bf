//! Making moves.

use super::{Board, Group, zobrist};
use crate::attacks;
use crate::types::{Bitboard, Color, Move, Origin, Piece, PieceKind, Square};

/// The dirty pieces of a move, for incremental evaluation.
#[derive(Clone, Copy, Debug)]
pub struct DirtyPiece {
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
    pub fn play(&mut self, mv: Move) -> DirtyPiece {
        let (us, to) = (self.side, mv.to());
        let mut change = DirtyPiece { mv, moved: self.moved_piece(mv), captured: None, others_in_hand: 0 };
        match mv.origin() {
            Origin::Hand(kind) => {
                self.hands[us].remove(kind);
                self.hand_key = self.hand_key.wrapping_sub(zobrist::in_hand(us, kind));
                change.others_in_hand = self.hands[us].count(kind);
            }
            Origin::Board(from) => {
                self.xor_piece(change.moved, from);
                self.squares[from] = None;
                if let Some(captured) = self.squares[to] {
                    let kind = captured.kind().unpromoted();
                    change.captured = Some(captured);
                    change.others_in_hand = self.hands[us].count(kind);
                    self.xor_piece(captured, to);
                    self.add_to_hand(us, kind);
                }
            }
        }
        let landed = change.moved.promoted_if(mv.is_promotion());
        self.put_piece(landed, to);
        self.make_null_move();

        self.update_slider_blockers(us);
        self.checkers = self.update_slider_blockers(!us);
        if self.king(!us).is_some_and(|king| attacks::steps(landed, to).contains(king)) {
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

    /// For copy-make: it leaves out the check information, which `play` sets, and so saves a call to `memcpy`.
    #[inline(always)]
    #[must_use]
    pub(crate) fn copy_for_move(&self) -> Self {
        Self { checkers: Bitboard::EMPTY, blockers: [Bitboard::EMPTY; 2], ..*self }
    }

    /// Makes a null move. The side to move must not be in check.
    #[inline(always)]
    pub fn make_null_move(&mut self) {
        self.side = !self.side;
        self.board_key ^= zobrist::WHITE_TO_MOVE;
    }

    #[inline(always)]
    pub(super) fn put_piece(&mut self, piece: Piece, square: Square) {
        self.xor_piece(piece, square);
        self.squares[square] = Some(piece);
        if piece.kind() == PieceKind::King {
            self.kings[piece.color()] = square.index() as u32;
        }
    }

    #[inline(always)]
    pub(super) fn add_to_hand(&mut self, color: Color, kind: PieceKind) {
        self.hands[color].add(kind);
        self.hand_key = self.hand_key.wrapping_add(zobrist::in_hand(color, kind));
    }

    #[inline(always)]
    fn xor_piece(&mut self, piece: Piece, square: Square) {
        use Group::*;
        const GROUPS: [Group; PieceKind::COUNT] =
            [Pawns, Lances, Knights, Silvers, Bishops, Rooks, Golds, Hdk, Golds, Golds, Golds, Golds, Bishops, Rooks];
        let bit = Bitboard::single(square);
        self.groups[GROUPS[piece.kind()] as usize] ^= bit;
        self.groups[Hdk as usize] ^= if piece.kind() >= PieceKind::Horse { bit } else { Bitboard::EMPTY };
        self.colors[piece.color()] ^= bit;
        self.board_key ^= zobrist::on_square(piece, square);
    }

    /// Records the blockers of `color`'s king, and returns the sliders that check it.
    #[inline(always)]
    pub(super) fn update_slider_blockers(&mut self, color: Color) -> Bitboard {
        let Some(king) = self.king(color) else { return Bitboard::EMPTY };
        let lines = attacks::snipers(king);
        let snipers = (lines.lances[!color] & self.group(Group::Lances))
            | (lines.bishops & self.group(Group::Bishops))
            | (lines.rooks & self.group(Group::Rooks));
        let (mut checkers, mut blockers) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for sniper in snipers & self.colors[!color] {
            let between = attacks::between(king, sniper) & self.occupied();
            checkers |= if between.is_empty() { Bitboard::single(sniper) } else { Bitboard::EMPTY };
            blockers |= if between.has_several() { Bitboard::EMPTY } else { between };
        }
        self.blockers[color] = blockers;
        checkers
    }
}
