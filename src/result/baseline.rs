//! How a run differs from an earlier one.

use serde::{Deserialize, Serialize};

/// How a run differs from its baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Comparison {
    /// The baseline's file.
    pub file: String,
    /// Grouped by kind, regressions first, and then in case order.
    pub changes: Vec<Change>,
}

impl Comparison {
    pub fn regressions(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.kind.is_regression())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Change {
    /// The case's id.
    pub id: String,
    pub kind: ChangeKind,
    /// Such as `AC → WA` or `CPU time 1.0 ms → 50 ms`.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// Fails, and is not a failure in the baseline: it passed there, did not run, or is new.
    NewlyFailing,
    /// A checker gives it fewer points.
    LowerScore,
    Slower,
    /// Needs more memory.
    Larger,
    Fixed,
    /// Passes, and is not in the baseline.
    New,
    /// Fails here and in the baseline.
    StillFailing,
    /// Is in the baseline only.
    Removed,
}

impl ChangeKind {
    pub fn is_regression(self) -> bool {
        matches!(self, Self::NewlyFailing | Self::LowerScore | Self::Slower | Self::Larger)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::NewlyFailing => "newly failing",
            Self::LowerScore => "lower score",
            Self::Slower => "slower",
            Self::Larger => "larger",
            Self::Fixed => "fixed",
            Self::New => "new",
            Self::StillFailing => "still failing",
            Self::Removed => "removed",
        }
    }
}
