//! The accumulator stack, with lazy updates and Finny tables.
//!
//! Making a move only records the dirty pieces. An evaluation updates the accumulators incrementally from the nearest
//! computed ply. A king move that changes every feature needs a refresh, which starts from the Finny table's entry for
//! that king square. HalfKPE9 always refreshes, since a move changes the effects on pieces all over the board.

use arrayvec::ArrayVec;

use super::effects::Effects;
use super::features::{FeatureIndexer, FeatureSet, absent_pieces};
use super::transformer::FeatureTransformer;
use super::update::Block;
use crate::board::{Board, DirtyPiece, Group};
use crate::simd::{CacheLine, Simd};
use crate::types::{Bitboard, Color, Piece, PieceKind, Square, score::MAX_PLY};

#[derive(Clone, Copy)]
struct AccumulatorState {
    /// The dirty pieces. `None` at the root.
    change: Option<DirtyPiece>,
    /// By perspective.
    is_computed: [bool; 2],
}

const ROOT: AccumulatorState = AccumulatorState { change: None, is_computed: [false; 2] };

pub(super) struct AccumulatorStack {
    states: [AccumulatorState; MAX_PLY + 1],
    top: usize,
    /// An accumulator for each ply and perspective.
    values: Vec<Block>,
    finny_table: FinnyTable,
}

impl AccumulatorStack {
    pub fn new(transformer: &FeatureTransformer) -> Self {
        let values = vec![[CacheLine::ZERO; 2]; 2 * (MAX_PLY + 1) * transformer.blocks];
        Self { states: [ROOT; MAX_PLY + 1], top: 0, values, finny_table: FinnyTable::new(transformer) }
    }

    pub fn reset(&mut self, root: &Board) {
        (self.top, self.states[0]) = (0, ROOT);
        self.finny_table.absent = absent_pieces(root);
    }

    #[inline(always)]
    pub fn push(&mut self, change: DirtyPiece) {
        self.top += 1;
        self.states[self.top] = AccumulatorState { change: Some(change), is_computed: [false; 2] };
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.top -= 1;
    }

    /// How many moves have been pushed, and the last of them.
    #[inline(always)]
    pub fn top(&self) -> (usize, Option<DirtyPiece>) {
        (self.top, self.states[self.top].change)
    }

    #[inline(always)]
    pub fn is_up_to_date(&self) -> bool {
        self.states[self.top].is_computed == [true; 2]
    }

    /// The accumulators that are up to date, by perspective. `blocks` is the transformer's.
    #[inline(always)]
    pub fn current(&self, blocks: usize) -> [&[Block]; 2] {
        debug_assert!(self.is_up_to_date());
        self.values[2 * self.top * blocks..][..2 * blocks].split_at(blocks).into()
    }

    /// Brings them up to `board`, where the pushed moves lead.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, transformer: &FeatureTransformer, blocks: usize, board: &Board) {
        if transformer.features != FeatureSet::HalfKpE9 {
            self.update_incrementally(simd, transformer, blocks, board);
        } else {
            self.finny_table.refresh_with_effects(simd, transformer, board, &mut self.values[2 * self.top * blocks..]);
            self.states[self.top].is_computed = [true; 2];
        }
    }

    /// Both perspectives nearly always lag by the same plies, so one pass over those serves both.
    #[inline(always)]
    fn update_incrementally<S: Simd>(
        &mut self,
        simd: S,
        transformer: &FeatureTransformer,
        blocks: usize,
        board: &Board,
    ) {
        let indexers = &transformer.indexers;
        let (black, white) = (indexers.get(board, Color::Black), indexers.get(board, Color::White));
        let computed = [
            self.nearest_computed(simd, transformer, black, board),
            self.nearest_computed(simd, transformer, white, board),
        ];
        for ply in computed[0].min(computed[1]) + 1..self.top + 1 {
            let (from, to) = self.values[2 * (ply - 1) * blocks..][..4 * blocks].split_at_mut(2 * blocks);
            let state = &mut self.states[ply];
            let Some(change) = state.change else { continue };
            if ply > computed[0] {
                apply_change(simd, transformer, black, change, &from[..blocks], &mut to[..blocks]);
                state.is_computed[0] = true;
            }
            if ply > computed[1] {
                apply_change(simd, transformer, white, change, &from[blocks..], &mut to[blocks..]);
                state.is_computed[1] = true;
            }
        }
    }

    /// The last ply that a perspective can be updated from. If there is none, it refreshes the top one.
    #[inline(always)]
    fn nearest_computed<S: Simd>(
        &mut self,
        simd: S,
        transformer: &FeatureTransformer,
        indexer: &FeatureIndexer,
        board: &Board,
    ) -> usize {
        let (perspective, mut ply) = (indexer.perspective, self.top);
        let refresh_trigger =
            transformer.features.has_king_buckets().then_some(Piece::new(perspective, PieceKind::King));
        while !self.states[ply].is_computed[perspective] {
            if self.states[ply].change.is_none_or(|change| Some(change.moved) == refresh_trigger) {
                let to = &mut self.values[(2 * self.top + perspective.index()) * transformer.blocks..];
                self.finny_table.refresh(simd, transformer, indexer, board, to);
                self.states[self.top].is_computed[perspective] = true;
                return self.top;
            }
            ply -= 1;
        }
        ply
    }
}

