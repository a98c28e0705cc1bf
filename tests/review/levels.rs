use std::collections::HashSet;

use idaten::{Conclusion, Decision, Engine, Limits};

use crate::common::position;

fn conclusions(level: u32, sfen: &str, count: usize) -> Vec<Conclusion> {
    let mut engine = Engine::new();
    for (name, value) in [
        ("SkillLevel", &*level.to_string()),
        ("Threads", "3"),
        ("USI_Hash", "1"),
        ("USI_OwnBook", "false"),
        ("Seed", if count > 1 { "0" } else { "1" }),
    ] {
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
    for (name, value) in [("USI_Hash", "1"), ("Seed", "1"), ("SkillLevel", "12"), ("USI_OwnBook", "false")] {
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

/// Black's first eight moves against pawn moves on the edges.
fn opening(engine: &mut Engine) -> Vec<String> {
    engine.prepare().unwrap();
    let mut game = position("startpos");
    let mut moves = Vec::new();
    for reply in ["1c1d", "9c9d", "5a4b", "7a6b", "4a3b", "6a5b", "1a1b", "9a9b"] {
        let Decision::Play { mv, .. } = engine.go(&game, Limits::nodes(2000), |_| {}).unwrap().wait().decision else {
            panic!()
        };
        game.make(mv).unwrap();
        moves.push(mv.to_string());
        if game.make(reply.parse().unwrap()).is_err() {
            break;
        }
    }
    moves
}

#[test]
fn a_level_varies_its_openings_and_repeats_them_with_a_seed() {
    for level in ["9", "11", "14", "19"] {
        let mut engine = Engine::new();
        [("USI_Hash", "1"), ("Threads", "1"), ("SkillLevel", level)]
            .iter()
            .for_each(|(name, value)| engine.set_option(name, value).unwrap());
        let mut seeded =
            |seed: u32| engine.set_option("Seed", &seed.to_string()).map(|()| opening(&mut engine)).unwrap();
        let openings: Vec<Vec<String>> = (1..=20).map(&mut seeded).collect();
        assert_eq!(seeded(7), openings[6]);
        let ranging = openings
            .iter()
            .filter(|moves| moves.iter().any(|mv| ["2h5h", "2h6h", "2h7h", "2h8h"].contains(&&**mv)))
            .count();
        assert!(
            (4..=16).contains(&ranging) && HashSet::<&Vec<String>>::from_iter(&openings).len() >= 8,
            "{level}: {openings:?}"
        );
        assert!((0..10).map(|_| seeded(0)).collect::<HashSet<_>>().len() > 1);
    }
}

#[test]
fn strength_has_three_steps_to_a_level() {
    let nodes = |name, value: u32| {
        let mut engine = Engine::new();
        [("USI_Hash", "1"), (name, &value.to_string())]
            .iter()
            .for_each(|(name, value)| engine.set_option(name, value).unwrap());
        engine
            .go(
                &position("l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1"),
                Limits::depth(99),
                |_| {},
            )
            .unwrap()
            .wait()
            .progress
            .nodes
    };
    assert_eq!(nodes("Strength", 45), nodes("SkillLevel", 15));
    assert!([45, 46, 47, 48].map(|strength| nodes("Strength", strength)).is_sorted_by(|a, b| a < b));
}
