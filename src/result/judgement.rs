//! The result of one program on a set of cases.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CaseResult;
use crate::verdict::Verdict;

/// The result of one program on a set of cases.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Null after a judge error, which never becomes a zero.
    pub score: Option<f64>,
    pub max_score: f64,
    pub sandbox: SandboxStatus,
    pub program: String,
    pub language: Option<String>,
    /// Why nothing ran, in plain words.
    pub reason: Option<String>,
    /// What the compiler printed, where the build failed.
    pub compiler_output: Option<String>,
    pub mistake: Option<Mistake>,
    pub warnings: Vec<String>,
    pub groups: Vec<GroupResult>,
    /// In case order.
    pub cases: Vec<CaseResult>,
}

impl Judgement {
    /// What a student may see: of a hidden case only its name and verdict. Time and memory go
    /// too, since a program can spell out its input in them.
    pub fn redacted(&self) -> Self {
        let mut redacted = self.clone();
        redacted.cases.iter_mut().filter(|case| case.hidden).for_each(CaseResult::forget_run);
        redacted
    }

    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Ac).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.verdict.is_failure())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    /// Null where the group has no points of its own, or after a judge error in it.
    pub score: Option<f64>,
    /// Null where the group has no points of its own.
    pub max_score: Option<f64>,
    pub passed: usize,
    pub total: usize,
    /// Why the group lost points that its own cases earned.
    pub note: Option<String>,
}

/// What a program probably does wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mistake {
    /// Such as `moves diagonally`.
    pub name: String,
    /// Such as `matches on all 212 mazes`.
    pub evidence: String,
}

/// How well programs were confined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SandboxStatus {
    pub level: SandboxLevel,
    /// The protections that were not in force.
    pub missing: Vec<String>,
}

/// `full`, or such as `partial (missing: private network)`.
impl fmt::Display for SandboxStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.level {
            SandboxLevel::None => "none",
            SandboxLevel::Partial => "partial",
            SandboxLevel::Full => "full",
        })?;
        if self.missing.is_empty() {
            return Ok(());
        }
        write!(f, " (missing: {})", self.missing.join(", "))
    }
}

/// From weakest to strongest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum SandboxLevel {
    None,
    Partial,
    Full,
}
