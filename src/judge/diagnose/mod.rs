//! Gives each failure one diagnosis, once every verdict is settled.
//!
//! The evidence is ranked, and the first that there is decides:
//!
//! 1. The output has the right values in another form, so there is nothing to look for in the code.
//! 2. The program itself shows its fault: in a `traceback` or, when it is `rerun`, in a sanitizer's
//!    report, a `compiler`'s warning that the run bears out, or the place where it was stopped.
//! 3. A named `mistake` explains all the wrong answers, and then none gets a cause of its own.
//! 4. All the wrong `outputs` have something in common.
//!
//! Otherwise a failure has no cause, and its report shows only what was seen.

pub mod compiler;
mod finding;
pub mod mistake;
pub mod outputs;
mod rerun;
pub mod traceback;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use crate::judge::memcheck::Fault;
use crate::judge::{Judge, Trial, classify};
use crate::problem::{Case, Status};
use crate::program::{Built, Program, Source, SourceMap};
use crate::result::{CaseResult, Cause, Detail, Judgement, Verdict};
use finding::Finding;
use outputs::{Kind, Likeness, Seen, Texts};
use rerun::Rerunner;

/// So many wrong answers and crashes run again. Beyond that, only the first of each verdict does.
const MOST_RERUNS: usize = 3;
/// Cases are compared with each other only where they are this few, and have fewer bytes.
const MOST_COMPARED: usize = 200;
const LONGEST_COMPARED: usize = 2048;
const STATUS: &str = "it ends with an exit status other than 0, which means failure; end with `return 0` or `exit(0)`";

struct Failure<'a> {
    position: usize,
    trial: Trial<'a>,
    result: &'a CaseResult,
    detail: &'a Detail,
    likeness: Option<Likeness>,
    /// This is the diagnosis so far.
    finding: Option<Finding<'a>>,
}

impl Judge<'_> {
    /// Gives a cause to a compile error, and to those failures of `cases` whose details were kept.
    /// The judgement must have its mistake already.
    pub fn diagnose<'c>(
        &self,
        source: &Source,
        built: &Built,
        cases: impl IntoIterator<Item = &'c Case>,
        judgement: &mut Judgement,
    ) {
        let source = &source.with_candidate(built.entry().and_then(|it| it.candidate.as_deref()));
        let program = match built {
            Built::Ready(program) if judgement.failures().next().is_some() => program,
            Built::Ready(_) => return,
            Built::Failed(failure) => {
                let source_map = self.builder.source_map(source);
                let first = compiler::first_error(&failure.output, &source_map);
                judgement.cause = first.map(|error| Box::new(error.into_cause(false)));
                return;
            }
        };
        let (tests, cases): (HashMap<_, _>, HashMap<_, _>) =
            cases.into_iter().map(|case| (&*case.id, case)).partition(|it| !it.1.checks_output());
        let source_map = &self.builder.source_map(source);
        let rerunner =
            Rerunner { judge: self, source, program, source_map, checked: OnceCell::new() };
        let (mut reruns, mut causes) = (Reruns::default(), Vec::new());
        // What a student reads of a visible case must not depend on hidden ones, so those come last.
        for hidden in [false, true] {
            let ran = judgement.cases.iter().enumerate().filter(|(_, it)| {
                it.hidden == hidden && it.counts() && it.verdict != Verdict::Skip
            });
            let ran = ran.filter_map(|(position, it)| Some((position, *cases.get(&*it.id)?, it)));
            let ran = Vec::from_iter(ran);
            let failure = |&ran| Failure::of(self, program, source_map, ran);
            let mut failures = Vec::from_iter(ran.iter().filter_map(failure));
            reruns.run(&rerunner, &mut failures);
            if judgement.mistake.is_none() {
                compare_outputs(self, &ran, &mut failures);
            }
            causes.extend(failures.into_iter().map(|it| (it.position, it.cause())));
        }
        for (position, cause) in causes {
            judgement.cases[position].cause = cause.map(Box::new);
        }
        for result in judgement.cases.iter_mut().filter(|it| tests.contains_key(&*it.id)) {
            let detail = result.detail.as_ref();
            let finding = detail.and_then(|it| {
                of_memcheck(result, it, source_map)
                    .or_else(|| traceback::of_unit_test(result, it, source_map))
            });
            result.cause = finding.map(|it| Box::new(it.into_cause(result.hidden)));
        }
    }
}

