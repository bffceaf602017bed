//! A judge that makes test data with known answers, runs any program on it safely, and says
//! what went wrong.
//!
//! The public API is the [`maze`] module and [`main`]. Everything else is reached through the
//! `minos` command.

#[cfg(fuzzing)]
pub mod fuzzing;
pub mod maze;

mod archive;
mod builtin;
mod cli;
mod compare;
mod export;
mod files;
mod gate;
mod generate;
mod grade;
mod interrupt;
mod judge;
mod mistake;
mod mutate;
mod parallel;
mod problem;
mod program;
mod report;
mod result;
mod rng;
mod runner;
mod score;
mod shrink;
mod similarity;
mod stress;
mod text;
mod units;
mod verdict;
mod verify;

/// Runs the `minos` command with this process's arguments.
///
/// Call it first thing in `main`: minos starts its own executable again to launch programs.
pub fn main() -> std::process::ExitCode {
    runner::serve_if_launcher().unwrap_or_else(cli::run)
}
