//! Turns a counterexample into the result that reports show.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Counterexample, Stresser};
use crate::base::rng;
use crate::judge::mistake::{self, Seen};
use crate::program::Program;
use crate::result::Mistake;
use crate::result::Verdict;
use crate::result::stress::StressFailure;

/// One small input fits many mistakes, so a name rests on so many fresh ones.
const PROBES: u64 = 20;
const PROBE_SIZE: u64 = 100;
const PROBE_TIME: Duration = Duration::from_secs(20);

impl Stresser<'_> {
    /// `original_bytes` is the size of the input before it was shrunk.
    pub fn describe(
        &self,
        program: &Program,
        example: &Counterexample,
        seed: u64,
        original_bytes: usize,
    ) -> Result<StressFailure> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let named = self.name_mistake(program, example, rng::derive(seed, "probes", 0))?;
        let (mistake, evidence) = named.map(|named| (named.name, named.evidence)).unzip();
        let builtin = self.inputs.builtin();
        Ok(StressFailure {
            verdict: example.result.verdict,
            message: example.result.message.clone(),
            input: text(&example.input),
            expected: text(&example.answer),
            output: text(&example.output),
            mistake,
            evidence,
            original_bytes,
            saved: None,
            detail: example.result.detail.as_deref().cloned().unwrap_or_default(),
            figures: builtin.map(|builtin| builtin.figures(&example.input)).unwrap_or_default(),
        })
    }

    /// Whether a shrunk input is known to be valid.
    pub fn keeps_inputs_valid(&self) -> bool {
        self.inputs.builtin().is_some() || self.judge.has_validator()
    }

    /// Whether the generators have made just one input so far, however often.
    pub fn inputs_were_alike(&self) -> bool {
        self.inputs.were_alike()
    }

    /// What the user should know before trusting a counterexample.
    pub fn caveats(&self, example: &Counterexample, was_shrunk: bool) -> Vec<String> {
        let unchecked = was_shrunk && !self.keeps_inputs_valid();
        [
            (!example.minimal, "shrinking ran out of time, so a smaller input may fail too"),
            (unchecked, "there is no validator, so the shrunk input may not be valid"),
        ]
        .into_iter()
        .filter(|&(applies, _)| applies)
        .map(|(_, caveat)| caveat.to_owned())
        .collect()
    }

    fn name_mistake(
        &self,
        program: &Program,
        example: &Counterexample,
        seed: u64,
    ) -> Result<Option<Mistake>> {
        let can_be_named = self.inputs.builtin().is_some()
            || self.judge.problem.solutions.iter().any(|solution| solution.mistake.is_some());
        if !can_be_named || !matches!(example.result.verdict, Verdict::Wa | Verdict::Re) {
            return Ok(None);
        }
        let (mut runs, started) =
            (vec![(example.sample(), example.result.clone())], Instant::now());
        for round in (0..PROBES).take_while(|_| started.elapsed() < PROBE_TIME) {
            let sample = self.inputs.sample(seed, round, PROBE_SIZE)?;
            let result = self.judge.trial(program, &sample.trial(), None)?;
            runs.push((sample, result));
        }
        let seen = runs.iter().map(|(sample, result)| Seen { trial: sample.trial(), result });
        mistake::from_trials(self.judge, seen.collect())
    }
}
