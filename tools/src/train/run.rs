//! The training loop, its learning-rate schedule and its outputs.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use idaten::unstable::{Random, Tier};

use super::checkpoint::State;
use super::dataset::Dataset;
use super::folder::{CHECKPOINT, FOLDER, Loss, PAGE, Plotter, Recipe, Trained};
use super::{Batch, Sample, quantisation_errors};
use crate::files::replace;
use crate::journal::Journal;
use crate::monitor::Monitor;

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);
/// How many times a run measures its loss.
const POINTS: u64 = 40;
/// Linear warm-up over this fraction of the run, then linear decay to zero.
const WARM_UP: f64 = 0.03;

pub struct Run<'a> {
    pub recipe: Recipe,
    pub dir: &'a Path,
    pub plot: Plotter,
    pub journal: Journal,
    pub losses: Vec<Loss>,
    pub state: State,
    pub batch: Batch,
    /// Samples in all epochs together.
    pub total: u64,
    pub recent: Recent,
}

/// The summed loss since it was last measured.
#[derive(Default)]
pub struct Recent {
    loss: f64,
    samples: usize,
}

impl Run<'_> {
    /// Trains to the end, resuming from the checkpoint if there is one. It saves one even if interrupted.
    pub fn complete(mut self, tier: Tier, dataset: &mut Dataset, monitor: Monitor) -> Result<Trained> {
        let checkpoint = self.dir.join(CHECKPOINT);
        if checkpoint.exists() {
            self.state.restore(&checkpoint)?;
            monitor.note(format!("resuming after {} positions", self.state.done));
        }
        monitor.stage(self.state.done, self.total, "positions");
        let (mut random, mut seen, mut saved) = (Random::new(self.recipe.seed), 0, Instant::now());
        let epochs_run = (0..self.recipe.epochs).try_for_each(|_| {
            dataset.epoch(&mut random, monitor, |samples, validation_set| {
                monitor.stop.check()?;
                for samples in samples.chunks(self.recipe.batch) {
                    // Resuming replays the shuffles, but skips the batches before the checkpoint.
                    seen += samples.len() as u64;
                    if seen > self.state.done {
                        self.step(samples, validation_set)?;
                        monitor.progress(samples.len() as u64)?;
                    }
                    if saved.elapsed() >= CHECKPOINT_INTERVAL {
                        self.state.save(&checkpoint)?;
                        saved = Instant::now();
                    }
                }
                Ok(())
            })
        });
        epochs_run.and(self.state.save(&checkpoint))?;
        ensure!(seen == self.total, "the data changed during training");
        self.finish(tier, dataset)
    }

    /// Checks the data of a folder that has no hashes of it. Training is deterministic, so the same data must reproduce
    /// the first logged loss.
    pub fn check_data(&mut self, dataset: &mut Dataset, monitor: Monitor) -> Result<()> {
        let checkpoint = self.dir.join(CHECKPOINT);
        let Some(&first) = self.losses.first().filter(|_| checkpoint.exists()) else {
            // No loss was logged to check against, and so little was done that training starts again.
            return if checkpoint.exists() { Ok(std::fs::remove_file(checkpoint)?) } else { Ok(()) };
        };
        let mut random = Random::new(self.recipe.seed);
        while self.state.done < first.positions.min(self.total) {
            dataset.epoch(&mut random, monitor, |samples, _| {
                for samples in samples.chunks(self.recipe.batch) {
                    if self.state.done < first.positions {
                        self.train_batch(samples);
                        monitor.stop.check()?;
                    }
                }
                Ok(())
            })?;
        }
        let [was, is] =
            [first, self.loss(&dataset.validation_set)].map(|loss| loss.validation.unwrap_or(loss.training));
        ensure!((was - is).abs() <= 1e-9 * was, "cannot resume {}: it was trained on other data", self.dir.display());
        Ok(())
    }

    fn step(&mut self, samples: &[Sample], validation_set: &[Sample]) -> Result<()> {
        let before = self.state.done;
        self.train_batch(samples);
        let is_point = before * POINTS / self.total < self.state.done * POINTS / self.total;
        if is_point { self.measure(validation_set) } else { Ok(()) }
    }

    fn train_batch(&mut self, samples: &[Sample]) {
        let (Recipe { epochs, rate, decay, seed, .. }, State { done, model, optimiser }) =
            (self.recipe, &mut self.state);
        let (before, after) = (*done, *done + samples.len() as u64);
        self.recent.loss += self.batch.forward_backward(model, samples, Random::new(seed ^ before).next_u64());
        self.recent.samples += samples.len();

        let progress = (before + after) as f64 / 2.0 / self.total as f64;
        let schedule = (progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP)).max(0.0) as f32;
        let epoch_fraction = (samples.len() as f64 * f64::from(epochs) / self.total as f64) as f32;
        let weight_decay = 1.0 - libm::expf(-decay * schedule * epoch_fraction);
        optimiser.step(model, &mut self.batch.gradient, &self.batch.used, rate * schedule, weight_decay);
        *done = after;
    }

    fn loss(&mut self, validation_set: &[Sample]) -> Loss {
        let recent = std::mem::take(&mut self.recent);
        let validation = (!validation_set.is_empty())
            .then(|| self.batch.loss(&self.state.model, validation_set) / validation_set.len() as f64);
        Loss { positions: self.state.done, training: recent.loss / recent.samples as f64, validation }
    }

    fn measure(&mut self, validation_set: &[Sample]) -> Result<()> {
        let loss = self.loss(validation_set);
        // A run that was killed may have logged points past its checkpoint.
        if self.losses.last().is_none_or(|last| last.positions < loss.positions) {
            self.journal.append(&loss)?;
            self.losses.push(loss);
        }
        replace(&self.dir.join(PAGE), (self.plot)(self.state.model.architecture, &self.losses)?.as_bytes())
    }

    fn finish(mut self, tier: Tier, dataset: &Dataset) -> Result<Trained> {
        let (model, Some(&loss)) = (self.state.model, self.losses.last()) else {
            bail!("{} is empty; remove {CHECKPOINT} to start again", self.dir.join(FOLDER.log).display());
        };
        let (file, bytes) = (self.dir.join(model.architecture.file_name()), model.to_file());
        let errors = quantisation_errors(tier, &model, &bytes, &dataset.boards)?;
        ensure!(
            !file.exists() || std::fs::read(&file)? == bytes,
            "{} holds another network; move it away, and the same command will write this one",
            file.display()
        );
        replace(&file, &bytes)?;
        Ok(Trained {
            file,
            shape: model.architecture.shape().to_string(),
            positions: dataset.size,
            loss,
            mean_quantisation_error: errors.iter().sum::<f32>() / errors.len() as f32,
            max_quantisation_error: errors.into_iter().fold(0.0, f32::max),
            units: self.batch.units(&model, &Vec::from_iter(dataset.boards.iter().map(|it| Sample::new(it, 0.0)))),
            model,
        })
    }
}
