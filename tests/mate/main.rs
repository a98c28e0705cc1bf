//! The mate solver: its verdicts, its lines, and the commands that reach it.

#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod exhaustive;
mod problems;
mod soundness;
mod verdicts;

use common::naive;
use idaten::{Engine, MateVerdict, Move, Position};

/// One thread and a small table, unless `options` say otherwise.
fn engine(options: &[(&str, &str)]) -> Engine {
    let mut engine = Engine::new();
    for (name, value) in [("Threads", "1"), ("USI_Hash", "16")].iter().chain(options) {
        engine.set_option(name, value).unwrap();
    }
    engine
}

fn verdict(engine: &mut Engine, position: &Position) -> MateVerdict {
    engine.go_mate(position, None, |_| {}).unwrap().wait().verdict
}

/// The verdict, with any line replayed.
fn solve(engine: &mut Engine, position: &Position) -> MateVerdict {
    let verdict = verdict(engine, position);
    if let MateVerdict::Mate { moves, .. } = &verdict {
        assert_eq!(replay(position, moves), [], "{position:?}: {verdict} is no mate");
    }
    verdict
}

/// Checks by the naive rules that each move is legal and each of the attacker's checks. Returns the replies at the end.
fn replay(position: &Position, moves: &[Move]) -> Vec<Move> {
    let (mut setup, defender) = (position.board().to_setup(), !position.side_to_move());
    for (ply, &mv) in moves.iter().enumerate() {
        assert!(naive::legal_moves(&setup).contains(&mv), "{position:?}: {mv} is illegal in {moves:?}");
        setup = naive::after(&setup, mv);
        assert!(ply % 2 == 1 || naive::in_check(&setup, defender), "{position:?}: {mv} is no check in {moves:?}");
    }
    assert_eq!(setup.side_to_move, defender, "{position:?}: {moves:?}");
    naive::legal_moves(&setup)
}

/// The length of a mate that is claimed to be the shortest.
fn shortest(verdict: &MateVerdict) -> Option<usize> {
    match verdict {
        MateVerdict::Mate { moves, is_shortest: true, .. } => Some(moves.len()),
        _ => None,
    }
}
