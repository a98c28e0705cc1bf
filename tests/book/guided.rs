//! Growing a book along games and against another, and `idaten book stats`.

use serde_json::{Value, json};

use crate::common::book::{START, moves, open};
use crate::common::position;
use crate::folder::{folder_with, idaten};

const QUICK: &str = "--nodes 3000 --width 2 --option USI_Hash=2";

#[test]
fn a_book_grows_where_most_games_left_it() {
    let folder = folder_with("");
    std::fs::create_dir(folder.path().join("games")).unwrap();
    let games = "startpos moves 9i9h 1a1b 1i1h\nstartpos moves 9i9h 1a1b 5i5h\nstartpos moves 4i5h 9a9b\n";
    std::fs::write(folder.path().join("games/all.usi"), games).unwrap();
    let coverage = |positions: u32| {
        let build = format!("book build a.db --follow games --positions {positions} {QUICK} --option Threads=1");
        assert_eq!(idaten(folder.path(), &build).0, 0);
        let stats: Value =
            serde_json::from_str(&idaten(folder.path(), "book stats a.db --games games --json").1).unwrap();
        assert_eq!(stats["positions"], positions);
        (stats["coverage"]["plies"].clone(), stats["coverage"]["exits"][0]["moves"].clone())
    };
    assert_eq!(coverage(1), (json!({ "1": 3 }), json!(["9i9h"])));
    assert_eq!(coverage(3), (json!({ "1": 1, "3": 2 }), json!(["4i5h"])));
    assert!(moves(&open(std::fs::read(folder.path().join("a.db")).unwrap()), START).contains("9i9h"));
    assert!(idaten(folder.path(), "book stats a.db --games games").1.contains("over 3 games: 1 to 3, median 3"));
}

#[test]
fn every_count_of_games_takes_a_copy_an_autosave_and_a_review_for_their_game() {
    let folder = folder_with("");
    std::fs::create_dir(folder.path().join("games")).unwrap();
    for (name, time, moves) in [
        ("1", "$START_TIME:2024/01/01 10:00:00\n", "+1716FU\n-3334FU\n%TORYO"),
        ("1-autosave", "$START_TIME:2024/01/01 10:00:00\n", "+1716FU"),
        ("2", "$START_TIME:2024/01/02 10:00:00\n", "+5756FU\n-3334FU\n%TORYO"),
        ("3", "", "+5756FU\n-8384FU\n%TORYO"),
    ] {
        let text = format!("V2.2\nN+a\nN-b\n{time}PI\n+\n{moves}\n");
        std::fs::write(folder.path().join(format!("games/{name}.csa")), text).unwrap();
    }
    let run = |line: &str| {
        let (status, out, errors) = idaten(folder.path(), line);
        assert_eq!(status, 0, "{line}: {errors}");
        out
    };
    let analyse = "analyse --nodes 100 --mate-time 1 --threads 1 --hash 1 --lang en";
    run("convert games/1.csa --to kif -o games/1.kif");
    run("convert games/3.csa --to kif -o games/3.kif");
    run(&format!("{analyse} games/1.csa -o games/reviews --to kif"));

    run(&format!("book build a.db --follow games --positions 2 {QUICK} --option Threads=1"));
    let stats: Value = serde_json::from_str(&run("book stats a.db --games games --json")).unwrap();
    assert_eq!(stats["coverage"]["plies"], json!({ "1": 1, "2": 2 }));
    assert!(run(&format!("{analyse} games games/3.csa --player a")).contains("a: 3 played"));
}

#[test]
fn a_book_for_one_side_answers_what_the_other_sides_book_plays_on_any_threads() {
    let theirs = format!("sfen {START}\n9i9h none 0 9 1\n1i1h none -5 9 1\n");
    for threads in [1, 3] {
        let folder = folder_with(&theirs);
        let build =
            format!("book build w.db --side white --against a.db --positions 12 {QUICK} --option Threads={threads}");
        assert_eq!(idaten(folder.path(), &build).1, "12 positions, 12 searched\n");
        let book = open(std::fs::read(folder.path().join("w.db")).unwrap());
        let answers = ["9i9h", "1i1h", "2g2f", "7g7f"]
            .map(|mv| book.probe(&position(&format!("startpos moves {mv}"))).unwrap().len());
        assert_eq!(answers, [2, 2, 0, 0]);
        assert_eq!(idaten(folder.path(), &build.replace("12", "13")).0, 0);
    }
}
