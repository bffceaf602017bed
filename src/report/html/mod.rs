//! HTML pages, each one file that works offline. `base.html` is the frame that all extend.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use askama::Template;

use super::overview::{self, GroupRow, Overview, kibibytes, memory, time, whole_message};
use super::{explain, style};
use crate::base::text::{inert, inert_block, shorten};
use crate::base::units::format_millis;
use crate::report::explain::{needs_unified, unified_lines};
use crate::result::{
    Blessed, CaseResult, Cause, Context, Detail, DiffLine, Figure, Judgement, Side, Speaker,
    Verdict,
};

#[derive(Template)]
#[template(path = "html/failure.html")]
struct Failure<'a> {
    cause: Option<&'a Cause>,
    /// This is the hint of the case's `hint` key.
    own_hint: Option<&'a str>,
    detail: Option<&'a Detail>,
    hint: Option<&'a str>,
}

/// A case's cause and details, escaped, for a page that extends `base.html`.
pub fn failure(case: &CaseResult) -> askama::Result<String> {
    let (own_hint, detail) = (case.hint.as_deref(), case.detail.as_deref());
    Failure { cause: case.cause(), own_hint, detail, hint: case.hint() }.render()
}

/// A line's text before, at and after its first difference.
fn split_at_mark(line: &DiffLine) -> (String, String, String) {
    let mark = line.mark.unwrap_or(usize::MAX);
    let part = |skip, take| inert(&line.text.chars().skip(skip).take(take).collect::<String>());
    (part(0, mark), part(mark, 1), part(mark.saturating_add(1), usize::MAX))
}

fn columns(figure: &Figure) -> usize {
    figure.rows.iter().map(|row| row.chars().count()).max().unwrap_or(0)
}

/// An SVG path with a unit square for each wall.
fn walls(figure: &Figure) -> String {
    let rows = figure.rows.iter().enumerate();
    rows.flat_map(|(y, row)| {
        let walls = row.chars().enumerate().filter(|&(_, cell)| cell == '#');
        walls.map(move |(x, _)| format!("M{x} {y}h1v1h-1z"))
    })
    .collect()
}

/// The points of an SVG line through the middle of each cell of the route.
fn route(figure: &Figure) -> String {
    figure.route.iter().map(|(y, x)| format!("{x}.5,{y}.5 ")).collect()
}

/// Rows of a table that are laid out at once. Further cases wait as text until asked for, so
/// that a page of 100,000 opens promptly.
const PAGE: usize = 500;
const MOST_EXPLAINED: usize = 100;

#[derive(Template)]
#[template(path = "html/run.html")]
struct Page<'a> {
    overview: &'a Overview<'a>,
    context: &'a Context,
    judgement: &'a Judgement,
    groups: Vec<GroupRow>,
    groups_left_out: usize,
    charts: Vec<Chart>,
    counts: BTreeMap<Verdict, usize>,
    explained: Vec<&'a CaseResult>,
    unexplained: Option<&'static str>,
    first_cases: &'a [CaseResult],
    later_cases: &'a [CaseResult],
}

pub fn write(overview: &Overview, out: &mut dyn Write) -> Result<()> {
    let (context, judgement) = (&overview.run.context, &overview.run.judgement);
    let (groups, groups_left_out) = overview::groups(overview.run, PAGE);
    let mut counts = BTreeMap::new();
    judgement.cases.iter().for_each(|case| *counts.entry(case.verdict).or_insert(0) += 1);
    let mut explained: Vec<_> = judgement.failures().filter(|case| case.detail.is_some()).collect();
    explained.sort_by_key(|case| overview.is_known_failure(case));
    explained.truncate(MOST_EXPLAINED);
    let (first_cases, later_cases) = judgement.cases.split_at(judgement.cases.len().min(PAGE));
    let page = Page {
        overview,
        context,
        judgement,
        groups,
        groups_left_out,
        charts: charts(&judgement.cases),
        counts,
        explained,
        unexplained: overview.unexplained(MOST_EXPLAINED),
        first_cases,
        later_cases,
    };
    Ok(page.write_into(out)?)
}

