//! Telling when a pass over some files meets a game again: in a copy, a review, or a shard with the same seed.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{Game, GameId};

#[derive(Default)]
pub(super) struct Repeats {
    files: HashSet<PathBuf>,
    games: HashSet<u64>,
    left_out: u64,
    /// A record with unscored moves comes in parts, and is still one game.
    last_left_out: Option<(GameId, u16)>,
}

impl Repeats {
    pub fn is_new_file(&mut self, path: &Path) -> bool {
        self.files.insert(path.canonicalize().unwrap_or_else(|_| path.into()))
    }

    pub fn is_new_game(&mut self, game: &Game) -> bool {
        let mut hasher = DefaultHasher::new();
        (game.id, game.start.key(), game.first_ply).hash(&mut hasher);
        game.moves.iter().for_each(|scored_move| scored_move.mv.hash(&mut hasher));
        let is_new = self.games.insert(hasher.finish());
        if !is_new {
            let last = self.last_left_out.replace((game.id, game.first_ply));
            self.left_out += u64::from(last.is_none_or(|(id, ply)| id != game.id || ply >= game.first_ply));
        }
        is_new
    }

    pub fn warning(&self) -> Option<String> {
        let Self { left_out, .. } = *self;
        let advice = "`datagen` plays other games with another --srand";
        (left_out > 0).then(|| format!("warning: left out {left_out} games that had come before; {advice}"))
    }
}
