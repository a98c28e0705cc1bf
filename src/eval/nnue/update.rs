//! The SIMD kernels of accumulator updates: adding and subtracting rows of the feature transformer's weights.

use super::features::FeatureDelta;
use crate::simd::{CacheLine, Simd};

/// 64 values of 16 bits, which pack into one line of bytes.
pub(super) type Block = [CacheLine; 2];

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block) -> [S::Vector; 2] {
    [simd.load(&block[0]), simd.load(&block[1])]
}

#[inline(always)]
fn add<S: Simd>(simd: S, a: [S::Vector; 2], b: [S::Vector; 2]) -> [S::Vector; 2] {
    [simd.add_i16(a[0], b[0]), simd.add_i16(a[1], b[1])]
}

/// A way to store a block of weights.
pub(super) trait WeightBlock {
    /// Rows are added and subtracted in pairs, since one step both widens and subtracts bytes.
    fn minus<S: Simd>(&self, simd: S, other: &Self, unit: u8) -> [S::Vector; 2];
}

impl WeightBlock for Block {
    #[inline(always)]
    fn minus<S: Simd>(&self, simd: S, other: &Self, _: u8) -> [S::Vector; 2] {
        let ([a, b], [c, d]) = (load(simd, self), load(simd, other));
        [simd.sub_i16(a, c), simd.sub_i16(b, d)]
    }
}

/// Weights in one byte with a common offset, in the order of [`Simd::difference_u8`].
impl WeightBlock for CacheLine {
    #[inline(always)]
    fn minus<S: Simd>(&self, simd: S, other: &Self, unit: u8) -> [S::Vector; 2] {
        simd.difference_u8(simd.load(self), simd.load(other), unit)
    }
}

pub(super) struct WeightRows<'a, B> {
    /// The last row is zeros.
    pub all: &'a [B],
    /// In each row.
    pub blocks: usize,
    /// What a byte is multiplied by.
    pub unit: u8,
}

impl<B: WeightBlock> WeightRows<'_, B> {
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[B] {
        &self.all[row * self.blocks..(row + 1) * self.blocks]
    }

    #[inline(always)]
    pub fn apply_deltas<S: Simd, const N: usize>(
        &self,
        simd: S,
        from: &[Block],
        to: &mut [Block],
        deltas: [FeatureDelta; N],
    ) {
        let (from, to) = (&from[..self.blocks], &mut to[..self.blocks]);
        let mut rows = [(self.all, self.all); N];
        for pair in 0..N {
            rows[pair] = (self.row(deltas[pair].added), self.row(deltas[pair].removed));
        }
        for block in 0..self.blocks {
            let mut sums = load(simd, &from[block]);
            for (added, removed) in rows {
                sums = add(simd, sums, added[block].minus(simd, &removed[block], self.unit));
            }
            to[block] = [simd.store(sums[0]), simd.store(sums[1])];
        }
    }

    #[inline(always)]
    pub fn add_sub<S: Simd>(&self, simd: S, sums: &mut [Block], added: &[usize], removed: &[usize]) {
        // Register tiling: four blocks are eight vectors.
        let whole = if S::REGISTERS >= 8 { self.blocks / 4 * 4 } else { 0 };
        for first in (0..whole).step_by(4) {
            self.add_sub_tile::<S, 4>(simd, sums, first, added, removed);
        }
        for first in whole..self.blocks {
            self.add_sub_tile::<S, 1>(simd, sums, first, added, removed);
        }
    }

    #[inline(always)]
    fn add_sub_tile<S: Simd, const N: usize>(
        &self,
        simd: S,
        sums: &mut [Block],
        first: usize,
        added: &[usize],
        removed: &[usize],
    ) {
        let sums = &mut sums[first..][..N];
        let mut tile = [[simd.splat_i32(0); 2]; N];
        for block in 0..N {
            tile[block] = load(simd, &sums[block]);
        }
        // Pieces are conserved, so the lists nearly always have one length.
        let start = |row: Option<&usize>| first + row.map_or(self.all.len() - self.blocks, |row| row * self.blocks);
        for pair in 0..added.len().max(removed.len()) {
            let (added, removed) =
                (&self.all[start(added.get(pair))..][..N], &self.all[start(removed.get(pair))..][..N]);
            for block in 0..N {
                tile[block] = add(simd, tile[block], added[block].minus(simd, &removed[block], self.unit));
            }
        }
        for block in 0..N {
            sums[block] = [simd.store(tile[block][0]), simd.store(tile[block][1])];
        }
    }
}
