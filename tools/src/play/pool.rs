//! Several games at once, each at a table that keeps its engines running between games.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::Result;
use idaten::{Color, Position};
use parking_lot::Mutex;

use super::player::Player;
use super::{Game, Referee};
use crate::engine::Engine;
use crate::stop::Stop;

/// An engine's place in one game.
#[derive(Clone, Copy)]
pub struct Seat<'a> {
    /// Its index among the engines.
    pub engine: usize,
    /// Sent before the game, on top of the engine's own.
    pub options: &'a [(String, String)],
}

pub struct Table<'a> {
    engines: &'a [Engine],
    ever_ready: &'a [AtomicBool],
    referee: &'a Referee,
    stop: &'a Stop,
    running: Vec<(usize, Player<'a>)>,
}

impl<'a> Table<'a> {
    /// `seats` is Black, then White. A faulty engine loses; an error means that the match cannot go on.
    pub fn play(&mut self, round: u64, opening: &Position, seats: [Seat; 2]) -> Result<Game> {
        // Idle engines would only hold memory.
        self.running.retain(|(index, _)| seats.iter().any(|seat| seat.engine == *index));
        let mut players = [self.take(seats[0].engine)?, self.take(seats[1].engine)?];
        let mut unready = None;
        for color in Color::ALL {
            let ever_ready = &self.ever_ready[seats[color].engine];
            match players[color].get_ready(seats[color].options, ever_ready.load(Ordering::Relaxed))? {
                Ok(()) => ever_ready.store(true, Ordering::Relaxed),
                Err(fault) => unready = unready.or(Some((color, fault))),
            }
        }
        let game = self.referee.play(round, opening, &mut players, unready)?;
        let seated = seats.map(|seat| seat.engine).into_iter().zip(players);
        self.running.extend(seated.filter(|(_, player)| !player.process.has_failed()));
        Ok(game)
    }

    fn take(&mut self, engine: usize) -> Result<Player<'a>> {
        match self.running.iter().position(|(index, _)| *index == engine) {
            Some(place) => Ok(self.running.swap_remove(place).1),
            None => Player::start(&self.engines[engine], self.stop),
        }
    }
}

/// A source of jobs, and the keeper of their results.
pub trait Work: Send {
    type Job;
    type Played;

    fn next(&mut self) -> Option<Self::Job>;

    /// The only step that runs on several threads at once.
    fn play(job: &Self::Job, table: &mut Table) -> Result<Self::Played>;

    fn record(&mut self, job: Self::Job, played: Self::Played) -> Result<()>;

    /// Whether the answer is known, so that games in play can be dropped.
    fn is_decided(&self) -> bool {
        false
    }
}

/// Returns when the work is done or decided, at the first error, or soon after `stop`, which is not an error.
pub fn play_all<W: Work>(
    work: &mut W,
    engines: &[Engine],
    referee: &Referee,
    concurrency: usize,
    stop: &Stop,
) -> Result<()> {
    if work.is_decided() {
        return Ok(());
    }
    let (work, failure, stop) = (Mutex::new(work), Mutex::new(None), &stop.child());
    let ever_ready: Vec<_> = engines.iter().map(|_| AtomicBool::new(false)).collect();
    let serve = |table: &mut Table| -> Result<()> {
        loop {
            stop.check()?;
            let Some(job) = work.lock().next() else { return Ok(()) };
            let played = W::play(&job, table)?;
            let mut work = work.lock();
            // Nothing is added after a verdict. A shutdown may also have killed the engines before us.
            stop.check()?;
            work.record(job, played)?;
            if work.is_decided() {
                stop.raise();
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..concurrency {
            scope.spawn(|| {
                let mut table = Table { engines, ever_ready: &ever_ready, referee, stop, running: Vec::new() };
                if let Err(error) = serve(&mut table)
                    && stop.check().is_ok()
                {
                    *failure.lock() = Some(error);
                    stop.raise();
                }
            });
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
