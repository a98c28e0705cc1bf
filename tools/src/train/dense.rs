//! The dense layers' forward and backward pass, over one slice of a batch.

use idaten::unstable::Tier;

use super::Architecture;
use super::architecture::Layer;
use super::kernels::{matmul, no_loop_vectorisation, vectorised};
use super::model::{FV_SCALE, Model, QA, QAB, QB, SKIP};

/// Samples in a slice. It does not depend on the number of threads, so neither does the order of any sum.
pub const SLICE: usize = 128;

/// The evaluation for a network output of 1.0.
const OUTPUT_SCALE: f32 = QAB / FV_SCALE as f32;
/// The engine divides a product of two activations by 128, not 127.
const PAIRWISE_SCALE: f32 = 127.0 / 128.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Quantisation-aware training (QAT): dense weights and activations are rounded as in the engine, and gradients use
    /// the straight-through estimator.
    Quantised,
    /// No rounding, so that gradients can be checked by finite differences.
    Float,
}

impl Precision {
    #[inline(always)]
    fn activate(self, sum: f32) -> f32 {
        let clamped = crelu(sum);
        if self == Self::Quantised { (clamped * QA).floor() * (1.0 / QA) } else { clamped }
    }
}

/// ClippedReLU.
#[inline(always)]
fn crelu(sum: f32) -> f32 {
    sum.clamp(0.0, 1.0)
}

/// Backpropagates through [`crelu`].
#[inline(always)]
fn crelu_backward(sum: f32, gradient: f32) -> f32 {
    if (sum > 0.0) & (sum < 1.0) { gradient } else { 0.0 }
}

/// The dense layers' weights, prepared for one batch.
pub struct DenseLayers {
    tier: Tier,
    is_sfnn: bool,
    precision: Precision,
    layers: [Layer; 3],
    parameters: Vec<f32>,
    /// Each layer's weights, with a row for each output.
    transposed: Vec<f32>,
}

/// A slice's activations, a row for each sample. The backward pass overwrites `sums` with their gradients.
pub struct Activations {
    /// The accumulators of both perspectives, then each layer's pre-activations.
    pub sums: [Vec<f32>; 4],
    pub inputs: [Vec<f32>; 3],
    /// The gradient of the dense parameters.
    pub gradient: Vec<f32>,
}

impl Activations {
    pub fn new(architecture: Architecture) -> Self {
        let layers @ [first, second, output] = architecture.layers();
        Self {
            sums: [2 * architecture.width, first.outputs, second.outputs, output.outputs].map(|n| vec![0.0; SLICE * n]),
            inputs: layers.map(|layer| vec![0.0; SLICE * layer.inputs]),
            gradient: vec![0.0; output.end()],
        }
    }
}

impl DenseLayers {
    pub fn new(tier: Tier, model: &Model, precision: Precision) -> Self {
        let (layers, mut parameters, mut transposed) =
            (model.architecture.layers(), model.dense.clone(), model.dense.clone());
        for layer in layers {
            for (input, row) in parameters[layer.start..layer.biases()].chunks_mut(layer.outputs).enumerate() {
                for (output, weight) in row.iter_mut().enumerate() {
                    if precision == Precision::Quantised {
                        *weight = (*weight * QB).round() / QB;
                    }
                    transposed[layer.start + output * layer.inputs + input] = *weight;
                }
            }
        }
        Self { tier, is_sfnn: model.architecture.is_sfnn(), precision, layers, parameters, transposed }
    }

    /// Computes each sample's evaluation from its accumulators.
    pub fn forward(&self, activations: &mut Activations) -> [f32; SLICE] {
        for (index, layer) in self.layers.into_iter().enumerate() {
            let (inputs, [before, sums]) = (&mut activations.inputs[index], neighbours(&mut activations.sums, index));
            self.activate(index, before, inputs);
            let (weights, biases) = self.parameters[layer.start..layer.end()].split_at(layer.biases() - layer.start);
            matmul(self.tier, inputs, [layer.inputs, 1], weights, layer.outputs, sums);
            sums.chunks_exact_mut(layer.outputs).for_each(|sums| add(sums, biases));
        }
        let skip = |sample: usize| if self.is_sfnn { activations.sums[1][16 * sample + SKIP] } else { 0.0 };
        std::array::from_fn(|sample| OUTPUT_SCALE * (activations.sums[3][16 * sample] + skip(sample)))
    }

