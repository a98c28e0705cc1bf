//! A book as a graph: minimax back-up of its values, and the choice of leaves to expand.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use super::guide::Guide;
use crate::board::{Board, Position};
use crate::book::{MemoryBook, UNSEARCHED, score_of, value_for_parent};
use crate::types::{Color, Move, Score};

/// Drop-out expansion: a ply of depth costs as much as a move that is this many centipawns worse than the best.
const PLY_COST: i64 = 10;
/// A line of best moves that is longer than this is taken for a cycle.
const MAX_PV_LENGTH: u16 = 256;
/// In a book for one side, that side's shortfalls cost this many times more, since it will not play them.
const OWN_SHORTFALL_WEIGHT: i64 = 8;

struct Edge {
    mv: Move,
    value: i32,
    depth: u16,
    /// The searched position that it leads to.
    child: Option<usize>,
}

/// A move that stays in the book: its node, its place among that node's edges, and the node that it leads to.
type Link = (usize, usize, usize);

struct Node {
    board: Board,
    ply: u32,
    /// The legal moves.
    edges: Vec<Edge>,
    is_searched: bool,
    /// The sum of its moves' counts.
    count: u64,
}

impl Node {
    /// Whether games have brought new moves since its search.
    fn is_partly_searched(&self) -> bool {
        !self.is_searched && self.edges.iter().any(|edge| edge.depth > 0)
    }

    fn best(&self) -> i32 {
        self.edges.iter().map(|edge| edge.value).max().unwrap_or(0)
    }

    fn best_edge(&self) -> Option<&Edge> {
        self.edges.iter().rev().max_by_key(|edge| edge.value)
    }
}

fn is_mate(value: i32) -> bool {
    !matches!(score_of(value), Score::Centipawns(_))
}

/// Its nodes are in the order of the table's entries.
pub(super) struct Graph {
    nodes: Vec<Node>,
    by_key: HashMap<u64, usize>,
}

impl Graph {
    pub fn of(table: &MemoryBook) -> Self {
        let nodes = table.boards().map(|(board, entry)| {
            let legal = || entry.moves.iter().filter(|found| board.is_legal(found.mv));
            Node {
                board,
                ply: entry.ply,
                edges: legal()
                    .map(|found| Edge { mv: found.mv, value: found.value, depth: found.depth, child: None })
                    .collect(),
                is_searched: legal().map(|found| found.depth).min().is_some_and(|depth| depth > 0),
                count: legal().fold(0, |sum, found| found.count.saturating_add(sum)),
            }
        });
        let nodes: Vec<Node> = nodes.collect();
        Self { by_key: nodes.iter().enumerate().map(|(index, node)| (node.board.key(), index)).collect(), nodes }
    }

    pub fn searched(&self) -> usize {
        self.nodes.iter().filter(|node| node.is_searched).count()
    }

    pub fn partly_searched(&self, last_ply: u32) -> usize {
        self.nodes.iter().filter(|node| node.ply <= last_ply && node.is_partly_searched()).count()
    }

    fn searched_node(&self, key: u64) -> Option<usize> {
        self.by_key.get(&key).copied().filter(|&index| self.nodes[index].is_searched)
    }

