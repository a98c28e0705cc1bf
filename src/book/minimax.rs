//! Minimax over a graph with cycles, by retrograde analysis. Endless play is a draw, but perpetual check loses.
//!
//! Values are settled from the largest size down. A side that has a move of value `v` >= 0 takes it, since nothing larger
//! is left. A side settles for a negative one only when it has no other move. What is never settled is a repetition.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::entry::value_for_parent;
use crate::types::Move;
use crate::types::score::MATE;

/// A value for the side to move, and the depth behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Verdict {
    pub value: i16,
    pub depth: u16,
}

impl Verdict {
    pub fn for_parent(self) -> Self {
        Self { value: value_for_parent(self.value.into()) as i16, depth: self.depth.saturating_add(1) }
    }

    /// Of equal values, the shallower is the nearer to its leaf, and so cannot be going round in a circle.
    pub fn rank(self) -> (i16, Reverse<u16>) {
        (self.value, Reverse(self.depth))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The best move that leaves the graph.
    pub leaf: Option<(Move, Verdict)>,
    pub is_in_check: bool,
}

/// A move that stays in the graph.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub mv: Move,
    pub child: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// Node after node, and where each node's end.
    pub links: Vec<Link>,
    pub link_ends: Vec<u32>,
}

fn part(ends: &[u32], index: u32) -> std::ops::Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before as usize] as usize)..ends[index as usize] as usize
}

impl Graph {
    pub fn links(&self, node: u32) -> &[Link] {
        &self.links[part(&self.link_ends, node)]
    }

    /// The verdict on each node.
    pub fn solve(&self) -> Vec<Verdict> {
        let (mut solver, nodes) = (Solver::new(self), 0..self.nodes.len() as u32);
        let leaf = |node: u32| Some(Offer::new(node, self.nodes[node as usize].leaf?.1));
        let mut leaves = Vec::with_capacity(self.nodes.len());
        leaves.extend(nodes.clone().filter_map(leaf));
        leaves.sort_unstable();
        nodes.for_each(|node| solver.settle_perpetual_check(node, Verdict { value: -MATE as i16, depth: 0 }));
        while let Some(offer) = if leaves.last() > solver.offers.peek() { leaves.pop() } else { solver.offers.pop() } {
            solver.consider(offer);
        }
        solver.verdicts
    }
}

/// That one of a node's moves has a verdict. The largest size comes first, and then the least depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    /// Twice the value's size, and one more for a gain.
    size: u16,
    depth: Reverse<u16>,
    node: u32,
}

impl Offer {
    fn new(node: u32, Verdict { value, depth }: Verdict) -> Self {
        Self { size: 2 * value.unsigned_abs() + u16::from(value > 0), depth: Reverse(depth), node }
    }

    fn verdict(self) -> Verdict {
        let size = (self.size / 2) as i16;
        Verdict { value: if self.size % 2 == 1 { size } else { -size }, depth: self.depth.0 }
    }
}

struct Solver<'a> {
    graph: &'a Graph,
    /// The links turned round, in the same layout.
    parents: Vec<u32>,
    parent_ends: Vec<u32>,
    /// How many moves each node has yet to consider, with all its leaves as one. Zero once it is settled.
    open: Vec<u16>,
    verdicts: Vec<Verdict>,
    offers: BinaryHeap<Offer>,
}

impl<'a> Solver<'a> {
    fn new(graph: &'a Graph) -> Self {
        let (count, mut sum) = (graph.nodes.len(), 0);
        // A counting sort, in which each node's start moves up to its end.
        let (mut parent_ends, mut parents) = (vec![0_u32; count], vec![0; graph.links.len()]);
        graph.links.iter().for_each(|link| parent_ends[link.child as usize] += 1);
        parent_ends.iter_mut().for_each(|place| sum += std::mem::replace(place, sum));
        for node in 0..count as u32 {
            for link in graph.links(node) {
                parents[parent_ends[link.child as usize] as usize] = node;
                parent_ends[link.child as usize] += 1;
            }
        }
        let open =
            (0..).zip(&graph.nodes).map(|(node, it)| graph.links(node).len() as u16 + u16::from(it.leaf.is_some()));
        let repetition = |it: &Node| Verdict { value: 0, depth: it.leaf.map_or(0, |(_, leaf)| leaf.depth) };
        let verdicts = graph.nodes.iter().map(repetition).collect();
        Self { graph, parents, parent_ends, open: open.collect(), verdicts, offers: BinaryHeap::new() }
    }

