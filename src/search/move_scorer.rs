//! Move ordering: MVV and capture history for captures, and histories and threats for quiet moves.

use arrayvec::ArrayVec;

use super::history::{ContinuationRows, Histories, QuietIndex};
use super::outlined::see_ge;
use super::params::Params;
use super::scored_moves::{SCORE_UNIT, ScoredMoves};
use super::stats::PreviousMoves;
use super::threats::{ThreatBucket, Threats};
use crate::board::{Board, Promotions, capture_value, piece_value};
use crate::simd::Simd;
use crate::types::{Bitboard, Move, MoveList, Origin, PieceKind, Square};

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
                let (Threats { checks, attacked, .. }, us) = (self.threats, board.side_to_move());
                let continuations = self.previous.map(|earlier| self.history.continuation(earlier).of(us));
                // The last two moves change most often, so theirs are the tables that miss the cache.
                continuations[0].prefetch();
                continuations[1].prefetch();
                list.clear();
                let mut moves = MoveList::new();
                board.generate_quiet_board_moves(self.promotions, &mut moves);
                let attacked = lanes(*attacked);
                if !board.hand(us).is_empty() {
                    self.score_drops(simd, board, &attacked, continuations, list);
                }
                let ([threat_weights, _], main) = (threat_weights(self.params), self.history.main_tables(us));
                list.score_all(
                    &moves,
                    #[inline(always)]
                    |mv| {
                        let Origin::Board(from) = mv.origin() else { unreachable!() };
                        let (piece, to) = (board.occupant(from).promoted_if(mv.is_promotion()), mv.to());
                        let bucket = ThreatBucket::from_masks(attacked[from], attacked[to]);
                        let continuation = |back: usize| i32::from(continuations[back].row(piece.kind(), false)[to]);
                        let score = ((i32::from(main[bucket.index()][from.index()][to])
                            * self.params.order_main_history())
                            >> 4)
                            + (continuation(0) + continuation(1) + continuation(2))
                            + threat_weights[bucket.index()] * piece_value(piece.kind())
                            + i32::from(mv.is_promotion()) * self.params.order_promotion();
                        let is_safe_check = checks[piece.kind()].contains(to)
                            && (bucket == ThreatBucket::SAFE || see_ge(simd, board, mv, 0));
                        score + i32::from(is_safe_check) * self.params.check_order_bonus()
                    },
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
                    |mv| self.history.quiet_score(self.previous, QuietIndex::new(board, self.threats.bucket(mv), mv)),
                );
            },
        );
    }

    /// Most quiet moves are drops. One kind's history entries lie in rows by square, so they are scored in vectors.
    #[inline(always)]
    fn score_drops<S: Simd>(
        &self,
        simd: S,
        board: &Board,
        attacked: &Lanes,
        continuations: [&ContinuationRows; 3],
        list: &mut ScoredMoves,
    ) {
        let (us, threats, params) = (board.side_to_move(), self.threats, self.params);
        let defended = lanes(threats.defended);
        let by_bucket = |square: usize, [neither, if_attacked, if_defended, both]: [i16; 4]| {
            let choose = |mask: i16, set: i16, clear: i16| clear ^ ((set ^ clear) & mask);
            choose(
                defended[square],
                choose(attacked[square], both, if_defended),
                choose(attacked[square], if_attacked, neither),
            )
        };
        let in_units = |score: i32| (score >> SCORE_UNIT.ilog2()) as i16;
        let (threat_weights, main) =
            (threat_weights(params)[1].map(|weight| weight as i16), self.history.main_tables(us));
        let main_weight = (params.order_main_history() << 16) / (16 * SCORE_UNIT);

        for kind in board.hand(us).kinds() {
            let continuation = |back: usize| continuations[back].row(kind, true);
            let main = |bucket: usize| &main[bucket][Square::COUNT + kind.index()];
            let ([a, b, c], main) =
                ([continuation(0), continuation(1), continuation(2)], [main(0), main(1), main(2), main(3)]);
            let (value, penalty) =
                (in_units(piece_value(kind)), in_units(params.order_pawn_drop()) * i16::from(kind == PieceKind::Pawn));
            let mut scores = [0; Square::COUNT];
            for at in 0..Square::COUNT {
                let main = by_bucket(at, [main[0][at], main[1][at], main[2][at], main[3][at]]);
                let continuation = |row: &Lanes| in_units(row[at].into());
                scores[at] = ((i32::from(main) * i32::from(main_weight as i16)) >> 16) as i16
                    + (continuation(a) + continuation(b) + continuation(c))
                    + by_bucket(at, threat_weights) * value
                    - penalty;
            }
            let targets = board.drop_targets(kind);
            for to in targets & threats.checks[kind] & (threats.defended | !threats.attacked) {
                if attacked[to] == 0 || Move::drop(kind, to).is_some_and(|mv| see_ge(simd, board, mv, 0)) {
                    scores[to] += in_units(params.check_order_bonus());
                }
            }
            list.add_drops(simd, kind, targets, &scores);
        }
    }
}

