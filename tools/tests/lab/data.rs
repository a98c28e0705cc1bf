//! `idaten-lab data`, and the formats behind it.
//!
//! cshogi 1.1.0 wrote `cshogi.psv` and `cshogi.hcpe`: the same six random games, with handicaps and every promotion.

use std::fs;

use idaten::unstable::Random;
use idaten_lab::data::{Game, Reader, RecordFormat, shard};

use crate::common::Lab;

const PSV: &[u8] = include_bytes!("../data/cshogi.psv");
const HCPE: &[u8] = include_bytes!("../data/cshogi.hcpe");
const SHARD: &[u8] = include_bytes!("../data/games-v1.shard");

fn lab_with_samples() -> Lab {
    let lab = Lab::new();
    for (name, bytes) in [("a.psv", PSV), ("a.hcpe", HCPE), ("a.shard", SHARD)] {
        fs::write(lab.path(name), bytes).unwrap();
    }
    lab
}

pub fn games(lab: &Lab, name: &str) -> Vec<Game> {
    let mut reader = Reader::open(&lab.path(name)).unwrap();
    std::iter::from_fn(|| reader.next_game().unwrap()).collect()
}

#[test]
fn conversions_are_byte_for_byte_as_cshogi_writes() {
    let lab = lab_with_samples();
    let converted = |from: &str, to: &str| {
        lab.run(&format!("data convert {from} -o {to}"), 0);
        lab.bytes(to)
    };
    assert_eq!(converted("a.psv", "b.hcpe"), HCPE);
    assert_eq!(converted("a.psv", "b.shard").len(), 6 * 58 + PSV.len() / 10);
    assert_eq!(converted("b.shard", "c.BIN"), PSV);
    let mut without_plies = PSV.to_vec();
    without_plies.chunks_mut(40).for_each(|record| record[36..38].fill(0));
    assert_eq!(converted("a.hcpe", "d.psv"), without_plies);
}

#[test]
fn a_shard_of_version_1_is_read_and_written_the_same() {
    let lab = lab_with_samples();
    let figures = lab.json("data stats a.shard");
    assert_eq!([&figures["games"], &figures["positions"]], [3, (SHARD.len() - 3 * 58) / 4]);
    lab.run("data merge a.shard -o b.shard", 0);
    assert_eq!(lab.bytes("b.shard"), SHARD);
}

#[test]
fn a_game_or_a_file_that_comes_twice_counts_once() {
    let lab = lab_with_samples();
    fs::write(lab.path("b.shard"), SHARD).unwrap();
    assert_eq!(lab.json("data stats . a.psv")["games"], 6 + 6 + 3);
    assert!(lab.run("data merge a.shard b.shard -o c.shard", 0).1.contains("left out 3 games"));
    assert_eq!(lab.bytes("c.shard"), SHARD);
    for name in ["r/a.csa", "r/copy.csa"] {
        lab.write(name, "PI\n+\n+7776FU\n'** 100\n-3334FU\n'** 90\n%TORYO\n");
    }
    lab.run("data merge r -o r.shard", 0);
    assert_eq!(lab.json("data stats r r.shard")["games"], 1);
    // A CSA client's record has one side's scores.
    for name in ["ours/a.csa", "ours/copy.csa"] {
        lab.write(name, "PI\n+\n+7776FU\n'** 100\n-3334FU\n+2726FU\n'** 90\n%TORYO\n");
    }
    assert!(lab.run("data merge ours -o ours.psv", 0).1.contains("left out 1 games that had come before"));
    assert_eq!(lab.json("data stats ours.psv")["positions"], 2);
    lab.run("data merge ours -o ours.shard", 0);
    let both = lab.json("data stats ours.shard ours");
    assert_eq!([&both["games"], &both["positions"]], [1, 2]);

    // A match's CSA copies count their moves from 1.
    lab.write("late.txt", "sfen lnsgkgsnl/1r5b1/pppppp1pp/6p2/9/2P6/PP1PPPPPP/1B5R1/LNSGKGSNL b - 3");
    lab.run("match @ @ -each nodes=1 -rounds 1 -maxmoves 30 -openings file=late.txt -out late", 0);
    let [alone, twice] = [("a", "late"), ("b", "late late/csa")]
        .map(|(name, inputs)| lab.run(&format!("data rescore {inputs} -o late-{name}.shard --nodes 5"), 0).0);
    assert_eq!(alone, twice);
}

