//! How a recorded game ended.

use crate::board::{Ending, Outcome};
use crate::types::Color;

/// Why a game stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Resignation,
    /// The loser has no legal move.
    Mate,
    Time,
    /// An illegal move, perpetual check, a false declaration or any other breach.
    Foul,
    /// The entering-king declaration.
    Declaration,
    /// The try rule.
    Try,
    /// The loser did not play.
    Forfeit,
    /// A referee or a match runner decided the result.
    Adjudication,
    Repetition,
    /// Both kings entered.
    Impasse,
    MoveLimit,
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

/// The end of a game or of a variation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct End {
    pub reason: Reason,
    /// `None` for a draw, and for a game with no result.
    pub winner: Option<Color>,
}

impl End {
    /// What a file means by naming only the reason, when it is `turn`'s move.
    pub fn implied(reason: Reason, turn: Color) -> Self {
        let winner = match reason {
            Reason::Resignation | Reason::Mate | Reason::Time | Reason::Foul | Reason::Try | Reason::Forfeit => {
                Some(!turn)
            }
            Reason::Declaration => Some(turn),
            _ => None,
        };
        Self { reason, winner }
    }
}

impl From<Outcome> for End {
    fn from(outcome: Outcome) -> Self {
        let reason = match outcome.ending {
            Ending::NoLegalMove => Reason::Mate,
            Ending::Repetition => Reason::Repetition,
            Ending::PerpetualCheck => Reason::Foul,
            Ending::Try => Reason::Try,
            Ending::MoveLimit => Reason::MoveLimit,
        };
        Self { reason, winner: outcome.winner }
    }
}
