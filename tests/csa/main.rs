//! `idaten csa` against a scripted server on loopback.

mod clocks;
mod games;
mod server;
mod sessions;
