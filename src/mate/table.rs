//! The solver's table, shared by its threads.
//!
//! Entries are placed by board alone, with linear probing, so one scan meets every hand that the board was seen with.
//! A slot keeps its identity for as long as any thread is searching, and all that is proved about it is in one word.
//! So a race can lose a fact, but never makes a false one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::node::{Identity, Key};
use super::path::Path;
use super::standing::{DISPROOF, Loops, NEVER, PROOF, Standing};
use crate::sys::cpu;
use crate::types::Hand;

/// All zero when empty.
pub type Slot = [AtomicU64; 4];

/// The key's low 64 bits, never zero.
pub const KEY: usize = 0;
/// 32 more bits of the key, never zero, and the hand.
const OWNER: usize = 1;
/// The proof and disproof numbers in 24 bits each, and the least ply at which the position was met. Zero if none.
const NUMBERS: usize = 2;
pub const FACTS: usize = 3;

#[derive(Clone, Copy)]
pub struct Facts {
    /// Bounds on the plies to mate.
    at_least: u16,
    at_most: u16,
    /// One more than the last ply that a disproof by repetition returned to, or zero. That disproof has an entry of
    /// its own, named for the path, where this is the first such ply.
    anchor: u16,
    /// Roughly the nodes that it would take to find this again.
    pub work: u16,
}

impl Facts {
    #[inline(always)]
    pub fn unpack(word: u64) -> Self {
        Self {
            at_least: word as u16,
            at_most: !(word >> 16) as u16,
            anchor: (word >> 32) as u16,
            work: (word >> 48) as u16,
        }
    }

    #[inline(always)]
    pub fn pack(self) -> u64 {
        let field = u64::from;
        field(self.at_least) | field(!self.at_most) << 16 | field(self.anchor) << 32 | field(self.work) << 48
    }
}

/// What the table has on a position.
pub struct Probe {
    /// If it is open, the numbers are at least one, and may come from other hands.
    pub standing: Standing,
    pub work: u16,
    /// Whether the position has numbers of its own.
    pub is_known: bool,
    /// Whether its numbers were first found nearer the root, so that they may already count the current position.
    pub is_old: bool,
}

pub struct Table<'a> {
    pub slots: &'a [Slot],
    /// The slots that this thread has filled and not yet reported.
    pub added: usize,
}

#[inline(always)]
fn words(Identity { key, hand }: Identity) -> (u64, u64) {
    (key as u64 | 1, ((key >> 64) as u64 | 1) << 32 | u64::from(hand.bits()))
}

/// Where the scan for a key starts. Scans do not wrap round, so the last slots are nobody's home.
#[inline(always)]
pub fn home(key: u64, slots: usize) -> usize {
    ((u128::from(key) * (slots - slots / 32) as u128) >> 64) as usize
}

