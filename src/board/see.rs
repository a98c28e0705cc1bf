//! Static exchange evaluation: what a series of captures on one square wins.

use super::{Board, Group};
use crate::attacks::{self, Direction};
use crate::types::{Bitboard, Color, Move, Origin, PieceKind, Square, Value};

const VALUES: [Value; PieceKind::COUNT] = [90, 290, 370, 500, 820, 980, 570, 0, 480, 520, 540, 560, 1020, 1300];

/// What a piece is worth to its owner, on the board or in hand.
#[inline(always)]
pub fn piece_value(kind: PieceKind) -> Value {
    VALUES[kind]
}

/// The swing when a piece is captured: its owner loses it, and the captor gains it unpromoted.
#[inline(always)]
pub fn capture_value(kind: PieceKind) -> Value {
    const SWINGS: [Value; PieceKind::COUNT] = {
        let mut swings = VALUES;
        let mut index = 0;
        while index < PieceKind::COUNT {
            swings[index] += VALUES[index & 7];
            index += 1;
        }
        swings
    };
    SWINGS[kind]
}

impl Board {
    /// Whether a legal move wins at least `threshold`, in [`capture_value`]s, once the exchange on its destination
    /// is played out. Promotions are ignored, and a piece that is pinned at the start stays pinned.
    #[inline(always)]
    pub fn see_ge(&self, mv: Move, threshold: Value) -> bool {
        let to = mv.to();
        // `balance` is by how much the side that has just captured is over what it needs, if nothing takes back.
        let mut balance = self.squares[to].map_or(0, |victim| capture_value(victim.kind())) - threshold;
        if balance < 0 {
            return false;
        }
        let mut at_stake = capture_value(self.moved_piece(mv).kind());
        if balance >= at_stake {
            return true;
        }

        // Most losing moves lose to a pawn, which takes no slider look-up to see.
        let mut side = !self.side;
        let pawns = self.group(Group::Pawns) & self.colors[side] & !self.blockers[side];
        if at_stake - balance > capture_value(PieceKind::Pawn)
            && (attacks::steps_of_kind(self.side, PieceKind::Pawn, to) & pawns).any()
        {
            return false;
        }

        let mut occupied = match mv.origin() {
            Origin::Board(from) => self.occupied() ^ Bitboard::single(from),
            Origin::Hand(_) => self.occupied(),
        };
        let mut attackers = self.attackers(side, to, occupied);
        if attackers.is_empty() {
            return true;
        }
        attackers |= self.attackers(!side, to, occupied) & occupied;

        // Each turn, `side` is behind and must take back or lose the exchange.
        while let Some(from) =
            self.least_valuable_attacker(attackers & self.colors[side] & !self.pinned_away_from(side, to))
        {
            let capturer = self.occupant(from).kind();
            (balance, at_stake) = (at_stake - balance - 1, capture_value(capturer));
            if balance >= at_stake && capturer != PieceKind::King {
                return side == self.side;
            }
            occupied ^= Bitboard::single(from);
            attackers = (attackers | self.xray_attackers(from, to, occupied)) & occupied;
            if capturer == PieceKind::King {
                return (side == self.side) == (attackers & self.colors[!side]).is_empty();
            }
            side = !side;
        }
        side != self.side
    }

    /// The pieces that a pin keeps from going to `to`.
    #[inline(always)]
    fn pinned_away_from(&self, color: Color, to: Square) -> Bitboard {
        match self.king(color) {
            Some(king) if self.pinned(color).any() => self.pinned(color) & !attacks::ray(king, to),
            _ => Bitboard::EMPTY,
        }
    }

    #[inline(always)]
    fn least_valuable_attacker(&self, attackers: Bitboard) -> Option<Square> {
        use Group::*;
        if attackers.has_several() {
            for group in [Pawns, Lances, Knights, Silvers, Golds, Bishops, Rooks] {
                if let Some(square) = (attackers & self.group(group)).first() {
                    return Some(square);
                }
            }
        }
        attackers.first()
    }

    /// X-ray attackers: the sliders that attack `to` through `from`, now that it is empty.
    #[inline(always)]
    fn xray_attackers(&self, from: Square, to: Square, occupied: Bitboard) -> Bitboard {
        let (rooks, lances) = (self.group(Group::Rooks), self.group(Group::Lances));
        match attacks::direction(to, from) {
            Direction::Up | Direction::Down => {
                let [black, white] = attacks::snipers(to).lances;
                let aimed = (black & self.colors[Color::Black]) | (white & self.colors[Color::White]);
                attacks::file(to, occupied) & (rooks | (lances & aimed))
            }
            Direction::Left | Direction::Right => attacks::rank(to, occupied) & rooks,
            _ => attacks::bishop(to, occupied) & self.group(Group::Bishops),
        }
    }
}
