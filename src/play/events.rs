//! What a search tells its caller.

use std::time::Duration;

use crate::mate::{self, MateVerdict, ProblemCheck, Solution};
use crate::types::{Move, Score};

/// A message from a running search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Progress, no more often than the `PvInterval` option allows.
    Progress(Progress),
    /// The last event of every search.
    Done(Conclusion),
}

/// The best lines so far, and what they cost.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Best first.
    pub variations: Vec<Variation>,
    /// Moves made by all threads.
    pub nodes: u64,
    pub time: Duration,
    /// The thousandths of the transposition table that this search has filled.
    pub hash_full: u32,
}

impl Progress {
    /// Over all threads.
    pub fn nodes_per_second(&self) -> u64 {
        (self.nodes as f64 / self.time.as_secs_f64().max(1e-6)) as u64
    }
}

/// A line of play and its score.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variation {
    pub depth: u32,
    pub selective_depth: u32,
    pub score: Score,
    pub accuracy: Accuracy,
    /// Legal, in order. Empty only where the game ends without a move.
    pub moves: Vec<Move>,
}

impl Variation {
    /// One that no search is behind, or none that went further than `depth`.
    pub(super) fn exact(depth: u32, score: Score, moves: Vec<Move>) -> Self {
        Self { depth, selective_depth: depth, score, accuracy: Accuracy::Exact, moves }
    }
}

/// How a score relates to what a finished search at that depth would give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    Exact,
    AtLeast,
    AtMost,
}

/// The end of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conclusion {
    pub decision: Decision,
    /// Its first variation starts with the move decided on.
    pub progress: Progress,
}

/// What to do on this turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// `ponder` is the expected reply.
    Play {
        mv: Move,
        ponder: Option<Move>,
    },
    Resign,
    /// Claim the win under the entering-king rule.
    Declare,
}

/// What a mate search has found, and what that cost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MateReport {
    pub verdict: MateVerdict,
    /// Under `MultiPV`, the mates by other first moves, shortest first.
    pub others: Vec<MateVerdict>,
    /// Present if the problem was to be [checked](crate::MateProblem::checked).
    pub check: Option<ProblemCheck>,
    /// Moves made by all threads.
    pub nodes: u64,
    pub time: Duration,
    /// The thousandths of `USI_Hash` that hold entries.
    pub hash_full: u32,
}

impl MateReport {
    pub(crate) fn new(Solution { verdict, others, check }: Solution, signals: &mate::Signals) -> Self {
        Self { verdict, others, check, nodes: signals.nodes(), time: signals.elapsed(), hash_full: signals.hashfull() }
    }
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
