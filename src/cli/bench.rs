//! `idaten bench`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, FromArgMatches, value_parser};
use serde_json::json;

use super::input;
use super::list::PositionList;
use super::options::{self, EngineOptions, LimitFlags};
use crate::play::{Limits, Progress};

const POSITIONS: &str = include_str!("bench.sfen");
const DEFAULT_DEPTH: u32 = 13;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The size of the transposition table
    #[arg(long, value_name = "MB", default_value_t = 16, value_parser = value_parser!(u32).range(1..))]
    hash: u32,
    #[command(flatten)]
    limit: LimitFlags,
    /// A file with an SFEN or a USI position line on each line, a game record, or - for standard input
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// The folder of a network, nn.bin
    #[arg(long, value_name = "DIR")]
    eval_dir: Option<PathBuf>,
    #[command(flatten)]
    options: EngineOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    Ok(writeln!(out, "{}", measure(arguments, |line| note!("{line}"))?)?)
}

/// Hosts cannot take standard error, so this shows no progress.
pub fn under_usi(flags: Vec<String>) -> Result<String> {
    let command = Arguments::augment_args(clap::Command::new("bench").no_binary_name(true).disable_help_flag(true));
    let arguments = command.try_get_matches_from(flags).and_then(|found| Arguments::from_arg_matches(&found));
    let arguments = arguments.map_err(|error| anyhow!("{}", error.to_string().lines().next().unwrap_or_default()))?;
    ensure!(!arguments.positions.as_deref().is_some_and(input::is_stream), "standard input is for commands here");
    measure(&arguments, drop)
}

/// Returns the figures as a line.
fn measure(arguments: &Arguments, progress_line: fn(String)) -> Result<String> {
    let (list, name) = match &arguments.positions {
        Some(path) => (PositionList::read(path)?, input::name(path)),
        None => (PositionList::Lines(POSITIONS.into()), String::new()),
    };
    let count = list.check().context(name)?;
    let limits = arguments.limit.or(Limits::depth(DEFAULT_DEPTH));
    let (mut engine, status) = options::start(arguments.options.isolated_engine(settings(arguments)?)?)?;
    progress_line(status.to_string());

    let mut total = Progress::default();
    for (number, entry) in (1..).zip(list.iter()) {
        engine.prepare()?;
        let progress = engine.go(&entry.position()?, limits.clone(), |_| {})?.wait().progress;
        let depth = progress.variations[0].depth;
        progress_line(format!("position {number}/{count}: depth {depth}, {} visited", progress.nodes));
        (total.nodes, total.time) = (total.nodes + progress.nodes, total.time + progress.time);
    }

    let (nodes, nps) = (total.nodes, total.nodes_per_second());
    if arguments.json {
        let figures = json!({
            "nodes": nodes, "nps": nps, "seconds": total.time.as_secs_f64(), "positions": count,
            "threads": status.threads, "hash": status.hash_mib, "tier": status.vector_tier, "evaluation": status.evaluation,
        });
        Ok(figures.to_string())
    } else {
        Ok(format!("{nodes} nodes {nps} nps"))
    }
}

fn settings(arguments: &Arguments) -> Result<Vec<(&'static str, String)>> {
    let mut settings = vec![("Threads", arguments.threads.to_string()), ("USI_Hash", arguments.hash.to_string())];
    if let Some(folder) = &arguments.eval_dir {
        // On the command line a path is relative to the working folder, not to the executable.
        settings.push(("EvalDir", std::path::absolute(folder)?.to_str().context("--eval-dir is not Unicode")?.into()));
    }
    Ok(settings)
}
