//! Reviewing a game: what each position was worth, and what each move gave away.

mod annotate;
mod assessment;
mod export;
mod json;
mod page;
mod player;
mod searches;

pub use annotate::{is_annotated, is_unedited_review};
pub use assessment::{Mark, PositionAnalysis, Review, ReviewedMove};
pub use json::{is_review_of, to_json};
pub use page::to_html;
pub use player::{Phase, PlayerSummary, is_named};
pub use searches::{Analyser, Effort, review};
