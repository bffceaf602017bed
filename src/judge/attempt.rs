//! One run of a program, with its output checked as it streams.

use std::io::{self, Read, Write};

use anyhow::{Context, Result};
use tempfile::SpooledTempFile;

use super::classify::{self, Ruling};
use super::{Judge, Trial};
use crate::compare::compare;
use crate::problem::Checker;
use crate::program::Program;
use crate::result::Said;
use crate::result::Verdict;
use crate::runner::{Bounds, Input, Outcome, Stop};

/// How much of an output stays in memory.
pub const OUTPUT_HEAD: usize = 1 << 20;

pub struct Attempt {
    pub ruling: Ruling,
    pub outcome: Outcome,
    pub output: Output,
    pub transcript: Vec<Said>,
    pub was_alone: bool,
}

/// What is kept of a program's standard output.
pub struct Output {
    pub head: Vec<u8>,
    pub whole: Option<SpooledTempFile>,
    pub length: usize,
}

impl Output {
    pub fn new(keep_whole: bool) -> Self {
        Self {
            head: Vec::new(),
            whole: keep_whole.then(|| SpooledTempFile::new(OUTPUT_HEAD)),
            length: 0,
        }
    }

    /// A reader of `source` that keeps what passes through it.
    pub fn tap<R: Read>(&mut self, source: R) -> Tap<'_, R> {
        Tap { source, kept: self }
    }

    pub fn keep(&mut self, bytes: &[u8]) -> io::Result<()> {
        let room = OUTPUT_HEAD - self.head.len();
        self.head.extend_from_slice(&bytes[..bytes.len().min(room)]);
        self.length += bytes.len();
        self.whole.as_mut().map_or(Ok(()), |whole| whole.write_all(bytes))
    }
}

pub struct Tap<'a, R> {
    source: R,
    kept: &'a mut Output,
}

impl<R: Read> Read for Tap<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.kept.keep(&buffer[..length])?;
        Ok(length)
    }
}

/// The bounds of a run, and those at which it is stopped.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub stated: Bounds,
    pub enforced: Bounds,
}

impl Allowance {
    /// Marks a run that ended within the slack as too slow.
    pub fn settle(&self, mut outcome: Outcome) -> Outcome {
        if outcome.cpu > self.stated.cpu && matches!(outcome.stopped, None | Some(Stop::Wall)) {
            outcome.stopped = Some(Stop::Cpu);
        }
        outcome
    }
}

impl Judge<'_> {
    pub(super) fn attempt(
        &self,
        program: &Program,
        trial: &Trial,
        slack: f64,
        keep_output: bool,
    ) -> Result<Attempt> {
        let stated = trial.bounds(program.time_factor);
        let allowance =
            Allowance { stated, enforced: Bounds { cpu: stated.cpu.mul_f64(slack), ..stated } };
        let attempt = match &trial.settings.interactor {
            Some(interactor) => {
                self.interact(program, trial, interactor, allowance, keep_output)?
            }
            None => self.feed(program, trial, allowance, keep_output)?,
        };
        let timed_out = attempt.ruling.verdict == Verdict::Tle;
        self.slowness.note(program, trial.group, timed_out, attempt.was_alone);
        Ok(attempt)
    }

    fn feed(
        &self,
        program: &Program,
        trial: &Trial,
        allowance: Allowance,
        keep_output: bool,
    ) -> Result<Attempt> {
        let checkers = self.checkers(trial)?;
        let mut output = Output::new(keep_output || !checkers.is_empty());
        let (mut cell, command) = self.stage(program, trial)?;
        let mut input = self.opener(trial).input(trial.input)?;
        let mut running = cell.start(&command, allowance.enforced, Input::CopyOf(&mut input))?;
        let mut tap = output.tap(&mut running);
        let compared = self.compare(trial, &mut tap)?;
        if compared.as_ref().is_none_or(|ruling| ruling.verdict != Verdict::Ac)
            || trial.answer.is_none()
        {
            io::copy(&mut tap, &mut io::sink())?;
        }
        let outcome = allowance.settle(running.finish()?);
        let was_alone = cell.was_alone();
        drop(cell);
        let failure =
            classify::failure(program, &outcome, &allowance.stated, trial.expected_status())
                .or_else(|| trial.answer.is_none().then(|| classify::disguised_crash(&outcome))?);
        let ruling = match failure.or(compared) {
            Some(ruling) => ruling,
            None => self.consult(&checkers, trial, &mut output)?,
        };
        Ok(Attempt { ruling, outcome, output, transcript: Vec::new(), was_alone })
    }

    /// `None` where the verdict is a checker program's to give.
    pub(super) fn compare(&self, trial: &Trial, output: &mut dyn Read) -> Result<Option<Ruling>> {
        let Some(answer) = trial.answer else { return Ok(Some(Ruling::accepted())) };
        let Checker::Compare(rules) = &trial.settings.checker else { return Ok(None) };
        let mismatch = compare(rules, self.opener(trial).open(answer)?, output)
            .context("cannot compare the output with its answer")?;
        Ok(Some(mismatch.map_or_else(Ruling::accepted, |mismatch| Ruling {
            hint: mismatch.hint,
            diff: mismatch.diff,
            ..Ruling::new(Verdict::Wa, mismatch.message)
        })))
    }
}