    /// Negamax by fixed-point iteration, since the graph may have cycles. Every move that stays in the book starts as a
    /// draw, so it keeps the value 0 exactly when neither side does better than to repeat.
    pub fn backed_up(mut self) -> Self {
        let mut inner = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.is_searched) {
            let child = |edge: &Edge| self.searched_node(node.board.key_after(edge.mv));
            inner.extend(node.edges.iter().enumerate().filter_map(|(at, edge)| Some((index, at, child(edge)?))));
        }
        // Perpetual check is no draw, so those checks keep the values of their own searches.
        let perpetual = Color::ALL.map(|checker| self.perpetual_checks(&inner, checker));
        inner.retain(|link| perpetual.iter().all(|links| !links.contains(link)));
        // From the deepest up, a tree takes one pass.
        inner.sort_by_key(|&(index, ..)| Reverse(self.nodes[index].ply));
        for &(index, at, child) in &inner {
            let edge = &mut self.nodes[index].edges[at];
            (edge.value, edge.child) = (0, Some(child));
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &(index, at, child) in &inner {
                let value = value_for_parent(self.nodes[child].best());
                has_changed |= std::mem::replace(&mut self.nodes[index].edges[at].value, value) != value;
            }
        }
        self
    }

    /// The checks on, or between, the cycles in which `checker` checks with every move.
    fn perpetual_checks(&self, links: &[Link], checker: Color) -> HashSet<Link> {
        let is_checked =
            |index: usize| self.nodes[index].board.side_to_move() != checker && self.nodes[index].board.in_check();
        let mut links =
            Vec::from_iter(links.iter().copied().filter(|&(from, _, to)| is_checked(from) || is_checked(to)));
        loop {
            let (starts, ends): (HashSet<_>, HashSet<_>) = links.iter().map(|&(from, _, to)| (from, to)).unzip();
            let before = links.len();
            links.retain(|(from, _, to)| ends.contains(from) && starts.contains(to));
            if links.len() == before {
                return links.into_iter().filter(|&(.., to)| is_checked(to)).collect();
            }
        }
    }

    /// Whether [`store`](Self::store) would leave every value as it is.
    pub fn agrees_with(&self, table: &MemoryBook) -> bool {
        self.nodes.iter().zip(table.boards()).all(|(node, (_, entry))| {
            node.edges.iter().all(|edge| entry.moves.iter().any(|it| it.mv == edge.mv && it.value == edge.value))
        })
    }

    /// The depth of the search that a move's value comes from, plus the plies to there. `None` in a cycle.
    fn depth_behind(&self, edge: &Edge) -> Option<u16> {
        let line = std::iter::successors(Some(edge), |edge| self.nodes[edge.child?].best_edge());
        (0..MAX_PV_LENGTH)
            .zip(line)
            .find(|(_, it)| it.child.is_none())
            .map(|(plies, it)| it.depth.saturating_add(plies))
    }

    /// Writes the values into the table that this was made from. A move's reply becomes the best one in the book.
    pub fn store(&self, table: &mut MemoryBook) {
        for (node, entry) in self.nodes.iter().zip(table.entries_mut()) {
            for found in &mut entry.moves {
                if (found.value, found.depth) == (0, 0) && node.is_partly_searched() {
                    found.value = UNSEARCHED;
                }
                if let Some(edge) = node.edges.iter().find(|edge| edge.mv == found.mv)
                    && let Some(child) = edge.child
                {
                    (found.value, found.ponder) = (edge.value, self.nodes[child].best_edge().map(|reply| reply.mv));
                    found.depth = self.depth_behind(edge).unwrap_or(found.depth);
                }
            }
            entry.sort();
        }
    }

    /// The guide's moves from one searched position to another, where the book lacks them.
    pub fn missing_links(&self, guide: &Guide) -> Vec<(Board, u32, Move)> {
        let mut links = Vec::new();
        for Node { board, ply, edges, .. } in self.nodes.iter().filter(|node| node.is_searched) {
            let expected = guide.expected(board, *ply).into_iter().map(|found| found.mv);
            let moves = guide.played(board).iter().map(|&(mv, _)| mv).chain(expected);
            let is_missing = |&mv: &Move| {
                edges.iter().all(|edge| edge.mv != mv) && self.searched_node(board.key_after(mv)).is_some()
            };
            links.extend(moves.filter(is_missing).map(|mv| (*board, *ply, mv)));
        }
        links
    }

    /// The positions where the guide's games leave the book, those of the most games first.
    fn exits(&self, guide: &Guide) -> impl Iterator<Item = (Board, u32)> {
        let (mut exits, mut seen) = (Vec::new(), HashSet::new());
        for node in self.nodes.iter().filter(|node| node.is_searched) {
            let leaves = |&&(mv, _): &&(Move, u64)| self.searched_node(node.board.key_after(mv)).is_none();
            exits.extend(guide.played(&node.board).iter().filter(leaves).map(|&(mv, games)| (games, node, mv)));
        }
        exits.sort_by_key(|&(games, node, _)| (Reverse(games), node.ply));
        let boards = exits.into_iter().map(|(_, node, mv)| (node.board.after(mv), node.ply + 1));
        boards.filter(move |(board, _)| seen.insert(board.key()))
    }

    /// The moves to follow from a node, each with what it gives away.
    fn shortfalls(node: &Node, guide: &Guide) -> Vec<(Move, i64)> {
        let expected = guide.expected(&node.board, node.ply);
        if let Some(best) = expected.first() {
            return expected.iter().map(|it| (it.mv, i64::from(best.value) - i64::from(it.value))).collect();
        }
        let weight = if guide.side == Some(node.board.side_to_move()) { OWN_SHORTFALL_WEIGHT } else { 1 };
        let edges = node.edges.iter().filter(|edge| !is_mate(edge.value));
        edges.map(|edge| (edge.mv, weight * (i64::from(node.best()) - i64::from(edge.value)))).collect()
    }

    /// Up to `count` leaves to search, with their plies. Partly searched positions come first, then the others from games,
    /// the most played leading. Then come the guide's games, and then those with the lowest drop-out cost from a root.
    pub fn frontier(
        &self,
        roots: &[Position],
        guide: &Guide,
        count: usize,
        wanted: impl Fn(&Board, u32) -> bool,
    ) -> Vec<(Board, u32)> {
        let mut unsearched: Vec<&Node> = self.nodes.iter().filter(|node| !node.is_searched).collect();
        unsearched.retain(|node| wanted(&node.board, node.ply));
        unsearched.sort_by_key(|node| (!node.is_partly_searched(), Reverse(node.count), node.ply));
        let mut found: Vec<(Board, u32)> = unsearched.iter().take(count).map(|node| (node.board, node.ply)).collect();
        if found.is_empty() {
            found.extend(self.exits(guide).filter(|(board, ply)| wanted(board, *ply)).take(count));
        }
        if !found.is_empty() {
            return found;
        }

        // Dijkstra's algorithm. A step is a board, and the move from it unless it is a root.
        let mut steps: Vec<(&Board, Option<Move>, u32)> =
            roots.iter().map(|root| (root.board(), None, root.ply())).collect();
        let mut heap: BinaryHeap<_> = (0..steps.len()).map(|step| Reverse((0, step))).collect();
        let mut seen = HashSet::new();
        while found.len() < count
            && let Some(Reverse((cost, step))) = heap.pop()
        {
            let (before, mv, ply) = steps[step];
            let board = mv.map_or(*before, |mv| before.after(mv));
            if !(wanted(&board, ply) && seen.insert(board.key())) {
                continue;
            }
            let Some(node) = self.searched_node(board.key()).map(|index| &self.nodes[index]) else {
                found.push((board, ply));
                continue;
            };
            for (mv, shortfall) in Self::shortfalls(node, guide) {
                heap.push(Reverse((cost + PLY_COST + shortfall, steps.len())));
                steps.push((&node.board, Some(mv), ply + 1));
            }
        }
        found
    }
}
