//! Telling when a pass over some files meets a game again: in a copy, a review, or a shard with the same seed.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::Game;
use super::game::Parts;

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
        (game.id, game.start.key(), offset).hash(&mut hasher);
        game.moves.iter().for_each(|scored_move| scored_move.mv.hash(&mut hasher));
        let is_new = self.games.insert(hasher.finish());
        self.left_out += u64::from(!is_new && offset == 0);
        is_new
    }

    pub fn warning(&self) -> Option<String> {
        let Self { left_out, .. } = *self;
        let advice = "`datagen` plays other games with another --srand";
        (left_out > 0).then(|| format!("warning: left out {left_out} games that had come before; {advice}"))
    }
}
