//! Lazy SMP's thread voting: whose move is played.

use std::collections::HashSet;

use crate::search::{PvLine, Report};
use crate::types::Move;
use crate::types::score::is_decisive;

/// Each thread votes for its move, with more weight the deeper it went and the better its value.
pub(super) fn vote(reports: &[Report]) -> Option<&Report> {
    let voters = || reports.iter().filter_map(|report| Some((report, report.lines.first()?)));
    // A proven result outweighs any number of estimates: the quickest win is played, and a move seen to lose is not.
    if let Some((report, _)) = voters().filter(|(_, line)| line.proves_win()).rev().max_by_key(|(_, line)| line.value) {
        return Some(report);
    }
    let lost: HashSet<_> = reports.iter().flat_map(|report| &report.lost_moves).collect();
    let holds = |line: &PvLine| !lost.contains(&line.moves[0]);
    let (any_holds, deepest) = voters().map(|(_, line)| (holds(line), line.depth)).max()?;
    // A thread that has just lost its best move has a shallow line, whose value is too high.
    let voters = || voters().filter(|(_, line)| holds(line) == any_holds && 2 * line.depth >= deepest);

    let lowest = voters().map(|(_, line)| line.value).filter(|&value| !is_decisive(value)).min().unwrap_or(0);
    let weight = |line: &PvLine| i64::from((line.value - lowest).max(0) + 16) * i64::from(line.depth);
    let support =
        |mv: Move| voters().filter(|(_, line)| line.moves[0] == mv).map(|(_, line)| weight(line)).sum::<i64>();
    voters().rev().max_by_key(|(_, line)| (support(line.moves[0]), line.depth)).map(|(report, _)| report)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Bound;
    use crate::types::score::mate_in;

    /// The first thread has seen the moves in `lost` lose.
    fn winner(votes: &[(&str, u32, i32)], lost: &[&str]) -> String {
        let report = |&(mv, depth, value): &(&str, u32, i32)| Report {
            lines: vec![PvLine::of_move(mv.parse().unwrap(), depth, value, Bound::Exact)],
            ..Report::default()
        };
        let mut reports: Vec<Report> = votes.iter().map(report).collect();
        reports[0].lost_moves = lost.iter().map(|mv| mv.parse().unwrap()).collect();
        vote(&reports).unwrap().lines[0].moves[0].to_string()
    }

    #[test]
    fn votes_add_up_but_a_proof_decides() {
        assert_eq!(winner(&[("7g7f", 12, 50), ("2g2f", 10, 50), ("2g2f", 10, 50)], &[]), "2g2f");
        assert_eq!(winner(&[("7g7f", 12, 50), ("2g2f", 12, 50)], &[]), "7g7f");
        assert_eq!(winner(&[("7g7f", 30, 900), ("2g2f", 9, mate_in(7)), ("5g5f", 5, mate_in(9))], &[]), "2g2f");
        assert_eq!(winner(&[("2g2f", 10, -400), ("7g7f", 20, 0), ("7g7f", 21, 0)], &["7g7f"]), "2g2f");
        assert_eq!(winner(&[("5g5f", 1, 900), ("7g7f", 30, 900), ("2g2f", 12, -400)], &["7g7f"]), "2g2f");
        assert_eq!(winner(&[("7g7f", 9, -400), ("2g2f", 12, -400)], &["7g7f", "2g2f"]), "2g2f");
    }
}
