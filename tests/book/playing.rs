//! The engine's use of a book.

use std::collections::BTreeSet;
use std::path::Path;

use idaten::{Conclusion, Decision, Engine, Event, Limits, Score, Warning};

use crate::common::book::{BOOK, START};
use crate::common::{mv, position};
use crate::folder::{folder_with, idaten};

fn engine(folder: &Path, options: &str) -> Engine {
    let mut engine = Engine::new();
    engine.set_option("BookDir", folder.to_str().unwrap()).unwrap();
    for option in format!("Threads=1 USI_Hash=1 BookFile=a.db BookEvalDiff=0 {options}").split_whitespace() {
        let (name, value) = option.split_once('=').unwrap();
        engine.set_option(name, value).unwrap();
    }
    engine
}

fn go(engine: &mut Engine, line: &str) -> Conclusion {
    engine.go(&position(line), Limits::depth(2), |_| {}).unwrap().wait()
}

fn is_from_book(engine: &mut Engine, line: &str) -> bool {
    go(engine, line).progress.nodes == 0
}

#[test]
fn a_book_move_comes_with_its_value_line_and_reply() {
    let folder = folder_with(BOOK);
    let Conclusion { decision, progress, .. } = go(&mut engine(folder.path(), ""), "startpos");
    assert_eq!(decision, Decision::Play { mv: mv("7g7f"), ponder: Some(mv("3c3d")) });
    let line = &progress.variations[0];
    assert_eq!(
        (line.score, line.depth, &line.moves[..]),
        (Score::Centipawns(41), 32, &["7g7f", "3c3d", "2g2f"].map(mv)[..])
    );
}

#[test]
fn each_option_can_leave_the_move_to_the_search() {
    let folder = folder_with(BOOK);
    let late = START.replace(" 1", " 5");
    for (on, off, line) in [
        ("", "USI_OwnBook=false", "startpos"),
        ("", "BookFile=no_book", "startpos"),
        ("BookMoves=2", "BookMoves=1", "startpos moves 7g7f"),
        ("", "BookIgnoreRate=100", "startpos"),
        ("BookEvalBlackLimit=41", "BookEvalBlackLimit=42", "startpos"),
        ("BookEvalBlackLimit=42", "BookEvalWhiteLimit=-39", "startpos moves 7g7f"),
        ("BookDepthLimit=32", "BookDepthLimit=33", "startpos"),
        ("BookOnTheFly=true", "IgnoreBookPly=false", &late),
        ("", "FlippedBook=false", &START.replace(" b ", " w ")),
    ] {
        assert_eq!(
            [on, off].map(|options| is_from_book(&mut engine(folder.path(), options), line)),
            [true, false],
            "{off}"
        );
    }
}

#[test]
fn a_book_move_is_held_while_pondering_and_keeps_to_searchmoves() {
    let (folder, (sender, events)) = (folder_with(BOOK), std::sync::mpsc::channel());
    let mut limits = Limits::default();
    (limits.ponder, limits.moves) = (true, vec![mv("9g9f"), mv("1g1f")]);
    let mut engine = engine(folder.path(), "");
    let search = engine.go(&position(START), limits, move |event| drop(sender.send(event))).unwrap();
    assert!(events.recv_timeout(std::time::Duration::from_millis(200)).is_err());
    search.ponder_hit(None);
    let Ok(Event::Done(conclusion)) = events.recv() else { panic!("no decision") };
    assert_eq!((conclusion.decision, conclusion.progress.nodes), (Decision::Play { mv: mv("9g9f"), ponder: None }, 0));
}

#[test]
fn the_book_does_not_repeat_a_position() {
    let folder = folder_with(&format!("sfen {START}\n5i5h"));
    let lines = ["startpos", "startpos moves 5i5h 5a5b 5h5i 5b5a"];
    assert_eq!(lines.map(|line| is_from_book(&mut engine(folder.path(), ""), line)), [true, false]);
}

