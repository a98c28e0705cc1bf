//! Concurrent games. Each worker thread keeps its engine processes between games.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use anyhow::{Result, bail};
use idaten::{Color, Position};
use parking_lot::Mutex;

use super::player::Player;
use super::stall::{self, StallDetector};
use super::{Game, Referee};
use crate::engine::{Engine, ProcessOptions};
use crate::log::{Level, Log};
use crate::stop::Stop;

/// The most tries at a game during which the runner keeps stalling.
const MAX_TRIES: usize = 10;

/// One side of a game.
#[derive(Clone, Copy)]
pub struct Participant<'a> {
    /// Its index among the engines.
    pub engine: usize,
    /// Sent before the game, on top of the engine's own.
    pub options: &'a [(String, String)],
}

/// The worker threads of a run. None of this is recorded in its folder.
#[derive(Default)]
pub struct Concurrency {
    pub workers: usize,
    /// Each worker's CPU affinity, or empty for none.
    pub cpus: Vec<Vec<usize>>,
    pub log: Option<Arc<Log>>,
}

pub struct Worker<'a> {
    engines: &'a [Engine],
    ever_ready: &'a [AtomicBool],
    referee: &'a Referee,
    process_options: ProcessOptions<'a>,
    stall: &'a StallDetector,
    stop: &'a Stop,
    running: Vec<(usize, Player<'a>)>,
}

impl<'a> Worker<'a> {
    /// `participants` is Black, then White. A faulty engine loses; an error means that the match cannot go on.
    pub fn play(&mut self, round: u64, opening: &Position, participants: [Participant; 2]) -> Result<Game> {
        let engines = participants.map(|participant| &self.engines[participant.engine]);
        let title = format!("round {round}, {} against {}", engines[0].name, engines[1].name);
        let ensure_unchanged = || engines.iter().try_for_each(|engine| engine.files.ensure_unchanged());
        for _ in 0..MAX_TRIES {
            self.note(Level::Trace, format!("{title}: starting"));
            // A changed file must be named before it can make an engine fail to start.
            ensure_unchanged()?;
            let (before, start) = (self.stall.poll(), Instant::now());
            let game = self.play_once(round, opening, participants)?;
            let lost = self.stall.poll() - before;
            ensure_unchanged()?;
            // Keep the game if the stall caused no fault and was under 1% of its length.
            if lost.is_zero() || (!game.reason.is_fault() && lost < start.elapsed() / 100) {
                let level = if game.reason.is_fault() { Level::Warn } else { Level::Info };
                let detail = game.detail.as_ref().map_or(String::new(), |detail| format!(": {detail}"));
                self.note(level, format!("{title}: {:?} by {}{detail}", game.result, game.reason));
                return Ok(game);
            }
            self.note(Level::Warn, format!("{title}: the runner stood still for {lost:.1?}, so it is played again"));
        }
        bail!("{title}: the runner stood still in each of {MAX_TRIES} tries, so this machine cannot keep time now")
    }

    fn note(&self, level: Level, text: String) {
        self.process_options.log.iter().for_each(|log| log.note(level, &text));
    }

    fn play_once(&mut self, round: u64, opening: &Position, participants: [Participant; 2]) -> Result<Game> {
        // Idle engines would only hold memory.
        self.running.retain(|(index, _)| participants.iter().any(|participant| participant.engine == *index));
        let mut players = [self.take(participants[0].engine)?, self.take(participants[1].engine)?];
        let mut unready = None;
        for color in Color::ALL {
            let ever_ready = &self.ever_ready[participants[color].engine];
            match players[color].get_ready(participants[color].options, ever_ready.load(Ordering::Relaxed))? {
                Ok(()) => ever_ready.store(true, Ordering::Relaxed),
                Err(fault) => unready = unready.or(Some((color, fault))),
            }
        }
        let game = self.referee.play(round, opening, &mut players, unready)?;
        let finished = participants.map(|participant| participant.engine).into_iter().zip(players);
        self.running
            .extend(finished.filter(|(_, player)| !player.process.has_failed() && !player.engine.spec.restarts));
        Ok(game)
    }

    fn take(&mut self, engine: usize) -> Result<Player<'a>> {
        match self.running.iter().position(|(index, _)| *index == engine) {
            Some(place) => Ok(self.running.swap_remove(place).1),
            None => Player::start(&self.engines[engine], self.process_options, self.stop),
        }
    }
}

/// Hands out jobs to the workers, and records their results.
pub trait Scheduler: Send {
    type Job;
    type Played;

    fn next(&mut self) -> Option<Self::Job>;

    /// The only step that runs on several threads at once.
    fn play(job: &Self::Job, worker: &mut Worker) -> Result<Self::Played>;

    fn record(&mut self, job: Self::Job, played: Self::Played) -> Result<()>;

    /// Whether an SPRT has its verdict, so that games in play can be dropped.
    fn is_decided(&self) -> bool {
        false
    }
}

/// Returns when the jobs are done or decided, at the first error, or soon after `stop`, which is not an error.
pub fn play_all<S: Scheduler>(
    scheduler: &mut S,
    engines: &[Engine],
    referee: &Referee,
    concurrency: &Concurrency,
    stop: &Stop,
) -> Result<()> {
    if scheduler.is_decided() {
        return Ok(());
    }
    let (scheduler, failure, stop) = (Mutex::new(scheduler), Mutex::new(None), &stop.child());
    let ever_ready: Vec<_> = engines.iter().map(|_| AtomicBool::new(false)).collect();
    let serve = |worker: &mut Worker| -> Result<()> {
        loop {
            stop.check()?;
            let Some(job) = scheduler.lock().next() else { return Ok(()) };
            let played = S::play(&job, worker)?;
            let mut scheduler = scheduler.lock();
            // Record nothing after a verdict, or after a shutdown, which may have killed the engines first.
            stop.check()?;
            scheduler.record(job, played)?;
            if scheduler.is_decided() {
                stop.raise();
            }
        }
    };
    let (stall, (playing, ended)) = (&StallDetector::new(), mpsc::channel::<()>());
    idaten::unstable::ask_for_fine_timer();
    thread::scope(|scope| {
        for number in 0..concurrency.workers {
            let process_options = ProcessOptions {
                cpus: concurrency.cpus.get(number).map_or(&[], Vec::as_slice),
                log: concurrency.log.as_ref(),
            };
            let (playing, ever_ready, serve, failure) = (playing.clone(), &ever_ready, &serve, &failure);
            scope.spawn(move || {
                let mut worker =
                    Worker { engines, ever_ready, referee, process_options, stall, stop, running: Vec::new() };
                if let Err(error) = serve(&mut worker)
                    && stop.check().is_ok()
                {
                    worker.note(Level::Error, format!("{error:#}"));
                    *failure.lock() = Some(error);
                    stop.raise();
                }
                drop(playing);
            });
        }
        drop(playing);
        while ended.recv_timeout(stall::INTERVAL) == Err(RecvTimeoutError::Timeout) {
            stall.poll();
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
