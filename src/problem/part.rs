//! One folder's rule for turning the results below it into a score.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How one folder of cases is scored. A case or a part belongs to the deepest part above it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Part {
    /// The folder below the case folder. Empty for the whole problem.
    pub name: String,
    pub aggregate: Aggregate,
    /// The most that the part can earn, where that is stated.
    pub points: Option<f64>,
    /// How many cases `points` is for. With fewer results, the maximum is that of those cases.
    pub cases: usize,
    /// What an accepted case earns. Null where the checker must say.
    pub case_worth: Option<f64>,
    /// By id, the cases that earn something else than `case_worth`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub worths: BTreeMap<String, f64>,
    /// What a rejected case earns.
    pub reject_score: f64,
    pub checker_scores: CheckerScores,
    /// Folders whose cases must all pass for this part to score.
    pub requires: Vec<String>,
    /// Whether a required case that earns a share of its points passes that share on to this part.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inherits_shares: bool,
    /// Whether these are the settings of a legacy package's default grader.
    pub default_grader: bool,
    pub acceptance: Acceptance,
    /// Whether what follows the first rejected member is left out.
    pub stop_on_reject: bool,
    /// Whether the part is left out of the one above it.
    pub ignored: bool,
    /// Whether the part has no score, and its cases count in the one above it.
    pub transparent: bool,
}

impl Part {
    /// The whole of a problem in which nothing has points: the share of cases passed, out of 100.
    pub fn share_of_cases(checker_scores: CheckerScores) -> Self {
        Self {
            aggregate: Aggregate::Average,
            points: Some(100.0),
            case_worth: Some(100.0),
            checker_scores,
            ..Self::default()
        }
    }
}

/// How the scores of a part's members are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Aggregate {
    #[default]
    Sum,
    Average,
    Min,
    Max,
    /// The part's points, times each member's share of its own.
    Product,
    /// The part's points if every member is accepted.
    PassFail,
}

/// What a checker's score for a case means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CheckerScores {
    /// Nothing.
    #[default]
    Ignored,
    /// A share of the case's worth, where this score is full points.
    OutOf(f64),
    /// The case's score, which must not exceed its worth.
    Bounded,
    /// The case's score, whatever it is.
    Free,
    /// A judge error.
    Forbidden,
}

/// When a part counts as accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Acceptance {
    /// Every member is.
    #[default]
    All,
    /// Some member is.
    Any,
    Always,
}
