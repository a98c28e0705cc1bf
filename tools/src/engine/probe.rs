//! An engine that has been started once to learn its name, options and files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use idaten::Rules;
use idaten::unstable::{FULL_STRENGTH, STEPS};

use super::complaint::{Complaint, settings_in};
use super::files::{Files, Lookup};
use super::options::UsiOption;
use super::{Edition, Fault, Process, ProcessOptions, Spec, wrapped};
use crate::stop::Stop;

/// Names the folder of an Idaten's installed networks.
pub const DATA_VARIABLE: &str = "IDATEN_DATA_DIR";
/// Engines' names for the number of threads.
const THREAD_OPTIONS: [&str; 3] = ["Threads", "Thread", "NumberOfThreads"];
/// These end a search before the limit that we give it, unless they have these values.
const LIMIT_OPTIONS: [(&str, i64); 4] =
    [("NodesLimit", 0), ("DepthLimit", 0), ("SkillLevel", FULL_STRENGTH), ("Strength", STEPS * FULL_STRENGTH)];
/// The least wait for `usiok`: on a busy machine, starting can take longer than a short `timeout=`.
const MIN_START_TIMEOUT: Duration = Duration::from_secs(10);

/// An engine that is known to start and to have the options that are set.
#[derive(Clone)]
pub struct Engine {
    pub name: String,
    pub spec: Spec,
    /// Its `id name`.
    pub(super) id: String,
    pub binary: PathBuf,
    modified: Option<SystemTime>,
    declared: Vec<UsiOption>,
    pub network: Option<String>,
    pub files: Files,
    /// What it found amiss as it got ready, though it plays as it was told.
    pub warnings: Vec<String>,
    /// What it said of a setting that it could not follow.
    fallback: Option<String>,
}

impl Engine {
    /// [`Self::identify_all`], for engines that are to play on this machine, so must follow every setting here.
    pub fn probe_all(specs: &[Spec], rules: Rules, stop: &Stop) -> Result<Vec<Self>> {
        let engines = Self::identify_all(specs, rules, stop)?;
        engines.iter().try_for_each(|engine| engine.refuse(engine.fallback.as_deref()))?;
        Ok(engines)
    }

    /// Starts each engine once to read its options, sets the match defaults, and makes the names unique.
    pub fn identify_all(specs: &[Spec], rules: Rules, stop: &Stop) -> Result<Vec<Self>> {
        let mut engines: Vec<Self> = Vec::new();
        for spec in specs {
            let mut engine = Self::probe(spec, rules, stop)?;
            let base = engine.name.clone();
            for number in 2.. {
                if engines.iter().all(|other| other.name != engine.name) {
                    break;
                }
                engine.name = format!("{base} ({number})");
            }
            engines.push(engine);
        }
        for (engine, spec) in engines.iter().zip(specs) {
            for (other, (name, _)) in engines.iter().flat_map(|other| spec.options.iter().map(move |it| (other, it))) {
                if other.spec.option(name).is_none() {
                    engine.files.ensure_not_shared(&other.files, name)?;
                }
            }
        }
        Ok(engines)
    }

