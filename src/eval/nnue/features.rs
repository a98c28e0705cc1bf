//! Which rows of the transformer a position switches on. The numbering is YaneuraOu's.

use crate::board::Board;
use crate::types::{Color, Piece, PieceKind, Square};

/// How pieces map to rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureSet {
    /// Every piece but the kings, with a set of rows for each square of the viewer's king.
    HalfKp,
    /// Every piece, kings included.
    Kp,
}

/// The numbers of the pieces other than kings. Number 0 stands for a piece that is out of play.
const PIECE_NUMBERS: usize = 1548;

/// The first number of each kind: the viewer's own, then the enemy's.
const ON_BOARD: [[u16; 2]; PieceKind::COUNT] = {
    let (gold, king) = ([738, 819], [1548, 1629]);
    let (bishop, horse, rook, dragon) = ([900, 981], [1062, 1143], [1224, 1305], [1386, 1467]);
    [[90, 171], [252, 333], [414, 495], [576, 657], bishop, rook, gold, king, gold, gold, gold, gold, horse, dragon]
};
const IN_HAND: [[u16; 2]; 8] = [[1, 20], [39, 44], [49, 54], [59, 64], [79, 82], [85, 88], [69, 74], [0, 0]];

impl FeatureSet {
    pub const ALL: [Self; 2] = [Self::HalfKp, Self::Kp];

    pub fn rows(self) -> usize {
        match self {
            Self::HalfKp => Square::COUNT * PIECE_NUMBERS,
            Self::Kp => PIECE_NUMBERS + 2 * Square::COUNT,
        }
    }

    /// How many sets of rows the viewer's king chooses between.
    pub(super) fn buckets(self) -> usize {
        match self {
            Self::HalfKp => Square::COUNT,
            Self::Kp => 1,
        }
    }

    #[inline(always)]
    pub(super) fn view(self, board: &Board, viewer: Color) -> View {
        // The format leaves a missing king undefined. Here it stands at home.
        const HOME: usize = 44;
        let (bucket, pieces) = match self {
            Self::HalfKp => (board.king(viewer).map_or(HOME, |king| king.seen_by(viewer).index()), PIECE_NUMBERS),
            Self::Kp => (0, self.rows()),
        };
        View { viewer, bucket, pieces, blank: self.rows() }
    }
}

/// One side's numbering, while its king stays in one bucket.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub viewer: Color,
    pub bucket: usize,
    /// The rows in a bucket.
    pieces: usize,
    /// A row of zeros after the network's own, for what has no feature.
    blank: usize,
}

impl View {
    #[inline(always)]
    pub fn on_board(self, piece: Piece, square: Square) -> usize {
        let first = ON_BOARD[piece.kind()][usize::from(piece.color() != self.viewer)];
        let number = usize::from(first) + square.seen_by(self.viewer).index();
        if number < self.pieces { self.row(number) } else { self.blank }
    }

    /// The piece that `owner` holds on top of `others` of that kind. One more than a set has gets no feature.
    #[inline(always)]
    pub fn in_hand(self, owner: Color, kind: PieceKind, others: u8) -> usize {
        let first = IN_HAND[kind.unpromoted().index()][usize::from(owner != self.viewer)];
        if others < kind.in_set() { self.row(usize::from(first) + usize::from(others)) } else { self.blank }
    }

    /// The row that is added once for each piece that is out of play.
    #[inline(always)]
    pub fn absent(self) -> usize {
        self.row(0)
    }

    #[inline(always)]
    fn row(self, number: usize) -> usize {
        self.bucket * PIECE_NUMBERS + number
    }
}

/// How many of the 38 pieces other than kings are out of play. No move changes it.
pub(super) fn absent_pieces(board: &Board) -> usize {
    let setup = board.to_setup();
    38_usize.saturating_sub(PieceKind::IN_HAND.into_iter().map(|kind| setup.count(kind)).sum())
}
