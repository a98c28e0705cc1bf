//! Which moves have worked lately, for ordering and pruning.

use bytemuck::Zeroable;

use crate::board::Board;
use crate::sys::cpu::prefetch;
use crate::types::{Color, Hand, Move, Piece, PieceKind, Square};

/// A running average that stays within `LIMIT` either way.
#[derive(Clone, Copy, Zeroable)]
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

/// The piece that a move lands and where, with drops kept apart from moves.
#[derive(Clone, Copy)]
pub(super) struct Landing(usize);

impl Landing {
    const COUNT: usize = (Piece::COUNT + 2 * PieceKind::IN_HAND.len()) * Square::COUNT;

    #[inline(always)]
    pub fn new(piece: Piece, mv: Move) -> Self {
        Self((piece.index() + Piece::COUNT * usize::from(mv.is_drop())) * Square::COUNT + mv.to().index())
    }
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
}

/// The moves 1, 2, 4 and 6 plies before.
pub(super) type Contexts = [Context; 4];

/// The counters of all the moves that may follow one.
#[derive(Zeroable)]
pub(super) struct Continuations([Counter; Landing::COUNT]);

impl Continuations {
    #[inline(always)]
    pub fn get(&self, landing: Landing) -> i32 {
        self.0[landing.0].get()
    }

    /// Starts loading the counters of the commonest moves and of the drops from `hand`.
    #[inline(always)]
    pub fn prefetch(&self, color: Color, hand: Hand) {
        for kind in PieceKind::IN_HAND {
            let row = Piece::new(color, kind).index() * Square::COUNT;
            let drops = row + Piece::COUNT * Square::COUNT * usize::from(hand.has(kind));
            for square in [0, 32, 64, 80] {
                prefetch(&self.0[row + square]);
                prefetch(&self.0[drops + square]);
            }
        }
    }
}

#[derive(Zeroable)]
pub(super) struct History {
    /// By colour, origin and destination.
    quiets: [[[Counter; Square::COUNT]; Move::ORIGINS]; 2],
    /// By the piece that lands, where, and its victim.
    captures: [[[Counter; PieceKind::COUNT]; Square::COUNT]; Piece::COUNT],
    continuations: [Continuations; Context::COUNT],
}

const _: () = assert!(size_of::<History>() < 16 << 20);

impl History {
    #[inline(always)]
    pub fn quiet(&self, piece: Piece, mv: Move) -> i32 {
        self.quiets[piece.color()][mv.origin_index()][mv.to()].get()
    }

    #[inline(always)]
    pub fn capture(&self, piece: Piece, to: Square, victim: PieceKind) -> i32 {
        self.captures[piece][to][victim].get()
    }

    #[inline(always)]
    pub fn after(&self, context: Context) -> &Continuations {
        &self.continuations[usize::from(context.0)]
    }

    /// How well a quiet move has done after the last two.
    #[inline(always)]
    pub fn continuation(&self, contexts: &Contexts, piece: Piece, mv: Move) -> i32 {
        let landing = Landing::new(piece, mv);
        self.after(contexts[0]).get(landing) + self.after(contexts[1]).get(landing)
    }

    #[inline(always)]
    pub fn reward_capture(&mut self, board: &Board, mv: Move, bonus: i32) {
        self.captures[board.landing_piece(mv)][mv.to()][board.occupant(mv.to()).kind()].reward(bonus);
    }

    /// `piece` is the one that lands.
    #[inline(always)]
    pub fn reward_quiet(&mut self, contexts: &Contexts, piece: Piece, mv: Move, bonus: i32) {
        self.quiets[piece.color()][mv.origin_index()][mv.to()].reward(bonus);
        let landing = Landing::new(piece, mv).0;
        // Distant moves say less about this one.
        for (&context, bonus) in contexts.iter().zip([bonus, bonus, bonus / 2, bonus / 2]) {
            if context != Context::NONE {
                self.continuations[usize::from(context.0)].0[landing].reward(bonus);
            }
        }
    }
}