#[test]
fn a_book_that_is_missing_or_written_over_costs_no_move() {
    let folder = folder_with(BOOK);
    let mut lost = engine(folder.path(), "BookFile=b.db");
    assert!(matches!(&lost.prepare().unwrap().warnings[..], [Warning::Book { path, .. }] if path.ends_with("b.db")));
    assert!(!is_from_book(&mut lost, "startpos"));
    idaten(folder.path(), "book convert a.db -o b.ybb");
    assert!(lost.prepare().unwrap().warnings.is_empty() && is_from_book(&mut lost, "startpos"));

    let mut engine = engine(folder.path(), "");
    engine.prepare().unwrap();
    std::fs::write(folder.path().join("a.db"), format!("sfen {START}\n1g1f")).unwrap();
    assert!(!is_from_book(&mut engine, "startpos"));
    engine.prepare().unwrap();
    assert_eq!(go(&mut engine, "startpos").decision, Decision::Play { mv: mv("1g1f"), ponder: None });
}

#[test]
fn the_built_in_book_is_sound_and_varies_the_game() {
    assert_eq!(idaten(Path::new(env!("CARGO_MANIFEST_DIR")), "book check src/book/built_in.db").0, 0);
    let mut engine = engine(Path::new("nowhere"), "BookFile=<empty> BookEvalDiff=30");
    let openings: BTreeSet<String> = (0..40)
        .map(|_| {
            (0..4).fold("startpos moves".into(), |line: String, _| {
                let Conclusion { decision, progress, .. } = go(&mut engine, &line);
                let Decision::Play { mv, .. } = decision else { panic!("{decision:?}") };
                assert!(progress.nodes == 0 || line.len() > "startpos moves 7g7f".len(), "{line}");
                format!("{line} {mv}")
            })
        })
        .collect();
    assert!(openings.len() >= 8, "{openings:?}");
}

#[test]
fn bench_never_uses_a_book() {
    let folder = folder_with(BOOK);
    std::fs::write(folder.path().join("start.sfen"), START).unwrap();
    let nodes = |options| {
        let (_, out, _) = idaten(folder.path(), &format!("bench --depth 3 --positions start.sfen{options}"));
        out.split(' ').next().unwrap().parse::<u64>().unwrap()
    };
    assert_eq!(nodes(" --option USI_OwnBook=true --option BookDir=. --option BookFile=a.db"), nodes(""));
}

#[test]
fn the_standard_book_is_found_in_a_relative_folder_or_reported() {
    let folder = folder_with(BOOK);
    std::fs::create_dir(folder.path().join("mine")).unwrap();
    std::fs::rename(folder.path().join("a.db"), folder.path().join("mine/standard_book.db")).unwrap();
    let printed = |name: &str| {
        let script = folder.path().join("script");
        std::fs::write(
            &script,
            format!("setoption name USI_Hash value 1\nsetoption name BookDir value {name}\nisready\n"),
        )
        .unwrap();
        let mut engine = crate::common::idaten();
        let output = engine.current_dir(folder.path()).stdin(std::fs::File::open(script).unwrap()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(printed("mine").contains("standard_book.db with"), "{}", printed("mine"));
    assert!(
        printed("typo").contains("cannot read the book") && !printed("typo").contains("book built in"),
        "{}",
        printed("typo")
    );
}

#[test]
fn numbered_books_come_first_in_their_order() {
    let folder = folder_with(BOOK);
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    let second = position("startpos moves 1g1f").to_sfen();
    write("a-000.db", format!("sfen {START}\n1g1f"));
    write("one.db", format!("sfen {START}\n9g9f\nsfen {second}\n1c1d"));
    idaten(folder.path(), "book convert one.db -o a-001.ybb");
    write("a-003.db", format!("sfen {}\n9c9d", position("startpos moves 7g7f").to_sfen()));
    let engine = &mut engine(folder.path(), "");
    let played = ["", "1g1f", "7g7f"]
        .map(|moves| go(engine, &format!("startpos moves {moves}")).progress.variations[0].moves[0]);
    assert_eq!(played, ["1g1f", "1c1d", "3c3d"].map(mv));
}
