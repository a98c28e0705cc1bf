//! The transposition table, shared by all threads without locks.
//!
//! Every word is a relaxed atomic. A cluster's keys and its entries are in different words, so a race can pair a key with
//! another position's data. Lockless hashing catches that: a key is stored XORed with a hash of its entry, and a torn
//! pair is a miss. Keys have only 21 bits, so whoever reads a move from here still checks that it is legal.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use super::value::NO_VALUE;
use crate::sys::{OutOfMemory, Pages, cpu};
use crate::types::score::{is_loss, is_win};
use crate::types::{Move, Value};

const CLUSTER_SIZE: usize = 3;
const KEY_BITS: usize = 21;
const KEY_MASK: u64 = (1 << KEY_BITS) - 1;
const GENERATIONS: u8 = 32;

/// The depth of a quiescence search's entry.
pub(super) const DEPTH_QS: i32 = 0;
/// The depth of an entry that holds only an evaluation. An empty entry is shallower still.
pub(super) const DEPTH_UNSEARCHED: i32 = -1;
const DEPTH_OFFSET: i32 = 2;

/// How a value relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    None,
    Upper,
    Lower,
    Exact,
}

impl Bound {
    /// Whether it is a lower bound, as an exact value also is.
    #[inline(always)]
    pub(super) fn is_lower(self) -> bool {
        matches!(self, Self::Lower | Self::Exact)
    }

    #[inline(always)]
    pub(super) fn proves_win(self, value: Value) -> bool {
        is_win(value) && self.is_lower()
    }
}

#[derive(Clone, Copy)]
pub(super) struct TtEntry {
    /// Untrusted bits, zero for no move.
    pub move_bits: u16,
    pub value: Value,
    /// The static evaluation, before correction.
    pub eval: Value,
    pub depth: i32,
    pub bound: Bound,
    /// Whether the position has been on the PV.
    pub is_pv: bool,
}

impl TtEntry {
    pub const MISS: Self =
        Self { move_bits: 0, value: NO_VALUE, eval: NO_VALUE, depth: -DEPTH_OFFSET, bound: Bound::None, is_pv: false };

    #[inline(always)]
    pub fn new(mv: Option<Move>, value: Value, eval: Value, depth: i32, bound: Bound, is_pv: bool) -> Self {
        Self { move_bits: mv.map_or(0, Move::bits), value, eval, depth, bound, is_pv }
    }

    #[inline(always)]
    pub fn is_hit(&self) -> bool {
        self.depth >= DEPTH_UNSEARCHED
    }

    /// Whether its bound shows which side of `target` the true value is on.
    #[inline(always)]
    pub fn is_conclusive_for(&self, target: Value) -> bool {
        self.bound as u8 & (if self.value >= target { Bound::Lower } else { Bound::Upper }) as u8 != 0
    }
}

/// An entry in one word: move, value, evaluation, depth, then two bits of bound, one of `is_pv` and five of generation.
#[derive(Clone, Copy)]
struct Packed(u64);

/// The table counts a mate from its own position, and the search counts it from the root.
#[inline(always)]
fn adjust_mate(value: Value, plies: Value) -> Value {
    value + plies * (Value::from(is_win(value) & (value != NO_VALUE)) - Value::from(is_loss(value)))
}

impl Packed {
    #[inline(always)]
    fn new(entry: TtEntry, ply: usize, generation: u8) -> Self {
        let field = |value: Value| u64::from(value as u16);
        let flags = entry.bound as u8 | u8::from(entry.is_pv) << 2 | generation << 3;
        let values = field(adjust_mate(entry.value, ply as Value)) << 16 | field(entry.eval) << 32;
        let depth = (entry.depth + DEPTH_OFFSET) as u8;
        Self(u64::from(entry.move_bits) | values | u64::from(depth) << 48 | u64::from(flags) << 56)
    }

    #[inline(always)]
    fn unpack(self, ply: usize) -> TtEntry {
        TtEntry {
            move_bits: self.0 as u16,
            value: adjust_mate(self.value(), -(ply as Value)),
            eval: Value::from((self.0 >> 32) as i16),
            depth: self.depth(),
            bound: match self.0 >> 56 & 3 {
                0 => Bound::None,
                1 => Bound::Upper,
                2 => Bound::Lower,
                _ => Bound::Exact,
            },
            is_pv: self.0 >> 58 & 1 == 1,
        }
    }

    #[inline(always)]
    fn value(self) -> Value {
        Value::from((self.0 >> 16) as i16)
    }

    #[inline(always)]
    fn depth(self) -> i32 {
        i32::from((self.0 >> 48) as u8) - DEPTH_OFFSET
    }

    /// What its key is XORed with. It is zero for an empty entry.
    #[inline(always)]
    fn checksum(self) -> u64 {
        self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - KEY_BITS)
    }

    /// How many searches ago it was written.
    #[inline(always)]
    fn relative_age(self, generation: u8) -> i32 {
        i32::from(generation.wrapping_sub((self.0 >> 59) as u8) % GENERATIONS)
    }
}

