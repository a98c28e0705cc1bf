//! `idaten-lab train` and `generations`.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use idaten::unstable::{Tier, Weights};
use idaten::{Engine, Limits, Position};
use idaten_lab::data::Inputs;
use idaten_lab::monitor::{Event, Monitor};
use idaten_lab::report::loss_page;
use idaten_lab::stop::{Stop, Stopped};
use idaten_lab::train::{
    Architecture, Batch, Filter, Kind, Model, Precision, Recipe, Sample, Target, Training, Weighting,
};
use serde_json::Value;

use crate::common::Lab;
use crate::data::games;

const TARGET: Target =
    Target { result_weight: 0.2, td_lambda: 0.5, filter: Filter::Tactics, weighting: Weighting::Volatility };

fn lab_with_games() -> Lab {
    let lab = Lab::new();
    fs::write(lab.path("a.shard"), include_bytes!("../data/games-v1.shard")).unwrap();
    lab
}

#[test]
fn it_learns_what_holds_for_games_that_it_has_not_seen() {
    let lab = Lab::new();
    lab.run("datagen --games 600 --nodes 1 --out a.shard --eval-file <material>", 0);
    let trained = lab.json("train a.shard --out t --width 32 --epochs 3 --batch 256 --foresight 0");
    let first: Value = serde_json::from_str(lab.read("t/loss.jsonl").lines().next().unwrap()).unwrap();
    let [before, after] = [&first, &trained["loss"]].map(|loss| loss["validation"].as_f64().unwrap());
    assert!(after < before / 2.0, "from {before} to {after}");
    assert!(trained["mean_rounding"].as_f64().unwrap() < 45.0, "{trained}");
    assert_eq!([0, 1, 2].map(|layer| trained["units"][layer]["all"].clone()), [32, 30, 32]);
    assert!(lab.read("t/loss.html").contains("Held-out games"));

    let quiet: usize = games(&lab, "a.shard").iter().map(|game| TARGET.samples(game).count()).sum();
    for name in ["loose.shard", "loose.psv"] {
        lab.run(&format!("data shuffle a.shard -o {name}"), 0);
        let trained = lab.json(&format!("train {name} --out t-{name} --width 32"));
        let loss = &trained["loss"];
        assert!(loss["validation"].is_null() && loss["training"].is_f64(), "{loss}");
        assert_eq!(trained["positions"], quiet);
    }

    // The scale is the file's own, whatever the option says.
    let scores = ["1", "100"].map(|scale| {
        let mut engine = Engine::new();
        engine.set_option("USI_OwnBook", "false").unwrap();
        let file = lab.path("t/network.idn");
        for (name, value) in
            [("Threads", "1"), ("USI_Hash", "1"), ("FV_SCALE", scale), ("EvalFile", file.to_str().unwrap())]
        {
            engine.set_option(name, value).unwrap();
        }
        engine.go(&Position::startpos(), Limits::depth(2), |_| {}).unwrap().wait().progress.variations[0].score
    });
    assert_eq!(scores[0], scores[1]);
}

#[test]
fn a_seed_gives_one_network_on_any_threads_and_tier() {
    let lab = lab_with_games();
    let network = |out: &str, flags: &str| {
        lab.run(&format!("train a.shard --out {out} --width 64 --epochs 2 {flags}"), 0);
        lab.bytes(&format!("{out}/network.idn"))
    };
    assert!(network("a", "--concurrency 1") == network("b", "--concurrency 3"));
    assert!(network("a", "") != network("c", "--srand 2"));

    let model = Model::load(&lab.path("a/network.idn")).unwrap();
    let samples: Vec<Sample> = TARGET.samples(&games(&lab, "a.shard")[0]).map(|(_, sample)| sample).collect();
    let gradient = |tier| {
        let mut batch = Batch::new(tier, model.architecture, samples.len(), Precision::Quantised);
        batch.forward_backward(&model, &samples, 0x5555);
        (batch.gradient.columns.concat().iter().map(|lanes| lanes.0).collect::<Vec<_>>(), batch.gradient.dense)
    };
    assert!(Tier::supported().into_iter().all(|tier| gradient(tier) == gradient(Tier::Scalar)));
}

