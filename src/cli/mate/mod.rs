//! `idaten mate`.

mod destination;
mod report;
mod workers;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use destination::Destination;
use indicatif::{ProgressBar, ProgressStyle};
use report::Reporter;

use super::list::{ListEntry, PositionList};
use super::options::{self, EngineOptions, SizeFlags, parse_seconds};
use super::save::after_printing;
use super::show::mate_text;
use super::{input, interrupts};
use crate::engine::Engine;
use crate::messages::{Language, message};
use crate::play::{MateProblem, MateReport};
use crate::types::Move;

/// Some checks can never be refuted, so a check does not wait for ever.
const CHECK_TIME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// An SFEN, a USI position line, a file with one of them on each line, a game record, or - for standard input
    #[arg(required = true)]
    position: Vec<PathBuf>,
    /// Also say whether each problem is sound, with its cooks and other flaws
    #[arg(long)]
    check: bool,
    /// The composer's line to check, in USI [default: a record's own, or else the solution]
    #[arg(long, value_name = "MOVES", requires = "check", value_parser = parse_line)]
    line: Option<Box<[Move]>>,
    /// The side to move defends, even if both sides have a king
    #[arg(long)]
    defender_first: bool,
    /// Write the solution to a file named .kif or .kifu, or to a folder that gets a file for each problem
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace those files whatever they hold
    #[arg(long, requires = "output")]
    force: bool,
    /// Give up on each problem after this long [default: no limit, or 60 with --check]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time: Option<Duration>,
    #[command(flatten)]
    sizes: SizeFlags,
    #[command(flatten)]
    options: EngineOptions,
    /// Print one JSON object for each problem
    #[arg(long)]
    json: bool,
}

fn parse_line(text: &str) -> Result<Box<[Move]>> {
    Ok(text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}

impl Arguments {
    fn problem(&self, entry: ListEntry) -> Result<MateProblem> {
        let mut problem = match entry {
            ListEntry::Game(_, record) => MateProblem::from_record(record),
            ListEntry::Line(..) => MateProblem::new(&entry.position()?),
        };
        problem.position().check_pawns()?;
        if self.defender_first {
            problem = problem.with_defender_to_move();
        }
        if let Some(line) = &self.line {
            problem = problem.with_composers_line(line).context("--line")?;
        }
        if let Some(error) = problem.line_error().filter(|_| self.check) {
            bail!("the record's solution cannot be checked: {error}");
        }
        // Given on the command line, the option decides for composed problems too.
        if self.options.names("OmitFutileInterpositions") {
            problem = problem.composed(false);
        }
        Ok(if self.check { problem.checked() } else { problem })
    }

    /// A list is checked several problems at a time, since a check is many short searches, which threads share badly.
    fn engines(&self, problems: usize) -> Result<Vec<Engine>> {
        let engine = || self.options.analysis_engine(self.sizes.settings());
        let (whole, _) = options::start(engine()?)?;
        let (threads, hash) = (whole.options().threads, whole.options().hash);
        let count = if self.check { threads.min(problems as i64) } else { 1 };
        if count == 1 {
            return Ok(vec![whole]);
        }
        drop(whole);
        let share = |_| {
            let mut engine = engine()?;
            engine.override_option("Threads", &(threads / count).to_string())?;
            engine.override_option("USI_Hash", &(hash / count).max(1).to_string())?;
            Ok(engine)
        };
        (0..count).map(share).collect()
    }
}

pub fn run(arguments: &Arguments, language: Language, out: &mut dyn Write) -> Result<()> {
    let source = input::joined(&arguments.position);
    let list = PositionList::read(&source)?;
    let entries: Vec<ListEntry> = list.iter().collect();
    let (count, problem) = (entries.len(), |index: usize| arguments.problem(entries[index]));
    if count == 1 {
        problem(0).context("bad position")?;
    }
    ensure!(count == 1 || arguments.line.is_none(), "--line is for one problem, and there are {count}");
    let open = |path| Destination::open(path, &source, count, arguments.force, &problem);
    let destination = arguments.output.as_deref().map(open).transpose()?;
    let (engines, interrupts) = (arguments.engines(count)?, interrupts::catch()?);

    let layout = if count > 1 { "{bar:30} {pos}/{len} {elapsed} {wide_msg}" } else { "{elapsed} {wide_msg}" };
    let bar = ProgressBar::new(count as u64).with_style(ProgressStyle::with_template(layout)?);
    let mut reporter = Reporter::new(language, count > 1, arguments.json);
    let shown = bar.clone();
    let jobs = workers::Jobs {
        count,
        problem: &problem,
        time: arguments.time.or(arguments.check.then_some(CHECK_TIME)),
        on_progress: move |report: &MateReport| shown.set_message(language.say(mate_text(report))),
    };
    let done = jobs.run(engines, &interrupts, |index, solved| {
        // Saving comes first, in case nobody is reading.
        if let (Some(destination), Ok((problem, report))) = (&destination, &solved) {
            bar.suspend(|| destination.save(index, problem, report, language))?;
        }
        bar.inc(1);
        Ok(after_printing(
            bar.suspend(|| reporter.add(&entries[index].location(), solved, out)),
            destination.is_some(),
        )?)
    })?;
    bar.finish_and_clear();
    let bad = reporter.finish(bar.elapsed());
    ensure!(done == count, message!("mate-interrupted", left = count - done));
    ensure!(bad == 0, message!("mate-unread", bad = bad, count = count));
    Ok(())
}
