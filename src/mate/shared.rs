//! What the threads of one solve share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex};

use super::memory::TableMemory;
use super::node::{BoardKey, Node, NodeKey};
use super::signals::Signals;
use crate::simd::Tier;

const BUSY_SLOTS: usize = 1 << 12;

/// One search: whether a node is mate within some plies.
#[derive(Clone)]
pub struct Query {
    pub root: Node,
    pub limit: u16,
    /// Whether futile interpositions are left out of the count.
    pub skips_futile: bool,
    /// Boards that count as no mate, whatever the hands. They are sorted.
    pub banned: Option<Arc<[BoardKey]>>,
}

/// What the helper threads are to do.
#[derive(Default)]
struct Assignment {
    /// How often it has changed.
    number: u64,
    query: Option<Query>,
    is_finished: bool,
}

pub struct Shared {
    pub tier: Tier,
    pub threads: usize,
    pub signals: Arc<Signals>,
    pub memory: TableMemory,
    assignment: Mutex<Assignment>,
    assignment_changed: Condvar,
    /// For virtual proof numbers, by a few bits of a node's key: one more than the thread that is in it, or zero.
    busy: Box<[AtomicU16]>,
}

impl Shared {
    pub fn new(tier: Tier, threads: usize, signals: Arc<Signals>) -> Self {
        let ((memory, assignment, assignment_changed), busy) =
            (Default::default(), bytemuck::zeroed_slice_box(BUSY_SLOTS));
        Self { tier, threads, signals, memory, assignment, assignment_changed, busy }
    }

    /// Waits for a query other than that of the number `last`. `None` once the helpers are finished.
    pub fn next_query(&self, last: u64) -> Option<(u64, Query)> {
        let mut assignment = self.assignment.lock();
        self.assignment_changed
            .wait_while(&mut assignment, |it| !it.is_finished && (it.number == last || it.query.is_none()));
        Some((assignment.number, assignment.query.clone()?))
    }

    /// Sets the helpers to work on a query, or to wait.
    pub fn assign(&self, query: Option<Query>) {
        let mut assignment = self.assignment.lock();
        (assignment.number, assignment.query) = (assignment.number + 1, query);
        self.assignment_changed.notify_all();
    }

    pub fn is_assigned(&self, number: u64) -> bool {
        self.assignment.lock().number == number
    }

    pub fn finish(&self) {
        self.assignment.lock().is_finished = true;
        self.assign(None);
    }

    #[inline(always)]
    fn busy_slot(&self, key: NodeKey) -> &AtomicU16 {
        &self.busy[((key.board_key >> 32) as usize ^ key.hand.bits() as usize) % BUSY_SLOTS]
    }

    /// Whether another thread seems to be in a node.
    #[inline(always)]
    pub fn is_busy(&self, key: NodeKey, thread: usize) -> bool {
        ![0, thread as u16 + 1].contains(&self.busy_slot(key).load(Relaxed))
    }

    #[inline(always)]
    pub fn set_busy(&self, key: NodeKey, thread: Option<usize>) {
        self.busy_slot(key).store(thread.map_or(0, |thread| thread as u16 + 1), Relaxed);
    }
}
