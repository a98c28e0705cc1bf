//! SFNN networks: their values, and telling their shapes.

use std::collections::HashSet;
use std::sync::Arc;

use idaten::unstable::eval::{Evaluation, nnue::Network};

use crate::common::{network::SeededNetwork, random_games};
use crate::{assert_incremental, load};

/// The network after a trip through files, with `shape` as the value of `EvalShape`.
fn open(network: SeededNetwork, shape: &str) -> Result<Network, String> {
    let folder = tempfile::tempdir().unwrap();
    network.install(folder.path());
    Network::load(&folder.path().join("nn.bin"), shape.parse().unwrap()).map_err(|error| error.to_string())
}

fn refusal(bytes: &[u8]) -> String {
    Network::from_bytes(bytes).err().expect("it is refused").to_string()
}

#[test]
fn incremental_values_equal_plain_ones_for_every_feature_set_and_size() {
    for network in [
        SeededNetwork::sfnn("halfka1", 32, [7, 32], 9),
        SeededNetwork::sfnn("halfka2", 64, [7, 64], 9),
        SeededNetwork::sfnn("halfkahm1", 32, [8, 32], 1),
        SeededNetwork::sfnn("halfkahm2", 128, [15, 32], 9),
        SeededNetwork::sfnn("halfkp", 32, [15, 64], 1),
        SeededNetwork::sfnn("ka2", 1024, [8, 64], 9),
        SeededNetwork::sfnn("ka2", 160, [31, 96], 1),
        SeededNetwork::sfnn("kp", 384, [24, 16], 9),
    ] {
        assert_incremental(&load(&network.bytes(), 1), |board| network.value(board));
    }
}

#[test]
fn progress_chooses_among_eight_stacks_or_nine() {
    let (eight, nine) = (SeededNetwork::sfnn("ka2", 256, [8, 64], 8), SeededNetwork::sfnn("ka2", 64, [15, 64], 9));
    for (network, shape) in [(eight, ""), (nine.by_progress(), "progress8")] {
        let evaluation = Evaluation::Network { network: Arc::new(open(network, shape).unwrap()), scale: 1 };
        assert_incremental(&evaluation, |board| network.value(board));
    }
    let boards = random_games(9, 12, 40).flat_map(|game| game.boards().to_vec());
    assert_eq!(boards.map(|board| eight.stack(&board)).collect::<HashSet<_>>().len(), 8);
    assert!(refusal(&eight.bytes()).contains("progress.bin"));
}

#[test]
fn a_shape_that_cannot_be_told_names_the_option_that_settles_it() {
    let shape_of = |network, shape| open(network, shape).map(|network| network.shape().to_string());
    for (network, hint, shape) in [
        (SeededNetwork::sfnn("ka2", 64, [7, 32], 9).by_progress(), "k3k3", "SFNN ka2 64-7-32 k3k3"),
        (SeededNetwork::sfnn("ka2", 64, [16, 32], 9), "SFNN_ka2_64_16_32_k3k3", "SFNN ka2 64-16-32 k3k3"),
    ] {
        let error = shape_of(network, "auto").unwrap_err();
        assert!(error.contains("EvalShape") && error.contains(shape), "{error}");
        assert_eq!([shape_of(network, hint), shape_of(network, shape)], [Ok(shape.to_owned()), Ok(shape.to_owned())]);
        assert!(shape_of(network, "halfka2").unwrap_err().contains("does not have the shape"));
    }
    assert_eq!(shape_of(SeededNetwork::kp(160, [40, 56]), "160x2-40-56").unwrap(), "K-P 160x2-40-56");
}

#[test]
fn a_description_breaks_a_tie_but_a_false_one_is_ignored() {
    let named = |network: SeededNetwork, name: &str| {
        let (bytes, description) = (network.bytes(), format!("Network={name}{{LayerStack=9}}"));
        let rest = &bytes[12 + usize::from(bytes[8])..];
        let bytes = [&bytes[..8], &(description.len() as u32).to_le_bytes(), description.as_bytes(), rest].concat();
        Network::from_bytes(&bytes).unwrap().shape().hidden
    };
    assert_eq!(named(SeededNetwork::sfnn("ka2", 64, [16, 32], 9), "SFNN_KA2_64_16_32_K3K3"), [16, 32]);
    assert_eq!(named(SeededNetwork::sfnn("ka2", 64, [8, 32], 9), "SFNN_KA2_64_7_32_K3K3"), [8, 32]);
    assert_eq!(named(SeededNetwork::sfnn("ka2", 64, [8, 64], 9), "SFNN-1536"), [8, 64]);
}

#[test]
fn a_damaged_or_unsupported_file_is_refused_with_its_cause() {
    let good = SeededNetwork::sfnn("ka2", 32, [7, 32], 9).bytes();
    for length in (12..good.len()).step_by(97).chain([good.len() - 1]) {
        assert!(refusal(&good[..length]).contains("cut short or damaged"), "{length}: {}", refusal(&good[..length]));
    }
    assert!(refusal(&[&good[..], &[0]].concat()).contains("not whole stacks"));
    assert!(refusal(&SeededNetwork::sfnn("ka2", 32, [7, 32], 4).bytes()).contains("4 stacks"));
}
