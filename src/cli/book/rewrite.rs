//! `idaten book convert`, `merge` and `backup`, which keep a book on disk whatever its size.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::earlier::{is_backed_up, is_covered, is_earlier_build};
use super::file::{describe, refuse_losses, save, sort};
use crate::analysis::book::is_checksum;
use crate::book::{BackedUp, BookMove, Entries, Losses};
use crate::cli::save::cannot_write;
use crate::sys::file::{self, WriteLock};

#[derive(clap::Args)]
pub struct Output {
    /// A name that ends in .ybb gives a binary book, and any other a text one
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    path: PathBuf,
    /// Replace OUT whatever it holds
    #[arg(long)]
    force: bool,
}

impl Output {
    /// The lock comes before any reading, since OUT may be an input.
    fn claim(&self, inputs: &[&Path]) -> Result<WriteLock> {
        WriteLock::named(&self.path, inputs.iter().copied(), self.force).with_context(|| cannot_write(&self.path))
    }

    fn ensure_ours(&self, claim: &WriteLock, is_ours: impl FnOnce(&Path) -> bool) -> Result<()> {
        claim.ensure_ours("it holds something that would be lost", is_ours).with_context(|| cannot_write(&self.path))
    }

    fn save(&self, book: &dyn Entries, claim: &WriteLock, mut losses: Losses, out: &mut dyn Write) -> Result<()> {
        let positions = save(book, &self.path, claim, &mut losses)?;
        describe(losses).for_each(|loss| note!("warning: left out {loss}"));
        Ok(writeln!(out, "{positions} positions")?)
    }
}

pub fn convert(source: &Path, output: &Output, out: &mut dyn Write) -> Result<()> {
    let (claim, mut losses) = (output.claim(&[])?, Losses::default());
    let book = sort(&[source], &output.path, &mut losses)?;
    if !file::is_same(source, &output.path) {
        let is_same = |old: &Path| is_covered(old, &book, |_, _, _| false).unwrap_or(false);
        output.ensure_ours(&claim, |old| is_same(old) || is_earlier_build(old, source, &book))?;
    } else if !output.force {
        refuse_losses(&book, &output.path, losses)?;
    }
    output.save(&book, &claim, losses, out)
}

pub fn merge(sources: &[PathBuf], output: &Output, out: &mut dyn Write) -> Result<()> {
    // A book that is named twice must not count twice.
    let is_new = |&index: &usize| !sources[..index].iter().any(|earlier| file::is_same(earlier, &sources[index]));
    let sources = Vec::from_iter((0..sources.len()).filter(is_new).map(|index| sources[index].as_path()));
    let (claim, mut losses) = (output.claim(&sources)?, Losses::default());
    let book = sort(&sources, &output.path, &mut losses)?;
    output.ensure_ours(&claim, |old| is_covered(old, &book, |_, new, old| new.depth > old.depth).unwrap_or(false))?;
    output.save(&book, &claim, losses, out)
}

pub fn backup(source: &Path, output: &Output, out: &mut dyn Write) -> Result<()> {
    let (claim, mut losses) = (output.claim(&[source])?, Losses::default());
    let mut sorted = sort(&[source], &output.path, &mut losses)?;
    sorted.header_comments.retain(|line| !is_checksum(line));
    let book = BackedUp::new(sorted).with_context(|| format!("cannot back up {}", source.display()))?;
    output.ensure_ours(&claim, |old| {
        let is_later = |number, new: &BookMove, old: &BookMove| book.is_link(number, new.mv) || new.depth > old.depth;
        is_covered(old, &book, is_later).unwrap_or(false) && is_backed_up(old).unwrap_or(false)
    })?;
    output.save(&book, &claim, losses, out)
}
