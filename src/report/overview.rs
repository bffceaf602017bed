//! What every format says about a run, as plain and inert text.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::explain::{self, Extent};
use super::style;
use crate::base::text::{inert, shell_line, shorten};
use crate::base::units::{KIB, count, format_millis, format_number, format_size};
use crate::result::{
    Against, CaseResult, Change, ChangeKind, Clock, FAILURES_EXPLAINED, GroupResult, Run, Verdict,
};

const LONGEST_MESSAGE: usize = 300;
const LONGEST_WHOLE_MESSAGE: usize = 4000;
const DETAILS_ARE_CUT: &str =
    "only the first failures are explained; run another with --filter to see its details";
const LONGEST_PROGRAM: usize = 100;
/// A suite's title has a longer command's first word alone.
const LONGEST_COMMAND: usize = 30;

pub struct Overview<'a> {
    pub run: &'a Run,
    /// This has each case's gravest change from the baseline, by its id.
    changes: HashMap<&'a str, &'a Change>,
    /// Whether the failures were too many for all to keep their details.
    lacks_details: bool,
}

impl<'a> Overview<'a> {
    pub fn of(run: &'a Run) -> Self {
        let changes =
            run.context.baseline.iter().flat_map(|baseline| baseline.changes.iter().rev());
        let changes = changes.map(|change| (change.id.as_str(), change)).collect();
        let mut later = run.judgement.failures().skip(FAILURES_EXPLAINED);
        Self { run, changes, lacks_details: later.any(|case| case.detail.is_none()) }
    }

