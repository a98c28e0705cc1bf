//! Solving one problem on several threads.
//!
//! The main thread proves a mate, then lowers the length limit until no shorter one exists. The helper threads join each
//! of its longer searches, spread out by virtual proof numbers, and share results only through the table.

use std::sync::Arc;

use super::check::{check, check_equal_defences};
use super::dfpn::DfpnSearcher;
use super::finding::{FindingKind, ProblemCheck, Soundness};
use super::main_line::LineFinder;
use super::node::Node;
use super::prover::{ANY_LENGTH, Answer, NO_BUDGET, Prover, budgets};
use super::pv;
use super::ranking::rank;
use super::shared::Shared;
use super::signals::Signals;
use super::table::Slot;
use super::verdict::{MateVerdict, Solution};
use crate::board::Board;
use crate::simd::Tier;
use crate::types::Move;

/// The nodes that shortening a mate may take before a likely main line is shown, and that each question of a check gets
/// in its first round.
const SHORTENING_BUDGET: u64 = 1_000_000;
const CHECKING_BUDGET: u64 = 30_000;

pub struct Task {
    pub board: Board,
    pub defender_moves_first: bool,
    /// Whether to go on from the first proof to the shortest.
    pub wants_shortest: bool,
    /// Whether futile interpositions are left out of lengths and lines.
    pub skips_futile: bool,
    pub goal: Goal,
}

pub enum Goal {
    /// Mates by this many first moves, among these or, if there are none, among all.
    Mates { count: usize, first_moves: Vec<Move> },
    /// Whether the problem is sound, given the composer's line if there is one.
    Check { line: Vec<Move> },
}

/// Every thread must be given the same memory.
pub struct Solver {
    task: Task,
    shared: Shared,
}

impl Solver {
    pub fn new(task: Task, tier: Tier, threads: usize, signals: Arc<Signals>) -> Self {
        Self { task, shared: Shared::new(tier, threads, signals) }
    }

    /// The main thread's part. It overwrites `slots`, and calls `on_progress` with what it has before it looks for more.
    pub fn run_main(&self, slots: &[Slot], on_progress: &mut dyn FnMut(&Solution)) -> Solution {
        self.shared.memory.open(slots);
        let Task { board, defender_moves_first, wants_shortest, skips_futile, goal } = &self.task;
        let (mut prover, root) =
            (Prover::new(&self.shared, slots, *skips_futile), Node::root(board, !defender_moves_first));
        let composers_line = match goal {
            Goal::Mates { count, first_moves } if root.is_or_node && (*count > 1 || !first_moves.is_empty()) => {
                let mut checks = prover.edges(&root);
                checks.retain(|check| first_moves.is_empty() || first_moves.contains(&check.mv));
                return rank(&mut prover, &root, checks, (*count, *wants_shortest), on_progress);
            }
            Goal::Mates { .. } => None,
            Goal::Check { line } => Some(&line[..]),
        };
        let solution =
            Solution { check: composers_line.map(|_| ProblemCheck::bare(Soundness::Undecided)), ..Solution::UNDECIDED };
        let mut run = Run { prover, root, composers_line, solution, on_progress };
        run.solve(*wants_shortest || composers_line.is_some());
        run.finish_check();
        run.solution
    }

    /// A helper thread's part.
    pub fn run_helper(&self, slots: &[Slot], thread: usize) {
        let mut last = 0;
        while let Some((number, query)) = self.shared.next_query(last) {
            let mut searcher = DfpnSearcher::new(&self.shared, slots, thread);
            // The table may have been closed before this took its lock, but cannot be now.
            if self.shared.is_assigned(number) {
                searcher.solve(&query, &mut |_| !self.shared.is_assigned(number));
            }
            last = number;
        }
    }

    /// Must follow [`run_main`](Self::run_main), even if that panicked. It ends the helpers, and zeroes what was written.
    pub fn close(&self, slots: &[Slot]) {
        self.shared.finish();
        self.shared.memory.close(slots);
    }
}

