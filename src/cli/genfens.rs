//! `idaten genfens`: random openings for OpenBench.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::list::{ListEntry, PositionList};
use super::options::{self, EngineOptions};
use crate::board::{Position, Rules};
use crate::engine::Engine;
use crate::play::Limits;
use crate::types::{Random, Score};

const RANDOM_PLIES: usize = 8;
const NODES: u64 = 5000;
/// The largest score that an opening may have, in centipawns. It grows with each try, for unbalanced books.
const MARGIN: i32 = 300;
const MAX_TRIES: i32 = 200;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: EngineOptions,
    /// How many openings to print
    count: u64,
    /// seed S, and book None or a file of positions to start from. Other words are ignored
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let value = |name: &str| arguments.words.iter().skip_while(|word| *word != name).nth(1);
    let seed = value("seed").map_or(Ok(0), |seed| seed.parse()).context("the seed must be a number below 2^64")?;
    let book = value("book").filter(|book| *book != "None").map_or("startpos", String::as_str);
    let list = PositionList::read(Path::new(book))?;
    list.check().context(book.to_owned())?;
    let starts: Vec<ListEntry> = list.iter().collect();
    let (mut engine, _) =
        options::start(arguments.options.isolated_engine([("Threads", "1".into()), ("USI_Hash", "4".into())])?)?;
    let mut random = Random::new(seed);
    for _ in 0..arguments.count {
        writeln!(out, "info string genfens {}", opening(&starts, &mut engine, &mut random)?.to_sfen())?;
        out.flush()?;
    }
    Ok(())
}

/// Random moves with SEE >= 0, retried until a short search finds the position balanced.
fn opening(starts: &[ListEntry], engine: &mut Engine, random: &mut Random) -> Result<Position> {
    for tries in 0..MAX_TRIES {
        let mut position = starts[random.below(starts.len())].position()?;
        for _ in 0..RANDOM_PLIES + random.below(2) {
            let mut moves = position.legal_moves();
            moves.retain(|&mv| position.board().see_ge(mv, 0));
            random.choose(&moves).into_iter().try_for_each(|mv| position.make(mv))?;
        }
        if position.outcome(Rules::default()).is_none() {
            let score = engine.go(&position, Limits::nodes(NODES), |_| {})?.wait().progress.variations[0].score;
            if matches!(score, Score::Centipawns(score) if score.abs() <= MARGIN + tries * tries) {
                return Ok(position);
            }
        }
    }
    anyhow::bail!("the book's positions lead only to games that are decided")
}
