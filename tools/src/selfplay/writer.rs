//! A shard that grows a game at a time, from any thread, and can be resumed.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use idaten::ShardError;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::data::{Format, Game, Reader, shard};
use crate::files::{WriteLock, append, cannot_write};
use crate::monitor::Monitor;

/// What a shard holds.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Totals {
    pub games: u64,
    pub positions: u64,
}

/// The hash, stored with each game, of all that the games depend on.
pub fn run_hash(description: &str) -> u64 {
    u64::from_le_bytes(*Sha256::digest(description).first_chunk().expect("a digest is longer"))
}

pub struct ShardWriter<'a> {
    path: &'a Path,
    /// The numbers of the games that it had when it was opened.
    pub present: HashSet<u32>,
    output: Mutex<(File, Totals)>,
    _claim: WriteLock,
}

impl<'a> ShardWriter<'a> {
    /// `other_run` says what it means if the shard has games of another run.
    pub fn open(path: &'a Path, run: u64, other_run: &str, monitor: Monitor) -> Result<Self> {
        ensure!(matches!(Format::of(path), Ok(Format::Shard)), "the name of {} must end in .shard", path.display());
        let claim = WriteLock::named(path, [], false).with_context(|| cannot_write(path))?;
        let (present, totals) = reopen(path, run, other_run, monitor)?;
        let file =
            File::options().create(true).write(true).truncate(false).open(path).with_context(|| cannot_write(path))?;
        Ok(Self { path, present, output: Mutex::new((file, totals)), _claim: claim })
    }

    pub fn add(&self, game: &Game) -> Result<()> {
        let mut bytes = Vec::new();
        shard::write(game, &mut bytes);
        let (file, totals) = &mut *self.output.lock();
        append(file, &bytes).with_context(|| cannot_write(self.path))?;
        totals.games += 1;
        totals.positions += game.moves.len() as u64;
        Ok(())
    }

    pub fn finish(self) -> Result<Totals> {
        let (file, totals) = self.output.into_inner();
        file.sync_all().map(|()| totals).with_context(|| cannot_write(self.path))
    }
}

/// The numbers of the games that a shard has already. A last game that a kill cut short is removed.
fn reopen(path: &Path, run: u64, other_run: &str, monitor: Monitor) -> Result<(HashSet<u32>, Totals)> {
    let (mut played, mut totals) = (HashSet::new(), Totals::default());
    let Ok(metadata) = path.metadata() else { return Ok((played, totals)) };
    ensure!(metadata.is_file(), "{} is not a regular file", path.display());
    let mut reader = Reader::open(path)?;
    while let Some(game) = reader.next_game()? {
        ensure!(game.id.run == run, "{} {other_run}", path.display());
        totals.games += u64::from(played.insert(game.id.number));
        totals.positions += game.moves.len() as u64;
    }
    for damage in &reader.damage {
        if damage.bytes.end == metadata.len() && damage.cause == ShardError::CutShort.to_string() {
            let file = File::options().write(true).open(path);
            file.and_then(|file| file.set_len(damage.bytes.start)).with_context(|| cannot_write(path))?;
        } else {
            ensure!(!played.is_empty(), "{} is not a shard: {}", path.display(), damage.cause);
            monitor.note(format!("warning: {damage}"));
        }
    }
    Ok((played, totals))
}
