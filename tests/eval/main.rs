//! Evaluation, on every tier that this CPU runs.

#[path = "../common/mod.rs"]
mod common;
mod sfnn;

use std::sync::Arc;

use common::{network::SeededNetwork, position, random_games, rows, test_data};
use idaten::unstable::eval::{Evaluation, Evaluator, material, nnue::Network};
use idaten::unstable::{board::Board, simd::Tier, types::Random};

fn load(bytes: &[u8], scale: i32) -> Evaluation {
    Evaluation::Network { network: Arc::new(Network::from_bytes(bytes).unwrap()), scale }
}

#[track_caller]
fn assert_value(evaluation: &Evaluation, sfen: &str, expected: i32) {
    for tier in Tier::supported() {
        assert_eq!(evaluation.value(tier, position(sfen).board()), expected, "{tier}: {sfen}");
    }
}

#[test]
fn the_published_test_network_gives_yaneuraous_values() {
    let network = SeededNetwork::half_kp(256, [32, 32]);
    let evaluation = load(&network.bytes(), 1);
    for (sfen, expected) in [
        ("startpos", 25115),
        ("8k/4+R4/9/2+b6/9/9/9/9/1K7 b G2Pl 1", 11509),
        ("lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1", 29148),
        ("l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1", 11036),
    ] {
        assert_value(&evaluation, sfen, expected);
        assert_eq!(network.value(position(sfen).board()), expected, "the plain evaluator: {sfen}");
    }
}

/// The HalfKP form of a K-P 256x2-32-32 network that the expected values were made with: each row gets a 38th of the
/// own king's, and the enemy king is taken to be at home.
fn widened(kp: &[u8]) -> Vec<u8> {
    let start = 16 + u32::from_le_bytes(kp[8..12].try_into().unwrap()) as usize;
    let (transformer, layers) = kp[start..].split_at(2 * 256 * 1711);
    let values: Vec<i16> = transformer.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes)).collect();
    let row = |index: usize| &values[256 * (index + 1)..][..256];
    let mut wide: Vec<i16> = values.iter().zip(row(1629 + 36)).map(|(bias, king)| bias + king).collect();
    for king in 0..81 {
        let share: Vec<i16> = row(1548 + king).iter().map(|value| (value + 19).div_euclid(38)).collect();
        (0..1548).for_each(|piece| wide.extend(row(piece).iter().zip(&share).map(|(a, b)| a + b)));
    }
    [&kp[..start], bytemuck::cast_slice(&wide), layers].concat()
}

#[test]
fn a_real_network_gives_yaneuraous_values() {
    let Some(folder) = test_data("nnue") else { return };
    let kp = std::fs::read(folder.join("kp256/nn.bin")).unwrap();
    let (expected, evaluations) = (rows(&folder.join("expected.tsv")), [load(&kp, 16), load(&widened(&kp), 16)]);
    assert_eq!(expected.len(), 400);
    for row in expected {
        for (evaluation, value) in evaluations.iter().zip(&row[1..]) {
            assert_value(evaluation, &row[0], value.parse().unwrap());
        }
    }
}

/// Wanders up and down a game tree, and asks for only some of the values, as a search does.
fn assert_incremental(evaluation: &Evaluation, fresh: impl Fn(&Board) -> i32) {
    let mut evaluators: Vec<_> = Tier::supported().into_iter().map(|tier| (tier, Evaluator::new(evaluation))).collect();
    let mut random = Random::new(9);
    for game in random_games(9, 12, 40) {
        let mut path = vec![*game.board()];
        evaluators.iter_mut().for_each(|(_, evaluator)| evaluator.reset(game.board()));
        for _ in 0..150 {
            let mut board = path[path.len() - 1];
            let mut moves = board.legal_moves().to_vec();
            if random.below(2) == 0 {
                moves.retain(|&mv| board.is_capture(mv) || board.moved_piece(mv).kind() == idaten::PieceKind::King);
            }
            if let Some(mv) = random.choose(&moves).filter(|_| random.below(3) > 0) {
                let change = board.play(mv);
                evaluators.iter_mut().for_each(|(_, evaluator)| evaluator.push(change));
                path.push(board);
            } else if path.len() > 1 {
                evaluators.iter_mut().for_each(|(_, evaluator)| evaluator.pop());
                path.pop();
            }
            if random.below(3) == 0 {
                let board = &path[path.len() - 1];
                let expected = fresh(board);
                for (tier, evaluator) in &mut evaluators {
                    assert_eq!(evaluator.evaluate_on(*tier, board), expected, "{tier}, {evaluation}: {board:?}");
                }
            }
        }
    }
}

#[test]
fn incremental_values_equal_plain_ones_for_every_kind_of_shape() {
    for network in [
        SeededNetwork::half_kp(64, [32, 32]),
        SeededNetwork::half_kp(32, [8, 64]),
        SeededNetwork::kp(256, [32, 32]),
        SeededNetwork::kp(96, [48, 24]),
        SeededNetwork::kp(512, [8, 96]),
        SeededNetwork::kp(768, [16, 64]),
        SeededNetwork::kp(1024, [8, 32]),
    ] {
        assert_incremental(&load(&network.bytes(), 1), |board| network.value(board));
    }
}

#[test]
fn incremental_material_equals_a_fresh_count() {
    assert_incremental(&Evaluation::Material, material);
    assert_value(&Evaluation::Material, "startpos", 0);
    assert_value(&Evaluation::Material, "startpos moves 7g7f 3c3d 8h2b+", -(1020 + 820));
}

#[test]
fn a_position_with_more_pieces_than_a_set_still_has_a_value() {
    let evaluation = load(&SeededNetwork::half_kp(32, [8, 32]).bytes(), 1);
    let crowded = "4k4/9/9/9/9/9/9/9/4K4 b 4R4B4G4S4N4L18P 1";
    assert_value(
        &evaluation,
        crowded,
        evaluation.value(Tier::Scalar, position(&crowded.replace("4R4B", "3R3B")).board()),
    );
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let good = SeededNetwork::kp(256, [32, 32]).bytes();
    let with_hash = |hash: u32| [&good[..4], &hash.to_le_bytes(), &good[8..]].concat();
    let hashed = with_hash(0x3F57_15FF ^ 0x6333_7156);
    for (bytes, cause) in [
        (vec![], "only 0 bytes"),
        (b"version https://git-lfs".to_vec(), "not an nn.bin"),
        (good[..good.len() - 1].to_vec(), "fits no HalfKP or K-P network"),
        ([&good[..8], &[0xFF; 4], &good[12..]].concat(), "fits no HalfKP or K-P network"),
        (hashed[..500_000].to_vec(), "cut short or damaged: its header is that of K-P 256x2-32-32"),
        ([&hashed[..], &[0]].concat(), "cut short or damaged"),
        (with_hash(0x3C20_3B32), "compressed block at byte 54 is missing"),
    ] {
        let error = Network::from_bytes(&bytes).err().expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
