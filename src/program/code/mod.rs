//! Reads source code without running it.

pub mod clean;
pub mod includes;
pub mod java;
pub mod kotlin;
pub mod lexer;
pub mod notebook;
pub mod outline;
pub mod own_main;
pub mod pattern;
