//! `idaten-lab train`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::value_parser;

use super::flags::{MemoryFlags, ThreadFlags};
use super::terminal::{Usage, print_figures, with_progress};
use crate::data::Inputs;
use crate::report::{loss_page, trained_text};
use crate::stop::Stop;
use crate::train::{Architecture, Filter, Kind, Model, Recipe, Target, Training, Weighting};

#[derive(clap::Args)]
pub struct Args {
    /// .shard, .psv, .bin or .hcpe files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The folder for the network, the checkpoint and the loss plot. The same command resumes it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The kind of network [default: that of --from, or idaten]
    #[arg(long, value_enum, value_name = "KIND")]
    network: Option<Kind>,
    /// Accumulator values for each side [default: that of --from, or 128, or 256 for an nn.bin]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// Start from this network, of one of those kinds, not from random weights
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Put this network beside that of --from, and learn the mean of their values in place of the scores
    #[arg(long, value_name = "FILE", requires = "from", conflicts_with_all = ["result_weight", "td_lambda"])]
    join: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeFlags,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    memory: MemoryFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct RecipeFlags {
    /// Passes over the data
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
    epochs: u32,
    /// Positions in a step
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = value_parser!(u32).range(1..=65_536))]
    batch: u32,
    /// The peak learning rate [default: 0.005, and less for a generation that goes on from much training]
    #[arg(long, value_name = "RATE", value_parser = within(0.0..=1.0))]
    pub rate: Option<f64>,
    /// Weight decay, of the weights that depend on the king
    #[arg(long, value_name = "RATE", default_value_t = 0.5, value_parser = within(0.0..=100.0))]
    decay: f64,
    /// The WDL weight: the game result's share of the target. The rest is the search's score
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = within(0.0..=1.0))]
    result_weight: f64,
    /// TD(lambda): how much of the score target comes from the positions that follow
    #[arg(long = "foresight", value_name = "SHARE", default_value_t = 0.8, value_parser = within(0.0..=1.0))]
    td_lambda: f64,
    /// The seed of every random choice
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    srand: u64,
}

impl RecipeFlags {
    pub fn recipe(&self) -> Recipe {
        let Self { epochs, batch, rate, decay, result_weight, td_lambda, srand: seed } = *self;
        let [rate, decay, result_weight, td_lambda] =
            [rate.unwrap_or(0.005), decay, result_weight, td_lambda].map(|number| number as f32);
        Recipe {
            epochs,
            batch: batch as usize,
            rate,
            decay,
            target: Target { result_weight, td_lambda, filter: Filter::Tactics, weighting: Weighting::Volatility },
            seed,
        }
    }
}

pub fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("it must be a number from {} to {}", range.start(), range.end()))
    }
}

pub fn run(args: Args, stop: &Stop) -> Result<()> {
    let (architecture, recipe) =
        (Architecture::new(args.network.unwrap_or(Kind::Idaten), args.width).map_err(Usage)?, args.recipe.recipe());
    let mut teachers = Vec::new();
    let start = match &args.from {
        Some(file) => {
            let mut model = Model::load(file)?;
            if args.network.is_some_and(|kind| kind != model.architecture.kind) {
                return Err(Usage(anyhow!(
                    "{} is {}: leave --network out",
                    file.display(),
                    model.architecture.shape()
                ))
                .into());
            }
            if let Some(file) = &args.join {
                let other = Model::load(file)?;
                let joined = model.joined(&other).with_context(|| format!("cannot join {}", file.display()))?;
                teachers = vec![std::mem::replace(&mut model, joined), other];
            }
            model.widened(args.width.unwrap_or(model.architecture.width), recipe.seed)?
        }
        None => Model::random(architecture, recipe.seed),
    };
    let training = Training { start, teachers, recipe, threads: args.threads.count(), memory: args.memory.bytes() };
    let trained =
        with_progress(stop, |monitor| training.run(&mut Inputs::new(&args.inputs)?, &args.out, loss_page, monitor))?;
    print_figures(&trained, args.json, trained_text)
}
