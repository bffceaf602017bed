//! Writes a problem or a set for another system, or for people to read.

mod adapter;
mod checks;
pub mod cms;
pub mod domjudge;
pub mod gradescope;
pub mod kattis;
mod parts;
mod staging;
pub mod students;

pub use checks::require_planned;