#[test]
fn data_in_a_folder_does_not_hide_its_games() {
    let lab = lab_with_samples();
    lab.write("starts.sfen", "startpos");
    lab.run("data stats .", 0);
    lab.write("game.csa", "PI\n+\n+7776FU\n'** 100\n%TORYO\n");
    lab.refuses("data stats .", 1, "game.csa are of different kinds");
}

#[test]
fn damage_to_any_byte_of_a_shard_costs_only_its_game() {
    let lab = lab_with_samples();
    let whole = games(&lab, "a.shard");
    let mut bytes = Vec::new();
    shard::write(&whole[0], &mut bytes);
    let start = bytes.len();
    shard::write(&whole[1], &mut bytes);
    for at in start..bytes.len() {
        let (mut flipped, mut shortened) = (SHARD.to_vec(), SHARD.to_vec());
        flipped[at] ^= 1 << (at % 8);
        shortened.remove(at);
        for damaged in [flipped, shortened] {
            fs::write(lab.path("b.shard"), damaged).unwrap();
            assert_eq!(games(&lab, "b.shard"), [whole[0].clone(), whole[2].clone()], "byte {at}");
        }
    }
    let (_, warnings) = lab.run("data stats b.shard", 0);
    assert!(warnings.contains(&format!("b.shard, offset {start}: the checksum is wrong")), "{warnings}");
}

#[test]
fn bad_records_are_named_and_the_rest_are_kept() {
    let lab = Lab::new();
    let mut bytes = PSV[..407].to_vec();
    bytes[80..160].fill(0);
    bytes[238] = 7;
    fs::write(lab.path("a.psv"), bytes).unwrap();
    let (_, warnings) = lab.run("data merge a.psv -o b.psv", 0);
    for place in ["80: the position lacks a king; 80 bytes", "200: the result is 7", "400: the record is cut short"] {
        assert!(warnings.contains(&format!("a.psv, offset {place}")), "{warnings}");
    }
    assert_eq!(lab.bytes("b.psv"), [&PSV[..80], &PSV[160..200], &PSV[240..400]].concat());
}

#[test]
fn whatever_reads_as_a_record_can_be_written_again() {
    let (mut random, mut readable) = (Random::new(1), 0);
    for (record_format, file) in [(RecordFormat::Psv, PSV), (RecordFormat::Hcpe, HCPE)] {
        for record in file.chunks(record_format.record_size()).cycle().take(30_000) {
            let (mut bytes, mut written) = (record.to_vec(), Vec::new());
            bytes[random.below(record.len())] = random.next_u64() as u8;
            if let Ok(record) = record_format.read(&bytes) {
                record_format.write(&record, &mut written);
                assert_eq!(record_format.read(&written).unwrap(), record);
                readable += 1;
            }
        }
    }
    assert!((1000..59_000).contains(&readable), "{readable}");
}

#[test]
fn shuffling_and_removing_duplicates_work_on_more_than_fits_in_memory() {
    let lab = Lab::new();
    let many = PSV.repeat(200);
    fs::write(lab.path("many.psv"), &many).unwrap();
    for (name, seed) in [("a.psv", 1), ("b.psv", 1), ("c.psv", 2)] {
        lab.run(&format!("data shuffle many.psv -o {name} --memory 1 --srand {seed}"), 0);
    }
    let sorted = |bytes: &[u8]| {
        let mut records = bytes.as_chunks::<40>().0.to_vec();
        records.sort();
        records
    };
    assert!(sorted(&lab.bytes("a.psv")) == sorted(&many));
    assert!(lab.bytes("a.psv") == lab.bytes("b.psv") && lab.bytes("a.psv") != lab.bytes("c.psv"));

    lab.run("data dedup many.psv a.psv -o d.psv --memory 1", 0);
    assert_eq!(lab.bytes("d.psv"), PSV);
    // A game goes on after a position that is left out.
    fs::write(lab.path("one.psv"), &PSV[400..440]).unwrap();
    lab.run("data dedup one.psv d.psv -o e.shard", 0);
    lab.run("data convert e.shard -o e.psv", 0);
    assert_eq!(lab.bytes("e.psv"), [&PSV[400..440], &PSV[..400], &PSV[440..]].concat());
    assert_eq!(fs::read_dir(lab.path("")).unwrap().count(), 8, "temporary files were left");
}