impl<'a> Table<'a> {
    #[inline(always)]
    fn scan(&self, key: u64) -> &'a [Slot] {
        &self.slots[home(key, self.slots.len())..]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        if let [first, _, third, ..] = self.scan(key as u64 | 1) {
            cpu::prefetch(first);
            cpu::prefetch(third);
        }
    }

    /// Whether a position that follows `path` is mate within `limit` plies.
    #[inline(always)]
    pub fn probe(&self, id: Identity, limit: u16, path: &Path) -> Probe {
        let ((key, owner), ply) = (words(id), path.len());
        let mut probe = Probe { standing: Standing::open([1, 1]), work: 0, is_known: false, is_old: false };
        let mut anchor = 0;
        for slot in self.scan(key) {
            let found = slot[KEY].load(Relaxed);
            if found == 0 {
                break;
            }
            let holder = slot[OWNER].load(Relaxed);
            if found != key || holder >> 32 != owner >> 32 {
                continue;
            }
            let (hand, facts) = (Hand::from_bits(holder as u32), Facts::unpack(slot[FACTS].load(Relaxed)));
            let (has_no_less, has_no_more) = (id.hand.covers(hand), hand.covers(id.hand));
            if has_no_less && facts.at_most <= limit {
                // A shorter proof may follow.
                if !probe.standing.is_proof() || facts.at_most < probe.standing.plies {
                    (probe.standing, probe.work) = (Standing::proof(hand, facts.at_most), facts.work);
                }
                continue;
            }
            if has_no_more && facts.at_least > limit {
                return Probe { standing: Standing::disproof(hand, facts.at_least), work: facts.work, ..probe };
            }
            if probe.standing.is_proof() {
                continue;
            }
            let word = slot[NUMBERS].load(Relaxed);
            let (theirs, their_ply) = ([word as u32 & 0xFF_FFFF, (word >> 24) as u32 & 0xFF_FFFF], (word >> 48) as u16);
            if holder == owner {
                (probe.work, probe.is_known, anchor) = (facts.work, word != 0, facts.anchor);
            }
            // A mate is no easier to find with less in hand, nor an escape with more.
            for (side, applies) in [(PROOF, has_no_more), (DISPROOF, has_no_less)] {
                if applies && (holder == owner || their_ply <= ply) && theirs[side] > probe.standing.numbers[side] {
                    probe.standing.numbers[side] = theirs[side];
                    probe.is_old |= their_ply < ply;
                }
            }
        }
        if anchor != 0 && !probe.standing.is_proof() {
            let looping = |last| self.probe_loops(id, limit, path, last);
            probe.standing = looping(anchor - 1).or_else(|| looping(ply - 1)).unwrap_or(probe.standing);
        }
        probe
    }

    fn probe_loops(&self, id: Identity, limit: u16, path: &Path, last: u16) -> Option<Standing> {
        let (key, owner) = words(path.below(last, id)?);
        let mut filled = self.scan(key).iter().take_while(|slot| slot[KEY].load(Relaxed) != 0);
        let slot = filled.find(|slot| slot[KEY].load(Relaxed) == key && slot[OWNER].load(Relaxed) == owner)?;
        let facts = Facts::unpack(slot[FACTS].load(Relaxed));
        let loops = Loops { first: facts.anchor, last };
        (facts.at_least > limit).then_some(Standing { loops, ..Standing::disproof(id.hand, facts.at_least) })
    }

    /// Records the standing of a position that follows `path`.
    #[inline(always)]
    pub fn store(&mut self, id: Identity, standing: &Standing, work: u16, path: &Path) {
        let is_general = standing.is_proof() || (standing.is_disproof() && !standing.loops.any());
        let Some(slot) = self.claim(if is_general { Identity { hand: standing.hand, ..id } } else { id }) else {
            return;
        };
        let mut facts = Facts::unpack(slot[FACTS].load(Relaxed));
        facts.work = facts.work.max(work);
        if standing.is_proof() {
            facts.at_most = facts.at_most.min(standing.plies);
        } else if is_general {
            facts.at_least = facts.at_least.max(standing.plies);
        } else if standing.is_disproof() {
            // On another path it must be searched afresh.
            slot[NUMBERS].store(0, Relaxed);
            facts.anchor = standing.loops.last + 1;
            self.store_loops(id, standing, work, path);
        } else {
            let old = slot[NUMBERS].load(Relaxed);
            let ply = if old == 0 { path.len() } else { path.len().min((old >> 48) as u16) };
            let [proof, disproof] = standing.numbers;
            slot[NUMBERS].store(u64::from(proof) | u64::from(disproof) << 24 | u64::from(ply) << 48, Relaxed);
            // Writing the facts back could undo another thread's proof, so that is not risked for a little more work.
            if work.leading_zeros() >= Facts::unpack(slot[FACTS].load(Relaxed)).work.leading_zeros() {
                return;
            }
        }
        slot[FACTS].store(facts.pack(), Relaxed);
    }

    /// The disproof is filed under as much of the path as it needs, so that other paths find it. A position remembers
    /// only one such anchor, so it is also filed under the whole path, where this path will always find it.
    fn store_loops(&mut self, id: Identity, standing: &Standing, work: u16, path: &Path) {
        let facts = Facts { at_least: standing.plies, at_most: NEVER, anchor: standing.loops.first, work };
        for last in [standing.loops.last, path.len() - 1] {
            if let Some(slot) = path.below(last, id).and_then(|id| self.claim(id)) {
                slot[FACTS].store(facts.pack(), Relaxed);
            }
        }
    }

    /// The position's slot, which is new if it had none.
    #[inline(always)]
    fn claim(&mut self, id: Identity) -> Option<&'a Slot> {
        let (key, owner) = words(id);
        for slot in self.scan(key) {
            let found = slot[KEY].load(Relaxed);
            if found == key && slot[OWNER].load(Relaxed) == owner {
                return Some(slot);
            }
            if found == 0 && slot[KEY].compare_exchange(0, key, Relaxed, Relaxed).is_ok() {
                slot[OWNER].store(owner, Relaxed);
                self.added += 1;
                return Some(slot);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::PieceKind;

    fn id(key: Key, golds: u8) -> Identity {
        Identity { key, hand: Hand::EMPTY.with(PieceKind::Gold, golds) }
    }

    fn path(keys: &[Key]) -> Path {
        let mut path = Path::new();
        keys.iter().for_each(|&key| path.push(id(key, 0)));
        path
    }

    #[test]
    fn bounds_carry_over_to_other_hands_in_one_direction_each() {
        let slots: Vec<Slot> = bytemuck::zeroed_vec(64);
        let (mut table, path) = (Table { slots: &slots, added: 0 }, path(&[1]));
        table.store(id(8, 3), &Standing::proof(id(8, 2).hand, 9), 1, &path);
        table.store(id(8, 1), &Standing::disproof(id(8, 2).hand, 7), 1, &path);
        let answer = |key, golds, limit| {
            let standing = table.probe(id(key, golds), limit, &path).standing;
            (standing.is_proof(), standing.is_disproof())
        };
        let (yes, no, open) = ((true, false), (false, true), (false, false));
        assert_eq!([1, 2, 3].map(|golds| answer(8, golds, 9)), [open, yes, yes]);
        assert_eq!([1, 2, 3].map(|golds| answer(8, golds, 7)), [open; 3]);
        assert_eq!([1, 2, 3].map(|golds| answer(8, golds, 5)), [no, no, open]);
        assert_eq!(answer(8 | 1 << 80, 2, 9), open, "64 equal bits are not the same board");
    }

    #[test]
    fn a_disproof_by_repetition_holds_only_below_the_positions_that_it_returns_to() {
        let slots: Vec<Slot> = bytemuck::zeroed_vec(64);
        let mut table = Table { slots: &slots, added: 0 };
        let standing = Standing { loops: Loops { first: 0, last: 1 }, ..Standing::disproof(Hand::EMPTY, NEVER) };
        table.store(id(8, 0), &standing, 1, &path(&[1, 2, 3]));
        let loops = |keys: &[Key]| table.probe(id(8, 0), 99, &path(keys)).standing.loops;
        assert_eq!([loops(&[1, 2, 3]), loops(&[1, 2, 4, 5, 6])], [standing.loops; 2]);
        assert!(!table.probe(id(8, 0), 99, &path(&[1, 4, 3])).standing.is_disproof());
    }
}
