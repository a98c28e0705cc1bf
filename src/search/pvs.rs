//! The main search: fail-soft principal variation search. One body serves the root, PV nodes and non-PV nodes.

use arrayvec::ArrayVec;

use super::history::QuietIndex;
use super::late_moves::{LateMoves, MoveClass, Node};
use super::mate_watch::defend;
use super::move_picker::{CapturePicker, MovePicker};
use super::move_scorer::MoveScorer;
use super::node_type::{NodeType, NonPv, Pv};
use super::outlined::{legal_move, see_ge};
use super::params::ONE_PLY;
use super::qsearch::{probe_mate_in_one, qsearch};
use super::threats::{ThreatBucket, Threats};
use super::tt::{Bound, DEPTH_UNSEARCHED, TtEntry};
use super::value::{NO_VALUE, allows_pruning, is_estimate};
use super::worker::Worker;
use crate::board::{Board, Promotions, capture_value};
use crate::simd::Simd;
use crate::types::score::{INFINITE, MAX_PLY, is_decisive, mate_in, mated_in};
use crate::types::{Move, Value};

const SINGULAR_DEPTH: i32 = 6;
/// Only this many of a node's quiet moves, and of its captures, get a history malus.
const MOST_PENALISED: usize = 32;

/// `cut_node` says that the node is expected to fail high.
#[inline(always)]
pub(super) fn search<N: NodeType>(
    w: &mut Worker<impl Simd>,
    board: &Board,
    alpha: Value,
    beta: Value,
    depth: i32,
    ply: usize,
    cut_node: bool,
) -> Value {
    if !N::ROOT && depth <= 0 {
        return qsearch::<N>(w, board, alpha, beta, ply);
    }
    w.simd.run(
        #[inline(always)]
        move || search_node::<N>(w, board, alpha, beta, depth.min(MAX_PLY as i32), ply, cut_node),
    )
}

/// A zero-window search of `child`, one ply below `ply`: whether the move to it beats `alpha`, for the side that made it.
#[inline(always)]
fn zero_window(w: &mut Worker<impl Simd>, child: &Board, alpha: Value, depth: i32, ply: usize, cut: bool) -> Value {
    -search::<NonPv>(w, child, -alpha - 1, -alpha, depth, ply + 1, cut)
}

