//! Finding units that do no work.

use serde::Serialize;

use super::Architecture;
use super::model::SKIP;

/// A unit counts as always so if it is otherwise in fewer than one position of this many.
const SELDOM: usize = 100;

/// The units that feed one dense layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Units {
    pub all: usize,
    /// Nearly always zero.
    pub dead: usize,
    /// Nearly always at the top of their range.
    pub saturated: usize,
}

impl Units {
    /// `activations` has a row of the layer's inputs for each position.
    pub fn of(architecture: Architecture, layer: usize, activations: &[f32]) -> Self {
        let inputs = architecture.layers()[layer].inputs;
        let is_always = |unit: usize, holds: fn(f32) -> bool| {
            activations[unit..].iter().step_by(inputs).filter(|&&value| !holds(value)).count() * SELDOM
                < activations.len() / inputs
        };
        let units = || (0..inputs).filter(|unit| !(architecture.is_sfnn() && layer == 1 && unit % 16 == SKIP));
        Self {
            all: units().count(),
            dead: units().filter(|&unit| is_always(unit, |value| value == 0.0)).count(),
            saturated: units().filter(|&unit| is_always(unit, |value| value > 0.98)).count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::Kind;

    #[test]
    fn a_unit_is_dead_or_saturated_only_if_it_nearly_always_is() {
        let mut activations = [[0.5; 32]; 1000];
        for (position, row) in activations.iter_mut().enumerate() {
            row[..4].copy_from_slice(&[
                f32::from(position < 5),
                f32::from(position < 50),
                f32::from(position > 5),
                0.0,
            ]);
        }
        let units = Units::of(Architecture { kind: Kind::Kp, width: 32 }, 2, activations.as_flattened());
        assert_eq!(units, Units { all: 32, dead: 2, saturated: 1 });
    }
}
