//! The engine on the calling thread, for where there are no threads, files or clock, as in WebAssembly.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::catalogue::{Catalogue, Known};
use super::error::{EngineError, tier};
use super::events::{Conclusion, MateReport, Progress};
use super::info_throttle::InfoThrottle;
use super::limits::Limits;
use super::option_field::OptionSpec;
use super::options::{OptionError, Options};
use super::plan::Plan;
use super::problem::MateProblem;
use super::time_manager::TimeManager;
use crate::board::Position;
use crate::book::Book;
use crate::eval::nnue::{BUILT_IN, LoadError, Network, NetworkFile, ShapeHints};
use crate::eval::{Evaluation, Evaluator};
use crate::mate::{self, Solver};
use crate::search::{Report, Searcher, Signals, TranspositionTable};
use crate::sys::{OutOfMemory, Sha256};
use crate::types::{Stopwatch, Timer};

/// The options that are about threads or files.
const LACKED_OPTIONS: [&str; 10] = [
    "Threads",
    "NumaPolicy",
    "Stochastic_Ponder",
    "EvalDir",
    "EvalFile",
    "LS_PROGRESS_COEFF",
    "DebugLogFile",
    "BookDir",
    "BookFile",
    "BookOnTheFly",
];

/// An engine that searches on the calling thread, and uses no thread, file or clock of its own.
///
/// It searches the same nodes as `Engine` does on one thread. The deepest searches need 8 MiB of stack.
///
/// ```
/// use idaten::{Decision, Limits, SyncEngine};
///
/// let mut engine = SyncEngine::new(std::time::Instant::now());
/// engine.set_option("USI_Hash", "16")?;
/// let position = "4k4/9/4P4/9/9/9/9/9/4K4 b G 1".parse()?;
/// let conclusion = engine.go(&position, Limits::depth(3), |_| {})?;
/// assert_eq!(conclusion.decision, Decision::Play { mv: "G*5b".parse()?, ponder: None });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SyncEngine {
    timer: Arc<dyn Timer>,
    options: Options,
    /// With its publisher's `FV_SCALE`. `None` until one is set or needed.
    network: Option<(Evaluation, Option<i32>)>,
    /// The accumulators of `evaluate`, whose refresh cache makes the next one quick.
    evaluator: Option<Evaluator>,
    book: Option<Book>,
    /// `None` until a search needs them.
    tables: Option<(Searcher, TranspositionTable)>,
    /// Whether the last search was at full strength.
    was_full_strength: bool,
    random: Rng,
    /// Chooses a level's formation. `None` until a game needs it.
    game_seed: Option<u64>,
}

impl SyncEngine {
    /// An engine with the default options, the built-in network and no book. It loads and allocates nothing yet.
    pub fn new(timer: impl Timer + 'static) -> Self {
        let (timer, options, random) = (Arc::new(timer), Options::default(), Rng::new());
        Self {
            timer,
            options,
            network: None,
            evaluator: None,
            book: None,
            tables: None,
            was_full_strength: false,
            random,
            game_seed: None,
        }
    }

    /// One that shares a loaded network.
    pub(crate) fn sharing(timer: impl Timer + 'static, options: Options, evaluation: Evaluation) -> Self {
        let scale = if let Evaluation::Network { scale, .. } = evaluation { Some(scale) } else { None };
        Self { options, network: Some((evaluation, scale)), ..Self::new(timer) }
    }

    /// Those of `Engine`, less the ones about threads and files.
    pub fn option_list() -> Vec<OptionSpec> {
        Options::specs().into_iter().filter(|option| !LACKED_OPTIONS.contains(&option.name)).collect()
    }

