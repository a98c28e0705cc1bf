//! The operations that every tier has.

use std::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};

/// 64 bytes in memory: the unit that every tier loads and stores, so that all tiers share one data layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct CacheLine(pub [u8; 64]);

impl CacheLine {
    pub const ZERO: Self = Self([0; 64]);
}

/// The `packus` order: the byte that a lane is packed into. Each two 16-bit vectors fill a line, eight from each in turn.
pub const fn packus_index(lane: usize) -> usize {
    lane / 64 * 64 + lane % 32 / 8 * 16 + lane % 64 / 32 * 8 + lane % 8
}

/// The bytes `factor` and `-factor`, with which `maddubs` subtracts neighbours.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn plus_minus(factor: u8) -> i16 {
    i16::from_le_bytes([factor, factor.wrapping_neg()])
}

/// Only this module can name it, so only its tokens can be [`Simd`].
pub trait Sealed {}

/// It is sealed, since `unsafe` code trusts its methods to write what they say.
pub trait Simd: Sealed + Copy + Send + Sync + 'static {
    /// A [`CacheLine`] in registers.
    type Vector: Copy;

    /// How many independent dependency chains it takes to hide the latency of [`dot`](Self::dot).
    const CHAINS: usize;

    /// How many vectors fit in the registers at once.
    const REGISTERS: usize = 8;

    /// Whether [partial sums](Self::add_products) have 16 bits, which makes them cheaper than [`dot`](Self::dot).
    const HAS_SHORT_SUMS: bool = false;

    /// Calls `work`, which should be `#[inline(always)]`, in a function of its own that has this tier's features.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    fn load(self, line: &CacheLine) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> CacheLine;
    fn splat_i32(self, value: i32) -> Self::Vector;

    fn add_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn add_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn sum_of_i32(self, vector: Self::Vector) -> i32;
    fn max_of_i32(self, vector: Self::Vector) -> i32;

    /// `factor` times the differences of unsigned bytes, as 16-bit lanes. It is below 128, and the bytes are in the order
    /// of [`packus_index`].
    fn difference_u8(self, a: Self::Vector, b: Self::Vector, factor: u8) -> [Self::Vector; 2];

    /// ClippedReLU: the 16-bit lanes of `a` and `b` as bytes in `0..=127`, in the order of [`packus_index`].
    fn crelu_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Pairwise multiplication: the products of 16-bit lanes, each clamped to `0..=254`, over 512, as bytes in that
    /// order.
    fn pairwise_mul_i16(self, a: [Self::Vector; 2], b: [Self::Vector; 2]) -> Self::Vector;

    /// ClippedReLU: the 32-bit lanes, shifted right by six and clamped to `0..=127`.
    fn crelu_i32(self, vector: Self::Vector) -> Self::Vector;

    /// The same, as bytes.
    fn crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16];

    /// SqrClippedReLU: the squares of the 32-bit lanes, shifted right by 19, as bytes of at most 127.
    fn sqr_crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16];

    /// As `dpbusd`: adds to each 32-bit lane the products of its four `inputs`, at most 127, and four signed `weights`.
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector;

    /// As `dot`, into partial sums that start from zero. The sum for each pair of inputs must stay within 16 bits.
    #[inline(always)]
    fn add_products(self, partial: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        self.dot(partial, inputs, weights)
    }

    /// Adds such partial sums to 32-bit lanes.
    #[inline(always)]
    fn add_partial(self, sums: Self::Vector, partial: Self::Vector) -> Self::Vector {
        self.add_i32(sums, partial)
    }

    /// A bit for each 32-bit lane that is above zero.
    fn positive_i32(self, vector: Self::Vector) -> u16;

    /// Lists the 32-bit lanes that are above zero, numbered from `first`, and counts them. The rest of `list` is junk.
    #[inline(always)]
    fn find_nnz(self, vector: Self::Vector, first: u16, list: &mut [u16; 16]) -> usize {
        let bits = usize::from(self.positive_i32(vector));
        let (low, high) = (&SET_BITS[bits & 255], &SET_BITS[bits >> 8]);
        let low_count = count_bits(bits & 255);
        for lane in 0..8 {
            list[lane] = first + low[lane];
        }
        for lane in 0..8 {
            list[low_count + lane] = first + 8 + high[lane];
        }
        low_count + count_bits(bits >> 8)
    }

    /// Writes the 32-bit lanes whose bits are set to the start of `list`, and counts them. The rest of it is junk.
    #[inline(always)]
    fn compress_i32(self, vector: Self::Vector, bits: u16, list: &mut [MaybeUninit<i32>; 16]) -> usize {
        let (lanes, mut count): ([i32; 16], _) = (bytemuck::cast(self.store(vector)), 0);
        for lane in 0..16 {
            list[count].write(lanes[lane]);
            count += usize::from(bits >> lane & 1);
        }
        count
    }
}

/// A byte's population count. A table is as fast as POPCNT, and far faster on the tiers that lack it.
#[inline(always)]
pub(super) fn count_bits(bits: usize) -> usize {
    static COUNTS: [u8; 256] = {
        let mut table = [0; 256];
        let mut bits = 0;
        while bits < table.len() {
            table[bits] = bits.count_ones() as u8;
            bits += 1;
        }
        table
    };
    COUNTS[bits].into()
}

/// The positions of the bits that are set in each byte.
pub(super) static SET_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut found) = (byte, 0);
        while bits != 0 {
            table[byte][found] = usize::trailing_zeros(bits) as u16;
            bits &= bits - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// The body of [`Simd::run`] on x86-64.
#[cfg(target_arch = "x86_64")]
pub(super) trait Features {
    fn with_features<R>(self, work: impl FnOnce() -> R) -> R;
}
