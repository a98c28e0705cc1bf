//! The reinforcement-learning loop: self-play with the best network, training, and a gating match.

mod folder;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use folder::{Exact, Folder};
pub use folder::{FOLDER, Generation, read_history};

use crate::files::{cannot_write, replace};
use crate::hash::{hash_files, short};
use crate::monitor::Monitor;
use crate::selfplay::{Datagen, Evaluator, GatingMatch, ShardIndex, WIN_SCORE};
use crate::stats::Pentanomial;
use crate::sys::cpu_time;
use crate::train::{Architecture, Kind, Model, Plotter, Recipe, Trained, Training};

/// Early networks need little data, so the first generation is this fraction of a full one, and each next one is
/// `GROWTH` times as large.
const FIRST_FRACTION: f64 = 1.0 / 16.0;
const GROWTH: f64 = 1.25;

/// The best network is a running average of the trained ones, in which the latest has this share.
const AVERAGING: f32 = 1.0 / 3.0;

/// All but the recipe's seed may change from one run to the next.
pub struct Plan {
    /// Self-play games in a full-size generation.
    pub games: u32,
    pub nodes: u64,
    /// For win adjudication in self-play.
    pub win_score: i32,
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
enum Origin<'a> {
    Random,
    Best,
    File { path: &'a Path, hash: String },
}

/// A generation's share of the plan.
struct Step {
    games: u32,
    nodes: u64,
    pairs: u64,
    recipe: Recipe,
}

impl Plan {
    fn step(&self, number: u32) -> Step {
        let fraction = (FIRST_FRACTION * GROWTH.powi(number as i32 - 1)).min(1.0);
        let scaled = |full: u64, fraction: f64| (full as f64 * fraction).round().max(1.0) as u64;
        let seed = self.recipe.seed.wrapping_mul(1 << 20).wrapping_add(number.into());
        let batch = scaled(self.recipe.batch as u64, fraction.sqrt()) as usize;
        Step {
            games: scaled(self.games.into(), fraction) as u32,
            nodes: scaled(self.nodes, fraction.powf(0.4)),
            pairs: scaled(self.pairs, fraction.sqrt()),
            recipe: Recipe { seed, batch, ..self.recipe },
        }
    }
}

/// A step of continued training gains far less than a match can see, so its match is only a guard against a clear loss.
/// A network from random weights has to win.
fn is_accepted(pairs: Pentanomial, afresh: bool) -> bool {
    let lead = (2 * pairs[4] + pairs[3]) as f64 - (2 * pairs[0] + pairs[1]) as f64;
    let deviation = ((4 * (pairs[0] + pairs[4]) + pairs[1] + pairs[3]) as f64).sqrt();
    if afresh { lead > 0.0 } else { lead >= -2.0 * deviation }
}

fn load(path: &Path) -> Result<Evaluator> {
    Evaluator::load(path, Default::default(), None)
}

pub struct TrainingLoop<'a> {
    plan: &'a Plan,
    folder: Folder<'a>,
}

impl<'a> TrainingLoop<'a> {
    pub fn open(plan: &'a Plan, dir: &'a Path) -> Result<Self> {
        Ok(Self { plan, folder: Folder::open(dir, plan.recipe.seed, plan.commits)? })
    }

    pub fn into_history(self) -> Vec<Generation> {
        self.folder.history
    }

