//! The feature transformer's weights and biases.

use bytemuck::{cast_slice, cast_slice_mut};

use super::byte_rows::ByteRows;
use super::features::{FE_END, FeatureDelta, FeatureSet, Indexers};
use super::shape::{Family, Shape};
use super::update::{Block, WeightRows};
use crate::simd::{CacheLine, Simd};
use crate::sys::{OutOfMemory, Pages};

pub(super) struct FeatureTransformer {
    pub features: FeatureSet,
    pub indexers: Indexers,
    /// Blocks in a row, which is padded with zeros. In an SFNN each half is padded separately, and values are
    /// doubled to save a step in [`Simd::pairwise_mul_i16`].
    pub blocks: usize,
    /// Whether the two halves of a row are multiplied pairwise.
    is_pairwise: bool,
    /// The rows of the features, then a row of zeros.
    rows: Rows,
    pub biases: Vec<Block>,
}

enum Rows {
    Bytes(ByteRows),
    /// For a network with too many weights that do not fit a byte.
    Words(Pages<Block>),
}

impl Rows {
    /// Adds the row at `index`, which is the next of `count`.
    fn push(&mut self, row: &[Block], index: usize, count: usize) -> Result<(), OutOfMemory> {
        if let Self::Bytes(bytes) = self
            && !bytes.push(row)
        {
            let mut words = Pages::zeroed(count * row.len())?;
            bytes.widen(&mut words);
            *self = Self::Words(words);
        }
        if let Self::Words(words) = self {
            words[index * row.len()..][..row.len()].copy_from_slice(row);
        }
        Ok(())
    }
}

impl FeatureTransformer {
    /// `next_row` fills in the biases, then each feature's weights, as a file holds them.
    pub fn new<E: From<OutOfMemory>>(
        shape: Shape,
        mut next_row: impl FnMut(&mut [i16]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (features, (blocks, is_pairwise)) = (shape.features, layout(shape));
        let (count, zeros) = (features.rows() + 1, vec![[CacheLine::ZERO; 2]; blocks]);
        let mut rows = Rows::Bytes(ByteRows::new(count, blocks, unit(is_pairwise))?);
        let (mut biases, mut values) = (zeros.clone(), vec![0; shape.width]);
        next_row(&mut values)?;
        set_row(&mut biases, &values, is_pairwise);

        // `Ka2`'s king planes are held back until all three are there.
        let held_from = if features == FeatureSet::Ka2 { FE_END } else { features.rows() };
        let mut row = zeros.clone();
        for index in 0..held_from {
            next_row(&mut values)?;
            set_row(&mut row, &values, is_pairwise);
            rows.push(&row, index, count)?;
        }
        let mut kings = vec![0; (features.rows() - held_from) * shape.width];
        kings.chunks_mut(shape.width).try_for_each(next_row)?;
        coalesce_kings(&mut kings);
        for (index, values) in (held_from..).zip(kings.chunks(shape.width)) {
            set_row(&mut row, values, is_pairwise);
            rows.push(&row, index, count)?;
        }
        rows.push(&zeros, count - 1, count)?;
        Ok(Self { features, indexers: Indexers::new(features), blocks, is_pairwise, rows, biases })
    }

    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        let rows = match &self.rows {
            Rows::Bytes(bytes) => Rows::Bytes(bytes.try_clone()?),
            Rows::Words(words) => Rows::Words(words.try_clone()?),
        };
        Ok(Self { indexers: self.indexers.clone(), rows, biases: self.biases.clone(), ..*self })
    }

    /// Moves the value at `order[n]` to `n`, in each row or each half of one.
    pub fn permute(&mut self, order: &[usize]) {
        let (size, mut old) = (64 * self.blocks / (1 + usize::from(self.is_pairwise)), vec![0_i16; 64 * self.blocks]);
        let source = |place: usize| order.get(place % size).map_or(place, |source| place / size * size + source);
        let sources = Vec::from_iter((0..old.len()).map(source));
        let mut permute_row = |row: &mut [Block]| {
            old.copy_from_slice(cast_slice(row));
            cast_slice_mut::<_, i16>(row).iter_mut().zip(&sources).for_each(|(value, &source)| *value = old[source]);
        };
        permute_row(&mut self.biases);
        match &mut self.rows {
            Rows::Bytes(bytes) => bytes.permute(&sources),
            Rows::Words(words) => words.chunks_mut(self.blocks).for_each(permute_row),
        }
    }

    /// An incremental update: writes `from`, with the deltas applied, into `to`. Each is one accumulator.
    #[inline(always)]
    pub fn apply_deltas<S: Simd, const N: usize>(
        &self,
        simd: S,
        from: &[Block],
        to: &mut [Block],
        deltas: [FeatureDelta; N],
    ) {
        // The caller may know this length as a constant.
        let blocks = to.len();
        debug_assert_eq!(blocks, self.blocks);
        match &self.rows {
            Rows::Words(all) => WeightRows { all, blocks, unit: 1 }.apply_deltas(simd, from, to, deltas),
            Rows::Bytes(bytes) => {
                bytes.weights(blocks).apply_deltas(simd, from, to, deltas);
                for FeatureDelta { added, removed } in deltas {
                    bytes.complete(to, added, 1);
                    bytes.complete(to, removed, -1);
                }
            }
        }
    }