/// A word with the low bits of each entry's key, then the entries. The high bits choose the cluster.
type Cluster = [AtomicU64; 1 + CLUSTER_SIZE];

const _: () = assert!(size_of::<Cluster>() == 32 && CLUSTER_SIZE * KEY_BITS <= 64);

/// A cluster as it was read once, so that the entry whose checksum is tested is the one that is used.
struct Snapshot {
    keys: u64,
    entries: [Packed; CLUSTER_SIZE],
}

impl Snapshot {
    #[inline(always)]
    fn of([keys, a, b, c]: &Cluster) -> Self {
        let entries = [Packed(a.load(Relaxed)), Packed(b.load(Relaxed)), Packed(c.load(Relaxed))];
        Self { keys: keys.load(Relaxed), entries }
    }

    /// The slot that holds `key`, or `CLUSTER_SIZE` if none does.
    #[inline(always)]
    fn slot_of(&self, key: u64) -> usize {
        let holds =
            |slot: usize| (self.keys >> (slot * KEY_BITS) ^ self.entries[slot].checksum() ^ key) & KEY_MASK == 0;
        let found = u32::from(holds(0)) | u32::from(holds(1)) << 1 | u32::from(holds(2)) << 2;
        (found | 1 << CLUSTER_SIZE).trailing_zeros() as usize
    }

    /// Replaces an entry of the cluster that it was taken from.
    #[inline(always)]
    fn write(&self, cluster: &Cluster, slot: usize, key: u64, new: Packed) {
        let (shift, locked_key) = (slot * KEY_BITS, (key ^ new.checksum()) & KEY_MASK);
        cluster[0].store(self.keys & !(KEY_MASK << shift) | locked_key << shift, Relaxed);
        cluster[1 + slot].store(new.0, Relaxed);
    }
}

/// A shallower search that misses a known win has learned nothing, and a later move may need that win.
#[inline(always)]
fn forgets_win(known: TtEntry, new: TtEntry) -> bool {
    let is_quicker = new.bound.proves_win(new.value) && new.value > known.value;
    known.bound.proves_win(known.value) && new.depth < known.depth && !is_quicker
}

pub struct TranspositionTable {
    clusters: Pages<Cluster>,
    generation: AtomicU8,
}

impl TranspositionTable {
    /// An empty table of at least 1 MiB. Its pages are mapped by the first [`clear_part`](Self::clear_part) or use.
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        let clusters = Pages::zeroed(mebibytes.max(1).saturating_mul((1 << 20) / size_of::<Cluster>()))?;
        Ok(Self { clusters, generation: AtomicU8::new(0) })
    }

    pub fn mebibytes(&self) -> usize {
        size_of_val(&*self.clusters) >> 20
    }

    /// The table's memory, for the mate solver to borrow between searches. It must zero whatever it writes.
    pub fn memory(&self) -> &[[AtomicU64; 4]] {
        &self.clusters
    }

    /// Empties one of `parts` equal parts, so that threads can share the work.
    pub fn clear_part(&self, part: usize, parts: usize) {
        self.generation.store(0, Relaxed);
        for cluster in self.clusters.chunks(self.clusters.len().div_ceil(parts)).nth(part).unwrap_or_default() {
            cluster.iter().for_each(|word| word.store(0, Relaxed));
        }
    }

    /// Starts a new generation, so that older entries are replaced first.
    pub fn new_search(&self) {
        self.generation.store((self.generation.load(Relaxed) + 1) % GENERATIONS, Relaxed);
    }

    /// The thousandths of the table that the current search has written, from a sample.
    pub fn hashfull(&self) -> u32 {
        let generation = self.generation.load(Relaxed);
        let sample = self.clusters[..1000].iter().flat_map(|[_, entries @ ..]| entries);
        let current =
            sample.map(|entry| Packed(entry.load(Relaxed))).filter(|e| e.0 != 0 && e.relative_age(generation) == 0);
        (current.count() / CLUSTER_SIZE) as u32
    }

    /// The untrusted bits of the move stored for `key`.
    pub fn move_bits(&self, key: u64) -> u16 {
        self.view().probe(key, 0).move_bits
    }

    pub(super) fn view(&self) -> TtView<'_> {
        TtView { clusters: &self.clusters, generation: self.generation.load(Relaxed) }
    }
}

/// The table as one search uses it, with nothing behind a second pointer.
#[derive(Clone, Copy)]
pub(super) struct TtView<'a> {
    clusters: &'a [Cluster],
    generation: u8,
}

