use super::PieceKind;

/// The pieces that a player holds.
///
/// The counts are packed with a clear guard bit above each, so that two hands compare in one subtraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hand(u32);

// Kinds that no hand holds have an empty mask.
const SHIFTS: [u8; PieceKind::COUNT] = [0, 8, 12, 16, 20, 24, 28, 0, 0, 0, 0, 0, 0, 0];
const MASKS: [u8; PieceKind::COUNT] = [31, 7, 7, 7, 7, 7, 7, 0, 0, 0, 0, 0, 0, 0];
const GUARDS: u32 = 0x8888_8820;

impl Hand {
    pub const EMPTY: Self = Self(0);
    /// More of every kind than a position can have, with room for one more.
    pub(crate) const FULL: Self = Self(0x6666_661E);

    #[inline(always)]
    pub fn count(self, kind: PieceKind) -> u8 {
        (self.0 >> SHIFTS[kind]) as u8 & MASKS[kind]
    }

    #[inline(always)]
    pub fn has(self, kind: PieceKind) -> bool {
        self.count(kind) != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many pieces it holds, pawns apart.
    #[inline(always)]
    pub(crate) fn piece_count(self) -> u32 {
        let pairs = (self.0 >> 8 & 0x0F_0F0F) + (self.0 >> 12 & 0x0F_0F0F);
        pairs.wrapping_mul(0x0101_0101) >> 24
    }

    /// A bit for each kind that it holds, from the lance up.
    #[inline(always)]
    pub(crate) fn piece_kinds(self) -> usize {
        let guards = (self.0 + 0x7777_7700) >> 11 & 0x11_1111;
        let pairs = (guards | guards >> 3) & 0x03_0303;
        (pairs.wrapping_mul(0x1041) >> 12 & 63) as usize
    }

    /// The kinds that it holds.
    #[inline(always)]
    pub(crate) fn kinds(self) -> impl Iterator<Item = PieceKind> {
        // The most that a field holds, added to it, carries into the guard of each count above zero.
        let mut guards = ((self.0 + 0x7777_771F) & GUARDS) >> 4;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let kind = (guards != 0).then(|| PieceKind::ALL[guards.trailing_zeros() as usize / 4]);
                guards &= guards.wrapping_sub(1);
                kind
            },
        )
    }

    /// Hand dominance: whether this holds at least as many of every kind as `other`.
    #[inline(always)]
    pub fn dominates(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0) & GUARDS == 0
    }

    /// The kinds held and their counts, in the order of [`PieceKind::IN_HAND`].
    pub fn iter(self) -> impl Iterator<Item = (PieceKind, u8)> {
        PieceKind::IN_HAND.into_iter().map(move |kind| (kind, self.count(kind))).filter(|&(_, count)| count > 0)
    }

    #[inline(always)]
    pub fn add(&mut self, kind: PieceKind) {
        debug_assert!(self.count(kind) < MASKS[kind]);
        self.0 += 1 << SHIFTS[kind];
    }

    #[inline(always)]
    pub fn remove(&mut self, kind: PieceKind) {
        debug_assert!(self.has(kind));
        self.0 -= 1 << SHIFTS[kind];
    }

    /// This hand with `count` pieces of `kind`, however many it had.
    #[inline(always)]
    pub(crate) fn with(self, kind: PieceKind, count: u8) -> Self {
        debug_assert!(count <= MASKS[kind]);
        Self(self.0 & !(u32::from(MASKS[kind]) << SHIFTS[kind]) | u32::from(count) << SHIFTS[kind])
    }

    /// Both hands of one position together.
    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    /// The smaller count of each kind.
    #[inline(always)]
    pub(crate) fn intersection(self, other: Self) -> Self {
        let guards = ((self.0 | GUARDS) - other.0) & GUARDS;
        // Each guard that survived becomes a mask of the count below it. The pawns' count is the wide one.
        let not_fewer = guards - ((guards & !0xFF) >> 3 | (guards & 0xFF) >> 5);
        Self(other.0 & not_fewer | self.0 & !not_fewer)
    }

    /// The larger count of each kind.
    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 ^ other.0 ^ self.intersection(other).0)
    }

    /// The inverse of [`bits`](Self::bits).
    #[inline(always)]
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// A number that only this hand has.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hand(kinds: &[PieceKind]) -> Hand {
        let mut hand = Hand::EMPTY;
        kinds.iter().for_each(|&kind| hand.add(kind));
        hand
    }

    #[test]
    fn union_and_intersection_go_kind_by_kind() {
        let mut random = crate::types::Random::new(1);
        let mut draw = || {
            let fill = |hand: Hand, kind| hand.with(kind, random.below(usize::from(MASKS[kind]) + 1) as u8);
            PieceKind::IN_HAND.into_iter().fold(Hand::FULL, fill)
        };
        for (a, b) in (0..1000).map(|_| (draw(), draw())) {
            for kind in PieceKind::IN_HAND {
                assert_eq!(a.union(b).count(kind), a.count(kind).max(b.count(kind)));
                assert_eq!(a.intersection(b).count(kind), a.count(kind).min(b.count(kind)));
            }
        }
    }

    #[test]
    fn each_kind_but_the_pawn_has_its_bit() {
        for kinds in 0..128 {
            for count in [1, 4] {
                let held = PieceKind::IN_HAND.into_iter().filter(|kind| kinds >> kind.index() & 1 == 1);
                assert_eq!(held.fold(Hand::EMPTY, |hand, kind| hand.with(kind, count)).piece_kinds(), kinds >> 1);
            }
        }
    }

    #[test]
    fn pieces_are_counted_without_the_pawns() {
        assert_eq!(
            [hand(&PieceKind::IN_HAND), hand(&[PieceKind::Pawn; 18]), Hand::FULL].map(Hand::piece_count),
            [6, 0, 36]
        );
    }

    #[test]
    fn a_hand_dominates_another_only_kind_by_kind() {
        for a in PieceKind::IN_HAND {
            for b in PieceKind::IN_HAND {
                assert!(hand(&[a, b]).dominates(hand(&[b])));
                assert!(!hand(&[b]).dominates(hand(&[a, b])));
                assert_eq!(hand(&[a; 4]).dominates(hand(&[b])), a == b);
            }
        }
        assert!(!hand(&[PieceKind::Lance]).dominates(hand(&[PieceKind::Pawn; 18])));
    }
}
