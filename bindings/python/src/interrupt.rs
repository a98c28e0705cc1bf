//! Long work on threads of its own, which Ctrl-C stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// How long a wait may keep Python from seeing Ctrl-C.
pub const POLL: Duration = Duration::from_millis(20);
/// Enough for the deepest search.
const STACK_SIZE: usize = 32 << 20;

/// The clock and the stop flag of the engines that do the work.
#[derive(Clone)]
pub struct Interrupt(Instant, Arc<AtomicBool>);

impl idaten::Timer for Interrupt {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn wants_stop(&self) -> bool {
        self.1.load(Relaxed)
    }
}

impl Interrupt {
    pub fn new() -> Self {
        Self(Instant::now(), Arc::default())
    }

    /// Runs each job on a thread, with the GIL released. An error in one stops them all.
    pub fn run<T: Send>(&self, py: Python<'_>, jobs: Vec<impl FnOnce() -> PyResult<T> + Send>) -> PyResult<Vec<T>> {
        let stop = |_: &PyErr| self.1.store(true, Relaxed);
        py.detach(|| {
            thread::scope(|scope| {
                let (running, ended) = channel::<()>();
                let mut threads = Vec::new();
                for (job, running) in jobs.into_iter().zip(std::iter::repeat(running)) {
                    let work = move || {
                        let _until_it_ends = running;
                        job().inspect_err(stop)
                    };
                    let spawned = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
                    threads.push(spawned.map_err(PyErr::from).inspect_err(stop)?);
                }
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    Python::attach(|py| py.check_signals()).inspect_err(stop)?;
                }
                threads
                    .into_iter()
                    .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    .collect()
            })
        })
    }
}
