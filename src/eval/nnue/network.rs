//! A loaded network, and evaluating with it.

use super::accumulator::AccumulatorStack;
use super::calibration::Calibration;
use super::features::FeatureSet;
use super::layer_stack::{LayerStack, Scratch};
use super::layer_stack16::LayerStack16;
use super::progress::{ProgressSums, ProgressWeights};
use super::shape::Shape;
use super::transformer::FeatureTransformer;
use crate::board::{Board, DirtyPiece};
use crate::simd::{Simd, Tier, Vectorised};
use crate::sys::OutOfMemory;

/// A loaded network, shared by all threads.
pub struct Network {
    shape: Shape,
    pub(super) transformer: FeatureTransformer,
    stacks: LayerStacks,
    /// Present if the layer stack buckets depend on progress.
    progress: Option<ProgressWeights>,
    calibration: Calibration,
    pub(super) scale: Option<i32>,
}

/// Where the `FV_SCALE` in force came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScaleSource {
    Option,
    Publisher,
    Measured,
}

#[derive(Clone)]
pub(super) enum LayerStacks {
    I8(Vec<LayerStack>),
    I16(Vec<LayerStack16>),
}

impl Network {
    pub(super) fn assemble(
        shape: Shape,
        transformer: FeatureTransformer,
        stacks: LayerStacks,
        progress: Option<ProgressWeights>,
    ) -> Self {
        let network = Self { shape, transformer, stacks, progress, calibration: Calibration::NONE, scale: None };
        // Every tier gives the same values, so the measurement is the same on every machine.
        let (tier, mut state) = (Tier::chosen().unwrap_or(Tier::Scalar), NetworkState::new(&network));
        let calibration = Calibration::measure(|board| {
            state.reset(board);
            state.output_on(tier, &network, board)
        });
        Self { calibration, ..network }
    }

    /// A copy in memory that the calling thread touches first, and so on that thread's memory node.
    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        let transformer = self.transformer.try_clone()?;
        Ok(Self { transformer, stacks: self.stacks.clone(), progress: self.progress.clone(), ..*self })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The divisor of the output, if the file holds it. An `nn.bin` leaves it to FV_SCALE.
    pub fn scale(&self) -> Option<i32> {
        self.scale
    }

    /// The `FV_SCALE` in force, given the user's and the publisher's. Idaten's own files hold theirs, and ignore both.
    pub fn fv_scale(&self, option: Option<i32>, published: Option<i32>) -> (i32, ScaleSource) {
        match (self.scale, option, published) {
            (Some(scale), _, _) | (None, None, Some(scale)) => (scale, ScaleSource::Publisher),
            (None, Some(scale), _) => (scale, ScaleSource::Option),
            (None, None, None) => (self.calibration.fv_scale(), ScaleSource::Measured),
        }
    }

    #[inline(always)]
    pub fn calibration(&self) -> &Calibration {
        &self.calibration
    }
}

/// What one thread needs to evaluate with one network.
pub struct NetworkState {
    accumulators: AccumulatorStack,
    progress: ProgressSums,
    scratch: Scratch,
    scratch16: Vec<i16>,
}

impl NetworkState {
    pub fn new(network: &Network) -> Self {
        let (accumulators, scratch) =
            (AccumulatorStack::new(&network.transformer), Scratch::new(network.transformer.blocks));
        Self { accumulators, progress: ProgressSums::new(network.progress.is_some()), scratch, scratch16: Vec::new() }
    }

    pub fn reset(&mut self, root: &Board) {
        self.accumulators.reset(root);
        self.progress.forget(0);
    }

    #[inline(always)]
    pub fn push(&mut self, change: DirtyPiece) {
        self.accumulators.push(change);
        self.progress.forget(self.accumulators.top().0);
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.accumulators.pop();
    }

    /// Brings the accumulators up to `board`, which is where the pushed moves lead. HalfKPE9 waits until it is
    /// evaluated, since each of its updates is a refresh.
    #[inline]
    pub fn update_on(&mut self, tier: Tier, network: &Network, board: &Board) {
        if !self.accumulators.is_up_to_date() && network.transformer.features != FeatureSet::HalfKpE9 {
            tier.dispatch(ByWidth(network, Update(self, board)));
        }
    }

    /// The network's output for that board, before any scaling.
    #[inline]
    pub fn output_on(&mut self, tier: Tier, network: &Network, board: &Board) -> i32 {
        if !self.accumulators.is_up_to_date() {
            tier.dispatch(ByWidth(network, Update(self, board)));
        }
        tier.dispatch(ByWidth(network, Forward(self, board)))
    }

    #[inline(always)]
    fn output<S: Simd>(&mut self, simd: S, network: &Network, blocks: usize, board: &Board) -> i32 {
        let progress = match &network.progress {
            None => 0,
            Some(weights) => {
                let (ply, change) = self.accumulators.top();
                self.progress.bucket(weights, board, ply, change)
            }
        };
        let (us, accumulators) = (board.side_to_move(), self.accumulators.current(blocks));
        let accumulators = [&accumulators[us][..blocks], &accumulators[!us][..blocks]];
        match &network.stacks {
            LayerStacks::I8(stacks) => {
                let bucket = if stacks.len() == 1 { 0 } else { network.shape.rule().bucket_index(board, progress) };
                stacks[bucket].forward(simd, accumulators, &mut self.scratch)
            }
            LayerStacks::I16(stacks) => {
                let scratch = &mut self.scratch16;
                simd.run(
                    #[inline(always)]
                    move || stacks[network.shape.rule().bucket_index(board, progress)].forward(accumulators, scratch),
                )
            }
        }
    }
}

/// One of an evaluation's two passes. `blocks` is the transformer's.
trait Pass {
    type Output;

    fn run<S: Simd>(self, simd: S, network: &Network, blocks: usize) -> Self::Output;
}

struct Update<'a>(&'a mut NetworkState, &'a Board);

impl Pass for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S, network: &Network, blocks: usize) {
        self.0.accumulators.update(simd, &network.transformer, blocks, self.1);
    }
}

struct Forward<'a>(&'a mut NetworkState, &'a Board);

impl Pass for Forward<'_> {
    type Output = i32;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S, network: &Network, blocks: usize) -> i32 {
        self.0.output(simd, network, blocks, self.1)
    }
}

/// Most networks in use are 256 wide, and the built-in one 512. As a constant, the width unrolls a pass's loops and
/// drops their checks.
struct ByWidth<'a, P>(&'a Network, P);

impl<P: Pass> Vectorised for ByWidth<'_, P> {
    type Output = P::Output;

    #[inline(always)]
    fn call<S: Simd>(self, simd: S) -> P::Output {
        let Self(network, pass) = self;
        match network.transformer.blocks {
            4 => simd.run(
                #[inline(always)]
                move || pass.run(simd, network, 4),
            ),
            8 => simd.run(
                #[inline(always)]
                move || pass.run(simd, network, 8),
            ),
            blocks => simd.run(
                #[inline(always)]
                move || pass.run(simd, network, blocks),
            ),
        }
    }
}
