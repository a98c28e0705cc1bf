//! Extracting a principal variation from a proof, with no search for better moves.
//!
//! Each move comes from a search of its own. That is a table hit while the proof is stored, and proves again whatever
//! garbage collection has removed.

use super::node::Node;
use super::prover::Prover;
use crate::types::Move;

/// The best line that is known from a root that is mate within `limit` plies, or none if the search was stopped.
pub fn extract(prover: &mut Prover, root: &Node, mut limit: u16) -> Option<Vec<Move>> {
    let (mut node, mut moves, mut visited) = (*root, Vec::new(), Vec::new());
    loop {
        // With only upper bounds on the length, the line may repeat a position. The cycle is cut out.
        if let Some(ply) = visited.iter().position(|&key| key == node.key) {
            visited.truncate(ply);
            moves.truncate(ply);
        }
        visited.push(node.key);

        let result = prover.proof(&node, limit)?;
        if !node.is_or_node && result.plies == 0 {
            return Some(moves);
        }
        let edge = result.edge?;
        limit = result.plies - node.cost(edge);
        moves.push(edge.mv);
        node = node.after_on_board(edge);
    }
}
