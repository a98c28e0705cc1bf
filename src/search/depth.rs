//! How much more or less depth a move deserves.

use std::ops::ControlFlow;

use super::node::{Candidate, Kind, Node, NonPv};
use super::table::UNKNOWN;
use super::worker::{Worker, is_estimate, see};
use crate::simd::Simd;
use crate::types::Value;

const SINGULAR_DEPTH: i32 = 6;
const CHECK_EXTENSION_DEPTH: i32 = 6;

/// 1024 times the natural logarithm of each small number.
pub(super) struct Logarithms([i32; 256]);

impl Logarithms {
    pub fn new() -> Self {
        Self(std::array::from_fn(|n| (1024.0 * (n.max(1) as f64).ln()).round() as i32))
    }

    #[inline(always)]
    fn of(&self, n: i32) -> i32 {
        self.0[n.clamp(0, 255) as usize]
    }
}

impl<S: Simd> Worker<'_, S> {
    /// The plies to add to a move's search, or else a value for the whole node.
    #[inline(always)]
    pub fn extension<K: Kind>(&mut self, node: &mut Node, candidate: &Candidate) -> ControlFlow<Value, i32> {
        let (params, Node { board, ply, depth, beta, entry, is_cut, .. }) = (self.params, *node);
        if K::ROOT || ply as i32 >= 2 * self.root_depth {
            return ControlFlow::Continue(0);
        }
        let may_be_singular = Some(candidate.mv) == node.table_move
            && depth >= SINGULAR_DEPTH
            && entry.depth >= depth - 3
            && entry.bound.is_floor()
            && is_estimate(entry.value);
        if !may_be_singular {
            // Check extension. Drops make checks endless, so only those that lose nothing get it.
            let extends = candidate.checks && depth >= CHECK_EXTENSION_DEPTH && see(self.simd, board, candidate.mv, 0);
            return ControlFlow::Continue(extends.into());
        }

        let target = entry.value - params.singular_margin() * depth / 16;
        self.frame(ply).excluded = Some(candidate.mv);
        let others = self.search::<NonPv>(board, target - 1, target, (depth - 1) / 2, ply, is_cut);
        self.frame(ply).excluded = None;
        // Multi-cut: a second move also beats beta.
        if self.stopped || (others >= target.max(beta) && is_estimate(others)) {
            return ControlFlow::Break(others);
        }
        // Singular extension: the only move that holds the value deserves a deeper look, as do the rest if it fails.
        if others < target {
            node.depth += 1;
            return ControlFlow::Continue(1 + i32::from(!K::PV && others < target - params.double_extension_margin()));
        }
        // Other moves do as well, so little hangs on this one.
        ControlFlow::Continue(if entry.value >= beta || is_cut { -2 } else { 0 })
    }

    /// The usual reduction of a node's `number`th move, in 1024ths of a ply.
    #[inline(always)]
    pub fn base_reduction(&self, node: &Node, number: i32) -> i32 {
        self.logarithms.of(node.depth) * self.logarithms.of(number) / 1024 * self.params.reduction_scale() / 1024
            + self.params.reduction_base()
            + self.params.reduction_not_improving() * i32::from(!node.is_improving())
    }

    /// Late-move reduction: the less a move promises, the shallower is the first look at it.
    #[inline(always)]
    pub fn reduction<K: Kind>(&mut self, node: &Node, candidate: &Candidate) -> i32 {
        let (params, Node { board, ply, depth, alpha, entry, .. }) = (self.params, *node);
        let (us, is_quiet, checks) = (board.side_to_move(), candidate.victim.is_none(), candidate.checks);
        let mut reduction = candidate.base_reduction;

        // Where a cutoff is expected, some other move will give it.
        reduction += params.reduction_cut_node() * i32::from(node.is_cut);
        // The moves before this one were easily refuted.
        reduction += params.reduction_many_cutoffs() * i32::from(self.frame(ply + 1).cutoffs > 2);
        // A quiet move seldom beats a capture that was best, or makes up a large gap.
        if is_quiet && !board.in_check() {
            reduction += params.reduction_per_gap() * (alpha - node.eval).clamp(-200, 400) / 16;
        }
        reduction += params.reduction_table_capture() * i32::from(is_quiet && node.table_captures);

        // The result turns on the principal variation, the more where the table speaks well of it.
        let backing = i32::from(entry.value != UNKNOWN && entry.value > alpha) + i32::from(entry.depth >= depth);
        reduction -= (params.reduction_was_pv() + params.reduction_pv_backing() * backing) * i32::from(node.was_pv);
        reduction -= params.reduction_pv() * i32::from(K::PV);
        // Far down the order, one move is much like the next.
        reduction -= params.reduction_per_move() * candidate.number.min(40);
        reduction -= params.reduction_per_history() * candidate.record / 1024;

        // A forcing move needs the depth to show what it forces.
        reduction -= params.reduction_capture() * i32::from(!is_quiet);
        if checks {
            reduction -= params.reduction_check();
        } else {
            reduction -= params.reduction_near_king() * i32::from(candidate.lands_by_king(board, !us));
            reduction -= params.reduction_threat() * i32::from(candidate.drops_with_threat(board));
        }
        // So does a drop that shores up our own king.
        let guards = candidate.mv.is_drop() && !board.in_check() && candidate.lands_by_king(board, us);
        reduction - params.reduction_guard() * i32::from(guards)
    }
}
