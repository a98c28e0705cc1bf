//! A review, for a terminal.

use crate::analysis::review::{Mark, Review, Turn};
use crate::cli::show::{padded, score_text};
use crate::record::{header, one_line};
use crate::types::Color;

const GRAPH_COLUMNS: usize = 80;
/// Of a better line. A mate is shown whole.
const PLIES_SHOWN: usize = 7;

pub fn text(name: &str, review: &Review) -> String {
    let (record, turns) = (&review.record, Vec::from_iter(review.turns()));
    let ending = record.ending().map_or(String::new(), |end| format!(", {end}"));
    let mut text = format!("{}: {} moves{ending}\n", one_line(name), turns.len());
    for color in Color::ALL {
        let player = record.headers.get(header::PLAYERS[color]).map_or(String::new(), one_line);
        let own = || turns.iter().filter(|turn| turn.color() == color);
        let count = |mark| own().filter(|turn| turn.mark == Some(mark)).count();
        let [inaccuracies, mistakes, blunders] = Mark::ALL.map(count);
        let mates = own().filter(|turn| turn.misses_mate).count();
        text += &format!(
            "{}: blunders {blunders}, mistakes {mistakes}, inaccuracies {inaccuracies}, missed mates {mates}\n",
            format!("{color} {player}").trim_end()
        );
    }
    let last = &review.assessments[turns.len()];
    text += &format!("Black's win rate: {}\n", graph(review));
    text += &format!(
        "At the end: {}, {:.0}% for Black. {}\n",
        score_text(review.score(last, Color::Black)),
        100.0 * review.chance(last, Color::Black),
        review.write(last, &last.best[..last.best.len().min(PLIES_SHOWN)]).join(" ")
    );

    let mut faults: Vec<&Turn> = turns.iter().filter(|turn| turn.is_faulty()).collect();
    faults.sort_by(|a, b| b.loss.total_cmp(&a.loss));
    if !faults.is_empty() {
        text += "\nMove  Played        Fault                Win rate   Score for Black    Better\n";
    }
    text + &faults.into_iter().map(|turn| fault(review, turn)).collect::<String>()
}

fn fault(review: &Review, turn: &Turn) -> String {
    let best = &turn.before.best;
    let (kind, plies) = match turn.mark {
        Some(mark) if !turn.misses_mate => (mark.name().into(), best.len().min(PLIES_SHOWN)),
        _ => (format!("missed mate in {}", best.len()), best.len()),
    };
    let [before, after] = [turn.before, turn.after].map(|at| 100.0 * review.chance(at, turn.color()));
    let scores = [turn.before, turn.after].map(|at| score_text(review.score(at, Color::Black))).join(" > ");
    format!(
        "{:4}  {}{kind:18}{before:4.0}% > {after:3.0}%  {scores:18} {}\n",
        review.record.ply(turn.after.node),
        padded(&review.write_move(turn), 14),
        if best.is_empty() { "a declaration".into() } else { review.write(turn.before, &best[..plies]).join(" ") }
    )
}

fn graph(review: &Review) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let runs = review.assessments.chunks(review.assessments.len().div_ceil(GRAPH_COLUMNS));
    let chances = runs.map(|run| review.chance(&run[run.len() - 1], Color::Black));
    chances.map(|chance| BARS[(chance * (BARS.len() - 1) as f64).round() as usize]).collect()
}
