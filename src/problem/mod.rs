//! What is to be judged, read from a `judge.toml`, a bare case folder or a Kattis package.

mod model;

pub use model::*;
