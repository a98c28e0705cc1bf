//! A folder of games.

use std::path::Path;

use anyhow::{Result, ensure};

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