/// A number for each square.
type Lanes = [i16; Square::COUNT];

/// All ones for each square in the set.
#[inline(always)]
fn lanes(squares: Bitboard) -> Lanes {
    let mut lanes = [0; Square::COUNT];
    for line in 0..Square::COUNT / 16 {
        let bits = (squares.bits() >> (16 * line)) as u16;
        for lane in 0..16 {
            lanes[16 * line + lane] = -i16::from(bits & 1 << lane != 0);
        }
    }
    lanes[Square::COUNT - 1] = -((squares.bits() >> (Square::COUNT - 1)) as i16);
    lanes
}

/// What each point of a piece's value adds to the score of a move, then of a drop, by its threat bucket.
#[inline(always)]
fn threat_weights(params: &Params) -> [[i32; 4]; 2] {
    let (risk, escape) = (params.order_threatened_to(), params.order_threatened_from());
    [[0, -risk, escape, escape - risk], [0, -params.order_hanging_drop(), 0, -risk]]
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
    use crate::search::stats::PieceTo;
    use crate::simd::{Scalar, Tier, Vectorised};
    use crate::types::{Color, Piece, Random};

    struct Drain<'a>(&'a MoveScorer<'a>, &'a Board);

    impl Vectorised for Drain<'_> {
        type Output = Vec<(Move, i32)>;

        fn call<S: Simd>(self, simd: S) -> Self::Output {
            let mut list = ScoredMoves::new();
            self.0.score_quiets(simd, self.1, &mut list);
            std::iter::from_fn(|| list.pop(simd, i32::MIN)).collect()
        }
    }

    #[test]
    fn every_quiet_move_comes_once_in_order_with_the_score_that_its_counters_give() {
        let (mut random, mut history, params) =
            (Random::new(1), bytemuck::zeroed_box::<Histories>(), Params::default());
        let previous = [3, 17, 40]
            .map(|at| PieceTo::new(Piece::new(Color::Black, PieceKind::ALL[at % 14]), Square::from_index(at).unwrap()));
        let starts =
            ["R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1", "4k4/9/4p4/9/9/9/4P4/9/4K4 w 2G2NLrb2s2l 1"];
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
                    for &(mv, score) in given.iter().filter(|(mv, _)| !board.gives_check(*mv)) {
                        let quiet = QuietIndex::new(&board, threats.bucket(mv), mv);
                        let continuations = previous.map(|earlier| history.continuation(earlier).get(quiet));
                        let weight = threat_weights(&params)[usize::from(mv.is_drop())][threats.bucket(mv).index()];
                        let promotion = i32::from(mv.is_promotion()) * params.order_promotion();
                        let kind = board.landing_piece(mv).kind();
                        let pawn_drop = i32::from(mv.is_drop() && kind == PieceKind::Pawn) * params.order_pawn_drop();
                        let rounded = |term: i32| if mv.is_drop() { term - term.rem_euclid(SCORE_UNIT) } else { term };
                        let main = rounded((history.main(quiet) * params.order_main_history()) >> 4);
                        let rest = weight * rounded(piece_value(kind)) + promotion - rounded(pawn_drop);
                        let sum = main + continuations.map(rounded).iter().sum::<i32>() + rest;
                        assert_eq!(score, sum - sum.rem_euclid(SCORE_UNIT), "{mv} in {board:?}");
                    }
                }
            }
        }
    }
}
