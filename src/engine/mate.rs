//! Solving mate problems on the engine's threads, in the memory of its transposition table.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, unbounded};

use super::{Engine, EngineError, least, tier};
use crate::board::Position;
use crate::mate::{MateVerdict, Problem, Signals, Solver};

/// With no new mate to show, progress comes no more often than this.
const QUIET_INTERVAL: Duration = Duration::from_secs(1);

/// What a mate search has found, and what that cost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MateReport {
    pub verdict: MateVerdict,
    /// Moves made by all threads.
    pub nodes: u64,
    pub time: Duration,
    /// The thousandths of `USI_Hash` that hold entries.
    pub hash_full: u32,
}

/// A message from a running mate search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MateEvent {
    /// Sent when there is a shorter mate, as often as the `PvInterval` option allows, and otherwise once a second.
    Progress(MateReport),
    /// The last event of every mate search.
    Done(MateReport),
}

/// A mate search that has been started. Dropping it stops the search.
#[must_use = "dropping a search stops it"]
pub struct MateSearch {
    stopper: Stopper,
    thread: JoinHandle<MateReport>,
}

/// Stops a mate search when it is dropped.
pub(super) struct Stopper(Arc<Signals>);

impl Drop for Stopper {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl MateSearch {
    /// Ends the search at once, with the best that it has.
    pub fn stop(&self) {
        self.stopper.0.stop();
    }

    /// Waits for the end.
    pub fn wait(self) -> MateReport {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

enum Finding {
    SoFar(MateVerdict),
    Last(MateVerdict),
}

impl Engine {
    /// Starts to look for a mate by checks alone for the side to move, and returns at once, after stopping any earlier
    /// search. The moves that led to the position play no part. `docs/mate.md` has the conventions and the options.
    ///
    /// With no `time`, it goes on until it has the answer. `on_event` is called on a thread of its own.
    ///
    /// ```
    /// use idaten::Engine;
    ///
    /// let mut engine = Engine::new();
    /// engine.set_option("USI_Hash", "16")?;
    /// let position = "4k4/9/4P4/9/9/9/9/9/9 b G 1".parse()?;
    /// let report = engine.go_mate(&position, None, |_| {})?.wait();
    /// assert_eq!(report.verdict.to_string(), "G*5b");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn go_mate(
        &mut self,
        position: &Position,
        time: Option<Duration>,
        mut on_event: impl FnMut(MateEvent) + Send + 'static,
    ) -> Result<MateSearch, EngineError> {
        self.stop();
        self.catch_up()?;
        let (start, prepared) = (Instant::now(), self.prepared.as_mut().expect("the engine has just caught up"));
        // The solver trusts every word of the table, so no thread may still be writing to it for an earlier search.
        prepared.pool.each(|_, _| {});
        prepared.is_lent = true;

        let options = &prepared.options;
        let deadline = time.and_then(|time| start.checked_add(time));
        let signals = Arc::new(Signals::new(deadline, least(None, options.nodes_limit).unwrap_or(u64::MAX)));
        let (wants_shortest, skips_futile) = (options.shortest_mate, options.omit_futile_interpositions);
        let problem = Problem { board: *position.board(), wants_shortest, skips_futile };
        let solver = Solver::new(problem, tier()?, prepared.pool.size(), signals.clone());

        let (findings, inbox) = unbounded();
        let table = prepared.table.clone();
        prepared.pool.spawn(move |thread| {
            // A bug must not leave the caller waiting, nor the table unfit for play. The manager keeps what it has heard.
            let work = || match thread {
                0 => {
                    let on_mate = &mut |mate: &MateVerdict| drop(findings.send(Finding::SoFar(mate.clone())));
                    drop(findings.send(Finding::Last(solver.lead(table.memory(), on_mate))));
                }
                _ => solver.help(table.memory(), thread),
            };
            drop(catch_unwind(AssertUnwindSafe(work)));
            if thread == 0 {
                solver.close(table.memory());
            }
        });

        self.last_mate_search = Some(Stopper(signals.clone()));
        let (stopper, watched) = (Stopper(signals.clone()), Stopper(signals));
        let interval = Duration::from_millis(options.pv_interval as u64);
        let manager = move || manage(&inbox, &watched.0, start, interval, &mut on_event);
        let thread = std::thread::Builder::new().name("mate manager".into()).spawn(manager);
        Ok(MateSearch { stopper, thread: thread.map_err(|error| EngineError::Resources(error.to_string()))? })
    }
}

/// Turns the solver's findings into events. The solver keeps its own time.
fn manage(
    inbox: &Receiver<Finding>,
    signals: &Signals,
    start: Instant,
    interval: Duration,
    on_event: &mut dyn FnMut(MateEvent),
) -> MateReport {
    let report =
        |verdict| MateReport { verdict, nodes: signals.nodes(), time: start.elapsed(), hash_full: signals.fullness() };
    let (mut verdict, mut shown_at, mut has_news) = (MateVerdict::Undecided, start, false);
    loop {
        match inbox.recv_deadline(shown_at + if has_news { interval } else { interval.max(QUIET_INTERVAL) }) {
            Ok(Finding::SoFar(mate)) => (verdict, has_news) = (mate, true),
            Ok(Finding::Last(last)) => break verdict = last,
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                on_event(MateEvent::Progress(report(verdict.clone())));
                (shown_at, has_news) = (Instant::now(), false);
            }
        }
    }
    let report = report(verdict);
    on_event(MateEvent::Done(report.clone()));
    report
}
