//! `idaten book stats`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::file::{cannot_read, describe, sort};
use super::games::distinct_games;
use crate::book::{Book, Entries, Losses, Matching};

const EXITS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    book: PathBuf,
    /// Also say where the games in this folder and those below it leave the book
    #[arg(long, value_name = "DIR")]
    games: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// How often each number occurs.
#[derive(Default, Serialize)]
struct Histogram(BTreeMap<u32, u64>);

impl Histogram {
    fn add(&mut self, number: u32) {
        *self.0.entry(number).or_default() += 1;
    }

    fn total(&self) -> u64 {
        self.0.values().sum()
    }

    fn summary(&self) -> String {
        let (half, mut sum, numbers) = (self.total().div_ceil(2), 0, self.0.keys());
        let median = self.0.iter().find(|&(_, count)| {
            sum += count;
            sum >= half
        });
        match (numbers.clone().next(), median, numbers.last()) {
            (Some(least), Some((median, _)), Some(most)) => format!("{least} to {most}, median {median}"),
            _ => "none".into(),
        }
    }
}

#[derive(Default, Serialize)]
struct Stats {
    positions: u64,
    moves: u64,
    /// Of positions.
    plies: Histogram,
    /// Of moves.
    depths: Histogram,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
}

#[derive(Default, Serialize)]
struct Coverage {
    games: u64,
    /// Of games, by how many of their positions in a row the book has moves for.
    plies: Histogram,
    /// Those of the most games first.
    exits: Vec<Exit>,
}

/// The first position of some games that the book has no move for.
#[derive(Serialize)]
struct Exit {
    games: u64,
    sfen: String,
    /// The way that the first of them took.
    moves: Vec<String>,
}

fn coverage(book: &Book, folder: &Path) -> Result<Coverage> {
    let (mut coverage, mut exits) = (Coverage::default(), BTreeMap::new());
    for game in distinct_games(folder)? {
        let (boards, first_ply) = (game.boards(), game.ply() - game.moves().len() as u32);
        let mut plies = 0;
        while plies < boards.len() && !book.moves(&boards[plies], 0, Matching::default())?.is_empty() {
            plies += 1;
        }
        coverage.plies.add(plies as u32);
        if let Some(board) = boards.get(plies) {
            let (sfen, moves) = (board.to_sfen(first_ply + plies as u32), game.moves()[..plies].iter());
            let exit = || Exit { games: 0, sfen, moves: moves.map(ToString::to_string).collect() };
            exits.entry(board.key()).or_insert_with(exit).games += 1;
        }
    }
    (coverage.games, coverage.exits) = (coverage.plies.total(), exits.into_values().collect());
    coverage.exits.sort_by_key(|exit| (Reverse(exit.games), exit.moves.len()));
    Ok(coverage)
}

pub fn run(Arguments { book: path, games, json }: &Arguments, out: &mut dyn Write) -> Result<()> {
    let (mut stats, mut losses) = (Stats::default(), Losses::default());
    // Sorting joins the positions that are repeated.
    let book = sort(&[path], &std::env::temp_dir().join("stats.db"), &mut losses)?;
    for keyed in book.sorted(book.format) {
        let (_, entry) = keyed?;
        stats.plies.add(entry.ply);
        entry.moves.iter().for_each(|found| stats.depths.add(found.depth.into()));
    }
    describe(losses).for_each(|loss| note!("warning: left out {loss}"));
    (stats.positions, stats.moves) = (stats.plies.total(), stats.depths.total());
    if let Some(folder) = games {
        stats.coverage = Some(coverage(&Book::open(path).with_context(|| cannot_read(path))?, folder)?);
    }
    if *json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&stats)?)?);
    }
    writeln!(out, "{} positions, {} moves", stats.positions, stats.moves)?;
    writeln!(out, "plies: {}\nsearch depths: {}", stats.plies.summary(), stats.depths.summary())?;
    if let Some(Coverage { games, plies, exits }) = &stats.coverage {
        writeln!(out, "plies in the book, over {games} games: {}\nwhere they leave it:", plies.summary())?;
        for Exit { games, sfen, moves } in exits.iter().take(EXITS_SHOWN) {
            writeln!(out, "{games:6}  {}", if moves.is_empty() { sfen.clone() } else { moves.join(" ") })?;
        }
    }
    Ok(())
}
