//! The result of one case, and the verdicts that a case or a run can get.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The bytes of a wrong output that are kept to explain it.
pub const OUTPUT_KEPT: usize = 64 << 10;
/// How many visible failures keep their details, and how many hidden ones.
pub const FAILURES_EXPLAINED: usize = 100;

/// The result of one case. Every text may hold a program's output, so reports escape it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CaseResult {
    pub id: String,
    /// Empty for a case directly in the case folder.
    pub group: String,
    /// The other groups in which it counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_in: Vec<String>,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    /// How long it slept for reasons of its own, where that is known. Never stored.
    #[serde(skip)]
    pub slept_ms: Option<f64>,
    pub memory_kib: u64,
    /// One line on what went wrong.
    pub message: String,
    /// What students see in place of `message`, where that holds words meant for judges alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team_message: Option<String>,
    /// Those of the messages that known solutions expect which a Kattis validator wrote. Never stored.
    #[serde(skip)]
    pub found_messages: Option<Vec<String>>,
    /// The CPU time limit that applied, with the language's factor. 0 where it is not known.
    #[serde(default)]
    pub time_limit_ms: f64,
    /// 0 where it is not known.
    #[serde(default)]
    pub memory_limit_kib: u64,
    /// The score that a checker or interactor gave, if it gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Points>,
    /// Whether students see only this case's verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// Why its `skip` key kept it from running. It then counts for nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<String>,
    /// Why this failure was expected. It then counts for nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xfail: Option<String>,
    /// What its `hint` key tells a student who fails it. It is shown for a hidden case too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Why it failed, where that was observed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<Cause>>,
    /// Kept for the first failures of a run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

impl CaseResult {
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        [&self.group].into_iter().chain(&self.also_in).map(String::as_str)
    }

    /// Whether it bears on the verdict and the score.
    pub fn counts(&self) -> bool {
        self.skip.is_none() && self.xfail.is_none()
    }

    /// Whether it failed, and was not expected to.
    pub fn fails(&self) -> bool {
        self.verdict.is_failure() && self.xfail.is_none()
    }

    pub fn cause(&self) -> Option<&Cause> {
        self.cause.as_deref()
    }

    /// A failure has one diagnosis, so the hint counts only where there is no cause.
    pub fn hint(&self) -> Option<&str> {
        self.detail.as_ref()?.hint.as_deref().filter(|_| self.cause.is_none())
    }

    /// Drops all that the program printed, used or earned, but for its verdict.
    pub fn forget_run(&mut self) {
        self.message.clear();
        self.team_message = None;
        (self.cause, self.detail, self.points) = (None, None, None);
        (self.cpu_ms, self.wall_ms, self.memory_kib) = (0.0, 0.0, 0);
    }
}

/// A score from a checker or interactor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Points {
    /// As written in `score.txt`, or given to testlib's `quitp`.
    Score(f64),
    /// A share of the case's worth from 0 to 1, as in `score_multiplier.txt`.
    Share(f64),
}

/// What explains a failure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Detail {
    /// What the run alone showed, or what to try. Reports show it where there is no `cause`.
    pub hint: Option<String>,
    /// A flag that may let this case pass, and no plainly wrong output. Students never see it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// The file and line of a case that has no file to itself, such as `tests/all.txt:12`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The lines around the first difference.
    pub diff: Vec<DiffLine>,
    /// Every difference, as the hunks of a unified diff from the answer to the output.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub unified: String,
    /// What the program printed, where no diff shows it. A line in brackets marks any cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed: Option<String>,
    pub figure: Option<Figure>,
    /// The start of the input.
    pub input: String,
    /// Standard error. A line in brackets marks any cut.
    pub stderr: String,
    /// What an interactive program and its interactor said, in order.
    pub transcript: Vec<Said>,
    /// The start of standard output, for naming mistakes. Never stored.
    #[serde(skip)]
    pub output: Vec<u8>,
    /// Never stored.
    #[serde(skip)]
    pub evidence: Evidence,
}

impl Detail {
    pub fn is_output_cut(&self) -> bool {
        self.output.len() == OUTPUT_KEPT
    }
}

/// One line of a short diff, cut to the part that matters, with invisible characters made visible.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DiffLine {
    pub side: Side,
    /// The line's number from 1, in the output for `actual` and otherwise in the answer.
    pub line: u64,
    pub text: String,
    /// The index of the first character of `text` that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Both,
    Expected,
    Actual,
}

/// A grid with a route through it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Figure {
    pub caption: String,
    /// One character a cell: `#` is a wall and `.` is open.
    pub rows: Vec<String>,
    /// Row and column of each cell on the route, in order. Empty where there is none.
    pub route: Vec<(usize, usize)>,
}

/// One line of an interactive run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Said {
    pub by: Speaker,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Program,
    Interactor,
    /// A note such as the number of lines left out.
    Judge,
}

/// What was observed to go wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cause {
    /// In plain words, with any particulars of a visible case after them in brackets.
    pub what: String,
    /// One of the program's own files. Null where no place is known.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<usize>,
    /// That line of the source. Never given for a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

impl Cause {
    /// `what` without its particulars, which is the same for all who fail in this way.
    pub fn kind(&self) -> &str {
        self.what.split_once(" (").map_or(&self.what, |(kind, _)| kind)
    }

    /// Such as `sum.c:12`.
    pub fn place(&self) -> Option<String> {
        Some(format!("{}:{}", self.file.as_ref()?, self.line?))
    }
}

/// What the search for a cause needs of a failed run.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The start and the end of standard error.
    pub stderr: String,
    /// The exit status, where it ended by itself.
    pub status: Option<i32>,
    /// Whether the source shows why it never saw its input, which the hint then says.
    pub misses_input: bool,
}

/// What became of a case or a run.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// Wrong answer.
    Wa,
    /// Time limit exceeded.
    Tle,
    /// Memory limit exceeded.
    Mle,
    /// Output limit exceeded.
    Ole,
    /// Runtime error.
    Re,
    /// Compile error.
    Ce,
    /// Not sent: there is no program for this problem of a set.
    Ns,
    /// Judge error: never the submitter's fault.
    Je,
    /// Not run.
    #[default]
    Skip,
}

impl Verdict {
    pub fn code(self) -> &'static str {
        self.names().0
    }

    pub fn in_words(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Ac => ("AC", "accepted"),
            Self::Wa => ("WA", "wrong answer"),
            Self::Tle => ("TLE", "time limit exceeded"),
            Self::Mle => ("MLE", "memory limit exceeded"),
            Self::Ole => ("OLE", "output limit exceeded"),
            Self::Re => ("RE", "runtime error"),
            Self::Ce => ("CE", "compile error"),
            Self::Ns => ("NS", "not sent"),
            Self::Je => ("JE", "judge error"),
            Self::Skip => ("SKIP", "not run"),
        }
    }

    /// Whether the case ran, or could not, and did not pass.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }

    /// The verdict of a run, from its cases in case order. A run in which nothing ran is `SKIP`,
    /// so that nothing passes for want of cases.
    pub fn of_run(cases: impl IntoIterator<Item = Verdict>) -> Verdict {
        cases.into_iter().fold(Self::Skip, |run, case| match (run, case) {
            (_, Self::Je) => Self::Je,
            (_, Self::Skip) => run,
            (Self::Ac | Self::Skip, _) => case,
            _ => run,
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
