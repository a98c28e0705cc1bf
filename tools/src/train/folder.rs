//! What a training run records: its settings, its losses and its result.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Architecture, Model, Target, Units};
use crate::journal::Format;

pub const CHECKPOINT: &str = "checkpoint";
pub const PAGE: &str = "loss.html";
pub const FOLDER: Format = Format {
    header: "train.json",
    log: "loss.jsonl",
    others: &[CHECKPOINT, PAGE, "network.idn", "nn.bin"],
    version: 1,
};

/// The hyperparameters.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Recipe {
    pub epochs: u32,
    pub batch: usize,
    pub rate: f32,
    /// Weight decay of the king-dependent factors: at the peak rate, an epoch scales them by as little as
    /// `exp(-decay)`.
    pub decay: f32,
    #[serde(flatten)]
    pub target: Target,
    pub seed: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub architecture: Architecture,
    #[serde(flatten)]
    pub recipe: Recipe,
    /// The SHA-256 of the initial weights, as a network file.
    pub start: String,
    /// Likewise, of the networks that it is distilled from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub teachers: Vec<String>,
    pub data_bytes: Vec<u64>,
    /// The SHA-256 of each data file. Older folders lack them.
    pub data: Option<Vec<String>>,
    /// The size of the shuffle buffer, if the data does not fit in it.
    pub part_mib: Option<u64>,
}

/// The MSE of the win probability.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Loss {
    /// Samples trained on so far, over all epochs.
    pub positions: u64,
    /// The mean since the last measurement.
    pub training: f64,
    /// `None` if the validation set is empty.
    pub validation: Option<f64>,
}

#[derive(Serialize)]
pub struct Trained {
    pub file: PathBuf,
    /// Before it was rounded for the file.
    #[serde(skip)]
    pub model: Model,
    pub shape: String,
    /// Samples in one epoch.
    pub positions: u64,
    pub loss: Loss,
    /// The quantisation error: the engine's evaluation against the trainer's, where a pawn is 90.
    #[serde(rename = "mean_rounding")]
    pub mean_quantisation_error: f32,
    #[serde(rename = "most_rounding")]
    pub max_quantisation_error: f32,
    /// The inputs of each dense layer.
    pub units: [Units; 3],
}

/// Draws the losses so far as a page.
pub type Plotter = fn(Architecture, &[Loss]) -> Result<String>;
