//! Idaten's own network file. docs/training.md has the layout.
//!
//! It is an SFNN on `halfkahm2` features, stored factorised. Each of the 73,305 features is the sum of two virtual
//! features, or factors, which take a tenth of the room and learn from far fewer games. Loading coalesces them.

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::buckets::BucketRule;
use super::error::LoadError;
use super::features::{FE_END, FeatureSet};
use super::layer_stack::LayerStack;
use super::layers::AffineLayer;
use super::network::{LayerStacks, Network};
use super::permutation::InputLayout;
use super::shape::{Family, Shape};
use super::transformer::FeatureTransformer;
use crate::sys::OutOfMemory;
use crate::types::Square;

pub(super) const MAGIC: &[u8] = b"IDATENNN";
/// The latest. Version 1 is the same without factors in bytes.
const VERSION: u32 = 2;
/// What a factor's first byte says. From `IN_BYTES` up, each of its values is a byte times 1, 2, 3 and so on.
const ALL_ZEROS: u8 = 0;
const IN_WORDS: u8 = 1;
const IN_BYTES: u8 = 2;
/// A finer step adds little accuracy, and much to a compressed download.
const FINEST_STEP: u16 = 9;
pub(super) const MAX_BYTES: u64 = 16 << 20;

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights {
    /// A multiple of 32, up to [`Self::MAX_WIDTH`].
    pub width: usize,
    /// The divisor of the output, which an `nn.bin` leaves to FV_SCALE.
    pub scale: i32,
    /// `width` values for each factor, then the biases.
    pub factors: Vec<i16>,
    /// Rows are padded to a multiple of 32, as in an `nn.bin`.
    pub layers: [AffineLayer; 3],
}

impl Weights {
    /// BonaPieces are K-P's. Those below this are in hand or out of play, and 81 follow for each piece type on the
    /// board.
    pub const OFF_BOARD: usize = 90;
    pub const BONA_PIECES: usize = FE_END + 2 * Square::COUNT;
    /// From a king on files 1 to 5, a piece is 4 files to the right at most, 8 to the left, and 8 ranks either way.
    pub const OFFSET_FILES: usize = 13;
    pub const OFFSET_RANKS: usize = 17;
    /// The king-relative factors come after those by BonaPiece, and those for hands after them.
    pub const FIRST_HAND_FACTOR: usize = Self::BONA_PIECES
        + (Self::BONA_PIECES - Self::OFF_BOARD) / Square::COUNT * Self::OFFSET_FILES * Self::OFFSET_RANKS;
    pub const FACTORS: usize = Self::FIRST_HAND_FACTOR + 9 * Self::OFF_BOARD;
    /// Factors have this many more bits than the coalesced weights, so that a weight is rounded only once.
    pub const FRACTION_BITS: u32 = 4;

    /// The factoriser: a feature's two factors, where `king` is the own king's square index, below 45. One is for the
    /// BonaPiece alone. The other is for its offset from the king or, in hand, for the BonaPiece and the king's rank.
    pub fn factors_of(king: usize, bona_piece: usize) -> [usize; 2] {
        let Some(placed) = bona_piece.checked_sub(Self::OFF_BOARD) else {
            return [bona_piece, Self::FIRST_HAND_FACTOR + king % 9 * Self::OFF_BOARD + bona_piece];
        };
        let (piece_type, square) = (placed / Square::COUNT, placed % Square::COUNT);
        let (file, rank) = (square / 9 + 4 - king / 9, square % 9 + 8 - king % 9);
        [bona_piece, Self::BONA_PIECES + (piece_type * Self::OFFSET_FILES + file) * Self::OFFSET_RANKS + rank]
    }

    /// The widest that fits the limit of size.
    pub const MAX_WIDTH: usize = 1024;

    pub fn shape(width: usize) -> Shape {
        let family = Family::Sfnn { rule: BucketRule::SINGLE, skip_connection: true, shards: None };
        Shape { family, features: FeatureSet::HalfKaHm2, width, hidden: [15, 32] }
    }

