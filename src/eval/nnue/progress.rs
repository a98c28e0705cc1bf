//! Game progress, for choosing a layer stack: a logistic regression on the HalfKP features.

use super::error::LoadError;
use super::features::{FeatureSet, absent_pieces};
use crate::board::{Board, DirtyPiece};
use crate::types::{Color, PieceKind, score::MAX_PLY};

const ROWS: usize = FeatureSet::HalfKp.rows();

/// The size of the larger form of `progress.bin`, which has a float for each row.
pub const MAX_PROGRESS_FILE: u64 = 8 * ROWS as u64;

/// Each term is a part of the logit of the progress, in 65536ths.
#[derive(Clone)]
pub(super) struct ProgressWeights {
    bias: i64,
    /// For each HalfKP feature, then for the zero row.
    weights: Vec<i32>,
    /// Where each bucket after the first starts.
    thresholds: Vec<i64>,
}

impl ProgressWeights {
    /// What the embedded form starts with. A bias and the weights follow, as integers.
    pub const MARKER: [u8; 4] = *b"ORPo";
    pub const EMBEDDED_SIZE: u64 = 8 + 4 * ROWS as u64;

    /// `bytes` are in either form.
    pub fn new(bytes: &[u8], buckets: usize) -> Result<Self, LoadError> {
        let is_embedded = bytes.len() as u64 == Self::EMBEDDED_SIZE && bytes.starts_with(&Self::MARKER);
        let (bias, mut weights) = if is_embedded {
            let numbers: Vec<i32> = bytemuck::pod_collect_to_vec(&bytes[4..]);
            (numbers[0].into(), numbers[1..].to_vec())
        } else if bytes.len() as u64 == MAX_PROGRESS_FILE {
            let floats: Vec<f64> = bytemuck::pod_collect_to_vec(bytes);
            if !floats.iter().all(|weight| weight.is_finite()) {
                return Err(LoadError::Progress("that file has a weight that is not a number".into()));
            }
            (0, floats.iter().map(|weight| (weight * 65536.0).round() as i32).collect())
        } else {
            return Err(LoadError::Progress(format!("that file does not have {MAX_PROGRESS_FILE} bytes")));
        };
        weights.push(0);
        Ok(Self { bias, weights, thresholds: thresholds(buckets, is_embedded) })
    }

    fn sum(&self, board: &Board) -> i64 {
        let (weight, absent) = (|row: usize| i64::from(self.weights[row]), absent_pieces(board) as i64);
        let mut sum = self.bias;
        for perspective in Color::ALL {
            let indexer = FeatureSet::HalfKp.indexer(board, perspective);
            sum += absent * weight(indexer.absent());
            sum += board.placed().map(|(square, piece)| weight(indexer.on_board(piece, square))).sum::<i64>();
            for owner in Color::ALL {
                for (kind, count) in board.hand(owner).iter() {
                    sum += (0..count).map(|others| weight(indexer.in_hand(owner, kind, others))).sum::<i64>();
                }
            }
        }
        sum
    }

    /// What a move adds to the sum. The kings must stand as on `board`.
    #[inline(always)]
    fn gain(&self, board: &Board, change: DirtyPiece) -> i64 {
        let mut gain = 0;
        for perspective in Color::ALL {
            let (moved, captured) = FeatureSet::HalfKp.indexer(board, perspective).deltas(change);
            for delta in [Some(moved), captured].into_iter().flatten() {
                gain += i64::from(self.weights[delta.added]) - i64::from(self.weights[delta.removed]);
            }
        }
        gain
    }
}

/// The logits of even steps of progress. The embedded form counts progress in 256ths, which moves some of them.
fn thresholds(buckets: usize, is_embedded: bool) -> Vec<i64> {
    let fraction = |step: usize| match is_embedded {
        true => (256 * step).div_ceil(buckets) as f64 / 256.0,
        false => step as f64 / buckets as f64,
    };
    (1..buckets).map(fraction).map(|x| (65536.0 * (x / (1.0 - x)).ln()).round() as i64).collect()
}

/// The progress logit at each ply where it has been computed, for incremental updates.
pub(super) struct ProgressSums(Box<[Option<i64>]>);

impl ProgressSums {
    /// It is empty for a network that has no use for it, so that a move touches no memory here.
    pub fn new(is_used: bool) -> Self {
        Self(vec![None; if is_used { MAX_PLY + 1 } else { 0 }].into())
    }

    #[inline(always)]
    pub fn forget(&mut self, ply: usize) {
        if let Some(sum) = self.0.get_mut(ply) {
            *sum = None;
        }
    }

    /// For `board`, which `change` led to.
    #[inline(always)]
    pub fn bucket(
        &mut self,
        weights: &ProgressWeights,
        board: &Board,
        ply: usize,
        change: Option<DirtyPiece>,
    ) -> usize {
        let sum = match (change, self.0[ply.saturating_sub(1)]) {
            (Some(change), Some(before)) if change.moved.kind() != PieceKind::King => {
                before + weights.gain(board, change)
            }
            _ => weights.sum(board),
        };
        self.0[ply] = Some(sum);
        weights.thresholds.iter().filter(|&&threshold| threshold <= sum).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thresholds_are_yaneuraous() {
        assert_eq!([thresholds(3, false), thresholds(3, true)], [[-45_426, 45_426], [-44_660, 45_810]]);
        assert_eq!(thresholds(8, false), [-127_527, -71_999, -33_477, 0, 33_477, 71_999, 127_527]);
        assert_eq!(thresholds(32, true), thresholds(32, false));
        assert_eq!([16, 17, 29, 30].map(|at| thresholds(32, true)[at]), [8203, 16_470, 177_475, 225_050]);
    }
}
