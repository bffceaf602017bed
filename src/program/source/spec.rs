//! What is named as a program, how it is to be built, and what the problem asks of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use super::tree::{Tree, Unusable};
use crate::base::{files, text};
use crate::program::languages::{Language, Languages};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An executable, a source file, or a folder that holds one program.
    Path { path: PathBuf, build: Build },
    /// A command, run as typed with no shell.
    Command(CommandLine),
}

/// Describes a build. By default, the files at the path are built as they are found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Build {
    /// The files, where they are already in memory. The path is then only a name for them.
    pub files: Option<Arc<Tree>>,
    /// What else is known of `files`.
    pub origin: Arc<Origin>,
    /// This overrides the language that would be detected.
    pub language: Option<String>,
    /// Overrides the rule for the entry point: a file's name or stem, a glob, or a Java class.
    pub entry: Option<String>,
    /// Which of the candidates for the entry point to build, if not the first.
    pub candidate: Option<String>,
    /// By language name, with `default` for the rest: a folder whose files are laid over the
    /// program's own before it is built.
    pub overlays: BTreeMap<String, PathBuf>,
    pub assignment: Arc<Assignment>,
    /// These are added to the language's flags.
    pub flags: Vec<String>,
    /// Whether to build with sanitizers, warnings and `LOCAL` defined.
    pub debug: bool,
}

/// What the files in memory do not show of the folder or the upload that they came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// Its folders, each with its final `/`. A Makefile may need one that has no file.
    pub folders: BTreeSet<String>,
    /// By file, a number that is higher for a later upload.
    pub uploads: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CommandLine {
    pub words: Vec<OsString>,
    /// Its relative paths start here. The current folder is the empty path.
    pub folder: PathBuf,
}

/// Whose program it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Submission,
    /// The setter's own, which may include or import files beside it.
    Tool,
}

impl Source {
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::Path { path: path.into(), build: Build::default() }
    }

    /// A command is not built, and so stays as it is.
    fn with(mut self, change: impl FnOnce(&mut Build)) -> Self {
        if let Self::Path { build, .. } = &mut self {
            change(build);
        }
        self
    }

    /// The same build of these files, in place of those at the path.
    pub fn with_files(self, files: Tree, origin: Origin) -> Self {
        self.with(|build| (build.files, build.origin) = (Some(files.into()), origin.into()))
    }

    /// The same build, with `entry` in place of its own where that is given.
    pub fn with_entry(self, entry: Option<String>) -> Self {
        self.with(|build| build.entry = entry.or(build.entry.take()))
    }

    /// The same build, of one of its candidates for the entry point.
    pub fn with_candidate(&self, candidate: Option<&str>) -> Self {
        self.clone().with(|build| build.candidate = candidate.map(str::to_owned))
    }

    /// The same build, with `--flags` and `--debug`.
    pub fn with_flags(self, flags: &[String], debug: bool) -> Self {
        self.with(|build| (build.flags, build.debug) = ([&build.flags, flags].concat(), debug))
    }

    /// The same files, built as a problem asks.
    pub fn with_assignment(self, assignment: Assignment) -> Self {
        self.with(|build| build.assignment = assignment.into())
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

impl Deref for CommandLine {
    type Target = [OsString];

    fn deref(&self) -> &[OsString] {
        &self.words
    }
}

impl FromIterator<OsString> for CommandLine {
    fn from_iter<I: IntoIterator<Item = OsString>>(words: I) -> Self {
        Self { words: words.into_iter().collect(), folder: PathBuf::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assignment {
    /// A file or folder that is laid over each solution, and owns the entry point.
    pub driver: Option<PathBuf>,
    /// A solution must be in one of these languages, unless there are none.
    pub languages: Vec<String>,
    /// Sequences of tokens that the source must not hold.
    pub forbid: Vec<String>,
    /// The problem's own commands, in place of a language's.
    pub build: Vec<String>,
    pub run: Vec<String>,
    /// Whether only unit tests use a solution, so that it is never started.
    pub is_library: bool,
    /// Whether some of them are JUnit tests, for which the problem's own settings compile a solution.
    pub has_junit: bool,
    /// The paths of the reference's files, which show what a solution's are to be called.
    pub names: Vec<String>,
    /// The reference may be in any language, and may use what is forbidden.
    pub is_reference: bool,
}

impl Assignment {
    pub fn has_commands(&self) -> bool {
        !self.build.is_empty() || !self.run.is_empty()
    }

    /// Whether something other than the entry rule says how a solution starts.
    pub fn needs_no_main(&self) -> bool {
        self.driver.is_some() || self.is_library || self.has_commands()
    }

    pub(in crate::program) fn allows(&self, language: &Language, table: &Languages) -> bool {
        self.languages.is_empty()
            || self
                .languages
                .iter()
                .flat_map(|name| table.named(name))
                .any(|it| it.is_like(language))
    }

    /// `what` is the language that the submission is in, or what else it is.
    pub(in crate::program) fn refusal(&self, what: &str, table: &Languages) -> Unusable {
        let allowed = self.languages.iter().flat_map(|name| table.named(name));
        let titles: Vec<_> = allowed.map(|language| language.traits.title.as_str()).collect();
        let wanted = if titles.is_empty() { "source code".to_owned() } else { titles.join(" or ") };
        Unusable(format!("this problem takes only {wanted}, and the submission is {what}"))
    }
}
