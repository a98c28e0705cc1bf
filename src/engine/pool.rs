//! Lazy SMP's thread pool: rayon workers, each with its own searcher.
//!
//! The threads of a memory node share a correction history and, if there are several nodes, a copy of the network.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crossbeam::channel::Sender;
use crossbeam::utils::CachePadded;
use parking_lot::Mutex;

use super::job::{Job, Message};
use crate::eval::Evaluation;
use crate::search::{STACK_SIZE, Searcher, SharedCorrectionHistory};
use crate::simd::Tier;
use crate::sys::numa::{self, NumaPolicy, Seat, Topology};

pub(super) struct Pool {
    threads: rayon::ThreadPool,
    /// Only its own thread locks each.
    searchers: Arc<[CachePadded<Mutex<Searcher>>]>,
    seats: Vec<Seat>,
    /// The one that the searchers have, or have copies of.
    evaluation: Evaluation,
    /// How many memory nodes the threads are bound to, or why they could not be.
    pub binding: Result<usize, String>,
}

impl Pool {
    /// The error is the cause.
    pub fn new(size: usize, policy: &NumaPolicy, tier: Tier, evaluation: &Evaluation) -> Result<Self, String> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(size).stack_size(STACK_SIZE);
        let threads =
            builder.thread_name(|index| format!("search {index}")).build().map_err(|error| error.to_string())?;

        let placement = policy.placement(size, &Topology::of_this_machine());
        let bound = threads.broadcast(|context| placement.get(context.index()).map_or(Ok(()), |cpus| numa::bind(cpus)));
        let seats = numa::seats(size, &placement);
        let nodes = if placement.is_empty() { 0 } else { count_nodes(&seats) };
        let binding = bound.into_iter().collect::<Result<(), _>>().map(|()| nodes).map_err(|error| error.to_string());

        // NUMA first touch: a thread allocates once it is bound, which puts that memory on its node.
        let evaluations = replicate(&threads, &seats, evaluation);
        let corrections =
            on_each_node(&threads, &seats, |seat| SharedCorrectionHistory::new(seat.node_threads).map(Arc::new));
        let searchers = threads.broadcast(|context| {
            let Seat { node, place, .. } = seats[context.index()];
            Searcher::sharing(tier, &evaluations[node], corrections[node].clone()?, place)
                .map(Mutex::new)
                .map(CachePadded::new)
        });
        let searchers = searchers.into_iter().collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        Ok(Self { threads, searchers, seats, evaluation: evaluation.clone(), binding })
    }

    /// Waits for earlier jobs.
    pub fn set_evaluation(&mut self, evaluation: &Evaluation) {
        if self.evaluation.searches_as(evaluation) {
            return self.wait();
        }
        // The old copies are freed before the new ones are made.
        self.broadcast(|_, searcher| searcher.set_evaluation(&Evaluation::Material));
        self.evaluation = evaluation.clone();
        let evaluations = replicate(&self.threads, &self.seats, evaluation);
        self.broadcast(|thread, searcher| searcher.set_evaluation(&evaluations[self.seats[thread].node]));
    }

    pub fn size(&self) -> usize {
        self.searchers.len()
    }

    /// Waits for earlier jobs, then runs `work` on every thread.
    pub fn broadcast(&self, work: impl Fn(usize, &mut Searcher) + Sync) {
        self.threads.broadcast(|context| work(context.index(), &mut self.searchers[context.index()].lock()));
    }

    /// Waits for earlier jobs.
    pub fn wait(&self) {
        self.broadcast(|_, _| {});
    }

    /// Returns at once, and runs `work` on every thread.
    pub fn spawn(&self, work: impl Fn(usize) + Send + Sync + 'static) {
        self.threads.spawn_broadcast(move |context| work(context.index()));
    }

    /// Returns at once. A thread that is still leaving the last job starts this one when it has.
    pub fn start(&self, job: Arc<Job>, manager: Sender<Message>) {
        let searchers = self.searchers.clone();
        self.spawn(move |thread| {
            if thread >= job.signals.threads() || (thread > 0 && job.signals.is_stopped()) {
                return;
            }
            // The manager may have concluded and gone, so a failed send is no error.
            let mut on_report = |report| drop(manager.send(Message::Report { thread, report }));
            let search =
                || job.plan.search(&mut searchers[thread].lock(), &job.tt, &job.signals, thread, &mut on_report);
            // Even a bug must not cost the game: the manager then plays from the reports that it has.
            let report = catch_unwind(AssertUnwindSafe(search)).unwrap_or_default();
            drop(manager.send(Message::Finished { thread, report }));
        });
    }
}

fn count_nodes(seats: &[Seat]) -> usize {
    seats.iter().filter(|seat| seat.place == 0).count()
}

/// Runs `make` on the first thread of each node.
fn on_each_node<T: Send>(threads: &rayon::ThreadPool, seats: &[Seat], make: impl Fn(Seat) -> T + Sync) -> Vec<T> {
    let made = threads.broadcast(|context| Some(seats[context.index()]).filter(|seat| seat.place == 0).map(&make));
    made.into_iter().flatten().collect()
}

/// By node.
fn replicate(threads: &rayon::ThreadPool, seats: &[Seat], evaluation: &Evaluation) -> Vec<Evaluation> {
    if count_nodes(seats) > 1 {
        on_each_node(threads, seats, |_| evaluation.replicate())
    } else {
        vec![evaluation.clone()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Position;
    use crate::eval::nnue::{BUILT_IN, Network};

    #[test]
    fn each_of_several_nodes_gets_a_copy_of_the_network_with_the_same_values() {
        let original = Evaluation::Network { network: Network::from_bytes(BUILT_IN).unwrap().into(), scale: 16 };
        let threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert!(
            matches!(&replicate(&threads, &numa::seats(3, &[]), &original)[..], [only] if only.searches_as(&original))
        );

        let copies = replicate(&threads, &numa::seats(3, &[vec![0], vec![1], vec![0]]), &original);
        assert!(copies.len() == 2 && !copies[0].searches_as(&copies[1]) && !copies[0].searches_as(&original));
        let position: Position = "startpos moves 7g7f 3c3d 8h2b+".parse().unwrap();
        let value = |evaluation: &Evaluation| evaluation.value(Tier::Scalar, position.board());
        assert!(copies.iter().all(|copy| value(copy) == value(&original)));
    }
}
