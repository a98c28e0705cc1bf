//! One side's attacks in more detail than a single map: how many pieces attack a square, and how cheap they are.

use super::{Board, Group};
use crate::attacks;
use crate::types::{Bitboard, Color};

#[derive(Clone, Copy)]
pub struct Control {
    /// By two pieces or more, without X-rays.
    pub twice: Bitboard,
    /// By a pawn; by that, a lance or a knight; and by those, a silver or a gold.
    pub by_at_most: [Bitboard; 3],
}

impl Board {
    /// It is fastest for a constant colour.
    #[inline(always)]
    pub fn control(&self, color: Color) -> Control {
        let (own, occupied) = (|group| self.group(group) & self.colors[color], self.occupied());
        let (golds, silvers, hdk) = (own(Group::Golds), own(Group::Silvers), own(Group::Hdk));
        // A horse's diagonal steps, and a dragon's straight ones, are among its slides.
        let (straight, diagonal) = (golds | (hdk & !own(Group::Rooks)), silvers | (hdk & !own(Group::Bishops)));
        let (mut once, mut twice) = (own(Group::Pawns).advanced(color), Bitboard::EMPTY);
        let by_pawn = once;
        // No square is reached from two pieces by the same step.
        let mut add = |squares: Bitboard| {
            twice |= once & squares;
            once |= squares;
            once
        };
        let knights = own(Group::Knights).advanced(color).advanced(color);
        add(knights.left());
        add(knights.right());
        let by_minor = add(own(Group::Lances).lance_fill(color, !occupied));
        add((straight | silvers).advanced(color));
        add(straight.advanced(!color));
        for squares in [(diagonal | golds).advanced(color), straight, diagonal.advanced(!color)] {
            add(squares.left());
            add(squares.right());
        }
        for from in own(Group::Bishops) {
            add(attacks::bishop(from, occupied));
        }
        for from in own(Group::Rooks) {
            add(attacks::rook(from, occupied));
        }
        let by_general = by_minor | silvers.silver_steps(color) | golds.gold_steps(color);
        Control { twice, by_at_most: [by_pawn, by_minor, by_general] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::random_games;
    use crate::types::{PieceKind, Square};

    #[test]
    fn it_agrees_with_the_attackers_of_each_square() {
        use PieceKind::*;
        let generals = [Silver, Gold, PromotedPawn, PromotedLance, PromotedKnight, PromotedSilver];
        let kinds = [&[Pawn, Lance, Knight][..], &generals].concat();
        for board in random_games(7, 20, 200).flat_map(|game| game.boards().to_vec()) {
            for color in Color::ALL {
                let control = board.control(color);
                for square in Square::all() {
                    let attackers = board.attackers(color, square, board.occupied());
                    let by =
                        |count| attackers.into_iter().any(|at| kinds[..count].contains(&board.occupant(at).kind()));
                    assert_eq!(control.twice.contains(square), attackers.has_several(), "{square} in {board:?}");
                    assert_eq!(control.by_at_most.map(|set| set.contains(square)), [1, 3, 9].map(by), "{board:?}");
                }
            }
        }
    }
}
