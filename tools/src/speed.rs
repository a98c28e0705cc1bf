//! Compares engines' speed, timed by the lab.
//!
//! The measurements are interleaved and ratios are taken within a round, to cancel drift and load on the machine.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::engine::{Deadline, Engine, Limit, Process, Time};
use crate::stop::Stop;

#[derive(Clone)]
pub struct Plan {
    /// The first is the one that the others are compared with.
    pub engines: Vec<Engine>,
    /// `position` commands.
    pub positions: Vec<String>,
    pub rounds: usize,
    /// If empty, each engine keeps its own.
    pub threads: Vec<usize>,
    /// Time `go perft` to this depth, instead of the search.
    pub perft: Option<u32>,
}

/// A measurement's median and range over the rounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

impl Spread {
    fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self { median: values[last / 2].midpoint(values[last.div_ceil(2)]), min: values[0], max: values[last] }
    }
}

/// One engine with one number of threads.
#[derive(Serialize)]
pub struct Row {
    pub engine: String,
    pub threads: usize,
    pub nodes_per_second: Spread,
    /// NPS relative to the first engine with the same threads.
    pub ratio: Spread,
    /// NPS relative to the same engine with the first thread count.
    pub scaling: Spread,
    /// The same for the time taken, inverted. Under a depth limit it is the speed-up in time to depth.
    pub speed_up: Spread,
    /// In a round.
    pub nodes: Spread,
    pub seconds: Spread,
    pub peak_memory_mib: Option<Spread>,
    /// From starting the program to its first `readyok`.
    pub ready_ms: Spread,
}

#[derive(Serialize)]
pub struct Comparison {
    pub positions: usize,
    pub rounds: usize,
    pub results: Vec<Row>,
}

/// NPS and time to depth, for each engine and thread count.
#[derive(Serialize)]
pub struct Scaling {
    #[serde(flatten)]
    pub speed: Comparison,
    pub depth: u32,
    pub to_depth: Comparison,
}

/// The powers of two below `cores`, and `cores` itself.
pub fn thread_counts(cores: usize) -> Vec<usize> {
    (0..).map(|power| 1 << power).take_while(|&threads| threads < cores).chain([cores]).collect()
}

/// One engine's measurements in one round.
#[derive(Default)]
struct Sample {
    nodes: f64,
    searching: Duration,
    starting: Duration,
    peak_memory: Option<u64>,
}

impl Sample {
    fn speed(&self) -> f64 {
        self.nodes / self.searching.as_secs_f64().max(1e-9)
    }
}

impl Plan {
    pub fn searches(&self) -> u64 {
        (self.rounds * self.threads.len().max(1) * self.engines.len() * self.positions.len()) as u64
    }

    /// Runs the plan twice: with the engines' own limits, and then to `depth`.
    pub fn run_scaling(&self, depth: u32, stop: &Stop, mut tick: impl FnMut()) -> Result<Scaling> {
        let mut to_depth = self.clone();
        for engine in &mut to_depth.engines {
            engine.spec.limit = Limit { depth: Some(depth), ..Limit::default() };
        }
        Ok(Scaling { speed: self.run(stop, &mut tick)?, depth, to_depth: to_depth.run(stop, tick)? })
    }

    /// `tick` is called after each search.
    pub fn run(&self, stop: &Stop, mut tick: impl FnMut()) -> Result<Comparison> {
        let with_threads = |&threads: &usize| self.engines.iter().map(|engine| engine.with_threads(threads)).collect();
        let mut groups: Vec<Vec<Engine>> = self.threads.iter().map(with_threads).collect::<Result<_>>()?;
        if groups.is_empty() {
            groups.push(self.engines.clone());
        }
        // By round, group and engine.
        let mut rounds: Vec<Vec<Vec<Sample>>> = Vec::new();
        for round in 0..self.rounds {
            rounds.push(
                groups.iter().map(|engines| self.sample(engines, round, stop, &mut tick)).collect::<Result<_>>()?,
            );
        }

        let mut results = Vec::new();
        for (group, engines) in groups.iter().enumerate() {
            for (index, engine) in engines.iter().enumerate() {
                let own = || rounds.iter().map(|round| &round[group][index]);
                let against = |group: usize, index: usize| {
                    Spread::of(own().zip(&rounds).map(|(own, round)| own.speed() / round[group][index].speed()))
                };
                let memory = own().map(|sample| Some(sample.peak_memory? as f64 / f64::from(1 << 20)));
                results.push(Row {
                    engine: engine.name.clone(),
                    threads: engine.threads(),
                    nodes_per_second: Spread::of(own().map(Sample::speed)),
                    ratio: against(group, 0),
                    scaling: against(0, index),
                    speed_up: Spread::of(own().zip(&rounds).map(|(own, round)| {
                        round[0][index].searching.as_secs_f64() / own.searching.as_secs_f64().max(1e-9)
                    })),
                    nodes: Spread::of(own().map(|sample| sample.nodes)),
                    seconds: Spread::of(own().map(|sample| sample.searching.as_secs_f64())),
                    peak_memory_mib: memory.collect::<Option<Vec<_>>>().map(Spread::of),
                    ready_ms: Spread::of(own().map(|sample| sample.starting.as_secs_f64() * 1000.0)),
                });
            }
        }
        Ok(Comparison { positions: self.positions.len(), rounds: self.rounds, results })
    }

