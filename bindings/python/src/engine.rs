//! The engine, and its running searches.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use idaten::{Effort, Event, Limits, MateEvent, MateProblem, MateSearch, Search};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::batch::{self, Batch};
use crate::game::Tree;
use crate::interrupt::{Interrupt, POLL};
use crate::moves::{AnyMove, plain};
use crate::position::Position;
use crate::{bad, failure, reports};

/// Nodes, milliseconds and depth.
type LimitArguments = (Option<u64>, Option<u64>, Option<u32>);

fn limits((nodes, milliseconds, depth): LimitArguments) -> Limits {
    let mut limits = Limits::default();
    (limits.nodes, limits.move_time, limits.depth) = (nodes, milliseconds.map(Duration::from_millis), depth);
    limits
}

#[pyclass(frozen, module = "idaten._core")]
pub struct Engine {
    engine: Mutex<Option<idaten::Engine>>,
    process: u32,
}

/// A forked process has none of the engine's threads, so it must not wait for them, even to drop it.
impl Drop for Engine {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.engine.get_mut().map(Option::take));
        }
    }
}

fn check_process(process: u32) -> PyResult<()> {
    if process == std::process::id() {
        return Ok(());
    }
    Err(PyRuntimeError::new_err("an engine does not survive a fork: make one in this process"))
}

