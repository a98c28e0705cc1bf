//! A review in the public API.

use super::assessment::Review;
use super::json::to_json;
use super::page::to_html;
use super::player::PlayerSummary;
use crate::record::Game;

impl Review {
    /// The JSON of `idaten analyse`, whose fields `docs/analysis.md` gives. `source` names the game in it.
    pub fn to_json(&self, source: &str) -> String {
        to_json([(source, self)]).to_string()
    }

    /// The page of `idaten analyse`, which needs no other file.
    pub fn to_html(&self, source: &str) -> String {
        to_html([(source, self)])
    }

    /// The summary of `idaten analyse --player`, as JSON, from the JSON of any number of games. The error is why that
    /// cannot be read.
    pub fn player_summary(reviews: &str, player: &str) -> Result<String, String> {
        let summary = serde_json::from_str(reviews).and_then(|reviews| PlayerSummary::of(&reviews, player));
        summary.and_then(|summary| serde_json::to_string(&summary)).map_err(|error| error.to_string())
    }

    /// The game, with a comment on each position and the better line beside each faulty move.
    pub fn to_game(&self) -> Game {
        Game::from_record(self.annotated())
    }
}
