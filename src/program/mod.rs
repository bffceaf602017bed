//! Turns a source file, a folder, an executable or a command into something runnable.
//!
//! `source` reads the files and finds those that can start a program. `build` arranges them as a
//! project in one of the `languages`, and compiles that with this machine's `toolchain` into a
//! `runnable` program.

mod build;
mod command;
pub mod executable;
mod languages;
mod runnable;
mod source;
mod toolchain;
pub mod unit;

pub use build::builder::Builder;
pub use build::driver::Driver;
pub use build::inspect::{Editable, Place, SourceMap, code_in};
pub use build::samples::Toolchain;
pub use languages::{LanguageConfig, Languages};
pub use runnable::{BuildFailure, Built, Program};
pub use source::lexer;
pub use source::naming::words;
pub use source::notebook::notebook_code;
pub use source::outline::{Candidates, Outline, entry_matcher};
pub use source::reader::decode_source;
pub use source::spec::{Assignment, Build, CommandLine, Origin, Role, Source};
pub use source::tree::{File, Tree, unwrapped, unwrapped_folders};
#[cfg(fuzzing)]
pub use source::{notebook, own_main};
pub use toolchain::{Tool, Tools};
