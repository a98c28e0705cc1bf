//! `idaten book build`.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use idaten::{Book, BookMove, Position};
use tempfile::TempDir;

use crate::common::book::{BOOK, START, moves};
use crate::common::position;
use crate::folder::{folder_with, idaten};

/// The last line of standard output.
fn build(folder: &Path, arguments: &str) -> String {
    let (status, out, error) =
        idaten(folder, &format!("book build {arguments} --nodes 3000 --option Threads=1 --option USI_Hash=1"));
    assert_eq!(status, 0, "{error}");
    out.trim().to_owned()
}

/// Nothing if the position is not in the book.
fn probe(path: &Path, position: &Position) -> Vec<BookMove> {
    Book::open(path).unwrap().probe(position).unwrap()
}

/// The positions that a book's own moves lead to from the start.
fn reachable(path: &Path) -> Vec<Position> {
    let (mut found, mut waiting) = (Vec::<Position>::new(), VecDeque::from([Position::startpos()]));
    while let Some(position) = waiting.pop_front() {
        let moves = probe(path, &position);
        if !moves.is_empty() && found.iter().all(|known| known.key() != position.key()) {
            waiting.extend(moves.iter().map(|it| after(&position, it)));
            found.push(position);
        }
    }
    found
}

fn after(position: &Position, found: &BookMove) -> Position {
    let mut next = position.clone();
    next.make(found.mv).unwrap();
    next
}

#[test]
fn a_build_can_be_resumed_and_its_values_are_those_of_minimax() {
    for name in ["a.db", "a.ybb"] {
        let folder = TempDir::new().unwrap();
        assert_eq!(
            build(folder.path(), &format!("{name} --positions 10 --width 2 --plies 7")),
            "10 positions, 10 searched"
        );
        let path = folder.path().join(name);
        let first = reachable(&path);
        assert_eq!(
            build(folder.path(), &format!("{name} --positions 30 --width 2 --plies 7")),
            "30 positions, 30 searched"
        );
        let all = reachable(&path);
        assert!(all.len() == 30 && first.iter().all(|position| !probe(&path, position).is_empty()));
        assert_eq!(idaten(folder.path(), &format!("book check {name}")).0, 0);

        let mut joined = 0;
        for position in &all {
            let moves = probe(&path, position);
            assert!(position.ply() <= 7 && moves.len() == 2);
            let with_replies = moves.iter().map(|found| (found, probe(&path, &after(position, found))));
            for (found, below) in with_replies.filter(|(_, below)| !below.is_empty()) {
                assert_eq!(found.value, -below.iter().map(|reply| reply.value).max().unwrap());
                assert!(below.iter().any(|reply| reply.depth + 1 == found.depth));
                joined += 1;
            }
        }
        assert!(joined >= 29);
    }
}

#[test]
fn a_build_ends_when_the_tree_does() {
    let folder = TempDir::new().unwrap();
    assert_eq!(build(folder.path(), "a.db --plies 2 --width 3"), "4 positions, 4 searched");
    assert_eq!(build(folder.path(), "b.db --width 1 --from 4k4/9/4P4/9/9/9/9/9/4K4|b|G"), "1 positions, 1 searched");
    assert_eq!(build(folder.path(), "c.db --from 4k4/4G4/4P4/9/9/9/9/9/4K4|w|-"), "0 positions, 0 searched");
}

#[test]
fn a_cycle_is_a_draw_unless_a_side_does_better_and_a_mate_gets_further() {
    let lines = ["startpos", "startpos moves 5i5h", "startpos moves 5i5h 5a5b", "startpos moves 5i5h 5a5b 5h5i"];
    for (exit, expected) in [(-50, 0), (70, 70), (31_995, 31_993)] {
        let moves = [
            "5i5h none 9 1".into(),
            "5a5b none 9 1".into(),
            format!("5h5i none 9 1\n1g1f none {exit} 1"),
            "5b5a none 9 1".into(),
        ];
        let entries =
            lines.iter().zip(moves).map(|(line, moves)| format!("sfen {}\n{moves}\n", position(line).to_sfen()));
        let folder = folder_with(&entries.collect::<String>());
        build(folder.path(), "a.db --positions 0 --force");
        assert_eq!(probe(&folder.path().join("a.db"), &Position::startpos())[0].value, expected);
    }
}

