//! One engine's side of the USI conversation during games.

use std::time::Duration;

use anyhow::{Context, Result};
use idaten::{Move, Position};

use crate::engine::{BestMove, Deadline, Engine, Fault, Process, ProcessOptions};
use crate::stop::Stop;

pub struct Player<'a> {
    pub engine: &'a Engine,
    pub process: Process,
    /// The reply that it is pondering on.
    expected: Option<Move>,
}

impl<'a> Player<'a> {
    pub fn start(engine: &'a Engine, process_options: ProcessOptions, stop: &Stop) -> Result<Self> {
        Ok(Self { engine, process: engine.start(process_options, stop)?, expected: None })
    }

    /// Sends `options`, `isready` and `usinewgame`. The inner error forfeits the game. The outer one stops the match:
    /// an engine that dies before it was ever ready is misconfigured, and would lose every game. So does one
    /// that falls back from a setting.
    pub fn get_ready(&mut self, options: &[(String, String)], was_ever_ready: bool) -> Result<Result<(), Fault>> {
        self.process.set_options(options);
        match self.process.get_ready(self.engine.spec.timeout) {
            Err(fault @ Fault::Crash(_)) if !was_ever_ready => {
                Err(fault).with_context(|| format!("cannot start {}", self.engine.name))
            }
            Err(fault) => Ok(Err(fault)),
            Ok(()) => {
                if !options.is_empty() {
                    self.engine.ensure_settings_hold(&self.process)?;
                } else if let Err(fault) = self.engine.ensure_as_probed(&mut self.process)? {
                    return Ok(Err(fault));
                }
                self.process.send("usinewgame");
                Ok(Ok(()))
            }
        }
    }

    /// `line` is the `position` command. After a ponder miss, the wait for `stop` is on the engine's clock.
    pub fn think(
        &mut self,
        position: &Position,
        line: &str,
        go: &str,
        allowed: Duration,
    ) -> Result<(BestMove, Duration), Fault> {
        let deadline = Deadline::after(allowed);
        if self.expected.take_if(|expected| position.moves().last() == Some(expected)).is_some() {
            self.process.send("ponderhit");
        } else {
            self.stop_pondering(deadline)?;
            self.process.send(&format!("{line}\ngo{go}"));
        }
        self.process.best_move(deadline)
    }

    pub fn ponder(&mut self, line: &str, expected: Move, go: &str) {
        self.process.send(&format!("{line} {expected}\ngo ponder{go}"));
        self.expected = Some(expected);
    }

    fn stop_pondering(&mut self, deadline: Deadline) -> Result<(), Fault> {
        if self.expected.take().is_some() {
            self.process.send("stop");
            self.process.best_move(deadline)?;
        }
        Ok(())
    }

    /// The game is decided, so a fault now only costs a restart.
    pub fn game_over(&mut self, half_points: usize) {
        if self.stop_pondering(Deadline::after(self.engine.spec.timeout)).is_ok() {
            self.process.send(["gameover lose", "gameover draw", "gameover win"][half_points]);
        }
    }
}
