//! A run's folder. It holds all that is needed to resume, and is small enough to commit. Its `work` folder only saves
//! time or adds data.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::data::Inputs;
use crate::files::{cannot_read, cannot_write, replace};
use crate::git;
use crate::hash::{hash_files, sha256, short};
use crate::journal::{Format, Journal, ensure_same};
use crate::stats::{Estimate, Pentanomial};
use crate::train::{Architecture, Loss, Model, Recipe};

pub const FOLDER: Format =
    Format { header: "run.json", log: "generations.jsonl", others: &[BEST, IGNORED, "work"], version: 1 };
const BEST: &str = "network.idn";
const IGNORED: &str = ".gitignore";
/// The ending of the dense layers as little-endian floats, beside a network file, which holds them only as bytes.
const DENSE: &str = "dense";

#[derive(Serialize, Deserialize)]
struct Header {
    seed: u64,
}

/// A line of the log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Generation {
    pub number: u32,
    pub games: u64,
    pub positions: u64,
    pub nodes: u64,
    /// The score for win adjudication, if it was not the usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub win_score: Option<i32>,
    pub architecture: Architecture,
    pub recipe: Recipe,
    /// Whether it was trained from random weights.
    pub afresh: bool,
    /// The SHA-256 of the network that it was trained from, if that came from outside the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Positions in one epoch, from this generation's games and older ones.
    pub trained_on: u64,
    pub loss: Loss,
    /// The last gating match: against the previous best, unless it had none or lost to the network of `from`.
    pub pairs: Pentanomial,
    /// Nodes a move in those games. `None` means `nodes`.
    pub test_nodes: Option<u64>,
    pub accepted: bool,
    /// The SHA-256 of its network.
    pub network: String,
    /// CPU time per thread for self-play, training and gating. Time before an interruption is not counted.
    pub seconds: [u64; 3],
    pub threads: usize,
}

impl Generation {
    pub fn estimate(&self) -> Option<Estimate> {
        Estimate::new(self.pairs)
    }
}

/// The finished generations of a run, which may still be running.
pub fn read_history(dir: &Path) -> Result<Vec<Generation>> {
    let mut history = Vec::new();
    FOLDER.read_header::<Header>(dir)?;
    FOLDER.read_log(dir, |generation| extend(&mut history, generation))?;
    Ok(history)
}

fn extend(history: &mut Vec<Generation>, generation: Generation) -> Result<()> {
    ensure!(generation.number as usize == history.len() + 1, "the generations are out of order");
    history.push(generation);
    Ok(())
}

/// The forms in which a generation's weights are kept unrounded, since rounding to bytes would swallow small steps.
#[derive(Clone, Copy)]
pub enum Exact {
    Trained,
    Average,
}

pub struct Folder<'a> {
    dir: &'a Path,
    /// Whether to commit it to git after each generation.
    commits: bool,
    journal: Journal,
    pub history: Vec<Generation>,
}

impl<'a> Folder<'a> {
    pub fn open(dir: &'a Path, seed: u64, commits: bool) -> Result<Self> {
        let (header, mut history) = (Header { seed }, Vec::new());
        let replay = |generation| extend(&mut history, generation);
        let journal = FOLDER.open(dir, &header, |recorded| ensure_same(recorded, &header), replay)?;
        if !dir.join(IGNORED).exists() {
            replace(&dir.join(IGNORED), b"/.lock\n/work/\n/.idaten-*\n")?;
        }
        fs::create_dir_all(dir.join("work")).with_context(|| cannot_write(dir))?;
        let folder = Self { dir, commits, journal, history };
        folder.sync()?;
        Ok(folder)
    }

    /// If it was accepted, its network must be in [`Self::training`].
    pub fn add(&mut self, generation: Generation) -> Result<()> {
        self.journal.append(&generation)?;
        self.history.push(generation);
        self.sync()
    }

    pub fn work(&self, name: &str) -> PathBuf {
        self.dir.join("work").join(name)
    }

    /// The folder of the latest training.
    pub fn training(&self) -> PathBuf {
        self.work("training")
    }

    pub fn best_file(&self) -> Option<PathBuf> {
        self.best_generation().map(|_| self.dir.join(BEST))
    }

