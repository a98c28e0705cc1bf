//! Principal variation search. One body serves the root, PV nodes and the rest.

use super::exposure::Control;
use super::history::Quiet;
use super::learning::Tried;
use super::picker::Picker;
use super::table::{Bound, Entry, UNKNOWN, UNSEARCHED};
use super::worker::{EVAL_LIMIT, Worker, legal, see};
use crate::attacks;
use crate::board::{Board, capture_value};
use crate::simd::Simd;
use crate::types::score::{INFINITE, MAX_PLY, is_decisive, is_loss, mate_in, mated_in};
use crate::types::{Move, Value};

pub(super) trait Node {
    const ROOT: bool;
    const PV: bool;
}

pub(super) struct Root;
pub(super) struct Pv;
pub(super) struct NonPv;

impl Node for Root {
    const ROOT: bool = true;
    const PV: bool = true;
}

impl Node for Pv {
    const ROOT: bool = false;
    const PV: bool = true;
}

impl Node for NonPv {
    const ROOT: bool = false;
    const PV: bool = false;
}

/// One ply, in the units of reductions.
const PLY: i32 = 1024;

impl<S: Simd> Worker<'_, S> {
    /// `is_cut` says that the node is expected to fail high.
    #[inline(always)]
    pub fn search<N: Node>(
        &mut self,
        board: &Board,
        alpha: Value,
        beta: Value,
        depth: i32,
        ply: usize,
        is_cut: bool,
    ) -> Value {
        if !N::ROOT && depth <= 0 {
            return self.quiesce::<N>(board, alpha, beta, ply);
        }
        self.simd.run(
            #[inline(always)]
            move || self.search_node::<N>(board, alpha, beta, depth.min(MAX_PLY as i32), ply, is_cut),
        )
    }

    /// Whether the move that led to `next` does better than `alpha`, as a value for the side that made it.
    #[inline(always)]
    fn scout(&mut self, next: &Board, alpha: Value, depth: i32, ply: usize, is_cut: bool) -> Value {
        -self.search::<NonPv>(next, -alpha - 1, -alpha, depth, ply + 1, is_cut)
    }

    #[inline(always)]
    fn search_node<N: Node>(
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
        if N::PV {
            self.variations[ply].clear();
            self.selective_depth = self.selective_depth.max(ply);
        }

        if !N::ROOT {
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
        let was_pv = N::PV || entry.was_pv;
        let table_move =
            if N::ROOT { Some(self.root_moves[self.line].mv) } else { legal(simd, board, entry.move_bits) };
        let table_captures = table_move.is_some_and(|mv| board.is_capture(mv));

        // Table cutoff. A fail high must come from one ply deeper, since reductions flatter it.
        if !N::PV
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

        if !N::ROOT
            && !in_check
            && excluded.is_none()
            && let Some(value) = self.probe_mate::<N>(board, &entry, ply)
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
        if !N::ROOT && !in_check && excluded.is_none() {
            self.learn_from_evaluation(eval, ply);

            // Hindsight: the evaluation shows that the last move deserved less of a reduction, or more.
            if parent.eval != UNKNOWN {
                let lost = eval + parent.eval;
                depth += i32::from(parent.reduction >= 3 && lost < -params.hindsight_gain());
                depth -= i32::from(parent.reduction >= 2 && depth >= 2 && lost > params.hindsight_loss());
            }
        }

        // Whether we stand better than on our last turn. If so, a fail high is likelier.
        let earlier = if self.back(ply, 2).eval == UNKNOWN { self.back(ply, 4).eval } else { self.back(ply, 2).eval };
        let improving = !in_check && (eval > earlier || eval >= beta);

        if !N::PV && !in_check && excluded.is_none() && beta.abs() < EVAL_LIMIT {
            // A searched value is a better guess than the evaluation.
            let is_better_guess = entry.bound.settles(entry.value, eval) && entry.value.abs() < EVAL_LIMIT;
            let guess = if is_better_guess { entry.value } else { eval };

            // Razoring: this far behind, only a capture could help.
            if guess < alpha - params.razor_base() - params.razor_per_depth_squared() * depth * depth {
                return self.quiesce::<NonPv>(board, alpha, beta, ply);
            }

            // Reverse futility: this far ahead, the opponent will not catch up in the depth that is left.
            let margin = params.reverse_futility_per_depth() * depth
                - params.reverse_futility_improving() * i32::from(eval > earlier);
            if !was_pv && depth < 12 && guess - margin.max(0) >= beta && (table_move.is_none() || table_captures) {
                return beta + (guess - beta) / 3;
            }

            // Null move: if passing still wins, so will a move. Shogi has almost no zugzwang.
            if is_cut
                && parent.played.is_some()
                && guess >= beta
                && eval >= beta + params.null_margin_base() - params.null_margin_per_depth() * depth
            {
                let reduction = (params.null_reduction_base() + params.null_reduction_per_depth() * depth) / PLY;
                let mut next = *board;
                self.make_pass(&mut next, ply);
                let value = self.scout(&next, alpha, depth - reduction, ply, false);
                self.unmake_pass();
                if self.stopped {
                    return 0;
                }
                if value >= beta {
                    return if value < EVAL_LIMIT { value } else { beta };
                }
            }

            // ProbCut: a capture that beats beta by a margin at a low depth would beat beta at this one.
            let raised = beta + params.probcut_margin();
            if depth >= 4
                && (entry.value == UNKNOWN || entry.value >= raised)
                && let Some((mv, value)) = self.probcut(board, table_move, raised, depth - 4, ply, is_cut)
            {
                self.table.store(key, ply, Entry::new(Some(mv), value, raw_eval, depth - 3, Bound::Lower, was_pv));
                return if is_decisive(value) { value } else { value - params.probcut_margin() };
            }
        }

        if self.stopped {
            return 0;
        }

        // A search nearly as deep beat beta by far.
        let far = beta + params.table_probcut_margin();
        if !N::PV
            && excluded.is_none()
            && entry.depth >= depth - 3
            && entry.value >= far
            && entry.bound.settles(entry.value, far)
            && entry.value.abs().max(beta.abs()) < EVAL_LIMIT
        {
            return far;
        }

        // Without a table move the ordering is poor. A shallower search will supply one for next time.
        if (N::PV || is_cut) && depth >= 5 && table_move.is_none() {
            depth -= 1;
        }

        let mut picker = Picker::all(table_move, self.frame(ply).killer);
        let (control, mut tried) = (self.control(board), Tried::default());
        let (mut best, mut best_move, mut move_count) = (-INFINITE, None, 0);

        loop {
            let picked = match N::ROOT {
                true => self.root_moves.get(self.line + move_count as usize).map(|root| root.mv),
                false => picker.next(simd, board, self.guide(&contexts, &control)),
            };
            let Some(mv) = picked else { break };
            if Some(mv) == excluded {
                continue;
            }
            move_count += 1;

            let (victim, checks) = (board.piece_at(mv.to()), board.gives_check(mv));
            let quiet = Quiet::new(board, &control, mv);
            let record = match victim {
                Some(victim) => self.history.capture(board.landing_piece(mv), mv.to(), victim.kind()),
                None => self.history.record(&contexts, quiet),
            };
            let mut reduction =
                self.base_reduction(depth, move_count) + params.reduction_not_improving() * i32::from(!improving);

            // Pruning starts once some move is known not to be mated.
            if !N::ROOT && !is_loss(best) {
                // Late moves: the ordering has had its chance.
                if move_count >= (params.late_move_base() + depth * depth) >> i32::from(!improving) {
                    picker.skip_quiets();
                }
                let reduced = depth - 1 - reduction / PLY;
                if victim.is_some() || checks {
                    // Capture futility: the piece taken would not close the gap.
                    let gain = victim.map_or(0, |victim| capture_value(victim.kind()));
                    let margin = params.capture_futility_base() + params.capture_futility_per_depth() * reduced;
                    if !checks && !in_check && reduced < 7 && eval + gain + margin <= alpha {
                        continue;
                    }
                    // A capture or check that loses more than this depth could win back.
                    if !quiet.exposure.is_safe(mv) && !see(simd, board, mv, -params.capture_see_per_depth() * depth) {
                        continue;
                    }
                } else {
                    // A quiet move that has kept failing in such places.
                    if record < -params.history_pruning_per_depth() * depth {
                        continue;
                    }
                    // Futility: a quiet move will not close this gap.
                    let reduced = reduced + record / params.history_per_pruning_ply();
                    let margin = params.futility_base() + params.futility_per_depth() * reduced;
                    let ceiling = eval + margin + params.futility_promotion() * i32::from(mv.is_promotion());
                    if !in_check && reduced < 10 && ceiling <= alpha {
                        best = best.max(ceiling);
                        continue;
                    }
                    // A quiet move that gives a piece away.
                    let affordable = params.quiet_see_per_depth_squared() * reduced.max(0).pow(2);
                    if !quiet.exposure.is_safe(mv) && !see(simd, board, mv, -affordable) {
                        continue;
                    }
                }
            }

            let mut next_depth = depth - 1;
            if !N::ROOT && (ply as i32) < 2 * self.root_depth {
                if Some(mv) == table_move
                    && depth >= 6
                    && entry.depth >= depth - 3
                    && matches!(entry.bound, Bound::Lower | Bound::Exact)
                    && entry.value.abs() < EVAL_LIMIT
                {
                    // Singular extension: the only move that holds the value deserves a deeper look.
                    let target = entry.value - params.singular_margin() * depth / 16;
                    self.frame(ply).excluded = Some(mv);
                    let others = self.search::<NonPv>(board, target - 1, target, (depth - 1) / 2, ply, is_cut);
                    self.frame(ply).excluded = None;
                    if self.stopped {
                        return 0;
                    }
                    if others < target {
                        next_depth += 1 + i32::from(!N::PV && others < target - params.double_extension_margin());
                    } else if others >= beta && others.abs() < EVAL_LIMIT {
                        // Multi-cut: a second move also beats beta.
                        return others;
                    } else if entry.value >= beta || is_cut {
                        next_depth -= 2;
                    }
                } else if checks && depth >= params.check_extension_depth() && see(simd, board, mv, 0) {
                    // Check extension. Drops make checks endless, so only those that lose nothing get it.
                    next_depth += 1;
                }
            }

            // Two misses at once cost little more than one, so the likely next move is fetched with this one.
            let likely_next = board.key_after(picker.peek(simd).unwrap_or(mv));
            self.table.prefetch(board.key_after(mv));
            self.table.prefetch(likely_next);
            let nodes_before = self.nodes;
            let mut next = board.copy_for_move();
            self.frame(ply).move_count = move_count;
            self.make(&mut next, mv, ply);
            self.frame(ply).quiet = victim.is_none().then_some(quiet);

            let mut value = -INFINITE;
            if depth >= 2 && move_count > 1 {
                // Late-move reduction: try it at a lower depth first, the more so the less it promises.
                let presses_king =
                    board.king(!board.side_to_move()).is_some_and(|king| attacks::king(king).contains(mv.to()));
                reduction += params.reduction_cut_node() * i32::from(is_cut)
                    + params.reduction_table_capture() * i32::from(table_captures && victim.is_none())
                    + params.reduction_many_cutoffs() * i32::from(self.frame(ply + 1).cutoffs > 2)
                    - params.reduction_was_pv() * i32::from(was_pv)
                    - params.reduction_pv() * i32::from(N::PV)
                    - params.reduction_capture() * i32::from(victim.is_some())
                    - params.reduction_check() * i32::from(checks)
                    - params.reduction_near_king() * i32::from(presses_king && !checks)
                    - params.reduction_per_history() * record / 1024;
                let reduced = (next_depth - reduction / PLY).min(next_depth + i32::from(N::PV)).max(1);
                self.frame(ply).reduction = next_depth - reduced;
                value = self.scout(&next, alpha, reduced, ply, true);
                self.frame(ply).reduction = 0;
                if value > alpha && reduced < next_depth {
                    // The surprise sets the depth of the second look: one more if large, one less if slight.
                    next_depth += i32::from(value > best + params.deeper_margin()) - i32::from(value < best + 10);
                    if reduced < next_depth {
                        value = self.scout(&next, alpha, next_depth, ply, !is_cut);
                    }
                    if victim.is_none() {
                        self.history.reward_after(&contexts, quiet, params.surprise_bonus());
                    }
                }
            } else if !N::PV || move_count > 1 {
                value = self.scout(&next, alpha, next_depth, ply, !is_cut);
            }
            if N::PV && (move_count == 1 || value > alpha) {
                // Quiescence could not follow a known mate, which may go on with a drop.
                let follows_mate = Some(mv) == table_move && entry.value != UNKNOWN && is_decisive(entry.value);
                let next_depth = next_depth.max(i32::from(follows_mate));
                value = -self.search::<Pv>(&next, -beta, -alpha, next_depth, ply + 1, false);
            }
            self.unmake();
            if self.stopped {
                return 0;
            }

            if N::ROOT {
                self.record_root_move(move_count, value, (alpha, beta), self.nodes - nodes_before);
            }
            best = best.max(value);
            if value > alpha {
                best_move = Some(mv);
                if N::PV {
                    self.extend_variation(ply, mv);
                }
                if value >= beta {
                    self.frame(ply).cutoffs += 1;
                    break;
                }
                alpha = value;
                // With a good move in hand, the rest get less time.
                if (3..12).contains(&depth) && !is_decisive(value) {
                    depth -= 1;
                }
            } else if victim.is_some() {
                let _ = tried.captures.try_push(mv);
            } else {
                let _ = tried.quiets.try_push(quiet);
            }
        }

        // No legal move loses, in check or not.
        if move_count == 0 {
            return if excluded.is_some() { alpha } else { mated_in(ply) };
        }
        match best_move {
            Some(mv) => self.learn_from_best(board, &control, mv, &tried, depth, ply),
            None => self.learn_from_fail_low(best, depth, ply),
        }

        // A fail high from a shallow search overstates its margin.
        if !N::ROOT && best >= beta && best.abs() < EVAL_LIMIT && beta.abs() < EVAL_LIMIT {
            best = (best * depth + beta) / (depth + 1);
        }
        if excluded.is_none() && !(N::ROOT && self.is_root_restricted()) {
            let bound = match best_move {
                _ if best >= beta => Bound::Lower,
                Some(_) => Bound::Exact,
                None => Bound::Upper,
            };
            // The root is not probed for mate in one, and a stored evaluation would say that it was.
            let raw_eval = if N::ROOT { UNKNOWN } else { raw_eval };
            self.table.store(key, ply, Entry::new(best_move, best, raw_eval, depth, bound, was_pv));

            // Only a bound on the right side of the evaluation shows its error, and a capture is not its to foresee.
            if !in_check && bound.settles(best, eval) && !best_move.is_some_and(|mv| board.is_capture(mv)) {
                self.learn_correction(&likeness, best - eval, depth);
            }
        }
        best
    }

    /// A capture that reaches `target`, first in quiescence and then at `depth`.
    #[inline(always)]
    fn probcut(
        &mut self,
        board: &Board,
        table_move: Option<Move>,
        target: Value,
        depth: i32,
        ply: usize,
        is_cut: bool,
    ) -> Option<(Move, Value)> {
        self.simd.run(
            #[inline(always)]
            move || {
                let (contexts, needed) = (self.contexts(ply, 0), target - self.frame(ply).eval);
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