    pub fn change(&self, case: &CaseResult) -> Option<&'a Change> {
        self.changes.get(case.id.as_str()).copied()
    }

    pub fn is_known_failure(&self, case: &CaseResult) -> bool {
        self.change(case).is_some_and(|change| change.kind == ChangeKind::StillFailing)
    }

    /// The failures that the baseline does not have: judge errors, then the rest in case order.
    pub fn new_failures(&self) -> Vec<&'a CaseResult> {
        let judgement = &self.run.judgement;
        let mut failures: Vec<_> =
            (judgement.failures()).filter(|case| !self.is_known_failure(case)).collect();
        failures.sort_by_key(|case| case.verdict != Verdict::Je);
        failures
    }

    /// The title reads like `bfs.c (c) on Walk the Maze, shard 1/4`.
    pub fn title(&self) -> String {
        let Run { context, judgement } = self.run;
        let mut title = shorten(&judgement.program, LONGEST_PROGRAM);
        if context.suite && title.len() > LONGEST_COMMAND {
            title = title.split(' ').next().unwrap_or_default().to_owned();
        }
        if title.is_empty() {
            title += "a program";
        }
        if let Some(language) = &judgement.language {
            title += &format!(" ({language})");
        }
        if !context.problem.is_empty() {
            title += &format!(" on {}", context.problem);
        }
        if let Some(part) = &context.shard {
            title += &format!(", shard {}", part.shard);
        }
        inert(&title)
    }

    /// The score reads like `70/100`. There is none for a suite, or where the cases that ran carry no points.
    pub fn score(&self) -> Option<String> {
        let judgement = &self.run.judgement;
        Some(fraction(judgement.score, judgement.max_score))
            .filter(|_| judgement.max_score != 0.0 && !self.run.context.suite)
    }

    /// The tally reads like `score 70/100, 28 of 40 cases passed`.
    pub fn tally(&self) -> String {
        let judgement = &self.run.judgement;
        let mut parts = Vec::from_iter(self.score().map(|score| format!("score {score}")));
        let number =
            |test: fn(&CaseResult) -> bool| judgement.cases.iter().filter(|it| test(it)).count();
        let cases = count(judgement.counted(), "case");
        parts.push(format!("{} of {cases} passed", judgement.passed()));
        let others = [
            (number(|case| !ran(case) && case.counts()), "not run"),
            (number(|case| case.skip.is_some()), "skipped"),
            (number(|case| case.xfail.is_some()), "failed as expected"),
        ];
        parts.extend(others.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")));
        parts.join(", ")
    }

    /// The verdict and the tally.
    pub fn headline(&self) -> String {
        let verdict = self.run.judgement.verdict;
        format!("{verdict} {}: {}", verdict.in_words(), self.tally())
    }

    /// Whether the run passes, in a word or two, where a baseline makes that differ from its verdict.
    pub fn gate(&self) -> Option<&'static str> {
        if self.run.is_too_slow() {
            return Some("Too slow");
        }
        self.run.context.baseline.as_ref()?;
        match (self.run.judgement.verdict == Verdict::Ac, self.run.passes()) {
            (true, false) => Some("Regression"),
            (false, true) => Some("No regression"),
            _ => None,
        }
    }

    pub fn slowest(&self) -> Option<&'a CaseResult> {
        self.first_highest(|case| (case.cpu_ms * 1000.0) as u64)
    }

    pub fn largest(&self) -> Option<&'a CaseResult> {
        self.first_highest(|case| case.memory_kib)
    }

    fn first_highest(&self, measure: impl Fn(&CaseResult) -> u64) -> Option<&'a CaseResult> {
        let cases = self.run.judgement.cases.iter();
        cases.filter(|case| ran(case)).min_by_key(|case| Reverse(measure(case)))
    }

    /// Labelled lines on the slowest case, the peak memory and the sandbox.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let runs = self.run.context.repeat.as_ref().map(|repeat| count(repeat.runs, "run"));
        let median = runs.map(|runs| format!(", median of {runs}")).unwrap_or_default();
        // A saved result may state no limits.
        let line = |case: &CaseResult, used, limit: Option<String>| {
            let limit = limit.map(|limit| format!(" of {limit}")).unwrap_or_default();
            format!("{used}{limit} ({}{median})", inert(&case.id))
        };
        let slowest = self.slowest().map(|case| {
            let limit = (case.time_limit_ms > 0.0).then(|| format_millis(case.time_limit_ms));
            ("slowest", line(case, time(case), limit))
        });
        let largest = self.largest().map(|case| {
            let limit = (case.memory_limit_kib > 0).then(|| kibibytes(case.memory_limit_kib));
            ("peak memory", line(case, memory(case), limit))
        });
        let sandbox = ("sandbox", inert(&self.run.judgement.sandbox.to_string()));
        let against = self.run.context.against.as_ref().map(|it| {
            let Against { program, ratio, low, high, cases, rounds, .. } = it;
            let (cases, rounds) = (count(*cases, "case"), count(*rounds, "round"));
            let other = inert(&shorten(program, LONGEST_PROGRAM));
            let line = format!(
                "{ratio:.2} times that of {other} ({low:.2} to {high:.2}; {cases}, {rounds})"
            );
            (if it.clock == Clock::Wall { "wall time" } else { "CPU time" }, line)
        });
        slowest.into_iter().chain(largest).chain(against).chain([sandbox]).collect()
    }

    /// What `--max-slowdown` found.
    pub fn slowdown(&self) -> Option<String> {
        let Against { low, high, max_slowdown, too_slow, .. } =
            self.run.context.against.as_ref()?;
        let most = (*max_slowdown)?;
        Some(match too_slow {
            true => {
                format!("too slow: at least {low:.2} times as long, and --max-slowdown is {most}")
            }
            false if *high <= most => format!("within --max-slowdown {most}"),
            false => format!("not surely slower than --max-slowdown {most}"),
        })
    }

    /// The mistake reads like `moves diagonally (matches on all 212 mazes)`.
    pub fn mistake(&self) -> Option<String> {
        let mistake = self.run.judgement.mistake.as_ref()?;
        Some(inert(&format!("{} ({})", mistake.name, mistake.evidence)))
    }

    /// The line reads like `1 regression against base.json: 1 slower, 2 fixed`.
    pub fn baseline(&self) -> Option<String> {
        let baseline = self.run.context.baseline.as_ref()?;
        let file = inert(&baseline.file);
        let mut line = match (baseline.regressions().count(), self.run.passes()) {
            (0, true) => format!("no regression against {file}"),
            (0, false) if self.run.is_too_slow() => format!("slower in all than {file}"),
            (0, false) => format!("not fully compared with {file}"),
            (regressions, _) => format!("{} against {file}", count(regressions, "regression")),
        };
        for (index, changes) in self.changes_by_kind().enumerate() {
            let separator = if index == 0 { ':' } else { ',' };
            line += &format!("{separator} {} {}", changes.len(), changes[0].kind.in_words());
        }
        Some(line)
    }

    /// No slice is empty.
    pub fn changes_by_kind(&self) -> impl Iterator<Item = &'a [Change]> + use<'a> {
        let baseline = self.run.context.baseline.iter();
        baseline.flat_map(|baseline| baseline.changes.chunk_by(|a, b| a.kind == b.kind))
    }

    /// The shell command that runs just this case again.
    pub fn rerun(&self, case: &CaseResult) -> String {
        let arguments = &self.run.context.rerun;
        let command = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        let (flags, command) = arguments.split_at(command);
        let filter = match case.id.starts_with('-') {
            true => vec![format!("--filter={}", case.id)],
            false => vec!["--filter".to_owned(), case.id.clone()],
        };
        inert(&format!("minos judge {}", shell_line(&[flags, &filter, command].concat())))
    }

    /// What is known of a failure, as lines of plain text.
    pub fn explanation(&self, case: &CaseResult, extent: Extent) -> String {
        let mut detail = style::strip(&explain::case(case, extent));
        if case.detail.is_none() && self.lacks_details {
            detail += &format!("{DETAILS_ARE_CUT}\n");
        }
        format!("{}\n{detail}rerun: {}\n", whole_message(case), self.rerun(case))
    }

    /// Says that failures go unexplained in a report that has room for `most`, if any do.
    pub fn unexplained(&self, most: usize) -> Option<&'static str> {
        (self.lacks_details || self.new_failures().len() > most).then_some(DETAILS_ARE_CUT)
    }
}

