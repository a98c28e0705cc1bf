//! `idaten-lab cluster-plan`: parses a command of `idaten-cluster` and prints what it means, as JSON.
//!
//! Every batch runs `lab` with `arguments`, `files` is what to ship, and the rest says how to split and collect the job.
//! `engines`, or for `datagen` the `run` hash, is what the command would play here: a batch that differs is refused.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, value_parser};
use idaten::unstable::read_text;
use serde_json::{Value, json};

use super::flags::{MAX_GAMES, MAX_ROUNDS};
use super::terminal::{Usage, engine_warnings, print};
use super::{datagen, matches};
use crate::bundle::Bundle;
use crate::engine::{Edition, Engine, NETWORK_SIDE_FILES};
use crate::hash::hash_files;
use crate::matches::{ensure_resumable, whole_rounds};
use crate::stop::Stop;

const GAMES_A_SHARD: u32 = 200;

#[derive(clap::Subcommand)]
pub enum Args {
    #[command(override_usage = "idaten-cluster match -engine <KEY=VALUE>... -out <DIR> [OPTIONS]")]
    Match {
        #[command(flatten)]
        args: Box<matches::Args>,
        /// Rounds in a batch
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u64).range(1..=MAX_ROUNDS))]
        batch: u64,
    },
    #[command(override_usage = "idaten-cluster datagen --out <DIR> [OPTIONS]")]
    Datagen {
        #[command(flatten)]
        args: datagen::Args,
        /// How many batches to make
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_GAMES))]
        shards: Option<u32>,
    },
}

/// The flags that were typed, by their long names, each with its values.
struct Typed(BTreeMap<String, Vec<String>>);

impl Typed {
    fn of<A: clap::Args>(parsed: &ArgMatches) -> Self {
        let command = A::augment_args(clap::Command::new(""));
        let typed = command.get_arguments().filter_map(|arg| {
            let id = arg.get_id().as_str();
            (parsed.value_source(id)? == ValueSource::CommandLine).then_some(())?;
            let values = parsed.get_raw(id)?.filter(|_| arg.get_action().takes_values());
            Some((arg.get_long()?.into(), values.map(|value| value.to_string_lossy().into()).collect()))
        });
        Self(typed.collect())
    }

    /// Removes these flags, and returns them as arguments.
    fn take(&mut self, names: &[&str]) -> Vec<String> {
        Self(names.iter().filter_map(|&name| self.0.remove_entry(name)).collect()).arguments()
    }

    fn arguments(&self) -> Vec<String> {
        let arguments = self.0.iter().flat_map(|(name, values)| match &values[..] {
            // The value may start with a dash.
            [value] => vec![format!("--{name}={value}")],
            _ => [&[format!("--{name}")], &values[..]].concat(),
        });
        arguments.collect()
    }
}

pub fn run(args: Args, parsed: &ArgMatches, engines: &[Vec<String>]) -> Result<()> {
    let mut bundle = Bundle::default();
    let lab = bundle.add(&std::env::current_exe().context("cannot find idaten-lab itself")?)?;
    let mut plan = match args {
        Args::Match { args, batch } => {
            plan_match(&args, batch, Typed::of::<matches::Args>(parsed), engines, &mut bundle)?
        }
        Args::Datagen { args, shards } => plan_datagen(&args, shards, Typed::of::<datagen::Args>(parsed), &mut bundle)?,
    };
    plan["lab"] = lab.into();
    plan["files"] = serde_json::to_value(bundle.entries)?;
    print(&plan.to_string())
}

