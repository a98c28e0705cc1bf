//! The ranges of values within the search.

use crate::types::Value;
use crate::types::score::{INFINITE, PAWN};

/// A value or a static evaluation that is not known.
pub(super) const NO_VALUE: Value = INFINITE + 1;
/// Static evaluations are clamped to this, which leaves room for [`SUPERIOR`].
pub(super) const EVAL_LIMIT: Value = 24_000;
/// A superior repetition: the same board with more in hand. It beats any evaluation, but proves no win.
pub(super) const SUPERIOR: Value = 28_000;
/// The least that is shown for one.
pub const SUPERIOR_SHOWN: Value = 30 * PAWN;

/// Whether it is no mate, superior repetition or `NO_VALUE`, so that sums and averages of it mean something.
#[inline(always)]
pub(super) fn is_estimate(value: Value) -> bool {
    value.abs() <= EVAL_LIMIT
}

/// Whether a node with this best value so far may prune. A mate or an inferior repetition is forced only if no move avoids it.
#[inline(always)]
pub(super) fn allows_pruning(best_value: Value) -> bool {
    best_value >= -EVAL_LIMIT
}
