//! The feature transformer's weights and biases.

use bytemuck::cast_slice_mut;

use super::byte_rows::{Outliers, narrow};
use super::features::{FE_END, FeatureDelta, FeatureSet, Indexers};
use super::shape::{Family, Shape};
use super::update::{Block, WeightRows};
use crate::simd::{CacheLine, Simd};
use crate::sys::{OutOfMemory, Pages};
use crate::types::Square;

pub(super) struct FeatureTransformer {
    pub features: FeatureSet,
    pub indexers: Indexers,
    /// Blocks in a row, which is padded with zeros. In an SFNN each half is padded separately, and values are
    /// doubled to save a step in [`Simd::pairwise_mul_i16`].
    pub blocks: usize,
    /// Whether the two halves of a row are multiplied pairwise.
    is_pairwise: bool,
    /// The rows of the features, then a row of zeros.
    rows: Pages<CacheLine>,
    /// Present if the rows are bytes, a block to a cache line.
    outliers: Option<Outliers>,
    pub biases: Vec<Block>,
}

impl FeatureTransformer {
    /// `next_row` fills in the biases, then each feature's weights, as a file holds them.
    pub fn new<E: From<OutOfMemory>>(
        shape: Shape,
        mut next_row: impl FnMut(&mut [i16]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (features, (blocks, is_pairwise)) = (shape.features, layout(shape));
        let (rows, mut values) = (Pages::zeroed((features.rows() + 1) * 2 * blocks)?, vec![0; shape.width]);
        next_row(&mut values)?;
        let mut transformer = Self::with_rows(shape, &values, rows, None);
        for row in 0..features.rows() {
            next_row(&mut values)?;
            set_row(transformer.values_mut(row, 1), &values, is_pairwise);
        }
        if features == FeatureSet::Ka2 {
            transformer.coalesce_kings();
        }
        Ok(transformer)
    }

    /// For weights that can be made twice: `fill` writes those of a feature. If they fit bytes, they are never held in
    /// 16 bits, which would take three times the memory.
    pub fn computed(shape: Shape, biases: &[i16], fill: impl Fn(usize, &mut [i16])) -> Result<Self, OutOfMemory> {
        let (count, (blocks, is_pairwise), mut values) = (shape.features.rows(), layout(shape), biases.to_vec());
        let narrowed = narrow(count + 1, blocks, unit(is_pairwise), |feature, row| {
            if feature < count {
                fill(feature, &mut values)
            } else {
                values.fill(0)
            }
            set_row(cast_slice_mut(row), &values, is_pairwise);
        });
        if let Some((rows, outliers)) = narrowed {
            return Ok(Self::with_rows(shape, biases, rows, Some(outliers)));
        }
        let mut transformer = Self::with_rows(shape, biases, Pages::zeroed((count + 1) * 2 * blocks)?, None);
        for feature in 0..count {
            fill(feature, &mut values);
            set_row(transformer.values_mut(feature, 1), &values, is_pairwise);
        }
        Ok(transformer)
    }

    fn with_rows(shape: Shape, bias_values: &[i16], rows: Pages<CacheLine>, outliers: Option<Outliers>) -> Self {
        let (features, (blocks, is_pairwise)) = (shape.features, layout(shape));
        let mut biases = vec![[CacheLine::ZERO; 2]; blocks];
        set_row(cast_slice_mut(&mut biases), bias_values, is_pairwise);
        Self { features, indexers: Indexers::new(features), blocks, is_pairwise, rows, outliers, biases }
    }

    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        Ok(Self {
            indexers: self.indexers.clone(),
            rows: self.rows.try_clone()?,
            outliers: self.outliers.clone(),
            biases: self.biases.clone(),
            ..*self
        })
    }

    fn values_mut(&mut self, first: usize, count: usize) -> &mut [i16] {
        assert!(self.outliers.is_none(), "narrowing comes last");
        cast_slice_mut(&mut self.rows[2 * first * self.blocks..][..2 * count * self.blocks])
    }

    /// Coalesces `Ka2`'s shared king plane into the friend's and the enemy's, which gives K-P's layout.
    fn coalesce_kings(&mut self) {
        let kings = self.values_mut(FE_END, 3 * Square::COUNT);
        let size = kings.len() / 3;
        for at in 0..size {
            let [either, own, enemy] = [0, 1, 2].map(|set| kings[set * size + at]);
            (kings[at], kings[size + at]) = (either.wrapping_add(own), either.wrapping_add(enemy));
        }
    }

