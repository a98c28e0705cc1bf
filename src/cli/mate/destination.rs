//! Where solutions are saved.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::analysis::solution::progress_of;
use crate::cli::save::{self, cannot_write};
use crate::messages::{Language, message};
use crate::play::{MateProblem, MateReport};
use crate::record::Format;
use crate::sys::file::WriteLock;

pub struct Destination<'a> {
    path: &'a Path,
    /// For a folder, the digits in each file's name.
    digits: Option<usize>,
    source: &'a Path,
    is_forced: bool,
}

impl<'a> Destination<'a> {
    /// Checks each file before the searches, so that a refusal comes early.
    pub fn open(
        path: &'a Path,
        source: &'a Path,
        count: usize,
        is_forced: bool,
        problem: &dyn Fn(usize) -> Result<MateProblem>,
    ) -> Result<Self> {
        let is_folder =
            path.extension().is_none() || path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(
            is_folder || Format::named(path) == Some(Format::Kif),
            "the name {} must end in .kif or .kifu, or be a folder",
            path.display()
        );
        ensure!(is_folder || count == 1, "there are {count} problems, and a KIF file holds one: name a folder");
        let folder = if is_folder { Some(path) } else { path.parent() };
        folder.map_or(Ok(()), fs::create_dir_all).with_context(|| cannot_write(path))?;
        let destination = Self { path, digits: is_folder.then(|| count.to_string().len()), source, is_forced };
        for index in (0..count).filter(|&index| index == 0 || destination.file(index).exists()) {
            problem(index).map_or(Ok(()), |problem| destination.claim(index, &problem).map(drop))?;
        }
        Ok(destination)
    }

    pub fn save(&self, index: usize, problem: &MateProblem, report: &MateReport, language: Language) -> Result<()> {
        let (path, claim) = (self.file(index), self.claim(index, problem)?);
        let is_behind = |old: [u8; 2]| old.iter().zip(report.progress()).any(|(&old, new)| new < old);
        if !self.is_forced && earlier_progress(&path, problem).is_some_and(is_behind) {
            note!("{}", language.say(message!("mate-kept", path = path.display().to_string())));
            return Ok(());
        }
        let bytes = save::encode(&[report.to_game(problem).record().clone()], Format::Kif, &path)?;
        claim.replace(|out| out.write_all(&bytes)).with_context(|| cannot_write(&path))
    }

    fn file(&self, index: usize) -> PathBuf {
        self.digits.map_or(self.path.into(), |digits| self.path.join(format!("{:0digits$}.kif", index + 1)))
    }

    fn claim(&self, index: usize, problem: &MateProblem) -> Result<WriteLock> {
        let path = self.file(index);
        let is_ours = |old: &Path| earlier_progress(old, problem).is_some();
        let claim = || {
            let claim = WriteLock::named(&path, [self.source], self.is_forced)?;
            claim.ensure_ours("it holds more than an earlier solution of this problem", is_ours).map(|()| claim)
        };
        claim().with_context(|| cannot_write(&path))
    }
}

fn earlier_progress(path: &Path, problem: &MateProblem) -> Option<[u8; 2]> {
    // Reading a pipe would wait for a writer.
    let games = path.is_file().then(|| save::read_if_canonical(path, Format::Kif))??;
    if let [old] = &games[..] { progress_of(old, problem) } else { None }
}
