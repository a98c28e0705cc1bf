//! A review, for a terminal.

use crate::analysis::review::{Mark, Phase, PlayerSummary, Review, ReviewedMove};
use crate::cli::show::score_text;
use crate::messages::{Language, Message, message};
use crate::record::{header, one_line, padded};
use crate::types::Color;

const GRAPH_COLUMNS: usize = 80;
/// How much of the PV is shown for a bad move. A mate is shown whole.
const PLIES_SHOWN: usize = 7;

pub fn text(name: &str, review: &Review, language: Language) -> String {
    let (record, reviewed_moves) = (&review.record, Vec::from_iter(review.reviewed_moves()));
    let title =
        record.outcome().map_or(message!("analyse-title"), |it| message!("analyse-title-ended").with("outcome", it));
    let mut lines = vec![title.with_text("name", &one_line(name)).with_text("count", &reviewed_moves.len())];
    for color in Color::ALL {
        let player = record.headers.get(header::PLAYERS[color]).map_or(String::new(), one_line);
        let own = || reviewed_moves.iter().filter(|reviewed| reviewed.color() == color);
        let count = |mark| own().filter(|reviewed| reviewed.mark == Some(mark)).count();
        let [inaccuracies, mistakes, blunders] = Mark::ALL.map(count);
        let mates = own().filter(|reviewed| reviewed.misses_mate).count();
        let player = format!("{} {player}", language.say(color));
        lines.push(message!(
            "analyse-counts",
            player = player.trim_end(),
            blunders = blunders,
            mistakes = mistakes,
            inaccuracies = inaccuracies,
            mates = mates
        ));
    }
    let last = &review.positions[reviewed_moves.len()];
    lines.push(message!("analyse-graph", graph = graph(review)));
    lines.push(message!(
        "analyse-end",
        score = score_text(review.score(last, Color::Black)),
        percent = format!("{:.0}", 100.0 * review.win_rate(last, Color::Black)),
        line = review.write(last, &last.pv[..last.pv.len().min(PLIES_SHOWN)]).join(" ")
    ));
    let mut text: String = lines.into_iter().map(|line| language.say(line) + "\n").collect();

    let mut bad_moves: Vec<&ReviewedMove> = reviewed_moves.iter().filter(|reviewed| reviewed.is_bad()).collect();
    bad_moves.sort_by(|a, b| b.loss.total_cmp(&a.loss));
    if !bad_moves.is_empty() {
        text += &format!("\n{}\n", language.say(message!("analyse-columns")));
    }
    text + &bad_moves.into_iter().map(|reviewed| bad_move_row(review, reviewed, language)).collect::<String>()
}

fn bad_move_row(review: &Review, reviewed: &ReviewedMove, language: Language) -> String {
    let pv = &reviewed.before.pv;
    let (kind, plies) = match reviewed.mark {
        Some(mark) if !reviewed.misses_mate => {
            (Message::new(format!("mark-{}", mark.name())), pv.len().min(PLIES_SHOWN))
        }
        _ => (message!("missed-mate", plies = pv.len()), pv.len()),
    };
    let [before, after] = [reviewed.before, reviewed.after].map(|at| 100.0 * review.win_rate(at, reviewed.color()));
    let scores = [reviewed.before, reviewed.after].map(|at| score_text(review.score(at, Color::Black))).join(" > ");
    format!(
        "{:4}  {}{}{before:4.0}% > {after:3.0}%  {scores:18} {}\n",
        review.record.ply(reviewed.after.node),
        padded(&review.write_move(reviewed), 14),
        padded(&language.say(kind), 18),
        if pv.is_empty() {
            language.say(message!("analyse-declaration"))
        } else {
            review.write(reviewed.before, &pv[..plies]).join(" ")
        }
    )
}

fn graph(review: &Review) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let runs = review.positions.chunks(review.positions.len().div_ceil(GRAPH_COLUMNS));
    let win_rates = runs.map(|run| review.win_rate(&run[run.len() - 1], Color::Black));
    win_rates.map(|win_rate| BARS[(win_rate * (BARS.len() - 1) as f64).round() as usize]).collect()
}

pub fn player_text(summary: &PlayerSummary, language: Language) -> String {
    const MISTAKES_SHOWN: usize = 10;
    let PlayerSummary { name, games, wins, losses, phases, mistakes } = summary;
    let row = |cells: [String; 5]| cells.map(|cell| padded(&cell, 14)).concat().trim_end().to_owned() + "\n";
    let mut text =
        language.say(message!("player-title", name = one_line(name), games = games, wins = wins, losses = losses))
            + "\n";
    let columns = [
        message!("player-phase"),
        message!("player-moves"),
        message!("player-lost"),
        message!("player-share"),
        message!("player-faults"),
    ];
    text += &row(columns.map(|column| language.say(column)));
    let total = phases.iter().map(|phase| phase.loss).sum::<f64>().max(f64::MIN_POSITIVE);
    for Phase { name, moves, loss, faults } in phases {
        let (name, share) = (language.say(Message::new(format!("phase-{name}"))), 100.0 * loss / total);
        text +=
            &row([name, moves.to_string(), format!("{:.0}", 100.0 * loss), format!("{share:.0}%"), faults.to_string()]);
    }
    if !mistakes.is_empty() {
        text += &format!("\n{}\n", language.say(message!("player-problems")));
    }
    for mistake in mistakes.iter().take(MISTAKES_SHOWN) {
        let best = mistake.best_japanese[..mistake.best_japanese.len().min(PLIES_SHOWN)].join(" ");
        let (source, lost) = (one_line(&mistake.source), 100.0 * mistake.loss);
        text += &format!(
            "{source} {} {} -{lost:.0}%  {best}\n  sfen {}\n",
            mistake.ply, mistake.played_japanese, mistake.sfen
        );
    }
    text
}
