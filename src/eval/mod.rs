//! Static evaluation: NNUE, or material alone.

mod material;
pub mod nnue;
#[cfg(test)]
mod tests;

use std::{fmt, sync::Arc};

pub use material::{material, material_gain};
use nnue::{Network, NetworkState, ShownScale};

use crate::board::{Board, DirtyPiece};
use crate::simd::Tier;
use crate::types::Value;
use crate::types::score::MAX_EVAL;

/// A way of evaluating. Cloning it shares the network.
#[derive(Clone, Default)]
pub enum Evaluation {
    #[default]
    Material,
    /// `scale` is FV_SCALE, which divides the network's output for showing. The search uses the measured scale.
    Network { network: Arc<Network>, scale: i32 },
}

impl Evaluation {
    /// The static evaluation for the side to move, from a full refresh, on the scale that is shown.
    pub fn value(&self, tier: Tier, board: &Board) -> Value {
        self.value_with(&mut Evaluator::new(self), tier, board)
    }

    /// The same with the accumulators of an evaluator that was made from this.
    pub fn value_with(&self, evaluator: &mut Evaluator, tier: Tier, board: &Board) -> Value {
        let (Self::Network { scale, .. }, Evaluator::Network(network, state)) = (self, evaluator) else {
            return material(board);
        };
        state.reset(board);
        (state.output_on(tier, network, board) / scale).clamp(-MAX_EVAL, MAX_EVAL)
    }

    /// With a copy of the network on the calling thread's memory node, or with the same one if there is no room.
    pub fn replicate(&self) -> Self {
        let Self::Network { network, scale } = self else { return Self::Material };
        network.try_clone().map_or_else(|_| self.clone(), |copy| Self::Network { network: copy.into(), scale: *scale })
    }

    pub fn shown_scale(&self) -> ShownScale {
        match self {
            Self::Material => ShownScale::SAME,
            Self::Network { network, scale } => network.calibration().shown_at(*scale),
        }
    }

    /// Whether a search gets the same values from both.
    pub fn searches_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Material, Self::Material) => true,
            (Self::Network { network: a, .. }, Self::Network { network: b, .. }) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Material => f.write_str("material"),
            Self::Network { network, scale } => write!(f, "{} with FV_SCALE {scale}", network.shape()),
        }
    }
}

/// One thread's incremental evaluation, on the search's scale. A null move needs no `push`.
// There is one for each thread, so the size of the larger variant costs nothing.
#[allow(clippy::large_enum_variant)]
pub enum Evaluator {
    /// The material balance for Black at each ply.
    Material(Vec<Value>),
    Network(Arc<Network>, NetworkState),
}

impl Evaluator {
    pub fn new(evaluation: &Evaluation) -> Self {
        match evaluation {
            Evaluation::Material => Self::Material(Vec::with_capacity(crate::types::score::MAX_PLY + 1)),
            Evaluation::Network { network, .. } => Self::Network(network.clone(), NetworkState::new(network)),
        }
    }

    /// Starts again from a root. At most `MAX_PLY` moves may be pushed on it.
    pub fn reset(&mut self, root: &Board) {
        match self {
            Self::Material(balances) => {
                balances.clear();
                balances.push(material(root) * [1, -1][root.side_to_move()]);
            }
            Self::Network(_, state) => state.reset(root),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, change: DirtyPiece) {
        match self {
            Self::Material(balances) => {
                let gain = material_gain(change.moved, change.mv, change.captured);
                balances.push(balances[balances.len() - 1] + gain * [1, -1][change.moved.color()]);
            }
            Self::Network(_, state) => state.push(change),
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        match self {
            Self::Material(balances) => drop(balances.pop()),
            Self::Network(_, state) => state.pop(),
        }
    }

    /// Does the first part of [`evaluate_on`](Self::evaluate_on) ahead of time.
    #[inline]
    pub fn update_on(&mut self, tier: Tier, board: &Board) {
        if let Self::Network(network, state) = self {
            state.update_on(tier, network, board);
        }
    }

    /// The value, for the side to move, of `board`, which is where the pushed moves lead.
    #[inline]
    pub fn evaluate_on(&mut self, tier: Tier, board: &Board) -> Value {
        match self {
            Self::Material(balances) => balances[balances.len() - 1] * [1, -1][board.side_to_move()],
            Self::Network(network, state) => network.calibration().apply(state.output_on(tier, network, board)),
        }
    }
}