    /// Each round starts new processes, since memory layout alone changes speed by a few percent.
    fn sample(&self, engines: &[Engine], round: usize, stop: &Stop, tick: &mut impl FnMut()) -> Result<Vec<Sample>> {
        let mut running = Vec::new();
        for engine in engines {
            let start = Instant::now();
            let mut process = engine.start(Default::default(), stop)?;
            process.get_ready(engine.spec.timeout).with_context(|| format!("cannot start {}", engine.name))?;
            let starting = start.elapsed();
            engine.ensure_as_probed(&mut process)??;
            running.push((process, Sample { starting, ..Sample::default() }));
        }
        for (number, position) in self.positions.iter().enumerate() {
            for turn in 0..engines.len() {
                let index = (turn + number + round) % engines.len();
                let (engine, (process, sample)) = (&engines[index], &mut running[index]);
                let (nodes, time) = self
                    .search(engine, process, position)
                    .with_context(|| format!("{} failed on {position}", engine.name))?;
                sample.nodes += nodes as f64;
                sample.searching += time;
                tick();
            }
        }
        let finish = |(engine, (process, sample)): (&Engine, (Process, Sample))| {
            ensure!(sample.nodes > 0.0, "{} reported no nodes", engine.name);
            Ok(Sample { peak_memory: process.peak_memory(), ..sample })
        };
        engines.iter().zip(running).map(finish).collect()
    }

    fn search(&self, engine: &Engine, process: &mut Process, position: &str) -> Result<(u64, Duration)> {
        let spec = &engine.spec;
        // Engines clear their hash on one of these two, which must not be timed.
        process.send("usinewgame");
        process.get_ready(spec.timeout)?;
        engine.ensure_as_probed(process)??;
        if let Some(depth) = self.perft {
            let deadline = Deadline::after(spec.timeout);
            process.send(&format!("{position}\ngo perft {depth}"));
            let total = |line: &str| line.strip_prefix("Nodes searched:")?.trim().parse().ok();
            return Ok(process.line("\"Nodes searched\"", deadline, total)?);
        }
        // Byoyomi is for engines that lack `go movetime`.
        let (clock, ms) = match spec.limit.time {
            Some(Time::Byoyomi { byoyomi_ms, .. }) => (format!(" btime 0 wtime 0 byoyomi {byoyomi_ms}"), byoyomi_ms),
            Some(Time::Fixed { move_ms }) => (String::new(), move_ms),
            _ => (String::new(), 0),
        };
        let deadline = Deadline::after(spec.timeout + Duration::from_millis(ms));
        process.send(&format!("{position}\ngo{clock}{}", spec.limit.go_words()));
        let (best, time) = process.best_move(deadline)?;
        process.send("gameover draw");
        Ok((best.nodes.unwrap_or(0), time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thread_counts_double_up_to_all_the_cores() {
        assert_eq!([1, 2, 6].map(thread_counts), [vec![1], vec![1, 2], vec![1, 2, 4, 6]]);
    }

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(Spread::of([9.0, 1.0, 2.0]), Spread { median: 2.0, min: 1.0, max: 9.0 });
        assert_eq!(Spread::of([9.0, 1.0, 2.0, 3.0]).median, 2.5);
    }
}
