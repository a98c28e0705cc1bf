//! Principal variation search. One body serves the root, PV nodes and the rest.

use std::ops::ControlFlow;

use super::correction::Likeness;
use super::history::{Contexts, Quiet};
use super::learning::Tried;
use super::node::{Candidate, Kind, Node, NonPv, PLY, Pv};
use super::picker::Picker;
use super::pruning::Pruned;
use super::table::{Bound, Entry, UNKNOWN, UNSEARCHED};
use super::worker::{Worker, is_estimate, legal};
use crate::board::Board;
use crate::simd::Simd;
use crate::types::Value;
use crate::types::score::{INFINITE, MAX_PLY, is_decisive, is_loss, mate_in, mated_in};

impl<S: Simd> Worker<'_, S> {
    /// `is_cut` says that the node is expected to fail high.
    #[inline(always)]
    pub fn search<K: Kind>(
        &mut self,
        board: &Board,
        alpha: Value,
        beta: Value,
        depth: i32,
        ply: usize,
        is_cut: bool,
    ) -> Value {
        if !K::ROOT && depth <= 0 {
            return self.quiesce::<K>(board, alpha, beta, ply);
        }
        self.simd.run(
            #[inline(always)]
            move || self.search_node::<K>(board, alpha, beta, depth.min(MAX_PLY as i32), ply, is_cut),
        )
    }

    /// Whether the move that led to `next` does better than `alpha`, as a value for the side that made it.
    #[inline(always)]
    pub fn scout(&mut self, next: &Board, alpha: Value, depth: i32, ply: usize, is_cut: bool) -> Value {
        -self.search::<NonPv>(next, -alpha - 1, -alpha, depth, ply + 1, is_cut)
    }

    #[inline(always)]
    fn search_node<K: Kind>(
        &mut self,
        board: &Board,
        mut alpha: Value,
        mut beta: Value,
        mut depth: i32,
        ply: usize,
        is_cut: bool,
    ) -> Value {
        let (simd, params, key, in_check) = (self.simd, self.params, board.key(), board.in_check());
        let excluded = self.frame(ply).excluded;
        if K::PV {
            self.variations[ply].clear();
            self.selective_depth = self.selective_depth.max(ply);
        }

        if !K::ROOT {
            if let Some(value) = self.verdict(board, ply) {
                return value;
            }
            // Mate distance: nothing here can beat a mate already found nearer the root.
            (alpha, beta) = (alpha.max(mated_in(ply)), beta.min(mate_in(ply + 1)));
            if alpha >= beta {
                return alpha;
            }
        }

        let contexts = self.contexts(ply, 0);
        let likeness = self.look_ahead(board, &contexts);
        let entry = self.table.probe(key, ply);
        let was_pv = K::PV || entry.was_pv;
        let table_move =
            if K::ROOT { Some(self.root_moves[self.line].mv) } else { legal(simd, board, entry.move_bits) };
        let table_captures = table_move.is_some_and(|mv| board.is_capture(mv));

        // Table cutoff. A fail high must come from one ply deeper, since reductions flatter it.
        if !K::PV
            && excluded.is_none()
            && entry.depth >= depth + i32::from(entry.value >= beta)
            && entry.bound.settles(entry.value, beta)
        {
            if let Some(mv) = table_move
                && entry.value >= beta
                && !table_captures
            {
                self.learn_from_table(board, &contexts, mv, depth);
            }
            return entry.value;
        }

        if !K::ROOT
            && !in_check
            && excluded.is_none()
            && let Some(value) = self.probe_mate::<K>(board, &entry, ply)
        {
            return value;
        }

        let raw_eval = match entry.eval {
            _ if in_check => UNKNOWN,
            UNKNOWN => {
                let eval = self.evaluate(board);
                self.table.store(key, ply, Entry::new(None, UNKNOWN, eval, UNSEARCHED, Bound::None, was_pv));
                eval
            }
            stored => stored,
        };
        let eval = if in_check { UNKNOWN } else { self.corrected(raw_eval, &likeness) };
        self.frame(ply).eval = eval;
        self.frame(ply + 1).killer = None;
        self.frame(ply + 2).cutoffs = 0;

        let parent = *self.back(ply, 1);
        if !K::ROOT && !in_check && excluded.is_none() {
            self.learn_from_evaluation(eval, ply);

            // Hindsight: the evaluation shows that the last move deserved less of a reduction, or more.
            if parent.eval != UNKNOWN {
                let lost = eval + parent.eval;
                depth += i32::from(parent.reduction >= 3 && lost < -params.hindsight_gain());
                depth -= i32::from(parent.reduction >= 2 && depth >= 2 && lost > params.hindsight_loss());
            }
        }

        let earlier = if self.back(ply, 2).eval == UNKNOWN { self.back(ply, 4).eval } else { self.back(ply, 2).eval };
        let has_gained = !in_check && eval > earlier;
        #[rustfmt::skip]
        let mut node = Node {
            board, ply, depth, alpha, beta, is_cut, was_pv, entry, table_move, table_captures, raw_eval, eval, has_gained,
        };
        if !K::PV
            && excluded.is_none()
            && let Some(value) = self.prune_node(&node)
        {
            return value;
        }

        // Without a table move the ordering is poor. A shallower search will supply one for next time.
        if (K::PV || is_cut) && depth >= 5 && table_move.is_none() {
            node.depth -= 1;
        }
        self.search_moves::<K>(node, &contexts, &likeness)
    }

    /// The value of a node that nothing has settled, by trying its moves.
    #[inline(always)]
    fn search_moves<K: Kind>(&mut self, mut node: Node, contexts: &Contexts, likeness: &Likeness) -> Value {
        // The node's depth and alpha change from move to move.
        let (simd, Node { board, ply, beta, eval, table_move, .. }) = (self.simd, node);
        let (excluded, allowance) = (self.frame(ply).excluded, self.quiet_move_allowance(board));
        let mut picker = Picker::all(table_move, self.frame(ply).killer);
        let (control, mut tried) = (self.control(board), Tried::default());
        let (mut best, mut best_move, mut move_count) = (-INFINITE, None, 0);

        loop {
            let picked = match K::ROOT {
                true => self.root_moves.get(self.line + move_count as usize).map(|root| root.mv),
                false => picker.next(simd, board, self.guide(contexts, &control)),
            };
            let Some(mv) = picked else { break };
            if Some(mv) == excluded {
                continue;
            }
            move_count += 1;

            let (victim, quiet) = (board.piece_at(mv.to()), Quiet::new(board, &control, mv));
            let record = match victim {
                Some(victim) => self.history.capture(board.landing_piece(mv), mv.to(), victim.kind()),
                None => self.history.record(contexts, quiet),
            };
            let (checks, base_reduction) = (board.gives_check(mv), self.base_reduction(&node, move_count));
            let candidate = Candidate { mv, number: move_count, victim, checks, quiet, record, base_reduction };

            // Pruning starts once some move is known not to be mated.
            if !K::ROOT && !is_loss(best) {
                if move_count >= self.quiet_move_limit(&node, allowance) {
                    picker.skip_quiets();
                }
                if let Some(pruned) = self.prune_move(&node, &candidate) {
                    if let Pruned::WorthAtMost(ceiling) = pruned {
                        best = best.max(ceiling);
                    }
                    continue;
                }
            }

            let mut next_depth = node.depth - 1;
            match self.extension::<K>(&mut node, &candidate) {
                ControlFlow::Continue(plies) => next_depth += plies,
                ControlFlow::Break(value) => return value,
            }

            // Two misses at once cost little more than one, so the likely next move is fetched with this one.
            let likely_next = board.key_after(picker.peek(simd).unwrap_or(mv));
            self.table.prefetch(board.key_after(mv));
            self.table.prefetch(likely_next);
            let nodes_before = self.nodes;
            let mut next = board.copy_for_move();
            self.make(&mut next, mv, ply);
            let frame = self.frame(ply);
            (frame.move_count, frame.quiet, frame.record) = (move_count, victim.is_none().then_some(quiet), record);

            let (value, alpha) = (self.search_move::<K>(&node, &candidate, &next, next_depth, best), node.alpha);
            self.unmake();
            if self.stopped {
                return 0;
            }

            if K::ROOT {
                self.record_root_move(move_count, value, (alpha, beta), self.nodes - nodes_before);
            }
            best = best.max(value);
            if value > alpha {
                best_move = Some(mv);
                if K::PV {
                    self.extend_variation(ply, mv);
                }
                if value >= beta {
                    self.frame(ply).cutoffs += 1;
                    break;
                }
                node.alpha = value;
                // With a good move in hand, the rest get less time.
                if (3..12).contains(&node.depth) && !is_decisive(value) {
                    node.depth -= 1;
                }
            } else if victim.is_some() {
                let _ = tried.captures.try_push(mv);
            } else {
                let _ = tried.quiets.try_push(quiet);
            }
        }

        // No legal move loses, in check or not.
        if move_count == 0 {
            return if excluded.is_some() { node.alpha } else { mated_in(ply) };
        }
        let depth = node.depth;
        match best_move {
            Some(mv) => self.learn_from_best(&node, &control, mv, &tried),
            None => self.learn_from_fail_low(&node, best),
        }

        // A fail high from a shallow search overstates its margin.
        if !K::ROOT && best >= beta && is_estimate(best) && is_estimate(beta) {
            best = (best * depth + beta) / (depth + 1);
        }
        if excluded.is_none() && !(K::ROOT && self.is_root_restricted()) {
            let bound = match best_move {
                _ if best >= beta => Bound::Lower,
                Some(_) => Bound::Exact,
                None => Bound::Upper,
            };
            // The root is not probed for mate in one, and a stored evaluation would say that it was.
            let raw_eval = if K::ROOT { UNKNOWN } else { node.raw_eval };
            self.table.store(board.key(), ply, Entry::new(best_move, best, raw_eval, depth, bound, node.was_pv));

            // Only a bound on the right side of the evaluation shows its error, and a capture is not its to foresee.
            if !board.in_check() && bound.settles(best, eval) && !best_move.is_some_and(|mv| board.is_capture(mv)) {
                self.learn_correction(likeness, best - eval, depth);
            }
        }
        best
    }

    /// The value of the move that led to `next`: first a cheap look, and a full one only if it may be the best.
    #[inline(always)]
    fn search_move<K: Kind>(
        &mut self,
        node: &Node,
        candidate: &Candidate,
        next: &Board,
        mut depth: i32,
        best: Value,
    ) -> Value {
        let (params, Node { ply, alpha, beta, is_cut, entry, .. }) = (self.params, *node);
        let (is_first, mut value) = (candidate.number == 1, -INFINITE);
        if node.depth >= 2 && !is_first {
            let reduction = self.reduction::<K>(node, candidate) / PLY;
            let reduced = (depth - reduction).min(depth + i32::from(K::PV)).max(0);
            self.frame(ply).reduction = depth - reduced;
            value = self.scout(next, alpha, reduced, ply, true);
            self.frame(ply).reduction = 0;
            if value > alpha && reduced < depth {
                // The surprise sets the depth of the second look: one more if large, one less if slight.
                depth += i32::from(value > best + params.deeper_margin()) - i32::from(value < best + 10);
                if reduced < depth {
                    value = self.scout(next, alpha, depth, ply, !is_cut);
                }
                if candidate.victim.is_none() {
                    self.history.reward_after(&self.contexts(ply, 0), candidate.quiet, params.surprise_bonus());
                }
            }
        } else if !K::PV || !is_first {
            value = self.scout(next, alpha, depth, ply, !is_cut);
        }
        if K::PV && (is_first || value > alpha) {
            // Quiescence could not follow a known mate, which may go on with a drop.
            let is_mate = entry.value != UNKNOWN && is_decisive(entry.value);
            let depth = depth.max(i32::from(is_mate && Some(candidate.mv) == node.table_move));
            value = -self.search::<Pv>(next, -beta, -alpha, depth, ply + 1, false);
        }
        value
    }
}
