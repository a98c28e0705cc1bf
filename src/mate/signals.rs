//! The limits and counts of one solve, which its threads share with the caller.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

pub struct Signals {
    stop: AtomicBool,
    deadline: Option<Instant>,
    most_nodes: u64,
    nodes: AtomicU64,
    fullness: AtomicU32,
}

impl Signals {
    pub fn new(deadline: Option<Instant>, most_nodes: u64) -> Self {
        Self { stop: false.into(), deadline, most_nodes, nodes: 0.into(), fullness: 0.into() }
    }

    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// Whether it was stopped, or has reached a limit. It reads the clock.
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
            || self.nodes() >= self.most_nodes
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Over all threads.
    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// The thousandths of the memory that hold entries.
    pub fn fullness(&self) -> u32 {
        self.fullness.load(Relaxed)
    }

    pub(super) fn count(&self, nodes: u64, fullness: u32) {
        self.nodes.fetch_add(nodes, Relaxed);
        self.fullness.store(fullness, Relaxed);
    }
}
