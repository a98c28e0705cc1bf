//! The feature transformer's weights in one byte each. Rows seldom stay in the cache, so reading half as much gains more
//! than widening it costs. A trained network has few weights that do not fit, and those are added one by one.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::update::{Block, WeightRows};
use crate::simd::{CacheLine, packus_index};
use crate::sys::{OutOfMemory, Pages};

/// With more than one outlier in this many rows, adding them might cost more than the bytes save.
const ROWS_PER_OUTLIER: usize = 8;

/// The first byte of a row that has outliers. Its own weight becomes the last of them.
const MARK: u8 = 0;
/// The byte that stands for a weight of zero.
const OFFSET: u8 = 128;

pub(super) struct ByteRows {
    /// A block to a line.
    lines: Pages<CacheLine>,
    blocks: usize,
    /// What a byte is multiplied by: 1 or 2.
    unit: u8,
    /// Where each row's outliers start, and then where the last one's end.
    starts: Vec<u16>,
    /// A place in the row, and what the byte there leaves out.
    outliers: Vec<(u16, i16)>,
    /// How many more outliers there may be, marks apart.
    allowance: usize,
}

impl ByteRows {
    /// With room for `count` rows.
    pub fn new(count: usize, blocks: usize, unit: u8) -> Result<Self, OutOfMemory> {
        let allowance = (count / ROWS_PER_OUTLIER).min(usize::from(u16::MAX) / 2);
        let lines = Pages::zeroed(count * blocks)?;
        Ok(Self { lines, blocks, unit, starts: vec![0], outliers: Vec::new(), allowance })
    }

    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        Ok(Self {
            lines: self.lines.try_clone()?,
            starts: self.starts.clone(),
            outliers: self.outliers.clone(),
            ..*self
        })
    }

    /// Adds the next row, unless that would make too many outliers.
    #[must_use]
    pub fn push(&mut self, row: &[Block]) -> bool {
        let (shift, values) = (self.unit.ilog2(), cast_slice::<_, i16>(row));
        let remainder = |value: i16| value.wrapping_sub(i16::from((value >> shift) as i8) << shift);
        let lines = &mut self.lines[(self.starts.len() - 1) * self.blocks..][..self.blocks];
        // In two loops, since each alone is vectorised.
        for (byte, value) in cast_slice_mut(lines).iter_mut().zip(values) {
            *byte = ((value >> shift) as u8).wrapping_add(OFFSET);
        }
        for eights in cast_slice_mut::<_, [u64; 8]>(lines) {
            for (at, eight) in (*eights).into_iter().enumerate() {
                eights[packus_index(8 * at) / 8] = eight;
            }
        }
        if values.iter().fold(0, |bits, &value| bits | remainder(value)) != 0 {
            let remainders = values.iter().enumerate().map(|(place, &value)| (place as u16, remainder(value)));
            let outliers = remainders.filter(|&(_, remainder)| remainder != 0);
            let Some(left) = self.allowance.checked_sub(outliers.clone().count()) else { return false };
            self.allowance = left;
            self.outliers.extend(outliers.chain([mark(&mut lines[0].0[0], self.unit)]));
        }
        self.starts.push(self.outliers.len() as u16);
        true
    }

    /// Writes the rows so far in 16 bits.
    pub fn widen(&self, rows: &mut [Block]) {
        for (index, row) in rows.chunks_mut(self.blocks).take(self.starts.len() - 1).enumerate() {
            let bytes: &[u8] = cast_slice(&self.lines[index * self.blocks..][..self.blocks]);
            for (place, value) in cast_slice_mut::<_, i16>(row).iter_mut().enumerate() {
                *value = (i16::from(bytes[packus_index(place)]) - i16::from(OFFSET)) * i16::from(self.unit);
            }
            self.add_outliers(row, index, 1);
        }
    }

    /// Moves the weight at `sources[n]` to `n`, in each row.
    pub fn permute(&mut self, sources: &[usize]) {
        let (mut destinations, mut byte_sources) = (vec![0; sources.len()], vec![0; sources.len()]);
        for (place, &source) in sources.iter().enumerate() {
            (destinations[source], byte_sources[packus_index(place)]) = (place as u16, packus_index(source));
        }
        let mut old = vec![0; sources.len()];
        for index in 0..self.starts.len() - 1 {
            let range = self.outlier_range(index);
            let bytes: &mut [u8] = cast_slice_mut(&mut self.lines[index * self.blocks..][..self.blocks]);
            let marked = self.outliers[range].split_last_mut();
            old.copy_from_slice(bytes);
            if let Some(((_, first), _)) = &marked {
                old[0] = MARK + (*first / i16::from(self.unit)) as u8;
            }
            bytes.iter_mut().zip(&byte_sources).for_each(|(byte, &source)| *byte = old[source]);
            if let Some((first, others)) = marked {
                others.iter_mut().for_each(|(place, _)| *place = destinations[usize::from(*place)]);
                *first = mark(&mut bytes[0], self.unit);
            }
        }
    }

    /// `blocks` is its own, which the caller may know as a constant.
    #[inline(always)]
    pub fn weights(&self, blocks: usize) -> WeightRows<'_, CacheLine> {
        WeightRows { all: &self.lines, blocks, unit: self.unit }
    }

    /// Completes the addition or subtraction of a row, which was made with its [`weights`](Self::weights).
    #[inline(always)]
    pub fn complete(&self, sums: &mut [Block], row: usize, sign: i16) {
        if self.weights(sums.len()).row(row)[0].0[0] == MARK {
            self.add_outliers(sums, row, sign);
        }
    }

    #[cold]
    fn add_outliers(&self, sums: &mut [Block], row: usize, sign: i16) {
        let sums: &mut [i16] = cast_slice_mut(sums);
        for &(place, remainder) in &self.outliers[self.outlier_range(row)] {
            sums[usize::from(place)] = sums[usize::from(place)].wrapping_add(remainder.wrapping_mul(sign));
        }
    }

    fn outlier_range(&self, row: usize) -> Range<usize> {
        self.starts[row].into()..self.starts[row + 1].into()
    }
}

/// Marks a row by its first byte, and returns the outlier that makes up for that.
fn mark(first: &mut u8, unit: u8) -> (u16, i16) {
    (0, i16::from(std::mem::replace(first, MARK) - MARK) * i16::from(unit))
}
