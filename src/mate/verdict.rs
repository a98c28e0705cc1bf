//! What a solve has found.

use super::finding::ProblemCheck;
use crate::messages::{Message, message};
use crate::types::Move;

/// What is known about a mate problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MateVerdict {
    /// The attacker mates by checks alone, whatever the defence.
    #[non_exhaustive]
    Mate {
        /// One line of the mate. Its length is even if the defender moves first.
        moves: Vec<Move>,
        /// No defence holds out for more plies than this. The line may be shorter, unless it `is_shortest`.
        within: u32,
        /// Whether that is proved to be the shortest mate against the longest defence.
        is_shortest: bool,
    },
    /// It is proved that there is no such mate.
    NoMate,
    /// Neither is proved.
    Undecided,
}

/// It prints as the words after `checkmate` in USI.
impl std::fmt::Display for MateVerdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Mate { moves, .. } => f.write_str(&moves.iter().map(Move::to_string).collect::<Vec<_>>().join(" ")),
            Self::NoMate => f.write_str("nomate"),
            Self::Undecided => f.write_str("timeout"),
        }
    }
}

impl From<&MateVerdict> for Message {
    fn from(verdict: &MateVerdict) -> Self {
        match verdict {
            MateVerdict::Mate { within, is_shortest: true, .. } => message!("mate-exact", plies = within),
            MateVerdict::Mate { within, .. } => message!("mate-within", plies = within),
            MateVerdict::NoMate => message!("mate-none"),
            MateVerdict::Undecided => message!("mate-undecided"),
        }
    }
}

impl MateVerdict {
    pub(super) fn mate(moves: Vec<Move>, plies: u16, is_shortest: bool) -> Self {
        Self::Mate { within: u32::from(plies).max(moves.len() as u32), moves, is_shortest }
    }
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub verdict: MateVerdict,
    /// The mates by other first moves, shortest first.
    pub others: Vec<MateVerdict>,
    pub check: Option<ProblemCheck>,
}

impl Solution {
    pub const UNDECIDED: Self = Self { verdict: MateVerdict::Undecided, others: Vec::new(), check: None };
}
