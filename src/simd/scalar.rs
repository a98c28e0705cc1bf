//! Plain Rust: the tier for any CPU, and the reference for the others.

use std::array::from_fn;

use bytemuck::{Pod, cast};

use super::primitives::{CacheLine, Sealed, Simd, packus_index};

#[derive(Clone, Copy, Debug)]
pub struct Scalar;

#[inline(always)]
fn lanewise<T: Pod, const N: usize>(a: CacheLine, b: CacheLine, combine: impl Fn(T, T) -> T) -> CacheLine {
    let (a, b): ([T; N], [T; N]) = (cast(a), cast(b));
    cast::<[T; N], _>(from_fn(|lane| combine(a[lane], b[lane])))
}

#[inline(always)]
fn lanes_i32(line: CacheLine) -> [i32; 16] {
    cast(line)
}

#[inline(always)]
fn packed(byte: impl Fn(usize) -> u8) -> CacheLine {
    let mut line = CacheLine::ZERO;
    (0..64).for_each(|lane| line.0[packus_index(lane)] = byte(lane));
    line
}

impl Sealed for Scalar {}

impl Simd for Scalar {
    type Vector = CacheLine;

    const CHAINS: usize = 1;

    #[inline(never)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, line: &CacheLine) -> CacheLine {
        *line
    }

    #[inline(always)]
    fn store(self, vector: CacheLine) -> CacheLine {
        vector
    }

    #[inline(always)]
    fn splat_i32(self, value: i32) -> CacheLine {
        cast([value; 16])
    }

    #[inline]
    fn add_i16(self, a: CacheLine, b: CacheLine) -> CacheLine {
        lanewise::<_, 32>(a, b, i16::wrapping_add)
    }

    #[inline]
    fn sub_i16(self, a: CacheLine, b: CacheLine) -> CacheLine {
        lanewise::<_, 32>(a, b, i16::wrapping_sub)
    }

    #[inline]
    fn add_i32(self, a: CacheLine, b: CacheLine) -> CacheLine {
        lanewise::<_, 16>(a, b, i32::wrapping_add)
    }

    #[inline]
    fn max_i32(self, a: CacheLine, b: CacheLine) -> CacheLine {
        lanewise::<_, 16>(a, b, i32::max)
    }

    #[inline]
    fn sum_of_i32(self, vector: CacheLine) -> i32 {
        lanes_i32(vector).into_iter().fold(0, i32::wrapping_add)
    }

    #[inline]
    fn max_of_i32(self, vector: CacheLine) -> i32 {
        lanes_i32(vector).into_iter().fold(i32::MIN, i32::max)
    }

    #[inline]
    fn difference_u8(self, a: CacheLine, b: CacheLine, factor: u8) -> [CacheLine; 2] {
        let difference = |at: usize| (i16::from(a.0[at]) - i16::from(b.0[at])) * i16::from(factor);
        cast::<[i16; 64], _>(from_fn(|lane| difference(packus_index(lane))))
    }

    #[inline]
    fn crelu_i16(self, a: CacheLine, b: CacheLine) -> CacheLine {
        let lanes: [i16; 64] = cast([a, b]);
        packed(|lane| lanes[lane].clamp(0, 127) as u8)
    }

    #[inline]
    fn pairwise_mul_i16(self, a: [CacheLine; 2], b: [CacheLine; 2]) -> CacheLine {
        let (a, b): ([i16; 64], [i16; 64]) = (cast(a), cast(b));
        packed(|lane| ((a[lane].clamp(0, 254) as u16 * b[lane].clamp(0, 254) as u16) >> 9) as u8)
    }

    #[inline]
    fn crelu_i32(self, vector: CacheLine) -> CacheLine {
        cast(lanes_i32(vector).map(|lane| (lane >> 6).clamp(0, 127)))
    }

    #[inline]
    fn crelu_i32_to_u8(self, vector: CacheLine) -> [u8; 16] {
        lanes_i32(self.crelu_i32(vector)).map(|lane| lane as u8)
    }

    #[inline]
    fn sqr_crelu_i32_to_u8(self, vector: CacheLine) -> [u8; 16] {
        lanes_i32(vector).map(|lane| (i64::from(lane).pow(2) >> 19).min(127) as u8)
    }

    #[inline]
    fn dot(self, sums: CacheLine, inputs: CacheLine, weights: CacheLine) -> CacheLine {
        let product = |byte: usize| i32::from(inputs.0[byte]) * i32::from(weights.0[byte].cast_signed());
        let products: [i32; 16] = from_fn(|lane| (4 * lane..4 * lane + 4).map(product).sum());
        self.add_i32(sums, cast(products))
    }

    #[inline]
    fn positive_i32(self, vector: CacheLine) -> u16 {
        lanes_i32(vector).iter().rev().fold(0, |bits, &lane| bits << 1 | u16::from(lane > 0))
    }
}
