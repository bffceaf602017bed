//! Turns the results of cases into the verdict and score of a run.

mod groups;
mod tally;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::problem::{Acceptance, Aggregate, CheckerScores, Part, Problem, folders_of};
use crate::result::{CaseResult, GroupResult, Verdict};
use tally::Tally;

const VOID_SCORE: &str = "the package's grader rejects this run, so Kattis would ignore its score";

/// How a problem is scored. Results hold it, so that shards merge without the problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    pub fn of(problem: &Problem) -> Self {
        Self { parts: problem.scoring.clone() }
    }

    /// Scores results that are in case order. Groups with no result are left out of the maximum.
    pub fn score(&self, results: &[CaseResult]) -> Scored {
        let counted: Vec<&CaseResult> = results.iter().filter(|result| result.counts()).collect();
        let tally = Tally::of(&self.parts, &counted);
        let only_expected = counted.is_empty() && results.iter().any(|it| it.xfail.is_some());
        let most = if only_expected { 0.0 } else { self.most() };
        let total = tally.mark_of("").unwrap_or_else(|| tally::Mark::nothing_of(most));
        let verdict = match groups::verdict_of(counted.iter().map(|result| result.verdict)) {
            _ if tally.fault.is_some() => Verdict::Je,
            _ if only_expected => Verdict::Ac,
            // A package may let failures count for nothing, as with `ignore_sample`.
            failure
                if failure != Verdict::Je
                    && total.is_perfect()
                    && !self.fails_unscored(&counted) =>
            {
                Verdict::Ac
            }
            verdict => verdict,
        };
        let (score, max_score) = total.rounded();
        let void =
            score > 0.0 && !total.accepted && self.parts.iter().any(|part| part.default_grader);
        let mut warnings = Vec::from_iter(void.then(|| VOID_SCORE.to_owned()));
        if !void
            && score > 0.0
            && score >= max_score
            && ![Verdict::Ac, Verdict::Je].contains(&verdict)
        {
            warnings.extend(counted.iter().find(|case| case.fails()).map(|case| uncounted(case)));
        }
        Scored {
            verdict,
            score: (verdict != Verdict::Je).then_some(score),
            max_score,
            groups: groups::results(&self.parts, &counted, &tally),
            reason: tally.fault,
            warnings,
        }
    }

    /// Whether a case failed in a group that is worth nothing, where no score could show it.
    fn fails_unscored(&self, results: &[&CaseResult]) -> bool {
        let unscored = self.parts.iter().filter(|part| part.points == Some(0.0) && !part.ignored);
        let names: Vec<&str> = unscored.map(|part| part.name.as_str()).collect();
        let mut failed = results.iter().filter(|result| result.verdict.is_failure());
        failed.any(|result| folders_of(&result.id).any(|folder| names.contains(&folder)))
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

fn uncounted(failure: &CaseResult) -> String {
    match failure.group.as_str() {
        "" => "a failing case still leaves full marks, since it is in no group; move it to one \
               that has points"
            .to_owned(),
        group => format!(
            "a failing case still leaves full marks, since the group `{group}` has no points; give \
             it some, or have another group require it"
        ),
    }
}
