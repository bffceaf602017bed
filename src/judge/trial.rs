//! One program on one input, with a verdict that does not depend on the machine's load.

use std::io::{self, Seek, Write};

use anyhow::Result;

use super::attempt::{Attempt, Output};
use super::classify::Ruling;
use super::{Data, Judge};
use crate::base::interrupt;
use crate::base::units::{KIB, Limits, millis};
use crate::problem::{Case, Invocation, Settings};
use crate::program::Program;
use crate::result::CaseResult;
use crate::result::Verdict;
use crate::runner::Bounds;

/// Beside other runs, a program may go this far past its time limit, to show how near it was.
const CROWDED_SLACK: f64 = 1.5;
const FITS_A_PIPE: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub id: &'a str,
    pub group: &'a str,
    pub settings: &'a Settings,
    pub invocation: Option<&'a Invocation>,
    pub input: Data<'a>,
    /// With none, any output is accepted.
    pub answer: Option<Data<'a>>,
}

impl<'a> Trial<'a> {
    pub fn new(settings: &'a Settings, input: Data<'a>, answer: Option<Data<'a>>) -> Self {
        Self { id: "", group: "", settings, invocation: None, input, answer }
    }

    pub(super) fn expected_status(&self) -> i32 {
        self.invocation.map_or(0, |invocation| invocation.exit)
    }

    pub(super) fn bounds(&self, time_factor: f64) -> Bounds {
        let limits = self.settings.limits;
        Bounds::from(&Limits { time: limits.time.mul_f64(time_factor), ..limits })
    }

    /// A result with no run behind it.
    pub(super) fn unmeasured(
        &self,
        time_factor: f64,
        verdict: Verdict,
        message: String,
    ) -> CaseResult {
        CaseResult {
            id: self.id.to_owned(),
            group: self.group.to_owned(),
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            slept_ms: None,
            memory_kib: 0,
            message,
            time_limit_ms: millis(self.bounds(time_factor).cpu),
            memory_limit_kib: self.settings.limits.memory / KIB,
            points: None,
            hidden: self.settings.hidden,
            detail: None,
        }
    }
}

impl<'a> From<&'a Case> for Trial<'a> {
    fn from(case: &'a Case) -> Self {
        Self {
            id: &case.id,
            group: &case.group,
            settings: &case.settings,
            invocation: case.invocation.as_deref(),
            input: Data::File(&case.input),
            answer: case.answer.as_deref().map(Data::File),
        }
    }
}

impl Judge<'_> {
    /// `copy` gets all of the program's standard output. A failure of the sandbox, a checker or a
    /// case's files is a judge error of this case.
    pub fn trial(
        &self,
        program: &Program,
        trial: &Trial,
        copy: Option<&mut dyn Write>,
    ) -> Result<CaseResult> {
        let mut attempt = match self.settled_attempt(program, trial, copy.is_some()) {
            Ok(attempt) => attempt,
            Err(error) => {
                interrupt::check()?;
                return Ok(trial.unmeasured(
                    program.time_factor,
                    Verdict::Je,
                    format!("{error:#}"),
                ));
            }
        };
        if let (Some(copy), Some(whole)) = (copy, &mut attempt.output.whole) {
            whole.rewind()?;
            io::copy(whole, copy)?;
        }
        let (verdict, points) = (attempt.ruling.verdict, attempt.ruling.points);
        let outcome = &attempt.outcome;
        // A program also sleeps while it waits for an interactor, or for minos to read a full pipe.
        let may_have_waited = trial.settings.interactor.is_some()
            || attempt.output.length.max(outcome.stderr_head.len()) >= FITS_A_PIPE;
        let mut result = CaseResult {
            slept_ms: (!may_have_waited).then(|| millis(outcome.idle)),
            cpu_ms: millis(outcome.cpu),
            wall_ms: millis(outcome.wall),
            memory_kib: outcome.memory / KIB,
            points,
            ..trial.unmeasured(program.time_factor, verdict, attempt.ruling.message.clone())
        };
        if verdict.is_failure() {
            self.explain(program, trial, attempt, &mut result);
        }
        Ok(result)
    }

    fn settled_attempt(
        &self,
        program: &Program,
        trial: &Trial,
        keep_output: bool,
    ) -> Result<Attempt> {
        let slack = if self.runner.jobs() > 1 { CROWDED_SLACK } else { 1.0 };
        let mut attempt = self.attempt(program, trial, slack, keep_output)?;
        if attempt.ruling.verdict == Verdict::Tle && !attempt.was_alone {
            let in_doubt = || self.slowness.is_in_doubt(program, trial.group, &attempt.outcome);
            if in_doubt() {
                // Another case may have settled the doubt while this one waited for its turn.
                let again = || in_doubt().then(|| self.attempt(program, trial, 1.0, keep_output));
                attempt = self.runner.alone(again).unwrap_or(Ok(attempt))?;
            }
        }
        Ok(attempt)
    }

    /// What the checker alone says of an output: AC, WA or JE, and its message.
    pub fn check(&self, trial: &Trial, output: &[u8]) -> Result<(Verdict, String)> {
        let checkers = self.checkers(trial)?;
        let mut kept = Output::new(true);
        let compared = self.compare(trial, &mut kept.tap(output))?;
        io::copy(&mut kept.tap(&output[kept.length..]), &mut io::sink())?;
        let Ruling { verdict, message, .. } = match compared {
            Some(ruling) => ruling,
            None => self.consult(&checkers, trial, &mut kept)?,
        };
        Ok((verdict, message))
    }
}
