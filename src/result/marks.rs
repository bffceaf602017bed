//! What turns the score that a program earned into a student's grade.

use serde::{Deserialize, Serialize};

/// How times are written in a result. They have no zone.
pub const TIME_FORMAT: &str = "%Y-%m-%dT%H:%M:%S";

/// When work was due, and what it costs to be late.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Deadline {
    /// On the clock of the download.
    pub due: String,
    /// The share of what was earned that each day begun takes, from 0 to 1.
    pub per_day: f64,
}

/// A teacher's row in the file of `--adjust`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Adjustment {
    /// Added last.
    pub points: Option<f64>,
    /// Replaces what was earned and any late penalty.
    pub score: Option<f64>,
    /// Days added to the due time.
    pub extension: Option<f64>,
    /// Shown to the student.
    pub comment: Option<String>,
}

/// How a student's `score` came about, where it was late or adjusted.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Marks {
    /// What the program earned. Null after a judge error.
    pub earned: Option<f64>,
    /// Days begun since the due time and any extension.
    pub days_late: u32,
    /// The points that lateness took.
    pub penalty: f64,
}

impl Adjustment {
    /// The grade that `score` becomes. It is never below 0.
    pub fn applied_to(&self, score: Option<f64>) -> Option<f64> {
        Some((self.score.or(score)? + self.points.unwrap_or(0.0)).max(0.0))
    }

    /// The grade of someone who sent nothing, if this gives one.
    pub fn alone(&self) -> Option<f64> {
        self.applied_to(self.points.map(|_| 0.0))
    }
}
