//! The choices in which problem formats differ, among them each folder's rule for scoring the
//! results below it. A reader states them, and commands follow them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::expectation::Scope;
use crate::program::Source;

#[derive(Clone, Debug)]
pub struct Policy {
    /// How long a checker may compute, or an interactor wait with nothing left to wait for.
    pub referee_time: Duration,
    /// Whether a validator may accept an input with status 0 as well as 42.
    pub zero_is_valid: bool,
    /// Whether `verify` only warns of cases with the same input, and accepts those made on purpose.
    pub allows_duplicates: bool,
    /// Whether `verify` only warns of a checker or validator that accepts what it should reject.
    pub allows_lax_tools: bool,
    /// Whether a program may be in a language that minos or this machine lacks.
    pub allows_any_language: bool,
    /// Whether the format's own judge stops at a failure, so that `verify` may stop there too.
    pub judges_lazily: bool,
    /// Whether each answer is a right output, and not merely a note for the checker.
    pub answers_are_outputs: bool,
    /// Whether a right solution must earn full points, and a wrong one less.
    pub verdicts_imply_scores: bool,
    /// Whether an input with no answer is run to show its output, in place of stopping the run.
    pub runs_unanswered: bool,
    /// Where the pattern of the answers' paths is written, if there is one.
    pub answers_place: Option<String>,
    /// Whether everything in the problem's folder belongs to the problem.
    pub owns_folder: bool,
    /// Whether its folder is a Kattis package, which an export may copy.
    pub is_package: bool,
    /// Whether its data is written on Windows, so that CRLF needs no warning.
    pub has_windows_data: bool,
    /// The folder below the case folder in which a new group counts.
    pub new_groups: PathBuf,
    /// More files and folders that a submission must not read.
    pub private: Vec<PathBuf>,
    pub timing: Option<Timing>,
    /// What cannot be done with this problem, each with the reason and the cure.
    pub refused: Vec<(Action, String)>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            referee_time: Duration::from_secs(10),
            zero_is_valid: true,
            allows_duplicates: false,
            allows_lax_tools: false,
            allows_any_language: false,
            judges_lazily: false,
            answers_are_outputs: true,
            verdicts_imply_scores: true,
            runs_unanswered: false,
            answers_place: None,
            owns_folder: false,
            is_package: false,
            has_windows_data: false,
            new_groups: PathBuf::new(),
            private: Vec::new(),
            timing: None,
            refused: Vec::new(),
        }
    }
}

impl Policy {
    /// What the package formats of other judges have in common.
    pub fn of_package() -> Self {
        Self {
            allows_duplicates: true,
            allows_lax_tools: true,
            allows_any_language: true,
            judges_lazily: true,
            ..Self::default()
        }
    }

    pub fn refuse(&mut self, action: Action, why: impl Into<String>) {
        self.refused.push((action, why.into()));
    }

    pub fn allow(&self, action: Action) -> Result<()> {
        match self.refused.iter().find(|(refused, _)| *refused == action) {
            Some((_, why)) => bail!("{why}"),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Making inputs and answers from a plan.
    Generate,
    /// Holding the cases against that plan.
    CheckPlan,
    Bless,
    /// Adding a counterexample as a case.
    Save,
    /// Writing a Kattis package.
    Export,
}

/// How the time limit follows from the known solutions.
#[derive(Clone, Debug)]
pub struct Timing {
    /// Whether the limit is still to be measured, since neither the problem nor a flag states it.
    pub pending: bool,
    /// Whether the limit is or will be a measured one.
    pub derived: bool,
    /// The least ratio of the limit to the slowest run that must be in time.
    pub above_right: f64,
    /// The least ratio of a run that must be too slow to the limit.
    pub below_slow: f64,
    /// The limit is a multiple of this many seconds.
    pub resolution: f64,
    /// The solutions that must be in time, each with the cases on which it must.
    pub in_time: Vec<(Source, Vec<Scope>)>,
    /// The cases on which they are timed, where a flag has put others in the problem.
    pub cases: Option<Vec<Case>>,
}

/// How one folder of cases is scored. A case or a part belongs to the deepest part above it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Part {
    /// The folder below the case folder. Empty for the whole problem.
    pub name: String,
    pub aggregate: Aggregate,
    /// The most that the part can earn, where that is stated.
    pub points: Option<f64>,
    /// How many cases `points` is for. With fewer results, the maximum is that of those cases.
    pub cases: usize,
    /// What an accepted case earns. Null where the checker must say.
    pub case_worth: Option<f64>,
    /// By id, the cases that earn something else than `case_worth`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub worths: BTreeMap<String, f64>,
    /// What a rejected case earns.
    pub reject_score: f64,
    pub checker_scores: CheckerScores,
    /// Folders whose cases must all pass for this part to score.
    pub requires: Vec<String>,
    /// Whether a required case that earns a share of its points passes that share on to this part.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inherits_shares: bool,
    /// Whether these are the settings of a legacy package's default grader.
    pub default_grader: bool,
    pub acceptance: Acceptance,
    /// Whether what follows the first rejected member is left out.
    pub stop_on_reject: bool,
    /// Whether the part is left out of the one above it.
    pub ignored: bool,
    /// Whether the part has no score, and its cases count in the one above it.
    pub transparent: bool,
}

impl Part {
    /// The whole of a problem in which nothing has points: the share of cases passed, out of 100.
    pub fn share_of_cases(checker_scores: CheckerScores) -> Self {
        Self {
            aggregate: Aggregate::Average,
            points: Some(100.0),
            case_worth: Some(100.0),
            checker_scores,
            ..Self::default()
        }
    }
}

/// How the scores of a part's members are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Aggregate {
    #[default]
    Sum,
    Average,
    Min,
    Max,
    /// The part's points, times each member's share of its own.
    Product,
    /// The part's points if every member is accepted.
    PassFail,
}

/// What a checker's score for a case means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CheckerScores {
    /// Nothing.
    #[default]
    Ignored,
    /// A share of the case's worth, where this score is full points.
    OutOf(f64),
    /// The case's score, which must not exceed its worth.
    Bounded,
    /// The case's score, whatever it is.
    Free,
    /// A judge error.
    Forbidden,
}

/// When a part counts as accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Acceptance {
    /// Every member is.
    #[default]
    All,
    /// Some member is.
    Any,
    Always,
}
