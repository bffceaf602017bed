//! The command line, the docs and the source tree as a whole.

#[path = "../support/mod.rs"]
pub mod support;

mod help;
mod layers;
mod readme;