#[test]
fn records_give_counts_once_and_their_moves_are_searched() {
    let folder = TempDir::new().unwrap();
    let games = folder.path().join("games");
    fs::create_dir_all(games.join("more")).unwrap();
    fs::write(games.join("a.csa"), "PI\n+\n+7776FU\n-3334FU\n+2726FU\n%TORYO\n").unwrap();
    fs::write(games.join("more/b.usi"), "startpos moves 7g7f 8c8d\nstartpos moves 1i1h").unwrap();
    fs::write(games.join("notes.txt"), "not a game").unwrap();
    let start = |name| moves(&Book::open(folder.path().join(name)).unwrap(), "startpos");
    for _ in 0..2 {
        assert_eq!(build(folder.path(), "a.db --records games --plies 2 --positions 0"), "2 positions, 0 searched");
        assert_eq!(start("a.db"), "7g7f none 0 0 2, 1i1h none 0 0 1");
    }
    build(folder.path(), "b.db --records games --min-games 2 --positions 0");
    assert_eq!(start("b.db"), "7g7f none 0 0 2");

    assert_eq!(
        build(folder.path(), "a.db --records games --plies 2 --positions 2 --width 1"),
        "2 positions, 2 searched"
    );
    let found = probe(&folder.path().join("a.db"), &Position::startpos());
    assert!(found.iter().any(|found| found.mv.to_string() == "7g7f" && found.count == 2 && found.depth > 0));
}

#[test]
fn a_shallower_search_adds_only_the_games_moves_and_puts_none_first() {
    let folder = TempDir::new().unwrap();
    let run = |flags: &str| {
        let command = format!("book build a.db --positions 1 --plies 1 --option Threads=1 --option USI_Hash=1 {flags}");
        assert_eq!(idaten(folder.path(), &command).0, 0);
        probe(&folder.path().join("a.db"), &Position::startpos())
    };
    let deep = run("--width 1 --nodes 100000");
    fs::create_dir(folder.path().join("games")).unwrap();
    fs::write(folder.path().join("games/a.usi"), "startpos moves 1i1h\nstartpos moves 9g9f\nstartpos moves 5i5h")
        .unwrap();
    let (best, added): (Vec<_>, Vec<_>) =
        run("--width 8 --nodes 300 --records games").into_iter().partition(|it| it.mv == deep[0].mv);
    assert_eq!((best[0].value, best[0].depth), (deep[0].value, deep[0].depth));
    assert!(added.iter().all(|it| it.depth > 0 && it.value < best[0].value), "{added:?}");
    assert!(added.iter().all(|it| ["1i1h", "9g9f", "5i5h"].contains(&&*it.mv.to_string())) && added.len() >= 2);
}

#[test]
fn the_counts_of_two_folders_add_up_and_each_game_counts_once() {
    let folder = folder_with(include_str!("../data/book-v1.db"));
    for (month, games) in [("jan", 2), ("feb", 3)] {
        fs::create_dir_all(folder.path().join("all").join(month)).unwrap();
        fs::write(folder.path().join(format!("all/{month}/a.usi")), "startpos moves 7g7f 3c3d\n".repeat(games))
            .unwrap();
    }
    // The sample has counted January's first ply.
    for (flags, first, second) in [("all/jan --plies 1", 2, 0), ("all/feb", 5, 3), ("all/feb", 5, 3), ("all", 5, 5)] {
        build(folder.path(), &format!("a.db --positions 0 --records {flags}"));
        let count = |line| probe(&folder.path().join("a.db"), &position(line)).first().map_or(0, |found| found.count);
        assert_eq!([count("startpos"), count("startpos moves 7g7f")], [first, second], "{flags}");
    }
}

