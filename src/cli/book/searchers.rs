//! Searching a build's positions on this machine, one on each thread.

use std::thread;
use std::time::Instant;

use anyhow::Result;
use crossbeam::channel::{Receiver, Sender, unbounded};

use crate::analysis::book::{Builder, Findings, Task};
use crate::engine::Engine;
use crate::play::SyncEngine;

/// Enough for the deepest search.
const STACK_SIZE: usize = 32 << 20;

/// Where a build's searches run.
pub trait Searchers {
    /// Hands out tasks, if `is_open`, until some findings come back. `None` when no more will.
    fn next_findings(&mut self, builder: &mut Builder, is_open: bool) -> Result<Option<Findings>>;
}

pub struct Threads {
    tasks: Sender<Task>,
    findings: Receiver<Result<Findings>>,
    count: usize,
    busy: usize,
}

impl Threads {
    /// They share the engine's network, and divide its threads and its hash.
    pub fn start(mut engine: Engine) -> Result<Self> {
        let (count, hash) = (engine.options().threads, engine.options().hash);
        let ((tasks, inbox), (outbox, findings)) = (unbounded::<Task>(), unbounded());
        for _ in 0..count {
            let (mut own, inbox, outbox) = (engine.fork(Instant::now())?, inbox.clone(), outbox.clone());
            own.set_option("USI_Hash", &(hash / count).max(1).to_string())?;
            let work = move || inbox.iter().try_for_each(|task| outbox.send(search(&task, &mut own)).ok());
            thread::Builder::new().stack_size(STACK_SIZE).spawn(work)?;
        }
        Ok(Self { tasks, findings, count: count as usize, busy: 0 })
    }
}

/// A search that panics must still be answered, or the build would wait for ever.
fn search(task: &Task, engine: &mut SyncEngine) -> Result<Findings> {
    let work = std::panic::AssertUnwindSafe(|| Ok(task.search(&task.sfen.parse()?, engine)?));
    std::panic::catch_unwind(work).unwrap_or_else(|_| anyhow::bail!("the search of {} failed", task.sfen))
}

impl Searchers for Threads {
    fn next_findings(&mut self, builder: &mut Builder, is_open: bool) -> Result<Option<Findings>> {
        while is_open
            && self.busy < self.count
            && let Some(task) = builder.next_task()
        {
            self.tasks.send(task)?;
            self.busy += 1;
        }
        if self.busy == 0 {
            return Ok(None);
        }
        self.busy -= 1;
        self.findings.recv()?.map(Some)
    }
}
