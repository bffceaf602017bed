//! The one problem model that every command works on. All paths are absolute.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use serde::Deserialize;
use tempfile::TempDir;

use super::about::About;
use super::case::{Case, Suite};
use super::expectation::Expectation;
use super::names::IdPattern;
use super::policy::{Part, Policy};
use super::settings::{Settings, ValidatorArgs};
use crate::base::store::Folder;
use crate::input::format::generate::Series;
use crate::input::roles::{self, Roles};
use crate::program::unit::Tests;
use crate::program::{Assignment, Build, Languages, Source};
use crate::result::class::Deadline;
use crate::result::rubric::Rubric;

#[derive(Default)]
pub struct Problem {
    pub name: String,
    /// The folder of the configuration, or the current folder where there is none.
    pub root: PathBuf,
    /// What the user knows it by: `root`, or the zip that was unpacked there.
    pub origin: PathBuf,
    pub config_file: Option<PathBuf>,
    /// The `judge.toml` of the set that gave it defaults.
    pub set_file: Option<PathBuf>,
    /// The folder that ids start from.
    pub cases_dir: PathBuf,
    pub about: About,
    /// What minos itself does for the problem, in place of a setter's programs.
    pub roles: Roles,
    pub seed: Option<u64>,
    /// The reference of a built-in problem is minos itself.
    pub reference: Option<Source>,
    /// What `minos judge` runs when it is given no program, in place of the reference.
    pub command: Option<Source>,
    /// Programs that must all accept every input.
    pub validators: Vec<Source>,
    pub tool_tests: ToolTests,
    /// These apply to cases in no configured group, and to inputs made on the fly.
    pub settings: Arc<Settings>,
    pub groups: Vec<Group>,
    /// The ids of the cases that the statement shows, where no group's name says so.
    pub samples: Vec<String>,
    /// A search uses these commands of the problem, with a seed that they were not written to take, each
    /// with the name of its group.
    pub reseeded: Vec<(Recipe, String)>,
    /// The whole problem, then its groups in the order that they are shown.
    pub scoring: Vec<Part>,
    pub policy: Policy,
    pub solutions: Vec<Solution>,
    pub languages: Languages,
    /// The folder of code that is laid over each submission, by the name of its language.
    pub overlays: BTreeMap<String, PathBuf>,
    /// This overrides the rule for a submission's entry point.
    pub entry: Option<String>,
    pub assignment: Assignment,
    pub late: Option<Deadline>,
    pub rubrics: Vec<Rubric>,
    /// The rubrics in its set's file, which count once for the whole set.
    pub set_rubrics: Vec<Rubric>,
    /// Whether a student's feedback has the smallest input from the format that fails.
    pub shows_failing_input: bool,
    /// More paths that a submission may read.
    pub allow_read: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The warnings that name a check of the problem which minos cannot make.
    pub unchecked: Vec<String>,
    /// While this is held, the cases that were made stay in the cache.
    pub made: Option<Folder>,
    pub(super) suite: Suite,
    /// This folder holds what a reader unpacked or filled in.
    pub(super) scratch: Option<TempDir>,
}

impl Problem {
    /// A problem with every default and no cases, for a reader to fill in.
    pub(super) fn new(root: PathBuf) -> Self {
        Self {
            name: root.file_name().unwrap_or("problem".as_ref()).to_string_lossy().into_owned(),
            cases_dir: root.join("cases"),
            origin: root.clone(),
            root,
            ..Self::default()
        }
    }

    pub fn suite(&self) -> Result<&Suite> {
        self.suite.error.clone().map_or(Ok(&self.suite), |why| Err(Error::msg(why)))
    }

    /// The cases in order, with or without answers. A missing folder has none.
    pub fn cases(&self) -> Result<&[Case]> {
        Ok(&self.suite()?.cases)
    }

    /// Warns of a check that the problem asks for and minos cannot make.
    pub(super) fn cannot_check(&mut self, warning: String) {
        self.unchecked.push(warning.clone());
        self.warnings.push(warning);
    }

    /// Every group that has the files of `case`, even if they are still to be generated.
    pub fn groups_with<'a>(&'a self, case: &'a Case) -> Vec<&'a str> {
        let is_further = |group: &&Group| {
            group.name != case.group && group.cases.iter().any(|it| it.matches(&case.id))
        };
        let further = self.groups.iter().filter(is_further).map(|group| group.name.as_str());
        [case.group.as_str()].into_iter().chain(further).collect()
    }

    /// A program handed in for this problem, with any code that the problem adds to it.
    pub fn submission(&self, path: impl Into<PathBuf>, language: Option<String>) -> Source {
        let (overlays, entry, assignment) =
            (self.overlays.clone(), self.entry.clone(), self.assignment.clone().into());
        let build = Build { language, overlays, entry, assignment, ..Build::default() };
        Source::Path { path: path.into(), build }
    }

