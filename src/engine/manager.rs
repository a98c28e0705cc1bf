//! The time-manager thread: it hears from the workers and the caller, ends the search, and reports.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError};

use super::budget::{Budget, Pace};
use super::pool::Job;
use super::{Clock, Conclusion, Event, Limits, Options, Progress, verdict};
use crate::search::{Bound, Report};
use crate::types::score::{MATE, is_decisive};

/// After a stop, how long to wait for the first thread's last word when there is already a move to play.
const LAST_WORD: Duration = Duration::from_millis(4);
/// Failed aspiration windows are shown only in searches longer than this.
const QUIET_START: Duration = Duration::from_secs(1);

pub(super) enum Message {
    Report { thread: usize, report: Report },
    Finished { thread: usize, report: Report },
    Stop,
    PonderHit { clock: Option<Clock>, at: Instant },
}

pub(super) struct Manager {
    job: Arc<Job>,
    options: Options,
    limits: Limits,
    start: Instant,
    /// When our clock started, and the budget from then. `None` while pondering, or if time is no limit.
    timing: Option<(Instant, Budget)>,
    deadline: Option<Instant>,
    pace: Pace,
    /// The latest from each thread.
    reports: Vec<Report>,
    is_forced: bool,
    is_finished: bool,
    stopped_at: Option<Instant>,
    shown_at: Option<Instant>,
    /// A report that is waiting for `PvInterval` to pass.
    unshown: Option<Report>,
    /// The decision, if the book or a low level has made it.
    pub foregone: Option<(super::Decision, Vec<super::Variation>)>,
}

/// If the caller's `on_event` panics, the workers must not search on for ever.
impl Drop for Manager {
    fn drop(&mut self) {
        self.job.signals.stop();
    }
}

impl Manager {
    pub fn new(job: Arc<Job>, options: Options, limits: Limits, start: Instant) -> Self {
        let mut manager = Self {
            reports: vec![Report::default(); job.signals.threads()],
            is_forced: job.task.root_moves().len() == 1,
            job,
            options,
            limits,
            start,
            timing: None,
            deadline: None,
            pace: Pace::default(),
            is_finished: false,
            stopped_at: None,
            shown_at: None,
            unshown: None,
            foregone: None,
        };
        if !manager.limits.ponder {
            manager.start_clock(start);
        }
        manager
    }

    pub fn run(mut self, inbox: &Receiver<Message>, on_event: &mut dyn FnMut(Event)) -> Conclusion {
        while !self.is_over() {
            let message = match self.next_alarm() {
                Some(alarm) => inbox.recv_deadline(alarm),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            match message {
                Ok(message) => self.receive(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let now = Instant::now();
            if self.deadline.is_some_and(|deadline| now >= deadline) {
                self.stop();
            }
            if self.next_showing().is_some_and(|due| now >= due) {
                let lines = self.unshown.take().unwrap_or_default().lines;
                on_event(Event::Progress(self.progress(verdict::variations(&self.job, &self.options, &lines))));
                self.shown_at = Some(now);
            }
        }
        let (decision, variations) =
            self.foregone.take().unwrap_or_else(|| verdict::conclude(&self.job, &self.options, &self.reports));
        let conclusion = Conclusion { decision, progress: self.progress(variations) };
        on_event(Event::Done(conclusion.clone()));
        conclusion
    }

    fn progress(&self, variations: Vec<super::Variation>) -> Progress {
        let (nodes, time) = (self.job.signals.nodes(), self.start.elapsed());
        Progress { variations, nodes, time, hash_full: self.job.table.fullness() }
    }

    fn is_held(&self) -> bool {
        self.limits.ponder || self.limits.infinite
    }

    /// When to stop waiting for a first thread that the system is not running.
    fn patience(&self) -> Option<Instant> {
        let stopped_at = self.stopped_at.filter(|_| !self.is_held())?;
        self.reports.iter().any(|report| !report.lines.is_empty()).then_some(stopped_at + LAST_WORD)
    }

    fn is_over(&self) -> bool {
        (self.is_finished && !self.is_held()) || self.patience().is_some_and(|end| Instant::now() >= end)
    }

    fn next_showing(&self) -> Option<Instant> {
        let interval = Duration::from_millis(self.options.pv_interval as u64);
        self.unshown.as_ref().map(|_| self.shown_at.map_or(self.start, |shown_at| shown_at + interval))
    }

    fn next_alarm(&self) -> Option<Instant> {
        [self.deadline, self.next_showing(), self.patience()].into_iter().flatten().min()
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Report { thread, report } => {
                if thread == 0 {
                    self.consider(&report);
                }
                self.reports[thread] = report;
            }
            Message::Finished { thread, report } => {
                if !report.lines.is_empty() {
                    self.reports[thread] = report;
                }
                if thread == 0 {
                    self.is_finished = true;
                    self.job.signals.stop();
                }
            }
            Message::Stop => {
                (self.limits.ponder, self.limits.infinite) = (false, false);
                self.stop();
            }
            Message::PonderHit { clock, at } if self.limits.ponder => {
                (self.limits.ponder, self.limits.clock) = (false, clock.or(self.limits.clock));
                self.start_clock(at);
                self.end_if_settled();
            }
            Message::PonderHit { .. } => {}
        }
    }

    fn consider(&mut self, report: &Report) {
        if report.is_complete {
            self.pace.observe(report);
            self.reports[0] = report.clone();
            self.end_if_settled();
        }
        if report.is_complete || (!self.options.consideration_mode && self.start.elapsed() > QUIET_START) {
            self.unshown = Some(report.clone());
        }
    }

    fn start_clock(&mut self, at: Instant) {
        self.timing = Budget::new(&self.limits, &self.job.task.position, &self.options).map(|budget| (at, budget));
        if let Some((_, budget)) = self.timing {
            self.set_deadline(at + budget.most);
        }
    }

    fn set_deadline(&mut self, deadline: Instant) {
        let deadline = self.deadline.map_or(deadline, |earlier| earlier.min(deadline));
        self.deadline = Some(deadline);
        self.job.signals.set_deadline(deadline);
    }

    fn end_if_settled(&mut self) {
        let (Some((clock_start, budget)), Some(best)) = (self.timing, self.reports[0].lines.first()) else { return };
        // Searching well past a mate's length gives a shorter one, or a longer defence, its chance to show.
        let is_proven = is_decisive(best.value) && best.depth as i32 >= 2 * (MATE - best.value.abs()) + 4;
        if budget.may_end_early && (is_proven || (self.is_forced && best.depth >= 6)) {
            self.stop();
        } else if best.bound != Bound::Upper
            // Time spent pondering counts as thought, though the clock did not run.
            && budget.target.is_some_and(|target| self.pace.has_had_enough(self.start.elapsed(), target))
        {
            self.set_deadline(clock_start + budget.rounded(clock_start.elapsed()));
        }
    }

    fn stop(&mut self) {
        self.job.signals.stop();
        self.deadline = None;
        self.stopped_at.get_or_insert_with(Instant::now);
    }
}
