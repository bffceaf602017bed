//! The runs of a program on one case, with their output checked as it streams.

use std::io::{self, Read};
use std::mem::take;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::classify::{self, Ruling};
use super::output::Output;
use super::trial::{Data, Opener};
use super::{Judge, Trial, workspace};
use crate::compare::{Mode, Rules, compare};
use crate::problem::{Channel, Checker, Settings, Stderr};
use crate::program::{Program, Source};
use crate::result::{Said, Verdict};
use crate::runner::{Bounds, Cell, ErrorStream, Input, Outcome, Stop};

/// How much of the end of a merged output is searched for the report of a crash.
const CRASH_REPORT: usize = 32 << 10;

pub struct Attempt {
    pub ruling: Ruling,
    pub outcome: Outcome,
    pub output: Output,
    pub transcript: Vec<Said>,
    pub was_alone: bool,
}

impl Attempt {
    /// The limits hold for each pass, so a case's figures are the highest of any.
    fn after(mut self, earlier: &Self) -> Self {
        self.outcome.cpu = self.outcome.cpu.max(earlier.outcome.cpu);
        self.outcome.wall = self.outcome.wall.max(earlier.outcome.wall);
        self.outcome.memory = self.outcome.memory.max(earlier.outcome.memory);
        self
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
    pub fn mark_overrun(&self, mut outcome: Outcome) -> Outcome {
        if outcome.cpu > self.stated.cpu && matches!(outcome.stopped, None | Some(Stop::Wall)) {
            outcome.stopped = Some(Stop::Cpu);
        }
        outcome
    }
}

impl Judge<'_> {
    /// Opens the answers of a trial.
    pub(super) fn opener(&self, trial: &Trial) -> Opener<'_> {
        Opener { decodes: trial.decodes, ..self.opener_that(!trial.settings.has_verbatim_answer()) }
    }

    pub(super) fn input_opener(&self, trial: &Trial) -> Opener<'_> {
        let cleans = !trial.settings.has_verbatim_input();
        Opener { decodes: trial.decodes.filter(|_| cleans), ..self.opener_that(cleans) }
    }

    pub(super) fn opener_that(&self, cleans: bool) -> Opener<'_> {
        Opener { repairs: cleans.then_some(&self.repairs), decodes: None }
    }

    pub(super) fn attempt(
        &self,
        program: &Program,
        trial: &Trial,
        slack: f64,
        keep_output: bool,
    ) -> Result<Attempt> {
        let own = self.own_command(program, trial)?;
        let program = own.as_deref().unwrap_or(program);
        self.in_either_encoding(trial, &|trial| self.all_passes(program, trial, slack, keep_output))
    }

    /// The case's own `command`, if `program` is the problem's and so not one that the user named.
    pub(super) fn own_command(
        &self,
        program: &Program,
        trial: &Trial,
    ) -> Result<Option<Arc<Program>>> {
        let (Some(own), Some(usual)) = (&trial.settings.invocation.command, &self.problem.command)
        else {
            return Ok(None);
        };
        let is_usual = self.tool(usual).is_ok_and(|it| it.fingerprint == program.fingerprint);
        is_usual.then(|| self.tool(&Source::Command(own.clone()))).transpose()
    }

    fn all_passes(
        &self,
        program: &Program,
        trial: &Trial,
        slack: f64,
        keep_output: bool,
    ) -> Result<Attempt> {
        let stated = trial.bounds(program.time_factor);
        let allowance =
            Allowance { stated, enforced: Bounds { cpu: stated.cpu.mul_f64(slack), ..stated } };
        let run = |trial: &Trial| match &trial.settings.interactor {
            Some(interactor) => self.interact(program, trial, interactor, allowance, keep_output),
            None => self.feed(program, trial, allowance, keep_output),
        };
        let most = trial.settings.passes();
        let (mut attempt, mut pass) = (run(trial)?, 1);
        while let Some(next) = attempt.ruling.next_pass.take() {
            ensure!(
                pass < most,
                "the checker or interactor asked for more than {most} passes; raise `passes`, or \
                 in a package `validation_passes`"
            );
            let later =
                run(&Trial { input: Data::Bytes(&next.input), notes: &next.notes, ..*trial })?;
            (attempt, pass) = (later.after(&attempt), pass + 1);
        }
        if most > 1 && attempt.ruling.verdict != Verdict::Ac {
            attempt.ruling.message.insert_str(0, &format!("pass {pass}: "));
        }
        self.retries.note(program, trial.group, attempt.ruling.verdict, attempt.was_alone);
        Ok(attempt)
    }

    fn feed(
        &self,
        program: &Program,
        trial: &Trial,
        allowance: Allowance,
        keep_output: bool,
    ) -> Result<Attempt> {
        let (checkers, expected) = (self.checkers(trial)?, &trial.settings.expected);
        let is_merged = expected.stderr == Stderr::Merge;
        let mut output = Output::new(keep_output || is_merged || !checkers.is_empty());
        let mut cell = self.stage(program, trial, allowance.enforced)?;
        cell.command.stderr = match expected.stderr {
            Stderr::Ignore => ErrorStream::Ends,
            Stderr::Check => ErrorStream::Kept,
            Stderr::Merge => ErrorStream::Merged,
        };
        let stdin = self.deliver_input(trial, &mut cell)?;
        let stdin = trial.settings.invocation.stdin.as_deref().map_or(stdin, Data::File);
        let mut input = self.input_opener(trial).input(stdin)?;
        let mut running = cell.start(Input::CopyOf(&mut input))?;
        let (mut compared, mut raw_end) = (None, None);
        let mut check = |source: &mut dyn Read, output: &mut Output| {
            let rewrite = &trial.settings.rewrite;
            if rewrite.is_empty() {
                return self.compare(trial, &mut output.tap(source));
            }
            let mut raw = Vec::new();
            source.read_to_end(&mut raw)?;
            raw_end.get_or_insert_with(|| raw[raw.len().saturating_sub(CRASH_REPORT)..].to_vec());
            self.compare(trial, &mut output.tap(&rewrite.sorted(rewrite.replaced(raw))[..]))
        };
        if expected.output_file.is_none() {
            compared = check(&mut running, &mut output)?;
        } else {
            let mut printed = Output::new(false);
            io::copy(&mut printed.tap(&mut running), &mut io::sink())?;
            output.printed = (printed.length > 0).then(|| printed.shown());
        }
        let mut outcome = allowance.mark_overrun(running.finish()?);
        if let Some(name) = &expected.output_file {
            compared = match workspace::written(&cell, name, allowance.stated.output) {
                Ok(mut file) => check(&mut file, &mut output)?,
                Err(ruling) => Some(*ruling),
            };
        }
        let more = self.check_more(trial, &cell, &mut outcome, &mut output)?;
        let was_alone = cell.was_alone();
        drop(cell);
        if is_merged && !outcome.succeeded() {
            let start = output.length.saturating_sub(CRASH_REPORT);
            match raw_end {
                Some(end) => outcome.stderr_head.extend(end),
                None => output.copy_to(start, &mut outcome.stderr_head)?,
            }
        }
        let ruling = match classify::failure(program, &outcome, &allowance.stated, trial.ending()) {
            Some(failure) => {
                let is_checked = trial.answer.is_some() && trial.settings.mode() != Some(Mode::Any);
                let is_right =
                    compared.is_some_and(|it| it.verdict == Verdict::Ac) && more.is_none();
                failure.noting_right_output(is_checked && is_right && output.length > 0)
            }
            None => {
                let main = compared
                    .map_or_else(|| self.run_checkers(&checkers, trial, &mut output), Ok)?;
                more.filter(|_| main.verdict == Verdict::Ac).unwrap_or(main)
            }
        };
        Ok(Attempt { ruling, outcome, output, transcript: Vec::new(), was_alone })
    }

    /// Reads `output` to its end. `None` where the verdict is a checker program's to give.
    pub(super) fn compare(&self, trial: &Trial, output: &mut dyn Read) -> Result<Option<Ruling>> {
        let ruling = match (&trial.settings.checker, trial.answer) {
            (_, None) => Some(Ruling::accepted()),
            (Checker::Programs(_), _) => None,
            (Checker::Compare(rules), Some(answer)) => {
                let answer = self.opener(trial).open(answer)?;
                Some(compare_parts(rules, trial.settings, answer, output)?)
            }
        };
        io::copy(output, &mut io::sink())?;
        Ok(ruling)
    }

    /// Keeps standard error and the files in `outputs`, and returns the first that is wrong.
    fn check_more(
        &self,
        trial: &Trial,
        cell: &Cell,
        outcome: &mut Outcome,
        output: &mut Output,
    ) -> Result<Option<Ruling>> {
        let (expected, limit) = (&trial.settings.expected, trial.settings.limits.output);
        let rewrite = &trial.settings.rewrite;
        if expected.stderr == Stderr::Check {
            output.more.push((Channel::Stderr, rewrite.replaced(take(&mut outcome.stderr_whole))));
        }
        for name in &expected.outputs {
            let mut bytes = Vec::new();
            match workspace::written(cell, name, limit) {
                Ok(mut file) => file.read_to_end(&mut bytes)?,
                Err(ruling) => return Ok(Some(*ruling)),
            };
            output.more.push((Channel::File(name.clone()), rewrite.replaced(bytes)));
        }
        for ((channel, answer), (_, bytes)) in trial.more_answers.iter().zip(&output.more) {
            let answer = if answer.exists() { Data::File(answer) } else { Data::Bytes(b"") };
            let ruling = self.compare_channel(trial, channel, answer, bytes)?;
            if ruling.verdict != Verdict::Ac {
                return Ok(Some(ruling));
            }
        }
        Ok(None)
    }

    /// Compares what a case checks besides its main output.
    pub fn compare_channel(
        &self,
        trial: &Trial,
        channel: &Channel,
        answer: Data,
        output: &[u8],
    ) -> Result<Ruling> {
        let rules = trial.settings.rules_for(channel, matches!(answer, Data::Bytes(b"")));
        let mismatch = compare(&rules, self.opener(trial).open(answer)?, output)
            .with_context(|| format!("cannot compare {channel} with its answer"))?;
        let ruling = Ruling::of_comparison(mismatch);
        Ok(Ruling { message: format!("{channel}: {}", ruling.message), ..ruling })
    }
}

/// Compares the parts that `extract` matches, or all where it is not set.
fn compare_parts(
    rules: &Rules,
    settings: &Settings,
    mut answer: impl Read,
    output: &mut dyn Read,
) -> Result<Ruling> {
    let mismatch = match &settings.extract {
        // An answer that was sorted in another locale, or not at all, holds the same lines.
        None if settings.rewrite.sort
            && matches!(rules.mode, Mode::Lines | Mode::Tokens | Mode::Exact) =>
        {
            let mut expected = Vec::new();
            answer.read_to_end(&mut expected)?;
            compare(rules, &settings.rewrite.sorted(expected)[..], output)
        }
        None => compare(rules, answer, output),
        Some(extract) => {
            let (mut expected, mut actual) = (Vec::new(), Vec::new());
            answer.read_to_end(&mut expected)?;
            output.read_to_end(&mut actual)?;
            compare(rules, &extract.matches(&expected)[..], &extract.matches(&actual)[..])
        }
    };
    let mut ruling =
        Ruling::of_comparison(mismatch.context("cannot compare the output with its answer")?);
    if ruling.verdict != Verdict::Ac && settings.extract.is_some() {
        ruling.message.insert_str(0, "among the extracted matches, ");
    }
    Ok(ruling)
}