#[inline(always)]
fn search_node<N: NodeType>(
    w: &mut Worker<impl Simd>,
    board: &Board,
    mut alpha: Value,
    mut beta: Value,
    mut depth: i32,
    ply: usize,
    cut_node: bool,
) -> Value {
    // This one check spares every index into the stack its own.
    assert!(ply <= MAX_PLY);
    let (simd, params, key, in_check) = (w.simd, w.params, board.key(), board.in_check());
    let (us, excluded) = (board.side_to_move(), w.stack[ply].excluded);
    if N::PV {
        w.pv[ply].clear();
        w.root.selective_depth = w.root.selective_depth.max(ply);
    }

    if !N::ROOT {
        // Step 1. Repetition, entering-king declaration, the move limit and a stopped search.
        if let Some(value) = w.terminal_value(board, ply) {
            return value;
        }

        // Step 2. Mate distance pruning: nothing here can beat a mate already found nearer the root.
        (alpha, beta) = (alpha.max(mated_in(ply)), beta.min(mate_in(ply + 1)));
        if alpha >= beta {
            return alpha;
        }
    }

    // Step 3. Transposition table probe. The correction history is prefetched first, so that their cache misses overlap.
    let previous = w.stack.previous_moves(ply, 0);
    let correction = w.prefetch_correction(board, &previous);
    let tt = w.probe(board, ply);
    let tt_pv = N::PV || tt.is_pv;
    let tt_move = if N::ROOT { Some(w.root.moves[w.root.pv_index].mv) } else { legal_move(simd, board, tt.move_bits) };
    let tt_capture = tt_move.is_some_and(|mv| board.is_capture(mv));

    // TT cutoff. A fail high must come from one ply deeper, since reductions make fail highs less reliable.
    if !N::PV && excluded.is_none() && tt.depth >= depth + i32::from(tt.value >= beta) && tt.is_conclusive_for(beta) {
        // A quiet TT move that fails high gets its history bonus as if it had been searched.
        if let Some(mv) = tt_move
            && tt.value >= beta
            && !tt_capture
        {
            let quiet = QuietIndex::new(board, ThreatBucket::of(simd, board, mv), mv);
            w.history.update_quiet(&previous, quiet, params.history_bonus(depth));
        }
        return tt.value;
    }

    // Step 4. Mate in one. Drops make it common, and quiescence would not see it.
    if !N::ROOT
        && !in_check
        && excluded.is_none()
        && let Some(value) = probe_mate_in_one::<N>(w, board, &tt, ply)
    {
        return value;
    }

    // Step 5. Static evaluation, cached in the TT and adjusted by correction history.
    let raw_eval = match tt.eval {
        _ if in_check => NO_VALUE,
        NO_VALUE => {
            let eval = w.evaluate(board);
            w.tt.store(key, ply, TtEntry::new(None, NO_VALUE, eval, DEPTH_UNSEARCHED, Bound::None, tt_pv));
            eval
        }
        cached => cached,
    };
    let static_eval = if let Some(entries) = &correction { w.corrected(raw_eval, entries) } else { NO_VALUE };
    w.stack[ply].static_eval = static_eval;
    w.stack[ply + 1].killer = None;

    let parent = *w.stack.back(ply, 1);
    if !N::ROOT && !in_check && excluded.is_none() && parent.static_eval != NO_VALUE {
        let eval_delta = static_eval + parent.static_eval;

        // Static evaluation difference: what the opponent's quiet move did to it goes into that move's history.
        if let Some(quiet) = parent.quiet {
            w.history.update_main(quiet, (params.tempo() - eval_delta).clamp(-200, 200) * params.eval_diff_bonus());
        }

        // Hindsight extension and reduction: the evaluation shows that the last move was reduced too much, or too little.
        depth += i32::from(parent.reduction >= 3 && eval_delta < -params.hindsight_gain());
        depth -= i32::from(parent.reduction >= 2 && depth >= 2 && eval_delta > params.hindsight_loss());
    }

    // Improving: we stand better than on our last turn out of check, or already above beta. A fail high is then likelier.
    let last_turn = w.stack.back(ply, if w.stack.back(ply, 2).static_eval == NO_VALUE { 4 } else { 2 });
    let eval_has_risen = !in_check && static_eval > last_turn.static_eval;
    let improving = eval_has_risen || (!in_check && static_eval >= beta);

    if !N::PV && excluded.is_none() && is_estimate(beta) {
        if !in_check {
            // The TT's value is a better guess than the static evaluation, if its bound points the right way.
            let eval = if is_estimate(tt.value) && tt.is_conclusive_for(static_eval) { tt.value } else { static_eval };

            // Step 6. Reverse futility pruning: this far ahead, the opponent will not catch up in the depth that is left.
            // A large correction marks an evaluation that is hard to trust.
            let margin = params.reverse_futility_per_depth() * depth
                + params.reverse_futility_per_correction() * (static_eval - raw_eval).abs() / 16
                - params.reverse_futility_improving() * i32::from(eval_has_risen);
            if !tt_pv && depth < 12 && eval - margin.max(0) >= beta {
                return beta + (eval - beta) / 3;
            }

            // Step 7. Null move pruning: if passing fails high, so will a move. Shogi has almost no zugzwang, so there
            // is no verification search.
            if cut_node
                && parent.current_move.is_some()
                && eval >= beta
                && static_eval >= beta + params.null_margin_base() - params.null_margin_per_depth() * depth
            {
                let reduction = (params.null_reduction_base() + params.null_reduction_per_depth() * depth) / ONE_PLY;
                let mut child = *board;
                w.make_null_move(&mut child, ply);
                let value = zero_window(w, &child, alpha, depth - reduction, ply, false);
                w.unmake_null_move();
                if value >= beta || w.stopped {
                    // A mate after a null move is not proven.
                    return if is_estimate(value) { value } else { beta };
                }
            }

            // Step 8. ProbCut: a capture that beats beta by a margin at a low depth would beat beta at this one.
            let probcut_beta = beta + params.probcut_margin();
            if depth >= 3
                && (tt.value == NO_VALUE || tt.value >= probcut_beta)
                && let Some((mv, value)) = probcut(w, board, tt_move, probcut_beta, depth - 4, ply, cut_node)
            {
                w.tt.store(key, ply, TtEntry::new(Some(mv), value, raw_eval, depth - 3, Bound::Lower, tt_pv));
                return if is_estimate(value) { value - params.probcut_margin() } else { value };
            }
        }

        // Step 9. ProbCut from the TT, in check too: a search nearly as deep beat beta by far.
        let probcut_beta = beta + params.tt_probcut_margin();
        if w.stopped
            || (is_estimate(tt.value) && tt.value >= probcut_beta && tt.bound.is_lower() && tt.depth >= depth - 3)
        {
            return probcut_beta;
        }
    }

    // Step 10. Internal iterative reduction: with no TT move the ordering is poor, and a shallower search will supply one.
    let has_tt_move = tt_move.is_some();
    if (N::PV || cut_node) && depth >= 4 && !has_tt_move {
        depth -= 1;
    }

    // Step 11. Futility pruning of a whole node: this far behind, hardly any quiet move but a safe check reaches alpha, so
    // the rest are not even generated. The more pieces both sides hold, the further one quiet move can shift the value.
    let in_hands = (board.hand(us).piece_count() + board.hand(!us).piece_count()).min(16) as i32;
    let futile_value = static_eval
        + params.futility_base()
        + params.futility_per_piece() * in_hands
        + params.futility_per_depth() * depth;
    let is_futile =
        !N::PV && !in_check && excluded.is_none() && depth < 7 && is_estimate(alpha) && futile_value <= alpha;

    let late_moves = LateMoves::new(params, Node { is_pv: N::PV, tt_pv, cut_node, improving, has_tt_move, in_hands });
    let mut picker = MovePicker::new(tt_move, w.stack[ply].killer, is_futile);
    let threats = Threats::new(simd, board);
    let mut quiets_searched = ArrayVec::<QuietIndex, MOST_PENALISED>::new();
    let mut captures_searched = ArrayVec::<Move, MOST_PENALISED>::new();
    let (mut best_value, mut best_move, mut move_count) = (-INFINITE, None, 0);

    // Step 12. The move loop.
    let may_prune = !N::ROOT || (params.prunes_root() && w.task.multi_pv == 1 && w.task.moves.is_empty());
    // `searchmoves` may name a move that declines to promote.
    let promotions = if N::ROOT && !w.task.moves.is_empty() { Promotions::Optional } else { w.promotions };
    while let Some((mv, score)) = picker.next(simd, board, MoveScorer { promotions, ..w.scorer(&previous, &threats) }) {
        let root_index = if N::ROOT { w.root.index_of(mv) } else { None };
        if Some(mv) == excluded || (N::ROOT && root_index.is_none()) {
            continue;
        }
        // The search would find the same good value in every iteration, only for the solver to refute it again.
        let refutation = root_index.and_then(|index| w.root.moves[index].refutation);
        if move_count > 0 && refutation.is_some_and(|value| value <= alpha) {
            continue;
        }
        move_count += 1;

        // Step 13. Pruning, which eases with depth.
        let prunes = may_prune && allows_pruning(best_value);
        let lead_after = |gain: Value| if in_check { 0 } else { static_eval + gain - alpha };
        if prunes && score.is_some_and(|score| score < late_moves.least_quiet_score(depth, move_count, lead_after(0))) {
            picker.skip_quiets();
            continue;
        }

        let (captured, bucket) = (board.piece_at(mv.to()), threats.bucket(mv));
        let (quiet, is_quiet) = (QuietIndex::new(board, bucket, mv), captured.is_none());
        let history_score = match captured {
            Some(victim) => w.history.capture(board.landing_piece(mv), mv.to(), victim.kind()),
            None => w.history.quiet_score(&previous, quiet),
        };
        let class = match score {
            Some(score) => MoveClass::Quiet { score },
            None if !is_quiet => {
                let is_recapture = parent.current_move.is_some_and(|last| last.to() == mv.to());
                MoveClass::Capture { history_score, is_recapture }
            }
            None if in_check => MoveClass::Evasion { history_score },
            None => MoveClass::Killer,
        };
        if prunes {
            let gives_check = board.gives_check_with(&threats.checks, mv);
            let gain = captured.map_or(0, |victim| capture_value(victim.kind()))
                + params.futility_promotion() * i32::from(mv.is_promotion() && !gives_check);
            let Some(margin) = late_moves.see_margin(class, gives_check, depth, lead_after(gain)) else { continue };
            if !bucket.is_safe(mv) && !picker.see_ge(simd, board, mv, -margin) {
                continue;
            }
        }

        // Step 14. Extensions, up to twice the root depth so that they cannot explode.
        let mut new_depth = depth - 1;
        if !N::ROOT
            && (ply as i32) < 2 * w.root.depth
            && Some(mv) == tt_move
            && depth >= SINGULAR_DEPTH
            && tt.depth >= depth - 3
            && tt.bound.is_lower()
            && is_estimate(tt.value)
        {
            // Search this node again at half depth without the TT move, against a bound a little below its value.
            let singular_beta = tt.value - params.singular_margin() * depth / 16;
            w.stack[ply].excluded = Some(mv);
            let value = search::<NonPv>(w, board, singular_beta - 1, singular_beta, (depth - 1) / 2, ply, cut_node);
            w.stack[ply].excluded = None;

            if w.stopped || (value >= singular_beta.max(beta) && is_estimate(value)) {
                // Multi-cut: a second move also beats beta.
                return value;
            } else if value < singular_beta {
                // Singular extension, and double extension: only the TT move holds the value. If it then fails,
                // the other moves are searched a ply deeper too.
                new_depth += 1 + i32::from(!N::PV && value < singular_beta - params.double_extension_margin());
                depth += 1;
            } else if tt.value >= beta || cut_node {
                // Negative extension: other moves do as well, so little hangs on this one.
                new_depth -= 2;
            }
        }

        // Step 15. Make the move.
        picker.prefetch(simd, &w.tt, board, mv);
        let nodes_before = w.nodes;
        let mut child = board.copy_for_move();
        w.make_move(&mut child, mv, ply);
        let entry = &mut w.stack[ply];
        (entry.move_count, entry.quiet, entry.history_score) = (move_count, is_quiet.then_some(quiet), history_score);

        let mut value = -INFINITE;
        if depth >= 2 && move_count > 1 {
            // Step 16. Late move reductions.
            let reduction = late_moves.reduction(class, depth, move_count);
            let reduced_depth = (new_depth - reduction).min(new_depth + i32::from(N::PV)).max(0);
            w.stack[ply].reduction = new_depth - reduced_depth;
            value = zero_window(w, &child, alpha, reduced_depth, ply, true);
            w.stack[ply].reduction = 0;

            // Re-search at full depth: one ply deeper if it beat the best move by far, and one shallower if barely.
            if value > alpha && reduced_depth < new_depth {
                new_depth +=
                    i32::from(value > best_value + params.deeper_margin()) - i32::from(value < best_value + 10);
                if reduced_depth < new_depth {
                    value = zero_window(w, &child, alpha, new_depth, ply, !cut_node);
                }
                // Post-LMR continuation history update.
                if is_quiet {
                    w.history.update_continuation(&previous, quiet, params.post_lmr_bonus());
                }
            }
        } else if !N::PV || move_count > 1 {
            // Step 17. A zero-window search at full depth, where LMR does not apply.
            value = zero_window(w, &child, alpha, new_depth, ply, !cut_node);
        }

        // Step 18. The full window, for a PV node's first move and for any that beat alpha.
        if N::PV && (move_count == 1 || value > alpha) {
            // A known mate does not fall into quiescence, which tries no drops and so could not follow it.
            if Some(mv) == tt_move && tt.value != NO_VALUE && is_decisive(tt.value) {
                new_depth = new_depth.max(1);
            }
            value = -search::<Pv>(w, &child, -beta, -alpha, new_depth, ply + 1, false);
        }

        w.unmake_move();
        if w.stopped {
            return 0;
        }

        // Step 19. A new best move. At the root, the mate solver checks it first.
        if let Some(index) = root_index {
            if move_count == 1 || value > alpha {
                value = defend(w, &child, index, value);
            }
            w.root.update(index, move_count, value, (alpha, beta), w.nodes - nodes_before, &w.pv[1]);
            if move_count == 1 && w.root.has_lost_best_move(value, alpha) {
                return value;
            }
        }
        best_value = best_value.max(value);
        if value > alpha {
            best_move = Some(mv);
            if N::PV {
                w.update_pv(ply, mv);
            }
            if value >= beta {
                break;
            }
            alpha = value;
            // Alpha-raise reduction: with a good move in hand, the rest are searched a ply shallower.
            if (3..12).contains(&depth) && !is_decisive(value) {
                depth -= 1;
            }
        } else if is_quiet {
            let _ = quiets_searched.try_push(quiet);
        } else {
            let _ = captures_searched.try_push(mv);
        }
    }

    // Step 20. Mate. Shogi has no stalemate, so no legal move loses, in check or not. A futile node has not seen all its
    // moves, and its value stands for the rest.
    if is_futile {
        best_value = best_value.max(futile_value);
    } else if move_count == 0 {
        return if excluded.is_some() { alpha } else { mated_in(ply) };
    }

    // Step 21. History updates.
    if let Some(mv) = best_move {
        // A bonus for the best move and a malus for the others, both larger if the evaluation did not foresee it.
        let history_depth = depth + i32::from(static_eval <= alpha);
        let (bonus, malus) = (params.history_bonus(history_depth), params.history_malus(history_depth));
        if board.is_capture(mv) {
            w.history.update_capture(board, mv, bonus * params.capture_bonus() / 16);
        } else {
            w.stack[ply].killer = Some(mv);
            let bonus = bonus + params.bonus_per_move() * quiets_searched.len() as i32;
            w.history.update_quiet(&previous, QuietIndex::new(board, threats.bucket(mv), mv), bonus);
            // A late move was searched less deeply, so its failure says less.
            for (&quiet, place) in quiets_searched.iter().zip(0..) {
                w.history.update_quiet(&previous, quiet, -malus * 10 / (params.malus_half_life() + place));
            }
        }
        for &mv in &captures_searched {
            w.history.update_capture(board, mv, -malus);
        }
    } else if let parent = *w.stack.back(ply, 1)
        && let Some(quiet) = parent.quiet
    {
        // Prior countermove bonus: the opponent's quiet move caused this fail low. It is larger if that was a surprise.
        let bonus = (params.fail_low_bonus_per_depth() * depth).min(params.bonus_limit());
        let is_far_below = |eval: Value| eval.abs() != NO_VALUE && best_value < eval - params.fail_low_margin();
        let weight = i32::from(parent.history_score <= 4000)
            + i32::from(parent.move_count > 8)
            + i32::from(is_far_below(static_eval))
            + i32::from(is_far_below(-parent.static_eval));
        w.history.update_quiet(&w.stack.previous_moves(ply, 1), quiet, bonus * weight);
    }

    // A shallow fail high overstates its margin, so the value is blended towards beta.
    if !N::ROOT && best_value >= beta && is_estimate(best_value) && is_estimate(beta) {
        best_value = (best_value * depth + beta) / (depth + 1);
    }

    // Step 22. TT store, unless moves were left out by a singular search, MultiPV or `searchmoves`.
    if excluded.is_none() && !(N::ROOT && (w.root.pv_index > 0 || !w.task.moves.is_empty())) {
        let bound = match best_move {
            _ if best_value >= beta => Bound::Lower,
            Some(_) => Bound::Exact,
            None => Bound::Upper,
        };
        // A cached evaluation means that mate in one has been probed, which the root never is.
        let raw_eval = if N::ROOT { NO_VALUE } else { raw_eval };
        let stored = TtEntry::new(best_move, best_value, raw_eval, depth, bound, tt_pv);
        w.tt.store(key, ply, stored);

        // Correction history update. It is skipped in check, if the best move is a capture, and if the bound does not
        // contradict the static evaluation.
        if let Some(entries) = &correction
            && stored.is_conclusive_for(static_eval)
            && !best_move.is_some_and(|mv| board.is_capture(mv))
        {
            let bonus = ((best_value - static_eval) * depth).clamp(-1 << 16, 1 << 16) * params.correction_rate() / 16;
            entries.update(&mut w.history.correction, bonus.clamp(-4096, 4096));
        }
    }
    best_value
}

