//! `idaten-lab datagen`

use std::fs;

use idaten::Ending;
use idaten_lab::data::Game;

use crate::common::{Lab, wait_until};
use crate::data::games;

fn sorted(lab: &Lab, names: &[&str]) -> Vec<Game> {
    let mut all: Vec<Game> = names.iter().flat_map(|name| games(lab, name)).collect();
    all.sort_by_key(|game| game.id.number);
    all
}

#[test]
fn shards_threads_and_interruptions_do_not_change_the_games() {
    let lab = Lab::new();
    let command = "datagen --games 8 --nodes 50";
    lab.run(&format!("{command} --out all.shard --concurrency 1"), 0);
    let all = games(&lab, "all.shard");
    assert!(all.iter().map(|game| game.id.number).eq(0..8));

    lab.run(&format!("{command} --out 1.shard --shard 1/2 --concurrency 3"), 0);
    lab.run(&format!("{command} --out 2.shard --shard 2/2"), 0);
    assert_eq!(sorted(&lab, &["1.shard", "2.shard"]), all);

    let bytes = lab.bytes("all.shard");
    for cut in [2, bytes.len() - 9] {
        fs::write(lab.path("cut.shard"), &bytes[..cut]).unwrap();
        lab.run(&format!("{command} --out cut.shard --concurrency 1"), 0);
        assert_eq!(lab.bytes("cut.shard"), bytes);
    }

    let running = lab.spawn("datagen --games 100000 --nodes 50 --out killed.shard --concurrency 1");
    wait_until(|| lab.path("killed.shard").metadata().is_ok_and(|file| file.len() > 0));
    lab.refuses(&format!("{command} --out killed.shard"), 1, "in use");
    drop(running);
    lab.run(&format!("{command} --out killed.shard"), 0);
    assert_eq!(sorted(&lab, &["killed.shard"])[..8], all);
}

#[test]
fn games_are_varied_and_their_results_true() {
    let lab = Lab::new();
    lab.run("datagen --games 150 --nodes 1 --out a.shard", 0);
    let all = games(&lab, "a.shard");
    assert_eq!(all.iter().map(|game| game.start.key()).collect::<std::collections::HashSet<_>>().len(), 150);
    assert!(lab.json("data stats a.shard")["handicap_games"].as_u64() > Some(0));
    assert!(all.iter().any(|game| game.first_ply == 1), "none starts with a king entering");
    for game in all.iter().filter(|game| matches!(game.ending, Some(Ending::NoLegalMove | Ending::Adjudication))) {
        let last = game.records().last().unwrap();
        assert_eq!(last.scored_move.score > 0, game.winner == Some(last.board.side_to_move()));
    }
}

#[test]
fn mistakes_are_refused_and_nothing_is_lost() {
    let lab = Lab::new();
    lab.run("datagen --games 1 --nodes 1 --out a.shard", 0);
    lab.refuses("datagen --games 2 --nodes 1 --out a.shard --srand 2", 1, "another network, node count or seed");
    lab.write("notes.shard", "my notes");
    lab.refuses("datagen --out notes.shard", 1, "is not a shard");
    assert_eq!(lab.read("notes.shard"), "my notes");
    lab.refuses("datagen --out b.psv", 1, "must end in .shard");
    lab.refuses("datagen --out b.shard --shard 3/2", 2, "I from 1 to N");
    lab.refuses("datagen --out b.shard --eval-file notes.shard", 1, "cannot load the network notes.shard");
}

#[test]
fn the_built_in_network_plays_unless_an_old_shard_began_by_material() {
    let (lab, command) = (Lab::new(), "datagen --nodes 20 --concurrency 1");
    fs::write(lab.path("n.idn"), include_bytes!("../../../network/network.idn")).unwrap();
    for (name, flags) in [
        ("a", "--games 2"),
        ("b", "--games 2 --eval-file n.idn"),
        ("c", "--games 3 --first-edition"),
        ("d", "--games 1 --first-edition"),
        ("d", "--games 2"),
        ("d", "--games 3 --eval-file <material>"),
        ("e", "--games 1 --eval-file <material>"),
    ] {
        lab.run(&format!("{command} --out {name}.shard {flags}"), 0);
    }
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| lab.bytes(&format!("{name}.shard")));
    assert!(a == b && c == d && !c.starts_with(&a));
    lab.refuses(&format!("{command} --out e.shard --games 2"), 1, "played with another network");
}

