//! The command line.

mod average;
mod cluster_plan;
mod collect;
mod concurrency;
mod data;
mod datagen;
mod flags;
mod generations;
mod key_values;
mod matches;
mod openings;
mod own_files;
mod page;
mod report;
mod speed;
mod terminal;
mod train;
mod tune;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::stop::Stop;

/// Matches, statistics and tuning for USI shogi engines, and training for Idaten's networks.
///
/// Every flag takes one dash, as in fastchess, or two.
#[derive(Parser)]
#[command(name = "idaten-lab", version, args_override_self = true)]
enum Command {
    /// Play a match or a tournament
    Match(matches::Args),
    /// Merge the folders of a match, and show its result
    Report(report::Args),
    /// Gather the rounds that several machines played into one folder
    Collect(collect::Args),
    /// Tune an engine's options by SPSA
    Tune(tune::Args),
    /// Print distinct, balanced start positions
    Openings(openings::Args),
    /// Compare engines' speed and memory
    Speed(speed::Args),
    /// Play self-play games for training
    Datagen(datagen::Args),
    /// Inspect, merge, shuffle and convert training data
    #[command(subcommand)]
    Data(data::Args),
    /// Train a network
    Train(train::Args),
    /// Average the weights of a run's networks
    Average(average::Args),
    /// Play, train and test, generation after generation
    Generations(generations::Args),
    /// Parse a command for idaten-cluster
    #[command(subcommand, hide = true)]
    ClusterPlan(cluster_plan::Args),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Gives a second dash to each long flag that has one, since clap would read `-engine` as six short flags.
fn with_two_dashes(mut args: Vec<OsString>) -> Vec<OsString> {
    for arg in args.iter_mut().skip(1).take_while(|arg| *arg != "--") {
        if let Some(name) = arg.to_str().and_then(|arg| arg.strip_prefix('-'))
            && name.len() > 1
            && name.starts_with(|c: char| c.is_ascii_lowercase())
        {
            *arg = format!("--{name}").into();
        }
    }
    args
}

pub fn main() -> ExitCode {
    idaten::unstable::survive_file_size_limit();
    let matches = Command::command().get_matches_from(with_two_dashes(std::env::args_os().collect()));
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let mut flags = &matches;
    while let Some((_, inner)) = flags.subcommand() {
        flags = inner;
    }
    // clap's derive flattens repeated flags, so each `-engine`'s words are read from the matches.
    let engines = flags.try_get_occurrences::<String>("engine").ok().flatten();
    let engines: Vec<Vec<String>> = engines.into_iter().flatten().map(|words| words.cloned().collect()).collect();

    let result = match command {
        Command::Match(args) => matches::run(args, &engines, &stop_on_signal()),
        Command::Report(args) => report::run(args),
        Command::Collect(args) => collect::run(args),
        Command::Tune(args) => tune::run(args, &engines, &stop_on_signal()),
        Command::Openings(args) => openings::run(args, &stop_on_signal()),
        Command::Speed(args) => speed::run(args, &engines, &stop_on_signal()),
        Command::Datagen(args) => datagen::run(args, &stop_on_signal()),
        Command::Data(args) => data::run(args, &stop_on_signal()),
        Command::Train(args) => train::run(args, &stop_on_signal()),
        Command::Average(args) => average::run(args),
        Command::Generations(args) => generations::run(args, &stop_on_signal()),
        Command::ClusterPlan(args) => cluster_plan::run(args, flags, &engines),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            // clap_complete would offer hidden commands too.
            let all = Command::command();
            let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
            let mut shown = clap::Command::new("idaten-lab").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
            clap_complete::generate(shell, &mut shown, "idaten-lab", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())
        }
    };
    let Some(error) = result.err().filter(|error| !error.is::<terminal::OutputClosed>()) else {
        return ExitCode::SUCCESS;
    };
    terminal::note(&format!("error: {error:#}"));
    ExitCode::from(if error.is::<terminal::Usage>() { 2 } else { 1 })
}

fn stop_on_signal() -> Stop {
    let stop = Stop::default();
    let raised = stop.clone();
    // If this fails, Ctrl-C kills the process, which is safe too.
    let _ = ctrlc::set_handler(move || raised.raise());
    stop
}
