//! Solving one problem on several threads.
//!
//! The first thread asks the questions: is there a mate, and then, is there a shorter one? The others work on the same
//! question, keep away from the nodes that another thread is in, and answer only through the table.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex};

use super::dfpn::Prover;
use super::line;
use super::memory::Memory;
use super::node::{Identity, Node};
use super::signals::Signals;
use super::standing::NEVER;
use super::table::Slot;
use crate::board::Board;
use crate::simd::Tier;
use crate::types::Move;

/// The longest mate that is looked for.
const MAX_PLIES: u16 = 3999;
/// In place of a limit for the helpers: before the first question, and after the last.
const NOT_YET: u16 = 0;
const NO_MORE: u16 = NEVER;
const TAKEN_SLOTS: usize = 1 << 12;

/// What is known about a mate problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MateVerdict {
    /// The side to move mates by checks alone, whatever the defence.
    #[non_exhaustive]
    Mate {
        /// One line of the mate.
        moves: Vec<Move>,
        /// No defence holds out for more plies than this. The line may be shorter, unless it `is_shortest`.
        within: u32,
        /// Whether that is proved to be the shortest mate against the longest defence.
        is_shortest: bool,
    },
    /// It is proved that there is no such mate.
    NoMate,
    /// Neither is proved.
    Undecided,
}

/// It prints as the words after `checkmate` in USI.
impl std::fmt::Display for MateVerdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Mate { moves, .. } => f.write_str(&moves.iter().map(Move::to_string).collect::<Vec<_>>().join(" ")),
            Self::NoMate => f.write_str("nomate"),
            Self::Undecided => f.write_str("timeout"),
        }
    }
}

pub struct Problem {
    /// The side to move attacks.
    pub board: Board,
    /// Whether to go on from the first proof to the shortest.
    pub wants_shortest: bool,
    /// Whether futile interpositions are left out of lengths and lines.
    pub skips_futile: bool,
}

/// What the threads of one solve share. Each must be given the same memory.
pub struct Solver {
    pub(super) problem: Problem,
    pub(super) tier: Tier,
    pub(super) threads: usize,
    pub(super) signals: Arc<Signals>,
    pub(super) memory: Memory,
    /// The limit in plies that the helpers should work on.
    question: Mutex<u16>,
    asked: Condvar,
    /// By a few bits of a node's identity: one more than the thread that is in it, or zero.
    taken: Box<[AtomicU16]>,
}

impl Solver {
    pub fn new(problem: Problem, tier: Tier, threads: usize, signals: Arc<Signals>) -> Self {
        let (memory, taken) = (Memory::default(), bytemuck::zeroed_slice_box(TAKEN_SLOTS));
        Self { problem, tier, threads, signals, memory, question: Mutex::new(NOT_YET), asked: Condvar::new(), taken }
    }

    /// The first thread's part. It overwrites `slots`, and calls `on_mate` with each mate before it looks for a shorter.
    pub fn lead(&self, slots: &[Slot], on_mate: &mut dyn FnMut(&MateVerdict)) -> MateVerdict {
        self.memory.open(slots);
        let mut verdict = MateVerdict::Undecided;
        self.improve(&mut Prover::new(self, slots, 0), &mut verdict, on_mate);
        verdict
    }

    /// Each other thread's part.
    pub fn help(&self, slots: &[Slot], thread: usize) {
        let (root, mut limit) = (Node::root(&self.problem.board), NOT_YET);
        loop {
            let mut question = self.question.lock();
            self.asked.wait_while(&mut question, |question| *question == limit);
            limit = *question;
            if limit == NO_MORE {
                return;
            }
            drop(question);
            let mut prover = Prover::new(self, slots, thread);
            // The table may have been closed before this took its lease, but cannot be now.
            if !self.is_called_off(thread, limit) {
                prover.ask(&root, limit);
            }
        }
    }

    /// Must follow [`lead`](Self::lead), even if that panicked. It ends the helpers, and zeroes what was written.
    pub fn close(&self, slots: &[Slot]) {
        self.pose(NO_MORE);
        self.memory.close(slots);
    }

    /// Returns nothing if it is cut short.
    fn improve(
        &self,
        prover: &mut Prover,
        verdict: &mut MateVerdict,
        on_mate: &mut dyn FnMut(&MateVerdict),
    ) -> Option<()> {
        let root = Node::root(&self.problem.board);
        self.pose(MAX_PLIES);
        let mut answer = prover.ask(&root, MAX_PLIES)?;
        if !answer.is_mate {
            // Otherwise some line is too long to follow.
            return (answer.plies == NEVER).then(|| *verdict = MateVerdict::NoMate);
        }
        loop {
            let plies = answer.plies;
            let goes_on = self.problem.wants_shortest && plies > 1;
            self.pose(if goes_on { plies - 2 } else { NO_MORE });
            let moves = line::extract(prover, &root, plies, false)?;
            *verdict =
                MateVerdict::Mate { within: u32::from(plies).max(moves.len() as u32), moves, is_shortest: plies == 1 };
            if !goes_on || self.signals.is_stopped() {
                return Some(());
            }
            on_mate(verdict);
            answer = prover.ask(&root, plies - 2)?;
            if !answer.is_mate {
                self.pose(NO_MORE);
                let moves = line::extract(prover, &root, plies, true)?;
                *verdict = MateVerdict::Mate { within: moves.len() as u32, moves, is_shortest: true };
                return Some(());
            }
        }
    }

    fn pose(&self, limit: u16) {
        *self.question.lock() = limit;
        self.asked.notify_all();
    }

    /// Whether a thread should give up its search with this limit.
    pub(super) fn is_called_off(&self, thread: usize, limit: u16) -> bool {
        self.signals.is_stopped() || (thread > 0 && *self.question.lock() != limit)
    }

    #[inline(always)]
    fn taker(&self, id: Identity) -> &AtomicU16 {
        &self.taken[((id.key >> 32) as usize ^ id.hand.bits() as usize) % TAKEN_SLOTS]
    }

    /// Whether another thread seems to be in a node.
    #[inline(always)]
    pub(super) fn is_taken(&self, id: Identity, thread: usize) -> bool {
        ![0, thread as u16 + 1].contains(&self.taker(id).load(Relaxed))
    }

    #[inline(always)]
    pub(super) fn set_taken(&self, id: Identity, thread: Option<usize>) {
        self.taker(id).store(thread.map_or(0, |thread| thread as u16 + 1), Relaxed);
    }
}
