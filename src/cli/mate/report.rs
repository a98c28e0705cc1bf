//! What `idaten mate` prints.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::json;

use super::workers::Solved;
use crate::analysis::solution::position_after;
use crate::cli::show::mate_text;
use crate::mate::{Finding, MateVerdict, ProblemCheck};
use crate::messages::{Language, message};
use crate::play::MateProblem;
use crate::types::Move;

pub struct Reporter {
    language: Language,
    is_list: bool,
    is_json: bool,
    has_named_rules: bool,
    /// Mate, no mate, undecided and bad.
    verdicts: [usize; 4],
    /// By `Soundness`.
    checks: [usize; 3],
}

impl Reporter {
    pub fn new(language: Language, is_list: bool, is_json: bool) -> Self {
        Self { language, is_list, is_json, has_named_rules: false, verdicts: [0; _], checks: [0; _] }
    }

    pub fn add(&mut self, location: &str, solved: Solved, out: &mut dyn Write) -> io::Result<()> {
        let (problem, report) = match solved {
            Ok(solved) => solved,
            Err(cause) => {
                self.verdicts[3] += 1;
                let error = format!("{location}: {cause:#}");
                note!("{}", self.language.say(message!("error", cause = error)));
                let line = if self.is_json {
                    json!({ "result": "error", "error": error }).to_string()
                } else {
                    format!("error {error}")
                };
                return writeln!(out, "{line}");
            }
        };
        self.verdicts[match report.verdict {
            MateVerdict::Mate { .. } => 0,
            MateVerdict::NoMate => 1,
            MateVerdict::Undecided => 2,
        }] += 1;
        report.check.iter().for_each(|check| self.checks[check.soundness as usize] += 1);

        let (language, label) = (self.language, if self.is_list { format!("{location}: ") } else { String::new() });
        if problem.is_composed() && !std::mem::replace(&mut self.has_named_rules, true) {
            note!("{label}{}", language.say(message!("mate-composed")));
        }
        if problem.has_filled_hand() {
            note!("{label}{}", language.say(message!("hand-filled")));
        }
        match &report.check {
            Some(check) if !self.is_json => {
                return write!(
                    out,
                    "{label}{}\n{}",
                    language.say(mate_text(&report)),
                    self.check_text(&problem, check)
                );
            }
            None if self.is_list && !matches!(report.verdict, MateVerdict::Mate { is_shortest: false, .. }) => {}
            _ => note!("{label}{}", language.say(mate_text(&report))),
        }
        if self.is_json {
            return writeln!(out, "{}", report.to_json(&problem));
        }
        report.others.iter().for_each(|other| note!("{label}{}: {other}", language.say(other)));
        writeln!(out, "checkmate {}", report.verdict)
    }

    fn check_text(&self, problem: &MateProblem, ProblemCheck { main_line, findings, .. }: &ProblemCheck) -> String {
        let line = |after: usize, moves: &[Move]| match self.language {
            Language::Japanese => position_after(problem, &main_line[..after]).to_japanese(moves).join(" "),
            Language::English => Vec::from_iter(moves.iter().map(Move::to_string)).join(" "),
        };
        let finding = |Finding { kind, branch }: &Finding| match &branch.moves[..] {
            [] => self.language.say(*kind),
            moves => {
                let what = message!("finding-at", ply = branch.after + 1).with("kind", *kind);
                format!("{}: {}", self.language.say(what), line(branch.after, moves))
            }
        };
        let rows = [line(0, main_line)].into_iter().chain(findings.iter().map(finding));
        rows.filter(|row| !row.is_empty()).map(|row| format!("  {row}\n")).collect()
    }

    /// Prints the totals of a list, and returns how many positions were bad.
    pub fn finish(self, time: Duration) -> usize {
        let ([mates, none, undecided, bad], seconds) = (self.verdicts, format!("{:.2}", time.as_secs_f64()));
        let count = mates + none + undecided + bad;
        if self.is_list {
            let totals = message!(
                "mate-totals",
                count = count,
                seconds = seconds,
                mates = mates,
                none = none,
                undecided = undecided,
                bad = bad
            );
            note!("{}", self.language.say(totals));
        }
        if let [sound, unsound, undecided] = self.checks
            && self.is_list
            && self.checks != [0; 3]
        {
            note!(
                "{}",
                self.language.say(message!(
                    "mate-check-totals",
                    sound = sound,
                    unsound = unsound,
                    undecided = undecided
                ))
            );
        }
        bad
    }
}
