//! The files that an engine plays with: finding them, and noticing when they change.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use idaten::unstable::read_option_file;

use super::Spec;
use super::options::UsiOption;
use super::wrapped::Wrapped;
use crate::files::cannot_read;

/// An option whose name contains one of these points at a network. A log file's option must not match.
const NETWORK_WORDS: [&str; 5] = ["eval", "net", "nnue", "model", "weight"];
const EVAL_OPTIONS: &str = "eval_options.txt";
const PROGRESS_FILE: &str = "progress.bin";
/// What an empty `BookFile` stands for.
const STANDARD_BOOK: &str = "standard_book.db";
/// What an engine may read from beside its binary, or from its working folder.
const OPTION_FILE: &str = "engine_options.txt";
/// What an engine may read from beside its network.
pub const NETWORK_SIDE_FILES: [&str; 2] = [EVAL_OPTIONS, PROGRESS_FILE];

/// Whether an option of this name may point at a network, or at a book that is in use.
fn names_network_or_book(option: &str, uses_book: bool) -> bool {
    let name = option.to_ascii_lowercase();
    NETWORK_WORDS.iter().any(|word| name.contains(word)) || uses_book && name.contains("book")
}

/// Where an engine looks for files, besides its working folder.
pub struct Lookup {
    /// The folders that it may take for its own.
    homes: Vec<PathBuf>,
    /// What its command starts, if that is a wrapper.
    programs: Vec<PathBuf>,
    /// Whether side files are taken from beside a linked network's target. Engines look beside the link.
    resolves_network: bool,
}

impl Lookup {
    /// An engine that goes by `argv[0]` looks beside a link to it, and one that asks Linux looks beside the target.
    pub fn new(binary: &Path, wrapped: &[Wrapped], is_idaten: bool) -> Self {
        let link = (!is_idaten || !cfg!(target_os = "linux")).then(|| binary.to_owned());
        let programs = Vec::from_iter(wrapped.iter().map(|it| it.program.clone()));
        let homes =
            link.into_iter().chain(binary.canonicalize()).chain(programs.clone()).map(|it| it.with_file_name(""));
        let homes = homes.chain(wrapped.iter().filter_map(|it| it.working_dir.clone())).collect();
        Self { homes, programs, resolves_network: false }
    }

    /// As older folders recorded them.
    pub fn of_second_edition(binary: &Path) -> Self {
        Self { homes: vec![binary.with_file_name("")], programs: Vec::new(), resolves_network: true }
    }
}

/// The paths that exist, resolved, each once.
fn resolved(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    paths.iter().filter_map(|path| path.canonicalize().ok()).filter(|path| seen.insert(path.clone())).collect()
}

#[derive(Clone, Default)]
pub struct Files {
    /// Networks and books, by the option that points at them, even by default.
    pub named: BTreeMap<String, Vec<PathBuf>>,
    /// Files that the engine reads with no option naming them, by file name.
    pub side_files: BTreeMap<String, Vec<PathBuf>>,
    /// The files that `BookDir` and `BookFile` may stand for together.
    pub books: Vec<PathBuf>,
    /// What its command starts, if that is a wrapper.
    pub programs: Vec<PathBuf>,
    /// Every file or folder that the engine may read, by the path that it would take, links included.
    pub paths: Vec<PathBuf>,
    /// The lines of the option files, which override what we send.
    overrides: Vec<(PathBuf, String, String)>,
    /// Sizes and modification times. Missing files are included, since one may appear.
    stamps: Vec<(PathBuf, Stamp)>,
}

type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

