//! `idaten doctor`.

mod advice;
mod measure;

use std::io::Write;

use advice::{Finding, Level};
use anyhow::{Result, ensure};

use super::options::EngineOptions;
use crate::messages::{Language, message};
use crate::record::padded;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: EngineOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, language: Language, out: &mut dyn Write) -> Result<()> {
    let engine = arguments.options.engine([])?;
    note!("{}", language.say(message!("doctor-measuring")));
    let findings = match measure::all(engine) {
        Ok(measured) => advice::findings(&measured),
        Err(error) => vec![advice::cannot_start(&error)],
    };
    let count = |level| findings.iter().filter(|finding| finding.level == level).count();
    let (problems, warnings) = (count(Level::Problem), count(Level::Warning));
    if arguments.json {
        writeln!(out, "{}", serde_json::json!({ "problems": problems, "warnings": warnings, "findings": findings }))?;
    } else {
        for Finding { level, topic, found, advice } in findings {
            let level =
                [message!("doctor-ok"), message!("doctor-warning"), message!("doctor-problem")][level as usize].clone();
            writeln!(
                out,
                "{}{}{}",
                padded(&language.say(level), 9),
                padded(&language.say(topic), 13),
                language.say(found)
            )?;
            advice.into_iter().try_for_each(|advice| writeln!(out, "{:22}{}", "", language.say(advice)))?;
        }
        writeln!(out, "{}", language.say(message!("doctor-totals", problems = problems, warnings = warnings)))?;
    }
    ensure!(problems == 0, message!("doctor-would-lose"));
    Ok(())
}