#[inline(always)]
fn apply_change<S: Simd>(
    simd: S,
    transformer: &FeatureTransformer,
    indexer: &FeatureIndexer,
    change: DirtyPiece,
    from: &[Block],
    to: &mut [Block],
) {
    match indexer.deltas(change) {
        (moved, None) => transformer.apply_deltas(simd, from, to, [moved]),
        (moved, Some(captured)) => transformer.apply_deltas(simd, from, to, [moved, captured]),
    }
}

/// The accumulator refresh cache: for each perspective and king square, the last board refreshed there and its
/// accumulator. A refresh applies only the difference from that board.
struct FinnyTable {
    /// With the count of absent pieces that the accumulator includes.
    boards: Vec<(Board, usize)>,
    /// Those of each board, for HalfKPE9 only.
    effects: Vec<Effects>,
    values: Vec<Block>,
    /// The count of absent pieces in the current game.
    absent: usize,
}

/// `Setup` allows 44 pieces with the kings, and a refresh changes the absent row at most 38 times.
type FeatureList = ArrayVec<usize, 96>;

impl FinnyTable {
    fn new(transformer: &FeatureTransformer) -> Self {
        let entries = if transformer.features.has_king_buckets() { 2 * Square::COUNT } else { 2 };
        let values = transformer.biases.repeat(entries);
        let effects = vec![Effects::NONE; if transformer.features == FeatureSet::HalfKpE9 { entries } else { 0 }];
        Self { boards: vec![(Board::EMPTY, 0); entries], effects, values, absent: 0 }
    }

    #[inline(always)]
    fn refresh<S: Simd>(
        &mut self,
        simd: S,
        transformer: &FeatureTransformer,
        indexer: &FeatureIndexer,
        board: &Board,
        to: &mut [Block],
    ) {
        simd.run(
            #[inline(always)]
            move || {
                let cached = &self.boards[Self::entry(indexer)].0;
                let (changed, mut features) =
                    (changed_squares(cached, board), [FeatureList::new(), FeatureList::new()]);
                for (side, board) in [board, cached].into_iter().enumerate() {
                    for square in changed & board.occupied() {
                        features[side].push(indexer.on_board(board.occupant(square), square));
                    }
                }
                self.update_entry(simd, transformer, indexer, board, &mut features, to);
            },
        );
    }

    /// Refreshes both perspectives into `to`.
    #[inline(always)]
    fn refresh_with_effects<S: Simd>(
        &mut self,
        simd: S,
        transformer: &FeatureTransformer,
        board: &Board,
        to: &mut [Block],
    ) {
        simd.run(
            #[inline(always)]
            move || {
                let effects = Effects::of(board);
                for perspective in Color::ALL {
                    let indexer = transformer.indexers.get(board, perspective);
                    let cached = &self.boards[Self::entry(indexer)].0;
                    let cached_effects = std::mem::replace(&mut self.effects[Self::entry(indexer)], effects);
                    let changed = changed_squares(cached, board) | effects.changed_squares(&cached_effects);
                    let mut features = [FeatureList::new(), FeatureList::new()];
                    for (side, (board, effects)) in [(board, effects), (cached, cached_effects)].into_iter().enumerate()
                    {
                        for square in changed & board.occupied() {
                            features[side].push(indexer.in_plane(
                                board.occupant(square),
                                square,
                                effects.plane(perspective, square),
                            ));
                        }
                    }
                    let to = &mut to[perspective.index() * transformer.blocks..];
                    self.update_entry(simd, transformer, indexer, board, &mut features, to);
                }
            },
        );
    }

    #[inline(always)]
    fn entry(indexer: &FeatureIndexer) -> usize {
        2 * usize::from(indexer.king) + indexer.perspective.index()
    }

    /// Updates the entry to `board` and copies its accumulator to `to`, given the features that differ on the board.
    #[inline(always)]
    fn update_entry<S: Simd>(
        &mut self,
        simd: S,
        transformer: &FeatureTransformer,
        indexer: &FeatureIndexer,
        board: &Board,
        [added, removed]: &mut [FeatureList; 2],
        to: &mut [Block],
    ) {
        let (cached, cached_absent) = &mut self.boards[Self::entry(indexer)];
        list_extra_in_hand(indexer, board, cached, added);
        list_extra_in_hand(indexer, cached, board, removed);
        (*cached_absent..self.absent).for_each(|_| added.push(indexer.absent()));
        (self.absent..*cached_absent).for_each(|_| removed.push(indexer.absent()));
        (*cached, *cached_absent) = (*board, self.absent);

        let values = &mut self.values[Self::entry(indexer) * transformer.blocks..][..transformer.blocks];
        transformer.add_sub(simd, values, added, removed);
        to[..values.len()].copy_from_slice(values);
    }
}

/// The pieces of one group and colour share their features, so the groups tell every change that matters.
#[inline(always)]
fn changed_squares(a: &Board, b: &Board) -> Bitboard {
    let mut changed = a.pieces(Color::Black) ^ b.pieces(Color::Black);
    for group in Group::ALL {
        changed |= a.group(group) ^ b.group(group);
    }
    changed
}

/// Lists the features of the pieces in hand that `board` has and `other` lacks.
#[inline(always)]
fn list_extra_in_hand(indexer: &FeatureIndexer, board: &Board, other: &Board, features: &mut FeatureList) {
    for owner in Color::ALL {
        if !other.hand(owner).dominates(board.hand(owner)) {
            for kind in PieceKind::IN_HAND {
                for others in other.hand(owner).count(kind)..board.hand(owner).count(kind) {
                    features.push(indexer.in_hand(owner, kind, others));
                }
            }
        }
    }
}
