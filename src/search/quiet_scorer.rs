//! The scores of a node's quiet moves: their histories, what they would do, and how near they land to the fight.
//!
//! A score is about 8,000 times the log-odds that the move beats alpha, so pruning and reductions use it too.

use super::history::{ContinuationRows, Histories};
use super::params::Params;
use super::prospects::Prospects;
use super::scored_moves::SCORE_UNIT;
use super::stats::PreviousMoves;
use super::threats::{ThreatBucket, Threats};
use crate::board::{Board, piece_value};
use crate::types::{Bitboard, Move, Origin, PieceKind, Square};

/// A number for each square.
pub(super) type Lanes = [i16; Square::COUNT];

pub(super) struct QuietScorer<'a> {
    board: &'a Board,
    params: &'a Params,
    threats: &'a Threats,
    prospects: Prospects,
    main: &'a [[Lanes; Move::ORIGINS]; 4],
    continuations: [&'a ContinuationRows; 3],
    attacked: Lanes,
    /// What any move to a square gets, in units.
    by_square: Lanes,
}

impl<'a> QuietScorer<'a> {
    #[inline(always)]
    pub fn new(
        board: &'a Board,
        history: &'a Histories,
        previous: &PreviousMoves,
        threats: &'a Threats,
        params: &'a Params,
    ) -> Self {
        let us = board.side_to_move();
        let continuation = |back: usize| history.continuation(previous[back]).of(us);
        let continuations = [continuation(0), continuation(1), continuation(2)];
        // The last two moves change most often, so theirs are the tables that miss the cache.
        continuations[0].prefetch();
        continuations[1].prefetch();

        // A piece en prise makes every move worse, but for those that take it away.
        let (prospects, mut at_stake) = (Prospects::new(board, threats), 0);
        for square in prospects.en_prise {
            at_stake = piece_value(board.occupant(square).kind()).max(at_stake);
        }
        let row = |square: Option<Square>| &NEARNESS[square.map_or(Square::COUNT, Square::index)];
        let (their_king, our_king, last) = (row(board.king(!us)), row(board.king(us)), row(previous[0].square()));
        let mut by_square = [0; Square::COUNT];
        for at in 0..Square::COUNT {
            by_square[at] = i16::from(their_king[at]) * in_units(params.order_near_their_king())
                + i16::from(our_king[at]) * in_units(params.order_near_our_king())
                + i16::from(last[at].saturating_sub(1)) * in_units(params.order_near_last_move())
                - in_units(at_stake * params.order_at_stake());
        }
        let (main, attacked) = (history.main_tables(us), lanes(threats.attacked));
        Self { board, params, threats, prospects, main, continuations, attacked, by_square }
    }

    #[inline(always)]
    pub fn board_move(&self, mv: Move) -> i32 {
        let Origin::Board(from) = mv.origin() else { unreachable!() };
        let (params, moved, to) = (self.params, self.board.occupant(from), mv.to());
        let kind = moved.promoted_if(mv.is_promotion()).kind();
        let bucket = ThreatBucket::from_masks(self.attacked[from], self.attacked[to]);
        let continuation = |back: usize| i32::from(self.continuations[back].row(kind, false)[to]);
        let history = i32::from(self.main[bucket.index()][from.index()][to])
            + continuation(0)
            + continuation(1)
            + continuation(2);

        let (prospects, lands_on) = (&self.prospects.by_kind[kind], |set: Bitboard| i32::from(set.contains(to)));
        // After a discovered check, the opponent seldom has time to take the piece.
        let (loses, checks) = match self.board.discovers_check(mv) {
            true => (0, 1),
            false => (lands_on(prospects.losing_moves), lands_on(self.threats.checks[kind])),
        };
        let escapes = i32::from(self.prospects.en_prise.contains(from));
        history
            + i32::from(self.by_square[to]) * SCORE_UNIT
            + piece_value(moved.kind()) * (escapes * params.order_escape() - loses * params.order_loss())
            + (1 - loses) * (lands_on(prospects.attacks) * params.order_attack() + checks * params.order_safe_check())
            + lands_on(prospects.attacks_better) * params.order_attack_better()
            + lands_on(prospects.defends) * params.order_defence()
            + checks * params.order_check()
            + i32::from(mv.is_promotion()) * params.order_promotion()
    }

    /// The same terms for the drops of one kind, in units. Most quiet moves are drops, and their history entries lie in
    /// rows by square, so they are scored in vectors.
    #[inline(always)]
    pub fn drops(&self, kind: PieceKind, defended: &Lanes) -> Lanes {
        let (params, prospects) = (self.params, &self.prospects.by_kind[kind]);
        let continuation = |back: usize| self.continuations[back].row(kind, true);
        let main = |bucket: usize| &self.main[bucket][Square::COUNT + kind.index()];
        let ([a, b, c], main) =
            ([continuation(0), continuation(1), continuation(2)], [main(0), main(1), main(2), main(3)]);
        let (loses, checks) = (lanes(prospects.losing_drops), lanes(self.threats.checks[kind]));
        let (attacks, better) = (lanes(prospects.attacks), lanes(prospects.attacks_better));
        let (defends, loss) = (lanes(prospects.defends), in_units(piece_value(kind) * params.order_loss()));

        let mut scores = [0; Square::COUNT];
        for at in 0..Square::COUNT {
            let choose = |mask: &Lanes, set: i16, clear: i16| clear ^ ((set ^ clear) & mask[at]);
            let (entry, bonus) =
                (|entry: i16| in_units(entry.into()), |mask: &Lanes, score| mask[at] & in_units(score));
            let main = choose(
                defended,
                choose(&self.attacked, main[3][at], main[2][at]),
                choose(&self.attacked, main[1][at], main[0][at]),
            );
            let if_safe = bonus(&attacks, params.order_attack()) + bonus(&checks, params.order_safe_check());
            scores[at] = (entry(main) + entry(a[at]) + entry(b[at]) + entry(c[at]))
                + self.by_square[at]
                + choose(&loses, -loss, if_safe)
                + bonus(&better, params.order_attack_better())
                + bonus(&defends, params.order_defence())
                + bonus(&checks, params.order_check());
        }
        scores
    }
}

#[inline(always)]
fn in_units(score: i32) -> i16 {
    (score >> SCORE_UNIT.ilog2()) as i16
}

/// All ones for each square in the set.
#[inline(always)]
pub(super) fn lanes(squares: Bitboard) -> Lanes {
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

/// Five less the king's steps between two squares, or nothing. The last row is for no square.
static NEARNESS: [[u8; Square::COUNT]; Square::COUNT + 1] = {
    let mut table = [[0; Square::COUNT]; Square::COUNT + 1];
    let mut pair = 0;
    while pair < Square::COUNT * Square::COUNT {
        let (a, b) = (pair / Square::COUNT, pair % Square::COUNT);
        let (files, ranks) = ((a / 9).abs_diff(b / 9), (a % 9).abs_diff(b % 9));
        table[a][b] = 5_usize.saturating_sub(if files > ranks { files } else { ranks }) as u8;
        pair += 1;
    }
    table
};