impl TtView<'_> {
    #[inline(always)]
    fn cluster(&self, key: u64) -> &Cluster {
        &self.clusters[((u128::from(key) * self.clusters.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        cpu::prefetch(self.cluster(key));
    }

    #[inline(always)]
    pub fn probe(&self, key: u64, ply: usize) -> TtEntry {
        let cluster = Snapshot::of(self.cluster(key));
        match cluster.entries.get(cluster.slot_of(key)) {
            None | Some(Packed(0)) => TtEntry::MISS,
            Some(entry) => entry.unpack(ply),
        }
    }

    #[inline(always)]
    pub fn store(&self, key: u64, ply: usize, mut entry: TtEntry) {
        let cluster = self.cluster(key);
        let snapshot = Snapshot::of(cluster);
        let mut slot = snapshot.slot_of(key);
        if let Some(&old) = snapshot.entries.get(slot) {
            if is_win(old.value()) && forgets_win(old.unpack(ply), entry) {
                return;
            }
            // A fail low has no move, so the old one is kept.
            if entry.move_bits == 0 {
                entry.move_bits = old.0 as u16;
            }
            // Depth-preferred: a much shallower bound from the same search updates only the move.
            let is_much_shallower = entry.depth + 2 * i32::from(entry.is_pv) + 4 <= old.depth();
            if is_much_shallower && entry.bound != Bound::Exact && old.relative_age(self.generation) == 0 {
                return snapshot.write(cluster, slot, key, Packed(old.0 & !0xFFFF | u64::from(entry.move_bits)));
            }
        } else {
            // Replacement by depth and age. The slot rides in the low bits, so that the least is found without a branch.
            let priority = |slot: usize| {
                let old = snapshot.entries[slot];
                4 * (old.depth() - 8 * old.relative_age(self.generation)) + slot as i32
            };
            slot = (priority(0).min(priority(1)).min(priority(2)) & 3) as usize;
        }
        snapshot.write(cluster, slot, key, Packed::new(entry, ply, self.generation));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::score::{MATE, mate_in, mated_in};

    fn entry(mv: Option<Move>, value: Value, depth: i32) -> TtEntry {
        TtEntry::new(mv, value, -7, depth, Bound::Lower, true)
    }

    #[test]
    fn mates_are_counted_from_the_position_that_probes() {
        let table = TranspositionTable::new(1).unwrap();
        for (stored, read) in [(mate_in(9), mate_in(6)), (mated_in(8), mated_in(5)), (-300, -300), (NO_VALUE, NO_VALUE)]
        {
            table.view().store(77, 5, entry(None, stored, 3));
            let found = table.view().probe(77, 2);
            assert_eq!((found.value, found.eval, found.depth, found.bound), (read, -7, 3, Bound::Lower));
        }
        assert!(!table.view().probe(78, 2).is_hit());
    }

    #[test]
    fn a_shallow_search_changes_only_the_move_and_not_that_of_a_win() {
        let (table, [deep, shallow]) =
            (TranspositionTable::new(1).unwrap(), ["7g7f", "2g2f"].map(|mv| mv.parse().ok()));
        for (key, value, kept) in [(1, 500, shallow), (2, mate_in(9), deep)] {
            table.view().store(key, 0, entry(deep, value, 20));
            table.view().store(key, 0, entry(shallow, 100, 2));
            assert_eq!((Move::from_bits(table.move_bits(key)), table.view().probe(key, 0).value), (kept, value));
        }
        table.new_search();
        table.view().store(2, 0, entry(None, 100, DEPTH_QS));
        assert_eq!(table.view().probe(2, 0).value, mate_in(9));
    }

    #[test]
    fn racing_stores_never_give_one_position_the_mate_of_another() {
        // More keys than a cluster holds, all in the first one. The odd ones are mates.
        let (table, value_of) =
            (TranspositionTable::new(1).unwrap(), |key: u64| [0, MATE - 40][key as usize % 2] + key as Value);
        let hammer = |first_key: u64| {
            let (view, mut hits) = (table.view(), 0);
            for round in 0..500_000 {
                let key = first_key + round % 4;
                view.store(key, 0, TtEntry::new(None, value_of(key), 0, 5, Bound::Exact, false));
                let probed = 1 + round / 4 % 8;
                let found = view.probe(probed, 0);
                if found.is_hit() {
                    assert_eq!(found.value, value_of(probed));
                    hits += 1;
                }
            }
            assert!(hits > 0);
        };
        std::thread::scope(|scope| [1, 5].map(|first_key| drop(scope.spawn(move || hammer(first_key)))));
    }

    #[test]
    fn the_shallowest_entry_is_replaced_and_a_fail_low_keeps_the_move() {
        let (table, mv) = (TranspositionTable::new(1).unwrap(), "7g7f".parse().ok());
        let view = table.view();
        for (key, depth) in [(1, 9), (2, 2), (3, 5), (4, 1)] {
            view.store(key, 0, entry(mv, 0, depth));
        }
        assert_eq!([1, 2, 3, 4].map(|key| view.probe(key, 0).is_hit()), [true, false, true, true]);
        view.store(3, 0, entry(None, 10, 6));
        assert_eq!((Move::from_bits(table.move_bits(3)), view.probe(3, 0).value), (mv, 10));
        (0..3).for_each(|part| table.clear_part(part, 3));
        assert!(!view.probe(3, 0).is_hit());
    }
}
