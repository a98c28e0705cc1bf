//! The board representation: bitboards, a mailbox, the hands and the check information.

use super::mailbox::Mailbox;
use crate::types::{Bitboard, Color, Hand, Move, Piece, PieceKind, Square};

/// Pieces grouped by how they attack. A horse is in `Bishops` and `Hdk`, a dragon in `Rooks` and `Hdk`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Pawns,
    Lances,
    Knights,
    Silvers,
    Bishops,
    Rooks,
    /// Golds, and the promoted pieces that move like them.
    Golds,
    /// Horses, dragons and kings: the pieces that attack all their neighbours.
    Hdk,
}

impl Group {
    pub const ALL: [Self; 8] =
        [Self::Pawns, Self::Lances, Self::Knights, Self::Silvers, Self::Bishops, Self::Rooks, Self::Golds, Self::Hdk];
}

/// The pieces, the hands and the side to move. The side that has just moved is never in check.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Board {
    pub(super) groups: [Bitboard; 8],
    pub(super) colors: [Bitboard; 2],
    pub(super) board_key: u64,
    pub(super) hand_key: u64,
    pub(super) hands: [Hand; 2],
    pub(super) squares: Mailbox,
    /// Each king's square index, or [`NO_KING`]. Were they bytes, the compiler would load four at once, and have
    /// to wait for the store of `side`.
    pub(super) kings: [u32; 2],
    pub(super) side: Color,
    pub(super) checkers: Bitboard,
    /// The blockers for each king: the pieces of either colour that alone stand between it and an enemy slider.
    pub(super) blockers: [Bitboard; 2],
}

const _: () = assert!(size_of::<Board>() == 352);

const NO_KING: u32 = Square::COUNT as u32;

impl Board {
    /// No pieces at all, with Black to move.
    pub const EMPTY: Self = Self {
        groups: [Bitboard::EMPTY; 8],
        colors: [Bitboard::EMPTY; 2],
        checkers: Bitboard::EMPTY,
        blockers: [Bitboard::EMPTY; 2],
        board_key: 0,
        hand_key: 0,
        hands: [Hand::EMPTY; 2],
        squares: Mailbox::EMPTY,
        kings: [NO_KING; 2],
        side: Color::Black,
    };

    #[inline(always)]
    pub fn side_to_move(&self) -> Color {
        self.side
    }

    #[inline(always)]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.squares[square]
    }

    #[inline(always)]
    pub fn hand(&self, color: Color) -> Hand {
        self.hands[color]
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Option<Square> {
        Square::from_index(self.kings[color] as usize)
    }

    /// For tables by king: the index of its square, or 81 if there is none.
    #[inline(always)]
    pub(crate) fn king_index(&self, color: Color) -> usize {
        self.kings[color].min(NO_KING) as usize
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.colors[0] | self.colors[1]
    }

    #[inline(always)]
    pub fn pieces(&self, color: Color) -> Bitboard {
        self.colors[color]
    }

    /// The pieces of a group, of both colours.
    #[inline(always)]
    pub fn group(&self, group: Group) -> Bitboard {
        self.groups[group as usize]
    }

    /// Every piece on the board, with its square.
    pub fn placed(&self) -> impl Iterator<Item = (Square, Piece)> {
        self.occupied().into_iter().map(|square| (square, self.occupant(square)))
    }

    /// The pieces that check the side to move.
    #[inline(always)]
    pub fn checkers(&self) -> Bitboard {
        self.checkers
    }

    #[inline(always)]
    pub fn in_check(&self) -> bool {
        self.checkers.any()
    }

    /// The pieces of `color` that shield its king from a slider.
    #[inline(always)]
    pub fn pinned(&self, color: Color) -> Bitboard {
        self.blockers[color] & self.colors[color]
    }

    /// The piece that a legal move moves, before any promotion.
    #[inline(always)]
    pub fn moved_piece(&self, mv: Move) -> Piece {
        self.squares.moved_piece(mv, self.side)
    }

    /// The piece that stands on the destination after a legal move.
    #[inline(always)]
    pub fn landing_piece(&self, mv: Move) -> Piece {
        self.moved_piece(mv).promoted_if(mv.is_promotion())
    }

    #[inline(always)]
    pub fn is_capture(&self, mv: Move) -> bool {
        self.squares[mv.to()].is_some()
    }

    /// The piece on a square that is known to hold one.
    #[inline(always)]
    pub(crate) fn occupant(&self, square: Square) -> Piece {
        self.squares[square].expect("the square is occupied")
    }

    /// Where a piece of this kind may stand: anywhere that leaves it a move.
    #[inline(always)]
    pub(super) fn playable_squares(color: Color, kind: PieceKind) -> Bitboard {
        const DEAD_RANKS: [u8; PieceKind::COUNT] = [1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
        !Bitboard::far_ranks(color, usize::from(DEAD_RANKS[kind] & 3))
    }
}

impl std::fmt::Debug for Board {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.to_sfen(1))
    }
}
