//! A match's result is of what it says it is, and can be watched.

use crate::common::{Lab, wait_until};

const MATCH: &str = "match @ name=a option.EvalDir=eval option.Knob=60 @ name=b -each nodes=1";

#[test]
fn an_option_file_may_not_undo_an_option_or_change_between_runs() {
    let lab = Lab::new();
    lab.write("eval/nn.bin", "weights");
    for file in ["engine_options.txt", "eval/eval_options.txt"] {
        lab.write(file, "knob 70 // tuned");
        lab.refuses(MATCH, 1, "_options.txt sets knob to 70, which overrides Knob=60");
        lab.write(file, "Score 1");
    }
    lab.refuses("match @ option.Score=1 @ -each nodes=1", 1, "sets Score for two engines");
    let command = format!("{MATCH} -rounds 1 -out out");
    lab.run(&command, 0);
    lab.write("eval/eval_options.txt", "Score 2");
    lab.refuses(&command, 1, "side_files.eval_options.txt is");
}

#[test]
fn an_option_file_may_not_cut_the_searches_short() {
    let lab = Lab::new();
    for name in ["NodesLimit", "DepthLimit", "SkillLevel", "Strength"] {
        lab.write("engine_options.txt", &format!("{name} 1"));
        lab.refuses("match @ nodes=5000 @ nodes=200", 1, &format!("sets {name} to 1"));
    }
    lab.write("engine_options.txt", "NodesLimit 0");
    assert!(lab.run("match @ nodes=5000 @ nodes=200 -rounds 1", 0).1.contains("sets NodesLimit to 0"));
}

#[test]
fn a_setting_that_another_would_undo_is_refused() {
    let lab = Lab::new();
    for command in ["match", "speed"] {
        for (own, shared) in [("EvalDir=a", "EvalFile=b"), ("Hash=256", "USI_Hash=16")] {
            lab.refuses(&format!("{command} @ option.{own} @ -each nodes=1 option.{shared}"), 2, "would undo its");
        }
    }
    lab.refuses("openings --eval-dir a --option EvalFile=b", 2, "both name a network");
    lab.refuses("data rescore a.shard -o b.shard --fv-scale 32 --engine cmd=a nodes=1", 2, "cannot be used with");
}

#[test]
fn an_option_file_may_not_undo_an_option_by_another_name() {
    let (lab, engine) = (Lab::new(), format!("-engine 'cmd={}'", crate::common::idaten().display()));
    for (line, option, cause) in [
        ("Strength 9", "SkillLevel=12", "sets Strength to 9"),
        ("SkillLevel 3", "Strength=36", "sets SkillLevel to 3"),
        ("USI_MultiPV 1", "MultiPV=4", "overrides MultiPV=4"),
        ("Hash 2", "USI_Hash=2", "sets USI_Hash for two engines"),
    ] {
        lab.write("engine_options.txt", line);
        lab.refuses(&format!("match {engine} option.{option} {engine} -each nodes=1 -rounds 1"), 1, cause);
    }
}

#[test]
#[cfg(unix)]
fn an_option_file_that_cannot_be_found_may_set_only_what_is_recorded() {
    let lab = Lab::new();
    let says = "echo 'info string engine option override. name = Knob , value = 70'";
    let answer = format!("while read -r line; do [ \"$line\" = isready ] && {says} >&3; echo \"$line\"; done");
    lab.write("run.sh", &format!("exec 3>&1; {answer} | '{}'", crate::common::scripted().display()));
    let command = "match -engine name=a -engine name=b -each cmd=sh args=run.sh nodes=10";
    for flags in ["", "option.Knob=60"] {
        lab.refuses(&format!("{command} {flags} -rounds 1"), 1, "sets Knob to 70");
    }
    lab.run(&format!("{command} option.Knob=70 -rounds 1"), 0);
}

