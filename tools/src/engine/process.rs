//! A running engine. No call here can block for ever, whatever the engine does.

use std::io;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::complaint::Complaint;
use super::fault::Fault;
use super::input::Input;
use super::output::{self, BestMove, Event, Message, Shared};
use crate::log::Log;
use crate::stop::Stop;
use crate::sys::ProcessGroup;

/// How soon a wait notices a [`Stop`].
const POLL: Duration = Duration::from_millis(100);
/// How long a process gets to exit by itself.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Deadline {
    pub start: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { start: Instant::now(), allowed }
    }
}

/// A process's CPU affinity and log.
#[derive(Clone, Copy, Default)]
pub struct ProcessOptions<'a> {
    /// Empty for no affinity.
    pub cpus: &'a [usize],
    pub log: Option<&'a Arc<Log>>,
}

/// Dropping it ends the process and all its children.
pub struct Process {
    group: ProcessGroup,
    input: Input,
    events: Receiver<Event>,
    shared: Arc<Shared>,
    stderr_reader: JoinHandle<()>,
    stop: Stop,
    failed: bool,
}

impl Process {
    pub(super) fn spawn(
        mut command: Command,
        name: &str,
        process_options: ProcessOptions,
        stop: &Stop,
    ) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = ProcessGroup::spawn(command, process_options.cpus)?;
        let (stdin, stdout, stderr) = group.take_pipes().expect("all three are piped");
        let shared = Arc::new(Shared {
            log: process_options.log.map(|log| (log.clone(), format!("{name} [{}]", group.child_id()))),
            ..Shared::default()
        });
        let input = Input::new(stdin)?;
        let (read, events) = mpsc::sync_channel(1024);
        let (for_stdout, for_stderr) = (shared.clone(), shared.clone());
        thread::Builder::new().spawn(move || output::read_stdout(stdout, &for_stdout, &read))?;
        let stderr_reader = thread::Builder::new().spawn(move || output::read_stderr(stderr, &for_stderr))?;
        Ok(Self { group, input, events, shared, stderr_reader, stop: stop.clone(), failed: false })
    }

    pub(super) fn id(&self) -> u32 {
        self.group.child_id()
    }

    /// Sends one or more lines. If the engine is dead, the next wait says so.
    pub fn send(&self, lines: &str) {
        self.shared.printed.store(0, Ordering::Relaxed);
        self.shared.log("<---", lines);
        self.input.write(format!("{lines}\n"));
    }

    pub fn set_options(&self, options: &[(String, String)]) {
        for (name, value) in options {
            self.send(format!("setoption name {name} value {value}").trim_end());
        }
    }

    /// Sends `usi`, and returns the lines up to `usiok`.
    pub(super) fn handshake(&mut self, timeout: Duration) -> Result<Vec<String>, Fault> {
        let mut lines = Vec::new();
        self.send("usi");
        self.line("usiok", Deadline::after(timeout), |line| {
            lines.push(line.to_owned());
            (line == "usiok").then_some(())
        })?;
        Ok(lines)
    }

    /// Sends `isready` and waits for `readyok`, discarding any output of an earlier search.
    pub fn get_ready(&mut self, timeout: Duration) -> Result<(), Fault> {
        self.send("isready");
        self.line("readyok", Deadline::after(timeout), |line| (line == "readyok").then_some(())).map(drop)
    }

    /// Those since the last call.
    pub(super) fn take_complaints(&self) -> Vec<(Complaint, String)> {
        std::mem::take(&mut self.shared.complaints.lock())
    }

    /// Idaten's answer to its command `network`.
    pub fn network(&mut self, timeout: Duration) -> Result<String, Fault> {
        self.send("network");
        Ok(self.line("network", Deadline::after(timeout), |line| line.strip_prefix("network ").map(String::from))?.0)
    }

    pub fn best_move(&mut self, deadline: Deadline) -> Result<(BestMove, Duration), Fault> {
        self.wait("bestmove", deadline, |message| if let Message::BestMove(best) = message { Some(best) } else { None })
    }

    /// Waits for a line that `pick` takes.
    pub fn line<T>(
        &mut self,
        awaited: &'static str,
        deadline: Deadline,
        mut pick: impl FnMut(&str) -> Option<T>,
    ) -> Result<(T, Duration), Fault> {
        self.wait(awaited, deadline, |message| if let Message::Line(line) = message { pick(&line) } else { None })
    }

    /// Whether a wait has failed, after which the process is of no more use.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    pub fn peak_memory(&self) -> Option<u64> {
        self.group.peak_memory()
    }

    /// The time returned runs from the deadline's start to when the answer was read.
    fn wait<T>(
        &mut self,
        awaited: &'static str,
        Deadline { start, allowed }: Deadline,
        mut pick: impl FnMut(Message) -> Option<T>,
    ) -> Result<(T, Duration), Fault> {
        let fault = loop {
            if let Err(stopped) = self.stop.check() {
                break stopped.into();
            }
            let left = allowed.saturating_sub(start.elapsed());
            match self.events.recv_timeout(left.min(POLL)) {
                Ok(Ok((message, at))) if at.saturating_duration_since(start) <= allowed => {
                    if let Some(answer) = pick(message) {
                        return Ok((answer, at.saturating_duration_since(start)));
                    }
                }
                Err(RecvTimeoutError::Timeout) if !left.is_zero() => {}
                // A child of a dead engine may be holding its output open.
                Err(RecvTimeoutError::Timeout) if self.group.exit_status().is_some() => {
                    break self.describe_exit();
                }
                Ok(Ok(_)) | Err(RecvTimeoutError::Timeout) => break Fault::Timeout { awaited, waited: allowed },
                Ok(Err(Fault::Crash(_))) | Err(RecvTimeoutError::Disconnected) => break self.describe_exit(),
                Ok(Err(fault)) => break fault,
            }
        };
        self.failed = true;
        Err(fault)
    }

    fn describe_exit(&mut self) -> Fault {
        self.wait_for_exit();
        let status = self.group.exit_status().map(|status| format!(" ({status})"));
        let last_message: String =
            self.shared.last_message.lock().chars().filter(|c| !c.is_control()).take(300).collect();
        let last_message =
            if last_message.is_empty() { last_message } else { format!(" after saying: {last_message}") };
        Fault::Crash(status.unwrap_or_default() + &last_message)
    }

    fn wait_for_exit(&mut self) {
        let start = Instant::now();
        while start.elapsed() < GRACE && !(self.stderr_reader.is_finished() && self.group.exit_status().is_some()) {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.failed {
            self.send("quit");
            self.wait_for_exit();
        }
    }
}
