//! `idaten mate`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::options::EngineOptions;
use crate::board::{Position, PositionError};
use crate::engine::{Engine, MateEvent, MateReport};
use crate::mate::MateVerdict;
use crate::record::{self, Record, limits::MAX_BYTES};
use crate::types::text;

#[derive(clap::Args)]
pub struct Arguments {
    /// An SFEN, a USI position line, a file with one of them on each line, a game record, or - for standard input
    #[arg(required = true)]
    position: Vec<String>,
    /// Give up on each problem after this long [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time: Option<Duration>,
    /// [default: all cores]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The size of the table [default: 256]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..))]
    hash: Option<u32>,
    #[command(flatten)]
    options: EngineOptions,
    /// Print one JSON object for each problem
    #[arg(long)]
    json: bool,
}

fn parse_seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).context("expected a number of seconds above zero")
}

struct Problem {
    /// Where it is in its file, as in `line 3`.
    place: String,
    /// The error is why it is no position.
    position: Result<Position, PositionError>,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    // An SFEN has spaces, and need not be quoted.
    let problems = read(&arguments.position.join(" "))?;
    if let [Problem { position: Err(cause), .. }] = &problems[..] {
        return Err(cause.clone()).context("bad position");
    }
    let threads = arguments.threads.map(|threads| ("Threads", threads.to_string()));
    let hash = arguments.hash.map(|hash| ("USI_Hash", hash.to_string()));
    let (mut engine, _) = arguments.options.start(threads.into_iter().chain(hash))?;

    let is_list = problems.len() > 1;
    let layout = if is_list { "{bar:30} {pos}/{len} {elapsed} {wide_msg}" } else { "{elapsed} {wide_msg}" };
    let bar = ProgressBar::new(problems.len() as u64).with_style(ProgressStyle::with_template(layout)?);
    let (mut mates, mut no_mates, mut undecided, mut bad) = (0, 0, 0, 0);
    for Problem { place, position } in &problems {
        let result = match position {
            Ok(position) => {
                let report = solve(&mut engine, position, arguments.time, &bar)?;
                *match report.verdict {
                    MateVerdict::Mate { .. } => &mut mates,
                    MateVerdict::NoMate => &mut no_mates,
                    MateVerdict::Undecided => &mut undecided,
                } += 1;
                let label = if is_list { format!("{place}: ") } else { String::new() };
                if !is_list || matches!(report.verdict, MateVerdict::Mate { is_shortest: false, .. }) {
                    bar.suspend(|| eprintln!("{label}{}", describe(&report)));
                }
                if arguments.json { to_json(position, &report) } else { format!("checkmate {}", report.verdict) }
            }
            Err(cause) => {
                bad += 1;
                bar.suspend(|| eprintln!("error: {place}: {cause}"));
                let error = format!("{place}: {cause}");
                if arguments.json {
                    json!({ "result": "error", "error": error }).to_string()
                } else {
                    format!("error {error}")
                }
            }
        };
        bar.suspend(|| writeln!(out, "{result}"))?;
        bar.inc(1);
    }
    bar.finish_and_clear();
    if is_list {
        let (count, seconds) = (problems.len(), bar.elapsed().as_secs_f64());
        eprintln!(
            "{count} problems in {seconds:.2} s: {mates} mate, {no_mates} no mate, {undecided} undecided, {bad} bad"
        );
    }
    ensure!(bad == 0, "{bad} of the {} positions could not be read", problems.len());
    Ok(())
}

fn solve(engine: &mut Engine, position: &Position, time: Option<Duration>, bar: &ProgressBar) -> Result<MateReport> {
    bar.set_message("");
    let bar = bar.clone();
    let on_event = move |event| {
        if let MateEvent::Progress(report) = event {
            bar.set_message(describe(&report));
        }
    };
    Ok(engine.go_mate(position, time, on_event)?.wait())
}

fn describe(MateReport { verdict, nodes, time, .. }: &MateReport) -> String {
    let finding = match verdict {
        MateVerdict::Mate { moves, is_shortest: true } => format!("mate in {}", moves.len()),
        MateVerdict::Mate { moves, .. } => format!("mate in {}, which may not be the shortest", moves.len()),
        MateVerdict::NoMate => "no mate".into(),
        MateVerdict::Undecided => "undecided".into(),
    };
    format!("{finding} ({nodes} nodes, {:.2} s)", time.as_secs_f64())
}

fn to_json(position: &Position, MateReport { verdict, nodes, time, .. }: &MateReport) -> String {
    let mut object = json!({ "sfen": position.to_sfen(), "nodes": nodes, "seconds": time.as_secs_f64() });
    object["result"] = verdict.to_string().into();
    if let MateVerdict::Mate { moves, is_shortest } = verdict {
        object["result"] = "mate".into();
        object["moves"] = moves.iter().map(ToString::to_string).collect();
        object["shortest"] = (*is_shortest).into();
    }
    object.to_string()
}

/// At least one problem.
fn read(source: &str) -> Result<Vec<Problem>> {
    if source == "-" {
        read_stream("standard input", io::stdin())
    } else if !Path::new(source).exists() && is_position(source) {
        Ok(vec![Problem { place: String::new(), position: parse(source) }])
    } else {
        read_stream(
            source,
            File::open(source).with_context(|| format!("{source} is not a position, nor a file that can be opened"))?,
        )
    }
}

fn read_stream(name: &str, source: impl Read) -> Result<Vec<Problem>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).with_context(|| name.to_owned())?;
    let text = text::decode(&bytes).filter(|_| bytes.len() <= MAX_BYTES).unwrap_or_default();
    // Files joined end to end have marks in the middle, and DOS ended files with control-Z.
    let text = text.replace(['\u{feff}', '\u{1a}'], "");
    // A list is read here, because to the reader of records one bad line spoils the file.
    let lines = || text::content_lines(&text).map(|(number, line)| (number, first_cell(line)));
    if lines().any(|(_, line)| is_position(line)) {
        let rows = lines()
            .skip_while(|(_, line)| !line.contains('/') && !is_position(line))
            .filter(|(_, line)| !line.is_empty());
        return Ok(rows
            .map(|(number, line)| Problem { place: format!("line {number}"), position: parse(line) })
            .collect());
    }
    let reading = record::read_from(name, &bytes[..])?;
    reading.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let problem = |(number, game)| Problem { place: format!("game {number}"), position: possible(posed_by(game)) };
    Ok((1..).zip(&reading.games).map(problem).collect())
}

/// A list may be a table, with the positions in its first column.
fn first_cell(line: &str) -> &str {
    line.split(['\t', ',', ';']).next().unwrap_or(line).trim().trim_matches('"').trim()
}

/// Whether the text is meant as an SFEN or a `position` line, right or wrong.
fn is_position(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let is_board = |word: &str| {
        word.matches('/').count() > 2 && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
    };
    match words.next().unwrap_or_default() {
        "startpos" => true,
        // Alone, these head a column.
        "position" | "sfen" => words.next().is_some(),
        word => is_board(word) && (word.matches('/').count() == 8 || words.next().is_some()),
    }
}

fn parse(line: &str) -> Result<Position, PositionError> {
    possible(line.parse()?)
}

fn possible(position: Position) -> Result<Position, PositionError> {
    position.board().check_pawns().map(|()| position)
}

/// A record in which the first player only ever checks is a problem with its solution. Any other is a game.
fn posed_by(record: &Record) -> Position {
    let game = record.to_position();
    let is_solution = game.boards().iter().skip(1).step_by(2).all(|board| board.in_check());
    if is_solution { record.position(record::NodeId::ROOT) } else { game }
}
