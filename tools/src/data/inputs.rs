//! The files that a command reads.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use idaten::RecordFormat;

use super::import::{Importer, MATCH_LOG, is_import};
use super::read::{MAX_REPORTED, MIB};
use super::repeats::Repeats;
use super::{Damage, Format, Game, GameId, Reader};
use crate::files::cannot_read;
use crate::monitor::Monitor;

/// A snapshot of files, to read as often as needed. Every pass gives the same games or fails: what is appended
/// meanwhile is not read.
pub struct Inputs {
    /// Each with its size.
    pub files: Vec<(PathBuf, u64)>,
    /// The corrupt ranges that the first full pass found.
    pub damage: Option<Vec<Damage>>,
    /// Each file's CRC in the first pass.
    checksums: HashMap<PathBuf, u32>,
    /// Whether moves with no score are given too, with a score of zero.
    pub keeps_unscored: bool,
}

impl Inputs {
    /// A folder stands for the data files in it, or for its match's log, or for its game records.
    pub fn new(paths: &[PathBuf]) -> Result<Self> {
        let mut files = Vec::new();
        for path in paths {
            let mut found = vec![path.clone()];
            if path.is_dir() {
                found = files_in(path)?;
            }
            for file in found {
                let metadata = file.metadata().with_context(|| cannot_read(&file))?;
                ensure!(metadata.is_file(), "{} is not a regular file", file.display());
                if !is_import(&file) {
                    Format::of(&file)?;
                }
                files.push((file, metadata.len()));
            }
        }
        Ok(Self { files, damage: None, checksums: HashMap::new(), keeps_unscored: false })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.1).sum()
    }

    /// An upper bound on the number of positions.
    pub(super) fn max_positions(&self) -> u64 {
        let min_size = |path| match Format::of(path) {
            Ok(Format::Flat(record_format)) => record_format.record_size() as u64,
            _ => 4,
        };
        self.files.iter().map(|(path, size)| size / min_size(path)).sum()
    }

    /// One pass over all the games, each once. The first pass warns of corrupt data.
    pub fn each_game(&mut self, monitor: Monitor, mut each: impl FnMut(Game) -> Result<()>) -> Result<()> {
        monitor.stage(0, self.bytes() / MIB, "MiB read");
        let (mut damage, mut before, mut shown) = (Vec::new(), 0, 0);
        let mut importer = Importer::new(self.keeps_unscored);
        let mut repeats = Repeats::default();
        for (path, size) in &self.files {
            if !repeats.is_new_file(path) {
                before += size;
                continue;
            }
            // PSV and hcpe do not mark their games, and a shuffled shard's single positions are too many to remember.
            let (is_flat, is_import) = (matches!(Format::of(path), Ok(Format::Flat(_))), is_import(path));
            let mut each = |game: Game| {
                let is_loose = is_flat || (game.id.number != GameId::IMPORTED && game.moves.len() == 1);
                if is_loose || repeats.is_new_game(&game) { each(game) } else { Ok(()) }
            };
            if is_import {
                let checksum = importer.read(path, *size, &mut each)?;
                ensure!(
                    *self.checksums.entry(path.clone()).or_insert(checksum) == checksum,
                    "{} has changed since this run began",
                    path.display()
                );
                before += size;
                monitor.progress(before / MIB - std::mem::replace(&mut shown, before / MIB))?;
                continue;
            }
            let mut reader = Reader::prefix(path, *size)?;
            while let Some(game) = reader.next_game()? {
                each(game)?;
                let done = (before + reader.offset) / MIB;
                if done > shown {
                    monitor.progress(done - std::mem::replace(&mut shown, done))?;
                }
            }
            let checksum = reader.checksum.clone().finalize();
            let is_same = reader.offset == *size && *self.checksums.entry(path.clone()).or_insert(checksum) == checksum;
            ensure!(is_same, "{} has changed since this run began", path.display());
            reader.ensure_some_good()?;
            if self.damage.is_none() {
                reader.damage.iter().for_each(|place| monitor.note(format!("warning: {place}")));
                if reader.damage.len() == MAX_REPORTED {
                    monitor.note(format!("warning: {}: {} bytes skipped in all", path.display(), reader.damaged_bytes));
                }
            }
            damage.append(&mut reader.damage);
            before += size;
        }
        let warnings = importer.warnings()?.into_iter().chain(repeats.warning());
        warnings.filter(|_| self.damage.is_none()).for_each(|warning| monitor.note(warning));
        self.damage.get_or_insert(damage);
        Ok(())
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut all: Vec<PathBuf> = entries.with_context(|| cannot_read(folder))?;
    all.sort();
    let kinds: [fn(&Path) -> bool; 3] = [|file| Format::of(file).is_ok(), |file| file.ends_with(MATCH_LOG), is_import];
    let is_kind = kinds
        .into_iter()
        .find(|is_kind| all.iter().any(|file| is_kind(file)))
        .with_context(|| format!("{} has no .shard, .psv, .bin or .hcpe file, and no games", folder.display()))?;
    let (found, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|file| is_kind(file));
    // One kind may have been made from the other, so neither reading both nor leaving one out is safe.
    if let Some(other) = others.iter().find(|file| holds_games(file)) {
        bail!("{} and {} are of different kinds: name the files to read", found[0].display(), other.display());
    }
    Ok(found)
}

/// False for lists of positions, which often lie beside the data that started from them.
fn holds_games(file: &Path) -> bool {
    is_import(file)
        && !matches!(RecordFormat::named(file), Some(RecordFormat::Sfen | RecordFormat::Usi | RecordFormat::Bod))
}
