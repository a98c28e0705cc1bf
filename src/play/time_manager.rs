//! Time management during a search: moving the deadline as the iterations show how clear the position is.
//!
//! Every time here is counted from the start of the search.

use std::time::Duration;

use super::limits::{Clock, Limits};
use super::plan::Plan;
use super::time_limits::TimeLimits;
use crate::search::{Bound, PvLine, Report};
use crate::types::score::{MATE, is_decisive};
use crate::types::{Move, Value};

/// The solver's mate needs no second look. By this depth it has had some time to shorten it.
const SOLVED_DEPTH: u32 = 16;

pub struct TimeManager {
    /// When our clock started, and the limits from then. `None` while pondering, or if time is no limit.
    clock: Option<(Duration, TimeLimits)>,
    deadline: Option<Duration>,
    has_one_move: bool,
    /// The main thread's latest.
    best: Option<PvLine>,
    is_solved: bool,
    scale: SoftLimitScale,
}

impl TimeManager {
    pub fn new(plan: &Plan) -> Self {
        let has_one_move = plan.task.root_moves().len() == 1;
        let mut manager = Self {
            clock: None,
            deadline: None,
            has_one_move,
            best: None,
            is_solved: false,
            scale: SoftLimitScale::default(),
        };
        if !plan.limits.ponder {
            manager.start_clock(plan, &plan.limits, Duration::ZERO);
        }
        manager
    }

    /// When the search must stop. Once set, it only ever comes nearer.
    pub fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    /// Our clock started `at` this time. A `clock` replaces the one that the search began with.
    pub fn ponder_hit(&mut self, plan: &Plan, clock: Option<Clock>, at: Duration, now: Duration) {
        self.start_clock(plan, &Limits { clock: clock.or(plan.limits.clock), ..plan.limits.clone() }, at);
        self.check_soft_limit(now);
    }

    /// Any thread's change of its best move counts, and only the main thread's iterations can end the search.
    pub fn observe(&mut self, thread: usize, report: &Report, now: Duration) {
        if let Some(line) = report.lines.first().filter(|_| report.is_complete) {
            self.scale.observe_best_move(thread, line.moves[0]);
        }
        if thread == 0 {
            (self.best, self.is_solved) = (report.lines.first().cloned(), report.is_solved);
            if report.is_complete {
                self.scale.update(report);
                self.check_soft_limit(now);
            }
        }
    }

    fn start_clock(&mut self, plan: &Plan, limits: &Limits, at: Duration) {
        self.clock = TimeLimits::new(limits, &plan.task.position, &plan.options).map(|limits| (at, limits));
        self.deadline = self.clock.map(|(_, limits)| at + limits.maximum);
    }

    fn check_soft_limit(&mut self, now: Duration) {
        let (Some((clock_start, limits)), Some(best)) = (self.clock, &self.best) else { return };
        // Searching well past a mate's length gives a shorter one, or a longer defence, its chance to show.
        let is_deep_enough =
            best.depth as i32 >= 2 * (MATE - best.value.abs()) + 4 || (self.is_solved && best.depth >= SOLVED_DEPTH);
        let is_proven = is_decisive(best.value) && best.bound != Bound::Upper && is_deep_enough;
        // Time spent pondering counts towards the optimum, though the clock did not run.
        let is_past_optimum =
            limits.optimum.zip(self.scale.factor).is_some_and(|(optimum, factor)| now >= optimum.mul_f64(factor));
        if limits.may_end_early && (is_proven || (self.has_one_move && best.depth >= 6)) {
            self.deadline = self.deadline.min(Some(now));
        } else if is_past_optimum && best.bound != Bound::Upper {
            self.deadline = self.deadline.min(Some(clock_start + limits.rounded(now.saturating_sub(clock_start))));
        }
    }
}

/// Scales the optimum time by best-move stability, the best move's share of the nodes, a falling evaluation, and an uneven game.
#[derive(Default)]
struct SoftLimitScale {
    /// By thread: its best move, and for how many iterations in a row it has kept it.
    best_moves: Vec<Option<(Move, u32)>>,
    average_value: Option<Value>,
    /// The multiple of the optimum past which the end of an iteration ends the search.
    factor: Option<f64>,
}

impl SoftLimitScale {
    fn observe_best_move(&mut self, thread: usize, mv: Move) {
        self.best_moves.resize(self.best_moves.len().max(thread + 1), None);
        let kept = self.best_moves[thread].filter(|&(last, _)| last == mv).map_or(0, |(_, iterations)| iterations + 1);
        self.best_moves[thread] = Some((mv, kept));
    }