    /// `source` with the problem's driver and commands, and free of what only binds submissions.
    pub fn as_reference(&self, source: Source) -> Source {
        match self.assignment.needs_no_main() {
            true => {
                source.with_assignment(Assignment { is_reference: true, ..self.assignment.clone() })
            }
            false => source,
        }
    }

    /// Gives every case the limit that was derived from the known solutions.
    pub fn set_time_limit(&mut self, limit: Duration) {
        let cases = self.suite.cases.iter_mut();
        let timed = self.policy.timing.iter_mut().flat_map(|it| it.cases.iter_mut().flatten());
        let cases = cases.chain(timed).map(|case| &mut case.settings);
        let groups = self.groups.iter_mut().map(|group| &mut group.settings);
        for settings in groups.chain(cases).chain([&mut self.settings]) {
            Arc::make_mut(settings).limits.time = limit;
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: String,
    pub points: Option<f64>,
    pub scoring: Scoring,
    /// Groups that must pass for this one to score.
    pub requires: Vec<String>,
    /// The ids of its cases, besides those in its folder.
    pub cases: Vec<IdPattern>,
    pub settings: Arc<Settings>,
    pub generate: Vec<Recipe>,
    pub tests: Option<Arc<Tests>>,
}

/// How a group's cases earn its points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// Every case must pass.
    #[default]
    All,
    /// The points are in proportion to the cases passed.
    Each,
}

/// One entry of a group's `generate` list: `count` cases from one generator.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub count: usize,
    pub generator: Generator,
}

#[derive(Clone, Debug)]
pub enum Generator {
    /// A generator inside minos, with the keys of the entry that it was made from.
    Builtin(Arc<dyn roles::Generator>, toml::Table),
    /// The input format, within the bounds of the group. All its entries share one series.
    Format { series: Arc<Series>, group: String },
    /// A program of the setter's. `{seed}` and `{index}` in `args` are still to be filled in.
    Program { source: Source, args: Vec<String> },
}

impl Generator {
    /// The setter's program, if it is one.
    pub fn source(&self) -> Option<&Source> {
        if let Self::Program { source, .. } = self { Some(source) } else { None }
    }
}

/// A known solution, with the verdicts that it should get.
#[derive(Clone, Debug)]
pub struct Solution {
    pub name: String,
    pub source: Source,
    /// Every expectation must hold.
    pub expectations: Vec<Expectation>,
    pub mistake: Option<String>,
    /// Why its output here may differ from that on the system which it comes from.
    pub may_differ_here: Option<&'static str>,
}

impl Solution {
    pub fn new(name: String, source: Source, expectations: Vec<Expectation>) -> Self {
        Self { name, source, expectations, mistake: None, may_differ_here: None }
    }
    /// Whether it must pass every case.
    pub fn is_right(&self) -> bool {
        self.expectations.iter().any(Expectation::demands_all_accepted)
    }
}

/// Data that tests a problem's validators and checker, and on which no solution is judged.
#[derive(Default)]
pub struct ToolTests {
    /// Programs that get the input's path and read the answer.
    pub answer_validators: Vec<Source>,
    pub tests: Vec<ToolTest>,
}

pub struct ToolTest {
    pub case: Case,
    pub subject: Tested,
    /// Whether the tools must accept it, or reject it.
    pub is_valid: bool,
}

/// The file of a case that is put to the tools.
pub enum Tested {
    Input,
    /// The answer validators get the answer, with these arguments.
    Answer(ValidatorArgs),
    Output(PathBuf),
}

pub struct Problems {
    /// The name of the set, if there is one.
    pub name: String,
    pub members: Vec<Member>,
    pub warnings: Vec<String>,
}

pub struct Member {
    /// The path of its folder below the set's. It is empty for a lone problem, as in stored results.
    pub name: String,
    pub problem: Problem,
}

/// A problem of a set that could not be read, with why.
pub struct Unread {
    /// Its place among all the set's problems.
    pub position: usize,
    pub name: String,
    pub error: anyhow::Error,
}

impl Problems {
    pub fn is_set(&self) -> bool {
        self.members.iter().any(Member::is_in_set)
    }
}

impl Member {
    /// A name within this problem, as its set knows it.
    pub fn qualified(&self, name: &str) -> String {
        if self.is_in_set() { format!("{}/{name}", self.name) } else { name.to_owned() }
    }
    pub fn is_in_set(&self) -> bool {
        !self.name.is_empty()
    }

    /// Puts the problem's name before `message`, if it is one of a set.
    pub fn about(&self, message: &str) -> String {
        if self.is_in_set() { format!("{}: {message}", self.name) } else { message.to_owned() }
    }

    pub fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        if self.is_in_set() { error.context(self.name.clone()) } else { error }
    }
}
