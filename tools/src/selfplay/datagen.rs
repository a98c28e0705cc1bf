//! Self-play data generation.

use std::path::Path;
use std::str::FromStr;

use anyhow::Result;

use super::game;
use super::jobs::run_jobs;
use super::player::{Evaluator, NodeLimit, Player};
use super::starts::{self, StartList};
use super::writer::{ShardWriter, Totals, run_hash};
use crate::data::{GameId, Reader};
use crate::monitor::Monitor;

/// `--shard I/N`: every Nth game from the Ith, counting from 1.
#[derive(Clone, Copy)]
pub struct ShardIndex {
    index: u32,
    count: u32,
}

impl ShardIndex {
    pub const ALL: Self = Self { index: 0, count: 1 };
}

impl FromStr for ShardIndex {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse::<u32>(), count.parse())) {
            Some((Ok(number @ 1..), Ok(count))) if number <= count => Ok(Self { index: number - 1, count }),
            _ => Err("it must be I/N, with I from 1 to N"),
        }
    }
}

/// A game's moves depend only on its number, the evaluator, the node limit, the starts and the seed.
pub struct Datagen<'a> {
    pub evaluator: &'a Evaluator,
    pub nodes: u64,
    pub seed: u64,
    /// `None` is made-up ones.
    pub starts: Option<&'a StartList>,
    /// For win adjudication. It decides only where a game ends, so it is not in the run's hash.
    pub win_score: i32,
    /// The total over all shards.
    pub games: u32,
    pub shard_index: ShardIndex,
}

impl Datagen<'_> {
    /// Plays the games that the shard lacks. Each is appended as it ends.
    pub fn run(&self, path: &Path, threads: usize, monitor: Monitor) -> Result<Totals> {
        let run = self.run_hash();
        let shard = ShardWriter::open(
            path,
            run,
            "was played with another network, node count or seed, or other starts",
            monitor,
        )?;
        let numbers = (self.shard_index.index..self.games).step_by(self.shard_index.count as usize);
        let missing = numbers.clone().filter(|number| !shard.present.contains(number));
        monitor.stage((numbers.len() - missing.clone().count()) as u64, numbers.len() as u64, "games");
        let init = || Ok([Player::new(self.evaluator, NodeLimit::soft(self.nodes))?]);
        run_jobs(missing, threads, monitor.stop, init, |players, number, stop| {
            let id = GameId { run, number };
            players[0].new_game();
            let (start, finish) = match self.starts {
                Some(starts) => starts.choose(number, self.win_score, &mut id.random()),
                None => starts::choose(&mut players[0], self.win_score, &mut id.random()),
            };
            shard.add(&game::play(players, start, id, finish, stop)?)?;
            Ok(monitor.progress(1)?)
        })?;
        shard.finish()
    }

    pub fn run_hash(&self) -> u64 {
        let starts = self.starts.map_or(String::new(), |starts| format!(" {}", starts.hash));
        run_hash(&format!("{} {} {}{starts}", self.evaluator.name, self.nodes, self.seed))
    }

    /// Whether the first game of a shard is one of these.
    pub fn has_begun(&self, path: &Path) -> bool {
        let first = path.is_file().then(|| Reader::open(path).ok()?.next_game().ok()?).flatten();
        first.is_some_and(|game| game.id.run == self.run_hash())
    }
}
