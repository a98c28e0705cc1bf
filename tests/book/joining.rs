//! `idaten book merge` and `backup`.

use std::path::Path;

use crate::common::book::{BOOK, START, moves, open};
use crate::common::position;
use crate::folder::{folder_with, idaten};

/// From `position` lines and their moves, with commas between those.
fn book(entries: &[(&str, &str)]) -> String {
    let entry =
        |(line, moves): &(&str, &str)| format!("sfen {}\n{}\n", position(line).to_sfen(), moves.replace(", ", "\n"));
    entries.iter().map(entry).collect()
}

fn moves_in(path: &Path, line: &str) -> String {
    moves(&open(std::fs::read(path).unwrap()), line)
}

/// The moves of each position after a backup.
fn backed_up(entries: &[(&str, &str)]) -> Vec<String> {
    let folder = folder_with(&book(entries));
    assert_eq!(idaten(folder.path(), "book backup a.db -o b.db").0, 0);
    entries.iter().map(|(line, _)| moves_in(&folder.path().join("b.db"), line)).collect()
}

#[test]
fn a_merge_keeps_the_deeper_search_and_adds_the_counts() {
    let folder = folder_with(BOOK);
    let (path, run) = (|name| folder.path().join(name), |command| idaten(folder.path(), command));
    std::fs::write(
        path("b.db"),
        book(&[("startpos", "7g7f none 9 31 2, 2g2f 8c8d 50 40 1"), ("startpos moves 1g1f", "1c1d")]),
    )
    .unwrap();
    for command in
        ["book merge a.db b.db -o c.db", "book merge b.db a.db ./b.db -o d.db", "book merge a.db b.db -o c.db"]
    {
        assert_eq!(run(command), (0, "4 positions\n".into(), String::new()), "{command}");
    }
    for name in ["c.db", "d.db"] {
        assert_eq!(moves_in(&path(name), START), "2g2f 8c8d 50 40 95, 7g7f 3c3d 41 32 7, 9g9f none -20 12 1");
    }
    assert_eq!(run("book check c.db").0, 0);
    for command in [
        "book merge a.db b.db -o a.db",
        "book merge a.db -o c.db",
        "book backup a.db -o a.db",
        "book backup a.db -o b.db",
    ] {
        assert!(run(command).2.contains("--force"), "{command}");
    }
    assert_eq!(std::fs::read_to_string(path("a.db")).unwrap(), BOOK);
}

#[test]
fn a_backup_follows_moves_that_the_book_lacks_and_colour_swapped_positions() {
    let found = backed_up(&[
        ("startpos", "7g7f none 90 10 3, 9g9f none -5 10 1"),
        ("startpos moves 7g7f", "3c3d none 20 12 1, 8c8d none 30 14 1"),
        // The twin of the position after 2g2f.
        ("sfen lnsgkgsnl/1r5b1/p1ppppppp/1p7/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1", "2g2f none -31990 20 1"),
    ]);
    assert_eq!(found[0], "2g2f 8c8d 31989 21 1, 9g9f none -5 10 1, 7g7f 8c8d -30 15 3");
}

#[test]
fn a_backup_keeps_a_search_in_preference_to_the_bare_moves_of_games() {
    let found = backed_up(&[
        ("startpos", "7g7f none 90 10 3, 2g2f none 0 0 1"),
        ("startpos moves 7g7f", "3c3d none 0 0 9"),
        ("startpos moves 2g2f", "8c8d none 0 0 9"),
        ("startpos moves 2g2f 8c8d", "2f2e none 44 7 1, 1g1f none -32768 0 1"),
    ]);
    assert_eq!(found[..3], ["7g7f none 90 10 3, 2g2f none -31753 0 1", "3c3d none 0 0 9", "8c8d none 0 0 9"]);
}

#[test]
fn a_repetition_is_a_draw_and_a_perpetual_check_is_not() {
    let cycle = |moves: [&str; 4]| {
        let lines = Vec::from_iter(
            (0..4).map(|count| format!("sfen 4k4/9/9/9/9/9/9/9/K4R3 b - 1 moves {}", moves[..count].join(" "))),
        );
        let entries = [
            format!("{} none 7 5 1, 4i1i none -300 5 1", moves[0]),
            format!("{} none 7 5 1", moves[1]),
            format!("{} none 7 5 1", moves[2]),
            format!("{} none 7 5 1", moves[3]),
        ];
        backed_up(&Vec::from_iter(lines.iter().zip(&entries).map(|(line, moves)| (&**line, &**moves)))).remove(0)
    };
    assert!(cycle(["9i9h", "5a6a", "9h9i", "6a5a"]).starts_with("9i9h 5a6a 0 "));
    assert!(cycle(["4i5i", "5a4a", "5i4i", "4a5a"]).starts_with("4i1i none -300 5 1, 4i5i 5a4a -301 "));
}

