//! What a position is worth without searching.

mod material;
pub mod nnue;

use std::{fmt, sync::Arc};

pub use material::{material, material_gain};
use nnue::{Network, NetworkState};

use crate::board::{Board, Change};
use crate::simd::{Simd, Tier, Vectorised};
use crate::types::Value;

/// A way of evaluating. Cloning it shares the network.
#[derive(Clone, Default)]
pub enum Evaluation {
    #[default]
    Material,
    /// `scale` is FV_SCALE, the divisor of the network's output.
    Network { network: Arc<Network>, scale: i32 },
}

impl Evaluation {
    /// The value of one board for the side to move, worked out afresh.
    pub fn value(&self, tier: Tier, board: &Board) -> Value {
        let mut evaluator = Evaluator::new(self);
        evaluator.reset(board);
        evaluator.evaluate_on(tier, board)
    }
}

impl PartialEq for Evaluation {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Material, Self::Material) => true,
            (Self::Network { network: a, scale: x }, Self::Network { network: b, scale: y }) => {
                Arc::ptr_eq(a, b) && x == y
            }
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

/// One thread's evaluation, kept in step with the moves that it makes. A pass needs no step.
// There is one for each thread, so the size of the larger variant costs nothing.
#[allow(clippy::large_enum_variant)]
pub enum Evaluator {
    /// Black's lead at each ply.
    Material(Vec<Value>),
    Network(NetworkState),
}

impl Evaluator {
    pub fn new(evaluation: &Evaluation) -> Self {
        match evaluation {
            Evaluation::Material => Self::Material(Vec::with_capacity(crate::types::score::MAX_PLY + 1)),
            Evaluation::Network { network, scale } => Self::Network(NetworkState::new(network.clone(), *scale)),
        }
    }

    /// Starts again from a root. At most `MAX_PLY` moves may be pushed on it.
    pub fn reset(&mut self, root: &Board) {
        match self {
            Self::Material(leads) => {
                leads.clear();
                leads.push(material(root) * [1, -1][root.side_to_move()]);
            }
            Self::Network(state) => state.reset(root),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, change: Change) {
        match self {
            Self::Material(leads) => {
                let gain = material_gain(change.moved, change.mv, change.captured);
                leads.push(leads[leads.len() - 1] + gain * [1, -1][change.moved.color()]);
            }
            Self::Network(state) => state.push(change),
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        match self {
            Self::Material(leads) => drop(leads.pop()),
            Self::Network(state) => state.pop(),
        }
    }

    /// The value, for the side to move, of `board`, which is where the pushed moves lead.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&mut self, simd: S, board: &Board) -> Value {
        match self {
            Self::Material(leads) => leads[leads.len() - 1] * [1, -1][board.side_to_move()],
            Self::Network(state) => state.evaluate(simd, board),
        }
    }

    /// As [`evaluate`](Self::evaluate), on a tier that is chosen at run time.
    #[inline]
    pub fn evaluate_on(&mut self, tier: Tier, board: &Board) -> Value {
        struct Evaluate<'a>(&'a mut Evaluator, &'a Board);

        impl Vectorised for Evaluate<'_> {
            type Output = Value;

            #[inline(always)]
            fn call<S: Simd>(self, simd: S) -> Value {
                self.0.evaluate(simd, self.1)
            }
        }

        tier.dispatch(Evaluate(self, board))
    }
}
