//! The first layer's weights, and sums of its rows.

use super::{FeatureSet, Shape};
use crate::simd::{Line, Simd};
use crate::sys::{OutOfMemory, Pages};

/// 64 values of 16 bits, which clamp to one line of bytes. Rows are padded with zeros to whole blocks.
pub(super) type Block = [Line; 2];

pub(super) struct Transformer {
    pub features: FeatureSet,
    /// Blocks in a row.
    pub blocks: usize,
    /// The rows of the features, a blank one, then the biases.
    rows: Pages<Block>,
}

impl Transformer {
    pub fn zeroed(shape: Shape) -> Result<Self, OutOfMemory> {
        let (features, blocks) = (shape.features, shape.width.div_ceil(64));
        Ok(Self { features, blocks, rows: Pages::zeroed((features.rows() + 2) * blocks)? })
    }

    pub fn bias_row(&self) -> usize {
        self.features.rows() + 1
    }

    /// The values of `count` rows from `first`, padding included.
    pub fn values_mut(&mut self, first: usize, count: usize) -> &mut [i16] {
        bytemuck::cast_slice_mut(&mut self.rows[first * self.blocks..][..count * self.blocks])
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Block] {
        &self.rows[row * self.blocks..][..self.blocks]
    }

    /// Writes `from`, plus the `added` rows and minus the `removed` ones, into `to`.
    #[inline(always)]
    pub fn step<S: Simd, const N: usize>(
        &self,
        simd: S,
        from: &[Block],
        to: &mut [Block],
        added: [usize; N],
        removed: [usize; N],
    ) {
        let (from, to) = (&from[..self.blocks], &mut to[..self.blocks]);
        let mut rows = [(from, from); N];
        for pair in 0..N {
            rows[pair] = (self.row(added[pair]), self.row(removed[pair]));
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
        for block in 0..self.blocks {
            let mut pair = [simd.load(&sums[block][0]), simd.load(&sums[block][1])];
            for &row in added {
                let lines = &self.rows[row * self.blocks + block];
                pair = [simd.add_i16(pair[0], simd.load(&lines[0])), simd.add_i16(pair[1], simd.load(&lines[1]))];
            }
            for &row in removed {
                let lines = &self.rows[row * self.blocks + block];
                pair = [simd.sub_i16(pair[0], simd.load(&lines[0])), simd.sub_i16(pair[1], simd.load(&lines[1]))];
            }
            sums[block] = [simd.store(pair[0]), simd.store(pair[1])];
        }
    }
}
