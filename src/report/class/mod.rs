//! A class's result in every format, and the pages that students are given.

mod feedback;
mod index;
pub mod summary;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, bail, ensure};
use quick_junit::{TestCase, TestCaseStatus, TestSuite};

use super::csv::cell;
use super::github::{self, Annotation};
use super::style::{self, BAD, BOLD, DIM, Table, WARN, paint};
use super::{Format, Report, gradescope, json, junit, markdown};
use crate::base::archive;
use crate::base::text::{all_of, inert, shorten};
use crate::base::units::{count, format_number};
use crate::class::folder::{Page, page_of};
use crate::result::class::{Class, FEEDBACK, Similar, Student};
use crate::result::rubric::Rubric;
use crate::result::{GroupResult, Verdict};

pub use feedback::FEEDBACK_ZIP;
pub use summary::quiet;

impl Report for Class {
    const HAS_ALL_FORMATS: bool = true;

    fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        let text = match (format, self.students.as_slice()) {
            (Format::Json, _) => return Ok(json::write(self, out)?),
            (Format::Csv, _) => return write_grades(self, out),
            (Format::Junit, _) => return junit(self, out),
            (Format::Gradescope, [only]) => {
                return gradescope::write(&summary::shown_judgement(only), out);
            }
            (Format::Gradescope, _) => {
                bail!("a Gradescope report is for one student; see `minos export gradescope`")
            }
            (Format::Html, _) => index::render(self, false)?,
            (Format::Markdown, _) => markdown(self),
            (Format::Github, _) => github(self),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}

/// The files in the `--out` folder that are not the roster or a student's page.
pub const OWN_FILES: [&str; 4] = ["index.html", "grades.csv", "results.json", FEEDBACK_ZIP];

/// The files of the `--out` folder, by name.
pub fn gradebook(class: &Class) -> Result<BTreeMap<String, Page<'_>>> {
    let index = page_of(index::render(class, true)?.into_bytes());
    let mut pages = BTreeMap::<_, Page>::from([("index.html".to_owned(), index)]);
    for (name, format) in [("grades.csv", Format::Csv), ("results.json", Format::Json)] {
        pages.insert(name.to_owned(), Box::new(move |out| class.write(format, out)));
    }
    for student in &class.students {
        // The name may come from a saved result.
        ensure!(
            !student.feedback.contains('/'),
            "the result names a page outside {FEEDBACK}; grade again"
        );
        let page: Page =
            Box::new(move |out| Ok(out.write_all(feedback::render(class, student)?.as_bytes())?));
        pages.insert(format!("{FEEDBACK}/{}", student.feedback), page);
    }
    let mut returned = class.students.iter().filter_map(|it| feedback::entry(class, it)).peekable();
    if class.is_whole() && returned.peek().is_some() {
        pages.insert(FEEDBACK_ZIP.to_owned(), page_of(archive::in_memory(returned)?));
    }
    Ok(pages)
}

/// A larger class is summed up, and listed in the pages.
const MOST_STUDENTS: usize = 40;
const MOST_IN_A_LIST: usize = 10;
const MOST_PAIRS: usize = 5;
const LONGEST_NAME: usize = 32;
const LONGEST_REMARK: usize = 64;

pub fn terminal(class: &Class) -> String {
    let mut text = paint(BOLD, summary::title(class)) + "\n";
    if (1..=MOST_STUDENTS).contains(&class.students.len()) {
        text += &format!("\n{}", students(class));
    }
    let mistakes =
        summary::mistakes(class).into_iter().filter(|_| class.students.len() > MOST_STUDENTS);
    let mistakes = mistakes.map(|(name, students)| format!("{:>4}  {name}", students.len()));
    text += &list(&paint(BOLD, "Probable mistakes"), mistakes.collect(), MOST_IN_A_LIST);
    let clusters = summary::clusters(class)
        .into_iter()
        .filter(|(_, students)| students.iter().all(|it| it.judgement.mistake.is_none()));
    let clusters = clusters.map(|(what, students)| format!("{:>4}  {what}", students.len()));
    text += &list(&paint(BOLD, "Fail in the same way"), clusters.collect(), MOST_IN_A_LIST);
    let pairs = summary::similar(class).into_iter().map(similar).collect();
    text += &list(&paint(BOLD, "Similar code, to review"), pairs, MOST_PAIRS);
    let changes = summary::changes(class).into_iter();
    let changes = changes.map(|[who, before, after]| format!("{who}: {before} → {after}"));
    text += &list(&paint(BOLD, "Grades that changed"), changes.collect(), MOST_STUDENTS);
    let [absent, unmatched] = summary::attendance(class);
    text += &list(&paint(WARN.bold(), "Sent nothing"), absent, MOST_STUDENTS);
    text += &list(&paint(WARN.bold(), "Not filled in the roster"), unmatched, MOST_STUDENTS);
    let withheld = summary::withheld(class)
        .map(|student| format!("{}: {}", label(student), summary::remark(student)));
    text += &list(
        &paint(BAD.bold(), format!("No grade{}", summary::after(class).replacen(' ', ", ", 1))),
        withheld.collect(),
        MOST_IN_A_LIST,
    );

    let verdicts = summary::verdicts(class)
        .into_iter()
        .map(|(verdict, number)| format!("{number} {}", style::verdict(verdict)));
    let verdicts = verdicts.collect::<Vec<_>>().join(", ");
    let sandbox = paint(DIM, format!("sandbox: {}", summary::sandbox(class)));
    format!("{text}\n{}\n{verdicts}\n{sandbox}\n", paint(BOLD, summary::headline(class)))
}

