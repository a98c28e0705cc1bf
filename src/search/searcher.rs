//! One thread's search, and the histories that it keeps from one move to the next.

use std::sync::Arc;

use super::correction::SharedCorrectionHistory;
use super::deepening::iterative_deepening;
use super::report::Report;
use super::signals::Signals;
use super::task::Task;
use super::tt::TranspositionTable;
use super::worker::{ThreadData, Worker};
use crate::board::KeyHistory;
use crate::eval::{Evaluation, Evaluator};
use crate::mate::Scout;
use crate::simd::{Simd, Tier, Vectorised};
use crate::sys::{OutOfMemory, Pages};

/// Enough stack for the deepest search, with a wide margin for unoptimised builds.
pub const STACK_SIZE: usize = 32 << 20;

/// The mate solver's table for the first thread of a memory node, which may be the main one. The others only look for the
/// opponent's mates, which get fewer nodes.
const SCOUT_BYTES: usize = 2 << 20;

pub struct Searcher {
    evaluation: Evaluation,
    pub(super) data: ThreadData,
    /// Its place among the threads that share its correction history.
    place: usize,
}

impl Searcher {
    pub fn new(tier: Tier, evaluation: &Evaluation) -> Result<Self, OutOfMemory> {
        Self::sharing(tier, evaluation, Arc::new(SharedCorrectionHistory::new(1)?), 0)
    }

    /// The thread at `place` among those that share `correction`.
    pub fn sharing(
        tier: Tier,
        evaluation: &Evaluation,
        correction: Arc<SharedCorrectionHistory>,
        place: usize,
    ) -> Result<Self, OutOfMemory> {
        let (evaluator, history) = (Evaluator::new(evaluation), Pages::zeroed(1)?);
        let data = ThreadData {
            tier,
            evaluator,
            history,
            correction,
            key_history: KeyHistory::new(),
            scout: Scout::new(tier, if place == 0 { SCOUT_BYTES } else { SCOUT_BYTES / 4 })?,
        };
        let mut searcher = Self { evaluation: evaluation.clone(), data, place };
        // Also maps the pages now, rather than on the clock.
        searcher.clear();
        Ok(searcher)
    }

    pub fn set_evaluation(&mut self, evaluation: &Evaluation) {
        if !self.evaluation.searches_as(evaluation) {
            (self.data.evaluator, self.evaluation) = (Evaluator::new(evaluation), evaluation.clone());
        }
    }

    /// Clears its histories, and its part of the shared one, for a new game.
    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(&mut self.data.history);
        self.data.correction.clear_part(self.place);
        self.data.scout.clear();
    }

    /// Searches on the calling thread, which needs [`STACK_SIZE`], and returns the result and the node count.
    pub fn search_alone(&mut self, task: &Task, tt: &TranspositionTable) -> (Report, u64) {
        let signals = Signals::new(1, None);
        tt.new_search();
        (self.search(task, tt, &signals, 0, &mut |_| {}), signals.nodes())
    }

    /// Searches as lazy-SMP thread number `thread` of those that share `signals`, until a limit or the stop flag.
    pub fn search(
        &mut self,
        task: &Task,
        tt: &TranspositionTable,
        signals: &Signals,
        thread: usize,
        on_report: &mut dyn FnMut(Report),
    ) -> Report {
        self.data.tier.dispatch_narrow(Start { data: &mut self.data, task, tt, signals, thread, on_report })
    }
}

struct Start<'a> {
    data: &'a mut ThreadData,
    task: &'a Task,
    tt: &'a TranspositionTable,
    signals: &'a Signals,
    thread: usize,
    on_report: &'a mut dyn FnMut(Report),
}

impl Vectorised for Start<'_> {
    type Output = Report;

    fn call<S: Simd>(self, simd: S) -> Report {
        let mut worker = Worker::new(simd, self.data, self.task, self.tt, self.signals, self.thread);
        iterative_deepening(&mut worker, self.on_report)
    }
}