#[test]
fn a_book_of_another_program_network_or_run_is_left_alone() {
    let folder = folder_with(BOOK);
    let refusal = |arguments: &str| idaten(folder.path(), &format!("book build {arguments}")).2;
    assert!(refusal("a.db --positions 0").contains("a build did not make it"));
    assert_eq!(fs::read_to_string(folder.path().join("a.db")).unwrap(), BOOK);
    build(folder.path(), "b.db --positions 1");
    assert!(refusal("b.db --option EvalFile=<material>").contains("its values are from the network"));
    // The label goes with the book into either format.
    for (from, to) in [("b.db", "d.ybb"), ("d.ybb", "d.db")] {
        assert_eq!(idaten(folder.path(), &format!("book convert {from} -o {to}")).0, 0);
        assert!(refusal(&format!("{to} --option EvalFile=<material>")).contains("its values are from the network"));
    }
    build(folder.path(), "c.ybb --positions 1");
    assert!(refusal("c.ybb --option EvalFile=<material>").contains("its values are from the network"));
    build(folder.path(), "c.ybb --positions 2");
    // A label is not that of a book that is copied over its own. Without one, the network has to be named.
    fs::copy(folder.path().join("d.ybb"), folder.path().join("c.ybb")).unwrap();
    assert!(refusal("c.ybb").contains("does not say which network"));
    build(folder.path(), "c.ybb --positions 3 --option EvalDir=<internal>");
    let _claim = idaten::unstable::WriteLock::new(&folder.path().join("b.db")).unwrap();
    assert!(refusal("b.db").contains("in use by another run"));
}

#[test]
fn convert_keeps_the_deeper_entry_and_replaces_only_what_it_covers() {
    let folder = folder_with(&format!(
        "sfen {START}\n7g7f none 50 40 1\nsfen {}5\n7g7f none -9 2 1\n",
        START.trim_end_matches('1')
    ));
    assert_eq!(idaten(folder.path(), "book convert a.db -o a.db").0, 0);
    fs::write(folder.path().join("empty.db"), "").unwrap();
    assert!(idaten(folder.path(), "book convert empty.db -o a.db").2.contains("--force"));
    assert_eq!(moves(&Book::open(folder.path().join("a.db")).unwrap(), "startpos"), "7g7f none 50 40 2");
    for positions in [2, 6] {
        build(folder.path(), &format!("b.db --positions {positions}"));
        assert_eq!(idaten(folder.path(), "book convert b.db -o b.ybb").0, 0);
    }
    idaten(
        folder.path(),
        "book build c.db --positions 1 --width 1 --nodes 90000 --option Threads=1 --option USI_Hash=1",
    );
    assert!(idaten(folder.path(), "book convert b.db -o c.db").2.contains("--force"));
}

#[test]
fn a_copy_or_an_autosave_of_a_dated_game_and_a_review_are_not_more_games() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("r")).unwrap();
    for (name, text) in [
        ("a", "開始日時：2026/01/01\n▲７六歩"),
        ("d", "開始日時：2026/01/01\n▲７六歩△３四歩"),
        ("b", "開始日時：2026/01/01\n▲７六歩"),
        ("c", "▲２六歩"),
    ] {
        fs::write(folder.path().join(format!("r/{name}.kif")), text).unwrap();
    }
    assert_eq!(idaten(folder.path(), "analyse r -o r --to kif --nodes 100 --threads 1 --hash 1").0, 0);
    build(folder.path(), "a.db --records r --positions 0");
    assert_eq!(moves(&Book::open(folder.path().join("a.db")).unwrap(), "startpos"), "7g7f none 0 0 1, 2g2f none 0 0 1");
}

