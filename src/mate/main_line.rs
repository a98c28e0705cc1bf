//! Choosing the main line as composers do.
//!
//! The attacker plays shortest and the defender longest. Of equally long defences, the main line is one that leaves the
//! attacker no piece in hand, and if there are several, one in which the attacker could not have kept a piece.

use std::collections::HashMap;

use super::children::distance;
use super::node::{Edge, Node, NodeKey, Role};
use super::prover::{Answer, Prover};
use crate::attacks;
use crate::board::Board;
use crate::types::{Move, Origin, PieceKind};

/// The most nodes for each check that is tried only for a neater line.
const CHECK_BUDGET: u64 = 5000;
/// How many nodes may be visited, besides some for each ply, before lines are no longer compared.
const MOST_VISITS: usize = 3000;

#[derive(Clone)]
pub struct Line {
    /// Last first.
    backwards: Vec<Move>,
    /// Whether the attacker ends with an empty hand.
    pub is_clean: bool,
}

impl Line {
    pub fn moves(&self) -> Vec<Move> {
        self.backwards.iter().rev().copied().collect()
    }

    fn preceded_by(mut self, mv: Move) -> Self {
        self.backwards.push(mv);
        self
    }
}

/// Each of its methods takes a node that is mate within `plies`, and gives `None` if the search is stopped.
pub struct LineFinder<'a, 'b> {
    prover: &'a mut Prover<'b>,
    /// The nodes for each question about a defence. One that is not refuted within them is taken to hold.
    budget: u64,
    /// Whether the attacker looks beyond its first mate for one that leaves no piece.
    compares_checks: bool,
    visits_left: usize,
    lines: HashMap<(NodeKey, u16), Line>,
    can_keep: HashMap<(NodeKey, u16), bool>,
}

impl<'a, 'b> LineFinder<'a, 'b> {
    pub fn new(prover: &'a mut Prover<'b>, budget: u64) -> Self {
        Self { prover, budget, compares_checks: false, visits_left: 0, lines: HashMap::new(), can_keep: HashMap::new() }
    }

    /// The main line. It is exact if there is no shorter mate, and no budget.
    pub fn main_line(&mut self, root: &Node, plies: u16) -> Option<Line> {
        (self.compares_checks, self.visits_left) = (false, MOST_VISITS + 8 * usize::from(plies));
        let line = self.line(root, plies)?;
        if line.is_clean || must_keep_a_piece(root, plies) {
            return Some(line);
        }
        (self.compares_checks, self.visits_left) = (true, MOST_VISITS + 8 * usize::from(plies));
        self.lines.retain(|_, line| line.is_clean);
        self.line(root, plies).or(Some(line))
    }

    /// Whether the attacker can mate sooner, or as soon with a piece left, against every defence.
    pub fn can_keep_a_piece(&mut self, node: &Node, plies: u16) -> Option<bool> {
        if let Some(known) =
            self.can_keep.get(&(node.key, plies)).copied().or(must_keep_a_piece(node, plies).then_some(true))
        {
            return Some(known);
        }
        if !self.visit() || plies == 0 {
            return Some(false);
        }
        let (tightened, edges) =
            if node.is_or_node { self.checks(node, plies, true)? } else { self.longest_defences(node, plies)? };
        // One check that keeps a piece is enough, and so is one defence that prevents it.
        let mut can_keep = !node.is_or_node || tightened < plies;
        for edge in edges.into_iter().filter(|_| tightened == plies) {
            if self.can_keep_a_piece(&node.after_on_board(edge), plies - node.cost(edge))? == node.is_or_node {
                can_keep = node.is_or_node;
                break;
            }
        }
        self.can_keep.insert((node.key, plies), can_keep);
        Some(can_keep)
    }

    fn visit(&mut self) -> bool {
        self.visits_left = self.visits_left.saturating_sub(1);
        self.visits_left > 0
    }

    fn line(&mut self, node: &Node, limit: u16) -> Option<Line> {
        if let Some(line) = self.lines.get(&(node.key, limit)) {
            return Some(line.clone());
        }
        self.visit();
        let line = if node.is_or_node { self.attacking_line(node, limit) } else { self.defending_line(node, limit) }?;
        self.lines.insert((node.key, limit), line.clone());
        Some(line)
    }

    fn line_after(&mut self, node: &Node, edge: Edge, plies: u16) -> Option<Line> {
        Some(self.line(&node.after_on_board(edge), plies - node.cost(edge))?.preceded_by(edge.mv))
    }

    fn compares(&self, node: &Node, plies: u16) -> bool {
        self.visits_left > 0 && !must_keep_a_piece(node, plies)
    }

    fn attacking_line(&mut self, node: &Node, limit: u16) -> Option<Line> {
        let (plies, checks) = self.checks(node, limit, false)?;
        let first = self.line_after(node, checks[0], plies)?;
        if first.is_clean || !self.compares_checks || !self.compares(node, plies) {
            return Some(first);
        }
        let (plies, checks) = self.checks(node, plies, true)?;
        for check in checks {
            let line = self.line_after(node, check, plies)?;
            if line.is_clean && line.backwards.len() <= first.backwards.len() {
                return Some(line);
            }
        }
        Some(first)
    }

