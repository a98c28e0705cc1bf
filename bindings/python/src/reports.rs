//! Results as JSON, from which the Python files make their objects.

use idaten::{BookMove, Conclusion, Decision, Move, Progress, Score, Variation};
use serde_json::{Value, json};

fn score(score: Score) -> Value {
    match score {
        Score::Centipawns(centipawns) => json!({ "centipawns": centipawns }),
        Score::Win(plies) => json!({ "mate": plies, "wins": true }),
        Score::Loss(plies) => json!({ "mate": plies, "wins": false }),
    }
}

fn usi(mv: Option<Move>) -> Value {
    mv.map(|mv| mv.to_string()).into()
}

pub fn progress(progress: &Progress) -> Value {
    let line = |Variation { depth, score: value, moves, .. }: &Variation| json!({ "depth": depth, "score": score(*value), "moves": Value::from_iter(moves.iter().map(Move::to_string)) });
    json!({ "lines": Value::from_iter(progress.variations.iter().map(line)), "nodes": progress.nodes, "seconds": progress.time.as_secs_f64() })
}

pub fn conclusion(conclusion: &Conclusion) -> Value {
    let mut object = progress(&conclusion.progress);
    let (mv, ponder) =
        if let Decision::Play { mv, ponder } = conclusion.decision { (Some(mv), ponder) } else { (None, None) };
    object["decision"] =
        json!({ "move": usi(mv), "ponder": usi(ponder), "declares": conclusion.decision == Decision::Declare });
    object
}

pub fn book_moves(moves: &[BookMove]) -> Value {
    let entry = |it: &BookMove| json!({ "move": usi(Some(it.mv)), "ponder": usi(it.ponder), "score": score(it.score()), "depth": it.depth, "count": it.count });
    moves.iter().map(entry).collect()
}
