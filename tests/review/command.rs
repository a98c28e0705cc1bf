use idaten::Game;
use serde_json::{Value, json};

use crate::{BLUNDER, Desk};

fn moves(source: &str) -> Vec<Value> {
    let desk = Desk::new();
    desk.write("game", source);
    let report: Value = serde_json::from_str(&desk.analyse("game --json", 0).0).unwrap();
    assert_eq!(report["version"], 1);
    report["games"][0]["moves"].as_array().unwrap().clone()
}

#[test]
fn a_planted_blunder_is_the_worst_move_and_scores_are_blacks() {
    let moves = moves(BLUNDER);
    let worst = moves.iter().max_by(|a, b| a["loss"].as_f64().partial_cmp(&b["loss"].as_f64()).unwrap()).unwrap();
    assert_eq!(json!([worst["ply"], worst["japanese"], worst["mark"]]), json!([3, "▲３三角成", "blunder"]));
    for later in &moves[2..] {
        assert!(later["after"]["score"]["cp"].as_i64() < Some(-600) && later["after"]["win_rate"].as_f64() < Some(0.3));
    }
    assert_eq!(moves[1]["after"]["comments"], json!(["a note"]));
}

#[test]
fn a_mate_is_missed_unless_the_move_keeps_one_up() {
    const IN_THREE: &str = "sfen 3sks3/9/4S4/9/9/8B/9/9/K8 b S2rb4g4n4l18p 1";
    const MANY_MATES: &str = "sfen 4k4/9/4PG3/9/9/9/9/9/4K4 b 3G 1";
    for (start, mv, missed) in [
        (IN_THREE, "9i9h", json!(3)),
        (IN_THREE, "S*5b", json!(3)),
        (IN_THREE, "1f5b+", json!(null)),
        (MANY_MATES, "G*5b", json!(null)),
        (MANY_MATES, "4c5b", json!(null)),
        (MANY_MATES, "G*4b", json!(1)),
        (MANY_MATES, "G*1e", json!(1)),
    ] {
        assert_eq!(moves(&format!("{start} moves {mv}"))[0]["missed_mate"], missed, "{mv}");
    }
    let mated = &moves(&format!("{MANY_MATES} moves G*5b"))[0]["after"];
    assert_eq!(json!([mated["score"], mated["win_rate"]]), json!([{ "mate": 0, "winner": "black" }, 1.0]));
}

#[test]
fn the_kif_keeps_the_game_and_gains_scores_and_the_better_line() {
    let desk = Desk::new();
    desk.write("game.ki2", BLUNDER);
    let (summary, _) = desk.analyse("game.ki2 -o out.kif", 0);
    assert!(summary.contains("Black Alice: blunders 1") && summary.contains("   3  ▲３三角成"), "{summary}");
    assert!(std::fs::read(desk.path("out.kif")).unwrap().starts_with(b"#KIF version=2.0 encoding=Shift_JIS\r\n"));

    let [before, after] = ["game.ki2", "out.kif"].map(|name| Game::read_file(desk.path(name)).unwrap().remove(0));
    assert_eq!((after.position(), after.outcome()), (before.position(), before.outcome()));
    assert!(after.headers().eq(before.headers()));
    let main: Vec<_> = after.main_line().filter(|&id| after.move_at(id).is_some()).collect();
    assert!(main.iter().all(|&id| after.comments(id).last().unwrap().starts_with("*解析 0 ")));
    assert_eq!(after.comments(main[1])[0], "a note");
    assert!(after.comments(main[2])[0].starts_with("【大悪手】") && after.children(main[1]).count() > 1);
}

#[test]
fn a_note_typed_on_a_line_of_a_review_is_not_written_over() {
    for start in ["*【大悪手】", "**解析 0 "] {
        let desk = Desk::new();
        desk.write("game.ki2", BLUNDER);
        desk.analyse("game.ki2 -o out.kifu", 0);
        desk.analyse("game.ki2 -o out.kifu", 0);
        let review = desk.read("out.kifu");
        let line = review.lines().find(|line| line.starts_with(start)).unwrap();
        desk.write("out.kifu", &review.replacen(line, &format!("{line}がいい"), 1));
        desk.analyse("game.ki2 -o out.kifu", 1);
    }
}

