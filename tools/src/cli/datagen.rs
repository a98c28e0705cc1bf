//! `idaten-lab datagen`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::value_parser;
use idaten::unstable::{LoadedNetwork, ShapeHint};

use super::flags::{MAX_GAMES, MAX_NODES, ThreadFlags};
use super::terminal::{print_figures, with_progress};
use crate::selfplay::{Datagen, Evaluator, ShardIndex, StartList, Totals, WIN_SCORE};
use crate::stop::Stop;

const MATERIAL: &str = "<material>";
/// What a shard of the first release was played with, unless another was named.
const FIRST_FV_SCALE: i32 = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The shard to write, named *.shard. The same command resumes it, and more games extend it
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// How many games, over all shards
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=MAX_GAMES))]
    pub games: u32,
    /// Each search ends with the iteration that passes this many nodes
    #[arg(long, value_name = "N", default_value_t = 3000, value_parser = value_parser!(u64).range(1..=MAX_NODES))]
    nodes: u64,
    #[command(flatten)]
    pub network: NetworkFlags,
    /// Start from these positions, one a line, in turn [default: made-up ones]
    #[arg(long, value_name = "FILE")]
    pub starts: Option<PathBuf>,
    /// Play only the Ith of N parts, which have no game in common
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: ShardIndex,
    /// The seed of the openings
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    srand: u64,
    #[command(flatten)]
    threads: ThreadFlags,
    /// Choose the network and its scale as the first release did, for the cluster's batches of an old folder
    #[arg(long, hide = true)]
    first_edition: bool,
    /// Print the totals as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct NetworkFlags {
    /// Search with this network, ours or an nn.bin, or with <material> [default: the built-in network]
    #[arg(long, value_name = "FILE")]
    pub eval_file: Option<PathBuf>,
    /// All or part of the shape of an nn.bin that does not tell its own
    #[arg(long, value_name = "SHAPE", requires = "eval_file", value_parser = |text: &str| text.parse::<ShapeHint>().map_err(|()| "it is no shape"))]
    eval_shape: Option<ShapeHint>,
    /// The FV_SCALE of an nn.bin, which sets the scale of the scores [default: as the engine finds it]
    #[arg(long, value_name = "N", requires = "eval_file", value_parser = value_parser!(i32).range(1..=128))]
    fv_scale: Option<i32>,
}

impl NetworkFlags {
    pub fn file(&self) -> Option<&Path> {
        self.eval_file.as_deref().filter(|file| *file != Path::new(MATERIAL))
    }

    pub fn evaluator(&self) -> Result<Evaluator> {
        match (self.file(), &self.eval_file) {
            (Some(file), _) => Evaluator::load(file, self.eval_shape.unwrap_or_default(), self.fv_scale),
            (None, Some(_)) => Ok(Evaluator::material()),
            (None, None) => Evaluator::built_in(),
        }
    }
}

impl Args {
    pub fn start_list(&self) -> Result<Option<StartList>> {
        self.starts.as_deref().map(StartList::read).transpose()
    }

    /// What to play with, and whether that is the first release's choice. It is if `is_old` says so, or if one of
    /// `shards` began that way.
    pub fn evaluator(&self, is_old: bool, shards: &[PathBuf], starts: Option<&StartList>) -> Result<(Evaluator, bool)> {
        let NetworkFlags { eval_file, eval_shape, fv_scale } = &self.network;
        let loaded =
            self.network.file().map(|file| LoadedNetwork::at(file, eval_shape.unwrap_or_default())).transpose()?;
        let first = match &loaded {
            Some(loaded) => Evaluator::of(loaded, fv_scale.or(Some(FIRST_FV_SCALE)))?,
            None => Evaluator::material(),
        };
        let datagen = self.datagen(&first, starts);
        if is_old || self.first_edition || shards.iter().any(|shard| datagen.has_begun(shard)) {
            return Ok((first, true));
        }
        let (mut evaluator, names_old_default) = match &loaded {
            Some(loaded) => {
                let is_old_scale = *fv_scale == Some(FIRST_FV_SCALE) && loaded.fv_scale(None).0 != FIRST_FV_SCALE;
                (Evaluator::of(loaded, *fv_scale)?, is_old_scale)
            }
            None => (self.network.evaluator()?, eval_file.is_some()),
        };
        // Or else the shard would pass for an old one, and go on this way without the flag.
        evaluator.name += if names_old_default { ", by choice" } else { "" };
        Ok((evaluator, false))
    }

    pub fn datagen<'a>(&self, evaluator: &'a Evaluator, starts: Option<&'a StartList>) -> Datagen<'a> {
        let (nodes, seed, games, shard_index) = (self.nodes, self.srand, self.games, self.shard);
        Datagen { evaluator, nodes, seed, starts, win_score: WIN_SCORE, games, shard_index }
    }
}

pub fn run(args: Args, stop: &Stop) -> Result<()> {
    let starts = args.start_list()?;
    let (evaluator, _) = args.evaluator(false, std::slice::from_ref(&args.out), starts.as_ref())?;
    let datagen = args.datagen(&evaluator, starts.as_ref());
    print_totals(with_progress(stop, |monitor| datagen.run(&args.out, args.threads.count(), monitor))?, args.json)
}

pub fn print_totals(totals: Totals, is_json: bool) -> Result<()> {
    print_figures(&totals, is_json, |totals| format!("{} games {} positions", totals.games, totals.positions))
}
