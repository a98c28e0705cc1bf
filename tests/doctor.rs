//! `idaten doctor`. What it makes of each measurement is tested beside the code.

mod common;

use std::process::Command;

use serde_json::Value;

/// The exit status and standard output. The margin is one that even a loaded machine keeps.
fn doctor(options: &[&str], flags: &[&str]) -> (i32, String) {
    let usual = ["Threads=1", "USI_Hash=16", "NetworkDelay2=10000"];
    let options = usual.iter().chain(options).flat_map(|option| ["--option", option]);
    let output = Command::new(env!("CARGO_BIN_EXE_idaten")).arg("doctor").args(options).args(flags).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn problems(options: &[&str]) -> (i32, Vec<String>) {
    let (status, out) = doctor(options, &["--json"]);
    let report: Value = serde_json::from_str(&out).unwrap();
    let problems = report["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] == "problem");
    (status, problems.map(|finding| finding["topic"].as_str().unwrap().to_owned()).collect())
}

#[test]
fn it_names_what_would_lose_games_and_what_to_change() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let (status, out) = doctor(&[&format!("Threads={}", cores + 1), "BookFile=missing.db", "MultiPV=2"], &[]);
    assert_eq!(status, 1);
    for part in
        ["PROBLEM  threads", &format!("Set Threads to {cores}"), "PROBLEM  book", "missing.db", "Set MultiPV to 1"]
    {
        assert!(out.contains(part), "{part} is not in {out}");
    }
}

#[test]
fn a_network_that_cannot_be_loaded_is_a_problem() {
    assert_eq!(problems(&["EvalDir=missing"]), (1, vec!["network".into()]));
}

#[test]
fn a_real_network_passes_at_its_own_scale_only() {
    let Some(folder) = common::test_data("nnue/kp256") else { return };
    let folder = format!("EvalDir={}", folder.display());
    assert_eq!(problems(&[&folder, "FV_SCALE=16"]), (0, vec![]));
    assert_eq!(problems(&[&folder, "FV_SCALE=2"]), (1, vec!["network".into()]));
}
