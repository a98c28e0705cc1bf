//! Legality checks for moves that did not come from a generator, such as table moves and users' input.

use super::Board;
use crate::attacks;
use crate::messages::{Message, message};
use crate::types::{Bitboard, Move, Origin, PieceKind, Square};

/// A move that the rules forbid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{mv} is illegal: {violation}")]
#[non_exhaustive]
pub struct IllegalMove {
    pub mv: Move,
    pub violation: Violation,
}

/// The rule that a move breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("{}", Message::from(*self))]
pub enum Violation {
    NoPiece,
    NotInHand,
    Unreachable,
    Occupied,
    CannotPromote,
    DeadPiece,
    TwoPawns,
    PawnDropMate,
    KingInCheck,
}

impl From<Violation> for Message {
    fn from(violation: Violation) -> Self {
        match violation {
            Violation::NoPiece => message!("violation-no-piece"),
            Violation::NotInHand => message!("violation-not-in-hand"),
            Violation::Unreachable => message!("violation-unreachable"),
            Violation::Occupied => message!("violation-occupied"),
            Violation::CannotPromote => message!("violation-cannot-promote"),
            Violation::DeadPiece => message!("violation-dead-piece"),
            Violation::TwoPawns => message!("violation-two-pawns"),
            Violation::PawnDropMate => message!("violation-pawn-drop-mate"),
            Violation::KingInCheck => message!("violation-king-in-check"),
        }
    }
}

#[inline(always)]
fn require(holds: bool, otherwise: Violation) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Board {
    #[inline(always)]
    pub fn is_legal(&self, mv: Move) -> bool {
        self.validate(mv).is_ok()
    }

    /// The move that 16 untrusted bits stand for, if it is legal here. The shared table can return any bits.
    #[inline(always)]
    pub fn legal_move_from_bits(&self, bits: u16) -> Option<Move> {
        let mv = Move::from_bits(bits)?;
        self.is_legal(mv).then_some(mv)
    }

    /// Accepts exactly the moves that [`legal_moves`](Self::legal_moves) lists.
    #[inline(always)]
    pub fn validate(&self, mv: Move) -> Result<(), Violation> {
        match mv.origin() {
            Origin::Board(from) => self.validate_board_move(from, mv.to(), mv.is_promotion()),
            Origin::Hand(kind) => self.validate_drop(kind, mv.to()),
        }
    }

    #[inline(always)]
    fn validate_board_move(&self, from: Square, to: Square, promote: bool) -> Result<(), Violation> {
        let us = self.side;
        let piece = self.squares[from].filter(|piece| piece.color() == us).ok_or(Violation::NoPiece)?;
        require(attacks::reaches(piece, from, to, self.occupied()), Violation::Unreachable)?;
        require(!self.colors[us].contains(to), Violation::Occupied)?;
        if promote {
            let in_zone = (Bitboard::single(from) | Bitboard::single(to)) & Bitboard::promotion_zone(us);
            require(piece.kind().promoted().is_some() && in_zone.any(), Violation::CannotPromote)?;
        } else {
            require(Self::playable_squares(us, piece.kind()).contains(to), Violation::DeadPiece)?;
        }
        let is_safe = match self.king(us) {
            None => true,
            Some(king) if king == from => self.attackers(!us, to, self.occupied() ^ Bitboard::single(from)).is_empty(),
            Some(king) => {
                self.evasion_targets().contains(to)
                    && (!self.pinned(us).contains(from) || attacks::ray(king, from).contains(to))
            }
        };
        require(is_safe, Violation::KingInCheck)
    }

    #[inline(always)]
    fn validate_drop(&self, kind: PieceKind, to: Square) -> Result<(), Violation> {
        let us = self.side;
        require(self.hands[us].has(kind), Violation::NotInHand)?;
        require(self.squares[to].is_none(), Violation::Occupied)?;
        require(Self::playable_squares(us, kind).contains(to), Violation::DeadPiece)?;
        require(self.evasion_targets().contains(to), Violation::KingInCheck)?;
        if kind == PieceKind::Pawn {
            require(self.pawnless_files(us).contains(to), Violation::TwoPawns)?;
            if let Some(king) = self.king(!us)
                && attacks::steps_of_kind(us, kind, to).contains(king)
            {
                require(!self.pawn_drop_mates(to, king), Violation::PawnDropMate)?;
            }
        }
        Ok(())
    }
}
