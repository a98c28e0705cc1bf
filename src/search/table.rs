//! The transposition table, shared by all threads without locks.
//!
//! Every word is a relaxed atomic. A race can pair one position's key with another's data, which is no worse than a
//! hash collision, so whoever reads a move from here checks that it is legal.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::sys::{OutOfMemory, Pages, cpu};
use crate::types::score::{INFINITE, is_loss, is_win};
use crate::types::{Move, Value};

const WAYS: usize = 3;
const KEY_BITS: usize = 21;
const KEY_MASK: u64 = (1 << KEY_BITS) - 1;
const AGES: u8 = 32;

/// Stands for a value or an evaluation that is not known.
pub(super) const UNKNOWN: Value = INFINITE + 1;
/// The depth of a quiescence search's entry.
pub(super) const QUIESCENT: i32 = 0;
/// The depth of an entry that holds only an evaluation. An empty entry is shallower still.
pub(super) const UNSEARCHED: i32 = -1;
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
    /// Whether a value with this bound shows which side of `target` the true value is on.
    #[inline(always)]
    pub(super) fn settles(self, value: Value, target: Value) -> bool {
        self as u8 & (if value >= target { Self::Lower } else { Self::Upper }) as u8 != 0
    }

    /// Whether the true value is no less.
    #[inline(always)]
    pub(super) fn is_floor(self) -> bool {
        matches!(self, Self::Lower | Self::Exact)
    }

    #[inline(always)]
    pub(super) fn proves_win(self, value: Value) -> bool {
        is_win(value) && self.is_floor()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Untrusted bits, zero for no move.
    pub move_bits: u16,
    pub value: Value,
    pub eval: Value,
    pub depth: i32,
    pub bound: Bound,
    /// Whether the position has been on a principal variation.
    pub was_pv: bool,
}

impl Entry {
    pub const MISS: Self =
        Self { move_bits: 0, value: UNKNOWN, eval: UNKNOWN, depth: -DEPTH_OFFSET, bound: Bound::None, was_pv: false };

    #[inline(always)]
    pub fn new(mv: Option<Move>, value: Value, eval: Value, depth: i32, bound: Bound, was_pv: bool) -> Self {
        Self { move_bits: mv.map_or(0, Move::bits), value, eval, depth, bound, was_pv }
    }

    #[inline(always)]
    pub fn is_hit(&self) -> bool {
        self.depth >= UNSEARCHED
    }
}

/// An entry in one word: move, value, evaluation, depth, then two bits of bound, one of `was_pv` and five of age.
/// Mates are counted from the entry's own position.
#[derive(Clone, Copy)]
struct Packed(u64);

#[inline(always)]
fn shift_mate(value: Value, plies: Value) -> Value {
    value + plies * (Value::from(is_win(value) & (value != UNKNOWN)) - Value::from(is_loss(value)))
}

impl Packed {
    #[inline(always)]
    fn new(entry: Entry, ply: usize, age: u8) -> Self {
        let field = |value: Value| u64::from(value as u16);
        let flags = entry.bound as u8 | u8::from(entry.was_pv) << 2 | age << 3;
        let values = field(shift_mate(entry.value, ply as Value)) << 16 | field(entry.eval) << 32;
        let depth = (entry.depth + DEPTH_OFFSET) as u8;
        Self(u64::from(entry.move_bits) | values | u64::from(depth) << 48 | u64::from(flags) << 56)
    }

    #[inline(always)]
    fn unpack(self, ply: usize) -> Entry {
        Entry {
            move_bits: self.0 as u16,
            value: shift_mate(self.value(), -(ply as Value)),
            eval: Value::from((self.0 >> 32) as i16),
            depth: self.depth(),
            bound: match self.0 >> 56 & 3 {
                0 => Bound::None,
                1 => Bound::Upper,
                2 => Bound::Lower,
                _ => Bound::Exact,
            },
            was_pv: self.0 >> 58 & 1 == 1,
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

    /// How many searches ago it was written.
    #[inline(always)]
    fn staleness(self, age: u8) -> i32 {
        i32::from(age.wrapping_sub((self.0 >> 59) as u8) % AGES)
    }
}

/// A word with the low bits of each entry's key, then the entries. The high bits choose the cluster.
type Cluster = [AtomicU64; 1 + WAYS];

const _: () = assert!(size_of::<Cluster>() == 32 && WAYS * KEY_BITS <= 64);

/// The way that holds `key`, or `WAYS` if none does.
#[inline(always)]
fn way_of(keys: u64, key: u64) -> usize {
    let holds = |way: usize| (keys >> (way * KEY_BITS) ^ key) & KEY_MASK == 0;
    (u32::from(holds(0)) | u32::from(holds(1)) << 1 | u32::from(holds(2)) << 2 | 1 << WAYS).trailing_zeros() as usize
}

/// A shallower search that misses a known win has learned nothing, and a later move may need that win.
#[inline(always)]
fn forgets_win(known: Entry, new: Entry) -> bool {
    let is_quicker = new.bound.proves_win(new.value) && new.value > known.value;
    known.bound.proves_win(known.value) && new.depth < known.depth && !is_quicker
}

pub struct Table {
    clusters: Pages<Cluster>,
    age: AtomicU8,
}

impl Table {
    /// An empty table of at least 1 MiB. Its pages are mapped by the first [`clear_part`](Self::clear_part) or use.
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        let clusters = Pages::zeroed(mebibytes.max(1).saturating_mul((1 << 20) / size_of::<Cluster>()))?;
        Ok(Self { clusters, age: AtomicU8::new(0) })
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
        self.age.store(0, Relaxed);
        for cluster in self.clusters.chunks(self.clusters.len().div_ceil(parts)).nth(part).unwrap_or_default() {
            cluster.iter().for_each(|word| word.store(0, Relaxed));
        }
    }

    /// Marks what is there as older than what the next search will write.
    pub fn age(&self) {
        self.age.store((self.age.load(Relaxed) + 1) % AGES, Relaxed);
    }

    /// The thousandths of the table that the current search has written, from a sample.
    pub fn fullness(&self) -> u32 {
        let age = self.age.load(Relaxed);
        let sample = self.clusters[..1000].iter().flat_map(|[_, entries @ ..]| entries);
        let current = sample.map(|entry| Packed(entry.load(Relaxed))).filter(|e| e.0 != 0 && e.staleness(age) == 0);
        (current.count() / WAYS) as u32
    }

    /// The untrusted bits of the move stored for `key`.
    pub fn move_bits(&self, key: u64) -> u16 {
        self.view().probe(key, 0).move_bits
    }

    pub(super) fn view(&self) -> TableView<'_> {
        TableView { clusters: &self.clusters, age: self.age.load(Relaxed) }
    }
}

