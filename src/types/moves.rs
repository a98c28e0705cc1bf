use std::{fmt, num::NonZeroU16, str::FromStr};

use super::{PieceKind, Square, text::quote};

/// A move or a drop. It parses and prints as in USI: `7g7f`, `8h2b+`, `P*5e`.
///
/// A `Move` is well formed, but only a position can tell whether it is legal.
// Bits 0-6: destination. Bits 7-13: origin, or 81 plus the kind dropped. Bit 14: promotion.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Move(NonZeroU16);

const _: () = assert!(size_of::<Option<Move>>() == 2);

/// Where the piece that moves comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A square of the board.
    Board(Square),
    /// The mover's hand.
    Hand(PieceKind),
}

impl Move {
    const PROMOTION: u16 = 1 << 14;
    /// The number of values of [`origin_index`](Self::origin_index).
    pub(crate) const ORIGINS: usize = 88;

    /// A move on the board, unless the two squares are the same.
    pub fn new(from: Square, to: Square, promote: bool) -> Option<Self> {
        Self::from_bits(Self::board_bits(from, promote) | to.index() as u16)
    }

    /// A drop, unless no hand can hold `kind`.
    pub fn drop(kind: PieceKind, to: Square) -> Option<Self> {
        Self::from_bits(Self::drop_bits(kind) | to.index() as u16)
    }

    /// Where the piece comes from.
    #[inline(always)]
    pub fn origin(self) -> Origin {
        let index = self.origin_index();
        match Square::from_index(index) {
            Some(square) => Origin::Board(square),
            None => Origin::Hand(PieceKind::from_index((index - Square::COUNT) as u8)),
        }
    }

    /// Where the piece lands.
    #[inline(always)]
    pub fn to(self) -> Square {
        // SAFETY: every constructor puts a square's index in these bits.
        unsafe { Square::from_index_unchecked(u32::from(self.bits()) & 127) }
    }

    /// Whether the piece promotes.
    #[inline(always)]
    pub fn is_promotion(self) -> bool {
        self.bits() & Self::PROMOTION != 0
    }

    /// Whether the piece comes from the hand.
    #[inline(always)]
    pub fn is_drop(self) -> bool {
        self.origin_index() >= Square::COUNT
    }

    /// The origin square's index, or 81 plus the kind dropped.
    #[inline(always)]
    pub(crate) fn origin_index(self) -> usize {
        let index = usize::from(self.bits() >> 7 & 127);
        // SAFETY: every constructor puts a square, or 81 plus one of seven kinds, in these bits.
        unsafe { std::hint::assert_unchecked(index < Self::ORIGINS) };
        index
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u16 {
        self.0.get()
    }

    /// Accepts any 16 bits, and refuses those that are not a well-formed move.
    #[inline(always)]
    pub(crate) fn from_bits(bits: u16) -> Option<Self> {
        let (to, origin) = (bits & 127, bits >> 7);
        // One bound for both kinds of origin, so that nothing branches on a promotion.
        let origins = if bits & Self::PROMOTION == 0 { Self::ORIGINS as u16 } else { 128 + 81 };
        if to < 81 && origin < origins && origin & 127 != to { NonZeroU16::new(bits).map(Self) } else { None }
    }

    /// A board move's bits, without the destination.
    #[inline(always)]
    pub(super) const fn board_bits(from: Square, promote: bool) -> u16 {
        ((from.index() as u16) << 7) | (Self::PROMOTION * promote as u16)
    }

    /// A drop's bits, without the destination.
    #[inline(always)]
    pub(super) const fn drop_bits(kind: PieceKind) -> u16 {
        ((Square::COUNT + kind.index()) as u16) << 7
    }
}

/// Text that is not a move in USI notation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a move in USI notation")]
pub struct ParseMoveError(String);

impl FromStr for Move {
    type Err = ParseMoveError;

    fn from_str(text: &str) -> Result<Self, ParseMoveError> {
        let parse = || match *text.as_bytes() {
            [kind, b'*', file, rank] => Self::drop(PieceKind::from_letter(kind.into())?, Square::from_usi(file, rank)?),
            [a, b, c, d] => Self::new(Square::from_usi(a, b)?, Square::from_usi(c, d)?, false),
            [a, b, c, d, b'+'] => Self::new(Square::from_usi(a, b)?, Square::from_usi(c, d)?, true),
            _ => None,
        };
        parse().ok_or_else(|| ParseMoveError(quote(text)))
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.origin() {
            Origin::Board(from) => write!(f, "{from}{}{}", self.to(), if self.is_promotion() { "+" } else { "" }),
            Origin::Hand(kind) => write!(f, "{}*{}", kind.letter(), self.to()),
        }
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_well_formed_move_round_trips_through_text() {
        let moves: Vec<Move> = (0..=u16::MAX).filter_map(Move::from_bits).collect();
        assert_eq!(moves.len(), 81 * 80 * 2 + 7 * 81);
        for mv in moves {
            assert_eq!(mv.to_string().parse(), Ok(mv));
        }
    }

    #[test]
    fn malformed_text_is_refused() {
        for text in ["", "7g7", "7g7g", "0a1a", "7g7j", "K*5e", "p*5e", "P*5e+", "7g7f=", "７六歩"] {
            assert!(text.parse::<Move>().is_err(), "{text}");
        }
    }
}
