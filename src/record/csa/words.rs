//! CSA's names for things. JKF shares those of pieces and endings.

use crate::board::{Ending, Outcome};
use crate::record::header;
use crate::types::{Color, PieceKind};

pub const SIGNS: [char; 2] = ['+', '-'];

pub const PIECES: [&str; PieceKind::COUNT] =
    ["FU", "KY", "KE", "GI", "KA", "HI", "KI", "OU", "TO", "NY", "NK", "NG", "UM", "RY"];

pub const HEADERS: [(&str, &str); 12] = [
    ("EVENT", header::EVENT),
    ("SITE", header::SITE),
    ("START_TIME", header::START_TIME),
    ("END_TIME", header::END_TIME),
    ("TIME_LIMIT", header::TIME_CONTROL),
    ("TIME", header::TIME_CONTROL),
    ("TIME+", header::BLACK_TIME_CONTROL),
    ("TIME-", header::WHITE_TIME_CONTROL),
    ("OPENING", header::OPENING),
    ("MAX_MOVES", header::MAX_MOVES),
    ("JISHOGI", header::IMPASSE_RULE),
    ("NOTE", header::NOTE),
];

const ENDINGS: [(&str, Ending); 13] = [
    ("TORYO", Ending::Resignation),
    ("TSUMI", Ending::NoLegalMove),
    ("TIME_UP", Ending::Time),
    ("ILLEGAL_MOVE", Ending::Foul),
    ("KACHI", Ending::Declaration),
    ("SENNICHITE", Ending::Repetition),
    ("JISHOGI", Ending::Impasse),
    ("MAX_MOVES", Ending::MoveLimit),
    ("HIKIWAKE", Ending::Draw),
    ("CHUDAN", Ending::Interrupted),
    ("FUZUMI", Ending::NoMate),
    ("MATTA", Ending::Takeback),
    ("ERROR", Ending::Error),
];

/// By the colour at fault.
const ILLEGAL_ACTIONS: [&str; 2] = ["+ILLEGAL_ACTION", "-ILLEGAL_ACTION"];

/// The endings as shogi-server's `'summary:` comment gives them, then those that it has no word for.
pub const SUMMARIES: [(&str, Ending); 18] = [
    ("toryo", Ending::Resignation),
    ("time up", Ending::Time),
    ("illegal move", Ending::Foul),
    ("kachi", Ending::Declaration),
    ("sennichite", Ending::Repetition),
    ("max_moves", Ending::MoveLimit),
    ("abnormal", Ending::Error),
    ("tsumi", Ending::NoLegalMove),
    ("try", Ending::Try),
    ("forfeit", Ending::Forfeit),
    ("disconnect", Ending::Disconnection),
    ("adjudication", Ending::Adjudication),
    ("jishogi", Ending::Impasse),
    ("hikiwake", Ending::Draw),
    ("chudan", Ending::Interrupted),
    ("sealed", Ending::Sealed),
    ("fuzumi", Ending::NoMate),
    ("matta", Ending::Takeback),
];

pub fn parse_piece(name: &str) -> Option<PieceKind> {
    let letters: &[u8; 2] = name.as_bytes().as_array()?;
    PieceKind::ALL.into_iter().find(|&kind| PIECES[kind].as_bytes() == letters)
}

/// The outcome for a special move, without its `%`, when it is `turn`'s move.
pub fn parse_special_move(word: &str, turn: Color) -> Option<Outcome> {
    if let Some(loser) = Color::ALL.into_iter().find(|&color| ILLEGAL_ACTIONS[color] == word) {
        return Some(Outcome { ending: Ending::Foul, winner: Some(!loser) });
    }
    if word == "OUTE_SENNICHITE" {
        // The protocol's word, which follows the last check.
        return Some(Outcome { ending: Ending::Foul, winner: Some(turn) });
    }
    ENDINGS.iter().find(|(name, _)| *name == word).map(|&(_, ending)| Outcome::implied(ending, turn))
}

/// Refines the `known` outcome by a `#` line of the protocol, or of 81Dojo's files. `word` follows the `#`.
pub fn parse_server_result(word: &str, turn: Color, known: Option<Outcome>) -> Option<Outcome> {
    let winner = match word {
        "SENTE_WIN" => Some(Color::Black),
        "GOTE_WIN" => Some(Color::White),
        "DRAW" => None,
        _ => {
            let outcome = match word {
                "RESIGN" => Outcome::implied(Ending::Resignation, turn),
                "DISCONNECT" => Outcome::implied(Ending::Disconnection, turn),
                "JISHOGI" => Outcome::implied(Ending::Declaration, turn),
                "TIME_UP" | "ILLEGAL_MOVE" | "SENNICHITE" | "OUTE_SENNICHITE" | "MAX_MOVES" => {
                    parse_special_move(word, turn)?
                }
                _ => return None,
            };
            // Only a foul overrules a `%` word, as it does a false declaration.
            return known
                .is_none_or(|known| outcome.ending == Ending::Foul && known.ending != Ending::Foul)
                .then_some(outcome);
        }
    };
    let ending = match (known.map(|outcome| outcome.ending), winner) {
        (Some(Ending::Declaration), None) => Ending::Impasse,
        (Some(Ending::Impasse), Some(_)) => Ending::Declaration,
        (Some(ending), _) => ending,
        (None, None) => Ending::Draw,
        (None, Some(_)) => Ending::Adjudication,
    };
    Some(Outcome { ending, winner })
}

/// Shogi Wars' result, as in `GOTE_WIN_TORYO`.
pub fn parse_wars_result(word: &str) -> Option<Outcome> {
    let (winner, cause) = match word.split_once("_WIN_") {
        Some(("SENTE", cause)) => (Color::Black, cause),
        Some(("GOTE", cause)) => (Color::White, cause),
        _ => return (word == "DRAW_SENNICHI").then_some(Outcome { ending: Ending::Repetition, winner: None }),
    };
    let ending = match cause {
        "TORYO" => Ending::Resignation,
        "CHECKMATE" => Ending::NoLegalMove,
        "TIMEOUT" => Ending::Time,
        "DISCONNECT" => Ending::Disconnection,
        "ENTERINGKING" => Ending::Declaration,
        "OUTE_SENNICHI" => Ending::Foul,
        _ => return None,
    };
    Some(Outcome { ending, winner: Some(winner) })
}

/// The nearest special move for an outcome. It never names the wrong winner, though it may name none.
pub fn special_move(outcome: Outcome, turn: Color) -> &'static str {
    let exact = ENDINGS.iter().find(|&&(_, ending)| Outcome::implied(ending, turn) == outcome);
    match (exact, outcome.ending, outcome.winner) {
        (Some((word, _)), ..) => word,
        (_, Ending::Foul, Some(winner)) => ILLEGAL_ACTIONS[!winner],
        (_, _, Some(winner)) if winner != turn => "TORYO",
        (_, Ending::Adjudication, None) => "HIKIWAKE",
        _ => "CHUDAN",
    }
}
