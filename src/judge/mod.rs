//! Runs one program on many cases.
