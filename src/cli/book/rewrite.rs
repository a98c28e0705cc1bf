//! `idaten book convert`, `merge` and `backup`, which keep a book on disk whatever its size.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::earlier::{is_earlier_result, sources_comment};
use super::file::{describe, refuse_losses, save, sort};
use crate::analysis::book::is_checksum;
use crate::book::{BackedUp, Entries, Losses};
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

    /// Saves a book that was made from other files.
    fn save_result(&self, book: &dyn Entries, sources: &[&Path], claim: &WriteLock, losses: Losses) -> Result<usize> {
        claim
            .ensure_ours("it holds something that would be lost", |_| is_earlier_result(&self.path, book, sources))
            .with_context(|| cannot_write(&self.path))?;
        self.save(book, claim, Some(&sources_comment(sources)), losses)
    }

    fn save(
        &self,
        book: &dyn Entries,
        claim: &WriteLock,
        comment: Option<&String>,
        mut losses: Losses,
    ) -> Result<usize> {
        let positions = save(book, &self.path, claim, comment, &mut losses)?;
        describe(losses).for_each(|loss| note!("warning: left out {loss}"));
        Ok(positions)
    }
}

/// Each of the three returns how many positions it wrote.
pub fn convert(source: &Path, output: &Output) -> Result<usize> {
    let (claim, mut losses) = (output.claim(&[])?, Losses::default());
    let book = sort(&[source], &output.path, &mut losses)?;
    if !file::is_same(source, &output.path) {
        return output.save_result(&book, &[source], &claim, losses);
    }
    if !output.force {
        refuse_losses(&book, &output.path, losses)?;
    }
    output.save(&book, &claim, None, losses)
}

pub fn merge(sources: &[PathBuf], output: &Output) -> Result<usize> {
    // A book that is named twice must not count twice.
    let is_new = |&index: &usize| !sources[..index].iter().any(|earlier| file::is_same(earlier, &sources[index]));
    let sources = Vec::from_iter((0..sources.len()).filter(is_new).map(|index| sources[index].as_path()));
    let (claim, mut losses) = (output.claim(&sources)?, Losses::default());
    let book = sort(&sources, &output.path, &mut losses)?;
    output.save_result(&book, &sources, &claim, losses)
}

pub fn backup(source: &Path, output: &Output) -> Result<usize> {
    let (claim, mut losses) = (output.claim(&[source])?, Losses::default());
    let mut sorted = sort(&[source], &output.path, &mut losses)?;
    sorted.header_comments.retain(|line| !is_checksum(line));
    let book = BackedUp::new(sorted).with_context(|| format!("cannot back up {}", source.display()))?;
    output.save_result(&book, &[source], &claim, losses)
}
