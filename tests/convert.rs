//! `idaten convert`.

mod common;

use std::fs::{self, File};
use std::path::Path;

use idaten::Game;
use tempfile::TempDir;

fn game(bytes: Vec<u8>) -> Game {
    let [game] = Game::read(&bytes).unwrap().try_into().unwrap();
    game
}

fn moves(game: &Game) -> String {
    game.position().moves().iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

fn folder_with(name: &str, text: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    folder
}

/// The exit status, standard output and standard error. Standard input is the file `in`.
fn convert(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = crate::common::idaten()
        .arg("convert")
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdin(File::open(folder.join("in")).unwrap())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn it_reads_a_file_or_standard_input() {
    let folder = folder_with("in", "▲７六歩△３四歩");
    assert_eq!(convert(folder.path(), "in --to usi"), (0, "position startpos moves 7g7f 3c3d\n".into(), String::new()));
    let sfen = "lnsgkgsnl/1r5b1/pppppp1pp/6p2/9/2P6/PP1PPPPPP/1B5R1/LNSGKGSNL b - 3\n";
    assert_eq!(convert(folder.path(), "- --to SFEN"), (0, sfen.into(), String::new()));
    assert_eq!(convert(folder.path(), "in --to pgn").0, 2);
    let (status, _, error) = convert(folder.path(), "missing --to usi");
    assert!(status == 1 && error.starts_with("error: missing is not a position, nor a file"), "{error}");
}

#[test]
fn the_name_chooses_the_encoding_unless_that_loses_a_character() {
    for (player, name, is_utf8) in [("先手", "a.kif", false), ("先手", "a.kifu", true), ("☗", "a.kif", true)] {
        let folder = folder_with("in", &format!("先手：{player}\n▲７六歩"));
        let (status, _, warning) = convert(folder.path(), &format!("in --to kif -o {name}"));
        assert_eq!((status, warning.contains("UTF-8")), (0, player == "☗"));
        let bytes = fs::read(folder.path().join(name)).unwrap();
        assert_eq!(str::from_utf8(&bytes).is_ok(), is_utf8);
        assert_eq!(game(bytes).header("先手"), Some(player));
    }
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    for (text, arguments, message) in [
        ("\n▲５八金", "in --to csa -o out", "error: in: line 2: move 1"),
        ("*☗\n▲７六歩", "in --to kif -o out --encoding shift-jis", "error: in: Shift_JIS has no '☗'"),
        ("startpos\nstartpos", "in --to kif -o out", "error: in: there are 2 games"),
        ("startpos", "in --to kif -o out --game 2", "error: in: there is no game 2"),
        ("startpos", "in --to kif -o ./in", "error: cannot write ./in: it is a file being read"),
        ("startpos", "- --to usi -o in", "error: cannot write in: it is a file being read"),
        ("startpos", "in --to usi -o out", "error: cannot write out: it holds something"),
        ("startpos", "in --to kif -o none/out", "error: cannot write none/out"),
    ] {
        let folder = folder_with("in", text);
        fs::write(folder.path().join("out"), "old").unwrap();
        let (status, output, error) = convert(folder.path(), arguments);
        assert!(status == 1 && output.is_empty() && error.starts_with(message), "{error}");
        let content = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!((content("in"), content("out")), (text.into(), "old".into()));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[test]
fn one_game_of_several_replaces_an_old_file_by_force() {
    let folder = folder_with("in", "startpos moves 7g7f\nstartpos moves 2g2f\n");
    fs::write(folder.path().join("out"), "old").unwrap();
    assert_eq!(convert(folder.path(), "in --to jkf --game 2 -o out --force").0, 0);
    assert_eq!(moves(&game(fs::read(folder.path().join("out")).unwrap())), "2g2f");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn an_earlier_conversion_is_replaced_unless_it_holds_more() {
    let folder = folder_with("in", "");
    for (text, status) in
        [("▲７六歩", 0), ("▲７六歩", 0), ("▲７六歩\n*note\n△３四歩", 0), ("▲７六歩△３四歩", 1), ("▲２六歩", 1)]
    {
        fs::write(folder.path().join("in"), text).unwrap();
        assert_eq!(convert(folder.path(), "in --to kif -o out.kif").0, status, "{text}");
    }
    assert_eq!(moves(&game(fs::read(folder.path().join("out.kif")).unwrap())), "7g7f 3c3d");
    for (text, to, status) in [("▲７六歩", "sfen", 0), ("▲７六歩△３四歩", "sfen", 1), ("▲７六歩△３四歩", "usi", 0)]
    {
        fs::write(folder.path().join("in"), text).unwrap();
        assert_eq!(convert(folder.path(), &format!("in --to {to} -o out.sfen")).0, status, "{text}");
    }
    for (time, status) in [("1", 0), ("1.234", 0), ("1.234", 0), ("1", 1)] {
        fs::write(folder.path().join("in"), format!("PI\n+\n+7776FU\nT{time}\n")).unwrap();
        assert_eq!(convert(folder.path(), "in --to csa -o out.csa").0, status, "{time}");
    }
}
