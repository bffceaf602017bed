//! A program's files, on disk and in memory.

pub mod companions;
pub mod executable;
pub mod paths;
pub mod reach;
pub mod reader;
pub mod tree;
