//! Where reviews are saved.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;

use super::games::Game;
use crate::analysis::review::{Review, is_review_of, is_unedited_review, to_html, to_json};
use crate::cli::input;
use crate::cli::save::{self, cannot_write};
use crate::record::{self, Encoding, Format, Record};
use crate::sys::file::{WriteLock, alternative_names, read_text};

/// A larger file is not taken for a review.
const MAX_MIB: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReviewFormat {
    #[value(alias = "htm")]
    Html,
    /// In Shift_JIS
    Kif,
    /// KIF in UTF-8
    Kifu,
    Json,
}

impl ReviewFormat {
    fn extension(self) -> &'static str {
        ["html", "kif", "kifu", "json"][self as usize]
    }

    /// Whether a file is a review that the user has not edited. With a `game`, it must be of that game alone.
    fn is_review(self, path: &Path, game: Option<&Record>) -> bool {
        if matches!(self, Self::Kif | Self::Kifu) {
            let old = save::read_if_canonical(path, Format::Kif).unwrap_or_default();
            // Round-trip the game through KIF, which spells some headers and comments in its own way.
            let kif = game.and_then(|game| record::write(std::slice::from_ref(game), Format::Kif, Encoding::Utf8).ok());
            let game = kif.and_then(|kif| record::read(&kif).ok()).map_or(Vec::new(), |parsed| parsed.games);
            return matches!((&old[..], &game[..]), ([old], [game]) if is_unedited_review(old, game));
        }
        let text = read_text(path, MAX_MIB).unwrap_or_default();
        let is_page = self == Self::Html && text.contains("<title>Game analysis</title>");
        let Some(start) = text.find("{\"games\":[{\"black\":").filter(|&start| is_page || start == 0) else {
            return false;
        };
        let reviews = || serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>().next()?.ok();
        game.is_none_or(|game| reviews().is_some_and(|reviews| is_review_of(&reviews, game)))
    }

    fn save(self, path: &Path, claim: &WriteLock, reviews: &[(String, Review)]) -> Result<()> {
        let bytes = match self {
            Self::Html => to_html(named(reviews)).into_bytes(),
            Self::Json => format!("{}\n", to_json(named(reviews))).into_bytes(),
            Self::Kif | Self::Kifu => save::encode(&[reviews[0].1.annotated()], Format::Kif, path)?,
        };
        claim.replace(|out| out.write_all(&bytes)).with_context(|| cannot_write(path))
    }
}

#[derive(Clone)]
pub enum Destination {
    File(PathBuf, ReviewFormat),
    Folder(PathBuf),
}

impl Destination {
    pub fn parse(text: &str) -> Result<Self> {
        let path = PathBuf::from(text);
        ensure!(!input::is_stream(&path), "without -o, the summary or --json goes to standard output");
        match path.extension().filter(|_| !path.is_dir() && !text.ends_with(std::path::is_separator)) {
            None => Ok(Self::Folder(path)),
            Some(extension) => {
                let format = ReviewFormat::from_str(&extension.to_string_lossy(), true).ok();
                Ok(Self::File(
                    path,
                    format.context("the name must end in .html, .kif, .kifu or .json, or be a folder")?,
                ))
            }
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }

    /// Checks and locks the output before the searches, so that a failure comes early.
    pub(super) fn open(&self, games: &[Game], asked: Option<ReviewFormat>, is_forced: bool) -> Result<Output> {
        let make = |folder: &Path| fs::create_dir_all(folder).with_context(|| cannot_write(folder));
        match self {
            Self::File(path, format) => {
                ensure!(asked.is_none_or(|asked| asked == *format), "--to differs from the name {}", path.display());
                let (count, holds_one) = (games.len(), matches!(format, ReviewFormat::Kif | ReviewFormat::Kifu));
                ensure!(count == 1 || !holds_one, "there are {count} games, and a KIF file holds one: name a folder");
                path.parent().map_or(Ok(()), make)?;
                let claim = || {
                    let claim = WriteLock::named(path, games.iter().map(|game| game.file.as_path()), is_forced)?;
                    let is_ours = |old: &Path| format.is_review(old, holds_one.then(|| &games[0].record));
                    claim.ensure_ours("it holds more than an earlier review", is_ours)?;
                    // A trial write, which fails if the file is read-only.
                    claim.draft().map(|_| claim)
                };
                let claim = claim().with_context(|| cannot_write(path))?;
                // A part of this run must not replace a whole earlier one.
                let due = (!claim.has_content()).then(Instant::now);
                Ok(Output::File { path: path.clone(), format: *format, claim, left: count, due })
            }
            Self::Folder(folder) => {
                make(folder)?;
                WriteLock::named(&folder.join(format!("{:x}", fastrand::u64(..))), [], false)
                    .with_context(|| cannot_write(folder))?;
                let taken = games.iter().map(|game| key(&game.file)).collect();
                Ok(Output::Folder { folder: folder.clone(), format: asked.unwrap_or(ReviewFormat::Html), taken })
            }
        }
    }
}

pub(super) fn named(reviews: &[(String, Review)]) -> impl Iterator<Item = (&str, &Review)> {
    reviews.iter().map(|(name, review)| (name.as_str(), review))
}

/// Some file systems ignore case.
fn key(path: &Path) -> String {
    fs::canonicalize(path).as_deref().unwrap_or(path).to_string_lossy().to_lowercase()
}

pub(super) enum Output {
    /// `left` games are still to come, and the file is next worth writing again when it is `due`.
    File { path: PathBuf, format: ReviewFormat, claim: WriteLock, left: usize, due: Option<Instant> },
    /// `taken` has the [`key`] of each file that this run has read or written.
    Folder { folder: PathBuf, format: ReviewFormat, taken: HashSet<String> },
}

impl Output {
    /// Called after each game, whose review is the last, so that a run that is stopped keeps what it has done.
    pub fn save(&mut self, game: &Game, reviews: &[(String, Review)]) -> Result<()> {
        match self {
            Self::File { path, format, claim, left, due } => {
                let start = Instant::now();
                *left -= 1;
                if *left == 0 || due.is_some_and(|due| start >= due) {
                    format.save(path, claim, reviews)?;
                    *due = Some(start + 20 * start.elapsed());
                }
            }
            // The user never chose these names, so only an earlier review of the same game is written over.
            Self::Folder { folder, format, taken } => {
                for path in names(folder, game, *format) {
                    if path.is_dir() || taken.contains(&key(&path)) {
                        continue;
                    }
                    let claim =
                        match path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| WriteLock::new(&path)) {
                            Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                            claim => claim.with_context(|| cannot_write(&path))?,
                        };
                    if !path.exists() || (claim.has_content() && format.is_review(&path, Some(&game.record))) {
                        format.save(&path, &claim, &reviews[reviews.len() - 1..])?;
                        taken.insert(key(&path));
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

/// An endless list of candidate names for a game's file.
fn names(folder: &Path, game: &Game, format: ReviewFormat) -> impl Iterator<Item = PathBuf> + use<> {
    let stem = if input::is_stream(&game.label) { "game".into() } else { game.label.with_extension("") };
    let mut stem = folder.join(stem).into_os_string();
    game.number.iter().for_each(|number| stem.push(format!("-{number}")));
    let first = PathBuf::from(stem).with_added_extension(format.extension());
    let others = alternative_names(&first);
    [first].into_iter().chain(others)
}
