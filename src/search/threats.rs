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
    base: u8,
}

impl Threats {
    /// For ordering evasions, and for nodes that try no quiet move.
    pub const NONE: Self = Self {
        defended: Bitboard::EMPTY,
        attacked: Bitboard::EMPTY,
        checks: [Bitboard::EMPTY; _],
        base: ThreatBucket::EVASION.0,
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
                Self { defended: attacks[us], attacked: attacks[!us], checks, base: 0 }
            },
        )
    }

    #[inline(always)]
    pub fn bucket(&self, mv: Move) -> ThreatBucket {
        let from = match mv.origin() {
            Origin::Board(from) => self.attacked.contains(from),
            Origin::Hand(_) => self.defended.contains(mv.to()),
        };
        let to = self.attacked.contains(mv.to());
        ThreatBucket(
            self.base + ThreatBucket::TO_THREATENED * u8::from(to) + ThreatBucket::FROM_THREATENED * u8::from(from),
        )
    }
}
