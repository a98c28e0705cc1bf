//! Depth-first proof-number search (df-pn), on an explicit stack so that no line is too long for it.
//!
//! The attacker moves at OR nodes and the defender at AND nodes. Phi is the number that the side to move wants to be
//! zero, which is pn at an OR node and dn at an AND node, and delta is the other one. The children's numbers are read
//! from their parent's side too: a node's phi is the least of their phis, and its delta a sum of their deltas.

use std::sync::Arc;

use super::children::{self, Child};
use super::estimate::Estimator;
use super::memory::TableGuard;
use super::node::{BoardKey, Edge, Node, Role};
use super::path::Path;
use super::result::{DN, INFINITE, MAX_PN_DN, NO_MATE, PN, Repetitions, SearchResult};
use super::shared::{Query, Shared};
use super::table::Slot;
use super::{hands, mate_in_one};
use crate::board::Promotions;
use crate::simd::{Simd, Vectorised};
use crate::types::{Hand, MoveList};

/// The nodes between two checks of the clock, the table's load and the other threads.
pub const POLL_NODES: u64 = 512;
/// With several threads, the nodes between two restarts from the root, besides a few for each ply of the way back.
const RESTART_NODES: u64 = 4096;
/// Virtual proof numbers apply only to nodes that have taken this much work.
const MIN_BUSY_WORK: u16 = 32;

/// Whether a node is mate within the limit that was asked for.
#[derive(Clone, Copy)]
pub struct RootResult {
    pub is_mate: bool,
    /// As in [`SearchResult`].
    pub plies: u16,
    /// The mating check, the longest defence that is known, or the escape. None if no check works, or none is needed.
    pub edge: Option<Edge>,
}

/// A node that is being searched.
#[derive(Clone, Copy)]
struct Frame {
    node: Node,
    /// The plies that the mate may take from here.
    limit: u16,
    /// The search returns to the parent when pn or dn reaches its threshold.
    thresholds: [u32; 2],
    /// Where its children start in the shared list, and the one that is being searched.
    first: usize,
    current: usize,
    /// The node count on entry, less the work that it had before.
    start: u64,
    /// The threshold controlling algorithm (TCA). An old child's numbers may count this node through a cycle, and so
    /// pass every threshold with nothing searched. The search then ignores the thresholds until it expands a new node.
    tca_extends: bool,
    /// Whether it is marked as busy for the other threads.
    is_busy: bool,
}

impl Frame {
    /// The index of phi: pn at an OR node, and dn at an AND node.
    #[inline(always)]
    fn phi(&self) -> usize {
        if self.node.is_or_node { PN } else { DN }
    }
}

/// A node's pn and dn as its children give them, and what the best child's thresholds need.
struct ChildSummary {
    pn_dn: [u32; 2],
    best: usize,
    /// The phi of the second best child.
    second_phi: u32,
    /// The children's greatest delta, and the sum of their capped deltas.
    max_delta: u32,
    capped_sum: u32,
}

/// Double-count avoidance, between plain and weak proof numbers: the greatest delta counts in full, and each other one
/// only up to this cap.
///
/// A plain sum counts a transposition once for each path to it, and so doubles at every fork that meets again. Small
/// numbers, near the leaves, still add up.
#[inline(always)]
fn capped(delta: u32) -> u32 {
    delta.min(256)
}

/// One thread's search.
pub struct DfpnSearcher<'a> {
    shared: &'a Shared,
    guard: TableGuard<'a>,
    thread: usize,
    /// Only as many as the path has plies are in use.
    frames: Vec<Frame>,
    children: Vec<Child>,
    path: Path,
    moves: MoveList,
    nodes: u64,
    reported: u64,
    /// As in the current [`Query`].
    skips_futile: bool,
    banned: Option<Arc<[BoardKey]>>,
}

impl<'a> DfpnSearcher<'a> {
    pub fn new(shared: &'a Shared, slots: &'a [Slot], thread: usize) -> Self {
        let (guard, frames, children) = (shared.memory.lock(slots), Vec::new(), Vec::new());
        Self {
            shared,
            guard,
            thread,
            frames,
            children,
            path: Path::new(),
            moves: MoveList::new(),
            nodes: 0,
            reported: 0,
            skips_futile: false,
            banned: None,
        }
    }

