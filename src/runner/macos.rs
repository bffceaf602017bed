//! macOS: limits with no sandbox. `linux/mod.rs` offers the same names.
