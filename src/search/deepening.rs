//! Iterative deepening, MultiPV and aspiration windows.

use super::node_type::Root;
use super::pvs::search;
use super::report::{PvLine, Report};
use super::root_moves::Watch;
use super::task::MAX_DEPTH;
use super::tt::TtEntry;
use super::value::is_estimate;
use super::worker::Worker;
use crate::simd::Simd;
use crate::types::Value;
use crate::types::score::{INFINITE, MATE};

pub(super) fn iterative_deepening(w: &mut Worker<impl Simd>, on_report: &mut dyn FnMut(Report)) -> Report {
    if w.root.moves.is_empty() {
        return Report::default();
    }
    // The TT move goes first, so that it is the one played if the search is stopped before it has a result.
    let tt = w.tt.probe(w.task.position.board().key(), 0);
    w.root.moves.sort_by_key(|root| root.mv.bits() != tt.move_bits);
    w.root.proven_win = win_from_tt(w, &tt);
    w.history.decay_main(w.params.history_kept());

    let multi_pv = w.task.multi_pv.clamp(1, w.root.moves.len());
    let (mut completed, mut own_mate) = (None, Watch::default());
    own_mate.attack(w);
    for depth in 1..=w.task.depth.clamp(1, MAX_DEPTH) {
        w.root.depth = depth as i32;
        // A win that is not found again in twice its length was a false one from the TT.
        w.root.proven_win.take_if(|win| (depth - win.depth) as Value > 2 * (MATE - win.value));
        for pv_index in 0..multi_pv {
            w.root.pv_index = pv_index;
            aspiration_search(w, on_report);
            if w.stopped {
                // MultiPV lines from two depths cannot be ranked against each other.
                return interim_report(w, completed.filter(|_| multi_pv > 1));
            }
            w.root.sort(0..pv_index + 1);
        }
        own_mate.attack(w);
        on_report(completed.insert(report(w, true)).clone());
    }
    report(w, true)
}

/// Searches the current PV in a narrow window round its last value, which widens on each fail high or fail low.
fn aspiration_search(w: &mut Worker<impl Simd>, on_report: &mut dyn FnMut(Report)) {
    let expected = w.root.moves[w.root.pv_index].line.as_ref().map_or(0, |line| line.value);
    // Lazy SMP: threads whose windows differ a little repeat less of each other's work.
    let mut delta = w.params.aspiration_window() + expected.abs() / 16 + (w.thread % 8) as Value;
    let (mut alpha, mut beta) = (-INFINITE, INFINITE);
    if w.root.depth >= 4 && is_estimate(expected) {
        (alpha, beta) = (expected - delta, expected + delta);
    }
    let mut fail_highs = 0;
    w.root.selective_depth = 0;
    loop {
        w.check_limits();
        if w.stopped {
            return;
        }
        // Fail-high reduction: a move that keeps failing high is the one to play, whatever its exact value.
        let depth = (w.root.depth - fail_highs.min(3)).max(1);
        let value = search_root(w, alpha, beta, depth);
        if w.stopped || (alpha < value && value < beta) {
            return;
        }
        on_report(interim_report(w, None));
        if w.root.has_lost_best_move(value, alpha) {
            replace_refuted_move(w);
            on_report(interim_report(w, None));
            return aspiration_search(w, on_report);
        }
        if value <= alpha {
            (alpha, beta, fail_highs) = ((value - delta).max(-INFINITE), (alpha + beta) / 2, 0);
        } else {
            (beta, fail_highs) = ((value + delta).min(INFINITE), fail_highs + 1);
        }
        delta += delta / 2;
    }
}

/// The solver has refuted the best move, and the others have only failed low against it. Shallow searches rank them
/// soon, so that there is one to play whenever the time runs out.
fn replace_refuted_move(w: &mut Worker<impl Simd>) {
    let full_depth = w.root.depth;
    for depth in (1..full_depth).step_by(2) {
        w.root.depth = depth;
        search_root(w, -INFINITE, INFINITE, depth);
        if w.stopped {
            break;
        }
    }
    w.root.depth = full_depth;
}

/// Searches and sorts the moves that no earlier MultiPV line has.
fn search_root(w: &mut Worker<impl Simd>, alpha: Value, beta: Value, depth: i32) -> Value {
    let unranked = w.root.pv_index..w.root.moves.len();
    w.root.moves[unranked.clone()].iter_mut().for_each(|root| root.value = -INFINITE);
    let value = search::<Root>(w, w.task.position.board(), alpha, beta, depth, 0, false);
    w.root.sort(unranked);
    value
}

/// A mate that an earlier search left in the TT, unless repetition or the move limit, which the TT ignores, spoils it.
fn win_from_tt(w: &Worker<impl Simd>, tt: &TtEntry) -> Option<PvLine> {
    let (position, mv) = (&w.task.position, w.root.moves[0].mv);
    let key_after = position.board().key_after(mv);
    // A helper thread that lags would still vote for a false win after the main thread had refuted it.
    let holds = w.thread == 0
        && tt.bound.proves_win(tt.value)
        && mv.bits() == tt.move_bits
        && MATE - tt.value <= w.max_ply as Value
        && position.boards().iter().all(|board| board.key() != key_after);
    holds.then(|| PvLine::of_move(mv, 1, tt.value, tt.bound))
}

fn report(w: &Worker<impl Simd>, is_complete: bool) -> Report {
    w.root.report(w.task.multi_pv.max(1), w.nodes, is_complete)
}

/// What is known within an iteration, or since a `completed` one.
fn interim_report(w: &Worker<impl Simd>, completed: Option<Report>) -> Report {
    let report = completed.map_or_else(|| report(w, false), |it| Report { lost_moves: w.root.lost_moves(), ..it });
    // The levels and self-play keep the line that they searched, with its score.
    if w.task.uses_solver { w.root.avoid_losses(report) } else { report }
}
