//! Opening books for matches: loading, ordering and generating them.

mod extend;
mod generate;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use idaten::unstable::Random;
use idaten::{Position, Rules};
use serde::{Deserialize, Serialize};

pub use generate::{Generator, move_weight, weighted_moves};

use crate::hash::sha256;
use crate::text;

/// Made by `idaten-lab openings`, as docs/lab.md says.
const BUILT_IN: &str = include_str!("built_in.txt");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Random,
    Sequential,
}

/// The fingerprint of a set of openings, independent of how its file was saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub hash: String,
    pub count: usize,
    pub order: Order,
    /// The number of the one that is played first, if not 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<u64>,
}

/// The settings of `-openings`.
#[derive(Clone, Debug, Default)]
pub struct OpeningOptions {
    /// `None` is the built-in set.
    pub file: Option<PathBuf>,
    pub order: Order,
    pub seed: u64,
    /// How many to skip, in the order of play.
    pub skipped: u64,
    /// The most moves to take from each.
    pub plies: Option<usize>,
}

/// Distinct positions that are not yet decided, in the order of play. There is at least one.
pub struct Openings {
    /// `position` commands, which are far smaller than positions.
    lines: Vec<String>,
    pub identity: Identity,
    /// `Some` if the lines are extended by two plies each time that the list wraps around.
    extension: Option<Rules>,
}

impl Openings {
    /// Reads a file, or takes the built-in set. A position that comes again is dropped.
    pub fn load(options: &OpeningOptions, rules: Rules) -> Result<Self> {
        let &OpeningOptions { ref file, order, seed, skipped, plies } = options;
        let mut seen = HashSet::new();
        let mut read = |line: &str| {
            let mut position: Position = line.parse()?;
            while plies.is_some_and(|plies| position.moves().len() > plies) {
                position.unmake();
            }
            if let Some(outcome) = position.outcome(rules) {
                ensure!(outcome.ending != idaten::Ending::MoveLimit, "ply {} is past the move limit", position.ply());
                anyhow::bail!("the game is already over");
            }
            Ok(seen.insert(position.board().key()).then(|| position.to_usi()))
        };
        let lines = match file {
            Some(path) => text::parse_file(path, read)?,
            None => BUILT_IN.lines().map(&mut read).collect::<Result<_>>().context("the built-in openings")?,
        };
        let mut lines: Vec<String> = lines.into_iter().flatten().collect();
        let start = (skipped > 0).then_some(skipped + 1);
        let identity = Identity { hash: sha256(lines.join("\n")), count: lines.len(), order, start };
        if order == Order::Random {
            Random::new(seed).shuffle(&mut lines);
        }
        Ok(Self { lines, identity, extension: (file.is_none() && plies.is_none()).then_some(rules) })
    }

    /// The number of openings before one repeats.
    pub fn supply(&self) -> u64 {
        self.lines.len() as u64 * if self.extension.is_some() { 1 + extend::EXTENSIONS } else { 1 }
    }

    /// The index wraps around.
    pub fn get(&self, index: u64) -> Position {
        let (index, count) = (index + self.identity.start.map_or(0, |start| start - 1), self.lines.len() as u64);
        let position = self.lines[(index % count) as usize].parse().expect("it was checked when it was read");
        match (self.extension, index % self.supply() / count) {
            (Some(rules), lap @ 1..) => extend::by_two_plies(position, lap as usize - 1, rules),
            _ => position,
        }
    }
}
