//! The one API that every front end calls.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam::channel::{Sender, unbounded};

use super::background::stopwatch_since;
use super::book::{BookCache, DefaultBooks};
use super::evaluation::ChosenEvaluation;
use super::job::{Job, Message};
use super::manager::Manager;
use super::mate::{MateSearch, StopOnDrop};
use super::networks::{NetworkCache, Source};
use super::resources::Resources;
use super::search::Search;
use super::settings::{Resolved, Settings};
use super::status::{Status, Warning};
use crate::analysis::review::{Analyser, Effort, Review, review};
use crate::board::Position;
use crate::eval::Evaluation;
use crate::play::{
    EngineError, Event, Limits, MateEvent, MateProblem, MateReport, OptionError, OptionSpec, Options, Plan, Progress,
    SyncEngine, tier,
};
use crate::record::Game;
use crate::search::Signals;
use crate::types::Timer;

/// A shogi engine with its own threads, tables and options. Engines in one process share nothing.
///
/// ```
/// use idaten::{Decision, Engine, Limits};
///
/// let mut engine = Engine::new();
/// engine.set_option("USI_Hash", "16")?;
/// let position = "4k4/9/4P4/9/9/9/9/9/4K4 b G 1".parse()?;
/// let conclusion = engine.go(&position, Limits::depth(3), |_| {})?.wait();
/// assert_eq!(conclusion.decision, Decision::Play { mv: "G*5b".parse()?, ponder: None });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Engine {
    settings: Settings,
    networks: NetworkCache,
    books: BookCache,
    prepared: Option<Prepared>,
    /// Whether `prepared` is up to date with `settings`.
    is_current: bool,
    /// Chooses a level's formation.
    game_seed: u64,
    /// Reaches the last search's manager, which may be gone.
    last_search: Option<Sender<Message>>,
    last_mate_search: Option<StopOnDrop>,
}

/// What a search needs that is slow to load or allocate.
struct Prepared {
    /// With the overrides from files.
    options: Options,
    chosen: ChosenEvaluation,
    resources: Resources,
}

impl Engine {
    /// An engine with the default options. It loads and allocates nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// An engine that also uses the user's installed network, `engine_options.txt`, and what is beside the executable.
    pub(crate) fn for_front_end() -> Self {
        let mut engine = Self::new();
        engine.settings.is_front_end = true;
        engine
    }

    /// Every option, in the order of the reply to `usi`.
    pub fn option_list() -> Vec<OptionSpec> {
        Options::specs()
    }