fn plan_match(
    args: &matches::Args,
    batch: u64,
    mut typed: Typed,
    engines: &[Vec<String>],
    bundle: &mut Bundle,
) -> Result<Value> {
    let out = args.out.as_deref().context("match needs -out DIR").map_err(Usage)?;
    if let Some(name) = ["log", "output", "use-affinity"].into_iter().find(|&name| typed.0.contains_key(name)) {
        return Err(Usage(anyhow!("-{name} is for a match on one machine")).into());
    }
    let plan = args.plan(engines).map_err(Usage)?;
    let (collect, report) = (typed.take(&["event", "site"]), typed.take(&["json"]));
    typed.take(&["out", "firstround", "rounds", "engine"]);
    // Only the SPRT over all the games may end the match.
    let plays_on = typed.0.insert("play-on".into(), Vec::new()).is_some();
    let specs = plan.specs_for(Some(out));
    typed.take(&["first-edition", "second-edition"]);
    match specs[0].edition {
        Edition::First => typed.0.insert("first-edition".into(), Vec::new()),
        Edition::Second => typed.0.insert("second-edition".into(), Vec::new()),
        Edition::Third => None,
    };
    // This machine need not have a worker's memory or cores, so a fallback is for each worker to refuse.
    let probed = Engine::identify_all(&specs, plan.conditions.referee.rules(), &Stop::default())?;
    ensure_resumable(out, &probed)?;
    if let Some(file) = &plan.conditions.openings.file {
        let words = typed.0.entry("openings".into()).or_default();
        words.retain(|word| !word.starts_with("file="));
        words.push(format!("file={}", bundle.add(file)?));
    }

    // Keys that may name files move from `-each` to the engines, since each may find other files by them.
    let kept = |words: &[String]| Vec::from_iter(words.iter().filter(|word| !Bundle::replaces(word)).cloned());
    let each = typed.0.remove("each").map(|words| kept(&words)).filter(|words| !words.is_empty());
    typed.0.extend(each.map(|words| ("each".into(), words)));
    let mut arguments = typed.arguments();
    for ((spec, engine), words) in specs.iter().zip(&probed).zip(engines) {
        arguments.extend([vec!["--engine".into()], kept(words), bundle.add_engine(spec, engine)?].concat());
    }
    Ok(json!({
        "arguments": arguments,
        "out": utf8(out)?,
        "rounds": [plan.rounds.start, plan.rounds.end],
        "batch": batch,
        "plays_on": plays_on,
        "played": whole_rounds(out)?,
        "engines": probed.iter().map(Engine::identity).collect::<Result<Vec<_>>>()?,
        "warnings": engine_warnings(&probed),
        "collect": collect,
        "report": report,
    }))
}

fn plan_datagen(args: &datagen::Args, shards: Option<u32>, mut typed: Typed, bundle: &mut Bundle) -> Result<Value> {
    let (games, shards) = (args.games, shards.unwrap_or(args.games.div_ceil(GAMES_A_SHARD)));
    let check = || {
        ensure!(!typed.0.contains_key("shard"), "datagen takes --shards N, and gives each batch its own --shard");
        ensure!(shards <= games, "--shards takes a whole number from 1 to {games}, not {shards}");
        Ok(())
    };
    check().map_err(Usage)?;
    typed.take(&["out", "games", "starts", "first-edition"]);
    let named_network = typed.take(&["eval-file"]);
    let mut arguments =
        [vec![format!("--games={games}"), "--concurrency=1".into()], typed.take(&["concurrency"])].concat();
    arguments.extend(typed.arguments());
    // An old folder that began by material, and so names no network, goes on that way.
    let recorded =
        read_text(&args.out.join("datagen.json"), 1).ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
    let began_by_material = args.network.file().is_none() && recorded.is_some_and(|it| it["network"].is_null());
    let (starts, mut side_files) = (args.start_list()?, BTreeMap::new());
    let shards_made = args.out.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let (evaluator, is_old) = args.evaluator(began_by_material, &Vec::from_iter(shards_made), starts.as_ref())?;
    arguments.extend(is_old.then(|| "--first-edition".into()));
    if let Some(file) = &args.starts {
        arguments.push(format!("--starts={}", bundle.add(file)?));
    }
    if let Some(file) = args.network.file() {
        arguments.push(format!("--eval-file={}", bundle.add(file)?));
        let beside = NETWORK_SIDE_FILES.map(|name| file.with_file_name(name));
        for path in beside.iter().chain(&evaluator.progress_file).filter(|path| path.is_file()) {
            bundle.add(path)?;
            side_files.insert(path.file_name().unwrap_or_default().display().to_string(), hash_files(&[path])?);
        }
    } else {
        arguments.extend(named_network);
    }

    // Version 1 of `datagen.json` holds the other flags as they were typed.
    let mut settings: Value = typed.0.iter().map(|(name, values)| (name, values.join(" "))).collect();
    (settings["games"], settings["shards"]) = (games.into(), shards.into());
    let network = args.network.file().map(|file| hash_files(&[file])).transpose()?;
    settings["network"] = network.or_else(|| (!is_old).then(|| evaluator.name.clone())).into();
    starts.iter().for_each(|starts| settings["starts"] = starts.hash.clone().into());
    settings["side_files"] = json!(side_files);
    let run = args.datagen(&evaluator, starts.as_ref()).run_hash();
    Ok(json!({"arguments": arguments, "out": utf8(&args.out)?, "settings": settings, "run": run}))
}

fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("the name of {} is not Unicode", path.display()))
}
