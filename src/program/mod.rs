//! Turns a source file, a folder, an executable or a command into something runnable.
//!
//! A `source` is read into a `tree` of files. The `plan` picks its `entry` point and language, and
//! gives a `recipe`. That and this machine's `toolchain` make a `job`, which the `builder` looks up
//! in the `cache` or has `compile`d.

mod assignment;
mod blame;
mod builder;
pub mod cache;
mod checked;
mod clean;
mod command;
mod companions;
mod compile;
mod config;
mod driven;
mod driver;
mod editable;
mod entry;
mod executable;
mod failure;
mod fitted;
mod flags;
mod forbid;
mod hints;
mod includes;
mod java;
mod job;
mod kotlin;
mod language;
pub mod lexer;
mod listing;
mod naming;
mod notebook;
mod origins;
mod outline;
mod own_main;
mod paths;
mod pattern;
mod plan;
mod products;
mod pypy;
mod reach;
mod reader;
mod recipe;
mod refusal;
mod runnable;
mod scripts;
mod source;
mod start;
mod survey;
mod table;
mod template;
mod toolchain;
mod tree;
pub mod unit;

pub use assignment::Assignment;
pub use builder::Builder;
pub use cache::cache_dir;
pub use config::LanguageConfig;
pub use editable::Editable;
pub use entry::matcher as entry_matcher;
pub use failure::BuildFailure;
pub use fitted::Driver;
pub use listing::{Listing, Place};
pub use notebook::notebook_code;
pub use origins::code_in;
pub use outline::Outline;
pub use runnable::{Built, Program};
pub use source::{Build, CommandLine, Role, Source};
pub use survey::Toolchain;
pub use table::Languages;
pub use tree::{File, Tree, unwrapped};