/// This is [`message`] with all that a checker said.
pub fn whole_message(case: &CaseResult) -> String {
    match case.counts() && !case.message.is_empty() {
        true => inert(&shorten(&case.message, LONGEST_WHOLE_MESSAGE)),
        false => message(case),
    }
}

pub fn ran(case: &CaseResult) -> bool {
    case.verdict != Verdict::Skip
}

/// Says why a case counts for nothing, as in `skipped: too slow`.
pub fn excuse(case: &CaseResult) -> Option<String> {
    let skip = case.skip.as_ref().map(|why| format!("skipped: {why}"));
    let xfail = || case.xfail.as_ref().map(|why| format!("{} as expected: {why}", case.verdict));
    Some(inert(&shorten(&skip.or_else(xfail)?, LONGEST_MESSAGE)))
}

/// What went wrong, or else the verdict in words.
pub fn message(case: &CaseResult) -> String {
    excuse(case).unwrap_or_else(|| match case.message.as_str() {
        "" => case.verdict.in_words().to_owned(),
        message => inert(&shorten(message, LONGEST_MESSAGE)),
    })
}

pub fn time(case: &CaseResult) -> String {
    if ran(case) { format_millis(case.cpu_ms) } else { String::new() }
}

pub fn memory(case: &CaseResult) -> String {
    if ran(case) { kibibytes(case.memory_kib) } else { String::new() }
}

pub fn kibibytes(kib: u64) -> String {
    format_size(kib.saturating_mul(KIB))
}

pub fn fraction(score: Option<f64>, most: f64) -> String {
    match score {
        Some(score) => format!("{}/{}", format_number(score, 2), format_number(most, 2)),
        None => "withheld".to_owned(),
    }
}

/// One row of the table of groups.
pub struct GroupRow {
    pub name: String,
    pub verdict: Verdict,
    pub passed: String,
    pub points: String,
    pub time: String,
    pub memory: String,
    pub note: String,
}

/// Returns at most `most` groups in order, preferring failed ones, and how many are left out.
pub fn groups(run: &Run, most: usize) -> (Vec<GroupRow>, usize) {
    let mut peaks: HashMap<&str, (f64, u64)> = HashMap::new();
    for case in run.judgement.cases.iter().filter(|case| ran(case)) {
        for group in case.groups() {
            let (time, memory) = peaks.entry(group).or_default();
            (*time, *memory) = (time.max(case.cpu_ms), case.memory_kib.max(*memory));
        }
    }
    let row = |group: &GroupResult| {
        let peak = peaks.get(group.name.as_str());
        GroupRow {
            name: if group.name.is_empty() { "(no group)".into() } else { inert(&group.name) },
            verdict: group.verdict,
            passed: format!("{}/{}", group.passed, group.total),
            points: group.max_score.map(|most| fraction(group.score, most)).unwrap_or_default(),
            time: peak.map(|&(time, _)| format_millis(time)).unwrap_or_default(),
            memory: peak.map(|&(_, memory)| kibibytes(memory)).unwrap_or_default(),
            note: group.note.as_deref().map(inert).unwrap_or_default(),
        }
    };
    let groups = &run.judgement.groups;
    if groups.iter().all(|group| group.name.is_empty()) {
        return (Vec::new(), 0);
    }
    let mut kept: Vec<_> = (0..groups.len()).collect();
    kept.sort_by_key(|&index| !groups[index].verdict.is_failure());
    kept.truncate(most);
    kept.sort_unstable();
    (kept.iter().map(|&index| row(&groups[index])).collect(), groups.len() - kept.len())
}