    fn defending_line(&mut self, node: &Node, limit: u16) -> Option<Line> {
        let (plies, defences) = self.longest_defences(node, limit)?;
        let mut lines = Vec::new();
        for defence in defences {
            if lines.is_empty() || self.compares(node, plies) {
                lines.push((defence, self.line_after(node, defence, plies)?));
            }
        }
        // With a budget, a defence that was taken to hold may turn out short.
        let rank = |line: &Line| (line.backwards.len().min(plies.into()), line.is_clean);
        let Some(best) = lines.iter().map(|(_, line)| rank(line)).max() else {
            return Some(Line { backwards: Vec::new(), is_clean: node.key.hand.is_empty() });
        };
        lines.retain(|(_, line)| rank(line) == best);
        for (defence, line) in lines.iter().filter(|(_, line)| line.is_clean && lines.len() > 1) {
            if !self.can_keep_a_piece(&node.after(*defence), plies - node.cost(*defence))? {
                return Some(line.clone());
            }
        }
        Some(lines.swap_remove(0).1)
    }

    /// The least plies that are known, and checks that mate in them, the neatest first. With `wants_all` unset, only
    /// that one is sure to be there.
    fn checks(&mut self, node: &Node, limit: u16, wants_all: bool) -> Option<(u16, Vec<Edge>)> {
        let proof = self.prover.proof(node, limit)?;
        let (plies, proved) = (proof.plies, proof.edge?);
        let king = node.board.king(!node.board.side_to_move())?;
        // A capture that counts for no plies makes the line longer than its count.
        let untidiness =
            |edge: &Edge| (edge.role != Role::Normal, distance(king, edge.mv.to()), !edge.mv.is_promotion());
        let is_like = |edge: &Edge| edge.mv == proved.mv || free_choice(&node.board, proved.mv, edge.mv).is_some();
        let mut checks = self.prover.edges(node);
        checks.retain(|edge| {
            *edge == proved
                || (edge.role == Role::Normal
                    && (wants_all || (is_like(edge) && untidiness(edge) < untidiness(&proved))))
        });
        checks.sort_by_key(|edge| (!is_like(edge), untidiness(edge)));
        let budget = self.budget.min(CHECK_BUDGET);
        checks.retain(|&edge| edge == proved || self.prover.ask_after(node, edge, plies.into(), budget).is_mate());
        Some((plies, checks))
    }

    /// The plies that the node takes, and the defences that hold out for them all. A futile drop is among them only if
    /// there is no other, and then it is the nearest the king.
    fn longest_defences(&mut self, node: &Node, mut plies: u16) -> Option<(u16, Vec<Edge>)> {
        let evasions = self.prover.edges(node);
        while plies > 0 {
            let (mut holding, mut futile) = (Vec::new(), Vec::new());
            for &evasion in &evasions {
                if self.prover.is_futile(node, evasion, plies, self.budget) {
                    futile.push(evasion);
                } else if self.holds(node, evasion, plies) {
                    holding.push(evasion);
                }
            }
            if holding.is_empty() {
                holding.extend(futile.into_iter().find(|&drop| self.holds(node, drop, plies)));
            }
            if self.prover.is_stopped() {
                return None;
            } else if !holding.is_empty() {
                return Some((plies, holding));
            }
            plies -= 2;
        }
        Some((0, Vec::new()))
    }

    fn holds(&mut self, node: &Node, evasion: Edge, plies: u16) -> bool {
        !matches!(self.prover.ask_after(node, evasion, i32::from(plies) - 2, self.budget), Answer::Mate(_))
    }
}

/// Whether the attacker has more pieces in hand than moves to drop them in.
fn must_keep_a_piece(node: &Node, plies: u16) -> bool {
    node.key.hand.iter().map(|(_, count)| u16::from(count)).sum::<u16>() > plies.div_ceil(2)
}

/// How two checks by one piece may differ and still count as the same (hi-gentei).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FreeChoice {
    Promotion,
    Distance,
}

pub fn free_choice(board: &Board, one: Move, other: Move) -> Option<FreeChoice> {
    use PieceKind::*;
    let (king, kind) = (board.king(!board.side_to_move())?, board.moved_piece(one).kind());
    let are_aligned = |with| attacks::ray(with, one.to()).contains(other.to());
    match one.origin() {
        origin if origin != other.origin() || one == other => None,
        _ if one.to() == other.to() => Some(FreeChoice::Promotion),
        _ if !matches!(kind, Lance | Bishop | Rook | Horse | Dragon) => None,
        Origin::Board(from) if are_aligned(from) => Some(FreeChoice::Distance),
        _ => are_aligned(king).then_some(FreeChoice::Distance),
    }
}
