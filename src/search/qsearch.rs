//! Quiescence search: captures, and evasions when in check.

use super::move_picker::CapturePicker;
use super::node_type::NodeType;
use super::outlined::{legal_move, mate_in_one, see_ge};
use super::threats::Threats;
use super::tt::{Bound, DEPTH_QS, TtEntry};
use super::value::{NO_VALUE, allows_pruning, is_estimate};
use super::worker::Worker;
use crate::board::Board;
use crate::eval::material_gain;
use crate::simd::Simd;
use crate::types::score::{INFINITE, MAX_PLY, mate_in, mated_in};
use crate::types::{Move, Value};

#[inline(always)]
pub(super) fn qsearch<N: NodeType>(
    w: &mut Worker<impl Simd>,
    board: &Board,
    alpha: Value,
    beta: Value,
    ply: usize,
) -> Value {
    w.simd.run(
        #[inline(always)]
        move || qsearch_node::<N>(w, board, alpha, beta, ply),
    )
}

#[inline(always)]
fn qsearch_node<N: NodeType>(
    w: &mut Worker<impl Simd>,
    board: &Board,
    mut alpha: Value,
    beta: Value,
    ply: usize,
) -> Value {
    assert!(ply <= MAX_PLY);
    let (simd, params, key, in_check) = (w.simd, w.params, board.key(), board.in_check());
    if N::PV {
        w.pv[ply].clear();
        w.root.selective_depth = w.root.selective_depth.max(ply);
    }
    if let Some(value) = w.terminal_value(board, ply) {
        return value;
    }

    // Transposition table probe and cutoff.
    let previous = w.stack.previous_moves(ply, 0);
    let correction = w.prefetch_correction(board, &previous);
    let tt = w.probe(board, ply);
    if !N::PV && tt.depth >= DEPTH_QS && tt.is_conclusive_for(beta) {
        return tt.value;
    }

    let (mut raw_eval, mut static_eval, mut best_value) = (NO_VALUE, NO_VALUE, -INFINITE);
    if let Some(entries) = &correction {
        if let Some(value) = probe_mate_in_one::<N>(w, board, &tt, ply) {
            return value;
        }

        // Stand pat: a side that is not in check need not capture.
        raw_eval = if tt.eval == NO_VALUE { w.evaluate(board) } else { tt.eval };
        static_eval = w.corrected(raw_eval, entries);
        best_value = if tt.is_conclusive_for(static_eval) && is_estimate(tt.value) { tt.value } else { static_eval };
        if best_value >= beta {
            if !tt.is_hit() {
                w.tt.store(key, ply, TtEntry::new(None, best_value, raw_eval, DEPTH_QS, Bound::Lower, tt.is_pv));
            }
            return best_value;
        }
        alpha = alpha.max(best_value);
    }
    w.stack[ply].static_eval = static_eval;

    let tt_move = legal_move(simd, board, tt.move_bits).filter(|&mv| in_check || board.is_capture(mv));
    let recapture_square = w.stack.back(ply, 1).current_move.map(Move::to);
    let mut picker = CapturePicker::new(tt_move);
    let (mut best_move, mut move_count) = (None, 0);

    while let Some((mv, _)) = picker.next(simd, board, w.scorer(&previous, &Threats::NONE)) {
        move_count += 1;
        if allows_pruning(best_value) {
            // Evasion pruning: once one escapes mate, the quiet ones rarely do better. They come last.
            if !board.is_capture(mv) {
                if Some(mv) == tt_move {
                    continue;
                }
                break;
            }
            if !in_check && Some(mv.to()) != recapture_square && !board.gives_check(mv) {
                // Move count pruning: late captures take the smallest pieces.
                if move_count > 2 {
                    continue;
                }
                // Futility (delta) pruning: even this gain and a margin would not reach alpha.
                let futility_base = static_eval + params.quiescence_futility();
                let futility_value = futility_base + material_gain(board.moved_piece(mv), mv, board.piece_at(mv.to()));
                if futility_value <= alpha {
                    best_value = best_value.max(futility_value);
                    continue;
                }
                // The same with SEE in place of the gain.
                if !see_ge(simd, board, mv, (alpha - futility_base).max(-params.quiescence_see())) {
                    best_value = best_value.max(futility_base.min(alpha));
                    continue;
                }
            } else if !see_ge(simd, board, mv, -params.quiescence_see()) {
                // SEE pruning.
                continue;
            }
        }

        picker.prefetch(simd, &w.tt, board, mv);
        let mut child = board.copy_for_move();
        w.make_move(&mut child, mv, ply);
        let value = -qsearch::<N>(w, &child, -beta, -alpha, ply + 1);
        w.unmake_move();
        if w.stopped {
            return 0;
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
        }
    }

    if best_value == -INFINITE {
        return mated_in(ply);
    }
    // As in the main search, a fail high is blended towards beta.
    if best_value > beta && is_estimate(best_value) && is_estimate(beta) {
        best_value = (best_value + beta) / 2;
    }
    let bound = if best_value >= beta { Bound::Lower } else { Bound::Upper };
    w.tt.store(key, ply, TtEntry::new(best_move, best_value, raw_eval, DEPTH_QS, bound, tt.is_pv));
    best_value
}

/// The value of a mate in one, for a side that is not in check. A mate is stored in the TT, and starts the PV.
#[inline(always)]
pub(super) fn probe_mate_in_one<N: NodeType>(
    w: &mut Worker<impl Simd>,
    board: &Board,
    tt: &TtEntry,
    ply: usize,
) -> Option<Value> {
    /// Deep enough for a TT cutoff in nearly any search, and shallow enough to be replaced in time.
    const MATE_DEPTH: i32 = 24;

    // A position with a cached evaluation has been probed already.
    if tt.eval != NO_VALUE {
        return None;
    }
    let mv = mate_in_one(w.simd, board)?;
    if N::PV {
        w.pv[ply].push(mv);
    }
    let mate = TtEntry::new(Some(mv), mate_in(ply + 1), NO_VALUE, MATE_DEPTH, Bound::Exact, tt.is_pv);
    w.tt.store(board.key(), ply, mate);
    Some(mate.value)
}
