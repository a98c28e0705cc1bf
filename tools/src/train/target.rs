//! Training targets, and the filter and weights of positions.

use idaten::unstable::{Board, SUPERIOR_SHOWN};
use serde::{Deserialize, Serialize};

use super::sample::{Sample, win_probability};
use crate::data::{Game, Record, is_exchange};

/// Engines write mates as scores from here up.
const LEAST_MATE_SCORE: i32 = 30_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Target {
    /// The WDL weight: the game result's share of the target. The rest is from search scores.
    pub result_weight: f32,
    /// TD(lambda): the share of the score target that comes from the next position's, recursively. Later scores know
    /// more than a short search, and unlike the result they do not let the network memorise a game.
    #[serde(rename = "foresight")]
    pub td_lambda: f32,
    /// A folder that does not say was trained with the first.
    #[serde(default)]
    pub filter: Filter,
    /// Likewise.
    #[serde(default)]
    pub weighting: Weighting,
}

/// Which positions are left out besides those in check, since a static evaluation cannot predict their scores.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filter {
    #[default]
    WinningCaptures,
    /// Even captures too, and scores that stand for a mate or a superior repetition.
    Tactics,
}

impl Filter {
    fn keeps(self, Record { board, scored_move, .. }: &Record) -> bool {
        let (is_strict, size) = (self == Self::Tactics, i32::from(scored_move.score).abs());
        let exchanges = scored_move.mv.is_some_and(|mv| is_exchange(board, mv, i32::from(!is_strict)));
        let is_symbolic = size >= LEAST_MATE_SCORE || size == SUPERIOR_SHOWN;
        !(board.in_check() || exchanges || (is_strict && is_symbolic))
    }
}

/// How much each position counts in the gradient.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    #[default]
    Equal,
    /// Weighted least squares: the more the scores before it have swung, the noisier its own label, and the less it
    /// counts. Its own swing is left out, since that would bias the fit.
    Volatility,
}

impl Weighting {
    /// A weight for each position, from the win probabilities of a game's scores.
    fn weights(self, probabilities: &[f32]) -> Vec<f32> {
        const TYPICAL: f32 = 0.045;
        const FLOOR: f32 = 0.02;
        let (mut weights, mut volatility) = (vec![1.0; probabilities.len()], TYPICAL);
        if self == Self::Volatility {
            for (weight, before) in weights.iter_mut().skip(2).zip(probabilities.windows(2)) {
                let (older, newer) = (1.0 - before[0], before[1]);
                // Dividing by the sigmoid's slope keeps a decided game from looking calm.
                let slope = ((older + newer) * (2.0 - older - newer)).max(0.1);
                volatility += 0.15 * (((newer - older).abs() / slope).min(0.3) - volatility);
                *weight = (TYPICAL + FLOOR) / (volatility + FLOOR);
            }
        }
        weights
    }
}

impl Target {
    /// The game's quiet positions, with their targets.
    pub fn samples(self, game: &Game) -> impl Iterator<Item = (Board, Sample)> {
        let mut probabilities: Vec<f32> =
            game.moves.iter().map(|scored_move| win_probability(scored_move.score.into())).collect();
        let weights = self.weighting.weights(&probabilities);
        for at in (1..probabilities.len()).rev() {
            probabilities[at - 1] += self.td_lambda * (1.0 - probabilities[at] - probabilities[at - 1]);
        }
        let labels = probabilities.into_iter().zip(weights);
        game.records().zip(labels).filter(move |(record, _)| self.filter.keeps(record)).map(
            move |(record, (probability, weight))| {
                let result = record.winner.map_or(0.5, |winner| f32::from(winner == record.board.side_to_move()));
                let target = probability + self.result_weight * (result - probability);
                (record.board, Sample::new(&record.board, target).weighted(weight))
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use idaten::{Color, Position};

    use super::*;
    use crate::data::{GameId, ScoredMove};

    #[test]
    fn a_target_mixes_its_own_score_the_later_ones_and_the_result() {
        let scored_move = |(mv, score): (&str, i16)| ScoredMove { mv: mv.parse().ok(), score };
        let (start, moves) =
            (*Position::startpos().board(), [("7g7f", 0), ("3c3d", 0), ("2g2f", -32_000)].map(scored_move).into());
        let game = Game { id: GameId::default(), start, first_ply: 1, moves, winner: Some(Color::Black), ending: None };
        let targets = |result_weight, td_lambda| {
            Vec::from_iter(
                Target { result_weight, td_lambda, filter: Filter::WinningCaptures, weighting: Weighting::Equal }
                    .samples(&game)
                    .map(|(_, it)| (it.target * 1000.0).round()),
            )
        };
        assert_eq!(targets(0.0, 0.0), [500.0, 500.0, 0.0]);
        assert_eq!(targets(0.0, 0.5), [375.0, 750.0, 0.0]);
        assert_eq!(targets(0.2, 0.5), [500.0, 600.0, 200.0]);
        let strict =
            Target { result_weight: 0.0, td_lambda: 0.0, filter: Filter::Tactics, weighting: Weighting::Equal };
        assert_eq!(strict.samples(&game).count(), 2);
    }

    #[test]
    fn a_position_counts_less_after_a_swing_but_not_for_its_own() {
        let (calm, swinging) = ([0.6, 0.4, 0.6, 0.4, 0.6], [0.6, 0.4, 0.6, 0.9, 0.1]);
        let [calm_weights, weights] = [calm, swinging].map(|it| Weighting::Volatility.weights(&it));
        assert_eq!(weights[..4], calm_weights[..4]);
        assert!(weights[4] < 1.0 && calm_weights[4] > 1.0, "{weights:?} {calm_weights:?}");
        assert_eq!(Weighting::Volatility.weights(&[0.9]), [1.0]);
        assert_eq!(Weighting::Equal.weights(&swinging), [1.0; 5]);
    }
}
