//! A layer stack: the feature transformer's activation, two hidden affine layers with ClippedReLU, and the output
//! layer.
//!
//! An SFNN's first hidden layer also feeds SqrClippedReLU, and may have a skip connection to the output.

use bytemuck::{cast, cast_slice_mut};

use super::layers::{AffineLayer, DenseAffine, SparseAffine};
use super::permutation::InputLayout;
use super::shape::{Family, Shape};
use super::update::Block;
use crate::simd::{CacheLine, Simd, packus_index};

/// A closure that keeps its caller's vector instructions. The attribute is allowed only on an argument.
macro_rules! inlined {
    ($($closure:tt)*) => {
        std::convert::identity(#[inline(always)] $($closure)*)
    };
}

#[derive(Clone)]
enum FirstLayer {
    Dense(DenseAffine),
    Sparse(SparseAffine),
}

#[derive(Clone)]
pub(super) struct LayerStack {
    is_sfnn: bool,
    /// The output of `fc0` that is added to the network's output.
    skip_connection: Option<usize>,
    fc0: FirstLayer,
    fc1: SparseAffine,
    /// Every input chunk of `fc1`, whose inputs are too few to be worth a search for the nonzero ones.
    fc1_chunks: Vec<[u16; 4]>,
    /// One weight in the low byte of each 32-bit lane.
    output_weights: Vec<CacheLine>,
    output_bias: i32,
}

/// The activations between layers.
pub(super) struct Scratch {
    inputs: Vec<CacheLine>,
    nnz: Vec<u16>,
    /// Sixteen ClippedReLU outputs for each line of `fc0`. In an SFNN, sixteen of SqrClippedReLU come before each.
    hidden: [CacheLine; 2 * Shape::MAX_HIDDEN / 64 + 2],
}

impl Scratch {
    /// For accumulators of so many blocks. Each gives at most a line of inputs, and one more line is padding.
    pub fn new(blocks: usize) -> Self {
        let lines = 2 * blocks + 1;
        Self { inputs: vec![CacheLine::ZERO; lines], nnz: vec![0; 16 * lines], hidden: [CacheLine::ZERO; _] }
    }
}

impl LayerStack {
    pub fn new(shape: Shape, [fc0, fc1, output]: &[AffineLayer; 3], layout: &InputLayout) -> Self {
        let (is_sfnn, [(inputs, _), ..], hidden) = (shape.family != Family::Classic, shape.layers(), shape.hidden);
        let (per_perspective, perspective_lines) = (inputs / 2, (inputs / 2).div_ceil(64));
        let place = |side: usize, at: usize| 64 * side * perspective_lines + packus_index(at);
        let mut places = vec![0; inputs];
        for (at, &input) in layout.order.iter().enumerate() {
            (places[input], places[per_perspective + input]) = (place(0, at), place(1, at));
        }
        let fc0 = match layout.is_sparse {
            true => FirstLayer::Sparse(SparseAffine::new(fc0, &places, 32 * perspective_lines)),
            false => FirstLayer::Dense(DenseAffine::new(fc0, &places, 2 * perspective_lines)),
        };

        let squares = (0..hidden[0]).map(|at| at / 16 * 32 + at % 16);
        let places: Vec<usize> =
            if is_sfnn { squares.clone().chain(squares.map(|at| at + 16)).collect() } else { (0..hidden[0]).collect() };
        let mut chunks: Vec<u16> = places.iter().map(|place| (place / 4) as u16).collect();
        chunks.dedup();
        let padding = chunks.iter().max().map_or(0, |last| last + 1);
        chunks.resize(chunks.len().next_multiple_of(4), padding);
        let fc1 = SparseAffine::new(fc1, &places, padding.into());

        let mut output_weights = vec![CacheLine::ZERO; fc1.lines()];
        for (lane, weight) in cast_slice_mut::<_, u32>(&mut output_weights).iter_mut().zip(&output.weights[..hidden[1]])
        {
            *lane = weight.cast_unsigned().into();
        }
        Self {
            is_sfnn,
            skip_connection: shape.has_skip_connection().then_some(hidden[0]),
            fc0,
            fc1,
            fc1_chunks: chunks.as_chunks().0.to_vec(),
            output_weights,
            output_bias: output.biases[0],
        }
    }

    /// The side to move's accumulator comes first.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, accumulators: [&[Block]; 2], scratch: &mut Scratch) -> i32 {
        if self.is_sfnn {
            self.forward_as::<S, true>(simd, accumulators, scratch)
        } else {
            self.forward_as::<S, false>(simd, accumulators, scratch)
        }
    }

    #[inline(always)]
    fn forward_as<S: Simd, const SFNN: bool>(
        &self,
        simd: S,
        accumulators: [&[Block]; 2],
        scratch: &mut Scratch,
    ) -> i32 {
        let lines = 2 * (accumulators[0].len() >> usize::from(SFNN)) + 1;
        let (inputs, nnz, hidden) = (&mut scratch.inputs[..lines], &mut scratch.nnz[..16 * lines], &mut scratch.hidden);
        let mut output = self.output_bias;
        let bytes: &mut [[u8; 16]] = cast_slice_mut(hidden);
        let mut activate = inlined!(|line: usize, sums: S::Vector| {
            if !SFNN {
                return bytes[line] = simd.crelu_i32_to_u8(sums);
            }
            (bytes[2 * line], bytes[2 * line + 1]) = (simd.sqr_crelu_i32_to_u8(sums), simd.crelu_i32_to_u8(sums));
            if let Some(skip_connection) = self.skip_connection
                && skip_connection / 16 == line
            {
                output = output.wrapping_add(cast::<_, [i32; 16]>(simd.store(sums))[skip_connection % 16]);
            }
        });

        match &self.fc0 {
            FirstLayer::Dense(layer) => {
                self.transform::<S, SFNN>(simd, accumulators, inputs, |_, _| {});
                activate(0, layer.forward(simd, &inputs[..lines - 1]));
            }
            FirstLayer::Sparse(layer) => {
                // Sparse input: most activations are zero, so only the nonzero chunks (nnz) are listed.
                let mut count = 0;
                let collect_nnz = inlined!(|line: usize, packed| {
                    let room = nnz[count..].first_chunk_mut().expect("there is room for a line more than the inputs");
                    count += simd.find_nnz(packed, 16 * line as u16, room);
                });
                self.transform::<S, SFNN>(simd, accumulators, inputs, collect_nnz);
                nnz[count..count + 4].fill(layer.chunks() as u16);
                assert!(layer.chunks() == 16 * (lines - 1));
                // SAFETY: the layer thus has a chunk for each that `transform` can list, and the rest is its padding.
                unsafe { layer.forward(simd, inputs, &nnz.as_chunks().0[..count.div_ceil(4)], activate) };
            }
        }

        let mut total = simd.splat_i32(0);
        let output_layer = inlined!(|line: usize, sums| {
            total = simd.dot(total, simd.crelu_i32(sums), simd.load(&self.output_weights[line]));
        });
        // SAFETY: `new` listed only this layer's chunks and its padding.
        unsafe { self.fc1.forward(simd, hidden, &self.fc1_chunks, output_layer) };
        output.wrapping_add(simd.sum_of_i32(total))
    }

    /// The feature transformer's activation: ClippedReLU, multiplied pairwise in an SFNN. `visit` sees each line.
    #[inline(always)]
    fn transform<S: Simd, const SFNN: bool>(
        &self,
        simd: S,
        accumulators: [&[Block]; 2],
        inputs: &mut [CacheLine],
        mut visit: impl FnMut(usize, S::Vector),
    ) {
        let lines = accumulators[0].len() >> usize::from(SFNN);
        for side in 0..2 {
            let (accumulator, inputs) = (accumulators[side], &mut inputs[side * lines..][..lines]);
            let (low, high) = (&accumulator[..lines], &accumulator[accumulator.len() - lines..][..lines]);
            for line in 0..lines {
                let a = [simd.load(&low[line][0]), simd.load(&low[line][1])];
                let packed = match SFNN {
                    true => simd.pairwise_mul_i16(a, [simd.load(&high[line][0]), simd.load(&high[line][1])]),
                    false => simd.crelu_i16(a[0], a[1]),
                };
                inputs[line] = simd.store(packed);
                visit(side * lines + line, packed);
            }
        }
    }
}