    /// The answer to a query, whatever came before its root. None if the search was stopped, or `gives_up`, which is
    /// called now and then with the nodes that it has taken.
    pub fn solve(&mut self, query: &Query, gives_up: &mut dyn FnMut(u64) -> bool) -> Option<RootResult> {
        struct Solve<'b, 'a>(&'b mut DfpnSearcher<'a>, &'b Query, &'b mut dyn FnMut(u64) -> bool);

        impl Vectorised for Solve<'_, '_> {
            type Output = Option<RootResult>;

            fn call<S: Simd>(self, simd: S) -> Option<RootResult> {
                simd.run(
                    #[inline(always)]
                    || self.0.search(&self.1.root, self.1.limit, self.2),
                )
            }
        }

        (self.skips_futile, self.banned) = (query.skips_futile, query.banned.clone());
        let result = self.shared.tier.dispatch_narrow(Solve(self, query, gives_up));
        self.poll();
        result
    }

    /// The same from the table alone, with no move.
    pub fn look_up(&self, query: &Query) -> Option<RootResult> {
        let result = self.guard.table.probe(query.root.key, query.limit, &self.path).result;
        (result.is_proven() || result.is_disproven()).then_some(RootResult {
            is_mate: result.is_proven(),
            plies: result.plies,
            edge: None,
        })
    }

