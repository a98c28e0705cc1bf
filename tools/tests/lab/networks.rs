//! The trainer's arithmetic, and the files that it writes.

use idaten::Position;
use idaten::unstable::{Board, Evaluation, Network, Random, Tier, Weights};
use idaten_lab::data::RecordFormat;
use idaten_lab::train::{Architecture, Batch, Kind, Model, Precision, Sample, quantisation_errors};

use crate::common::Lab;

const SFENS: [&str; 4] = [
    "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1",
    "8k/4+R4/9/2+b6/9/9/9/9/1K7 b G2Pl 1",
    "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1",
    "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1",
];
const KINDS: [Kind; 3] = [Kind::Idaten, Kind::Kp, Kind::HalfKp];

fn boards() -> Vec<Board> {
    include_bytes!("../data/cshogi.psv").chunks(40).map(|bytes| RecordFormat::Psv.read(bytes).unwrap().board).collect()
}

fn values(file: &[u8], scale: Option<i32>) -> [i32; 4] {
    let network = Network::from_bytes(file).unwrap();
    let evaluation = Evaluation::Network { scale: scale.or(network.scale()).unwrap(), network: network.into() };
    SFENS.map(|sfen| evaluation.value(Tier::Scalar, Position::from_sfen(sfen).unwrap().board()))
}

/// Unlike a new model, it has something in every row, so that a wrong row would show.
fn noisy(kind: Kind, width: usize) -> Model {
    let (mut model, mut random) = (Model::random(Architecture { kind, width }, 1), Random::new(2));
    for lanes in model.columns.iter_mut().flatten() {
        lanes.0.iter_mut().for_each(|weight| *weight += 0.1 * (random.fraction() as f32 - 0.5));
    }
    model
}

#[derive(Clone, Copy)]
enum Place {
    Factor(usize, usize),
    Dense(usize),
}

impl Place {
    fn of(self, model: &mut Model) -> &mut f32 {
        match self {
            Self::Factor(row, at) => model.factor_mut(row, at),
            Self::Dense(at) => &mut model.dense[at],
        }
    }
}

#[test]
fn a_samples_weight_scales_its_gradient_and_not_its_loss() {
    let model = noisy(Kind::Idaten, 32);
    let [(loss, whole), (same_loss, half)] = [1.0, 0.5].map(|weight| {
        let mut batch = Batch::new(Tier::chosen().unwrap(), model.architecture, 1, Precision::Float);
        (batch.forward_backward(&model, &[Sample::new(&boards()[0], 0.9).weighted(weight)], 0), batch.gradient.dense)
    });
    assert!(loss == same_loss && whole.iter().any(|&it| it != 0.0));
    assert_eq!(Vec::from_iter(half.iter().map(|it| 2.0 * it)), whole);
}

