//! The forward and backward pass over a minibatch.
//!
//! The dense layers are parallel over slices of the batch, and the feature transformer over its columns. No two threads
//! write to one place, so the result does not depend on the thread count.

use idaten::unstable::Tier;
use rayon::prelude::*;

use super::dense::{Activations, DenseLayers, Precision, SLICE, add};
use super::kernels::{LANES, Lanes, gather, scatter};
use super::model::Model;
use super::sample::{EVAL_SCALE, FeatureIndexer, Sample, win_probability};
use super::{Architecture, Units};

struct Slice {
    /// The active rows, for each perspective of each sample.
    rows: Vec<u32>,
    activations: Activations,
    /// The accumulators' gradients, by column, sample and perspective.
    gradients: Vec<[Lanes; 2 * SLICE]>,
    values: [f32; SLICE],
    loss: f64,
}

pub struct Batch {
    tier: Tier,
    precision: Precision,
    indexer: FeatureIndexer,
    slices: Vec<Slice>,
    /// The accumulators, by column, slice, sample and perspective.
    sums: Vec<Vec<[Lanes; 2 * SLICE]>>,
    /// The gradient of the summed loss, laid out as a model. The optimiser zeroes each transformer row that it uses.
    pub gradient: Model,
    /// The transformer rows that were active in the last batch.
    pub used: Vec<u32>,
}

impl Batch {
    /// With room for `size` samples.
    pub fn new(tier: Tier, architecture: Architecture, size: usize, precision: Precision) -> Self {
        let (columns, slices, blank) = (architecture.width / LANES, size.div_ceil(SLICE), [Lanes::ZERO; 2 * SLICE]);
        let slice = |_| Slice {
            rows: Vec::new(),
            activations: Activations::new(architecture),
            gradients: vec![blank; columns],
            values: [0.0; _],
            loss: 0.0,
        };
        Self {
            tier,
            precision,
            indexer: FeatureIndexer::new(architecture),
            slices: (0..slices).map(slice).collect(),
            sums: vec![vec![blank; slices]; columns],
            gradient: Model::zeroed(architecture),
            used: Vec::new(),
        }
    }

    /// Evaluates any number of samples, for the side to move.
    pub fn values(&mut self, model: &Model, samples: &[Sample]) -> Vec<f32> {
        let mut values = Vec::new();
        for samples in samples.chunks(self.slices.len() * SLICE) {
            self.pass(model, samples, None);
            values.extend(self.slices.iter().flat_map(|slice| slice.values).take(samples.len()));
        }
        values
    }

    /// How the inputs of each dense layer behave on some samples.
    pub fn units(&mut self, model: &Model, samples: &[Sample]) -> [Units; 3] {
        let (layers, mut all) = (model.architecture.layers(), [const { Vec::new() }; 3]);
        for samples in samples.chunks(SLICE) {
            self.pass(model, samples, None);
            for (index, inputs) in self.slices[0].activations.inputs.iter().enumerate() {
                all[index].extend(&inputs[..samples.len() * layers[index].inputs]);
            }
        }
        std::array::from_fn(|index| Units::of(model.architecture, index, &all[index]))
    }

    /// The summed loss of any number of samples.
    pub fn loss(&mut self, model: &Model, samples: &[Sample]) -> f64 {
        samples.chunks(self.slices.len() * SLICE).map(|samples| self.pass(model, samples, None)).sum()
    }

    /// Computes the gradient, and returns the summed loss. The bits of `mirrors` choose the samples to mirror
    /// horizontally, as data augmentation.
    pub fn forward_backward(&mut self, model: &Model, samples: &[Sample], mirrors: u64) -> f64 {
        let loss = self.pass(model, samples, Some(mirrors));
        let (slices, count) = (&self.slices[..samples.len().div_ceil(SLICE)], self.indexer.rows_per_perspective());
        let Model { architecture, columns, dense } = &mut self.gradient;
        let add_columns = || {
            columns.par_iter_mut().enumerate().for_each(|(column, totals)| {
                slices
                    .iter()
                    .for_each(|slice| scatter(self.tier, totals, &slice.rows, count, &slice.gradients[column]));
            });
        };
        let add_the_rest = || {
            let mut is_used = vec![false; architecture.bias_row() + 1];
            dense.fill(0.0);
            for slice in slices {
                slice.rows.iter().for_each(|&row| is_used[row as usize] = true);
                add(dense, &slice.activations.gradient);
            }
            (0..is_used.len() as u32).filter(|&row| is_used[row as usize]).collect()
        };
        self.used = rayon::join(add_columns, add_the_rest).1;
        loss
    }

    /// The forward pass and, if `mirrors` is given, backpropagation as far as the accumulators.
    fn pass(&mut self, model: &Model, samples: &[Sample], mirrors: Option<u64>) -> f64 {
        let (tier, indexer, slices) = (self.tier, &self.indexer, &mut self.slices[..samples.len().div_ceil(SLICE)]);
        slices.par_iter_mut().zip(samples.par_chunks(SLICE)).for_each(|(slice, samples)| {
            slice.rows.clear();
            for (index, sample) in samples.iter().enumerate() {
                indexer.list(sample, mirrors.unwrap_or(0) >> (index % 64) & 1 == 1, &mut slice.rows);
            }
        });
        self.sums.par_iter_mut().zip(&model.columns).for_each(|(sums, weights)| {
            for (slice, sums) in slices.iter().zip(sums) {
                gather(tier, weights, &slice.rows, indexer.rows_per_perspective(), sums);
            }
        });

        let (dense, all_sums, width) =
            (DenseLayers::new(tier, model, self.precision), &self.sums, model.architecture.width);
        slices.par_iter_mut().zip(samples.par_chunks(SLICE)).enumerate().for_each(|(index, (slice, samples))| {
            for (view, sums) in slice.activations.sums[0].chunks_exact_mut(width).enumerate() {
                sums.as_chunks_mut().0.iter_mut().zip(all_sums).for_each(|(to, column)| *to = column[index][view].0);
            }
            slice.values = dense.forward(&mut slice.activations);
            // The loss is the MSE of the win probability. The padding of a short slice keeps a zero gradient.
            let mut value_gradients = [0.0; SLICE];
            slice.loss = 0.0;
            for (at, sample) in samples.iter().enumerate() {
                let probability = win_probability(slice.values[at]);
                let error = probability - sample.target;
                slice.loss += f64::from(error).powi(2);
                value_gradients[at] = 2.0 * error * probability * (1.0 - probability) / EVAL_SCALE * sample.weight();
            }
            if mirrors.is_some() {
                dense.backward(&mut slice.activations, &value_gradients);
                for (view, gradients) in slice.activations.sums[0].chunks_exact(width).enumerate() {
                    slice
                        .gradients
                        .iter_mut()
                        .zip(gradients.as_chunks().0)
                        .for_each(|(column, &from)| column[view].0 = from);
                }
            }
        });
        slices.iter().map(|slice| slice.loss).sum()
    }
}
