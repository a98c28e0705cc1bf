//! `idaten search`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{ValueEnum, builder::PossibleValue, value_parser};
use serde_json::json;

use crate::search::textbook::{Method, Solution, search};

impl ValueEnum for Method {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Minimax, Self::AlphaBeta, Self::Pvs]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(["minimax", "alphabeta", "pvs"][*self as usize]))
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long)]
    method: Method,
    /// The number of plies
    #[arg(long, value_parser = value_parser!(u32).range(1..=32))]
    depth: u32,
    /// An SFEN, a USI position line, a game record, or - for standard input
    #[arg(long, default_value = "startpos")]
    sfen: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let position = super::input::position(&arguments.sfen)?;
    let Solution { value, best_move, nodes } = search(arguments.method, position.board(), arguments.depth);
    let best_move = best_move.map_or("resign".into(), |mv| mv.to_string());
    if arguments.json {
        writeln!(out, "{}", json!({ "value": value, "bestmove": best_move, "nodes": nodes }))?;
    } else {
        writeln!(out, "value {value} bestmove {best_move} nodes {nodes}")?;
    }
    Ok(())
}
