//! Which of a book's moves to play.

use fastrand::Rng;

use super::entry::BookMove;
use super::probe::Matching;
use crate::types::Color;

/// Each field is one of YaneuraOu's options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BookPolicy {
    pub matching: Matching,
    /// `BookMoves`: the last ply to play from the book.
    pub book_moves: i64,
    /// `BookIgnoreRate`, in percent.
    pub ignore_rate: i64,
    /// `BookEvalDiff`: how far below the best value a move may be.
    pub eval_diff: i64,
    /// `BookEvalBlackLimit` and `BookEvalWhiteLimit`.
    pub eval_limit: [i64; 2],
    pub depth_limit: i64,
    /// `BookEvalBlackDiff` and `BookDepthBlackLimit`, and White's. Each takes the place of the one for both sides.
    pub side_eval_diff: [i64; 2],
    pub side_depth_limit: [i64; 2],
    /// `NarrowBook`: leave out moves that were played less than a tenth of the time.
    pub narrow: bool,
    /// `ConsiderBookMoveCount`: choose in proportion to the counts, rather than evenly.
    pub consider_move_count: bool,
}

impl BookPolicy {
    /// As a least value, this is no limit.
    pub const NO_EVAL_LIMIT: i64 = -99_999;
    /// The value of a side's own option that leaves it to the one for both.
    pub const UNSET: i64 = -1;

    /// `moves` are best first. `None` leaves the choice to the search.
    pub fn choose(&self, moves: &[BookMove], us: Color, ply: u32, random: &mut Rng) -> Option<BookMove> {
        if i64::from(ply) > self.book_moves || random.i64(0..100) < self.ignore_rate {
            return None;
        }
        let total = |moves: &[BookMove]| moves.iter().map(|found| found.count as f64).sum::<f64>();
        let least_count = if self.narrow { total(moves) / 10.0 } else { 0.0 };
        let mut moves: Vec<BookMove> =
            moves.iter().copied().filter(|found| found.count as f64 >= least_count).collect();
        // As in YaneuraOu, a side's own options go by the most played move.
        let (best, most_played) = (moves.first()?, moves.iter().max_by_key(|found| (found.count, found.value))?);
        let choose = |own: i64, shared: i64| if own == Self::UNSET { (best, shared) } else { (most_played, own) };
        let (leader, depth_limit) = choose(self.side_depth_limit[us], self.depth_limit);
        if i64::from(leader.depth) < depth_limit {
            return None;
        }
        let (leader, eval_diff) = choose(self.side_eval_diff[us], self.eval_diff);
        let eval_limit = self.eval_limit[us].max(i64::from(leader.value) - eval_diff);
        moves.retain(|found| i64::from(found.value) >= eval_limit);

        let mut left = total(&moves) * random.f64();
        let by_count = moves.iter().copied().find(|found| {
            left -= found.count as f64;
            left < 0.0
        });
        by_count.filter(|_| self.consider_move_count).or_else(|| random.choice(moves))
    }
}

impl Default for BookPolicy {
    fn default() -> Self {
        Self {
            matching: Matching::default(),
            book_moves: 200,
            ignore_rate: 0,
            eval_diff: 30,
            eval_limit: [Self::NO_EVAL_LIMIT; 2],
            depth_limit: 0,
            side_eval_diff: [Self::UNSET; 2],
            side_depth_limit: [Self::UNSET; 2],
            narrow: false,
            consider_move_count: false,
        }
    }
}
