//! Terminal formatting that several commands share.

use crate::messages::{Message, message};
use crate::play::MateReport;
use crate::types::Score;

/// As in `+35` and `-M4`.
pub fn score_text(score: Score) -> String {
    match score {
        Score::Centipawns(centipawns) => format!("{centipawns:+}"),
        Score::Win(plies) => format!("+M{plies}"),
        Score::Loss(plies) => format!("-M{plies}"),
    }
}

pub fn mate_text(report: &MateReport) -> Message {
    message!("mate-cost", nodes = report.nodes, seconds = format!("{:.2}", report.time.as_secs_f64()))
        .with("finding", report.summary())
}