struct Run<'a> {
    prover: Prover<'a>,
    root: Node,
    /// Present if the problem is to be checked, and empty if the solution is its main line.
    composers_line: Option<&'a [Move]>,
    solution: Solution,
    on_progress: &'a mut dyn FnMut(&Solution),
}

impl Run<'_> {
    /// Proves a mate, then shortens it two plies at a time. Returns `None` if it is stopped.
    fn solve(&mut self, wants_shortest: bool) -> Option<()> {
        // A defender who is not in check is under no attack.
        let is_attacked = self.root.is_or_node || self.root.board.in_check();
        let mut plies =
            match if is_attacked { self.prover.ask(&self.root, ANY_LENGTH, NO_BUDGET) } else { Answer::NoMate } {
                Answer::Mate(plies) => plies,
                Answer::NoMate => {
                    self.solution.verdict = MateVerdict::NoMate;
                    return Some(());
                }
                Answer::Unknown => return None,
            };
        self.solution.verdict = MateVerdict::mate(pv::extract(&mut self.prover, &self.root, plies)?, plies, plies < 2);
        for budget in budgets(SHORTENING_BUDGET).take_while(|_| wants_shortest) {
            let round_end = self.prover.nodes().saturating_add(budget);
            let is_shortest = loop {
                let Some(limit) = plies.checked_sub(2) else { break true };
                (self.on_progress)(&self.solution);
                match self.prover.ask(&self.root, limit, round_end.saturating_sub(self.prover.nodes())) {
                    Answer::Mate(shorter) => plies = shorter,
                    answer => break answer == Answer::NoMate,
                }
                self.solution.verdict =
                    MateVerdict::mate(pv::extract(&mut self.prover, &self.root, plies)?, plies, false);
            };
            // While the length is in doubt, the defences that are hardest to refute make the likeliest line.
            let each = if is_shortest { NO_BUDGET } else { budget / 8 / u64::from(plies) };
            let line = LineFinder::new(&mut self.prover, each).main_line(&self.root, plies)?;
            self.solution.verdict = MateVerdict::mate(line.moves(), plies, is_shortest);
            if is_shortest {
                break;
            }
            self.check(each);
        }
        Some(())
    }

    fn finish_check(&mut self) {
        for budget in budgets(CHECKING_BUDGET) {
            if self.check(budget) || self.prover.is_stopped() {
                break;
            }
            (self.on_progress)(&self.solution);
        }
    }

    /// One round of the check, if one is wanted. Returns whether another could add nothing.
    fn check(&mut self, budget: u64) -> bool {
        let (line, is_sure) = match (self.composers_line, &self.solution.verdict) {
            (Some(line @ [_, ..]), _) => (line, true),
            (Some(_), MateVerdict::Mate { moves, is_shortest, .. }) => (&moves[..], *is_shortest),
            (Some(_), MateVerdict::NoMate) => {
                let check = self.solution.check.insert(ProblemCheck::bare(Soundness::Unsound));
                check.add(FindingKind::NoMate, 0, Vec::new());
                return true;
            }
            _ => return true,
        };
        let is_composers = self.composers_line.is_some_and(|line| !line.is_empty());
        let mut result = check(&mut self.prover, &self.root, line, is_composers, budget);
        if !is_composers && is_sure {
            result = check_equal_defences(&mut self.prover, &self.root, result, budget);
            if let MateVerdict::Mate { moves, .. } = &mut self.solution.verdict {
                moves.clone_from(&result.main_line);
            }
        }
        let result = self.solution.check.insert(result);
        if self.solution.verdict == MateVerdict::NoMate {
            result.soundness = Soundness::Unsound;
        } else if !is_sure {
            // A fault on a line that may not be the main one is no fault yet.
            result.soundness = Soundness::Undecided;
        }
        !result.has(|kind| kind == FindingKind::Undecided)
    }
}