#[test]
fn scores_are_on_the_networks_stated_scale_unless_an_old_shard_began_at_16() {
    let (lab, command) = (Lab::new(), "datagen --nodes 20 --concurrency 1 --eval-file n/nn.bin");
    fs::write(lab.path("games.shard"), include_bytes!("../data/games-v1.shard")).unwrap();
    lab.run("train games.shard --out n --network kp --width 32 --rate 0.05 --batch 16", 0);
    lab.write("n/eval_options.txt", "FV_SCALE 24");
    for (name, flags) in [
        ("a", "--games 2"),
        ("b", "--games 2 --fv-scale 24"),
        ("c", "--games 3 --first-edition"),
        ("d", "--games 1 --first-edition"),
        ("d", "--games 2"),
        ("d", "--games 3 --fv-scale 16"),
        ("e", "--games 1 --fv-scale 16"),
    ] {
        lab.run(&format!("{command} --out {name}.shard {flags}"), 0);
    }
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| lab.bytes(&format!("{name}.shard")));
    assert!(a == b && c == d && !c.starts_with(&a));
    lab.refuses(&format!("{command} --out e.shard --games 2"), 1, "played with another network");
}

#[test]
fn games_start_from_a_file_in_turn_and_then_with_random_moves() {
    let (lab, command) = (Lab::new(), "datagen --games 6 --nodes 1 --out a.shard --starts s.txt");
    lab.write("s.txt", "startpos moves 7g7f\r\n# second\r\nstartpos moves 2g2f 8c8d");
    lab.run(command, 0);
    let all = sorted(&lab, &["a.shard"]);
    assert!([all[0].first_ply, all[1].first_ply] == [2, 3] && all[2..].iter().all(|game| game.first_ply > 4));
    lab.write("s.txt", "startpos");
    lab.refuses(command, 1, "other starts");
    lab.write("s.txt", "4k4/9/4P4/9/9/9/9/9/9 b G 1");
    lab.refuses(command, 1, "line 1: training data needs both kings");
}

#[test]
fn rescoring_keeps_the_games_and_resumes() {
    let lab = Lab::new();
    lab.run("datagen --games 4 --nodes 1 --out a.shard --eval-file <material> --concurrency 1", 0);
    let command = "data rescore a.shard --nodes 100 --concurrency 1 -o";
    lab.run(&format!("{command} b.shard"), 0);
    let [old, new] = ["a.shard", "b.shard"].map(|name| games(&lab, name));
    let moves = |games: &[Game]| {
        Vec::from_iter(games.iter().flat_map(|game| game.records().map(|it| (it.scored_move.mv, it.winner))))
    };
    assert!(moves(&old) == moves(&new) && old[0].moves != new[0].moves);
    lab.refuses("data merge b.shard a.shard -o both.shard", 0, "left out 4 games that had come before");
    assert!(games(&lab, "both.shard") == new);
    let bytes = lab.bytes("b.shard");
    fs::write(lab.path("c.shard"), &bytes[..bytes.len() / 2]).unwrap();
    lab.run(&format!("{command} c.shard"), 0);
    assert!(lab.bytes("c.shard") == bytes);
    lab.refuses("data rescore a.shard -o b.shard", 1, "the scores of another search");
    lab.refuses("data rescore a.shard -o a.shard", 1, "a file being read");
}

#[test]
fn records_and_matches_give_their_scores_and_an_engine_gives_the_rest() {
    let (lab, scores) = (Lab::new(), |games: Vec<Game>| {
        Vec::from_iter(games.iter().flat_map(|game| game.moves.iter().map(|it| it.score)))
    });
    lab.write("scored.csa", "PI\n+\n+7776FU\n-3334FU\n'** 100 +2726FU\n+8833UM\n'** -1000\n%TORYO\n");
    lab.run("data merge scored.csa -o a.shard", 0);
    assert_eq!(scores(games(&lab, "a.shard")), [-90, -900]);

    lab.write("plain/a.ki2", "▲７六歩 △３四歩 ▲３三角成 △同角\nまで4手で後手の勝ち");
    lab.refuses("data merge plain -o b.shard", 1, "data rescore");
    let idaten = format!("cmd={} option.USI_Hash=1 option.Threads=1", crate::common::idaten().display());
    lab.run(&format!("data rescore plain -o b.shard --nodes 500 --engine {idaten}"), 0);
    assert!(matches!(scores(games(&lab, "b.shard"))[..], [-300..300, _, _, (500..)]));

    lab.run(&format!("match -engine nodes=50 -engine nodes=2000 -each {idaten} -rounds 1 -out m"), 0);
    assert_eq!(lab.json("data stats m")["games"], 2);
}
