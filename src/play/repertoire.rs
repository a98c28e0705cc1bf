//! The formations that the levels play. A short search would never build one, and would open every game alike.

use fastrand::Rng;

use crate::board::Position;
use crate::record::Handicap;
use crate::search::{Searcher, Task, TranspositionTable};
use crate::types::score::PAWN;
use crate::types::{Color, Move, Origin, PieceKind, Value};

/// Black's moves, which White plays turned round. Half of them range the rook.
const FORMATIONS: [&str; 10] = [
    // Fourth-file rook, third-file rook, opposing rook and two central rooks, in Mino castles.
    "7g7f 6g6f 2h6h 7i7h 5i4h 8h7g 4h3h 3h2h 3i3h 6i5h 1g1f 7h6g 4g4f 5h4g",
    "7g7f 6g6f 2h7h 7i6h 5i4h 8h7g 4h3h 3h2h 3i3h 6i5h 1g1f 5g5f 6h5g 4g4f",
    "7g7f 6g6f 8h7g 7i7h 7h6g 2h8h 5i4h 4h3h 3h2h 3i3h 6i5h 1g1f 9g9f 4g4f",
    "5g5f 2h5h 7g7f 5i4h 4h3h 8h7g 3h2h 3i3h 7i6h 1g1f 6h5g 6i7h 5g6f",
    "7g7f 6g6f 7i6h 5g5f 2h5h 5i4h 8h7g 4h3h 3h2h 3i3h 6h6g 6i7h 1g1f",
    // Yagura, Gangi, climbing silver, the left Mino castle, and the boat castle with a right fourth-file rook.
    "7g7f 7i6h 6h7g 2g2f 6i7h 3i4h 5i6i 5g5f 4i5h 6g6f 5h6g 8h7i 7i6h 6i7i 7i8h",
    "7g7f 6g6f 7i6h 6h6g 6i7h 2g2f 3i4h 8h7g 5i6i 4i5h 4g4f 4h4g 3g3f 2i3g",
    "2g2f 2f2e 6i7h 3i3h 7g7f 3h2g 2g2f 5i6i 4i5h 7i6h 1g1f",
    "2g2f 7g7f 3i4h 5i6h 7i7h 6h7i 4i5h 2f2e 9g9f 5g5f 3g3f 4h3g",
    "7g7f 3i4h 4g4f 4h4g 5i6h 6h7h 4i5h 4g5f 2h4h 3g3f 2i3g 9g9f",
];
const LAST_PLY: u32 = 40;
/// A formation's move is played if it is no worse than the best by this much, in searches of at most these nodes.
const MARGIN: Value = 2 * PAWN;
const TRIAL_NODES: u64 = 6000;

/// The next move of the formation that a game's seed gives the side to move, if the game is still in its opening.
pub fn planned_move(position: &Position, game_seed: u64, random: &mut Rng) -> Option<Move> {
    let (board, us) = (position.board(), position.side_to_move());
    Handicap::of(&position.boards()[0]).filter(|_| position.ply() <= LAST_PLY && !board.in_check())?;
    let formation = FORMATIONS[Rng::with_seed(game_seed ^ us as u64).usize(..FORMATIONS.len())];
    let mut played: Vec<Move> = position.moves().iter().rev().skip(1).step_by(2).copied().collect();
    let mut to_play = formation.split(' ').filter_map(|text| for_color(text.parse().ok()?, us)).filter(|mv| {
        let is_played = played.iter().position(|it| it == mv).map(|index| played.swap_remove(index)).is_some();
        !is_played && board.is_legal(*mv) && !board.is_capture(*mv)
    });
    let next = to_play.next()?;
    // Now and then a pawn's move comes early.
    Some(
        to_play
            .next()
            .filter(|later| random.u8(..4) == 0 && board.moved_piece(*later).kind() == PieceKind::Pawn)
            .unwrap_or(next),
    )
}

fn for_color(mv: Move, color: Color) -> Option<Move> {
    let Origin::Board(from) = mv.origin() else { return None };
    Move::new(from.relative_to(color), mv.to().relative_to(color), false)
}

/// Whether a move loses little, as far as a search of the task's own size can see.
pub fn is_playable(mv: Move, task: &Task, searcher: &mut Searcher, tt: &TranspositionTable) -> bool {
    let mut value = |moves| {
        let (report, _) =
            searcher.search_alone(&Task { moves, nodes: task.nodes.min(TRIAL_NODES), multi_pv: 1, ..task.clone() }, tt);
        report.lines.first().map(|line| line.value)
    };
    value(Vec::new()).zip(value(vec![mv])).is_some_and(|(best, planned)| planned >= best - MARGIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_formation_can_be_played_in_order_by_both_sides() {
        for (formation, color) in FORMATIONS.iter().flat_map(|formation| Color::ALL.map(|color| (formation, color))) {
            let mut board = *Position::startpos().board();
            for text in formation.split(' ') {
                if board.side_to_move() != color {
                    board.make_null_move();
                }
                let mv = for_color(text.parse().unwrap(), color).unwrap();
                assert!(board.is_legal(mv), "{formation}: {text}");
                board.play(mv);
            }
        }
    }
}
