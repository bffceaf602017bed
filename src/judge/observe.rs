//! One program on one input, with a verdict that depends neither on the machine's load nor on an
//! encoding.
//!
//! A case first runs with its bytes as they are stored. If it fails, and its input or an answer is
//! text in a legacy encoding, it runs once more with that text as UTF-8. A pass stands. A failure
//! that a guessed encoding may have caused, of the case or of the source, is a judge error.

use std::io::Write;

use anyhow::Result;

use super::attempt::Attempt;
use super::classify::Ruling;
use super::output::Output;
use super::retry::{self, Timeout};
use super::trial::legacy_lines;
use super::{Data, Judge, Trial};
use crate::base::units::{KIB, millis};
use crate::base::{files, interrupt, text};
use crate::problem::{Channel, Settings, Stderr};
use crate::program::Program;
use crate::result::{CaseResult, Points, Verdict};
use crate::runner::Exit;

const FITS_A_PIPE: usize = 16 << 10;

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
        self.result_of(self.confirmed_attempt(program, trial, keep), program, trial, keep)
    }

    /// One run that may go on to `slack` times its time limit, and whether its verdict is certain.
    pub(super) fn overrun(
        &self,
        program: &Program,
        trial: &Trial,
        slack: f64,
    ) -> Result<(CaseResult, bool)> {
        let run = || self.attempt(program, trial, slack, false);
        let attempt = self.retries.unless_starved(run(), run);
        let is_crowded_dialogue = trial.settings.interactor.is_some()
            && !attempt.as_ref().is_ok_and(|attempt| attempt.was_alone);
        let (result, _) = self.result_of(attempt, program, trial, false)?;
        let is_certain = retry::is_conclusive(&result, slack, is_crowded_dialogue);
        Ok((result, is_certain))
    }

    fn result_of(
        &self,
        attempt: Result<Attempt>,
        program: &Program,
        trial: &Trial,
        keep: bool,
    ) -> Result<(CaseResult, Output)> {
        let checked = attempt.and_then(|attempt| {
            let is_due = attempt.ruling.verdict == Verdict::Ac
                && self.checks_memory(program, trial.settings);
            Ok((attempt, is_due.then(|| self.memcheck(program, trial)).transpose()?.flatten()))
        });
        let (mut attempt, fault) = match checked {
            Ok(checked) => checked,
            Err(error) => {
                interrupt::check()?;
                let result =
                    trial.unmeasured(program.time_factor, Verdict::Je, format!("{error:#}"));
                return Ok((result, Output::new(false)));
            }
        };
        if let Some(fault) = &fault {
            attempt.ruling = Ruling::new(Verdict::Re, &fault.message);
        }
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
            self.add_detail(program, trial, &mut attempt, &mut result);
            if let Some((fault, detail)) = fault.zip(result.detail.as_mut()) {
                (detail.evidence.stderr, detail.stderr) = (fault.report.clone(), fault.report);
                (detail.hint, detail.printed) = (None, None);
            }
            withhold(&mut result, trial, || self.doubt(program, trial, &attempt));
        }
        if keep && trial.settings.expected.stderr == Stderr::Ignore {
            attempt.output.more.push((Channel::Stderr, attempt.outcome.stderr_whole));
        }
        Ok((result, attempt.output))
    }

    /// Runs the case again alone where other work may have decided its verdict.
    fn confirmed_attempt(
        &self,
        program: &Program,
        trial: &Trial,
        keep_output: bool,
    ) -> Result<Attempt> {
        let run = |slack| self.attempt(program, trial, slack, keep_output);
        let first = self.retries.unless_starved(run(self.retries.slack()), || run(1.0))?;
        if first.ruling.verdict != Verdict::Tle {
            return Ok(first);
        }
        let was_killed = first.outcome.exit == Exit::Signal(libc::SIGKILL);
        let timeout =
            Timeout { program, group: trial.group, was_alone: first.was_alone, was_killed };
        self.retries.confirm(&timeout, || run(1.0)).unwrap_or(Ok(first))
    }

    /// What the checker alone says of an output: AC, WA or JE, and its message.
    pub fn check(&self, trial: &Trial, output: &[u8]) -> Result<(Verdict, String)> {
        self.rule_on(trial, output).map(|ruling| (ruling.verdict, ruling.message))
    }

    pub(super) fn rule_on(&self, trial: &Trial, output: &[u8]) -> Result<Ruling> {
        let checkers = self.checkers(trial)?;
        let mut kept = Output::new(true);
        let compared = self.compare(trial, &mut kept.tap(output))?;
        compared.map_or_else(|| self.run_checkers(&checkers, trial, &mut kept), Ok)
    }

    /// Calls `run` as the top of this file describes, and notes any doubt in the ruling.
    pub(super) fn in_either_encoding(
        &self,
        trial: &Trial,
        run: &dyn Fn(&Trial) -> Result<Attempt>,
    ) -> Result<Attempt> {
        let stored = run(trial)?;
        if matches!(stored.ruling.verdict, Verdict::Ac | Verdict::Je) {
            return Ok(stored);
        }
        let stated = self.problem.languages.encoding;
        let (settings, mut lines, mut last) = (trial.settings, Vec::new(), None);
        let input = Some(trial.input).filter(|_| !settings.has_verbatim_input());
        let more = trial.more_answers.iter().map(|(_, path)| Data::File(path));
        // An exact comparison is of bytes, unless the problem says that they are text.
        let answers = (trial.answer.into_iter().chain(more))
            .filter(|_| stated.is_some() || !settings.has_verbatim_answer());
        for (data, is_answer) in
            input.map(|it| (it, false)).into_iter().chain(answers.map(|it| (it, true)))
        {
            let (Data::File(path) | Data::Captures(path, _)) = data else { continue };
            let own = if path.is_file() { legacy_lines(path)? } else { continue };
            if !own.is_empty() {
                lines.extend(own.into_iter().chain([b'\n']));
                last = Some((path, is_answer));
            }
        }
        let decoded = text::decode_as(&lines, stated);
        let Some((path, is_answer)) = last.filter(|_| stated.is_none() || !decoded.is_malformed)
        else {
            return Ok(stored);
        };
        let mut attempt = stored;
        // Where only the input is legacy text, to decode it may be the very task of the program.
        if is_answer || stated.is_some() {
            let second = run(&Trial { decodes: Some(decoded.encoding), ..*trial })?;
            let prints_utf8 = text::legacy_lines(&attempt.output.head[..])?.is_empty();
            if prints_utf8 || second.ruling.verdict == Verdict::Ac {
                attempt = second;
            }
        }
        attempt.ruling.doubt = decoded.doubt(&files::shown(path));
        Ok(attempt)
    }

    /// Why the failure of `attempt` may be the fault of a guessed encoding.
    pub(super) fn doubt(
        &self,
        program: &Program,
        trial: &Trial,
        attempt: &Attempt,
    ) -> Option<String> {
        let of_referee = || {
            // A referee's own strings are mostly its messages, and cannot match plain ASCII.
            let mut referees =
                trial.settings.referees().filter(|_| !attempt.output.head.is_ascii());
            referees.find_map(|it| Some(self.tool(&it.source).ok()?.doubt()?.to_owned()))
        };
        program.doubt().map(str::to_owned).or(attempt.ruling.doubt.clone()).or_else(of_referee)
    }
}

/// Turns a failure into a judge error if there is `doubt`, unless the case is expected to fail.
pub fn withhold(result: &mut CaseResult, trial: &Trial, doubt: impl FnOnce() -> Option<String>) {
    if result.verdict.is_failure()
        && result.verdict != Verdict::Je
        && trial.settings.xfail.is_none()
        && let Some(doubt) = doubt()
    {
        // A judge error's message becomes the reason of the whole run, and so travels further.
        let failure =
            if trial.settings.hidden { result.verdict.in_words() } else { &result.message };
        result.message = format!("{doubt}. As it was read, the case fails: {failure}");
        (result.verdict, result.points) = (Verdict::Je, None);
    }
}
