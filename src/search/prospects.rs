//! What a quiet move would do where it lands, for all squares at once. Shogi has too many moves for the histories to know
//! each, so these order the rest.

use super::threats::Threats;
use crate::attacks;
use crate::board::{Board, Group};
use crate::types::{Bitboard, Color, PieceKind};

/// For one kind of piece, the squares where it would do each thing.
#[derive(Clone, Copy)]
pub(super) struct KindProspects {
    /// Probably lose an exchange. This stands in for SEE, which would cost too much for every move.
    pub losing_moves: Bitboard,
    pub losing_drops: Bitboard,
    /// Attack more than a pawn. A bishop or a rook attacks much, so there only its like or an undefended piece counts.
    pub attacks: Bitboard,
    /// Attack a piece of a higher class: pawns, then lances and knights, then generals, then major pieces.
    pub attacks_better: Bitboard,
    /// Defend a hanging piece other than a pawn, or an attacked square that only its king defends. Sliders and the king are left out.
    pub defends: Bitboard,
}

pub(super) struct Prospects {
    pub by_kind: [KindProspects; PieceKind::COUNT],
    /// Our pieces that are attacked, and are undefended or of a higher class than an attacker.
    pub en_prise: Bitboard,
}

impl Prospects {
    #[inline(always)]
    pub fn new(board: &Board, threats: &Threats) -> Self {
        let (us, them, occupied) = (board.side_to_move(), !board.side_to_move(), board.occupied());
        let control = [board.control(Color::Black), board.control(Color::White)];
        let (attacked, attacked_twice, defended_twice) = (threats.attacked, control[them].twice, control[us].twice);
        let [by_pawn, by_minor, by_general] = control[them].by_at_most;

        let minors = board.group(Group::Lances) | board.group(Group::Knights);
        let generals = board.group(Group::Silvers) | board.group(Group::Golds);
        let majors = board.group(Group::Bishops) | board.group(Group::Rooks);
        let hanging = attacked & !threats.defended;
        let outvalued = (by_pawn & minors) | (by_minor & generals) | (by_general & majors);

        let (pieces, ring) = (minors | generals | majors, board.king(us).map_or(Bitboard::EMPTY, attacks::king));
        let weak = (board.pieces(us) & pieces & hanging) | (ring & attacked & !defended_twice);
        let targets = board.pieces(them) & pieces;
        let (above_minors, above_generals) = (targets & !minors, targets & majors);
        let loose = above_generals | (targets & !attacked);

        // A piece attacks a square if the same piece of the other colour, standing there, would attack it.
        let (mut diagonal, mut straight) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for target in loose {
            diagonal |= attacks::bishop(target, occupied);
            straight |= attacks::rook(target, occupied);
        }
        let near = loose.silver_steps(them) | loose.gold_steps(them);
        let fill = |squares: Bitboard| squares.lance_fill(them, !occupied);
        let jumps = |squares: Bitboard| squares.advanced(them).advanced(them).beside();
        let silvers = |squares: Bitboard| squares.silver_steps(them);
        let golds = |squares: Bitboard| squares.gold_steps(them);

        // A piece that moves is itself one of the defenders of its destination.
        let losing_moves = (attacked & !defended_twice) | attacked_twice;
        let losing_drops = hanging | (attacked_twice & !defended_twice);
        let kind = |by_cheaper: Bitboard, attacks, attacks_better, defends| KindProspects {
            losing_moves: losing_moves | by_cheaper,
            losing_drops: losing_drops | by_cheaper,
            attacks,
            attacks_better,
            defends,
        };
        let none = Bitboard::EMPTY;
        let pawn = kind(none, targets.advanced(them), targets.advanced(them), weak.advanced(them));
        let lance = kind(by_pawn, fill(targets), fill(above_minors), none);
        let knight = kind(by_pawn, jumps(targets), jumps(above_minors), jumps(weak));
        let silver = kind(by_minor, silvers(targets), silvers(above_generals), silvers(weak));
        let gold = kind(by_minor, golds(targets), golds(above_generals), golds(weak));
        let king = kind(none, silver.attacks | gold.attacks, none, none);
        let major = |attacks| kind(by_general, attacks, none, none);
        let (bishop, rook) = (major(diagonal), major(straight));
        let (horse, dragon) = (major(diagonal | near), major(straight | near));
        Self {
            by_kind: [pawn, lance, knight, silver, bishop, rook, gold, king, gold, gold, gold, gold, horse, dragon],
            en_prise: board.pieces(us) & (hanging | outvalued),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::{position, random_games};
    use crate::simd::Scalar;
    use crate::types::Square;

    fn prospects(board: &Board) -> Prospects {
        Prospects::new(board, &Threats::new(Scalar, board))
    }

    fn squares(names: &str) -> Bitboard {
        let named = Square::all().filter(|square| names.contains(&square.to_string()));
        named.fold(Bitboard::EMPTY, |all, square| all | Bitboard::single(square))
    }

    #[test]
    fn forks_defences_and_pieces_en_prise_are_seen() {
        // White has a loose rook and a defended gold. Black's silver hangs to the rook, and a pawn attacks its bishop.
        let game = position("sfen 4k4/4g4/9/1r7/9/8p/1S6B/8L/4K4 b - 1");
        let seen = prospects(game.board());
        let of = |kind: PieceKind| seen.by_kind[kind];
        assert_eq!(seen.en_prise, squares("8g 1g"));
        assert_eq!(of(PieceKind::Pawn).attacks, squares("5c 8e"));
        assert_eq!(of(PieceKind::Pawn).defends, squares("8h"));
        assert_eq!(of(PieceKind::Knight).attacks_better, squares("4d 6d 7f 9f"));
        assert_eq!(of(PieceKind::Silver).attacks_better, squares("7c 9c 7e 8e 9e"));
        assert_eq!(of(PieceKind::Bishop).attacks, squares("9c 7c 6b 5a 9e 7e 6f 5g 4h 3i"));
    }

    #[test]
    fn its_guess_at_exchanges_mostly_agrees_with_see() {
        let (mut attacked, mut agreed) = (0, 0);
        for board in random_games(8, 20, 100).flat_map(|game| game.boards().to_vec()).filter(|it| !it.in_check()) {
            let (seen, threats) = (prospects(&board), Threats::new(Scalar, &board));
            for &mv in board.legal_moves().iter().filter(|&&mv| !board.is_capture(mv) && !mv.is_promotion()) {
                let kind = seen.by_kind[board.moved_piece(mv).kind()];
                let loses = if mv.is_drop() { kind.losing_drops } else { kind.losing_moves }.contains(mv.to());
                if threats.attacked.contains(mv.to()) {
                    attacked += 1;
                    agreed += usize::from(loses != board.see_ge(mv, 0));
                } else {
                    assert!(!loses, "{mv} in {board:?}");
                }
            }
        }
        assert!(attacked > 10_000 && agreed * 100 > attacked * 95, "{agreed} of {attacked}");
    }
}
