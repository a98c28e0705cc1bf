//! Makes samples of games. Their targets come from the scores, or from other networks.

use anyhow::Result;
use idaten::unstable::{Board, Evaluation, Evaluator, Tier};

use super::quantise::evaluation_of;
use super::sample::win_probability;
use super::{Sample, Target};
use crate::data::Game;

pub struct Sampler {
    pub target: Target,
    tier: Tier,
    /// Knowledge distillation: if there are any, the mean of their values takes the place of the scores.
    teachers: Vec<(Evaluation, Evaluator)>,
}

impl Sampler {
    /// The `teachers` are network files.
    pub fn new(tier: Tier, target: Target, teachers: &[Vec<u8>]) -> Result<Self> {
        let prepare = |file: &Vec<u8>| {
            let evaluation = evaluation_of(file)?;
            let evaluator = Evaluator::new(&evaluation);
            Ok((evaluation, evaluator))
        };
        Ok(Self { target, tier, teachers: teachers.iter().map(prepare).collect::<Result<_>>()? })
    }

    pub fn samples(&mut self, game: &Game) -> impl Iterator<Item = (Board, Sample)> {
        self.target.samples(game).map(|(board, sample)| {
            if self.teachers.is_empty() {
                return (board, sample);
            }
            let values = self.teachers.iter_mut().map(|(teacher, state)| teacher.value_with(state, self.tier, &board));
            let mean = values.sum::<i32>() as f32 / self.teachers.len() as f32;
            (board, sample.taught(win_probability(mean)))
        })
    }
}
