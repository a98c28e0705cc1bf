//! Move ordering: MVV and capture history for captures, and a [`QuietScorer`] for quiet moves.

use arrayvec::ArrayVec;

use super::history::{Histories, QuietIndex};
use super::outlined::see_ge;
use super::params::Params;
use super::quiet_scorer::{QuietScorer, lanes};
use super::scored_moves::ScoredMoves;
use super::stats::PreviousMoves;
use super::threats::{ThreatBucket, Threats};
use crate::board::{Board, Promotions, capture_value, piece_value};
use crate::simd::Simd;
use crate::types::{Move, MoveList};

/// What ordering needs from the search.
#[derive(Clone, Copy)]
pub(super) struct MoveScorer<'a> {
    pub history: &'a Histories,
    pub previous: &'a PreviousMoves,
    pub threats: &'a Threats,
    pub params: &'a Params,
    pub promotions: Promotions,
}

impl MoveScorer<'_> {
    #[inline(always)]
    pub fn score_captures<S: Simd>(self, simd: S, board: &Board, list: &mut ScoredMoves) {
        let (history, promotions, bonus) = (self.history, self.promotions, self.params.order_capture_promotion());
        simd.run(
            #[inline(always)]
            move || {
                list.clear();
                let mut moves = MoveList::new();
                board.generate_captures(promotions, &mut moves);
                list.score_all(
                    &moves,
                    #[inline(always)]
                    |mv| capture_score(board, history, mv) + bonus * i32::from(mv.is_promotion()),
                );
            },
        );
    }

    #[inline(always)]
    pub fn score_evasions<S: Simd>(self, simd: S, board: &Board, list: &mut ScoredMoves) {
        const CAPTURES_FIRST: i32 = 1 << 17;
        simd.run(
            #[inline(always)]
            move || {
                list.clear();
                let mut moves = MoveList::new();
                board.generate_evasions(self.promotions, &mut moves);
                list.score_all(
                    &moves,
                    #[inline(always)]
                    |mv| {
                        if board.is_capture(mv) {
                            return CAPTURES_FIRST + capture_score(board, self.history, mv);
                        }
                        // An interposed piece is likely to be taken.
                        let penalty = piece_value(board.moved_piece(mv).kind()) * self.params.order_interposition();
                        self.history.quiet_score(self.previous, QuietIndex::new(board, ThreatBucket::EVASION, mv))
                            - penalty
                    },
                );
            },
        );
    }

    #[inline(always)]
    pub fn score_quiets<S: Simd>(self, simd: S, board: &Board, list: &mut ScoredMoves) {
        simd.run(
            #[inline(always)]
            move || {
                let scorer = QuietScorer::new(board, self.history, self.previous, self.threats, self.params);
                let hand = board.hand(board.side_to_move());
                list.clear();
                let mut moves = MoveList::new();
                board.generate_quiet_board_moves(self.promotions, &mut moves);
                if !hand.is_empty() {
                    let defended = lanes(self.threats.defended);
                    for kind in hand.kinds() {
                        list.add_drops(simd, kind, board.drop_targets(kind), &scorer.drops(kind, &defended));
                    }
                }
                list.score_all(
                    &moves,
                    #[inline(always)]
                    |mv| scorer.board_move(mv),
                );
            },
        );
    }

    /// Whether a quiet move loses no material. A drop where it can be taken needs a defender.
    #[inline(always)]
    pub fn loses_nothing<S: Simd>(&self, simd: S, board: &Board, mv: Move) -> bool {
        let hangs = mv.is_drop() && !self.threats.defended.contains(mv.to());
        self.threats.bucket(mv).is_safe(mv) || (!hangs && see_ge(simd, board, mv, 0))
    }

    /// The quiet checks that lose no material.
    #[inline(always)]
    pub fn score_safe_checks<S: Simd>(self, simd: S, board: &Board, list: &mut ScoredMoves) {
        /// What the other terms of a [`QuietScorer`] usually add. So few moves would not repay its cost.
        const OTHER_TERMS: i32 = 12_400;
        let bonus = self.params.order_check() + self.params.order_safe_check() + OTHER_TERMS;
        simd.run(
            #[inline(always)]
            move || {
                list.clear();
                let (mut checks, mut safe) = (MoveList::new(), ArrayVec::<Move, { MoveList::CAPACITY }>::new());
                board.generate_checks(self.promotions, &mut checks);
                for &mv in checks.iter() {
                    if !board.is_capture(mv) && self.loses_nothing(simd, board, mv) {
                        safe.push(mv);
                    }
                }
                list.score_all(
                    &safe,
                    #[inline(always)]
                    |mv| {
                        let quiet = QuietIndex::new(board, self.threats.bucket(mv), mv);
                        self.history.quiet_score(self.previous, quiet) + bonus
                    },
                );
            },
        );
    }
}

