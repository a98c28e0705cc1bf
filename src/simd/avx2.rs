//! AVX2, with the bit instructions that came with it.

use std::arch::x86_64::*;
use std::mem::{MaybeUninit, transmute};

use super::primitives::{CacheLine, Features, SET_BITS, Sealed, Simd, plus_minus};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

x86_features!(Avx2: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");

/// Puts the quarters of a vector back in order after a pack, which works on each half apart.
const UNPACK: i32 = 0b11_01_10_00;

impl Sealed for Avx2 {}

impl Simd for Avx2 {
    type Vector = [__m256i; 2];

    const CHAINS: usize = 1;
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
        intrinsics!([_mm256_set1_epi32(value); 2])
    }

    #[inline(always)]
    fn add_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1] => _mm256_add_epi16(a[i], b[i])))
    }

    #[inline(always)]
    fn sub_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1] => _mm256_sub_epi16(a[i], b[i])))
    }

    #[inline(always)]
    fn add_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1] => _mm256_add_epi32(a[i], b[i])))
    }

    #[inline(always)]
    fn max_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1] => _mm256_max_epi32(a[i], b[i])))
    }

    #[inline(always)]
    fn sum_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics! {
            let sums = _mm256_add_epi32(vector[0], vector[1]);
            transmute::<__m256i, [i32; 8]>(sums).into_iter().fold(0, i32::wrapping_add)
        }
    }

    #[inline(always)]
    fn max_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics! {
            let most = _mm256_max_epi32(vector[0], vector[1]);
            transmute::<__m256i, [i32; 8]>(most).into_iter().fold(i32::MIN, i32::max)
        }
    }

    #[inline(always)]
    fn difference_u8(self, a: Self::Vector, b: Self::Vector, factor: u8) -> [Self::Vector; 2] {
        intrinsics! {
            let factors = _mm256_set1_epi16(plus_minus(factor));
            [
                parts!(i in [0, 1] => _mm256_maddubs_epi16(_mm256_unpacklo_epi8(a[i], b[i]), factors)),
                parts!(i in [0, 1] => _mm256_maddubs_epi16(_mm256_unpackhi_epi8(a[i], b[i]), factors)),
            ]
        }
    }

    #[inline(always)]
    fn crelu_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(parts!(i in [0, 1] => _mm256_max_epi8(_mm256_packs_epi16(a[i], b[i]), _mm256_setzero_si256())))
    }

    #[inline(always)]
    fn pairwise_mul_i16(self, a: [Self::Vector; 2], b: [Self::Vector; 2]) -> Self::Vector {
        intrinsics! {
            let (zero, top) = (_mm256_setzero_si256(), _mm256_set1_epi16(254));
            parts!(half in [0, 1] => {
                let [low, high] = parts!(i in [0, 1] => {
                    let a = _mm256_slli_epi16::<7>(_mm256_max_epi16(_mm256_min_epi16(a[i][half], top), zero));
                    _mm256_mulhi_epi16(a, _mm256_min_epi16(b[i][half], top))
                });
                _mm256_packus_epi16(low, high)
            })
        }
    }

    #[inline(always)]
    fn crelu_i32(self, vector: Self::Vector) -> Self::Vector {
        intrinsics! {
            let (zero, top) = (_mm256_setzero_si256(), _mm256_set1_epi32(127));
            parts!(i in [0, 1] => _mm256_min_epi32(_mm256_max_epi32(_mm256_srai_epi32::<6>(vector[i]), zero), top))
        }
    }

    #[inline(always)]
    fn crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let words = _mm256_permute4x64_epi64::<UNPACK>(_mm256_packs_epi32(vector[0], vector[1]));
            let [low, high] = transmute::<__m256i, [__m128i; 2]>(_mm256_srai_epi16::<6>(words));
            transmute::<__m128i, [u8; 16]>(_mm_max_epi8(_mm_packs_epi16(low, high), _mm_setzero_si128()))
        }
    }

    #[inline(always)]
    fn sqr_crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let words = _mm256_permute4x64_epi64::<UNPACK>(_mm256_packs_epi32(vector[0], vector[1]));
            let squares = _mm256_srli_epi16::<3>(_mm256_mulhi_epi16(words, words));
            let [low, high] = transmute::<__m256i, [__m128i; 2]>(squares);
            transmute::<__m128i, [u8; 16]>(_mm_packs_epi16(low, high))
        }
    }

    #[inline(always)]
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        self.add_partial(sums, self.add_products(self.splat_i32(0), inputs, weights))
    }

    #[inline(always)]
    fn add_products(self, partial: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        self.add_i16(partial, intrinsics!(parts!(i in [0, 1] => _mm256_maddubs_epi16(inputs[i], weights[i]))))
    }

    #[inline(always)]
    fn add_partial(self, sums: Self::Vector, partial: Self::Vector) -> Self::Vector {
        self.add_i32(sums, intrinsics!(parts!(i in [0, 1] => _mm256_madd_epi16(partial[i], _mm256_set1_epi16(1)))))
    }

    #[inline(always)]
    fn positive_i32(self, vector: Self::Vector) -> u16 {
        intrinsics! {
            let positive = parts!(i in [0, 1] => _mm256_cmpgt_epi32(vector[i], _mm256_setzero_si256()));
            let [low, high] = parts!(i in [0, 1] => _mm256_movemask_ps(_mm256_castsi256_ps(positive[i])));
            (low | high << 8) as u16
        }
    }

    #[inline(always)]
    fn compress_i32(self, vector: Self::Vector, bits: u16, list: &mut [MaybeUninit<i32>; 16]) -> usize {
        let [low, high] = parts!(i in [0, 1] => intrinsics! {
            let lanes = transmute::<[u16; 8], __m128i>(SET_BITS[usize::from(bits.to_le_bytes()[i])]);
            transmute::<__m256i, [MaybeUninit<i32>; 8]>(_mm256_permutevar8x32_epi32(vector[i], _mm256_cvtepu16_epi32(lanes)))
        });
        list[..8].copy_from_slice(&low);
        list[(bits as u8).count_ones() as usize..][..8].copy_from_slice(&high);
        bits.count_ones() as usize
    }
}