#[test]
fn gradients_match_finite_differences() {
    let mut random = Random::new(3);
    // More than a slice, so that a full one and a short one are both in it.
    let samples: Vec<Sample> = boards().iter().map(|board| Sample::new(board, random.fraction() as f32)).collect();
    for kind in KINDS {
        let mut model = noisy(kind, 64);
        let mut batch = Batch::new(Tier::chosen().unwrap(), model.architecture, samples.len(), Precision::Float);
        batch.forward_backward(&model, &samples, 0);
        let (mut gradient, used) = (batch.gradient.clone(), batch.used.clone());

        let mut factor = |row: usize| Place::Factor(row, random.below(64));
        let rows = used.iter().step_by(used.len() / 24).map(|&row| factor(row as usize)).collect();
        let mut groups: Vec<Vec<Place>> = vec![rows, (0..12).map(|_| factor(model.architecture.bias_row())).collect()];
        for layer in model.architecture.layers() {
            let (weights, biases) = ((layer.start..layer.biases()).step_by(16 * 3), layer.biases()..layer.end());
            // Each in another column, but the last layer has only one.
            let column =
                |(index, row): (usize, usize)| row + index % if layer.end() == model.dense.len() { 1 } else { 16 };
            groups.push(weights.enumerate().map(column).map(Place::Dense).collect());
            groups.push(biases.map(Place::Dense).collect());
        }
        for (group, places) in groups.into_iter().enumerate() {
            let compare = |place: Place| {
                const STEP: f32 = 1e-3;
                let middle = *place.of(&mut model);
                let [below, above] = [middle - STEP, middle + STEP].map(|weight| {
                    *place.of(&mut model) = weight;
                    batch.loss(&model, &samples)
                });
                *place.of(&mut model) = middle;
                ((above - below) / f64::from(2.0 * STEP), f64::from(*place.of(&mut gradient)))
            };
            let pairs: Vec<(f64, f64)> = places.into_iter().map(compare).filter(|&pair| pair != (0.0, 0.0)).collect();
            let typical = (pairs.iter().map(|pair| pair.0.powi(2)).sum::<f64>() / pairs.len() as f64).sqrt();
            // The few steps that cross a clamp's corner do not measure a gradient.
            let misses = pairs.iter().filter(|(numeric, found)| (numeric - found).abs() > 0.03 * typical).count();
            assert!(!pairs.is_empty() && misses <= pairs.len() / 8, "{kind:?}, group {group}: {pairs:?}");
        }
    }
}

#[test]
fn the_engine_gives_nearly_the_values_of_the_float_network() {
    let (tier, boards) = (Tier::chosen().unwrap(), boards());
    for kind in KINDS {
        let mut model = noisy(kind, 64);
        let gaps = quantisation_errors(tier, &model, &model.to_file(), &boards).unwrap();
        assert!(gaps.iter().all(|&gap| gap < 45.0) && gaps.iter().sum::<f32>() < 15.0 * gaps.len() as f32, "{gaps:?}");

        // If the transformer needs no rounding, nothing is left but the last division and a rare tie.
        let weights = model.columns.iter_mut().flatten().flat_map(|lanes| &mut lanes.0);
        weights.for_each(|weight| *weight = (*weight * 127.0).round() / 127.0);
        let gaps = quantisation_errors(tier, &model, &model.to_file(), &boards).unwrap();
        assert!(gaps.iter().sum::<f32>() < 2.0 * gaps.len() as f32, "{kind:?}: {gaps:?}");
    }
}

#[test]
fn exported_networks_give_the_values_that_yaneuraou_gave_for_them() {
    // From YaneuraOu 9.70 with FV_SCALE 1.
    for (kind, expected) in [(Kind::Kp, [-3298, -3525, -3385, -3288]), (Kind::HalfKp, [-3370, -707, -4071, -3362])] {
        assert_eq!(values(&noisy(kind, 256).to_file(), Some(1)), expected);
    }
}

#[test]
fn a_network_survives_loading_and_widening() {
    let (lab, file) = (Lab::new(), noisy(Kind::Idaten, 64).to_file());
    std::fs::write(lab.path("a.idn"), &file).unwrap();
    let model = Model::load(&lab.path("a.idn")).unwrap();
    assert!(model.to_file() == file);
    let widest = model.widened(Weights::MAX_WIDTH, 1).unwrap();
    let [exact, written] = [widest.to_weights().to_bytes(), widest.to_file()];
    assert_eq!(values(&exact, None), values(&file, None));
    let errors = quantisation_errors(Tier::Scalar, &widest, &written, &boards()).unwrap();
    assert!(errors.iter().sum::<f32>() < 15.0 * errors.len() as f32, "{errors:?}");
    assert!(exact.len() <= 16 << 20 && written.len() <= 8 << 20);
    assert!(model.widened(32, 1).is_err());

    let mut average = Model::zeroed(model.architecture);
    average.blend(&model, 0.25);
    assert!(
        average.factor(5, 7) * 4.0 == model.factor(5, 7)
            && average.dense[3] * 4.0 == model.dense[3]
            && model.dense[3] != 0.0
    );
}

