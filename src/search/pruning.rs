//! The nodes and the moves that are not worth a full search.

use super::exposure::Control;
use super::node::{Candidate, Node, NonPv, PLY};
use super::picker::Picker;
use super::table::{Bound, Entry, UNKNOWN};
use super::worker::{Worker, is_estimate, see};
use crate::board::{Board, capture_value};
use crate::simd::Simd;
use crate::types::{Move, Value};

/// Why a move is not searched.
pub(super) enum Pruned {
    Unpromising,
    /// The node may still be worth this much for it.
    WorthAtMost(Value),
}

impl<S: Simd> Worker<'_, S> {
    /// A value for a node off the principal variation, if one can be had without trying its moves.
    #[inline(always)]
    pub fn prune_node(&mut self, node: &Node) -> Option<Value> {
        let (params, Node { board, ply, depth, alpha, beta, eval, entry, .. }) = (self.params, *node);
        if !is_estimate(beta) {
            return None;
        }
        let has_estimate = is_estimate(entry.value);

        if !board.in_check() {
            // A searched value is a better guess than the evaluation.
            let guess = if has_estimate && entry.bound.settles(entry.value, eval) { entry.value } else { eval };

            // Razoring: this far behind, only a capture could help.
            if guess < alpha - params.razor_base() - params.razor_per_depth_squared() * depth * depth {
                return Some(self.quiesce::<NonPv>(board, alpha, beta, ply));
            }

            // Reverse futility: this far ahead, the opponent will not catch up in the depth that is left.
            let margin = params.reverse_futility_per_depth() * depth
                - params.reverse_futility_improving() * i32::from(node.has_gained);
            let has_no_quiet_answer = node.table_move.is_none() || node.table_captures;
            if !node.was_pv && depth < 12 && guess - margin.max(0) >= beta && has_no_quiet_answer {
                return Some(beta + (guess - beta) / 3);
            }

            // Null move: if passing still wins, so will a move. Shogi has almost no zugzwang.
            if node.is_cut
                && self.back(ply, 1).played.is_some()
                && guess >= beta
                && eval >= beta + params.null_margin_base() - params.null_margin_per_depth() * depth
            {
                let reduction = (params.null_reduction_base() + params.null_reduction_per_depth() * depth) / PLY;
                let mut next = *board;
                self.make_pass(&mut next, ply);
                let value = self.scout(&next, alpha, depth - reduction, ply, false);
                self.unmake_pass();
                if value >= beta || self.stopped {
                    return Some(if is_estimate(value) { value } else { beta });
                }
            }

            // ProbCut: a capture that beats beta by a margin at a low depth would beat beta at this one.
            let raised = beta + params.probcut_margin();
            if depth >= 4
                && (entry.value == UNKNOWN || entry.value >= raised)
                && let Some((mv, value)) = self.probcut(node, raised, depth - 4)
            {
                let found = Entry::new(Some(mv), value, node.raw_eval, depth - 3, Bound::Lower, node.was_pv);
                self.table.store(board.key(), ply, found);
                return Some(if is_estimate(value) { value - params.probcut_margin() } else { value });
            }
        }

        // A search nearly as deep beat beta by far.
        let far = beta + params.table_probcut_margin();
        let is_far = has_estimate && entry.value >= far && entry.bound.settles(entry.value, far);
        (self.stopped || (is_far && entry.depth >= depth - 3)).then_some(far)
    }

    /// The sixteenths of a move that a node may try at any depth. Each piece in hand brings more good ones.
    #[inline(always)]
    pub fn quiet_move_allowance(&self, board: &Board) -> i32 {
        let held = board.hand(board.side_to_move()).piece_count().min(6);
        self.params.late_move_base() + self.params.late_move_per_piece() * held as i32
    }

    /// Late moves: after this many, the ordering has had its chance.
    #[inline(always)]
    pub fn quiet_move_limit(&self, node: &Node, allowance: i32) -> i32 {
        let limit = allowance + self.params.late_move_per_depth_squared() * node.depth * node.depth;
        limit >> (4 + i32::from(!node.is_improving()))
    }

    #[inline(always)]
    pub fn prune_move(&self, node: &Node, candidate: &Candidate) -> Option<Pruned> {
        let (simd, params, Node { board, depth, alpha, eval, .. }) = (self.simd, self.params, *node);
        let Candidate { mv, record, .. } = *candidate;
        let reduced = depth - 1 - candidate.base_reduction / PLY;

        let affordable = if candidate.victim.is_some() || candidate.checks {
            // Capture futility: the piece taken would not close the gap.
            let gain = candidate.victim.map_or(0, |victim| capture_value(victim.kind()))
                + params.capture_futility_per_history() * record / 1024;
            let margin = params.capture_futility_base() + params.capture_futility_per_depth() * reduced;
            if !candidate.checks && !board.in_check() && reduced < 7 && eval + gain + margin <= alpha {
                return Some(Pruned::Unpromising);
            }
            params.capture_see_per_depth() * depth
        } else {
            // A quiet move that has kept failing in such places.
            if record < -params.history_pruning_per_depth() * depth {
                return Some(Pruned::Unpromising);
            }
            // Futility: a quiet move will not close this gap.
            let reduced = reduced + record / params.history_per_pruning_ply();
            let margin = params.futility_base() + params.futility_per_depth() * reduced;
            let ceiling = eval + margin + params.futility_promotion() * i32::from(mv.is_promotion());
            if !board.in_check() && reduced < 10 && ceiling <= alpha {
                return Some(Pruned::WorthAtMost(ceiling));
            }
            params.quiet_see_per_depth_squared() * reduced.max(0).pow(2)
        };
        // A move that gives away more than this depth could win back.
        (!candidate.quiet.exposure.is_safe(mv) && !see(simd, board, mv, -affordable)).then_some(Pruned::Unpromising)
    }

    /// A capture that reaches `target`, first in quiescence and then at `depth`.
    #[inline(always)]
    fn probcut(&mut self, node: &Node, target: Value, depth: i32) -> Option<(Move, Value)> {
        let Node { board, ply, eval, table_move, is_cut, .. } = *node;
        self.simd.run(
            #[inline(always)]
            move || {
                let (contexts, needed) = (self.contexts(ply, 0), target - eval);
                let mut picker = Picker::captures(table_move.filter(|&mv| board.is_capture(mv)));
                while let Some(mv) = picker.next(self.simd, board, self.guide(&contexts, &Control::IN_CHECK)) {
                    if !see(self.simd, board, mv, needed) {
                        continue;
                    }
                    let mut next = board.copy_for_move();
                    self.make(&mut next, mv, ply);
                    let mut value = self.scout(&next, target - 1, 0, ply, !is_cut);
                    if value >= target && depth > 0 {
                        value = self.scout(&next, target - 1, depth, ply, !is_cut);
                    }
                    self.unmake();
                    if self.stopped {
                        break;
                    }
                    if value >= target {
                        return Some((mv, value));
                    }
                }
                None
            },
        )
    }
}