/// The file itself, or a folder's `nn.bin`, or failing that all of a folder's files.
fn files_at(path: &Path) -> Vec<PathBuf> {
    if let Some(file) = [path.into(), path.join("nn.bin")].into_iter().find(|file: &PathBuf| file.is_file()) {
        return vec![file];
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(|file| file.is_file()).collect();
    files.sort();
    files
}

/// Whether setting one of two options undoes the other.
pub fn is_same_setting(first: &str, second: &str) -> bool {
    const ALIASES: [[&str; 2]; 3] = [["hash", "usi_hash"], ["multipv", "usi_multipv"], ["evaldir", "evalfile"]];
    let names = [first, second].map(str::to_ascii_lowercase);
    names[0] == names[1] || ALIASES.iter().any(|aliases| names.iter().all(|name| aliases.contains(&&**name)))
}

impl Files {
    pub fn of(spec: &Spec, declared: &[UsiOption], lookup: &Lookup) -> Result<Self> {
        let mut files = Self { programs: resolved(&lookup.programs), ..Self::default() };
        files.watch(files.programs.clone());
        // Some engines look in their working folder, and some beside their binary.
        let bases = [&[spec.working_dir().to_owned()], &lookup.homes[..]].concat();
        let places = |value: &str| Vec::from_iter(bases.iter().map(|base| base.join(value)));
        // Only YaneuraOu and its relatives read option files, and they all have `EvalDir`.
        if declared.iter().any(|declared| declared.name == "EvalDir") {
            resolved(&bases).iter().try_for_each(|folder| files.add_options(folder.join(OPTION_FILE)))?;
            // An Idaten with no folder named looks for YaneuraOu's.
            let mut folders = places(&files.text(spec, declared, "EvalDir").unwrap_or("eval".into()));
            if files.value(spec, "EvalFile").is_none() {
                files.paths.extend(folders.iter().flat_map(|folder| files_at(folder)));
            }
            let networks = files.value(spec, "EvalFile").map(places).unwrap_or_default();
            let networks = if lookup.resolves_network { resolved(&networks) } else { networks };
            folders.extend(networks.iter().filter(|it| it.is_file()).map(|it| it.with_file_name("")));
            for folder in resolved(&folders) {
                files.add_options(folder.join(EVAL_OPTIONS))?;
                files.add_side_file(folder.join(PROGRESS_FILE));
            }
            if let Some(name) = files.value(spec, "LS_PROGRESS_COEFF").filter(|it| !it.is_empty()).map(str::to_owned) {
                files.paths.extend(folders.iter().chain(&bases).map(|folder| folder.join(&name)));
            }
        }
        let uses_book = spec.option("USI_OwnBook") != Some("false");
        for declared in declared.iter().filter(|declared| declared.is_text()) {
            let given = files.value(spec, &declared.name).map(str::to_owned);
            let value = given.as_ref().unwrap_or(&declared.default);
            if names_network_or_book(&declared.name, uses_book) && !value.is_empty() {
                let places = places(value);
                let found: Vec<_> = resolved(&places).iter().flat_map(|place| files_at(place)).collect();
                files.watch(places.iter().flat_map(|place| files_at(place)));
                files.paths.extend(places.into_iter().filter(|_| given.is_some()));
                files.named.extend((!found.is_empty()).then(|| (declared.name.clone(), found)));
            }
        }
        if uses_book && declared.iter().any(|declared| declared.name == "BookFile") {
            let file = files.text(spec, declared, "BookFile").unwrap_or(STANDARD_BOOK.into());
            let folders = places(&files.text(spec, declared, "BookDir").unwrap_or_default());
            // A missing `x.db` stands for `x.ybb`, and Idaten also takes a file that is not in `BookDir`.
            let in_folders = folders.iter().map(|folder| folder.join(&file));
            let mut books = Vec::from_iter(in_folders.flat_map(|book| [book.clone(), book.with_extension("ybb")]));
            books.extend(places(&file));
            books.retain(|book| !book.is_dir());
            books.extend(books.clone().iter().flat_map(|book| idaten::unstable::priority_books(book)));
            files.books = resolved(&books);
            files.watch(books);
        }
        // An engine may read these though it declares no option for them.
        files.paths.extend(places(OPTION_FILE));
        if spec.option("EvalDir").or(spec.option("EvalFile")).is_none() {
            files.paths.extend(lookup.homes.iter().map(|home| home.join("eval")));
        }
        files.paths.retain(|path| path.exists());
        Ok(files)
    }

    /// A text option's effective value or default, unless that is empty.
    fn text(&self, spec: &Spec, declared: &[UsiOption], name: &str) -> Option<String> {
        let default = declared.iter().find(|declared| declared.name == name).map(|declared| &*declared.default);
        self.value(spec, name).or(default).filter(|value| !matches!(*value, "" | "<empty>")).map(str::to_owned)
    }

    fn watch(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files {
            self.stamps.push((file.clone(), stamp(&file)));
            self.paths.push(file);
        }
    }

    fn hashed(&self) -> Vec<PathBuf> {
        let lists = self.named.values().chain(self.side_files.values()).chain([&self.books, &self.programs]);
        resolved(&Vec::from_iter(lists.flatten().cloned()))
    }

    fn add_side_file(&mut self, path: PathBuf) {
        self.watch([path.clone()]);
        if path.is_file() {
            self.side_files.entry(path.file_name().unwrap_or_default().display().to_string()).or_default().push(path);
        }
    }

    fn add_options(&mut self, path: PathBuf) -> Result<()> {
        self.add_side_file(path.clone());
        if path.is_file() {
            let lines = read_option_file(&path).with_context(|| cannot_read(&path))?;
            self.overrides.extend(lines.into_iter().map(|(name, value)| (path.clone(), name, value)));
        }
        Ok(())
    }

    /// An option's effective value: from an option file, or else as we send it.
    fn value<'a>(&'a self, spec: &'a Spec, name: &str) -> Option<&'a str> {
        let line = self.overrides.iter().rfind(|(_, set, _)| set.eq_ignore_ascii_case(name));
        line.map(|(.., value)| value.trim_matches('"')).or_else(|| spec.option(name))
    }

    /// Whether the engine's word that an option file has set this agrees with the files and the options that we record.
    pub fn accounts_for(&self, spec: &Spec, name: &str, value: &str) -> bool {
        self.overrides.iter().any(|(_, set, _)| set.eq_ignore_ascii_case(name))
            || spec.option(name).is_some_and(|sent| sent.eq_ignore_ascii_case(value.trim_matches('"')))
    }

    /// A line for each setting of `engine_options.txt` that the command does not give. It may lie there by chance, and
    /// options bear on each other in more ways than can be refused.
    pub fn unstated_settings(&self, spec: &Spec) -> impl Iterator<Item = String> {
        let lines =
            self.overrides.iter().filter(|(path, name, _)| path.ends_with(OPTION_FILE) && spec.option(name).is_none());
        lines.map(|(path, name, value)| format!("{} sets {name} to {value}", path.display()))
    }

    /// Fails if an option file would override this setting. `value` is `None` for an option that is being tuned.
    pub fn ensure_not_overridden(&self, name: &str, value: Option<&str>) -> Result<()> {
        for (path, set, other) in &self.overrides {
            if is_same_setting(name, set)
                && value.is_none_or(|value| !value.eq_ignore_ascii_case(other.trim_matches('"')))
            {
                let (path, value) = (path.display(), value.map_or(String::new(), |value| format!("={value}")));
                bail!(
                    "{path} sets {set} to {other}, which overrides {name}{value}: remove that line, or give option.{set} the same value"
                );
            }
        }
        Ok(())
    }

    /// Fails if an option file that both engines read sets this option, which only one of them should get.
    pub fn ensure_not_shared(&self, other: &Self, name: &str) -> Result<()> {
        let mut shared = self.overrides.iter().filter(|line| other.overrides.contains(line));
        match shared.find(|(_, set, _)| is_same_setting(name, set)) {
            Some((path, ..)) => {
                bail!("{} sets {name} for two engines, and only one is given it: remove that line", path.display())
            }
            None => Ok(()),
        }
    }

    /// Fails if a file that is not among the `recorded` ones is newer than `header`.
    pub(super) fn ensure_older(&self, header: &Path, recorded: &Self) -> Result<()> {
        let time = |path: &Path| stamp(path).map(|(_, time)| time);
        let recorded = recorded.hashed();
        let mut unrecorded = self.hashed().into_iter().filter(|file| !recorded.contains(file));
        let newer = unrecorded.find(|file| time(header).is_some_and(|begun| time(file) > Some(begun)));
        newer.map_or(Ok(()), |file| {
            bail!("{} is newer than {}. If it is as it was then, touch the latter", file.display(), header.display())
        })
    }

    /// Fails if a file has changed, since an engine may reload it before any game.
    pub fn ensure_unchanged(&self) -> Result<()> {
        for (path, old) in &self.stamps {
            ensure!(stamp(path) == *old, "{} has changed since this run began", path.display());
        }
        Ok(())
    }
}
