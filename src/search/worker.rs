//! The state of one thread's running search: making moves, evaluating, and checking the limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrayvec::ArrayVec;

use super::correction::{CorrectionEntries, CorrectionView, SharedCorrectionHistory};
use super::history::Histories;
use super::move_scorer::MoveScorer;
use super::params::Params;
use super::root_moves::RootMoves;
use super::signals::Signals;
use super::stack::Stack;
use super::stats::{PieceTo, PreviousMoves};
use super::task::Task;
use super::threats::Threats;
use super::tt::{TranspositionTable, TtEntry, TtView};
use super::value::{EVAL_LIMIT, SUPERIOR};
use crate::board::{Board, Declaration, EnteringKingRule, KeyHistory, Promotions, Repetition};
use crate::eval::Evaluator;
use crate::mate::Scout;
use crate::simd::{Simd, Tier};
use crate::sys::Pages;
use crate::types::score::{MAX_PLY, mate_in, mated_in};
use crate::types::{Move, Value};

/// Nodes between checks of the clock: well under a millisecond.
const CHECK_INTERVAL: u64 = 256;
/// The main thread may take this many nodes past a stop to finish depth 1, so that it has a searched move to play.
const FIRST_ITERATION_GRACE: u64 = 4096;

/// What a thread keeps between searches.
pub(super) struct ThreadData {
    pub tier: Tier,
    pub evaluator: Evaluator,
    pub history: Pages<Histories>,
    pub correction: Arc<SharedCorrectionHistory>,
    pub key_history: KeyHistory,
    pub scout: Scout,
}

pub(super) struct Worker<'a, S> {
    pub simd: S,
    pub task: &'a Task,
    pub params: Params,
    pub tt: TtView<'a>,
    pub history: &'a mut Histories,
    correction: CorrectionView<'a>,
    evaluator: &'a mut Evaluator,
    /// The evaluator's, which may be wider than `simd`.
    tier: Tier,
    key_history: &'a mut KeyHistory,
    pub scout: &'a Scout,

    signals: &'a Signals,
    pub thread: usize,
    counter: &'a AtomicU64,
    pub nodes: u64,
    next_check: u64,
    /// Once this is set, every value that comes back is meaningless.
    pub stopped: bool,

    pub promotions: Promotions,
    entering_king: EnteringKingRule,
    /// The ply at which the game is drawn by its move limit, or the search can go no deeper.
    pub max_ply: usize,

    pub root: RootMoves,
    pub stack: Stack,
    /// The triangular PV table: the principal variation from each ply.
    pub pv: Vec<ArrayVec<Move, MAX_PLY>>,
}

impl<'a, S: Simd> Worker<'a, S> {
    pub fn new(
        simd: S,
        data: &'a mut ThreadData,
        task: &'a Task,
        tt: &'a TranspositionTable,
        signals: &'a Signals,
        thread: usize,
    ) -> Self {
        data.evaluator.reset(task.position.board());
        data.key_history.reset(&task.position, MAX_PLY);
        // A game that is already past its limit is evidently not ended by it.
        let plies_left = task.rules.max_plies.and_then(|last| last.checked_sub(task.position.ply()));
        Self {
            simd,
            task,
            params: task.params,
            tt: tt.view(),
            history: &mut data.history[0],
            correction: data.correction.view(signals.threads()),
            evaluator: &mut data.evaluator,
            tier: data.tier,
            key_history: &mut data.key_history,
            scout: &data.scout,
            signals,
            thread,
            counter: signals.counter(thread),
            nodes: 0,
            next_check: 0,
            stopped: false,
            promotions: task.promotions,
            entering_king: task.rules.entering_king,
            max_ply: plies_left.map_or(MAX_PLY, |left| (left as usize).min(MAX_PLY - 1) + 1),
            root: RootMoves::new(task),
            stack: Stack::new(),
            pv: vec![ArrayVec::new(); MAX_PLY + 2],
        }
    }

