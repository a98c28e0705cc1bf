//! `idaten-lab report`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::terminal::print_figures;
use crate::matches::merge;
use crate::report::{match_page, match_text};

#[derive(clap::Args)]
pub struct Args {
    /// Folders that `match -out` made with the same engines and settings
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Also write a page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let tally = merge(&args.dirs)?;
    if let Some(path) = &args.html {
        std::fs::write(path, match_page(&tally)?).with_context(|| format!("cannot write {}", path.display()))?;
    }
    print_figures(&tally.summary(), args.json, match_text)
}
