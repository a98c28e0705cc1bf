//! Choosing a tier at run time.

use std::fmt;

use once_cell::sync::Lazy;

#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
#[cfg(target_feature = "simd128")]
use super::simd128::Simd128;
use super::{Scalar, Simd};
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512, avx512::Avx512Vnni, sse41::Sse41};

const NAMES: [&str; 5] = ["scalar", "sse41", "avx2", "avx512", "neon"];

/// Work that is generic over the tier.
pub trait Vectorised {
    type Output;

    fn call<S: Simd>(self, simd: S) -> Self::Output;
}

/// A tier that this CPU runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse41(Sse41),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni(Avx512Vnni),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    #[cfg(target_feature = "simd128")]
    Simd128(Simd128),
}

/// `IDATEN_SIMD` names a tier that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TierError {
    #[error("IDATEN_SIMD is {0}, which is not one of {names}", names = NAMES.join(", "))]
    Unknown(String),
    #[error("IDATEN_SIMD asks for {0}, which this CPU lacks")]
    Unsupported(String),
}

impl Tier {
    /// Slowest first.
    pub fn supported() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let vector_tiers = [
            Sse41::detect().map(Self::Sse41),
            Avx2::detect().map(Self::Avx2),
            Avx512::detect().map(Self::Avx512),
            Avx512Vnni::detect().map(Self::Avx512Vnni),
        ];
        #[cfg(target_arch = "aarch64")]
        let vector_tiers = [Neon::detect().map(Self::Neon)];
        #[cfg(target_feature = "simd128")]
        let vector_tiers = [Some(Self::Simd128(Simd128))];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
        let vector_tiers: [Option<Self>; 0] = [];
        std::iter::once(Self::Scalar).chain(vector_tiers.into_iter().flatten()).collect()
    }

    /// The tier that `IDATEN_SIMD` names, or else the fastest. It is decided once for the process.
    pub fn chosen() -> Result<Self, TierError> {
        static CHOSEN: Lazy<Result<Tier, TierError>> = Lazy::new(|| {
            let name = std::env::var_os("IDATEN_SIMD").unwrap_or_default();
            Tier::named(&name.to_string_lossy().trim().to_ascii_lowercase())
        });
        CHOSEN.clone()
    }

    fn named(name: &str) -> Result<Self, TierError> {
        let found = Self::supported().into_iter().rfind(|tier| name.is_empty() || tier.name() == name);
        found.ok_or_else(|| match NAMES.contains(&name) {
            true => TierError::Unsupported(name.to_owned()),
            false => TierError::Unknown(format!("{name:?}")),
        })
    }

    /// The value of `IDATEN_SIMD` that selects it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Self::Sse41(_) => "sse41",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) | Self::Avx512Vnni(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            #[cfg(target_feature = "simd128")]
            Self::Simd128(_) => "simd128",
        }
    }

    /// For work that is mostly not vector arithmetic. AVX-512 does it no faster than AVX2, so it gets no copy of its own.
    pub fn dispatch_narrow<W: Vectorised>(self, work: W) -> W::Output {
        match self {
            Self::Scalar => work.call(Scalar),
            #[cfg(target_arch = "x86_64")]
            Self::Sse41(simd) => work.call(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) | Self::Avx512(_) | Self::Avx512Vnni(_) => match Avx2::detect() {
                Some(simd) => work.call(simd),
                None => work.call(Scalar),
            },
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => work.call(simd),
            #[cfg(target_feature = "simd128")]
            Self::Simd128(simd) => work.call(simd),
        }
    }

    pub fn dispatch<W: Vectorised>(self, work: W) -> W::Output {
        match self {
            Self::Scalar => work.call(Scalar),
            #[cfg(target_arch = "x86_64")]
            Self::Sse41(simd) => work.call(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => work.call(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => work.call(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni(simd) => work.call(simd),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => work.call(simd),
            #[cfg(target_feature = "simd128")]
            Self::Simd128(simd) => work.call(simd),
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni(_) => f.write_str("avx512 with VNNI"),
            _ => f.write_str(self.name()),
        }
    }
}
