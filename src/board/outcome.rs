//! How a game ends by the rules alone.

use super::{Board, EnteringKingRule, Position};
use crate::types::Color;

/// The rules that vary between events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    pub entering_king: EnteringKingRule,
    /// The game is drawn once the ply of this number has been played, unless that ply won.
    pub max_plies: Option<u32>,
}

/// The rule that ended a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The side to move has no legal move, in check or not.
    NoLegalMove,
    /// The fourth occurrence of a position.
    Repetition,
    /// The same, where one side checked with every move since the first.
    PerpetualCheck,
    /// A king reached its goal under the try rule.
    Try,
    MoveLimit,
}

/// The result of a finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// `None` for a draw.
    pub winner: Option<Color>,
    pub ending: Ending,
}

impl Position {
    /// The result, if the rules end the game here. A declaration is a player's choice, so it is not one.
    pub fn outcome(&self, rules: Rules) -> Option<Outcome> {
        let board = self.board();
        let last_mover = !board.side_to_move();
        let ends = |winner, ending| Some(Outcome { winner, ending });
        let goal = Board::try_square(last_mover);
        if rules.entering_king == EnteringKingRule::Try
            && board.king(last_mover) == Some(goal)
            && self.moves().last().is_some_and(|mv| mv.to() == goal)
        {
            return ends(Some(last_mover), Ending::Try);
        }
        if board.legal_moves().is_empty() {
            return ends(Some(last_mover), Ending::NoLegalMove);
        }
        if let Some(cycle) = self.since_first_of_four() {
            // A side checked throughout if the other was in check on each of its turns.
            let always_in_check = |color| cycle.iter().filter(|b| b.side_to_move() == color).all(Board::in_check);
            return match [!last_mover, last_mover].into_iter().find(|&color| always_in_check(color)) {
                Some(victim) => ends(Some(victim), Ending::PerpetualCheck),
                None => ends(None, Ending::Repetition),
            };
        }
        if rules.max_plies.is_some_and(|limit| self.ply() > limit) { ends(None, Ending::MoveLimit) } else { None }
    }

    /// If the current board has stood four times: the boards after the first of those.
    fn since_first_of_four(&self) -> Option<&[Board]> {
        let (boards, current) = (self.boards(), self.board());
        let same = |board: &&Board| board.key() == current.key() && *board == current;
        let (first, _) = boards.iter().enumerate().rev().step_by(2).filter(|(_, board)| same(board)).nth(3)?;
        Some(&boards[first + 1..])
    }
}