    /// A file that holds the factors exactly.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.write(1)
    }

    /// A file of half the size. A factor is rounded to bytes if their step is finer than that of the coalesced weights.
    pub fn to_compact_bytes(&self) -> Vec<u8> {
        self.write(VERSION)
    }

    fn write(&self, version: u32) -> Vec<u8> {
        let mut bytes = [MAGIC, cast_slice(&[version, self.width as u32, self.scale as u32])].concat();
        for factor in self.factors.chunks(self.width) {
            let largest = factor.iter().map(|value| value.unsigned_abs()).max().unwrap_or(0);
            // Coalescing rounds halves up, and even steps would make many more of them.
            let step = largest.div_ceil(i8::MAX as u16).max(FINEST_STEP) | 1;
            if largest == 0 {
                bytes.push(ALL_ZEROS);
            } else if version > 1 && step <= 1 << Self::FRACTION_BITS {
                bytes.push(IN_BYTES + step as u8 - 1);
                // Rounding past the largest value could make a coalesced weight too large for a byte.
                let most = f32::from(largest / step);
                let steps = |&value: &i16| (f32::from(value) / f32::from(step)).round().clamp(-most, most);
                bytes.extend(factor.iter().map(|value| steps(value) as i8 as u8));
            } else {
                bytes.push(IN_WORDS);
                bytes.extend(cast_slice::<_, u8>(factor));
            }
        }
        for layer in &self.layers {
            bytes.extend([cast_slice::<_, u8>(&layer.biases), cast_slice(&layer.weights)].concat());
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let damaged = |what: &str| LoadError::Damaged(what.into());
        let mut rest = bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it does not start as Idaten's networks do"))?;
        let mut take = |count: usize| rest.split_off(..count).ok_or_else(|| damaged("it ends too soon"));
        let [version, width, scale]: [u32; 3] = bytemuck::pod_read_unaligned(take(12)?);
        if !(1..=VERSION).contains(&version) {
            return Err(LoadError::NativeVersion { found: version, known: VERSION });
        }
        if bytes.split_last_chunk().is_none_or(|(body, &sum)| crc32fast::hash(body) != u32::from_le_bytes(sum)) {
            return Err(damaged("its checksum is wrong"));
        }
        let width = width as usize;
        if !(32..=Self::MAX_WIDTH).contains(&width) || !width.is_multiple_of(32) || !(1..=128).contains(&scale) {
            return Err(damaged("its width or scale is out of range"));
        }

        let mut factors = vec![0_i16; (Self::FACTORS + 1) * width];
        for factor in factors.chunks_mut(width) {
            match take(1)?[0] {
                ALL_ZEROS => {}
                form @ IN_BYTES.. if version > 1 => {
                    let step = i16::from(form - IN_BYTES) + 1;
                    factor
                        .iter_mut()
                        .zip(take(width)?)
                        .for_each(|(value, &byte)| *value = i16::from(byte as i8) * step);
                }
                _ => bytemuck::cast_slice_mut(factor).copy_from_slice(take(2 * width)?),
            }
        }
        let [first, second, output] = Self::shape(width).layers().map(|(inputs, outputs)| -> Result<_, LoadError> {
            let (biases, stride) = (pod_collect_to_vec(take(4 * outputs)?), inputs.next_multiple_of(32));
            Ok(AffineLayer { biases, weights: pod_collect_to_vec(take(outputs * stride)?), stride })
        });
        let layers = [first?, second?, output?];
        if rest.len() != 4 {
            return Err(damaged("its size does not fit its header"));
        }
        Ok(Self { width, scale: scale as i32, factors, layers })
    }

    pub(super) fn network(self) -> Result<Network, LoadError> {
        let (shape, mut transformer) = (Self::shape(self.width), self.coalesced()?);
        let inputs = InputLayout::arrange(shape, &mut transformer);
        let stacks = LayerStacks::I8(vec![LayerStack::new(shape, &self.layers, &inputs)]);
        let mut network = Network::assemble(shape, transformer, stacks, None);
        network.scale = Some(self.scale);
        Ok(network)
    }

    fn coalesced(&self) -> Result<FeatureTransformer, OutOfMemory> {
        let factor = |index: usize| &self.factors[index * self.width..][..self.width];
        let round = |sum: i16| sum.saturating_add(1 << (Self::FRACTION_BITS - 1)) >> Self::FRACTION_BITS;
        let mut features = std::iter::once(None).chain((0..).map(Some));
        FeatureTransformer::new(Self::shape(self.width), |row| {
            let Some(feature) = features.next().flatten() else {
                row.iter_mut().zip(factor(Self::FACTORS)).for_each(|(value, &bias)| *value = round(bias));
                return Ok(());
            };
            let (king, bona_piece) = (feature / (FE_END + Square::COUNT), feature % (FE_END + Square::COUNT));
            // `halfkahm2` merges the kings' planes, but the square tells them apart.
            let is_enemy_king = bona_piece >= FE_END && bona_piece != FE_END + king;
            let [first, second] =
                Self::factors_of(king, bona_piece + Square::COUNT * usize::from(is_enemy_king)).map(factor);
            for (value, (a, b)) in row.iter_mut().zip(first.iter().zip(second)) {
                *value = round(a.saturating_add(*b));
            }
            Ok(())
        })
    }
}
