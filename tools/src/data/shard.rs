//! Games to and from our own format.

use idaten::{ShardError, ShardGame};

use super::{Game, GameId, ScoredMove};

pub fn write(game: &Game, bytes: &mut Vec<u8>) {
    let moves = game.moves.iter().map(|scored_move| (scored_move.score, scored_move.mv)).collect();
    let mut stored = ShardGame::new((game.id.run, game.id.number), game.start, game.first_ply, moves);
    (stored.winner, stored.ending) = (game.winner, game.ending);
    stored.write(bytes);
}

/// The game that `bytes` start with, and its size.
pub(super) fn read(bytes: &[u8]) -> Result<(Game, usize), ShardError> {
    let (ShardGame { id: (run, number), board, first_ply, moves, winner, ending, .. }, size) = ShardGame::read(bytes)?;
    let moves = moves.into_iter().map(|(score, mv)| ScoredMove { mv, score }).collect();
    Ok((Game { id: GameId { run, number }, start: board, first_ply, moves, winner, ending }, size))
}
