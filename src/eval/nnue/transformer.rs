//! The first layer's weights, and sums of its rows.

use super::features::{PIECE_NUMBERS, Swap};
use super::{Family, FeatureSet, Shape};
use crate::simd::{Line, Simd};
use crate::sys::{OutOfMemory, Pages};
use crate::types::Square;

/// 64 values of 16 bits, which pack into one line of bytes.
pub(super) type Block = [Line; 2];

pub(super) struct Transformer {
    pub features: FeatureSet,
    /// Blocks in a row, which is padded with zeros. In an SFNN each half is, and every value is doubled, which saves
    /// a step in [`Simd::multiply_i16`].
    pub blocks: usize,
    is_halved: bool,
    /// The rows of the features, a blank one, then the biases.
    rows: Pages<Block>,
}

impl Transformer {
    /// `next_row` fills in the biases, then each feature's weights, as a file holds them.
    pub fn new<E: From<OutOfMemory>>(
        shape: Shape,
        mut next_row: impl FnMut(&mut [i16]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (features, is_halved) = (shape.features, shape.family != Family::Classic);
        let blocks = if is_halved { 2 * shape.width.div_ceil(128) } else { shape.width.div_ceil(64) };
        let mut transformer =
            Self { features, blocks, is_halved, rows: Pages::zeroed((features.rows() + 2) * blocks)? };
        let mut values = vec![0; shape.width];
        for row in std::iter::once(transformer.bias_row()).chain(0..features.rows()) {
            next_row(&mut values)?;
            transformer.set_row(row, &values);
        }
        if features == FeatureSet::Ka2 {
            transformer.unshare_kings();
        }
        Ok(transformer)
    }

    fn values_mut(&mut self, first: usize, count: usize) -> &mut [i16] {
        bytemuck::cast_slice_mut(&mut self.rows[first * self.blocks..][..count * self.blocks])
    }

    fn set_row(&mut self, row: usize, values: &[i16]) {
        let is_halved = self.is_halved;
        let row = self.values_mut(row, 1);
        if !is_halved {
            return row[..values.len()].copy_from_slice(values);
        }
        for (half, values) in row.chunks_mut(row.len() / 2).zip(values.chunks(values.len() / 2)) {
            half.iter_mut().zip(values).for_each(|(to, value)| *to = value.wrapping_mul(2));
        }
    }

    /// From the rows for either king, the viewer's and the enemy's, to K-P's rows for the viewer's and the enemy's.
    fn unshare_kings(&mut self) {
        let kings = self.values_mut(PIECE_NUMBERS, 3 * Square::COUNT);
        let size = kings.len() / 3;
        for at in 0..size {
            let [either, own, enemy] = [0, 1, 2].map(|set| kings[set * size + at]);
            (kings[at], kings[size + at]) = (either.wrapping_add(own), either.wrapping_add(enemy));
        }
    }

    /// Moves the value at `order[n]` to `n`, in each row or each half of one.
    pub fn reorder(&mut self, order: &[usize]) {
        let mut old = vec![0; 64 * self.blocks / (1 + usize::from(self.is_halved))];
        for values in self.values_mut(0, self.bias_row() + 1).chunks_mut(old.len()) {
            old.copy_from_slice(values);
            values.iter_mut().zip(order).for_each(|(value, &from)| *value = old[from]);
        }
    }

    pub fn bias_row(&self) -> usize {
        self.features.rows() + 1
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Block] {
        &self.rows[row * self.blocks..][..self.blocks]
    }

    /// Writes `from`, with the rows swapped, into `to`.
    #[inline(always)]
    pub fn step<S: Simd, const N: usize>(&self, simd: S, from: &[Block], to: &mut [Block], swaps: [Swap; N]) {
        let (from, to) = (&from[..self.blocks], &mut to[..self.blocks]);
        let mut rows = [(from, from); N];
        for pair in 0..N {
            rows[pair] = (self.row(swaps[pair].added), self.row(swaps[pair].removed));
        }
        for block in 0..self.blocks {
            for half in 0..2 {
                let mut sum = simd.load(&from[block][half]);
                for (added, removed) in rows {
                    sum = simd.add_i16(sum, simd.load(&added[block][half]));
                    sum = simd.sub_i16(sum, simd.load(&removed[block][half]));
                }
                to[block][half] = simd.store(sum);
            }
        }
    }

    /// Adds and subtracts any number of rows in place.
    #[inline(always)]
    pub fn adjust<S: Simd>(&self, simd: S, sums: &mut [Block], added: &[usize], removed: &[usize]) {
        // Long runs of one row load best, and four blocks still fit the registers of AVX2.
        let whole = self.blocks / 4 * 4;
        for first in (0..whole).step_by(4) {
            self.adjust_run::<S, 4>(simd, sums, first, added, removed);
        }
        for first in whole..self.blocks {
            self.adjust_run::<S, 1>(simd, sums, first, added, removed);
        }
    }

    #[inline(always)]
    fn adjust_run<S: Simd, const N: usize>(
        &self,
        simd: S,
        sums: &mut [Block],
        first: usize,
        added: &[usize],
        removed: &[usize],
    ) {
        let sums = &mut sums[first..][..N];
        let mut run = [[simd.splat_i32(0); 2]; N];
        for line in 0..2 * N {
            run[line / 2][line % 2] = simd.load(&sums[line / 2][line % 2]);
        }
        for (rows, adds) in [(added, true), (removed, false)] {
            for &row in rows {
                let blocks = &self.rows[row * self.blocks + first..][..N];
                for line in 0..2 * N {
                    let (sum, weights) = (&mut run[line / 2][line % 2], simd.load(&blocks[line / 2][line % 2]));
                    *sum = if adds { simd.add_i16(*sum, weights) } else { simd.sub_i16(*sum, weights) };
                }
            }
        }
        for line in 0..2 * N {
            sums[line / 2][line % 2] = simd.store(run[line / 2][line % 2]);
        }
    }
}
