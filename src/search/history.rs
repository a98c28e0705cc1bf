//! The history heuristics: main (butterfly), continuation and capture history, for ordering, pruning and reductions.

use bytemuck::{Pod, Zeroable, cast_ref, cast_slice, cast_slice_mut};

use super::correction::ContinuationCorrectionHistory;
use super::stats::{HistoryEntry, PieceTo, PreviousMoves};
use super::threats::ThreatBucket;
use crate::board::Board;
use crate::sys::cpu::prefetch;
use crate::types::{Color, Move, Piece, PieceKind, Square};

/// A quiet move's indexes into the tables, worked out once.
#[derive(Clone, Copy)]
pub(super) struct QuietIndex {
    /// By colour, threat bucket, origin and destination.
    main: u32,
    /// By colour, the kind that lands and its square, with drops kept apart from moves.
    continuation: u16,
}

impl QuietIndex {
    const MAIN_SIZE: usize = 2 * ThreatBucket::COUNT * Move::ORIGINS * Square::COUNT;

    #[inline(always)]
    pub fn new(board: &Board, bucket: ThreatBucket, mv: Move) -> Self {
        let (us, to) = (board.side_to_move(), mv.to().index());
        let main = Self::main_row(us, bucket, mv.origin_index()) + to;
        let row = us.index() * ContinuationRows::COUNT
            + ContinuationRows::index(board.landing_piece(mv).kind(), mv.is_drop());
        Self { main: main as u32, continuation: (row * Square::COUNT + to) as u16 }
    }

    #[inline(always)]
    fn main_row(color: Color, bucket: ThreatBucket, origin: usize) -> usize {
        ((color.index() * ThreatBucket::COUNT + bucket.index()) * Move::ORIGINS + origin) * Square::COUNT
    }
}

/// One colour's half of a continuation history. A node reads no other, so its rows lie together.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct ContinuationRows([[HistoryEntry; Square::COUNT]; ContinuationRows::COUNT]);

impl ContinuationRows {
    const COUNT: usize = PieceKind::IN_HAND.len() + PieceKind::COUNT;

    #[inline(always)]
    fn index(kind: PieceKind, is_drop: bool) -> usize {
        kind.index() + PieceKind::IN_HAND.len() * usize::from(!is_drop)
    }

    /// By destination, for the moves or the drops that land `kind`.
    #[inline(always)]
    pub fn row(&self, kind: PieceKind, is_drop: bool) -> &[i16; Square::COUNT] {
        cast_ref(&self.0[Self::index(kind, is_drop)])
    }

    /// Starts loading the entries of the commonest moves, which are those of unpromoted pieces.
    #[inline(always)]
    pub fn prefetch(&self) {
        let entries = self.0[Self::index(PieceKind::Pawn, false)..=Self::index(PieceKind::King, false)].as_flattened();
        for line in 0..entries.len().div_ceil(32) {
            prefetch(&entries[32 * line]);
        }
    }
}

/// The continuation history of one earlier move: an entry for each move that may follow it.
#[derive(Zeroable)]
pub(super) struct PieceToHistory([ContinuationRows; 2]);

impl PieceToHistory {
    #[inline(always)]
    pub fn get(&self, quiet: QuietIndex) -> i32 {
        cast_slice::<_, HistoryEntry>(&self.0)[usize::from(quiet.continuation)].get()
    }

    #[inline(always)]
    fn entry_mut(&mut self, quiet: QuietIndex) -> &mut HistoryEntry {
        &mut cast_slice_mut(&mut self.0)[usize::from(quiet.continuation)]
    }

    #[inline(always)]
    pub fn of(&self, color: Color) -> &ContinuationRows {
        &self.0[color]
    }
}

/// All of one thread's tables, in one allocation.
#[derive(Zeroable)]
pub(super) struct Histories {
    main: [HistoryEntry; QuietIndex::MAIN_SIZE],
    /// By the piece that lands, its square, and its victim.
    capture: [[[HistoryEntry; PieceKind::COUNT]; Square::COUNT]; Piece::COUNT],
    pub correction: ContinuationCorrectionHistory,
    continuation: [PieceToHistory; PieceTo::COUNT],
}

const _: () = assert!(size_of::<Histories>() < 20 << 20);

impl Histories {
    #[inline(always)]
    pub fn main(&self, quiet: QuietIndex) -> i32 {
        self.main[quiet.main as usize].get()
    }

    /// The main history out of check: by threat bucket, origin and destination. Drops come after the squares, by kind.
    #[inline(always)]
    pub fn main_tables(&self, color: Color) -> &[[[i16; Square::COUNT]; Move::ORIGINS]; 4] {
        let entries: &[i16] = cast_slice(&self.main[QuietIndex::main_row(color, ThreatBucket::SAFE, 0)..]);
        entries.as_chunks().0.as_chunks().0.first_chunk().expect("the tables are whole")
    }

    #[inline(always)]
    pub fn capture(&self, piece: Piece, to: Square, victim: PieceKind) -> i32 {
        self.capture[piece][to][victim].get()
    }

    #[inline(always)]
    pub fn continuation(&self, earlier: PieceTo) -> &PieceToHistory {
        &self.continuation[earlier.index()]
    }

    /// A quiet move's history score: its main history, and its continuation histories after the last two moves.
    #[inline(always)]
    pub fn quiet_score(&self, previous: &PreviousMoves, quiet: QuietIndex) -> i32 {
        self.main(quiet) + self.continuation(previous[0]).get(quiet) + self.continuation(previous[1]).get(quiet)
    }

    /// History aging, between searches: the main history soon goes stale as a game moves on.
    pub fn decay_main(&mut self, sixteenths_kept: i32) {
        self.main.iter_mut().for_each(|entry| entry.decay(sixteenths_kept));
    }

    #[inline(always)]
    pub fn update_capture(&mut self, board: &Board, mv: Move, bonus: i32) {
        self.capture[board.landing_piece(mv)][mv.to()][board.occupant(mv.to()).kind()].update(bonus);
    }

    #[inline(always)]
    pub fn update_quiet(&mut self, previous: &PreviousMoves, quiet: QuietIndex, bonus: i32) {
        self.update_main(quiet, bonus);
        self.update_continuation(previous, quiet, bonus);
    }

    #[inline(always)]
    pub fn update_main(&mut self, quiet: QuietIndex, bonus: i32) {
        // These entries are shared by far more positions than a continuation's, so they learn a little slower.
        self.main[quiet.main as usize].update(bonus * 13 / 16);
    }

    #[inline(always)]
    pub fn update_continuation(&mut self, previous: &PreviousMoves, quiet: QuietIndex, bonus: i32) {
        // The move 4 plies back says less about this one than the last two.
        for (&earlier, bonus) in previous.iter().zip([bonus, bonus, bonus / 2]) {
            if earlier != PieceTo::NONE {
                self.continuation[earlier.index()].entry_mut(quiet).update(bonus);
            }
        }
    }
}