#[test]
fn a_backup_replaces_its_earlier_result_in_either_format() {
    for out in ["b.db", "b.ybb"] {
        let folder = folder_with(BOOK);
        assert_eq!(idaten(folder.path(), &format!("book backup a.db -o {out}")).0, 0);
        std::fs::write(
            folder.path().join("a.db"),
            BOOK.to_owned() + &book(&[("startpos moves 7g7f 3c3d", "2g2f none 77 9 1")]),
        )
        .unwrap();
        assert_eq!(idaten(folder.path(), &format!("book backup a.db -o {out}")).0, 0);
        assert!(moves_in(&folder.path().join(out), START).contains(" 77 11 "));
    }
}

#[test]
fn a_move_with_no_value_neither_replaces_one_nor_passes_for_a_zero() {
    let folder = folder_with(&book(&[("startpos", "2g2f none -30 0 1")]));
    std::fs::write(folder.path().join("games.db"), book(&[("startpos", "2g2f none 0 0 5, 7g7f none 0 0 9")])).unwrap();
    for (order, out) in [("a.db games.db", "b.db"), ("games.db a.db", "c.db")] {
        assert_eq!(idaten(folder.path(), &format!("book merge {order} -o {out}")).0, 0);
        assert_eq!(moves_in(&folder.path().join(out), START), "2g2f none -30 0 6, 7g7f none -31753 0 9");
    }
    let found =
        backed_up(&[("startpos", "7g7f none 50 30 1"), ("startpos moves 7g7f", "8c8d none -80 30 1, 3c3d none 0 0 1")]);
    assert_eq!(found[0], "7g7f 8c8d 80 31 1");
}

#[test]
fn a_move_of_a_game_stays_last_when_the_searched_ones_are_backed_up_below_zero() {
    for unsearched in ["2g2f none 0 0 1", "2g2f none -31753 0 1"] {
        let found = backed_up(&[
            ("startpos", &format!("7g7f none 50 30 1, {unsearched}")),
            ("startpos moves 7g7f", "8c8d none 80 30 1"),
            ("startpos moves 2g2f", "8c8d none 0 0 1"),
        ]);
        assert_eq!(found[0], "7g7f 8c8d -80 31 1, 2g2f none -31753 0 1");
    }
}

#[test]
fn a_result_follows_its_source_until_it_is_edited() {
    let edits = [("", ""), (" -20 12 ", " -9999 12 "), ("9g9f none -20 12 1\n", "")];
    for (command, (old, new)) in ["convert", "merge", "backup"].into_iter().flat_map(|it| edits.map(|edit| (it, edit)))
    {
        let folder = folder_with(BOOK);
        let (path, run) = (
            |name| folder.path().join(name),
            |from| idaten(folder.path(), &format!("book {command} {from} -o b.db")).0,
        );
        assert_eq!(run("a.db"), 0);
        let edited = std::fs::read_to_string(path("b.db")).unwrap().replace(old, new);
        std::fs::write(path("b.db"), &edited).unwrap();
        // One value goes deeper, and one changes at the same depth, as minimax changes it.
        let grown = BOOK.replace(" -20 12 ", " -25 14 ").replace(" 41 32 ", " 45 32 ");
        ["a.db", "other.db"].into_iter().for_each(|name| std::fs::write(path(name), &grown).unwrap());
        assert_eq!([run("other.db"), run("a.db")], [1, i32::from(!old.is_empty())], "{command} {old}");
        assert_eq!(std::fs::read_to_string(path("b.db")).unwrap() == edited, !old.is_empty());
    }
}

#[test]
fn a_side_file_of_version_1_vouches_for_its_book() {
    let sample = include_str!("../data/book-v1.db");
    let folder = folder_with(&(sample.to_owned() + &book(&[("startpos moves 1g1f 1c1d 1f1e", "1d1e")])));
    std::fs::write(folder.path().join("b.db"), sample).unwrap();
    assert_eq!(idaten(folder.path(), "book convert a.db -o b.db").0, 1);
    std::fs::write(folder.path().join("b.db.idaten"), include_str!("../data/book-v1.db.idaten")).unwrap();
    assert_eq!(idaten(folder.path(), "book convert a.db -o b.db").0, 0);
}
