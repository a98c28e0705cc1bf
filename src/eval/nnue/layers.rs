//! Affine layers, with sparse or dense input.

use std::ops::Range;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::partial_sums::{any_four_fit, runs_that_fit};
use crate::simd::{CacheLine, Simd};

/// An affine layer as files store it: `weights[output * stride + input]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AffineLayer<W = i8> {
    pub biases: Vec<i32>,
    pub weights: Vec<W>,
    pub stride: usize,
}

impl AffineLayer {
    /// The weights as `(output, place, weight)`, given the place at run time of each input.
    fn placed(&self, places: &[usize]) -> impl Iterator<Item = (usize, usize, u8)> {
        let rows = self.weights.chunks(self.stride).enumerate();
        rows.flat_map(move |(output, row)| places.iter().zip(row).map(move |(&at, w)| (output, at, w.cast_unsigned())))
    }
}

/// An affine layer with sparse input: it reads only the listed chunks of four inputs. A cache line holds the weights
/// from one chunk to sixteen outputs, which are computed in tiles of one or two lines that stay in registers.
#[derive(Clone)]
pub(super) struct SparseAffine {
    /// By tile, chunk and line.
    weights: Vec<CacheLine>,
    biases: Vec<CacheLine>,
    /// The count of input chunks. One more, of zero weights, pads a list of chunks.
    chunks: usize,
    /// Whether any four chunks fit a partial sum.
    has_small_weights: bool,
}

impl SparseAffine {
    pub fn new(plain: &AffineLayer, places: &[usize], chunks: usize) -> Self {
        let outputs = plain.biases.len();
        let tile = if outputs > 16 { 2 } else { 1 };
        let lines = outputs.div_ceil(16).next_multiple_of(tile);
        let (weights, biases) = (vec![CacheLine::ZERO; lines * (chunks + 1)], vec![CacheLine::ZERO; lines]);
        let mut layer = Self { weights, biases, chunks, has_small_weights: false };
        cast_slice_mut(&mut layer.biases)[..outputs].copy_from_slice(&plain.biases);
        for (output, place, weight) in plain.placed(places) {
            let (line, lane) = (output / 16, output % 16);
            let at = (line / tile * (chunks + 1) + place / 4) * tile + line % tile;
            layer.weights[at].0[4 * lane + place % 4] = weight;
        }
        layer.has_small_weights = layer
            .weights
            .chunks(tile * (chunks + 1))
            .all(|weights| (0..tile).all(|line| any_four_fit(weights[line..].iter().step_by(tile))));
        layer
    }

    #[inline(always)]
    pub fn chunks(&self) -> usize {
        self.chunks
    }

    /// Lines of outputs.
    pub fn lines(&self) -> usize {
        self.biases.len()
    }

    /// Gives `take` each line of sums and its index. `chunks` lists the chunks that may be nonzero, in fours.
    ///
    /// # Safety
    /// No listed chunk is above [`chunks`](Self::chunks).
    #[inline(always)]
    pub unsafe fn forward<S: Simd>(
        &self,
        simd: S,
        inputs: &[CacheLine],
        chunks: &[[u16; 4]],
        take: impl FnMut(usize, S::Vector),
    ) {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            if self.biases.len() == 1 {
                self.forward_tiles::<S, 1>(simd, cast_slice(inputs), chunks, take);
            } else {
                self.forward_tiles::<S, 2>(simd, cast_slice(inputs), chunks, take);
            }
        }
    }

    /// # Safety
    /// As for [`forward`](Self::forward).
    #[inline(always)]
    unsafe fn forward_tiles<S: Simd, const LINES: usize>(
        &self,
        simd: S,
        inputs: &[i32],
        chunks: &[[u16; 4]],
        mut take: impl FnMut(usize, S::Vector),
    ) {
        let inputs = &inputs[..self.chunks + 1];
        let (all_biases, all_weights) = (self.biases.as_chunks::<LINES>().0, self.weights.as_chunks::<LINES>().0);
        for tile in 0..all_biases.len() {
            let (biases, weights) = (&all_biases[tile], &all_weights[tile * inputs.len()..][..inputs.len()]);
            let mut sums = [[simd.splat_i32(0); LINES]; 4];
            for line in 0..LINES {
                sums[0][line] = simd.load(&biases[line]);
            }
            // SAFETY: both slices have `self.chunks + 1` items, and the caller lists no chunk above that.
            let chunk =
                |chunk: u16| unsafe { (*inputs.get_unchecked(chunk as usize), weights.get_unchecked(chunk as usize)) };
            if S::HAS_SHORT_SUMS && self.has_small_weights {
                for four in chunks {
                    let mut partial = [simd.splat_i32(0); LINES];
                    for at in 0..4 {
                        let (input, weights) = chunk(four[at]);
                        for line in 0..LINES {
                            partial[line] =
                                simd.add_products(partial[line], simd.splat_i32(input), simd.load(&weights[line]));
                        }
                    }
                    for line in 0..LINES {
                        sums[0][line] = simd.add_partial(sums[0][line], partial[line]);
                    }
                }
            } else {
                for four in chunks {
                    for chain in 0..4 {
                        let ((input, weights), sums) = (chunk(four[chain]), &mut sums[chain % S::CHAINS]);
                        for line in 0..LINES {
                            sums[line] = simd.dot(sums[line], simd.splat_i32(input), simd.load(&weights[line]));
                        }
                    }
                }
            }
            for line in 0..LINES {
                let mut sum = sums[0][line];
                for chain in 1..S::CHAINS {
                    sum = simd.add_i32(sum, sums[chain][line]);
                }
                take(tile * LINES + line, sum);
            }
        }
    }
}