    fn consider(&mut self, offer: Offer) {
        let (verdict, open) = (offer.verdict(), &mut self.open[offer.node as usize]);
        if *open == 1 || (*open > 1 && verdict.value >= 0) {
            self.settle(offer.node, verdict);
        } else if *open > 1 {
            *open -= 1;
            self.settle_perpetual_check(offer.node, verdict);
        }
    }

    fn settle(&mut self, node: u32, verdict: Verdict) {
        (self.open[node as usize], self.verdicts[node as usize]) = (0, verdict);
        let parents =
            self.parents[part(&self.parent_ends, node)].iter().filter(|&&parent| self.open[parent as usize] > 0);
        self.offers.extend(parents.map(|&parent| Offer::new(parent, verdict.for_parent())));
    }

    fn open_children(&self, node: u32) -> impl Iterator<Item = u32> {
        self.graph.links(node).iter().map(|link| link.child).filter(|&child| self.open[child as usize] > 0)
    }

    fn has_only_checks(&self, node: u32) -> bool {
        let checks = self.open_children(node).filter(|&child| self.graph.nodes[child as usize].is_in_check).count();
        checks > 0 && checks == usize::from(self.open[node as usize])
    }

    /// If the other side can keep `start` checking for ever, it had better take `exit`, the best move that it has passed over.
    fn settle_perpetual_check(&mut self, start: u32, exit: Verdict) {
        if !self.has_only_checks(start) {
            return;
        }
        let replies = |checked: u32| self.open_children(checked);
        let (mut checkers, mut stack) = (HashSet::from([start]), vec![start]);
        while let Some(node) = stack.pop() {
            let next = self.open_children(node).flat_map(replies);
            stack.extend(next.filter(|&next| self.has_only_checks(next) && checkers.insert(next)));
        }
        // The greatest fixed point: each check has a reply that stays among them.
        loop {
            let is_held =
                |node| self.open_children(node).all(|checked| replies(checked).any(|it| checkers.contains(&it)));
            let free = Vec::from_iter(checkers.iter().copied().filter(|&node| !is_held(node)));
            if free.is_empty() {
                break;
            }
            free.iter().for_each(|node| _ = checkers.remove(node));
        }
        checkers.into_iter().for_each(|node| self.settle(node, exit));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Random;

    /// Plays every line out. Even nodes are one side's, and only that side checks.
    fn played_out(graph: &Graph, line: &mut Vec<u32>, node: u32) -> i16 {
        if let Some(start) = line.iter().position(|&it| it == node) {
            let is_perpetual = line[start..].iter().all(|&it| it % 2 == 0 || graph.nodes[it as usize].is_in_check);
            return i16::from(is_perpetual) * if node.is_multiple_of(2) { -30_000 } else { 30_000 };
        }
        line.push(node);
        let values = Vec::from_iter(graph.links(node).iter().map(|link| -played_out(graph, line, link.child)));
        line.pop();
        values.into_iter().chain(graph.nodes[node as usize].leaf.map(|it| it.1.value)).max().unwrap()
    }

    #[test]
    fn it_agrees_with_playing_every_line_out() {
        let (mut random, mv, mut seen) = (Random::new(4), "7g7f".parse().unwrap(), [0; 3]);
        for _ in 0..3000 {
            let (mut graph, pairs) = (Graph::default(), 2 + random.below(4));
            for node in 0..2 * pairs {
                let children =
                    HashSet::<usize>::from_iter((0..random.below(3)).map(|_| 2 * random.below(pairs) + 1 - node % 2));
                let verdict = Verdict { value: random.below(21) as i16 * 10 - 140, depth: 1 };
                let leaf = (children.is_empty() || random.below(4) > 0).then_some((mv, verdict));
                graph.links.extend(children.into_iter().map(|child| Link { mv, child: child as u32 }));
                graph.link_ends.push(graph.links.len() as u32);
                graph.nodes.push(Node { leaf, is_in_check: node % 2 == 1 && random.below(2) == 0 });
            }
            for (node, verdict) in (0..).zip(graph.solve()) {
                let expected = played_out(&graph, &mut Vec::new(), node);
                assert_eq!(verdict.value.clamp(-30_000, 30_000), expected);
                seen[usize::from(expected != 0) + usize::from(expected.abs() == 30_000)] += 1;
            }
        }
        assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
    }
}
