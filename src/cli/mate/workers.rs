//! Solving a list of problems on one engine or several, with the results in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use crossbeam::channel::{Receiver, select, unbounded};

use crate::engine::Engine;
use crate::play::{MateEvent, MateProblem, MateReport};

const STOP_POLL: Duration = Duration::from_millis(20);

/// The error is why there is no problem.
pub type Solved = Result<(MateProblem, MateReport)>;

pub struct Jobs<'a, F> {
    pub count: usize,
    pub problem: &'a (dyn Fn(usize) -> Result<MateProblem> + Sync),
    pub time: Option<Duration>,
    pub on_progress: F,
}

impl<F: Fn(&MateReport) + Clone + Send + Sync + 'static> Jobs<'_, F> {
    /// Returns how many were done. After an interrupt, those in hand end with what they have, and no other starts.
    pub fn run(
        &self,
        engines: Vec<Engine>,
        interrupts: &Receiver<()>,
        mut take: impl FnMut(usize, Solved) -> Result<()>,
    ) -> Result<usize> {
        let (next, is_stopped, (sender, results)) = (&AtomicUsize::new(0), &AtomicBool::new(false), unbounded());
        std::thread::scope(|scope| {
            for (mut engine, sender) in engines.into_iter().zip(std::iter::repeat(sender)) {
                scope.spawn(move || {
                    while !is_stopped.load(Relaxed)
                        && let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|&it| it < self.count)
                    {
                        drop(sender.send((
                            index,
                            (self.problem)(index).and_then(|problem| self.solve(&mut engine, problem, is_stopped)),
                        )));
                    }
                });
            }
            let (mut waiting, mut done) = (BTreeMap::new(), 0);
            loop {
                select! {
                    recv(interrupts) -> _ => is_stopped.store(true, Relaxed),
                    recv(results) -> result => match result {
                        Ok((index, solved)) => drop(waiting.insert(index, solved)),
                        Err(_) => return Ok(done),
                    },
                }
                while let Some(solved) = waiting.remove(&done) {
                    take(done, solved).inspect_err(|_| is_stopped.store(true, Relaxed))?;
                    done += 1;
                }
            }
        })
    }

    fn solve(&self, engine: &mut Engine, problem: MateProblem, is_stopped: &AtomicBool) -> Solved {
        let on_progress = self.on_progress.clone();
        let search = engine.solve(&problem, self.time, move |event| {
            if let MateEvent::Progress(report) = event {
                on_progress(&report);
            }
        })?;
        while !search.wait_timeout(STOP_POLL) {
            if is_stopped.load(Relaxed) {
                search.stop();
            }
        }
        Ok((problem, search.wait()))
    }
}
