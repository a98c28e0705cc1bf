//! How much one file may hold. Below these, time and memory grow in line with it.

pub const MAX_BYTES: usize = 32 << 20;
pub const MAX_LINES: usize = 2_000_000;
pub const MAX_GAMES: usize = 50_000;
/// Moves and endings, in all games and variations together.
pub const MAX_STEPS: usize = 500_000;
/// Variations within variations.
pub const MAX_NESTING: usize = 1000;