#[test]
fn an_interrupted_run_ends_as_a_whole_one_does_even_if_the_data_does_not_fit() {
    let lab = lab_with_games();
    for memory in [1 << 20, 50 * size_of::<Sample>() as u64] {
        let train = |out: &str, steps: u64| {
            let (stop, taken) = (Stop::default(), AtomicU64::new(0));
            let listener = |event| {
                if matches!(event, Event::Progress(_)) && taken.fetch_add(1, Relaxed) == steps {
                    stop.raise();
                }
            };
            let recipe = Recipe { epochs: 3, batch: 32, rate: 0.01, decay: 1.0, target: TARGET, seed: 1 };
            let start = Model::random(Architecture { kind: Kind::Kp, width: 32 }, 1);
            let (mut inputs, dir) = (Inputs::new(&[lab.path("a.shard")])?, lab.path(&format!("{out}{memory}")));
            let monitor = Monitor { stop: &stop, listener: &listener };
            let trained = Training { start, teachers: Vec::new(), recipe, threads: 1, memory }.run(
                &mut inputs,
                &dir,
                loss_page,
                monitor,
            )?;
            anyhow::Ok((fs::read(trained.file)?, taken.into_inner()))
        };
        let (whole, steps) = train("whole", u64::MAX).unwrap();
        assert!(train("parts", steps / 2).unwrap_err().is::<Stopped>());
        assert!(train("parts", u64::MAX).unwrap() == (whole, steps - steps / 2 - 1));
    }
}

#[test]
fn it_takes_other_programs_data_and_refuses_mistakes() {
    let lab = Lab::new();
    fs::write(lab.path("a.psv"), include_bytes!("../data/cshogi.psv")).unwrap();
    fs::write(lab.path("a.hcpe"), include_bytes!("../data/cshogi.hcpe")).unwrap();
    let command = "train --network kp --width 32 --epochs 1";
    lab.run(&format!("{command} a.psv --out psv"), 0);
    lab.run(&format!("{command} a.hcpe --out hcpe"), 0);
    assert!(lab.bytes("psv/nn.bin") == lab.bytes("hcpe/nn.bin"));

    lab.refuses(&format!("{command} a.psv --out psv --rate 0.5"), 1, "rate is 0.5, not");
    lab.write("psv/checkpoint", "IDATENC\x01 and no more");
    lab.refuses(&format!("{command} a.psv --out psv"), 1, "cut short");
    lab.refuses("train a.psv --out b --from psv/nn.bin --network halfkp", 2, "leave --network out");
    lab.refuses("train a.psv --out b --width 100", 2, "multiple of 32");
    lab.refuses("train a.psv --out b --rate NaN", 2, "from 0 to 1");
    lab.write("empty.psv", "");
    lab.refuses("train empty.psv --out b", 1, "no position");
}

#[test]
fn a_version_1_folder_and_its_checkpoint_are_resumed() {
    const DONE: u64 = 139;
    const FLOATS: u32 = 177_520;
    let lab = lab_with_games();
    lab.write("old/train.json", include_str!("../data/train-v1/train.json"));
    lab.write("old/loss.jsonl", include_str!("../data/train-v1/loss.jsonl"));

    // The smallest real checkpoint is too large to keep, so this is the finished run's header before a pattern.
    let mut checkpoint = [*b"IDATENC\x01", DONE.to_le_bytes()].concat();
    checkpoint.extend((0..FLOATS).flat_map(|at| ((at % 251) as f32 / 2500.0 - 0.04).to_le_bytes()));
    checkpoint.extend(crc32fast::hash(&checkpoint[8..]).to_le_bytes());
    fs::write(lab.path("old/checkpoint"), checkpoint).unwrap();

    lab.refuses("train a.shard --out old --network kp --width 32", 0, &format!("resuming after {DONE} positions"));
    assert_eq!(crc32fast::hash(&lab.bytes("old/nn.bin")), 0x47EF_3DD2);
}

