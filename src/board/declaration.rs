//! Entering-king (nyugyoku) rules: declaration, and the try rule.

use std::{fmt, str::FromStr};

use super::{Board, Group};
use crate::attacks;
use crate::types::{Bitboard, Color, Hand, Move, PieceKind, Square, text::quote};

/// How a game with an entered king is decided. It parses and prints as the USI option's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnteringKingRule {
    /// `NoEnteringKing`: the game goes on.
    None,
    /// `CSARule24`: a declaration wins with 31 points, and draws with 24.
    Points24,
    /// `CSARule24H`: the same, with the pieces that are out of play counted for White.
    Points24Handicap,
    /// `CSARule27`: a declaration wins with 28 points for Black, or 27 for White.
    #[default]
    Points27,
    /// `CSARule27H`: the same, with the pieces that are out of play counted for White.
    Points27Handicap,
    /// `TryRule`: a king wins by moving to the square where the other one starts.
    Try,
}

impl EnteringKingRule {
    pub(crate) const NAMES: [&str; 6] =
        ["NoEnteringKing", "CSARule24", "CSARule24H", "CSARule27", "CSARule27H", "TryRule"];
    const ALL: [Self; 6] =
        [Self::None, Self::Points24, Self::Points24Handicap, Self::Points27, Self::Points27Handicap, Self::Try];
}

impl fmt::Display for EnteringKingRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

/// Text that names no [`EnteringKingRule`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not one of {names}", names = EnteringKingRule::NAMES.join(", "))]
pub struct ParseRuleError(String);

impl FromStr for EnteringKingRule {
    type Err = ParseRuleError;

    fn from_str(name: &str) -> Result<Self, ParseRuleError> {
        let found = Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        found.map(|index| Self::ALL[index]).ok_or_else(|| ParseRuleError(quote(name)))
    }
}

/// What would come of declaring now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declaration {
    Win,
    /// Only under the 24-point rules.
    Draw,
    /// The conditions do not hold, so the claim would lose.
    False,
}

/// The points of a whole set, kings apart.
const POINTS_IN_SET: u32 = 54;

fn hand_points(hand: Hand) -> u32 {
    let worth = |kind| if matches!(kind, PieceKind::Bishop | PieceKind::Rook) { 5 } else { 1 };
    hand.iter().map(|(kind, count)| worth(kind) * u32::from(count)).sum()
}

impl Board {
    /// For the side to move.
    #[inline(always)]
    pub fn declaration(&self, rule: EnteringKingRule) -> Declaration {
        match self.king(self.side) {
            Some(king) if Bitboard::promotion_zone(self.side).contains(king) => self.count_declaration(rule),
            _ => Declaration::False,
        }
    }

    #[cold]
    fn count_declaration(&self, rule: EnteringKingRule) -> Declaration {
        use EnteringKingRule::*;
        let us = self.side;
        let entered = self.colors[us] & Bitboard::promotion_zone(us);
        // Ten pieces and the king.
        if self.in_check() || entered.len() < 11 {
            return Declaration::False;
        }
        let mut points = self.points(entered) + hand_points(self.hands[us]);
        if us == Color::White && matches!(rule, Points24Handicap | Points27Handicap) {
            let in_play = self.points(self.occupied()) + self.hands.into_iter().map(hand_points).sum::<u32>();
            points += POINTS_IN_SET.saturating_sub(in_play);
        }
        match rule {
            Points27 | Points27Handicap if points >= [28, 27][us] => Declaration::Win,
            Points24 | Points24Handicap if points >= 31 => Declaration::Win,
            Points24 | Points24Handicap if points >= 24 => Declaration::Draw,
            _ => Declaration::False,
        }
    }

    fn points(&self, pieces: Bitboard) -> u32 {
        let majors = self.group(Group::Bishops) | self.group(Group::Rooks);
        let kings = self.group(Group::Hdk) & !majors;
        (pieces & !kings).len() + 4 * (pieces & majors).len()
    }

    /// The square that wins for `color`'s king under the try rule.
    pub(super) fn try_square(color: Color) -> Square {
        const { Square::new(5, 1).unwrap() }.relative_to(color)
    }

    /// The move that wins at once under the try rule, if there is one.
    pub fn winning_try(&self) -> Option<Move> {
        let goal = Self::try_square(self.side);
        let king = self.king(self.side).filter(|&king| attacks::king(king).contains(goal))?;
        Move::new(king, goal, false).filter(|&mv| self.is_legal(mv))
    }
}
