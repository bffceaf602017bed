//! The choices in which problem formats differ. A reader states them, and commands follow them.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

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
