//! The USI command loop and its state.

use std::collections::{BTreeMap, VecDeque};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, never, select_biased, unbounded};

use super::input::Input;
use super::output::Output;
use crate::board::{Position, perft};
use crate::engine::{Engine, MateSearch, Search, Status};
use crate::play::{Clock, EngineError, Event, Limits, MateEvent, MateProblem};
use crate::protocol::{Command, reply};
use crate::types::Move;

/// Keep-alive: an empty line this often stops a GUI from timing out while a large TT is allocated.
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// How long `quit` waits for a running perft. Scripts want the count, but hosts kill an engine after five seconds.
const PERFT_GRACE: Duration = Duration::from_secs(3);
/// Backpressure: with this many commands queued behind a search, input is no longer read.
const MAX_QUEUED: usize = 4096;

/// Runs `idaten bench` with these flags, and gives its last line.
pub type Bench = fn(Vec<String>) -> anyhow::Result<String>;

/// The work in progress for the last `go`.
enum Work {
    /// While it is pondering or infinite, `bestmove` must wait for `stop` or `ponderhit`.
    Search {
        search: Search,
        is_pondering: bool,
        is_infinite: bool,
    },
    /// `Stochastic_Ponder`: a silent search of the position before the expected reply, to fill the TT. The real search
    /// starts on `ponderhit`.
    StochasticPonder {
        search: Search,
        position: Position,
        limits: Limits,
    },
    /// A `go` with no valid position. It answers `bestmove resign` when USI allows an answer.
    NoPosition {
        is_infinite: bool,
    },
    /// `go mate`. An infinite one may never end, so it is stopped like `go infinite`.
    Mate {
        search: MateSearch,
        is_infinite: bool,
    },
    Perft {
        cancel: Arc<AtomicBool>,
    },
}

impl Work {
    fn waits_for_host(&self) -> bool {
        match *self {
            Self::Search { is_pondering, is_infinite, .. } => is_pondering || is_infinite,
            Self::StochasticPonder { .. } | Self::NoPosition { .. } => true,
            Self::Mate { is_infinite, .. } => is_infinite,
            Self::Perft { .. } => false,
        }
    }
}

/// What a search or perft thread sends to the command loop.
enum WorkEvent {
    Search(Event),
    Mate(MateEvent),
    Line(String),
    LastLine(String),
}

pub(super) struct Session {
    engine: Engine,
    output: Output,
    position: Result<Position, String>,
    work: Option<Work>,
    events: (Sender<WorkEvent>, Receiver<WorkEvent>),
    /// A `go` that came during a search, and every command after it.
    queue: VecDeque<Command>,
    /// A `go` that was piped in before `readyok` is timed from then.
    ready_at: Instant,
    /// An `isready` was answered during a search, so changed options are loaded once that ends.
    has_deferred_load: bool,
    has_quit: bool,
    bench: Bench,
    /// The options that the host has set, by their names in lower case. `bench` takes these and no others.
    host_options: BTreeMap<String, String>,
}

impl Session {
    pub fn new(bench: Bench) -> Self {
        let (output, position) = (Output::default(), Ok(Position::startpos()));
        Self {
            engine: Engine::for_front_end(),
            output,
            position,
            work: None,
            events: unbounded(),
            queue: VecDeque::new(),
            ready_at: Instant::now(),
            has_deferred_load: false,
            has_quit: false,
            bench,
            host_options: BTreeMap::new(),
        }
    }

