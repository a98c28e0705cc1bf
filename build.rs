//! Derives the magics, checks them against a ray walk, and writes the tables that `src/attacks` includes.

#[path = "build/geometry.rs"]
mod geometry;
#[path = "build/magics.rs"]
mod magics;
#[path = "build/tables.rs"]
mod tables;

use std::{env, fs, path::PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=build");
    let sliders = magics::Sliders::derive();
    sliders.verify();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")).join("tables.rs");
    fs::write(out, tables::source(&sliders)).expect("OUT_DIR is writable");
}