/// A case that ran, after its position in the judgement and before its result.
type Ran<'a> = (usize, &'a Case, &'a CaseResult);

impl<'a> Failure<'a> {
    /// Reads what the first run left.
    fn of(
        judge: &Judge,
        program: &Program,
        source_map: &'a SourceMap,
        (position, case, result): Ran<'a>,
    ) -> Option<Self> {
        let detail =
            result.detail.as_deref().filter(|_| result.fails() && result.verdict != Verdict::Je)?;
        let trial = Trial::from(case);
        let texts = (result.verdict == Verdict::Wa).then(|| Texts::of(judge, &trial, detail));
        let likeness = texts.flatten().and_then(|texts| texts.likeness(&detail.input));
        let has_crashed = matches!(result.verdict, Verdict::Re | Verdict::Mle);
        let crash =
            has_crashed.then(|| crashed(judge, program, source_map, result, detail)).flatten();
        let finding = match (&detail.hint, crash) {
            // A crash has a hint where minos knows more of it than the error's name says.
            (Some(hint), Some(crash)) => Some(Finding { words: hint.clone(), ..crash }),
            (Some(hint), None) if detail.evidence.misses_input => Some(Finding::new(hint)),
            (_, crash) => {
                crash.or(likeness.clone().filter(|it| it.kind == Kind::Form).map(|it| it.finding))
            }
        };
        Some(Self { position, trial, result, detail, likeness, finding })
    }

    /// The finding, or else what is plain from this run alone.
    fn cause(self) -> Option<Cause> {
        let evidence = &self.detail.evidence;
        let status = evidence.status.filter(|&status| {
            let is_chosen = status != 0 && classify::from_shell(status).is_none();
            let must_be_zero = self.trial.settings.expected.status == Status::Is(0);
            self.result.verdict == Verdict::Re
                && is_chosen
                && must_be_zero
                && evidence.stderr.trim().is_empty()
        });
        self.finding
            .or(self.likeness.filter(|it| it.kind == Kind::Stray).map(|it| it.finding))
            .or(status.map(|status| Finding::new(STATUS).quoting(&format!("status {status}"))))
            .map(|finding| finding.into_cause(self.result.hidden))
    }
}

/// What standard error says of a crash. Under `--debug`, that may be a sanitizer's report.
fn crashed<'a>(
    judge: &Judge,
    program: &Program,
    source_map: &'a SourceMap,
    result: &CaseResult,
    detail: &Detail,
) -> Option<Finding<'a>> {
    let stderr = &detail.evidence.stderr;
    let Some(report) =
        classify::sanitizer_report(stderr).and_then(|_| compiler::reports(stderr).next())
    else {
        let leak = of_memcheck(result, detail, source_map);
        return leak.or_else(|| traceback::find(stderr, source_map));
    };
    report.finding(report.stack(&judge.builder, program, source_map), result.verdict)
}

/// What Valgrind has found, at the innermost of the program's own lines.
fn of_memcheck<'a>(
    result: &CaseResult,
    detail: &Detail,
    source_map: &'a SourceMap,
) -> Option<Finding<'a>> {
    let finding = Finding::new(Fault::words_for(&result.message)?);
    Some(finding.at(detail.evidence.stderr.lines().find_map(|line| source_map.place_in(line))))
}

