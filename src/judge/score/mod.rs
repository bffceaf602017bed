//! Turns the results of cases into the verdict and score of a run.

mod groups;
mod tally;

use std::collections::HashSet;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::{
    Acceptance, Aggregate, Case, Checker, CheckerScores, Part, Problem, Scoring, folders_of,
};
use crate::result::Verdict;
use crate::result::{CaseResult, GroupResult};
use tally::Tally;

/// The score of a problem in which nothing has points.
const FULL_SHARE: f64 = 100.0;
const VOID_SCORE: &str = "the package's grader rejects this run, so Kattis would ignore its score";

/// How a problem is scored. Results hold it, so that shards merge without the problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scheme {
    /// The whole problem, then its groups in the order that they are shown.
    parts: Vec<Part>,
}

pub struct Scored {
    pub verdict: Verdict,
    /// `None` after a judge error.
    pub score: Option<f64>,
    pub max_score: f64,
    pub groups: Vec<GroupResult>,
    /// Why the scores themselves are a judge error.
    pub reason: Option<String>,
    pub warnings: Vec<String>,
}

impl Scheme {
    /// The scheme for a run on `cases`, or on some of them.
    pub fn of(problem: &Problem, cases: &[Case]) -> Result<Self> {
        let parts = match &problem.package {
            Some(package) if package.is_scored() && !problem.foreign_cases => package.parts.clone(),
            Some(_) => vec![share_of_cases(CheckerScores::Ignored)],
            None => configured_parts(problem, cases)?,
        };
        Ok(Self { parts })
    }

    /// Scores results that are in case order. Groups with no result are left out of the maximum.
    pub fn score(&self, results: &[CaseResult]) -> Scored {
        let tally = Tally::of(&self.parts, results);
        let total = tally.mark_of("").unwrap_or_else(|| tally::Mark::nothing_of(self.most()));
        let verdict = match verdict_of(results.iter().map(|result| result.verdict)) {
            _ if tally.fault.is_some() => Verdict::Je,
            // A package may let failures count for nothing, as with `ignore_sample`.
            failure if failure != Verdict::Je && total.is_perfect() => Verdict::Ac,
            verdict => verdict,
        };
        let (score, max_score) = total.rounded();
        let void =
            score > 0.0 && !total.accepted && self.parts.iter().any(|part| part.default_grader);
        Scored {
            verdict,
            score: (verdict != Verdict::Je).then_some(score),
            max_score,
            groups: groups::results(&self.parts, results, &tally),
            reason: tally.fault,
            warnings: void.then(|| VOID_SCORE.to_owned()).into_iter().collect(),
        }
    }

    /// Whether the cases of `group` that follow a failure in it cannot change the score.
    pub fn failure_settles_group(&self, group: &str) -> bool {
        let inside = |part: &Part| folders_of(&part.name).any(|above| above == group);
        let Some(part) = self.parts.iter().find(|part| part.name == group && !part.transparent)
        else {
            return false;
        };
        let all_or_nothing = match part.aggregate {
            Aggregate::PassFail => true,
            Aggregate::Min => {
                part.acceptance == Acceptance::All
                    && part.reject_score == 0.0
                    && !matches!(part.checker_scores, CheckerScores::OutOf(_))
            }
            _ => false,
        };
        !group.is_empty()
            && (all_or_nothing || part.stop_on_reject)
            && !self.parts.iter().any(inside)
    }

    /// The maximum where no case has a result.
    fn most(&self) -> f64 {
        let stated = self.parts.first().and_then(|whole| whole.points);
        let outermost = self.parts.iter().filter(|part| !part.name.contains('/') && !part.ignored);
        stated.unwrap_or_else(|| outermost.filter_map(|part| part.points).sum())
    }
}

/// Cases that were skipped did not pass, even where none failed.
fn verdict_of(mut cases: impl Iterator<Item = Verdict> + Clone) -> Verdict {
    match Verdict::of_run(cases.clone()) {
        Verdict::Ac if cases.any(|verdict| verdict == Verdict::Skip) => Verdict::Skip,
        verdict => verdict,
    }
}

fn share_of_cases(checker_scores: CheckerScores) -> Part {
    let full = Some(FULL_SHARE);
    Part {
        aggregate: Aggregate::Average,
        points: full,
        case_worth: full,
        checker_scores,
        ..Part::default()
    }
}

fn configured_parts(problem: &Problem, cases: &[Case]) -> Result<Vec<Part>> {
    let refereed = problem.settings.interactor.is_some()
        || matches!(problem.settings.checker, Checker::Programs(_));
    let checker_scores = match refereed {
        true => CheckerScores::OutOf(problem.checker_max_score.unwrap_or(1.0)),
        false => CheckerScores::Ignored,
    };
    let scored = has_points(problem, cases)?;
    let groups = problem.groups.iter().map(|group| Part {
        name: group.name.clone(),
        aggregate: match group.scoring {
            Scoring::All => Aggregate::Min,
            Scoring::Each => Aggregate::Average,
        },
        points: group.points.filter(|_| scored),
        case_worth: Some(group.points.unwrap_or(0.0)),
        checker_scores,
        requires: group.requires.clone(),
        transparent: !scored,
        ..Part::default()
    });
    let whole = if scored {
        Part { case_worth: Some(0.0), ..Part::default() }
    } else {
        share_of_cases(checker_scores)
    };
    Ok([whole].into_iter().chain(groups).collect())
}

/// Whether the groups' points apply. They do not to a case folder that has none of those groups.
fn has_points(problem: &Problem, cases: &[Case]) -> Result<bool> {
    let worthy =
        problem.groups.iter().filter(|group| group.points.is_some_and(|points| points > 0.0));
    let names: HashSet<&str> = worthy.map(|group| group.name.as_str()).collect();
    if names.is_empty() || !problem.foreign_cases {
        return Ok(!names.is_empty());
    }
    let any_worthy = |cases: &[Case]| cases.iter().any(|case| names.contains(case.group.as_str()));
    // The whole folder decides, so that all shards agree.
    Ok(any_worthy(cases) || any_worthy(&problem.cases()?))
}