    /// Backpropagates the loss's gradient in each evaluation to the parameters and the accumulators.
    pub fn backward(&self, activations: &mut Activations, value_gradients: &[f32; SLICE]) {
        activations.sums[3].fill(0.0);
        (0..SLICE).for_each(|sample| activations.sums[3][16 * sample] = OUTPUT_SCALE * value_gradients[sample]);
        for (index, layer) in self.layers.into_iter().enumerate().rev() {
            let (inputs, [before, gradients]) =
                (&mut activations.inputs[index], neighbours(&mut activations.sums, index));
            if self.is_sfnn && index == 0 {
                (0..SLICE).for_each(|sample| gradients[16 * sample + SKIP] = OUTPUT_SCALE * value_gradients[sample]);
            }
            let (weights, biases) =
                activations.gradient[layer.start..layer.end()].split_at_mut(layer.biases() - layer.start);
            matmul(self.tier, inputs, [1, layer.inputs], gradients, layer.outputs, weights);
            biases.fill(0.0);
            gradients.chunks_exact(layer.outputs).for_each(|gradients| add(biases, gradients));
            let transposed = &self.transposed[layer.start..layer.biases()];
            matmul(self.tier, gradients, [layer.outputs, 1], transposed, layer.inputs, inputs);
            self.activate_backward(index, before, inputs);
        }
    }

    /// The activation before a layer. In an SFNN: pairwise multiplication, then SqrClippedReLU beside ClippedReLU, then
    /// ClippedReLU. Otherwise always ClippedReLU.
    fn activate(&self, index: usize, sums: &[f32], inputs: &mut [f32]) {
        let (precision, half) = (self.precision, self.layers[0].inputs / 2);
        vectorised(
            self.tier,
            #[inline(always)]
            move || match (self.is_sfnn, index) {
                (true, 0) => {
                    for (sums, inputs) in sums.chunks_exact(2 * half).zip(inputs.chunks_exact_mut(half)) {
                        for ((input, &a), &b) in inputs.iter_mut().zip(sums).zip(&sums[half..]) {
                            *input = precision.activate(crelu(a) * crelu(b) * PAIRWISE_SCALE);
                        }
                    }
                }
                (true, 1) => {
                    for (&sums, inputs) in sums.as_chunks::<16>().0.iter().zip(inputs.as_chunks_mut::<32>().0) {
                        no_loop_vectorisation();
                        for at in 0..16 {
                            inputs[at] = precision.activate(sums[at] * sums[at] * PAIRWISE_SCALE);
                            inputs[16 + at] = precision.activate(sums[at]);
                        }
                        (inputs[SKIP], inputs[16 + SKIP]) = (0.0, 0.0);
                    }
                }
                _ => {
                    for (input, &sum) in inputs.iter_mut().zip(sums) {
                        *input = precision.activate(sum);
                    }
                }
            },
        );
    }

    /// Backpropagates through [`Self::activate`], overwriting `sums` with their gradients.
    fn activate_backward(&self, index: usize, sums: &mut [f32], gradients: &[f32]) {
        let half = self.layers[0].inputs / 2;
        vectorised(
            self.tier,
            #[inline(always)]
            move || match (self.is_sfnn, index) {
                (true, 0) => {
                    for (sums, gradients) in sums.chunks_exact_mut(2 * half).zip(gradients.chunks_exact(half)) {
                        let (low, high) = sums.split_at_mut(half);
                        for ((a, b), &gradient) in low.iter_mut().zip(high).zip(gradients) {
                            let scaled = gradient * PAIRWISE_SCALE;
                            (*a, *b) = (crelu_backward(*a, scaled * crelu(*b)), crelu_backward(*b, scaled * crelu(*a)));
                        }
                    }
                }
                (true, 1) => {
                    for (sums, &gradients) in sums.as_chunks_mut::<16>().0.iter_mut().zip(gradients.as_chunks::<32>().0)
                    {
                        no_loop_vectorisation();
                        for at in 0..16 {
                            let sum = sums[at];
                            let of_square =
                                crelu_backward(sum * sum * PAIRWISE_SCALE, gradients[at] * 2.0 * PAIRWISE_SCALE * sum);
                            sums[at] = of_square + crelu_backward(sum, gradients[16 + at]);
                        }
                    }
                }
                _ => {
                    for (sum, &gradient) in sums.iter_mut().zip(gradients) {
                        *sum = crelu_backward(*sum, gradient);
                    }
                }
            },
        );
    }
}

/// The pre-activations of the previous layer and of this one.
fn neighbours(sums: &mut [Vec<f32>; 4], index: usize) -> &mut [Vec<f32>; 2] {
    sums[index..].first_chunk_mut().expect("there is one more than there are layers")
}

pub fn add(totals: &mut [f32], terms: &[f32]) {
    totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term);
}
