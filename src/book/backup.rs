//! Backing up a whole book's values by minimax. The book stays on disk, and memory holds only its graph.

use std::io;

use super::entry::{BookMove, Entry, Stream, UNSEARCHED};
use super::flip::{flip, flip_board};
use super::format::{Entries, Format};
use super::minimax::{Graph, Link, Node, Verdict};
use super::sort::SortedBook;
use crate::board::Board;
use crate::sys::cpu::prefetch;
use crate::types::score::MATE;
use crate::types::{Color, Move};

#[derive(Clone, Copy)]
struct Traits {
    side_to_move: Color,
    /// Whether it holds more than the moves of games. If not, it neither gives nor takes a value.
    has_values: bool,
}

/// Finds positions by their keys with White to move, so that a position and its colour-swapped twin meet.
struct Index {
    keys: Vec<u64>,
    /// Open addressing. A slot is the low half of a key, above its position's number plus one.
    slots: Vec<u64>,
}

impl Index {
    fn new(keys: Vec<u64>) -> Self {
        let mut index = Self { slots: vec![0; 2 * keys.len() + 1], keys };
        for number in 0..index.keys.len() {
            let key = index.keys[number];
            let free = index.probe(key).find(|&at| index.slots[at] == 0).expect("half of the slots are free");
            index.slots[free] = key << 32 | (number as u64 + 1);
        }
        index
    }

    fn home(&self, key: u64) -> usize {
        ((u128::from(key.wrapping_mul(0x9E37_79B9_7F4A_7C15)) * self.slots.len() as u128) >> 64) as usize
    }

    fn probe(&self, key: u64) -> impl Iterator<Item = usize> + use<> {
        (self.home(key)..self.slots.len()).chain(0..)
    }

    fn find(&self, key: u64) -> impl Iterator<Item = u32> {
        let slots = self.probe(key).map(|at| self.slots[at]).take_while(|&slot| slot != 0);
        let numbers = slots.filter(move |&slot| slot >> 32 == key & 0xffff_ffff).map(|slot| slot as u32 - 1);
        numbers.filter(move |&number| self.keys[number as usize] == key)
    }
}

/// A book in which each move that leads to another of its positions has that one's value. Such moves are added if need be.
pub struct BackedUp {
    book: SortedBook,
    traits: Vec<Traits>,
    graph: Graph,
    verdicts: Vec<Verdict>,
}

impl BackedUp {
    pub fn new(book: SortedBook) -> io::Result<Self> {
        let boards =
            || book.sorted(book.format).map(|keyed| keyed.map(|(key, entry)| (book.format.board(&key), entry)));
        let (mut keys, mut traits, mut graph) = (Vec::new(), Vec::new(), Graph::default());
        for keyed in boards() {
            let (board, Entry { moves, .. }) = keyed?;
            let side_to_move = board.side_to_move();
            keys.push(if side_to_move == Color::White { board.key() } else { flip_board(&board).key() });
            traits.push(Traits {
                side_to_move,
                has_values: moves.iter().any(|it| it.has_value() && board.is_legal(it.mv)),
            });
        }
        let too_large = |_| io::Error::other("it has more than 4 billion positions, or moves between them");
        u32::try_from(keys.len() + 1).map_err(too_large)?;
        let index = Index::new(keys);
        graph.nodes.reserve_exact(traits.len());
        graph.link_ends.reserve_exact(traits.len());
        for (keyed, own) in boards().zip(&traits) {
            let ((board, mut entry), first) = (keyed?, graph.links.len());
            mark_moves_of_games(&mut entry);
            if own.has_values {
                add_links(&board, &index, &traits, &mut graph.links);
            }
            let is_leaf = |it: &&BookMove| {
                !it.is_unsearched() && board.is_legal(it.mv) && graph.links[first..].iter().all(|link| link.mv != it.mv)
            };
            let verdict = |it: &BookMove| Verdict { value: it.value.clamp(-MATE, MATE) as i16, depth: it.depth };
            let leaf = entry.moves.iter().filter(is_leaf).map(|it| (it.mv, verdict(it))).max_by_key(|it| it.1.rank());
            graph.nodes.push(Node { leaf, is_in_check: board.in_check() });
            graph.link_ends.push(u32::try_from(graph.links.len()).map_err(too_large)?);
        }
        drop(index);
        Ok(Self { verdicts: graph.solve(), book, traits, graph })
    }

    fn verdict(&self, link: &Link) -> Verdict {
        self.verdicts[link.child as usize].for_parent()
    }

    fn best(&self, node: u32) -> Option<(Move, Verdict)> {
        let links = self.graph.links(node).iter().map(|link| (link.mv, self.verdict(link)));
        links.chain(self.graph.nodes[node as usize].leaf).max_by_key(|it| it.1.rank())
    }

    fn update(&self, node: u32, entry: &mut Entry) {
        let Some((_, best)) = self.best(node) else { return };
        mark_moves_of_games(entry);
        for link in self.graph.links(node) {
            let (Verdict { value, depth }, child) = (self.verdict(link), link.child as usize);
            // An engine that took such a move for as good as the best could repeat a won game, or lose by perpetual check.
            let may_circle =
                value == best.value && depth > best.depth && (value > 0 || self.graph.nodes[child].is_in_check);
            let is_twin = self.traits[child].side_to_move == self.traits[node as usize].side_to_move;
            let ponder = self.best(link.child).map(|(reply, _)| if is_twin { flip(reply) } else { reply });
            let new =
                BookMove { ponder, value: i32::from(value) - i32::from(may_circle), depth, ..BookMove::new(link.mv) };
            match entry.moves.iter_mut().find(|old| old.mv == link.mv) {
                Some(old) => *old = BookMove { count: old.count, ..new },
                None => entry.moves.push(new),
            }
        }
        entry.sort();
    }
}

/// Beside moves with depths, a bare 0 is a move from a game, which must not pass for a draw.
fn mark_moves_of_games(entry: &mut Entry) {
    if entry.moves.iter().any(|it| it.depth > 0) {
        entry.moves.iter_mut().filter(|it| (it.value, it.depth) == (0, 0)).for_each(|it| it.value = UNSEARCHED);
    }
}

fn add_links(board: &Board, index: &Index, traits: &[Traits], links: &mut Vec<Link>) {
    let us = board.side_to_move();
    let as_black = if us == Color::Black { *board } else { flip_board(board) };
    let children = Vec::from_iter(as_black.legal_moves().iter().map(|&mv| (mv, as_black.key_after(mv))));
    children.iter().for_each(|&(_, key)| prefetch(&index.slots[index.home(key)]));
    for (mv, key) in children {
        let found = index.find(key).filter(|&child| traits[child as usize].has_values);
        // As in play, the position itself comes before its twin.
        let Some(child) = found.min_by_key(|&child| traits[child as usize].side_to_move == us) else { continue };
        links.push(Link { mv: if us == Color::Black { mv } else { flip(mv) }, child });
    }
}

impl Entries for BackedUp {
    fn header_comments(&self) -> &[String] {
        self.book.header_comments()
    }

    fn sorted(&self, format: Format) -> Stream<'_> {
        Box::new((0..).zip(self.book.sorted(format)).map(|(node, keyed)| {
            let (key, mut entry) = keyed?;
            self.update(node, &mut entry);
            Ok((key, entry))
        }))
    }

    fn left_out(&self, format: Format) -> usize {
        self.book.left_out(format)
    }
}
