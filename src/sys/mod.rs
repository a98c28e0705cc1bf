//! Everything that depends on the CPU or the operating system.

pub mod cpu;
pub mod file;
mod memory;
pub mod numa;
mod system;

use std::hash::{BuildHasher, RandomState};

pub use memory::{OutOfMemory, Pages};
pub use system::{available_memory, huge_page_memory};

/// A different number each time, from the system's randomness.
pub fn seed() -> u64 {
    RandomState::new().hash_one(())
}
