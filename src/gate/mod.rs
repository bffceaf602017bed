//! What makes a run a CI gate: baselines, repeats, blessing, shards and watching.

pub mod baseline;
pub mod bless;
pub mod identity;
pub mod locate;
pub mod merge;
pub mod repeat;
pub mod split;
pub mod stored;
pub mod watch;

mod slowdown;

use crate::result::Judgement;
use crate::score::Scheme;

/// Works the verdict and scores out again, after cases were put together or changed.
fn rescore(judgement: &mut Judgement, scheme: &Scheme) {
    let scored = scheme.score(&judgement.cases);
    judgement.verdict = scored.verdict;
    judgement.score = scored.score;
    judgement.max_score = scored.max_score;
    judgement.groups = scored.groups;
    judgement.reason = judgement.reason.take().or(scored.reason);
    add_warnings(judgement, scored.warnings);
}

/// Adds the warnings that are not there yet.
fn add_warnings(judgement: &mut Judgement, warnings: Vec<String>) {
    for warning in warnings {
        if !judgement.warnings.contains(&warning) {
            judgement.warnings.push(warning);
        }
    }
}
