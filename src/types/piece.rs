use std::{fmt, hint::assert_unchecked, num::NonZeroU8};

use super::Color;

/// A kind of piece, promoted or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// As wide as a `Square`, so that an `Origin` is a pair of registers.
#[repr(u32)]
pub enum PieceKind {
    Pawn,
    Lance,
    Knight,
    Silver,
    Bishop,
    Rook,
    Gold,
    King,
    // Each promoted kind stands eight after its unpromoted one.
    PromotedPawn,
    PromotedLance,
    PromotedKnight,
    PromotedSilver,
    Horse,
    Dragon,
}

use PieceKind::*;

impl PieceKind {
    pub(crate) const COUNT: usize = 14;

    /// Every kind.
    #[rustfmt::skip]
    pub const ALL: [Self; 14] = [
        Pawn, Lance, Knight, Silver, Bishop, Rook, Gold, King,
        PromotedPawn, PromotedLance, PromotedKnight, PromotedSilver, Horse, Dragon,
    ];

    /// The kinds that a hand can hold, in the order that SFEN and diagrams list them.
    pub const IN_HAND: [Self; 7] = [Rook, Bishop, Gold, Silver, Knight, Lance, Pawn];

    /// The promoted form, if this kind can promote.
    #[inline(always)]
    pub const fn promoted(self) -> Option<Self> {
        if self.index() < Gold.index() { Some(Self::from_index(self as u8 + 8)) } else { None }
    }

    /// The kind that this becomes when it is captured.
    #[inline(always)]
    pub const fn unpromoted(self) -> Self {
        Self::from_index(self as u8 & 7)
    }

    /// Whether this is the promoted side of a piece.
    #[inline(always)]
    pub const fn is_promoted(self) -> bool {
        self.index() > King.index()
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self as usize
    }

    #[inline(always)]
    pub(crate) const fn from_index(index: u8) -> Self {
        assert!((index as usize) < Self::COUNT);
        // SAFETY: the discriminants are exactly the numbers below `COUNT`.
        unsafe { std::mem::transmute(index as u32) }
    }

    /// How many pieces of this kind, promoted or not, a shogi set has.
    pub(crate) const fn in_set(self) -> u8 {
        const COUNTS: [u8; 8] = [18, 4, 4, 4, 2, 2, 4, 2];
        COUNTS[self.unpromoted().index()]
    }

    /// The upper-case USI letter of the unpromoted kind.
    pub(crate) fn letter(self) -> char {
        char::from(b"PLNSBRGK"[self.unpromoted().index()])
    }

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.letter() == letter)
    }

    /// The single character that board diagrams use.
    pub(crate) fn kanji(self) -> char {
        ['歩', '香', '桂', '銀', '角', '飛', '金', '玉', 'と', '杏', '圭', '全', '馬', '龍'][self]
    }
}

indexes_arrays!(PieceKind, PieceKind::COUNT);

impl fmt::Display for PieceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = ["pawn", "lance", "knight", "silver", "bishop", "rook", "gold", "king"][self.unpromoted().index()];
        write!(f, "{}{name}", if self.is_promoted() { "promoted " } else { "" })
    }
}

/// A kind of piece and its owner. It prints as in SFEN: `+R`, `p`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Piece(NonZeroU8);

const _: () = assert!(size_of::<Option<Piece>>() == 1);

impl Piece {
    pub(crate) const COUNT: usize = 2 * PieceKind::COUNT;

    /// A piece of this owner and kind.
    #[inline(always)]
    pub const fn new(color: Color, kind: PieceKind) -> Self {
        Self(NonZeroU8::new(2 * kind as u8 + color as u8 + 2).unwrap())
    }

    /// Its owner.
    #[inline(always)]
    pub const fn color(self) -> Color {
        if self.0.get() & 1 == 0 { Color::Black } else { Color::White }
    }

    /// Its kind.
    #[inline(always)]
    pub const fn kind(self) -> PieceKind {
        PieceKind::from_index((self.index() / 2) as u8)
    }

    /// Twice the kind, plus the colour.
    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        let index = (self.0.get() as usize).wrapping_sub(2);
        // SAFETY: `new` stores such an index plus two, and the other methods keep that so.
        unsafe { assert_unchecked(index < Self::COUNT) };
        index
    }

    #[inline(always)]
    pub(crate) const fn of_other_color(self) -> Self {
        Self::new(if self.0.get() & 1 == 0 { Color::White } else { Color::Black }, self.kind())
    }

    /// The piece, promoted if `promote` is set and it can be.
    #[inline(always)]
    pub(crate) const fn promoted_if(self, promote: bool) -> Self {
        match NonZeroU8::new(self.index() as u8 + 2 + 16 * promote as u8) {
            Some(promoted) if promoted.get() < Self::COUNT as u8 + 2 => Self(promoted),
            _ => self,
        }
    }

    #[inline(always)]
    pub(crate) fn made_white_if(self, is_white: bool) -> Self {
        Self(self.0 | u8::from(is_white))
    }
}

indexes_arrays!(Piece, Piece::COUNT);

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = self.kind().letter();
        let letter = if self.color() == Color::Black { letter } else { letter.to_ascii_lowercase() };
        write!(f, "{}{letter}", if self.kind().is_promoted() { "+" } else { "" })
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
