//! A token type and vector primitives for each tier.
//!
//! A token has no size, and only detection of the CPU's features can make one, so its methods are safe. Code that is
//! generic over [`Simd`] gets the tier's instructions when it is inlined into [`Simd::run`]. A function or closure
//! that is not inlined there is still correct, but slow.

/// Wraps intrinsics of the tier whose token is in scope.
#[allow(unused_macros)]
macro_rules! intrinsics {
    ($($body:tt)*) => {
        // SAFETY: a token proves that the CPU has its tier's instructions. Memory is reached only through
        // references of the right size and alignment, and any bits are a valid vector.
        unsafe { $($body)* }
    };
}

/// The body of [`Simd::run`] on x86-64.
#[cfg(target_arch = "x86_64")]
trait Features {
    fn with_features<R>(self, work: impl FnOnce() -> R) -> R;
}

/// Implements `Features` and `detect` from one list of features, so that the two cannot differ.
#[allow(unused_macros)]
macro_rules! x86_features {
    ($token:ident: $($feature:tt),*) => {
        impl $token {
            pub(super) fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }
        }

        impl super::Features for $token {
            #[inline(always)]
            fn with_features<R>(self, work: impl FnOnce() -> R) -> R {
                #[inline(never)]
                $(#[target_feature(enable = $feature)])*
                fn enabled<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: `detect` made this token after finding these same features.
                unsafe { enabled(work) }
            }
        }
    };
}

/// An array with `body` evaluated for each listed index. Unlike a closure, it cannot fail to be inlined.
#[allow(unused_macros)]
macro_rules! parts {
    ($index:ident in [$($value:literal),*] => $body:expr) => {
        [$({ let $index: usize = $value; $body }),*]
    };
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
#[cfg(target_arch = "x86_64")]
mod sse41;
mod tier;

use std::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};
pub use scalar::Scalar;
pub use tier::{Tier, TierError, Vectorised};

/// 64 bytes in memory: the unit that every tier loads and stores, so that all tiers share one data layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [u8; 64]);

impl Line {
    pub const ZERO: Self = Self([0; 64]);
}

/// The byte that a lane of two 16-bit vectors is packed into: eight from each in turn, which x86 does with no shuffle.
pub const fn packed_place(lane: usize) -> usize {
    lane % 32 / 8 * 16 + lane / 32 * 8 + lane % 8
}

pub trait Simd: Copy + Send + Sync + 'static {
    /// A [`Line`] in registers.
    type Vector: Copy;

    /// How many independent sums of [`dot`](Self::dot) it takes to hide its latency.
    const CHAINS: usize;

    /// Calls `work`, which should be `#[inline(always)]`, in a function of its own that has this tier's features.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    fn load(self, line: &Line) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Line;
    fn splat_i32(self, value: i32) -> Self::Vector;

    fn add_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn add_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn sum_of_i32(self, vector: Self::Vector) -> i32;
    fn max_of_i32(self, vector: Self::Vector) -> i32;

    /// Twice the signed low byte of each 16-bit lane, then twice the high one.
    fn widen_i8(self, vector: Self::Vector) -> [Self::Vector; 2];

    /// The 16-bit lanes of `a` and `b` as bytes clamped to `0..=127`, in the order of [`packed_place`].
    fn clamp_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// The products of 16-bit lanes, each clamped to `0..=254`, over 512. They are bytes in the same order.
    fn multiply_i16(self, a: [Self::Vector; 2], b: [Self::Vector; 2]) -> Self::Vector;

    /// The 32-bit lanes, shifted right by six and clamped to `0..=127`.
    fn activate_i32(self, vector: Self::Vector) -> Self::Vector;

    /// The same, as bytes.
    fn clamp_i32(self, vector: Self::Vector) -> [u8; 16];

    /// The squares of the 32-bit lanes, shifted right by 19, as bytes of at most 127.
    fn square_i32(self, vector: Self::Vector) -> [u8; 16];

    /// Adds to each 32-bit lane the products of its four `inputs`, which are at most 127, and four signed `weights`.
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector;

    /// A bit for each 32-bit lane that is above zero.
    fn positive_i32(self, vector: Self::Vector) -> u16;

    /// Lists the 32-bit lanes that are above zero, numbered from `first`, and counts them. The rest of `list` is junk.
    #[inline(always)]
    fn list_positive_i32(self, vector: Self::Vector, first: u16, list: &mut [u16; 16]) -> usize {
        let bits = usize::from(self.positive_i32(vector));
        let (low, high) = (&SET_BITS[bits & 255], &SET_BITS[bits >> 8]);
        let low_count = (bits & 255).count_ones() as usize;
        for lane in 0..8 {
            list[lane] = first + low[lane];
        }
        for lane in 0..8 {
            list[low_count + lane] = first + 8 + high[lane];
        }
        bits.count_ones() as usize
    }

    /// Writes the 32-bit lanes whose bits are set to the start of `list`. The rest of it is junk.
    #[inline(always)]
    fn compress_i32(self, vector: Self::Vector, bits: u16, list: &mut [MaybeUninit<i32>; 16]) {
        let (lanes, mut count): ([i32; 16], _) = (bytemuck::cast(self.store(vector)), 0);
        for lane in 0..16 {
            list[count].write(lanes[lane]);
            count += usize::from(bits >> lane & 1);
        }
    }
}

