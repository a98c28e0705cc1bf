//! What the console prints.

use super::game::Game;
use crate::board::{NUMERALS, Position, hand_text};
use crate::cli::show::score_text;
use crate::messages::{Language, message};
use crate::play::{Progress, Variation};
use crate::record::{Handicap, japanese, padded};
use crate::types::{Color, Score, Square};

/// How much of each PV is shown, so that it fits a terminal's width.
const PLIES_SHOWN: usize = 6;

/// The board from `bottom`'s side, with both kinds of coordinates. The piece that moved last is highlighted.
pub fn board(position: &Position, bottom: Color, has_styles: bool, language: Language) -> String {
    let oriented = |number: u8| if bottom == Color::Black { number } else { 10 - number };
    let files = || (1..=9).rev().map(oriented);
    let last = position.moves().last().map(|mv| mv.to());
    let cell = |square: Square| {
        let text = position.piece_at(square).map_or(" ・".into(), |piece| {
            format!("{}{}", if piece.color() == bottom { ' ' } else { 'v' }, piece.kind().kanji())
        });
        if has_styles && last == Some(square) { format!("\x1b[7m{text}\x1b[0m") } else { text }
    };
    let hand = |color: Color| {
        format!("{} {}: {}\n", japanese::MARKS[color], language.say(color), hand_text(position.board().hand(color)))
    };
    let frame = format!("+{}+\n", "-".repeat(27));

    let mut text = hand(!bottom) + &files().map(|file| format!("  {file}")).collect::<String>() + "\n" + &frame;
    for rank in (1..=9).map(oriented) {
        let cells: String = files().filter_map(|file| Square::new(file, rank)).map(cell).collect();
        text += &format!("|{cells}|{} {}\n", NUMERALS[usize::from(rank)], char::from(b'a' + rank - 1));
    }
    text + &frame + &hand(bottom)
}

/// Each move that led to the position, as in `12 △８四歩 8c8d`.
pub fn history(position: &Position) -> Vec<String> {
    let (moves, first_ply) = (position.moves(), position.ply() - position.moves().len() as u32);
    let written = japanese::write_line(moves, &position.boards()[0], None);
    (first_ply..).zip(written).zip(moves).map(|((ply, text), mv)| format!("{ply} {text} {mv}")).collect()
}

pub fn legal_moves(game: &Game, language: Language) -> String {
    let mut moves = game.position().legal_moves();
    moves.sort_by_cached_key(ToString::to_string);
    let items: Vec<String> =
        moves.iter().map(|&mv| format!("{:5} {}", mv.to_string(), game.write(&[mv]).concat())).collect();
    format!("{}{}\n", columns(&items, 20), language.say(message!("console-legal-moves", count = moves.len())))
}

pub fn handicaps() -> String {
    columns(&Handicap::ALL.map(|handicap| format!("{} {}", handicap.english, handicap.name)), 26)
}

pub fn columns(items: &[String], width: usize) -> String {
    let row = |row: &[String]| row.iter().map(|item| padded(item, width)).collect::<String>().trim_end().to_owned();
    items.chunks(80 / width).map(|items| row(items) + "\n").collect()
}

/// Scores are Black's.
pub fn analysis(game: &Game, progress: &Progress, language: Language) -> String {
    let (us, depth) = (game.position().side_to_move(), progress.variations.first().map_or(0, |line| line.depth));
    let line = |(number, line): (usize, &Variation)| {
        let score: Score = if us == Color::Black { line.score } else { line.score.reversed() };
        let moves = game.write(&line.moves[..line.moves.len().min(PLIES_SHOWN)]).join(" ");
        let first = line.moves.first().map_or(String::new(), ToString::to_string);
        format!("\n{number:2} {:>6}  {first:5} {moves}", score_text(score))
    };
    let lines: String = (1..).zip(&progress.variations).map(line).collect();
    let seconds = format!("{:.1}", progress.time.as_secs_f64());
    language.say(message!("console-analysis", depth = depth, nodes = progress.nodes, seconds = seconds)) + &lines
}