    /// The best generation's weights. Without the work folder they are those of the network that plays.
    pub fn best_model(&self, form: Exact) -> Result<Option<Model>> {
        let Some(best) = self.best_generation() else { return Ok(None) };
        let exact = self.exact_file(best.number, &best.network, form);
        if !exact.exists() {
            return Model::load(&self.dir.join(BEST)).map(Some);
        }
        let (mut model, dense) = (Model::load(&exact)?, exact.with_extension(DENSE));
        if dense.exists() {
            let bytes = fs::read(&dense).with_context(|| cannot_read(&dense))?;
            ensure!(bytes.len() == 4 * model.dense.len(), "{} has the wrong size: remove it", dense.display());
            model.dense = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        }
        Ok(Some(model))
    }

    pub fn keep_exact(&self, number: u32, hash: &str, form: Exact, model: &Model) -> Result<()> {
        let exact = self.exact_file(number, hash, form);
        replace(&exact, &model.to_weights().to_bytes())?;
        replace(&exact.with_extension(DENSE), &Vec::from_iter(model.dense.iter().flat_map(|it| it.to_le_bytes())))
    }

    /// The name has the hash that the log has, since an attempt that was broken off, or that another machine finished
    /// first, leaves a file too.
    fn exact_file(&self, number: u32, hash: &str, form: Exact) -> PathBuf {
        let ending = match form {
            Exact::Trained => "idn",
            Exact::Average => "average.idn",
        };
        self.work(&format!("{number:03}-{}.{ending}", short(hash)))
    }

    pub fn best_generation(&self) -> Option<&Generation> {
        self.history.iter().rfind(|generation| generation.accepted)
    }

    /// The positions of all the generations up to the best.
    pub fn positions_learned(&self) -> u64 {
        self.history[..self.best_generation().map_or(0, |best| best.number as usize)]
            .iter()
            .map(|it| it.positions)
            .sum()
    }

    /// The shards in the replay window that still exist, newest first.
    pub fn recent_shards(&self, number: u32, window: u32) -> Result<Inputs> {
        let mut inputs = Inputs::new(&[self.work("")])?;
        inputs.files.retain(|(path, _)| {
            let generation = path.file_name().and_then(|name| name.to_str()?.split_once('-')?.0.parse().ok());
            generation.is_some_and(|generation| (number.saturating_sub(window - 1)..=number).contains(&generation))
        });
        inputs.files.reverse();
        Ok(inputs)
    }

    /// Brings `network.idn` and git up to date with the log, which is written first and so may be ahead after a kill.
    fn sync(&self) -> Result<()> {
        let best = self.dir.join(BEST);
        let (name, found) = (best.display(), best.exists().then(|| hash_files(&[&best])).transpose()?);
        let is_ours = |hash: &String| self.history.iter().any(|it| it.accepted && it.network == *hash);
        ensure!(found.as_ref().is_none_or(is_ours), "{name} is not the network of any generation here: move it away");
        if let Some(generation) = self.best_generation().filter(|it| found.as_ref() != Some(&it.network)) {
            let candidate = fs::read(self.training().join(BEST)).unwrap_or_default();
            ensure!(
                sha256(&candidate) == generation.network,
                "{name} is not the network of generation {}",
                generation.number
            );
            replace(&best, &candidate)?;
        }
        if self.commits { self.commit() } else { Ok(()) }
    }

    /// Commits the folder's own files if they have changed, and nothing else.
    fn commit(&self) -> Result<()> {
        let files = [FOLDER.header, FOLDER.log, IGNORED].into_iter().chain(self.best_generation().map(|_| BEST));
        let files: Vec<_> = files.collect();
        let Some(last) = self.history.last() else { return Ok(()) };
        let subject = format!("{} network generation {}", if last.accepted { "Accept" } else { "Reject" }, last.number);
        let elo = last.estimate().map_or("no".into(), |it| format!("{:+.0} +/- {:.0}", it.elo, it.elo_error));
        let body = format!("After {} more games, it measured {elo} Elo against the best before it.", last.games);
        git::commit_changes(self.dir, &files, &subject, &body)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::Kind;

    #[test]
    fn kept_weights_lose_no_step_to_rounding() {
        let dir = tempfile::tempdir().unwrap();
        let mut folder = Folder::open(dir.path(), 1, false).unwrap();
        let line = include_str!("../../tests/data/generations-v1/generations.jsonl").lines().next().unwrap();
        let best = Generation { accepted: true, ..serde_json::from_str(line).unwrap() };
        let model = Model::random(Architecture::new(Kind::Idaten, Some(32)).unwrap(), 1);
        folder.keep_exact(best.number, &best.network, Exact::Average, &model).unwrap();
        folder.history.push(best);
        assert_eq!(folder.best_model(Exact::Average).unwrap().unwrap().dense, model.dense);
    }
}
