//! Mate in one (mate1ply), quick but incomplete.
//!
//! Cheap tests pick out the few moves that could mate, and each of those is then played out, so a move that it
//! returns always mates. It tries checks from next to the king and by knights, and misses most others.

use crate::attacks;
use crate::board::{Board, Group};
use crate::types::{Bitboard, Color, Move, PieceKind, PieceKind::*, Square};

/// The side to move must not be in check.
#[inline(always)]
pub fn mate_in_one(board: &Board) -> Option<Move> {
    debug_assert!(!board.in_check());
    let us = board.side_to_move();
    let king = board.king(!us)?;
    let (ring, attacked) = (attacks::king(king), board.ring_attacks(us, king));
    let escapes = ring & !board.pieces(!us) & !attacked;
    let finder = MateFinder { board, us, king, to_cover: escapes | Bitboard::single(king) };

    for to in attacked & !board.pieces(us) {
        // Quick reject: even a chess queen on `to` would leave the king an escape.
        let lines = attacks::snipers(to);
        if finder.is_covered(attacks::king(to) | lines.bishops | lines.rooks, to)
            && !board.can_capture_checker(to, king)
            && let Some(mv) = finder.contact_mate(to)
        {
            return Some(mv);
        }
    }
    if escapes.is_empty() { finder.knight_mate() } else { None }
}

struct MateFinder<'a> {
    board: &'a Board,
    us: Color,
    king: Square,
    /// The king and its escape squares. The mating piece must attack them all.
    to_cover: Bitboard,
}

impl MateFinder<'_> {
    #[inline(always)]
    fn is_covered(&self, attacks: Bitboard, from: Square) -> bool {
        (self.to_cover & !(attacks | Bitboard::single(from))).is_empty()
    }

    /// Whether a piece on `to` would cover everything, if nothing blocked it.
    #[inline(always)]
    fn would_cover(&self, kind: PieceKind, to: Square) -> bool {
        let lines = attacks::snipers(to);
        let slides = match kind {
            Lance => lines.lances[!self.us],
            Bishop | Horse => lines.bishops,
            Rook | Dragon => lines.rooks,
            _ => Bitboard::EMPTY,
        };
        self.is_covered(slides | attacks::steps_of_kind(self.us, kind, to), to)
    }

    #[inline(always)]
    fn contact_mate(&self, to: Square) -> Option<Move> {
        let board = self.board;
        if board.piece_at(to).is_none() {
            for kind in [Gold, Silver, Rook, Bishop, Lance] {
                if board.hand(self.us).has(kind)
                    && self.would_cover(kind, to)
                    && let Some(mv) = Move::drop(kind, to).filter(|&mv| board.mates(mv))
                {
                    return Some(mv);
                }
            }
        }
        for from in board.attackers(self.us, to, board.occupied()) {
            let piece = board.occupant(from);
            let may_promote =
                ((Bitboard::single(from) | Bitboard::single(to)) & Bitboard::promotion_zone(self.us)).any();
            for promote in [true, false] {
                let vacated = Bitboard::single(from);
                if (may_promote || !promote)
                    && self.would_cover(piece.promoted_if(promote).kind(), to)
                    && (board.attackers(self.us, to, board.occupied() ^ vacated) & !vacated).any()
                    && let Some(mv) = self.mating(Move::new(from, to, promote))
                {
                    return Some(mv);
                }
            }
        }
        None
    }

    #[inline(always)]
    fn knight_mate(&self) -> Option<Move> {
        let (board, jumps) = (self.board, |square| attacks::steps_of_kind(!self.us, Knight, square));
        let knights = board.group(Group::Knights) & board.pieces(self.us);
        for to in jumps(self.king) & !board.pieces(self.us) {
            let can_drop = board.hand(self.us).has(Knight) && board.piece_at(to).is_none();
            let jumpers = jumps(to) & knights;
            if (can_drop || jumpers.any()) && !board.can_capture_checker(to, self.king) {
                let drop = Move::drop(Knight, to).filter(|_| can_drop);
                let mut moves = [drop].into_iter().chain(jumpers.into_iter().map(|from| Move::new(from, to, false)));
                if let Some(mv) = moves.find_map(|mv| self.mating(mv)) {
                    return Some(mv);
                }
            }
        }
        None
    }

    #[cold]
    fn mating(&self, mv: Option<Move>) -> Option<Move> {
        mv.filter(|&mv| self.board.is_legal(mv) && self.board.mates(mv))
    }
}