#[test]
fn the_forms_of_one_game_count_once_in_any_order_of_runs() {
    let dated = |moves: &str| format!("開始日時：2026/01/01\n{moves}");
    let forms = [
        ("a", dated("▲７六歩")),
        ("b", dated("▲７六歩△３四歩▲２六歩\nまで3手で先手の勝ち")),
        ("c", dated("▲７六歩△３四歩")),
        // Another game of that day.
        ("d", dated("▲７六歩△８四歩\nまで2手で後手の勝ち")),
        ("e", "▲２六歩".into()),
    ];
    let folder = TempDir::new().unwrap();
    for (name, text) in forms {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("game.kif"), text).unwrap();
    }
    fs::create_dir(folder.path().join("f")).unwrap();
    assert_eq!(idaten(folder.path(), "analyse e -o f --to kif --nodes 100 --threads 1 --hash 1").0, 0);
    for order in ["abcdef", "fedcba", "bdacfeb", "cdabefa"] {
        for name in order.chars() {
            build(folder.path(), &format!("{order}.db --records {name} --positions 0"));
        }
        let book = Book::open(folder.path().join(format!("{order}.db"))).unwrap();
        assert_eq!(moves(&book, "startpos"), "7g7f none 0 0 2, 2g2f none 0 0 1", "{order}");
        let replies = probe(&folder.path().join(format!("{order}.db")), &position("startpos moves 7g7f"));
        assert_eq!(Vec::from_iter(replies.iter().map(|found| found.count)), [1, 1], "{order}");
    }
}

#[test]
fn an_undated_game_counts_once_though_it_is_moved_converted_or_saved_early() {
    let (folder, mut game, mut random) = (TempDir::new().unwrap(), Position::startpos(), fastrand::Rng::with_seed(1));
    let mut lines = Vec::new();
    for _ in 0..60 {
        game.make(random.choice(game.legal_moves()).unwrap()).unwrap();
        lines.push(game.to_usi());
    }
    for (name, plies) in [("jan", 55), ("2026-01", 60), ("old", 50), ("copy", 60)] {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("a.usi"), &lines[plies - 1]).unwrap();
        assert_eq!(idaten(folder.path(), &format!("convert {name}/a.usi --to csa -o {name}/b.csa")).0, 0);
        build(folder.path(), &format!("a.db --records {name} --positions 0"));
        assert_eq!(probe(&folder.path().join("a.db"), &Position::startpos())[0].count, 1, "{name}");
    }
}

#[test]
fn a_review_counts_with_its_game_though_that_goes_on_or_is_numbered_otherwise() {
    let start = "sfen lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 3 moves 7g7f 3c3d";
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("r")).unwrap();
    fs::write(folder.path().join("r/a.usi"), start).unwrap();
    assert_eq!(idaten(folder.path(), "analyse r -o r --to kif --nodes 100 --threads 1 --hash 1").0, 0);
    build(folder.path(), "a.db --records r --positions 0");
    fs::write(folder.path().join("r/a.usi"), format!("{start} 2g2f")).unwrap();
    // A blank start time is none, so these are two more games.
    for name in ["r/b.ki2", "r/c.ki2"] {
        fs::write(folder.path().join(name), "開始日時：\n▲５六歩").unwrap();
    }
    build(folder.path(), "a.db --records r --positions 0");
    assert_eq!(moves(&Book::open(folder.path().join("a.db")).unwrap(), "startpos"), "5g5f none 0 0 2, 7g7f none 0 0 1");
}

