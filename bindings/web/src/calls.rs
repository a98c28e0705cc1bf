//! What the host can ask. `engine/calls.ts` has the same calls with their results.

use std::time::Duration;

use idaten::{
    Color, Conclusion, Decision, Declaration, Effort, Ending, EnteringKingRule, Game, Handicap, Limits, MateProblem,
    Move, NodeId, Outcome, Position, Progress, RecordFormat, Review, Rules, Score, SyncEngine, SyncUsi,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::Failure;

const FULL_STRENGTH: u32 = 60;
/// The usual 27 points, counted fairly in a handicap game.
const RULE: EnteringKingRule = EnteringKingRule::Points27Handicap;

/// A position is a USI `position` line, and a game is a snapshot.
#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    Usi {
        line: String,
    },
    Seed {
        seed: u32,
    },
    /// The file is the network, and then its progress weights.
    Network {
        length: usize,
    },
    Handicaps,
    Position {
        position: String,
    },
    Read,
    Record {
        position: String,
        headers: Vec<(String, String)>,
        ending: Option<String>,
        winner: Option<String>,
    },
    Kif {
        game: String,
    },
    Problem {
        game: String,
    },
    Summary {
        reviews: Value,
        player: String,
    },
    Search {
        position: String,
        milliseconds: u64,
        /// Without one, it is analysis.
        opponent: Option<Opponent>,
        lines: Option<u32>,
        #[serde(default)]
        moves: Vec<String>,
    },
    Review {
        game: String,
        name: String,
        nodes: u64,
    },
    Solve {
        position: String,
        composed: bool,
        defender_first: bool,
        line: Vec<String>,
        check: bool,
        milliseconds: u64,
    },
}

#[derive(Deserialize)]
pub struct Opponent {
    strength: u32,
    seed: u32,
}

pub fn answer(call: Call, file: &[u8], usi: &mut SyncUsi, send: &mut dyn FnMut(&Value)) -> Result<Value, Failure> {
    let engine = usi.engine();
    Ok(match call {
        Call::Usi { line } => usi_line(usi, &line, send),
        Call::Seed { seed } => {
            engine.set_seed(seed.into());
            Value::Null
        }
        Call::Network { length } => {
            let (network, progress) = file.split_at(length.min(file.len()));
            engine.set_network(network, Some(progress).filter(|progress| !progress.is_empty()))?;
            // As in the native engine, the built-in book goes with the built-in network.
            engine.set_book(None);
            Value::Null
        }
        Call::Handicaps => Handicap::ALL
            .iter()
            .map(|it| json!({ "en": it.english, "ja": it.name, "sfen": it.position().to_sfen() }))
            .collect(),
        Call::Position { position } => facts(&position.parse()?),
        Call::Read => {
            let games = Game::read(file)?;
            let warnings: Value = games[0].warnings().iter().map(ToString::to_string).collect();
            json!({ "games": Value::from_iter(games.iter().map(game_entry)), "warnings": warnings })
        }
        Call::Record { position, headers, ending, winner } => {
            let mut game = Game::from_position(&position.parse()?);
            headers.iter().for_each(|(name, value)| game.set_header(name, value));
            if let Some(ending) = ending.as_deref().and_then(Ending::named) {
                let winner = Color::ALL.into_iter().find(|&color| winner.as_deref() == Some(color_name(color)));
                game.add_outcome(game.main_line().last().unwrap_or(NodeId::ROOT), Outcome::new(ending, winner))
                    .map_err(Failure::other)?;
            }
            game_entry(&game)
        }
        Call::Kif { game } => Game::from_snapshot(&game)?.write(RecordFormat::Kif).into(),
        Call::Problem { game } => {
            let problem = MateProblem::from_game(&Game::from_snapshot(&game)?);
            json!({
                "sfen": problem.position().to_sfen(),
                "composed": problem.is_composed(),
                "defenderFirst": problem.defender_moves_first(),
                "filled": problem.has_filled_hand(),
                "lineError": problem.line_error().map(|error| error.to_string()),
                "line": usi_moves(problem.composers_line()),
            })
        }
        Call::Summary { reviews, player } => {
            parsed(&Review::player_summary(&reviews.to_string(), &player).map_err(Failure::other)?)
        }
        Call::Search { position, milliseconds, opponent, lines, moves } => {
            set_options(engine, opponent, lines.unwrap_or(1))?;
            let (position, mut limits) = (position.parse()?, Limits::move_time(Duration::from_millis(milliseconds)));
            limits.moves = parse_moves(&moves)?;
            let on_progress = |progress| send(&json!({ "progress": variations(&position, &progress) }));
            let Conclusion { decision, progress, .. } = engine.go(&position, limits, on_progress)?;
            let decision = match decision {
                Decision::Play { mv, .. } => mv.to_string(),
                Decision::Declare => "win".into(),
                _ => "resign".into(),
            };
            json!({ "decision": decision, "lines": variations(&position, &progress) })
        }
        Call::Review { game, name, nodes } => {
            set_options(engine, None, 1)?;
            let (game, mut done) = (Game::from_snapshot(&game)?, 0);
            let total = game.moves().len() + 1;
            let review = engine.review(&game, &Effort::new(Limits::nodes(nodes), Duration::from_millis(40)), || {
                done += 1;
                send(&json!({ "progress": f64::from(done) / total as f64 }));
            })?;
            json!({ "review": parsed(&review.to_json(&name)), "annotated": review.to_game().to_snapshot() })
        }
        Call::Solve { position, composed, defender_first, line, check, milliseconds } => {
            set_options(engine, None, 1)?;
            let position: Position = position.parse()?;
            position.check_pawns()?;
            let problem = MateProblem::new(&position).composed(composed);
            let problem = if defender_first { problem.with_defender_to_move() } else { problem };
            let problem = problem.with_composers_line(&parse_moves(&line)?)?;
            let problem = if check { problem.checked() } else { problem };
            let report = engine.solve(&problem, Some(Duration::from_millis(milliseconds)), |_| {})?;
            json!({ "report": parsed(&report.to_json(&problem)), "kif": report.to_game(&problem).write(RecordFormat::Kif) })
        }
    })
}