/// What has been run again so far.
#[derive(Default)]
struct Reruns {
    verdicts: HashSet<Verdict>,
    runs: usize,
    cpu: Duration,
}

impl Reruns {
    /// The first failure of each verdict comes first. The runs stop once they have used as much CPU
    /// time as one case may.
    fn run<'a>(&mut self, rerunner: &Rerunner<'a>, failures: &mut [Failure<'a>]) {
        let open = failures.iter_mut().filter(|it| it.finding.is_none());
        let mut open =
            Vec::from_iter(open.map(|it| (!self.verdicts.insert(it.result.verdict), it)));
        open.sort_by_key(|(is_later, _)| *is_later);
        for (is_later, failure) in open {
            let is_quick = matches!(failure.result.verdict, Verdict::Wa | Verdict::Re);
            if is_later && (!is_quick || self.runs >= MOST_RERUNS)
                || self.cpu > failure.trial.settings.limits.time
            {
                continue;
            }
            let wraps = failure.likeness.iter().any(|it| it.finding.words == outputs::WRAPPED);
            if let Some(rerun) = rerunner.explain(&failure.trial, failure.result, wraps) {
                (failure.finding, self.cpu) = (rerun.finding, self.cpu + rerun.cpu);
                self.runs += 1;
            }
        }
    }
}

/// Gives the wrong answers what they all show, unless the program itself has shown a fault behind one.
fn compare_outputs(judge: &Judge, ran: &[Ran], failures: &mut [Failure]) {
    let is_form = |it: &Failure| it.likeness.as_ref().is_some_and(|it| it.kind == Kind::Form);
    let has_right_values =
        failures.iter().any(is_form) || ran.iter().any(|it| it.2.verdict == Verdict::Ac);
    let wrong = failures.iter_mut().filter(|it| it.result.verdict == Verdict::Wa && !is_form(it));
    let wrong = Vec::from_iter(wrong);
    if wrong.is_empty() || wrong.iter().any(|failure| failure.finding.is_some()) {
        return;
    }
    let words = |it: &&mut Failure| Some(it.likeness.as_ref()?.finding.words.clone());
    let values = wrong.iter().map(|failure| match failure.likeness.as_ref().map(|it| it.kind) {
        Some(Kind::Universal { .. }) if has_right_values => 0,
        Some(Kind::Universal { values }) => values,
        _ => outputs::LEAST_VALUES,
    });
    let is_shared = values.sum::<usize>() >= outputs::LEAST_VALUES
        && wrong.iter().all(|it| words(it) == words(&wrong[0]));
    let shared = wrong[0].likeness.clone().filter(|_| is_shared).map(|it| it.finding);
    let finding = shared.or_else(|| outputs::common_finding(&seen(judge, ran)?));
    wrong.into_iter().for_each(|failure| failure.finding.clone_from(&finding));
}

/// The texts of all the cases, if they are few, short and plainly compared.
fn seen(judge: &Judge, ran: &[Ran]) -> Option<Vec<Seen>> {
    let one = |&(_, case, result): &Ran| {
        let trial = Trial::from(case);
        outputs::plain_rules(&trial).filter(|_| trial.more_answers.is_empty())?;
        let text = |bytes: &[u8]| {
            (bytes.len() < LONGEST_COMPARED).then(|| String::from_utf8_lossy(bytes).into_owned())
        };
        let read = |data| text(&judge.opener(&trial).head(data, LONGEST_COMPARED as u64).ok()?);
        let (input, answer) = (read(trial.input)?, read(trial.answer?)?);
        let output = match (result.verdict, &result.detail) {
            (Verdict::Ac, _) => Some(answer.clone()),
            (Verdict::Wa, Some(detail)) => text(&detail.output),
            _ => None,
        };
        Some(Seen { input, answer, has_passed: result.verdict == Verdict::Ac, output })
    };
    (ran.len() <= MOST_COMPARED).then(|| ran.iter().map(one).collect())?
}
