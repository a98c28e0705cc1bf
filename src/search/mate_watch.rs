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
use crate::types::score::{is_decisive, mate_in, mated_in};
use crate::types::{Move, Value};

/// The most nodes between two checks of the limits.
const SLICE: u64 = 4 * Scout::STEP;

impl Watch {
    /// Goes on until it has had `share` 256ths of the nodes so far. Past a million nodes, that share falls.
    fn advance(&mut self, w: &mut Worker<impl Simd>, board: &Board, share: i32) {
        let scaled = w.nodes.min((w.nodes << 20).isqrt());
        while !self.is_settled
            && !w.stopped
            && self.nodes < scaled * share as u64 / 256
            && w.nodes_left() > SLICE + Scout::STEP
        {
            let (limit, budget) =
                (self.mate.as_ref().map(|(plies, _)| plies - 2), scaled * share as u64 / 256 - self.nodes);
            self.ask(w, board, limit, budget.min(SLICE));
        }
    }

    fn ask(&mut self, w: &mut Worker<impl Simd>, board: &Board, limit: Option<u16>, budget: u64) {
        let (sighting, nodes) = w.scout.ask(board, limit, budget);
        self.nodes += nodes.max(1);
        w.add_nodes(nodes);
        match sighting {
            Sighting::Mate { plies, line } => (self.mate, self.is_settled) = (Some((plies, line)), plies == 1),
            Sighting::NoMate => self.is_settled = true,
            Sighting::Unknown => {}
        }
    }

    /// A mate from `ply` that the move limit leaves room for.
    fn mate_within(&self, w: &Worker<impl Simd>, ply: usize) -> Option<(usize, &[Move])> {
        let (plies, line) = self.mate.as_ref()?;
        Some((ply + usize::from(*plies), &line[..])).filter(|&(end, _)| end < w.max_ply)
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
        self.advance(w, position.board(), w.params.solver_attack_share());
        let Some((plies, line)) = self.mate_within(w, 0) else { return };
        if !repeats(w, line) && (w.task.moves.is_empty() || w.task.moves.contains(&line[0])) {
            w.root.solved_win =
                Some(PvLine { moves: line.to_vec(), ..PvLine::of_move(line[0], 1, mate_in(plies), Bound::Exact) });
        }
    }
}

/// Whether a line from the root returns to a position of the game. The solver does not know that this may end it.
fn repeats(w: &Worker<impl Simd>, line: &[Move]) -> bool {
    let (position, mut board) = (&w.task.position, *w.task.position.board());
    line.iter().any(|&mv| {
        board.play(mv);
        position.boards().iter().any(|earlier| earlier.key() == board.key())
    })
}

/// The value of the root move at `index`, which leads to `child`: the search's, unless the solver finds it mated.
#[cold]
pub(super) fn defend(w: &mut Worker<impl Simd>, child: &Board, index: usize, value: Value) -> Value {
    if !w.uses_solver() {
        return value;
    }
    let mv = w.root.moves[index].mv;
    let mut watch = std::mem::take(&mut w.root.moves[index].threat);
    if !is_decisive(value) {
        watch.advance(w, child, w.params.solver_defence_share());
    }
    let mate = watch.mate_within(w, 1).filter(|&(plies, _)| mated_in(plies) < value);
    let mate = mate.filter(|&(_, line)| !repeats(w, &[&[mv], line].concat()));
    let value = mate.map_or(value, |(plies, line)| {
        w.pv[1] = line.iter().copied().collect();
        mated_in(plies)
    });
    w.root.moves[index].threat = watch;
    value
}