/// ProbCut's move loop: a capture that reaches `probcut_beta`, first in quiescence and then at `depth`.
///
/// It is a function of its own so that its move picker does not take stack at every node.
#[inline(always)]
fn probcut(
    w: &mut Worker<impl Simd>,
    board: &Board,
    tt_move: Option<Move>,
    probcut_beta: Value,
    depth: i32,
    ply: usize,
    cut_node: bool,
) -> Option<(Move, Value)> {
    w.simd.run(
        #[inline(always)]
        move || {
            let (previous, see_threshold) = (w.stack.previous_moves(ply, 0), probcut_beta - w.stack[ply].static_eval);
            let mut picker = CapturePicker::new(tt_move.filter(|&mv| board.is_capture(mv)));
            while let Some((mv, _)) = picker.next(w.simd, board, w.scorer(&previous, &Threats::NONE)) {
                if !see_ge(w.simd, board, mv, see_threshold) {
                    continue;
                }
                let mut child = board.copy_for_move();
                w.make_move(&mut child, mv, ply);
                let mut value = zero_window(w, &child, probcut_beta - 1, 0, ply, !cut_node);
                if value >= probcut_beta && depth > 0 {
                    value = zero_window(w, &child, probcut_beta - 1, depth, ply, !cut_node);
                }
                w.unmake_move();
                if w.stopped {
                    break;
                }
                if value >= probcut_beta {
                    return Some((mv, value));
                }
            }
            None
        },
    )
}
