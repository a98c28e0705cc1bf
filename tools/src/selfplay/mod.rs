//! Making labels: in-process self-play, gating matches, and rescoring.

mod castles;
mod datagen;
mod game;
mod gating;
mod jobs;
mod line;
mod opening;
mod player;
mod rescore;
mod starts;
mod writer;

pub use datagen::{Datagen, ShardIndex};
pub use game::WIN_SCORE;
pub use gating::GatingMatch;
pub use player::Evaluator;
pub use rescore::Labeller;
pub use starts::StartList;
pub use writer::Totals;
