//! Decides how a program is to be built, without running anything.

pub mod entry;
pub mod origins;
pub mod planner;
pub mod pypy;
pub mod recipe;
pub mod scripts;
pub mod start;
