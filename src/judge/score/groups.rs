//! One row of results for each group that has cases.

use std::collections::{HashMap, HashSet};

use super::tally::Tally;
use crate::problem::{Part, folders_of};
use crate::result::Verdict;
use crate::result::{CaseResult, GroupResult};

/// In the order of `parts`, and then in case order.
pub fn results(parts: &[Part], results: &[&CaseResult], tally: &Tally) -> Vec<GroupResult> {
    let mut verdicts: HashMap<&str, Vec<Verdict>> = HashMap::new();
    for result in results {
        result.groups().for_each(|group| verdicts.entry(group).or_default().push(result.verdict));
    }
    let scored: HashMap<&str, &Part> =
        parts.iter().map(|part| (part.name.as_str(), part)).collect();
    // The score of a group that holds other groups would show theirs a second time.
    let holds_others: HashSet<&str> = verdicts.keys().flat_map(|group| folders_of(group)).collect();
    let configured = parts.iter().map(|part| part.name.as_str()).filter(|name| !name.is_empty());
    let names = configured.chain(results.iter().map(|result| result.group.as_str()));
    let row = |name: &str, verdicts: Vec<Verdict>| {
        let verdict = verdict_of(verdicts.iter().copied());
        let part = scored.get(name).filter(|part| !part.ignored && !holds_others.contains(name));
        let has_points = |part: &&&Part| part.points.is_some() || part.case_worth != Some(0.0);
        let (score, max_score) = part
            .filter(has_points)
            .and_then(|_| tally.mark_of(name))
            .map(|mark| mark.rounded())
            .unzip();
        let passed = verdicts.iter().filter(|&&verdict| verdict == Verdict::Ac).count();
        let needed = folders_of(name).chain([name]).find_map(|part| tally.blocked.get(part));
        GroupResult {
            name: name.to_owned(),
            verdict,
            score: score.filter(|_| verdict != Verdict::Je && tally.fault.is_none()),
            max_score,
            passed,
            total: verdicts.len(),
            note: needed
                .filter(|_| passed > 0)
                .map(|needed| format!("requires {needed}, which did not pass")),
        }
    };
    names.filter_map(|name| Some(row(name, verdicts.remove(name)?))).collect()
}

/// Cases that were skipped did not pass, even where none failed.
pub fn verdict_of(mut cases: impl Iterator<Item = Verdict> + Clone) -> Verdict {
    match Verdict::of_run(cases.clone()) {
        Verdict::Ac if cases.any(|verdict| verdict == Verdict::Skip) => Verdict::Skip,
        verdict => verdict,
    }
}
