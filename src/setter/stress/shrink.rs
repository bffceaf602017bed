//! Shrinks a counterexample, keeping it valid and its verdict the same.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Counterexample, Sample, Stresser};
use crate::base::interrupt;
use crate::input::shrink::{self, Enough};
use crate::problem::Settings;
use crate::program::Program;
use crate::result::Verdict;

/// A program that never ends shows it in this share of the time limit as well as in the whole.
const HURRY: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_secs(2);

impl Stresser<'_> {
    /// Gives the smallest so far once `time` has passed.
    pub fn shrink(
        &self,
        program: &Program,
        found: Counterexample,
        time: Duration,
    ) -> Result<Counterexample> {
        let deadline = Instant::now() + time;
        if found.result.verdict == Verdict::Tle {
            let mut settings = Settings::clone(&found.settings);
            settings.limits.time /= HURRY;
            let hurried = Counterexample { settings: Arc::new(settings), ..found.clone() };
            let small = self.reduce(program, hurried, deadline - time / 2)?;
            let in_full = Sample { settings: Arc::clone(&found.settings), ..small.sample() };
            if let Some(confirmed) = self.fails_with(Verdict::Tle, program, in_full)? {
                return Ok(Counterexample { minimal: small.minimal, ..confirmed });
            }
        }
        self.reduce(program, found, deadline)
    }

    fn reduce(
        &self,
        program: &Program,
        found: Counterexample,
        deadline: Instant,
    ) -> Result<Counterexample> {
        let (start, verdict) = (found.input.clone(), found.result.verdict);
        // A reference may never end on an invalid input.
        let patience = (found.settings.limits.time * 2).max(LEAST_PATIENCE);
        let (mut best, mut rejected) = (found, HashSet::new());
        let mut still_fails = |input: &[u8]| {
            interrupt::check()?;
            if Instant::now() >= deadline {
                return Err(Enough.into());
            }
            if rejected.contains(&blake3::hash(input)) {
                return Ok(false);
            }
            let failure = match self.inputs.answered(input.to_vec(), &best.settings, patience)? {
                Ok(sample) => self.fails_with(verdict, program, sample)?,
                Err(_) => None,
            };
            let fails = failure.map(|smaller| best = smaller).is_some();
            if !fails {
                rejected.insert(blake3::hash(input));
            }
            Ok(fails)
        };
        // Each shrinker ends on the last input that failed, whose run is kept in `best`.
        let ended = match self.inputs.builtin() {
            Some(builtin) => builtin.shrink(&start, &mut still_fails),
            None => shrink::generic(&start, &mut still_fails),
        };
        match ended {
            Err(error) if !error.is::<Enough>() => Err(error),
            _ => Ok(Counterexample { minimal: Instant::now() < deadline, ..best }),
        }
    }

    fn fails_with(
        &self,
        verdict: Verdict,
        program: &Program,
        sample: Sample,
    ) -> Result<Option<Counterexample>> {
        Ok(self.attempt(program, sample)?.filter(|failure| failure.result.verdict == verdict))
    }
}
