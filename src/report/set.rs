//! The results of a set of problems. Each format shows them as one run, with ids such as `ex1/01`.

use std::io::Write;

use anyhow::Result;

use super::overview::{self, Overview};
use super::style::{self, BAD, BOLD, GOOD, Table, paint};
use super::terminal::{self, Verbosity};
use super::{Format, Report, json, verification};
use crate::base::text::inert;
use crate::base::units::{count, format_millis};
use crate::result::verification::{Severity, Verification};
use crate::result::{Member, Run, Set, Verdict};

impl Report for Set<Verification> {}

impl Report for Set<Run> {
    const HAS_ALL_FORMATS: bool = true;

    fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        match format {
            Format::Json => Ok(json::write(self, out)?),
            _ => joined(self).write(format, out),
        }
    }
}

/// Each problem that needs a look, and then a line for every problem.
pub fn runs(set: &Set<Run>, verbosity: Verbosity) -> String {
    let mut text = String::new();
    let mut table = Table::new("<<>>");
    table.header(["", "problem", "passed", "score"]);
    for Member { name, result: run, .. } in &set.problems {
        let Run { context, judgement } = run;
        let has_news = context.blessed.as_ref().is_some_and(|blessed| !blessed.is_empty())
            || context.repeat.as_ref().is_some_and(|repeat| !repeat.varying.is_empty());
        if verbosity == Verbosity::Verbose
            || verbosity == Verbosity::Normal && (has_news || !run.passes())
        {
            text += &(terminal::render(run, verbosity) + "\n");
        }
        table.row([
            style::verdict(judgement.verdict),
            inert(name),
            format!("{}/{}", judgement.passed(), judgement.counted()),
            if run.context.suite {
                String::new()
            } else {
                overview::fraction(judgement.score, judgement.max_score)
            },
            Overview::of(run).gate().unwrap_or_default().to_lowercase(),
        ]);
    }
    let passed = set.results().filter(|run| run.passes()).count();
    let sandbox = set.results().map(|run| &run.judgement.sandbox).min_by_key(|it| it.level);
    let sandbox = sandbox.map(ToString::to_string).unwrap_or_default();
    let total = total(set, passed, "passed");
    format!("{text}{table}\n{total}; sandbox {}\n", inert(&sandbox))
}

/// Each problem's findings, with its grid if it has an error, and then a line for every problem.
pub fn verifications(set: &Set<Verification>, brief: bool, verbose: bool) -> String {
    let mut text = String::new();
    let mut table = Table::new("<>>>>>>");
    table.header(["problem", "cases", "as expected", "slowest", "limit", "errors", "warnings"]);
    for Member { name, result, .. } in &set.problems {
        let findings = [Severity::Error, Severity::Warning].map(|severity| result.count(severity));
        let is_shown = verbose || result.mutants.is_some() || findings[0] > 0 && result.cases > 0;
        if is_shown || !result.findings.is_empty() {
            let report = verification::render(result, brief || !is_shown, verbose);
            text += &format!("{}\n{report}\n", paint(BOLD, inert(name)));
        }
        let met = result.solutions.iter().filter(|solution| solution.as_expected).count();
        let loosest = result.timing.last();
        let slowest = loosest.and_then(|timing| timing.slowest_right.as_ref());
        let times = [slowest.map(|run| run.cpu_ms), loosest.map(|timing| timing.limit_ms)];
        let row =
            [inert(name), result.cases.to_string(), format!("{met}/{}", result.solutions.len())];
        let times = times.map(|time| time.map_or_else(|| "-".to_owned(), format_millis));
        let findings = findings.map(|count| count.to_string());
        table
            .row(row.into_iter().chain(times).chain(findings).chain([verification::state(result)]));
    }
    let ready = set.results().filter(|result| result.is_ready()).count();
    let is_partial = |result: &&Verification| {
        result.checked_in_part && result.count(Severity::Error) == 0 && !result.is_incomplete
    };
    let what = match set.results().filter(is_partial).count() {
        0 => "ready".to_owned(),
        partial => format!("ready, {partial} checked in part"),
    };
    format!("{text}{table}\n{}\n", total(set, ready, &what))
}

