//! What the result of a node teaches the histories.

use arrayvec::ArrayVec;

use super::correction::Likeness;
use super::exposure::Control;
use super::history::{Contexts, Quiet};
use super::node::Node;
use super::table::UNKNOWN;
use super::worker::Worker;
use crate::board::Board;
use crate::simd::Simd;
use crate::types::{Move, Value};

/// Moves that were searched and did not turn out best. Past the first few, a move is too late to be worth a malus.
#[derive(Default)]
pub(super) struct Tried {
    pub quiets: ArrayVec<Quiet, 32>,
    pub captures: ArrayVec<Move, 32>,
}

impl<S: Simd> Worker<'_, S> {
    #[inline(always)]
    pub fn bonus(&self, depth: i32) -> i32 {
        (self.params.bonus_per_depth() * (2 * depth - 1) / 2).min(self.params.bonus_limit())
    }

    #[inline(always)]
    fn malus(&self, depth: i32) -> i32 {
        -(self.params.malus_per_depth() * (2 * depth - 1) / 2).min(self.params.malus_limit())
    }

    /// Rewards the best move, and penalises those tried in vain.
    #[inline(always)]
    pub fn learn_from_best(&mut self, node: &Node, control: &Control, best: Move, tried: &Tried) {
        let (board, ply) = (node.board, node.ply);
        // A move that the evaluation did not foresee teaches more.
        let depth = node.depth + i32::from(node.eval <= node.alpha);
        let (bonus, malus, contexts) = (self.bonus(depth), self.malus(depth), self.contexts(ply, 0));
        if board.is_capture(best) {
            self.history.reward_capture(board, best, bonus * self.params.capture_bonus() / 16);
        } else {
            self.frame(ply).killer = Some(best);
            let bonus = bonus + self.params.bonus_per_move() * tried.quiets.len() as i32;
            self.history.reward_quiet(&contexts, Quiet::new(board, control, best), bonus);
            for &quiet in &tried.quiets {
                self.history.reward_quiet(&contexts, quiet, malus);
            }
        }
        for &mv in &tried.captures {
            self.history.reward_capture(board, mv, malus);
        }
    }

    /// The table's quiet move refutes the opponent's last one.
    #[inline(always)]
    pub fn learn_from_table(&mut self, board: &Board, contexts: &Contexts, mv: Move, depth: i32) {
        let quiet = Quiet::new(board, &self.control(board), mv);
        self.history.reward_quiet(contexts, quiet, self.bonus(depth));
    }

    /// Nothing answered the opponent's last move, so that move is rewarded, the more the less that was expected.
    #[inline(always)]
    pub fn learn_from_fail_low(&mut self, node: &Node, best: Value) {
        let parent = *self.back(node.ply, 1);
        if let Some(quiet) = parent.quiet {
            let bonus = (self.params.fail_low_bonus_per_depth() * node.depth).min(self.params.bonus_limit());
            let beat = |eval: Value| eval.abs() != UNKNOWN && best < eval - self.params.fail_low_surprise();
            let surprises = [parent.record <= 4000, parent.move_count > 8, beat(node.eval), beat(-parent.eval)];
            let weight: i32 = surprises.map(i32::from).iter().sum();
            self.history.reward_quiet(&self.contexts(node.ply, 1), quiet, bonus * weight);
        }
    }

    /// What the opponent's quiet move did to the evaluation is a first guess at its worth.
    #[inline(always)]
    pub fn learn_from_evaluation(&mut self, eval: Value, ply: usize) {
        let parent = self.back(ply, 1);
        if let Some(quiet) = parent.quiet
            && parent.eval != UNKNOWN
        {
            let gain = (self.params.tempo() - parent.eval - eval).clamp(-200, 200);
            self.history.reward_alone(quiet, gain * self.params.evaluation_bonus());
        }
    }

    /// `error` is by how much the search did better than the corrected evaluation.
    #[inline(always)]
    pub fn learn_correction(&mut self, likeness: &Likeness, error: Value, depth: i32) {
        let bonus = (error * depth).clamp(-1 << 16, 1 << 16) * self.params.correction_rate() / 16;
        self.history.corrections.reward(likeness, bonus.clamp(-4096, 4096));
    }
}
