//! The root's moves, and what the iterations have found about each.

use std::cmp::Reverse;

use super::report::{PvLine, Report};
use super::task::Task;
use super::tt::Bound;
use super::value::{EVAL_LIMIT, SUPERIOR_SHOWN, is_estimate};
use crate::board::Board;
use crate::types::score::{INFINITE, is_decisive, is_loss};
use crate::types::{Move, Value};

/// What is known of one side's mate in one position.
#[derive(Default)]
pub(super) struct Watch {
    /// The shortest so far: its most plies, and a line.
    pub mate: Option<(u16, Vec<Move>)>,
    /// Whether there is no mate, or no shorter one.
    pub is_settled: bool,
    pub nodes: u64,
}

pub(super) struct RootMove {
    pub mv: Move,
    /// For sorting: its value in the current window, or `-INFINITE` if it was no better than an earlier move.
    pub value: Value,
    /// From the last search in which it had a value.
    pub line: Option<PvLine>,
    /// The opponent's mate after it.
    pub threat: Watch,
    /// Its value by that mate, which the search may never see.
    pub refutation: Option<Value>,
    /// From its last search, which may have failed low.
    last_value: Value,
    nodes: u64,
}

impl RootMove {
    fn new(mv: Move) -> Self {
        let threat = Watch::default();
        Self { mv, value: -INFINITE, line: None, threat, refutation: None, last_value: -EVAL_LIMIT, nodes: 0 }
    }

    /// The most that it is worth, if the solver or the search has seen it lose.
    fn loss(&self) -> Option<Value> {
        self.refutation.or(Some(self.last_value).filter(|&value| is_loss(value)))
    }
}

pub(super) struct RootMoves {
    pub moves: Vec<RootMove>,
    /// The MultiPV line being searched. The moves before it are left out.
    pub pv_index: usize,
    /// Of the current iteration.
    pub depth: i32,
    pub selective_depth: usize,
    /// The quickest forced win that this search or an earlier one has found. Reductions can hide it from an iteration.
    pub proven_win: Option<PvLine>,
    /// The mate solver's, which needs no second look.
    pub solved_win: Option<PvLine>,
    /// Of the positions that have stood three times, so that once more ends the game. Only the solver needs them.
    pub repeated_keys: Vec<u64>,
}

impl RootMoves {
    pub fn new(task: &Task) -> Self {
        let moves = task.root_moves().into_iter().map(RootMove::new).collect();
        let repeated_keys = if task.uses_solver { repeated_keys(task.position.boards()) } else { Vec::new() };
        Self { moves, pv_index: 0, depth: 0, selective_depth: 0, proven_win: None, solved_win: None, repeated_keys }
    }

    /// Best first. The sort is stable, so moves without a value keep their order.
    pub fn sort(&mut self, range: std::ops::Range<usize>) {
        self.moves[range].sort_by_key(|root| Reverse(root.value));
    }

    /// Where a move is in the list, unless `searchmoves` or an earlier MultiPV line leaves it out.
    pub fn index_of(&self, mv: Move) -> Option<usize> {
        (self.pv_index..self.moves.len()).find(|&at| self.moves[at].mv == mv)
    }

    /// Whether the solver has refuted the first move, so that the window was set by a value that no longer means anything.
    pub fn has_lost_best_move(&self, value: Value, alpha: Value) -> bool {
        value <= alpha && self.moves[self.pv_index].refutation.is_some()
    }