#[test]
fn a_folder_gives_a_file_for_each_game_and_no_record_is_written_over() {
    let desk = Desk::new();
    desk.write("games/a.kif", BLUNDER);
    desk.write("games/a.usi", "startpos moves 2g2f");
    desk.write("games/old/two.usi", "startpos moves 7g7f\nstartpos");
    desk.write("games/shopping.txt", "milk");
    assert!(desk.analyse("games -o pages", 0).1.contains("skipped"));
    for name in ["a", "a (2)", "old/two-1", "old/two-2"] {
        assert!(desk.read(&format!("pages/{name}.html")).starts_with("<!doctype html>"));
    }
    desk.analyse("games -o all.json", 0);
    assert_eq!(serde_json::from_str::<Value>(&desk.read("all.json")).unwrap()["games"].as_array().unwrap().len(), 4);

    assert!(desk.analyse("games -o all.kif", 1).1.contains("name a folder"));
    assert!(desk.analyse("games/a.kif -o games/a.kif", 1).1.contains("being read"));
    assert!(desk.analyse("games/a.kif -o out.pdf", 2).1.contains(".html"));
    desk.analyse("games -o games --to kif", 0);
    desk.analyse("games/a.usi games/old -o games --to kif", 0);
    assert_eq!(desk.read("games/a.kif"), BLUNDER);
}

#[test]
fn a_second_review_replaces_the_first_and_does_not_read_it() {
    let desk = Desk::new();
    desk.write("games/a.ki2", BLUNDER);
    for form in ["kifu", "html", "html", "json", "json"] {
        desk.analyse(&format!("games -o games/reviews --to {form}"), 0);
    }
    assert_eq!(std::fs::read_dir(desk.path("games/reviews")).unwrap().count(), 3);
    desk.analyse("games/reviews/a.kifu -o again.kifu", 0);
    assert_eq!(desk.read("again.kifu"), desk.read("games/reviews/a.kifu"));
}

#[test]
fn every_command_that_takes_a_position_takes_a_record_or_standard_input() {
    const MATE: &str = "sfen 4k4/9/4P4/9/9/9/9/9/4K4 w G 1 moves 5a4a 5i5h 4a5a";
    let desk = Desk::new();
    desk.write("game.kif", &desk.run("convert - --to kif", MATE, 0).0);
    desk.write("book.db", "sfen 4k4/9/4P4/9/9/9/9/4K4/9 b G 1\nG*5b none 0 0 1\n");
    for (command, expected) in [
        ("perft 1 --sfen", "G*5b: 1"),
        ("search --method pvs --depth 2 --sfen", "bestmove G*5b"),
        ("mate --hash 1", "checkmate G*5b"),
        ("book probe book.db", "─ G*5b"),
        ("analyse --depth 1 --hash 1", "+M1"),
        ("bench --depth 1 --json --positions", "\"positions\":1"),
    ] {
        for (source, input) in [("game.kif", String::new()), ("-", desk.read("game.kif"))] {
            assert!(desk.run(&format!("{command} {source}"), &input, 0).0.contains(expected), "{command} {source}");
        }
    }
}

#[test]
fn reviews_keep_the_network_that_they_began_with() {
    let (desk, mut engine) = (Desk::new(), idaten::Engine::new());
    let path = desk.path("n.idn");
    std::fs::write(&path, include_bytes!("../../network/network.idn")).unwrap();
    for (name, value) in [("Threads", "1"), ("USI_Hash", "1"), ("EvalFile", path.to_str().unwrap())] {
        engine.set_option(name, value).unwrap();
    }
    let game = Game::read(BLUNDER.as_bytes()).unwrap().remove(0);
    let effort = idaten::Effort::new(idaten::Limits::nodes(500), std::time::Duration::from_secs(20));
    let first = engine.review(&game, &effort, || {}).unwrap().to_json("a");
    std::fs::remove_file(&path).unwrap();
    assert_eq!(engine.review(&game, &effort, || {}).unwrap().to_json("a"), first);
}
