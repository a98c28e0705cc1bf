//! AVX-512, with and without VNNI.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::primitives::{CacheLine, Features, Sealed, Simd, plus_minus};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<const VNNI: bool>(());

pub type Avx512 = Token<false>;
pub type Avx512Vnni = Token<true>;

x86_features!(Avx512: "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "lzcnt", "popcnt");
x86_features!(Avx512Vnni: "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vnni", "bmi1", "bmi2", "lzcnt", "popcnt");

impl<const VNNI: bool> Sealed for Token<VNNI> {}

impl<const VNNI: bool> Simd for Token<VNNI>
where
    Self: Features,
{
    type Vector = __m512i;

    const CHAINS: usize = if VNNI { 4 } else { 1 };
    const REGISTERS: usize = 32;
    const HAS_SHORT_SUMS: bool = !VNNI;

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
        intrinsics!(_mm512_set1_epi32(value))
    }

    #[inline(always)]
    fn add_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(_mm512_add_epi16(a, b))
    }

    #[inline(always)]
    fn sub_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(_mm512_sub_epi16(a, b))
    }

    #[inline(always)]
    fn add_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(_mm512_add_epi32(a, b))
    }

    #[inline(always)]
    fn max_i32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(_mm512_max_epi32(a, b))
    }

    #[inline(always)]
    fn sum_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics!(_mm512_reduce_add_epi32(vector))
    }

    #[inline(always)]
    fn max_of_i32(self, vector: Self::Vector) -> i32 {
        intrinsics!(_mm512_reduce_max_epi32(vector))
    }

    #[inline(always)]
    fn difference_u8(self, a: Self::Vector, b: Self::Vector, factor: u8) -> [Self::Vector; 2] {
        intrinsics! {
            let factors = _mm512_set1_epi16(plus_minus(factor));
            let pairs = [_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)];
            parts!(half in [0, 1] => _mm512_maddubs_epi16(pairs[half], factors))
        }
    }

    #[inline(always)]
    fn crelu_i16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        intrinsics!(_mm512_max_epi8(_mm512_packs_epi16(a, b), _mm512_setzero_si512()))
    }

    #[inline(always)]
    fn pairwise_mul_i16(self, a: [Self::Vector; 2], b: [Self::Vector; 2]) -> Self::Vector {
        intrinsics! {
            let (zero, top) = (_mm512_setzero_si512(), _mm512_set1_epi16(254));
            // A negative `b` gives a product that the pack clamps, so it needs no lower bound.
            let [low, high] = parts!(i in [0, 1] => {
                let a = _mm512_slli_epi16::<7>(_mm512_max_epi16(_mm512_min_epi16(a[i], top), zero));
                _mm512_mulhi_epi16(a, _mm512_min_epi16(b[i], top))
            });
            _mm512_packus_epi16(low, high)
        }
    }

    #[inline(always)]
    fn crelu_i32(self, vector: Self::Vector) -> Self::Vector {
        intrinsics! {
            let positive = _mm512_max_epi32(_mm512_srai_epi32::<6>(vector), _mm512_setzero_si512());
            _mm512_min_epi32(positive, _mm512_set1_epi32(127))
        }
    }

    #[inline(always)]
    fn crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let bytes = _mm512_cvtsepi32_epi8(_mm512_srai_epi32::<6>(vector));
            transmute::<__m128i, [u8; 16]>(_mm_max_epi8(bytes, _mm_setzero_si128()))
        }
    }

    #[inline(always)]
    fn sqr_crelu_i32_to_u8(self, vector: Self::Vector) -> [u8; 16] {
        intrinsics! {
            let words = _mm512_cvtsepi32_epi16(vector);
            let squares = _mm256_srli_epi16::<3>(_mm256_mulhi_epi16(words, words));
            transmute::<__m128i, [u8; 16]>(_mm256_cvtsepi16_epi8(squares))
        }
    }

    #[inline(always)]
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        match VNNI {
            true => self.add_products(sums, inputs, weights),
            false => self.add_partial(sums, self.add_products(self.splat_i32(0), inputs, weights)),
        }
    }

    #[inline(always)]
    fn add_products(self, partial: Self::Vector, inputs: Self::Vector, weights: Self::Vector) -> Self::Vector {
        intrinsics!(match VNNI {
            true => _mm512_dpbusd_epi32(partial, inputs, weights),
            false => _mm512_add_epi16(partial, _mm512_maddubs_epi16(inputs, weights)),
        })
    }

    #[inline(always)]
    fn add_partial(self, sums: Self::Vector, partial: Self::Vector) -> Self::Vector {
        self.add_i32(sums, if VNNI { partial } else { intrinsics!(_mm512_madd_epi16(partial, _mm512_set1_epi16(1))) })
    }

    #[inline(always)]
    fn positive_i32(self, vector: Self::Vector) -> u16 {
        intrinsics!(_mm512_cmpgt_epi32_mask(vector, _mm512_setzero_si512()))
    }

    #[inline(always)]
    fn find_nnz(self, vector: Self::Vector, first: u16, list: &mut [u16; 16]) -> usize {
        let bits = self.positive_i32(vector);
        *list = intrinsics! {
            let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let numbers = _mm512_add_epi32(lanes, _mm512_set1_epi32(first.into()));
            // Merging into `numbers` avoids the false dependency that the zeroing form has on AMD.
            transmute::<__m256i, [u16; 16]>(_mm512_cvtepi32_epi16(_mm512_mask_compress_epi32(numbers, bits, numbers)))
        };
        bits.count_ones() as usize
    }
}
