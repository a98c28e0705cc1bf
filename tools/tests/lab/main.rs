//! `idaten-lab`, driven as a user would, with the scripted engine.

mod common;
mod endings;
mod faults;
mod folders;
mod matches;
mod openings;
mod speed;
mod statistics;
mod tune;
