//! The mailbox: the piece on each square.

use std::ops::{Index, IndexMut};

use crate::types::{Color, Move, Piece, PieceKind, Square};

/// After the squares come Black's pieces of each kind that can be dropped, so that any move's origin indexes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mailbox([Option<Piece>; Move::ORIGINS]);

impl Mailbox {
    pub const EMPTY: Self = {
        let mut pieces = [None; Move::ORIGINS];
        let mut origin = Square::COUNT;
        while origin < Move::ORIGINS {
            pieces[origin] = Some(Piece::new(Color::Black, PieceKind::ALL[origin - Square::COUNT]));
            origin += 1;
        }
        Self(pieces)
    };

    /// The piece that a legal move of `mover` moves or drops.
    #[inline(always)]
    pub fn moved_piece(&self, mv: Move, mover: Color) -> Piece {
        self.0[mv.origin_index()].expect("the origin is occupied").made_white_if(mover == Color::White)
    }

    pub fn by_square(&self) -> [Option<Piece>; Square::COUNT] {
        *self.0.first_chunk().expect("the squares come first")
    }
}

impl Index<Square> for Mailbox {
    type Output = Option<Piece>;

    #[inline(always)]
    fn index(&self, square: Square) -> &Option<Piece> {
        &self.0[square.index()]
    }
}

impl IndexMut<Square> for Mailbox {
    #[inline(always)]
    fn index_mut(&mut self, square: Square) -> &mut Option<Piece> {
        &mut self.0[square.index()]
    }
}
