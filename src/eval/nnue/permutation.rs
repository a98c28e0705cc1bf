//! Permuting the feature transformer's outputs for sparsity.
//!
//! The sparse affine layer skips only chunks of four inputs that are all zero, so outputs that are active together should
//! be neighbours. Any permutation gives the same evaluation. This one is found greedily, on sample positions.

use super::accumulator::AccumulatorStack;
use super::calibration::sample_boards;
use super::layers::DenseAffine;
use super::shape::{Family, Shape};
use super::transformer::FeatureTransformer;
use crate::simd::Scalar;

const CHUNK: usize = 4;
/// Each position gives two, one for each perspective.
const SAMPLES: usize = 512;
/// A layer that could be dense is sparse only if at most so many of its chunks in a hundred are nonzero.
const SPARSE_PERCENT: usize = 75;
/// A chunk is filled from so many outputs, which keeps the time linear in the width.
const CANDIDATES: usize = 128;

/// How the first layer reads the feature transformer's outputs.
pub(super) struct InputLayout {
    /// One perspective's outputs, in the order that they now have.
    pub order: Vec<usize>,
    pub is_sparse: bool,
}

impl InputLayout {
    /// Permutes the transformer if the input is to be sparse.
    pub fn arrange(shape: Shape, transformer: &mut FeatureTransformer) -> Self {
        let layout = Self::best_for(shape, transformer);
        if layout.is_sparse {
            transformer.permute(&layout.order);
        }
        layout
    }

    fn best_for(shape: Shape, transformer: &FeatureTransformer) -> Self {
        let (inputs, outputs) = shape.layers()[0];
        let dense = Self { order: Vec::from_iter(0..inputs / 2), is_sparse: false };
        if outputs <= DenseAffine::GROUP {
            return dense;
        }
        let (order, nonzero_percent) = cluster(&activity(shape, transformer));
        if outputs <= DenseAffine::MOST_OUTPUTS && nonzero_percent > SPARSE_PERCENT {
            return dense;
        }
        Self { order, is_sparse: true }
    }
}

/// The samples in which an output is not zero.
#[derive(Clone, Copy, Default)]
struct Activity([u64; SAMPLES / 64]);

impl Activity {
    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }
}

/// For each of one perspective's outputs.
fn activity(shape: Shape, transformer: &FeatureTransformer) -> Vec<Activity> {
    let mut outputs = vec![Activity::default(); shape.layers()[0].0 / 2];
    let mut accumulators = AccumulatorStack::new(transformer);
    for (first, board) in (0..SAMPLES).step_by(2).zip(sample_boards()) {
        accumulators.reset(&board);
        accumulators.update(Scalar, transformer, transformer.blocks, &board);
        for (sample, accumulator) in (first..).zip(accumulators.current(transformer.blocks)) {
            let values: &[i16] = bytemuck::cast_slice(accumulator);
            let clamped = |at: usize| i32::from(values[at].clamp(0, 254));
            for (at, output) in outputs.iter_mut().enumerate() {
                let is_active = match shape.family {
                    Family::Classic => values[at] > 0,
                    // The pairwise product of the accumulator's halves.
                    _ => clamped(at) * clamped(values.len() / 2 + at) >= 512,
                };
                output.0[sample / 64] |= u64::from(is_active) << (sample % 64);
            }
        }
    }
    outputs
}

/// An order of the outputs, and the percentage of its chunks that are nonzero. Each chunk starts with the most active
/// output that is left, and takes those that share most with it.
fn cluster(activity: &[Activity]) -> (Vec<usize>, usize) {
    let mut left = Vec::from_iter(0..activity.len());
    left.sort_by_key(|&output| std::cmp::Reverse(activity[output].count()));
    let (mut order, mut nonzero) = (Vec::new(), 0);
    while !left.is_empty() {
        order.push(left.remove(0));
        let mut chunk = activity[order[order.len() - 1]];
        for _ in 1..CHUNK {
            // The Hamming distance, less a constant.
            let distance = |&at: &usize| 2 * chunk.union(activity[left[at]]).count() - activity[left[at]].count();
            let Some(nearest) = (0..left.len().min(CANDIDATES)).min_by_key(distance) else { break };
            chunk = chunk.union(activity[left[nearest]]);
            order.push(left.remove(nearest));
        }
        nonzero += chunk.count();
    }
    (order, 100 * nonzero / (SAMPLES * activity.len().div_ceil(CHUNK)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_that_are_active_together_share_a_chunk() {
        // All are active equally often, so sorting by that would mix the two kinds.
        let activity = Vec::from_iter((0..8).map(|output| Activity([0x5555_5555_5555_5555 << (output % 2); _])));
        assert_eq!(cluster(&activity), (vec![0, 2, 4, 6, 1, 3, 5, 7], 50));
    }
}
