//! A network in floating point, where 1.0 is a full activation.

use anyhow::{Result, ensure};
use bytemuck::{cast_slice, cast_slice_mut};
use idaten::unstable::{Random, Weights};

use super::Architecture;
use super::architecture::PIECE_TYPES;
use super::kernels::{LANES, Lanes};

/// The quantisation scales of activations, dense weights and dense biases.
pub const QA: f32 = 127.0;
pub const QB: f32 = 64.0;
pub const QAB: f32 = QA * QB;

/// The divisor of the output. It is YaneuraOu's default FV_SCALE, so an `nn.bin` needs no option.
pub const FV_SCALE: i32 = 16;
/// The largest dense weight that fits an `i8`.
pub const WEIGHT_LIMIT: f32 = 127.0 / QB;

/// An SFNN's skip connection: the first dense layer's output that is added straight to the network's.
pub const SKIP: usize = 15;

#[derive(Clone)]
pub struct Model {
    pub architecture: Architecture,
    /// The feature transformer, by column and row.
    pub columns: Vec<Vec<Lanes>>,
    /// Laid out as [`Architecture::layers`] says.
    pub dense: Vec<f32>,
}

impl Model {
    pub fn zeroed(architecture: Architecture) -> Self {
        let columns = vec![vec![Lanes::ZERO; architecture.bias_row() + 1]; architecture.width / LANES];
        Self { architecture, columns, dense: vec![0.0; architecture.layers()[2].end()] }
    }

    pub fn factor(&self, row: usize, at: usize) -> f32 {
        self.columns[at / LANES][row].0[at % LANES]
    }

    pub fn factor_mut(&mut self, row: usize, at: usize) -> &mut f32 {
        &mut self.columns[at / LANES][row].0[at % LANES]
    }

    /// Random initialisation. Most of the noise is shared by a piece type, since a rare row would never unlearn its
    /// own.
    pub fn random(architecture: Architecture, seed: u64) -> Self {
        let (mut model, mut random) = (Self::zeroed(architecture), Random::new(seed));
        let mut uniform = |bound: f32| bound * (2.0 * random.fraction() as f32 - 1.0);
        let groups = architecture.groups();
        for at in 0..architecture.width {
            let shared: [f32; PIECE_TYPES] = std::array::from_fn(|_| uniform(0.03));
            for number in 1..Weights::BONA_PIECES {
                let own = if number < Weights::OFF_BOARD { 0.0 } else { uniform(0.01) };
                *model.factor_mut(number, at) = shared[usize::from(groups[number])] + own;
            }
            *model.factor_mut(architecture.bias_row(), at) = 0.4;
        }
        for (index, layer) in architecture.layers().into_iter().enumerate() {
            let (bound, outputs) = ((3.0 / layer.inputs as f32).sqrt(), architecture.shape().layers()[index].1);
            for (input, row) in model.dense[layer.start..layer.biases()].chunks_mut(layer.outputs).enumerate() {
                if !(architecture.is_sfnn() && index == 1 && input % 16 == SKIP) {
                    row[..outputs].fill_with(|| uniform(bound));
                }
            }
            if index < 2 {
                model.dense[layer.biases()..layer.end()].fill(0.2);
            }
        }
        model
    }

    /// Weight averaging: moves this model by `share` of the way to `other`, which has the same architecture.
    pub fn blend(&mut self, other: &Self, share: f32) {
        let ours = self.columns.iter_mut().flat_map(|column| cast_slice_mut::<_, f32>(column)).chain(&mut self.dense);
        let theirs = other.columns.iter().flat_map(|column| cast_slice::<_, f32>(column)).chain(&other.dense);
        ours.zip(theirs).for_each(|(ours, theirs)| *ours += share * (theirs - *ours));
    }

    /// Copies the factors of a narrower SFNN's neuron, `offset` further into the same half, and returns its new place.
    /// The accumulator has two halves and the first layer's input two perspectives, so the place serves both.
    fn take_neuron(&mut self, other: &Self, at: usize, offset: usize) -> usize {
        let (half, their_half) = (self.architecture.width / 2, other.architecture.width / 2);
        let place = at / their_half * half + offset + at % their_half;
        (0..=other.architecture.bias_row()).for_each(|row| *self.factor_mut(row, place) = other.factor(row, at));
        place
    }

    /// Function-preserving widening of an SFNN: the new neurons are random, with zero outgoing weights.
    pub fn widened(&self, width: usize, seed: u64) -> Result<Self> {
        let (old, new) = (self.architecture, Architecture { width, ..self.architecture });
        ensure!(width >= old.width, "a network of width {} cannot be narrowed to {width}", old.width);
        if !old.is_sfnn() {
            ensure!(width == old.width, "only Idaten's own format can be widened");
            return Ok(self.clone());
        }
        let mut model = Self::random(new, seed);
        let ([from, ..], [to, ..]) = (old.layers(), new.layers());
        model.dense[..to.biases()].fill(0.0);
        model.dense[to.biases()..].copy_from_slice(&self.dense[from.biases()..]);
        for at in 0..old.width {
            let place = model.take_neuron(self, at, 0);
            model.dense[place * to.outputs..][..to.outputs]
                .copy_from_slice(&self.dense[at * to.outputs..][..to.outputs]);
        }
        Ok(model)
    }

    /// Both accumulators side by side, as a start for learning the mean of the two networks. The skip connection is the
    /// mean already. The rest of the dense layers has room only for this network's half.
    pub fn joined(&self, other: &Self) -> Result<Self> {
        ensure!(self.architecture.is_sfnn() && other.architecture.is_sfnn(), "only Idaten's own format can be joined");
        let (ours, theirs) = (self.architecture.width / 2, other.architecture.width / 2);
        let width = Architecture::new(self.architecture.kind, Some(2 * (ours + theirs)))?.width;
        let mut model = self.widened(width, 0)?;
        let ([first, _, output], [their_first, ..]) = (model.architecture.layers(), other.architecture.layers());
        for at in 0..2 * theirs {
            let place = model.take_neuron(other, at, ours);
            model.dense[place * first.outputs + SKIP] = other.dense[at * first.outputs + SKIP];
        }
        model.dense[first.biases() + SKIP] += other.dense[their_first.biases() + SKIP];
        let halved = (SKIP..first.end()).step_by(first.outputs).chain(output.start..output.end());
        halved.for_each(|at| model.dense[at] /= 2.0);
        Ok(model)
    }
}
