//! The command line, the docs and the source tree as a whole.

mod help;
mod layers;
mod readme;