/// The table as one search uses it, with nothing behind a second pointer.
#[derive(Clone, Copy)]
pub(super) struct TableView<'a> {
    clusters: &'a [Cluster],
    age: u8,
}

impl TableView<'_> {
    #[inline(always)]
    fn cluster(&self, key: u64) -> &Cluster {
        &self.clusters[((u128::from(key) * self.clusters.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        cpu::prefetch(self.cluster(key));
    }

    #[inline(always)]
    pub fn probe(&self, key: u64, ply: usize) -> Entry {
        let [all_keys, entries @ ..] = self.cluster(key);
        match entries.get(way_of(all_keys.load(Relaxed), key)).map(|entry| entry.load(Relaxed)) {
            None | Some(0) => Entry::MISS,
            Some(word) => Packed(word).unpack(ply),
        }
    }

    #[inline(always)]
    pub fn store(&self, key: u64, ply: usize, mut entry: Entry) {
        let [all_keys, entries @ ..] = self.cluster(key);
        let keys = all_keys.load(Relaxed);
        let old = |way: usize| Packed(entries[way].load(Relaxed));
        let mut way = way_of(keys, key);
        if way < WAYS {
            let old = old(way);
            if is_win(old.value()) && forgets_win(old.unpack(ply), entry) {
                return;
            }
            // A fail low has no move, and the last one that worked is still the best guess.
            if entry.move_bits == 0 {
                entry.move_bits = old.0 as u16;
            }
            let is_much_shallower = entry.depth + 2 * i32::from(entry.was_pv) + 4 <= old.depth();
            if is_much_shallower && entry.bound != Bound::Exact && old.staleness(self.age) == 0 {
                return entries[way].store(old.0 & !0xFFFF | u64::from(entry.move_bits), Relaxed);
            }
        } else {
            // The way rides in the low bits, so that the least worth is found without a branch.
            let worth = |way: usize| 4 * (old(way).depth() - 8 * old(way).staleness(self.age)) + way as i32;
            way = (worth(0).min(worth(1)).min(worth(2)) & 3) as usize;
            let shift = way * KEY_BITS;
            all_keys.store(keys & !(KEY_MASK << shift) | (key & KEY_MASK) << shift, Relaxed);
        }
        entries[way].store(Packed::new(entry, ply, self.age).0, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::score::{mate_in, mated_in};

    fn entry(mv: Option<Move>, value: Value, depth: i32) -> Entry {
        Entry::new(mv, value, -7, depth, Bound::Lower, true)
    }

    #[test]
    fn mates_are_counted_from_the_position_that_probes() {
        let table = Table::new(1).unwrap();
        for (stored, read) in [(mate_in(9), mate_in(6)), (mated_in(8), mated_in(5)), (-300, -300), (UNKNOWN, UNKNOWN)] {
            table.view().store(77, 5, entry(None, stored, 3));
            let found = table.view().probe(77, 2);
            assert_eq!((found.value, found.eval, found.depth, found.bound), (read, -7, 3, Bound::Lower));
        }
        assert!(!table.view().probe(78, 2).is_hit());
    }

    #[test]
    fn a_shallow_search_changes_only_the_move_and_not_that_of_a_win() {
        let (table, [deep, shallow]) = (Table::new(1).unwrap(), ["7g7f", "2g2f"].map(|mv| mv.parse().ok()));
        for (key, value, kept) in [(1, 500, shallow), (2, mate_in(9), deep)] {
            table.view().store(key, 0, entry(deep, value, 20));
            table.view().store(key, 0, entry(shallow, 100, 2));
            assert_eq!((Move::from_bits(table.move_bits(key)), table.view().probe(key, 0).value), (kept, value));
        }
        table.age();
        table.view().store(2, 0, entry(None, 100, QUIESCENT));
        assert_eq!(table.view().probe(2, 0).value, mate_in(9));
    }

    #[test]
    fn the_shallowest_entry_is_replaced_and_a_fail_low_keeps_the_move() {
        let (table, mv) = (Table::new(1).unwrap(), "7g7f".parse().ok());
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
