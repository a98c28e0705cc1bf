//! The solver's transposition table, shared by its threads without a lock on any entry.
//!
//! Entries are indexed by board key alone, with linear probing, so one scan meets every hand that the board was seen
//! with, as hand dominance needs. A slot keeps its key for as long as any thread is searching, and its bounds are in
//! one atomic word. So a race can lose a proof, but never makes a false one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::node::{BoardKey, NodeKey};
use super::path::Path;
use super::result::{DN, NO_MATE, PN, Repetitions, SearchResult};
use crate::sys::cpu;
use crate::types::Hand;

/// All zero when empty.
pub type Slot = [AtomicU64; 4];

/// The key's low 64 bits, never zero.
pub const KEY: usize = 0;
/// 32 more bits of the key, never zero, and the hand.
const HAND: usize = 1;
/// Pn and dn in 24 bits each, and the minimum distance from the root, for TCA. Zero if none.
const PN_DN: usize = 2;
/// A packed [`EntryData`].
pub const DATA: usize = 3;

#[derive(Clone, Copy)]
pub struct EntryData {
    /// Bounds on the plies to mate.
    min_plies: u16,
    max_plies: u16,
    /// GHI: one more than the last ply that a disproof by repetition returned to, or zero. That disproof has its own
    /// entry under a path key, in which this field is the first such ply.
    repetition_ply: u16,
    /// Roughly the nodes that it would take to find this again.
    pub work: u16,
}

impl EntryData {
    #[inline(always)]
    pub fn unpack(word: u64) -> Self {
        Self {
            min_plies: word as u16,
            max_plies: !(word >> 16) as u16,
            repetition_ply: (word >> 32) as u16,
            work: (word >> 48) as u16,
        }
    }

    #[inline(always)]
    pub fn pack(self) -> u64 {
        let field = u64::from;
        field(self.min_plies) | field(!self.max_plies) << 16 | field(self.repetition_ply) << 32 | field(self.work) << 48
    }
}

/// What the table has on a position.
pub struct Probe {
    /// If it is unknown, pn and dn are at least one, and may come from other hands.
    pub result: SearchResult,
    pub work: u16,
    /// Whether the position has numbers of its own.
    pub is_visited: bool,
    /// TCA's old child: its numbers were first found nearer the root, so they may already count its parent.
    pub is_old_child: bool,
}

pub struct Table<'a> {
    pub slots: &'a [Slot],
    /// The slots that this thread has filled and not yet reported.
    pub added: usize,
}

#[inline(always)]
fn words(NodeKey { board_key, hand }: NodeKey) -> (u64, u64) {
    (board_key as u64 | 1, ((board_key >> 64) as u64 | 1) << 32 | u64::from(hand.bits()))
}

/// The slot where linear probing starts. Scans do not wrap round, so no key starts in the last slots.
#[inline(always)]
pub fn home_slot(key_word: u64, slots: usize) -> usize {
    ((u128::from(key_word) * (slots - slots / 32) as u128) >> 64) as usize
}

