//! The kinds of network that can be trained, and which weights their features share.

use anyhow::{Result, ensure};
use idaten::unstable::eval::nnue::features::PIECE_NUMBERS;
use idaten::unstable::eval::nnue::native::{self, NUMBERS, OFF_BOARD, OFFSET_FILES, OFFSET_RANKS, Weights};
use idaten::unstable::eval::nnue::{Family, FeatureSet, Shape};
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

/// Where a dense layer is among all their parameters: a row of weights for each input, then the biases.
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

/// The first number of each sort of piece off the board: out of play, then each kind in each hand.
const OFF_BOARD_SORTS: [usize; 15] = [0, 1, 20, 39, 44, 49, 54, 59, 64, 69, 74, 79, 82, 85, 88];
pub const SORTS: usize = OFF_BOARD_SORTS.len() + (NUMBERS - OFF_BOARD) / 81;

impl Architecture {
    pub fn new(kind: Kind, width: Option<usize>) -> Result<Self> {
        let (usual, most) = if kind == Kind::Idaten { (128, Weights::MAX_WIDTH) } else { (256, 1024) };
        let width = width.unwrap_or(usual);
        ensure!(
            width.is_multiple_of(32) && (32..=most).contains(&width),
            "the width must be a multiple of 32, up to {most}"
        );
        Ok(Self { kind, width })
    }

    /// Whether the accumulators' halves are multiplied, and the first hidden layer is squared too.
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

    /// An SFNN's second layer has 16 squares, then 16 plain inputs. The last of each is unused.
    pub fn layers(self) -> [Layer; 3] {
        let mut start = 0;
        self.shape().layers().map(|(inputs, outputs)| {
            let layer = Layer { start, inputs: inputs.next_multiple_of(16), outputs: outputs.next_multiple_of(16) };
            start = layer.end();
            layer
        })
    }

    /// The row of the transformer's biases, which follows those of the factors.
    pub fn bias_row(self) -> usize {
        match self.kind {
            Kind::Idaten => native::FACTORS,
            Kind::Kp => NUMBERS,
            Kind::HalfKp => NUMBERS + FeatureSet::HalfKp.rows(),
        }
    }

    /// The largest weight in a row, where 1.0 is a full activation.
    pub fn limit(self, row: usize) -> f32 {
        match self.kind {
            // The sum of a piece's two factors must fit a byte, or the engine runs slower.
            Kind::Idaten if (NUMBERS..native::FACTORS).contains(&row) => 0.375,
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

    /// The squares that the viewer's king may be seen on.
    pub fn king_squares(self) -> usize {
        if self.kind == Kind::Idaten { 45 } else { 81 }
    }

    /// A piece's first factor is the row of its number. This is its second, if it has one.
    pub fn king_factor(self, king: usize, number: usize) -> usize {
        match self.kind {
            Kind::Idaten => native::factors(king, number)[1],
            _ => NUMBERS + king * PIECE_NUMBERS + number,
        }
    }

    /// The family of each row, as far as rows have one. What any member learns, all of them do, so a rare row starts
    /// from what is known of its like. Rows by number go by the sort of piece, and rows by offset go with their
    /// mirror images.
    pub fn families(self) -> Vec<u16> {
        let by_sort = (0..NUMBERS).map(|number| match number.checked_sub(OFF_BOARD) {
            Some(placed) => OFF_BOARD_SORTS.len() + placed / 81,
            None => OFF_BOARD_SORTS.partition_point(|&first| first <= number) - 1,
        });
        let offsets = if self.kind == Kind::Idaten { native::FIRST_HAND_FACTOR - NUMBERS } else { 0 };
        let by_offset = (0..offsets).map(|row| {
            let (sort, file) = (row / OFFSET_RANKS / OFFSET_FILES, row / OFFSET_RANKS % OFFSET_FILES);
            SORTS + (sort * 9 + file.abs_diff(4)) * OFFSET_RANKS + row % OFFSET_RANKS
        });
        by_sort.chain(by_offset).map(|family| family as u16).collect()
    }
}
