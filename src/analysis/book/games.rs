//! A book's moves and counts from game records.

use std::path::Path;

use super::counted::{CountedGames, is_first_visit};
use crate::book::{BookMove, MemoryBook};
use crate::record::Record;

/// How many games played each move.
pub struct GameTally {
    all: MemoryBook,
    /// The same, less what the book has counted before.
    fresh: MemoryBook,
    counted: CountedGames,
    /// A book with no such list may have counted any of the games.
    lists_counted_games: bool,
}

impl GameTally {
    pub fn new(book: &MemoryBook) -> Self {
        let (counted, (all, fresh)) = (CountedGames::read(&book.header_comments), Default::default());
        Self { all, fresh, lists_counted_games: !counted.is_empty(), counted }
    }

    /// Counts the main line, up to and with ply number `plies`.
    ///
    /// `file` must be canonical. `is_alone` says that it holds no other game.
    pub fn add(&mut self, file: &Path, game: &Record, is_alone: bool, plies: u32) {
        let position = game.to_position();
        let (boards, moves) = (position.boards(), position.moves());
        let counted = self.counted.entry(file, game, &position, is_alone);
        for (index, ply) in (0..moves.len()).zip(position.ply() - moves.len() as u32..=plies) {
            for (book, count) in [(&mut self.all, &mut counted.in_this_run), (&mut self.fresh, &mut counted.in_any_run)]
            {
                if index >= *count && is_first_visit(&boards[..=index]) {
                    book.entry(&boards[index], ply).add(BookMove::new(moves[index]));
                }
                *count = (index + 1).max(*count);
            }
        }
    }

    /// Adds the moves that `least` games played, and raises the counts of the others by the games that are new.
    pub fn merge_into(&self, table: &mut MemoryBook, least: u64) {
        for (board, tallied) in self.all.boards() {
            let fresh =
                self.fresh.get(&board).filter(|_| self.lists_counted_games).map_or(&[][..], |entry| &entry.moves);
            for new in &tallied.moves {
                let is_known = table.get(&board).is_some_and(|entry| entry.moves.iter().any(|old| old.mv == new.mv));
                if !is_known && new.count < least {
                    continue;
                }
                let (entry, more) = (table.entry(&board, tallied.ply), fresh.iter().find(|it| it.mv == new.mv));
                match entry.moves.iter_mut().find(|old| old.mv == new.mv) {
                    Some(old) => old.count = old.count.saturating_add(more.map_or(0, |it| it.count)).max(new.count),
                    None => entry.moves.push(*new),
                }
            }
        }
        self.counted.write(&mut table.header_comments);
    }
}