impl<'a> Table<'a> {
    #[inline(always)]
    fn scan(&self, key_word: u64) -> &'a [Slot] {
        &self.slots[home_slot(key_word, self.slots.len())..]
    }

    #[inline(always)]
    pub fn prefetch(&self, board_key: BoardKey) {
        if let [first, _, third, ..] = self.scan(board_key as u64 | 1) {
            cpu::prefetch(first);
            cpu::prefetch(third);
        }
    }

    /// Whether a position that follows `path` is mate within `limit` plies.
    #[inline(always)]
    pub fn probe(&self, key: NodeKey, limit: u16, path: &Path) -> Probe {
        let ((key_word, hand_word), ply) = (words(key), path.len());
        let mut probe =
            Probe { result: SearchResult::unknown([1, 1]), work: 0, is_visited: false, is_old_child: false };
        let mut repetition_ply = 0;
        for slot in self.scan(key_word) {
            let found = slot[KEY].load(Relaxed);
            if found == 0 {
                break;
            }
            let found_hand_word = slot[HAND].load(Relaxed);
            if found != key_word || found_hand_word >> 32 != hand_word >> 32 {
                continue;
            }
            let (hand, data) = (Hand::from_bits(found_hand_word as u32), EntryData::unpack(slot[DATA].load(Relaxed)));
            let (is_superior, is_inferior) = (key.hand.dominates(hand), hand.dominates(key.hand));
            if is_superior && data.max_plies <= limit {
                // A shorter proof may follow.
                if !probe.result.is_proven() || data.max_plies < probe.result.plies {
                    (probe.result, probe.work) = (SearchResult::proven(hand, data.max_plies), data.work);
                }
                continue;
            }
            if is_inferior && data.min_plies > limit {
                return Probe { result: SearchResult::disproven(hand, data.min_plies), work: data.work, ..probe };
            }
            if probe.result.is_proven() {
                continue;
            }
            let word = slot[PN_DN].load(Relaxed);
            let (stored, min_distance) =
                ([word as u32 & 0xFF_FFFF, (word >> 24) as u32 & 0xFF_FFFF], (word >> 48) as u16);
            if found_hand_word == hand_word {
                (probe.work, probe.is_visited, repetition_ply) = (data.work, word != 0, data.repetition_ply);
            }
            // Hand dominance: an inferior hand's dn and a superior hand's pn are lower bounds for this one.
            for (side, applies) in [(PN, is_inferior), (DN, is_superior)] {
                if applies
                    && (found_hand_word == hand_word || min_distance <= ply)
                    && stored[side] > probe.result.pn_dn[side]
                {
                    probe.result.pn_dn[side] = stored[side];
                    probe.is_old_child |= min_distance < ply;
                }
            }
        }
        if repetition_ply != 0 && !probe.result.is_proven() {
            let by_repetition = |last| self.probe_repetition(key, limit, path, last);
            probe.result = by_repetition(repetition_ply - 1)
                .or_else(|| by_repetition(ply.wrapping_sub(1)))
                .unwrap_or(probe.result);
        }
        probe
    }

    fn probe_repetition(&self, key: NodeKey, limit: u16, path: &Path, last: u16) -> Option<SearchResult> {
        let (key_word, hand_word) = words(path.path_dependent_key(last, key)?);
        let mut filled = self.scan(key_word).iter().take_while(|slot| slot[KEY].load(Relaxed) != 0);
        let slot = filled.find(|slot| slot[KEY].load(Relaxed) == key_word && slot[HAND].load(Relaxed) == hand_word)?;
        let data = EntryData::unpack(slot[DATA].load(Relaxed));
        let repetitions = Repetitions { first: data.repetition_ply, last };
        (data.min_plies > limit)
            .then_some(SearchResult { repetitions, ..SearchResult::disproven(key.hand, data.min_plies) })
    }

    /// Stores the result of a position that follows `path`. A final one goes under its proof or disproof hand.
    #[inline(always)]
    pub fn store(&mut self, key: NodeKey, result: &SearchResult, work: u16, path: &Path) {
        let is_path_independent = result.is_proven() || (result.is_disproven() && !result.repetitions.any());
        let Some(slot) =
            self.find_or_insert(if is_path_independent { NodeKey { hand: result.hand, ..key } } else { key })
        else {
            return;
        };
        let mut data = EntryData::unpack(slot[DATA].load(Relaxed));
        data.work = data.work.max(work);
        if result.is_proven() {
            data.max_plies = data.max_plies.min(result.plies);
        } else if is_path_independent {
            data.min_plies = data.min_plies.max(result.plies);
        } else if result.is_disproven() {
            // On another path it must be searched afresh.
            slot[PN_DN].store(0, Relaxed);
            data.repetition_ply = result.repetitions.last + 1;
            self.store_repetition(key, result, work, path);
        } else {
            let old = slot[PN_DN].load(Relaxed);
            let ply = if old == 0 { path.len() } else { path.len().min((old >> 48) as u16) };
            let [pn, dn] = result.pn_dn;
            slot[PN_DN].store(u64::from(pn) | u64::from(dn) << 24 | u64::from(ply) << 48, Relaxed);
            // Writing the word back could undo another thread's proof, so it waits until the work passes a power of
            // two.
            if work.leading_zeros() >= EntryData::unpack(slot[DATA].load(Relaxed)).work.leading_zeros() {
                return;
            }
        }
        slot[DATA].store(data.pack(), Relaxed);
    }

    /// GHI: the disproof is stored under as much of the path as it depends on, so that other paths find it. A position
    /// records only one such ply, so it is also stored under the whole path, where this path will always find it.
    fn store_repetition(&mut self, key: NodeKey, result: &SearchResult, work: u16, path: &Path) {
        let data =
            EntryData { min_plies: result.plies, max_plies: NO_MATE, repetition_ply: result.repetitions.first, work };
        for last in [result.repetitions.last, path.len() - 1] {
            if let Some(slot) = path.path_dependent_key(last, key).and_then(|key| self.find_or_insert(key)) {
                slot[DATA].store(data.pack(), Relaxed);
            }
        }
    }

    /// The position's slot, which is new if it had none.
    #[inline(always)]
    fn find_or_insert(&mut self, key: NodeKey) -> Option<&'a Slot> {
        let (key_word, hand_word) = words(key);
        for slot in self.scan(key_word) {
            let found = slot[KEY].load(Relaxed);
            if found == key_word && slot[HAND].load(Relaxed) == hand_word {
                return Some(slot);
            }
            if found == 0 && slot[KEY].compare_exchange(0, key_word, Relaxed, Relaxed).is_ok() {
                slot[HAND].store(hand_word, Relaxed);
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

    fn key_of(board_key: BoardKey, golds: u8) -> NodeKey {
        NodeKey { board_key, hand: Hand::EMPTY.with(PieceKind::Gold, golds) }
    }

    fn path(keys: &[BoardKey]) -> Path {
        let mut path = Path::new();
        keys.iter().for_each(|&board| path.push(key_of(board, 0)));
        path
    }

    #[test]
    fn bounds_carry_over_to_other_hands_in_one_direction_each() {
        let slots: Vec<Slot> = bytemuck::zeroed_vec(64);
        let (mut table, path) = (Table { slots: &slots, added: 0 }, path(&[1]));
        table.store(key_of(8, 3), &SearchResult::proven(key_of(8, 2).hand, 9), 1, &path);
        table.store(key_of(8, 1), &SearchResult::disproven(key_of(8, 2).hand, 7), 1, &path);
        let outcome = |board, golds, limit| {
            let result = table.probe(key_of(board, golds), limit, &path).result;
            (result.is_proven(), result.is_disproven())
        };
        let (yes, no, unknown) = ((true, false), (false, true), (false, false));
        assert_eq!([1, 2, 3].map(|golds| outcome(8, golds, 9)), [unknown, yes, yes]);
        assert_eq!([1, 2, 3].map(|golds| outcome(8, golds, 7)), [unknown; 3]);
        assert_eq!([1, 2, 3].map(|golds| outcome(8, golds, 5)), [no, no, unknown]);
        assert_eq!(outcome(8 | 1 << 80, 2, 9), unknown, "64 equal bits are not the same board");
    }

    #[test]
    fn a_disproof_by_repetition_holds_only_below_the_positions_that_it_returns_to() {
        let slots: Vec<Slot> = bytemuck::zeroed_vec(64);
        let mut table = Table { slots: &slots, added: 0 };
        let result = SearchResult {
            repetitions: Repetitions { first: 0, last: 1 },
            ..SearchResult::disproven(Hand::EMPTY, NO_MATE)
        };
        table.store(key_of(8, 0), &result, 1, &path(&[1, 2, 3]));
        let repetitions = |keys: &[BoardKey]| table.probe(key_of(8, 0), 99, &path(keys)).result.repetitions;
        assert_eq!([repetitions(&[1, 2, 3]), repetitions(&[1, 2, 4, 5, 6])], [result.repetitions; 2]);
        assert!(!table.probe(key_of(8, 0), 99, &path(&[1, 4, 3])).result.is_disproven());
    }
}
