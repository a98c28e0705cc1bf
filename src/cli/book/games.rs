//! A folder of games.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::analysis::book::DistinctGames;
use crate::board::Position;
use crate::cli::input;
use crate::record::Record;

/// Calls `visit` with each game's canonical file, the game, and whether it is alone in there.
pub fn for_each_game(folder: &Path, mut visit: impl FnMut(&Path, &Record, bool)) -> Result<()> {
    let mut games = 0;
    for found in input::folder(folder) {
        let (file, parsed) = found?;
        let (file, count) = (file.canonicalize().unwrap_or(file), parsed.games.len());
        input::report_warnings(parsed).iter().for_each(|game| visit(&file, game, count == 1));
        games += count;
    }
    ensure!(games > 0, "{} holds no game record", folder.display());
    note!("{games} games");
    Ok(())
}

/// The main line of each game, once however many copies, autosaves and reviews it has.
pub fn distinct_games(folder: &Path) -> Result<impl Iterator<Item = Position> + use<>> {
    let mut games = DistinctGames::default();
    // As text, they take a small part of the memory.
    for_each_game(folder, |file, game, is_alone| games.add(file, game, is_alone, Position::to_usi))?;
    Ok(games.into_values().map(|line| line.parse().expect("a position reads its own line")))
}
