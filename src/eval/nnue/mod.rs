//! NNUE: a feature transformer with incrementally updated accumulators, then a layer stack. The architecture is data, a
//! [`Shape`], so one binary runs them all.

mod accumulator;
mod buckets;
mod byte_rows;
mod calibration;
mod classic;
mod description;
mod effects;
mod error;
pub mod features;
mod file;
mod identify;
mod layer_stack;
mod layer_stack16;
mod layers;
mod leb128;
mod name;
pub mod native;
mod network;
mod partial_sums;
mod permutation;
mod progress;
mod read;
mod sfnn;
mod shape;
mod transformer;
mod update;

#[cfg(test)]
pub use buckets::BucketRule;
pub use calibration::ShownScale;
#[cfg(test)]
pub use calibration::{Calibration, Flaw};
pub use error::LoadError;
pub use features::FeatureSet;
pub use file::NetworkFile;
pub use identify::{BucketMode, ShapeHints};
pub use layers::AffineLayer;
pub use name::ShapeHint;
pub use network::{Network, NetworkState, ScaleSource};
pub use progress::MAX_PROGRESS_FILE;
pub use shape::{Family, Shape};

/// The file of the built-in network.
pub static BUILT_IN: &[u8] = include_bytes!(env!("IDATEN_NETWORK"));
