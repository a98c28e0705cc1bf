//! The solver in the service of the main search: short questions, and a small table that lasts for a game.
//!
//! Its bounds on the mate length only fall, so each move of a proved mate finds a shorter one than the last.

use std::sync::Arc;

use super::node::Node;
use super::prover::{ANY_LENGTH, Answer, Prover};
use super::pv;
use super::shared::Shared;
use super::signals::Signals;
use super::table::Slot;
use crate::board::Board;
use crate::simd::Tier;
use crate::sys::{OutOfMemory, zeroed_slice};
use crate::types::Move;

pub enum Sighting {
    /// No defence lasts longer than `plies`. The line may be shorter.
    Mate {
        plies: u16,
        line: Vec<Move>,
    },
    NoMate,
    Unknown,
}

pub struct Scout {
    shared: Shared,
    slots: Box<[Slot]>,
}

impl Scout {
    /// A question may overrun its budget by this many nodes.
    pub const STEP: u64 = super::dfpn::POLL_NODES;

    pub fn new(tier: Tier, bytes: usize) -> Result<Self, OutOfMemory> {
        let scout = Self {
            shared: Shared::new(tier, 1, Arc::new(Signals::new(None, None, None))),
            slots: zeroed_slice(bytes / size_of::<Slot>())?,
        };
        scout.shared.memory.open(&scout.slots);
        Ok(scout)
    }

    pub fn clear(&mut self) {
        self.shared = Shared::new(self.shared.tier, 1, Arc::new(Signals::new(None, None, None)));
        self.shared.memory.open(&self.slots);
    }

    /// Whether it has proved this mate before, so that asking takes few nodes.
    pub fn knows_mate(&self, board: &Board) -> bool {
        Prover::new(&self.shared, &self.slots, false).is_proven(&Node::in_game(board))
    }

    /// Whether the side to move mates by checks, within any `limit`, and the nodes that this took. Asking again goes on.
    pub fn ask(&self, board: &Board, limit: Option<u16>, budget: u64) -> (Sighting, u64) {
        let (mut prover, root) = (Prover::new(&self.shared, &self.slots, false), Node::in_game(board));
        prover.proof_budget = budget;
        let sighting = match prover.ask(&root, limit.unwrap_or(ANY_LENGTH), budget) {
            Answer::Mate(plies) => {
                pv::extract(&mut prover, &root, plies).map_or(Sighting::Unknown, |line| Sighting::Mate { plies, line })
            }
            Answer::NoMate => Sighting::NoMate,
            Answer::Unknown => Sighting::Unknown,
        };
        (sighting, prover.nodes())
    }
}
