//! SIMD primitives for each tier, or instruction set, with dispatch at run time.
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

/// Implements `Features` and `detect` from one list of features, so that the two cannot differ.
#[allow(unused_macros)]
macro_rules! x86_features {
    ($token:ident: $($feature:tt),*) => {
        impl $token {
            pub(super) fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }
        }

        impl super::primitives::Features for $token {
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
mod primitives;
mod scalar;
#[cfg(target_feature = "simd128")]
mod simd128;
#[cfg(target_arch = "x86_64")]
mod sse41;
mod tier;
#[cfg(target_arch = "x86_64")]
mod word;

pub use primitives::{CacheLine, Simd, packus_index};
pub use scalar::Scalar;
pub use tier::{Tier, Vectorised};
#[cfg(target_arch = "x86_64")]
pub use word::Word;

/// The bits of a bitboard.
#[cfg(not(target_arch = "x86_64"))]
pub type Word = u128;

#[cfg(test)]
mod tests {
    use std::mem::MaybeUninit;

    use super::*;
    use crate::types::Random;

    /// Every primitive, applied to the same operands.
    struct Primitives([CacheLine; 3]);

    impl Vectorised for &Primitives {
        type Output = (Vec<CacheLine>, [i32; 2], [[u8; 16]; 2], Vec<u16>, Vec<i32>);

        fn call<S: Simd>(self, simd: S) -> Self::Output {
            let [a, b, small] = self.0.each_ref().map(|line| simd.load(line));
            let vectors = [
                simd.splat_i32(simd.sum_of_i32(b)),
                simd.add_i16(a, b),
                simd.sub_i16(a, b),
                simd.add_i32(a, b),
                simd.max_i32(a, b),
                simd.difference_u8(a, b, 1)[0],
                simd.difference_u8(a, b, 2)[1],
                simd.crelu_i16(a, b),
                simd.pairwise_mul_i16([a, b], [b, simd.add_i16(a, b)]),
                simd.crelu_i32(a),
                simd.dot(a, small, b),
            ];
            let mut list = [0; 16];
            let count = simd.find_nnz(a, 300, &mut list);
            let lines = vectors.map(|vector| simd.store(vector)).to_vec();
            let bytes = [simd.crelu_i32_to_u8(a), simd.sqr_crelu_i32_to_u8(a)];
            let mut kept = [MaybeUninit::new(0); 16];
            assert_eq!(simd.compress_i32(b, simd.positive_i32(a), &mut kept), count);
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
            let (a, b, small): (CacheLine, CacheLine, CacheLine) = (line(), line(), line());
            let extremes = [a, CacheLine([128; 64]), CacheLine([127; 64])];
            let operands =
                Primitives(if round == 0 { extremes } else { [a, b, CacheLine(small.0.map(|byte| byte & 127))] });
            for tier in Tier::supported() {
                assert_eq!(tier.dispatch(&operands), (&operands).call(Scalar), "{tier}");
            }
        }
    }
}