/// The positions of the bits that are set in each byte.
static SET_BITS: [[u16; 8]; 256] = {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Random;

    /// Every primitive, applied to the same operands.
    struct Primitives([Line; 3]);

    impl Vectorised for &Primitives {
        type Output = (Vec<Line>, [i32; 2], [[u8; 16]; 2], Vec<u16>, Vec<i32>);

        fn call<S: Simd>(self, simd: S) -> Self::Output {
            let [a, b, small] = self.0.each_ref().map(|line| simd.load(line));
            let vectors = [
                simd.splat_i32(simd.sum_of_i32(b)),
                simd.add_i16(a, b),
                simd.sub_i16(a, b),
                simd.add_i32(a, b),
                simd.max_i32(a, b),
                simd.widen_i8(a)[0],
                simd.widen_i8(a)[1],
                simd.clamp_i16(a, b),
                simd.multiply_i16([a, b], [b, simd.add_i16(a, b)]),
                simd.activate_i32(a),
                simd.dot(a, small, b),
            ];
            let mut list = [0; 16];
            let count = simd.list_positive_i32(a, 300, &mut list);
            let lines = vectors.map(|vector| simd.store(vector)).to_vec();
            let bytes = [simd.clamp_i32(a), simd.square_i32(a)];
            let mut kept = [MaybeUninit::new(0); 16];
            simd.compress_i32(b, simd.positive_i32(a), &mut kept);
            // SAFETY: it began initialised, and only lanes were written to it.
            let kept = unsafe { kept[..count].assume_init_ref() }.to_vec();
            (lines, [simd.sum_of_i32(a), simd.max_of_i32(a)], bytes, list[..count].to_vec(), kept)
        }
    }

    #[test]
    fn every_tier_agrees_with_the_scalar_one() {
        let mut random = Random::new(1);
        for round in 0..2000 {
            // Lanes of every magnitude, so that the clamps are met from both sides.
            let mut line = || bytemuck::cast([(); 16].map(|()| random.next_u64() as i32 >> random.below(32)));
            let (a, b, small): (Line, Line, Line) = (line(), line(), line());
            let extremes = [a, Line([128; 64]), Line([127; 64])];
            let operands = Primitives(if round == 0 { extremes } else { [a, b, Line(small.0.map(|byte| byte & 127))] });
            for tier in Tier::supported() {
                assert_eq!(tier.dispatch(&operands), (&operands).call(Scalar), "{tier}");
            }
        }
    }
}
