//! Writes a problem for another system.

pub mod gradescope;
pub mod kattis;
mod parts;
pub mod students;
