//! The result of checking a problem, with what small changes to a right solution show about its
//! data.

use serde::{Deserialize, Serialize};

use super::{Figure, Kind, SandboxStatus, Verdict};

/// Whether a problem is ready.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Verification {
    pub problem: String,
    pub sandbox: SandboxStatus,
    /// How many cases there are.
    pub cases: usize,
    /// Errors first.
    pub findings: Vec<Finding>,
    /// The reference and the known solutions that could be run.
    pub solutions: Vec<SolutionResult>,
    /// One for each time limit in use.
    pub timing: Vec<Timing>,
    /// Only with `--mutate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants: Option<Mutation>,
    /// Whether cases or solutions were left out: by a filter, or for want of a language.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub checked_in_part: bool,
    /// How many runs were not made, since nothing that they depend on had changed.
    #[serde(skip)]
    pub reused: usize,
    /// Whether something that minos needs, such as a compiler, was missing.
    #[serde(rename = "incomplete", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_incomplete: bool,
}

impl Kind for Verification {
    const NAME: &'static str = "verification";
}

impl Verification {
    /// That of a problem which could not be checked at all.
    pub fn impossible(problem: String, sandbox: SandboxStatus, message: String) -> Self {
        let findings = vec![Finding { severity: Severity::Error, message }];
        Self { problem, sandbox, findings, is_incomplete: true, ..Self::default() }
    }

    /// Whether all of it was checked, with no error.
    pub fn is_ready(&self) -> bool {
        self.count(Severity::Error) == 0 && !self.is_incomplete && !self.checked_in_part
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    pub severity: Severity,
    /// The first line says what is amiss. More may follow, such as a compiler's output.
    pub message: String,
}

/// Only an error keeps a problem from being ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// How a known solution fared.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SolutionResult {
    pub name: String,
    /// What it was built and run as, such as `pypy`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The file at which it starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// Such as `WA`, or `TLE on large`.
    pub expected: String,
    pub verdict: Verdict,
    pub as_expected: bool,
    /// Null after a judge error, or where skipped cases might have added to it.
    pub score: Option<f64>,
    pub groups: Vec<GroupVerdict>,
    /// The id of the case, where just one fails a wrong solution.
    pub only_caught_by: Option<String>,
}

/// How a solution fared on one group.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupVerdict {
    pub name: String,
    pub verdict: Verdict,
    /// How many cases it failed.
    pub failed: usize,
    /// How many cases were not run, since it had already failed.
    pub skipped: usize,
}

/// How a time limit lies between the right solutions and the too slow ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Timing {
    pub limit_ms: f64,
    pub slowest_right: Option<Measured>,
    pub fastest_too_slow: Option<Measured>,
    /// Null where no limit leaves a margin on both sides.
    pub suggested_ms: Option<f64>,
}

/// A solution's slowest case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Measured {
    pub solution: String,
    pub case: String,
    /// Divided by the time factor of its language.
    pub cpu_ms: f64,
    /// Whether it was stopped, so that it would have taken longer.
    pub stopped: bool,
}

/// What small changes to a right solution show about the data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mutation {
    /// The mutants that compiled: `caught`, `holes` and `undecided` together.
    pub total: usize,
    /// Those that fail some case.
    pub caught: usize,
    /// Those that pass every case, and fail on an input that was found.
    pub holes: usize,
    /// Those that pass every case, and for which no such input was found.
    pub undecided: usize,
    /// The solutions that were changed.
    pub programs: Vec<String>,
    /// The holes and the undecided, in source order.
    pub survivors: Vec<Survivor>,
    /// The inputs that were added as cases.
    pub saved: Vec<String>,
    /// What limits these figures.
    pub notes: Vec<String>,
}

/// A mutant that passes every case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Survivor {
    pub file: String,
    pub line: usize,
    /// The line as the solution has it.
    pub before: String,
    /// The line as the mutant has it.
    pub after: String,
    /// Null where the mutant is undecided.
    pub proof: Option<Proof>,
}

/// An input on which a mutant fails. Long texts are cut.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Proof {
    pub verdict: Verdict,
    pub message: String,
    pub input: String,
    pub figure: Option<Figure>,
}
