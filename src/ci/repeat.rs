//! Runs each case several times, for steadier figures and to find what is flaky.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Mutex;

use anyhow::Result;

use super::RunCase;
use crate::base::{interrupt, sync};
use crate::judge::Trial;
use crate::problem::Case;
use crate::result::{CaseResult, Repeats, Varying, Verdict};

pub struct Repeater {
    runs: usize,
    /// By case id, what varies.
    varying: Mutex<HashMap<String, String>>,
}

impl Repeater {
    pub fn new(runs: usize) -> Self {
        Self { runs, varying: Mutex::default() }
    }

    /// The first run that failed, or else the first, with the median figures of those like it.
    pub fn step(&self, case: &Case, run: RunCase) -> Result<CaseResult> {
        let (mut outputs, mut verdicts) = (HashSet::new(), HashSet::new());
        let mut run = || {
            interrupt::check()?;
            let (mut result, mut output) = run(&Trial::from(case))?;
            // Where a program was stopped, its output ends at a chance place. That of a unit test
            // is not judged.
            if matches!(result.verdict, Verdict::Ac | Verdict::Wa) && case.checks_output() {
                outputs.insert(output.digest_for(case)?);
            }
            // Only the first run with each verdict may be chosen, so the others need no details.
            if !verdicts.insert(result.verdict) {
                result.detail = None;
            }
            anyhow::Ok(result)
        };
        let mut samples = (0..self.runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
        if let Some(message) = variation(&samples, outputs.len()) {
            let mut varying = sync::lock(&self.varying);
            varying.insert(case.id.clone(), message);
        }
        let verdict = Verdict::of_run(samples.iter().map(|sample| sample.verdict));
        samples.retain(|sample| sample.verdict == verdict);
        let mut chosen = samples[0].clone();
        chosen.cpu_ms = median(&samples, |sample| sample.cpu_ms);
        chosen.wall_ms = median(&samples, |sample| sample.wall_ms);
        chosen.memory_kib = median(&samples, |sample| sample.memory_kib as f64) as u64;
        Ok(chosen)
    }

    pub fn finish(self, cases: &[CaseResult]) -> Repeats {
        let mut varying = std::mem::take(&mut *sync::lock(&self.varying));
        let varying = cases.iter().filter_map(|case| varying.remove_entry(&case.id));
        let varying = varying.map(|(id, message)| Varying { id, message }).collect();
        Repeats { runs: self.runs, varying }
    }
}

fn variation(samples: &[CaseResult], outputs: usize) -> Option<String> {
    let mut verdicts = BTreeMap::new();
    samples.iter().for_each(|sample| *verdicts.entry(sample.verdict).or_insert(0) += 1);
    if verdicts.len() > 1 {
        let counts: Vec<_> = verdicts.iter().map(|(verdict, n)| format!("{n} {verdict}")).collect();
        return Some(format!("verdict varies: {}", counts.join(", ")));
    }
    let runs = samples.len();
    (outputs > 1).then(|| format!("output varies: {outputs} different outputs in {runs} runs"))
}

/// To the thousandth. `samples` is not empty.
fn median(samples: &[CaseResult], figure: impl Fn(&CaseResult) -> f64) -> f64 {
    let mut figures: Vec<_> = samples.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    let middle = figures[(figures.len() - 1) / 2].midpoint(figures[figures.len() / 2]);
    (middle * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_an_outlier() {
        let sample = |cpu_ms| CaseResult {
            verdict: Verdict::Ac,
            cpu_ms,
            wall_ms: 0.0,
            memory_kib: 0,
            ..CaseResult::default()
        };
        assert_eq!(median(&[900.0, 1.0, 2.0].map(sample), |sample| sample.cpu_ms), 2.0);
        assert_eq!(median(&[900.0, 1.0, 2.0, 3.0].map(sample), |sample| sample.cpu_ms), 2.5);
    }
}
