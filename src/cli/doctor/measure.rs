//! Measuring the machine, and the engine under its options.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::board::Position;
use crate::engine::networks::Source;
use crate::engine::{Engine, Status};
use crate::play::{EngineError, FULL_STRENGTH, Limits, Options, STEPS};
use crate::simd::Tier;
use crate::sys;

/// An opening, then two middle games.
const POSITIONS: [&str; 3] = [
    "startpos moves 7g7f 3c3d 2g2f 8c8d 2f2e 8d8e 6i7h 4a3b",
    "startpos moves 7g7f 3c3d 2g2f 4c4d 3i4h 8b4b 5i6h 5a6b 6h7h 6b7b 5g5f 7b8b 4i5h 7a7b 9g9f 9c9d 2f2e 2b3c",
    "startpos moves 7g7f 8c8d 7i6h 3c3d 6h7g 7a6b 2g2f 3a4b 3i4h 4a3b 6i7h 5a4a 5i6i 6a5b 5g5f 5c5d 4i5h 4b3c",
];
const SPEED_TIME: Duration = Duration::from_millis(300);
const QUICK_MOVE: Duration = Duration::from_millis(40);
const QUICK_MOVES: usize = 30;

pub(super) struct Measurements {
    /// With the overrides from files.
    pub options: Options,
    pub status: Status,
    pub best_tier: String,
    pub cores: usize,
    /// Nodes per second, with one thread and with all that were asked for.
    pub speeds: [f64; 2],
    /// What is still free with everything loaded, and what is on huge pages, where the system tells.
    pub free_mib: Option<usize>,
    pub huge_mib: Option<usize>,
    pub network: Source,
    /// The scores that are shown, as a multiple of those on the search's scale.
    pub score_ratio: f64,
    /// Whether the book gave a move in the start position.
    pub opens_from_book: bool,
    /// The worst overshoot of `movetime`, with every core under load.
    pub lateness: Duration,
}

pub(super) fn all(mut engine: Engine) -> Result<Measurements, EngineError> {
    let status = engine.prepare()?;
    let (options, cores) = (engine.options().into_owned(), sys::cpu::cores());
    let [free_mib, huge_mib] = [sys::available_memory(), sys::huge_page_memory()].map(|bytes| Some(bytes? >> 20));
    let opens_from_book = engine.go(&Position::startpos(), Limits::depth(1), |_| {})?.wait().progress.nodes == 0;

    engine.disable_book();
    let positions = POSITIONS.map(|line| line.parse::<Position>().expect("the line is legal"));
    let set = |engine: &mut Engine, name, value| engine.override_option(name, value).expect("the value is in range");
    ["NodesLimit", "DepthLimit"].into_iter().for_each(|limit| set(&mut engine, limit, "0"));
    for (name, value) in [("SkillLevel", FULL_STRENGTH), ("Strength", STEPS * FULL_STRENGTH)] {
        engine.override_option(name, &value.to_string()).expect("the value is in range");
    }
    let smp_nps = speed(&mut engine, &positions)?;
    let lateness = under_load(cores, || lateness(&mut engine, &positions))?;
    set(&mut engine, "Threads", "1");
    let single_nps = if status.threads == 1 { smp_nps } else { speed(&mut engine, &positions)? };

    let chosen = engine.evaluation()?;
    Ok(Measurements {
        best_tier: Tier::supported().last().map(Tier::to_string).unwrap_or_default(),
        speeds: [single_nps, smp_nps],
        score_ratio: chosen.evaluation.shown_scale().shown(1000) as f64 / 1000.0,
        network: chosen.source,
        options,
        status,
        cores,
        free_mib,
        huge_mib,
        opens_from_book,
        lateness,
    })
}

fn speed(engine: &mut Engine, positions: &[Position]) -> Result<f64, EngineError> {
    engine.prepare()?;
    let mut sum = 0;
    for position in positions {
        sum += engine.go(position, Limits::move_time(SPEED_TIME), |_| {})?.wait().progress.nodes_per_second();
    }
    Ok(sum as f64 / positions.len() as f64)
}

fn lateness(engine: &mut Engine, positions: &[Position]) -> Result<Duration, EngineError> {
    positions.iter().cycle().take(QUICK_MOVES).try_fold(Duration::ZERO, |worst, position| {
        let start = Instant::now();
        engine.go(position, Limits::move_time(QUICK_MOVE), |_| {})?.wait();
        Ok(worst.max(start.elapsed().saturating_sub(QUICK_MOVE)))
    })
}

/// Runs `work` while as many other threads spin.
fn under_load<T>(threads: usize, work: impl FnOnce() -> T) -> T {
    struct SetOnDrop<'a>(&'a AtomicBool);

    impl Drop for SetOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }

    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _set_even_on_panic = SetOnDrop(&is_done);
        for _ in 0..threads {
            scope.spawn(|| std::iter::repeat_with(std::hint::spin_loop).find(|()| is_done.load(Relaxed)));
        }
        work()
    })
}