    /// The reason to stop, if there is one.
    pub fn end(&self) -> Option<&'static str> {
        let history = &self.folder.history;
        let has_stalled = matches!(&history[..], [.., a, b] if !a.accepted && !b.accepted);
        match history.iter().flat_map(|generation| generation.seconds).sum::<u64>() as f64 / 3600.0 {
            _ if history.len() >= self.plan.last as usize => Some("that was the last generation"),
            hours if hours >= self.plan.max_hours => Some("the time is up"),
            hours if hours >= self.plan.min_hours && has_stalled => Some("two generations in a row have not gained"),
            _ => None,
        }
    }

    /// Runs the next generation, or the rest of it.
    pub fn advance(&mut self, monitor: Monitor) -> Result<&Generation> {
        let &Plan { threads, win_score, .. } = self.plan;
        let number = self.folder.history.len() as u32 + 1;
        let Step { games, nodes, pairs, mut recipe } = self.plan.step(number);
        let (origin, start) = self.start(recipe.seed)?;
        let (player, best) = self.rivals(&origin)?;
        let (architecture, afresh, seed) = (start.architecture, origin == Origin::Random, recipe.seed);
        let from = if let Origin::File { hash, .. } = &origin { Some(hash.clone()) } else { None };
        // CPU time, since wall time would overcount on a shared or suspended machine.
        let mut used = cpu_time();
        let mut lap = || {
            let before = std::mem::replace(&mut used, cpu_time());
            ((used - before).as_secs_f64() / threads as f64).round() as u64
        };

        // These are in the name, so that changing them in mid-generation starts a second shard.
        let given = from.as_ref().map_or(String::new(), |hash| format!("-{}", short(hash)));
        let shard = self.folder.work(&format!("{number:03}-{nodes}{given}.shard"));
        let datagen =
            Datagen { evaluator: &player, nodes, seed, starts: None, win_score, games, shard_index: ShardIndex::ALL };
        let played = datagen.run(&shard, threads, monitor)?;
        let playing = lap();

        if self.plan.schedules_rate && !afresh {
            // The share of all its games that are new says how far the network should move.
            let share = played.positions as f32 / (self.folder.positions_learned() + played.positions) as f32;
            (recipe.rate, recipe.decay) = (recipe.rate * share.sqrt(), recipe.decay * share);
        }
        let trained = self.train(number, start, recipe, monitor)?;
        let network = self.keep(number, &trained, &origin)?;
        let training = lap();

        let (candidate, test_nodes) = (load(&trained.file)?, self.plan.test_nodes.unwrap_or(nodes));
        let gate = |rival| {
            GatingMatch { evaluators: [&candidate, rival], nodes: test_nodes, pairs, seed }.run(threads, monitor)
        };
        let pairs = match (gate(&player)?, &best) {
            (pairs, Some(best)) if is_accepted(pairs, afresh) => gate(best)?,
            (pairs, _) => pairs,
        };
        self.folder.add(Generation {
            number,
            games: played.games,
            positions: played.positions,
            nodes,
            win_score: (win_score != WIN_SCORE).then_some(win_score),
            architecture,
            recipe,
            afresh,
            from,
            trained_on: trained.positions,
            loss: trained.loss,
            pairs,
            test_nodes: Some(test_nodes),
            accepted: is_accepted(pairs, afresh),
            network,
            seconds: [playing, training, lap()],
            threads,
        })?;
        Ok(&self.folder.history[number as usize - 1])
    }

    /// The weights that the next training begins with.
    fn start(&self, seed: u64) -> Result<(Origin<'a>, Model)> {
        let (plan, history) = (self.plan, &self.folder.history);
        if let Some(path) = &plan.from
            && let hash = hash_files(&[path])?
            && !history.iter().any(|it| it.accepted && it.from.as_ref() == Some(&hash))
        {
            let model = Model::load(path)?;
            ensure!(model.architecture.kind == Kind::Idaten, "{} is not in Idaten's own format", path.display());
            let width = plan.width.unwrap_or(model.architecture.width);
            return Ok((Origin::File { path, hash }, model.widened(width, seed)?));
        }
        let widths = history.last().into_iter().chain(self.folder.best_generation()).map(|it| it.architecture.width);
        let architecture = Architecture::new(Kind::Idaten, plan.width.or(widths.max()))?;
        Ok(match if plan.afresh { None } else { self.folder.best_model(Exact::Trained)? } {
            Some(best) => (Origin::Best, best.widened(architecture.width, seed)?),
            None => (Origin::Random, Model::random(architecture, seed)),
        })
    }

    /// The network that plays the next games, and the best if that is another. The result must hold its own with each.
    fn rivals(&self, origin: &Origin) -> Result<(Evaluator, Option<Evaluator>)> {
        let best = self.folder.best_file().as_deref().map(load).transpose()?;
        Ok(match origin {
            Origin::File { path, .. } => (load(path)?, best),
            _ => (best.unwrap_or_else(Evaluator::material), None),
        })
    }

    /// Training is short next to self-play, so an interrupted one restarts, with the current settings.
    fn train(&self, number: u32, start: Model, recipe: Recipe, monitor: Monitor) -> Result<Trained> {
        let (&Plan { window, threads, memory, plot, .. }, dir) = (self.plan, self.folder.training());
        if dir.exists() {
            fs::remove_dir_all(&dir).with_context(|| cannot_write(&dir))?;
        }
        let training = Training { start, teachers: Vec::new(), recipe, threads, memory };
        training.run(&mut self.folder.recent_shards(number, window)?, &dir, plot, monitor)
    }

    /// Keeps a training's exact weights, and returns the hash of its file. If the plan averages, that file first becomes
    /// the average with the best, unless it is wider.
    fn keep(&self, number: u32, trained: &Trained, origin: &Origin) -> Result<String> {
        let averages = self.plan.schedules_rate && *origin == Origin::Best;
        let best = if averages { self.folder.best_model(Exact::Average)? } else { None };
        let mut average = best.filter(|best| best.architecture == trained.model.architecture);
        if let Some(average) = &mut average {
            average.blend(&trained.model, AVERAGING);
            replace(&trained.file, &average.to_file())?;
        }
        let hash = hash_files(&[&trained.file])?;
        self.folder.keep_exact(number, &hash, Exact::Trained, &trained.model)?;
        if let Some(average) = &average {
            self.folder.keep_exact(number, &hash, Exact::Average, average)?;
        }
        Ok(hash)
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
