//! Checking a composed problem: every other move of both sides, at each ply of its main line.

use super::finding::{Branch, FindingKind, ProblemCheck, Soundness};
use super::main_line::{FreeChoice, LineFinder, free_choice};
use super::node::{BoardKey, Edge, Node};
use super::prover::{ANY_LENGTH, Answer, Prover};
use super::pv;
use crate::types::{Move, Origin};

/// The most nodes for each step in shortening a line that only illustrates a finding.
const ILLUSTRATION_BUDGET: u64 = 20_000;
const MOST_EQUAL_DEFENCES: usize = 16;

/// One round of the check. `line` must be legal, and the attacker's moves in it checks.
pub fn check(prover: &mut Prover, root: &Node, line: &[Move], is_composers: bool, budget: u64) -> ProblemCheck {
    let mut nodes = vec![*root];
    for &mv in line {
        nodes.push(nodes[nodes.len() - 1].after(Edge::normal(mv)));
    }
    let boards = nodes[..line.len()].iter().map(|node| node.key.board_key).collect();
    let mut checker = Checker { prover, nodes: &nodes, line, boards, is_composers, budget };
    let mut result = ProblemCheck { main_line: line.to_vec(), ..ProblemCheck::bare(Soundness::Sound) };
    for (ply, node) in nodes.iter().enumerate() {
        for edge in checker.prover.edges(node) {
            let is_first_check = node.is_or_node && ply < 2;
            if is_first_check && checker.ask(ply, edge, ANY_LENGTH.into()).is_mate() {
                result.first_moves.push(edge.mv);
            }
            match line.get(ply) {
                Some(&mv) if mv == edge.mv => {}
                _ if node.is_or_node => checker.other_check(ply, edge, &mut result),
                _ => checker.other_defence(ply, edge, &mut result),
            }
        }
    }
    if !nodes[line.len()].key.hand.is_empty() {
        result.add(FindingKind::Leftover, line.len(), Vec::new());
    }
    if result.has(FindingKind::is_fault) {
        result.soundness = Soundness::Unsound;
    } else if result.has(|kind| kind == FindingKind::Undecided) {
        result.soundness = Soundness::Undecided;
    }
    result
}

/// Of equally long defences, a composer means the one after which the play is sound. So if the line that we chose has a
/// fault, this tries those that branch off before it.
pub fn check_equal_defences(prover: &mut Prover, root: &Node, first: ProblemCheck, budget: u64) -> ProblemCheck {
    let (mut tried, mut next) = (vec![first.main_line.clone()], 0);
    let mut result = first.clone();
    while result.soundness == Soundness::Unsound {
        let before_fault = result.findings.iter().take_while(|finding| !finding.kind.is_fault());
        for finding in
            before_fault.filter(|it| matches!(it.kind, FindingKind::EqualDefence | FindingKind::Interposition))
        {
            let line = [&result.main_line[..finding.branch.after], &finding.branch.moves].concat();
            if line.len() == first.main_line.len() && !tried.contains(&line) {
                tried.push(line);
            }
        }
        next += 1;
        let Some(line) = tried.get(next).filter(|_| next <= MOST_EQUAL_DEFENCES) else { return first };
        result = check(prover, root, line, false, budget);
    }
    result
}

struct Checker<'a, 'b> {
    prover: &'a mut Prover<'b>,
    /// Before each move of the main line, and after the last.
    nodes: &'a [Node],
    line: &'a [Move],
    /// Those of the nodes, but the last.
    boards: Vec<BoardKey>,
    is_composers: bool,
    budget: u64,
}

impl Checker<'_, '_> {
    fn ask(&mut self, ply: usize, edge: Edge, limit: i32) -> Answer {
        self.prover.ask_after(&self.nodes[ply], edge, limit, self.budget)
    }

    /// The plies of the main line from here.
    fn rest(&self, ply: usize) -> i32 {
        (self.line.len() - ply) as i32
    }

    fn other_check(&mut self, ply: usize, check: Edge, result: &mut ProblemCheck) {
        match self.ask(ply, check, ANY_LENGTH.into()) {
            Answer::NoMate => {}
            Answer::Unknown => result.add(FindingKind::Undecided, ply, vec![check.mv]),
            Answer::Mate(plies) => {
                let kind = self.classify(ply, check).unwrap_or(FindingKind::Undecided);
                let same_play = self.same_play(ply, check.mv).filter(|_| !kind.is_fault());
                result.add(kind, ply, same_play.unwrap_or_else(|| self.illustration(ply, check, plies)));
            }
        }
    }