fn total<T>(set: &Set<T>, good: usize, what: &str) -> String {
    let color = if good == set.problems.len() { GOOD } else { BAD };
    let problems = count(set.problems.len(), "problem");
    paint(color.bold(), format!("{}: {good} of {problems} {what}", inert(&set.name)))
}

/// One run that holds the cases of all.
fn joined(set: &Set<Run>) -> Run {
    let mut runs = set.problems.iter().map(|member| prefixed(&member.name, member.result.clone()));
    let mut whole = runs.next().unwrap_or_default();
    for Run { context, judgement } in runs {
        let into = &mut whole.judgement;
        // No baseline excuses a compile error or a missing program, so they outrank other failures.
        into.verdict = match judgement.verdict {
            verdict @ (Verdict::Ce | Verdict::Ns) => Verdict::of_run([verdict, into.verdict]),
            verdict => Verdict::of_run([into.verdict, verdict]),
        };
        into.score = into.score.zip(judgement.score).map(|(a, b)| a + b);
        into.max_score += judgement.max_score;
        for (all, more) in [
            (&mut into.reason, judgement.reason),
            (&mut into.compiler_output, judgement.compiler_output),
        ] {
            *all = all.take().into_iter().chain(more).reduce(|a, b| format!("{a}\n{b}"));
        }
        if into.program != judgement.program {
            (into.program, into.language) = ("each problem's program".to_owned(), None);
            whole.context.program_file = None;
        }
        into.mistake = None;
        into.warnings.extend(judgement.warnings);
        into.groups.extend(judgement.groups);
        into.cases.extend(judgement.cases);
        whole.context.absorb(context);
    }
    if let Some(baseline) = &mut whole.context.baseline {
        baseline.changes.sort_by_key(|change| change.kind);
    }
    whole.context.problem.clone_from(&set.name);
    whole
}

/// The run with the problem's name before each id and group.
fn prefixed(name: &str, mut run: Run) -> Run {
    let Run { context, judgement } = &mut run;
    let prefix = |id: &mut String| *id = format!("{name}/{id}").trim_end_matches('/').to_owned();
    for case in &mut judgement.cases {
        [&mut case.id, &mut case.group].into_iter().chain(&mut case.also_in).for_each(prefix);
    }
    judgement.groups.iter_mut().for_each(|group| prefix(&mut group.name));
    judgement.reason.iter_mut().for_each(|reason| reason.insert_str(0, &format!("{name}: ")));
    let files = std::mem::take(&mut context.input_files).into_iter();
    context.input_files = files.map(|(id, file)| (format!("{name}/{id}"), file)).collect();
    let lines = std::mem::take(&mut context.input_lines).into_iter();
    context.input_lines = lines.map(|(id, line)| (format!("{name}/{id}"), line)).collect();
    // Two problems' programs may have files of the same name.
    let causes = judgement.cases.iter_mut().map(|case| &mut case.cause);
    for file in causes.chain([&mut judgement.cause]).flatten().flat_map(|cause| &mut cause.file) {
        context.source_files.get(file).into_iter().for_each(|path| file.clone_from(path));
    }
    let paths = std::mem::take(&mut context.source_files).into_values();
    context.source_files = paths.map(|path| (path.clone(), path)).collect();
    let changes = context.baseline.iter_mut().flat_map(|baseline| &mut baseline.changes);
    let varying = context.repeat.iter_mut().flat_map(|repeat| &mut repeat.varying);
    changes.map(|it| &mut it.id).chain(varying.map(|it| &mut it.id)).for_each(prefix);
    // A member is run again by `--problem SET/NAME`, and here its ids hold the name.
    if let [flag, folder, ..] = context.rerun.as_mut_slice()
        && flag == "--problem"
        && let Some(set) = folder.strip_suffix(name)
    {
        *folder = if set.is_empty() { ".".to_owned() } else { set.to_owned() };
    }
    run
}
