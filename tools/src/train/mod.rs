//! The NNUE trainer, on the CPU.

mod architecture;
mod average;
mod batch;
mod checkpoint;
mod dataset;
mod dense;
mod folder;
mod kernels;
mod model;
mod nn_bin;
mod optimiser;
mod quantise;
mod run;
mod sample;
mod sampler;
mod target;
mod units;

use std::path::Path;

use anyhow::Result;
use idaten::unstable::Tier;

pub use architecture::{Architecture, Kind};
pub use average::average;
pub use batch::Batch;
use checkpoint::State;
use dataset::Dataset;
pub use dense::Precision;
use folder::Header;
pub use folder::{FOLDER, Loss, Plotter, Recipe, Trained};
pub use model::Model;
use optimiser::Optimiser;
pub use quantise::quantisation_errors;
use run::{Recent, Run};
pub use sample::Sample;
use sampler::Sampler;
pub use target::{Filter, Target, Weighting};
pub use units::Units;

use crate::data::Inputs;
use crate::hash::{hash_prefixes, sha256};
use crate::journal::ensure_same;
use crate::monitor::Monitor;

pub struct Training {
    pub start: Model,
    /// If there are any, it learns the mean of their values, and not the scores.
    pub teachers: Vec<Model>,
    pub recipe: Recipe,
    pub threads: usize,
    /// Bytes to hold samples in.
    pub memory: u64,
}

impl Training {
    /// Trains in `dir`, from its checkpoint if it has one.
    pub fn run(self, inputs: &mut Inputs, dir: &Path, plot: Plotter, monitor: Monitor) -> Result<Trained> {
        let Self { start: model, teachers, mut recipe, threads, memory } = self;
        // No flag sets these, so a run goes on with those that it began with.
        if let Ok(Target { filter, weighting, .. }) = FOLDER.read_header::<Header>(dir).map(|it| it.recipe.target) {
            recipe.target = Target { filter, weighting, ..recipe.target };
        }
        let (tier, architecture) = (Tier::chosen()?, model.architecture);
        let data_bytes = inputs.files.iter().map(|file| file.1).collect();
        let hashes = inputs
            .files
            .iter()
            .map(|file| monitor.stop.check().map_err(Into::into).and(hash_prefixes([(&*file.0, file.1)])));
        let data = Some(hashes.collect::<Result<_>>()?);
        let teachers = Vec::from_iter(teachers.iter().map(Model::to_file));
        let mut dataset = Dataset::read(inputs, Sampler::new(tier, recipe.target, &teachers)?, memory, monitor)?;
        let part_mib = (dataset.size * size_of::<Sample>() as u64 > memory).then_some(memory >> 20);
        let (start, teachers) = (sha256(model.to_file()), teachers.into_iter().map(sha256).collect());
        let header = Header { architecture, recipe, start, teachers, data_bytes, data, part_mib };
        let mut losses = Vec::new();
        let replay = |loss| {
            losses.push(loss);
            Ok(())
        };
        let mut has_hashes = true;
        let check = |recorded: &Header| {
            has_hashes = recorded.data.is_some();
            ensure_same(recorded, &Header { data: header.data.clone().filter(|_| has_hashes), ..header.clone() })
        };
        let journal = FOLDER.open(dir, &header, check, replay)?;

        let state = State { done: 0, model, optimiser: Optimiser::new(tier, architecture) };
        let batch = Batch::new(tier, architecture, recipe.batch, Precision::Quantised);
        let total = dataset.size * u64::from(recipe.epochs);
        let mut run = Run { recipe, dir, plot, journal, losses, state, batch, total, recent: Recent::default() };
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(move || {
            if !has_hashes {
                run.check_data(&mut dataset, monitor)?;
                dataset = dataset.read_again(memory, monitor)?;
            }
            run.complete(tier, &mut dataset, monitor)
        })
    }
}
