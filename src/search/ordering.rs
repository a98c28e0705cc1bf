//! How promising a move is.

use super::Params;
use super::exposure::{Control, Exposure};
use super::history::{Contexts, Continuations, History, Quiet};
use super::queue::{BULK, Queue};
use super::worker::see;
use crate::board::{Board, CheckSquares, Promotions, capture_value, piece_value};
use crate::simd::Simd;
use crate::types::{Bitboard, Move, Origin, Piece, PieceKind, Square};

/// What ordering needs from the search.
pub(super) struct Guide<'a> {
    pub history: &'a History,
    pub contexts: &'a Contexts,
    pub control: &'a Control,
    pub params: &'a Params,
    pub promotions: Promotions,
}

impl Guide<'_> {
    #[inline(always)]
    pub fn order_captures<S: Simd>(&self, simd: S, board: &Board, queue: &mut Queue) {
        let (history, promotions) = (self.history, self.promotions);
        simd.run(
            #[inline(always)]
            move || {
                queue.clear();
                board.generate_captures(promotions, &mut queue.moves);
                queue.seal(
                    #[inline(always)]
                    |mv| capture_score(board, history, mv),
                );
            },
        );
    }

    #[inline(always)]
    pub fn order_evasions<S: Simd>(&self, simd: S, board: &Board, queue: &mut Queue) {
        const CAPTURES_FIRST: i32 = 1 << 17;
        simd.run(
            #[inline(always)]
            move || {
                queue.clear();
                board.generate_evasions(self.promotions, &mut queue.moves);
                queue.seal(
                    #[inline(always)]
                    |mv| {
                        if board.is_capture(mv) {
                            return CAPTURES_FIRST + capture_score(board, self.history, mv);
                        }
                        // An interposed piece is likely to be taken.
                        let stake = piece_value(board.moved_piece(mv).kind()) * self.params.order_interposition();
                        self.history.record(self.contexts, Quiet::new(board, &Control::IN_CHECK, mv)) - stake
                    },
                );
            },
        );
    }

    #[inline(always)]
    pub fn order_quiets<S: Simd>(&self, simd: S, board: &Board, queue: &mut Queue) {
        simd.run(
            #[inline(always)]
            move || {
                let (checks, us) = (board.check_squares(), board.side_to_move());
                let after = |back: usize| self.history.after(self.contexts[back]);
                let (a, b, c, d) = (after(0), after(1), after(2), after(3));
                // The two nearest contexts change most often, so theirs are the counters that miss the cache.
                a.prefetch(us);
                b.prefetch(us);
                queue.clear();
                board.generate_quiets_but_piece_drops(self.promotions, &mut queue.moves);
                if board.hand(us).has_pieces() {
                    self.order_piece_drops(simd, board, &checks, queue);
                }
                // The sum is spelled out for moves on the board, since this is the search's hottest loop.
                let ([stakes, _], [attacked, _]) = (stakes(self.params), self.control.squares());
                let alone = |exposure| self.history.rows(us, Exposure::numbered(exposure));
                let alone = [alone(0), alone(1), alone(2), alone(3)];
                queue.seal(
                    #[inline(always)]
                    |mv| {
                        let Origin::Board(from) = mv.origin() else { return self.drop_score(simd, board, &checks, mv) };
                        let (piece, to) = (board.occupant(from).promoted_if(mv.is_promotion()), mv.to());
                        let exposure = attacked.bit(to) + 2 * attacked.bit(from);
                        let after = |row: &Continuations| i32::from(row.row(piece, false)[to]);
                        let score = self.weighed(alone[exposure][from.index()][to].into())
                            + (after(a) + after(b) + after(c) + after(d))
                            + stakes[exposure] * piece_value(piece.kind())
                            + i32::from(mv.is_promotion()) * self.params.order_promotion();
                        let is_safe_check =
                            checks[piece.kind()].bit(to) == 1 && (exposure == 0 || see(simd, board, mv, 0));
                        score + i32::from(is_safe_check) * self.params.check_order_bonus()
                    },
                );
            },
        );
    }

    #[inline(always)]
    fn weighed(&self, alone: i32) -> i32 {
        (alone * self.params.order_weight_alone()) >> 4
    }

    #[inline(always)]
    fn drop_score<S: Simd>(&self, simd: S, board: &Board, checks: &CheckSquares, mv: Move) -> i32 {
        let (kind, quiet) = (board.moved_piece(mv).kind(), Quiet::new(board, self.control, mv));
        let after = |back: usize| self.history.after(self.contexts[back]).get(quiet);
        let is_safe_check = checks[kind].contains(mv.to()) && (quiet.exposure.is_safe(mv) || see(simd, board, mv, 0));
        self.weighed(self.history.alone(quiet))
            + (after(0) + after(1) + after(2) + after(3))
            + stakes(self.params)[1][quiet.exposure.index() % 4] * piece_value(kind)
            + i32::from(is_safe_check) * self.params.check_order_bonus()
            - i32::from(kind == PieceKind::Pawn) * self.params.order_pawn_drop()
    }

    /// Most quiet moves are these, and the counters of one kind lie in rows, so they get the same scores in bulk.
    /// Checks are left to be scored one by one.
    #[inline(always)]
    fn order_piece_drops<S: Simd>(&self, simd: S, board: &Board, checks: &CheckSquares, queue: &mut Queue) {
        let (us, [attacked, sheltered]) = (board.side_to_move(), self.control.squares());
        let (attacked, sheltered) = (lanes(attacked), lanes(sheltered));
        let by_exposure = |square: usize, [neither, at, by, both]: [i16; 4]| {
            let choose = |mask: i16, set: i16, clear: i16| clear ^ ((set ^ clear) & mask);
            choose(sheltered[square], choose(attacked[square], both, by), choose(attacked[square], at, neither))
        };
        let [_, stakes] = stakes(self.params).map(|stakes| stakes.map(|stake| stake as i16));

        for kind in board.hand(us).pieces() {
            let piece = Piece::new(us, kind);
            let after = |back: usize| self.history.after(self.contexts[back]).row(piece, true);
            let alone = |exposure| &self.history.rows(us, Exposure::numbered(exposure))[Square::COUNT + kind.index()];
            let ([a, b, c, d], alone) =
                ([after(0), after(1), after(2), after(3)], [alone(0), alone(1), alone(2), alone(3)]);
            let (mut scores, value) = ([0; BULK], piece_value(kind) as i16);
            for at in 0..BULK {
                let alone = by_exposure(at, [alone[0][at], alone[1][at], alone[2][at], alone[3][at]]);
                let follows = i32::from(a[at]) + i32::from(b[at]) + i32::from(c[at]) + i32::from(d[at]);
                scores[at] =
                    self.weighed(alone.into()) + follows + i32::from(by_exposure(at, stakes)) * i32::from(value);
            }
            let targets = board.piece_drops(kind);
            let singly = targets & (checks[kind] | Bitboard(1 << BULK));
            queue.add_drops(simd, kind, targets & !singly, &scores);
            queue.moves.push_drops(kind, singly);
        }
    }
}

