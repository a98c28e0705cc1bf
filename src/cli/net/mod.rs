//! `idaten net`.

mod add;
mod archive;
mod check;
mod download;
mod list;

use std::io::Write;
use std::path::PathBuf;

use add::lock;
use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;

use crate::engine::networks::{Source, Store};
use crate::eval::nnue::ShapeHint;
use crate::play::{Catalogue, Name};
use crate::sys::file::read_text;

const MAX_CATALOGUE_MIB: u64 = 1;

#[derive(clap::Args)]
#[command(after_help = "Networks are kept in your data folder, or in the one that IDATEN_DATA_DIR names.")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Use this catalogue of networks instead of the built-in one
    #[arg(long, value_name = "FILE", global = true)]
    catalogue: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Show the installed networks, and those that can be installed
    List {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Download a network from its publisher, and play with it from now on
    Install { name: Name },
    /// Copy a network from a file, a folder, or a 7z or zip archive, and play with it from now on
    Add(add::Arguments),
    /// Play with an installed network from now on, or with built-in
    Use { name: Name },
    /// Load a network, and report its shape, hash and scale
    Check(check::Arguments),
    /// Delete an installed network
    Remove { name: Name },
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let catalogue = match &arguments.catalogue {
        None => Catalogue::built_in(),
        Some(path) => (read_text(path, MAX_CATALOGUE_MIB).and_then(|json| Catalogue::parse(&json)))
            .with_context(|| format!("cannot read the catalogue {}", path.display()))?,
    };
    let store = || Store::of_user().context("there is no data folder: set IDATEN_DATA_DIR to one");
    match &arguments.command {
        Command::List { json } => list::run(Store::of_user().as_ref(), &catalogue, *json, out),
        Command::Check(arguments) => check::run(arguments, &catalogue, out),
        Command::Install { name } => add::install(&store()?, &catalogue, name, out),
        Command::Add(arguments) => add::run(arguments, &store()?, &catalogue, out),
        Command::Use { name } => {
            let store = store()?;
            let locked = lock(&store)?;
            if *name != Name::built_in() {
                ensure_installed(&store, name)?;
            }
            // A network that does not load would stop the engine in a GUI, where the cause is hard to see.
            check::load(&Source::installed(&store, name.clone())?, ShapeHint::default(), &catalogue)?;
            locked.choose(name)?;
            Ok(writeln!(out, "Idaten now plays with {name}")?)
        }
        Command::Remove { name } => {
            ensure!(*name != Name::built_in(), "the built-in network cannot be removed");
            let store = store()?;
            let locked = lock(&store)?;
            let folder = store.folder(name);
            let is_foreign = folder.exists() && !store.names().contains(name);
            ensure!(!is_foreign, "{} has no network.json, so it may be yours: move or delete it", folder.display());
            ensure_installed(&store, name)?;
            add::ensure_nothing_added(&folder)?;
            let was_chosen = store.choice().is_ok_and(|choice| choice.as_ref() == Some(name));
            locked.remove(name).with_context(|| format!("cannot remove {}", store.folder(name).display()))?;
            writeln!(out, "removed {name}")?;
            if was_chosen {
                writeln!(out, "no network is chosen now: see idaten net list")?;
            }
            Ok(())
        }
    }
}

fn ensure_installed(store: &Store, name: &Name) -> Result<()> {
    let names = store.names();
    if !names.contains(name) {
        let names: Vec<&str> = names.iter().map(Name::as_str).collect();
        let there = if names.is_empty() { "none is".into() } else { format!("these are: {}", names.join(", ")) };
        bail!("{name} is not installed; {there}");
    }
    Ok(())
}