fn usi_line(usi: &mut SyncUsi, line: &str, send: &mut dyn FnMut(&Value)) -> Value {
    usi.execute(line, &mut |line| send(&json!({ "progress": line })));
    Value::Null
}

fn set_options(engine: &mut SyncEngine, opponent: Option<Opponent>, lines: u32) -> Result<(), Failure> {
    engine.set_option("USI_OwnBook", &opponent.is_some().to_string())?;
    let Opponent { strength, seed } = opponent.unwrap_or(Opponent { strength: FULL_STRENGTH, seed: 0 });
    for (name, value) in [("Strength", strength), ("Seed", seed), ("MultiPV", lines)] {
        engine.set_option(name, &value.to_string())?;
    }
    engine.set_option("EnteringKingRule", &RULE.to_string())?;
    Ok(engine.set_option("ConsiderationMode", "true")?)
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).expect("the library writes JSON")
}

fn parse_moves(texts: &[String]) -> Result<Vec<Move>, Failure> {
    texts.iter().map(|text| text.parse().map_err(Failure::other)).collect()
}

fn usi_moves(moves: &[Move]) -> Value {
    moves.iter().map(Move::to_string).collect()
}

fn color_name(color: Color) -> &'static str {
    ["black", "white"][color as usize]
}

fn facts(position: &Position) -> Value {
    let start = Position::from_sfen(&position.start_sfen()).expect("a position's start is valid");
    let outcome = position.outcome(Rules::default());
    json!({
        "sfen": position.to_sfen(),
        "turn": color_name(position.side_to_move()),
        "legal": usi_moves(&position.legal_moves()),
        "inCheck": position.in_check(),
        "canDeclare": position.declaration(RULE) == Declaration::Win,
        "outcome": outcome.map(|it| json!({ "ending": it.ending.name(), "winner": it.winner.map(color_name) })),
        "japanese": start.to_japanese(position.moves()),
    })
}

fn game_entry(game: &Game) -> Value {
    json!({
        "game": game.to_snapshot(),
        "black": game.player(Color::Black),
        "white": game.player(Color::White),
        "date": game.header("開始日時"),
        "moves": game.moves().len(),
    })
}

/// Scores are Black's, as in a review.
fn variations(position: &Position, progress: &Progress) -> Value {
    let us = position.side_to_move();
    let variation = |line: &idaten::Variation| {
        let score = match line.score {
            Score::Centipawns(centipawns) => json!({ "cp": if us == Color::Black { centipawns } else { -centipawns } }),
            Score::Win(plies) => json!({ "mate": plies, "winner": color_name(us) }),
            Score::Loss(plies) => json!({ "mate": plies, "winner": color_name(!us) }),
        };
        json!({ "score": score, "depth": line.depth, "line": usi_moves(&line.moves), "japanese": position.to_japanese(&line.moves) })
    };
    progress.variations.iter().map(variation).collect()
}
