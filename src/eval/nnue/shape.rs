//! The sizes of a network's parts.

use std::fmt;

use super::FeatureSet;

/// It prints as networks are usually named: `HalfKP 256x2-32-32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub features: FeatureSet,
    /// Accumulator values for each side.
    pub width: usize,
    pub hidden: [usize; 2],
}

impl Shape {
    pub const MAX_WIDTH: usize = 4096;
    pub const MAX_HIDDEN: usize = 256;
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let features = match self.features {
            FeatureSet::HalfKp => "HalfKP",
            FeatureSet::Kp => "K-P",
        };
        write!(f, "{features} {}x2-{}-{}", self.width, self.hidden[0], self.hidden[1])
    }
}