    /// After an iteration of the main thread.
    fn update(&mut self, report: &Report) {
        let Some(line) = report.lines.first() else { return };
        let average = self.average_value.unwrap_or(line.value);
        self.average_value = Some((2 * average + line.value) / 3);

        let by_thread = self.best_moves.iter().flatten().map(|&(_, kept)| (1.35 - 0.07 * f64::from(kept)).max(0.85));
        let best_move_stability = by_thread.clone().sum::<f64>() / by_thread.count() as f64;
        let node_effort = 2.2 - 1.7 * report.effort;
        let falling_eval = (1.0 + f64::from(average - line.value) / 250.0).clamp(0.85, 1.5);
        // An uneven game has fewer moves left to save time for.
        let imbalance = 0.91 + f64::from(line.value.abs().min(800)) / 3200.0;
        // An iteration that starts runs on past the threshold, by about a third on average.
        self.factor = Some(0.75 * best_move_stability * node_effort * falling_eval * imbalance);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Position;
    use crate::eval::Evaluation;
    use crate::play::options::Options;
    use crate::types::score::{mate_in, mated_in};

    #[test]
    fn a_proof_ends_the_search_early_and_a_fail_low_does_not() {
        let clock = Some(Clock { time_ms: [600_000; 2], ..Clock::default() });
        let limits = Limits { clock, ponder: true, ..Limits::default() };
        let plan = Plan::new(&Position::startpos(), limits, Options::default(), &Evaluation::Material, [0; 2]);
        let ends = |depth, value, bound, is_solved| {
            let lines = vec![PvLine::of_move("7g7f".parse().unwrap(), depth, value, bound)];
            let mut manager = TimeManager::new(&plan);
            manager.observe(0, &Report { lines, is_solved, ..Report::default() }, Duration::ZERO);
            manager.ponder_hit(&plan, None, Duration::ZERO, Duration::ZERO);
            manager.deadline() == Some(Duration::ZERO)
        };
        assert!(ends(20, mated_in(4), Bound::Exact, false) && !ends(20, mated_in(4), Bound::Upper, false));
        assert!(ends(20, mate_in(17), Bound::Exact, true) && !ends(20, mate_in(17), Bound::Exact, false));
    }

    /// After nine iterations in which the main thread kept its move, and each helper went through `helper_moves`.
    fn factor(helpers: usize, helper_moves: &[&str]) -> f64 {
        let (mut scale, mv) = (SoftLimitScale::default(), "7g7f".parse().unwrap());
        for iteration in 0..9 {
            scale.observe_best_move(0, mv);
            let theirs = helper_moves[iteration % helper_moves.len()].parse().unwrap();
            (1..=helpers).for_each(|thread| scale.observe_best_move(thread, theirs));
        }
        scale.update(&Report {
            lines: vec![PvLine::of_move(mv, 9, 0, Bound::Exact)],
            is_complete: true,
            effort: 0.5,
            ..Report::default()
        });
        scale.factor.unwrap()
    }

    #[test]
    fn an_uneven_game_gets_more_time_whoever_leads_up_to_a_limit() {
        let [even, ahead, behind, won] = [0, 800, -800, 20_000].map(|value| {
            let (mut scale, mv) = (SoftLimitScale::default(), "7g7f".parse().unwrap());
            scale.observe_best_move(0, mv);
            let lines = vec![PvLine::of_move(mv, 9, value, Bound::Exact)];
            scale.update(&Report { lines, is_complete: true, effort: 0.5, ..Report::default() });
            scale.factor.unwrap()
        });
        assert!((1.2..1.3).contains(&(ahead / even)), "{ahead} {even}");
        assert_eq!((behind, won), (ahead, ahead));
    }

    #[test]
    fn helpers_that_keep_changing_their_move_get_more_time_and_steady_ones_do_not() {
        let alone = factor(0, &["7g7f"]);
        assert!((factor(255, &["7g7f"]) - alone).abs() < 1e-9);
        let [one, many] = [1, 255].map(|helpers| factor(helpers, &["7g7f", "2g2f"]) / alone);
        assert!((one - 1.1 / 0.85).abs() < 1e-9 && (1.58..1.35 / 0.85).contains(&many), "{one} {many}");
    }
}
