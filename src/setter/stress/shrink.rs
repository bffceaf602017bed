//! Shrinks a counterexample, keeping it valid and its verdict the same.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::oracle::patience;
use super::{Counterexample, Sample, Stresser};
use crate::base::digest::Digest;
use crate::base::interrupt;
use crate::input::format;
use crate::input::shrink::{self, Enough};
use crate::problem::Settings;
use crate::program::Program;
use crate::result::Verdict;

/// A program that never ends shows it in this share of the time limit as well as in the whole.
const LIMIT_DIVISOR: u32 = 10;

type Wanted<'a> = &'a dyn Fn(&Counterexample) -> bool;

impl Stresser<'_> {
    /// Gives the smallest so far once `time` has passed.
    pub fn shrink(
        &self,
        program: &Program,
        found: Counterexample,
        time: Duration,
    ) -> Result<Counterexample> {
        self.shrink_within(program, found, time, &|_| true)
    }

    /// As [`shrink`](Self::shrink), among the failures that are `wanted`.
    pub(super) fn shrink_within(
        &self,
        program: &Program,
        found: Counterexample,
        time: Duration,
        wanted: Wanted,
    ) -> Result<Counterexample> {
        let deadline = Instant::now() + time;
        let mut small = None;
        if found.result.verdict == Verdict::Tle {
            let mut settings = Settings::clone(&found.settings);
            settings.limits.time /= LIMIT_DIVISOR;
            let hurried = Counterexample { settings: Arc::new(settings), ..found.clone() };
            let reduced = self.reduce(program, hurried, deadline - time / 2, wanted)?;
            let in_full = Sample { settings: Arc::clone(&found.settings), ..reduced.sample() };
            let confirmed = self.fails_with(Verdict::Tle, program, in_full)?;
            small = confirmed.map(|it| Counterexample { minimal: reduced.minimal, ..it });
        }
        let small =
            small.map_or_else(|| self.reduce(program, found.clone(), deadline, wanted), Ok)?;
        let is_valid = self.inputs.roles.shrinker.is_some()
            || self.judge.has_validator()
            || small.input == found.input;
        Ok(Counterexample { generated: (!is_valid).then(|| Box::new(found)), ..small })
    }

    fn reduce(
        &self,
        program: &Program,
        found: Counterexample,
        deadline: Instant,
        wanted: Wanted,
    ) -> Result<Counterexample> {
        let (start, verdict) = (found.input.clone(), found.result.verdict);
        let format = self.inputs.roles.format.as_ref();
        let format = format.map(|it| it.of(found.group.as_deref().unwrap_or_default()));
        // A reference may never end on an invalid input.
        let time = patience(&found.settings);
        let (mut best, mut rejected) = (found, HashSet::new());
        let check_budget = || -> Result<()> {
            interrupt::check()?;
            ensure!(Instant::now() < deadline, Enough);
            Ok(())
        };
        let mut still_fails = |input: &[u8]| -> Result<bool> {
            check_budget()?;
            if rejected.contains(&Digest::of_bytes(input)) {
                return Ok(false);
            }
            let group = best.group.as_deref();
            // A validator that breaks on a candidate must not cost the counterexample.
            let answered = self.inputs.oracle.answered(input.to_vec(), &best.settings, group, time);
            interrupt::check()?;
            let failure = match answered {
                Ok(Ok(sample)) => self.fails_with(verdict, program, sample)?,
                _ => None,
            };
            let fails = failure.filter(wanted).map(|smaller| best = smaller).is_some();
            if !fails {
                rejected.insert(Digest::of_bytes(input));
            }
            Ok(fails)
        };
        // Each shrinker ends on the last input that failed, whose run is kept in `best`.
        let ended = match (&self.inputs.roles.shrinker, format) {
            (Some(shrinker), _) => shrinker.shrink(&start, &mut still_fails),
            (_, Some(format)) => format::shrink(format, &start, &check_budget, &mut still_fails),
            _ => shrink::generic(&start, &mut still_fails),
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
