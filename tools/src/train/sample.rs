//! Packed training samples, and their active features.

use std::sync::LazyLock;

use idaten::unstable::{Board, FE_END, FULL_SET, FeatureIndexer as EngineIndexer, FeatureSet, Weights, absent_pieces};
use idaten::{Color, Piece, PieceKind, Square};

use super::Architecture;

/// The sigmoid's scale: the evaluation at which the odds of winning are e to one.
pub const EVAL_SCALE: f32 = 600.0;

/// Uses `libm`, since the system's `exp` may differ between machines.
pub fn win_probability(value: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-value / EVAL_SCALE))
}

/// A weight of one, in a sample's fixed point.
const FULL_WEIGHT: u8 = 64;

/// A position in one cache line, as BonaPiece indices from the side to move's perspective.
#[derive(Clone, Copy)]
pub struct Sample {
    /// The 38 pieces other than the kings have 12 bits each.
    low_bytes: [u8; 38],
    high_nibbles: [u8; 19],
    /// Its own king and the enemy's, counted from `FE_END`.
    kings: [u8; 2],
    weight: u8,
    /// The target win probability.
    pub target: f32,
}

const _: () = assert!(size_of::<Sample>() == 64);

impl Sample {
    /// The board must have both kings and no more pieces than a set.
    pub fn new(board: &Board, target: f32) -> Self {
        let us = board.side_to_move();
        let mut sample = Self { low_bytes: [0; _], high_nibbles: [0; _], kings: [0; _], weight: FULL_WEIGHT, target };
        let (view, mut slot) = (FeatureSet::Kp.indexer(board, us), absent_pieces(board));
        let mut set = |slot: usize, bona_piece: usize| {
            sample.low_bytes[slot] = bona_piece as u8;
            sample.high_nibbles[slot % 19] |= ((bona_piece >> 8) as u8) << (slot / 19 * 4);
        };
        for (square, piece) in board.placed() {
            if piece.kind() == PieceKind::King {
                sample.kings[usize::from(piece.color() != us)] = (view.on_board(piece, square) - FE_END) as u8;
            } else {
                set(slot, view.on_board(piece, square));
                slot += 1;
            }
        }
        for owner in Color::ALL {
            for (kind, count) in board.hand(owner).iter() {
                (0..count).for_each(|others| set(slot + usize::from(others), view.in_hand(owner, kind, others)));
                slot += usize::from(count);
            }
        }
        sample
    }

    /// With this weight in the gradient, up to 4.
    pub fn weighted(self, weight: f32) -> Self {
        Self { weight: (weight * f32::from(FULL_WEIGHT)).round() as u8, ..self }
    }

    /// With a teacher's value as its target. That has no noise, so the weight is full.
    pub fn taught(self, target: f32) -> Self {
        Self { target, weight: FULL_WEIGHT, ..self }
    }

    pub fn weight(&self) -> f32 {
        f32::from(self.weight) / f32::from(FULL_WEIGHT)
    }

    /// The kings come last.
    fn bona_pieces(&self) -> [u16; 40] {
        let mut bona_pieces = [0; 40];
        for (slot, &nibbles) in self.high_nibbles.iter().enumerate() {
            bona_pieces[slot] = u16::from_le_bytes([self.low_bytes[slot], nibbles & 15]);
            bona_pieces[19 + slot] = u16::from_le_bytes([self.low_bytes[19 + slot], nibbles >> 4]);
        }
        [bona_pieces[38], bona_pieces[39]] = self.kings.map(|king| FE_END as u16 + u16::from(king));
        bona_pieces
    }
}

/// BonaPiece indices remapped, by perspective (side to move, other) and mirroring (plain, mirrored).
static REMAPPED: LazyLock<[[[u16; Weights::BONA_PIECES]; 2]; 2]> = LazyLock::new(|| {
    let views: [EngineIndexer; 2] = Color::ALL.map(|perspective| FeatureSet::Kp.indexer(&Board::EMPTY, perspective));
    let mut tables = [[[0; Weights::BONA_PIECES]; 2]; 2];
    for (view, [plain, mirrored]) in views.into_iter().zip(&mut tables) {
        for owner in Color::ALL {
            for (kind, square) in PieceKind::ALL.into_iter().flat_map(|kind| Square::all().map(move |at| (kind, at))) {
                let (piece, image) = (Piece::new(owner, kind), Square::new(10 - square.file(), square.rank()));
                let bona_piece = views[0].on_board(piece, square);
                plain[bona_piece] = view.on_board(piece, square) as u16;
                mirrored[bona_piece] = view.on_board(piece, image.expect("it is on the board")) as u16;
            }
            for (kind, others) in FULL_SET.into_iter().flat_map(|(kind, all)| (0..all as u8).map(move |n| (kind, n))) {
                let (bona_piece, seen) =
                    (views[0].in_hand(owner, kind, others), view.in_hand(owner, kind, others) as u16);
                (plain[bona_piece], mirrored[bona_piece]) = (seen, seen);
            }
        }
    }
    tables
});

/// Maps a sample to its active rows of the feature transformer.
pub struct FeatureIndexer {
    architecture: Architecture,
    /// By king bucket and BonaPiece index.
    king_factors: Vec<[u32; Weights::BONA_PIECES]>,
}

impl FeatureIndexer {
    pub fn new(architecture: Architecture) -> Self {
        let for_king = |king| std::array::from_fn(|bona_piece| architecture.king_factor(king, bona_piece) as u32);
        Self { architecture, king_factors: (0..architecture.king_buckets()).map(for_king).collect() }
    }

    /// The bias row is included.
    pub fn rows_per_perspective(&self) -> usize {
        let (pieces, factors) = self.architecture.pieces_and_factors();
        pieces * factors + 1
    }

    /// Appends the active rows for the side to move's perspective, then for the other's.
    pub fn list(&self, sample: &Sample, mirrors: bool, rows: &mut Vec<u32>) {
        let (bona_pieces, (pieces, factors)) = (sample.bona_pieces(), self.architecture.pieces_and_factors());
        for (side, tables) in REMAPPED.iter().enumerate() {
            let king =
                |table: &[u16; Weights::BONA_PIECES]| usize::from(table[usize::from(bona_pieces[38 + side])]) - FE_END;
            let must_mirror = king(&tables[usize::from(mirrors)]) >= self.king_factors.len();
            let table = &tables[usize::from(mirrors != must_mirror)];
            let seen = bona_pieces.map(|bona_piece| table[usize::from(bona_piece)]);
            rows.push(self.architecture.bias_row() as u32);
            rows.extend(seen[..pieces].iter().map(|&bona_piece| u32::from(bona_piece)));
            if factors > 1 {
                let king_factors = &self.king_factors[king(table)];
                rows.extend(seen[..pieces].iter().map(|&bona_piece| king_factors[usize::from(bona_piece)]));
            }
        }
    }
}
