//! Everything that depends on the CPU or the operating system.

pub mod cpu;
mod memory;
pub mod numa;

pub use memory::{OutOfMemory, Pages};
