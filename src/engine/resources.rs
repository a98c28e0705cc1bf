//! The thread pool and the transposition table: making them, keeping them over a change of options, and clearing them.

use std::sync::Arc;

use super::pool::Pool;
use super::status::Warning;
use crate::eval::Evaluation;
use crate::play::{DEFAULT_HASH, EngineError, Options};
use crate::search::TranspositionTable;
use crate::simd::Tier;

/// What the TT and the histories hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TableContent {
    Empty,
    SkillLevelSearches,
    FullStrengthSearches,
}

pub(super) struct Resources {
    pub pool: Pool,
    pub tt: Arc<TranspositionTable>,
    content: TableContent,
    /// Whether the mate solver may still be using the TT's memory.
    is_lent: bool,
}

impl Resources {
    /// Reuses the `old` pool and TT where their options have not changed. If `is_stale`, the TT and histories are
    /// cleared.
    pub fn new(
        old: Option<(Self, Options)>,
        is_stale: bool,
        options: &Options,
        tier: Tier,
        evaluation: &Evaluation,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, EngineError> {
        let (mut pool, mut tt, mut content) = (None, None, TableContent::Empty);
        if let Some((mut old, before)) = old {
            // This waits for the threads, so what is not kept is freed before its successor is made.
            old.pool.set_evaluation(evaluation);
            pool = (before.threads == options.threads && before.numa_policy == options.numa_policy).then_some(old.pool);
            // More threads free the TT too: they may need its memory, and the TT can fall back to a smaller size.
            tt = (before.hash == options.hash && options.threads <= before.threads).then_some(old.tt);
            content = old.content;
        }
        let pool = pool.map_or_else(|| start_pool(options, tier, evaluation, warnings), Ok)?;
        let is_tt_new = tt.is_none();
        let tt = tt.map_or_else(|| allocate_tt(options.hash as usize, warnings), Ok)?;
        let mut resources = Self { pool, tt, content, is_lent: false };
        if is_stale && content != TableContent::Empty {
            resources.clear();
        } else if is_tt_new {
            // Pre-fault: the TT is empty already, but clearing it maps its pages, off the clock and on all threads.
            resources.pool.broadcast(|thread, _| resources.tt.clear_part(thread, resources.pool.size()));
        }
        Ok(resources)
    }

    /// Forgets earlier searches, once they have ended.
    pub fn new_game(&mut self) {
        self.pool.wait();
        if self.content != TableContent::Empty {
            self.clear();
        }
    }

    pub fn begin_search(&mut self, is_full_strength: bool) {
        if std::mem::take(&mut self.is_lent) {
            self.pool.wait();
        }
        // A skill level must not play from TT entries of a full-strength search.
        if self.content == TableContent::FullStrengthSearches && !is_full_strength {
            self.clear();
        }
        self.content =
            if is_full_strength { TableContent::FullStrengthSearches } else { TableContent::SkillLevelSearches };
        self.tt.new_search();
    }

    /// Lends the TT's memory to the mate solver. Its table tolerates no stray write, so this waits for earlier
    /// searches.
    pub fn lend_to_solver(&mut self) -> (&Pool, Arc<TranspositionTable>) {
        self.pool.wait();
        self.is_lent = true;
        (&self.pool, self.tt.clone())
    }

    fn clear(&mut self) {
        self.pool.broadcast(|thread, searcher| {
            searcher.clear();
            self.tt.clear_part(thread, self.pool.size());
        });
        self.content = TableContent::Empty;
    }
}

/// Playing on with less is better than forfeiting the game, so this and [`allocate_tt`] warn and fall back.
fn start_pool(
    options: &Options,
    tier: Tier,
    evaluation: &Evaluation,
    warnings: &mut Vec<Warning>,
) -> Result<Pool, EngineError> {
    let (requested, start) = (options.threads as usize, |size| Pool::new(size, &options.numa_policy, tier, evaluation));
    start(requested).or_else(|cause| {
        warnings.push(Warning::Threads { requested, cause });
        start(requested.min(crate::sys::cpu::cores())).or_else(|_| start(1)).map_err(EngineError::Resources)
    })
}

fn allocate_tt(mebibytes: usize, warnings: &mut Vec<Warning>) -> Result<Arc<TranspositionTable>, EngineError> {
    // Under `ulimit -v`, a TT that only just fits would leave a search no room to start its thread.
    const HEADROOM: usize = 64 << 20;
    let mut headroom = Vec::<u8>::new();
    let _ = std::hint::black_box(&mut headroom).try_reserve_exact(HEADROOM);
    let tt = TranspositionTable::new(mebibytes).or_else(|_| {
        warnings.push(Warning::Hash { requested_mib: mebibytes });
        TranspositionTable::new(mebibytes.min(DEFAULT_HASH as usize)).or_else(|_| TranspositionTable::new(1))
    });
    tt.map(Arc::new).map_err(|error| EngineError::Resources(error.to_string()))
}
