//! The search of one position. Both ends are JSON, so that it can run on another machine.

use serde::{Deserialize, Serialize};

use crate::analysis::review::Analyser;
use crate::board::Position;
use crate::book::value_of;
use crate::play::{EngineError, Limits};
use crate::types::Move;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub sfen: String,
    /// The moves that came from games, which need values too.
    pub known: Vec<String>,
    /// The engine's `MultiPV`.
    pub width: u16,
    pub nodes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    pub sfen: String,
    /// Each with its reply, value and depth. There are none if the game is over.
    pub moves: Vec<(String, Option<String>, i32, u16)>,
}

impl Task {
    pub fn search(&self, position: &Position, engine: &mut dyn Analyser) -> Result<Findings, EngineError> {
        let mut best_of = |moves: Vec<Move>, nodes: u64| -> Result<Vec<_>, EngineError> {
            let lines = engine.search(position, Limits { moves, ..Limits::nodes(nodes) })?.variations;
            let found = lines.iter().filter_map(|line| {
                let mut moves = line.moves.iter().map(Move::to_string);
                Some((moves.next()?, moves.next(), value_of(line.score), line.depth.max(1) as u16))
            });
            Ok(found.collect())
        };
        let mut moves = best_of(Vec::new(), self.nodes)?;
        for text in &self.known {
            if let Some(mv) = text.parse().ok().filter(|_| !moves.is_empty() && moves.iter().all(|it| it.0 != *text)) {
                moves.extend(best_of(vec![mv], self.nodes.div_ceil(self.width.max(1).into()))?);
            }
        }
        Ok(Findings { sfen: self.sfen.clone(), moves })
    }
}
