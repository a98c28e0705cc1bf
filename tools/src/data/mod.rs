//! Training data: our shards, PSV and hcpe. Whatever the format, it is read and written as a stream of games.

mod buckets;
mod ending;
mod exchange;
mod format;
mod game;
mod import;
mod inputs;
mod read;
mod record;
mod repeats;
mod rewrite;
pub mod shard;
mod statistics;

pub use ending::EndingCode;
pub use exchange::is_exchange;
pub use format::Format;
pub use game::{Game, GameId, Record, ScoredMove};
pub use import::from_centipawns;
pub use inputs::Inputs;
pub use read::{Damage, Reader};
pub use record::RecordFormat;
pub use rewrite::{Output, merge, remove_duplicates, shuffle};
pub use statistics::Statistics;
