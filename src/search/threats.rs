//! Threats: the squares that each side attacks. The main history is split by them, as they say much about a quiet move.

use crate::board::{Board, CheckSquares};
use crate::simd::Simd;
use crate::types::{Bitboard, Color, Move, Origin};

/// Which of a move's squares are attacked. It picks one of the main history's tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ThreatBucket(u8);

impl ThreatBucket {
    pub const COUNT: usize = 8;
    pub const SAFE: Self = Self(0);
    const TO_THREATENED: u8 = 1;
    /// The origin is attacked. A drop has no origin, so there it means that the destination is defended.
    const FROM_THREATENED: u8 = 2;
    /// Evasions have a table of their own.
    pub const EVASION: Self = Self(4);

    /// For a single move, which does not repay the cost of [`Threats`].
    #[inline(always)]
    pub fn of(simd: impl Simd, board: &Board, mv: Move) -> Self {
        if board.in_check() {
            return Self::EVASION;
        }
        simd.run(
            #[inline(always)]
            move || {
                let (us, occupied) = (board.side_to_move(), board.occupied());
                let (side, square) = if let Origin::Board(from) = mv.origin() { (!us, from) } else { (us, mv.to()) };
                let from = board.attackers(side, square, occupied).any();
                Self::SAFE.with(from, board.attackers(!us, mv.to(), occupied).any())
            },
        )
    }

    /// Out of check, from masks that are all ones for an attacked square.
    #[inline(always)]
    pub fn from_masks(from: i16, to: i16) -> Self {
        Self(from as u8 & Self::FROM_THREATENED | to as u8 & Self::TO_THREATENED)
    }

    #[inline(always)]
    fn with(self, from: bool, to: bool) -> Self {
        Self(self.0 + Self::FROM_THREATENED * u8::from(from) + Self::TO_THREATENED * u8::from(to))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    /// Whether nothing can capture the piece where it lands, so that SEE need not be run.
    #[inline(always)]
    pub fn is_safe(self, mv: Move) -> bool {
        // X-ray: a slider that attacks the origin may attack the destination once the piece has left.
        self == Self::SAFE || (self.0 == Self::FROM_THREATENED && mv.is_drop())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Threats {
    /// By the side to move.
    pub defended: Bitboard,
    /// By its opponent.
    pub attacked: Bitboard,
    pub checks: CheckSquares,
    base: ThreatBucket,
}

impl Threats {
    /// For ordering evasions, and for nodes that try no quiet move.
    pub const NONE: Self = Self {
        defended: Bitboard::EMPTY,
        attacked: Bitboard::EMPTY,
        checks: [Bitboard::EMPTY; _],
        base: ThreatBucket::EVASION,
    };

    #[inline(always)]
    pub fn new(simd: impl Simd, board: &Board) -> Self {
        simd.run(
            #[inline(always)]
            move || {
                let (us, checks) = (board.side_to_move(), board.check_squares());
                if board.in_check() {
                    return Self { checks, ..Self::NONE };
                }
                // With constant colours, the shifts are constant too.
                let attacks = [board.attacked_by(Color::Black), board.attacked_by(Color::White)];
                Self { defended: attacks[us], attacked: attacks[!us], checks, base: ThreatBucket::SAFE }
            },
        )
    }

    #[inline(always)]
    pub fn bucket(&self, mv: Move) -> ThreatBucket {
        let from = match mv.origin() {
            Origin::Board(from) => self.attacked.contains(from),
            Origin::Hand(_) => self.defended.contains(mv.to()),
        };
        self.base.with(from, self.attacked.contains(mv.to()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Position;
    use crate::simd::Scalar;
    use crate::types::Random;

    #[test]
    fn one_move_gets_the_bucket_that_the_maps_give() {
        let (mut random, mut position, mut seen) = (Random::new(1), Position::startpos(), [false; 5]);
        while let Some(played) = random.choose(&position.legal_moves()).filter(|_| position.ply() < 300) {
            let (board, threats) = (position.board(), Threats::new(Scalar, position.board()));
            for &mv in board.legal_moves().iter() {
                assert_eq!(
                    ThreatBucket::of(Scalar, board, mv).index(),
                    threats.bucket(mv).index(),
                    "{mv} in {board:?}"
                );
                seen[threats.bucket(mv).index()] = true;
            }
            position.make(played).unwrap();
        }
        assert_eq!(seen, [true; 5]);
    }
}
