//! How a game ends.

use std::fmt;

use super::{Board, EnteringKingRule, Position};
use crate::messages::{Language, Message, message};
use crate::types::Color;

/// The rules that vary between events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    pub entering_king: EnteringKingRule,
    /// The game is drawn once the ply of this number has been played, unless that ply won.
    pub max_plies: Option<u32>,
}

/// Why a game stopped. [`Position::outcome`] finds the first five, and the rest come from players and records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Mate: the side to move has no legal move, in check or not.
    NoLegalMove,
    /// The fourth occurrence of a position.
    Repetition,
    /// The same, where one side checked with every move since the first. Records hold it as a [`Foul`](Self::Foul).
    PerpetualCheck,
    /// A king reached its goal under the try rule.
    Try,
    MoveLimit,
    Resignation,
    Time,
    /// An illegal move, a false declaration or any other breach.
    Foul,
    /// The entering-king declaration.
    Declaration,
    /// The loser did not play.
    Forfeit,
    /// The loser's connection was lost.
    Disconnection,
    /// A referee or a match runner decided the result.
    Adjudication,
    /// Jishogi: both kings entered.
    Impasse,
    /// A draw of no stated kind.
    Draw,
    Interrupted,
    /// Adjourned with a sealed move.
    Sealed,
    /// A mate problem has no solution.
    NoMate,
    Takeback,
    Error,
}

/// The result of a finished game. It prints as in `Black wins by resignation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// `None` for a draw, and for a game with no result.
    pub winner: Option<Color>,
    pub ending: Ending,
}

impl Outcome {
    /// `winner` is `None` for a draw, and for a game with no result.
    pub fn new(ending: Ending, winner: Option<Color>) -> Self {
        Self { winner, ending }
    }

    /// What a file means by naming only the reason, when it is `turn`'s move.
    pub(crate) fn implied(ending: Ending, turn: Color) -> Self {
        let winner = match ending {
            Ending::Resignation
            | Ending::NoLegalMove
            | Ending::Time
            | Ending::Foul
            | Ending::Try
            | Ending::Forfeit
            | Ending::Disconnection => Some(!turn),
            Ending::Declaration => Some(turn),
            _ => None,
        };
        Self { ending, winner }
    }
}

impl Ending {
    /// The inverse of [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        use Ending::*;
        #[rustfmt::skip]
        let all = [
            NoLegalMove, Repetition, PerpetualCheck, Try, MoveLimit, Resignation, Time, Foul, Declaration, Forfeit,
            Disconnection, Adjudication, Impasse, Draw, Interrupted, Sealed, NoMate, Takeback, Error,
        ];
        all.into_iter().find(|ending| ending.name() == name)
    }

    /// In lower case with hyphens, as in `perpetual-check`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoLegalMove => "mate",
            Self::Repetition => "repetition",
            Self::PerpetualCheck => "perpetual-check",
            Self::Try => "try",
            Self::MoveLimit => "move-limit",
            Self::Resignation => "resignation",
            Self::Time => "time",
            Self::Foul => "foul",
            Self::Declaration => "declaration",
            Self::Forfeit => "forfeit",
            Self::Disconnection => "disconnection",
            Self::Adjudication => "adjudication",
            Self::Impasse => "impasse",
            Self::Draw => "draw",
            Self::Interrupted => "interrupted",
            Self::Sealed => "sealed",
            Self::NoMate => "no-mate",
            Self::Takeback => "takeback",
            Self::Error => "error",
        }
    }
}

impl Outcome {
    /// Whether it is a draw, and neither a win nor a game with no result.
    pub fn is_draw(self) -> bool {
        use Ending::*;
        self.winner.is_none() && !matches!(self.ending, Interrupted | Sealed | NoMate | Takeback | Error)
    }

    /// As it prints, in Japanese.
    pub fn to_japanese(self) -> String {
        Language::Japanese.say(self)
    }
}

impl From<Outcome> for Message {
    fn from(outcome: Outcome) -> Self {
        let message = match outcome.winner {
            Some(winner) => message!("outcome-win").with("winner", winner),
            None if outcome.ending == Ending::Draw => message!("outcome-plain-draw"),
            None if outcome.is_draw() => message!("outcome-draw"),
            None => message!("outcome-none"),
        };
        message.with("how", Self::new(format!("ending-{}", outcome.ending.name())))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::from(*self).fmt(f)
    }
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
