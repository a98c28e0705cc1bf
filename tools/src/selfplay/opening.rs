//! Openings that the engine plays itself, from a random plan for each side.
//!
//! They have what placed castles lack: exchanged pawns and bishops, and pieces that answer the other side's.

use idaten::unstable::{PAWN, Random, Task};
use idaten::{Color, Move, Origin, PieceKind, Position, Square};

use super::game::task;
use super::player::Player;
use crate::openings::{move_weight, weighted_moves};

/// Deep enough to see a piece hang, and cheap beside the game that follows.
const DEPTH: u32 = 4;
/// How many random developing moves the engine chooses between.
const CANDIDATES: usize = 4;

/// Where a side wants its rook and its king, as files that it counts from its own right.
#[derive(Clone, Copy)]
struct Plan {
    rook: u8,
    king: u8,
}

impl Plan {
    const STATIC_ROOK: u8 = 2;

    fn random(random: &mut Random) -> Self {
        let is_ranging = random.below(100) < 30;
        let rook = if is_ranging { [5, 6, 6, 7, 8][random.below(5)] } else { Self::STATIC_ROOK };
        let kings = if is_ranging { [1, 2, 2, 2, 2, 2, 3, 3] } else { [5, 6, 6, 7, 7, 8, 8, 9] };
        Self { rook, king: kings[random.below(kings.len())] }
    }

    /// Early on the rook swings, before anything can stand in its way. Then the king walks.
    fn is_served_by(self, position: &Position, mv: Move, is_early: bool) -> bool {
        let Origin::Board(from) = mv.origin() else { return false };
        let own = |square: Square| square.relative_to(position.side_to_move());
        let [from, to] = [from, mv.to()].map(own).map(|square| (square.file(), square.rank()));
        match position.board().moved_piece(mv).kind() {
            PieceKind::Rook if is_early => from == (Self::STATIC_ROOK, 8) && to == (self.rook, 8),
            PieceKind::King if !is_early => to.1 >= 8 && to.0.abs_diff(self.king) < from.0.abs_diff(self.king),
            _ => false,
        }
    }

    /// The moves to choose between, and how much worse than the best the choice may be.
    fn candidates(self, position: &Position, is_early: bool, random: &mut Random) -> (Vec<Move>, i32) {
        let mut legal = position.legal_moves();
        let planned = Vec::from_iter(legal.iter().copied().filter(|&mv| self.is_served_by(position, mv, is_early)));
        if !planned.is_empty() && random.below(100) < if is_early { 70 } else { 30 } {
            return (planned, if is_early { 4 * PAWN } else { PAWN });
        }
        let is_in_the_way = |mv: Move| is_early && self.rook != Self::STATIC_ROOK && [8, 2].contains(&mv.to().rank());
        let weighted = weighted_moves(&legal, |mv| if is_in_the_way(mv) { 0 } else { move_weight(position, mv) });
        let drawn = Vec::from_iter((0..CANDIDATES).filter_map(|_| random.choose(&weighted)));
        legal.retain(|mv| drawn.contains(mv));
        (legal, PAWN / 2)
    }
}

/// The position after `plies` from the start, or fewer if the game ends.
pub fn played(player: &mut Player, plies: usize, random: &mut Random) -> Position {
    let plans = Color::ALL.map(|_| Plan::random(random));
    let mut task = Task { depth: DEPTH, ..task(Position::startpos()) };
    for ply in 0..plies {
        task.moves.clear();
        let Some((best, best_value)) = player.think(&mut task) else { break };
        let margin;
        (task.moves, margin) = plans[task.position.side_to_move()].candidates(&task.position, ply < 8, random);
        let chosen = if task.moves.is_empty() { None } else { player.think(&mut task) };
        let mv = chosen.filter(|&(_, value)| value >= best_value - margin).map_or(best, |(mv, _)| mv);
        task.position.make(mv).expect("a search gives a legal move");
    }
    task.position
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selfplay::Evaluator;
    use crate::selfplay::player::NodeLimit;

    #[test]
    fn openings_differ_and_have_both_static_and_ranging_rooks() {
        // By material alone most moves tie, and the order of the search would choose the opening.
        let mut player = Player::new(&Evaluator::built_in().unwrap(), NodeLimit::soft(30)).unwrap();
        let mut random = Random::new(1);
        let openings = Vec::from_iter((0..200).map(|_| played(&mut player, 10, &mut random)));
        assert!(openings.iter().all(|opening| opening.moves().len() == 10));
        // So early, a few meet by chance, and which ones depends on the network.
        let distinct = std::collections::HashSet::<_>::from_iter(openings.iter().map(Position::to_sfen)).len();
        assert!(distinct >= 190, "{distinct}");

        let has_rook = |opening: &Position, file| {
            let piece = Square::new(file, 8).and_then(|square| opening.piece_at(square));
            piece.is_some_and(|piece| piece.kind() == PieceKind::Rook)
        };
        let count = |files: &[u8]| openings.iter().filter(|it| files.iter().any(|&file| has_rook(it, file))).count();
        assert!(count(&[2]) >= 120 && count(&[5, 6, 7, 8]) >= 25, "{} {}", count(&[2]), count(&[5, 6, 7, 8]));
    }
}