#[test]
fn a_game_that_was_counted_while_it_was_being_played_counts_once() {
    for (date, pause) in
        [("開始日時：2026/01/01 09:00:00", ""), ("開始日時：2026/01/01", "中断"), ("", "封じ手"), ("", "")]
    {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("r")).unwrap();
        for (length, end) in [(1, pause), (2, pause), (3, "投了")] {
            let steps = ["７六歩(77)", "３四歩(33)", "２六歩(27)"][..length]
                .iter()
                .chain([&end])
                .filter(|step| !step.is_empty());
            let lines: String = steps.zip(1..).map(|(step, number)| format!("{number} {step}\n")).collect();
            fs::write(folder.path().join("r/a.kif"), format!("{date}\n手合割：平手\n{lines}")).unwrap();
            build(folder.path(), "a.db --records r --positions 0");
        }
        let book = Book::open(folder.path().join("a.db")).unwrap();
        assert_eq!(
            ["startpos", "startpos moves 7g7f", "startpos moves 7g7f 3c3d"].map(|line| moves(&book, line)),
            ["7g7f none 0 0 1", "3c3d none 0 0 1", "2g2f none 0 0 1"],
            "{date} {pause}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_linked_folder_of_records_is_read_once() {
    let folder = TempDir::new().unwrap();
    ["r", "elsewhere"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    fs::write(folder.path().join("elsewhere/a.usi"), "startpos moves 7g7f").unwrap();
    for (target, link) in [("../elsewhere", "one"), ("../elsewhere", "two"), (".", "loop"), ("missing", "broken")] {
        std::os::unix::fs::symlink(target, folder.path().join("r").join(link)).unwrap();
    }
    build(folder.path(), "a.db --records r --positions 0");
    assert_eq!(moves(&Book::open(folder.path().join("a.db")).unwrap(), "startpos"), "7g7f none 0 0 1");
}

#[test]
fn a_move_from_games_is_searched_in_a_full_book_and_is_last_until_then() {
    for name in ["a.db", "a.ybb"] {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("r")).unwrap();
        fs::write(folder.path().join("r/a.usi"), "startpos moves 1i1h 1a1b\n".repeat(9)).unwrap();
        build(folder.path(), &format!("{name} --positions 3 --width 2"));
        let start = || probe(&folder.path().join(name), &Position::startpos());
        let before = start();

        build(folder.path(), &format!("{name} --records r --positions 0"));
        let [searched @ .., added] = &start()[..] else { panic!("the start has moves") };
        assert!(searched == before && added.depth == 0 && added.value < -20_000, "{added:?}");
        assert_eq!(build(folder.path(), &format!("{name} --positions 1 --width 2")), "4 positions, 3 searched");
        assert!(start().iter().all(|found| found.depth > 0 && found.value.abs() < 1000), "{:?}", start());
    }
}

#[test]
fn convert_replaces_neither_replies_nor_an_edited_value() {
    let folder = TempDir::new().unwrap();
    let convert = |arguments: &str| idaten(folder.path(), &format!("book convert {arguments}")).0;
    build(folder.path(), "a.db --positions 4");
    assert_eq!(["a.db -o a.ybb", "a.ybb -o a.db", "a.db -o b.db", "a.db -o b.db"].map(convert), [0, 1, 0, 0]);

    let (path, start) = (folder.path().join("b.db"), Position::startpos());
    let inner = probe(&path, &start).into_iter().find(|it| !probe(&path, &after(&start, it)).is_empty()).unwrap();
    let line = |value: i32| format!("{} {} {value} {} ", inner.mv, inner.ponder.unwrap(), inner.depth);
    fs::write(&path, fs::read_to_string(&path).unwrap().replace(&line(inner.value), &line(500))).unwrap();
    assert_eq!(["b.db -o b.db", "a.db -o b.db"].map(convert), [0, 1]);

    // Nor do the deeper values of a grown book replace an edit, a book made by hand, or another build.
    let built = fs::read_to_string(folder.path().join("a.db")).unwrap();
    fs::write(folder.path().join("same.db"), &built).unwrap();
    fs::write(folder.path().join("other.db"), built.replace("1 network ", "1 network other")).unwrap();
    fs::write(folder.path().join("hand.db"), format!("sfen {START}\n{} none 500 0 1\n", inner.mv)).unwrap();
    assert_eq!(convert("hand.db -o hand.db"), 0);
    build(folder.path(), "a.db --positions 30");
    assert_eq!(["b", "hand", "other", "same"].map(|name| convert(&format!("a.db -o {name}.db"))), [1; 4]);
}

#[test]
fn a_build_undoes_no_edit_and_mixes_no_networks() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("r")).unwrap();
    fs::write(folder.path().join("r/a.usi"), "startpos moves 1i1h").unwrap();
    build(folder.path(), "a.db --positions 1");
    let (path, refusal) =
        (folder.path().join("a.db"), || idaten(folder.path(), "book build a.db --positions 1 --records r").2);
    let (built, last) = (fs::read_to_string(&path).unwrap(), probe(&path, &Position::startpos()).pop().unwrap());
    let line = |value: i32| format!("{} {} {value} {} 1\n", last.mv, last.ponder.unwrap(), last.depth);
    for (old, new, cause) in [
        (line(last.value), line(-9999), "edited"),
        (line(last.value), String::new(), "edited"),
        (line(last.value), line(last.value).replace(" 1\n", " 0\n"), "edited"),
        ("1 network ".into(), "1 network other".into(), "from the network other"),
    ] {
        let edited = built.replace(&old, &new);
        fs::write(&path, &edited).unwrap();
        assert!(refusal().contains(cause) && fs::read_to_string(&path).unwrap() == edited, "{new}");
    }
}

