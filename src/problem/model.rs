//! The one problem model that every command works on. All paths are absolute.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::builtin::Builtin;
use crate::compare::Rules;
use crate::program::{Languages, Source};
use crate::units::Limits;
use crate::verdict::Verdict;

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
    pub warnings: Vec<String>,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Kattis,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

#[derive(Clone, Debug)]
pub struct Expectation {
    /// A group, or a pattern of case ids. `None` is the whole problem.
    pub scope: Option<String>,
    /// Every case that ran must get one of these.
    pub permitted: BTreeSet<Verdict>,
    /// Some case must get one of these. Empty asks for nothing.
    pub required: BTreeSet<Verdict>,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The path below the case folder without the extension, such as `loops/03`.
    pub id: String,
    pub group: String,
    pub input: PathBuf,
    /// `None` where the input has no answer yet.
    pub answer: Option<PathBuf>,
    pub settings: Arc<Settings>,
    /// From the `NAME.toml` beside the case.
    pub invocation: Option<Box<Invocation>>,
}

/// How a command-line program is called for one case.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// The expected exit status.
    pub exit: i32,
    /// Files or folders to copy, each with its relative path in the working folder.
    pub files: Vec<(PathBuf, PathBuf)>,
}
