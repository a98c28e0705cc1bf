//! `idaten-lab collect`

use std::path::PathBuf;

use anyhow::Result;

use super::terminal::print_figures;
use crate::matches::collect;
use crate::report::match_text;

#[derive(clap::Args)]
pub struct Args {
    /// Folders that played rounds of one match, with the same settings and seed
    #[arg(required = true, value_name = "PART")]
    parts: Vec<PathBuf>,
    /// The match's own folder. It gets the games that it lacks, and is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    print_figures(&collect(&args.out, &args.parts)?.summary(), args.json, match_text)
}
