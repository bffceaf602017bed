//! Grades a class.

pub mod folder;
pub mod intake;
mod likeness;
mod merge;
pub mod roster;
mod saved;

pub use merge::merge;
