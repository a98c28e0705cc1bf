//! Efficiently updatable neural networks. The shape is data, so one binary runs them all.

mod accumulator;
mod classic;
mod features;
mod layers;
mod shape;
mod transformer;

use std::sync::Arc;

use accumulator::Accumulators;
pub use classic::LoadError;
pub use features::FeatureSet;
use layers::{Head, Scratch};
pub use shape::Shape;
use transformer::Transformer;

use crate::board::{Board, Change};
use crate::simd::Simd;
use crate::types::{Value, score::MAX_EVAL};

/// A loaded network, shared by all threads.
pub struct Network {
    shape: Shape,
    transformer: Transformer,
    head: Head,
}

impl Network {
    pub fn shape(&self) -> Shape {
        self.shape
    }
}

/// What one thread needs to evaluate with a network.
pub struct NetworkState {
    network: Arc<Network>,
    scale: i32,
    accumulators: Accumulators,
    scratch: Scratch,
}

impl NetworkState {
    pub(super) fn new(network: Arc<Network>, scale: i32) -> Self {
        let (accumulators, scratch) = (Accumulators::new(&network.transformer), Scratch::new(&network.head));
        Self { network, scale, accumulators, scratch }
    }

    pub(super) fn reset(&mut self, root: &Board) {
        self.accumulators.reset(root);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, change: Change) {
        self.accumulators.push(change);
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        self.accumulators.pop();
    }

    #[inline(always)]
    pub(super) fn evaluate<S: Simd>(&mut self, simd: S, board: &Board) -> Value {
        simd.run(
            #[inline(always)]
            move || {
                let views = self.accumulators.update(simd, &self.network.transformer, board);
                let us = board.side_to_move();
                let output = self.network.head.forward(simd, [views[us], views[!us]], &mut self.scratch);
                (output / self.scale).clamp(-MAX_EVAL, MAX_EVAL)
            },
        )
    }
}
