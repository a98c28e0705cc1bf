//! Derives the magics, checks them against a ray walk, and writes the tables that `src/attacks` includes.
//! It also chooses the network to embed.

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
    println!("cargo::rerun-if-env-changed=IDATEN_EMBED");
    let network = env::var("IDATEN_EMBED").ok().filter(|path| !path.is_empty());
    let network = std::path::absolute(network.as_deref().unwrap_or("network/network.idn")).expect("there is a path");
    println!("cargo::rustc-env=IDATEN_NETWORK={}", network.display());

    let sliders = magics::Sliders::derive();
    sliders.verify();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")).join("tables.rs");
    fs::write(out, tables::source(&sliders)).expect("OUT_DIR is writable");
}
