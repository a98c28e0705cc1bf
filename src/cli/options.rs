//! The flags of every command that runs an engine.

use anyhow::{Context, Result, ensure};

use crate::engine::{Engine, Status, Warning};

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
    /// Whether `--option` gives this one.
    pub fn sets(&self, option: &str) -> bool {
        self.option.iter().any(|(name, _)| name.eq_ignore_ascii_case(option))
    }

    /// An engine with the command's own `settings`, which `--option` overrides.
    pub fn engine(&self, settings: impl IntoIterator<Item = (&'static str, String)>) -> Result<Engine> {
        let mut engine = Engine::new();
        for (name, value) in settings {
            engine.set_option(name, &value)?;
        }
        for (name, value) in &self.option {
            engine.set_option(name, value)?;
        }
        Ok(engine)
    }

    /// The same, prepared for real searches, so with no book.
    pub fn start(&self, settings: impl IntoIterator<Item = (&'static str, String)>) -> Result<(Engine, Status)> {
        let mut engine = self.engine(settings)?;
        engine.forbid_book();
        let status = engine.prepare()?;
        for warning in &status.warnings {
            // A result for another hash or thread count than was asked for would mislead.
            ensure!(matches!(warning, Warning::OptionFile { .. }), "{warning}");
            eprintln!("warning: {warning}");
        }
        Ok((engine, status))
    }
}
