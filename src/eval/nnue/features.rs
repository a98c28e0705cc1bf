//! Input features. A feature's index is its row in the feature transformer, and follows YaneuraOu's BonaPiece
//! numbering.

use std::array::from_fn;

use crate::board::{Board, DirtyPiece};
use crate::types::{Color, Origin, Piece, PieceKind, Square};

/// A feature set, named as in YaneuraOu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureSet {
    /// Every piece but the kings, with a king bucket for each square of the perspective's own king.
    HalfKp,
    /// Every piece, kings included.
    Kp,
    /// As `HalfKp`, kings included.
    HalfKa1,
    /// The same, with both kings merged into one plane.
    HalfKa2,
    /// As `HalfKa1`, mirrored horizontally while the own king is on files 6 to 9.
    HalfKaHm1,
    /// As `HalfKa2`, mirrored likewise.
    HalfKaHm2,
    /// As `Kp`, but a file has a third plane that both kings share. Loading adds that to the other two.
    Ka2,
    /// As `HalfKp`, mirrored like `HalfKaHm1`.
    HalfKpVm,
    /// Nine planes of `HalfKp`, for a piece that each side attacks not at all, once, or more often.
    HalfKpE9,
}

/// YaneuraOu's `fe_end`: the count of BonaPieces other than kings. BonaPiece 0 is a piece that is out of play.
pub const FE_END: usize = 1548;

/// The first BonaPiece of each piece, by perspective.
type BonaPieceBases = [[u16; Piece::COUNT]; 2];

/// From each kind's two: the friend's, then the enemy's. Promoted kinds that are not listed are as the unpromoted.
const fn bases(by_kind: &[[u16; 2]]) -> BonaPieceBases {
    let mut bases = [[0; Piece::COUNT]; 2];
    let mut piece = 0;
    while piece < Piece::COUNT {
        let kind = by_kind[piece / 2 % by_kind.len()];
        (bases[0][piece], bases[1][piece]) = (kind[piece % 2], kind[1 - piece % 2]);
        piece += 1;
    }
    bases
}

const fn on_board(king: [u16; 2]) -> BonaPieceBases {
    let (gold, bishop, horse, rook, dragon) = ([738, 819], [900, 981], [1062, 1143], [1224, 1305], [1386, 1467]);
    bases(&[
        [90, 171],
        [252, 333],
        [414, 495],
        [576, 657],
        bishop,
        rook,
        gold,
        king,
        gold,
        gold,
        gold,
        gold,
        horse,
        dragon,
    ])
}

/// With a plane for each king, then with the kings merged.
static ON_BOARD: [BonaPieceBases; 2] = [on_board([1548, 1629]), on_board([1548, 1548])];
static IN_HAND: BonaPieceBases = bases(&[[1, 20], [39, 44], [49, 54], [59, 64], [79, 82], [85, 88], [69, 74], [0, 0]]);

/// Each square oriented for a perspective, plain and then mirrored.
static ORIENT: [[[u8; Square::COUNT]; 2]; 2] = {
    let mut orient = [[[0; Square::COUNT]; 2]; 2];
    let mut square = 0;
    while square < Square::COUNT {
        let (plain, mirrored) = (square as u8, (72 - square / 9 * 9 + square % 9) as u8);
        (orient[0][0][square], orient[0][1][square]) = (plain, mirrored);
        (orient[1][0][square], orient[1][1][square]) = (80 - plain, 80 - mirrored);
        square += 1;
    }
    orient
};

/// The squares of files 1 to 5.
const HALF_BOARD: usize = 45;

impl FeatureSet {
    pub const ALL: [Self; 9] = [
        Self::HalfKp,
        Self::Kp,
        Self::HalfKa1,
        Self::HalfKa2,
        Self::HalfKaHm1,
        Self::HalfKaHm2,
        Self::Ka2,
        Self::HalfKpVm,
        Self::HalfKpE9,
    ];

    /// As in the names of YaneuraOu's architectures.
    pub fn name(self) -> &'static str {
        ["halfkp", "kp", "halfka1", "halfka2", "halfkahm1", "halfkahm2", "ka2", "halfkpvm", "halfkpe9"][self as usize]
    }

    /// Its part of the hashes in a classic file.
    pub(super) fn hash(self) -> u32 {
        match self {
            Self::HalfKp | Self::HalfKpE9 => 0x5D69_D5B8,
            Self::Kp => 0x3F57_17FF,
            Self::HalfKa1 => 0x5F13_4CB8,
            Self::HalfKa2 => 0x5F23_4CB8,
            Self::HalfKaHm1 => 0x7F13_4CB8,
            Self::HalfKaHm2 => 0x7F23_4CB8,
            Self::Ka2 => 0x97D5_765E,
            Self::HalfKpVm => 0x0B6B_1D9A,
        }
    }

    /// The count of input features.
    #[inline(always)]
    pub const fn rows(self) -> usize {
        self.king_buckets() * self.bucket_rows() * if matches!(self, Self::HalfKpE9) { 9 } else { 1 }
    }

    /// No two sets have the same count.
    pub(super) fn with_rows(rows: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|features| features.rows() == rows)
    }

    /// The count of king buckets.
    #[inline(always)]
    const fn king_buckets(self) -> usize {
        const BUCKETS: [usize; 9] = [81, 1, 81, 81, HALF_BOARD, HALF_BOARD, 1, HALF_BOARD, 81];
        BUCKETS[self as usize]
    }

    #[inline(always)]
    const fn bucket_rows(self) -> usize {
        const KING_PLANES: [usize; 9] = [0, 2, 2, 1, 2, 1, 3, 0, 0];
        FE_END + Square::COUNT * KING_PLANES[self as usize]
    }

    /// Whether a move of the own king changes every feature, and so needs an accumulator refresh.
    #[inline(always)]
    pub(super) fn has_king_buckets(self) -> bool {
        self.king_buckets() > 1
    }

    #[inline(always)]
    pub fn indexer(self, board: &Board, perspective: Color) -> FeatureIndexer {
        self.indexer_for(board.king(perspective), perspective)
    }

    #[inline(always)]
    fn indexer_for(self, king: Option<Square>, perspective: Color) -> FeatureIndexer {
        let king = if self.has_king_buckets() { oriented(king, perspective).index() } else { 0 };
        let orient = &ORIENT[perspective][usize::from(king >= self.king_buckets())];
        let bucket = if king < self.king_buckets() { king } else { usize::from(ORIENT[0][1][king]) };
        let bases = &ON_BOARD[usize::from(self.bucket_rows() == FE_END + Square::COUNT)][perspective];
        let (rows, zero_row) = (self.bucket_rows() as u32, self.rows() as u32);
        FeatureIndexer { perspective, king: king as u8, orient, bases, start: bucket as u32 * rows, rows, zero_row }
    }
}

