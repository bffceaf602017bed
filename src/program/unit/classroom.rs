//! One test of GitHub Classroom's `autograding.json`, as its action `education/autograding` runs it.

use std::time::Duration;

use regex::Regex;
use serde::Deserialize;

/// The tests run in order in one folder, so each finds what the earlier ones have left.
#[derive(Clone, Debug, Hash)]
pub struct Step {
    /// `sh` runs this and then `run`, and both must end with status 0 within `time` together.
    pub setup: String,
    pub run: String,
    pub time: Duration,
    pub input: String,
    pub output: String,
    pub comparison: Comparison,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Comparison {
    #[default]
    Included,
    Exact,
    Regex,
}

impl Step {
    /// A test with neither an input nor an output goes by its status alone.
    pub fn accepts(&self, printed: &str) -> bool {
        let tidy = |text: &str| text.replace("\r\n", "\n").trim().to_owned();
        match self.comparison {
            _ if self.input.is_empty() && self.output.is_empty() => true,
            Comparison::Included => tidy(printed).contains(&tidy(&self.output)),
            Comparison::Exact => tidy(printed) == tidy(&self.output),
            Comparison::Regex => {
                Regex::new(&self.output).is_ok_and(|it| it.is_match(&tidy(printed)))
            }
        }
    }
}