#[test]
#[cfg(unix)]
fn the_program_and_files_behind_a_wrapper_are_recorded() {
    for start in ["exec ./engine", "./engine; true"] {
        let lab = Lab::new();
        lab.write("run.sh", &format!("cd real; {start}"));
        lab.write("real/eval/nn.bin", "weights");
        std::fs::copy(crate::common::scripted(), lab.path("real/engine")).unwrap();
        let command = "match -engine name=a -engine name=b -each cmd=sh args=run.sh nodes=1 option.EvalDir=eval";
        let resume = format!("{command} -rounds 1 -out out");
        lab.run(&resume, 0);
        lab.run(&resume, 0);
        lab.write("real/eval/nn.bin", "other weights");
        lab.refuses(&resume, 1, "options.EvalDir is");
        lab.write("real/eval/nn.bin", "weights");
        std::fs::write(lab.path("rebuilt"), [lab.bytes("real/engine"), vec![0]].concat()).unwrap();
        std::fs::set_permissions(lab.path("rebuilt"), lab.path("real/engine").metadata().unwrap().permissions())
            .unwrap();
        std::fs::rename(lab.path("rebuilt"), lab.path("real/engine")).unwrap();
        lab.refuses(&resume, 1, "programs");
        lab.write("real/engine_options.txt", "Knob 70");
        lab.refuses(&format!("{command} option.Knob=60"), 1, "sets Knob to 70, which overrides");
    }
}

#[test]
fn a_network_that_is_replaced_ends_the_match_and_the_page_follows_it_until_then() {
    let lab = Lab::new();
    lab.write("eval/nn.bin", "weights");
    let mut runner = lab.spawn(&format!("{MATCH} option.Delay=1 -sprt elo0=0 elo1=0.1 -play-on -out out"));
    wait_until(|| lab.read("out/report.html").contains(" left if it goes on"));
    let page = lab.read("out/report.html");
    assert!(page.contains("http-equiv=\"refresh\"") && page.contains("<figcaption>LLR"));
    lab.write("eval/nn.bin", "other weights");
    wait_until(|| runner.0.try_wait().unwrap().is_some());
    assert_eq!(runner.0.wait().unwrap().code(), Some(1));
    assert!(!lab.read("out/report.html").contains("refresh"));
}

#[test]
fn a_page_replaces_only_a_page() {
    let lab = Lab::new();
    lab.run(&format!("{MATCH} -rounds 1 -out m"), 0);
    lab.write("notes", "mine");
    lab.refuses("report m --html notes", 1, "it is not a match's page");
    lab.refuses("report m --html m/games.jsonl --force", 1, "keeps its own file there");
    assert_eq!(lab.json("report m --html m/report.html")["games"], 2);
}

#[cfg(unix)]
#[test]
fn a_game_in_which_the_runner_stood_still_is_played_again() {
    let lab = Lab::new();
    lab.write("opening", "startpos");
    let mut runner = lab.spawn("match @ @ -each st=2 option.Delay=1000 option.Script=resign env.LOG=log -openings file=opening -rounds 1 -out out");
    wait_until(|| lab.read("log").contains("go movetime"));
    for (signal, pause) in [(libc::SIGSTOP, 2500), (libc::SIGCONT, 0)] {
        // SAFETY: it takes no pointer, and the process is our child, not yet waited for.
        assert_eq!(unsafe { libc::kill(runner.0.id() as i32, signal) }, 0);
        std::thread::sleep(std::time::Duration::from_millis(pause));
    }
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(lab.games("out").iter().map(crate::common::ending).collect::<Vec<_>>(), ["white resignation"; 2]);
    assert!(lab.read("log").matches("go movetime").count() >= 3);
}

#[test]
fn a_folder_of_the_first_edition_is_resumed_with_its_own_options() {
    let (lab, command) = (Lab::new(), "match @ @ -each st=60 option.Script=resign env.LOG=log -out out");
    lab.run(&format!("{command} -rounds 1 --first-edition"), 0);
    assert_eq!(lab.json(&format!("{command} -rounds 2"))["games"], 4);
    assert!(!lab.read("log").contains("NetworkDelay") && !lab.read("out/match.json").contains("side_files"));
    lab.write("engine_options.txt", "Score 1");
    lab.refuses(command, 1, "engine_options.txt is newer than");
}

#[test]
fn the_forecast_of_an_even_test_is_near_the_known_worst_case() {
    use idaten_lab::stats::{Model, Sprt};
    let sprt = Sprt { elo0: -5.0, elo1: 5.0, alpha: 0.05, beta: 0.05, model: Model::Normalized };
    let games = 2.0 * sprt.pairs_left([250, 10, 480, 10, 250]).unwrap();
    assert!((10_000.0..11_000.0).contains(&games), "{games}");
    assert!(sprt.pairs_left([230, 10, 480, 10, 270]).unwrap() < games / 4.0);
}

