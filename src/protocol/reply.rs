//! The engine's replies. Each is one line or several.

use std::fmt::{Display, Write};

use crate::mate::MateVerdict;
use crate::play::{Accuracy, Conclusion, Decision, MateReport, OptionSpec, Progress};
use crate::types::Score;

pub fn usi(options: &[OptionSpec]) -> String {
    let options: String = options.iter().map(|option| format!("{option}\n")).collect();
    format!("id name Idaten {}\nid author the Idaten developers\n{options}usiok", env!("CARGO_PKG_VERSION"))
}

/// Hosts differ in their encodings, so everything but printable ASCII is escaped.
pub fn info_string(text: impl Display) -> String {
    let mut line = String::from("info string");
    for word in text.to_string().split(' ').filter(|word| !word.is_empty()) {
        line.push(' ');
        for c in word.chars() {
            if c.is_ascii_graphic() { line.push(c) } else { line.extend(c.escape_unicode()) }
        }
    }
    line
}

pub fn progress(progress: &Progress) -> String {
    (0..progress.variations.len()).map(|rank| info(progress, rank)).collect::<Vec<_>>().join("\n")
}

pub fn conclusion(Conclusion { decision, progress }: &Conclusion) -> String {
    // Under MultiPV, repeat the best line last: some hosts take the last `info` as the score of `bestmove`.
    let count = progress.variations.len();
    let mut lines: Vec<String> = (0..count).chain((count > 1).then_some(0)).map(|rank| info(progress, rank)).collect();
    lines.push(match decision {
        Decision::Play { mv, ponder: Some(reply) } => format!("bestmove {mv} ponder {reply}"),
        Decision::Play { mv, ponder: None } => format!("bestmove {mv}"),
        Decision::Resign => "bestmove resign".into(),
        Decision::Declare => "bestmove win".into(),
    });
    lines.join("\n")
}

pub fn mate_progress(MateReport { verdict, others, nodes, time, hash_full, .. }: &MateReport) -> String {
    let counts = search_stats(&Progress { variations: Vec::new(), nodes: *nodes, time: *time, hash_full: *hash_full });
    let line = |(rank, verdict): (usize, &MateVerdict)| {
        let MateVerdict::Mate { within, .. } = *verdict else { return format!("info {counts}") };
        let rank = if others.is_empty() { String::new() } else { format!("multipv {rank} ") };
        // The defender moves first in a mate of even length.
        let score = if within % 2 == 1 { Score::Win(within) } else { Score::Loss(within) };
        format!("info {rank}score {score} {counts} pv {verdict}")
    };
    (1..).zip([verdict].into_iter().chain(others)).map(line).collect::<Vec<_>>().join("\n")
}

pub fn mate_conclusion(report: &MateReport) -> String {
    let is_doubtful = matches!(report.verdict, MateVerdict::Mate { is_shortest: false, .. });
    let doubt = if is_doubtful { "info string this mate may not be the shortest\n" } else { "" };
    format!("{}\n{doubt}checkmate {}", mate_progress(report), report.verdict)
}

fn info(progress: &Progress, rank: usize) -> String {
    let variation = &progress.variations[rank];
    let mut line = format!("info depth {} seldepth {}", variation.depth, variation.selective_depth);
    if progress.variations.len() > 1 {
        let _ = write!(line, " multipv {}", rank + 1);
    }
    let bound = match variation.accuracy {
        Accuracy::Exact => "",
        Accuracy::AtLeast => " lowerbound",
        Accuracy::AtMost => " upperbound",
    };
    let _ = write!(line, " score {}{bound} {}", variation.score, search_stats(progress));
    if !variation.moves.is_empty() {
        line += " pv";
        line.extend(variation.moves.iter().map(|mv| format!(" {mv}")));
    }
    line
}

fn search_stats(progress: &Progress) -> String {
    let (nodes, nps, time) = (progress.nodes, progress.nodes_per_second(), progress.time.as_millis());
    format!("nodes {nodes} nps {nps} hashfull {} time {time}", progress.hash_full)
}
