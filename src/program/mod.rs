//! Turns a source file, a folder, an executable or a command into something runnable.
//!
//! A path becomes a `plan` (which files, which language, which entry point), then a `job` (with
//! this machine's `toolchain`), which the `builder` looks up in the `cache` or has `compile`d.

mod builder;
mod cache;
mod clean;
mod command;
mod companions;
mod compile;
mod config;
mod digest;
mod editable;
mod entry;
mod executable;
mod helpers;
mod hints;
mod java;
mod job;
mod language;
pub mod lexer;
mod origins;
mod paths;
mod plan;
mod runnable;
mod survey;
mod table;
mod template;
mod toolchain;
mod tree;
mod wrapper;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{files, text};
pub use builder::Builder;
pub use cache::cache_dir;
pub use config::LanguageConfig;
pub use editable::Editable;
pub use entry::entry_among;
pub use helpers::{drop_helpers, is_test};
pub use origins::code_in;
pub use runnable::{Diagnosis, Program};
pub use survey::Toolchain;
pub use table::Languages;
pub use wrapper::unwrapped;

/// What the user named as a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An executable, a source file, or a folder that holds one program.
    Path {
        path: PathBuf,
        /// Overrides detection.
        language: Option<String>,
        /// Overrides the search for the entry point.
        entry: Option<String>,
        /// By language name, with `default` for the rest: a folder whose files are laid over the
        /// program's own before it is built.
        overlays: BTreeMap<String, PathBuf>,
    },
    /// A command, run as typed with no shell.
    Command(Vec<OsString>),
}

impl Source {
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::Path { path: path.into(), language: None, entry: None, overlays: BTreeMap::new() }
    }

    /// What reports call the program.
    pub fn name(&self) -> String {
        match self {
            Self::Path { path, .. } => files::shown(path),
            Self::Command(words) => {
                let words = words.iter().map(|word| text::shell_word(&word.to_string_lossy()));
                words.collect::<Vec<_>>().join(" ")
            }
        }
    }
}

/// Whose program it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Submission,
    /// The setter's own, which may include or import files beside it.
    Tool,
}

#[derive(Clone, Debug)]
pub enum Built {
    Ready(Program),
    Failed(BuildFailure),
}

/// Why a submission cannot run, through its own fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildFailure {
    pub language: Option<String>,
    /// One line, with any hint.
    pub reason: String,
    /// What the compiler printed.
    pub output: String,
}
