//! The book's options, under YaneuraOu's names.

use super::option_field::Field;
use crate::book::BookPolicy;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BookOptions {
    pub is_on: bool,
    pub folder: String,
    pub file: String,
    /// Only accepted: every book is read on the fly.
    on_the_fly: bool,
    pub pv_plies: i64,
    pub policy: BookPolicy,
}

impl Default for BookOptions {
    fn default() -> Self {
        let (folder, file) = ("book".into(), String::new());
        Self { is_on: true, folder, file, on_the_fly: false, pv_plies: 8, policy: BookPolicy::default() }
    }
}

impl BookOptions {
    pub(super) fn fields(&mut self) -> [(&'static str, Field<'_>); 19] {
        use Field::*;
        const MOST: i64 = -BookPolicy::NO_EVAL_LIMIT;
        let policy = &mut self.policy;
        let [black_limit, white_limit] = &mut policy.eval_limit;
        let ([black_diff, white_diff], [black_depth, white_depth]) =
            (&mut policy.side_eval_diff, &mut policy.side_depth_limit);
        [
            ("USI_OwnBook", Check(&mut self.is_on)),
            ("BookDir", Text(&mut self.folder)),
            ("BookFile", File(&mut self.file)),
            ("BookMoves", Spin(&mut policy.book_moves, 0, 10_000)),
            ("BookIgnoreRate", Spin(&mut policy.ignore_rate, 0, 100)),
            ("BookEvalDiff", Spin(&mut policy.eval_diff, 0, MOST)),
            ("BookEvalBlackLimit", Spin(black_limit, -MOST, MOST)),
            ("BookEvalWhiteLimit", Spin(white_limit, -MOST, MOST)),
            ("BookDepthLimit", Spin(&mut policy.depth_limit, 0, MOST)),
            ("BookEvalBlackDiff", Spin(black_diff, BookPolicy::UNSET, MOST)),
            ("BookEvalWhiteDiff", Spin(white_diff, BookPolicy::UNSET, MOST)),
            ("BookDepthBlackLimit", Spin(black_depth, BookPolicy::UNSET, MOST)),
            ("BookDepthWhiteLimit", Spin(white_depth, BookPolicy::UNSET, MOST)),
            ("NarrowBook", Check(&mut policy.narrow)),
            ("ConsiderBookMoveCount", Check(&mut policy.consider_move_count)),
            ("BookPvMoves", Spin(&mut self.pv_plies, 1, 246)),
            ("IgnoreBookPly", Check(&mut policy.matching.ignore_ply)),
            ("FlippedBook", Check(&mut policy.matching.flipped)),
            ("BookOnTheFly", Check(&mut self.on_the_fly)),
        ]
    }
}
