//! The endings that a shard can store, and their printed names.

use idaten::{Ending, ShardGame};
use serde::{Serialize, Serializer};

/// In the order of [`ShardGame::ENDINGS`].
const NAMES: [&str; 6] = ["unknown", "mate", "adjudication", "repetition", "declaration", "move limit"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EndingCode(u8);

impl EndingCode {
    /// An ending that has no code is stored as unknown.
    pub fn of(ending: Option<Ending>) -> Self {
        Self(ShardGame::ENDINGS.iter().position(|&known| known == ending).unwrap_or(0) as u8)
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }
}

impl Serialize for EndingCode {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.name().replace(' ', "_"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_codes_are_those_of_version_1() {
        let codes: Vec<_> = ShardGame::ENDINGS.map(EndingCode::of).into();
        let names = r#"["unknown","mate","adjudication","repetition","declaration","move_limit"]"#;
        assert_eq!(serde_json::to_string(&codes).unwrap(), names);
    }
}
