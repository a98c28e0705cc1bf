//! `idaten analyse`.

mod destination;
mod games;
mod summary;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::value_parser;
use destination::{Destination, ReviewFormat};
use games::{drop_copies, drop_reviews, gather};
use indicatif::{ProgressBar, ProgressStyle};

use super::input;
use super::options::{EngineOptions, LimitFlags, SizeFlags};
use super::save::after_printing;
use crate::analysis::review::{Effort, PlayerSummary, is_named, review, to_json};
use crate::messages::{Language, message};
use crate::play::Limits;
use crate::record::header::PLAYERS;
use crate::types::text::quote;

/// With the mate search, this keeps a game of 120 moves under half a minute on any machine.
const DEFAULT_TIME: Duration = Duration::from_millis(170);

#[derive(clap::Args)]
pub struct Arguments {
    /// Game records, folders of them, a USI position line, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// A file named .html, .kif, .kifu or .json, or a folder to get a file for each game
    #[arg(short, long, value_name = "OUT", value_parser = Destination::parse)]
    output: Option<Destination>,
    /// Replace a file OUT whatever it holds
    #[arg(long, requires = "output")]
    force: bool,
    /// What to write in a folder [default: html]
    #[arg(long, value_name = "FORMAT", ignore_case = true, requires = "output")]
    to: Option<ReviewFormat>,
    /// Take only this game of the file, counting from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    game: Option<u32>,
    /// Take only the games of this player, and sum up where they lose their points
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    #[command(flatten)]
    limit: LimitFlags,
    /// Look for a mate in each position for at most this long
    #[arg(long, value_name = "MS", default_value_t = 40, value_parser = value_parser!(u64).range(1..))]
    mate_time: u64,
    #[command(flatten)]
    sizes: SizeFlags,
    #[command(flatten)]
    options: EngineOptions,
    /// Print JSON instead of the summary
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, language: Language, out: &mut dyn Write) -> Result<()> {
    let are_files = arguments.source.iter().all(|source| source.exists());
    let sources = if are_files { arguments.source.clone() } else { vec![input::joined(&arguments.source)] };
    let (reviews_folder, mut games) = (arguments.output.as_ref().and_then(Destination::folder), Vec::new());
    for source in &sources {
        games.extend(gather(source, arguments.game, reviews_folder)?);
    }
    drop_reviews(&mut games);
    if let Some(name) = &arguments.player {
        games.retain(|game| PLAYERS.iter().any(|side| is_named(game.record.headers.get(side), name)));
        drop_copies(&mut games);
        ensure!(!games.is_empty(), message!("analyse-no-player", name = quote(name)));
    }
    let mut output =
        arguments.output.as_ref().map(|output| output.open(&games, arguments.to, arguments.force)).transpose()?;
    let settings = [("ConsiderationMode", "true".to_owned())].into_iter().chain(arguments.sizes.settings());
    let (mut engine, status) = super::options::start(arguments.options.analysis_engine(settings)?)?;
    ensure!(!engine.options().is_weakened(), "analysis is at full strength: leave SkillLevel and Strength out");
    note!("{status}");
    let search = arguments.limit.or(Limits::move_time(DEFAULT_TIME));
    let effort = Effort { search, mate_time: Duration::from_millis(arguments.mate_time) };

    let positions = games.iter().map(|game| game.record.to_position().boards().len() as u64).sum();
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} positions, {eta} left")?;
    let (bar, mut reviews) = (ProgressBar::new(positions).with_style(style), Vec::new());
    for game in &games {
        let name = game.name();
        let review = review(game.record.clone(), &mut engine, &effort, &mut || bar.inc(1))?;
        reviews.push((name, review));
        // Saving comes first, in case nobody is reading the summary.
        output.iter_mut().try_for_each(|output| bar.suspend(|| output.save(game, &reviews)))?;
        if !arguments.json {
            let (name, review) = &reviews[reviews.len() - 1];
            let gap = if reviews.len() > 1 { "\n" } else { "" };
            let printed = bar.suspend(|| write!(out, "{gap}{}", summary::text(name, review, language)));
            after_printing(printed, output.is_some())?;
        }
    }
    bar.finish_and_clear();
    if !arguments.json && arguments.player.is_none() {
        return Ok(());
    }
    let mut json = to_json(destination::named(&reviews));
    match arguments.player.as_ref().map(|name| PlayerSummary::of(&json, name)).transpose()? {
        Some(player) if !arguments.json => write!(out, "\n{}", summary::player_text(&player, language))?,
        player => {
            player.into_iter().for_each(|player| json["player"] = serde_json::json!(player));
            writeln!(out, "{json}")?;
        }
    }
    Ok(())
}