    fn probe(spec: &Spec, rules: Rules, stop: &Stop) -> Result<Self> {
        let binary = spec.find_binary()?;
        let mut engine = Self {
            name: spec.name.clone().unwrap_or_else(|| spec.command.display().to_string()),
            spec: spec.clone(),
            id: String::new(),
            modified: binary.metadata().and_then(|file| file.modified()).ok(),
            binary,
            declared: Vec::new(),
            network: None,
            files: Files::default(),
            warnings: Vec::new(),
            fallback: None,
        };
        let (mut process, reply) = engine.handshake(ProcessOptions::default(), stop)?;
        engine.declared = reply.iter().filter_map(|line| UsiOption::parse(line)).collect();
        engine.id = reply.iter().find_map(|line| line.strip_prefix("id name ")).unwrap_or_default().trim().into();
        if spec.name.is_none() && !engine.id.is_empty() {
            engine.name = engine.id.clone();
        }

        engine.spec.options.clear();
        let (ponder, rule) = (spec.ponder.to_string(), rules.entering_king.to_string());
        let defaults = [("USI_OwnBook", "false"), ("USI_Ponder", &ponder), ("EnteringKingRule", &rule)];
        for (name, value) in THREAD_OPTIONS.map(|name| (name, "1")).into_iter().chain(defaults) {
            if let Ok(option) = engine.checked(name, value) {
                engine.spec.options.push(option);
            }
        }
        if spec.edition >= Edition::Second {
            engine.set_clock_defaults(rules);
        }
        // USI reserves this one, so an engine may obey it without declaring it.
        if spec.ponder && engine.spec.option("USI_Ponder").is_none() {
            engine.spec.options.push(("USI_Ponder".into(), ponder));
        }
        for (name, value) in &spec.options {
            engine.set(name, value)?;
        }
        let is_book_off = spec.option("USI_OwnBook").is_none() && engine.spec.option("USI_OwnBook").is_some();
        let book = engine.named_book().or(spec.option("BookDir"));
        if let Some(book) = book.filter(|_| is_book_off && spec.edition >= Edition::Third) {
            bail!(
                "{} is given the book {book}, but books are off: give option.USI_OwnBook=true, or false",
                engine.name
            );
        }
        let lookup = Lookup::new(&engine.binary, &wrapped::find(process.id(), &engine.binary), engine.is_idaten());
        engine.files = Files::of(&engine.spec, &engine.declared, &lookup)?;
        let unlimited = LIMIT_OPTIONS.into_iter().filter(|(name, _)| spec.option(name).is_none());
        let unlimited = unlimited.map(|(name, value)| (name.to_owned(), value.to_string()));
        for (name, value) in engine.spec.options.iter().cloned().chain(unlimited) {
            engine.files.ensure_not_overridden(&name, Some(&value)).with_context(|| engine.name.clone())?;
        }
        engine.warnings.extend(engine.files.unstated_settings(&engine.spec));
        // A dry run of `isready`, so that a fallback is known before a folder records the setting.
        if engine.is_idaten() || engine.named_book().is_some() {
            let name = engine.name.clone();
            engine.rehearse(&mut process).with_context(|| format!("cannot start {name}"))?;
        }
        Ok(engine)
    }

    fn rehearse(&mut self, process: &mut Process) -> Result<()> {
        process.set_options(&self.spec.options);
        process.get_ready(self.spec.timeout.max(MIN_START_TIMEOUT))?;
        let complaints = process.take_complaints();
        self.fallback = self.find_fallback(&complaints);
        if self.is_idaten() {
            self.warnings.extend(complaints.into_iter().filter(|it| it.0 == Complaint::Warning).map(|it| it.1));
            // Idaten may load a network that no option names, so ask which. Versions with `LS_BUCKET_MODE` can answer.
            if self.checked("LS_BUCKET_MODE", "").is_ok() {
                self.network = Some(process.network(self.spec.timeout)?);
            }
        }
        Ok(())
    }

    fn is_idaten(&self) -> bool {
        self.id.starts_with("Idaten")
    }

    fn named_book(&self) -> Option<&str> {
        self.spec.option("BookFile").filter(|file| !matches!(*file, "" | "<empty>" | "no_book"))
    }

    fn find_fallback(&self, complaints: &[(Complaint, String)]) -> Option<String> {
        let book = self.named_book().filter(|_| self.spec.option("USI_OwnBook") != Some("false"));
        complaints.iter().find_map(|(kind, line)| match kind {
            Complaint::Fallback => self.is_idaten().then(|| line.clone()),
            Complaint::UnreadBook => book.is_some_and(|book| line.ends_with(book)).then(|| line.clone()),
            Complaint::OptionFile => self.find_unrecorded_setting(line),
            Complaint::Warning => None,
        })
    }

    fn find_unrecorded_setting(&self, line: &str) -> Option<String> {
        // The record of an Idaten's network has these, as an installed one sets them.
        let is_in_network = |name: &str| {
            self.is_idaten() && self.spec.option(name).is_none() && (name == "FV_SCALE" || name.starts_with("LS_"))
        };
        let mut settings = settings_in(line).into_iter().filter(|(name, _)| !is_in_network(name));
        let (name, value) = settings.find(|(name, value)| !self.files.accounts_for(&self.spec, name, value))?;
        Some(format!(
            "an option file that cannot be found from here sets {name} to {value}: remove that line, or give \
            option.{name} the same value"
        ))
    }

    fn refuse(&self, fallback: Option<&str>) -> Result<()> {
        fallback.map_or(Ok(()), |line| bail!("{} would not play with its settings: {line}", self.name))
    }

    /// Fails if the process, which has just said `readyok`, has fallen back from a setting or may have loaded another file.
    /// The inner error is the process's own.
    pub fn ensure_as_probed(&self, process: &mut Process) -> Result<Result<(), Fault>> {
        self.ensure_settings_hold(process)?;
        // Idaten reloads its network before each game, and may have one that no option names.
        let Some(old) = &self.network else { return Ok(Ok(())) };
        let now = process.network(self.spec.timeout);
        ensure!(now.iter().all(|now| now == old), "the network of {} has changed since this run began", self.name);
        Ok(now.map(drop))
    }

