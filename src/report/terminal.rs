//! A run as a person sees it. What matters most comes last, where the prompt is.

use std::collections::BTreeMap;

use super::explain::{self, Extent};
use super::overview::{self, Overview};
use super::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, Table, WARN, indent, paint};
use crate::base::text::{inert, inert_block, shorten};
use crate::base::units::{count, format_millis};
use crate::result::{CaseResult, ChangeKind, Detail, Run, Verdict};

/// Fixed, so that the text is the same in any terminal and in a pipe.
const WIDTH: usize = 80;
/// Cases are listed one by one while they fit in this many lines.
const CASE_LINES: usize = 32;
/// The changed lines that are shown of each of the first blessed answers.
const BLESSED_LINES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

pub fn render(run: &Run, verbosity: Verbosity) -> String {
    let view = View { overview: Overview::of(run), run, verbose: verbosity == Verbosity::Verbose };
    if verbosity == Verbosity::Quiet {
        let sandbox = inert(&run.judgement.sandbox.to_string());
        return format!("{}; sandbox {sandbox}\n{}", view.headline(), view.gate());
    }
    let sections = [
        paint(BOLD, view.overview.title()) + "\n",
        view.cases(),
        view.groups(),
        view.excused(),
        view.build_failure(),
        view.blessed(),
        view.failures(),
        view.varying(),
        view.changes(),
        view.mistake(),
        view.summary(),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

/// All that is known of a case whose output the user is asked to bless.
pub fn for_review(case: &CaseResult) -> String {
    let (id, message) = (paint(BOLD, inert(&case.id)), overview::whole_message(case));
    format!("{id}: {message}\n{}", indent("   ", &explain::case(case, Extent::Whole)))
}

struct View<'a> {
    overview: Overview<'a>,
    run: &'a Run,
    verbose: bool,
}

impl View<'_> {
    /// How many items of a list to show.
    fn most(&self, usually: usize) -> usize {
        if self.verbose { usize::MAX } else { usually }
    }

    fn nothing_ran(&self) -> bool {
        !self.run.judgement.cases.iter().any(overview::ran)
    }

    /// Every case with its time and memory, in as many columns as fit.
    fn cases(&self) -> String {
        if self.verbose {
            return self.cases_in_full();
        }
        let cases: Vec<_> =
            self.run.judgement.cases.iter().filter(|c| overview::ran(c) && c.counts()).collect();
        let mut table = Table::new("");
        for case in cases.iter().take(CASE_LINES * WIDTH) {
            let usage = format!("{:>6} {:>9}", overview::time(case), overview::memory(case));
            let verdict = format!("{} {}", padded(case.verdict), inert(&case.id));
            table.row([verdict, paint(DIM, usage)]);
        }
        let lines = in_columns(&table.to_string());
        if lines.lines().count() <= CASE_LINES {
            return lines;
        }
        paint(DIM, format!("{}; -v lists them all", count(cases.len(), "case"))) + "\n"
    }

    fn cases_in_full(&self) -> String {
        if self.nothing_ran() {
            return String::new();
        }
        let mut table = Table::new("<<>>>");
        table.header(["", "case", "CPU time", "wall time", "memory"]);
        for case in &self.run.judgement.cases {
            let wall = if overview::ran(case) { format_millis(case.wall_ms) } else { "".into() };
            let (time, memory) = (overview::time(case), overview::memory(case));
            let message = if case.message.is_empty() { "".into() } else { overview::message(case) };
            table.row([style::verdict(case.verdict), inert(&case.id), time, wall, memory, message]);
        }
        table.to_string()
    }

    fn groups(&self) -> String {
        let (groups, left_out) = overview::groups(self.run, self.most(20));
        if groups.is_empty() || self.nothing_ran() || self.run.judgement.cases.len() == 1 {
            return String::new();
        }
        let points = if groups.iter().all(|group| group.points.is_empty()) { "" } else { "points" };
        let mut table = Table::new("<<>>>>");
        table.header(["", "group", "passed", points, "slowest", "memory"]);
        for group in groups {
            let overview::GroupRow { name, verdict, passed, points, time, memory, note } = group;
            table.row([padded(verdict), name, passed, points, time, memory, note]);
        }
        table.to_string() + &more(left_out, "group")
    }

    /// The cases that are skipped, or failed as expected. The full table lists them already.
    fn excused(&self) -> String {
        let cases = self.run.judgement.cases.iter().filter(|case| !self.verbose && !case.counts());
        let mut table = Table::new("");
        for case in cases.clone().take(10) {
            table.row([inert(&case.id), paint(DIM, overview::message(case))]);
        }
        table.to_string() + &more(cases.count().saturating_sub(10), "case")
    }

    fn build_failure(&self) -> String {
        let judgement = &self.run.judgement;
        let Some(reason) = &judgement.reason else { return String::new() };
        let output = judgement.compiler_output.as_deref().unwrap_or_default();
        judgement.cause.as_deref().map(explain::cause).unwrap_or_default()
            + &explain::first_lines("compiler", output, self.most(30))
            + &more(output.trim_end().lines().count().saturating_sub(self.most(30)), "line")
            + &format!("{} {}\n", style::verdict(judgement.verdict), inert_block(reason))
    }

    /// The first failure of each verdict in full, and a line each for the next few.
    fn failures(&self) -> String {
        let failures = self.overview.new_failures();
        let room = self.most(if failures.first().is_some_and(|it| it.verdict == Verdict::Je) {
            6
        } else {
            3
        });
        let (mut explained, mut listed) = (Vec::<&CaseResult>::new(), Vec::new());
        for &case in &failures {
            let wanted = (self.verbose && case.detail.is_some())
                || failures.len() <= 2
                || case.verdict == Verdict::Je
                    && case.detail.as_ref().is_some_and(|it| it.printed.is_some())
                || explained.iter().all(|earlier| earlier.verdict != case.verdict)
                || case.cause().is_some_and(|cause| {
                    let mut told = explained.iter().filter_map(|earlier| earlier.cause());
                    cause.line.is_some() && told.all(|it| it.place() != cause.place())
                });
            if wanted && explained.len() < room { &mut explained } else { &mut listed }.push(case);
        }
        let mut blocks: Vec<_> = explained.iter().map(|case| self.failure(case)).collect();
        // The full table of cases has a line for each of them already.
        if !listed.is_empty() && !self.verbose {
            blocks.push(also_failing(&listed));
        }
        let unexplained = self.overview.unexplained(usize::MAX).filter(|_| self.verbose);
        blocks.extend(unexplained.map(|note| paint(DIM, note) + "\n"));
        blocks.join("\n")
    }

    fn failure(&self, case: &CaseResult) -> String {
        let detail = explain::case(case, if self.verbose { Extent::Whole } else { Extent::Brief });
        let rerun = format!("{} {}", paint(DIM, "rerun:"), self.overview.rerun(case));
        let (verdict, id) = (style::verdict(case.verdict), paint(BOLD, inert(&case.id)));
        format!(
            "{verdict} {id}: {}\n{}",
            overview::whole_message(case),
            indent("   ", &(detail + &rerun))
        )
    }

    fn blessed(&self) -> String {
        let Some(blessed) = &self.run.context.blessed else { return String::new() };
        let mut text = String::new();
        for (index, answer) in blessed.iter().take(self.most(30)).enumerate() {
            let done = paint(WARN.bold(), if answer.created { "created" } else { "changed" });
            text += &format!("{done} {}\n", inert(&answer.file));
            text += &explain::blessed(answer, self.most(if index < 5 { BLESSED_LINES } else { 0 }));
        }
        text + &more(blessed.len().saturating_sub(self.most(30)), "answer")
    }

    fn varying(&self) -> String {
        let Some(repeat) = &self.run.context.repeat else { return String::new() };
        let mut table = Table::new("");
        for case in repeat.varying.iter().take(self.most(10)) {
            table.row([paint(WARN.bold(), "flaky"), inert(&case.id), inert(&case.message)]);
        }
        table.to_string() + &more(repeat.varying.len().saturating_sub(self.most(10)), "case")
    }

    fn changes(&self) -> String {
        let mut table = Table::new("");
        for changes in self.overview.changes_by_kind() {
            let kind = changes[0].kind;
            let (color, shown) = match kind {
                _ if kind.is_regression() => (BAD.bold(), self.most(8)),
                ChangeKind::Fixed => (GOOD, self.most(5)),
                _ => (DIM, self.most(5)),
            };
            let label = paint(color, kind.in_words());
            for change in changes.iter().take(shown) {
                table.row([label.clone(), inert(&change.id), inert(&change.message)]);
            }
            if changes.len() > shown {
                table.row([label, paint(DIM, format!("and {} more", changes.len() - shown))]);
            }
        }
        table.to_string()
    }

    fn mistake(&self) -> String {
        let line = |mistake| format!("{} {mistake}\n", paint(ACCENT.bold(), "Probable mistake:"));
        let fix = self.run.judgement.fix.as_deref().map(super::fix::text);
        self.overview.mistake().map(line).into_iter().chain(fix).collect()
    }

    fn headline(&self) -> String {
        let verdict = self.run.judgement.verdict;
        let named =
            paint(style::of_verdict(verdict).bold(), format!("{verdict} {}", verdict.in_words()));
        format!("{named}: {}", self.overview.tally())
    }

    fn summary(&self) -> String {
        let mut facts = Table::new("");
        for (label, fact) in self.overview.facts() {
            facts.row([paint(DIM, label), fact]);
        }
        format!("{}\n{}{}", self.headline(), indent("   ", &facts.to_string()), self.gate())
    }

    /// The outcome of `--bless`, `--baseline` or `--max-slowdown`.
    fn gate(&self) -> String {
        if let Some(blessed) = &self.run.context.blessed {
            return paint(BOLD, format!("blessed {}", count(blessed.len(), "answer"))) + "\n";
        }
        let color = if self.run.passes() { GOOD } else { BAD };
        let lines = self.overview.baseline().into_iter().chain(self.overview.slowdown());
        lines.map(|line| paint(color.bold(), line) + "\n").collect()
    }
}

