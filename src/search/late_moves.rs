//! Which of a node's later moves to prune, and how far to reduce the rest.

use super::params::{ONE_PLY, Params};
use crate::types::Value;

/// What is known of a move before it is searched.
#[derive(Clone, Copy)]
pub(super) enum MoveClass {
    /// With its score from the move picker.
    Quiet {
        score: i32,
    },
    /// Or a quiet TT move, which comes first and so is neither pruned nor reduced.
    Killer,
    Capture {
        history_score: i32,
        is_recapture: bool,
    },
    /// One that captures nothing.
    Evasion {
        history_score: i32,
    },
}

pub(super) struct Node {
    pub is_pv: bool,
    pub tt_pv: bool,
    pub cut_node: bool,
    pub improving: bool,
    pub has_tt_move: bool,
    /// Both sides' pieces in hand, pawns apart.
    pub in_hands: i32,
}

/// The rules, with the terms that are the same for all of a node's moves. A `lead` is the static evaluation less alpha.
pub(super) struct LateMoves {
    params: Params,
    least_score: i32,
    reduction: i32,
}

impl LateMoves {
    #[inline(always)]
    pub fn new(params: Params, node: Node) -> Self {
        // A good move that a cut node misses is found when its parent searches again, so it can take more risk.
        let least_score = params.quiet_base() + params.quiet_cut_node() * i32::from(node.cut_node)
            - params.quiet_improving() * i32::from(node.improving)
            - params.quiet_tt_pv() * i32::from(node.tt_pv);
        // Full hands make sharp play, where a shallow search misleads.
        let reduction = params.reduction_base()
            + params.reduction_cut_node() * i32::from(node.cut_node)
            + params.reduction_no_tt_move() * i32::from(!node.has_tt_move)
            - params.reduction_improving() * i32::from(node.improving)
            - params.reduction_tt_pv() * i32::from(node.tt_pv)
            - params.reduction_pv() * i32::from(node.is_pv)
            - params.reduction_per_piece() * node.in_hands;
        Self { params, least_score, reduction }
    }

    /// Late move, futility and history pruning in one rule: a quiet move that scores below this is not worth trying.
    /// Nor are the later ones, which score less still.
    #[inline(always)]
    pub fn least_quiet_score(&self, depth: i32, move_count: i32, lead: Value) -> i32 {
        self.least_score + self.params.quiet_per_log_count() * ln(move_count) / 1024
            - self.params.quiet_per_depth() * depth
            - self.params.quiet_per_lead() * lead.clamp(-600, 200)
    }

    /// SEE pruning: how much material a move may lose, or `None` if it is futile even when it loses none. Here the `lead`
    /// includes what the move gains. Its merit sums what speaks for it: below zero it is futile, and the margin grows with the square.
    #[inline(always)]
    pub fn see_margin(&self, class: MoveClass, gives_check: bool, depth: i32, lead: Value) -> Option<Value> {
        let params = &self.params;
        let of_class = match class {
            MoveClass::Quiet { .. } => params.merit_quiet(),
            MoveClass::Killer => params.merit_killer(),
            MoveClass::Capture { history_score, is_recapture } => {
                params.merit_capture_history() * history_score / 1024
                    + params.merit_recapture() * i32::from(is_recapture)
            }
            MoveClass::Evasion { history_score } => {
                params.merit_evasion() + params.merit_evasion_history() * history_score / 1024
            }
        };
        let merit = params.merit_base()
            + of_class
            + params.merit_check() * i32::from(gives_check)
            + params.merit_per_depth() * depth
            + params.merit_per_lead() * lead.clamp(-1200, 300) / 16;
        (merit >= 0).then(|| (merit / 32).pow(2) / 16 * params.see_per_merit_squared() / 64)
    }

    /// The late move reduction, in plies.
    #[inline(always)]
    pub fn reduction(&self, class: MoveClass, depth: i32, move_count: i32) -> i32 {
        let params = &self.params;
        let (of_class, lateness) = match class {
            MoveClass::Quiet { score } => {
                (params.reduction_quiet() - params.reduction_per_score() * score / 1024, move_count)
            }
            MoveClass::Killer => (-params.reduction_killer(), move_count),
            // A losing capture is no worse for the many quiet moves that came before it.
            MoveClass::Capture { history_score, .. } => (
                -params.reduction_capture() - params.reduction_capture_history() * history_score / 1024,
                move_count.min(12),
            ),
            MoveClass::Evasion { history_score } => {
                (-params.reduction_evasion() - params.reduction_evasion_history() * history_score / 1024, move_count)
            }
        };
        let per_log_depth = params.reduction_per_log_depth() + params.reduction_scale() * ln(lateness) / 1024;
        (self.reduction + of_class + per_log_depth * ln(depth) / 1024) / ONE_PLY
    }
}

/// 1,024 times the natural logarithm, which stops growing at 255.
#[inline(always)]
fn ln(n: i32) -> i32 {
    // `f64::ln` is not const. Each step adds ln(n / (n - 1)), by the first terms of its series.
    static TABLE: [u16; 256] = {
        let (mut table, mut n, mut sum) = ([0; 256], 2, 0.0);
        while n < table.len() {
            let x = 1.0 / (2 * n - 1) as f64;
            sum += 2.0 * x * (1.0 + x * x * (1.0 / 3.0 + x * x * (1.0 / 5.0 + x * x / 7.0)));
            table[n] = (1024.0 * sum + 0.5) as u16;
            n += 1;
        }
        table
    };
    TABLE[n.cast_unsigned().min(255) as usize].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithms_are_right() {
        for n in 1..256 {
            assert!((f64::from(ln(n)) - 1024.0 * f64::from(n).ln()).abs() < 0.52, "{n}");
        }
    }

    #[test]
    fn a_deep_enough_search_prunes_nothing() {
        let node =
            Node { is_pv: false, tt_pv: false, cut_node: true, improving: false, has_tt_move: false, in_hands: 0 };
        let rules = LateMoves::new(Params::default(), node);
        // No score is below this, which is the least that the picker's keys can hold.
        assert!(rules.least_quiet_score(80, 500, -30_000) < -1 << 18);
        let worst = MoveClass::Evasion { history_score: -3 << 14 };
        for depth in [80, crate::types::score::MAX_PLY as i32 + 1] {
            assert!(rules.see_margin(worst, false, depth, -30_000).is_some_and(|margin| margin > 3000));
        }
    }
}
