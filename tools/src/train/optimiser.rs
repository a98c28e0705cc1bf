//! AdamW. The feature transformer's update is lazy: only the rows that were active in the batch take a step of their own.

use bytemuck::cast_slice_mut;
use idaten::unstable::{Tier, Weights};
use rayon::prelude::*;

use super::Architecture;
use super::kernels::{LANES, Lanes, no_loop_vectorisation, vectorised};
use super::model::{Model, WEIGHT_LIMIT};

/// Adam's decay rates. With these a row's first step is about as long as later ones, so there is no bias correction,
/// which would need a step count for each row.
const BETA1: f32 = 0.9;
const BETA2: f32 = 0.99;

/// Adam's epsilon. The transformer's is so large that a rare row's step is proportional to its gradient, as in SGD.
/// With the usual one, rare rows overfit single games.
const SPARSE_EPSILON: f32 = 0.15;
const DENSE_EPSILON: f32 = 1e-5;
/// The learning-rate multiplier for groups, whose step moves many of a position's rows at once.
const GROUP_RATE: f32 = 0.3;

/// Adam's first and second moments.
type Moments = [Lanes; 2];

/// Updates the moments, and returns Adam's step for a learning rate of one.
#[inline(always)]
fn adam_step([means, squares]: &mut Moments, gradients: &Lanes, epsilon: f32) -> Lanes {
    let mut step = Lanes::ZERO;
    for lane in 0..LANES {
        // The tiny offset keeps idle moments from decaying to subnormals, which are slow on some CPUs.
        let gradient = gradients.0[lane] + 1e-15;
        means.0[lane] = BETA1 * means.0[lane] + (1.0 - BETA1) * gradient;
        squares.0[lane] = BETA2 * squares.0[lane] + (1.0 - BETA2) * gradient * gradient;
        step.0[lane] = -means.0[lane] / (squares.0[lane].sqrt() + epsilon);
    }
    step
}

pub struct Optimiser {
    tier: Tier,
    groups: Vec<u16>,
    /// For each column: the moments of its rows, then of their groups.
    columns: Vec<Vec<Moments>>,
    dense: Vec<Moments>,
}

impl Optimiser {
    pub fn new(tier: Tier, architecture: Architecture) -> Self {
        let (groups, blank) = (architecture.groups(), [Lanes::ZERO; 2]);
        let rows = architecture.bias_row() + 1 + groups.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let columns = vec![vec![blank; rows]; architecture.width / LANES];
        Self { tier, groups, columns, dense: vec![blank; architecture.layers()[2].end().div_ceil(LANES)] }
    }

    /// The moments as bytes, for a checkpoint.
    pub fn state(&mut self) -> impl Iterator<Item = &mut [u8]> {
        self.columns.iter_mut().chain([&mut self.dense]).map(|moments| cast_slice_mut(moments))
    }

    /// Takes one step, and zeroes the `used` rows of `gradient`. King-dependent rows also shrink by the fraction
    /// `decay`, so they keep only what the data keeps supporting.
    pub fn step(&mut self, model: &mut Model, gradient: &mut Model, used: &[u32], rate: f32, decay: f32) {
        let (tier, groups, architecture) = (self.tier, &self.groups[..], model.architecture);
        let columns = model.columns.par_iter_mut().zip(&mut gradient.columns).zip(&mut self.columns);
        columns.for_each(|((weights, gradients), moments)| {
            let (moments, group_moments) = moments.split_at_mut(weights.len());
            let mut shared = vec![Lanes::ZERO; group_moments.len()];
            vectorised(
                tier,
                #[inline(always)]
                move || {
                    for &row in used {
                        no_loop_vectorisation();
                        let row = row as usize;
                        let gradient = std::mem::replace(&mut gradients[row], Lanes::ZERO);
                        if let Some(&group) = groups.get(row) {
                            shared[usize::from(group)].add(&gradient);
                        }
                        let step = adam_step(&mut moments[row], &gradient, SPARSE_EPSILON);
                        let decay =
                            if (Weights::BONA_PIECES..architecture.bias_row()).contains(&row) { decay } else { 0.0 };
                        take_step(&mut weights[row], &step, rate, decay, architecture.limit(row));
                    }
                    for (gradient, moments) in shared.iter_mut().zip(group_moments) {
                        no_loop_vectorisation();
                        *gradient = adam_step(moments, gradient, SPARSE_EPSILON);
                    }
                    for (row, (weights, &group)) in weights.iter_mut().zip(groups).enumerate() {
                        no_loop_vectorisation();
                        let step = &shared[usize::from(group)];
                        take_step(weights, step, rate * GROUP_RATE, 0.0, architecture.limit(row));
                    }
                },
            );
        });

        let chunks = model.dense.chunks_mut(LANES).zip(gradient.dense.chunks(LANES));
        for ((parameters, gradients), moments) in chunks.zip(&mut self.dense) {
            let mut padded = Lanes::ZERO;
            padded.0[..gradients.len()].copy_from_slice(gradients);
            for (parameter, step) in parameters.iter_mut().zip(adam_step(moments, &padded, DENSE_EPSILON).0) {
                *parameter = clipped(*parameter + rate * step, *parameter, WEIGHT_LIMIT);
            }
        }
    }
}

#[inline(always)]
fn take_step(weights: &mut Lanes, step: &Lanes, rate: f32, decay: f32, limit: f32) {
    for lane in 0..LANES {
        let weight = weights.0[lane];
        weights.0[lane] = clipped(weight + rate * step.0[lane] - decay * weight, weight, limit);
    }
}

/// Weight clipping. A weight that another trainer left beyond the limit may stay there, but goes no further.
#[inline(always)]
fn clipped(new: f32, old: f32, limit: f32) -> f32 {
    new.max(old.min(-limit)).min(old.max(limit))
}
