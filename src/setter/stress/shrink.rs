//! Shrinks a counterexample, so that it stays valid and fails in the same way, and explains it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::counterexample::{Counterexample, Sample};
use super::inputs::{Dealt, Inputs, patience};
use super::search::{Budget, Stresser};
use crate::base::digest::Digest;
use crate::base::{interrupt, rng, text};
use crate::input::format;
use crate::input::shrink::{self, Enough};
use crate::judge::{Judge, mistake};
use crate::problem::Settings;
use crate::program::Program;
use crate::result::stress::StressFailure;
use crate::result::{FailingInput, Mistake, Verdict};

/// A program that never ends shows it in this share of the time limit as well as in the whole.
const LIMIT_DIVISOR: u32 = 10;

/// One small input fits many mistakes, so a name rests on so many fresh ones.
const PROBES: u64 = 20;
const PROBE_SIZE: u64 = 100;
const PROBE_TIME: Duration = Duration::from_secs(20);

/// The seed of a search for a student's feedback is not the problem's, so that nothing shown follows
/// from what made the hidden cases. The time is only a backstop.
const FEEDBACK_BUDGET: Budget =
    Budget { seed: 0, time: Duration::from_secs(20), tries: Some(100), jobs: 1 };
const LONGEST_IN_FEEDBACK: usize = 2000;

type Wanted<'a> = &'a dyn Fn(&Counterexample) -> bool;

/// Finds a small failing input for a student's feedback. It searches the problem's format, and never
/// its cases or generators. An input that stays too long to read is not given.
pub fn failing_input(judge: &Judge, program: &Program) -> Result<Option<FailingInput>> {
    let stresser = Stresser::with(judge, Inputs::small(judge)?);
    let found = stresser.search(program, &FEEDBACK_BUDGET, &|_| {})?.found;
    let small = found.map(|it| stresser.shrink(program, it, FEEDBACK_BUDGET.time)).transpose()?;
    // What an interruption cut short must not be kept as the student's result.
    interrupt::check()?;
    let shown = |bytes: &[u8]| text::shorten(&String::from_utf8_lossy(bytes), LONGEST_IN_FEEDBACK);
    Ok(small.filter(|it| it.sample.input.len() <= LONGEST_IN_FEEDBACK).map(|small| FailingInput {
        problem: None,
        verdict: small.result.verdict,
        message: small.result.team_message.unwrap_or(small.result.message),
        input: shown(&small.sample.input),
        expected: shown(&small.sample.answer),
        output: shown(&small.output),
    }))
}

