//! Spall's simultaneous perturbation method, with the schedule that Fishtest and OpenBench use.

use idaten::unstable::types::Random;

use super::Parameter;

/// How fast the step shrinks, and how fast the perturbation does.
const ALPHA: f64 = 0.602;
const GAMMA: f64 = 0.101;
/// The share of the run that the step's decay pretends has already passed, which calms the start.
const STABILITY: f64 = 0.1;

/// One parameter's part in one round.
pub struct Probe {
    /// What the two sides play with.
    pub values: [f64; 2],
    /// The change for each game that the first side leads by.
    pub step: f64,
}

/// `progress` is the round's number over the number of rounds.
pub fn probe(parameter: &Parameter, value: f64, progress: f64, random: &mut Random) -> Probe {
    // A smaller one would often round both sides to the same whole number.
    let c_end = if parameter.integer { parameter.c_end.max(0.5) } else { parameter.c_end };
    let c = c_end / progress.powf(GAMMA);
    let a = parameter.r_end * c_end * c_end * ((STABILITY + 1.0) / (STABILITY + progress)).powf(ALPHA);
    let direction = if random.below(2) == 0 { 1.0 } else { -1.0 };
    // Rounding at random is right on average, so a fraction of a whole number still counts.
    let dither = random.fraction();
    let values = [value + direction * c, value - direction * c].map(|value| {
        if parameter.integer { (value + dither).floor() } else { value }.clamp(parameter.min, parameter.max)
    });
    Probe { values, step: direction * a / c }
}
