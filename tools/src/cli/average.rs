//! `idaten-lab average`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{WriteLock, cannot_write};
use crate::train::average;

#[derive(clap::Args)]
pub struct Args {
    /// Networks that `train` or `generations` wrote, with a common ancestor. One that is named twice counts twice
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The network to write, of the same kind
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    /// Replace it whatever it holds
    #[arg(long)]
    force: bool,
}

pub fn run(Args { inputs, out, force }: Args) -> Result<()> {
    let bytes = average(&inputs)?.to_file();
    // The size comes first, since a file named by mistake may be gigabytes of games.
    let is_result = |old: &Path| {
        old.metadata().is_ok_and(|old| old.len() == bytes.len() as u64) && fs::read(old).is_ok_and(|old| old == bytes)
    };
    let write = || {
        let claim = WriteLock::named(&out, inputs.iter().map(PathBuf::as_path), force)?;
        claim.ensure_ours("it holds something else", is_result)?;
        claim.replace(|file| file.write_all(&bytes))
    };
    write().with_context(|| cannot_write(&out))
}
