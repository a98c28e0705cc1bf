//! `idaten-lab datagen`

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use idaten::unstable::ShapeHint;

use super::flags::{MAX_GAMES, MAX_NODES, ThreadFlags};
use super::terminal::{print_figures, with_progress};
use crate::selfplay::{Datagen, Evaluator, ShardIndex};
use crate::stop::Stop;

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
    /// Play with this network, ours or an nn.bin [default: material]
    #[arg(long, value_name = "FILE")]
    pub eval_file: Option<PathBuf>,
    /// All or part of the shape of an nn.bin that does not tell its own
    #[arg(long, value_name = "SHAPE", requires = "eval_file", value_parser = |text: &str| text.parse::<ShapeHint>().map_err(|()| "it is no shape"))]
    eval_shape: Option<ShapeHint>,
    /// The FV_SCALE of an nn.bin, which sets the scale of the scores
    #[arg(long, value_name = "N", default_value_t = 16, requires = "eval_file", value_parser = value_parser!(i32).range(1..=128))]
    fv_scale: i32,
    /// Play only the Ith of N parts, which have no game in common
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: ShardIndex,
    /// The seed of the openings
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    srand: u64,
    #[command(flatten)]
    threads: ThreadFlags,
    /// Print the totals as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn evaluator(&self) -> Result<Evaluator> {
        self.eval_file.as_ref().map_or(Ok(Evaluator::material()), |file| {
            Evaluator::load(file, self.eval_shape.unwrap_or_default(), Some(self.fv_scale))
        })
    }

    pub fn datagen<'a>(&self, evaluator: &'a Evaluator) -> Datagen<'a> {
        Datagen { evaluator, nodes: self.nodes, seed: self.srand, games: self.games, shard_index: self.shard }
    }
}

pub fn run(args: Args, stop: &Stop) -> Result<()> {
    let evaluator = args.evaluator()?;
    let datagen = args.datagen(&evaluator);
    let totals = with_progress(stop, |monitor| datagen.run(&args.out, args.threads.count(), monitor))?;
    print_figures(&totals, args.json, |totals| format!("{} games {} positions", totals.games, totals.positions))
}
