//! A book's moves and counts from game records.

use crate::book::{BookMove, Table};
use crate::record::Record;

/// How many games played each move.
#[derive(Default)]
pub struct GameTally(Table);

impl GameTally {
    /// Counts the main line, up to and with ply number `plies`.
    pub fn add(&mut self, game: &Record, plies: u32) {
        let position = game.to_position();
        let (boards, moves) = (position.boards(), position.moves());
        let first_ply = position.ply() - moves.len() as u32;
        for (index, ply) in (0..moves.len()).zip(first_ply..=plies) {
            // A game that goes round in circles has still chosen only once.
            if !boards[..index].contains(&boards[index]) {
                self.0.entry(&boards[index], ply).add(BookMove::new(moves[index]));
            }
        }
    }

    /// Adds the moves that `least` games played. A count is raised, not added to, so that a rerun changes nothing.
    pub fn merge_into(&self, table: &mut Table, least: u64) {
        for (board, tallied) in self.0.boards() {
            for new in tallied.moves.iter().filter(|new| new.count >= least) {
                let entry = table.entry(&board, tallied.ply);
                match entry.moves.iter_mut().find(|old| old.mv == new.mv) {
                    Some(old) => old.count = old.count.max(new.count),
                    None => entry.moves.push(*new),
                }
            }
        }
    }
}