fn label(student: &Student) -> String {
    inert(&student.who.label())
}

fn similar((ids, pair): (Vec<&str>, &Similar)) -> String {
    inert(&format!(
        "{:>4}  {}{}",
        summary::percent(pair.similarity),
        all_of(&ids),
        summary::in_problem(pair)
    ))
}

fn students(class: &Class) -> String {
    let mut table = Table::new("<<<><");
    for student in &class.students {
        table.row([
            shorten(&label(student), LONGEST_NAME),
            if summary::is_late(student) { paint(WARN, "late") } else { String::new() },
            style::verdict(student.judgement.verdict),
            summary::score(student),
            shorten(&summary::remark(student), LONGEST_REMARK),
        ]);
    }
    style::indent("  ", &table.to_string())
}

fn list(heading: &str, mut lines: Vec<String>, most: usize) -> String {
    if lines.len() > most {
        let more = lines.split_off(most).len();
        lines.push(paint(DIM, format!("and {more} more")));
    }
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n{heading}\n{}", style::indent("  ", &lines.join("\n")))
    }
}

pub fn markdown(class: &Class) -> String {
    use markdown::{cell, code, table};
    let student = |student: &Student| {
        let verdict = student.judgement.verdict.to_string();
        vec![
            cell(&label(student)),
            verdict,
            summary::score(student),
            cell(&summary::remark(student)),
        ]
    };
    let mistakes = summary::mistakes(class)
        .into_iter()
        .map(|(name, students)| vec![cell(&name), students.len().to_string()]);
    let pairs = summary::similar(class).into_iter().map(|(ids, pair)| {
        vec![
            cell(ids[0]),
            cell(&(ids[1..].join(", ") + &summary::in_problem(pair))),
            summary::percent(pair.similarity),
        ]
    });
    let sections = [
        format!("## {}\n", summary::headline(class)),
        format!("{}, sandbox: {}\n", code(&summary::title(class)), code(&summary::sandbox(class))),
        table(
            "Students",
            "Student|Verdict|Score|Remark",
            "-|-|-:|-",
            class.students.iter().map(student),
        ),
        table(
            "Grades that changed",
            "Student|Before|After",
            "-|-:|-:",
            summary::changes(class).iter().map(|row| row.iter().map(|it| cell(it)).collect()),
        ),
        table("Probable mistakes", "Mistake|Students", "-|-:", mistakes),
        table("Similar code, to review", "Student|Student|Similarity", "-|-|-:", pairs),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

/// One test a student.
pub fn junit(class: &Class, out: &mut dyn Write) -> Result<()> {
    let name = summary::title(class).replace('.', "_") + ".students";
    let mut suite = TestSuite::new(name.clone());
    suite.add_property(("sandbox", summary::sandbox(class).as_str()));
    for student in &class.students {
        let message = format!("score {}: {}", summary::score(student), summary::remark(student));
        let status = match student.judgement.verdict {
            _ if student.doubt().is_some() => junit::failure(Verdict::Je, &message, &message),
            Verdict::Ac => TestCaseStatus::success(),
            verdict => junit::failure(verdict, &message, &message),
        };
        let mut test = TestCase::new(label(student), status);
        test.set_classname(name.clone());
        suite.add_test_case(test);
    }
    Ok(quick_junit::Report::new(summary::title(class)).add_test_suite(suite).serialize(out)?)
}

/// Only a missing grade is an error, since only that fails the job.
pub fn github(class: &Class) -> String {
    let error = |student| Annotation {
        title: format!("no grade: {}", label(student)),
        file: None,
        text: summary::remark(student),
    };
    let (pairs, sandbox) = (count(class.similar.len(), "similar pair"), summary::sandbox(class));
    let text = format!("{}\n{pairs}\nsandbox: {sandbox}", summary::headline(class));
    let notice = Annotation { title: summary::title(class), file: None, text };
    github::commands("error", summary::withheld(class).map(error))
        + &github::commands("notice", [notice].into_iter())
}

const BEFORE_GROUPS: [&str; 5] = ["id", "name", "verdict", "score", "max_score"];
const AFTER_GROUPS: [&str; 3] = ["late", "mistake", "reason"];
/// These columns are there only where the class has a deadline, adjustments, a rubric or comments.
const MARKS: [&str; 4] = ["earned", "days_late", "penalty", "comment"];
const SENT_NOTHING: &str = "sent nothing";
const LAST: &str = "why";

fn write_grades(class: &Class, out: &mut dyn Write) -> Result<()> {
    // Without this mark, Excel reads accents in a legacy encoding.
    out.write_all("\u{feff}".as_bytes())?;
    let mut csv = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    let mut write_row = |row: Vec<String>| csv.write_record(row.iter().map(|text| cell(text)));
    let groups = summary::groups(class);
    let has_marks = !class.deadlines.is_empty()
        || !class.adjustments.is_empty()
        || !class.markbook.is_empty()
        || !class.rubrics.is_empty();
    let added = [if has_marks { &MARKS[..] } else { &[] }, &[LAST]].concat();
    let mut header = Vec::from(BEFORE_GROUPS.map(String::from));
    header.extend(groups.iter().map(|group| column_title(group, &added)));
    for Rubric { name, .. } in &class.rubrics {
        let is_taken =
            header.contains(name) || [&AFTER_GROUPS[..], &added].concat().contains(&&**name);
        header.push(if is_taken { format!("{name} (rubric)") } else { name.clone() });
    }
    header.extend(AFTER_GROUPS.iter().chain(&added).map(|&title| title.to_owned()));
    write_row(header)?;
    let comment = |who| {
        let adjusted = summary::comment(class, who).map(str::to_owned).into_iter();
        let all = Vec::from_iter(adjusted.chain(class.comment_lines(who)));
        all.join(" | ").replace('\n', " ")
    };
    for student in &class.students {
        let (mut row, marks) = (row(student, &groups), student.marks.as_ref());
        if has_marks {
            row.push(number(marks.map_or(student.judgement.score, |marks| marks.earned)));
            row.push(marks.map_or(0, |marks| marks.days_late).to_string());
            row.push(format_number(marks.map_or(0.0, |marks| marks.penalty), 2));
            row.push(comment(&student.who));
        }
        row.push(summary::why(class, student));
        write_row(row)?;
    }
    let absent = class.roster.iter().flat_map(|it| &it.absent).map(|who| (who, SENT_NOTHING));
    let undecided = class.roster.iter().flat_map(|roster| &roster.undecided);
    for (person, reason) in absent.chain(undecided.map(|it| (&it.who, it.reason.as_str()))) {
        let score = class.grade_without_submission(person);
        let mut row = vec![person.id.clone(), person.name.clone(), String::new(), number(score)];
        row.push(number(score.map(|_| class.max_score())));
        row.resize(BEFORE_GROUPS.len() + groups.len(), String::new());
        let mark = |it: &Rubric| class.adjustments.get(&person.id)?.rubrics.get(&it.name).copied();
        row.extend(class.rubrics.iter().map(mark).map(number));
        row.extend([String::new(), String::new(), reason.to_owned()]);
        if has_marks {
            row.extend([String::new(), String::new(), String::new(), comment(person)]);
        }
        row.push(reason.to_owned());
        write_row(row)?;
    }
    Ok(csv.flush()?)
}

/// A group without points shows its cases passed, as one number: `3/5` would become a date.
fn column_title(group: &GroupResult, added: &[&str]) -> String {
    let is_taken =
        BEFORE_GROUPS.iter().chain(&AFTER_GROUPS).chain(added).any(|title| *title == group.name);
    match group.max_score {
        None => format!("{} (cases passed)", group.name),
        Some(_) if is_taken => format!("{} (points)", group.name),
        Some(_) => group.name.clone(),
    }
}

fn number(value: Option<f64>) -> String {
    value.map(|value| format_number(value, 2)).unwrap_or_default()
}

/// Returns the cells up to the column `reason`.
fn row(student: &Student, groups: &[&GroupResult]) -> Vec<String> {
    let judgement = &student.judgement;
    let points =
        |group: Option<&GroupResult>| {
            let group =
                group.filter(|_| judgement.verdict != Verdict::Je || !student.problems.is_empty());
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
    row.extend(student.rubric_marks().iter().map(|mark| number(mark.score)));
    row.push(if summary::is_late(student) { "late" } else { "" }.to_owned());
    row.push(judgement.mistake.as_ref().map(|mistake| mistake.name.clone()).unwrap_or_default());
    row.push(summary::reason(student).unwrap_or_default());
    row
}
