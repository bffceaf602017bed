//! Turns a counterexample into the result that reports show.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Counterexample, Stresser};
use crate::base::rng;
use crate::judge::mistake;
use crate::problem::Stderr;
use crate::program::Program;
use crate::result::Mistake;
use crate::result::Verdict;
use crate::result::stress::StressFailure;

/// One small input fits many mistakes, so a name rests on so many fresh ones.
const PROBES: u64 = 20;
const PROBE_SIZE: u64 = 100;
const PROBE_TIME: Duration = Duration::from_secs(20);

impl Stresser<'_> {
    /// Shrinks a failure and names its mistake. Where the program has two faults, the result is an
    /// example of the one that is named.
    pub fn explain(
        &self,
        program: &Program,
        found: Counterexample,
        seed: u64,
        time: Duration,
    ) -> Result<(Counterexample, StressFailure)> {
        let mut original_bytes = found.input.len();
        let mut example = self.shrink(program, found, time)?;
        let probes = self.probe(program, &example, rng::derive(seed, "probes", 0))?;
        let mut named = self.name_mistake(&example, &probes)?;
        let explainer = self.inputs.roles.explainer.as_ref();
        if let (Some(explainer), Some(mistake)) = (explainer, named.clone()) {
            let shows = |run: &Counterexample| {
                run.result.verdict.is_failure()
                    && run.seen().observation().is_some_and(|seen| explainer.shows(&seen, &mistake))
            };
            if !shows(&example) {
                named = None;
                if let Some(other) = probes.iter().find(|run| shows(run)) {
                    original_bytes = other.input.len();
                    example = self.shrink_within(program, other.clone(), time, &shows)?;
                    named =
                        self.name_mistake(&example, &probes)?.filter(|it| it.name == mistake.name);
                }
            }
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (mistake, evidence) = named.map(|named| (named.name, named.evidence)).unzip();
        let failure = StressFailure {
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
            figures: explainer.map(|it| it.figures(&example.input)).unwrap_or_default(),
        };
        Ok((example, failure))
    }

    /// Whether the generators have made just one input so far, however often.
    pub fn inputs_were_alike(&self) -> bool {
        self.inputs.were_alike()
    }

    /// What the user should know before trusting a search that found nothing.
    pub fn caveats(&self) -> Vec<String> {
        let problem = self.judge.problem;
        let groups = problem.groups.iter().map(|group| &group.settings);
        let checks_more = groups.chain([&problem.settings]).any(|settings| {
            settings.expected.stderr == Stderr::Check || !settings.expected.outputs.is_empty()
        });
        applying(&[
            (
                self.inputs.were_kept_small(),
                "the reference is too slow for larger inputs, so they were left out",
            ),
            (checks_more, "the search compared only the main output, not `stderr` or `outputs`"),
        ])
    }

    /// Runs on fresh inputs, or none where no mistake could be named.
    fn probe(
        &self,
        program: &Program,
        example: &Counterexample,
        seed: u64,
    ) -> Result<Vec<Counterexample>> {
        let can_be_named = self.inputs.roles.explainer.is_some()
            || self.judge.problem.solutions.iter().any(|solution| solution.mistake.is_some());
        if !can_be_named || !matches!(example.result.verdict, Verdict::Wa | Verdict::Re) {
            return Ok(Vec::new());
        }
        let started = Instant::now();
        let rounds = (0..PROBES).take_while(|_| started.elapsed() < PROBE_TIME);
        rounds
            .map(|round| self.run(program, self.inputs.sample(seed, round, PROBE_SIZE)?))
            .collect()
    }

    fn name_mistake(
        &self,
        example: &Counterexample,
        probes: &[Counterexample],
    ) -> Result<Option<Mistake>> {
        if probes.is_empty() {
            return Ok(None);
        }
        let seen = [example].into_iter().chain(probes).map(Counterexample::seen);
        mistake::from_trials(self.judge, seen.collect())
    }
}

impl Counterexample {
    /// What the user should know before trusting it.
    pub fn caveats(&self, is_saved: bool) -> Vec<String> {
        applying(&[
            (!self.minimal, "shrinking ran out of time, so a smaller input may fail too"),
            (self.may_be_invalid(), "there is no validator, so the shrunk input may not be valid"),
            (self.may_be_invalid() && is_saved, "so --save keeps the input as it was generated"),
        ])
    }
}

fn applying(caveats: &[(bool, &str)]) -> Vec<String> {
    caveats.iter().filter(|(applies, _)| *applies).map(|(_, it)| (*it).to_owned()).collect()
}
