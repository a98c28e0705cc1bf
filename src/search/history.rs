//! Which moves have worked lately, for ordering and pruning.

use bytemuck::{Pod, Zeroable};

use super::correction::Corrections;
use super::exposure::{Control, Exposure};
use crate::board::Board;
use crate::sys::cpu::prefetch;
use crate::types::{Color, Move, Piece, PieceKind, Square};

/// A running average that stays within `LIMIT` either way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Counter(i16);

impl Counter {
    const LIMIT: i32 = 1 << 14;

    #[inline(always)]
    pub fn get(self) -> i32 {
        i32::from(self.0)
    }

    /// The nearer the counter is to the limit, the less a bonus in that direction moves it.
    #[inline(always)]
    pub fn reward(&mut self, bonus: i32) {
        debug_assert!(bonus.abs() <= Self::LIMIT);
        self.0 = (self.get() + bonus - self.get() * bonus.abs() / Self::LIMIT) as i16;
    }
}

/// A quiet move, as its places in the tables.
#[derive(Clone, Copy)]
pub(super) struct Quiet {
    /// By colour, exposure, origin and destination.
    alone: u32,
    /// The piece that lands and where, with drops kept apart from moves.
    landing: u16,
    pub exposure: Exposure,
}

impl Quiet {
    const ALONE: usize = 2 * Exposure::COUNT * Move::ORIGINS * Square::COUNT;
    const LANDINGS: usize = (Piece::COUNT + 2 * PieceKind::IN_HAND.len()) * Square::COUNT;

    #[inline(always)]
    pub fn new(board: &Board, control: &Control, mv: Move) -> Self {
        let (piece, exposure, to) = (board.landing_piece(mv), control.exposure(mv), mv.to().index());
        let alone = Self::alone_row(board.side_to_move(), exposure, mv.origin_index()) + to;
        Self { alone: alone as u32, landing: (Self::landing_row(piece, mv.is_drop()) + to) as u16, exposure }
    }

    #[inline(always)]
    fn alone_row(color: Color, exposure: Exposure, origin: usize) -> usize {
        ((color.index() * Exposure::COUNT + exposure.index()) * Move::ORIGINS + origin) * Square::COUNT
    }

    #[inline(always)]
    fn landing_row(piece: Piece, is_drop: bool) -> usize {
        (piece.index() + Piece::COUNT * usize::from(is_drop)) * Square::COUNT
    }
}

/// The counters from `start`, by destination.
#[inline(always)]
fn row(counters: &[Counter], start: usize) -> &[i16; Square::COUNT] {
    bytemuck::cast_slice(&counters[start..]).first_chunk().expect("a row is whole")
}

/// An earlier move, as what a later one answers or follows up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Context(u16);

impl Context {
    const COUNT: usize = Piece::COUNT * Square::COUNT + 1;
    /// A pass, or a move before the root. Its counters stay zero.
    pub const NONE: Self = Self(Self::COUNT as u16 - 1);

    #[inline(always)]
    pub fn new(piece: Piece, to: Square) -> Self {
        Self((piece.index() * Square::COUNT + to.index()) as u16)
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.into()
    }
}

/// The moves 1, 2, 4 and 6 plies before.
pub(super) type Contexts = [Context; 4];

/// The counters of all the moves that may follow one.
#[derive(Zeroable)]
pub(super) struct Continuations([Counter; Quiet::LANDINGS]);

impl Continuations {
    #[inline(always)]
    pub fn get(&self, quiet: Quiet) -> i32 {
        self.0[usize::from(quiet.landing)].get()
    }

    /// By destination, for the moves or the drops that land `piece`.
    #[inline(always)]
    pub fn row(&self, piece: Piece, is_drop: bool) -> &[i16; Square::COUNT] {
        row(&self.0, Quiet::landing_row(piece, is_drop))
    }

    /// Starts loading the counters of the commonest moves.
    #[inline(always)]
    pub fn prefetch(&self, color: Color) {
        for kind in PieceKind::IN_HAND {
            for square in [0, 32, 64, 80] {
                prefetch(&self.0[Quiet::landing_row(Piece::new(color, kind), false) + square]);
            }
        }
    }
}

#[derive(Zeroable)]
pub(super) struct History {
    quiets: [Counter; Quiet::ALONE],
    /// By the piece that lands, where, and its victim.
    captures: [[[Counter; PieceKind::COUNT]; Square::COUNT]; Piece::COUNT],
    pub corrections: Corrections,
    continuations: [Continuations; Context::COUNT],
}

const _: () = assert!(size_of::<History>() < 20 << 20);

impl History {
    #[inline(always)]
    pub fn alone(&self, quiet: Quiet) -> i32 {
        self.quiets[quiet.alone as usize].get()
    }

    /// As [`alone`](Self::alone), by origin and destination. Drops come after the squares, by kind.
    #[inline(always)]
    pub fn rows(&self, color: Color, exposure: Exposure) -> &[[i16; Square::COUNT]; Move::ORIGINS] {
        let counters: &[i16] = bytemuck::cast_slice(&self.quiets[Quiet::alone_row(color, exposure, 0)..]);
        counters.as_chunks().0.first_chunk().expect("a table is whole")
    }

    #[inline(always)]
    pub fn capture(&self, piece: Piece, to: Square, victim: PieceKind) -> i32 {
        self.captures[piece][to][victim].get()
    }

    #[inline(always)]
    pub fn after(&self, context: Context) -> &Continuations {
        &self.continuations[usize::from(context.0)]
    }

    /// How well a quiet move has done, alone and after the last two.
    #[inline(always)]
    pub fn record(&self, contexts: &Contexts, quiet: Quiet) -> i32 {
        self.alone(quiet) + self.after(contexts[0]).get(quiet) + self.after(contexts[1]).get(quiet)
    }

    /// Keeps so many sixteenths of what moves have done alone, which soon goes stale as a game moves on.
    pub fn fade(&mut self, kept: i32) {
        self.quiets.iter_mut().for_each(|counter| counter.0 = (counter.0 >> 4) * kept as i16);
    }

    #[inline(always)]
    pub fn reward_capture(&mut self, board: &Board, mv: Move, bonus: i32) {
        self.captures[board.landing_piece(mv)][mv.to()][board.occupant(mv.to()).kind()].reward(bonus);
    }

    #[inline(always)]
    pub fn reward_quiet(&mut self, contexts: &Contexts, quiet: Quiet, bonus: i32) {
        self.reward_alone(quiet, bonus);
        self.reward_after(contexts, quiet, bonus);
    }

    #[inline(always)]
    pub fn reward_alone(&mut self, quiet: Quiet, bonus: i32) {
        // These counters are shared by far more positions than a continuation's, so they learn a little slower.
        self.quiets[quiet.alone as usize].reward(bonus * 13 / 16);
    }

    #[inline(always)]
    pub fn reward_after(&mut self, contexts: &Contexts, quiet: Quiet, bonus: i32) {
        // Distant moves say less about this one.
        for (&context, bonus) in contexts.iter().zip([bonus, bonus, bonus / 2, bonus * 5 / 8]) {
            if context != Context::NONE {
                self.continuations[usize::from(context.0)].0[usize::from(quiet.landing)].reward(bonus);
            }
        }
    }
}
