//! From a proof to a line of play.
//!
//! Each move is the answer to a search of its own. That is a look-up while the proof is in the table, and finds again
//! whatever garbage collection has taken.

use super::children;
use super::dfpn::{Answer, Prover};
use super::node::{Node, Role, Step};
use crate::types::{Move, MoveList};

/// A line from a root that is mate within `limit` plies, or none if the search was called off. If `is_exact`, the root
/// has no shorter mate, and both sides play best. Otherwise they play the best that is known.
pub fn extract(prover: &mut Prover, root: &Node, mut limit: u16, is_exact: bool) -> Option<Vec<Move>> {
    let (mut node, mut moves, mut visited) = (*root, Vec::new(), Vec::new());
    loop {
        // Going by upper bounds alone, a line could come back to a position. It then loses the detour.
        if let Some(ply) = visited.iter().position(|&id| id == node.id) {
            visited.truncate(ply);
            moves.truncate(ply);
        }
        visited.push(node.id);

        let mut answer = prover.ask(&node, limit).filter(|answer| answer.is_mate)?;
        while is_exact && !node.attacks && answer.plies > 0 {
            let sooner = prover.ask(&node, answer.plies - 2)?;
            if !sooner.is_mate {
                answer.step = Some(longest_defence(prover, &node, answer.plies, sooner)?);
                break;
            }
            answer = sooner;
        }
        if !node.attacks && answer.plies == 0 {
            return Some(moves);
        }
        let step = answer.step?;
        limit = answer.plies - node.cost(step);
        moves.push(step.mv);
        // On the real board a captured piece is kept, which can only bring the mate nearer.
        node = node.after(if step.role == Role::Refund { Step::plain(step.mv) } else { step });
    }
}

/// An evasion that holds out for all of `plies`, given one that does. A drop that may be futile is played only if no
/// other move, and no drop nearer the king, holds out as long.
fn longest_defence(prover: &mut Prover, node: &Node, plies: u16, escape: Answer) -> Option<Step> {
    let escape = escape.step?;
    if escape.role == Role::Interposition {
        let mut evasions = Vec::new();
        children::list(node, true, &mut MoveList::new(), &mut evasions);
        for step in evasions.iter().map(|child| child.step).take_while(|&step| step != escape) {
            match (plies - 2).checked_sub(node.cost(step)) {
                Some(limit) if prover.ask(&node.after(step), limit)?.is_mate => {}
                _ => return Some(step),
            }
        }
    }
    Some(escape)
}
