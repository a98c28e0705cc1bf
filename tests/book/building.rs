//! `idaten book build`.

use std::fs;
use std::path::Path;

use idaten::unstable::book::{Book, Losses, Table};
use tempfile::TempDir;

use crate::common::position;
use crate::samples::{folder_with, idaten, moves};

/// The last line of standard output.
fn build(folder: &Path, arguments: &str) -> String {
    let (status, out, error) =
        idaten(folder, &format!("book build {arguments} --nodes 3000 --option Threads=1 --option USI_Hash=1"));
    assert_eq!(status, 0, "{error}");
    out.trim().to_owned()
}

fn load(path: &Path) -> Table {
    Table::load(path, &mut Losses::default()).unwrap()
}

#[test]
fn a_build_can_be_resumed_and_its_values_are_those_of_minimax() {
    for name in ["a.db", "a.ybb"] {
        let folder = TempDir::new().unwrap();
        assert_eq!(
            build(folder.path(), &format!("{name} --positions 10 --width 2 --plies 7")),
            "10 positions, 10 searched"
        );
        let first = load(&folder.path().join(name));
        assert_eq!(
            build(folder.path(), &format!("{name} --positions 30 --width 2 --plies 7")),
            "30 positions, 30 searched"
        );
        let table = load(&folder.path().join(name));
        assert!(first.boards().all(|(board, _)| table.get(&board).is_some()));
        assert_eq!(idaten(folder.path(), &format!("book check {name}")).0, 0);

        let mut joined = 0;
        for (board, entry) in table.boards() {
            assert!(entry.ply <= 7 && entry.moves.len() == 2);
            for (found, below) in
                entry.moves.iter().filter_map(|found| Some((found, table.get(&board.after(found.mv))?)))
            {
                assert_eq!(found.value, -below.moves.iter().map(|reply| reply.value).max().unwrap());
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
        build(folder.path(), "a.db --positions 0");
        assert_eq!(
            load(&folder.path().join("a.db")).get(position("startpos").board()).unwrap().moves[0].value,
            expected
        );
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
    let start = |name| moves(&Book::open(&folder.path().join(name)).unwrap(), "startpos");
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
    let table = load(&folder.path().join("a.db"));
    let found = &table.get(position("startpos").board()).unwrap().moves;
    assert!(found.iter().any(|found| found.mv.to_string() == "7g7f" && found.count == 2 && found.depth > 0));
}
