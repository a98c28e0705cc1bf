//! Measuring a network's scale, so that the search's margins mean the same with every network.
//!
//! The margins bound how far a quiet move can swing the evaluation, so that swing is what is measured. The mean size of
//! the values would overrate a noisy network.

use crate::board::Board;
use crate::types::score::MAX_EVAL;
use crate::types::{PieceKind, Value};

/// Quiet positions from Idaten's self-play, each with the score of a short search, and four quiet moves.
const POSITIONS: &str = include_str!("calibration.tsv");

/// What the swings of those moves add up to on the search's scale. The margins were tuned with YaneuraOu's K-P network
/// at `FV_SCALE` 16, and this is its sum.
const SEARCH_SWING: i64 = 344_261;

/// A factor of 1, in fixed point.
const ONE: i64 = 1 << 16;
/// The rook test runs on one position in so many.
const ROOK_STEP: usize = 4;

/// What measuring a network on a fixed set of positions shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calibration {
    /// Takes the network's output to the search's scale. A multiplication is much faster than a division.
    factor: i64,
    pub flaw: Option<Flaw>,
}

/// A sign that a network is damaged, untrained or read as the wrong shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it does not prefer an extra rook")]
    IgnoresRook,
    #[error("its values do not follow who is winning")]
    Uncorrelated,
}

/// The positions that networks are measured on.
pub(super) fn sample_boards() -> impl Iterator<Item = Board> {
    POSITIONS
        .lines()
        .filter_map(|line| line.split('\t').next())
        .map(|sfen| Board::from_sfen(sfen).expect("the position is legal").0)
}

impl Calibration {
    pub(super) const NONE: Self = Self { factor: ONE, flaw: None };

    /// `output` gives the network's output, before any scaling.
    pub(super) fn measure(mut output: impl FnMut(&Board) -> i32) -> Self {
        let (mut swing, mut samples, mut rook_gains) = (0, Vec::new(), Vec::new());
        for (number, (line, board)) in POSITIONS.lines().zip(sample_boards()).enumerate() {
            let [_, score, moves] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("a line has 3 fields") };
            let value = i64::from(output(&board));
            samples.push([value, score.parse().expect("the score is a number")]);
            for mv in moves.split(' ').map(|mv| mv.parse().expect("it is a move")) {
                swing += (-i64::from(output(&board.after(mv))) - value).abs();
            }
            if let Some(richer) = (number % ROOK_STEP == 0).then(|| with_enemy_rook(&board)).flatten() {
                rook_gains.push(i64::from(output(&richer)) - value);
            }
        }
        let factor = ((SEARCH_SWING * ONE + swing / 2) / swing.max(1)).clamp(1, 16 * ONE);

        // Taking a rook is worth over 1,000. Any network that has learned something gives it more than a pawn.
        let valued = rook_gains.iter().filter(|&&gain| gain * factor / ONE > 100).count();
        let flaw = match () {
            () if 4 * valued < 3 * rook_gains.len() => Some(Flaw::IgnoresRook),
            () if correlation(&samples) < 0.3 => Some(Flaw::Uncorrelated),
            () => None,
        };
        Self { factor, flaw }
    }

    /// A network's output on the search's scale.
    #[inline(always)]
    pub fn apply(&self, output: i32) -> Value {
        (i64::from(output) * self.factor / ONE).clamp((-MAX_EVAL).into(), MAX_EVAL.into()) as Value
    }

    /// The divisor that takes the output to the search's scale.
    pub fn divisor(&self) -> f64 {
        ONE as f64 / self.factor as f64
    }

    /// The value of `FV_SCALE` that is nearest to that.
    pub fn fv_scale(&self) -> i32 {
        ((ONE + self.factor / 2) / self.factor).clamp(1, 128) as i32
    }

    pub fn shown_at(&self, fv_scale: i32) -> ShownScale {
        ShownScale(self.factor * i64::from(fv_scale))
    }
}

/// Converts between the search's values and the ones that are shown, which `FV_SCALE` decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShownScale(i64);

impl ShownScale {
    pub const SAME: Self = Self(ONE);

    pub fn shown(self, value: Value) -> i64 {
        i64::from(value) * ONE / self.0
    }

    pub fn searched(self, shown: i64) -> i64 {
        shown * self.0 / ONE
    }
}

/// The board with one of the opponent's rooks moved to the hand of the side to move.
fn with_enemy_rook(board: &Board) -> Option<Board> {
    let (us, mut setup) = (board.side_to_move(), board.to_setup());
    let mut placed = board.placed().filter(|(_, piece)| piece.color() != us);
    let (square, _) = placed.find(|(_, piece)| piece.kind().unpromoted() == PieceKind::Rook)?;
    setup.squares[square] = None;
    setup.hands[us][PieceKind::Rook] += 1;
    setup.build().ok()
}

/// Pearson's, or zero if either side is constant.
fn correlation(samples: &[[i64; 2]]) -> f64 {
    let mean = |side: usize| samples.iter().map(|sample| sample[side] as f64).sum::<f64>() / samples.len() as f64;
    let means = [mean(0), mean(1)];
    let covariance = |a: usize, b: usize| -> f64 {
        samples.iter().map(|sample| (sample[a] as f64 - means[a]) * (sample[b] as f64 - means[b])).sum()
    };
    covariance(0, 1) / (covariance(0, 0) * covariance(1, 1)).sqrt().max(f64::MIN_POSITIVE)
}