#[test]
fn generations_run_end_to_end_and_go_on_from_a_clone() {
    let lab = Lab::new();
    let git = |line: &str| {
        let output = Command::new("git").current_dir(lab.path("")).args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    git("init first");
    for setting in ["user.name test", "user.email test@example.invalid", "commit.gpgsign false"] {
        git(&format!("-C first config {setting}"));
    }
    lab.write("first/notes.txt", "not the run's");
    git("-C first add notes.txt");

    let command = "generations --games 320 --nodes 30 --rounds 12 --epochs 1";
    let first = &lab.json(&format!("{command} --out first/run --width 32 --last 1 --commit"))[0];
    let pairs: [u64; 5] = serde_json::from_value(first["pairs"].clone()).unwrap();
    let has_won = (0..5).map(|points| points as u64 * pairs[points]).sum::<u64>() > 2 * 3;
    assert!(first["games"] == 20 && pairs.iter().sum::<u64>() == 3 && first["accepted"] == has_won, "{first}");
    assert_eq!(lab.path("first/run/network.idn").exists(), has_won);
    assert!(git("-C first log --format=%s").ends_with(" network generation 1\n"));

    // So few games seldom beat material. Suppose that they did, and that a kill came just after that was logged.
    let log = "first/run/generations.jsonl";
    lab.write(log, &lab.read(log).replace("\"accepted\":false", "\"accepted\":true"));
    lab.run(&format!("{command} --out first/run --max-hours 0 --commit"), 0);
    assert!(lab.bytes("first/run/network.idn") == lab.bytes("first/run/work/training/network.idn"));
    assert_eq!(git("-C first log -1 --format=%s"), "Accept network generation 1\n");
    assert_eq!(git("-C first status --porcelain"), "A  notes.txt\n");

    git("clone first second");
    lab.write(
        "second/run/work/002-00000000.idn",
        "from an attempt with other flags, which generation 4 must not start from",
    );
    let history = lab.json(&format!("{command} --out second/run --width 64 --last 2 --test-nodes 50"));
    assert_eq!([&history[0]["test_nodes"], &history[1]["test_nodes"]], [10, 50]);
    assert_eq!(history[1]["architecture"]["width"], 64);
    assert_eq!([&history[0]["afresh"], &history[1]["afresh"]], [true, false]);

    // Suppose that the wider network won, and that a narrower one from random weights then lost.
    let (log, mut entries) = ("second/run/generations.jsonl", [0, 1, 0].map(|index| history[index].clone()));
    (entries[1]["accepted"], entries[2]["accepted"], entries[2]["number"]) = (true.into(), false.into(), 3.into());
    lab.write(log, &entries.map(|entry| format!("{entry}\n")).concat());
    let fourth = &lab.json(&format!("{command} --out second/run --last 4"))[3];
    assert_eq!(fourth["architecture"]["width"], 64);
    assert!(lab.path(&format!("second/run/work/004-{}.idn", &fourth["network"].as_str().unwrap()[7..15])).exists());

    let average = format!("second/run/work/004-{}.average.idn", &fourth["network"].as_str().unwrap()[7..15]);
    assert!(lab.bytes(&average) == lab.bytes("second/run/work/training/network.idn"));

    // A network that the user put there is kept, though the accepted one could be restored.
    lab.write("first/run/network.idn", "something else");
    lab.refuses(&format!("{command} --out first/run"), 1, "is not the network of any generation");
    assert_eq!(lab.read("first/run/network.idn"), "something else");

    lab.write("second/run/work/training/network.idn", "");
    std::fs::remove_file(lab.path("second/run/network.idn")).unwrap();
    lab.refuses(&format!("{command} --out second/run"), 1, "is not the network of generation");
}

#[test]
fn joined_networks_learn_their_mean_and_not_the_scores() {
    let lab = lab_with_games();
    lab.run("train a.shard --out a --width 32 --batch 16", 0);
    lab.run("train a.shard --out b --width 64 --batch 16 --srand 2", 0);
    let command = "train a.shard --out both --from a/network.idn --batch 16 --epochs 30 --rate 0.001 --join";
    lab.run(&format!("{command} b/network.idn"), 0);

    let samples = Vec::from_iter(games(&lab, "a.shard").iter().flat_map(|game| TARGET.samples(game)).map(|it| it.1));
    let [a, b, both] = ["a", "b", "both"].map(|name| {
        let model = Model::load(&lab.path(&format!("{name}/network.idn"))).unwrap();
        Batch::new(Tier::Scalar, model.architecture, samples.len(), Precision::Quantised).values(&model, &samples)
    });
    let distance = |values: &[f32]| (0..a.len()).map(|at| (values[at] - (a[at] + b[at]) / 2.0).abs()).sum::<f32>();
    assert!(distance(&both) < distance(&a) / 3.0, "{} {}", distance(&both), distance(&a));

    lab.refuses(&format!("{command} b/network.idn --foresight 0.5"), 2, "cannot be used with");
    lab.run("train a.shard --out widest --width 1024", 0);
    lab.refuses(&format!("{command} widest/network.idn"), 1, "up to 1024");
}

#[test]
fn related_networks_are_averaged_and_others_refused() {
    let lab = lab_with_games();
    lab.run("train a.shard --out a --width 32 --batch 16", 0);
    lab.run("train a.shard --out b --from a/network.idn --batch 16 --rate 0.002", 0);
    let command = "average a/network.idn a/network.idn b/network.idn -o";
    lab.run(&format!("{command} mean.idn"), 0);
    let [a, b, mean] = ["a/network.idn", "b/network.idn", "mean.idn"]
        .map(|name| Weights::from_bytes(&lab.bytes(name)).unwrap().factors);
    let thirds = Vec::from_iter(a.iter().zip(&b).map(|(&a, &b)| (2.0 * f64::from(a) + f64::from(b)) / 3.0));
    assert!(a != b && mean == Vec::from_iter(thirds.iter().map(|value| value.round() as i16)));

    lab.run(&format!("{command} mean.idn"), 0);
    lab.refuses("average a/network.idn -o mean.idn", 1, "--force");
    lab.refuses(&format!("{command} b/network.idn"), 1, "--force");
    lab.run("average a/network.idn -o mean.idn --force", 0);
    assert!(lab.bytes("mean.idn") == lab.bytes("a/network.idn"));

    lab.run("train a.shard --out stranger --width 32 --batch 16 --srand 2", 0);
    lab.refuses("average a/network.idn stranger/network.idn -o no.idn", 1, "share no recent ancestor");
    lab.run("train a.shard --out wide --from a/network.idn --width 64", 0);
    lab.refuses("average a/network.idn wide/network.idn -o no.idn", 1, "but a/network.idn is");
    assert!(!lab.path("no.idn").exists());
}

#[test]
fn a_run_takes_in_another_network_once() {
    let lab = lab_with_games();
    lab.run("train a.shard --out a --width 64", 0);
    let command = "generations --out run --games 32 --nodes 1 --rounds 1 --rate 0 --decay 0 --from";
    let history = lab.json(&format!("{command} a/network.idn --last 2"));
    assert!(history[0]["from"] == history[0]["network"] && history[1]["from"].is_null(), "{history}");
    assert!(lab.bytes("run/network.idn") == lab.bytes("a/network.idn"));
    // It is the first generation's opponent, and a network always splits a pair with itself.
    assert_eq!(history[0]["pairs"], serde_json::json!([0, 0, 1, 0, 0]));
    let given = &history[0]["from"].as_str().unwrap()[7..15];
    lab.run(
        &format!("datagen --out a-plays.shard --eval-file a/network.idn --games 2 --nodes 1 --srand {}", (1 << 20) + 1),
        0,
    );
    let [expected, played] = ["a-plays.shard", &format!("run/work/001-1-{given}.shard")].map(|name| games(&lab, name));
    assert!(played.len() == 2 && played.iter().all(|game| expected.contains(game)));

    // An earlier generation's network takes the run back.
    let later = "generations --out run --games 32 --nodes 1 --rounds 1 --rate 0.01 --last";
    lab.run(&format!("{later} 3"), 0);
    fs::copy(lab.path("run/network.idn"), lab.path("third.idn")).unwrap();
    lab.run(&format!("{later} 4"), 0);
    assert!(lab.bytes("run/network.idn") != lab.bytes("third.idn"));
    lab.run(&format!("{command} third.idn --last 5"), 0);
    assert!(lab.bytes("run/network.idn") == lab.bytes("third.idn"));
    lab.refuses("generations --out run --from third.idn", 2, "--rate");

    lab.run("train a.shard --out kp --network kp --width 32", 0);
    lab.refuses(&format!("{command} kp/nn.bin"), 1, "not in Idaten's own format");
}

#[test]
fn a_lower_win_score_ends_the_same_games_sooner() {
    let lab = Lab::new();
    let [usual, early] = [("usual", 3000), ("early", 600)].map(|(out, score)| {
        let flags = "--games 320 --nodes 1 --rounds 1 --width 32 --last 1 --concurrency 1";
        let history = lab.json(&format!("generations --out {out} --win-score {score} {flags}"));
        assert_eq!(history[0]["win_score"].as_i64().unwrap_or(3000), score);
        games(&lab, &format!("{out}/work/001-1.shard"))
    });
    assert!(usual.len() == 20 && usual.iter().zip(&early).all(|(usual, early)| usual.moves.starts_with(&early.moves)));
    let shortened = Vec::from_iter(early.iter().filter(|game| !usual.contains(game)));
    assert!(!shortened.is_empty());
    assert!(shortened.iter().all(|game| game.moves.iter().rev().take(6).all(|it| it.score.abs() >= 600)));
}

#[test]
fn a_run_of_version_1_that_has_stalled_is_not_continued() {
    let lab = Lab::new();
    lab.write("run/run.json", include_str!("../data/generations-v1/run.json"));
    lab.write("run/generations.jsonl", include_str!("../data/generations-v1/generations.jsonl"));
    lab.refuses("generations --out run --min-hours 0", 0, "two generations in a row have not gained");
    lab.refuses("generations --out run --srand 2", 1, "seed is 2, not 1");
}

#[test]
fn printing_the_history_needs_no_settings_and_writes_nothing() {
    let lab = Lab::new();
    lab.write("run/run.json", r#"{"version": 1, "seed": 5}"#);
    lab.write("run/generations.jsonl", include_str!("../data/generations-v1/generations.jsonl"));
    assert_eq!(lab.json("generations --out run --last 0")[1]["positions"], 58);
    assert_eq!(lab.path("run").read_dir().unwrap().count(), 2);
    lab.refuses("generations --out typo --last 0", 1, "cannot read");
    assert!(!lab.path("typo").exists());
}

#[test]
fn other_data_of_the_same_size_is_not_resumed() {
    let (lab, data) = (Lab::new(), include_bytes!("../data/cshogi.psv"));
    let command = "train a.psv --out t --width 32 --batch 16";
    let write =
        |half: usize| fs::write(lab.path("a.psv"), data.chunks(data.len() / 80 * 40).nth(half).unwrap()).unwrap();
    write(0);
    lab.run(command, 0);
    write(1);
    lab.refuses(command, 1, "data.1 is \"sha256:");

    let mut header: Value = serde_json::from_str(&lab.read("t/train.json")).unwrap();
    header.as_object_mut().unwrap().remove("data");
    lab.write("t/train.json", &header.to_string());
    lab.refuses(command, 1, "trained on other data");
    write(0);
    lab.run(command, 0);
}

#[test]
fn another_network_in_a_finished_folder_is_kept() {
    let (lab, command) = (lab_with_games(), "train a.shard --out t --width 32 --batch 16");
    lab.run(command, 0);
    lab.run(command, 0);
    lab.write("t/network.idn", "mine");
    lab.refuses(command, 1, "holds another network");
    assert_eq!(lab.read("t/network.idn"), "mine");
}

#[test]
fn training_starts_from_an_nn_bin_with_its_very_weights() {
    let lab = lab_with_games();
    for kind in ["kp", "halfkp"] {
        lab.run(&format!("train a.shard --out {kind} --network {kind} --width 32 --rate 0.05 --batch 16"), 0);
        lab.run(&format!("train a.shard --out same-{kind} --from {kind}/nn.bin --rate 0 --decay 0"), 0);
        assert!(lab.bytes(&format!("{kind}/nn.bin")) == lab.bytes(&format!("same-{kind}/nn.bin")));
    }
}