    #[inline(always)]
    pub fn scorer<'b>(&'b self, previous: &'b PreviousMoves, threats: &'b Threats) -> MoveScorer<'b> {
        MoveScorer { history: self.history, previous, threats, params: &self.params, promotions: self.promotions }
    }

    /// Copy-make: `board` is a copy of the node's own. It counts a node, and now and then checks the limits.
    #[inline(always)]
    pub fn make_move(&mut self, board: &mut Board, mv: Move, ply: usize) {
        let change = board.play(mv);
        let entry = &mut self.stack[ply];
        (entry.current_move, entry.quiet, entry.reduction) = (Some(mv), None, 0);
        entry.piece_to = PieceTo::new(change.moved.promoted_if(mv.is_promotion()), mv.to());
        self.evaluator.push(change);

        self.key_history.push(board, false);
        self.nodes += 1;
        self.counter.store(self.nodes, Relaxed);
        if self.nodes >= self.next_check {
            self.check_limits();
        }
    }

    #[inline(always)]
    pub fn unmake_move(&mut self) {
        self.evaluator.pop();
        self.key_history.pop();
    }

    #[inline(always)]
    pub fn make_null_move(&mut self, board: &mut Board, ply: usize) {
        board.make_null_move();
        let entry = &mut self.stack[ply];
        (entry.current_move, entry.quiet, entry.reduction, entry.piece_to) = (None, None, 0, PieceTo::NONE);
        self.key_history.push(board, true);
    }

    #[inline(always)]
    pub fn unmake_null_move(&mut self) {
        self.key_history.pop();
    }

    /// Under the try rule a king could win by running from a check, which the solver does not know.
    pub fn uses_solver(&self) -> bool {
        self.task.uses_solver && self.entering_king != EnteringKingRule::Try
    }

    /// Counts the solver's nodes.
    pub fn add_nodes(&mut self, nodes: u64) {
        self.nodes += nodes;
        self.counter.store(self.nodes, Relaxed);
        self.check_limits();
    }

    /// Reading the other threads' counters costs them their cache lines, so it is done only under a node limit.
    pub fn nodes_left(&self) -> u64 {
        match self.task.nodes {
            u64::MAX => u64::MAX,
            limit => limit.saturating_sub(self.signals.nodes()),
        }
    }

    /// Sets [`stopped`](Self::stopped), and stops the other threads, if time or nodes have run out.
    #[cold]
    pub fn check_limits(&mut self) {
        let nodes_left = self.nodes_left();
        if !self.signals.is_stopped() && (nodes_left == 0 || self.signals.is_time_up()) {
            self.signals.stop();
        }
        let has_grace = self.thread == 0 && self.root.depth <= 1 && self.nodes < FIRST_ITERATION_GRACE;
        self.stopped = self.signals.is_stopped() && !has_grace;
        self.next_check = self.nodes + (nodes_left / self.signals.threads() as u64).clamp(1, CHECK_INTERVAL);
    }

    /// The value of a node that is not to be searched: a repetition, an entering-king win, the move limit or a stop.
    #[inline(always)]
    pub fn terminal_value(&mut self, board: &Board, ply: usize) -> Option<Value> {
        let repetition = self.key_history.repetition(board, ply);
        if repetition.is_some() || ply >= self.max_ply || self.stopped {
            return Some(self.rare_terminal_value(board, ply, repetition));
        }
        let wins_by_entering = match self.entering_king {
            EnteringKingRule::Try => board.winning_try().is_some(),
            rule => board.declaration(rule) == Declaration::Win,
        };
        wins_by_entering.then_some(mate_in(ply + 1))
    }

    #[inline(never)]
    fn rare_terminal_value(&mut self, board: &Board, ply: usize, repetition: Option<Repetition>) -> Value {
        let draw = if ply.is_multiple_of(2) { self.task.draw_value } else { -self.task.draw_value };
        match repetition {
            _ if self.stopped => 0,
            Some(Repetition::Draw) => draw,
            Some(Repetition::Win) => mate_in(ply),
            Some(Repetition::Loss) => mated_in(ply),
            Some(Repetition::Superior) => SUPERIOR,
            Some(Repetition::Inferior) => -SUPERIOR,
            None if board.legal_moves().is_empty() => mated_in(ply),
            None if ply < MAX_PLY => draw,
            None => self.evaluate(board),
        }
    }

    /// Probes the TT, which is slow to answer. Meanwhile it updates the accumulators, which this node or its children need.
    #[inline(always)]
    pub fn probe(&mut self, board: &Board, ply: usize) -> TtEntry {
        self.evaluator.update_on(self.tier, board);
        self.tt.probe(board.key(), ply)
    }

    /// The static evaluation, before correction.
    #[inline(always)]
    pub fn evaluate(&mut self, board: &Board) -> Value {
        self.evaluator.evaluate_on(self.tier, board).clamp(-EVAL_LIMIT, EVAL_LIMIT)
    }

    /// `None` in check, where there is no static evaluation to correct.
    #[inline(always)]
    pub fn prefetch_correction(&self, board: &Board, previous: &PreviousMoves) -> Option<CorrectionEntries<'a>> {
        if board.in_check() { None } else { Some(self.correction.prefetch(&self.history.correction, board, previous)) }
    }

    /// A static evaluation plus its correction history.
    #[inline(always)]
    pub fn corrected(&self, raw_eval: Value, entries: &CorrectionEntries) -> Value {
        let correction = entries.sum(&self.history.correction) * self.params.correction_weight() / 16384;
        (raw_eval + correction).clamp(-EVAL_LIMIT, EVAL_LIMIT)
    }

    /// Makes `mv`, followed by its child's PV, the PV from `ply`.
    #[inline(always)]
    pub fn update_pv(&mut self, ply: usize, mv: Move) {
        if let [here, child, ..] = &mut self.pv[ply..] {
            here.clear();
            here.push(mv);
            here.extend(child.iter().copied());
        }
    }
}
