//! The staged move pickers. Each stage is generated only if the earlier ones gave no cutoff.

use arrayvec::ArrayVec;

use super::move_scorer::MoveScorer;
use super::outlined::{legal_move, see_ge};
use super::scored_moves::ScoredMoves;
use super::tt::TtView;
use crate::board::Board;
use crate::simd::Simd;
use crate::types::{Move, Value};

/// Quiet moves that score below this wait until after the losing captures.
const GOOD_QUIET: i32 = 6000;

/// For quiescence and ProbCut: the captures, or all the evasions of a side in check.
pub(super) struct CapturePicker {
    tt_move: Option<Move>,
    /// The same, until it is given.
    first: Option<Move>,
    is_generated: bool,
    prefetched: Option<Move>,
    list: ScoredMoves,
}

impl CapturePicker {
    /// The TT move must be legal. It comes first, whatever it is.
    #[inline(always)]
    pub fn new(tt_move: Option<Move>) -> Self {
        Self { tt_move, first: tt_move, is_generated: false, prefetched: None, list: ScoredMoves::new() }
    }

    /// A move and its score, of which the TT move has none.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, board: &Board, scorer: MoveScorer) -> Option<(Move, Option<i32>)> {
        if !self.is_generated {
            if let Some(mv) = self.first.take() {
                return Some((mv, None));
            }
            self.is_generated = true;
            if board.in_check() {
                scorer.score_evasions(simd, board, &mut self.list);
            } else {
                scorer.score_captures(simd, board, &mut self.list);
            }
        }
        loop {
            let (mv, score) = self.list.pop(simd, i32::MIN)?;
            if Some(mv) != self.tt_move {
                return Some((mv, Some(score)));
            }
        }
    }

    /// Prefetches the TT entry after `mv`. Two walks of the page tables at once cost little more than one, so the
    /// likely next move's goes with it.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&mut self, simd: S, tt: &TtView, board: &Board, mv: Move) {
        if Some(mv) == self.prefetched {
            return;
        }
        self.prefetched = self.list.peek(simd).map(|(next, _)| next);
        tt.prefetch(board.key_after(mv));
        if let Some(next) = self.prefetched {
            tt.prefetch(board.key_after(next));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The TT move and the good captures, and then the killer. In check it is the only stage.
    Captures,
    GenerateQuiets,
    GoodQuiets,
    BadCaptures,
    BadQuiets,
}

/// For the main search: all the moves. It starts as a [`CapturePicker`], and goes on with that one's list.
pub(super) struct MovePicker {
    stage: Stage,
    base: CapturePicker,
    /// Not yet checked for legality.
    killer: Option<Move>,
    /// Whether the quiet moves, the TT move and the killer apart, are only the checks that lose no material.
    checks_only: bool,
    bad_captures: ArrayVec<Move, 32>,
    bad_captures_given: usize,
    /// The last good capture, and the threshold that SEE passed it at.
    tested: Option<(Move, Value)>,
}

impl MovePicker {
    #[inline(always)]
    pub fn new(tt_move: Option<Move>, killer: Option<Move>, checks_only: bool) -> Self {
        Self {
            stage: Stage::Captures,
            base: CapturePicker::new(tt_move),
            killer,
            checks_only,
            bad_captures: ArrayVec::new(),
            bad_captures_given: 0,
            tested: None,
        }
    }

    /// Gives no more of the list of quiet moves, from which it has just given one.
    #[inline(always)]
    pub fn skip_quiets(&mut self) {
        self.base.list.clear();
    }

