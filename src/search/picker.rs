//! A node's moves, likeliest first. Each stage is generated only if the earlier ones gave no cutoff.

use std::mem::MaybeUninit;

use arrayvec::ArrayVec;

use super::Params;
use super::exposure::Control;
use super::history::{Contexts, History, Quiet};
use super::worker::{legal, see};
use crate::board::{Board, Promotions, capture_value, piece_value};
use crate::simd::{Line, Simd};
use crate::types::{Move, MoveList};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TableMove,
    Generate,
    GoodCaptures,
    Killer,
    GenerateQuiets,
    GoodQuiets,
    BadCaptures,
    BadQuiets,
    /// Evasions, or captures when no quiet move will follow.
    OnlyList,
}

/// Quiet moves that score below this wait until after the losing captures.
const GOOD_QUIET: i32 = -12_000;

/// What ordering needs from the search.
pub(super) struct Guide<'a> {
    pub history: &'a History,
    pub contexts: &'a Contexts,
    pub control: &'a Control,
    pub params: &'a Params,
    pub promotions: Promotions,
}

pub(super) struct Picker {
    stage: Stage,
    table_move: Option<Move>,
    /// Not yet checked for legality.
    killer: Option<Move>,
    captures_only: bool,
    skips_quiets: bool,
    bad_captures: ArrayVec<Move, 32>,
    bad_captures_given: usize,
    queue: Queue,
}

impl Picker {
    /// All the moves. The table's move must be legal.
    #[inline(always)]
    pub fn all(table_move: Option<Move>, killer: Option<Move>) -> Self {
        Self::new(table_move, killer, false)
    }

    /// The captures, or all the evasions of a side in check. The table's move must be one of those.
    #[inline(always)]
    pub fn captures(table_move: Option<Move>) -> Self {
        Self::new(table_move, None, true)
    }

    #[inline(always)]
    fn new(table_move: Option<Move>, killer: Option<Move>, captures_only: bool) -> Self {
        Self {
            stage: Stage::TableMove,
            table_move,
            killer,
            captures_only,
            skips_quiets: false,
            bad_captures: ArrayVec::new(),
            bad_captures_given: 0,
            queue: Queue::new(),
        }
    }

    /// Gives no more quiet moves, evasions apart.
    #[inline(always)]
    pub fn skip_quiets(&mut self) {
        self.skips_quiets = true;
    }

    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, board: &Board, guide: Guide) -> Option<Move> {
        loop {
            let candidate = match self.stage {
                Stage::TableMove => {
                    self.stage = Stage::Generate;
                    if self.table_move.is_some() {
                        return self.table_move;
                    }
                    continue;
                }
                Stage::Generate => {
                    if board.in_check() {
                        self.queue.fill_with_evasions(simd, board, &guide);
                    } else {
                        self.queue.fill_with_captures(simd, board, &guide);
                    }
                    self.stage =
                        if board.in_check() || self.captures_only { Stage::OnlyList } else { Stage::GoodCaptures };
                    continue;
                }
                Stage::OnlyList => self.queue.pop(simd, i32::MIN)?.0,
                Stage::GoodCaptures => {
                    let Some((mv, score)) = self.queue.pop(simd, i32::MIN) else {
                        self.stage = Stage::Killer;
                        continue;
                    };
                    // A capture with a good record is forgiven a small loss.
                    if Some(mv) != self.table_move
                        && !see(simd, board, mv, -score / 32)
                        && self.bad_captures.try_push(mv).is_ok()
                    {
                        continue;
                    }
                    mv
                }
                Stage::Killer => {
                    self.stage = Stage::GenerateQuiets;
                    match self.killer {
                        Some(mv)
                            if !self.skips_quiets
                                && !board.is_capture(mv)
                                && legal(simd, board, mv.bits()).is_some() =>
                        {
                            mv
                        }
                        _ => continue,
                    }
                }
                Stage::GenerateQuiets => {
                    if !self.skips_quiets {
                        self.queue.fill_with_quiets(simd, board, &guide);
                    }
                    self.stage = Stage::GoodQuiets;
                    continue;
                }
                Stage::GoodQuiets => match self.next_quiet(simd, GOOD_QUIET) {
                    Some(mv) => mv,
                    None => {
                        self.stage = Stage::BadCaptures;
                        continue;
                    }
                },
                Stage::BadCaptures => {
                    let Some(&mv) = self.bad_captures.get(self.bad_captures_given) else {
                        self.stage = Stage::BadQuiets;
                        continue;
                    };
                    self.bad_captures_given += 1;
                    mv
                }
                Stage::BadQuiets => self.next_quiet(simd, i32::MIN)?,
            };
            if Some(candidate) != self.table_move {
                return Some(candidate);
            }
        }
    }

    /// The quiet move that is likely to come next.
    #[inline(always)]
    pub fn peek<S: Simd>(&mut self, simd: S) -> Option<Move> {
        if self.stage != Stage::GoodQuiets || self.skips_quiets {
            return None;
        }
        let key = self.queue.best(simd)?;
        Some(self.queue.moves[key as usize % (1 << INDEX_BITS)])
    }

    #[inline(always)]
    fn next_quiet<S: Simd>(&mut self, simd: S, least: i32) -> Option<Move> {
        while !self.skips_quiets {
            let (mv, _) = self.queue.pop(simd, least)?;
            if Some(mv) != self.killer {
                return Some(mv);
            }
        }
        None
    }
}

