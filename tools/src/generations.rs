//! The reinforcement-learning loop: self-play with the best network, training, and a gating match.
//!
//! The folder holds all that is needed to resume, and is small enough to commit. Its `work` folder only saves time or
//! adds data.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::data::Inputs;
use crate::files::{cannot_write, replace};
use crate::git;
use crate::hash::{hash_files, sha256, short};
use crate::journal::{Format, Journal, ensure_same};
use crate::monitor::Monitor;
use crate::selfplay::{Datagen, Evaluator, GatingMatch, ShardIndex};
use crate::stats::{Estimate, Pentanomial};
use crate::sys::cpu_time;
use crate::train::{Architecture, Kind, Loss, Model, Plotter, Recipe, Trained, Training};

pub const FOLDER: Format =
    Format { header: "run.json", log: "generations.jsonl", others: &[BEST, IGNORED, "work"], version: 1 };
const BEST: &str = "network.idn";
const IGNORED: &str = ".gitignore";

/// Early networks need little data, so the first generation is this fraction of a full one, and each next one is
/// `GROWTH` times as large.
const FIRST_FRACTION: f64 = 1.0 / 16.0;
const GROWTH: f64 = 1.25;

/// The best network is a running average of the trained ones, in which the latest has this share.
const AVERAGING: f32 = 1.0 / 3.0;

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

/// All but the recipe's seed may change from one run to the next.
pub struct Plan {
    /// Self-play games in a full-size generation.
    pub games: u32,
    pub nodes: u64,
    pub pairs: u64,
    /// Nodes a move in the gating match, never scaled. `None` means as in self-play.
    pub test_nodes: Option<u64>,
    /// The best network is widened to this. `None` means the larger of its width and the last generation's.
    pub width: Option<usize>,
    pub recipe: Recipe,
    /// Whether the rate and the decay fall as the network's training adds up, and its weights are averaged.
    pub schedules_rate: bool,
    /// The replay window, in generations. A long one overfits, since each game is trained on many times.
    pub window: u32,
    /// Whether to train from random weights, not from the best network.
    pub afresh: bool,
    /// A network to play with and train from, until a generation that did so is accepted.
    pub from: Option<PathBuf>,
    /// The number of the last generation.
    pub last: u32,
    /// No generation starts after `max_hours`, nor after `min_hours` if the last two were rejected.
    pub min_hours: f64,
    pub max_hours: f64,
    /// Whether to commit the folder to git after each generation.
    pub commits: bool,
    pub threads: usize,
    pub memory: u64,
    pub plot: Plotter,
}

/// Where a training's first weights come from.
#[derive(PartialEq)]
enum Origin {
    Random,
    Best,
    /// With its SHA-256.
    File(String),
}

/// A step of continued training gains far less than a match can see, so its match is only a guard against a clear loss.
/// A network from random weights has to win.
fn is_accepted(pairs: Pentanomial, afresh: bool) -> bool {
    let lead = (2 * pairs[4] + pairs[3]) as f64 - (2 * pairs[0] + pairs[1]) as f64;
    let deviation = ((4 * (pairs[0] + pairs[4]) + pairs[1] + pairs[3]) as f64).sqrt();
    if afresh { lead > 0.0 } else { lead >= -2.0 * deviation }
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

pub struct TrainingLoop<'a> {
    plan: &'a Plan,
    dir: &'a Path,
    journal: Journal,
    pub history: Vec<Generation>,
}

impl<'a> TrainingLoop<'a> {
    pub fn open(plan: &'a Plan, dir: &'a Path) -> Result<Self> {
        let (header, mut history) = (Header { seed: plan.recipe.seed }, Vec::new());
        let replay = |generation| extend(&mut history, generation);
        let journal = FOLDER.open(dir, &header, |recorded| ensure_same(recorded, &header), replay)?;
        if !dir.join(IGNORED).exists() {
            replace(&dir.join(IGNORED), b"/.lock\n/work/\n/.idaten-*\n")?;
        }
        fs::create_dir_all(dir.join("work")).with_context(|| cannot_write(dir))?;
        let training_loop = Self { plan, dir, journal, history };
        training_loop.sync()?;
        Ok(training_loop)
    }

    pub fn hours(&self) -> f64 {
        self.history.iter().flat_map(|generation| generation.seconds).sum::<u64>() as f64 / 3600.0
    }

