//! A principal variation, as a game follows it.
//!
//! Training leaves out evasions and exchanges, so a search of such a position would only choose the move. The last one
//! has usually done that already.

use std::collections::VecDeque;

use idaten::Move;
use idaten::unstable::{Board, is_decisive};

use crate::data::is_exchange;

pub struct Line {
    moves: VecDeque<Move>,
    /// For the side that makes the next move.
    value: i32,
}

impl Line {
    /// Keeps the best move, and those after it that had two plies of search or more.
    pub fn new(moves: &[Move], depth: u32, value: i32) -> Self {
        // A mate's score changes with each ply, and its search is short anyway.
        let length = if is_decisive(value) { 1 } else { moves.len().min(depth as usize).saturating_sub(1).max(1) };
        Self { moves: moves.iter().copied().take(length).collect(), value }
    }

    /// Whether its next move, which is due on `board`, is an evasion or a capture that loses nothing.
    pub fn is_forced(&self, board: &Board) -> bool {
        self.moves.front().is_some_and(|&mv| board.in_check() || is_exchange(board, mv, 0))
    }

    /// Takes the next move, with its value.
    pub fn next_move(&mut self) -> Option<(Move, i32)> {
        let next = (self.moves.pop_front()?, self.value);
        self.value = -self.value;
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use idaten::Position;
    use idaten::unstable::MATE;

    use super::*;

    /// The values of the moves that one search gives, after 7g7f and 3c3d.
    fn followed(moves: &str, depth: u32, value: i32) -> Vec<i32> {
        let parse = |moves: &str| Vec::from_iter(moves.split(' ').map(|mv| mv.parse::<Move>().unwrap()));
        let (mut position, mut values) = (Position::startpos(), Vec::new());
        parse("7g7f 3c3d").into_iter().for_each(|mv| position.make(mv).unwrap());
        let mut line = Line::new(&parse(moves), depth, value);
        while values.is_empty() || line.is_forced(position.board()) {
            let (mv, value) = line.next_move().unwrap();
            position.make(mv).unwrap();
            values.push(value);
        }
        values
    }

    #[test]
    fn a_game_follows_only_forced_moves_that_were_searched() {
        let (exchange, check) = ("8h2b+ 3a2b 7i8h 8c8d", "8h3c+ 5a6b 3c4c 8c8d 2g2f");
        assert_eq!(followed(exchange, 4, 50), [50, -50]);
        assert_eq!(followed(check, 9, 50), [50, -50, 50]);
        // A horse for a bishop is a loss.
        assert_eq!(followed("8h3c+ 5a6b 3c2b 3a2b 2g2f", 9, 50), [50, -50]);
        assert_eq!(followed(check, 3, 50), [50, -50]);
        assert_eq!(followed(check, 9, MATE - 9), [MATE - 9]);
        assert_eq!(followed("8h2b+ 3a2b", 9, 50), [50]);
        assert_eq!(followed("2g2f", 1, 50), [50]);
    }
}
