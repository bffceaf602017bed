//! Why a program failed.

use serde::{Deserialize, Serialize};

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
