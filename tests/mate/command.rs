//! `idaten mate`.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::problems::KOTOBUKI;

const HEAD_GOLD: &str = "4k4/9/4P4/9/9/9/9/9/9 b G 1";

/// The exit status, standard output and standard error.
fn mate(arguments: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut command = crate::common::idaten();
    command.args(["mate", "--hash", "4", "--threads", "1"]).args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let (output, text) = (child.wait_with_output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn every_solution_is_saved_when_nobody_reads_the_answers() {
    let (folder, (reader, closed)) = (tempfile::TempDir::new().unwrap(), std::io::pipe().unwrap());
    drop(reader);
    let list = ["3k5/9/3P5", "4k4/9/4P4", "5k3/9/5P3"].map(|ranks| format!("{ranks}/9/9/9/9/9/9 b G 1\n"));
    std::fs::write(folder.path().join("list.txt"), list.concat()).unwrap();
    let mut command = crate::common::idaten();
    command.args("mate list.txt -o out --threads 1 --hash 4".split(' ')).current_dir(folder.path());
    assert!(command.stdout(closed).stderr(Stdio::null()).status().unwrap().success());
    assert_eq!(std::fs::read_dir(folder.path().join("out")).unwrap().count(), 3);
}

#[test]
fn a_position_is_answered_as_in_usi() {
    let usi = "position sfen 4k4/9/9/4P4/9/9/9/9/9 b G 1 moves 5d5c 5a4a";
    let unquoted: Vec<&str> = "4k4/9/9/9/9/9/9/9/9 b - 1".split(' ').collect();
    for (arguments, answer) in [
        (&[HEAD_GOLD][..], "G*5b"),
        (&[usi], "nomate"),
        (&unquoted, "nomate"),
        (&[KOTOBUKI, "--time", "0.001"], "timeout"),
    ] {
        let (status, out, _) = mate(arguments, "");
        assert_eq!((status, out), (0, format!("checkmate {answer}\n")));
    }
    let object: Value = serde_json::from_str(&mate(&[HEAD_GOLD, "--json"], "").1).unwrap();
    let fields = ["sfen", "result", "moves", "shortest"].map(|name| object[name].clone());
    assert_eq!(fields, [json!(HEAD_GOLD), json!("mate"), json!(["G*5b"]), json!(true)]);
}

#[test]
fn a_bad_line_is_named_and_the_rest_of_the_list_is_solved() {
    let list =
        format!("\u{feff}sfen,name\r\n{HEAD_GOLD},one\r\n\r\n# note\r\n4k4/9/4P4/4P4/9/9/9/9/9 b G 1\r\nstartpos\r\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my problems.sfen");
    std::fs::write(&path, &list).unwrap();
    for (source, input) in [("-", &list[..]), (path.to_str().unwrap(), "")] {
        let (status, out, errors) = mate(&[source], input);
        assert_eq!(
            (status, &out[..]),
            (1, "checkmate G*5b\nerror line 5: Black has two pawns on file 5\ncheckmate nomate\n")
        );
        assert!(errors.contains("1 mate, 1 no mate, 0 undecided, 1 bad"), "{errors}");
    }
}

#[test]
fn each_row_of_a_table_is_answered_whatever_its_column() {
    let rows = format!("{}\n1,{HEAD_GOLD}\n,{HEAD_GOLD}\n", HEAD_GOLD.replace('/', "／"));
    let (status, out, _) = mate(&["-"], rows);
    assert!(status == 1 && out.starts_with("error line 1") && out.ends_with("checkmate G*5b\ncheckmate G*5b\n"));
    assert_eq!(mate(&["-"], [b"# caf\xe9\n", HEAD_GOLD.as_bytes()].concat()).1, "checkmate G*5b\n");
}

#[test]
fn a_solved_problem_is_taken_at_its_start_and_a_game_at_its_end() {
    let problem = "P-51OU\nP+53FU00KI\n+\n+0052KI\n";
    let game = "P-41OU\nP+54FU00KI\n+\n+5453FU\n-4151OU\n";
    for record in [problem, game, &format!("position from a club game\n{game}")] {
        assert_eq!(mate(&["-"], record).1, "checkmate G*5b\n");
    }
}

#[test]
fn bad_input_names_its_cause() {
    for (arguments, status, cause) in [
        (&["4k4/4G4/9/9/9/9/9/9/9 b - 1"][..], 1, "king can be captured"),
        (&["4k4/9/9/9 b - 1"], 1, "bad position"),
        (&["no/such.kif"], 1, "no/such.kif is not a position"),
        (&["-"], 1, "it is empty"),
        (&[HEAD_GOLD, "--time", "0"], 2, "seconds above zero"),
        (&[HEAD_GOLD, "--option", "PostSearchLevel=Some"], 2, "None or MinLength"),
    ] {
        let found = mate(arguments, "");
        assert!(found.0 == status && found.1.is_empty() && found.2.contains(cause), "{found:?}");
    }
}

#[test]
fn an_endless_line_is_refused_and_the_rest_is_solved() {
    let endless = format!("startpos moves{}", " 5i5h 5a5b 5h5i 5b5a".repeat(60_000));
    let (status, out, _) = mate(&["-"], format!("{endless}\n{}\n", HEAD_GOLD.replace(' ', "_")));
    assert_eq!((status, &*out), (1, "error line 1: it is longer than the limit of 1 MiB\ncheckmate G*5b\n"));
}

const DIAGRAM: &str = "P-11OU\nP+23KI00KI\n+\n";

#[test]
fn a_composed_problem_is_solved_by_composers_rules() {
    let distant = "8k/7pp/6N2/5+R3/9/9/9/9/9 b r2b4g4s3n4l16p 1";
    assert_eq!(mate(&[distant], "").1, "checkmate 4d4a\n");
    assert_eq!(mate(&[distant, "--option", "OmitFutileInterpositions=false"], "").1.split(' ').count(), 6);
    assert_eq!(mate(&[&distant.replace("/9 b", "/K8 b")], "").1.split(' ').count(), 6);
    let (_, out, _) = mate(&["6l2/6nk1/6R2/5Lppp/9/9/9/9/9 b 2BNr4g4s2n2l15p 1 moves B*1c"], "");
    assert!(out.starts_with("checkmate 2b") && out.split(' ').count() % 2 == 1, "{out}");

    // Only a diagram's empty hand is filled.
    for (input, hand, is_filled) in
        [(DIAGRAM, " G2r2b2g4s4n4l18p ", true), ("8k/9/7G1/9/9/9/9/9/9 b G 1", " G ", false)]
    {
        let (_, out, errors) = mate(&["-", "--json"], input);
        assert!(out.contains(hand) && errors.contains("all the remaining pieces") == is_filled, "{out}{errors}");
    }
}

#[test]
fn a_check_lists_every_first_move_in_either_language_and_as_json() {
    let object: Value = serde_json::from_str(&mate(&["-", "--check", "--json"], DIAGRAM).1).unwrap();
    let first_moves = object["first_moves"].as_array().unwrap();
    assert!(first_moves.contains(&json!("G*1b")) && first_moves.contains(&json!("G*2b")), "{object}");
    let cooked = "6G2/8k/9/7+P1/9/9/9/9/9 b SN2r2b3g3s3n4l17p 1";
    let (status, out, errors) =
        mate(&["-", "--check", "--option", "Threads=2"], format!("{cooked}\n{HEAD_GOLD}\n").repeat(3));
    assert!(
        status == 0 && out.starts_with("line 1: unsound, mate in 3") && out.contains("  move 1, cook: S*2a"),
        "{out}"
    );
    assert!(out.contains("line 6: sound, mate in 1") && errors.contains("3 sound, 3 unsound"), "{out}{errors}");
    assert!(mate(&[cooked, "--check", "--lang", "ja"], "").1.contains("1手目 余詰: ▲２一銀"));
    assert!(mate(&[cooked, "--check", "--line", "S*5e"], "").2.contains("move 1, S*5e, is no check"));
}

#[test]
fn a_solution_is_saved_with_its_cooks_and_replaces_only_itself() {
    let (folder, cooked) = (tempfile::tempdir().unwrap(), "6G2/8k/9/7+P1/9/9/9/9/9 b SN2r2b3g3s3n4l17p 1");
    let path = folder.path().join("a.kifu");
    let save = |sfen| mate(&[sfen, "--check", "-o", path.to_str().unwrap()], "").0;
    assert_eq!([save(cooked), save(cooked), save(HEAD_GOLD)], [0, 0, 1]);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(
        ["*【Idaten】不完全作、3手詰", "*【余詰】1手目 ▲２一銀", "変化：1手"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    // The file is a problem with its composer's line.
    assert!(mate(&[path.to_str().unwrap(), "--check"], "").1.contains("  S*1c 1b1a N*2c\n"));
    // A plain solution is less than a checked one.
    assert_eq!(mate(&[cooked, "-o", path.to_str().unwrap()], "").0, 0);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    // With a slip in its last move, the file is still the problem of its diagram.
    std::fs::write(&path, text.replacen("２三桂打", "２五桂打", 1)).unwrap();
    assert!(mate(&[path.to_str().unwrap(), "--check"], "").2.contains("move 3, N*2e, is no check"));
    assert_eq!(mate(&[path.to_str().unwrap()], "").1.split(' ').count(), 4);
    std::fs::write(&path, text.replace("*【余詰】\n", "*【作者メモ】\n")).unwrap();
    assert_eq!(save(cooked), 1);

    let all = folder.path().join("all");
    assert_eq!(mate(&["-", "-o", all.to_str().unwrap()], format!("{cooked}\n{HEAD_GOLD}")).0, 0);
    assert!(all.join("1.kif").exists() && all.join("2.kif").exists());
}

#[test]
#[cfg(unix)]
fn ctrl_c_prints_the_best_mate_so_far() {
    let mut command = crate::common::idaten();
    command.args(["mate", KOTOBUKI, "--hash", "64", "--threads", "1"]);
    let mut session = rexpect::session::spawn_command(command, Some(120_000)).unwrap();
    session.exp_string("mate within").unwrap();
    session.send_control('c').unwrap();
    assert!(session.exp_regex("checkmate [^\r]*\r").unwrap().1.split(' ').count() > 500);
}
