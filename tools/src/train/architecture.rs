//! The trainable architectures and their factorisers. A factor is a row of the feature transformer in training; a
//! feature's weights are the sum of its factors.

use anyhow::{Result, ensure};
use idaten::unstable::{FE_END, Family, FeatureSet, Shape, Weights};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lowercase")]
pub enum Kind {
    /// Idaten's own, written as network.idn
    Idaten,
    /// Classic K-P, written as nn.bin
    Kp,
    /// Classic HalfKP, written as nn.bin
    HalfKp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    pub kind: Kind,
    pub width: usize,
}

/// A dense layer's position in the flat parameter vector: a row of weights for each input, then the biases.
#[derive(Clone, Copy)]
pub struct Layer {
    pub start: usize,
    pub inputs: usize,
    /// Padded to a multiple of 16.
    pub outputs: usize,
}

impl Layer {
    pub fn biases(self) -> usize {
        self.start + self.inputs * self.outputs
    }

    pub fn end(self) -> usize {
        self.biases() + self.outputs
    }
}

/// The first BonaPiece index of each piece type off the board: absent, then each kind in each hand.
const OFF_BOARD_TYPES: [usize; 15] = [0, 1, 20, 39, 44, 49, 54, 59, 64, 69, 74, 79, 82, 85, 88];
pub const PIECE_TYPES: usize = OFF_BOARD_TYPES.len() + (Weights::BONA_PIECES - Weights::OFF_BOARD) / 81;

impl Architecture {
    pub fn new(kind: Kind, width: Option<usize>) -> Result<Self> {
        let (width, most) = (width.unwrap_or(if kind == Kind::Idaten { 128 } else { 256 }), Weights::MAX_WIDTH);
        ensure!(
            width.is_multiple_of(32) && (32..=most).contains(&width),
            "the width must be a multiple of 32, up to {most}"
        );
        Ok(Self { kind, width })
    }

    /// Whether it is SFNN-style: pairwise multiplication of the accumulator's halves, and SqrClippedReLU beside
    /// ClippedReLU after the first dense layer.
    pub fn is_sfnn(self) -> bool {
        self.kind == Kind::Idaten
    }

    pub fn shape(self) -> Shape {
        let classic = |features| Shape { family: Family::Classic, features, width: self.width, hidden: [32, 32] };
        match self.kind {
            Kind::Idaten => Weights::shape(self.width),
            Kind::Kp => classic(FeatureSet::Kp),
            Kind::HalfKp => classic(FeatureSet::HalfKp),
        }
    }

    pub fn file_name(self) -> &'static str {
        if self.kind == Kind::Idaten { "network.idn" } else { "nn.bin" }
    }

    /// An SFNN's second layer has 16 SqrClippedReLU inputs, then 16 ClippedReLU inputs. The last of each is unused.
    pub fn layers(self) -> [Layer; 3] {
        let mut start = 0;
        self.shape().layers().map(|(inputs, outputs)| {
            let layer = Layer { start, inputs: inputs.next_multiple_of(16), outputs: outputs.next_multiple_of(16) };
            start = layer.end();
            layer
        })
    }

    /// The row of the feature transformer's biases, which follows the factors.
    pub fn bias_row(self) -> usize {
        match self.kind {
            Kind::Idaten => Weights::FACTORS,
            Kind::Kp => Weights::BONA_PIECES,
            Kind::HalfKp => Weights::BONA_PIECES + FeatureSet::HalfKp.rows(),
        }
    }

    /// Weight clipping: the largest magnitude in a row, where 1.0 is a full activation.
    pub fn limit(self, row: usize) -> f32 {
        match self.kind {
            // The sum of a piece's two factors must fit a byte, or the engine runs slower.
            Kind::Idaten if (Weights::BONA_PIECES..Weights::FACTORS).contains(&row) => 0.375,
            Kind::Idaten => 0.625,
            // With 81 rows of this size, an accumulator is well within 16 bits.
            Kind::Kp | Kind::HalfKp => 1.5,
        }
    }

    /// How many of a position's 40 pieces have features, and how many factors each has.
    pub fn pieces_and_factors(self) -> (usize, usize) {
        match self.kind {
            Kind::Idaten => (40, 2),
            Kind::Kp => (40, 1),
            Kind::HalfKp => (38, 2),
        }
    }

    /// King buckets: the squares for a perspective's own king, after any horizontal mirroring.
    pub fn king_buckets(self) -> usize {
        if self.kind == Kind::Idaten { 45 } else { 81 }
    }

    /// A piece's king-dependent factor. Its other factor is the row of its BonaPiece index.
    pub fn king_factor(self, king: usize, bona_piece: usize) -> usize {
        match self.kind {
            Kind::Idaten => Weights::factors_of(king, bona_piece)[1],
            _ => Weights::BONA_PIECES + king * FE_END + bona_piece,
        }
    }

    /// A second level of factorisation: the group of each row that has one. A group's update is applied to all its
    /// rows, so rare rows learn from common ones. BonaPiece rows are grouped by piece type, and king-relative rows with
    /// their mirror images.
    pub fn groups(self) -> Vec<u16> {
        let by_type = (0..Weights::BONA_PIECES).map(|bona_piece| match bona_piece.checked_sub(Weights::OFF_BOARD) {
            Some(placed) => OFF_BOARD_TYPES.len() + placed / 81,
            None => OFF_BOARD_TYPES.partition_point(|&first| first <= bona_piece) - 1,
        });
        let offsets = if self.kind == Kind::Idaten { Weights::FIRST_HAND_FACTOR - Weights::BONA_PIECES } else { 0 };
        let by_offset = (0..offsets).map(|row| {
            let (piece_type, file) = (
                row / Weights::OFFSET_RANKS / Weights::OFFSET_FILES,
                row / Weights::OFFSET_RANKS % Weights::OFFSET_FILES,
            );
            PIECE_TYPES + (piece_type * 9 + file.abs_diff(4)) * Weights::OFFSET_RANKS + row % Weights::OFFSET_RANKS
        });
        by_type.chain(by_offset).map(|group| group as u16).collect()
    }
}
