//! Telling when a pass over some files meets a game again: in a copy, a review, a rescoring, or a shard with the same seed.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::Game;
use super::game::Parts;

/// With this many moves, a game is known by them and its start alone. Fewer may be a part that two games share.
const DISTINCTIVE_MOVES: usize = 8;

#[derive(Default)]
pub(super) struct Repeats {
    files: HashSet<PathBuf>,
    games: HashSet<u64>,
    left_out: u64,
    parts: Parts,
}

impl Repeats {
    pub fn is_new_file(&mut self, path: &Path) -> bool {
        self.parts = Parts::default();
        self.files.insert(path.canonicalize().unwrap_or_else(|_| path.into()))
    }

    pub fn is_new_game(&mut self, game: &Game) -> bool {
        // Not the ply itself, since a CSA copy of a game counts its moves from 1.
        let (mut hasher, offset) = (DefaultHasher::new(), self.parts.offset(game));
        (game.start.key(), (game.moves.len() < DISTINCTIVE_MOVES).then_some((game.id, offset))).hash(&mut hasher);
        game.moves.iter().for_each(|scored_move| scored_move.mv.hash(&mut hasher));
        let is_new = self.games.insert(hasher.finish());
        self.left_out += u64::from(!is_new && offset == 0);
        is_new
    }

    pub fn warning(&self) -> Option<String> {
        let Self { left_out, .. } = *self;
        let advice = "the first scores are kept, and `datagen` plays other games with another --srand";
        (left_out > 0).then(|| format!("warning: left out {left_out} games that had come before; {advice}"))
    }
}
