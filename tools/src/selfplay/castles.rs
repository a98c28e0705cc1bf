//! Random positions from the end of an opening, with the kings in castles.
//!
//! Neither a short search nor a random walk builds a castle, whose dozen moves gain nothing one by one, so a network
//! would never learn its value. The pieces are therefore placed directly.

use idaten::PieceKind::{Bishop, Gold, King, Knight, Lance, Pawn, Rook, Silver};
use idaten::unstable::{Board, Random, Setup};
use idaten::{Color, Piece, PieceKind, Square};

/// A file and a rank as their owner sees them, so that the king starts on (5, 9) and the rook on (2, 8).
type Place = (u8, u8);

const KING_FILES: [u8; 16] = [1, 2, 2, 2, 3, 3, 4, 5, 5, 6, 7, 7, 8, 8, 8, 9];
const BISHOP_PLACES: [Place; 9] = [(8, 8), (8, 8), (7, 7), (7, 7), (6, 8), (7, 9), (5, 9), (6, 6), (4, 6)];

/// `None` if the placement fails or is illegal.
pub fn castled(random: &mut Random) -> Option<Board> {
    let mut setup = Setup { side_to_move: Color::ALL[random.below(2)], ..Setup::EMPTY };
    let bishops_in_hand = random.below(5) == 0;
    for color in Color::ALL {
        setup.hands[color][Bishop] = bishops_in_hand.into();
        Camp { setup: &mut setup, color, random }.fill()?;
    }
    setup.build().ok().filter(|board| !board.in_check())
}

/// One side's half of the board.
struct Camp<'a> {
    setup: &'a mut Setup,
    color: Color,
    random: &'a mut Random,
}

impl Camp<'_> {
    fn fill(&mut self) -> Option<()> {
        let king_file = self.random.choose(&KING_FILES)?;
        let king = (king_file, if matches!(king_file, 1 | 9) || self.chance(25) { 9 } else { 8 });
        self.put(King, &[king])?;
        // The rook keeps to the other wing.
        let rook_file = self.random.choose(if king_file < 4 { &[5, 6, 7, 8] } else { &[2, 2, 2, 3] })?;
        self.put(Rook, &[(rook_file, 8), (rook_file, 8), (rook_file, 8), (rook_file, 9)])?;

        for file in 1..=9 {
            // The chances of a first step and a second. The pawn on file 7 frees the bishop.
            let (first, second) = match file {
                _ if file == rook_file => (85, 50),
                7 => (85, 5),
                _ if file.abs_diff(king_file) <= 1 => (20, 5),
                _ => (50, 10),
            };
            let steps = if self.chance(first) { 1 + u8::from(self.chance(second)) } else { 0 };
            self.put(Pawn, &[(file, 7 - steps)]).or_else(|| self.put(Pawn, &[(file, 6)]))?;
        }
        for (edge, knight, jumped) in [(1, 2, 3), (9, 8, 7)] {
            self.put(Lance, &[(edge, 9)]).or_else(|| self.put(Lance, &[(edge, 8)]))?;
            self.put(Knight, &[(knight, 9), (knight, 9), (knight, 9), (jumped, 7)])?;
        }
        if self.setup.hands[self.color][Bishop] == 0 {
            self.put(Bishop, &BISHOP_PLACES)?;
        }
        for (kind, guards) in [(Silver, 90), (Gold, 90), (Gold, 60), (Silver, 30)] {
            let places = if self.chance(guards) { around(king) } else { middle(kind) };
            self.put(kind, &places)?;
        }
        Some(())
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.random.below(100) < percent
    }

    /// Puts the piece on a random empty one of `places`.
    fn put(&mut self, kind: PieceKind, places: &[Place]) -> Option<()> {
        let square = |&(file, rank): &Place| Some(Square::new(file, rank)?.relative_to(self.color));
        let empty = Vec::from_iter(places.iter().filter_map(square).filter(|&it| self.setup.squares[it].is_none()));
        self.setup.squares[self.random.choose(&empty)?] = Some(Piece::new(self.color, kind));
        Some(())
    }
}

/// The squares within two steps of a king, the nearer ones with double weight.
fn around(king: Place) -> Vec<Place> {
    let steps = |(file, rank): Place| usize::from(file.abs_diff(king.0).max(rank.abs_diff(king.1)));
    let places = (2..=8).flat_map(|file| (7..=9).map(move |rank| (file, rank)));
    places.flat_map(|place| std::iter::repeat_n(place, 3_usize.saturating_sub(steps(place)))).collect()
}

/// The squares for a gold or silver that does not guard the king. A silver goes further forward.
fn middle(kind: PieceKind) -> Vec<Place> {
    let back = if kind == Silver { 8 } else { 9 };
    (3..=7).flat_map(|file| (back - 2..=back).map(move |rank| (file, rank))).collect()
}

#[cfg(test)]
mod tests {
    use idaten::unstable::{Evaluation, Tier, absent_pieces};

    use super::*;

    #[test]
    fn castles_have_every_piece_and_kings_on_every_file() {
        let mut random = Random::new(1);
        let boards = Vec::from_iter((0..500).filter_map(|_| castled(&mut random)));
        assert!(boards.len() > 300, "only {} were possible", boards.len());
        assert!(
            boards
                .iter()
                .all(|board| (absent_pieces(board), Evaluation::Material.value(Tier::Scalar, board)) == (0, 0))
        );
        for color in Color::ALL {
            let is_used = |file| boards.iter().any(|board| board.king(color).unwrap().file() == file);
            assert!((1..=9).all(is_used));
        }
    }
}
