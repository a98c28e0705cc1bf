//! Which stack of dense layers evaluates a position.

use super::features::{FeatureSet, absent_pieces, seen_king};
use crate::board::{Board, Change};
use crate::types::{Color, PieceKind, score::MAX_PLY};

#[inline(always)]
pub(super) fn k3k3(board: &Board) -> usize {
    let third = |color| seen_king(board, color).rank_index() / 3;
    3 * third(board.side_to_move()) + third(!board.side_to_move())
}

/// The weights of `progress.bin`: a logit of how far the game has gone, in 65536ths, for each HalfKP row.
pub(super) struct ProgressWeights(Vec<i32>);

impl ProgressWeights {
    pub fn file_size() -> usize {
        size_of::<f64>() * FeatureSet::HalfKp.rows()
    }

    pub fn new(file: &[u8]) -> Self {
        let weights = file.as_chunks().0.iter().map(|&bytes| (f64::from_le_bytes(bytes) * 65536.0).round() as i32);
        // The last is for the blank row.
        Self(weights.chain([0]).collect())
    }

    fn sum(&self, board: &Board) -> i64 {
        let (weight, absent) = (|row: usize| i64::from(self.0[row]), absent_pieces(board) as i64);
        let mut sum = 0;
        for viewer in Color::ALL {
            let view = FeatureSet::HalfKp.view(board, viewer);
            sum += absent * weight(view.absent());
            sum += board.placed().map(|(square, piece)| weight(view.on_board(piece, square))).sum::<i64>();
            for owner in Color::ALL {
                for (kind, count) in board.hand(owner).iter() {
                    sum += (0..count).map(|others| weight(view.in_hand(owner, kind, others))).sum::<i64>();
                }
            }
        }
        sum
    }

    /// What a move adds to the sum. The kings must stand as on `board`.
    #[inline(always)]
    fn gain(&self, board: &Board, change: Change) -> i64 {
        let mut gain = 0;
        for viewer in Color::ALL {
            let (moved, captured) = FeatureSet::HalfKp.view(board, viewer).swaps(change);
            for swap in [Some(moved), captured].into_iter().flatten() {
                gain += i64::from(self.0[swap.added]) - i64::from(self.0[swap.removed]);
            }
        }
        gain
    }
}

/// The sum of the progress weights at each ply where it has been wanted.
pub(super) struct ProgressSums([Option<i64>; MAX_PLY + 1]);

impl ProgressSums {
    pub const NONE: Self = Self([None; _]);

    #[inline(always)]
    pub fn forget(&mut self, ply: usize) {
        self.0[ply] = None;
    }

    /// For `board`, which `change` led to.
    #[inline(always)]
    pub fn stack(&mut self, weights: &ProgressWeights, board: &Board, ply: usize, change: Option<Change>) -> usize {
        /// The logits of one to seven eighths.
        const THRESHOLDS: [i64; 7] = [-127_527, -71_999, -33_477, 0, 33_477, 71_999, 127_527];
        let sum = match (change, self.0[ply.saturating_sub(1)]) {
            (Some(change), Some(before)) if change.moved.kind() != PieceKind::King => {
                before + weights.gain(board, change)
            }
            _ => weights.sum(board),
        };
        self.0[ply] = Some(sum);
        THRESHOLDS.into_iter().filter(|&threshold| threshold <= sum).count()
    }
}
