//! `idaten search`.

use std::io::Write;

use anyhow::{Context, Result};
use clap::value_parser;
use serde_json::json;

use crate::board::Position;
use crate::search::textbook::{Method, Solution, search};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long)]
    method: Method,
    /// The number of plies
    #[arg(long, value_parser = value_parser!(u32).range(1..=32))]
    depth: u32,
    /// An SFEN or a USI position line
    #[arg(long, default_value = "startpos")]
    sfen: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let position: Position = arguments.sfen.parse().context("bad position")?;
    let Solution { value, best_move, nodes } = search(arguments.method, position.board(), arguments.depth);
    let best_move = best_move.map_or("resign".into(), |mv| mv.to_string());
    if arguments.json {
        writeln!(out, "{}", json!({ "value": value, "bestmove": best_move, "nodes": nodes }))?;
    } else {
        writeln!(out, "value {value} bestmove {best_move} nodes {nodes}")?;
    }
    Ok(())
}
