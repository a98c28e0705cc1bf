//! A solved problem as a game record and as JSON.

use serde_json::{Value, json};

use crate::board::{Ending, Outcome, Position};
use crate::mate::{Branch, MateVerdict, ProblemCheck};
use crate::messages::{Language, Message, message};
use crate::play::{MateProblem, MateReport};
use crate::record::{Game, NodeId, Record};
use crate::types::Move;

/// Starts every comment of a solution, and the first is this and the verdict.
const COMMENT_MARK: char = '【';
const TITLE: &str = "【Idaten】";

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
                record.notes_mut(NodeId::ROOT).comments.push(format!("{COMMENT_MARK}{term}】{place}"));
                if let Some(node) = record.add_line(nodes[*after], moves) {
                    record.notes_mut(node).comments.push(format!("{COMMENT_MARK}{term}】"));
                }
            }
            for Branch { after, moves } in &check.variations {
                record.add_line(nodes[*after], moves);
            }
        }
        Game::from_record(record)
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

/// Whether a record is a solution of this problem, with no comment of anyone else's.
pub fn is_solution_of(record: &Record, problem: &MateProblem) -> bool {
    let mut comments = record.ids().flat_map(|node| &record.notes(node).comments).peekable();
    let is_ours = comments.peek().is_some_and(|first| first.starts_with(TITLE))
        && comments.all(|it| it.starts_with(COMMENT_MARK));
    is_ours && record.start() == problem.position().board() && record.headers.is_subset_of(&problem.headers)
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
