//! `idaten book build`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::file::{cannot_read, describe, is_canonical, load, refuse_losses, save};
use super::games::{distinct_games, for_each_game};
use super::label::{label_for, network_of};
use super::remote::Driver;
use super::searchers::{Searchers, Threads};
use crate::analysis::book::{BuildOptions, Builder, GameTally, Guide, MARK, has_built_values};
use crate::book::{Book, Format, Losses, MemoryBook};
use crate::cli::options::EngineOptions;
use crate::cli::save::cannot_write;
use crate::cli::{input, interrupts};
use crate::sys::file::WriteLock;
use crate::types::Color;

/// The book is saved after each search, as far as that takes at most one part in this many of the time.
const SAVING_SHARE: u32 = 50;
const NOTE_INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Arguments {
    /// The book to make, or to go on with: binary if its name ends in .ybb
    book: PathBuf,
    /// Stop when the book has this many searched positions
    #[arg(long, value_name = "N", default_value_t = 1000)]
    positions: usize,
    /// The last ply that gets a position
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u32).range(1..))]
    plies: u32,
    /// The nodes to search in each position
    #[arg(long, value_name = "N", default_value_t = 5_000_000, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,
    /// The moves to find in each position
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u16).range(1..=600))]
    width: u16,
    /// Where the tree starts: an SFEN, a USI position line or a record file; may be repeated
    #[arg(long, value_name = "POSITION", default_value = "startpos")]
    from: Vec<PathBuf>,
    /// First add the moves of the game records in this folder and those below it
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// Add only the moves that this many of those games played
    #[arg(long, value_name = "N", default_value_t = 1, requires = "records")]
    min_games: u64,
    /// Grow first along the games in this folder, such as a match's, from where they leave the book
    #[arg(long, value_name = "DIR")]
    follow: Option<PathBuf>,
    /// Grow for this side: its best moves, and all likely replies
    #[arg(long, value_parser = ["black", "white"])]
    side: Option<String>,
    /// Expect the other side to play from this book
    #[arg(long, value_name = "BOOK", requires = "side")]
    against: Option<PathBuf>,
    /// Leave the searches to idaten-cluster, on standard input and output
    #[arg(long, hide = true)]
    driven: bool,
    /// Build on a book that another program or network made, though its values change
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: EngineOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Arguments {
    fn guide(&self) -> Result<Guide> {
        let mut guide = Guide::default();
        guide.side = self.side.as_deref().map(|side| if side == "black" { Color::Black } else { Color::White });
        guide.against =
            self.against.as_deref().map(|path| Book::open(path).with_context(|| cannot_read(path))).transpose()?;
        if let Some(folder) = &self.follow {
            distinct_games(folder)?.for_each(|game| guide.follow(&game, self.plies));
        }
        Ok(guide)
    }
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let &Arguments { book: ref path, positions, plies, nodes, width, .. } = arguments;
    let roots = arguments.from.iter().map(|source| input::position(source)).collect::<Result<_>>()?;
    let guide = arguments.guide()?;
    let claim =
        WriteLock::named(path, arguments.against.as_deref(), arguments.force).with_context(|| cannot_write(path))?;
    let (mut table, mut losses, format) = (MemoryBook::default(), Losses::default(), Format::named(path));
    if claim.has_content() {
        table = load(path, &mut losses)?;
        refuse_losses(&table, path, losses)?;
        let is_marked = format == Format::Db2016 && table.header_comments.iter().any(|line| line.starts_with(MARK));
        let is_built = |path: &Path| (is_marked || is_canonical(&table, path)) && has_built_values(&table);
        let cause = "a build did not make it, or it has been edited, and a build would change its values";
        claim.ensure_ours(cause, is_built).with_context(|| cannot_write(path))?;
    }
    if let Some(folder) = &arguments.records {
        let mut tally = GameTally::new(&table);
        for_each_game(folder, |file, game, is_alone| tally.add(file, game, is_alone, plies))?;
        tally.merge_into(&mut table, arguments.min_games);
    }
    let (mut engine, status) = crate::cli::options::start(arguments.options.analysis_engine([])?)?;
    engine.override_option("MultiPV", &width.to_string())?;
    note!("{status}");

    let (interrupts, evaluation) = (interrupts::catch_with_hangup()?, engine.evaluation()?.identity()?);
    let mut builder = Builder::new(table, BuildOptions { roots, positions, plies, width, nodes, guide });
    if builder.searched() < builder.goal() {
        // Minimax over two networks' values would mean nothing.
        let old = builder.header_comments().extract_if(.., |line| network_of(line).is_some()).last();
        let old = old.as_deref().and_then(network_of);
        let cause = match old {
            Some(old) => format!("its values are from the network {old}, and this is {evaluation}"),
            None => "it does not say which network its values are from: name that one with --option EvalDir=DIR, \
                     which is <internal> for the built-in one"
                .into(),
        };
        let is_same = !builder.has_values() || old.map_or(arguments.options.names_network(), |old| old == evaluation);
        claim.ensure_ours(&cause, |_| is_same).with_context(|| cannot_write(path))?;
        builder.header_comments().insert(0, label_for(&evaluation));
    } else if positions > 0 {
        note!(
            "nothing is searched, since the book has {} searched positions: give a larger --positions",
            builder.searched()
        );
    }
    let save = |builder: &mut Builder| {
        let (table, mut losses) = (builder.table(), Losses::default());
        save(table, path, &claim, None, &mut losses).map(|_| (table.positions(), losses))
    };
    // The first save comes before any search, in case the file cannot be written.
    save(&mut builder)?;
    let mut searchers: Box<dyn Searchers> =
        if arguments.driven { Box::new(Driver::start(&mut engine, out)?) } else { Box::new(Threads::start(engine)?) };
    let (mut save_due, mut note_due) = (Instant::now(), Instant::now());
    let mut search = || -> Result<()> {
        loop {
            if Instant::now() >= note_due {
                note!("{}/{} positions searched", builder.searched(), builder.goal());
                note_due = Instant::now() + NOTE_INTERVAL;
            }
            let Some(findings) = searchers.next_findings(&mut builder, interrupts.is_empty())? else { return Ok(()) };
            builder
                .add(&findings)
                .with_context(|| format!("the findings for {} are of no search of this build", findings.sfen))?;
            let start = Instant::now();
            if start >= save_due {
                save(&mut builder)?;
                save_due = start + SAVING_SHARE * start.elapsed();
            }
        }
    };
    let searching = search();
    drop(searchers);
    let ((positions, losses), searched) = (save(&mut builder)?, builder.searched());
    describe(losses).for_each(|loss| note!("warning: left out {loss}"));
    if (1..positions).contains(&searched) {
        note!("the other positions hold the games' moves with no values: --positions {positions} searches them all");
    }
    if arguments.json {
        writeln!(out, "{}", serde_json::json!({ "positions": positions, "searched": searched }))?;
    } else {
        writeln!(out, "{positions} positions, {searched} searched")?;
    }
    searching?;
    ensure!(interrupts.is_empty() || searched >= builder.goal(), "interrupted; the same command goes on from here");
    Ok(())
}