    /// The reason to stop, if there is one.
    pub fn end(&self) -> Option<&'static str> {
        let has_stalled = matches!(&self.history[..], [.., a, b] if !a.accepted && !b.accepted);
        match self.hours() {
            _ if self.history.len() >= self.plan.last as usize => Some("that was the last generation"),
            hours if hours >= self.plan.max_hours => Some("the time is up"),
            hours if hours >= self.plan.min_hours && has_stalled => Some("two generations in a row have not gained"),
            _ => None,
        }
    }

    /// Runs the next generation, or the rest of it.
    pub fn advance(&mut self, monitor: Monitor) -> Result<&Generation> {
        let (plan, number) = (self.plan, self.history.len() as u32 + 1);
        let fraction = (FIRST_FRACTION * GROWTH.powi(number as i32 - 1)).min(1.0);
        let scaled = |full: u64, fraction: f64| (full as f64 * fraction).round().max(1.0) as u64;
        let (games, nodes) = (scaled(plan.games.into(), fraction) as u32, scaled(plan.nodes, fraction.powf(0.4)));
        let seed = plan.recipe.seed.wrapping_mul(1 << 20).wrapping_add(number.into());
        let (origin, start) = self.start(seed)?;
        let (player, best) = self.rivals(&origin)?;
        let (architecture, afresh) = (start.architecture, origin == Origin::Random);
        // CPU time, since wall time would overcount on a shared or suspended machine.
        let mut used = cpu_time();
        let mut lap = || {
            let before = std::mem::replace(&mut used, cpu_time());
            ((used - before).as_secs_f64() / plan.threads as f64).round() as u64
        };

        // These are in the name, so that changing them in mid-generation starts a second shard.
        let given = if let Origin::File(hash) = &origin { format!("-{}", short(hash)) } else { String::new() };
        let shard = self.work(&format!("{number:03}-{nodes}{given}.shard"));
        let datagen = Datagen { evaluator: &player, nodes, seed, starts: None, games, shard_index: ShardIndex::ALL };
        let played = datagen.run(&shard, plan.threads, monitor)?;
        let playing = lap();

        // Training is short next to self-play, so an interrupted one restarts, with the current settings.
        let batch = scaled(plan.recipe.batch as u64, fraction.sqrt()) as usize;
        let (folder, mut recipe) = (self.work("training"), Recipe { seed, batch, ..plan.recipe });
        if plan.schedules_rate && !afresh {
            // The share of all its games that are new says how far the network should move.
            let share = played.positions as f32 / (self.positions_learned() + played.positions) as f32;
            (recipe.rate, recipe.decay) = (recipe.rate * share.sqrt(), recipe.decay * share);
        }
        if folder.exists() {
            fs::remove_dir_all(&folder).with_context(|| cannot_write(&folder))?;
        }
        let training = Training { start, teachers: Vec::new(), recipe, threads: plan.threads, memory: plan.memory };
        let trained = training.run(&mut self.recent_shards(number)?, &folder, plan.plot, monitor)?;
        if plan.schedules_rate && origin == Origin::Best {
            self.average(number, &trained)?;
        }
        let network = hash_files(&[&trained.file])?;
        replace(&self.trained_network(number, &network), &trained.model.to_weights().to_bytes())?;
        let training = lap();

        let candidate = Evaluator::load(&trained.file, Default::default(), None)?;
        let (test_nodes, rounds) = (plan.test_nodes.unwrap_or(nodes), scaled(plan.pairs, fraction.sqrt()));
        let gate = |rival| {
            GatingMatch { evaluators: [&candidate, rival], nodes: test_nodes, pairs: rounds, seed }
                .run(plan.threads, monitor)
        };
        let pairs = match (gate(&player)?, &best) {
            (pairs, Some(best)) if is_accepted(pairs, afresh) => gate(best)?,
            (pairs, _) => pairs,
        };
        let generation = Generation {
            number,
            games: played.games,
            positions: played.positions,
            nodes,
            architecture,
            recipe,
            afresh,
            from: if let Origin::File(hash) = origin { Some(hash) } else { None },
            trained_on: trained.positions,
            loss: trained.loss,
            pairs,
            test_nodes: Some(test_nodes),
            accepted: is_accepted(pairs, afresh),
            network,
            seconds: [playing, training, lap()],
            threads: plan.threads,
        };
        self.journal.append(&generation)?;
        self.history.push(generation);
        self.sync()?;
        Ok(&self.history[number as usize - 1])
    }

    fn work(&self, name: &str) -> PathBuf {
        self.dir.join("work").join(name)
    }

    /// The network that plays the next games, and the best if that is another. The result must hold its own with each.
    fn rivals(&self, origin: &Origin) -> Result<(Evaluator, Option<Evaluator>)> {
        let load = |path: &Path| Evaluator::load(path, Default::default(), None);
        let best = self.best_generation().map(|_| load(&self.dir.join(BEST))).transpose()?;
        Ok(match (origin, &self.plan.from) {
            (Origin::File(_), Some(file)) => (load(file)?, best),
            _ => (best.unwrap_or_else(Evaluator::material), None),
        })
    }

    /// The weights that the next training begins with.
    fn start(&self, seed: u64) -> Result<(Origin, Model)> {
        let plan = self.plan;
        if let Some(file) = &plan.from {
            let (model, hash) = (Model::load(file)?, hash_files(&[file])?);
            ensure!(model.architecture.kind == Kind::Idaten, "{} is not in Idaten's own format", file.display());
            if !self.history.iter().any(|it| it.accepted && it.from.as_ref() == Some(&hash)) {
                return Ok((Origin::File(hash), model.widened(plan.width.unwrap_or(model.architecture.width), seed)?));
            }
        }
        let widths = self.history.last().into_iter().chain(self.best_generation()).map(|it| it.architecture.width);
        let architecture = Architecture::new(Kind::Idaten, plan.width.or(widths.max()))?;
        let Some(best) = self.best_generation().filter(|_| !plan.afresh) else {
            return Ok((Origin::Random, Model::random(architecture, seed)));
        };
        // Without its work folder, a run goes on from the average.
        let latest = Some(self.trained_network(best.number, &best.network)).filter(|it| it.exists());
        Ok((Origin::Best, Model::load(&latest.unwrap_or(self.dir.join(BEST)))?.widened(architecture.width, seed)?))
    }

    /// Where a generation's network is kept as it was before averaging and rounding to bytes. The name has the hash that the log has, since an
    /// attempt that was broken off, or that another machine finished first, leaves one too.
    fn trained_network(&self, number: u32, hash: &str) -> PathBuf {
        self.work(&format!("{number:03}-{}.idn", short(hash)))
    }

    /// Replaces a trained network by its average with the best, unless it is wider.
    fn average(&self, number: u32, trained: &Trained) -> Result<()> {
        // Rounding to bytes would swallow small steps, so the exact average is kept too.
        let exact = |number, hash: &str| self.trained_network(number, hash).with_extension("average.idn");
        let last = self.best_generation().map(|best| exact(best.number, &best.network)).filter(|it| it.exists());
        let mut average = Model::load(&last.unwrap_or(self.dir.join(BEST)))?;
        if trained.model.architecture == average.architecture {
            average.blend(&trained.model, AVERAGING);
            let file = average.to_file();
            replace(&exact(number, &sha256(&file)), &average.to_weights().to_bytes())?;
            replace(&trained.file, &file)?;
        }
        Ok(())
    }

    fn best_generation(&self) -> Option<&Generation> {
        self.history.iter().rfind(|generation| generation.accepted)
    }

    /// The positions of all the generations up to the best.
    fn positions_learned(&self) -> u64 {
        self.history[..self.best_generation().map_or(0, |best| best.number as usize)]
            .iter()
            .map(|it| it.positions)
            .sum()
    }

    /// The shards in the replay window that still exist, newest first.
    fn recent_shards(&self, number: u32) -> Result<Inputs> {
        let mut inputs = Inputs::new(&[self.work("")])?;
        inputs.files.retain(|(path, _)| {
            let generation = path.file_name().and_then(|name| name.to_str()?.split_once('-')?.0.parse().ok());
            generation
                .is_some_and(|generation| (number.saturating_sub(self.plan.window - 1)..=number).contains(&generation))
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
            let candidate = fs::read(self.work("training").join(BEST)).unwrap_or_default();
            ensure!(
                sha256(&candidate) == generation.network,
                "{name} is not the network of generation {}",
                generation.number
            );
            replace(&best, &candidate)?;
        }
        if self.plan.commits { self.commit() } else { Ok(()) }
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

    #[test]
    fn only_a_clear_loss_rejects_continued_training() {
        let verdicts = |pairs| [false, true].map(|afresh| is_accepted(pairs, afresh));
        assert_eq!(
            [[90, 0, 200, 0, 110], [110, 0, 200, 0, 90], [125, 0, 200, 0, 75]].map(verdicts),
            [[true; 2], [true, false], [false; 2]]
        );
    }
}
