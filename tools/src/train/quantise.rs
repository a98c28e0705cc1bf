//! Quantisation: from a float model to a network file, and back.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use idaten::unstable::{AffineLayer, Board, Evaluation, LoadedNetwork, Network, Tier, Weights, open_network};

use super::model::{FV_SCALE, Model, QA, QAB, QB, SKIP};
use super::{Architecture, Batch, Kind, Precision, Sample, nn_bin};
use crate::files::cannot_read;

const FT_QUANT_SCALE: f32 = QA * (1 << Weights::FRACTION_BITS) as f32;
/// A wider network is written in bytes, which keeps one of width 512 under 4 MiB.
const WIDEST_EXACT_FILE: usize = 256;

/// For each weight of a dense layer, its index in the file's layer and in the model's dense parameters.
fn places(architecture: Architecture, index: usize) -> impl Iterator<Item = (usize, usize)> {
    let (layer, (inputs, outputs)) = (architecture.layers()[index], architecture.shape().layers()[index]);
    let gap = move |input| usize::from(architecture.is_sfnn() && index == 1 && input >= SKIP);
    (0..outputs * inputs).map(move |weight| {
        let (output, input) = (weight / inputs, weight % inputs);
        (output * inputs.next_multiple_of(32) + input, layer.start + (input + gap(input)) * layer.outputs + output)
    })
}

impl Model {
    /// The contents of [`Architecture::file_name`].
    pub fn to_file(&self) -> Vec<u8> {
        match self.architecture {
            Architecture { kind: Kind::Idaten, width: ..=WIDEST_EXACT_FILE } => self.to_weights().to_bytes(),
            Architecture { kind: Kind::Idaten, .. } => self.to_weights().to_compact_bytes(),
            _ => self.to_nn_bin(),
        }
    }

    /// For Idaten's own kind.
    pub fn to_weights(&self) -> Weights {
        let width = self.architecture.width;
        let values = 0..(self.architecture.bias_row() + 1) * width;
        let factors = values.map(|at| (self.factor(at / width, at % width) * FT_QUANT_SCALE).round() as i16).collect();
        Weights { width, scale: FV_SCALE, factors, layers: std::array::from_fn(|index| self.plain_layer(index)) }
    }

    fn to_nn_bin(&self) -> Vec<u8> {
        let (architecture, width) = (self.architecture, self.architecture.width);
        let layers = std::array::from_fn(|index| self.plain_layer(index));
        let (features, (_, factors)) = (architecture.shape().features, architecture.pieces_and_factors());
        let numbers = features.rows() / if factors == 1 { 1 } else { architecture.king_buckets() };
        let factors_of = |feature: usize| {
            let (king, number) = (feature / numbers, feature % numbers);
            [number, architecture.king_factor(king, number)][..factors].to_vec()
        };
        let mut rows = Vec::with_capacity((features.rows() + 1) * width);
        for factors in [vec![architecture.bias_row()]].into_iter().chain((0..features.rows()).map(factors_of)) {
            let sum = |at| factors.iter().map(|&row| self.factor(row, at)).sum::<f32>();
            rows.extend((0..width).map(|at| (sum(at) * QA).round() as i16));
        }
        nn_bin::write(architecture.shape(), &rows, &layers)
    }

    fn plain_layer(&self, index: usize) -> AffineLayer {
        let (inputs, outputs) = self.architecture.shape().layers()[index];
        let (biases, stride) = (&self.dense[self.architecture.layers()[index].biases()..], inputs.next_multiple_of(32));
        let mut weights = vec![0; outputs * stride];
        for (in_file, in_model) in places(self.architecture, index) {
            weights[in_file] = (self.dense[in_model] * QB).round() as i8;
        }
        AffineLayer {
            biases: biases[..outputs].iter().map(|bias| (bias * QAB).round() as i32).collect(),
            weights,
            stride,
        }
    }