#[test]
fn weights_at_the_edges_of_a_byte_give_the_same_values_however_they_are_stored() {
    let mut weights = Weights::from_bytes(&noisy(Kind::Idaten, 256).to_file()).unwrap();
    for edge in [-129, -128, 127, 128] {
        weights.factors[Weights::FACTORS * 256..]
            .iter_mut()
            .step_by(7)
            .for_each(|bias| *bias = edge << Weights::FRACTION_BITS);
        // No pawn stands on the last rank, so this changes only whether the rows fit in bytes.
        let mut wide = weights.clone();
        wide.factors[Weights::OFF_BOARD * 256] = 1000 << Weights::FRACTION_BITS;
        assert_eq!(values(&weights.to_bytes(), Some(1)), values(&wide.to_bytes(), Some(1)), "{edge}");
    }
}

#[test]
fn networks_of_each_version_keep_their_values_and_damage_is_refused() {
    let [first, second] = [&include_bytes!("../data/network-v1.idn")[..], include_bytes!("../data/network-v2.idn")];
    assert_eq!([first, second].map(|file| values(file, None)), [[602, 538, 767, 557], [601, 538, 758, 557]]);
    let [exact, rounded] = [first, second].map(|file| Weights::from_bytes(file).unwrap());
    assert!(exact.to_bytes() == first && exact.to_compact_bytes() == second && exact.layers == rounded.layers);
    // Its step is 9, and the largest value of a factor is rounded towards zero.
    assert!(exact.factors.iter().zip(&rounded.factors).all(|(a, b)| (a - b).abs() < 9));
    let refusal = |bytes: &[u8]| Network::from_bytes(bytes).err().unwrap().to_string();
    for file in [first, second] {
        for at in (12..file.len()).step_by(97) {
            let mut flipped = file.to_vec();
            flipped[at] ^= 4;
            assert!(refusal(&flipped).contains("damaged") && refusal(&file[..at]).contains("cut short"));
        }
        assert!(refusal(&[&file[..8], &[3], &file[9..]].concat()).contains("version 3"));
    }
}

#[test]
fn a_wide_network_is_written_in_bytes_within_a_coalesced_step_and_grows_no_larger() {
    let mut model = noisy(Kind::Idaten, 512);
    // Too large for bytes.
    *model.factor_mut(7, 3) = -5.0;
    let (exact, file) = (model.to_weights(), model.to_file());
    let read = Weights::from_bytes(&file).unwrap();
    let errors = Vec::from_iter(exact.factors.iter().zip(&read.factors).map(|(a, b)| (a - b).abs()));
    assert!(file.len() < 4 << 20 && read.layers == exact.layers);
    assert!((1..16).contains(errors.iter().max().unwrap()) && errors[7 * 512..][..512] == [0; 512]);
    let largest = |factor: &[i16]| factor.iter().map(|value| value.abs()).max();
    assert!(exact.factors.chunks(512).zip(read.factors.chunks(512)).all(|(a, b)| largest(b) <= largest(a)));
}

#[test]
fn the_skip_connection_of_joined_networks_is_the_mean_of_theirs() {
    let [first, second] = [64, 32].map(|width| {
        let mut model = noisy(Kind::Idaten, width);
        let output = model.architecture.layers()[2];
        model.dense[output.start..].fill(0.0);
        model
    });
    let joined = first.joined(&second).unwrap();
    let samples = [Sample::new(idaten::Position::startpos().board(), 0.0)];
    let [a, b, both] = [&first, &second, &joined]
        .map(|model| Batch::new(Tier::Scalar, model.architecture, 1, Precision::Float).values(model, &samples)[0]);
    assert!((a - b).abs() > 10.0 && (both - (a + b) / 2.0).abs() < 0.01, "{a} {b} {both}");
    assert_eq!(joined.architecture.width, 96);
    assert!(first.joined(&noisy(Kind::Kp, 32)).is_err());
}
