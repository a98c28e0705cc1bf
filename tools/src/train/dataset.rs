//! The training and validation sets.

use anyhow::{Result, ensure};
use idaten::unstable::{Board, Random};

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
    target: Target,
    /// The whole training set, if it fits in `capacity`. Otherwise one shuffled chunk, refilled from the files each
    /// epoch.
    samples: Vec<Sample>,
    capacity: usize,
    pub size: u64,
    pub validation_set: Vec<Sample>,
    /// The first few positions, for measuring the quantisation error.
    pub boards: Vec<Board>,
}

fn is_validation(game: &Game, target: Target) -> bool {
    // A run that began with the first filter kept short games out of training too, and resumes on the same samples.
    let is_eligible = game.moves.len() >= MIN_VALIDATION_MOVES || target.filter == Filter::WinningCaptures;
    // Reseed, since the stream's first number also chose the kind of opening.
    is_eligible && Random::new(game.id.random().next_u64()).below(VALIDATION_ONE_IN) == 0
}

impl<'a> Dataset<'a> {
    pub fn read(inputs: &'a mut Inputs, target: Target, memory: u64, monitor: Monitor) -> Result<Self> {
        let capacity = (memory / size_of::<Sample>() as u64) as usize;
        let (mut samples, mut size, mut validation_set, mut boards) = (Vec::new(), 0, Vec::new(), Vec::new());
        inputs.each_game(monitor, |game| {
            let is_validation = is_validation(&game, target);
            let most_held_out = if game.moves.len() < MIN_VALIDATION_MOVES { 0 } else { MAX_VALIDATION };
            for (board, sample) in target.samples(&game) {
                let (list, most) =
                    if is_validation { (&mut validation_set, most_held_out) } else { (&mut samples, capacity) };
                list.extend((list.len() < most).then_some(sample));
                size += u64::from(!is_validation);
                boards.extend((boards.len() < MAX_BOARDS).then_some(board));
            }
            Ok(())
        })?;
        ensure!(size > 0, "the data has no position to learn from");
        Ok(Self { inputs, target, samples, capacity, size, validation_set, boards })
    }

    /// Reloads the samples, in their original order.
    pub fn read_again(self, memory: u64, monitor: Monitor) -> Result<Self> {
        drop(self.samples);
        Self::read(self.inputs, self.target, memory, monitor)
    }

    /// One epoch: calls `train` with each shuffled chunk of the training set, and the validation set.
    pub fn epoch(
        &mut self,
        random: &mut Random,
        monitor: Monitor,
        mut train: impl FnMut(&[Sample], &[Sample]) -> Result<()>,
    ) -> Result<()> {
        let Self { inputs, target, samples, capacity, size, validation_set, .. } = self;
        let mut train = |samples: &mut [Sample]| {
            random.shuffle(samples);
            train(samples, validation_set)
        };
        if *size > *capacity as u64 {
            samples.clear();
            inputs.each_game(Monitor { listener: &|_| {}, ..monitor }, |game| {
                for (_, sample) in
                    target.samples(&game).take(if is_validation(&game, *target) { 0 } else { usize::MAX })
                {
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
