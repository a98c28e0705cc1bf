//! Growing a book by drop-out expansion. It hands out searches, any number at a time, and takes in what they find.

use std::collections::{HashMap, HashSet};

use super::checksum;
use super::graph::Graph;
use super::guide::Guide;
use super::task::{Findings, Task};
use crate::board::{Board, Position};
use crate::book::{BookMove, MemoryBook};

pub struct BuildOptions {
    /// Where the tree starts.
    pub roots: Vec<Position>,
    /// How many searched positions the book is to have.
    pub positions: usize,
    /// The last ply to search.
    pub plies: u32,
    /// The moves to find in each position.
    pub width: u16,
    /// For each position.
    pub nodes: u64,
    pub guide: Guide,
}

pub struct Builder {
    table: MemoryBook,
    options: BuildOptions,
    searched: usize,
    /// The positions to search next, the most wanted last.
    queue: Vec<(Board, u32)>,
    /// The plies of the positions that have been handed out, by key.
    in_flight: HashMap<u64, u32>,
    /// Keys of positions where the game ends without a move.
    ended: HashSet<u64>,
}

impl Builder {
    pub fn new(table: MemoryBook, mut options: BuildOptions) -> Self {
        let graph = Graph::of(&table);
        let searched = graph.searched();
        // New moves in positions that were searched get their values, however full the book is.
        if options.positions > 0 {
            options.positions = options.positions.max(searched + graph.partly_searched(options.plies));
        }
        Self { table, options, searched, queue: Vec::new(), in_flight: HashMap::new(), ended: HashSet::new() }
    }

    pub fn searched(&self) -> usize {
        self.searched
    }

    /// How many searched positions the book is to have.
    pub fn goal(&self) -> usize {
        self.options.positions
    }

    pub fn has_values(&self) -> bool {
        self.table.boards().flat_map(|(_, entry)| &entry.moves).any(|found| found.depth > 0)
    }

    pub fn header_comments(&mut self) -> &mut Vec<String> {
        &mut self.table.header_comments
    }

    /// `None` if the plan is met, or if there is nothing to search until more findings come in.
    pub fn next_task(&mut self) -> Option<Task> {
        if self.searched + self.in_flight.len() >= self.options.positions {
            return None;
        }
        if self.queue.is_empty() {
            let (graph, BuildOptions { roots, guide, plies, .. }) = (self.graph(), &self.options);
            let wanted = |board: &Board, ply| {
                ply <= *plies && !self.ended.contains(&board.key()) && !self.in_flight.contains_key(&board.key())
            };
            // Selection is linear in the book's size, so it is amortised over a batch that grows with the book.
            self.queue = graph.frontier(roots, guide, 1 + self.searched / 16, wanted);
            self.queue.reverse();
        }
        let ((board, ply), BuildOptions { width, nodes, .. }) = (self.queue.pop()?, &self.options);
        self.in_flight.insert(board.key(), ply);
        let known =
            self.table.get(&board).into_iter().flat_map(|entry| &entry.moves).filter(|it| board.is_legal(it.mv));
        Some(Task {
            sfen: board.to_sfen(ply),
            known: known.map(|it| it.mv.to_string()).collect(),
            width: *width,
            nodes: *nodes,
        })
    }

    /// `None`, with nothing changed, unless they are legal moves for a task that is in flight.
    pub fn add(&mut self, Findings { sfen, moves }: &Findings) -> Option<()> {
        let (board, _) = Board::from_sfen(sfen).ok()?;
        let parse = |&(ref mv, ref reply, value, depth): &(String, Option<String>, i32, u16)| {
            let mv = mv.parse().ok().filter(|&mv| board.is_legal(mv) && depth > 0)?;
            Some(BookMove { ponder: reply.as_ref().and_then(|it| it.parse().ok()), value, depth, ..BookMove::new(mv) })
        };
        let found = moves.iter().map(parse).collect::<Option<Vec<_>>>()?;
        let ply = self.in_flight.remove(&board.key())?;
        if found.is_empty() {
            self.ended.insert(board.key());
            return Some(());
        }
        let entry = self.table.entry(&board, ply);
        // An earlier search here has weighed every move. A shallower one only values those that games have added, and
        // puts none of them first.
        let searched = || entry.moves.iter().filter(|old| old.depth > 0);
        let earlier = searched().map(|old| old.depth).min().zip(searched().map(|old| old.value).max());
        for new in found {
            let is_known = entry.moves.iter().any(|old| old.mv == new.mv);
            match earlier.filter(|&(depth, _)| new.depth < depth) {
                Some(_) if !is_known => {}
                Some((_, best)) => entry.add(BookMove { count: 0, value: new.value.min(best - 1), ..new }),
                None => entry.add(BookMove { count: u64::from(!is_known), ..new }),
            }
        }
        self.searched += 1;
        Some(())
    }

    /// The book so far, with each move's value backed up from the positions below it.
    pub fn table(&mut self) -> &MemoryBook {
        self.graph().store(&mut self.table);
        checksum::update(&mut self.table);
        &self.table
    }

    /// Backed up, after adding the guide's moves, whose values that gives them.
    fn graph(&mut self) -> Graph {
        let graph = Graph::of(&self.table);
        let links = graph.missing_links(&self.options.guide);
        for &(board, ply, mv) in &links {
            let entry = self.table.entry(&board, ply);
            entry.moves.retain(|old| old.mv != mv);
            entry.moves.push(BookMove { depth: 1, ..BookMove::new(mv) });
        }
        if links.is_empty() { graph } else { Graph::of(&self.table) }.backed_up()
    }
}
