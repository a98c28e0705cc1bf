//! The searches behind a review.

use std::time::Duration;

use super::{PositionAnalysis, Review};
use crate::board::{Position, Rules};
use crate::mate::MateVerdict;
use crate::play::{EngineError, Limits, MateProblem, MateReport, Progress, SyncEngine};
use crate::record::{Game, NodeId, Record, Step};
use crate::types::{Move, Score};

/// A PV that is not a mate is cut here, since the rest is little more than a guess.
const MAX_PV_PLIES: usize = 10;

/// How hard a review looks at each position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Effort {
    /// Its `infinite`, `ponder` and `moves` play no part.
    pub search: Limits,
    /// The most for the mate solver.
    pub mate_time: Duration,
}

impl Effort {
    pub fn new(search: Limits, mate_time: Duration) -> Self {
        Self { search, mate_time }
    }
}

/// An engine, as analysis uses it: at full strength, with no book, and waiting for each result.
pub trait Analyser {
    fn new_game(&mut self) -> Result<(), EngineError>;
    fn search(&mut self, position: &Position, limits: Limits) -> Result<Progress, EngineError>;
    fn find_mate(&mut self, position: &Position, time: Duration) -> Result<MateReport, EngineError>;
}

impl Analyser for SyncEngine {
    fn new_game(&mut self) -> Result<(), EngineError> {
        self.prepare()
    }

    fn search(&mut self, position: &Position, limits: Limits) -> Result<Progress, EngineError> {
        Ok(self.go(position, Limits { is_analysis: true, ..limits }, |_| {})?.progress)
    }

    fn find_mate(&mut self, position: &Position, time: Duration) -> Result<MateReport, EngineError> {
        self.solve(&MateProblem::in_game(position), Some(time), |_| {})
    }
}

impl SyncEngine {
    /// Searches each position of a game's main line, as `idaten analyse` does, and calls `on_position` after each.
    pub fn review(
        &mut self,
        game: &Game,
        effort: &Effort,
        mut on_position: impl FnMut(),
    ) -> Result<Review, EngineError> {
        review(game.record().clone(), self, effort, &mut on_position)
    }
}

/// `on_position` is called as each position of the main line is finished.
pub fn review(
    record: Record,
    engine: &mut dyn Analyser,
    effort: &Effort,
    on_position: &mut dyn FnMut(),
) -> Result<Review, EngineError> {
    engine.new_game()?;
    // The solver overwrites the table, so it goes first.
    let (mut position, mut mates, mut missed_mates) = (record.position(NodeId::ROOT), Vec::new(), Vec::new());
    let mut nodes = vec![NodeId::ROOT];
    loop {
        mates.push(engine.find_mate(&position, effort.mate_time)?);
        let next = record.children(nodes[nodes.len() - 1]).next().map(|node| (node, record.step(node)));
        let Some((node, Step::Move(played))) = next else { break };
        position.make(played.mv).expect("a record's moves are legal");
        let is_other = matches!(mates.last().map(|mate| &mate.verdict), Some(MateVerdict::Mate { moves, .. }) if moves[0] != played.mv);
        missed_mates.push(is_other && escapes(engine, &mut position, effort)?);
        nodes.push(node);
    }

    // Backward analysis: from the last move to the first, so that each search finds the later results in the TT.
    let mut positions = Vec::new();
    for (node, mate) in nodes.into_iter().zip(mates).rev() {
        positions.push(analyse_position(engine, &position, node, mate, effort)?);
        position.unmake();
        on_position();
    }
    positions.reverse();
    Ok(Review { record, positions, missed_mates })
}

/// Whether it is proved that the side to move will not be mated by checks from here on.
fn escapes(engine: &mut dyn Analyser, position: &mut Position, effort: &Effort) -> Result<bool, EngineError> {
    let replies = position.legal_moves();
    if !position.in_check() {
        return Ok(!replies.is_empty());
    }
    for reply in replies {
        position.make(reply).expect("the reply is legal");
        let report = engine.find_mate(position, effort.mate_time);
        position.unmake();
        if report?.verdict == MateVerdict::NoMate {
            return Ok(true);
        }
    }
    Ok(false)
}

fn analyse_position(
    engine: &mut dyn Analyser,
    position: &Position,
    node: NodeId,
    mate: MateReport,
    effort: &Effort,
) -> Result<PositionAnalysis, EngineError> {
    let unsearched = |score, pv: Vec<Move>| PositionAnalysis {
        node,
        score,
        depth: pv.len() as u32,
        nodes: 0,
        pv,
        others: Vec::new(),
    };
    let mut mates = [mate.verdict].into_iter().chain(mate.others).filter_map(|verdict| match verdict {
        MateVerdict::Mate { moves, within, .. } => Some((Score::Win(within), moves)),
        _ => None,
    });
    if let Some((score, moves)) = mates.next() {
        return Ok(PositionAnalysis { others: mates.collect(), ..unsearched(score, moves) });
    }
    if let Some(outcome) = position.outcome(Rules::default()) {
        let score = match outcome.winner {
            None => Score::Centipawns(0),
            Some(winner) if winner == position.side_to_move() => Score::Win(0),
            Some(_) => Score::Loss(0),
        };
        return Ok(unsearched(score, Vec::new()));
    }
    let mut progress = engine
        .search(position, Limits { infinite: false, ponder: false, moves: Vec::new(), ..effort.search.clone() })?;
    for line in progress.variations.iter_mut().filter(|line| matches!(line.score, Score::Centipawns(_))) {
        line.moves.truncate(MAX_PV_PLIES);
    }
    let (line, nodes) = (progress.variations.remove(0), progress.nodes);
    let others = progress.variations.into_iter().map(|line| (line.score, line.moves)).collect();
    Ok(PositionAnalysis { node, score: line.score, depth: line.depth, nodes, pv: line.moves, others })
}
