//! `idaten-lab tune`

use crate::common::Lab;

#[test]
fn it_finds_the_best_value_and_resumes_to_the_same_one() {
    let lab = Lab::new();
    lab.write("list", "Knob, int, 30, 0, 100, 8, 0.008\n");
    let command =
        "tune @ nodes=1 env.GATE=gate option.Fault=ready-hang option.FaultGame=101 -parameters list -rounds 2000";
    let (whole, _) = lab.run(&format!("{command} -out whole"), 0);
    let value: i32 = whole.trim().strip_prefix("Knob, ").unwrap().parse().unwrap();
    assert!((value - 70).abs() <= 4, "{value}");
    assert!(lab.read("whole/tune.html").contains(&format!("Knob: 30 to {value}")));

    lab.write("gate", "");
    let runner = lab.spawn(&format!("{command} -out out"));
    lab.wait_for_lines("out/rounds.jsonl", 50);
    drop(runner);
    std::fs::remove_file(lab.path("gate")).unwrap();
    lab.refuses(&format!("{command} -out out"), 0, "resuming after 50 rounds");
    assert_eq!(lab.read("out/rounds.jsonl"), lab.read("whole/rounds.jsonl"));

    lab.write("list", "Knob, int, 31, 0, 100, 8, 0.008\n");
    lab.refuses(&format!("{command} -out out"), 1, "parameters.Knob.start is 31.0, not 30.0");
}

#[test]
fn a_version_1_folder_is_resumed() {
    let (lab, command) = (Lab::new(), "tune @ nodes=1 -parameters list -rounds 12");
    let (header, rounds) = (include_str!("../data/tune-v1/tune.json"), include_str!("../data/tune-v1/rounds.jsonl"));
    lab.write("list", "Knob, int, 30, 0, 100, 8, 0.008\n");

    // The scripted engine's hash differs from build to build.
    lab.run(&format!("{command} -out new"), 0);
    let [old, new] = [header, &lab.read("new/tune.json")]
        .map(|text| serde_json::from_str::<serde_json::Value>(text).unwrap()["engine"]["binary"].to_string());
    lab.write("old/tune.json", &header.replace(&old, &new));
    lab.write("old/rounds.jsonl", rounds);

    let (values, notes) = lab.run(&format!("{command} -out old"), 0);
    assert!(values.trim() == "Knob, 31" && notes.contains("resuming after 11 rounds"), "{values}{notes}");
    let resumed = lab.read("old/rounds.jsonl");
    assert!(resumed.starts_with(rounds) && resumed.lines().count() == 12, "{resumed}");
}

#[test]
fn a_list_that_does_not_fit_the_engine_is_refused() {
    let lab = Lab::new();
    for (list, cause) in [
        ("Dial, int, 1, 0, 9, 1, 0.1", "has no option Dial"),
        ("Knob, int, 1, 0, 200, 1, 0.1", "from 0 to 100"),
        ("Knob, float, 1, 0, 100, 1, 0.1", "not a whole number"),
        ("Knob, int, 1, 0, 9, 1, 0.1\nknob, int, 1, 0, 9, 1, 0.1", "list, line 2: \"knob\" is listed twice"),
    ] {
        lab.write("list", list);
        lab.refuses("tune @ nodes=1 -parameters list -rounds 5 -out out", 1, cause);
    }
}
