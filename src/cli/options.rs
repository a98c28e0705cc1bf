//! The flags of every command that runs an engine.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use crate::engine::{Engine, Status, Warning};
use crate::play::Limits;

pub fn parse_seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).context("expected a number of seconds above zero")
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct LimitFlags {
    /// Search each position to this depth
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Search each position for this many nodes
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Search each position for this long
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..))]
    movetime: Option<u64>,
}

impl LimitFlags {
    pub fn or(&self, default: Limits) -> Limits {
        let time = self.movetime.map(Duration::from_millis).map(Limits::move_time);
        self.depth.map(Limits::depth).or(self.nodes.map(Limits::nodes)).or(time).unwrap_or(default)
    }
}

#[derive(clap::Args)]
pub struct SizeFlags {
    /// [default: all cores]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The size of the table [default: 256]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..))]
    hash: Option<u32>,
}

impl SizeFlags {
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, String)> {
        let threads = self.threads.map(|threads| ("Threads", threads.to_string()));
        threads.into_iter().chain(self.hash.map(|hash| ("USI_Hash", hash.to_string())))
    }
}

#[derive(clap::Args)]
pub struct EngineOptions {
    /// Set any USI option
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_option)]
    option: Vec<(String, String)>,
}

/// Checked here, so that a bad option counts as wrong usage.
fn parse_option(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
    Engine::new().set_option(name, value)?;
    Ok((name.to_owned(), value.to_owned()))
}

impl EngineOptions {
    /// The engine of a front end. `flags` are the command's own, which `--option` overrides.
    pub fn engine(&self, flags: impl IntoIterator<Item = (&'static str, String)>) -> Result<Engine> {
        self.apply(Engine::for_front_end(), flags)
    }

    /// The same, for a command with limits of its own, which an option file's limits for play must not cut short.
    pub fn analysis_engine(&self, flags: impl IntoIterator<Item = (&'static str, String)>) -> Result<Engine> {
        self.engine(["DepthLimit", "NodesLimit"].map(|limit| (limit, "0".into())).into_iter().chain(flags))
    }

    /// The same, for results that must not depend on what a user has installed or keeps beside the executable.
    pub fn isolated_engine(&self, flags: impl IntoIterator<Item = (&'static str, String)>) -> Result<Engine> {
        self.apply(Engine::new(), flags)
    }

    /// Whether `--option` sets this one.
    pub fn names(&self, option: &str) -> bool {
        self.option.iter().any(|(name, _)| name.eq_ignore_ascii_case(option))
    }

    pub fn names_network(&self) -> bool {
        self.names("EvalDir") || self.names("EvalFile")
    }

    fn apply(&self, mut engine: Engine, flags: impl IntoIterator<Item = (&'static str, String)>) -> Result<Engine> {
        for (name, value) in flags {
            engine.override_option(name, &value)?;
        }
        for (name, value) in &self.option {
            engine.override_option(name, value)?;
        }
        Ok(engine)
    }
}

/// Prepares an engine for real searches, so with no book.
pub fn start(mut engine: Engine) -> Result<(Engine, Status)> {
    engine.disable_book();
    let status = engine.prepare()?;
    status.option_files.iter().for_each(|file| note!("{file}"));
    for warning in &status.warnings {
        // A result for another hash or thread count than was asked for would mislead.
        ensure!(matches!(warning, Warning::OptionFile { .. } | Warning::Network { .. }), "{warning}");
        note!("warning: {warning}");
    }
    Ok((engine, status))
}
