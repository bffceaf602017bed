//! What minos adds to a statement, in the statement's language: its words, the limits and the table
//! of subtasks.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::markdown::{self, escaped};
use crate::base::text::pattern::compiled;
use crate::base::units::{Limits, MIB, format_number};
use crate::problem::{Case, Group, Problem, Scoring};

/// The time limit and the memory limit of some cases, each as a range if the cases differ in it.
fn limits_of<'a>(problem: &Problem, cases: impl Iterator<Item = &'a Case>) -> [String; 2] {
    let mut all = Vec::from_iter(cases.map(|case| case.settings.limits));
    all.extend(all.is_empty().then_some(problem.settings.limits));
    let range = |figure: fn(&Limits) -> f64, unit| {
        let [least, most] = [f64::min, f64::max]
            .map(|pick| format_number(all.iter().map(figure).reduce(pick).unwrap_or(0.0), 3));
        if least == most { format!("{most} {unit}") } else { format!("{least}–{most} {unit}") }
    };
    [range(|it| it.time.as_secs_f64(), "s"), range(|it| it.memory as f64 / MIB as f64, "MiB")]
}

/// The time limit and the memory limit of the whole problem.
pub fn limits(problem: &Problem) -> [String; 2] {
    limits_of(problem, problem.cases().unwrap_or_default().iter())
}

/// The table in Markdown. There is none where a solution can earn only all or nothing.
pub fn table(problem: &Problem, words: &Words) -> Option<String> {
    let groups = Vec::from_iter(problem.groups.iter().filter(|it| points(problem, it) > 0.0));
    if groups.len() < 2 && groups.iter().all(|group| group.scoring == Scoring::All) {
        return None;
    }
    let whole = limits(problem);
    let notes = Vec::from_iter(groups.iter().map(|group| notes(problem, group, &whole, words)));
    let columns = if notes.iter().all(String::is_empty) { 2 } else { 3 };
    let row = |cells: [&str; 3]| format!("| {} |\n", cells[..columns].join(" | "));
    let mut table = row([&words.subtask, &words.points, &words.constraints]);
    table += &row(["---", "--:", "---"]);
    for (group, notes) in groups.iter().zip(&notes) {
        table += &row([&escaped(&group.name), &format_number(points(problem, group), 6), notes]);
    }
    Some(table)
}

/// A Polygon group's points may be those of its tests.
fn points(problem: &Problem, group: &Group) -> f64 {
    let parts = problem.scoring.iter().filter(|part| part.name == group.name);
    group.points.unwrap_or_else(|| parts.flat_map(|part| part.worths.values()).sum())
}

fn notes(problem: &Problem, group: &Group, whole: &[String; 2], words: &Words) -> String {
    let bounds = problem.about.bounds.get(&group.name).into_iter().flatten();
    let is_word = |field: &str| problem.roles.format.as_ref().is_some_and(|it| it.is_word(field));
    let bounds = Vec::from_iter(bounds.map(|(field, range)| match is_word(field) {
        true => bound(&format!("len({field})"), range),
        false => bound(field, range),
    }));
    let mut notes = vec![bounds.join(", ")];
    let cases = problem.cases().unwrap_or_default().iter();
    let own = limits_of(problem, cases.filter(|case| case.groups().any(|it| it == group.name)));
    for ((own, whole), name) in own.iter().zip(whole).zip([&words.time_limit, &words.memory_limit])
    {
        notes.extend((own != whole).then(|| format!("{name}: {own}")));
    }
    if !group.requires.is_empty() {
        notes.push(format!("{}: {}", words.requires, escaped(&group.requires.join(", "))));
    }
    notes.extend((group.scoring == Scoring::Each).then(|| words.by_case.clone()));
    notes.retain(|note| !note.is_empty());
    notes.join(". ")
}

/// Writes `n` and `2..1e9` as the formula 2 ≤ n ≤ 10⁹, and anything less plain as text.
fn bound(field: &str, range: &str) -> String {
    let steps = [
        (r"(\d)_(\d)", "$1$2"),
        (r"\b1e(-?\d+)", "10^{$1}"),
        (r"(\d)e(-?\d+)", r"$1 \cdot 10^{$2}"),
        (r"\*", r" \cdot "),
    ];
    let names = |text: &str| {
        let words = compiled(r"\b[A-Za-z]\w+");
        let italic =
            |word: &regex::Captures| format!(r"\mathit{{{}}}", word[0].replace('_', r"\_"));
        words.replace_all(text, italic).into_owned()
    };
    let side = |text: &str| {
        steps.iter().fold(names(text.trim()), |text, (from, to)| {
            compiled(from).replace_all(&text, *to).into_owned()
        })
    };
    let formula = match (field.strip_prefix("sum "), range.split_once("..")) {
        // A group gives a sum only an upper limit.
        (Some(term), ends) => {
            let most = side(ends.map_or(range, |(_, most)| most));
            match term.contains(['+', '-']) {
                true => format!(r"\sum ({}) \le {most}", side(term)),
                false => format!(r"\sum {} \le {most}", side(term)),
            }
        }
        (None, Some((least, most))) => {
            format!(r"{} \le {} \le {}", side(least), names(field), side(most))
        }
        (None, None) => format!("{} = {}", names(field), side(range)),
    };
    match markdown::to_mathml(&formula, false) {
        Ok(_) if !formula.contains(['|', '$', '%', '\n']) => format!("${formula}$"),
        _ => escaped(&format!("{field}: {range}")),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub problem: String,
    pub time_limit: String,
    pub memory_limit: String,
    pub input_file: String,
    pub output_file: String,
    /// The first is the heading that minos writes, and a statement's own may be any of them.
    pub samples: Vec<String>,
    pub sample_input: String,
    pub sample_output: String,
    pub sample_interaction: String,
    pub judge: String,
    pub program: String,
    /// These are headings, as `samples` are.
    pub scoring: Vec<String>,
    pub subtask: String,
    pub points: String,
    pub constraints: String,
    pub requires: String,
    pub by_case: String,
}

static ALL: LazyLock<BTreeMap<String, Words>> =
    LazyLock::new(|| toml::from_str(include_str!("words.toml")).expect("words.toml is valid"));

impl Words {
    /// English stands in for a language that the table lacks.
    pub fn of(language: &str) -> &'static Self {
        let code = language.split('-').next().unwrap_or_default();
        ALL.get(code).unwrap_or_else(|| &ALL["en"])
    }

    /// Whether `heading` is one of the `headings` of any language.
    pub fn is_among(heading: &str, headings: fn(&Self) -> &[String]) -> bool {
        let heading = heading.trim().trim_end_matches(':').to_lowercase();
        ALL.values().flat_map(headings).any(|known| known.to_lowercase() == heading)
    }
}

#[cfg(test)]
mod tests {
    use super::bound;

    #[test]
    fn a_bound_reads_as_a_formula() {
        assert_eq!(bound("n", "2..1e9"), r"$2 \le n \le 10^{9}$");
        assert_eq!(bound("max_k", "1_000..2e5"), r"$1000 \le \mathit{max\_k} \le 2 \cdot 10^{5}$");
        assert_eq!(bound("t", "1"), "$t = 1$");
        assert_eq!(bound("sum n", "5000"), r"$\sum n \le 5000$");
        assert_eq!(bound("len(s)", "1..5"), r"$1 \le \mathit{len}(s) \le 5$");
    }
}