    /// Sets an option of [`option_list`](Self::option_list).
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        if LACKED_OPTIONS.iter().any(|lacked| lacked.eq_ignore_ascii_case(name)) {
            return Err(OptionError::Unknown(name.to_owned()));
        }
        self.options.set(name, value)
    }

    /// Seeds the choices of the book and the skill levels. In WebAssembly they are otherwise the same in every run.
    pub fn set_seed(&mut self, seed: u64) {
        (self.random, self.game_seed) = (Rng::with_seed(seed), None);
    }

    /// Plays with the network that is in these bytes of a file, and `progress` from its `progress.bin` if it has one.
    ///
    /// Set `EvalShape` or `LS_BUCKET_MODE` first, if the file does not tell its shape. After an error, nothing has changed.
    pub fn set_network(&mut self, bytes: &[u8], progress: Option<&[u8]>) -> Result<(), EngineError> {
        let (network, scale) = load(bytes, progress, &self.options)
            .map_err(|error| EngineError::Network { path: "<bytes>".into(), cause: error.to_string() })?;
        let evaluation = Evaluation::Network { network, scale: 1 };
        (self.network, self.evaluator, self.tables) = (Some((evaluation, scale)), None, None);
        Ok(())
    }

    /// Plays from this book, or from none.
    pub fn set_book(&mut self, book: Option<Book>) {
        self.book = book;
    }

    /// Gets ready for a new game: loads and allocates what the options ask for, and forgets earlier searches.
    pub fn prepare(&mut self) -> Result<(), EngineError> {
        self.game_seed = None;
        self.clear_tables()
    }

    fn clear_tables(&mut self) -> Result<(), EngineError> {
        let (searcher, tt) = self.tables()?;
        searcher.clear();
        tt.clear_part(0, 1);
        Ok(())
    }

    /// The static evaluation for the side to move, as the USI command `eval` prints it.
    pub fn evaluate(&mut self, position: &Position) -> Result<i32, EngineError> {
        let evaluation = self.evaluation()?;
        let evaluator = self.evaluator.get_or_insert_with(|| Evaluator::new(&evaluation));
        Ok(evaluation.value_with(evaluator, tier()?, position.board()))
    }

    /// Searches until a limit, or until the timer [wants a stop](Timer::wants_stop), which is all that ends an
    /// `infinite` or `ponder` search that has anything left to find.
    pub fn go(
        &mut self,
        position: &Position,
        limits: Limits,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Conclusion, EngineError> {
        let (signals, evaluation) = (Signals::new(1, Some(self.stopwatch())), self.evaluation()?);
        let seeds = [*self.game_seed.get_or_insert_with(|| self.random.u64(..)), self.random.u64(..)];
        let plan = Plan::new(position, limits, self.options.clone(), &evaluation, seeds);
        if std::mem::replace(&mut self.was_full_strength, plan.is_full_strength()) && !plan.is_full_strength() {
            self.clear_tables()?;
        }
        let answer = plan.answer_without_search(&evaluation, tier()?, self.book.as_ref());
        let (searcher, tt) = self.tables()?;
        tt.new_search();
        let answer = answer.unwrap_or_else(|| {
            let (mut time, mut throttle) = (TimeManager::new(&plan), InfoThrottle::new(&plan.options));
            signals.set_deadline(time.deadline());
            let mut on_report = |report: Report| {
                let now = signals.elapsed();
                time.observe(0, &report, now);
                signals.set_deadline(time.deadline());
                throttle.offer(&report, now);
                if let Some(lines) = throttle.take_due(now) {
                    on_progress(plan.progress(&lines, &signals, tt));
                }
            };
            plan.answer(&[plan.search(searcher, tt, &signals, 0, &mut on_report)], tt)
        });
        Ok(answer.into_conclusion(&signals, tt))
    }

    /// Looks for a mate by checks alone for the side to move, as `Engine::go_mate` does. `on_mate` gets each mate
    /// before a shorter one is looked for.
    pub fn go_mate(
        &mut self,
        position: &Position,
        time: Option<Duration>,
        on_mate: impl FnMut(MateReport),
    ) -> Result<MateReport, EngineError> {
        self.solve(&MateProblem::new(position).composed(false), time, on_mate)
    }

    /// The same for a problem, by its own conventions.
    pub fn solve(
        &mut self,
        problem: &MateProblem,
        time: Option<Duration>,
        mut on_mate: impl FnMut(MateReport),
    ) -> Result<MateReport, EngineError> {
        // Loading and allocating come before the clock starts.
        self.tables()?;
        let signals = Arc::new(mate::Signals::new(Some(self.stopwatch()), time, self.options.most_nodes()));
        let solver = Solver::new(problem.task(&self.options), tier()?, 1, signals.clone());
        let memory = self.tables()?.1.memory();
        let solution = solver.run_main(memory, &mut |mate| on_mate(MateReport::new(mate.clone(), &signals)));
        solver.close(memory);
        Ok(MateReport::new(solution, &signals))
    }

    fn stopwatch(&self) -> Stopwatch {
        Stopwatch::since(self.timer.clone(), self.timer.now())
    }

    fn evaluation(&mut self) -> Result<Evaluation, EngineError> {
        if self.network.is_none() {
            self.set_network(BUILT_IN, None)?;
        }
        let (mut evaluation, published_scale) = self.network.clone().expect("a network has just been set");
        if let Evaluation::Network { network, scale } = &mut evaluation {
            *scale = network.fv_scale(self.options.fv_scale(), published_scale).0;
        }
        Ok(evaluation)
    }

    fn tables(&mut self) -> Result<(&mut Searcher, &TranspositionTable), EngineError> {
        let (evaluation, tier, mebibytes) = (self.evaluation()?, tier()?, self.options.hash as usize);
        // Tables of another size are freed before the new ones are made.
        let tables = match self.tables.take().filter(|(_, tt)| tt.mebibytes() == mebibytes) {
            Some(tables) => tables,
            None => Searcher::new(tier, &evaluation)
                .and_then(|searcher| Ok((searcher, TranspositionTable::new(mebibytes)?)))
                .map_err(|error: OutOfMemory| EngineError::Resources(error.to_string()))?,
        };
        let (searcher, tt) = self.tables.insert(tables);
        Ok((searcher, tt))
    }
}

/// A network, and its publisher's `FV_SCALE`.
fn load(bytes: &[u8], progress: Option<&[u8]>, options: &Options) -> Result<(Arc<Network>, Option<i32>), LoadError> {
    let (file, catalogue) = (NetworkFile::new(Cursor::new(bytes))?, Catalogue::built_in());
    let known = (!file.is_native()).then(|| catalogue.find(&Sha256::of(bytes))).flatten();
    let shape = file.identify(ShapeHints {
        user: options.eval_shape,
        known: known.filter(|_| file.candidates().len() > 1).map(Known::hint).unwrap_or_default(),
        bucket_mode: options.bucket_mode,
        has_progress_file: progress.is_some() || known.is_some_and(|known| known.progress_sha256.is_some()),
    })?;
    let published_scale = known.and_then(|known| known.fv_scale).or(file.described_scale());
    Ok((Arc::new(file.load(shape, progress)?), published_scale))
}
