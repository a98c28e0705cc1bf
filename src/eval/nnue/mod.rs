//! Efficiently updatable neural networks. The shape is data, so one binary runs them all.

mod accumulator;
mod activity;
mod classic;
pub mod features;
mod file;
mod head;
mod layers;
mod leb128;
pub mod native;
mod rows;
mod sfnn;
mod shape;
mod stacks;
mod transformer;

use std::sync::Arc;

use accumulator::Accumulators;
pub use classic::header as classic_header;
pub use features::FeatureSet;
pub use file::LoadError;
use head::{Head, Scratch};
pub use layers::PlainLayer;
pub use shape::{Family, Shape, ShapeHint, StackRule};
use stacks::{ProgressSums, ProgressWeights};
use transformer::Transformer;

use crate::board::{Board, Change};
use crate::simd::Simd;
use crate::sys::OutOfMemory;
use crate::types::{Value, score::MAX_EVAL};

/// A loaded network, shared by all threads.
pub struct Network {
    shape: Shape,
    transformer: Transformer,
    stacks: Vec<Head>,
    /// There if the stacks are chosen by progress.
    progress: Option<ProgressWeights>,
    scale: Option<i32>,
}

impl Network {
    /// A network from weights as an `nn.bin` holds them. `next_row` fills in the transformer's biases, then each
    /// feature's row in turn. The stacks must be those of `shape`, and not chosen by progress.
    pub fn new(
        shape: Shape,
        mut next_row: impl FnMut(&mut [i16]),
        stacks: &[[PlainLayer; 3]],
    ) -> Result<Self, OutOfMemory> {
        let transformer = Transformer::new(shape, |row| {
            next_row(row);
            Ok::<_, OutOfMemory>(())
        })?;
        Ok(Self::assemble(shape, transformer, stacks, None))
    }

    fn assemble(
        shape: Shape,
        mut transformer: Transformer,
        stacks: &[[PlainLayer; 3]],
        progress: Option<ProgressWeights>,
    ) -> Self {
        let needed = if let Family::Sfnn(rule) = shape.family { rule.stacks() } else { 1 };
        assert!(stacks.len() >= needed && progress.is_some() == (shape.family == Family::Sfnn(StackRule::Progress8)));
        let mut order = Vec::from_iter(0..shape.layers()[0].0 / 2);
        if Head::skips_zeros(shape) {
            order = activity::order(shape, &transformer);
            transformer.reorder(&order);
        }
        let stacks = stacks.iter().map(|layers| Head::new(shape, layers, &order)).collect();
        Self { shape, transformer, stacks, progress, scale: None }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The divisor of the output, if the file holds it. An `nn.bin` leaves it to FV_SCALE.
    pub fn scale(&self) -> Option<i32> {
        self.scale
    }
}

/// What one thread needs to evaluate with a network.
pub struct NetworkState {
    network: Arc<Network>,
    scale: i32,
    accumulators: Accumulators,
    progress: ProgressSums,
    scratch: Scratch,
}

impl NetworkState {
    pub(super) fn new(network: Arc<Network>, scale: i32) -> Self {
        let (accumulators, scratch) = (Accumulators::new(&network.transformer), Scratch::new(&network.stacks[0]));
        Self { network, scale, accumulators, progress: ProgressSums::NONE, scratch }
    }

    pub(super) fn reset(&mut self, root: &Board) {
        self.accumulators.reset(root);
        self.progress.forget(0);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, change: Change) {
        self.accumulators.push(change);
        self.progress.forget(self.accumulators.top().0);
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
                let (network, us) = (&*self.network, board.side_to_move());
                let stack = match (&network.progress, network.stacks.len()) {
                    (None, 1) => 0,
                    (None, _) => stacks::k3k3(board),
                    (Some(weights), _) => {
                        let (ply, change) = self.accumulators.top();
                        self.progress.stack(weights, board, ply, change)
                    }
                };
                let views = self.accumulators.update(simd, &network.transformer, board);
                let output = network.stacks[stack].forward(simd, [views[us], views[!us]], &mut self.scratch);
                (output / self.scale).clamp(-MAX_EVAL, MAX_EVAL)
            },
        )
    }
}
