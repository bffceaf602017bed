//! Turns a source file, a folder, an executable or a command into something runnable.

mod config;
mod language;
mod table;
mod template;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use crate::{files, text};
pub use config::LanguageConfig;
pub use table::Languages;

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