    /// Sets an option by its USI name, as `docs/usi.md` lists them. It takes effect with the next search.
    /// `DebugLogFile` and `Stochastic_Ponder` matter only under USI.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        self.is_current &= !self.settings.set(name, value)?;
        Ok(())
    }

    /// As [`set_option`](Self::set_option), but no option file overrides it.
    pub(crate) fn override_option(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        self.is_current &= !self.settings.set_flag(name, value)?;
        Ok(())
    }

    /// Gets ready for a new game: stops any search, loads and allocates what the options ask for, and forgets earlier
    /// searches. Calling it is optional, and keeps that work off the clock.
    pub fn prepare(&mut self) -> Result<Status, EngineError> {
        self.update(true)
    }

    /// Starts a search and returns at once, after stopping any earlier one. `on_event` is called on the thread that
    /// manages the search, and must not block.
    ///
    /// In the opening it may answer from the book, by chance among its moves, unless `USI_OwnBook` is false.
    pub fn go(
        &mut self,
        position: &Position,
        limits: Limits,
        on_event: impl FnMut(Event) + Send + 'static,
    ) -> Result<Search, EngineError> {
        self.go_since(Instant::now(), position, limits, on_event)
    }

    /// As [`go`](Self::go), with the clock running since `start`.
    pub(crate) fn go_since(
        &mut self,
        start: Instant,
        position: &Position,
        limits: Limits,
        on_event: impl FnMut(Event) + Send + 'static,
    ) -> Result<Search, EngineError> {
        self.stop();
        self.apply_options()?;
        let Prepared { options, chosen, resources } = self.prepared.as_mut().expect("the engine has just caught up");
        let plan =
            Plan::new(position, limits, options.clone(), &chosen.evaluation, [self.game_seed, fastrand::u64(..)]);
        let answer = plan.answer_without_search(&chosen.evaluation, tier()?, self.books.book());
        resources.begin_search(plan.is_full_strength());

        let threads = if plan.is_full_strength() { resources.pool.size() } else { 1 };
        let signals = Signals::new(threads, Some(stopwatch_since(start)));
        let job = Arc::new(Job { plan, tt: resources.tt.clone(), signals, start });
        let ((sender, inbox), needs_search) = (unbounded(), answer.is_none());
        let search = Search::spawn(Manager::new(job.clone(), answer), sender.clone(), inbox, on_event)?;
        if needs_search {
            resources.pool.start(job, sender.clone());
        }
        self.last_search = Some(sender);
        Ok(search)
    }

    /// Starts to look for a mate by checks alone and returns at once, after stopping any earlier search. The side to
    /// move attacks, unless it has the only king. The moves that led to the position play no part. `docs/mate.md` has the conventions and the options.
    ///
    /// With no `time`, it goes on until it has the answer. `on_event` is called on a thread of its own.
    ///
    /// ```
    /// use idaten::Engine;
    ///
    /// let mut engine = Engine::new();
    /// engine.set_option("USI_Hash", "16")?;
    /// let position = "4k4/9/4P4/9/9/9/9/9/9 b G 1".parse()?;
    /// let report = engine.go_mate(&position, None, |_| {})?.wait();
    /// assert_eq!(report.verdict.to_string(), "G*5b");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn go_mate(
        &mut self,
        position: &Position,
        time: Option<Duration>,
        on_event: impl FnMut(MateEvent) + Send + 'static,
    ) -> Result<MateSearch, EngineError> {
        self.solve(&MateProblem::new(position).composed(false), time, on_event)
    }

    /// The same for a problem, by its own conventions.
    pub fn solve(
        &mut self,
        problem: &MateProblem,
        time: Option<Duration>,
        on_event: impl FnMut(MateEvent) + Send + 'static,
    ) -> Result<MateSearch, EngineError> {
        self.stop();
        self.apply_options()?;
        let Prepared { options, resources, .. } = self.prepared.as_mut().expect("the engine has just caught up");
        let search = MateSearch::start(resources.lend_to_solver(), options, problem, time, on_event)?;
        self.last_mate_search = Some(search.stopper());
        Ok(search)
    }

    /// The static evaluation for the side to move, as the USI command `eval` prints it. It does not disturb a search.
    pub fn evaluate(&mut self, position: &Position) -> Result<i32, EngineError> {
        Ok(self.current_evaluation()?.value(tier()?, position.board()))
    }

    /// An engine with the same options, which shares this one's network and has no book. One on each thread gets through
    /// many positions faster than this engine would.
    pub fn fork(&mut self, timer: impl Timer + 'static) -> Result<SyncEngine, EngineError> {
        Ok(SyncEngine::sharing(timer, self.options().into_owned(), self.current_evaluation()?))
    }

    fn current_evaluation(&mut self) -> Result<Evaluation, EngineError> {
        match &self.prepared {
            Some(prepared) if self.is_current => Ok(prepared.chosen.evaluation.clone()),
            _ => Ok(self.evaluation()?.evaluation),
        }
    }

    /// Searches each position of a game's main line, as `idaten analyse` does, and calls `on_position` after each.
    pub fn review(
        &mut self,
        game: &Game,
        effort: &Effort,
        mut on_position: impl FnMut(),
    ) -> Result<Review, EngineError> {
        review(game.record().clone(), self, effort, &mut on_position)
    }

    /// Applies changed options without starting a new game. Returns the status if there were any.
    pub(crate) fn apply_options(&mut self) -> Result<Option<Status>, EngineError> {
        if self.is_current { Ok(None) } else { self.update(false).map(Some) }
    }

    /// The evaluation that the next game would use.
    pub(crate) fn evaluation(&mut self) -> Result<ChosenEvaluation, EngineError> {
        let Resolved { options, network, mut warnings, .. } = self.settings.resolve();
        ChosenEvaluation::new(network?, &options, &mut self.networks, self.settings.store().as_ref(), &mut warnings)
    }

    /// The options in force, with those from files.
    pub(crate) fn options(&self) -> Cow<'_, Options> {
        match &self.prepared {
            Some(prepared) if self.is_current => Cow::Borrowed(&prepared.options),
            _ => Cow::Owned(self.settings.resolve().options),
        }
    }

    /// Turns the book off whatever the options say, for work that needs real searches.
    pub(crate) fn disable_book(&mut self) {
        self.books = BookCache::disabled();
    }

    fn stop(&mut self) {
        self.last_mate_search = None;
        if let Some(manager) = self.last_search.take() {
            drop(manager.send(Message::Stop));
        }
    }

    fn update(&mut self, is_new_game: bool) -> Result<Status, EngineError> {
        self.stop();
        self.is_current = false;
        crate::sys::ask_for_fine_timer();
        if is_new_game || self.prepared.is_none() {
            self.settings.start_game();
            self.game_seed = fastrand::u64(..);
        }
        let (tier, Resolved { options, network, files, mut warnings }) = (tier()?, self.settings.resolve());
        let store = self.settings.store();
        let chosen = ChosenEvaluation::new(network?, &options, &mut self.networks, store.as_ref(), &mut warnings)?;
        let built_in = matches!(chosen.source, Source::BuiltIn | Source::Material);
        self.books.update(
            &options.book,
            DefaultBooks { standard: self.settings.is_front_end, built_in },
            &mut warnings,
        );

        let old = self.prepared.take();
        let is_stale =
            is_new_game || old.as_ref().is_some_and(|old| !old.chosen.evaluation.searches_as(&chosen.evaluation));
        let old = old.map(|old| (old.resources, old.options));
        let resources = Resources::new(old, is_stale, &options, tier, &chosen.evaluation, &mut warnings)?;

        warnings.extend(resources.pool.binding.clone().err().map(|cause| Warning::Binding { cause }));
        let status = Status {
            threads: resources.pool.size(),
            bound_nodes: resources.pool.binding.clone().unwrap_or(0),
            hash_mib: resources.tt.mebibytes(),
            vector_tier: tier.to_string(),
            evaluation: chosen.describe(),
            book: self.books.describe(),
            option_files: files,
            warnings,
        };
        (self.prepared, self.is_current) = (Some(Prepared { options, chosen, resources }), true);
        Ok(status)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Analyser for Engine {
    /// It keeps the network and option files that it has read, so that all of a run's reviews are by one engine.
    fn new_game(&mut self) -> Result<(), EngineError> {
        self.stop();
        match &mut self.prepared {
            Some(prepared) if self.is_current => prepared.resources.new_game(),
            _ => drop(self.prepare()?),
        }
        Ok(())
    }

    fn search(&mut self, position: &Position, limits: Limits) -> Result<Progress, EngineError> {
        Ok(self.go(position, Limits { is_analysis: true, ..limits }, |_| {})?.wait().progress)
    }

    fn find_mate(&mut self, position: &Position, time: Duration) -> Result<MateReport, EngineError> {
        Ok(self.solve(&MateProblem::in_game(position), Some(time), |_| {})?.wait())
    }
}
