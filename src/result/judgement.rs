//! The result of one program on a set of cases.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CaseResult, Cause, Verdict};

/// The result of one program on a set of cases.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Judgement {
    pub verdict: Verdict,
    /// Null after a judge error, which never becomes a zero.
    pub score: Option<f64>,
    pub max_score: f64,
    pub sandbox: SandboxStatus,
    #[serde(default)]
    pub program: String,
    pub language: Option<String>,
    /// The file that was taken as the entry point. Null for an executable or a command.
    #[serde(default)]
    pub entry: Option<String>,
    /// Why nothing ran, in plain words.
    pub reason: Option<String>,
    /// What the compiler printed, where the build failed.
    pub compiler_output: Option<String>,
    /// The first error in that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<Cause>>,
    pub mistake: Option<Mistake>,
    /// What `--find-fix` found. In a set, this is the first problem's that has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Box<Fix>>,
    /// In a class, where the problem has `show_failing_input`: at most one for each problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing_inputs: Vec<FailingInput>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub groups: Vec<GroupResult>,
    /// In case order.
    pub cases: Vec<CaseResult>,
}

impl Judgement {
    /// A judge error before there were any cases to run.
    pub fn impossible(reason: String) -> Self {
        Self { verdict: Verdict::Je, reason: Some(reason), ..Self::default() }
    }

    /// What a student may see: of a hidden case only its name and verdict. A program can spell out
    /// its input in its time, its memory, the line at which it crashes and the counts behind a
    /// mistake, so those go too.
    pub fn redacted(&self) -> Self {
        let mut redacted = self.clone();
        redacted.fix = self.fix.as_ref().map(|fix| Box::new(fix.redacted()));
        for case in &mut redacted.cases {
            if let Some(for_team) = case.team_message.take() {
                case.message = for_team;
            }
            case.detail.iter_mut().for_each(|detail| detail.advice = None);
        }
        for case in redacted.cases.iter_mut().filter(|case| case.hidden) {
            case.forget_run();
            if let Some(mistake) = &mut redacted.mistake {
                "judged from all the cases".clone_into(&mut mistake.evidence);
            }
        }
        redacted
    }

    /// Leaves no score, as after a judge error that kept the program from running.
    pub fn withhold_scores(&mut self) {
        self.score = None;
        self.groups.iter_mut().for_each(|group| group.score = None);
    }

    /// Works out the groups, but for their points, where a saved result has none.
    pub fn fill_groups(&mut self) {
        if !self.groups.is_empty() {
            return;
        }
        let mut verdicts: HashMap<&str, Vec<Verdict>> = HashMap::new();
        for case in &self.cases {
            verdicts.entry(&case.group).or_default().push(case.verdict);
        }
        let group = |case: &CaseResult| {
            let verdicts = verdicts.remove(case.group.as_str())?;
            Some(GroupResult {
                name: case.group.clone(),
                passed: verdicts.iter().filter(|&&verdict| verdict == Verdict::Ac).count(),
                total: verdicts.len(),
                verdict: Verdict::of_run(verdicts),
                ..GroupResult::default()
            })
        };
        self.groups = self.cases.iter().filter_map(group).collect();
    }

    /// The first cause that has a place in the source, or else the first.
    pub fn main_cause(&self) -> Option<&Cause> {
        let causes = self.failures().filter_map(CaseResult::cause);
        causes.chain(self.cause.as_deref()).min_by_key(|cause| cause.line.is_none())
    }

    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Ac).count()
    }

    /// The number of cases that bear on the verdict and the score.
    pub fn counted(&self) -> usize {
        self.cases.iter().filter(|case| case.counts()).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.fails())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mistake {
    /// Such as `moves diagonally`.
    pub name: String,
    /// Such as `matches on all 212 mazes`.
    pub evidence: String,
}

/// A small change after which a failing program passes every case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fix {
    /// One of the program's own files.
    pub file: String,
    /// The first line that changes, from 1.
    pub line: usize,
    /// The source from that line to the last that changes, without the first line's indentation.
    pub before: String,
    /// What takes the place of `before`.
    pub after: String,
    /// The other lines that change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_lines: Vec<usize>,
    /// The change in words that are the same for all who need it, such as ``change `<` to `<=` ``.
    pub change: String,
    /// The number of fresh inputs on which the changed program agreed with the reference.
    pub fresh_inputs: u64,
}

impl Fix {
    /// What a student may see: the place, and their own first line there.
    pub fn redacted(&self) -> Self {
        let before = self.before.lines().next().unwrap_or_default().trim().to_owned();
        Self { before, after: String::new(), change: String::new(), ..self.clone() }
    }

    pub fn is_redacted(&self) -> bool {
        self.change.is_empty()
    }
}

/// The smallest input that was found on which a program fails. It was drawn from the input format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FailingInput {
    /// The problem's name, in a set.
    pub problem: Option<String>,
    pub verdict: Verdict,
    pub message: String,
    pub input: String,
    pub expected: String,
    /// The start of what the program printed.
    pub output: String,
}

/// How well programs were confined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SandboxLevel {
    #[default]
    None,
    Partial,
    Full,
}
