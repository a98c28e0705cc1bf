//! `idaten bench`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::value_parser;
use serde_json::json;

use super::options::EngineOptions;
use crate::board::Position;
use crate::engine::{Limits, Progress};
use crate::types::text;

const POSITIONS: &str = include_str!("bench.sfen");
const DEFAULT_DEPTH: u32 = 13;
const MAX_FILE_MIB: u64 = 16;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The size of the transposition table
    #[arg(long, value_name = "MB", default_value_t = 16, value_parser = value_parser!(u32).range(1..))]
    hash: u32,
    /// Search each position to this depth [default: 13]
    #[arg(long, group = "limit", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Search each position for this many nodes
    #[arg(long, group = "limit", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Search each position for this long
    #[arg(long, group = "limit", value_name = "MS", value_parser = value_parser!(u64).range(1..))]
    movetime: Option<u64>,
    /// A file with an SFEN or a USI position line on each line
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
    let positions = match &arguments.positions {
        Some(path) => text::read(path, MAX_FILE_MIB)
            .map_err(Into::into)
            .and_then(|text| parse_positions(&text))
            .with_context(|| path.display().to_string())?,
        None => parse_positions(POSITIONS)?,
    };
    let limits = match (arguments.nodes, arguments.movetime) {
        (Some(nodes), _) => Limits::nodes(nodes),
        (_, Some(ms)) => Limits::move_time(Duration::from_millis(ms)),
        _ => Limits::depth(arguments.depth.unwrap_or(DEFAULT_DEPTH)),
    };
    let (mut engine, status) = arguments.options.start(settings(arguments)?)?;
    eprintln!("{status}");

    let mut total = Progress::default();
    for (number, position) in (1..).zip(&positions) {
        engine.prepare()?;
        let progress = engine.go(position, limits.clone(), |_| {})?.wait().progress;
        let depth = progress.variations[0].depth;
        eprintln!("position {number}/{}: depth {depth}, {} visited", positions.len(), progress.nodes);
        (total.nodes, total.time) = (total.nodes + progress.nodes, total.time + progress.time);
    }

    let (nodes, nps) = (total.nodes, total.nodes_per_second());
    if arguments.json {
        let figures = json!({
            "nodes": nodes, "nps": nps, "seconds": total.time.as_secs_f64(), "positions": positions.len(),
            "threads": status.threads, "hash": status.hash_mib, "tier": status.vector_tier, "evaluation": status.evaluation,
        });
        writeln!(out, "{figures}")?;
    } else {
        writeln!(out, "{nodes} nodes {nps} nps")?;
    }
    Ok(())
}

fn settings(arguments: &Arguments) -> Result<Vec<(&'static str, String)>> {
    let mut settings = vec![("Threads", arguments.threads.to_string()), ("USI_Hash", arguments.hash.to_string())];
    if let Some(folder) = &arguments.eval_dir {
        // On the command line a path is relative to the working folder, not to the executable.
        settings.push(("EvalDir", std::path::absolute(folder)?.to_str().context("--eval-dir is not Unicode")?.into()));
    }
    Ok(settings)
}

fn parse_positions(text: &str) -> Result<Vec<Position>> {
    let positions = text::content_lines(text)
        .map(|(number, line)| line.parse().with_context(|| format!("line {number}")))
        .collect::<Result<Vec<Position>>>()?;
    if positions.is_empty() {
        bail!("it holds no position");
    }
    Ok(positions)
}
