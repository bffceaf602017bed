//! Keeps what a failed run showed: its difference, its streams, and a hint where one is plain.

use std::mem::take;
use std::path::Path;

use super::attempt::Attempt;
use super::diagnose::outputs::Texts;
use super::output::{Output, kept_stderr, shown_stderr};
use super::{Judge, Trial, classify};
use crate::base::units::MIB;
use crate::input::builtin;
use crate::input::roles::Explanation;
use crate::problem::{Channel, Settings};
use crate::program::Program;
use crate::result::{CaseResult, Detail, Evidence, OUTPUT_KEPT, SandboxLevel, Verdict};
use crate::runner::{Exit, Outcome, Stop};

/// A larger input is not searched for the part that failed.
const LARGEST_EXPLAINED: u64 = 4 * MIB;
const INPUT_SHOWN: u64 = 1000;

/// What runtimes print when the sandbox keeps a file from them.
const BLOCKED_FILE_SIGNS: [&str; 9] = [
    "permission denied",
    "no such file",
    "eacces",
    "enoent",
    "filenotfound",
    "no module named",
    "cannot find module",
    "could not find or load",
    "cannot open",
];
const BLOCKED_FILE_ADVICE: &str = "the sandbox shows a program only the system's files and its own; \
    if it needs another, add --allow-read PATH";
const WAITING_HINT: &str =
    "it used little CPU time, so it was sleeping or waiting for something that never came";

impl Judge<'_> {
    pub(super) fn add_detail(
        &self,
        program: &Program,
        trial: &Trial,
        attempt: &mut Attempt,
        result: &mut CaseResult,
    ) {
        let Attempt { ruling, outcome, output, transcript, .. } = attempt;
        let stderr = program.without_cache_paths(&shown_stderr(standard_error(outcome, output)));
        let input = self.input_opener(trial).head(trial.input, INPUT_SHOWN).unwrap_or_default();
        let mut evidence = Evidence {
            stderr: program.without_cache_paths(&kept_stderr(outcome)),
            status: match outcome.exit {
                Exit::Code(code) if outcome.stopped.is_none() => Some(code),
                _ => None,
            },
            misses_input: false,
        };
        if matches!(result.verdict, Verdict::Wa | Verdict::Re | Verdict::Tle) {
            let hint = program.input_hint(&stderr, |name| is_cases_file(trial.settings, name));
            evidence.misses_input = hint.is_some();
            ruling.hint = hint.map(str::to_owned).or(ruling.hint.take());
        }
        let waited = outcome.stopped == Some(Stop::Wall) && outcome.cpu * 4 < outcome.wall;
        let is_blocked = ruling.hint.is_none() && self.looks_blocked(outcome, &stderr);
        let mut detail = Detail {
            hint: ruling.hint.take().or(waited.then(|| WAITING_HINT.to_owned())),
            advice: is_blocked.then(|| BLOCKED_FILE_ADVICE.to_owned()),
            input: String::from_utf8_lossy(&input).into_owned(),
            stderr,
            evidence,
            transcript: take(transcript),
            output: output.head[..output.head.len().min(OUTPUT_KEPT)].to_vec(),
            ..Detail::default()
        };
        if result.verdict == Verdict::Wa
            && !ruling.diff.is_empty()
            && let Some(explanation) = self.builtin_explanation(trial, &output.head)
        {
            (result.message, detail.figure) = (explanation.message, explanation.figure);
        }
        detail.diff = take(&mut ruling.diff);
        if result.verdict == Verdict::Wa && detail.hint.is_none() {
            let likeness = Texts::of(self, trial, &detail).and_then(|it| it.certain(&detail.input));
            detail.hint = likeness.map(|likeness| likeness.finding.text());
        }
        // A built-in problem's figure says more than a list of numbers that differ.
        detail.unified =
            Some(take(&mut ruling.unified)).filter(|_| detail.figure.is_none()).unwrap_or_default();
        let shows_output =
            !detail.diff.is_empty() || !detail.unified.is_empty() || !detail.transcript.is_empty();
        let unshown = || (!shows_output && output.length > 0).then(|| output.shown());
        let printed = output.printed.clone().or_else(unshown);
        detail.printed = printed.map(|text| program.without_cache_paths(&text));
        result.detail = Some(Box::new(detail));
    }

    fn looks_blocked(&self, outcome: &Outcome, stderr: &str) -> bool {
        let stderr = stderr.to_lowercase();
        let has_sign = BLOCKED_FILE_SIGNS.iter().any(|sign| stderr.contains(sign))
            || matches!(outcome.exit, Exit::NotStarted(libc::ENOENT | libc::EACCES));
        has_sign && self.runner.sandbox().level != SandboxLevel::None
    }

    /// A trial's input and answer as a run gets them, unless either is longer than `most` bytes.
    pub fn texts(&self, trial: &Trial, most: u64) -> Option<(Vec<u8>, Vec<u8>)> {
        let input = self.input_opener(trial).head(trial.input, most + 1).ok()?;
        let answer = trial.answer.map(|it| self.opener(trial).head(it, most + 1));
        let answer = answer.transpose().ok()?.unwrap_or_default();
        (input.len().max(answer.len()) as u64 <= most).then_some((input, answer))
    }

    fn builtin_explanation(&self, trial: &Trial, output: &[u8]) -> Option<Explanation> {
        let (input, answer) =
            self.texts(trial, LARGEST_EXPLAINED).filter(|_| trial.answer.is_some())?;
        builtin::explainers().find_map(|explainer| explainer.explain(&input, &answer, output))
    }
}

/// Whether the case puts a file of this name into the working folder, or expects one there.
fn is_cases_file(Settings { invocation, expected, .. }: &Settings, name: &str) -> bool {
    let given = invocation.files.iter().map(|(_, name)| name).chain(&invocation.input_file);
    let mut known = given.chain(&expected.output_file).chain(&expected.outputs);
    known.any(|known| Path::new(name).starts_with(known))
}

/// Standard error, wherever the run has put it. One that is merged with the output is shown with
/// that, but for a sanitizer's report.
fn standard_error<'a>(outcome: &'a Outcome, output: &'a Output) -> &'a [u8] {
    let checked = output.more.iter().find(|(channel, _)| *channel == Channel::Stderr);
    let stderr = checked.map_or(&outcome.stderr_whole, |(_, bytes)| bytes);
    let has_report = |end| classify::sanitizer_report(&String::from_utf8_lossy(end)).is_some();
    if stderr.is_empty() && has_report(&outcome.stderr_head) {
        &outcome.stderr_head
    } else {
        stderr
    }
}
