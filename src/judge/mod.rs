//! Runs one program on many cases.

pub mod time_limit;
