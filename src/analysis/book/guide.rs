//! What steers a book's growth besides its own values: a side, an opponent's book, and games.

use std::collections::HashMap;

use crate::board::{Board, Position};
use crate::book::{Book, BookMove, Matching};
use crate::types::{Color, Move};

#[derive(Default)]
pub struct Guide {
    /// The side that the book is for. `None` for both.
    pub side: Option<Color>,
    /// The other side's book.
    pub against: Option<Book>,
    /// How many games played each move, by the position's key.
    played: HashMap<u64, Vec<(Move, u64)>>,
}

impl Guide {
    /// Has the book grow along a game, up to and with ply number `plies`.
    pub fn follow(&mut self, game: &Position, plies: u32) {
        let (boards, moves) = (game.boards(), game.moves());
        for (index, _) in (0..moves.len()).zip(game.ply() - moves.len() as u32..plies) {
            let played = self.played.entry(boards[index].key()).or_default();
            match played.iter_mut().find(|(mv, _)| *mv == moves[index]) {
                Some((_, games)) => *games += u64::from(!boards[..index].contains(&boards[index])),
                None => played.push((moves[index], 1)),
            }
        }
    }

    pub(super) fn played(&self, board: &Board) -> &[(Move, u64)] {
        self.played.get(&board.key()).map_or(&[], Vec::as_slice)
    }

    /// What the opponent's book plays here, best first.
    pub(super) fn expected(&self, board: &Board, ply: u32) -> Vec<BookMove> {
        let book = self.against.as_ref().filter(|_| self.side != Some(board.side_to_move()));
        book.and_then(|book| book.moves(board, ply, Matching::default()).ok()).unwrap_or_default()
    }
}
