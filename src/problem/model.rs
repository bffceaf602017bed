//! The one problem model that every command works on. All paths are absolute.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Expectation, Package};
use crate::base::units::Limits;
use crate::compare::Rules;
use crate::input::builtin::Builtin;
use crate::program::{Build, Languages, Source};

pub struct Problem {
    pub name: String,
    /// The folder of the configuration, or the current folder where there is none.
    pub root: PathBuf,
    pub config_file: Option<PathBuf>,
    pub cases_dir: PathBuf,
    pub statement: Option<PathBuf>,
    pub builtin: Option<&'static dyn Builtin>,
    pub seed: Option<u64>,
    /// For a built-in problem, minos itself.
    pub reference: Option<Source>,
    /// Programs that must all accept every input.
    pub validators: Vec<Source>,
    /// For cases in no configured group, and for inputs made on the fly.
    pub settings: Arc<Settings>,
    pub groups: Vec<Group>,
    pub solutions: Vec<Solution>,
    pub languages: Languages,
    /// More paths that a submission may read.
    pub allow_read: Vec<PathBuf>,
    /// Whether inputs and answers are passed on byte for byte, as a package's are.
    pub verbatim: bool,
    /// Whether `cases_dir` came from a flag, so that the configured groups may not describe it.
    pub foreign_cases: bool,
    /// The score with which a checker means full marks for a case, if the setter stated one.
    pub checker_max_score: Option<f64>,
    /// What only a Kattis package has.
    pub package: Option<Package>,
    pub warnings: Vec<String>,
    /// Hears what is found to be amiss after loading, such as a stray file among the cases.
    pub on_warning: Box<dyn Fn(&str) + Send + Sync>,
}

impl Problem {
    /// The problem of a folder with no configuration.
    pub fn bare(root: PathBuf) -> Self {
        Self {
            name: root.file_name().unwrap_or("problem".as_ref()).to_string_lossy().into_owned(),
            cases_dir: root.join("cases"),
            root,
            config_file: None,
            statement: None,
            builtin: None,
            seed: None,
            reference: None,
            validators: Vec::new(),
            settings: Arc::default(),
            groups: Vec::new(),
            solutions: Vec::new(),
            languages: Languages::default(),
            allow_read: Vec::new(),
            verbatim: false,
            foreign_cases: false,
            checker_max_score: None,
            package: None,
            warnings: Vec::new(),
            on_warning: Box::new(|_| ()),
        }
    }

    /// A program handed in for this problem, with any code that the problem adds to it.
    pub fn submission(&self, path: impl Into<PathBuf>, language: Option<String>) -> Source {
        let overlays = self.package.as_ref().map(|package| package.included.clone());
        let build = Build { language, overlays: overlays.unwrap_or_default(), ..Build::default() };
        Source::Path { path: path.into(), build }
    }

    /// The arguments with which `validator` checks the input of `case`.
    pub fn validator_args(&self, validator: &Source, case: &Case) -> Vec<String> {
        self.package
            .as_ref()
            .map(|package| package.validator_args(validator, case))
            .unwrap_or_default()
    }

    /// Applies one change to the settings of the problem, of each group and of each case.
    pub fn change_settings<E>(
        &mut self,
        change: impl Fn(&mut Settings) -> Result<(), E>,
    ) -> Result<(), E> {
        let groups = self.groups.iter_mut().map(|group| &mut group.settings);
        let cases = self.package.iter_mut().flat_map(|package| &mut package.cases);
        // Each old value is kept beside its replacement, so that its address is not used again.
        let mut changed: HashMap<*const Settings, [Arc<Settings>; 2]> = HashMap::new();
        for slot in groups.chain(cases.map(|case| &mut case.settings)).chain([&mut self.settings]) {
            let address = Arc::as_ptr(slot);
            if let Some([_, new]) = changed.get(&address) {
                *slot = Arc::clone(new);
            } else {
                let old = Arc::clone(slot);
                change(Arc::make_mut(slot))?;
                changed.insert(address, [old, Arc::clone(slot)]);
            }
        }
        Ok(())
    }
}

/// How the cases of a group are run and checked, with flags and inheritance applied.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub limits: Limits,
    pub checker: Checker,
    pub interactor: Option<Referee>,
    /// Arguments for the checker or interactor, after those of its protocol.
    pub referee_args: Vec<String>,
    /// Students see verdicts only.
    pub hidden: bool,
}

#[derive(Clone, Debug)]
pub enum Checker {
    Compare(Rules),
    /// Programs that must all accept.
    Programs(Vec<Referee>),
}

impl Default for Checker {
    fn default() -> Self {
        Self::Compare(Rules::default())
    }
}

/// A checker or interactor program.
#[derive(Clone, Debug)]
pub struct Referee {
    pub source: Source,
    pub protocol: Protocol,
}

/// How a checker or interactor is called, and how it gives its verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Exit 42 accepts and 43 rejects.
    #[default]
    Kattis,
    /// Exit 0 accepts, 1 and 2 reject, and 7 gives points.
    Testlib,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub points: Option<f64>,
    pub scoring: Scoring,
    /// Groups that must pass for this one to score.
    pub requires: Vec<String>,
    pub settings: Arc<Settings>,
    pub generate: Vec<Recipe>,
}

/// How a group's cases earn its points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// Every case must pass.
    #[default]
    All,
    /// In proportion to the cases passed.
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
    /// The built-in problem's, with the entry's other keys, such as `kind` and `mazes`.
    Builtin(toml::Table),
    /// The setter's own. `{seed}` and `{index}` in `args` are still to be filled in.
    Program { source: Source, args: Vec<String> },
}

/// A known solution, with the verdicts that it should get.
#[derive(Clone, Debug)]
pub struct Solution {
    pub name: String,
    pub source: Source,
    /// All must hold.
    pub expectations: Vec<Expectation>,
    pub mistake: Option<String>,
}

impl Solution {
    /// Whether it must pass every case.
    pub fn is_right(&self) -> bool {
        self.expectations.iter().any(Expectation::demands_all_accepted)
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The path below the case folder without the extension, such as `loops/03`.
    pub id: String,
    pub group: String,
    /// `/dev/null` for a case that has a `NAME.toml` and no input file.
    pub input: PathBuf,
    /// `None` where the input has no answer yet.
    pub answer: Option<PathBuf>,
    /// `None` where a new answer belongs beside the input.
    pub side: Option<Side>,
    pub settings: Arc<Settings>,
    /// From the `NAME.toml` beside the case.
    pub invocation: Option<Box<Invocation>>,
}

/// Where a new answer belongs.
#[derive(Clone, Debug)]
pub enum Side {
    /// In the counterpart of the `in` folder, which is this many levels above the input.
    Across(usize),
    /// At this path, since there is no input file to go by.
    Fixed(PathBuf),
}

/// How a command-line program is called for one case.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// The expected exit status.
    pub exit: i32,
    /// Files or folders to copy: first the source, then its relative path in the working folder.
    pub files: Vec<(PathBuf, PathBuf)>,
}