const INDEX_BITS: u32 = 10;
const LANES: usize = 16;

const _: () = assert!(MoveList::CAPACITY <= 1 << INDEX_BITS);

/// Scored moves. Most nodes try only a few, so each is found by a vector scan and nothing is sorted.
struct Queue {
    moves: MoveList,
    /// A score above each move's index, so that no two are equal. Taken moves and padding are `i32::MIN`.
    /// The lines that cover `moves` are initialised.
    keys: [MaybeUninit<Line>; MoveList::CAPACITY / LANES + 1],
    left: usize,
}

impl Queue {
    #[inline(always)]
    fn new() -> Self {
        Self { moves: MoveList::new(), keys: [const { MaybeUninit::uninit() }; _], left: 0 }
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, generate: impl FnOnce(&mut MoveList), score: impl Fn(Move) -> i32) {
        self.moves.clear();
        generate(&mut self.moves);
        self.left = self.moves.len();
        self.keys[self.left / LANES].write(simd.store(simd.splat_i32(i32::MIN)));
        let keys = self.keys.as_mut_ptr().cast::<i32>();
        for (index, &mv) in self.moves.iter().enumerate() {
            // SAFETY: the line just written is past every lane that a move uses, or holds the last of them.
            unsafe { keys.add(index).write(score(mv) << INDEX_BITS | index as i32) };
        }
    }

    #[inline(always)]
    fn lines(&mut self) -> &mut [Line] {
        // SAFETY: `fill` wrote every lane of these lines.
        unsafe { self.keys[..self.moves.len().div_ceil(LANES)].assume_init_mut() }
    }

    /// The key of the best move that is left.
    #[inline(always)]
    fn best<S: Simd>(&mut self, simd: S) -> Option<i32> {
        if self.left == 0 {
            return None;
        }
        let lines = self.lines();
        let mut best = simd.load(&lines[0]);
        for line in &lines[1..] {
            best = simd.max_i32(best, simd.load(line));
        }
        Some(simd.max_of_i32(best))
    }

    /// Takes the best move, if its score is at least `least`.
    #[inline(always)]
    fn pop<S: Simd>(&mut self, simd: S, least: i32) -> Option<(Move, i32)> {
        let key = self.best(simd)?;
        let (score, index) = (key >> INDEX_BITS, key as usize % (1 << INDEX_BITS));
        if score < least {
            return None;
        }
        bytemuck::cast_slice_mut(self.lines())[index] = i32::MIN;
        self.left -= 1;
        Some((self.moves[index], score))
    }

    #[inline(always)]
    fn fill_with_captures<S: Simd>(&mut self, simd: S, board: &Board, guide: &Guide) {
        let (history, promotions) = (guide.history, guide.promotions);
        simd.run(
            #[inline(always)]
            move || {
                self.fill(
                    simd,
                    #[inline(always)]
                    |list| board.generate_captures(promotions, list),
                    #[inline(always)]
                    |mv| capture_score(board, history, mv),
                );
            },
        );
    }

    #[inline(always)]
    fn fill_with_quiets<S: Simd>(&mut self, simd: S, board: &Board, guide: &Guide) {
        simd.run(
            #[inline(always)]
            move || {
                let checks = board.check_squares();
                let after = |back: usize| guide.history.after(guide.contexts[back]);
                let (a, b, c, d) = (after(0), after(1), after(2), after(3));
                let (us, hand) = (board.side_to_move(), board.hand(board.side_to_move()));
                // The two nearest contexts change most often, so theirs are the counters that miss the cache.
                a.prefetch(us, hand);
                b.prefetch(us, hand);
                let stakes = stakes(guide.params);
                self.fill(
                    simd,
                    #[inline(always)]
                    |list| board.generate_quiets(guide.promotions, list),
                    #[inline(always)]
                    |mv| {
                        let (kind, quiet) = (board.landing_piece(mv).kind(), Quiet::new(board, guide.control, mv));
                        let follows = a.get(quiet) + b.get(quiet) + c.get(quiet) + d.get(quiet);
                        let is_safe_check =
                            checks[kind].contains(mv.to()) && (quiet.exposure.is_safe(mv) || see(simd, board, mv, 0));
                        guide.history.alone(quiet) * guide.params.order_weight_alone() / 16
                            + follows
                            + stakes[usize::from(mv.is_drop())][quiet.exposure.index() % 4] * piece_value(kind)
                            + i32::from(is_safe_check) * guide.params.check_order_bonus()
                    },
                );
            },
        );
    }

    #[inline(always)]
    fn fill_with_evasions<S: Simd>(&mut self, simd: S, board: &Board, guide: &Guide) {
        const CAPTURES_FIRST: i32 = 1 << 17;
        simd.run(
            #[inline(always)]
            move || {
                self.fill(
                    simd,
                    #[inline(always)]
                    |list| board.generate_evasions(guide.promotions, list),
                    #[inline(always)]
                    |mv| {
                        if board.is_capture(mv) {
                            return CAPTURES_FIRST + capture_score(board, guide.history, mv);
                        }
                        guide.history.record(guide.contexts, Quiet::new(board, &Control::IN_CHECK, mv))
                    },
                );
            },
        );
    }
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
