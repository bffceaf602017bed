//! The table of runners, and the steps of GitHub Classroom's `autograding.json`, as its action
//! `education/autograding` runs them. A runner's type is called `Framework`, since `Runner` is what
//! runs a process.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::base::text::paths::extension_of;
use crate::base::text::pattern::ascii;

/// One row of `runners.toml`, with the problem's own commands laid over it.
///
/// `sh` runs the commands in the working folder. They and `env` may hold `{tool}`, the path of the
/// first tool, `{home}`, the user's home, and `{shared}`. `run` and `report` may also hold `{key}`,
/// which is random for each run, and `run` may hold `{test}` and a language's sizes of memory.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Framework {
    pub name: String,
    /// A plain path tries the runner if it names a file with one of these.
    pub extensions: Vec<String>,
    /// Where the tests name one of these, a plain path tries no runner whose own they do not name.
    pub headers: Vec<String>,
    /// The programs that the commands start.
    pub tools: Vec<String>,
    /// How to get the runner.
    pub install: Option<String>,
    /// Debian's packages for it.
    pub packages: Vec<String>,
    /// This command succeeds where the runner is installed, if its tools do not show that.
    pub probe: Option<String>,
    /// Code that matches this, with a space between its tokens, may pass tests that it should fail.
    pub suspect: Option<String>,
    /// Whether the tests are a program that starts at once, and that takes the group's `args`.
    pub is_native: bool,
    /// Globs over a submission's files that are never used, since they could change how the tests
    /// are found, run or reported.
    pub never: Vec<String>,
    /// More such globs, whose files are taken from the reference where the problem's folder has none.
    pub build_files: Vec<String>,
    /// Where a solution's files belong, if the tests fail with the reference's own names for them.
    pub sources: Vec<String>,
    /// What the commands may also read, where it exists. A path may start with `~/`.
    pub read: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// This runs once, among `Plan::shared_files` alone. Its folder is then `{shared}`, read-only.
    pub shared: Option<String>,
    /// This has a compiler's limits, and its failure is a compile error.
    pub build: Option<String>,
    pub run: String,
    /// These follow `run`, also where that is the problem's own.
    pub arguments: String,
    /// The file, or the folder of files, that `run` writes its results to.
    pub report: Option<String>,
    pub selects: Selects,
    /// The function in `stage.rs` that completes the plan, where the keys above cannot say it all.
    pub arrange: Option<String>,
    /// The reader in `judge/unit/readers` that takes the results.
    pub reader: String,
    #[serde(skip)]
    pub has_own_build: bool,
    #[serde(skip)]
    pub has_own_run: bool,
}

/// How many tests a run can be told to keep to. With none named, every runner runs them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selects {
    #[default]
    None,
    One,
    Some,
}

const COMMAND: &str = "command";

static TABLE: LazyLock<Vec<Framework>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        runner: Vec<Framework>,
        lists: BTreeMap<String, Vec<String>>,
    }
    let Table { mut runner, lists } =
        toml::from_str(include_str!("runners.toml")).expect("the table of runners is valid");
    for row in &mut runner {
        let expanded = |glob: &String| match glob.strip_prefix('@') {
            Some(list) => lists[list].clone(),
            None => vec![glob.clone()],
        };
        row.never = row.never.iter().flat_map(expanded).collect();
    }
    runner
});

impl Framework {
    /// Whether this machine has the runner, or else the cure.
    pub fn state(&self) -> Result<(), String> {
        let succeeds = |script: &String| {
            let mut probe = std::process::Command::new("sh");
            probe.args(["-c", script]).current_dir("/").output().is_ok_and(|it| it.status.success())
        };
        let has_tools = self.tools.iter().all(|tool| which::which(tool).is_ok());
        (has_tools && self.probe.iter().all(succeeds))
            .then_some(())
            .ok_or(self.install.clone().unwrap_or_default())
    }

    pub fn table() -> &'static [Self] {
        &TABLE
    }

    /// The runners that a problem can name.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        TABLE.iter().filter(|row| !row.is_command())
    }

    /// The runner for a command that writes JUnit XML, which still lacks that command.
    pub fn command() -> Self {
        TABLE.iter().find(|row| row.is_command()).cloned().unwrap_or_default()
    }

    pub fn is_command(&self) -> bool {
        self.name == COMMAND
    }

    pub fn takes(&self, file: &str) -> bool {
        self.extensions.iter().any(|extension| extension == extension_of(file))
    }
}

/// Compiles some of the table's globs, which a test has proved valid.
pub(super) fn glob_set<'a>(globs: impl IntoIterator<Item = &'a String>) -> GlobSet {
    let glob = |text: &String| GlobBuilder::new(text).literal_separator(true).build();
    GlobSet::new(globs.into_iter().flat_map(glob)).unwrap_or_default()
}

/// The tests run in order in one folder, so each finds what the earlier ones have left.
#[derive(Clone, Debug, Hash)]
pub struct Step {
    /// `sh` runs this and then `run`, and both must end with status 0 within `time` together.
    pub setup: String,
    pub run: String,
    pub time: Duration,
    pub input: String,
    pub output: String,
    pub comparison: Comparison,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Comparison {
    #[default]
    Included,
    Exact,
    Regex,
}

impl Step {
    /// A test with neither an input nor an output goes by its status alone.
    pub fn accepts(&self, printed: &str) -> bool {
        let tidy = |text: &str| text.replace("\r\n", "\n").trim().to_owned();
        match self.comparison {
            _ if self.input.is_empty() && self.output.is_empty() => true,
            Comparison::Included => tidy(printed).contains(&tidy(&self.output)),
            Comparison::Exact => tidy(printed) == tidy(&self.output),
            Comparison::Regex => ascii(&self.output).is_ok_and(|it| it.is_match(&tidy(printed))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_glob_in_the_table_is_valid() {
        for row in TABLE.iter() {
            let globs = Vec::from_iter(row.never.iter().chain(&row.build_files));
            assert_eq!(glob_set(globs.iter().copied()).len(), globs.len(), "{}", row.name);
        }
    }
}