fn padded(verdict: Verdict) -> String {
    paint(style::of_verdict(verdict), format!("{verdict:3}"))
}

fn more(left_out: usize, noun: &str) -> String {
    if left_out == 0 {
        return String::new();
    }
    paint(DIM, format!("and {}; -v shows all", count(left_out, &format!("more {noun}")))) + "\n"
}

fn also_failing(cases: &[&CaseResult]) -> String {
    let (shown, rest) = cases.split_at(cases.len().min(5));
    let mut table = Table::new("");
    for case in shown {
        let named = format!("{} {}", style::verdict(case.verdict), inert(&case.id));
        table.row([named, shorten(&overview::message(case), WIDTH)]);
    }
    let mut counts = BTreeMap::new();
    rest.iter().for_each(|case| *counts.entry(case.verdict).or_insert(0) += 1);
    let counts: Vec<_> = counts.iter().map(|(verdict, n)| format!("{n} {verdict}")).collect();
    if rest.is_empty() {
        let wrote = |detail: &Detail| detail.printed.is_some() || !detail.stderr.is_empty();
        let hides_reason = shown.iter().any(|case| case.detail.as_deref().is_some_and(wrote));
        let note = hides_reason.then(|| paint(DIM, "-v shows what these printed") + "\n");
        return format!("{table}{}", note.unwrap_or_default());
    }
    format!(
        "{table}{}\n",
        paint(DIM, format!("and {} more ({}); -v shows all", rest.len(), counts.join(", ")))
    )
}

/// Lays lines of one width out in columns that read downward. A few lines stay as they are.
fn in_columns(text: &str) -> String {
    const GAP: usize = 3;
    let lines: Vec<_> = text.lines().collect();
    let widest = lines.iter().map(|line| style::width(line)).max().unwrap_or(0);
    let columns = if lines.len() <= 10 { 1 } else { ((WIDTH + GAP) / (widest + GAP)).max(1) };
    let height = lines.len().div_ceil(columns);
    let row = |row: usize| {
        let cells: Vec<_> = lines.iter().skip(row).step_by(height).copied().collect();
        cells.join(&" ".repeat(GAP)) + "\n"
    };
    (0..height).map(row).collect()
}
