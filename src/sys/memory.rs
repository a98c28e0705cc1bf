//! Large zeroed allocations, on huge pages where the system gives them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// The system cannot give this much memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot allocate {} MiB: not enough free memory", .bytes.div_ceil(1 << 20))]
pub struct OutOfMemory {
    bytes: usize,
}

/// A zeroed slice with pages of its own. Each page is placed on the memory node of the thread that first writes it.
pub struct Pages<T> {
    /// Keeps the memory that `start` points into.
    _map: MmapMut,
    start: *mut T,
    len: usize,
    items: PhantomData<T>,
}

// SAFETY: the items are owned exactly as a `Box<[T]>` owns them.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    pub fn zeroed(len: usize) -> Result<Self, OutOfMemory> {
        const { assert!(align_of::<T>() <= HUGE_PAGE && !std::mem::needs_drop::<T>()) };
        let bytes = len.saturating_mul(size_of::<T>());
        let refusal = OutOfMemory { bytes };
        // Linux grants more than it has, and kills the process when the pages are used.
        if available_memory().is_some_and(|available| bytes > available) {
            return Err(refusal);
        }
        let with_slack = bytes.checked_next_multiple_of(HUGE_PAGE).and_then(|whole| whole.checked_add(HUGE_PAGE));
        let mut map = MmapMut::map_anon(with_slack.ok_or(refusal)?).map_err(|_| refusal)?;
        #[cfg(target_os = "linux")]
        // Only advice: ordinary pages work too.
        let _ = map.advise(memmap2::Advice::HugePage);
        let skipped = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let start = map[skipped..].as_mut_ptr().cast();
        Ok(Self { _map: map, start, len, items: PhantomData })
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `start` is aligned, the map holds `len` items from there, and they began as valid zeros.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

/// The bytes that can still be used, where the system would not refuse more by itself.
pub fn available_memory() -> Option<usize> {
    let machine = number("/proc/meminfo", "MemAvailable:")?.saturating_mul(1024);
    let container = number("/sys/fs/cgroup/memory.max", "")
        .map(|limit| limit.saturating_sub(number("/sys/fs/cgroup/memory.stat", "anon ").unwrap_or(0)));
    Some(container.map_or(machine, |container| container.min(machine)))
}

/// The bytes of this process that are on huge pages, where the system tells.
pub fn huge_page_memory() -> Option<usize> {
    Some(number("/proc/self/smaps_rollup", "AnonHugePages:")?.saturating_mul(1024))
}

/// The number after `label` in one of Linux's status files.
fn number(path: &str, label: &str) -> Option<usize> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let text = std::fs::read_to_string(path).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_zeroed_and_aligned() {
        let pages = Pages::<u64>::zeroed(1000).unwrap();
        assert_eq!((pages.len(), pages.iter().sum::<u64>(), pages.as_ptr().addr() % HUGE_PAGE), (1000, 0, 0));
    }

    #[test]
    fn an_absurd_size_is_an_error() {
        assert!(Pages::<u64>::zeroed(usize::MAX).is_err());
        assert!(Pages::<u64>::zeroed(usize::MAX / 16).is_err());
    }
}
