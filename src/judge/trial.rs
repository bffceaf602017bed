//! One program on one input, with a verdict that does not depend on the machine's load.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::attempt::Attempt;
use super::classify::{Ending, Ruling};
use super::output::Output;
use super::{Data, Judge};
use crate::base::interrupt;
use crate::base::units::{KIB, Limits, millis};
use crate::compare::Mode;
use crate::problem::{Case, Channel, Settings, Stderr};
use crate::program::Program;
use crate::result::{CaseResult, Points, Verdict};
use crate::runner::{Bounds, Overloaded};

/// Beside other runs, a program may go this far past its time limit, to show how near it was.
const CROWDED_SLACK: f64 = 1.5;
const FITS_A_PIPE: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub id: &'a str,
    pub group: &'a str,
    pub also_in: &'a [String],
    pub settings: &'a Settings,
    pub input: Data<'a>,
    /// With none, any output is accepted.
    pub answer: Option<Data<'a>>,
    /// With none, standard error and other files may hold anything.
    pub more_answers: &'a [(Channel, PathBuf)],
    /// The files that a referee left in its feedback folder in the pass before.
    pub notes: &'a [(OsString, Vec<u8>)],
}

impl<'a> Trial<'a> {
    pub fn new(settings: &'a Settings, input: Data<'a>, answer: Option<Data<'a>>) -> Self {
        Self {
            id: "",
            group: "",
            also_in: &[],
            settings,
            input,
            answer,
            more_answers: &[],
            notes: &[],
        }
    }

    /// The same run, with any output accepted.
    pub fn unchecked(self) -> Self {
        Self { answer: None, more_answers: &[], ..self }
    }

    pub(super) fn ending(&self) -> Ending {
        let expected = &self.settings.expected;
        let has_error_answer = match expected.stderr {
            Stderr::Ignore => false,
            Stderr::Check => !self.more_answers.is_empty(),
            Stderr::Merge => {
                let compares_all =
                    !matches!(self.settings.mode(), None | Some(Mode::Any | Mode::Contains));
                self.answer.is_some() && compares_all && self.settings.extract.is_none()
            }
        };
        Ending { status: expected.status, has_error_answer }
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
            also_in: self.also_in.to_vec(),
            skip: None,
            xfail: None,
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            slept_ms: None,
            memory_kib: 0,
            message,
            time_limit_ms: millis(self.bounds(time_factor).cpu),
            memory_limit_kib: self.settings.limits.memory / KIB,
            points: None,
            team_message: None,
            found_messages: None,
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
            also_in: &case.also_in,
            input: Data::File(&case.input),
            answer: match &case.settings.answer_lines {
                Some(lines) => Some(Data::Captures(&case.input, lines)),
                None => case.answer.as_deref().map(Data::File),
            },
            more_answers: &case.more_answers,
            notes: &[],
        }
    }
}

impl Judge<'_> {
    /// `copy` gets all of the program's main output. A failure of the sandbox, a checker or a case's
    /// files is a judge error of this case.
    pub fn trial(
        &self,
        program: &Program,
        trial: &Trial,
        copy: Option<&mut dyn Write>,
    ) -> Result<CaseResult> {
        let (result, mut output) = self.observe(program, trial, copy.is_some())?;
        copy.map(|copy| output.copy_to(0, copy)).transpose()?;
        Ok(result)
    }

    /// As [`trial`](Self::trial), with what the program wrote. The main output is whole if `keep`.
    pub fn observe(
        &self,
        program: &Program,
        trial: &Trial,
        keep: bool,
    ) -> Result<(CaseResult, Output)> {
        let mut attempt = match self.settled_attempt(program, trial, keep) {
            Ok(attempt) => attempt,
            Err(error) => {
                interrupt::check()?;
                let result =
                    trial.unmeasured(program.time_factor, Verdict::Je, format!("{error:#}"));
                return Ok((result, Output::new(false)));
            }
        };
        let verdict = attempt.ruling.verdict;
        // Scoring knows one scale, that of the problem.
        let scale = |settings: &Settings| settings.max_score.unwrap_or(1.0);
        let points = attempt.ruling.points.map(|points| match points {
            Points::Score(score) if trial.settings.max_score != self.problem.settings.max_score => {
                Points::Score(score / scale(trial.settings) * scale(&self.problem.settings))
            }
            points => points,
        });
        let outcome = &attempt.outcome;
        // Sampling may take a little of a wait for an interactor or a full pipe for a sleep.
        let may_have_waited = trial.settings.interactor.is_some()
            || attempt.output.length.max(outcome.stderr_head.len()) >= FITS_A_PIPE;
        let mut result = CaseResult {
            slept_ms: (!may_have_waited).then(|| millis(outcome.idle)),
            cpu_ms: millis(outcome.cpu),
            wall_ms: millis(outcome.wall),
            memory_kib: outcome.memory / KIB,
            points,
            team_message: attempt.ruling.team_message.take(),
            found_messages: attempt.ruling.found_messages.take(),
            ..trial.unmeasured(program.time_factor, verdict, attempt.ruling.message.clone())
        };
        if verdict.is_failure() {
            self.explain(program, trial, &mut attempt, &mut result);
        }
        if keep && trial.settings.expected.stderr == Stderr::Ignore {
            attempt.output.more.push((Channel::Stderr, attempt.outcome.stderr_head));
        }
        Ok((result, attempt.output))
    }

    /// Runs the case again alone where other work may have decided its verdict.
    fn settled_attempt(
        &self,
        program: &Program,
        trial: &Trial,
        keep_output: bool,
    ) -> Result<Attempt> {
        let slack = if self.runner.jobs() > 1 { CROWDED_SLACK } else { 1.0 };
        let rerun = || self.attempt(program, trial, 1.0, keep_output);
        match self.attempt(program, trial, slack, keep_output) {
            Err(error) if error.is::<Overloaded>() => self.runner.alone(rerun),
            Ok(first) if first.ruling.verdict == Verdict::Tle && !first.was_alone => {
                let is_needed = || self.slowness.needs_rerun(program, trial.group, &first.outcome);
                // Another case may prove the program slow while this one waits for its turn.
                let second = is_needed().then(|| self.runner.alone(|| is_needed().then(rerun)));
                second.flatten().unwrap_or(Ok(first))
            }
            first => first,
        }
    }

    /// What the checker alone says of an output: AC, WA or JE, and its message.
    pub fn check(&self, trial: &Trial, output: &[u8]) -> Result<(Verdict, String)> {
        let checkers = self.checkers(trial)?;
        let mut kept = Output::new(true);
        let compared = self.compare(trial, &mut kept.tap(output))?;
        let Ruling { verdict, message, .. } = match compared {
            Some(ruling) => ruling,
            None => self.run_checkers(&checkers, trial, &mut kept)?,
        };
        Ok((verdict, message))
    }
}
