//! Shared by the test binaries, each of which uses a part.
#![allow(dead_code)]

pub mod book;
pub mod naive;
pub mod network;

use std::path::PathBuf;

use idaten::unstable::Random;
use idaten::{Move, Position};

/// The binary, with nothing that the user has installed or chosen.
pub fn idaten() -> std::process::Command {
    let mut command = std::process::Command::new(option_env!("CARGO_BIN_EXE_idaten").unwrap_or("idaten"));
    command.env_remove("IDATEN_SIMD").env("IDATEN_DATA_DIR", "<none>").env("IDATEN_LANG", "en");
    command
}

/// A path under `IDATEN_TEST_DATA`, for a test that is ignored unless it is asked for.
pub fn test_data(name: &str) -> PathBuf {
    setting("IDATEN_TEST_DATA").join(name)
}

/// A path that the test needs from its environment.
pub fn setting(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest(bytes))
}

pub fn rows(path: &std::path::Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

pub fn position(text: &str) -> Position {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn mv(text: &str) -> Move {
    text.parse().unwrap()
}

const STARTS: [&str; 7] = [
    "startpos",
    "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1",
    "2sgkgs2/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1",
    "9/9/9/3k5/9/5K3/9/9/9 b RB2G2S2N2L9Prb2g2s2n2l9p 1",
    "3sks3/9/4+P4/9/9/8B/9/9/9 b S2rb4gs4n4l17p 1",
    "6snk/6glg/7pp/9/9/9/PP7/GLG6/KNS6 b RBSNL4Prbsnl4p 1",
    "P3k3p/P7p/P7p/9/9/9/P7p/P7p/P3K3p b RG2Prg2p 1",
];

/// Seeded random games from even, handicap, one-king and drop-heavy starts.
pub fn random_games(seed: u64, count: usize, plies: usize) -> impl Iterator<Item = Position> {
    let mut random = Random::new(seed);
    STARTS.iter().cycle().take(count).map(move |start| {
        let mut game = position(start);
        for _ in 0..plies {
            let moves = game.legal_moves();
            // Uniform play is nearly all drops, and seldom reaches a check or a pin.
            let board = game.board();
            let sharp: Vec<Move> =
                moves.iter().copied().filter(|&mv| board.is_capture(mv) || board.gives_check(mv)).collect();
            let pool = if sharp.is_empty() || random.below(3) > 0 { &moves } else { &sharp };
            let Some(mv) = random.choose(pool) else { break };
            game.make(mv).unwrap();
        }
        game
    })
}
