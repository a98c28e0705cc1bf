//! Everything that depends on the CPU or the operating system.

pub mod cpu;
mod cpu_set;
#[cfg(not(target_family = "wasm"))]
pub mod file;
#[cfg(not(target_family = "wasm"))]
pub mod folders;
mod hash;
#[cfg(not(target_family = "wasm"))]
pub mod log;
mod memory;
pub mod numa;
#[cfg(not(target_family = "wasm"))]
pub mod signals;
mod system;
pub mod text;

pub use hash::Sha256;
pub use memory::{OutOfMemory, Pages, ensure_available, share_heap_if_addresses_are_limited, zeroed_slice};
pub use system::{ask_for_fine_timer, available_memory, huge_page_memory};
