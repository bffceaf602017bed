//! Grades a class.

pub mod intake;
pub mod roster;
