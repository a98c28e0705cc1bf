//! Training's results, for a terminal.

use super::table::{printable, table};
use crate::data::Statistics;
use crate::generations::Generation;
use crate::train::{Loss, Trained};

pub fn data_text(data: &Statistics) -> String {
    let row = |name: &str, count: u64, of: u64| {
        vec![format!("  {name}"), count.to_string(), format!("{:.1}%", 100.0 * count as f64 / of.max(1) as f64)]
    };
    let mut games = vec![("Black won".into(), data.black_wins), ("White won".into(), data.white_wins)];
    games.extend([("drawn".into(), data.draws), ("handicap".into(), data.handicap_games)]);
    games.extend(data.endings.iter().map(|(ending, &count)| (format!("ending: {}", ending.name()), count)));
    let mut positions = vec![("in check".into(), data.in_check), ("move captures".into(), data.captures)];
    positions.push(("a king has entered".into(), data.entered));
    positions
        .extend(Statistics::BANDS.iter().zip(data.scores).map(|(low, count)| (format!("score from ±{low}"), count)));
    let section = |name, total: u64, counts: Vec<(String, u64)>| {
        table(&[name, &total.to_string(), "100.0%"], counts.iter().map(|(name, count)| row(name, *count, total)))
    };
    format!(
        "{}{}{} files, {} bytes, {} damaged places",
        section("Games", data.games, games),
        section("Positions", data.positions, positions),
        data.files,
        data.bytes,
        data.damage.len()
    )
}

fn validation(loss: Loss) -> String {
    loss.validation.map_or("-".into(), |loss| format!("{loss:.6}"))
}

pub fn trained_text(trained: &Trained) -> String {
    let Trained { file, shape, positions, loss, mean_quantisation_error, max_quantisation_error, units, .. } = trained;
    let units = units.map(|units| format!("{} and {} of {}", units.dead, units.saturated, units.all)).join(", ");
    format!(
        "{shape}, from {positions} positions\nloss {:.6} in training, {} held out\n\
         rounding moves a value by {mean_quantisation_error:.1} on average, and {max_quantisation_error:.1} at most\n\
         dead and saturated units, by layer: {units}\n{}",
        loss.training,
        validation(*loss),
        printable(&file.display().to_string())
    )
}

fn elo(generation: &Generation) -> String {
    generation.estimate().map_or("-".into(), |estimate| format!("{:+.0} +/- {:.0}", estimate.elo, estimate.elo_error))
}

fn verdict(generation: &Generation) -> &'static str {
    if generation.accepted { "accepted" } else { "rejected" }
}

pub fn generation_line(generation: &Generation) -> String {
    format!("generation {}: {} Elo, {}", generation.number, elo(generation), verdict(generation))
}

pub fn generations_text(history: &[Generation]) -> String {
    let header =
        ["Generation", "Games", "Nodes", "Positions", "Trained on", "Width", "Held-out loss", "Elo", "Minutes", ""];
    let rows = history.iter().map(|it| {
        let counts = [it.number.into(), it.games, it.nodes, it.positions, it.trained_on, it.architecture.width as u64];
        let minutes = format!("{:.1}", it.seconds.iter().sum::<u64>() as f64 / 60.0);
        counts.iter().map(u64::to_string).chain([validation(it.loss), elo(it), minutes, verdict(it).into()]).collect()
    });
    table(&header, rows).trim_end().into()
}
