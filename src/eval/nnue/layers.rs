//! The dense layers after the accumulators.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{Shape, transformer::Block};
use crate::simd::{Line, Simd};

/// A layer as files store it: `weights[output * stride + input]`.
pub(super) struct PlainLayer {
    pub biases: Vec<i32>,
    pub weights: Vec<i8>,
    pub stride: usize,
}

/// A layer laid out for [`Simd::dot`]: a line holds the weights from a group of four inputs to sixteen outputs.
///
/// Outputs are worked out in strips of one or two lines, which stay in registers.
struct Layer {
    /// By strip, group and line.
    weights: Vec<Line>,
    biases: Vec<Line>,
    /// Groups of inputs. One more, of zero weights, pads a list of groups.
    groups: usize,
}

impl Layer {
    /// `place` gives the position at run time of each of the `inputs`.
    fn new(plain: &PlainLayer, inputs: usize, place: impl Fn(usize) -> usize, groups: usize) -> Self {
        let outputs = plain.biases.len();
        let strip = if outputs > 16 { 2 } else { 1 };
        let lines = outputs.div_ceil(16).next_multiple_of(strip);
        let mut layer =
            Self { weights: vec![Line::ZERO; lines * (groups + 1)], biases: vec![Line::ZERO; lines], groups };
        cast_slice_mut(&mut layer.biases)[..outputs].copy_from_slice(&plain.biases);
        for output in 0..outputs {
            let (line, lane) = (output / 16, output % 16);
            for input in 0..inputs {
                let (group, byte) = (place(input) / 4, place(input) % 4);
                let at = (line / strip * (groups + 1) + group) * strip + line % strip;
                layer.weights[at].0[4 * lane + byte] = plain.weights[output * plain.stride + input].cast_unsigned();
            }
        }
        layer
    }

    /// Writes the clamped outputs. `groups` lists the groups of inputs that may be nonzero, in fours.
    ///
    /// # Safety
    /// No listed group is above `self.groups`.
    #[inline(always)]
    unsafe fn forward<S: Simd>(&self, simd: S, inputs: &[Line], groups: &[[u16; 4]], outputs: &mut [Line]) {
        let outputs: &mut [[u8; 16]] = cast_slice_mut(outputs);
        // SAFETY: the caller's promise is passed on.
        unsafe {
            if self.biases.len() == 1 {
                self.strips::<S, 1>(simd, cast_slice(inputs), groups, outputs);
            } else {
                self.strips::<S, 2>(simd, cast_slice(inputs), groups, outputs);
            }
        }
    }

    /// # Safety
    /// As for [`forward`](Self::forward).
    #[inline(always)]
    unsafe fn strips<S: Simd, const LINES: usize>(
        &self,
        simd: S,
        inputs: &[i32],
        groups: &[[u16; 4]],
        outputs: &mut [[u8; 16]],
    ) {
        let inputs = &inputs[..self.groups + 1];
        let (all_biases, all_weights) = (self.biases.as_chunks::<LINES>().0, self.weights.as_chunks::<LINES>().0);
        for strip in 0..all_biases.len() {
            let (biases, weights) = (&all_biases[strip], &all_weights[strip * inputs.len()..][..inputs.len()]);
            let mut sums = [[simd.splat_i32(0); LINES]; 4];
            for four in groups {
                for chain in 0..4 {
                    let (group, sums) = (usize::from(four[chain]), &mut sums[chain % S::CHAINS]);
                    // SAFETY: both slices have `self.groups + 1` items, and the caller lists no group above that.
                    let (input, weights) = unsafe { (inputs.get_unchecked(group), weights.get_unchecked(group)) };
                    for line in 0..LINES {
                        sums[line] = simd.dot(sums[line], simd.splat_i32(*input), simd.load(&weights[line]));
                    }
                }
            }
            for line in 0..LINES {
                let mut sum = simd.load(&biases[line]);
                for chain in 0..S::CHAINS {
                    sum = simd.add_i32(sum, sums[chain][line]);
                }
                outputs[strip * LINES + line] = simd.clamp_i32(sum);
            }
        }
    }
}

pub(super) struct Head {
    first: Layer,
    second: Layer,
    /// All the groups of the second layer, whose inputs are too few to be worth sifting.
    second_groups: Vec<[u16; 4]>,
    output_weights: Vec<Line>,
    output_bias: i32,
}

/// The values between layers.
pub(super) struct Scratch {
    inputs: Vec<Line>,
    groups: Vec<u16>,
    hidden: [[Line; Shape::MAX_HIDDEN / 64 + 1]; 2],
}

impl Scratch {
    pub fn new(head: &Head) -> Self {
        let groups = head.first.groups;
        Self {
            inputs: vec![Line::ZERO; groups / 16 + 1],
            groups: vec![0; groups + 16],
            hidden: bytemuck::Zeroable::zeroed(),
        }
    }
}

impl Head {
    pub fn new(shape: Shape, [first, second, output]: [PlainLayer; 3]) -> Self {
        let (width, padded) = (shape.width, shape.width.next_multiple_of(64));
        let first = Layer::new(&first, 2 * width, |input| input / width * padded + input % width, 2 * padded / 4);
        let second = Layer::new(&second, shape.hidden[0], |input| input, shape.hidden[0].div_ceil(16) * 4);
        let second_groups = (0..second.groups as u16 / 4).map(|four| [0, 1, 2, 3].map(|i| 4 * four + i)).collect();
        let mut output_weights = vec![Line::ZERO; shape.hidden[1].div_ceil(64)];
        cast_slice_mut(&mut output_weights)[..shape.hidden[1]].copy_from_slice(&output.weights[..shape.hidden[1]]);
        Self { first, second, second_groups, output_weights, output_bias: output.biases[0] }
    }

    /// `views` are the accumulators of the side to move and of its opponent.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, views: [&[Block]; 2], scratch: &mut Scratch) -> i32 {
        let Scratch { inputs, groups, hidden: [first_out, second_out] } = scratch;
        assert_eq!(16 * (views[0].len() + views[1].len()), self.first.groups);

        // Most inputs clamp to zero, so the first layer visits only the groups that do not.
        let (mut line, mut count) = (0, 0);
        for view in views {
            for [low, high] in view {
                let clamped = simd.clamp_i16(simd.load(low), simd.load(high));
                inputs[line] = simd.store(clamped);
                let room = groups[count..].first_chunk_mut().expect("there is room for a line more than the inputs");
                count += simd.list_positive_i32(clamped, 16 * line as u16, room);
                line += 1;
            }
        }
        groups[count..count + 4].fill(self.first.groups as u16);
        let listed = &groups.as_chunks().0[..count.div_ceil(4)];

        // SAFETY: the list holds groups of the views, whose size was checked, and the padding group.
        unsafe { self.first.forward(simd, inputs, listed, first_out) };
        // SAFETY: `new` listed exactly this layer's groups.
        unsafe { self.second.forward(simd, first_out, &self.second_groups, second_out) };

        let mut sums = simd.splat_i32(0);
        for line in 0..self.output_weights.len() {
            sums = simd.dot(sums, simd.load(&second_out[line]), simd.load(&self.output_weights[line]));
        }
        self.output_bias.wrapping_add(simd.sum_of_i32(sums))
    }
}
