//! Evaluation, on every tier that this CPU runs.

mod calibration;
mod sfnn;
mod shapes;
mod yaneuraou;

use std::io::Cursor;
use std::sync::LazyLock;

use crate::board::Board;
use crate::common::network::SeededNetwork;
use crate::common::{position, random_games, rows, test_data};
use crate::eval::nnue::{Network, NetworkFile, NetworkState, ShapeHints};
use crate::eval::{Evaluation, Evaluator, material};
use crate::simd::Tier;
use crate::types::Random;

fn load(bytes: &[u8]) -> Network {
    Network::from_bytes(bytes).unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    Network::from_bytes(bytes).err().expect("it is refused").to_string()
}

/// With its progress weights, and with `shape` as the value of `EvalShape`.
fn open(network: &SeededNetwork, shape: &str) -> Result<Network, String> {
    let progress = (network.progress > 1).then(SeededNetwork::progress_file);
    let hints =
        ShapeHints { user: shape.parse().unwrap(), has_progress_file: progress.is_some(), ..Default::default() };
    let file = NetworkFile::new(Cursor::new(network.bytes()));
    let shaped = file.and_then(|file| Ok((file.identify(hints)?, file)));
    shaped.and_then(|(shape, file)| file.load(shape, progress.as_deref())).map_err(|error| error.to_string())
}

/// At FV_SCALE 1.
fn evaluation(network: Network) -> Evaluation {
    Evaluation::Network { network: network.into(), scale: 1 }
}

/// With kings all over the board, and hands of every kind.
fn boards() -> &'static [Board] {
    static BOARDS: LazyLock<Vec<Board>> =
        LazyLock::new(|| random_games(19, 42, 160).flat_map(|game| game.boards().to_vec()).step_by(3).collect());
    &BOARDS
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
    let evaluation = evaluation(load(&network.bytes()));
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
#[ignore = "needs IDATEN_TEST_DATA"]
fn a_real_network_gives_yaneuraous_values() {
    let folder = test_data("nnue");
    let kp = std::fs::read(folder.join("kp256/nn.bin")).unwrap();
    let evaluations = [&kp, &widened(&kp)].map(|bytes| Evaluation::Network { network: load(bytes).into(), scale: 16 });
    let expected = rows(&folder.join("expected.tsv"));
    assert_eq!(expected.len(), 400);
    for row in expected {
        for (evaluation, value) in evaluations.iter().zip(&row[1..]) {
            assert_value(evaluation, &row[0], value.parse().unwrap());
        }
    }
}

/// Wanders up and down a game tree, and asks for only most of the values, so that some plies are skipped.
fn assert_incremental(network: &Network, fresh: impl Fn(&Board) -> i32) {
    let mut evaluators: Vec<_> = Tier::supported().into_iter().map(|tier| (tier, NetworkState::new(network))).collect();
    let mut random = Random::new(9);
    for game in random_games(9, 12, 40) {
        let mut path = vec![*game.board()];
        evaluators.iter_mut().for_each(|(_, evaluator)| evaluator.reset(game.board()));
        for _ in 0..150 {
            let mut board = path[path.len() - 1];
            let mut moves = board.legal_moves().to_vec();
            if random.below(2) == 0 {
                moves.retain(|&mv| board.is_capture(mv) || board.moved_piece(mv).kind() == crate::PieceKind::King);
            }
            if let Some(mv) = random.choose(&moves).filter(|_| random.below(3) > 0) {
                let change = board.play(mv);
                evaluators.iter_mut().for_each(|(_, evaluator)| evaluator.push(change));
                path.push(board);
            } else if path.len() > 1 {
                evaluators.iter_mut().for_each(|(_, evaluator)| evaluator.pop());
                path.pop();
            }
            if random.below(3) > 0 {
                let board = &path[path.len() - 1];
                let expected = fresh(board);
                for (tier, evaluator) in &mut evaluators {
                    assert_eq!(
                        evaluator.output_on(*tier, network, board),
                        expected,
                        "{tier}, {}: {board:?}",
                        network.shape()
                    );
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
        SeededNetwork::kp(48, [4, 12]),
        SeededNetwork::named("halfkpvm_32x2_8_32"),
        SeededNetwork::named("halfkpe9_16x2_16_32"),
        SeededNetwork::named("ka2_384x2_16_32"),
        SeededNetwork::named("halfka1_32x2_8_32"),
        SeededNetwork::named("halfka2_32x2_8_32"),
        SeededNetwork::named("halfkahm1_32x2_8_32"),
        SeededNetwork::named("halfkahm2_32x2_8_32"),
    ] {
        assert_incremental(&load(&network.bytes()), |board| network.output(board));
    }
}

#[test]
fn incremental_material_equals_a_fresh_count() {
    for game in random_games(9, 12, 40) {
        let (mut board, mut evaluator) = (game.boards()[0], Evaluator::new(&Evaluation::Material));
        evaluator.reset(&board);
        for &mv in game.moves() {
            evaluator.push(board.play(mv));
            assert_eq!(evaluator.evaluate_on(Tier::Scalar, &board), material(&board));
        }
    }
    assert_value(&Evaluation::Material, "startpos", 0);
    assert_value(&Evaluation::Material, "startpos moves 7g7f 3c3d 8h2b+", -(1020 + 820));
}

#[test]
fn a_position_with_more_pieces_than_a_set_still_has_a_value() {
    let evaluation = evaluation(load(&SeededNetwork::half_kp(32, [8, 32]).bytes()));
    let crowded = "4k4/9/9/9/9/9/9/9/4K4 b 4R4B4G4S4N4L18P 1";
    assert_value(
        &evaluation,
        crowded,
        evaluation.value(Tier::Scalar, position(&crowded.replace("4R4B", "3R3B")).board()),
    );
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let network = SeededNetwork::kp(256, [32, 32]);
    let (good, unhashed) = (network.bytes(), network.with(|it| it.has_hashes = false).bytes());
    let with_word = |at: usize, word: u32| [&good[..at], &word.to_le_bytes(), &good[at + 4..]].concat();
    for (bytes, cause) in [
        (vec![], "only 0 bytes"),
        (b"version https://git-lfs".to_vec(), "not an nn.bin"),
        (with_word(0, 0x7AF3_2F21), "tatara's own format"),
        (unhashed[..good.len() - 1].to_vec(), "fit no network"),
        (with_word(8, u32::MAX), "its description cannot have"),
        (good[..500_000].to_vec(), "cut short or damaged: its header is that of K-P 256x2-32-32"),
        ([&good[..], &[0]].concat(), "cut short or damaged"),
        (with_word(4, 0x3C20_3B32), "is missing"),
    ] {
        assert!(refusal(&bytes).contains(cause), "{}", refusal(&bytes));
    }
    // Even where it is cut to the very size of a smaller network.
    let smaller = SeededNetwork::kp(128, [32, 32]).bytes().len();
    assert!([good, unhashed].iter().all(|bytes| refusal(&bytes[..smaller]).contains("cut short")));
}