impl Engine {
    /// Runs `work` with the GIL released.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut idaten::Engine) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        self.check_process()?;
        py.detach(|| work(self.engine.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default()))
    }

    fn batch<'a>(&self, py: Python<'_>, packed: &'a [u8], is_hcp: bool, threads: usize) -> PyResult<Batch<'a>> {
        let interrupt = Interrupt::new();
        let count = threads.clamp(1, (packed.len() / 32).max(1));
        let engines =
            self.with(py, |engine| (0..count).map(|_| engine.fork(interrupt.clone()).map_err(failure)).collect())?;
        Ok(Batch { packed, is_hcp, engines, interrupt })
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new() -> Self {
        Self { engine: Mutex::default(), process: std::process::id() }
    }

    fn check_process(&self) -> PyResult<()> {
        check_process(self.process)
    }

    fn set_option(&self, py: Python<'_>, name: &str, value: &str) -> PyResult<()> {
        self.with(py, |engine| engine.set_option(name, value).map_err(bad))
    }

    /// Returns the warnings.
    fn prepare(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |engine| {
            Ok(engine.prepare().map_err(failure)?.warnings.iter().map(ToString::to_string).collect())
        })
    }

    fn evaluate(&self, py: Python<'_>, position: &Position) -> PyResult<i32> {
        self.with(py, |engine| engine.evaluate(&position.0).map_err(failure))
    }

    fn go(
        &self,
        py: Python<'_>,
        position: &Position,
        limit: LimitArguments,
        moves: Vec<AnyMove>,
        is_infinite: bool,
    ) -> PyResult<Stream> {
        let (mut limits, (sender, events)) = (limits(limit), channel());
        (limits.moves, limits.infinite) = (plain(moves), is_infinite);
        limits.moves.iter().try_for_each(|&mv| position.0.clone().make(mv)).map_err(bad)?;
        let on_event = move |event| match event {
            Event::Progress(progress) => drop(sender.send(vec![reports::progress(&progress).to_string()])),
            Event::Done(conclusion) => drop(sender.send(vec![reports::conclusion(&conclusion).to_string()])),
            _ => {}
        };
        let search = self.with(py, |engine| engine.go(&position.0, limits, on_event).map_err(failure))?;
        Ok(Stream { work: Work::Search(search), events: Mutex::new(events), process: self.process })
    }

    /// `rules` says whether it is composed, if not as usual; whether the defender moves first; and whether to check it.
    fn solve(
        &self,
        py: Python<'_>,
        source: &Bound<'_, PyAny>,
        milliseconds: Option<u64>,
        rules: (Option<bool>, bool, bool),
        line: Vec<AnyMove>,
    ) -> PyResult<Stream> {
        let mut problem = match source.cast::<Tree>() {
            Ok(tree) => MateProblem::from_game(&tree.try_borrow()?.0),
            Err(_) => MateProblem::new(&source.cast::<Position>()?.try_borrow()?.0),
        };
        let (is_composed, defender_moves_first, is_checked) = rules;
        problem = is_composed.into_iter().fold(problem, MateProblem::composed);
        problem = if defender_moves_first { problem.with_defender_to_move() } else { problem };
        problem = if line.is_empty() { problem } else { problem.with_composers_line(&plain(line)).map_err(bad)? };
        problem.line_error().filter(|_| is_checked).map_or(Ok(()), |error| Err(bad(error)))?;
        problem = if is_checked { problem.checked() } else { problem };
        let ((sender, events), solved) = (channel(), problem.clone());
        let on_event = move |event| {
            if let MateEvent::Done(report) = event {
                drop(sender.send(vec![report.to_json(&solved), report.to_game(&solved).to_snapshot()]));
            }
        };
        let search = self.with(py, |engine| {
            engine.solve(&problem, milliseconds.map(Duration::from_millis), on_event).map_err(failure)
        })?;
        Ok(Stream { work: Work::Mate(search), events: Mutex::new(events), process: self.process })
    }

    /// The JSON, the page and the annotated game.
    fn review(
        &self,
        py: Python<'_>,
        tree: &Bound<'_, Tree>,
        limit: LimitArguments,
        mate_milliseconds: u64,
    ) -> PyResult<(String, String, Tree)> {
        let (interrupt, effort) =
            (Interrupt::new(), Effort::new(limits(limit), Duration::from_millis(mate_milliseconds)));
        let mut engine = self.with(py, |engine| engine.fork(interrupt.clone()).map_err(failure))?;
        [("ConsiderationMode", "true"), ("MultiPV", "1")]
            .iter()
            .try_for_each(|it| engine.set_option(it.0, it.1))
            .map_err(bad)?;
        // Another thread may change the game meanwhile.
        let game = tree.try_borrow()?.0.clone();
        let review = interrupt.run(py, vec![move || engine.review(&game, &effort, || {}).map_err(failure)])?.remove(0);
        Ok((review.to_json("game"), review.to_html("game"), Tree(review.to_game())))
    }

    fn evaluate_all(&self, py: Python<'_>, packed: &[u8], is_hcp: bool, threads: usize) -> PyResult<Vec<u8>> {
        self.batch(py, packed, is_hcp, threads)?
            .run(py, 4096, |engine, position| Ok(engine.evaluate(position)?.to_le_bytes()))
    }

    fn search_all(
        &self,
        py: Python<'_>,
        packed: &[u8],
        is_hcp: bool,
        threads: usize,
        hash: u32,
        limit: LimitArguments,
    ) -> PyResult<Vec<u8>> {
        self.batch(py, packed, is_hcp, threads)?
            .with_hash(hash)?
            .run(py, 1, |engine, position| batch::search(engine, position, limits(limit)))
    }

    fn solve_all(
        &self,
        py: Python<'_>,
        packed: &[u8],
        is_hcp: bool,
        threads: usize,
        hash: u32,
        limit: LimitArguments,
    ) -> PyResult<Vec<u8>> {
        let mut batch = self.batch(py, packed, is_hcp, threads)?.with_hash(hash)?;
        let Limits { nodes, move_time, .. } = limits(limit);
        batch.set_option("NodesLimit", nodes.unwrap_or(0))?;
        batch.run(py, 1, |engine, position| batch::solve(engine, position, move_time))
    }
}

enum Work {
    Search(Search),
    Mate(MateSearch),
}

/// A search's events. Dropping it stops the search.
#[pyclass(frozen, module = "idaten._core")]
pub struct Stream {
    work: Work,
    events: Mutex<Receiver<Vec<String>>>,
    process: u32,
}

#[pymethods]
impl Stream {
    /// The next event, or `None` after the last.
    fn next(&self, py: Python<'_>) -> PyResult<Option<Vec<String>>> {
        check_process(self.process)?;
        loop {
            match py.detach(|| self.events.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(POLL)) {
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                event => return Ok(event.ok()),
            }
        }
    }

    fn stop(&self) {
        match &self.work {
            Work::Search(search) => search.stop(),
            Work::Mate(search) => search.stop(),
        }
    }
}
