//! The feature transformer's weights in one byte each. Rows seldom stay in the cache, so reading half as much gains more
//! than widening it costs. A trained network has few weights that do not fit, and those are added one by one.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};

use super::update::Block;
use crate::simd::CacheLine;
use crate::sys::Pages;

/// With more than one outlier in this many rows, adding them might cost more than the bytes save.
const ROWS_PER_OUTLIER: usize = 8;

/// The first byte of a row that has outliers. Its own weight becomes one more of them.
const MARK: u8 = 0;
/// The byte that stands for a weight of zero.
const OFFSET: u8 = 128;

/// What the bytes leave out of the weights that are too large for them.
#[derive(Clone, Default)]
pub(super) struct Outliers {
    /// Where each row's outliers start, and then where the last one's end.
    starts: Vec<u16>,
    /// A place in the row, and the amount.
    remainders: Vec<(u16, i16)>,
}

impl Outliers {
    /// Completes the addition or subtraction of a row, which was made with its `bytes`.
    #[inline(always)]
    pub fn add(&self, sums: &mut [Block], row: usize, bytes: &[CacheLine], sign: i16) {
        if bytes[0].0[0] == MARK {
            self.add_remainders(sums, row, sign);
        }
    }

    #[cold]
    fn add_remainders(&self, sums: &mut [Block], row: usize, sign: i16) {
        let sums: &mut [i16] = cast_slice_mut(sums);
        for &(place, remainder) in &self.remainders[self.starts[row].into()..self.starts[row + 1].into()] {
            sums[usize::from(place)] = sums[usize::from(place)].wrapping_add(remainder.wrapping_mul(sign));
        }
    }
}

/// `count` rows of `blocks` blocks as bytes, each of which stands for `unit` times itself. `fill` writes the row of an
/// index. `None` if there are too many outliers, or no memory.
pub(super) fn narrow(
    count: usize,
    blocks: usize,
    unit: u8,
    mut fill: impl FnMut(usize, &mut [Block]),
) -> Option<(Pages<CacheLine>, Outliers)> {
    let (shift, most) = (unit.ilog2(), (count / ROWS_PER_OUTLIER).min(usize::from(u16::MAX) / 2));
    let (mut row, mut marks) = (vec![[CacheLine::ZERO; 2]; blocks], 0);
    let remainder = |value: i16| value.wrapping_sub(i16::from((value >> shift) as i8) << shift);
    let (mut lines, mut outliers) = (Pages::<CacheLine>::zeroed(count * blocks).ok()?, Outliers::default());
    outliers.starts.push(0);
    for (index, lines) in lines.chunks_mut(blocks).enumerate() {
        fill(index, &mut row);
        let values: &[i16] = cast_slice(&row);
        // In two loops, since each alone is vectorised.
        for (byte, value) in cast_slice_mut(lines).iter_mut().zip(values) {
            *byte = ((value >> shift) as u8).wrapping_add(OFFSET);
        }
        for eights in cast_slice_mut::<_, [u64; 8]>(lines) {
            *eights = from_fn(|at| eights[at / 2 + at % 2 * 4]);
        }
        if values.iter().fold(0, |bits, &value| bits | remainder(value)) != 0 {
            let remainders = values.iter().enumerate().map(|(place, &value)| (place as u16, remainder(value)));
            outliers.remainders.extend(remainders.filter(|&(_, remainder)| remainder != 0));
            let first = std::mem::replace(&mut lines[0].0[0], MARK);
            outliers.remainders.push((0, (i16::from(first) - i16::from(MARK)) << shift));
            marks += 1;
        }
        outliers.starts.push(Some(outliers.remainders.len()).filter(|&count| count - marks <= most)? as u16);
    }
    Some((lines, outliers))
}