#[test]
fn a_merged_book_grows_only_with_the_one_network_behind_its_values() {
    let folder = TempDir::new().unwrap();
    let run = |arguments: &str| idaten(folder.path(), &format!("book {arguments}"));
    fs::create_dir(folder.path().join("r")).unwrap();
    fs::write(folder.path().join("r/a.usi"), "position sfen 4k4/9/9/9/9/9/9/9/4K4 b G 1 moves 5i5h").unwrap();
    build(folder.path(), "games.db --positions 0 --records r");
    build(folder.path(), "material.db --positions 1 --option EvalFile=<material>");
    build(folder.path(), "built-in.db --positions 1");
    for (other, network) in [("games", "material"), ("built-in", "(several)")] {
        assert_eq!(run(&format!("merge material.db {other}.db -o all.db --force")).0, 0);
        let refusal = run("build all.db --positions 3 --nodes 100 --option EvalDir=<internal>").2;
        assert!(refusal.contains(&format!("from the network {network}")), "{refusal}");
    }
}

#[test]
fn a_merge_counts_each_game_once() {
    for start in [START, "lnsgkgsnl/1r7/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1"] {
        // It has no list of games.
        let folder = folder_with(&format!("sfen {start}\n7g7f none 0 0 10\n"));
        for (name, books) in [("2g2f", "bde"), ("6g6f", "cd"), ("5g5f", "e")] {
            fs::create_dir(folder.path().join(name)).unwrap();
            fs::write(folder.path().join(name).join("a.usi"), format!("sfen {start} moves 7g7f 3c3d {name}")).unwrap();
            for book in books.chars() {
                build(folder.path(), &format!("{book}.db --positions 0 --records {name}"));
            }
        }
        let count = || probe(&folder.path().join("all.db"), &position(start))[0].count;
        for (books, games) in [("bc", 2), ("bd", 2), ("dbc", 2), ("abd", 12), ("bda", 12), ("de", 3), ("ceb", 3)] {
            let books: String = books.chars().map(|book| format!("{book}.db ")).collect();
            assert_eq!(idaten(folder.path(), &format!("book merge {books}-o all.db --force")).0, 0);
            assert_eq!(count(), games, "{books}");
        }
        build(folder.path(), "all.db --positions 0 --records 5g5f");
        assert_eq!(count(), 3);
    }
}

#[test]
fn a_perpetual_check_is_not_backed_up_as_a_draw() {
    let (folder, start) = (TempDir::new().unwrap(), "sfen 6p1k/9/7+R1/9/9/9/1gg6/2s6/K8 b - 1");
    fs::create_dir(folder.path().join("r")).unwrap();
    fs::write(folder.path().join("r/a.usi"), format!("position {start} moves 2c1c 1a2a 1c2c 2a1a 2c1c")).unwrap();
    for _ in 0..2 {
        assert_eq!(build(folder.path(), "a.db --records r --positions 4"), "4 positions, 4 searched");
        let found = probe(&folder.path().join("a.db"), &position(start));
        assert!(found.iter().any(|it| it.mv.to_string() == "2c1c") && found[0].value < -200, "{found:?}");
    }
}

#[test]
fn an_option_files_limits_for_play_do_not_cut_a_build_short() {
    let folder = TempDir::new().unwrap();
    build(folder.path(), "a.db --positions 1");
    fs::write(folder.path().join("engine_options.txt"), "DepthLimit 1\nNodesLimit 50\n").unwrap();
    build(folder.path(), "b.db --positions 1");
    build(folder.path(), "c.db --positions 1 --option DepthLimit=1");
    let [a, b, c] = ["a.db", "b.db", "c.db"].map(|name| probe(&folder.path().join(name), &Position::startpos()));
    assert!(a == b && a[0].depth > 1 && c[0].depth == 1, "{a:?} {b:?} {c:?}");
}
