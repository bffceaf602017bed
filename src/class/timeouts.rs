//! Skips the cases that cannot change the score after a timeout, which keeps endless loops cheap.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use crate::base::units::count;
use crate::judge::score::Scheme;
use crate::problem::Case;
use crate::result::{CaseResult, Verdict};

/// The groups whose score a timeout of one program has settled. Its cases must run in order.
pub struct Timeouts<'a> {
    scheme: &'a Scheme,
    settled: Mutex<HashSet<String>>,
}

impl<'a> Timeouts<'a> {
    pub fn new(scheme: &'a Scheme) -> Self {
        Self { scheme, settled: Mutex::default() }
    }

    pub fn record(&self, result: &CaseResult) {
        if result.verdict == Verdict::Tle
            && result.counts()
            && self.scheme.failure_settles_group(&result.group)
        {
            let mut settled = self.settled.lock().unwrap_or_else(PoisonError::into_inner);
            settled.insert(result.group.clone());
        }
    }

    pub fn skips(&self, case: &Case) -> bool {
        let settled = self.settled.lock().unwrap_or_else(PoisonError::into_inner);
        settled.contains(&case.group) && case.also_in.iter().all(|group| settled.contains(group))
    }
}

/// Tells the student why cases were not run, if any were not.
pub fn note(results: &[CaseResult]) -> Option<String> {
    let with = |verdict| results.iter().filter(|it| it.verdict == verdict && it.counts()).count();
    let skipped = with(Verdict::Skip);
    (with(Verdict::Tle) > 0 && skipped > 0).then(|| {
        let cases = count(skipped, "case");
        format!(
            "{cases} not run after a timeout in the same group, which leaves the score as it is"
        )
    })
}