    /// A move, and its score if it is from the list of quiet moves.
    ///
    /// The stages fall through in order, which is predicted better than a jump to each.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, board: &Board, scorer: MoveScorer) -> Option<(Move, Option<i32>)> {
        if self.stage == Stage::Captures {
            while let Some((mv, score)) = self.base.next(simd, board, scorer) {
                // SEE splits good captures from bad. One with a high score may lose a little and still be good.
                let Some(score) = score.filter(|_| !board.in_check() && !scorer.threats.bucket(mv).is_safe(mv)) else {
                    return Some((mv, None));
                };
                self.tested = see_ge(simd, board, mv, -score / 24).then_some((mv, -score / 24));
                if self.tested.is_some() || self.bad_captures.try_push(mv).is_err() {
                    return Some((mv, None));
                }
            }
            if board.in_check() {
                return None;
            }
            self.stage = Stage::GenerateQuiets;
            if let Some(killer) = self.killer
                && self.killer != self.base.tt_move
                && !board.is_capture(killer)
                && legal_move(simd, board, killer.bits()).is_some()
            {
                return Some((killer, None));
            }
        }
        if self.stage == Stage::GenerateQuiets {
            self.stage = Stage::GoodQuiets;
            if self.checks_only {
                scorer.score_safe_checks(simd, board, &mut self.base.list);
            } else {
                scorer.score_quiets(simd, board, &mut self.base.list);
            }
        }
        // Once for the good quiet moves and the bad captures, and again for the quiet moves that are left.
        loop {
            let least = if self.stage == Stage::BadQuiets { i32::MIN } else { GOOD_QUIET };
            while self.stage != Stage::BadCaptures
                && let Some((mv, score)) = self.base.list.pop(simd, least)
            {
                if Some(mv) != self.killer && Some(mv) != self.base.tt_move {
                    return Some((mv, Some(score)));
                }
            }
            if let Some(&mv) = self.bad_captures.get(self.bad_captures_given) {
                (self.stage, self.bad_captures_given) = (Stage::BadCaptures, self.bad_captures_given + 1);
                return Some((mv, None));
            }
            if self.stage == Stage::BadQuiets {
                return None;
            }
            self.stage = Stage::BadQuiets;
        }
    }

    /// SEE, unless picking the move has settled it.
    #[inline(always)]
    pub fn see_ge<S: Simd>(&self, simd: S, board: &Board, mv: Move, threshold: Value) -> bool {
        self.tested.is_some_and(|(tested, passed)| tested == mv && passed >= threshold)
            || see_ge(simd, board, mv, threshold)
    }

    #[inline(always)]
    pub fn prefetch<S: Simd>(&mut self, simd: S, tt: &TtView, board: &Board, mv: Move) {
        self.base.prefetch(simd, tt, board, mv);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Promotions;
    use crate::common::random_games;
    use crate::search::history::{Histories, QuietIndex};
    use crate::search::stats::PieceTo;
    use crate::search::threats::Threats;
    use crate::search::{Params, TranspositionTable};
    use crate::simd::Scalar;
    use crate::types::Random;

    #[test]
    fn each_move_that_is_due_comes_once() {
        let (mut random, mut history) = (Random::new(1), bytemuck::zeroed_box::<Histories>());
        let (tt, params, previous) = (TranspositionTable::new(1).unwrap(), Params::default(), [PieceTo::NONE; 3]);
        let mut killer = None;
        for board in random_games(3, 12, 120).flat_map(|game| game.boards().to_vec()) {
            let (legal, threats) = (board.legal_moves(), Threats::new(Scalar, &board));
            for &mv in legal.iter() {
                history.update_main(QuietIndex::new(&board, threats.bucket(mv), mv), random.below(16000) as i32 - 8000);
            }
            let promotions = Promotions::Optional;
            let scorer =
                MoveScorer { history: &history, previous: &previous, threats: &threats, params: &params, promotions };
            let tt_move = random.choose(&legal).filter(|_| random.below(2) == 0);
            killer = random.choose(&legal).filter(|_| random.below(2) == 0).or(killer);
            let is_listed = |mv| !board.in_check() && !board.is_capture(mv) && ![tt_move, killer].contains(&Some(mv));
            for (checks_only, skip_after) in [(false, usize::MAX), (true, usize::MAX), (false, 1 + random.below(8))] {
                let (mut picker, mut given) = (MovePicker::new(tt_move, killer, checks_only), Vec::new());
                while let Some((mv, score)) = picker.next(Scalar, &board, scorer) {
                    assert_eq!(score.is_some(), is_listed(mv), "{mv} in {board:?}");
                    given.push(mv);
                    if score.is_some() && given.len() >= skip_after {
                        picker.skip_quiets();
                    }
                    picker.prefetch(Scalar, &tt.view(), &board, mv);
                    assert_eq!(picker.see_ge(Scalar, &board, mv, -100), board.see_ge(mv, -100), "{mv} in {board:?}");
                }
                assert!(tt_move.is_none_or(|mv| given[0] == mv) && given.iter().all(|mv| legal.contains(mv)));
                for &mv in legal.iter() {
                    let is_safe_check = board.gives_check(mv) && scorer.loses_nothing(Scalar, &board, mv);
                    assert!(!is_safe_check || board.see_ge(mv, 0), "{mv} in {board:?}");
                    let is_due = match (board.in_check() || board.is_capture(mv), checks_only) {
                        (true, _) => true,
                        (false, true) => is_safe_check || [tt_move, killer].contains(&Some(mv)),
                        (false, false) => {
                            let last = given.iter().skip(skip_after - 1).find(|&&mv| is_listed(mv));
                            let is_early = given.iter().take(skip_after).any(|&early| early == mv);
                            !is_listed(mv) || is_early || last.is_none_or(|&last| last == mv)
                        }
                    };
                    let count = given.iter().filter(|&&given| given == mv).count();
                    assert_eq!(count, usize::from(is_due), "{mv} in {board:?}");
                }
            }
        }
    }
}
