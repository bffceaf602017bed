//! One search for many programs, so that each input is made and answered only once.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::{Budget, Counterexample, Sample, Stresser};
use crate::base::parallel;
use crate::program::Program;
use crate::result::Verdict;

impl Stresser<'_> {
    /// The first input on which each program fails, and how much the others were tried on.
    pub fn search_together(
        &self,
        programs: &[&Program],
        budget: &Budget,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<(Vec<Option<Counterexample>>, u64)> {
        let mut found = vec![None; programs.len()];
        let (started, mut number, mut tried) = (Instant::now(), 0, 0);
        while found.iter().any(Option::is_none) && (number == 0 || started.elapsed() < budget.time)
        {
            // A few rounds at a time keep every core busy and few inputs in memory.
            let (mut rounds, before) = (Vec::new(), tried);
            while rounds.len() < 2 * budget.jobs && budget.tries != Some(tried) {
                let left = budget.tries.map_or(u64::MAX, |all| all - tried);
                let size = self.inputs.size(number).min(left);
                rounds.push((number, size));
                (number, tried) = (number + 1, tried + size);
            }
            if rounds.is_empty() {
                break;
            }
            let samples = parallel::map(budget.jobs, &rounds, |_, &(number, size)| {
                self.inputs.sample(budget.seed, number, size)
            })?;
            found = parallel::map(budget.jobs, &found, |index, earlier| match earlier {
                Some(_) => Ok(earlier.clone()),
                None => self.first_failure(programs[index], &samples),
            })?;
            progress(tried - before);
        }
        Ok((found, tried))
    }

    fn first_failure(
        &self,
        program: &Program,
        samples: &[Sample],
    ) -> Result<Option<Counterexample>> {
        for sample in samples {
            if let Some(found) = self.attempt(program, sample.clone())? {
                let result = &found.result;
                ensure!(result.verdict != Verdict::Je, "judge error: {}", result.message);
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
