//! A declared input format, and the validator, generator and shrinker that follow from it.

pub mod cpp;
mod declared;
mod dice;
mod expr;
pub mod generate;
mod graph;
mod grid;
mod lists;
mod model;
mod outlook;
mod parse;
mod properties;
mod read;
mod repair;
mod shrink;
mod tree;

pub use declared::Declared;
pub use model::Format;
pub use read::{Reached, validate};
pub use shrink::shrink;

#[cfg(test)]
mod tests;
