//! NEON, as every 64-bit Arm CPU has it.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::primitives::{CacheLine, Sealed, Simd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

impl Sealed for Neon {}

impl Simd for Neon {
    type Vector = [int32x4_t; 4];

    const CHAINS: usize = 1;

    #[inline(never)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, line: &CacheLine) -> Self::Vector {
        intrinsics!(transmute::<CacheLine, Self::Vector>(*line))
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector) -> CacheLine {
        intrinsics!(transmute::<Self::Vector, CacheLine>(vector))
    }

    #[inline(always)]
    fn splat_i32(self, value: i32) -> Self::Vector {
        intrinsics!([vdupq_n_s32(value); 4])
    }

    #[inline(always)]
    fn add_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics! {
            let [a, b] = transmute::<[Self::Vector; 2], [[int16x8_t; 4]; 2]>([a, b]);
            parts!(i in [0, 1, 2, 3] => vreinterpretq_s32_s16(vaddq_s16(a[i], b[i])))
        }
    }

    #[inline(always)]
    fn sub_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics! {
            let [a, b] = transmute::<[Self::Vector; 2], [[int16x8_t; 4]; 2]>([a, b]);
            parts!(i in [0, 1, 2, 3] => vreinterpretq_s32_s16(vsubq_s16(a[i], b[i])))
        }
    }

    #[inline(always)]
    fn add_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1, 2, 3] => vaddq_s32(a[i], b[i])))
    }

    #[inline(always)]
    fn max_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1, 2, 3] => vmaxq_s32(a[i], b[i])))
    }

    #[inline(always)]
    fn sum_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics!(vaddvq_s32(vaddq_s32(vaddq_s32(vector[0], vector[1]), vaddq_s32(vector[2], vector[3]))))
    }

    #[inline(always)]
    fn max_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics!(vmaxvq_s32(vmaxq_s32(vmaxq_s32(vector[0], vector[1]), vmaxq_s32(vector[2], vector[3]))))
    }

    #[inline(always)]
    fn difference_u8(self, a: Self::Vector, b: Self::Vector, factor: u8) -> [Self::Vector; 2] {
        intrinsics! {
            let [a, b] = transmute::<[Self::Vector; 2], [[uint8x16_t; 4]; 2]>([a, b]);
            let halves = [
                parts!(i in [0, 1, 2, 3] => vsubl_u8(vget_low_u8(a[i]), vget_low_u8(b[i]))),
                parts!(i in [0, 1, 2, 3] => vsubl_high_u8(a[i], b[i])),
            ];
            parts!(half in [0, 1] => parts!(i in [0, 1, 2, 3] => {
                vreinterpretq_s32_u16(vmulq_n_u16(halves[half][i], factor.into()))
            }))
        }
    }

    #[inline(always)]
    fn crelu_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics! {
            let [a, b] = transmute::<[Self::Vector; 2], [[int16x8_t; 4]; 2]>([a, b]);
            let bytes = parts!(i in [0, 1, 2, 3] => vqmovn_high_s16(vqmovn_s16(a[i]), b[i]));
            parts!(i in [0, 1, 2, 3] => vreinterpretq_s32_s8(vmaxq_s8(bytes[i], vdupq_n_s8(0))))
        }
    }

    #[inline(always)]
    fn pairwise_mul_i16(self, a: [Self::Vector; 2], b: [Self::Vector; 2]) -> Self::Vector {
        intrinsics! {
            let [a, b] = transmute::<[[Self::Vector; 2]; 2], [[int16x8_t; 8]; 2]>([a, b]);
            parts!(i in [0, 1, 2, 3] => {
                let a = vminq_u8(vqmovun_high_s16(vqmovun_s16(a[i]), a[i + 4]), vdupq_n_u8(254));
                let b = vminq_u8(vqmovun_high_s16(vqmovun_s16(b[i]), b[i + 4]), vdupq_n_u8(254));
                let (low, high) = (vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b));
                vreinterpretq_s32_u8(vshrq_n_u8::<1>(vuzp2q_u8(vreinterpretq_u8_u16(low), vreinterpretq_u8_u16(high))))
            })
        }
    }

    #[inline(always)]
    fn crelu_i32(self, vector: Self::Vector) -> Self::Vector {
        intrinsics! {
            let (zero, top) = (vdupq_n_s32(0), vdupq_n_s32(127));
            parts!(i in [0, 1, 2, 3] => vminq_s32(vmaxq_s32(vshrq_n_s32::<6>(vector[i]), zero), top))
        }
    }

    #[inline(always)]
    fn crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let [low, high] = parts!(i in [0, 2] => vqshrn_high_n_s32::<6>(vqshrn_n_s32::<6>(vector[i]), vector[i + 1]));
            transmute::<int8x16_t, [u8; 16]>(vmaxq_s8(vqmovn_high_s16(vqmovn_s16(low), high), vdupq_n_s8(0)))
        }
    }

    #[inline(always)]
    fn sqr_crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let words = parts!(i in [0, 2] => vqmovn_high_s32(vqmovn_s32(vector[i]), vector[i + 1]));
            // This multiply doubles its product, so the shift after it is four.
            let [low, high] = parts!(i in [0, 1] => vqdmulhq_s16(words[i], words[i]));
            transmute::<int8x16_t, [u8; 16]>(vqshrn_high_n_s16::<4>(vqshrn_n_s16::<4>(low), high))
        }
    }

    #[inline(always)]
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        intrinsics! {
            let [inputs, weights] = transmute::<[Self::Vector; 2], [[int8x16_t; 4]; 2]>([inputs, weights]);
            parts!(i in [0, 1, 2, 3] => {
                let low = vmull_s8(vget_low_s8(inputs[i]), vget_low_s8(weights[i]));
                vpadalq_s16(sums[i], vpaddq_s16(low, vmull_high_s8(inputs[i], weights[i])))
            })
        }
    }

    #[inline(always)]
    fn positive_i32(self, vector: Self::Vector) -> u16 {
        intrinsics! {
            let bits = transmute::<[u32; 4], uint32x4_t>([1, 2, 4, 8]);
            let nibbles = parts!(i in [0, 1, 2, 3] => vshlq_u32(vandq_u32(vcgtzq_s32(vector[i]), bits), vdupq_n_s32(4 * i as i32)));
            vaddvq_u32(vorrq_u32(vorrq_u32(nibbles[0], nibbles[1]), vorrq_u32(nibbles[2], nibbles[3]))) as u16
        }
    }
}
