//! HTML pages, each one file that works offline. `base.html` is the frame that all extend.

pub(super) mod run;

use askama::Template;

use crate::base::text::{inert, inert_block};
use crate::report::explain::{needs_unified, unified_lines};
use crate::result::{CaseResult, Cause, Detail, DiffLine, Figure, Side, Speaker};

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
