//! The 128 bits of a bitboard, in a vector register.
//!
//! That takes one instruction for each operation where a `u128` takes two, and leaves x86-64's few general registers to
//! other work. Every x86-64 CPU has SSE2, and inside a tier's function the compiler picks that tier's instructions.

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Word(__m128i);

macro_rules! operator {
    ($trait:ident::$method:ident($a:ident, $b:ident: $right:ty) => $body:expr) => {
        impl $trait<$right> for Word {
            type Output = Self;

            // A shift subtracts to find the bits that cross between the halves.
            #[allow(clippy::suspicious_arithmetic_impl)]
            #[inline(always)]
            fn $method(self, $b: $right) -> Self {
                let $a = self.0;
                // SAFETY: these need only SSE2, which is part of x86-64.
                Self(unsafe { $body })
            }
        }
    };
}

operator!(BitAnd::bitand(a, b: Word) => _mm_and_si128(a, b.0));
operator!(BitOr::bitor(a, b: Word) => _mm_or_si128(a, b.0));
operator!(BitXor::bitxor(a, b: Word) => _mm_xor_si128(a, b.0));

// By less than 64. Each half is shifted, and takes in the bits that leave the other.
operator!(Shl::shl(a, by: i32) => _mm_or_si128(
    _mm_sll_epi64(a, _mm_cvtsi32_si128(by)),
    _mm_srl_epi64(_mm_slli_si128::<8>(a), _mm_cvtsi32_si128(64 - by)),
));
operator!(Shr::shr(a, by: i32) => _mm_or_si128(
    _mm_srl_epi64(a, _mm_cvtsi32_si128(by)),
    _mm_sll_epi64(_mm_srli_si128::<8>(a), _mm_cvtsi32_si128(64 - by)),
));

#[cfg(test)]
mod tests {
    use bytemuck::cast;

    use super::*;
    use crate::types::Random;

    #[test]
    fn it_computes_as_a_u128_does() {
        let mut random = Random::new(1);
        for by in 0..64 {
            let [a, b]: [u128; 2] = cast([(); 4].map(|()| random.next_u64()));
            let [x, y]: [Word; 2] = cast([a, b]);
            let found: [u128; 5] = cast([x & y, x | y, x ^ y, x << by, x >> by]);
            assert_eq!(found, [a & b, a | b, a ^ b, a << by, a >> by]);
        }
    }
}