    /// Takes the result of the move at `index`, the `move_count`th that the root has tried in this window.
    pub fn update(
        &mut self,
        index: usize,
        move_count: i32,
        value: Value,
        (alpha, beta): (Value, Value),
        nodes: u64,
        pv: &[Move],
    ) {
        let root = &mut self.moves[index];
        root.nodes += nodes;
        if value < beta || !is_loss(value) {
            root.last_value = value;
        }
        self.proven_win.take_if(|win| win.moves[0] == root.mv && is_loss(value) && value < beta);
        if move_count > 1 && value <= alpha {
            return;
        }
        let is_superior_repetition = !is_estimate(value) && !is_decisive(value);
        let previous = root.line.as_ref().map(|line| line.value).filter(|&value| !is_decisive(value)).unwrap_or(0);
        let line = PvLine {
            depth: self.depth as u32,
            selective_depth: self.selective_depth as u32,
            // The value of a superior repetition is only a marker, so it is shown as a clear lead that fits a graph.
            value: match is_superior_repetition {
                true => value.signum() * (value.signum() * previous).max(SUPERIOR_SHOWN),
                false => value,
            },
            is_superior_repetition,
            bound: match value {
                _ if value <= alpha => Bound::Upper,
                _ if value >= beta => Bound::Lower,
                _ => Bound::Exact,
            },
            moves: std::iter::once(root.mv).chain(pv.iter().copied()).collect(),
        };
        if line.proves_win() && self.proven_win.as_ref().is_none_or(|win| line.value >= win.value) {
            self.proven_win = Some(line.clone());
        }
        (root.value, root.line) = (value, Some(line));
    }

    /// `nodes` are all of this thread's.
    pub fn report(&self, multi_pv: usize, nodes: u64, is_complete: bool) -> Report {
        let mut lines: Vec<PvLine> = self.moves.iter().take(multi_pv).map_while(|root| root.line.clone()).collect();
        let matches = |lines: &[PvLine], win: &PvLine| {
            lines.first().is_some_and(|line| line.proves_win() && line.value >= win.value)
        };
        let (depth, selective_depth) = (self.depth as u32, self.selective_depth as u32);
        if let Some(win) = self.proven_win.as_ref().filter(|win| multi_pv == 1 && !matches(&lines, win)) {
            put_first(&mut lines, PvLine { depth, ..win.clone() }, multi_pv);
        }
        if let Some(win) = self.solved_win.as_ref().filter(|win| !matches(&lines, win)) {
            put_first(&mut lines, PvLine { depth, selective_depth, ..win.clone() }, multi_pv);
        }
        let effort = self.moves[0].nodes as f64 / nodes.max(1) as f64;
        Report { lines, lost_moves: self.lost_moves(), is_solved: self.solved_win.is_some(), is_complete, effort }
    }

    pub fn lost_moves(&self) -> Vec<Move> {
        self.moves.iter().filter(|root| root.loss().is_some()).map(|root| root.mv).collect()
    }

    /// Within an iteration, the best move may have been seen to lose before another has taken its place. This puts
    /// such lines last, and if that leaves none that holds, puts first the move that failed low by least.
    pub fn avoid_losses(&self, mut report: Report) -> Report {
        let lines = &mut report.lines;
        for line in lines.iter_mut().filter(|line| !is_decisive(line.value)) {
            if let Some(value) = self.moves.iter().find(|root| root.mv == line.moves[0]).and_then(RootMove::loss) {
                *line = PvLine::of_move(line.moves[0], line.depth, value, Bound::Upper);
            }
        }
        lines.sort_by_key(|line| is_loss(line.value).then_some(Reverse(line.value)));
        let holding = self.moves.iter().filter(|root| root.loss().is_none());
        if lines.first().is_some_and(|line| is_loss(line.value))
            && let Some(root) = holding.rev().max_by_key(|root| root.last_value)
        {
            let (value, most) = (root.last_value.clamp(-EVAL_LIMIT, EVAL_LIMIT), lines.len());
            put_first(lines, PvLine::of_move(root.mv, 1, value, Bound::Upper), most);
        }
        report
    }
}

fn repeated_keys(boards: &[Board]) -> Vec<u64> {
    let mut keys: Vec<u64> = boards.iter().map(Board::key).collect();
    keys.sort_unstable();
    keys.chunk_by(u64::eq).filter(|same| same.len() >= 3).map(|same| same[0]).collect()
}

fn put_first(lines: &mut Vec<PvLine>, first: PvLine, most: usize) {
    lines.retain(|line| line.moves[0] != first.moves[0]);
    lines.insert(0, first);
    lines.truncate(most);
}
