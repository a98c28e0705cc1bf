use std::collections::HashSet;

use idaten::{Conclusion, Decision, Engine, Limits};

use crate::common::position;

fn conclusions(level: u32, sfen: &str, count: usize) -> Vec<Conclusion> {
    let mut engine = Engine::new();
    for (name, value) in
        [("SkillLevel", &*level.to_string()), ("Threads", "3"), ("USI_Hash", "1"), ("USI_OwnBook", "false")]
    {
        engine.set_option(name, value).unwrap();
    }
    (0..count).map(|_| engine.go(&position(sfen), Limits::nodes(20_000), |_| {}).unwrap().wait()).collect()
}

fn moves(level: u32, sfen: &str, count: usize) -> HashSet<String> {
    let played = |conclusion: Conclusion| match conclusion.decision {
        Decision::Play { mv, .. } => mv.to_string(),
        other => panic!("{other:?}"),
    };
    conclusions(level, sfen, count).into_iter().map(played).collect()
}

#[test]
fn level_zero_plays_every_legal_move() {
    assert_eq!(moves(0, "startpos", 1000).len(), 30);
}

#[test]
fn low_levels_take_a_defended_pawn_with_a_rook_and_higher_ones_do_not() {
    const BAIT: &str = "lnsgk1snl/1r4gb1/ppppppppp/9/9/9/PPPPPPP1P/1B5R1/LNSGKGSNL b P 1";
    assert!(moves(6, BAIT, 300).contains("2h2c+"));
    assert!(!moves(13, BAIT, 20).contains("2h2c+"));
}

#[test]
fn a_level_searches_less_the_lower_it_is_on_any_number_of_threads() {
    let nodes = [12, 14, 16, 20].map(|level| conclusions(level, "startpos", 1)[0].progress.nodes);
    assert!(nodes.is_sorted_by(|a, b| a < b), "{nodes:?}");
    assert_eq!(
        conclusions(14, "startpos", 1)[0].progress.variations,
        conclusions(14, "startpos", 1)[0].progress.variations
    );
}

#[test]
fn a_level_forgets_an_analysis_and_obeys_resign_value() {
    let (mut engine, game) = (Engine::new(), position("startpos moves 7g7f 3c3d 2g2f 8c8d 2f2e 8d8e"));
    for (name, value) in [("USI_Hash", "1"), ("SkillLevel", "12"), ("USI_OwnBook", "false")] {
        engine.set_option(name, value).unwrap();
    }
    let play = |engine: &mut Engine, game| engine.go(game, Limits::depth(9), |_| {}).unwrap().wait();
    let before = play(&mut engine, &game).progress.variations;
    engine.set_option("SkillLevel", "20").unwrap();
    play(&mut engine, &game);
    engine.set_option("SkillLevel", "12").unwrap();
    assert_eq!(play(&mut engine, &game).progress.variations, before);

    [("ResignValue", "500"), ("SkillLevel", "1")]
        .iter()
        .for_each(|(name, value)| engine.set_option(name, value).unwrap());
    let lost = position("lnsgkgsnl/1r5b1/ppppppppp/9/9/9/9/9/4K4 b 2g 1");
    assert_eq!(play(&mut engine, &lost).decision, Decision::Resign);
}
