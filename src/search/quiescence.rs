//! The search of captures and evasions at the end of each line.

use super::exposure::Control;
use super::node::Kind;
use super::picker::Picker;
use super::table::{Bound, Entry, QUIESCENT, UNKNOWN};
use super::worker::{Worker, is_estimate, legal, see};
use crate::board::Board;
use crate::eval::material_gain;
use crate::simd::Simd;
use crate::types::score::{INFINITE, is_loss, mate_in, mated_in};
use crate::types::{Move, Value};

impl<S: Simd> Worker<'_, S> {
    #[inline(always)]
    pub fn quiesce<K: Kind>(&mut self, board: &Board, alpha: Value, beta: Value, ply: usize) -> Value {
        self.simd.run(
            #[inline(always)]
            move || self.quiesce_node::<K>(board, alpha, beta, ply),
        )
    }

    #[inline(always)]
    fn quiesce_node<K: Kind>(&mut self, board: &Board, mut alpha: Value, beta: Value, ply: usize) -> Value {
        let (simd, params, key, in_check) = (self.simd, self.params, board.key(), board.in_check());
        if K::PV {
            self.variations[ply].clear();
            self.selective_depth = self.selective_depth.max(ply);
        }
        if let Some(value) = self.verdict(board, ply) {
            return value;
        }

        let contexts = self.contexts(ply, 0);
        let likeness = self.look_ahead(board, &contexts);
        let entry = self.table.probe(key, ply);
        if !K::PV && entry.depth >= QUIESCENT && entry.bound.settles(entry.value, beta) {
            return entry.value;
        }
        let was_pv = entry.was_pv;

        let (mut raw_eval, mut eval, mut best) = (UNKNOWN, UNKNOWN, -INFINITE);
        if !in_check {
            if let Some(value) = self.probe_mate::<K>(board, &entry, ply) {
                return value;
            }

            // Standing pat: a side that is not in check need not capture.
            raw_eval = if entry.eval == UNKNOWN { self.evaluate(board) } else { entry.eval };
            eval = self.corrected(raw_eval, &likeness);
            best = if entry.bound.settles(entry.value, eval) && is_estimate(entry.value) { entry.value } else { eval };
            if best >= beta {
                if !entry.is_hit() {
                    self.table.store(key, ply, Entry::new(None, best, raw_eval, QUIESCENT, Bound::Lower, was_pv));
                }
                return if is_estimate(beta) { (best + beta) / 2 } else { best };
            }
            alpha = alpha.max(best);
        }
        self.frame(ply).eval = eval;

        let table_move = legal(simd, board, entry.move_bits).filter(|&mv| in_check || board.is_capture(mv));
        let recapture = self.back(ply, 1).played.map(Move::to);
        let mut picker = Picker::captures(table_move);
        let (mut best_move, mut move_count) = (None, 0);

        while let Some(mv) = picker.next(simd, board, self.guide(&contexts, &Control::IN_CHECK)) {
            move_count += 1;
            if !is_loss(best) {
                // Once one evasion escapes mate, the quiet ones rarely do better. They come last.
                if !board.is_capture(mv) {
                    if Some(mv) == table_move {
                        continue;
                    }
                    break;
                }
                if !in_check && Some(mv.to()) != recapture && !board.gives_check(mv) {
                    // Late captures, which take the smallest pieces, seldom matter.
                    if move_count > 2 {
                        continue;
                    }
                    // Futility: even this gain and a margin would not reach alpha.
                    let hope = eval + params.quiescence_futility();
                    let ceiling = hope + material_gain(board.moved_piece(mv), mv, board.piece_at(mv.to()));
                    if ceiling <= alpha {
                        best = best.max(ceiling);
                        continue;
                    }
                    if !see(simd, board, mv, (alpha - hope).max(-params.quiescence_see())) {
                        best = best.max(hope.min(alpha));
                        continue;
                    }
                } else if !see(simd, board, mv, -params.quiescence_see()) {
                    continue;
                }
            }

            self.table.prefetch(board.key_after(mv));
            let mut next = board.copy_for_move();
            self.make(&mut next, mv, ply);
            let value = -self.quiesce::<K>(&next, -beta, -alpha, ply + 1);
            self.unmake();
            if self.stopped {
                return 0;
            }

            best = best.max(value);
            if value > alpha {
                best_move = Some(mv);
                if K::PV {
                    self.extend_variation(ply, mv);
                }
                if value >= beta {
                    break;
                }
                alpha = value;
            }
        }

        if best == -INFINITE {
            return mated_in(ply);
        }
        if best > beta && is_estimate(best) && is_estimate(beta) {
            best = (best + beta) / 2;
        }
        let bound = if best >= beta { Bound::Lower } else { Bound::Upper };
        self.table.store(key, ply, Entry::new(best_move, best, raw_eval, QUIESCENT, bound, was_pv));
        best
    }

    /// A mate in one, for a side that is not in check.
    #[inline(always)]
    pub fn probe_mate<K: Kind>(&mut self, board: &Board, entry: &Entry, ply: usize) -> Option<Value> {
        /// Deep enough that no search looks at the position again, and shallow enough to be replaced in time.
        const PROVEN_DEPTH: i32 = 24;

        // A position with an evaluation in the table has been probed already.
        if entry.eval != UNKNOWN {
            return None;
        }
        let mv = self.mate_in_one(board)?;
        if K::PV {
            self.variations[ply].push(mv);
        }
        let proof = Entry::new(Some(mv), mate_in(ply + 1), UNKNOWN, PROVEN_DEPTH, Bound::Exact, entry.was_pv);
        self.table.store(board.key(), ply, proof);
        Some(proof.value)
    }
}
