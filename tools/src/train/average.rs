//! Weight averaging across the networks of a run.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Model;

/// Networks from different random weights are near 0, and those hours apart in one run above 0.9.
const LEAST_SIMILARITY: f32 = 0.5;

/// The mean of the files' weights. It is a working network only if their neurons have the same jobs.
pub fn average(files: &[PathBuf]) -> Result<Model> {
    let (first, others) = files.split_first().context("there is no network to average")?;
    let mut mean = Model::load(first)?;
    for (before, file) in (1u32..).zip(others) {
        let (model, name, first) = (Model::load(file)?, file.display(), first.display());
        let (shape, expected) = (model.architecture.shape(), mean.architecture.shape());
        ensure!(model.architecture == mean.architecture, "{name} is {shape}, but {first} is {expected}");
        ensure!(
            similarity(&mean, &model) >= LEAST_SIMILARITY,
            "{name} and {first} share no recent ancestor, so their mean would not play; `train --join` combines such networks"
        );
        mean.blend(&model, 1.0 / (before + 1) as f32);
    }
    Ok(mean)
}

/// The cosine similarity of the first dense layers' weights.
fn similarity(a: &Model, b: &Model) -> f32 {
    let weights = a.architecture.layers()[0].biases();
    let dot = |a: &Model, b: &Model| a.dense[..weights].iter().zip(&b.dense).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}