    /// What kind of second mate a check is. `None` if that is undecided.
    fn classify(&mut self, ply: usize, check: Edge) -> Option<FindingKind> {
        let (node, rest) = (&self.nodes[ply], self.rest(ply));
        let shorter = if self.is_composers { self.ask(ply, check, rest - 2) } else { Answer::NoMate };
        if shorter.is_mate() {
            return Some(FindingKind::ShorterMate);
        }
        let kind = match free_choice(&node.board, self.line[ply], check.mv)
            .filter(|_| self.same_play(ply, check.mv).is_some())
        {
            Some(FreeChoice::Promotion) => FindingKind::Promotion,
            Some(FreeChoice::Distance) => FindingKind::Distance,
            None => {
                let as_short = self.ask(ply, check, rest);
                let salt = self.boards.iter().fold(0, |salt: u64, &key| salt.wrapping_add(key as u64));
                let apart = match as_short {
                    Answer::Mate(_) => as_short,
                    _ => self.prover.ask_without(&node.after(check), &self.boards, salt, self.budget),
                };
                match (as_short, apart) {
                    (Answer::NoMate, Answer::NoMate) => FindingKind::Detour,
                    (_, Answer::NoMate | Answer::Unknown) => return None,
                    _ if rest == 1 => FindingKind::LastMove,
                    (Answer::Mate(_), _) if self.line[ply..].iter().step_by(2).any(|&mv| mv == check.mv) => {
                        FindingKind::MoveOrder
                    }
                    _ => FindingKind::Cook,
                }
            }
        };
        (shorter == Answer::NoMate || kind.is_fault()).then_some(kind)
    }

    /// The rest of the main line with `check` for its next move, if that is a free choice and the line still mates. The
    /// piece may go on from its other square, and promote at another time.
    fn same_play(&mut self, ply: usize, check: Move) -> Option<Vec<Move>> {
        free_choice(&self.nodes[ply].board, self.line[ply], check)?;
        let (mut node, mut moves) = (self.nodes[ply].after(Edge::normal(check)), vec![check]);
        // Where the piece stands in the main line and here, until it is taken.
        let mut squares = Some((self.line[ply].to(), check.to()));
        for &mv in &self.line[ply + 1..] {
            let choices = match (squares, mv.origin()) {
                (Some((main, here)), Origin::Board(from)) if from == main => {
                    squares = Some((mv.to(), mv.to()));
                    [mv.is_promotion(), !mv.is_promotion()].map(|promote| Move::new(here, mv.to(), promote))
                }
                (Some((main, here)), Origin::Board(from)) if mv.to() == main => {
                    squares = None;
                    [Move::new(from, here, mv.is_promotion()), None]
                }
                _ => [Some(mv), None],
            };
            let edges = self.prover.edges(&node);
            let next = choices.into_iter().flatten().find(|&mv| edges.iter().any(|edge| edge.mv == mv))?;
            node = node.after(Edge::normal(next));
            moves.push(next);
        }
        self.prover.ask(&node, 0, self.budget).is_mate().then_some(moves)
    }

    fn other_defence(&mut self, ply: usize, defence: Edge, result: &mut ProblemCheck) {
        let (node, rest) = (&self.nodes[ply], self.rest(ply));
        if self.prover.is_futile(node, defence, rest as u16, self.budget) {
            return;
        }
        let (kind, plies) = match self.ask(ply, defence, rest) {
            Answer::Mate(plies) => (self.equal_defence(ply, defence), Some(plies)),
            Answer::Unknown => (Some(FindingKind::Undecided), None),
            Answer::NoMate => match self.ask(ply, defence, ANY_LENGTH.into()) {
                Answer::Mate(plies) => (Some(FindingKind::LongerDefence), Some(plies)),
                Answer::NoMate => (Some(FindingKind::NoMate), None),
                Answer::Unknown => (Some(FindingKind::Undecided), None),
            },
        };
        let moves = plies.map_or(vec![defence.mv], |plies| self.illustration(ply, defence, plies));
        match kind {
            Some(kind) => result.add(kind, ply, moves),
            None => result.variations.push(Branch { after: ply, moves }),
        }
    }

    /// What is amiss with a defence that is no longer than the main line's. At the last defence nothing is.
    fn equal_defence(&mut self, ply: usize, defence: Edge) -> Option<FindingKind> {
        let (node, rest, main) = (&self.nodes[ply], self.rest(ply), self.line[ply]);
        match if rest > 2 { self.ask(ply, defence, rest - 2) } else { return None } {
            Answer::Mate(_) => return None,
            Answer::Unknown => return Some(FindingKind::Undecided),
            Answer::NoMate => {}
        }
        let (after, plies) = (node.after(defence), rest as u16 - node.cost(defence));
        let mut finder = LineFinder::new(self.prover, self.budget);
        match finder
            .main_line(&after, plies)
            .and_then(|line| Some(!line.is_clean || finder.can_keep_a_piece(&after, plies)?))
        {
            Some(true) => None,
            Some(false) if main.is_drop() && defence.mv.is_drop() && main.to() == defence.mv.to() => {
                Some(FindingKind::Interposition)
            }
            Some(false) => Some(FindingKind::EqualDefence),
            None => Some(FindingKind::Undecided),
        }
    }

    /// A short mate that starts with `edge`, given one within `plies`.
    fn illustration(&mut self, ply: usize, edge: Edge, plies: u16) -> Vec<Move> {
        let (after, mut plies) = (self.nodes[ply].after(edge), plies - self.nodes[ply].cost(edge));
        let budget = self.budget.min(ILLUSTRATION_BUDGET);
        while let Some(Answer::Mate(shorter)) = plies.checked_sub(2).map(|limit| self.prover.ask(&after, limit, budget))
        {
            plies = shorter;
        }
        let line = LineFinder::new(self.prover, budget / 8).main_line(&after, plies).map(|line| line.moves());
        [vec![edge.mv], line.or_else(|| pv::extract(self.prover, &after, plies)).unwrap_or_default()].concat()
    }
}
