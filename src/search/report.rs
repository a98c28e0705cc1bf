//! What one thread has found.

use super::tt::Bound;
use super::value::{EVAL_LIMIT, SUPERIOR_SHOWN};
use crate::eval::nnue::ShownScale;
use crate::types::{Move, Value, score::is_decisive};

/// A root move's principal variation, with its value on the search's scale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PvLine {
    pub depth: u32,
    /// The deepest ply that a PV node reached.
    pub selective_depth: u32,
    pub value: Value,
    /// Whether it ends in a superior or inferior repetition, so that its value is no estimate.
    pub is_superior_repetition: bool,
    pub bound: Bound,
    /// Never empty.
    pub moves: Vec<Move>,
}

impl PvLine {
    /// A move with no line behind it.
    pub fn of_move(mv: Move, depth: u32, value: Value, bound: Bound) -> Self {
        Self { depth, selective_depth: depth, value, is_superior_repetition: false, bound, moves: vec![mv] }
    }

    pub fn proves_win(&self) -> bool {
        self.bound.proves_win(self.value)
    }

    /// Its value on the scale of `FV_SCALE`.
    pub fn shown_value(&self, scale: ShownScale) -> Value {
        if is_decisive(self.value) {
            return self.value;
        }
        let least = if self.is_superior_repetition { SUPERIOR_SHOWN } else { 0 };
        self.value.signum() * scale.shown(self.value.abs()).clamp(least.into(), EVAL_LIMIT.into()) as Value
    }
}

/// Sent after each iteration, and each time that an aspiration window fails.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// Best first. Empty if there is no legal move.
    pub lines: Vec<PvLine>,
    /// The root moves that it has seen to lose by force.
    pub lost_moves: Vec<Move>,
    /// Whether the mate solver has proved a win.
    pub is_solved: bool,
    /// Whether an iteration has just been completed.
    pub is_complete: bool,
    /// The share of this thread's nodes that went into the best move, for time management.
    pub effort: f64,
}
