//! The main thread's questions about a problem. Each is a df-pn search with a budget of nodes.
//!
//! The table keeps the work of a search that ran out, so asking again with a larger budget goes on from there.

use std::collections::HashMap;
use std::iter::successors;
use std::sync::Arc;

use super::children;
use super::dfpn::{DfpnSearcher, RootResult};
use super::node::{BoardKey, Edge, Node, NodeKey, OTHER_RULES, Role};
use super::result::NO_MATE;
use super::shared::{Query, Shared};
use super::table::Slot;
use crate::types::MoveList;

/// As a limit, a mate of any length. It is the longest that is looked for.
pub const ANY_LENGTH: u16 = 3999;
pub const NO_BUDGET: u64 = u64::MAX;
/// A smaller search would be over before the helper threads woke.
const HELPED_NODES: u64 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Within this many plies.
    Mate(u16),
    /// Not within the limit.
    NoMate,
    Unknown,
}

impl Answer {
    pub fn is_mate(self) -> bool {
        matches!(self, Self::Mate(_))
    }
}

/// Growing budgets, for rounds of the questions that are still open.
pub fn budgets(first: u64) -> impl Iterator<Item = u64> {
    successors(Some(first), |budget| budget.checked_mul(3))
}

pub struct Prover<'a> {
    shared: &'a Shared,
    searcher: DfpnSearcher<'a>,
    skips_futile: bool,
    /// The most nodes for finding a lost proof again.
    pub proof_budget: u64,
    /// Answers that took work, which garbage collection must not take away.
    answers: HashMap<(NodeKey, u16), Answer>,
}

impl<'a> Prover<'a> {
    pub fn new(shared: &'a Shared, slots: &'a [Slot], skips_futile: bool) -> Self {
        Self {
            shared,
            searcher: DfpnSearcher::new(shared, slots, 0),
            skips_futile,
            proof_budget: NO_BUDGET,
            answers: HashMap::new(),
        }
    }

    pub fn nodes(&self) -> u64 {
        self.searcher.nodes()
    }

    pub fn is_stopped(&self) -> bool {
        self.shared.signals.is_stopped()
    }

    /// A node's checks or evasions. Of the drops that block a check, the nearer the king come first.
    pub fn edges(&self, node: &Node) -> Vec<Edge> {
        let mut all = Vec::new();
        children::generate(node, self.skips_futile, &mut MoveList::new(), &mut all);
        all.into_iter().map(|child| child.edge).collect()
    }

    /// Whether a node is mate within `limit` plies.
    pub fn ask(&mut self, node: &Node, limit: u16, budget: u64) -> Answer {
        self.answer(&self.query(node, limit), budget)
    }

    /// Whether the table already holds a mate.
    pub fn is_proven(&self, node: &Node) -> bool {
        self.searcher.look_up(&self.query(node, ANY_LENGTH)).is_some_and(|result| result.is_mate)
    }

    /// Whether a node is mate within `limit` plies if `edge` is played. The plies of the answer count from the node.
    pub fn ask_after(&mut self, node: &Node, edge: Edge, limit: i32, budget: u64) -> Answer {
        let cost = node.cost(edge);
        let rest =
            if limit == i32::from(ANY_LENGTH) { Some(ANY_LENGTH) } else { u16::try_from(limit - i32::from(cost)).ok() };
        match rest.map_or(Answer::NoMate, |rest| self.ask(&node.after(edge), rest, budget)) {
            Answer::Mate(plies) => Answer::Mate(plies + cost),
            other => other,
        }
    }

    /// Whether a node is mate at any length, if some boards count as no mate. They must be the same ones for as long as
    /// `salt` is.
    pub fn ask_without(&mut self, node: &Node, boards: &[BoardKey], salt: u64, budget: u64) -> Answer {
        if boards.contains(&node.key.board_key) {
            return Answer::NoMate;
        }
        let (rules, mut query) = (OTHER_RULES ^ BoardKey::from(salt), self.query(node, ANY_LENGTH));
        let mut banned: Vec<BoardKey> = boards.iter().map(|&key| key ^ rules).collect();
        banned.sort_unstable();
        (query.root.key.board_key, query.banned) = (node.key.board_key ^ rules, Some(Arc::from(banned)));
        self.answer(&query, budget)
    }

    /// Whether `edge` is a drop that can be captured for no plies, with a mate within `limit` still to come.
    pub fn is_futile(&mut self, node: &Node, edge: Edge, limit: u16, budget: u64) -> bool {
        let blocked = node.after(edge);
        let captures = if edge.role == Role::Interposition { self.edges(&blocked) } else { Vec::new() };
        let mut captures = captures.into_iter().filter(|capture| capture.role == Role::FutileCapture);
        captures.any(|capture| self.ask_after(&blocked, capture, limit.into(), budget).is_mate())
    }

    /// The best move that is known at a node that is mate within `limit`. A stop ends it only if the proof has been lost.
    pub fn proof(&mut self, node: &Node, limit: u16) -> Option<RootResult> {
        self.search(&self.query(node, limit), self.proof_budget).filter(|result| result.is_mate)
    }

    fn query(&self, node: &Node, limit: u16) -> Query {
        // Futile interpositions change no verdict, and a length that counts them is a bound on one that does not.
        Query { root: *node, limit, skips_futile: self.skips_futile && limit < ANY_LENGTH, banned: None }
    }

    fn answer(&mut self, query: &Query, budget: u64) -> Answer {
        let (key, start) = ((query.root.key, query.limit), self.nodes());
        if let Some(&answer) = self.answers.get(&key) {
            return answer;
        }
        let answer =
            match self.searcher.look_up(query).or_else(|| (!self.is_stopped()).then(|| self.search(query, budget))?) {
                Some(result) if result.is_mate => Answer::Mate(result.plies),
                // A disproof that holds only within the longest limit decides nothing.
                Some(result) if query.limit < ANY_LENGTH || result.plies == NO_MATE => Answer::NoMate,
                _ => return Answer::Unknown,
            };
        if self.nodes() - start > HELPED_NODES || (query.limit == ANY_LENGTH && answer == Answer::NoMate) {
            self.answers.insert(key, answer);
        }
        answer
    }

    fn search(&mut self, query: &Query, budget: u64) -> Option<RootResult> {
        let (shared, mut is_helped) = (self.shared, false);
        let result = self.searcher.solve(query, &mut |nodes| {
            if shared.threads > 1 && nodes > HELPED_NODES && !std::mem::replace(&mut is_helped, true) {
                shared.assign(Some(query.clone()));
            }
            nodes >= budget
        });
        if is_helped {
            shared.assign(None);
        }
        result
    }
}
