//! `idaten book build`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::file::{describe, is_canonical, label_for, load, network_of, refuse_losses, save};
use crate::analysis::book::{BuildOptions, Builder, GameTally, MARK, has_built_values};
use crate::book::{Format, Losses, MemoryBook};
use crate::cli::options::EngineOptions;
use crate::cli::save::cannot_write;
use crate::cli::{input, interrupts};
use crate::sys::file::WriteLock;

/// The most work that a crash loses, unless the book is so large that saving it this often would be slow.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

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
    /// Build on a book that another program or network made, though its values change
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: EngineOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let &Arguments { book: ref path, positions, plies, nodes, width, .. } = arguments;
    let roots = arguments.from.iter().map(|source| input::position(source)).collect::<Result<_>>()?;
    let claim = WriteLock::named(path, [], arguments.force).with_context(|| cannot_write(path))?;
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
        tally(&table, folder, plies)?.merge_into(&mut table, arguments.min_games);
    }
    let (mut engine, status) = crate::cli::options::start(arguments.options.analysis_engine([])?)?;
    engine.override_option("MultiPV", &width.to_string())?;
    note!("{status}");

    // An unlabelled book is from a release that used an installed network only when an option named it.
    let chosen = engine.evaluation()?;
    let is_implicit_network =
        chosen.loaded.as_ref().is_some_and(|it| it.request.is_some()) && !arguments.options.names_network();
    let (interrupts, evaluation) = (interrupts::catch_with_hangup()?, chosen.identity()?);
    let mut builder = Builder::new(table, engine, BuildOptions { roots, positions, plies, width, nodes });
    if builder.searched() < builder.goal() {
        // Minimax over two networks' values would mean nothing.
        let old = builder.header_comments().extract_if(.., |line| network_of(line).is_some()).last();
        let old = old.as_deref().and_then(network_of);
        let cause = match old {
            Some(old) => format!("its values are from the network {old}, and this is {evaluation}"),
            None => "it does not say which network its values are from: name that one with --option".into(),
        };
        let is_same = !builder.has_values() || old.map_or(!is_implicit_network, |old| old == evaluation);
        claim.ensure_ours(&cause, |_| is_same).with_context(|| cannot_write(path))?;
        builder.header_comments().insert(0, label_for(&evaluation));
    } else if positions > 0 {
        note!(
            "nothing is searched, since the book has {} searched positions: give a larger --positions",
            builder.searched()
        );
    }
    let save = |builder: &mut Builder<_>| {
        let (table, mut losses) = (builder.table(), Losses::default());
        save(table, path, &claim, &mut losses).map(|()| (table.positions(), losses))
    };
    // The first save comes before any search, in case the file cannot be written.
    let mut due = Instant::now();
    let searching = loop {
        if Instant::now() >= due {
            let start = Instant::now();
            save(&mut builder)?;
            due = Instant::now() + SAVE_INTERVAL.max(20 * start.elapsed());
            note!("{}/{} positions searched", builder.searched(), builder.goal());
        }
        match builder.step() {
            Ok(true) if interrupts.is_empty() => {}
            last => break last,
        }
    };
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
    ensure!(!searching?, "interrupted; the same command goes on from here");
    Ok(())
}

fn tally(book: &MemoryBook, folder: &Path, plies: u32) -> Result<GameTally> {
    let (mut tally, mut games) = (GameTally::new(book), 0);
    for found in input::folder(folder) {
        let (file, parsed) = found?;
        let file = file.canonicalize().unwrap_or(file);
        games += parsed.games.len();
        let is_alone = parsed.games.len() == 1;
        for game in input::report_warnings(parsed) {
            tally.add(&file, &game, is_alone, plies);
        }
    }
    ensure!(games > 0, "{} holds no game record", folder.display());
    note!("{games} games");
    Ok(tally)
}