    /// Moves the value at `order[n]` to `n`, in each row or each half of one.
    pub fn permute(&mut self, order: &[usize]) {
        let mut old = vec![0; 64 * self.blocks / (1 + usize::from(self.is_pairwise))];
        let mut biases = std::mem::take(&mut self.biases);
        let all = [cast_slice_mut(&mut biases), self.values_mut(0, self.features.rows())];
        let size = old.len();
        for values in all.into_iter().flat_map(|all| all.chunks_mut(size)) {
            old.copy_from_slice(values);
            values.iter_mut().zip(order).for_each(|(value, &from)| *value = old[from]);
        }
        self.biases = biases;
    }

    /// Stores each weight in one byte from now on, if nearly all fit.
    pub fn narrow_to_i8(&mut self) {
        let (count, blocks, words) = (self.features.rows() + 1, self.blocks, self.rows.as_chunks().0);
        let copy = |index: usize, row: &mut [Block]| row.copy_from_slice(&words[index * blocks..][..blocks]);
        if self.outliers.is_none()
            && let Some((rows, outliers)) = narrow(count, blocks, unit(self.is_pairwise), copy)
        {
            (self.rows, self.outliers) = (rows, Some(outliers));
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
        let (blocks, unit) = (to.len(), unit(self.is_pairwise));
        debug_assert_eq!(blocks, self.blocks);
        let Some(outliers) = &self.outliers else {
            return WeightRows { all: self.rows.as_chunks::<2>().0, blocks, unit }.apply_deltas(simd, from, to, deltas);
        };
        let bytes = WeightRows { all: &self.rows, blocks, unit };
        bytes.apply_deltas(simd, from, to, deltas);
        for FeatureDelta { added, removed } in deltas {
            outliers.add(to, added, bytes.row(added), 1);
            outliers.add(to, removed, bytes.row(removed), -1);
        }
    }

    /// Adds and subtracts any number of rows in place.
    #[inline(always)]
    pub fn add_sub<S: Simd>(&self, simd: S, sums: &mut [Block], added: &[usize], removed: &[usize]) {
        let (blocks, unit) = (self.blocks, unit(self.is_pairwise));
        let Some(outliers) = &self.outliers else {
            return WeightRows { all: self.rows.as_chunks::<2>().0, blocks, unit }.add_sub(simd, sums, added, removed);
        };
        let bytes = WeightRows { all: &self.rows, blocks, unit };
        bytes.add_sub(simd, sums, added, removed);
        added.iter().for_each(|&row| outliers.add(sums, row, bytes.row(row), 1));
        removed.iter().for_each(|&row| outliers.add(sums, row, bytes.row(row), -1));
    }
}

/// The blocks in a row, and whether its halves are multiplied pairwise.
fn layout(shape: Shape) -> (usize, bool) {
    let is_pairwise = shape.family != Family::Classic;
    (if is_pairwise { 2 * shape.width.div_ceil(128) } else { shape.width.div_ceil(64) }, is_pairwise)
}

/// What a file's weight is multiplied by.
#[inline(always)]
fn unit(is_pairwise: bool) -> u8 {
    1 + u8::from(is_pairwise)
}

fn set_row(row: &mut [i16], values: &[i16], is_pairwise: bool) {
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
        assert!(network.transformer.outliers.is_some());
    }

    #[test]
    fn rows_of_bytes_give_the_same_sums_whatever_weights_do_not_fit() {
        let classic = Shape { family: Family::Classic, features: FeatureSet::Kp, width: 128, hidden: [32, 32] };
        let sfnn = Shape { family: crate::eval::nnue::native::Weights::shape(128).family, ..classic };
        for (shape, one_in, is_narrowed) in [(classic, 2000, true), (sfnn, 2000, true), (classic, 100, false)] {
            let mut random = Random::new(1);
            let mut weight =
                || if random.below(one_in) == 0 { random.next_u64() as i16 } else { random.next_u64() as i8 as i16 };
            let next_row = |row: &mut [i16]| {
                row.fill_with(&mut weight);
                Ok::<_, OutOfMemory>(())
            };
            let wide = FeatureTransformer::new(shape, next_row).unwrap();
            let mut narrowed = wide.try_clone().unwrap();
            narrowed.narrow_to_i8();
            assert_eq!(narrowed.outliers.is_some(), is_narrowed);
            for added in 0..shape.features.rows() {
                let [expected, found] = [&wide, &narrowed].map(|transformer| {
                    let (mut sums, removed) = (transformer.biases.clone(), shape.features.rows() - added);
                    transformer.apply_deltas(Scalar, &transformer.biases, &mut sums, [FeatureDelta { added, removed }]);
                    transformer.add_sub(Scalar, &mut sums, &[added / 2, added], &[removed / 2]);
                    bytemuck::pod_collect_to_vec::<_, i16>(&sums)
                });
                assert_eq!(found, expected);
            }
        }
    }
}
