//! Linux.

use std::{fs, io};

use super::mapped::{HUGE_PAGE, PlainMap};
use crate::sys::cpu_set::{MAX_CPUS, parse_list, within};

pub struct Map(PlainMap);

impl Map {
    pub fn new(bytes: usize) -> Option<Self> {
        let mut map = PlainMap::new(bytes)?;
        // Only advice: ordinary pages work too.
        let _ = map.0.advise(memmap2::Advice::HugePage);
        // A table that has many huge pages gains nothing from a last one that it only partly fills.
        if bytes > 4 * HUGE_PAGE {
            let tail = map.start().addr() - map.0.as_ptr().addr() + bytes / HUGE_PAGE * HUGE_PAGE;
            let _ = map.0.advise_range(memmap2::Advice::NoHugePage, tail, map.0.len() - tail);
        }
        Some(Self(map))
    }

    pub fn start(&mut self) -> *mut u8 {
        self.0.start()
    }
}

pub fn ask_for_fine_timer() {}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn available_memory() -> Option<usize> {
    let machine = number("/proc/meminfo", "MemAvailable:")?.saturating_mul(1024);
    let container = number("/sys/fs/cgroup/memory.max", "")
        .map(|limit| limit.saturating_sub(number("/sys/fs/cgroup/memory.stat", "anon ").unwrap_or(0)));
    Some(container.map_or(machine, |container| container.min(machine)))
}

pub fn huge_page_memory() -> Option<usize> {
    Some(number("/proc/self/smaps_rollup", "AnonHugePages:")?.saturating_mul(1024))
}

pub fn nodes() -> Vec<Vec<usize>> {
    let allowed = list("/proc/self/status", "Cpus_allowed_list:").unwrap_or_default();
    let online = list("/sys/devices/system/node/online", "").unwrap_or_default();
    let cpus_of = |node| list(&format!("/sys/devices/system/node/node{node}/cpulist"), "");
    within(online.into_iter().filter_map(cpus_of).collect(), &allowed)
}

pub fn bind(cpus: &[usize]) -> io::Result<()> {
    const BITS: usize = libc::c_ulong::BITS as usize;
    let mut mask: [libc::c_ulong; MAX_CPUS / BITS] = [0; _];
    cpus.iter().for_each(|cpu| mask[cpu / BITS] |= 1 << (cpu % BITS));
    // SAFETY: the kernel reads only the given number of bytes, which is the size of `mask`.
    match unsafe { libc::sched_setaffinity(0, size_of_val(&mask), mask.as_ptr().cast()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// What follows `label` on a line of a status file.
fn field(path: &str, label: &str) -> Option<String> {
    fs::read_to_string(path).ok()?.lines().find_map(|line| line.strip_prefix(label)).map(String::from)
}

fn number(path: &str, label: &str) -> Option<usize> {
    field(path, label)?.split_whitespace().next()?.parse().ok()
}

fn list(path: &str, label: &str) -> Option<Vec<usize>> {
    parse_list(&field(path, label)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_thread_is_limited_to_its_cpus() {
        let allowed = || list("/proc/thread-self/status", "Cpus_allowed_list:").unwrap();
        let last = allowed().pop().unwrap();
        let bound = std::thread::spawn(move || bind(&[last]).map(|()| allowed()));
        assert_eq!(bound.join().unwrap().unwrap(), [last]);
        assert!(bind(&[MAX_CPUS - 1]).is_err());
    }
}