fn wall_time(case: &CaseResult) -> String {
    if overview::ran(case) { format_millis(case.wall_ms) } else { String::new() }
}

fn brief_message(case: &CaseResult) -> String {
    inert(&shorten(&overview::excuse(case).unwrap_or_else(|| case.message.clone()), 120))
}

fn changes(answer: &Blessed) -> String {
    style::strip(&explain::blessed(answer, usize::MAX))
}

const MOST_BARS: usize = 120;

#[derive(Template)]
#[template(path = "html/chart.html")]
struct Chart {
    title: &'static str,
    cases_in_a_bar: usize,
    /// The height and label of each line of the grid.
    ticks: Vec<(f64, String)>,
    bars: Vec<Bar>,
    /// The limit, where all cases have the same.
    limit: Option<String>,
}

struct Bar {
    verdict: Verdict,
    /// The height is in percent of the plot, as `limit` is.
    height: f64,
    limit: f64,
    label: String,
}

/// How to read one measure off a case and write it down.
struct Measure {
    title: &'static str,
    used_and_limit: fn(&CaseResult) -> (f64, f64),
    format: fn(f64) -> String,
    /// The value at the foot of the plot.
    floor: f64,
    /// The ratio between lines of the grid.
    step: f64,
}

const TIME: Measure = Measure {
    title: "CPU time",
    used_and_limit: |case| (case.cpu_ms, case.time_limit_ms),
    format: format_millis,
    floor: 0.1,
    step: 10.0,
};

const MEMORY: Measure = Measure {
    title: "Memory",
    used_and_limit: |case| (case.memory_kib as f64, case.memory_limit_kib as f64),
    format: |kib| kibibytes(kib as u64),
    floor: 256.0,
    step: 4.0,
};

/// Plots the time and memory of every case against its limit, unless nothing ran under a known one.
/// The scale is logarithmic, since a run often takes a thousandth of what it may.
fn charts(cases: &[CaseResult]) -> Vec<Chart> {
    let plotted = |case: &&CaseResult| overview::ran(case) && case.time_limit_ms > 0.0;
    let ran: Vec<_> = cases.iter().filter(plotted).collect();
    if ran.is_empty() { Vec::new() } else { vec![chart(&ran, &TIME), chart(&ran, &MEMORY)] }
}

fn chart(cases: &[&CaseResult], measure: &Measure) -> Chart {
    let &Measure { title, used_and_limit: read, format, floor, step } = measure;
    let highest = cases.iter().map(|case| read(case)).map(|(used, limit)| used.max(limit));
    let top = highest.fold(floor * step, f64::max).min(1e12) * step.sqrt();
    let height = |value: f64| (100.0 * (value / floor).max(1.0).log(top / floor)).min(100.0);
    let cases_in_a_bar = cases.len().div_ceil(MOST_BARS);
    let bar = |cases: &[&CaseResult]| {
        let highest = cases.iter().max_by(|a, b| read(a).0.total_cmp(&read(b).0))?;
        let (used, limit) = read(highest);
        let (id, verdict) = (inert(&highest.id), highest.verdict);
        Some(Bar {
            verdict: Verdict::of_run(cases.iter().map(|case| case.verdict)),
            height: height(used),
            limit: height(limit),
            label: format!("{id}: {verdict}, {} of {}", format(used), format(limit)),
        })
    };
    let ticks = std::iter::successors(Some(floor), |value| Some(value * step));
    let limit = read(cases[0]).1;
    Chart {
        title,
        cases_in_a_bar,
        ticks: ticks.take_while(|&value| value < top).map(|at| (height(at), format(at))).collect(),
        bars: cases.chunks(cases_in_a_bar).filter_map(bar).collect(),
        limit: cases.iter().all(|case| read(case).1 == limit).then(|| format(limit)),
    }
}
