//! The shortest mates among several first moves, for `searchmoves` and `MultiPV`.

use super::main_line::LineFinder;
use super::node::{Edge, Node};
use super::prover::{ANY_LENGTH, Answer, NO_BUDGET, Prover, budgets};
use super::pv;
use super::verdict::{MateVerdict, Solution};
use crate::types::Move;

struct Candidate {
    check: Edge,
    /// The least plies that are proved.
    plies: Option<u16>,
    /// Whether it is proved to have no mate that is shorter, or that would get among the best.
    is_settled: bool,
    /// Its line, with the plies and `is_settled` that it was made for.
    shown: Option<((u16, bool), Vec<Move>)>,
}

/// The `count` checks that mate soonest. They take turns, so that a hard one does not hide an easy one.
pub fn rank(
    prover: &mut Prover,
    root: &Node,
    checks: Vec<Edge>,
    (count, wants_shortest): (usize, bool),
    on_progress: &mut dyn FnMut(&Solution),
) -> Solution {
    let candidate = |check| Candidate { check, plies: None, is_settled: false, shown: None };
    let (mut candidates, mut solution) = (Vec::from_iter(checks.into_iter().map(candidate)), Solution::UNDECIDED);
    for budget in budgets(2000) {
        for index in 0..candidates.len() {
            // To get among the best, a check must beat the last of them.
            let mut lengths: Vec<u16> = candidates.iter().filter_map(|candidate| candidate.plies).collect();
            lengths.sort_unstable();
            let (to_beat, candidate) = (lengths.get(count - 1).copied(), &mut candidates[index]);
            while !candidate.is_settled && (wants_shortest || candidate.plies.or(to_beat).is_none()) {
                let limit =
                    candidate.plies.into_iter().chain(to_beat).min().map_or(ANY_LENGTH.into(), |it| i32::from(it) - 2);
                match prover.ask_after(root, candidate.check, limit, budget) {
                    Answer::Mate(plies) => candidate.plies = Some(plies),
                    Answer::NoMate => candidate.is_settled = true,
                    Answer::Unknown => break,
                }
            }
        }
        candidates.retain(|candidate| candidate.plies.is_some() || !candidate.is_settled);
        candidates.sort_by_key(|candidate| (candidate.plies.unwrap_or(u16::MAX), !candidate.is_settled));
        let is_settled = candidates.iter().all(|candidate| candidate.is_settled);
        let mut mates = candidates.iter_mut().take(count).filter_map(|it| mate(prover, root, it, is_settled));
        let verdict = mates.next();
        let others: Vec<MateVerdict> = mates.collect();
        let verdict =
            verdict.unwrap_or(if candidates.is_empty() { MateVerdict::NoMate } else { MateVerdict::Undecided });
        solution = Solution { verdict, others, check: None };
        let proved = candidates.iter().filter(|candidate| candidate.plies.is_some()).count();
        if is_settled || prover.is_stopped() || (!wants_shortest && proved >= count.min(candidates.len())) {
            break;
        }
        on_progress(&solution);
    }
    solution
}

fn mate(prover: &mut Prover, root: &Node, candidate: &mut Candidate, is_ranked: bool) -> Option<MateVerdict> {
    let (state @ (plies, is_settled), after) = ((candidate.plies?, candidate.is_settled), root.after(candidate.check));
    if candidate.shown.as_ref().is_none_or(|(shown, _)| *shown != state) {
        let exact = is_settled.then(|| LineFinder::new(prover, NO_BUDGET).main_line(&after, plies - 1)).flatten();
        let line = exact.map(|line| ((plies, true), line.moves()));
        let line = line.or_else(|| Some(((plies, false), pv::extract(prover, &after, plies - 1)?)));
        candidate.shown = line.or(candidate.shown.take());
    }
    let ((plies, is_exact), line) = candidate.shown.as_ref()?;
    Some(MateVerdict::mate([&[candidate.check.mv], &line[..]].concat(), *plies, *is_exact && is_ranked))
}
