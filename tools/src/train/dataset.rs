//! The training and validation sets.

use anyhow::{Result, ensure};
use idaten::unstable::{Board, Random};

use super::sampler::Sampler;
use super::{Filter, Sample, Target};
use crate::data::{Game, Inputs};
use crate::monitor::Monitor;

/// One game in this many goes to the validation set. Its id decides, so the split is the same in every run.
const VALIDATION_ONE_IN: usize = 50;
/// Fewer moves in a row may be from a shuffled file, and the rest of their game in the training set.
const MIN_VALIDATION_MOVES: usize = 4;
/// A larger validation set would only be slower.
const MAX_VALIDATION: usize = 1 << 16;
const MAX_BOARDS: usize = 2048;

pub struct Dataset<'a> {
    inputs: &'a mut Inputs,
    sampler: Sampler,
    /// The whole training set, if it fits in `capacity`. Otherwise one shuffled chunk, refilled from the files each
    /// epoch.
    samples: Vec<Sample>,
    capacity: usize,
    pub size: u64,
    pub validation_set: Vec<Sample>,
    /// The first few positions, for measuring the quantisation error.
    pub boards: Vec<Board>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Split {
    Training,
    Validation,
    Unused,
}

impl Split {
    fn of(game: &Game, target: Target) -> Self {
        // Reseed, since the stream's first number also chose the kind of opening.
        match Random::new(game.id.random().next_u64()).below(VALIDATION_ONE_IN) {
            0 if game.moves.len() >= MIN_VALIDATION_MOVES => Self::Validation,
            // A run that began with the first filter resumes on the same samples.
            0 if target.filter == Filter::WinningCaptures => Self::Unused,
            _ => Self::Training,
        }
    }
}

impl<'a> Dataset<'a> {
    pub fn read(inputs: &'a mut Inputs, mut sampler: Sampler, memory: u64, monitor: Monitor) -> Result<Self> {
        let capacity = (memory / size_of::<Sample>() as u64) as usize;
        let (mut samples, mut size, mut validation_set, mut boards) = (Vec::new(), 0, Vec::new(), Vec::new());
        inputs.each_game(monitor, |game| {
            let split = Split::of(&game, sampler.target);
            for (board, sample) in sampler.samples(&game) {
                match split {
                    Split::Training if samples.len() < capacity => samples.push(sample),
                    Split::Validation if validation_set.len() < MAX_VALIDATION => validation_set.push(sample),
                    _ => {}
                }
                size += u64::from(split == Split::Training);
                boards.extend((boards.len() < MAX_BOARDS).then_some(board));
            }
            Ok(())
        })?;
        ensure!(size > 0, "the data has no position to learn from");
        Ok(Self { inputs, sampler, samples, capacity, size, validation_set, boards })
    }

    /// Reloads the samples, in their original order.
    pub fn read_again(self, memory: u64, monitor: Monitor) -> Result<Self> {
        drop(self.samples);
        Self::read(self.inputs, self.sampler, memory, monitor)
    }

    /// One epoch: calls `train` with each shuffled chunk of the training set, and the validation set.
    pub fn epoch(
        &mut self,
        random: &mut Random,
        monitor: Monitor,
        mut train: impl FnMut(&[Sample], &[Sample]) -> Result<()>,
    ) -> Result<()> {
        let Self { inputs, sampler, samples, capacity, size, validation_set, .. } = self;
        let mut train = |samples: &mut [Sample]| {
            random.shuffle(samples);
            train(samples, validation_set)
        };
        if *size > *capacity as u64 {
            samples.clear();
            inputs.each_game(Monitor { listener: &|_| {}, ..monitor }, |game| {
                if Split::of(&game, sampler.target) != Split::Training {
                    return Ok(());
                }
                for (_, sample) in sampler.samples(&game) {
                    samples.push(sample);
                    if samples.len() == *capacity {
                        train(samples)?;
                        samples.clear();
                    }
                }
                Ok(())
            })?;
        }
        train(samples)
    }
}
