//! Finding mates: mate in one for the search, and a df-pn solver.
//!
//! The solver proves bounds on each position's mate length: the plies to mate with best play, where the attacker always
//! checks. That length does not depend on the path, since best play repeats nothing. By hand dominance, it cannot rise
//! when a piece passes from the defender's hand to the attacker's. Proof and disproof numbers only steer the search.

mod check;
mod children;
mod dfpn;
mod estimate;
mod finding;
mod hands;
mod in_one;
mod main_line;
mod memory;
mod node;
mod path;
mod prover;
mod pv;
mod ranking;
mod result;
mod scout;
mod shared;
mod signals;
mod solver;
mod table;
mod verdict;

pub use finding::{Branch, Finding, FindingKind, ProblemCheck, Soundness};
pub use in_one::mate_in_one;
pub use scout::{Scout, Sighting};
pub use signals::Signals;
pub use solver::{Goal, Solver, Task};
pub use verdict::{MateVerdict, Solution};
