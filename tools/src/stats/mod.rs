//! What a match's results say about strength.
//!
//! The two games of a pair share an opening, so the pair is the independent trial.

mod elo;
mod sprt;

pub use elo::Estimate;
pub use sprt::{Model, Sprt, Verdict};

/// How many pairs scored 0, 0.5, 1, 1.5 and 2 points.
pub type Pentanomial = [u64; 5];

/// The mean score a game of each kind of pair.
const SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// The normalised Elo of a mean that is one standard deviation of a pair above even.
const NELO_PER_DEVIATION: f64 = 800.0 / std::f64::consts::LN_10 / std::f64::consts::SQRT_2;

/// The chance of each kind of pair.
#[derive(Clone, Copy)]
struct Distribution([f64; 5]);

impl Distribution {
    fn from_weights(weights: [f64; 5]) -> Self {
        let total: f64 = weights.iter().sum();
        Self(weights.map(|weight| weight / total))
    }

    fn expect(&self, values: [f64; 5]) -> f64 {
        self.0.iter().zip(values).map(|(chance, value)| chance * value).sum()
    }

    fn mean_and_deviation(&self) -> (f64, f64) {
        let mean = self.expect(SCORES);
        (mean, self.expect(SCORES.map(|score| (score - mean).powi(2))).sqrt())
    }
}
