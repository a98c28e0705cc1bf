//! `idaten-lab openings`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::value_parser;

use super::flags::ThreadFlags;
use super::terminal::{Progress, Usage, print};
use crate::engine::is_same_setting;
use crate::openings::Generator;
use crate::stop::Stop;

#[derive(clap::Args)]
pub struct Args {
    /// How many to make
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// The length of each
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = value_parser!(u8).range(1..=100))]
    plies: u8,
    /// The size of the search that scores each
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    nodes: u64,
    /// The largest absolute score that one may have, in centipawns
    #[arg(long, value_name = "CP", default_value_t = 100)]
    margin: u16,
    /// The seed of the moves
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    srand: u64,
    /// Search with the nn.bin in this folder, not the built-in evaluation
    #[arg(long, value_name = "DIR")]
    eval_dir: Option<PathBuf>,
    /// Any USI option of Idaten's; may be repeated
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = parse_option)]
    options: Vec<(String, String)>,
    #[command(flatten)]
    threads: ThreadFlags,
}

fn parse_option(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("it must be NAME=VALUE")
}

pub fn run(args: Args, stop: &Stop) -> Result<()> {
    let Args { count, plies, nodes, margin, srand: seed, eval_dir, options, threads } = args;
    if let Some((name, _)) = options.iter().find(|(name, _)| eval_dir.is_some() && is_same_setting(name, "EvalDir")) {
        return Err(Usage(anyhow!("--eval-dir and --option {name} both name a network: give one")).into());
    }
    let generator =
        Generator { count: count as usize, plies: plies.into(), nodes, margin: margin.into(), seed, eval_dir, options };
    let mut progress = Progress::new(0, count.into(), "openings");
    generator.generate(threads.count(), stop, |position| {
        progress.advance(String::new);
        progress.aside(|| print(position.to_usi().trim_start_matches("position ")))
    })
}
