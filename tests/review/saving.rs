//! No review or saved game destroys another's work.

use std::io::Read;
use std::process::Stdio;

use crate::{BLUNDER, Desk};

fn count(desk: &Desk, folder: &str) -> usize {
    std::fs::read_dir(desk.path(folder)).unwrap().count()
}

#[test]
fn two_games_of_one_name_each_keep_their_review() {
    let desk = Desk::new();
    desk.write("jan/a.usi", "startpos moves 7g7f");
    desk.write("feb/a.usi", "startpos moves 2g2f");
    for (form, files) in [("html", 2), ("json", 4), ("kifu", 6)] {
        ["jan", "feb", "feb", "jan"]
            .iter()
            .for_each(|month| drop(desk.analyse(&format!("{month} -o reviews --to {form}"), 0)));
        assert_eq!(count(&desk, "reviews"), files);
        assert!(desk.read(&format!("reviews/a.{form}")).contains("７六歩"));
    }
}

#[test]
fn a_named_file_is_replaced_only_if_it_is_a_mere_review_or_by_force() {
    let desk = Desk::new();
    desk.write("a.ki2", BLUNDER);
    for name in ["y.kifu", "y.html", "y.json"] {
        desk.write(name, "▲２六歩");
        assert!(desk.analyse(&format!("a.ki2 -o {name}"), 1).1.contains("--force"));
        assert_eq!(desk.read(name), "▲２六歩");
        desk.analyse(&format!("a.ki2 -o {name} --force"), 0);
        desk.analyse(&format!("a.ki2 -o {name} --option EvalFile=<material>"), 0);
    }
    desk.write("y.kifu", &desk.read("y.kifu").replace("*a note\n", "*a note\n*my own\n"));
    desk.analyse("a.ki2 -o y.kifu", 1);
}

#[test]
fn a_folder_that_holds_its_own_reviews_does_not_grow() {
    let desk = Desk::new();
    desk.write("f/a.csa", "V3.0\n$NOTE:two\\nlines\nPI\n+\n+7776FU\nT1.5\n'* a note \n");
    for _ in 0..3 {
        desk.analyse("f -o f --to kif", 0);
        assert_eq!(count(&desk, "f"), 2);
    }
}

#[test]
fn every_review_is_saved_when_nobody_reads_the_summary() {
    let desk = Desk::new();
    desk.write("many.usi", "startpos moves 7g7f\nstartpos moves 2g2f\nstartpos");
    let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
    let mut command = desk.command("analyse many.usi -o out --nodes 100 --threads 1 --hash 1");
    assert!(
        command.stdin(Stdio::null()).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap().success()
    );
    assert_eq!(count(&desk, "out"), 3);
}

#[test]
fn a_run_that_is_cut_short_keeps_the_earlier_file_or_else_its_own_part() {
    let desk = Desk::new();
    desk.write("one.usi", "startpos moves 2g2f");
    desk.write("many.usi", &"startpos moves 7g7f\n".repeat(2000));
    desk.analyse("one.usi -o old.json", 0);
    let earlier = desk.read("old.json");
    for name in ["old.json", "new.json"] {
        let mut command = desk.command(&format!("analyse many.usi -o {name} --nodes 20000 --threads 1 --hash 1"));
        let mut run = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        // The first summary comes after its game is saved.
        run.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        run.kill().unwrap();
        run.wait().unwrap();
    }
    assert_eq!(desk.read("old.json"), earlier);
    assert!(desk.read("new.json").contains("７六歩"));
}

#[test]
fn the_first_move_of_a_line_names_its_square() {
    let desk = Desk::new();
    desk.write("a.kif", include_str!("../data/faults/recapture.kif"));
    desk.analyse("a.kif -o out.kifu", 0);
    assert!(desk.read("out.kifu").contains("読み筋 △２二"), "{}", desk.read("out.kifu"));
}

#[test]
fn the_console_does_not_save_one_game_over_two() {
    let (desk, games) = (Desk::new(), "startpos moves 7g7f\nstartpos moves 2g2f\n");
    desk.write("two.usi", games);
    assert!(desk.run("console --threads 1 --hash 1", "load two.usi\nsave! two.usi", 0).1.contains("only one is here"));
    assert_eq!(desk.read("two.usi"), games);
}

#[test]
fn a_game_that_lies_in_the_output_folder_is_reviewed_too() {
    let desk = Desk::new();
    desk.write("games/a.usi", "startpos moves 7g7f");
    desk.write("games/done/b.usi", "startpos moves 2g2f");
    for _ in 0..2 {
        let (summary, _) = desk.analyse("games -o games/done --to kif", 0);
        assert!(summary.contains("a.usi") && summary.contains("b.usi") && !summary.contains(".kif"), "{summary}");
    }
}
