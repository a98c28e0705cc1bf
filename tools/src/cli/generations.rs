//! `idaten-lab generations`

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;

use super::flags::{MAX_GAMES, MAX_NODES, MemoryFlags, ThreadFlags};
use super::terminal::{Usage, note, print_figures, with_progress};
use super::train::{RecipeFlags, within};
use crate::generations::{Generation, Plan, TrainingLoop, read_history};
use crate::report::{generation_line, generations_text, loss_page};
use crate::selfplay::WIN_SCORE;
use crate::stop::Stop;
use crate::train::{Architecture, Kind};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of the run. The same command resumes it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Games in a generation of full size. The first few are smaller
    #[arg(long, value_name = "N", default_value_t = 60_000, value_parser = value_parser!(u32).range(1..=MAX_GAMES))]
    games: u32,
    /// Nodes a move, at full size
    #[arg(long, value_name = "N", default_value_t = 800, value_parser = value_parser!(u64).range(1..=MAX_NODES))]
    nodes: u64,
    /// Adjudicate most games as won once this score has held for six plies. A lower one saves time, but makes the results less true
    #[arg(long, value_name = "N", default_value_t = WIN_SCORE, value_parser = value_parser!(i32).range(600..=30_000))]
    win_score: i32,
    /// Pairs of games that test a network, at full size
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u64).range(1..=4000))]
    rounds: u64,
    /// Nodes a move in that test [default: as in the generation's games]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_NODES))]
    test_nodes: Option<u64>,
    /// Accumulator values for each side. It may grow during a run [default: as it was, or 128]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    #[command(flatten)]
    recipe: RecipeFlags,
    /// Learn from the games of this many generations, as far as they are still there
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..))]
    window: u32,
    /// Train from random weights, not from the best network. It suits a large window
    #[arg(long)]
    afresh: bool,
    /// Go on from this network, not from the best, until a generation that did so is accepted. It needs --rate
    #[arg(long, value_name = "FILE", conflicts_with = "afresh", requires = "rate")]
    from: Option<PathBuf>,
    /// Stop after the generation of this number. With 0, only print the history
    #[arg(long, value_name = "N", default_value_t = 999, value_parser = value_parser!(u32).range(0..=999))]
    last: u32,
    /// After this long in all, stop once two generations in a row have not gained
    #[arg(long, value_name = "HOURS", default_value_t = 12.0, value_parser = within(0.0..=1e6))]
    min_hours: f64,
    /// After this long in all, start no generation
    #[arg(long, value_name = "HOURS", default_value_t = 20.0, value_parser = within(0.0..=1e6))]
    max_hours: f64,
    /// Commit the folder to its git repository after each generation
    #[arg(long)]
    commit: bool,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    memory: MemoryFlags,
    /// Print the generations as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, stop: &Stop) -> Result<()> {
    Architecture::new(Kind::Idaten, args.width).map_err(Usage)?;
    let print = |history: Vec<Generation>| print_figures(&history, args.json, |history| generations_text(history));
    if args.last == 0 {
        return print(read_history(&args.out)?);
    }
    let plan = Plan {
        games: args.games,
        nodes: args.nodes,
        win_score: args.win_score,
        pairs: args.rounds,
        test_nodes: args.test_nodes,
        width: args.width,
        recipe: args.recipe.recipe(),
        schedules_rate: args.recipe.rate.is_none(),
        window: args.window,
        afresh: args.afresh,
        from: args.from,
        last: args.last,
        min_hours: args.min_hours,
        max_hours: args.max_hours,
        commits: args.commit,
        threads: args.threads.count(),
        memory: args.memory.bytes(),
        plot: loss_page,
    };
    let mut training_loop = TrainingLoop::open(&plan, &args.out)?;
    loop {
        if let Some(reason) = training_loop.end() {
            note(&format!("stopping: {reason}"));
            return print(training_loop.into_history());
        }
        note(&generation_line(with_progress(stop, |monitor| training_loop.advance(monitor))?));
    }
}
