//! USI on the calling thread.

use super::command::Command;
use super::reply;
use crate::board::Position;
use crate::play::{Conclusion, EngineError, Limits, MateProblem, SyncEngine};

/// A [`SyncEngine`] that speaks USI, one line at a time.
///
/// A search runs within the call for its `go`. So the host makes the engine's [`Timer`](crate::Timer) want a stop
/// when it has a `stop`, `ponderhit`, `gameover` or `quit`, and then passes that line on like any other.
///
/// ```
/// use idaten::{SyncEngine, SyncUsi};
///
/// let (mut usi, mut replies) = (SyncUsi::new(SyncEngine::new(std::time::Instant::now())), Vec::new());
/// for line in ["setoption name USI_Hash value 16", "position sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G 1", "go depth 2"] {
///     usi.execute(line, &mut |reply| replies.push(reply.to_owned()));
/// }
/// assert_eq!(replies.last().unwrap(), "bestmove G*5b");
/// ```
pub struct SyncUsi {
    engine: SyncEngine,
    position: Result<Position, String>,
    /// A pondering or infinite search, whose answer waits for the host.
    held: Option<(Limits, String)>,
}

impl SyncUsi {
    pub fn new(engine: SyncEngine) -> Self {
        Self { engine, position: Ok(Position::startpos()), held: None }
    }

    pub fn engine(&mut self) -> &mut SyncEngine {
        &mut self.engine
    }

    /// Carries out a line from the host, and gives `send` each line of the reply.
    pub fn execute(&mut self, line: &str, send: &mut dyn FnMut(&str)) {
        let (mut warnings, send) = (Vec::new(), &mut |text: &str| text.lines().for_each(&mut *send));
        let command = Command::parse(line, &mut warnings);
        warnings.iter().for_each(|warning| send(&reply::info_string(warning)));
        if command.starts_work() || matches!(command, Command::Stop) {
            self.held.take().into_iter().for_each(|(_, answer)| send(&answer));
        }
        match command {
            Command::Usi => send(&reply::usi(&SyncEngine::option_list())),
            Command::IsReady => {
                self.engine.prepare().unwrap_or_else(|error| send(&failure(&error)));
                send("readyok");
            }
            Command::SetOption { name, value } => {
                self.engine.set_option(&name, &value).unwrap_or_else(|error| send(&reply::info_string(error)));
            }
            Command::Position(position) => {
                self.position = position.inspect_err(|cause| send(&reply::info_string(cause)))
            }
            Command::Go(limits) => self.go(limits, send),
            // Pondering has filled the table, so the search on our own clock soon catches up with it.
            Command::PonderHit(clock) => {
                if let Some((limits, _)) = self.held.take_if(|(limits, _)| limits.ponder) {
                    self.go(Limits { ponder: false, clock: clock.or(limits.clock), ..limits }, send);
                }
            }
            Command::GoMate(time, moves) => {
                let report = self.position.clone().and_then(|position| {
                    let problem = MateProblem::new(&position).composed(false).with_first_moves(&moves);
                    let on_mate = |report| send(&reply::mate_progress(&report));
                    self.engine.solve(&problem, time, on_mate).map_err(|error| error.to_string())
                });
                send(
                    &report
                        .map_or_else(|cause| failure(&cause) + "\ncheckmate timeout", |it| reply::mate_conclusion(&it)),
                );
            }
            Command::Eval => {
                let value =
                    self.position.clone().and_then(|it| self.engine.evaluate(&it).map_err(|error| error.to_string()));
                send(&value.map_or_else(|cause| failure(&cause), |value| format!("eval {value}")));
            }
            Command::Stop | Command::Quit | Command::Nothing => {}
            _ => send(&reply::info_string("only the native engine has this command")),
        }
    }

    fn go(&mut self, limits: Limits, send: &mut dyn FnMut(&str)) {
        let mut search = |position: Position| -> Result<Conclusion, EngineError> {
            self.engine.go(&position, limits.clone(), |progress| send(&reply::progress(&progress)))
        };
        let conclusion = self.position.clone().and_then(|position| search(position).map_err(|error| error.to_string()));
        let answer = conclusion.map_or_else(|cause| failure(&cause) + "\nbestmove resign", |it| reply::conclusion(&it));
        if limits.infinite || limits.ponder { self.held = Some((limits, answer)) } else { send(&answer) }
    }
}

fn failure(cause: &dyn std::fmt::Display) -> String {
    reply::info_string(format_args!("error: {cause}"))
}
