//! The flags and counters that the threads of one search share.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crossbeam::utils::CachePadded;

pub struct Signals {
    stop: CachePadded<AtomicBool>,
    start: Instant,
    /// In microseconds from `start`.
    deadline: AtomicU64,
    /// Each thread writes only its own.
    nodes: Box<[CachePadded<AtomicU64>]>,
}

impl Signals {
    pub fn new(threads: usize) -> Self {
        let nodes = (0..threads).map(|_| CachePadded::default()).collect();
        Self { stop: CachePadded::default(), start: Instant::now(), deadline: AtomicU64::new(u64::MAX), nodes }
    }

    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    /// Searchers stop themselves at this time, in case no other thread gets to run.
    pub fn set_deadline(&self, deadline: Instant) {
        let micros = deadline.saturating_duration_since(self.start).as_micros();
        self.deadline.store(u64::try_from(micros).unwrap_or(u64::MAX), Relaxed);
    }

    pub(super) fn is_late(&self) -> bool {
        self.start.elapsed() >= Duration::from_micros(self.deadline.load(Relaxed))
    }

    /// Over all threads.
    pub fn nodes(&self) -> u64 {
        self.nodes.iter().map(|count| count.load(Relaxed)).sum()
    }

    pub fn threads(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn counter(&self, thread: usize) -> &AtomicU64 {
        &self.nodes[thread]
    }
}