#[test]
fn mistakes_are_refused_and_nothing_is_lost() {
    let lab = lab_with_samples();
    lab.write("notes.psv", &"These are not positions.\n".repeat(100));
    lab.refuses("data merge a.psv notes.psv -o b.psv", 1, "notes.psv has no good record");
    assert!(!lab.path("b.psv").exists());
    lab.refuses("data shuffle a.psv -o a.hcpe", 1, "a.hcpe exists already");
    lab.refuses("data merge a.psv -o a.psv", 1, "it is a file being read");
    let claim = idaten::unstable::WriteLock::new(&lab.path("b.psv")).unwrap();
    lab.refuses("data merge a.psv -o b.psv", 1, "in use by another run");
    drop(claim);
    lab.run("data shuffle a.psv -o a.hcpe --force", 0);
    lab.refuses("data merge a.psv -o b.txt", 1, "must end in .shard");
    lab.refuses("data stats nowhere.psv", 1, "cannot read nowhere.psv");
    lab.write("later.shard", &format!("IDS\x02{:60}", ""));
    lab.refuses("data stats later.shard", 1, "version 2");
}

#[test]
fn what_a_killed_shuffle_leaves_goes_with_the_next_command() {
    let lab = Lab::new();
    fs::write(lab.path("big.psv"), PSV.repeat(2000)).unwrap();
    lab.write("small.psv", "");
    let (shuffle, count) =
        (lab.spawn("data shuffle big.psv -o out.psv --memory 1"), || fs::read_dir(lab.path("")).unwrap().count());
    crate::common::wait_until(|| count() > 3);
    drop(shuffle);
    fs::write(lab.path("small.psv"), PSV).unwrap();
    lab.run("data merge small.psv -o other.psv", 0);
    assert_eq!(count(), 3);
}

#[test]
fn a_folder_gets_a_copy_of_its_own_positions_only_by_force() {
    let lab = lab_with_samples();
    let before = lab.json("data stats .");
    for command in ["merge", "shuffle", "dedup"] {
        lab.refuses(&format!("data {command} . -o all.psv"), 1, "would then hold these positions twice");
    }
    fs::create_dir(lab.path("below")).unwrap();
    lab.refuses("data merge . -o below/../all.psv", 1, "twice");
    lab.run("data merge . -o below/all.psv", 0);
    assert_eq!(lab.json("data stats ."), before);

    let forced = "data merge . -o all.psv --force";
    assert_eq!(lab.run(forced, 0).0, lab.run(forced, 0).0);
    lab.refuses("data merge a.hcpe -o all.psv", 1, "exists already");
    lab.refuses("data merge . -o a.psv --force", 1, "in a folder being read");
    assert_eq!(lab.bytes("a.psv"), PSV);
}

#[test]
fn every_pass_reads_the_same_bytes_or_fails() {
    use idaten_lab::data::{Inputs, Output, remove_duplicates};
    use idaten_lab::monitor::{Event, Monitor};

    // Between its passes, the first file becomes `later`.
    let dedup = |later: &[u8]| {
        let (lab, stop) = (Lab::new(), Default::default());
        fs::write(lab.path("1.psv"), &PSV[..400]).unwrap();
        fs::write(lab.path("2.psv"), PSV).unwrap();
        let listener = |event| {
            if let Event::Stage { unit: "parts", .. } = event {
                fs::write(lab.path("1.psv"), later).unwrap();
            }
        };
        let mut inputs = Inputs::new(&[lab.path("")])?;
        let mut output = Output::new(&lab.path("out.psv"), &inputs, false)?;
        remove_duplicates(&mut inputs, &mut output, 1 << 20, Monitor { stop: &stop, listener: &listener })?;
        output.finish().map(|_| lab.bytes("out.psv"))
    };
    assert!(dedup(&PSV[..800]).unwrap() == PSV);
    for other in [&PSV[..200], &PSV[400..800]] {
        assert!(dedup(other).unwrap_err().to_string().contains("1.psv has changed"));
    }
}