/// A king's square from its owner's perspective.
#[inline(always)]
pub(super) fn oriented_king(board: &Board, owner: Color) -> Square {
    oriented(board.king(owner), owner)
}

/// The formats leave a missing king undefined. Here it stands at home.
#[inline(always)]
fn oriented(king: Option<Square>, owner: Color) -> Square {
    king.map_or(const { Square::new(5, 9).unwrap() }, |king| king.relative_to(owner))
}

/// A feature set's indexers, made once: by perspective, and by its king's square or absence.
#[derive(Clone)]
pub(super) struct Indexers(Box<[[FeatureIndexer; Square::COUNT + 1]; 2]>);

impl Indexers {
    pub fn new(features: FeatureSet) -> Self {
        Self(Box::new(Color::ALL.map(|side| from_fn(|king| features.indexer_for(Square::from_index(king), side)))))
    }

    #[inline(always)]
    pub fn get(&self, board: &Board, perspective: Color) -> &FeatureIndexer {
        &self.0[perspective][board.king_index(perspective)]
    }
}

/// Computes feature indexes for one perspective, while its king stays on one square.
#[derive(Clone, Copy)]
pub struct FeatureIndexer {
    pub(super) perspective: Color,
    /// The index of that square, or zero if the features do not depend on it.
    pub(super) king: u8,
    orient: &'static [u8; Square::COUNT],
    bases: &'static [u16; Piece::COUNT],
    /// The king bucket's first feature, and how many it has.
    start: u32,
    rows: u32,
    /// A row of zeros after the network's own, for what has no feature.
    zero_row: u32,
}

/// The feature that a dirty piece adds, and the one that it removes.
#[derive(Clone, Copy)]
pub(super) struct FeatureDelta {
    pub added: usize,
    pub removed: usize,
}

impl FeatureIndexer {
    #[inline(always)]
    pub fn on_board(&self, piece: Piece, square: Square) -> usize {
        let bona_piece = u32::from(self.bases[piece]) + u32::from(self.orient[square]);
        (if bona_piece < self.rows { self.start + bona_piece } else { self.zero_row }) as usize
    }

    /// As [`on_board`](Self::on_board), in one of HalfKPE9's planes.
    #[inline(always)]
    pub(super) fn in_plane(&self, piece: Piece, square: Square, plane: usize) -> usize {
        let row = self.on_board(piece, square);
        if row == self.zero_row as usize { row } else { row + plane * FeatureSet::HalfKp.rows() }
    }

    /// The piece that `owner` holds on top of `others` of that kind. Pieces beyond a full set map to the zero row.
    #[inline(always)]
    pub fn in_hand(&self, owner: Color, kind: PieceKind, others: u8) -> usize {
        let bona_piece = u32::from(IN_HAND[self.perspective][Piece::new(owner, kind)]) + u32::from(others);
        (if others < kind.in_set() { self.start + bona_piece } else { self.zero_row }) as usize
    }

    /// The feature that is active once for each piece that is out of play.
    #[inline(always)]
    pub fn absent(&self) -> usize {
        self.start as usize
    }

    /// For the piece that moved, and for any that it captured.
    #[inline(always)]
    pub(super) fn deltas(&self, change: DirtyPiece) -> (FeatureDelta, Option<FeatureDelta>) {
        let DirtyPiece { mv, moved, captured, others_in_hand } = change;
        let added = self.on_board(moved.promoted_if(mv.is_promotion()), mv.to());
        let removed = match mv.origin() {
            Origin::Board(square) => self.on_board(moved, square),
            Origin::Hand(kind) => self.in_hand(moved.color(), kind, others_in_hand),
        };
        let Some(victim) = captured else { return (FeatureDelta { added, removed }, None) };
        let held = self.in_hand(moved.color(), victim.kind(), others_in_hand);
        (FeatureDelta { added, removed }, Some(FeatureDelta { added: held, removed: self.on_board(victim, mv.to()) }))
    }
}

/// How many of the 38 pieces other than kings are out of play. No move changes it.
pub fn absent_pieces(board: &Board) -> usize {
    let placed = board.occupied().len() as usize - Color::ALL.into_iter().filter_map(|c| board.king(c)).count();
    let held = Color::ALL.into_iter().flat_map(|color| board.hand(color).iter()).map(|(_, count)| usize::from(count));
    38_usize.saturating_sub(placed + held.sum::<usize>())
}
