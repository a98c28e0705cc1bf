//! `idaten-lab data`

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::value_parser;
use idaten::Rules;
use idaten::unstable::is_same;

use super::datagen::{NetworkFlags, print_totals};
use super::flags::{MAX_NODES, MemoryFlags, ThreadFlags, spec};
use super::key_values::KeyValues;
use super::terminal::{Usage, print, print_figures, with_progress};
use crate::data::{self, Inputs, Output, Statistics};
use crate::engine::{Engine, Limit, Time};
use crate::monitor::Monitor;
use crate::report::data_text;
use crate::selfplay::Labeller;
use crate::stop::Stop;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Count what files hold, and check them
    Stats {
        /// .shard, .psv, .bin or .hcpe files, game records, or folders of them, or a match's folder
        #[arg(required = true, value_name = "FILE")]
        inputs: Vec<PathBuf>,
        /// Print the figures as JSON
        #[arg(long)]
        json: bool,
    },
    /// Join files, in any format
    #[command(visible_alias = "convert")]
    Merge(Files),
    /// Put the positions in random order
    Shuffle {
        #[command(flatten)]
        files: Files,
        /// The seed of the order
        #[arg(long, value_name = "SEED", default_value_t = 1)]
        srand: u64,
        #[command(flatten)]
        memory: MemoryFlags,
    },
    /// Keep only the first record of each position
    Dedup {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        memory: MemoryFlags,
    },
    /// Score the positions again, with a network or a USI engine
    Rescore(Box<Rescore>),
}

#[derive(clap::Args)]
pub struct Rescore {
    /// Data files, game records, or folders of them, or a match's folder
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The shard to write, named *.shard. The same command resumes it
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// The nodes of each search [default: 3000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_NODES))]
    nodes: Option<u64>,
    #[command(flatten)]
    network: NetworkFlags,
    /// Search with this engine instead: cmd=PROGRAM [option.NAME=VALUE] [nodes=N] [depth=N] [st=SECONDS]
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE", conflicts_with_all = ["eval_file", "eval_shape", "fv_scale"])]
    engine: Vec<String>,
    #[command(flatten)]
    threads: ThreadFlags,
    /// Print the totals as JSON
    #[arg(long)]
    json: bool,
}

impl Rescore {
    fn run(self, stop: &Stop) -> Result<()> {
        if let Some(folder) = self.inputs.iter().find(|input| is_in_folder(&self.out, input)) {
            bail!("{} is in {}, a folder being read; choose a name outside it", self.out.display(), folder.display());
        }
        let nodes = self.nodes.unwrap_or(3000);
        let labeller = if self.engine.is_empty() {
            Labeller::Network { evaluator: self.network.evaluator()?, nodes }
        } else {
            let mut spec = KeyValues::read("--engine", &self.engine, spec).map_err(Usage)?;
            ensure!(matches!(spec.limit.time, None | Some(Time::Fixed { .. })), "rescore takes nodes=, depth= or st=");
            if spec.limit == Limit::default() {
                spec.limit.nodes = Some(nodes);
            } else if self.nodes.is_some() {
                return Err(Usage(anyhow!("--engine has its own limit: write nodes= there, and not --nodes")).into());
            }
            Labeller::Engine(Box::new(Engine::probe_all(&[spec], Rules::default(), stop)?.remove(0)))
        };
        let inputs = Inputs::new(&self.inputs)?;
        print_totals(
            with_progress(stop, |monitor| labeller.rescore(inputs, &self.out, self.threads.count(), monitor))?,
            self.json,
        )
    }
}

#[derive(clap::Args)]
pub struct Files {
    /// .shard, .psv, .bin or .hcpe files, game records, or folders of them, or a match's folder
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// A new file, in the format that its name ends in
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Replace it whatever it holds, or write it into a folder that is being read
    #[arg(long)]
    force: bool,
}

impl Files {
    fn rewrite(self, stop: &Stop, work: impl FnOnce(&mut Inputs, &mut Output, Monitor) -> Result<()>) -> Result<()> {
        let mut inputs = Inputs::new(&self.inputs)?;
        let folder = self.inputs.iter().find(|input| is_in_folder(&self.out, input));
        if let Some(folder) = folder.filter(|_| !self.force) {
            bail!(
                "{} is in {}, a folder being read, which would then hold these positions twice; choose a name outside \
                 it, or give --force",
                self.out.display(),
                folder.display()
            );
        }
        // Found only by way of its folder, OUT may be an earlier result or an original. Only the first is replaced.
        let is_named = self.inputs.iter().any(|input| is_same(input, &self.out));
        let is_found = !is_named && inputs.files.extract_if(.., |file| is_same(&file.0, &self.out)).count() > 0;
        let mut output = Output::new(&self.out, &inputs, self.force && !is_found)?;
        if is_found {
            output.way_out = "it is in a folder being read, so choose another name, or name the files to read";
        }
        with_progress(stop, |monitor| work(&mut inputs, &mut output, monitor))?;
        print(&format!("{} positions", output.finish()?))
    }
}

/// Whether reading `folder` would find `file`, which need not exist yet.
fn is_in_folder(file: &Path, folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    let mut names = [std::path::absolute(file), file.canonicalize()].into_iter().flatten();
    names.any(|name| name.with_file_name("").canonicalize().is_ok_and(|parent| parent == folder))
}

pub fn run(args: Args, stop: &Stop) -> Result<()> {
    match args {
        Args::Stats { inputs, json } => print_figures(
            &with_progress(stop, |monitor| Statistics::of(&mut Inputs::new(&inputs)?, monitor))?,
            json,
            data_text,
        ),
        Args::Rescore(rescore) => rescore.run(stop),
        Args::Merge(files) => files.rewrite(stop, data::merge),
        Args::Shuffle { files, srand, memory } => {
            files.rewrite(stop, |inputs, output, monitor| data::shuffle(inputs, output, srand, memory.bytes(), monitor))
        }
        Args::Dedup { files, memory } => files
            .rewrite(stop, |inputs, output, monitor| data::remove_duplicates(inputs, output, memory.bytes(), monitor)),
    }
}