    pub fn run(mut self, inputs: &Receiver<Input>) -> ExitCode {
        let result = self.command_loop(inputs);
        if let Err(error) = &result {
            self.output.info_string(format!("error: {error}"));
        }
        // Freeing a large table takes longer than hosts wait, and the process is about to end.
        std::mem::forget(self);
        if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn command_loop(&mut self, inputs: &Receiver<Input>) -> Result<(), EngineError> {
        let (events, no_input) = (self.events.1.clone(), never());
        let mut is_open = true;
        while !self.output.is_closed() {
            while self.work.is_none()
                && let Some(command) = self.queue.pop_front()
            {
                self.execute(command, Instant::now())?;
                self.unblock_queue()?;
            }
            // End of input: no `stop` can come, so stop now.
            if !is_open && self.work.as_ref().is_some_and(Work::waits_for_host) {
                self.stop()?;
                continue;
            }
            if self.work.is_none() && (!is_open || self.has_quit) {
                break;
            }
            if self.work.is_none() && std::mem::take(&mut self.has_deferred_load) {
                self.apply_options()?;
            }
            let accepts_input = is_open && !self.has_quit && self.queue.len() < MAX_QUEUED;
            select_biased! {
                recv(events) -> event => event.into_iter().for_each(|event| self.print_event(event)),
                recv(if accepts_input { inputs } else { &no_input }) -> input => match input {
                    Ok(input) => self.on_input(input)?,
                    Err(_) => is_open = false,
                },
            }
        }
        Ok(())
    }

    fn on_input(&mut self, Input { at, line }: Input) -> Result<(), EngineError> {
        let mut warnings = Vec::new();
        let command = match line {
            Ok(line) => {
                self.output.log('>', &line);
                Command::parse(&line, &mut warnings)
            }
            // An unreadable `position` or `go` still counts. Otherwise the next search would use an old position, or
            // the host would never get `bestmove`.
            Err(bad_line) if bad_line.prefix.starts_with("position") => {
                Command::Position(Err(format!("bad position: {}", bad_line.cause)))
            }
            Err(bad_line) => {
                warnings.push(bad_line.cause.to_owned());
                if bad_line.prefix.starts_with("go ") {
                    Command::parse(&bad_line.prefix, &mut Vec::new())
                } else {
                    Command::Nothing
                }
            }
        };
        warnings.iter().for_each(|warning| self.output.info_string(warning));

        match command {
            Command::Stop | Command::Quit => {
                self.has_quit = matches!(command, Command::Quit);
                // Each queued `go` is stopped too, and still gets its `bestmove`.
                loop {
                    while self.has_quit
                        && self.is_in_perft()
                        && let Ok(event) = self.events.1.recv_deadline(at + PERFT_GRACE)
                    {
                        self.print_event(event);
                    }
                    self.stop()?;
                    let Some(earlier) = self.queue.pop_front() else { break };
                    self.execute(earlier, at)?;
                }
            }
            // Scripts expect perft's count before the answer to any later command.
            _ if self.is_in_perft() => self.queue.push_back(command),
            Command::IsReady if self.work.is_some() => {
                self.has_deferred_load = true;
                self.output.send("readyok");
            }
            _ if !self.queue.is_empty() || (command.starts_work() && self.work.is_some()) => {
                self.queue.push_back(command);
                self.unblock_queue()?;
            }
            _ => self.execute(command, at)?,
        }
        Ok(())
    }

    fn is_in_perft(&self) -> bool {
        matches!(self.work, Some(Work::Perft { .. }))
    }

    /// Avoids a deadlock: a queued `go` stops a pondering or infinite search, which would otherwise block it for ever.
    fn unblock_queue(&mut self) -> Result<(), EngineError> {
        while self.work.as_ref().is_some_and(Work::waits_for_host) {
            match self.queue.front() {
                None => break,
                Some(command) if command.starts_work() => self.stop()?,
                Some(_) => self.queue.pop_front().map_or(Ok(()), |command| self.execute(command, Instant::now()))?,
            }
        }
        Ok(())
    }

    fn execute(&mut self, command: Command, at: Instant) -> Result<(), EngineError> {
        match command {
            Command::Usi => self.output.send(reply::usi(&Engine::option_list())),
            Command::IsReady => {
                let status = self.prepare()?;
                self.print_status(&status);
                self.ready_at = Instant::now();
                self.output.send("readyok");
            }
            Command::SetOption { name, value } => match self.engine.set_option(&name, &value) {
                Ok(()) if name.eq_ignore_ascii_case("DebugLogFile") => {
                    self.output.log_to(&self.engine.options().log_file)
                }
                Ok(()) => drop(self.host_options.insert(name.to_ascii_lowercase(), value)),
                Err(error) => self.output.info_string(error),
            },
            Command::Position(position) => self.position = position.inspect_err(|cause| self.output.info_string(cause)),
            Command::Go(limits) => self.go(limits, at.max(self.ready_at))?,
            Command::GoMate(time, moves) => self.go_mate(time, &moves)?,
            Command::Perft(depth) => self.perft(depth)?,
            Command::PonderHit(clock) => self.ponder_hit(clock, at)?,
            Command::Diagram => {
                if let Some(position) = self.position() {
                    self.output.send(format!("{position}sfen {}", position.to_sfen()));
                }
            }
            Command::Eval => {
                if let Some(position) = self.position() {
                    self.output.send(format!("eval {}", self.engine.evaluate(&position)?));
                }
            }
            Command::Network => self.output.send(format!("network {}", self.engine.evaluation()?.identity()?)),
            Command::Bench(flags) => {
                let options = self.host_options.iter().map(|(name, value)| format!("--option={name}={value}"));
                match (self.bench)(options.chain(flags).collect()) {
                    Ok(line) => self.output.send(line),
                    Err(error) => self.output.info_string(format!("bench: {error:#}")),
                }
            }
            #[cfg(feature = "tune")]
            Command::Spsa => self.output.send(self.engine.options().params.spsa_list()),
            Command::Stop | Command::Quit | Command::Nothing => {}
        }
        Ok(())
    }

    /// The current position. If there is none, the cause goes out as an `info string`.
    fn position(&mut self) -> Option<Position> {
        self.position.clone().inspect_err(|cause| self.output.info_string(cause)).ok()
    }

    fn prepare(&mut self) -> Result<Status, EngineError> {
        let (finished, progress) = unbounded::<()>();
        std::thread::scope(|scope| {
            let output = &mut self.output;
            scope.spawn(move || {
                while progress.recv_timeout(KEEP_ALIVE) == Err(RecvTimeoutError::Timeout) {
                    output.send("");
                }
            });
            let status = self.engine.prepare();
            drop(finished);
            status
        })
    }

    fn apply_options(&mut self) -> Result<(), EngineError> {
        if let Some(status) = self.engine.apply_options()? {
            self.print_status(&status);
        }
        Ok(())
    }

    fn print_status(&mut self, status: &Status) {
        self.output.log_to(&self.engine.options().log_file);
        status.option_files.iter().for_each(|file| self.output.info_string(file));
        status.warnings.iter().for_each(|warning| self.output.info_string(warning));
        self.output.info_string(status);
    }

    fn go(&mut self, limits: Limits, at: Instant) -> Result<(), EngineError> {
        let Some(position) = self.position() else {
            self.work = Some(Work::NoPosition { is_infinite: limits.infinite });
            return if limits.ponder || limits.infinite { Ok(()) } else { self.stop() };
        };
        self.apply_options()?;
        if let Some(illegal) = limits.moves.iter().find(|&&mv| !position.board().is_legal(mv)) {
            self.output.info_string(format!(
                "searchmoves: {illegal} is illegal here; the legal ones are searched, or else all moves"
            ));
        }
        let mut earlier = position.clone();
        // No stochastic ponder under `SkillLevel`: it searches at full strength, and the level would play from its TT
        // entries.
        let is_stochastic = self.engine.options().stochastic_ponder && !self.engine.options().is_weakened();
        if limits.ponder && is_stochastic && earlier.unmake().is_some() {
            let search = self.engine.go(&earlier, Limits { infinite: true, ..Limits::default() }, |_| {})?;
            self.work = Some(Work::StochasticPonder { search, position, limits: Limits { ponder: false, ..limits } });
            return Ok(());
        }
        self.search(&position, limits, at)
    }

    fn search(&mut self, position: &Position, limits: Limits, at: Instant) -> Result<(), EngineError> {
        let (sender, is_pondering, is_infinite) = (self.events.0.clone(), limits.ponder, limits.infinite);
        let search =
            self.engine.go_since(at, position, limits, move |event| drop(sender.send(WorkEvent::Search(event))))?;
        self.work = Some(Work::Search { search, is_pondering, is_infinite });
        Ok(())
    }

    fn go_mate(&mut self, time: Option<Duration>, first_moves: &[Move]) -> Result<(), EngineError> {
        let Some(position) = self.position() else {
            self.output.send("checkmate timeout");
            return Ok(());
        };
        self.apply_options()?;
        let sender = self.events.0.clone();
        let problem = MateProblem::new(&position).composed(false).with_first_moves(first_moves);
        let search = self.engine.solve(&problem, time, move |event| drop(sender.send(WorkEvent::Mate(event))))?;
        self.work = Some(Work::Mate { search, is_infinite: time.is_none() });
        Ok(())
    }

    fn ponder_hit(&mut self, clock: Option<Clock>, at: Instant) -> Result<(), EngineError> {
        match &mut self.work {
            Some(Work::Search { search, is_pondering, .. }) => {
                search.ponder_hit_at(at, clock);
                *is_pondering = false;
            }
            Some(Work::StochasticPonder { position, limits, .. }) => {
                let (position, limits) = (position.clone(), Limits { clock: clock.or(limits.clock), ..limits.clone() });
                self.search(&position, limits, at)?;
            }
            Some(Work::NoPosition { is_infinite: false }) => self.stop()?,
            _ => {}
        }
        Ok(())
    }

    fn perft(&mut self, depth: u32) -> Result<(), EngineError> {
        let Some(position) = self.position() else { return Ok(()) };
        let (tier, sender, cancel) = (crate::play::tier()?, self.events.0.clone(), Arc::new(AtomicBool::new(false)));
        self.work = Some(Work::Perft { cancel: cancel.clone() });
        std::thread::spawn(move || {
            let mut total = u64::from(depth == 0);
            for mv in position.legal_moves().into_iter().filter(|_| depth > 0) {
                let count = perft(tier, &position.board().after(mv), depth - 1, &cancel);
                if cancel.load(Relaxed) {
                    return drop(sender.send(WorkEvent::LastLine("info string perft was stopped".into())));
                }
                total += count;
                drop(sender.send(WorkEvent::Line(format!("{mv}: {count}"))));
            }
            drop(sender.send(WorkEvent::LastLine(format!("Nodes searched: {total}"))));
        });
        Ok(())
    }

    /// Stops the work and prints its answer, which takes a few milliseconds at most.
    fn stop(&mut self) -> Result<(), EngineError> {
        match &self.work {
            None => {}
            Some(Work::Search { search, .. }) => search.stop(),
            Some(Work::Mate { search, .. }) => search.stop(),
            Some(Work::Perft { cancel }) => cancel.store(true, Relaxed),
            Some(Work::StochasticPonder { search, position, .. }) => {
                search.stop();
                self.search(&position.clone(), Limits::depth(1), Instant::now())?;
            }
            Some(Work::NoPosition { .. }) => self.print_event(WorkEvent::LastLine("bestmove resign".into())),
        }
        while self.work.is_some()
            && let Ok(event) = self.events.1.recv()
        {
            self.print_event(event);
        }
        Ok(())
    }

    fn print_event(&mut self, event: WorkEvent) {
        match &event {
            WorkEvent::Search(Event::Progress(progress)) => self.output.send(reply::progress(progress)),
            WorkEvent::Search(Event::Done(conclusion)) => self.output.send(reply::conclusion(conclusion)),
            WorkEvent::Mate(MateEvent::Progress(report)) => self.output.send(reply::mate_progress(report)),
            WorkEvent::Mate(MateEvent::Done(report)) => self.output.send(reply::mate_conclusion(report)),
            WorkEvent::Line(line) | WorkEvent::LastLine(line) => self.output.send(line),
        }
        if matches!(
            event,
            WorkEvent::Search(Event::Done(_)) | WorkEvent::Mate(MateEvent::Done(_)) | WorkEvent::LastLine(_)
        ) {
            self.work = None;
        }
    }
}
