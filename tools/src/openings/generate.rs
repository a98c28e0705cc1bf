//! Generates balanced openings: weighted random walks, filtered by a search.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use idaten::unstable::Random;
use idaten::{Engine, Limits, Move, Origin, PieceKind, Position, Rules, Score, Warning};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::stop::Stop;

/// The search after each move gets the final search's nodes divided by this.
const QUICK_SEARCH_DIVISOR: u64 = 32;
/// Moves to try in one position before giving up the walk.
const TRIES: usize = 12;
/// Walks in a row that give nothing new before giving up altogether.
const MAX_FAILURES: u64 = 500;
/// Walks that each thread takes in one parallel step.
const BATCH: u64 = 8;

/// The same settings and engine give the same openings, with any number of threads.
pub struct Generator {
    pub count: usize,
    pub plies: usize,
    /// For the search of the last position.
    pub nodes: u64,
    /// The largest absolute score allowed, in centipawns.
    pub margin: i32,
    pub seed: u64,
    pub eval_dir: Option<PathBuf>,
    /// By their USI names.
    pub options: Vec<(String, String)>,
}

impl Generator {
    /// Passes each opening to `found`.
    pub fn generate(&self, threads: usize, stop: &Stop, mut found: impl FnMut(&Position) -> Result<()>) -> Result<()> {
        let mut engines: Vec<Engine> = (0..threads).map(|_| self.engine()).collect::<Result<_>>()?;
        let (mut seen, mut failures) = (HashSet::new(), 0);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let mut batches = (0..).map(|batch| batch * BATCH..(batch + 1) * BATCH);
        loop {
            let jobs = Vec::from_iter(engines.iter_mut().zip(&mut batches)).into_par_iter();
            let walks = jobs.map(|(engine, batch)| batch.map(|walk| self.walk(engine, walk, stop)).collect());
            for walk in pool.install(|| walks.collect::<Result<Vec<Vec<_>>>>())?.into_iter().flatten() {
                failures += 1;
                if let Some(position) = walk.filter(|position| seen.insert(position.board().key())) {
                    failures = 0;
                    found(&position)?;
                }
                if seen.len() == self.count {
                    return Ok(());
                }
                ensure!(
                    failures < MAX_FAILURES,
                    "found only {} openings; ask for more plies or a wider margin",
                    seen.len()
                );
            }
        }
    }

    fn engine(&self) -> Result<Engine> {
        let mut engine = Engine::new();
        engine.set_option("Threads", "1")?;
        engine.set_option("USI_Hash", "4")?;
        if let Some(dir) = &self.eval_dir {
            let dir = std::path::absolute(dir)?;
            engine.set_option("EvalDir", dir.to_str().context("the folder's name is not Unicode")?)?;
        }
        self.options.iter().try_for_each(|(name, value)| engine.set_option(name, value))?;
        engine.set_option("USI_OwnBook", "false")?;
        // Openings that were scored with another hash or thread count than was asked for would mislead.
        for warning in engine.prepare()?.warnings {
            ensure!(matches!(warning, Warning::OptionFile { .. } | Warning::Network { .. }), "{warning}");
        }
        Ok(engine)
    }

    fn walk(&self, engine: &mut Engine, number: u64, stop: &Stop) -> Result<Option<Position>> {
        // Clear the search state, so that a walk does not depend on which thread takes it.
        engine.prepare()?;
        let mut random = Random::new(Random::new(number).next_u64() ^ self.seed);
        let mut position = Position::startpos();
        'plies: for _ in 0..self.plies {
            let mut moves = position.legal_moves();
            // Sorted, since move generation order may change between releases, and a seed's openings must not.
            moves.sort_by_cached_key(Move::to_string);
            let mut weighted = weighted_moves(&moves, |mv| move_weight(&position, mv));
            for _ in 0..TRIES {
                stop.check()?;
                let Some(mv) = random.choose(&weighted) else { break };
                position.make(mv)?;
                if self.is_balanced(engine, &position, self.nodes.div_ceil(QUICK_SEARCH_DIVISOR))? {
                    continue 'plies;
                }
                position.unmake();
                weighted.retain(|&other| other != mv);
            }
            return Ok(None);
        }
        // Clear the search state again, so that the final score depends on the position alone.
        engine.prepare()?;
        Ok((!position.in_check() && self.is_balanced(engine, &position, self.nodes)?).then_some(position))
    }

    fn is_balanced(&self, engine: &mut Engine, position: &Position, nodes: u64) -> Result<bool> {
        if position.outcome(Rules::default()).is_some() {
            return Ok(false);
        }
        let conclusion = engine.go(position, Limits::nodes(nodes), |_| {})?.wait();
        let score = conclusion.progress.variations.first().map(|line| line.score);
        Ok(matches!(score, Some(Score::Centipawns(score)) if score.abs() <= self.margin))
    }
}

/// Each move as many times as its weight, so that a uniform choice from them is a weighted one.
pub fn weighted_moves(moves: &[Move], weight: impl Fn(Move) -> usize) -> Vec<Move> {
    moves.iter().flat_map(|&mv| std::iter::repeat_n(mv, weight(mv))).collect()
}

/// A move's sampling weight. A short search cannot tell development from shuffling, so this favours typical opening
/// moves.
pub fn move_weight(position: &Position, mv: Move) -> usize {
    let Origin::Board(from) = mv.origin() else { return 1 };
    if position.piece_at(mv.to()).is_some() {
        return 16;
    }
    let us = position.side_to_move();
    // Ranks counted from the far side, so that forward is down.
    let [from_rank, to_rank] = [from, mv.to()].map(|square| square.relative_to(us).rank());
    match position.piece_at(from).map(|piece| piece.kind()) {
        _ if to_rank > from_rank => 0,
        Some(PieceKind::Lance) => 0,
        Some(PieceKind::Silver) => 6,
        Some(PieceKind::Pawn) if (2..=8).contains(&from.file()) => 5,
        Some(PieceKind::Gold | PieceKind::King) if to_rank == 8 => 2,
        _ => 1,
    }
}
