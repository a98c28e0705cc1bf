//! Large zeroed allocations, on huge pages where the system gives them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use super::system::{Map, available_memory};

/// The system cannot give this much memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot allocate {} MiB: not enough free memory", .bytes.div_ceil(1 << 20))]
pub struct OutOfMemory {
    bytes: usize,
}

/// Guards against overcommit: Linux grants more memory than it has, and kills the process when the pages are used.
pub fn ensure_available(bytes: usize) -> Result<(), OutOfMemory> {
    if available_memory().is_some_and(|available| bytes > available) { Err(OutOfMemory { bytes }) } else { Ok(()) }
}

/// glibc reserves 64 MiB of addresses for each thread that allocates. Under `ulimit -v`, that could take the room that
/// a search needs to start its thread, so there all threads share one arena.
pub fn share_heap_if_addresses_are_limited() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `getrlimit` writes only to `limit`, and `mallopt` takes no pointer.
    unsafe {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        if libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// A zeroed slice on the heap, for a table too small and seldom used to be worth the huge page that [`Pages`] would take.
pub fn zeroed_slice<T: Zeroable>(len: usize) -> Result<Box<[T]>, OutOfMemory> {
    let bytes = len.saturating_mul(size_of::<T>());
    ensure_available(bytes)?;
    bytemuck::try_zeroed_slice_box(len).map_err(|()| OutOfMemory { bytes })
}

/// A zeroed slice with pages of its own. Each page is placed on the memory node of the thread that first writes it.
pub struct Pages<T> {
    /// Keeps the memory that `start` points into.
    _map: Map,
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
        const { assert!(align_of::<T>() <= 64 && !std::mem::needs_drop::<T>()) };
        let bytes = len.saturating_mul(size_of::<T>());
        ensure_available(bytes)?;
        let mut map = Map::new(bytes).ok_or(OutOfMemory { bytes })?;
        let start = map.start().cast();
        Ok(Self { _map: map, start, len, items: PhantomData })
    }
}

impl<T: Pod> Pages<T> {
    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        let mut copy = Self::zeroed(self.len)?;
        copy.copy_from_slice(self);
        Ok(copy)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_zeroed_and_aligned() {
        let pages = Pages::<u64>::zeroed(1000).unwrap();
        assert_eq!((pages.len(), pages.iter().sum::<u64>(), pages.as_ptr().addr() % (2 << 20)), (1000, 0, 0));
    }

    #[test]
    fn an_absurd_size_is_an_error() {
        assert!(Pages::<u64>::zeroed(usize::MAX).is_err());
        assert!(Pages::<u64>::zeroed(usize::MAX / 16).is_err());
        assert!(zeroed_slice::<u64>(usize::MAX / 16).is_err());
    }
}
