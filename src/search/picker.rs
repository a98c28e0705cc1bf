//! A node's moves, likeliest first. Each stage is generated only if the earlier ones gave no cutoff.

use arrayvec::ArrayVec;

use super::ordering::Guide;
use super::queue::Queue;
use super::worker::{legal, see};
use crate::board::Board;
use crate::simd::Simd;
use crate::types::Move;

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
const GOOD_QUIET: i32 = -9000;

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
                        guide.order_evasions(simd, board, &mut self.queue);
                    } else {
                        guide.order_captures(simd, board, &mut self.queue);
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
                        && !guide.control.exposure(mv).is_safe(mv)
                        && !see(simd, board, mv, -score / 24)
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
                        guide.order_quiets(simd, board, &mut self.queue);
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
        Some(self.queue.peek(simd)?.0)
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