/// Most valuable victim, plus capture history.
#[inline(always)]
fn capture_score(board: &Board, history: &Histories, mv: Move) -> i32 {
    let victim = board.occupant(mv.to()).kind();
    6 * capture_value(victim) + history.capture(board.landing_piece(mv), mv.to(), victim) / 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Position;
    use crate::search::prospects::Prospects;
    use crate::search::scored_moves::SCORE_UNIT;
    use crate::search::stats::PieceTo;
    use crate::simd::{Scalar, Tier, Vectorised};
    use crate::types::{Bitboard, Color, Origin, Piece, PieceKind, Random, Square};

    struct Drain<'a>(&'a MoveScorer<'a>, &'a Board);

    impl Vectorised for Drain<'_> {
        type Output = Vec<(Move, i32)>;

        fn call<S: Simd>(self, simd: S) -> Self::Output {
            let mut list = ScoredMoves::new();
            self.0.score_quiets(simd, self.1, &mut list);
            std::iter::from_fn(|| list.pop(simd, i32::MIN)).collect()
        }
    }

    /// A quiet move's score, with no tables by square and no vectors.
    fn plain_score(board: &Board, MoveScorer { history, previous, threats, params, .. }: MoveScorer, mv: Move) -> i32 {
        let (prospects, kind, to) = (Prospects::new(board, threats), board.landing_piece(mv).kind(), mv.to());
        let (quiet, us) = (QuietIndex::new(board, threats.bucket(mv), mv), board.side_to_move());
        let (here, value) = (prospects.by_kind[kind], piece_value(board.moved_piece(mv).kind()));
        let steps = |from: Square| i32::from(from.file().abs_diff(to.file()).max(from.rank().abs_diff(to.rank())));
        let near = |square: Option<Square>, reach: i32| square.map_or(0, |square| (reach - steps(square)).max(0));
        let at_stake = prospects.en_prise.into_iter().map(|square| piece_value(board.occupant(square).kind())).max();
        let (losing, escapes) = match mv.origin() {
            Origin::Board(from) => (here.losing_moves, prospects.en_prise.contains(from)),
            Origin::Hand(_) => (here.losing_drops, false),
        };
        let (losing, checks) = match board.after(mv).checkers().into_iter().any(|checker| checker != to) {
            true => (Bitboard::EMPTY, Bitboard::single(to)),
            false => (losing, threats.checks[kind]),
        };
        // A drop's terms are each rounded to whole units, and a board move's only in their sum.
        let whole = |score: i32| score - score.rem_euclid(SCORE_UNIT);
        let term = |score: i32| if mv.is_drop() { whole(score) } else { score };
        let on = |squares: Bitboard, bonus: i32| if squares.contains(to) { term(bonus) } else { 0 };
        let sum = term(history.main(quiet))
            + previous.iter().map(|&earlier| term(history.continuation(earlier).get(quiet))).sum::<i32>()
            + near(board.king(!us), 5) * whole(params.order_near_their_king())
            + near(board.king(us), 5) * whole(params.order_near_our_king())
            + near(previous[0].square(), 4) * whole(params.order_near_last_move())
            - whole(at_stake.unwrap_or(0) * params.order_at_stake())
            + i32::from(escapes) * value * params.order_escape()
            + i32::from(mv.is_promotion()) * params.order_promotion()
            - on(losing, value * params.order_loss())
            + on(here.attacks & !losing, params.order_attack())
            + on(here.attacks_better, params.order_attack_better())
            + on(here.defends, params.order_defence())
            + on(checks, params.order_check())
            + on(checks & !losing, params.order_safe_check());
        whole(sum)
    }

    #[test]
    fn every_quiet_move_comes_once_in_order_with_the_score_that_its_terms_give() {
        let (mut random, mut history, params) =
            (Random::new(1), bytemuck::zeroed_box::<Histories>(), Params::default());
        let previous = [3, 17, 40]
            .map(|at| PieceTo::new(Piece::new(Color::Black, PieceKind::ALL[at % 14]), Square::from_index(at).unwrap()));
        let starts = [
            "R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1",
            "4k4/9/4p4/9/9/9/4P4/9/4K4 w 2G2NLrb2s2l 1",
            "4k4/9/g8/4S4/9/9/4R4/9/4K4 b - 1",
        ];
        for mut position in starts.repeat(4).into_iter().map(|sfen| sfen.parse::<Position>().unwrap()) {
            while let Some(mv) = random.choose(&position.legal_moves()).filter(|_| position.ply() < 40) {
                let (board, mut expected) = (*position.board(), MoveList::new());
                position.make(mv).unwrap();
                if board.in_check() {
                    continue;
                }
                let (threats, promotions) = (Threats::new(Scalar, &board), Promotions::Optional);
                board.generate_quiets(promotions, &mut expected);
                for &mv in expected.iter() {
                    history.update_quiet(
                        &previous,
                        QuietIndex::new(&board, threats.bucket(mv), mv),
                        random.below(8000) as i32 - 4000,
                    );
                }
                let scorer = MoveScorer {
                    history: &history,
                    previous: &previous,
                    threats: &threats,
                    params: &params,
                    promotions,
                };
                for given in Tier::supported().into_iter().map(|tier| tier.dispatch(Drain(&scorer, &board))) {
                    assert!(given.is_sorted_by(|a, b| a.1 >= b.1) && given.len() == expected.len(), "{board:?}");
                    assert!(expected.iter().all(|&mv| given.iter().any(|given| given.0 == mv)), "{board:?}");
                    for &(mv, score) in &given {
                        assert_eq!(score, plain_score(&board, scorer, mv), "{mv} in {board:?}");
                    }
                }
            }
        }
    }
}
