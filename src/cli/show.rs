//! Words for a terminal that several commands share.

use crate::engine::MateReport;
use crate::mate::MateVerdict;
pub use crate::record::padded;
use crate::types::Score;

/// As in `+35` and `-M4`.
pub fn score_text(score: Score) -> String {
    match score {
        Score::Centipawns(centipawns) => format!("{centipawns:+}"),
        Score::Win(plies) => format!("+M{plies}"),
        Score::Loss(plies) => format!("-M{plies}"),
    }
}

pub fn mate_text(MateReport { verdict, nodes, time, .. }: &MateReport) -> String {
    let finding = match verdict {
        MateVerdict::Mate { moves, is_shortest: true } => format!("mate in {}", moves.len()),
        MateVerdict::Mate { moves, .. } => format!("mate in {}, which may not be the shortest", moves.len()),
        MateVerdict::NoMate => "no mate".into(),
        MateVerdict::Undecided => "undecided".into(),
    };
    format!("{finding} ({nodes} nodes, {:.2} s)", time.as_secs_f64())
}
