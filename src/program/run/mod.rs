//! A program that is ready to run, and what its failures mean.

pub mod command;
pub mod hints;
pub mod listing;
pub mod runnable;
