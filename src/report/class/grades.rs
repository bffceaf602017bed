//! `grades.csv`: a row for every student.

use std::io::Write;

use anyhow::Result;

use super::summary;
use crate::base::text::inert;
use crate::base::units::format_number;
use crate::report::csv::cell;
use crate::result::GroupResult;
use crate::result::class::{Class, Student};

const BEFORE_GROUPS: [&str; 5] = ["id", "name", "verdict", "score", "max_score"];
const AFTER_GROUPS: [&str; 3] = ["late", "mistake", "reason"];

pub fn write(class: &Class, out: &mut dyn Write) -> Result<()> {
    // Without this mark, Excel reads accents in a legacy encoding.
    out.write_all("\u{feff}".as_bytes())?;
    let mut csv = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    let mut write_row = |row: Vec<String>| csv.write_record(row.iter().map(|text| safe(text)));
    let groups = summary::groups(class);
    let titles = groups.iter().map(|group| title(group));
    write_row(
        BEFORE_GROUPS
            .map(String::from)
            .into_iter()
            .chain(titles)
            .chain(AFTER_GROUPS.map(String::from))
            .collect(),
    )?;
    for student in &class.students {
        write_row(row(student, &groups))?;
    }
    for person in class.roster.iter().flat_map(|roster| &roster.absent) {
        let mut row = vec![person.id.clone(), person.name.clone()];
        row.resize(BEFORE_GROUPS.len() + groups.len() + AFTER_GROUPS.len() - 1, String::new());
        row.push("sent nothing".to_owned());
        write_row(row)?;
    }
    Ok(csv.flush()?)
}

/// Where the list separator is a semicolon, Excel starts a new cell after one even in this file.
fn safe(text: &str) -> String {
    inert(text).split(';').map(cell).collect::<Vec<_>>().join(";")
}

/// A group without points shows its cases passed, as one number: `3/5` would become a date.
fn title(group: &GroupResult) -> String {
    let is_taken = BEFORE_GROUPS.iter().chain(&AFTER_GROUPS).any(|title| *title == group.name);
    match group.max_score {
        None => format!("{} (cases passed)", group.name),
        Some(_) if is_taken => format!("{} (points)", group.name),
        Some(_) => group.name.clone(),
    }
}

fn row(student: &Student, groups: &[&GroupResult]) -> Vec<String> {
    let judgement = &student.judgement;
    let number =
        |value: Option<f64>| value.map(|value| format_number(value, 2)).unwrap_or_default();
    let points =
        |group: Option<&GroupResult>| {
            let group = group.filter(|_| judgement.score.is_some());
            number(group.and_then(|group| {
                group.max_score.map_or(Some(group.passed as f64), |_| group.score)
            }))
        };
    let mut row = vec![
        student.who.id.clone(),
        student.who.name.clone(),
        judgement.verdict.to_string(),
        number(judgement.score),
        number(Some(judgement.max_score)),
    ];
    row.extend(summary::groups_of(student, groups).into_iter().map(points));
    row.push(if student.late { "late" } else { "" }.to_owned());
    row.push(judgement.mistake.as_ref().map(|mistake| mistake.name.clone()).unwrap_or_default());
    row.push(summary::reason(student).unwrap_or_default());
    row
}