impl Stresser<'_> {
    /// Gives the smallest failure so far once `time` has passed, or minos is interrupted.
    pub fn shrink(
        &self,
        program: &Program,
        found: Counterexample,
        time: Duration,
    ) -> Result<Counterexample> {
        self.shrink_within(program, found, time, &|_| true)
    }

    /// Does what [`shrink`](Self::shrink) does, among the failures that are `wanted`.
    fn shrink_within(
        &self,
        program: &Program,
        found: Counterexample,
        time: Duration,
        wanted: Wanted,
    ) -> Result<Counterexample> {
        let deadline = Instant::now() + time;
        let mut confirmed = None;
        if found.result.verdict == Verdict::Tle {
            let (mut hurried, mut settings) =
                (found.clone(), Settings::clone(&found.sample.settings));
            settings.limits.time /= LIMIT_DIVISOR;
            hurried.sample.settings = Arc::new(settings);
            let reduced = self.reduce(program, hurried, deadline - time / 2, wanted)?;
            let in_full = Sample { settings: Arc::clone(&found.sample.settings), ..reduced.sample };
            confirmed = self.run(program, in_full).ok().filter(|run| run.fails_like(&found));
            confirmed.iter_mut().for_each(|run| run.is_minimal = reduced.is_minimal);
        }
        let mut small =
            confirmed.map_or_else(|| self.reduce(program, found.clone(), deadline, wanted), Ok)?;
        let is_valid = self.inputs.roles.shrinker.is_some()
            || self.judge.has_validator()
            || self.inputs.lacks_answers()
            || small.sample.input == found.sample.input;
        small.generated = (!is_valid).then_some(found.sample);
        Ok(small)
    }

    /// Every shrinker proposes its candidates to the one test of failure that is made here.
    fn reduce(
        &self,
        program: &Program,
        found: Counterexample,
        deadline: Instant,
        wanted: Wanted,
    ) -> Result<Counterexample> {
        let Sample { input: start, settings, group, .. } = &found.sample;
        let format = self.inputs.roles.format.as_ref();
        let format = format.map(|it| it.of(group.as_deref().unwrap_or_default()));
        // A reference may never end on an invalid input.
        let time = patience(settings);
        let (mut best, mut rejected) = (None, HashSet::new());
        let may_go_on = || Instant::now() < deadline && !interrupt::requested();
        let check_budget = || -> Result<()> {
            ensure!(may_go_on(), Enough);
            Ok(())
        };
        let mut still_fails = |input: &[u8]| -> Result<bool> {
            check_budget()?;
            if rejected.contains(&Digest::of_bytes(input)) {
                return Ok(false);
            }
            // A setter's program that breaks on a candidate must not cost the counterexample.
            let run = match self.inputs.answered(input.to_vec(), settings, group.as_deref(), time) {
                Ok(Ok(sample)) => self.run(program, sample).ok(),
                _ => None,
            };
            let Some(smaller) = run.filter(|run| run.fails_like(&found) && wanted(run)) else {
                rejected.insert(Digest::of_bytes(input));
                return Ok(false);
            };
            best = Some(smaller);
            Ok(true)
        };
        // Each shrinker ends on the last input that failed, whose run is kept in `best`.
        let ended = match (&self.inputs.roles.shrinker, format) {
            (Some(shrinker), _) => shrinker.shrink(start, &mut still_fails),
            (_, Some(format)) => format::shrink(format, start, &check_budget, &mut still_fails),
            _ => shrink::generic(start, &mut still_fails),
        };
        let mut best = best.unwrap_or(found);
        best.is_minimal = may_go_on();
        match ended {
            Err(error) if best.is_minimal && !error.is::<Enough>() => Err(error),
            _ => Ok(best),
        }
    }

    /// Shrinks a failure and names its mistake. Where the program has two faults, the result is an
    /// example of the one that is named.
    pub fn explain(
        &self,
        program: &Program,
        found: Counterexample,
        seed: u64,
        time: Duration,
    ) -> Result<(Counterexample, StressFailure)> {
        let mut original_bytes = found.sample.input.len();
        let mut example = self.shrink(program, found, time)?;
        let probes = self.probe(program, &example, rng::derive(seed, "probes", 0));
        let mut named = self.name_mistake(&example, &probes);
        let explainer = self.inputs.roles.explainer.as_ref();
        if let (Some(explainer), Some(mistake)) = (explainer, named.clone()) {
            let shows = |run: &Counterexample| {
                run.result.verdict.is_failure()
                    && run.seen().observation().is_some_and(|seen| explainer.shows(&seen, &mistake))
            };
            if !shows(&example) {
                named = None;
                if let Some(other) = probes.iter().find(|run| shows(run)) {
                    original_bytes = other.sample.input.len();
                    example = self.shrink_within(program, other.clone(), time, &shows)?;
                    named =
                        self.name_mistake(&example, &probes).filter(|it| it.name == mistake.name);
                }
            }
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (mistake, evidence) = named.map(|named| (named.name, named.evidence)).unzip();
        let failure = StressFailure {
            verdict: example.result.verdict,
            message: example.result.message.clone(),
            input: text(&example.sample.input),
            expected: text(&example.sample.answer),
            output: text(&example.output),
            mistake,
            evidence,
            original_bytes,
            saved: None,
            detail: example.result.detail.as_deref().cloned().unwrap_or_default(),
            figures: explainer.map(|it| it.figures(&example.sample.input)).unwrap_or_default(),
        };
        Ok((example, failure))
    }

    /// Runs the program on fresh inputs, unless no mistake could be named. A name is only an extra,
    /// so an interruption or a fault of the setter's programs costs the name and nothing else.
    fn probe(&self, program: &Program, example: &Counterexample, seed: u64) -> Vec<Counterexample> {
        let can_be_named = self.inputs.roles.explainer.is_some()
            || self.judge.problem.solutions.iter().any(|solution| solution.mistake.is_some());
        if !can_be_named
            || self.inputs.file().is_some()
            || !matches!(example.result.verdict, Verdict::Wa | Verdict::Re)
        {
            return Vec::new();
        }
        let (started, stream) = (Instant::now(), self.inputs.stream(seed));
        let rounds = (0..PROBES).take_while(|_| started.elapsed() < PROBE_TIME);
        let run = |round| {
            interrupt::check()?;
            match stream.deal(round, PROBE_SIZE)? {
                Dealt::Fresh(sample) => self.run(program, sample).map(Some),
                _ => Ok(None),
            }
        };
        rounds.map(run).filter_map(Result::transpose).collect::<Result<_>>().unwrap_or_default()
    }

    fn name_mistake(&self, example: &Counterexample, probes: &[Counterexample]) -> Option<Mistake> {
        probes.first()?;
        let seen = [example].into_iter().chain(probes).map(Counterexample::seen);
        mistake::from_trials(self.judge, seen.collect()).ok()?
    }
}
