//! Start positions: reading them, dealing them out, and making them.

mod generate;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use idaten::unstable::types::Random;
use idaten::{Position, Rules};
use serde::{Deserialize, Serialize};

pub use generate::{Recipe, appeal};

use crate::engine::sha256;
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

/// What makes two sets of openings the same, however their files were saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub hash: String,
    pub count: usize,
    pub order: Order,
}

/// Distinct positions that are not yet decided, in the order of play. There is at least one.
pub struct Openings {
    /// `position` commands, which are far smaller than positions.
    lines: Vec<String>,
    pub identity: Identity,
}

impl Openings {
    /// Reads a file, or takes the built-in set. A position that comes again is dropped.
    pub fn load(file: Option<&Path>, rules: Rules, order: Order, seed: u64) -> Result<Self> {
        let mut seen = HashSet::new();
        let mut read = |line: &str| {
            let position: Position = line.parse()?;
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
        let identity = Identity { hash: sha256(lines.join("\n")), count: lines.len(), order };
        if order == Order::Random {
            Random::new(seed).shuffle(&mut lines);
        }
        Ok(Self { lines, identity })
    }

    /// They come round again after the last.
    pub fn get(&self, index: u64) -> Position {
        self.lines[(index % self.lines.len() as u64) as usize].parse().expect("it was checked when it was read")
    }
}
