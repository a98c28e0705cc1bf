//! The mate solver at the root: for our own mate, and for the opponent's after a move that we mean to play.
//!
//! Reductions and pruning hide mates that start with sacrifices, which df-pn finds in few nodes. Most positions have so
//! few checks that it settles them at once. In the rest it gets a share of the nodes.

use super::report::PvLine;
use super::root_moves::Watch;
use super::tt::Bound;
use super::worker::Worker;
use crate::board::Board;
use crate::mate::{Scout, Sighting};
use crate::simd::Simd;
use crate::types::score::{is_decisive, is_loss, mate_in, mated_in};
use crate::types::{Move, Value};

/// The most nodes between two checks of the limits.
const SLICE: u64 = 4 * Scout::STEP;

impl Watch {
    /// The nodes that it may have had by now: `share` 256ths of all. Past a million nodes, that share falls.
    fn allowance(w: &Worker<impl Simd>, share: i32) -> u64 {
        w.nodes.min((w.nodes << 20).isqrt()) * share as u64 / 256
    }

    /// Goes on until it has had `allowance` nodes, or has a mate in no more than `enough` plies.
    fn advance(&mut self, w: &mut Worker<impl Simd>, board: &Board, allowance: u64, enough: usize) {
        while !self.is_settled
            && self.mate.as_ref().is_none_or(|&(plies, _)| usize::from(plies) > enough)
            && !w.stopped
            && self.nodes < allowance
            && w.nodes_left() > SLICE + Scout::STEP
        {
            let limit = self.mate.as_ref().map(|(plies, _)| plies - 2);
            self.ask(w, board, limit, (allowance - self.nodes).min(SLICE));
        }
    }

    fn ask(&mut self, w: &mut Worker<impl Simd>, board: &Board, limit: Option<u16>, budget: u64) {
        let (sighting, nodes) = w.scout.ask(board, limit, budget);
        self.nodes += nodes.max(1);
        w.add_nodes(nodes);
        match sighting {
            Sighting::Mate { plies, line } => self.mate = Some((plies, line)),
            Sighting::NoMate => self.is_settled = true,
            Sighting::Unknown => {}
        }
    }

    /// A mate from `ply` that the move limit leaves room for.
    fn mate_within(&self, w: &Worker<impl Simd>, ply: usize) -> Option<(usize, &[Move])> {
        let (plies, line) = self.mate.as_ref()?;
        Some((ply + usize::from(*plies), &line[..])).filter(|&(end, _)| end <= w.max_ply)
    }

    /// Looks for our own mate, and gives it to the root.
    pub fn attack(&mut self, w: &mut Worker<impl Simd>) {
        let position = &w.task.position;
        if w.thread > 0 || !w.uses_solver() {
            return;
        }
        // A mate that was proved on an earlier move is played out, however short this search is.
        if self.nodes == 0 && w.scout.knows_mate(position.board()) {
            self.ask(w, position.board(), None, SLICE);
        }
        self.advance(w, position.board(), Self::allowance(w, w.params.solver_attack_share()), 1);
        let Some((plies, line)) = self.mate_within(w, 0) else { return };
        if !repeats(w, line) && (w.task.moves.is_empty() || w.task.moves.contains(&line[0])) {
            w.root.solved_win =
                Some(PvLine { moves: line.to_vec(), ..PvLine::of_move(line[0], 1, mate_in(plies), Bound::Exact) });
        }
    }
}

/// Whether a line from the root, or another answer to one of its checks, ends the game by repetition. The solver does
/// not know the game's earlier positions.
fn repeats(w: &Worker<impl Simd>, line: &[Move]) -> bool {
    let mut board = *w.task.position.board();
    let is_fourth = |key| w.root.repeated_keys.contains(&key);
    !w.root.repeated_keys.is_empty()
        && line.iter().any(|&mv| {
            board.play(mv);
            is_fourth(board.key())
                || (board.in_check() && board.legal_moves().iter().any(|&answer| is_fourth(board.key_after(answer))))
        })
}

/// The value of the root move at `index`, which leads to `child`: the search's, unless the solver finds it mated.
#[cold]
pub(super) fn defend(w: &mut Worker<impl Simd>, child: &Board, index: usize, value: Value) -> Value {
    if !w.uses_solver() {
        return value;
    }
    let root = &mut w.root.moves[index];
    let (mv, mut watch) = (root.mv, std::mem::take(&mut root.threat));
    // The mate's length matters only if the move has been the best even so.
    let is_best_loss = root.line.as_ref().is_some_and(|line| line.bound == Bound::Exact && is_loss(line.value));
    if !is_decisive(value) {
        // Later MultiPV lines get less, or many of them would leave nothing for the search.
        let allowance = Watch::allowance(w, w.params.solver_defence_share()) / (w.root.pv_index as u64 + 1);
        watch.advance(w, child, allowance, if is_best_loss { 1 } else { (w.max_ply - 1).max(1) });
    }
    let mate = watch.mate_within(w, 1).filter(|&(_, line)| !repeats(w, &[&[mv], line].concat()));
    w.root.moves[index].refutation = mate.map(|(plies, _)| mated_in(plies));
    let value = mate.filter(|&(plies, _)| mated_in(plies) < value).map_or(value, |(plies, line)| {
        w.pv[1] = line.iter().copied().collect();
        mated_in(plies)
    });
    w.root.moves[index].threat = watch;
    value
}