    /// The part of that which also holds in tuning, where options may change a network's scale.
    pub fn ensure_settings_hold(&self, process: &Process) -> Result<()> {
        self.files.ensure_unchanged()?;
        self.refuse(self.find_fallback(&process.take_complaints()).as_deref())
    }

    /// Its files as its edition records them.
    pub(super) fn recorded_files(&self) -> Result<Files> {
        if self.spec.edition >= Edition::Third {
            return Ok(self.files.clone());
        }
        Files::of(&self.spec, &self.declared, &Lookup::of_second_edition(&self.binary))
    }

    /// Fails if a file that its edition does not record is newer than `header`: the only check that is left.
    pub fn ensure_unrecorded_are_older(&self, header: &Path) -> Result<()> {
        let mut recorded = self.recorded_files()?;
        match self.spec.edition {
            Edition::First => (recorded.side_files, recorded.books) = Default::default(),
            Edition::Second => recorded.books.clear(),
            Edition::Third => {}
        }
        self.files.ensure_older(header, &recorded)
    }

    /// Engines' defaults suit online play: another move limit, and a network delay that would use up a fast clock.
    fn set_clock_defaults(&mut self, rules: Rules) {
        let mut defaults = Vec::from_iter(rules.max_plies.map(|plies| ("MaxMovesToDraw", plies.to_string())));
        if self.spec.limit.time.is_some() {
            for name in ["NetworkDelay", "NetworkDelay2", "MinimumThinkingTime"] {
                let declared = self.declared.iter().find(|declared| declared.name == name);
                defaults.extend(declared.and_then(UsiOption::minimum).map(|minimum| (name, minimum)));
            }
            defaults.push(("RoundUpToFullSecond", "false".into()));
        }
        let accepted: Vec<_> = defaults.iter().filter_map(|(name, value)| self.checked(name, value).ok()).collect();
        self.spec.options.extend(accepted);
    }

    /// The option under the engine's own spelling, if the engine has it and it takes this value.
    pub fn checked(&self, name: &str, value: &str) -> Result<(String, String)> {
        let Some(option) = self.declared.iter().find(|option| option.name.eq_ignore_ascii_case(name)) else {
            let known: Vec<_> = self.declared.iter().map(|option| option.name.as_str()).collect();
            bail!("{} has no option {name}; it has: {}", self.name, known.join(", "));
        };
        let value = option.accept(value).with_context(|| format!("{}: option {name}", self.name))?;
        Ok((option.name.clone(), value))
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let option = self.checked(name, value)?;
        self.spec.options.retain(|(name, _)| *name != option.0);
        self.spec.options.push(option);
        Ok(())
    }

    pub fn threads(&self) -> usize {
        THREAD_OPTIONS.iter().find_map(|name| self.spec.option(name)?.parse().ok()).unwrap_or(1)
    }

    pub fn with_threads(&self, threads: usize) -> Result<Self> {
        let mut engine = self.clone();
        if threads != self.threads() {
            let name = THREAD_OPTIONS.into_iter().find(|name| self.spec.option(name).is_some());
            let (name, value) = (name.unwrap_or(THREAD_OPTIONS[0]), threads.to_string());
            engine.set(name, &value)?;
            engine.files.ensure_not_overridden(name, Some(&value))?;
        }
        Ok(engine)
    }

    /// A new process with its options sent. It has not been asked `isready`.
    pub fn start(&self, process_options: ProcessOptions, stop: &Stop) -> Result<Process> {
        // A rebuild during a match would otherwise change the player at its next restart.
        let modified = self.binary.metadata().and_then(|file| file.modified()).ok();
        ensure!(modified == self.modified, "{} has changed since this run began", self.binary.display());
        let (process, _) = self.handshake(process_options, stop)?;
        process.set_options(&self.spec.options);
        Ok(process)
    }

    /// A new process, and the lines that it printed before `usiok`.
    fn handshake(&self, process_options: ProcessOptions, stop: &Stop) -> Result<(Process, Vec<String>)> {
        let mut command = Command::new(&self.binary);
        // A result must not depend on what the user has installed, unless the engine's own `env.` says so.
        command.env(DATA_VARIABLE, "<none>").args(&self.spec.args).envs(&self.spec.env);
        if let Some(dir) = &self.spec.dir {
            command.current_dir(dir);
        }
        let context = || format!("cannot start {}", self.name);
        let mut process = Process::spawn(command, &self.name, process_options, stop).with_context(context)?;
        let reply = process.handshake(self.spec.timeout.max(MIN_START_TIMEOUT)).with_context(context)?;
        Ok((process, reply))
    }
}
