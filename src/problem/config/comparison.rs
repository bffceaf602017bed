//! The choice of a built-in comparison, as `[checker]` and the flags both make it.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::compare::{Mode, Rules};

/// How an output is compared with its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CheckerKind {
    /// Ignore line-end style, spaces at line ends and blank lines at the end
    Lines,
    /// Compare byte for byte
    Exact,
    /// Ignore the amount and kind of white space
    Tokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub kind: Option<CheckerKind>,
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
}

impl Comparison {
    /// `rules` with these choices laid over them. Another kind of comparison starts afresh.
    pub fn over(self, mut rules: Rules) -> Result<Rules, &'static str> {
        let mode = match (self.kind, self.tolerance) {
            (Some(CheckerKind::Lines | CheckerKind::Exact), Some(_)) => {
                return Err(
                    "a tolerance works only with the `tokens` checker; choose that, or drop the tolerance",
                );
            }
            (Some(CheckerKind::Lines), _) => Mode::Lines,
            (Some(CheckerKind::Exact), _) => Mode::Exact,
            (Some(CheckerKind::Tokens), _) | (None, Some(_)) => Mode::Tokens,
            (None, None) => rules.mode,
        };
        if self.kind.is_some() && mode != rules.mode {
            rules = Rules::default();
        }
        rules.mode = mode;
        rules.ignore_case |= self.ignore_case;
        if self.tolerance.is_some() {
            (rules.absolute_tolerance, rules.relative_tolerance) = (self.tolerance, self.tolerance);
        }
        Ok(rules)
    }
}

pub fn check_tolerance(tolerance: f64) -> Result<f64, &'static str> {
    let valid = tolerance.is_finite() && tolerance >= 0.0;
    valid.then_some(tolerance).ok_or("a tolerance is a number of 0 or more, like 1e-6")
}
