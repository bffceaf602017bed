//! The teacher's page.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use askama::Template;

use super::summary;
use crate::base::text::{all_of, inert};
use crate::base::units::{count, format_number};
use crate::report::overview;
use crate::result::class::{Class, ExcerptLine, FEEDBACK, Passage, Similar, Student};
use crate::result::{GroupResult, Verdict};

const MOST_GROUPS: usize = 40;
const MOST_CASES: usize = 12;
const MOST_PAIRS: usize = 200;
/// Tenths of the maximum, and full points.
const BINS: usize = 11;
/// The style sheet has this many colours for passages.
const COLOURS: usize = 4;

#[derive(Template)]
#[template(path = "class/index.html")]
struct Page<'a> {
    class: &'a Class,
    /// Whether the students' pages lie beside this one.
    linked: bool,
    groups: Vec<&'a GroupResult>,
    by_id: HashMap<&'a str, &'a Student>,
}

/// A labelled bar.
struct Bar {
    label: String,
    number: usize,
    of: usize,
}

impl Bar {
    fn percent(&self) -> usize {
        self.number * 100 / self.of.max(1)
    }
}

/// One program of a similar pair.
struct Side<'a> {
    name: String,
    rows: Vec<Row<'a>>,
}

enum Row<'a> {
    File(&'a str),
    /// Some lines are left out here.
    Gap,
    /// `starts` has the number and the caption of a passage that starts at this line.
    Line {
        line: &'a ExcerptLine,
        starts: Option<(usize, String)>,
    },
}

pub fn render(class: &Class, linked: bool) -> Result<String> {
    let mut groups = summary::groups(class);
    groups.truncate(MOST_GROUPS);
    let by_id = class.students.iter().map(|student| (student.who.id.as_str(), student)).collect();
    Ok(Page { class, linked, groups, by_id }.render()?)
}

impl Page<'_> {
    fn distribution(&self) -> Vec<Bar> {
        let (most, tenths) = (self.class.max_score(), (BINS - 1) as f64);
        let mut numbers = [0; BINS];
        for score in self.class.students.iter().filter_map(|student| student.judgement.score) {
            // The nudge keeps a score that is on a boundary from falling below it.
            numbers[((score * tenths / most + 1e-9) as usize).min(BINS - 1)] += 1;
        }
        let of = numbers.into_iter().max().unwrap_or(0);
        let label = |bin: usize| {
            format_number(most * bin as f64 / tenths, 1) + if bin + 1 < BINS { "+" } else { "" }
        };
        (0..BINS).map(|bin| Bar { label: label(bin), number: numbers[bin], of }).collect()
    }

    /// Counts, of the students whose programs ran on each case, how many failed it.
    fn hardest_cases(&self) -> Vec<Bar> {
        let (mut bars, mut places) = (Vec::new(), HashMap::new());
        let cases = self.class.students.iter().flat_map(|student| &student.judgement.cases);
        for case in cases.filter(|case| overview::ran(case) && case.verdict != Verdict::Je) {
            let place = *places.entry(&case.id).or_insert_with(|| {
                bars.push(Bar { label: inert(&case.id), number: 0, of: 0 });
                bars.len() - 1
            });
            bars[place].number += usize::from(case.fails());
            bars[place].of += 1;
        }
        bars.retain(|bar| bar.number > 0);
        bars.sort_by_key(|bar| Reverse(bar.number));
        bars.truncate(MOST_CASES);
        bars
    }

    fn notes(&self, student: &Student) -> Vec<String> {
        [summary::steps(self.class, student), student.notes.clone()].concat()
    }

    fn full_points(&self) -> usize {
        let judgements = self.class.students.iter().map(|student| &student.judgement);
        judgements.filter(|judgement| judgement.score >= Some(judgement.max_score)).count()
    }

    /// A group's points, or else its cases passed.
    fn mark(&self, group: &GroupResult) -> String {
        match (group.score, group.max_score) {
            (Some(score), _) => format_number(score, 2),
            (None, Some(_)) => String::new(),
            (None, None) => group.passed.to_string(),
        }
    }

    /// A program that did not compile has that verdict in every group.
    fn verdict_of(&self, student: &Student, group: &GroupResult) -> Verdict {
        if group.verdict == Verdict::Skip && student.judgement.verdict == Verdict::Ce {
            return Verdict::Ce;
        }
        group.verdict
    }

    fn why_not_run(&self, student: &Student, group: &GroupResult) -> Option<&'static str> {
        match self.verdict_of(student, group) {
            Verdict::Ns => Some("not sent"),
            Verdict::Ce => Some("not built"),
            _ => None,
        }
    }

    fn sides<'p>(&self, pair: &'p Similar) -> Vec<Side<'p>> {
        let mut sides = Vec::new();
        for (own, excerpts) in pair.excerpts.iter().flatten().enumerate() {
            let mut rows = Vec::new();
            for excerpt in excerpts {
                rows.push(Row::File(&excerpt.file));
                let mut next = 1;
                for line in &excerpt.lines {
                    rows.extend((line.number != next).then_some(Row::Gap));
                    next = line.number + 1;
                    let starts = line.passage.and_then(|index| {
                        let both = pair.passages.get(index)?;
                        let caption = || format!("{} ⇄ {}", index + 1, lines_of(&both[1 - own]));
                        (both[own].first == line.number).then(|| (index + 1, caption()))
                    });
                    rows.push(Row::Line { line, starts });
                }
            }
            sides.push(Side { name: self.label_of([&pair.a, &pair.b][own]), rows });
        }
        sides
    }

    fn colour(&self, line: &ExcerptLine) -> usize {
        line.passage.unwrap_or(0) % COLOURS
    }

    fn out_of(&self, group: &GroupResult) -> String {
        group
            .max_score
            .map_or(count(group.total, "case"), |most| format!("of {}", format_number(most, 2)))
    }

    fn labels_of(&self, ids: &[&str]) -> String {
        all_of(&ids.iter().map(|id| self.label_of(id)).collect::<Vec<_>>())
    }

    /// A shard does not have everyone.
    fn label_of(&self, id: &str) -> String {
        inert(&self.by_id.get(id).map_or(id.to_owned(), |student| student.who.label()))
    }
}

fn lines_of(Passage { file, first, last }: &Passage) -> String {
    inert(&if first == last {
        format!("{file}:{first}")
    } else {
        format!("{file}:{first}–{last}")
    })
}
