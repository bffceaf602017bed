//! Keeps an endless loop from costing the time limit on every case.
//!
//! Only confirmed verdicts of cases in a fixed order decide, so load cannot change a grade.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::units::count;
use crate::judge::score::Scheme;
use crate::problem::Case;
use crate::result::CaseResult;
use crate::result::Verdict;

/// Probes spread evenly over the cases whose points could be lost by giving up.
const SPREAD: usize = 8;

/// The rule for one problem.
pub struct Patience {
    /// The cases that run first. A program that times out on them all is run no further.
    pub probes: HashSet<String>,
    /// The groups that one failure settles.
    all_or_nothing: HashSet<String>,
}

impl Patience {
    pub fn new(scheme: &Scheme, cases: &[Case]) -> Self {
        let mut groups: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
        cases.iter().for_each(|case| groups.entry(&case.group).or_default().push(case));
        let (mut probes, mut all_or_nothing, mut counted) =
            (Vec::new(), HashSet::new(), Vec::new());
        for (group, cases) in groups {
            probes.push(cases[0]);
            if scheme.failure_settles_group(group) {
                all_or_nothing.insert(group.to_owned());
            } else {
                let size = |case: &&Case| case.input.metadata().map_or(0, |input| input.len());
                probes.extend(cases.iter().copied().min_by_key(size));
                probes.extend(cases.last());
                counted.extend(cases);
            }
        }
        probes.extend((0..SPREAD).filter_map(|step| counted.get(step * counted.len() / SPREAD)));
        Self { probes: probes.into_iter().map(|case| case.id.clone()).collect(), all_or_nothing }
    }

    /// Says why cases were not run, if any were not.
    pub fn explain(&self, results: &[CaseResult]) -> Option<String> {
        let with = |verdict| results.iter().filter(move |result| result.verdict == verdict);
        let (timeouts, skipped) = (with(Verdict::Tle).count(), with(Verdict::Skip).count());
        let why = if with(Verdict::Skip).all(|result| self.all_or_nothing.contains(&result.group)) {
            "after a timeout in the same group, which leaves the score as it is".to_owned()
        } else {
            format!("after a timeout on every one of {timeouts} cases from all over the data")
        };
        (timeouts > 0 && skipped > 0).then(|| format!("{} not run {why}", count(skipped, "case")))
    }

    pub fn watch(&self) -> Watch<'_> {
        Watch { patience: self, seen: Mutex::default() }
    }
}

/// The rule applied to one program.
pub struct Watch<'a> {
    patience: &'a Patience,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    probes_timed_out: usize,
    settled: HashSet<String>,
}

impl Watch<'_> {
    pub fn record(&self, result: &CaseResult) {
        if result.verdict == Verdict::Tle {
            let mut seen = self.seen();
            seen.probes_timed_out += usize::from(self.patience.probes.contains(&result.id));
            seen.settled.extend(self.patience.all_or_nothing.get(&result.group).cloned());
        }
    }

    pub fn skips(&self, case: &Case) -> bool {
        let seen = self.seen();
        seen.settled.contains(&case.group) || seen.probes_timed_out == self.patience.probes.len()
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
