//! A single-threaded searcher with its own transposition table.

use std::path::{Path, PathBuf};

use anyhow::Result;
use idaten::Move;
use idaten::unstable::{
    Evaluation, LoadedNetwork, MATE, Params, Searcher, ShapeHint, Signals, Task, Tier, TranspositionTable, is_decisive,
};

use super::line::Line;

/// Up to so many nodes a move, [`Params::short`] plays at least as well for its time as the default.
const SHORT_SEARCH: u64 = 20_000;

/// An evaluation function, and a name that identifies it in a shard's run hash.
#[derive(Clone)]
pub struct Evaluator {
    evaluation: Evaluation,
    pub name: String,
    /// The progress weights that its network was loaded with.
    pub progress_file: Option<PathBuf>,
}

impl Evaluator {
    pub fn material() -> Self {
        Self { evaluation: Evaluation::Material, name: "material".into(), progress_file: None }
    }

    /// `fv_scale` sets the scale of the scores, for a file that holds none of its own. `None` is automatic.
    pub fn load(path: &Path, shape: ShapeHint, fv_scale: Option<i32>) -> Result<Self> {
        Self::of(&LoadedNetwork::at(path, shape)?, fv_scale)
    }

    pub fn built_in() -> Result<Self> {
        Self::of(&LoadedNetwork::built_in()?, None)
    }

    pub fn of(loaded: &LoadedNetwork, fv_scale: Option<i32>) -> Result<Self> {
        let mut name = format!("sha256:{} {}", loaded.sha256()?, loaded.fv_scale(fv_scale).0);
        // A network with layer stacks also depends on its bucket rule and progress weights.
        if loaded.network.shape().rule().stacks() > 1 {
            name += &format!(" {}", loaded.network.shape());
            name.extend(loaded.progress_sha256.iter().map(|hash| format!(" sha256:{hash}")));
        }
        Ok(Self { evaluation: loaded.evaluation(fv_scale), name, progress_file: loaded.progress_path.clone() })
    }
}

/// Soft and hard node limits.
#[derive(Clone, Copy)]
pub struct NodeLimit {
    /// No iteration is begun after this many.
    soft: u64,
    hard: u64,
}

impl NodeLimit {
    /// A hard limit, for matches at equal nodes.
    pub fn hard(nodes: u64) -> Self {
        Self { soft: nodes, hard: nodes }
    }

    /// A soft limit, for data generation: an aborted iteration gives no score, so its nodes would be wasted.
    pub fn soft(nodes: u64) -> Self {
        Self { soft: nodes, hard: 6 * nodes }
    }
}

pub struct Player {
    searcher: Searcher,
    table: TranspositionTable,
    nodes: NodeLimit,
    evaluation: Evaluation,
}

impl Player {
    pub fn new(evaluator: &Evaluator, nodes: NodeLimit) -> Result<Self> {
        // Enough for the last few dozen searches. A larger table would only add cache misses.
        let table = TranspositionTable::new((nodes.soft / 1500).clamp(1, 256) as usize)?;
        let searcher = Searcher::new(Tier::chosen()?, &evaluator.evaluation)?;
        Ok(Self { searcher, table, nodes, evaluation: evaluator.evaluation.clone() })
    }

    /// Clears the histories and the transposition table, so that games are independent.
    pub fn new_game(&mut self) {
        self.searcher.clear();
        self.table.clear_part(0, 1);
    }

    /// What suits its node limit in self-play.
    pub fn self_play_params(&self) -> Params {
        if self.nodes.soft <= SHORT_SEARCH { Params::short() } else { Params::default() }
    }

    /// The best move and its value on the network's own scale, unless there is no move.
    pub fn think(&mut self, task: &mut Task) -> Option<(Move, i32)> {
        self.search(task).and_then(|mut line| line.next_move())
    }

    /// The principal variation, unless there is no move.
    pub fn search(&mut self, task: &mut Task) -> Option<Line> {
        let (signals, soft) = (Signals::new(1, None), self.nodes.soft);
        task.nodes = self.nodes.hard;
        self.table.new_search();
        let report = self.searcher.search(task, &self.table, &signals, 0, &mut |report| {
            let is_proved = |value: i32, depth: u32| is_decisive(value) && depth as i32 > MATE - value.abs();
            let is_settled = report.lines.first().is_some_and(|line| is_proved(line.value, line.depth));
            if report.is_complete && (is_settled || signals.nodes() >= soft) {
                signals.stop();
            }
        });
        match report.lines.first() {
            Some(line) => Some(Line::new(&line.moves, line.depth, line.shown_value(self.evaluation.shown_scale()))),
            // The hard limit was hit before the first root move had a score.
            None => task.position.legal_moves().first().map(|&mv| Line::new(&[mv], 1, 0)),
        }
    }
}