    /// This thread's, over all queries.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    fn poll(&mut self) {
        self.guard.maintain(&self.shared.signals);
        self.shared.signals.count(self.nodes - self.reported, self.guard.hashfull());
        self.reported = self.nodes;
    }

    #[inline(always)]
    fn search(&mut self, root: &Node, limit: u16, gives_up: &mut dyn FnMut(u64) -> bool) -> Option<RootResult> {
        let (thresholds, start) = ([INFINITE; 2], self.nodes);
        let root =
            Frame { node: *root, limit, thresholds, first: 0, current: 0, start, tca_extends: false, is_busy: false };
        self.frames.resize(self.frames.len().max(1), root);
        self.frames[0] = root;
        // The node to enter next, and whether it has been searched before.
        let mut entering = Some((0, false));
        let (mut is_unwinding, mut is_aborted, mut restarted_at) = (false, false, self.nodes);
        loop {
            let is_new = entering.is_some();
            if let Some((ply, is_visited)) = entering.take() {
                self.expand(ply, is_visited);
            }
            let ply = usize::from(self.path.len()) - 1;
            let summary = self.summarise(&self.frames[ply]);
            let (frame, [pn, dn]) = (&mut self.frames[ply], summary.pn_dn);
            let is_final = pn == 0 || dn == 0;
            let is_below_thresholds = pn < frame.thresholds[PN] && dn < frame.thresholds[DN];
            if !is_final && !is_unwinding && (is_below_thresholds || (is_new && frame.tca_extends)) {
                entering = Some((ply + 1, self.descend(ply, &summary)));
                if self.nodes - self.reported >= POLL_NODES {
                    self.poll();
                    is_aborted = self.shared.signals.is_stopped() || gives_up(self.nodes - start);
                    // Restart from the root, since the frames do not see what other threads have stored since.
                    let is_stale =
                        self.shared.threads > 1 && self.nodes - restarted_at > RESTART_NODES + 16 * ply as u64;
                    is_unwinding = is_aborted || is_stale;
                }
                continue;
            }

            let (result, edge) =
                if is_final { self.final_result(ply, pn == 0) } else { (SearchResult::unknown(summary.pn_dn), None) };
            self.ascend(ply, result);
            if ply > 0 {
                continue;
            } else if is_final {
                return Some(RootResult { is_mate: result.is_proven(), plies: result.plies, edge });
            } else if is_aborted {
                return None;
            }
            (entering, is_unwinding, restarted_at) = (Some((0, true)), false, self.nodes);
        }
    }

    /// Generates and evaluates the children of the frame at `ply`, which joins the path.
    #[inline(always)]
    fn expand(&mut self, ply: usize, is_visited: bool) {
        let frame = &mut self.frames[ply];
        let (first, phi) = (self.children.len(), frame.phi());
        frame.first = first;
        self.path.push(frame.node.key);
        children::generate(&frame.node, self.skips_futile, &mut self.moves, &mut self.children);
        for child in &mut self.children[first..] {
            if !child.is_delayed {
                child.key = frame.node.key_after(child.edge);
                self.guard.table.prefetch(child.key.board_key);
            }
        }
        let mut estimator = None;
        for index in first..self.children.len() {
            if self.children[index].is_delayed {
                continue;
            }
            let last = self.evaluate_with_delayed(ply, index, !is_visited, &mut estimator);
            // A winning child ends the expansion, except at the root, whose move is shown and should be the best.
            let result = &self.children[last].result;
            if result.pn_dn[phi] == 0 && !result.repetitions.any() && ply > 0 {
                break;
            }
        }
    }

    /// Delayed move expansion: evaluates a child, then each delayed sibling for as long as they fail. Returns the last.
    #[inline(always)]
    fn evaluate_with_delayed(
        &mut self,
        ply: usize,
        mut index: usize,
        tries_mate_in_one: bool,
        estimator: &mut Option<Estimator>,
    ) -> usize {
        loop {
            if self.children[index].is_delayed {
                self.children[index].key = self.frames[ply].node.key_after(self.children[index].edge);
            }
            self.children[index].result = self.evaluate(ply, index, tries_mate_in_one, estimator);
            match self.next_delayed(ply, index) {
                Some(next) => index = next,
                None => return index,
            }
        }
    }

    /// The delayed sibling to evaluate next, if this child has failed.
    #[inline(always)]
    fn next_delayed(&self, ply: usize, index: usize) -> Option<usize> {
        let (frame, child) = (&self.frames[ply], &self.children[index]);
        (child.next != 0 && child.result.pn_dn[frame.phi()] == INFINITE).then(|| frame.first + usize::from(child.next))
    }

    /// A child's result without a search: by the length limit, repetition, the table, mate in one or df-pn+ estimates.
    #[inline(always)]
    fn evaluate(
        &mut self,
        ply: usize,
        index: usize,
        tries_mate_in_one: bool,
        estimator: &mut Option<Estimator>,
    ) -> SearchResult {
        let (frame, child) = (&mut self.frames[ply], &mut self.children[index]);
        let (node, edge, key) = (&frame.node, child.edge, child.key);
        let is_normal_evasion = !node.is_or_node && edge.role == Role::Normal;
        // After an evasion, the mate is at least a ply away.
        let min_plies = u16::from(is_normal_evasion);
        let Some(limit) = frame.limit.checked_sub(node.cost(edge)).filter(|&limit| limit >= min_plies) else {
            return SearchResult::disproven(Hand::FULL, min_plies);
        };
        if node.is_or_node && limit == 0 && edge.role == Role::Normal {
            self.nodes += 1;
            let board = node.board.after(edge.mv);
            self.moves.clear();
            board.generate_evasions(Promotions::Optional, &mut self.moves);
            match self.moves.first() {
                None => return SearchResult::proven(hands::and_node_proof(&board, Hand::EMPTY), 0),
                Some(mv) if !mv.is_drop() => return SearchResult::disproven(Hand::FULL, 2),
                Some(_) => {}
            }
        }
        if self.banned.as_ref().is_some_and(|banned| banned.binary_search(&key.board_key).is_ok()) {
            return SearchResult::disproven(Hand::FULL, NO_MATE);
        }
        if let Some(ply) = self.path.find_repetition(key) {
            return SearchResult {
                repetitions: Repetitions { first: ply, last: ply },
                ..SearchResult::disproven(key.hand, NO_MATE)
            };
        }

        let probe = self.guard.table.probe(key, limit, &self.path);
        let mut result = probe.result;
        (child.work, child.is_visited) = (probe.work, probe.is_visited);
        if result.is_proven() || result.is_disproven() {
            return result;
        }
        frame.tca_extends |= probe.is_old_child;
        if probe.is_visited {
            if self.shared.threads > 1 && probe.work >= MIN_BUSY_WORK && self.shared.is_busy(key, self.thread) {
                // Virtual proof numbers: a node that another thread is in looks harder, which spreads the threads.
                let number = &mut result.pn_dn[if node.is_or_node { PN } else { DN }];
                *number = (*number + *number / 2 + 32).min(MAX_PN_DN);
            }
            return result;
        }
        if tries_mate_in_one && is_normal_evasion {
            self.nodes += 1;
            if let Some(proof) = prove_mate_in_one(node, edge) {
                self.guard.table.store(key, &proof, 1, &self.path);
                return proof;
            }
        }
        let estimator = match estimator {
            Some(estimator) => estimator,
            None => estimator.insert(Estimator::new(node)),
        };
        let estimate = estimator.estimate(node, edge.mv);
        result.pn_dn = [estimate[0].max(result.pn_dn[0]), estimate[1].max(result.pn_dn[1])];
        result
    }

    #[inline(always)]
    fn summarise(&self, frame: &Frame) -> ChildSummary {
        let (phi, delta) = (frame.phi(), 1 - frame.phi());
        // The index is packed into the low bits, so that the best and second best are found without a branch.
        let (mut best, mut second_phi) = (u64::from(INFINITE) << 32, u64::from(INFINITE) << 32);
        let (mut max_delta, mut capped_sum) = (0, 0_u32);
        for (index, child) in self.children[frame.first..].iter().enumerate() {
            let (packed, child_delta) =
                (u64::from(child.result.pn_dn[phi]) << 32 | index as u64, child.result.pn_dn[delta]);
            (best, second_phi) = (best.min(packed), second_phi.min(best.max(packed)));
            (max_delta, capped_sum) = (max_delta.max(child_delta), capped_sum.saturating_add(capped(child_delta)));
        }
        let (min_phi, sum_delta) =
            ((best >> 32) as u32, (max_delta - capped(max_delta)).saturating_add(capped_sum).min(MAX_PN_DN));
        let pn_dn = if phi == PN { [min_phi, sum_delta] } else { [sum_delta, min_phi] };
        ChildSummary {
            pn_dn,
            best: frame.first + best as u32 as usize,
            second_phi: (second_phi >> 32) as u32,
            max_delta,
            capped_sum,
        }
    }

    /// Sets the best child's thresholds and makes its frame. Returns whether it has been searched before.
    #[inline(always)]
    fn descend(&mut self, ply: usize, summary: &ChildSummary) -> bool {
        if self.frames.len() == ply + 1 {
            self.frames.push(self.frames[ply]);
        }
        let [parent, frame, ..] = &mut self.frames[ply..] else { unreachable!("the frame was just added") };
        let (child, phi, delta) = (&self.children[summary.best], parent.phi(), 1 - parent.phi());
        parent.current = summary.best;

        // The 1+ε trick: a threshold a little above the second best phi saves most of the switching between the two.
        let epsilon_margin = (summary.second_phi / 32 * 7 + [18, 22][phi]).min(MAX_PN_DN);
        frame.thresholds[phi] = parent.thresholds[phi].min(summary.second_phi + epsilon_margin);
        // The node's delta grows no faster than the child's, and just as fast once the child's is the greatest.
        let (threshold, child_delta) = (parent.thresholds[delta], child.result.pn_dn[delta]);
        let threshold_if_max = threshold.saturating_sub(summary.capped_sum - capped(child_delta));
        let min_threshold = child_delta + threshold.saturating_sub(summary.pn_dn[delta]);
        frame.thresholds[delta] =
            if threshold_if_max > summary.max_delta { threshold_if_max.max(min_threshold) } else { min_threshold };

        frame.node = parent.node;
        frame.node.advance(child.edge, child.key);
        frame.limit = parent.limit - parent.node.cost(child.edge);
        frame.start = self.nodes.wrapping_sub(child.work.into());
        frame.tca_extends = parent.tca_extends && child.is_visited;
        frame.is_busy = self.shared.threads > 1 && child.work >= MIN_BUSY_WORK;
        if frame.is_busy {
            self.shared.set_busy(child.key, Some(self.thread));
        }
        self.nodes += 1;
        child.is_visited
    }

    /// Leaves the frame at `ply`, stores its result and backs it up to the parent.
    #[inline(always)]
    fn ascend(&mut self, ply: usize, result: SearchResult) {
        let frame = &self.frames[ply];
        let work = self.nodes.wrapping_sub(frame.start).min(u16::MAX.into()) as u16;
        self.path.pop();
        self.children.truncate(frame.first);
        self.guard.table.store(frame.node.key, &result, work, &self.path);
        if frame.is_busy {
            self.shared.set_busy(frame.node.key, None);
        }
        if let Some(above) = ply.checked_sub(1) {
            let index = self.frames[above].current;
            let child = &mut self.children[index];
            (child.result, child.work, child.is_visited) = (result, work, true);
            if let Some(next) = self.next_delayed(above, index) {
                self.evaluate_with_delayed(above, next, true, &mut None);
            }
        }
    }

    /// The result of a proven or disproven node, with its proof or disproof hand, and its best move.
    #[inline(always)]
    fn final_result(&self, ply: usize, is_mate: bool) -> (SearchResult, Option<Edge>) {
        let Frame { node, first, .. } = &self.frames[ply];
        let (board, children) = (&node.board, &self.children[*first..]);
        let plies = |child: &Child| child.result.plies.saturating_add(node.cost(child.edge));
        let (mut result, edge) = match (node.is_or_node, is_mate) {
            (true, true) => {
                let mates = children.iter().filter(|child| child.result.is_proven());
                let best = mates.min_by_key(|child| plies(child)).expect("a check mates");
                (
                    SearchResult::proven(hands::before_check(board, best.edge, best.result.hand), plies(best)),
                    Some(best.edge),
                )
            }
            (false, true) => {
                let needed = children.iter().fold(Hand::EMPTY, |needed, child| needed.union(child.result.hand));
                // The last of equals is taken, and drops should lose a tie.
                let longest = children.iter().rev().max_by_key(|child| plies(child));
                let result = SearchResult::proven(hands::and_node_proof(board, needed), longest.map_or(0, plies));
                (result, longest.map(|child| child.edge))
            }
            (true, false) => {
                let mut all = SearchResult::disproven(Hand::FULL, NO_MATE);
                for child in children {
                    all.hand = all.hand.intersection(hands::before_check(board, child.edge, child.result.hand));
                    (all.plies, all.repetitions) =
                        (all.plies.min(plies(child)), all.repetitions.union(child.result.repetitions));
                }
                (SearchResult { hand: hands::or_node_disproof(node, all.hand), ..all }, None)
            }
            (false, false) => {
                let escapes = children.iter().rev().filter(|child| child.result.is_disproven());
                let best = escapes
                    .max_by_key(|child| (child.result.repetitions.above(ply as u16).first, plies(child)))
                    .expect("an evasion escapes");
                let hand = hands::and_node_disproof(board, best.edge, best.result.hand);
                (SearchResult { hand, plies: plies(best), ..best.result }, Some(best.edge))
            }
        };
        if result.repetitions.any() {
            // GHI: a repetition was found with this very hand, so the disproof does not extend to other hands.
            (result.hand, result.repetitions) = (node.key.hand, result.repetitions.above(ply as u16));
        }
        (result, edge)
    }
}

/// A proof that an evasion allows mate in one, if `mate_in_one` finds it.
#[inline(always)]
fn prove_mate_in_one(node: &Node, evasion: Edge) -> Option<SearchResult> {
    let board = node.board.after(evasion.mv);
    let mv = if board.in_check() { None } else { mate_in_one(&board) }?;
    let needed = hands::and_node_proof(&board.after(mv), Hand::EMPTY);
    Some(SearchResult::proven(hands::before_check(&board, Edge::normal(mv), needed), 1))
}
