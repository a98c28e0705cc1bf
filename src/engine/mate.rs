//! Solving a mate problem on the engine's threads, in the memory of its transposition table.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, unbounded};

use super::background::{Background, stopwatch_since};
use super::pool::Pool;
use crate::mate::{Signals, Solution, Solver};
use crate::play::{EngineError, MateEvent, MateProblem, MateReport, Options, tier};
use crate::search::TranspositionTable;

/// With no new mate to show, progress comes no more often than this.
const QUIET_INTERVAL: Duration = Duration::from_secs(1);

/// A mate search that has been started. Dropping it stops the search.
#[must_use = "dropping a search stops it"]
pub struct MateSearch {
    stopper: StopOnDrop,
    thread: Background<MateReport>,
}

/// Stops a mate search when it is dropped.
pub(super) struct StopOnDrop(Arc<Signals>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

enum SolverMessage {
    Progress(Solution),
    Done(Solution),
}

impl MateSearch {
    pub(super) fn start(
        (pool, tt): (&Pool, Arc<TranspositionTable>),
        options: &Options,
        problem: &MateProblem,
        time: Option<Duration>,
        mut on_event: impl FnMut(MateEvent) + Send + 'static,
    ) -> Result<Self, EngineError> {
        let signals = Arc::new(Signals::new(Some(stopwatch_since(Instant::now())), time, options.most_nodes()));
        let solver = Solver::new(problem.task(options), tier()?, pool.size(), signals.clone());
        let (sender, inbox) = unbounded();
        pool.spawn(move |thread| {
            // Catch a panic, so that the caller gets the last solution and the TT is still restored for play.
            let work = || match thread {
                0 => {
                    let on_mate = &mut |mate: &Solution| drop(sender.send(SolverMessage::Progress(mate.clone())));
                    drop(sender.send(SolverMessage::Done(solver.run_main(tt.memory(), on_mate))));
                }
                _ => solver.run_helper(tt.memory(), thread),
            };
            drop(catch_unwind(AssertUnwindSafe(work)));
            if thread == 0 {
                solver.close(tt.memory());
            }
        });

        let (stopper, manager_stopper) = (StopOnDrop(signals.clone()), StopOnDrop(signals));
        let interval = Duration::from_millis(options.pv_interval as u64);
        let thread =
            Background::spawn("mate manager", move || manage(&inbox, &manager_stopper.0, interval, &mut on_event))?;
        Ok(Self { stopper, thread })
    }

    pub(super) fn stopper(&self) -> StopOnDrop {
        StopOnDrop(self.stopper.0.clone())
    }

    /// Ends the search at once, with the best that it has.
    pub fn stop(&self) {
        self.stopper.0.stop();
    }

    /// Waits for the end.
    pub fn wait(self) -> MateReport {
        self.thread.wait()
    }

    /// Waits for the end, or for `timeout`, and returns whether it has ended. [`wait`](Self::wait) then returns at once.
    pub fn wait_timeout(&self, timeout: Duration) -> bool {
        self.thread.wait_timeout(timeout)
    }
}

/// Turns the solver's messages into throttled events. The solver checks its own time limit.
fn manage(
    inbox: &Receiver<SolverMessage>,
    signals: &Signals,
    interval: Duration,
    on_event: &mut dyn FnMut(MateEvent),
) -> MateReport {
    let (mut solution, mut shown_at, mut has_new_mate) = (Solution::UNDECIDED, Instant::now(), false);
    loop {
        match inbox.recv_deadline(shown_at + if has_new_mate { interval } else { interval.max(QUIET_INTERVAL) }) {
            Ok(SolverMessage::Progress(mate)) => (solution, has_new_mate) = (mate, true),
            Ok(SolverMessage::Done(last)) => break solution = last,
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                on_event(MateEvent::Progress(MateReport::new(solution.clone(), signals)));
                (shown_at, has_new_mate) = (Instant::now(), false);
            }
        }
    }
    let report = MateReport::new(solution, signals);
    on_event(MateEvent::Done(report.clone()));
    report
}
