//! What a runner's own code is given to complete.

use std::env;
use std::path::PathBuf;

use super::{Framework, Tests};
use crate::base::text::paths::extension_of;
use crate::base::text::pattern::ascii;
use crate::program::runnable::Program;
use crate::program::source::lexer::{self, Syntax};
use crate::program::source::tree::{File, Tree};

/// How one solution is to be built and run with the tests. A runner's `arrange` may change any of it.
pub(super) struct Plan<'a> {
    pub tests: &'a Tests,
    pub program: &'a Program,
    /// Whether the solution is the one whose run lists the tests.
    pub lists: bool,
    /// This starts as the runner's row.
    pub framework: Framework,
    pub solution: Tree,
    /// The teacher's files, which are laid over the solution's.
    pub given: Tree,
    /// The files among which the runner's `shared` runs. None may come from the solution.
    pub shared_files: Tree,
    /// What a harness is told to look for tests in.
    pub targets: Vec<String>,
    /// If there are any, the first tool is started with these, and neither a shell nor `run` is used.
    pub arguments: Vec<String>,
    /// Whether that tool is a CPython whose runs can be forked from one that has started.
    pub starts_warm: bool,
}

impl Plan<'_> {
    /// The files with one of `extensions` that the group's `tests` names.
    pub fn named_files(&self, extensions: &[&str]) -> Vec<String> {
        let is_taken = |name: &&String| {
            self.given.contains_key(*name) && extensions.contains(&extension_of(name))
        };
        self.tests.roots.iter().filter(is_taken).cloned().collect()
    }

    /// The nearest folder at or above the tests in which the teacher has one of `build_files`.
    pub fn project_folder(&self, build_files: &[&str]) -> Option<String> {
        let test = self.tests.roots.iter().find(|name| self.framework.takes(name))?;
        let mut above = test.rmatch_indices('/').map(|(end, _)| &test[..=end]).chain([""]);
        let has_one = |top: &&str| {
            build_files.iter().any(|it| self.given.contains_key(&format!("{top}{it}")))
        };
        above.find(has_one).map(str::to_owned)
    }

    /// The first of the solution's files whose code the runner's row suspects.
    pub fn suspect(&self) -> Option<String> {
        let pattern = ascii(self.framework.suspect.as_ref()?).ok()?;
        let is_code =
            |name: &str| self.framework.takes(name) || extension_of(name).starts_with('h');
        let is_suspect = |(name, file): &(&String, &File)| {
            is_code(name)
                && !self.given.contains_key(*name)
                && pattern.is_match(&lexer::spaced(file.text(), Syntax::of_file(name)))
        };
        self.solution.iter().find(is_suspect).map(|(name, _)| name.clone())
    }
}

/// The folder that `variable` names, or else `usual` in the user's home.
pub(super) fn tool_home(variable: &str, usual: &str) -> PathBuf {
    let named = env::var_os(variable).filter(|path| !path.is_empty());
    named.map_or_else(|| env::home_dir().unwrap_or_default().join(usual), PathBuf::from)
}
