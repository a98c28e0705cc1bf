//! The accumulator stack, with incremental updates and Finny tables.
//!
//! Making a move only records the dirty pieces, and the update from the ply before comes while the search waits for its
//! table. If that ply was skipped, or a king move changes every feature, there is a refresh, which starts from the
//! Finny table's entry for that king square. HalfKPE9 always refreshes, since a move changes the effects on pieces all
//! over the board.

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
    is_computed: bool,
}

const ROOT: AccumulatorState = AccumulatorState { change: None, is_computed: false };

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
        self.states[self.top] = AccumulatorState { change: Some(change), is_computed: false };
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
        self.states[self.top].is_computed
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
        let (top, features) = (self.top, transformer.features);
        let change = self.states[top].change.filter(|_| self.states[top - 1].is_computed);
        self.states[top].is_computed = true;
        let (earlier, to) = self.values[..2 * (top + 1) * blocks].split_at_mut(2 * top * blocks);
        if features == FeatureSet::HalfKpE9 {
            return self.finny_table.refresh_with_effects(simd, transformer, board, to);
        }
        for perspective in Color::ALL {
            let (indexer, to) =
                (transformer.indexers.get(board, perspective), &mut to[perspective.index() * blocks..][..blocks]);
            match change {
                Some(change)
                    if change.moved != Piece::new(perspective, PieceKind::King) || !features.has_king_buckets() =>
                {
                    let from = &earlier[(2 * (top - 1) + perspective.index()) * blocks..];
                    apply_change(simd, transformer, indexer, change, from, to);
                }
                _ => self.finny_table.refresh(simd, transformer, indexer, board, to),
            }
        }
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
