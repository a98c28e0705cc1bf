//! Each way that a game ends without an engine breaking down.

use crate::common::{Lab, ending};

const SHUFFLE: &str = "2h3h 8b7b 3h2h 7b8b ";

/// Both engines follow `script`. Checks the ending, the number of moves, and the end in the CSA record.
#[track_caller]
fn check(opening: &str, script: &str, flags: &str, expected: &str, plies: usize, csa: &str) {
    let lab = Lab::new();
    lab.write("opening", opening);
    let script = script.trim();
    lab.run(
        &format!("match @ @ -each nodes=1 'option.Script={script}' -openings file=opening -rounds 1 -out out {flags}"),
        0,
    );
    let games = lab.games("out");
    assert_eq!(games.len(), 2);
    for game in &games {
        assert_eq!((&*ending(game), game["moves"].as_array().unwrap().len()), (expected, plies));
    }
    let record = lab.read("out/csa/000001-2-1.csa");
    assert!(record.contains("N+Scripted (2)\nN-Scripted\n") && record.contains(&format!("\n%{csa}\n")), "{record}");
}

#[test]
fn resignation_and_mate() {
    check("startpos", "7g7f resign", "", "black resignation", 1, "TORYO");
    check("4k4/9/4P4/9/9/9/9/9/4K4 b G 1", "G*5b", "", "black mate", 1, "TSUMI");
    check("sfen 4k4/9/9/9/9/9/4p4/9/4K4 w g 1", "G*5h", "-maxmoves 1", "white mate", 1, "TSUMI");
}

#[test]
fn illegal_moves() {
    for word in ["7g7e", "none", "3c3d", "P*5e"] {
        check("startpos", word, "", "white illegal_move", 0, "ILLEGAL_MOVE");
    }
    check("7lk/7p1/8G/9/9/9/9/9/4K4 b P 1", "P*1b", "", "white illegal_move", 0, "ILLEGAL_MOVE");
}

#[test]
fn repetition_counts_the_opening_and_any_distance() {
    check(&format!("startpos moves {SHUFFLE}"), &SHUFFLE.repeat(9), "", "draw repetition", 12, "SENNICHITE");
    // Eighteen plies in which no position comes twice.
    let tour = "4i4h 6a6b 4h3h 6b7b 5i5h 5a5b 5h6h 5b4b 6h7h 4b3b 3h4h 7b6b 7h6h 3b4b 4h4i 6b6a 6h5i 4b5a ";
    check("startpos", &tour.repeat(4), "", "draw repetition", 54, "SENNICHITE");
}

#[test]
fn perpetual_check_loses() {
    let checks = "2i1i 1a2a 1i2i 2a1a ".repeat(4);
    check("8k/9/9/9/9/9/9/9/K6R1 b - 1", &checks, "", "white perpetual_check", 12, "ILLEGAL_MOVE");
}

#[test]
fn declarations() {
    let entered = |hand: &str| format!("RRBBK4/GGGGSS3/9/9/9/9/9/9/4k4 b {hand} 1");
    check(&entered("2P"), "win", "", "black declaration", 0, "KACHI");
    check(&entered("P"), "win", "", "white false_declaration", 0, "ILLEGAL_MOVE");
    check(&entered("P"), "win", "-enteringking CSARule24", "draw declaration", 0, "JISHOGI");
    check("9/4K4/9/9/9/9/9/9/k8 b - 1", "5b5a", "-enteringking TryRule", "black try", 1, "TORYO");
}

#[test]
fn the_move_limit() {
    check("startpos", &SHUFFLE.repeat(3), "-maxmoves 7", "draw move_limit", 7, "MAX_MOVES");
}

#[test]
fn adjudication() {
    let script = SHUFFLE.repeat(4);
    let run = |flags: &str, expected, plies, csa| check("startpos", &script, flags, expected, plies, csa);
    run("-draw movecount=2 score=10", "draw adjudication", 4, "HIKIWAKE");
    run("-draw movenumber=9 movecount=2 score=10", "draw adjudication", 9, "HIKIWAKE");
    run("-each option.Score=11 -draw movecount=2 score=10", "draw repetition", 12, "SENNICHITE");
    run("-each option.Score=-500 -resign movecount=3 score=500", "white adjudication", 4, "TORYO");
    run("-each option.Score=-500 -resign movecount=3 score=500 twosided=true", "draw repetition", 12, "SENNICHITE");
}
