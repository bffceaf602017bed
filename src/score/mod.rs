//! Turns the results of cases into the verdict and score of a run.

mod groups;
mod tally;

use std::collections::HashMap;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::{
    Acceptance, Aggregate, Case, Checker, CheckerScores, Group, Part, Problem, Scoring, folders_of,
};
use crate::result::{CaseResult, GroupResult};
use crate::verdict::Verdict;
use tally::Tally;

/// The score of a problem in which nothing has points.
const FULL_SHARE: f64 = 100.0;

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
            Some(package) if !package.parts.is_empty() && !problem.foreign_cases => {
                package.parts.clone()
            }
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
        Scored {
            verdict,
            score: (verdict != Verdict::Je).then_some(score),
            max_score,
            groups: groups::results(&self.parts, results, &tally),
            reason: tally.fault,
            warnings: tally.warning.into_iter().collect(),
        }
    }

    /// Whether the cases of `group` that follow a failure in it cannot change the score.
    pub fn failure_settles_group(&self, group: &str) -> bool {
        let inside = |part: &Part| folders_of(&part.name).any(|above| above == group);
        let Some(part) = self.parts.iter().find(|part| part.name == group) else { return false };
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
    // What a case is worth depends on all the cases, not only on those of this run.
    let needs_all = problem.foreign_cases || (refereed && problem.checker_max_score.is_none());
    let all = if needs_all { problem.cases()? } else { Vec::new() };
    let all = if all.len() < cases.len() { cases } else { &all };
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    all.iter().for_each(|case| *sizes.entry(&case.group).or_default() += 1);
    let out_of = |worth: f64| match refereed {
        true => CheckerScores::OutOf(problem.checker_max_score.unwrap_or(worth)),
        false => CheckerScores::Ignored,
    };

    let applies = |group: &Group| !problem.foreign_cases || sizes.contains_key(group.name.as_str());
    if !problem
        .groups
        .iter()
        .any(|group| group.points.is_some_and(|points| points > 0.0) && applies(group))
    {
        let whole = share_of_cases(out_of(FULL_SHARE / all.len().max(1) as f64));
        let unscored = problem.groups.iter().map(|group| Part {
            name: group.name.clone(),
            requires: group.requires.clone(),
            transparent: true,
            ..Part::default()
        });
        return Ok([whole].into_iter().chain(unscored).collect());
    }
    let groups = problem.groups.iter().map(|group| {
        let points = group.points.unwrap_or(0.0);
        let (aggregate, sharers) = match group.scoring {
            Scoring::All => (Aggregate::Min, 1),
            Scoring::Each => {
                (Aggregate::Average, sizes.get(group.name.as_str()).copied().unwrap_or(1))
            }
        };
        Part {
            name: group.name.clone(),
            aggregate,
            points: group.points,
            case_worth: Some(points),
            checker_scores: if points > 0.0 {
                out_of(points / sharers as f64)
            } else {
                CheckerScores::Ignored
            },
            requires: group.requires.clone(),
            ..Part::default()
        }
    });
    Ok([Part { case_worth: Some(0.0), ..Part::default() }].into_iter().chain(groups).collect())
}
