//! A solved problem as a game record and as JSON.

use serde_json::{Value, json};

use crate::board::{Ending, Outcome, Position};
use crate::mate::{Branch, MateVerdict, ProblemCheck, Soundness};
use crate::messages::{Language, Message, message};
use crate::play::{MateProblem, MateReport};
use crate::record::{Format, Game, NodeId, Record};
use crate::types::Move;

const TITLE: &str = "【Idaten】";
/// Starts the last comment on the diagram, which tells an unedited solution: how much was decided, and a checksum of the rest.
const SEAL: &str = "【照合用】";

impl MateReport {
    /// The problem with its main line, variations and findings, commented in Japanese.
    ///
    /// It panics unless this is a report on that problem.
    pub fn to_game(&self, problem: &MateProblem) -> Game {
        let mut record = Record::new(*problem.position().board(), 1);
        record.headers = problem.headers.clone();
        record.add_line(NodeId::ROOT, self.main_line());
        let nodes: Vec<NodeId> = record.line(NodeId::ROOT).collect();
        let ending = match self.verdict {
            MateVerdict::Mate { .. } => Outcome::implied(Ending::NoLegalMove, record.turn(record.last())),
            MateVerdict::NoMate => Outcome::new(Ending::NoMate, None),
            MateVerdict::Undecided => Outcome::new(Ending::Interrupted, None),
        };
        record.end(record.last(), ending).expect("a line has no ending");
        record.notes_mut(NodeId::ROOT).comments.push(format!("{TITLE}{}", Language::Japanese.say(self.summary())));
        for moves in self.others.iter().map(moves_of) {
            record.add_line(NodeId::ROOT, moves);
        }
        if let Some(check) = &self.check {
            for finding in &check.findings {
                let (Branch { after, moves }, term) = (&finding.branch, Language::Japanese.say(finding.kind));
                let line = position_after(problem, &check.main_line[..*after]).to_japanese(moves).join(" ");
                let place = if moves.is_empty() { String::new() } else { format!("{}手目 {line}", after + 1) };
                record.notes_mut(NodeId::ROOT).comments.push(format!("【{term}】{place}"));
                if let Some(node) = record.add_line(nodes[*after], moves) {
                    record.notes_mut(node).comments.push(format!("【{term}】"));
                }
            }
            for Branch { after, moves } in &check.variations {
                record.add_line(nodes[*after], moves);
            }
        }
        let ([solved, checked], checksum) = (self.progress(), checksum(&record));
        record.notes_mut(NodeId::ROOT).comments.push(format!("{SEAL}{solved}{checked}{checksum}"));
        Game::from_record(record)
    }

    /// How far the solution and the check got, each from 0 to 2.
    pub(crate) fn progress(&self) -> [u8; 2] {
        let solved = match self.verdict {
            MateVerdict::Undecided => 0,
            MateVerdict::Mate { is_shortest: false, .. } => 1,
            _ => 2,
        };
        [solved, self.check.as_ref().map_or(0, |check| 1 + u8::from(check.soundness != Soundness::Undecided))]
    }

    /// A line of `idaten mate --json`, whose fields `docs/mate.md` gives.
    ///
    /// It panics unless this is a report on that problem.
    pub fn to_json(&self, problem: &MateProblem) -> String {
        let position = problem.position();
        let mut object = verdict_json(&self.verdict, position);
        object["sfen"] = position.to_sfen().into();
        object["composed"] = problem.is_composed().into();
        (object["nodes"], object["seconds"]) = (self.nodes.into(), self.time.as_secs_f64().into());
        if !self.others.is_empty() {
            object["others"] = self.others.iter().map(|mate| verdict_json(mate, position)).collect();
        }
        if let Some(ProblemCheck { soundness, main_line, first_moves, findings, variations }) = &self.check {
            let branch = |Branch { after, moves }: &Branch| {
                let japanese = position_after(problem, &main_line[..*after]).to_japanese(moves);
                json!({ "ply": after + 1, "moves": usi(moves), "japanese": japanese })
            };
            let findings = findings.iter().map(|finding| {
                let mut object = branch(&finding.branch);
                (object["kind"], object["fault"]) = (finding.kind.name().into(), finding.kind.is_fault().into());
                object
            });
            (object["verdict"], object["main_line"]) = (soundness.name().into(), usi(main_line));
            (object["first_moves"], object["findings"]) = (usi(first_moves), findings.collect());
            object["variations"] = variations.iter().map(branch).collect();
        }
        object.to_string()
    }

    fn main_line(&self) -> &[Move] {
        self.check.as_ref().map_or(moves_of(&self.verdict), |check| &check.main_line)
    }

    /// The verdict, and that of any check.
    pub(crate) fn summary(&self) -> Message {
        match &self.check {
            Some(check) => message!("mate-checked").with("soundness", check.soundness).with("finding", &self.verdict),
            None => Message::from(&self.verdict),
        }
    }
}

fn checksum(record: &Record) -> String {
    format!("{:08x}", crc32fast::hash(Game::from_record(record.clone()).write(Format::Kif).as_bytes()))
}

/// The [progress](MateReport::progress) of a record, if it is an unedited solution of this problem.
pub fn progress_of(record: &Record, problem: &MateProblem) -> Option<[u8; 2]> {
    let mut rest = record.clone();
    let seal = rest.notes_mut(NodeId::ROOT).comments.pop()?;
    let &[solved, checked] = seal.strip_prefix(SEAL)?.strip_suffix(&checksum(&rest))?.as_bytes() else { return None };
    let is_same = record.start() == problem.position().board() && record.headers.is_subset_of(&problem.headers);
    is_same.then(|| [solved, checked].map(|digit| digit.wrapping_sub(b'0')))
}

pub fn position_after(problem: &MateProblem, moves: &[Move]) -> Position {
    let mut position = problem.position().clone();
    moves.iter().for_each(|&mv| position.make(mv).expect("a solution is legal"));
    position
}

fn moves_of(verdict: &MateVerdict) -> &[Move] {
    if let MateVerdict::Mate { moves, .. } = verdict { moves } else { &[] }
}

fn usi(moves: &[Move]) -> Value {
    moves.iter().map(ToString::to_string).collect()
}

fn verdict_json(verdict: &MateVerdict, position: &Position) -> Value {
    let MateVerdict::Mate { moves, within, is_shortest } = verdict else {
        return json!({ "result": verdict.to_string() });
    };
    json!({ "result": "mate", "moves": usi(moves), "japanese": position.to_japanese(moves), "within": within, "shortest": is_shortest })
}
