//! The plain evaluator, which the other tests hold the engine to, against values that YaneuraOu gave.

use crate::common::network::SeededNetwork;
use crate::common::position;

/// It reads only embedded progress weights, and NAGISA only a file of them.
fn network(name: &str) -> SeededNetwork {
    SeededNetwork::named(name).with(|it| it.embeds_progress = it.progress > 1 && it.stacks() != 9)
}

#[test]
fn seeded_networks_of_every_kind_give_yaneuraous_values() {
    // Each line has a shape and the CRC-32 of its values at FV_SCALE 4, each followed by a newline.
    let lines = Vec::from_iter(include_str!("yaneuraou.tsv").lines().map(|line| line.split_once('\t').unwrap()));
    assert!(lines.len() >= 20);
    // From seeded random games.
    let boards = Vec::from_iter(include_str!("yaneuraou.sfen").lines().map(|sfen| *position(sfen).board()));
    for (name, checksum) in lines {
        let network = network(name);
        let value = |board| (network.output(board) / 4).clamp(-31_753, 31_753);
        let values: String = boards.iter().map(|board| format!("{}\n", value(board))).collect();
        assert_eq!(format!("{:08x}", crc32fast::hash(values.as_bytes())), checksum, "{name}");
    }
}
