//! The sizes of a network's parts, and what a name says about them.

use std::{fmt, str::FromStr};

use super::FeatureSet;

/// It prints as networks are usually named: `HalfKP 256x2-32-32`, `SFNN halfka2 1024-7-64 k3k3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub family: Family,
    pub features: FeatureSet,
    /// Accumulator values for each side.
    pub width: usize,
    pub hidden: [usize; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Clamped accumulators feed one stack of dense layers.
    Classic,
    /// The halves of each accumulator are multiplied, the first hidden layer is also squared, and a rule picks a stack.
    Sfnn(StackRule),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackRule {
    Single,
    /// By the thirds of the board that the two kings stand in.
    K3k3,
    /// By how far the game has gone, as `progress.bin` estimates it.
    Progress8,
}

impl StackRule {
    const ALL: [Self; 3] = [Self::Single, Self::K3k3, Self::Progress8];

    fn name(self) -> &'static str {
        ["single", "k3k3", "progress8"][self as usize]
    }

    pub fn stacks(self) -> usize {
        [1, 9, 8][self as usize]
    }
}

impl Shape {
    pub const MAX_WIDTH: usize = 16384;
    pub const MAX_HIDDEN: usize = 256;

    /// Whether the first dense layer has one more output, which is added straight to the network's.
    pub fn has_shortcut(self) -> bool {
        self.family != Family::Classic && self.hidden[0] % 8 == 7
    }

    /// The inputs and outputs of each dense layer.
    pub fn layers(self) -> [(usize, usize); 3] {
        let (width, [first, second]) = (self.width, self.hidden);
        match self.family {
            Family::Classic => [(2 * width, first), (first, second), (second, 1)],
            Family::Sfnn(_) => [(width, first + usize::from(self.has_shortcut())), (2 * first, second), (second, 1)],
        }
    }

    /// The bytes of one stack in an `nn.bin`, with its hash.
    pub(super) fn stack_size(self) -> usize {
        4 + self.layers().iter().map(|(inputs, outputs)| outputs * (4 + inputs.next_multiple_of(32))).sum::<usize>()
    }

    /// Powers of two, and three times those, are the only sizes that people train.
    pub(super) fn is_usual(self) -> bool {
        [self.width, self.layers()[0].1, self.hidden[1]].iter().all(|size| size >> size.trailing_zeros() <= 3)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, hidden: [first, second], .. } = self;
        match (self.family, self.features) {
            (Family::Classic, FeatureSet::Kp) => write!(f, "K-P {width}x2-{first}-{second}"),
            (Family::Classic, FeatureSet::HalfKp) => write!(f, "HalfKP {width}x2-{first}-{second}"),
            (Family::Classic, features) => write!(f, "{} {width}x2-{first}-{second}", features.name()),
            (Family::Sfnn(rule), features) => {
                write!(f, "SFNN {} {width}-{first}-{second} {}", features.name(), rule.name())
            }
        }
    }
}

/// The parts of a shape that a name states, such as `SFNN_halfka2_1024_7_64_k3k3`, `1024-8-64` or `progress8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShapeHint {
    features: Option<FeatureSet>,
    sizes: Option<[usize; 3]>,
    rule: Option<StackRule>,
}

impl ShapeHint {
    pub(super) fn allows(self, shape: Shape) -> bool {
        self.features.is_none_or(|features| features == shape.features)
            && self.sizes.is_none_or(|sizes| sizes == [shape.width, shape.hidden[0], shape.hidden[1]])
            && self.rule.is_none_or(|rule| shape.family == Family::Sfnn(rule))
    }

    pub(super) fn without_rule(self) -> Self {
        Self { rule: None, ..self }
    }

    /// Whatever can be made of a name, and whether that is all of it.
    pub(super) fn read(name: &str) -> (Self, bool) {
        let name = name.to_ascii_lowercase().replace("k-p", "kp").replace("king3_by_king3", "k3k3");
        let (mut hint, mut numbers, mut is_whole) = (Self::default(), Vec::new(), true);
        for word in name.split([' ', '_', '-', ',']).filter(|word| !["", "auto", "nnue", "sfnn"].contains(word)) {
            if let Some(features) = FeatureSet::ALL.into_iter().find(|features| features.name() == word) {
                hint.features = Some(features);
            } else if let Some(rule) = StackRule::ALL.into_iter().find(|rule| rule.name() == word) {
                hint.rule = Some(rule);
            } else if let Ok(number) = word.trim_end_matches("x2").parse::<usize>() {
                numbers.push(number);
            } else {
                is_whole = false;
            }
        }
        hint.sizes = numbers[..].try_into().ok();
        (hint, is_whole && (numbers.is_empty() || hint.sizes.is_some()))
    }
}

impl FromStr for ShapeHint {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        let (hint, is_whole) = Self::read(name);
        is_whole.then_some(hint).ok_or(())
    }
}
