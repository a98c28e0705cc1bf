//! SSE4.1, without POPCNT, which the first CPUs to have it lack.

use std::arch::x86_64::*;
use std::mem::{MaybeUninit, transmute};

use super::primitives::{CacheLine, Features, SET_BITS, Sealed, Simd, count_bits, plus_minus};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sse41(());

x86_features!(Sse41: "ssse3", "sse4.1");

/// For each pattern of four lanes: the byte shuffle that moves them to the front.
static COMPRESS: [[u32; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut at = 0;
    while at < 64 {
        table[at / 4][at % 4] = 0x0302_0100 + 0x0404_0404 * SET_BITS[at / 4][at % 4] as u32;
        at += 1;
    }
    table
};

impl Sealed for Sse41 {}

impl Simd for Sse41 {
    type Vector = [__m128i; 4];

    const CHAINS: usize = 1;
    const REGISTERS: usize = 4;
    const HAS_SHORT_SUMS: bool = true;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.with_features(work)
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
        intrinsics!([_mm_set1_epi32(value); 4])
    }

    #[inline(always)]
    fn add_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1, 2, 3] => _mm_add_epi16(a[i], b[i])))
    }

    #[inline(always)]
    fn sub_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1, 2, 3] => _mm_sub_epi16(a[i], b[i])))
    }

    #[inline(always)]
    fn add_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1, 2, 3] => _mm_add_epi32(a[i], b[i])))
    }

    #[inline(always)]
    fn max_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1, 2, 3] => _mm_max_epi32(a[i], b[i])))
    }

    #[inline(always)]
    fn sum_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics! {
            let sums = _mm_add_epi32(_mm_add_epi32(vector[0], vector[1]), _mm_add_epi32(vector[2], vector[3]));
            transmute::<__m128i, [i32; 4]>(sums).into_iter().fold(0, i32::wrapping_add)
        }
    }

    #[inline(always)]
    fn max_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics! {
            let most = _mm_max_epi32(_mm_max_epi32(vector[0], vector[1]), _mm_max_epi32(vector[2], vector[3]));
            transmute::<__m128i, [i32; 4]>(most).into_iter().fold(i32::MIN, i32::max)
        }
    }

    #[inline(always)]
    fn difference_u8(self, a: Self::Vector, b: Self::Vector, factor: u8) -> [Self::Vector; 2] {
        intrinsics! {
            let factors = _mm_set1_epi16(plus_minus(factor));
            [
                parts!(i in [0, 1, 2, 3] => _mm_maddubs_epi16(_mm_unpacklo_epi8(a[i], b[i]), factors)),
                parts!(i in [0, 1, 2, 3] => _mm_maddubs_epi16(_mm_unpackhi_epi8(a[i], b[i]), factors)),
            ]
        }
    }

    #[inline(always)]
    fn crelu_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1, 2, 3] => _mm_max_epi8(_mm_packs_epi16(a[i], b[i]), _mm_setzero_si128())))
    }

    #[inline(always)]
    fn pairwise_mul_i16(self, a: [Self::Vector; 2], b: [Self::Vector; 2]) -> Self::Vector {
        intrinsics! {
            let (zero, top) = (_mm_setzero_si128(), _mm_set1_epi16(254));
            parts!(quarter in [0, 1, 2, 3] => {
                let [low, high] = parts!(i in [0, 1] => {
                    let a = _mm_slli_epi16::<7>(_mm_max_epi16(_mm_min_epi16(a[i][quarter], top), zero));
                    _mm_mulhi_epi16(a, _mm_min_epi16(b[i][quarter], top))
                });
                _mm_packus_epi16(low, high)
            })
        }
    }

    #[inline(always)]
    fn crelu_i32(self, vector: Self::Vector) -> Self::Vector {
        intrinsics! {
            let (zero, top) = (_mm_setzero_si128(), _mm_set1_epi32(127));
            parts!(i in [0, 1, 2, 3] => _mm_min_epi32(_mm_max_epi32(_mm_srai_epi32::<6>(vector[i]), zero), top))
        }
    }

    #[inline(always)]
    fn crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let [low, high] = parts!(i in [0, 2] => _mm_srai_epi16::<6>(_mm_packs_epi32(vector[i], vector[i + 1])));
            transmute::<__m128i, [u8; 16]>(_mm_max_epi8(_mm_packs_epi16(low, high), _mm_setzero_si128()))
        }
    }

    #[inline(always)]
    fn sqr_crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let words = parts!(i in [0, 2] => _mm_packs_epi32(vector[i], vector[i + 1]));
            let [low, high] = parts!(i in [0, 1] => _mm_srli_epi16::<3>(_mm_mulhi_epi16(words[i], words[i])));
            transmute::<__m128i, [u8; 16]>(_mm_packs_epi16(low, high))
        }
    }

    #[inline(always)]
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        self.add_partial(sums, self.add_products(self.splat_i32(0), inputs, weights))
    }

    #[inline(always)]
    fn add_products(self, partial: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        self.add_i16(partial, intrinsics!(parts!(i in [0, 1, 2, 3] => _mm_maddubs_epi16(inputs[i], weights[i]))))
    }

    #[inline(always)]
    fn add_partial(self, sums: Self::Vector, partial: Self::Vector) -> Self::Vector {
        self.add_i32(sums, intrinsics!(parts!(i in [0, 1, 2, 3] => _mm_madd_epi16(partial[i], _mm_set1_epi16(1)))))
    }

    #[inline(always)]
    fn positive_i32(self, vector: Self::Vector) -> u16 {
        intrinsics! {
            // Packing saturates, so each lane keeps its sign and stays nonzero.
            let bytes = _mm_packs_epi16(_mm_packs_epi32(vector[0], vector[1]), _mm_packs_epi32(vector[2], vector[3]));
            _mm_movemask_epi8(_mm_cmpgt_epi8(bytes, _mm_setzero_si128())) as u16
        }
    }

    #[inline(always)]
    fn compress_i32(self, vector: Self::Vector, bits: u16, list: &mut [MaybeUninit<i32>; 16]) -> usize {
        let mut count = 0;
        for quarter in 0..4 {
            let bits = usize::from(bits) >> (4 * quarter) & 15;
            list[count..][..4].copy_from_slice(&intrinsics! {
                let shuffle = transmute::<[u32; 4], __m128i>(COMPRESS[bits]);
                transmute::<__m128i, [MaybeUninit<i32>; 4]>(_mm_shuffle_epi8(vector[quarter], shuffle))
            });
            count += count_bits(bits);
        }
        count
    }
}
