//! The searches behind a review.

use std::time::Duration;

use super::{Assessment, Review};
use crate::board::{Position, Rules};
use crate::engine::{Engine, EngineError, Limits};
use crate::mate::MateVerdict;
use crate::record::{NodeId, Record, Step};
use crate::types::{Move, Score};

/// Past this, a line that forces nothing is little more than a guess.
const LINE_PLIES: usize = 10;

/// For each position.
#[derive(Clone, Debug)]
pub struct Effort {
    pub search: Limits,
    pub mate_time: Duration,
}

/// `on_position` is called as each position of the main line is finished.
pub fn survey(
    record: Record,
    engine: &mut Engine,
    effort: &Effort,
    on_position: &mut dyn FnMut(),
) -> Result<Review, EngineError> {
    engine.prepare()?;
    // The solver overwrites the table, so it goes first.
    let (mut position, mut mates, mut missed_mates) = (record.position(NodeId::ROOT), Vec::new(), Vec::new());
    let mut nodes = vec![NodeId::ROOT];
    loop {
        mates.push(solve(engine, &position, effort)?);
        let next = record.children(nodes[nodes.len() - 1]).next().map(|node| (node, record.step(node)));
        let Some((node, Step::Move(played))) = next else { break };
        position.make(played.mv).expect("a record's moves are legal");
        let is_other = matches!(mates.last(), Some(MateVerdict::Mate { moves, .. }) if moves[0] != played.mv);
        missed_mates.push(is_other && escapes(engine, &mut position, effort)?);
        nodes.push(node);
    }

    // From the end, so that each search finds in the table what became of the move that was played.
    let mut assessments = Vec::new();
    for (node, mate) in nodes.into_iter().zip(mates).rev() {
        assessments.push(assess(engine, &position, node, mate, effort)?);
        position.unmake();
        on_position();
    }
    assessments.reverse();
    Ok(Review { record, assessments, missed_mates })
}

fn solve(engine: &mut Engine, position: &Position, effort: &Effort) -> Result<MateVerdict, EngineError> {
    Ok(engine.go_mate(position, Some(effort.mate_time), |_| {})?.wait().verdict)
}

/// Whether it is proved that the side to move will not be mated by checks from here on.
fn escapes(engine: &mut Engine, position: &mut Position, effort: &Effort) -> Result<bool, EngineError> {
    let replies = position.legal_moves();
    if !position.in_check() {
        return Ok(!replies.is_empty());
    }
    for reply in replies {
        position.make(reply).expect("the reply is legal");
        let verdict = solve(engine, position, effort);
        position.unmake();
        if verdict? == MateVerdict::NoMate {
            return Ok(true);
        }
    }
    Ok(false)
}

fn assess(
    engine: &mut Engine,
    position: &Position,
    node: NodeId,
    mate: MateVerdict,
    effort: &Effort,
) -> Result<Assessment, EngineError> {
    let unsearched = |score, best: Vec<Move>| Ok(Assessment { node, score, depth: best.len() as u32, nodes: 0, best });
    if let MateVerdict::Mate { moves, within, .. } = mate {
        return unsearched(Score::Win(within), moves);
    }
    if let Some(outcome) = position.outcome(Rules::default()) {
        let score = match outcome.winner {
            None => Score::Centipawns(0),
            Some(winner) if winner == position.side_to_move() => Score::Win(0),
            Some(_) => Score::Loss(0),
        };
        return unsearched(score, Vec::new());
    }
    let mut progress = engine.go(position, effort.search.clone(), |_| {})?.wait().progress;
    let mut line = progress.variations.swap_remove(0);
    if matches!(line.score, Score::Centipawns(_)) {
        line.moves.truncate(LINE_PLIES);
    }
    let nodes = progress.nodes;
    Ok(Assessment { node, score: line.score, depth: line.depth, nodes, best: line.moves })
}