    /// Reads a network of any kind that training writes.
    pub fn load(path: &Path) -> Result<Self> {
        // Opening checks the header, so a large file that is no network is not read whole.
        let read = || {
            if open_network(path)?.is_native() {
                Self::from_native(&std::fs::read(path)?)
            } else {
                Self::from_nn_bin(path)
            }
        };
        read().with_context(|| cannot_read(path))
    }

    fn from_native(bytes: &[u8]) -> Result<Self> {
        let Weights { width, factors, layers, scale } = Weights::from_bytes(bytes)?;
        ensure!(scale == FV_SCALE, "its scale is not {FV_SCALE}");
        let mut model = Self::with_layers(Architecture { kind: Kind::Idaten, width }, &layers);
        for (at, value) in factors.into_iter().enumerate() {
            *model.factor_mut(at / width, at % width) = f32::from(value) / FT_QUANT_SCALE;
        }
        Ok(model)
    }

    fn from_nn_bin(path: &Path) -> Result<Self> {
        let shape = LoadedNetwork::at(path, Default::default())?.network.shape();
        let mut kinds =
            [Kind::Kp, Kind::HalfKp].into_iter().filter_map(|kind| Architecture::new(kind, Some(shape.width)).ok());
        let architecture = kinds
            .find(|it| it.shape() == shape)
            .with_context(|| format!("it is {shape}, which the trainer does not write"))?;
        let (rows, layers) =
            nn_bin::read(shape, &std::fs::read(path)?).context("it is not laid out as the trainer writes it")?;
        let (mut model, width) = (Self::with_layers(architecture, &layers), shape.width);
        let weight = |feature: usize, at: usize| f32::from(rows[(1 + feature) * width + at]) / QA;
        let kings = if architecture.kind == Kind::Kp { 1 } else { architecture.king_buckets() };
        let numbers = shape.features.rows() / kings;
        (0..width).for_each(|at| *model.factor_mut(architecture.bias_row(), at) = f32::from(rows[at]) / QA);
        for (number, at) in (0..numbers).flat_map(|number| (0..width).map(move |at| (number, at))) {
            // What all kings share goes into the factor that they share.
            let mean = (0..kings).map(|king| weight(king * numbers + number, at)).sum::<f32>() / kings as f32;
            *model.factor_mut(number, at) = mean;
            for king in (0..kings).filter(|_| kings > 1) {
                *model.factor_mut(architecture.king_factor(king, number), at) =
                    weight(king * numbers + number, at) - mean;
            }
        }
        Ok(model)
    }

    fn with_layers(architecture: Architecture, layers: &[AffineLayer; 3]) -> Self {
        let mut model = Self::zeroed(architecture);
        for (index, layer) in layers.iter().enumerate() {
            for (in_file, in_model) in places(architecture, index) {
                model.dense[in_model] = f32::from(layer.weights[in_file]) / QB;
            }
            let biases = &mut model.dense[architecture.layers()[index].biases()..];
            biases.iter_mut().zip(&layer.biases).for_each(|(to, &bias)| *to = bias as f32 / QAB);
        }
        model
    }
}

/// As the engine would play with it.
pub fn evaluation_of(file: &[u8]) -> Result<Evaluation> {
    Ok(Evaluation::Network { network: Arc::new(Network::from_bytes(file)?), scale: FV_SCALE })
}

/// The quantisation error on each board: the engine's evaluation with `file` against the model's.
pub fn quantisation_errors(tier: Tier, model: &Model, file: &[u8], boards: &[Board]) -> Result<Vec<f32>> {
    let evaluation = evaluation_of(file)?;
    let samples: Vec<Sample> = boards.iter().map(|board| Sample::new(board, 0.0)).collect();
    let values = Batch::new(tier, model.architecture, samples.len(), Precision::Quantised).values(model, &samples);
    Ok(boards.iter().zip(values).map(|(board, value)| (evaluation.value(tier, board) as f32 - value).abs()).collect())
}