/// All ones for each square in the set.
#[inline(always)]
fn lanes(squares: Bitboard) -> [i16; BULK] {
    let mut lanes = [0; BULK];
    for line in 0..BULK / 16 {
        let bits = (squares.0 >> (16 * line)) as u16;
        for lane in 0..16 {
            lanes[16 * line + lane] = -i16::from(bits & 1 << lane != 0);
        }
    }
    lanes
}

/// What each point of a piece's value adds to the score of a move, then of a drop, by its exposure.
#[inline(always)]
fn stakes(params: &Params) -> [[i32; 4]; 2] {
    let (risk, escape) = (params.order_risk(), params.order_escape());
    [[0, -risk, escape, escape - risk], [0, -params.order_loose_drop(), 0, -risk]]
}

/// The most valuable victim first, then by record.
#[inline(always)]
fn capture_score(board: &Board, history: &History, mv: Move) -> i32 {
    let victim = board.occupant(mv.to()).kind();
    6 * capture_value(victim) + history.capture(board.landing_piece(mv), mv.to(), victim) / 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Position;
    use crate::search::history::Context;
    use crate::simd::{Tier, Vectorised};
    use crate::types::{Color, MoveList, Random};

    struct Drain<'a>(&'a Guide<'a>, &'a Board);

    impl Vectorised for Drain<'_> {
        type Output = Vec<(Move, i32)>;

        fn call<S: Simd>(self, simd: S) -> Self::Output {
            let mut queue = Queue::new();
            self.0.order_quiets(simd, self.1, &mut queue);
            std::iter::from_fn(|| queue.pop(simd, i32::MIN)).collect()
        }
    }

    #[test]
    fn every_quiet_move_comes_once_in_order_with_the_score_that_its_counters_give() {
        let (mut random, mut history, params) = (Random::new(1), bytemuck::zeroed_box::<History>(), Params::default());
        let contexts = [3, 17, 40, 77]
            .map(|at| Context::new(Piece::new(Color::Black, PieceKind::ALL[at % 14]), Square::from_index(at).unwrap()));
        let starts =
            ["R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1", "4k4/9/4p4/9/9/9/4P4/9/4K4 w 2G2NLrb2s2l 1"];
        for mut position in starts.repeat(4).into_iter().map(|sfen| sfen.parse::<Position>().unwrap()) {
            while let Some(mv) = random.choose(&position.legal_moves()).filter(|_| position.ply() < 40) {
                let (board, mut expected) = (*position.board(), MoveList::new());
                position.make(mv).unwrap();
                if board.in_check() {
                    continue;
                }
                let (control, promotions) = (Control::new(&board), Promotions::Optional);
                board.generate_quiets(promotions, &mut expected);
                for &mv in expected.iter() {
                    history.reward_quiet(&contexts, Quiet::new(&board, &control, mv), random.below(8000) as i32 - 4000);
                }
                let guide =
                    Guide { history: &history, contexts: &contexts, control: &control, params: &params, promotions };
                for given in Tier::supported().into_iter().map(|tier| tier.dispatch(Drain(&guide, &board))) {
                    assert!(given.is_sorted_by(|a, b| a.1 >= b.1) && given.len() == expected.len(), "{board:?}");
                    assert!(expected.iter().all(|&mv| given.iter().any(|given| given.0 == mv)), "{board:?}");
                    for &(mv, score) in given.iter().filter(|(mv, _)| !board.gives_check(*mv)) {
                        let quiet = Quiet::new(&board, &control, mv);
                        let follows: i32 = contexts.iter().map(|&context| history.after(context).get(quiet)).sum();
                        let stake = stakes(&params)[usize::from(mv.is_drop())][quiet.exposure.index()];
                        let promotion = i32::from(mv.is_promotion()) * params.order_promotion();
                        let kind = board.landing_piece(mv).kind();
                        let pawn_drop = i32::from(mv.is_drop() && kind == PieceKind::Pawn) * params.order_pawn_drop();
                        let rest = follows + stake * piece_value(kind) + promotion - pawn_drop;
                        assert_eq!(score, guide.weighed(history.alone(quiet)) + rest);
                    }
                }
            }
        }
    }
}
