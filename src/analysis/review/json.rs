//! Reviews as JSON. docs/analysis.md has the fields.

use serde_json::{Value, json};

use super::{Mark, PositionAnalysis, Review, ReviewedMove};
use crate::record::{Record, header};
use crate::types::{Color, Move, Score};

const VERSION: u32 = 1;

/// Each review comes with the name of where its game is from.
pub fn to_json<'a>(reviews: impl IntoIterator<Item = (&'a str, &'a Review)>) -> Value {
    let games: Vec<Value> = reviews.into_iter().map(|(source, review)| game(source, review)).collect();
    json!({ "version": VERSION, "games": games })
}

/// Whether what [`to_json`] gave is a review of this game, and of no other.
pub fn is_review_of(reviews: &Value, record: &Record) -> bool {
    let Some([game]) = reviews["games"].as_array().map(Vec::as_slice) else { return false };
    let (position, moves) = (record.to_position(), game["moves"].as_array().into_iter().flatten());
    game["headers"] == json!(record.headers.iter().collect::<Vec<_>>())
        && game["start"]["sfen"] == position.start_sfen()
        && moves.map(|it| it["usi"].clone()).eq(position.moves().iter().map(|mv| json!(mv.to_string())))
}

fn game(source: &str, review: &Review) -> Value {
    let record = &review.record;
    json!({
        "source": source,
        "black": record.headers.get(header::BLACK),
        "white": record.headers.get(header::WHITE),
        "headers": record.headers.iter().collect::<Vec<_>>(),
        "ending": record.outcome().map(|outcome| outcome.to_string()),
        "outcome": record.outcome().map(|it| json!({ "ending": it.ending.name(), "winner": it.winner.map(name), "japanese": it.to_japanese() })),
        "start": position(review, &review.positions[0]),
        "moves": review.reviewed_moves().map(|played| reviewed_move(review, &played)).collect::<Vec<_>>(),
    })
}

fn reviewed_move(review: &Review, reviewed: &ReviewedMove) -> Value {
    json!({
        "ply": review.record.ply(reviewed.after.node),
        "color": name(reviewed.color()),
        "usi": reviewed.played.mv.to_string(),
        "japanese": review.write_move(reviewed),
        "loss": rounded(reviewed.loss),
        "mark": reviewed.mark.map(Mark::name),
        "missed_mate": reviewed.misses_mate.then_some(reviewed.before.pv.len()),
        "after": position(review, reviewed.after),
    })
}

fn position(review: &Review, at: &PositionAnalysis) -> Value {
    let score = |score| match review.score_for(at, score, Color::Black) {
        Score::Centipawns(centipawns) => json!({ "cp": centipawns }),
        Score::Win(plies) => json!({ "mate": plies, "winner": name(Color::Black) }),
        Score::Loss(plies) => json!({ "mate": plies, "winner": name(Color::White) }),
    };
    let usi = |moves: &[Move]| Value::from_iter(moves.iter().map(ToString::to_string));
    let other = |(value, moves): &(Score, Vec<Move>)| json!({ "score": score(*value), "line": usi(moves), "japanese": review.write(at, moves) });
    json!({
        "sfen": review.board(at).to_sfen(review.record.ply(at.node) + 1),
        "score": score(at.score),
        "win_rate": rounded(review.win_rate(at, Color::Black)),
        "depth": at.depth,
        "best": usi(&at.pv),
        "best_japanese": review.write(at, &at.pv),
        "others": Value::from_iter(at.others.iter().map(other)),
        "comments": review.record.notes(at.node).comments,
    })
}

fn name(color: Color) -> &'static str {
    ["black", "white"][color]
}

fn rounded(share: f64) -> f64 {
    (share * 1000.0).round() / 1000.0
}