    /// Adds and subtracts any number of rows in place.
    #[inline(always)]
    pub fn add_sub<S: Simd>(&self, simd: S, sums: &mut [Block], added: &[usize], removed: &[usize]) {
        let blocks = sums.len();
        debug_assert_eq!(blocks, self.blocks);
        match &self.rows {
            Rows::Words(all) => WeightRows { all, blocks, unit: 1 }.add_sub(simd, sums, added, removed),
            Rows::Bytes(bytes) => {
                bytes.weights(blocks).add_sub(simd, sums, added, removed);
                added.iter().for_each(|&row| bytes.complete(sums, row, 1));
                removed.iter().for_each(|&row| bytes.complete(sums, row, -1));
            }
        }
    }
}

/// Coalesces `Ka2`'s shared king plane into the friend's and the enemy's, which gives K-P's layout.
fn coalesce_kings(kings: &mut [i16]) {
    let size = kings.len() / 3;
    for at in 0..size {
        let [either, own, enemy] = [0, 1, 2].map(|set| kings[set * size + at]);
        (kings[at], kings[size + at]) = (either.wrapping_add(own), either.wrapping_add(enemy));
    }
}

/// The blocks in a row, and whether its halves are multiplied pairwise.
fn layout(shape: Shape) -> (usize, bool) {
    let is_pairwise = shape.family != Family::Classic;
    (if is_pairwise { 2 * shape.width.div_ceil(128) } else { shape.width.div_ceil(64) }, is_pairwise)
}

/// What a file's weight is multiplied by.
fn unit(is_pairwise: bool) -> u8 {
    1 + u8::from(is_pairwise)
}

fn set_row(row: &mut [Block], values: &[i16], is_pairwise: bool) {
    let row: &mut [i16] = cast_slice_mut(row);
    if !is_pairwise {
        return row[..values.len()].copy_from_slice(values);
    }
    for (half, values) in row.chunks_mut(row.len() / 2).zip(values.chunks(values.len() / 2)) {
        half.iter_mut().zip(values).for_each(|(to, value)| *to = value.wrapping_mul(2));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::nnue::Network;
    use crate::simd::Scalar;
    use crate::types::Random;

    #[test]
    fn the_built_in_network_has_rows_of_bytes() {
        let network = Network::from_bytes(include_bytes!("../../../network/network.idn")).unwrap();
        assert!(matches!(network.transformer.rows, Rows::Bytes(_)));
    }

    #[test]
    fn sums_are_those_of_the_files_weights_however_many_do_not_fit_bytes() {
        let classic = Shape { family: Family::Classic, features: FeatureSet::Kp, width: 96, hidden: [32, 32] };
        let sfnn = Shape { family: crate::eval::nnue::native::Weights::shape(128).family, ..classic };
        let cases = [(classic, 2000, true), (sfnn, 2000, true), (classic, 300, false), (sfnn, 300, false)];
        for (shape, one_in, is_narrowed) in cases {
            let (mut random, count, is_pairwise) = (Random::new(1), shape.features.rows(), layout(shape).1);
            let mut weight =
                || if random.below(one_in) == 0 { random.next_u64() as i16 } else { random.next_u64() as i8 as i16 };
            let mut plain = Vec::from_iter((0..=count).map(|_| Vec::from_iter((0..shape.width).map(|_| weight()))));
            let mut file = plain.iter();
            let next_row = |row: &mut [i16]| {
                row.copy_from_slice(file.next().unwrap());
                Ok::<_, OutOfMemory>(())
            };
            let mut transformer = FeatureTransformer::new(shape, next_row).unwrap();
            assert_eq!(matches!(transformer.rows, Rows::Bytes(_)), is_narrowed);

            let mut order = Vec::from_iter(0..shape.width >> usize::from(is_pairwise));
            random.shuffle(&mut order);
            transformer.permute(&order);
            plain.push(vec![0; shape.width]);
            for added in 0..count {
                let (mut sums, removed) = (transformer.biases.clone(), count - added);
                transformer.apply_deltas(Scalar, &transformer.biases, &mut sums, [FeatureDelta { added, removed }]);
                transformer.add_sub(Scalar, &mut sums, &[added / 2, added], &[removed / 2]);
                let terms = [(0, 1), (1 + added, 2), (1 + added / 2, 1), (1 + removed, -1), (1 + removed / 2, -1)];
                let sum = |place: usize| {
                    let source = place / order.len() * order.len() + order[place % order.len()];
                    terms.iter().map(|&(row, times)| i32::from(plain[row][source]) * times).sum::<i32>() as i16
                };
                let mut expected = vec![[CacheLine::ZERO; 2]; transformer.blocks];
                set_row(&mut expected, &Vec::from_iter((0..shape.width).map(sum)), is_pairwise);
                assert_eq!(cast_slice::<_, i16>(&sums), cast_slice::<_, i16>(&expected));
            }
        }
    }
}
