//! Where reviews are saved.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::Game;
use crate::analysis::review::{Review, to_html, to_json};
use crate::cli::{input, save};
use crate::record::Format;
use crate::sys::file;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Form {
    #[value(alias = "htm")]
    Html,
    /// In Shift_JIS
    Kif,
    /// KIF in UTF-8
    Kifu,
    Json,
}

impl Form {
    fn extension(self) -> &'static str {
        ["html", "kif", "kifu", "json"][self as usize]
    }

    /// A KIF does not count, since its owner may have added to it.
    fn is_earlier_review(self, path: &Path) -> bool {
        let mark = match self {
            Self::Html => "<title>Game analysis</title>",
            Self::Json => "{\"games\":[{\"black\":",
            Self::Kif | Self::Kifu => return false,
        };
        let mut head = Vec::new();
        File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)).is_ok()
            && String::from_utf8_lossy(&head).contains(mark)
    }

    fn save(self, path: &Path, reviews: &[(String, Review)]) -> Result<()> {
        let bytes = match self {
            Self::Html => to_html(reviews).into_bytes(),
            Self::Json => format!("{}\n", to_json(reviews)).into_bytes(),
            Self::Kif | Self::Kifu => save::encode(&[reviews[0].1.annotated()], Format::Kif, path)?,
        };
        save::bytes(path, &bytes)
    }
}

#[derive(Clone)]
pub enum Destination {
    File(PathBuf, Form),
    Folder(PathBuf),
}

impl Destination {
    pub fn parse(text: &str) -> Result<Self> {
        let path = PathBuf::from(text);
        ensure!(!input::is_stream(&path), "without -o, the summary or --json goes to standard output");
        match path.extension().filter(|_| !path.is_dir() && !text.ends_with(std::path::is_separator)) {
            None => Ok(Self::Folder(path)),
            Some(extension) => {
                let form = Form::from_str(&extension.to_string_lossy(), true).ok();
                Ok(Self::File(path, form.context("the name must end in .html, .kif, .kifu or .json, or be a folder")?))
            }
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }

    /// Finds what would go wrong before the searches, rather than after them.
    pub(super) fn open(&self, games: &[Game], asked: Option<Form>) -> Result<Output> {
        let (paths, form) = match self {
            Self::File(path, form) => {
                ensure!(asked.is_none_or(|asked| asked == *form), "--to differs from the name {}", path.display());
                let (count, holds_one) = (games.len(), matches!(form, Form::Kif | Form::Kifu));
                ensure!(count == 1 || !holds_one, "there are {count} games, and a KIF file holds one: name a folder");
                let is_source = games.iter().any(|game| file::is_same(&game.file, path));
                ensure!(!is_source, "cannot write {}: it is a file being read", path.display());
                (vec![path.clone()], *form)
            }
            Self::Folder(folder) => {
                let form = asked.unwrap_or(Form::Html);
                (names(folder, games, form), form)
            }
        };
        for folder in paths.iter().filter_map(|path| path.parent()) {
            fs::create_dir_all(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        }
        Ok(Output { paths, form, games: games.len(), due: Instant::now() })
    }
}

/// A file for each game. No record that is there is written over, since the user never chose the name.
fn names(folder: &Path, games: &[Game], form: Form) -> Vec<PathBuf> {
    let mut taken = HashSet::new();
    let name = |game: &Game| {
        let stem = if input::is_stream(&game.label) { "game".into() } else { game.label.with_extension("") };
        let candidates = (1..).map(|attempt| {
            let mut name = stem.clone().into_os_string();
            game.number.iter().for_each(|number| name.push(format!("-{number}")));
            name.push(if attempt > 1 { format!(" ({attempt})") } else { String::new() });
            folder.join(name).with_added_extension(form.extension())
        });
        let mut free = candidates.filter(|path| !path.exists() || form.is_earlier_review(path));
        // Some file systems ignore case.
        free.find(|path| taken.insert(path.to_string_lossy().to_lowercase())).expect("there is no end to the names")
    };
    games.iter().map(name).collect()
}

pub(super) struct Output {
    /// One for each game, or one for all.
    paths: Vec<PathBuf>,
    form: Form,
    games: usize,
    /// When a file of many games is next worth writing again.
    due: Instant,
}

impl Output {
    /// Called after each game, so that a run that is stopped keeps what it has done.
    pub fn save(&mut self, reviews: &[(String, Review)]) -> Result<()> {
        let (start, last) = (Instant::now(), reviews.len() - 1);
        if self.paths.len() > 1 {
            self.form.save(&self.paths[last], &reviews[last..])?;
        } else if reviews.len() == self.games || start >= self.due {
            self.form.save(&self.paths[0], reviews)?;
            self.due = start + 20 * start.elapsed();
        }
        Ok(())
    }
}