/// An affine layer of up to sixteen outputs that reads every input. With so few, a sparse product spends most of its
/// loads on finding the inputs.
#[derive(Clone)]
pub(super) struct DenseAffine {
    /// By group of outputs, line of inputs, and output.
    weights: Vec<[CacheLine; Self::GROUP]>,
    biases: CacheLine,
    groups: usize,
    /// The lines of inputs, cut into runs that each fit a partial sum.
    runs: Vec<Range<usize>>,
}

impl DenseAffine {
    /// Outputs are computed so many at a time.
    pub const GROUP: usize = 8;
    pub const MOST_OUTPUTS: usize = 16;

    pub fn new(plain: &AffineLayer, places: &[usize], lines: usize) -> Self {
        let groups = plain.biases.len().div_ceil(Self::GROUP);
        let weights = vec![[CacheLine::ZERO; _]; groups * lines];
        let mut layer = Self { weights, biases: CacheLine::ZERO, groups, runs: Vec::new() };
        cast_slice_mut(&mut layer.biases.0)[..plain.biases.len()].copy_from_slice(&plain.biases);
        for (output, place, weight) in plain.placed(places) {
            layer.weights[output / Self::GROUP * lines + place / 64][output % Self::GROUP].0[place % 64] = weight;
        }
        layer.runs = runs_that_fit((0..lines).map(|line| layer.weights[line..].iter().step_by(lines).flatten()));
        layer
    }

    /// The sums, in the first lanes.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, inputs: &[CacheLine]) -> S::Vector {
        // Register tiling: the partial sums take half of the registers.
        let together = Self::GROUP.min(S::REGISTERS / 2);
        let mut totals = [[0; Self::GROUP]; Self::MOST_OUTPUTS / Self::GROUP];
        for group in 0..self.groups {
            let weights = &self.weights[group * inputs.len()..][..inputs.len()];
            for pass in 0..Self::GROUP / together {
                let mut sums = [simd.splat_i32(0); Self::GROUP];
                let whole = 0..inputs.len();
                for run in if S::HAS_SHORT_SUMS { &self.runs[..] } else { std::slice::from_ref(&whole) } {
                    let (inputs, weights) = (&inputs[run.clone()], &weights[run.clone()]);
                    let mut partial = [simd.splat_i32(0); Self::GROUP];
                    for line in 0..inputs.len() {
                        let (input, weights) = (simd.load(&inputs[line]), &weights[line][pass * together..]);
                        for output in 0..together {
                            partial[output] = simd.add_products(partial[output], input, simd.load(&weights[output]));
                        }
                    }
                    for output in 0..together {
                        sums[output] = simd.add_partial(sums[output], partial[output]);
                    }
                }
                for output in 0..together {
                    totals[group][pass * together + output] = simd.sum_of_i32(sums[output]);
                }
            }
        }
        simd.add_i32(simd.load(&self.biases), simd.load(&cast(totals)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Tier, Vectorised};

    const LINES: usize = 6;

    /// The last sum of each layer, with every input at its greatest.
    struct Saturated<'a>(&'a SparseAffine, &'a DenseAffine);

    impl Vectorised for Saturated<'_> {
        type Output = [i32; 2];

        fn call<S: Simd>(self, simd: S) -> [i32; 2] {
            let (inputs, chunks) = ([CacheLine([127; 64]); LINES + 1], Vec::from_iter(0..16 * LINES as u16));
            let mut sparse = simd.splat_i32(0);
            // SAFETY: these are the layer's chunks.
            unsafe { self.0.forward(simd, &inputs, chunks.as_chunks().0, |_, sums| sparse = sums) };
            [sparse, self.1.forward(simd, &inputs[..LINES])].map(|sums| cast::<_, [i32; 16]>(simd.store(sums))[15])
        }
    }

    #[test]
    fn sums_are_exact_on_both_sides_of_what_16_bits_hold() {
        for (weight, is_small, runs) in [(1, true, 1), (32, true, 2), (33, false, 2), (-33, false, 2), (-128, false, 6)]
        {
            // Only the last output has weights, so a bound that looked at another would miss them.
            let (stride, places) = (64 * LINES, Vec::from_iter(0..64 * LINES));
            let plain = |outputs: usize| {
                let weights = [vec![0; (outputs - 1) * stride], vec![weight; stride]].concat();
                AffineLayer { biases: vec![0; outputs], weights, stride }
            };
            let (sparse, dense) =
                (SparseAffine::new(&plain(64), &places, 16 * LINES), DenseAffine::new(&plain(16), &places, LINES));
            assert_eq!((sparse.has_small_weights, dense.runs.len()), (is_small, runs), "{weight}");
            for tier in Tier::supported() {
                let expected = 127 * i32::from(weight) * stride as i32;
                assert_eq!(tier.dispatch(Saturated(&sparse, &dense)), [expected; 2], "{weight} on {tier}");
            }
        }
    }
}
