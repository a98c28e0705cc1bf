//! A review as plain values.

use crate::board::Board;
use crate::record::{NodeId, PieceMove, Record, japanese};
use crate::types::{Color, Move, Score};

/// The scale of the logistic curve from centipawns to win rate (the Ponanza constant), as shogi GUIs have it.
const WIN_RATE_SCALE: f64 = 600.0;

/// The engine's score and PV for one position.
#[derive(Clone, Debug)]
pub struct PositionAnalysis {
    /// In the record.
    pub node: NodeId,
    /// For the side to move.
    pub score: Score,
    pub depth: u32,
    pub nodes: u64,
    /// Empty where the game ends without a move.
    pub pv: Vec<Move>,
    /// Under `MultiPV`, the next best lines and their scores.
    pub others: Vec<(Score, Vec<Move>)>,
}

/// How bad a move was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Mark {
    pub const ALL: [Self; 3] = [Self::Inaccuracy, Self::Mistake, Self::Blunder];

    fn for_loss(loss: f64) -> Option<Self> {
        Self::ALL.into_iter().rfind(|&mark| loss >= [0.07, 0.15, 0.30][mark as usize])
    }

    pub fn name(self) -> &'static str {
        ["inaccuracy", "mistake", "blunder"][self as usize]
    }
}

/// A move of the game.
#[derive(Clone, Copy, Debug)]
pub struct ReviewedMove<'a> {
    pub played: PieceMove,
    pub before: &'a PositionAnalysis,
    pub after: &'a PositionAnalysis,
    /// The win rate that it gave away, from 0 to 1.
    pub loss: f64,
    pub mark: Option<Mark>,
    /// Whether it let a forced mate slip.
    pub misses_mate: bool,
}

impl ReviewedMove<'_> {
    pub fn color(&self) -> Color {
        self.played.piece.color()
    }

    pub fn is_bad(&self) -> bool {
        self.mark.is_some() || self.misses_mate
    }
}

/// What each position of a game was worth, and what each move gave away.
pub struct Review {
    pub(crate) record: Record,
    /// The start, and the position after each legal move of the main line.
    pub(crate) positions: Vec<PositionAnalysis>,
    /// For each of those moves.
    pub(super) missed_mates: Vec<bool>,
}

impl Review {
    pub(crate) fn reviewed_moves(&self) -> impl Iterator<Item = ReviewedMove<'_>> {
        self.positions.array_windows().zip(&self.missed_mates).map(|([before, after], &misses_mate)| {
            let played = self.record.step(after.node).piece_move().expect("a move leads to each later position");
            let (color, is_best) = (played.piece.color(), before.pv.first() == Some(&played.mv));
            // The engine's own move loses nothing: a fall in the score after it is only the horizon effect.
            let loss =
                if is_best { 0.0 } else { (self.win_rate(before, color) - self.win_rate(after, color)).max(0.0) };
            ReviewedMove { played, before, after, loss, mark: Mark::for_loss(loss), misses_mate }
        })
    }

    pub(crate) fn board(&self, at: &PositionAnalysis) -> &Board {
        self.record.board(at.node)
    }

    /// The score for `color`.
    pub(crate) fn score(&self, at: &PositionAnalysis, color: Color) -> Score {
        self.score_for(at, at.score, color)
    }

    /// The same for the score of any of a position's lines.
    pub(crate) fn score_for(&self, at: &PositionAnalysis, score: Score, color: Color) -> Score {
        if self.board(at).side_to_move() == color { score } else { score.reversed() }
    }

    /// The win rate of `color`, from 0 to 1.
    pub(crate) fn win_rate(&self, at: &PositionAnalysis, color: Color) -> f64 {
        match self.score(at, color) {
            Score::Centipawns(centipawns) => 1.0 / (1.0 + (-f64::from(centipawns) / WIN_RATE_SCALE).exp()),
            Score::Win(_) => 1.0,
            Score::Loss(_) => 0.0,
        }
    }

    /// Moves from a position, in Japanese notation.
    pub(crate) fn write(&self, at: &PositionAnalysis, moves: &[Move]) -> Vec<String> {
        japanese::write_line(moves, self.board(at), self.record.destination(at.node))
    }

    pub(crate) fn write_move(&self, reviewed: &ReviewedMove) -> String {
        self.write(reviewed.before, &[reviewed.played.mv]).concat()
    }
}
