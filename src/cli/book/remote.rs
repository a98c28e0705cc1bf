//! A build's searches on other machines, by way of `idaten-cluster book`.
//!
//! The build prints a plan, and then reads lines of JSON: `null` asks for a task, and anything else is the output of
//! `idaten book search`. The end of its input ends the build, so a driver that is killed loses nothing that had come in.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::searchers::Searchers;
use crate::analysis::book::{Builder, Findings, Task};
use crate::cli::options::{self, EngineOptions};
use crate::engine::Engine;
use crate::eval::Evaluation;
use crate::play::{INTERNAL, OptionKind, Options};

/// In the plan's arguments, the folder that a worker has the files in.
const ROOT: &str = "\0";

#[derive(clap::Args)]
pub struct Arguments {
    task: String,
    #[command(flatten)]
    options: EngineOptions,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    network: String,
    findings: Findings,
}

pub fn search(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let task: Task = serde_json::from_str(&arguments.task)?;
    let (mut engine, _) = options::start(arguments.options.isolated_engine([("Threads", "1".into())])?)?;
    let findings = task.search(&task.sfen.parse()?, &mut engine)?;
    Ok(writeln!(out, "{}", json!(Answer { network: engine.evaluation()?.identity()?, findings }))?)
}

pub struct Driver<'a> {
    out: &'a mut dyn Write,
    network: String,
}

impl<'a> Driver<'a> {
    /// Prints the files to ship, by their names on a worker, and the command that searches as this engine would.
    pub fn start(engine: &mut Engine, out: &'a mut dyn Write) -> Result<Self> {
        let (chosen, mut files) = (engine.evaluation()?, Map::new());
        files.insert("idaten".into(), serde_json::to_value(std::env::current_exe()?)?);
        let changed = engine.options().into_owned().current().into_iter().zip(Options::specs());
        let mut settings = Vec::from_iter(changed.filter(|(now, default)| now != default).filter_map(|(now, _)| {
            let value = match now.kind {
                _ if ["Threads", "NumaPolicy", "LS_BUCKET_MODE", "Hash", "USI_Hash"].contains(&now.name) => {
                    return None;
                }
                OptionKind::Spin { default, .. } => default.to_string(),
                OptionKind::Check { default } => default.to_string(),
                OptionKind::Combo { default, .. } => default,
                _ => return None,
            };
            Some(format!("{}={value}", now.name))
        }));
        settings.push(format!("USI_Hash={}", engine.options().hash));
        match (&chosen.evaluation, chosen.loaded.as_ref().and_then(|loaded| Some((loaded.request.as_ref()?, loaded)))) {
            (Evaluation::Network { network, scale }, Some((request, loaded))) => {
                files.insert("network".into(), serde_json::to_value(&request.path)?);
                if let Some(path) = &loaded.progress_path {
                    files.insert("progress.bin".into(), serde_json::to_value(path)?);
                }
                settings.extend([
                    format!("EvalFile={ROOT}/network"),
                    format!("EvalShape={}", network.shape()),
                    format!("FV_SCALE={scale}"),
                ]);
            }
            (Evaluation::Material, _) => settings.push("EvalDir=<material>".into()),
            _ => settings.push(format!("EvalDir={INTERNAL}")),
        }
        let options = settings.iter().map(|setting| format!("--option={setting}"));
        let command =
            Vec::from_iter([format!("{ROOT}/idaten"), "book".into(), "search".into()].into_iter().chain(options));
        writeln!(out, "{}", json!({ "files": files, "command": command }))?;
        out.flush()?;
        Ok(Self { out, network: chosen.identity()? })
    }
}

impl Searchers for Driver<'_> {
    fn next_findings(&mut self, builder: &mut Builder, is_open: bool) -> Result<Option<Findings>> {
        loop {
            let mut line = String::new();
            // A driver that is killed may leave half a line.
            if io::stdin().read_line(&mut line)? == 0 || !line.ends_with('\n') {
                return Ok(None);
            }
            if let Some(Answer { network, findings }) = serde_json::from_str(&line)? {
                ensure!(
                    network == self.network,
                    "a worker searched with the network {network}, and not {}",
                    self.network
                );
                return Ok(Some(findings));
            }
            writeln!(self.out, "{}", json!(is_open.then(|| builder.next_task()).flatten()))?;
            self.out.flush()?;
        }
    }
}
