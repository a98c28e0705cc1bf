//! WebAssembly's 128-bit vectors. A module that has them fails to load where they are lacking, so nothing is detected.

use std::arch::wasm32::*;

use bytemuck::cast;

use super::primitives::{CacheLine, Sealed, Simd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd128;

impl Sealed for Simd128 {}

/// The signed low byte of each 16-bit lane, then the high one.
#[inline(always)]
fn signed_bytes(vector: v128) -> [v128; 2] {
    [i16x8_shr(i16x8_shl(vector, 8), 8), i16x8_shr(vector, 8)]
}

#[inline(always)]
fn pack_relu(low: v128, high: v128) -> v128 {
    i8x16_max(i8x16_narrow_i16x8(low, high), i8x16_splat(0))
}

impl Simd for Simd128 {
    type Vector = [v128; 4];

    const CHAINS: usize = 1;

    #[inline(never)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, line: &CacheLine) -> Self::Vector {
        cast(*line)
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector) -> CacheLine {
        cast(vector)
    }

    #[inline(always)]
    fn splat_i32(self, value: i32) -> Self::Vector {
        [i32x4_splat(value); 4]
    }

    #[inline(always)]
    fn add_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        parts!(i in [0, 1, 2, 3] => i16x8_add(a[i], b[i]))
    }

    #[inline(always)]
    fn sub_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        parts!(i in [0, 1, 2, 3] => i16x8_sub(a[i], b[i]))
    }

    #[inline(always)]
    fn add_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        parts!(i in [0, 1, 2, 3] => i32x4_add(a[i], b[i]))
    }

    #[inline(always)]
    fn max_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        parts!(i in [0, 1, 2, 3] => i32x4_max(a[i], b[i]))
    }

    #[inline(always)]
    fn crelu_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        parts!(i in [0, 1, 2, 3] => pack_relu(a[i], b[i]))
    }

    #[inline(always)]
    fn sum_of_i32(self, [a, b, c, d]: Self::Vector) -> i32 {
        cast::<_, [i32; 4]>(i32x4_add(i32x4_add(a, b), i32x4_add(c, d))).into_iter().fold(0, i32::wrapping_add)
    }

    #[inline(always)]
    fn max_of_i32(self, [a, b, c, d]: Self::Vector) -> i32 {
        cast::<_, [i32; 4]>(i32x4_max(i32x4_max(a, b), i32x4_max(c, d))).into_iter().fold(i32::MIN, i32::max)
    }

    #[inline(always)]
    fn difference_u8(self, a: Self::Vector, b: Self::Vector, factor: u8) -> [Self::Vector; 2] {
        let widen =
            |bytes, half| if half == 0 { u16x8_extend_low_u8x16(bytes) } else { u16x8_extend_high_u8x16(bytes) };
        parts!(half in [0, 1] => parts!(i in [0, 1, 2, 3] => {
            i16x8_mul(i16x8_sub(widen(a[i], half), widen(b[i], half)), i16x8_splat(factor.into()))
        }))
    }

    #[inline(always)]
    fn pairwise_mul_i16(self, a: [Self::Vector; 2], b: [Self::Vector; 2]) -> Self::Vector {
        let (zero, top) = (i16x8_splat(0), i16x8_splat(254));
        parts!(quarter in [0, 1, 2, 3] => {
            let [low, high] = parts!(i in [0, 1] => {
                let [a, b] = parts!(j in [0, 1] => i16x8_max(i16x8_min([a, b][j][i][quarter], top), zero));
                u16x8_shr(i16x8_mul(a, b), 9)
            });
            u8x16_narrow_i16x8(low, high)
        })
    }

    #[inline(always)]
    fn crelu_i32(self, vector: Self::Vector) -> Self::Vector {
        parts!(i in [0, 1, 2, 3] => i32x4_min(i32x4_max(i32x4_shr(vector[i], 6), i32x4_splat(0)), i32x4_splat(127)))
    }

    #[inline(always)]
    fn crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        let [low, high] = parts!(i in [0, 2] => i16x8_shr(i16x8_narrow_i32x4(vector[i], vector[i + 1]), 6));
        cast(pack_relu(low, high))
    }

    #[inline(always)]
    fn sqr_crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        let [low, high] = parts!(i in [0, 2] => {
            let words = i16x8_narrow_i32x4(vector[i], vector[i + 1]);
            let squares = [i32x4_extmul_low_i16x8(words, words), i32x4_extmul_high_i16x8(words, words)];
            i16x8_narrow_i32x4(i32x4_shr(squares[0], 19), i32x4_shr(squares[1], 19))
        });
        cast(i8x16_narrow_i16x8(low, high))
    }

    /// There is no multiplication of bytes, so the even and the odd ones are widened apart.
    #[inline(always)]
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        parts!(i in [0, 1, 2, 3] => {
            let ([even, odd], inputs) = (signed_bytes(weights[i]), inputs[i]);
            let sums = i32x4_add(sums[i], i32x4_dot_i16x8(even, v128_and(inputs, i16x8_splat(255))));
            i32x4_add(sums, i32x4_dot_i16x8(odd, u16x8_shr(inputs, 8)))
        })
    }

    #[inline(always)]
    fn positive_i32(self, [a, b, c, d]: Self::Vector) -> u16 {
        // Narrowing saturates, so each lane keeps its sign and stays nonzero.
        let bytes = i8x16_narrow_i16x8(i16x8_narrow_i32x4(a, b), i16x8_narrow_i32x4(c, d));
        i8x16_bitmask(i8x16_gt(bytes, i8x16_splat(0)))
    }
}
