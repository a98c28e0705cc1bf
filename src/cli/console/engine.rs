//! The console's engine. Each search shows its progress, and ends early on Ctrl-C.

use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam::channel::{Receiver, Sender, at, select, unbounded};
use indicatif::{ProgressBar, ProgressStyle};

use crate::board::{Position, Rules};
use crate::cli::show::mate_text;
use crate::engine::Engine;
use crate::messages::{Language, message};
use crate::play::{Conclusion, Event, Limits, MateEvent, MateProblem, MateReport, Progress, STEPS};

pub struct ConsoleEngine {
    engine: Engine,
    interrupts: Receiver<()>,
    pub move_time: Duration,
    pub language: Language,
}

impl ConsoleEngine {
    pub fn new(mut engine: Engine, interrupts: Receiver<()>, language: Language) -> Result<Self> {
        let status = engine.prepare()?;
        status.option_files.iter().for_each(|file| note!("{file}"));
        status.warnings.iter().for_each(|warning| note!("warning: {warning}"));
        note!("{status}");
        Ok(Self { engine, interrupts, move_time: Duration::from_secs(1), language })
    }

    /// Gets ready for a new game.
    pub fn new_game(&mut self) -> Result<()> {
        self.engine.prepare()?.warnings.iter().for_each(|warning| note!("warning: {warning}"));
        Ok(())
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.engine.override_option(name, value)?;
        self.new_game()
    }

    pub fn rules(&self) -> Rules {
        self.engine.options().rules()
    }

    pub fn name(&self) -> String {
        match self.engine.options().strength() {
            _ if !self.engine.options().is_weakened() => "Idaten".into(),
            strength if strength % STEPS == 0 => format!("Idaten level {}", strength / STEPS),
            strength => format!("Idaten strength {strength}"),
        }
    }

    pub fn decide(&mut self, position: &Position) -> Result<Conclusion> {
        let (sender, events) = self.channel();
        let search =
            self.engine.go(position, Limits::move_time(self.move_time), move |event| _ = sender.send(event))?;
        self.watch(&events, self.move_time, || search.stop(), |_| self.language.say(message!("console-thinking")))?;
        Ok(search.wait())
    }

    /// At full strength, whatever the level.
    pub fn analyse(
        &mut self,
        position: &Position,
        lines: usize,
        time: Duration,
        show: impl Fn(&Progress) -> String,
    ) -> Result<Progress> {
        let (usual_lines, (sender, events)) = (self.engine.options().multi_pv, self.channel());
        self.engine.override_option("MultiPV", &lines.to_string())?;
        let limits = Limits { infinite: true, ..Limits::default() };
        let search = self.engine.go(position, limits, move |event| _ = sender.send(event));
        self.engine.override_option("MultiPV", &usual_lines.to_string())?;
        let search = search?;
        let show = |event| match event {
            Event::Progress(progress) | Event::Done(Conclusion { progress, .. }) => show(&progress),
        };
        self.watch(&events, time, || search.stop(), show)?;
        Ok(search.wait().progress)
    }

    pub fn solve(&mut self, position: &Position, time: Duration) -> Result<MateReport> {
        let (sender, events) = self.channel();
        let search = self.engine.solve(&MateProblem::new(position), Some(time), move |event| _ = sender.send(event))?;
        let show = |(MateEvent::Progress(report) | MateEvent::Done(report))| self.language.say(mate_text(&report));
        self.watch(&events, time, || search.stop(), show)?;
        Ok(search.wait())
    }

    /// A channel for a new search's events. It discards any earlier Ctrl-C, which must not stop that search.
    fn channel<T>(&self) -> (Sender<T>, Receiver<T>) {
        self.interrupts.try_iter().for_each(drop);
        unbounded()
    }

    /// Shows each event in place of the last, until the search has ended.
    fn watch<T>(
        &self,
        events: &Receiver<T>,
        time: Duration,
        stop: impl Fn(),
        show: impl Fn(T) -> String,
    ) -> Result<()> {
        let display = ProgressBar::no_length().with_style(ProgressStyle::with_template("{msg}")?);
        let alarm = Instant::now().checked_add(time).map_or_else(crossbeam::channel::never, at);
        loop {
            select! {
                recv(events) -> event => match event {
                    Ok(event) => display.set_message(show(event)),
                    Err(_) => break,
                },
                recv(self.interrupts) -> _ => stop(),
                recv(alarm) -> _ => stop(),
            }
        }
        display.finish_and_clear();
        Ok(())
    }
}