#[test]
fn a_result_depends_on_the_book_and_a_folder_that_did_not_record_it_still_counts() {
    let lab = Lab::new();
    let command = "match @ @ -each env.ID=Idaten nodes=1 option.USI_OwnBook=true option.BookFile=new/my.db";
    lab.write("book/new/my.db", "moves");
    lab.run(&format!("{command} -rounds 1 -out old --second-edition"), 0);
    assert!(!lab.read("old/match.json").contains("books"));
    assert_eq!(lab.json(&format!("{command} -rounds 2 -out old"))["games"], 4);
    lab.run(&format!("{command} -rounds 1 -firstround 3 -out one"), 0);
    assert_eq!(lab.json("report old one")["games"], 6);
    assert_eq!(lab.json("collect one --out old")["games"], 6);

    lab.write("book/new/my.db", "other moves");
    lab.refuses(&format!("{command} -out one"), 1, "books.1 is");
    lab.refuses(&format!("{command} -out old"), 1, "my.db is newer than");
    lab.run(&format!("{command} -rounds 1 -firstround 4 -out two"), 0);
    lab.refuses("collect old one two --out all", 1, "books.1 is");
}

#[cfg(unix)]
#[test]
fn files_are_found_where_a_linked_engine_or_network_has_them() {
    use std::os::unix::fs::symlink;
    let lab = Lab::new();
    lab.write("real/eval/nn.bin", "weights");
    std::fs::copy(crate::common::scripted(), lab.path("real/engine")).unwrap();
    symlink("real/engine", lab.path("link")).unwrap();
    let command =
        "match -engine option.Knob=60 option.EvalDir=eval -engine name=b -each cmd=./link env.ID=Idaten nodes=1";
    lab.run(&format!("{command} -rounds 1 -out old --second-edition"), 0);
    assert_eq!(lab.json(&format!("{command} -rounds 2 -out old"))["games"], 4);
    lab.run(&format!("{command} -rounds 1 -out new"), 0);
    lab.write("real/eval/nn.bin", "other weights");
    lab.refuses(&format!("{command} -out new"), 1, "options.EvalDir is");
    lab.refuses(&format!("{command} -out old"), 1, "nn.bin is newer than");

    lab.write("nets/eval_options.txt", "Knob 70");
    symlink("../real/eval/nn.bin", lab.path("nets/nn.bin")).unwrap();
    let by_file = command.replace("option.EvalDir=eval", "option.EvalFile=nets/nn.bin");
    lab.refuses(&by_file, 1, "eval_options.txt sets Knob to 70");
    lab.write("real/engine_options.txt", "Knob 70");
    lab.refuses(command, 1, "engine_options.txt sets Knob to 70");
}

#[test]
fn a_network_that_is_replaced_ends_rescoring_and_a_speed_run() {
    let lab = Lab::new();
    std::fs::write(lab.path("a.shard"), include_bytes!("../data/games-v1.shard")).unwrap();
    let engine = format!("'cmd={}' option.Delay=20 nodes=1", crate::common::scripted().display());
    // No option names an installed network.
    for (kind, network) in [("named", "option.EvalDir=eval"), ("installed", "env.NETWORK=eval/nn.bin")] {
        let rescore = format!("data rescore a.shard -o {kind}.shard --concurrency 1");
        for (number, command) in [&rescore, "speed --rounds 100"].iter().enumerate() {
            lab.write("eval/nn.bin", "weights");
            let mut runner = lab.spawn(&format!("{command} --engine {engine} {network} env.LOG={kind}{number}"));
            wait_until(|| lab.read(&format!("{kind}{number}")).contains("go nodes"));
            lab.write("eval/nn.bin", "other weights");
            assert_eq!(runner.0.wait().unwrap().code(), Some(1), "{command} {network}");
        }
    }
    lab.refuses(&format!("data rescore a.shard -o c.shard --nodes 9 --engine {engine}"), 2, "its own limit");
}
