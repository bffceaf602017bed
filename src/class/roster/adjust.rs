//! Reads the file of `--adjust`: marks, extensions and comments by hand.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Roster;
use super::columns::{is_id, loose, plain_id};
use super::sheet::{
    HEADER_WITHIN, LARGEST_SHEET, Sheet, contains, is_ambiguous, is_one_of, number, words,
};
use crate::base::files::{self, shown};
use crate::base::text::{Encoding, shorten, some_of};
use crate::result::class::{Adjustment, Person};
use crate::result::rubric::Rubric;

const KEYS: [&str; 4] = ["points", "score", "extension", "comment"];
/// A column of one of these names is surely meant to change a grade.
const SYNONYMS: &str =
    "grade mark marks bonus penalty deduction adjustment extrapoints extracredit";
const COLUMNS: &str =
    "`id` and at least one of `points`, `score`, `extension`, `comment` and a rubric's name";

/// The key is the id of a submission, or of someone on the roster who sent nothing.
pub type Adjustments = BTreeMap<String, Adjustment>;

/// What a row may call a student, and that student's id in the result. Earlier lists win.
type Aliases = [Vec<(String, String)>; 3];

fn aliases(students: &[Person], roster: Option<&Roster>) -> Aliases {
    let absent = roster.iter().flat_map(|roster| roster.attendance.without_submission());
    let all = || students.iter().chain(absent.clone());
    [
        all().map(|who| (who.id.clone(), who.id.clone())).collect(),
        roster.map(Roster::aliases).unwrap_or_default(),
        all().map(|who| (who.name.clone(), who.id.clone())).collect(),
    ]
}

/// Its rows may name a student by any id on the roster, or by name. Also returns a warning if the
/// file's encoding had to be guessed.
pub fn read_adjustments(
    path: &Path,
    encoding: Option<Encoding>,
    students: &[Person],
    roster: Option<&Roster>,
    rubrics: &[Rubric],
) -> Result<(Adjustments, Option<String>)> {
    let bytes = files::read(path, LARGEST_SHEET)?;
    let read = Sheet::parse(&bytes, encoding, |it| header_of(it, rubrics).is_some().into())
        .and_then(|sheet| match (rows(&sheet, &aliases(students, roster), rubrics), sheet.doubt) {
            (Err(error), Some(doubt)) => Err(error.context(format!("{doubt}. As it was read"))),
            (read, doubt) => Ok((read?, doubt.map(|doubt| format!("{}: {doubt}", shown(path))))),
        });
    read.with_context(|| format!("cannot use the adjustments in {}", shown(path)))
}

/// Moves each kept adjustment whose id is nobody's to the student that it names, such as one who
/// had sent nothing before. Returns the ids that name nobody.
pub fn rematch(
    kept: &mut Adjustments,
    students: &[Person],
    roster: Option<&Roster>,
) -> Vec<String> {
    let aliases = aliases(students, roster);
    let directory = Directory::new(&aliases);
    let mut unknown: Vec<String> = kept.keys().cloned().collect();
    unknown.retain(|old| match directory.find(old) {
        Ok(id) if id == old => false,
        Ok(id) if !kept.contains_key(id) => {
            kept.remove(old).and_then(|adjustment| kept.insert(id.to_owned(), adjustment));
            false
        }
        _ => true,
    });
    unknown
}

/// Which of [`KEYS`] a header is, also as `Comments` or `Extension (days)`.
fn key_of(header: &str) -> Option<&'static str> {
    let header = words(header).concat();
    let header = header.strip_suffix("days").unwrap_or(&header);
    KEYS.into_iter().find(|key| key.trim_end_matches('s') == header.trim_end_matches('s'))
}

/// The rubric that a header names. That of a set's problem may go without the problem's name, if no
/// other is then called the same.
fn rubric_of<'a>(header: &str, rubrics: &'a [Rubric]) -> Option<&'a Rubric> {
    let header = words(header).concat();
    let is_called = |name: &str| words(name).concat() == header;
    let mut short =
        rubrics.iter().filter(|it| it.name.strip_prefix(&it.problem).is_some_and(is_called));
    let only = short.next().filter(|_| short.next().is_none());
    rubrics.iter().find(|rubric| is_called(&rubric.name)).or(only)
}

fn header_of(sheet: &Sheet, rubrics: &[Rubric]) -> Option<usize> {
    let is_header = |cells: &Vec<String>| {
        let is_read = |it: &String| key_of(it).is_some() || rubric_of(it, rubrics).is_some();
        cells.iter().any(|it| is_id(it)) && cells.iter().any(is_read)
    };
    sheet.rows.iter().take(HEADER_WITHIN).position(is_header)
}

fn rows(sheet: &Sheet, aliases: &Aliases, rubrics: &[Rubric]) -> Result<Adjustments> {
    let header = header_of(sheet, rubrics).with_context(|| {
        format!("it has no header, or one that lacks a column; begin it with {COLUMNS}")
    })?;
    // A rubric's header is taken out, since a name such as `comments` would pass for a key.
    let (mut headers, mut marks) = (sheet.rows[header].clone(), Vec::new());
    for (column, title) in headers.iter_mut().enumerate() {
        if let Some(rubric) = rubric_of(title, rubrics) {
            marks.push((column, rubric));
            title.clear();
        }
    }
    let headers = &headers;
    check_headers(headers, &marks, rubrics).with_context(|| format!("row {}", header + 1))?;
    let id_column = headers.iter().position(|it| is_one_of("id", it));
    let id_column = id_column.or_else(|| headers.iter().position(|it| is_id(it))).unwrap_or(0);
    let is_read = |&column: &usize| column == id_column || key_of(&headers[column]).is_some();
    let read = (0..headers.len()).filter(is_read).chain(marks.iter().map(|mark| mark.0));
    sheet.require_values(&Vec::from_iter(read))?;

    let directory = Directory::new(aliases);
    let (mut adjustments, mut seen) = (Adjustments::new(), HashMap::new());
    for (row, cells) in sheet.rows.iter().enumerate().skip(header + 1) {
        let mut read = || {
            ensure!(
                cells.iter().skip(headers.len()).all(String::is_empty),
                "it has more cells than the header; put quotes around a comment that holds the separator"
            );
            let adjustment = adjustment(headers, &marks, cells, sheet.separator)?;
            let written = sheet.cell(row, id_column);
            if adjustment != Adjustment::default() {
                let id = directory.find(written)?;
                if let Some(earlier) = seen.insert(id, row + 1) {
                    bail!("`{written}` is in row {earlier} too; join the two rows");
                }
                adjustments.insert(id.to_owned(), adjustment);
            }
            Ok(())
        };
        read().with_context(|| format!("row {}", row + 1))?;
    }
    Ok(adjustments)
}

/// Other columns, such as names, are the teacher's own. One that is nearly a key is a slip.
fn check_headers(headers: &[String], marks: &[(usize, &Rubric)], rubrics: &[Rubric]) -> Result<()> {
    for Rubric { name, problem, .. } in rubrics {
        let times = marks.iter().filter(|(_, rubric)| rubric.name == *name).count();
        ensure!(times < 2, "`{name}` heads two columns; keep one");
        let short = name.strip_prefix(problem).unwrap_or(name);
        let is_near = |it: &&String| {
            let is_other = is_id(it) || key_of(it).is_some() || is_one_of("name", it);
            let distance = strsim::osa_distance(&words(it).concat(), &words(short).concat());
            !it.is_empty() && !is_other && (distance <= 1 || contains(it, short))
        };
        if let Some(slip) = headers.iter().find(is_near).filter(|_| times == 0) {
            bail!(
                "the column `{slip}` would be ignored; call it `{name}`, or something unlike that"
            );
        }
    }
    let has_marks = !marks.is_empty()
        || headers.iter().any(|it| matches!(key_of(it), Some("points" | "score")));
    if let Some(other) = headers.iter().find(|it| is_one_of(SYNONYMS, it)).filter(|_| !has_marks) {
        bail!(
            "the column `{other}` would be ignored; call it `points` to add it, `score` to replace \
             the grade, or something unlike that"
        );
    }
    for key in KEYS {
        let times = headers.iter().filter(|header| key_of(header) == Some(key)).count();
        ensure!(times < 2, "`{key}` heads two columns; keep one");
        let is_near = |it: &&String| strsim::osa_distance(&words(it).concat(), key) <= 2;
        if let Some(slip) = headers.iter().find(is_near).filter(|_| times == 0) {
            bail!(
                "the column `{slip}` would be ignored; call it `{key}`, or something unlike that"
            );
        }
    }
    Ok(())
}

/// `marks` has the column of each rubric.
fn adjustment(
    headers: &[String],
    marks: &[(usize, &Rubric)],
    cells: &[String],
    separator: u8,
) -> Result<Adjustment> {
    let cell = |key: &str| {
        let column = headers.iter().position(|header| key_of(header) == Some(key))?;
        cells.get(column).filter(|cell| !cell.is_empty())
    };
    let figure_in = |cell: Option<&String>, key: &str, least: f64, example: &str| {
        let read = |cell: &String| {
            // Spreadsheets write a minus in several ways, and keep a sign as text behind `'`.
            let plain = cell.to_lowercase().replace(['−', '–'], "-");
            let plain = plain.trim_start_matches('\'').replace("- ", "-").replace("+ ", "+");
            let unit = if key == "extension" { "day" } else { "point" };
            let plain = plain.trim_end_matches('s').strip_suffix(unit).unwrap_or(&plain).trim();
            // A file with commas between its cells comes from a country with a decimal point.
            ensure!(
                !is_ambiguous(plain) || separator == b',' && plain.contains('.'),
                "`{cell}` under `{key}` is ambiguous, since it may mark thousands or decimals; \
                 write {} or {plain}0",
                plain.replace(['.', ','], "")
            );
            number(plain).filter(|number| (least..1e9).contains(number)).with_context(|| {
                format!("`{}` under `{key}` cannot be read; write {example}", shorten(cell, 60))
            })
        };
        cell.map(read).transpose()
    };
    let figure = |key, least, example| figure_in(cell(key), key, least, example);
    let mut rubrics = BTreeMap::new();
    for &(column, rubric) in marks {
        let example = format!("the mark as a number, such as {}", rubric.points);
        let cell = cells.get(column).filter(|cell| !cell.is_empty());
        let mark = figure_in(cell, &rubric.name, rubric.least(), &example)?;
        rubrics.extend(mark.map(|mark| (rubric.name.clone(), mark)));
    }
    Ok(Adjustment {
        points: figure("points", -1e9, "a number, such as 5 or -2.5")?,
        score: figure("score", 0.0, "a number from 0, such as 80")?,
        extension: figure("extension", 0.0, "a number of days, such as 2")?,
        comment: cell("comment").map(|text| text.replace("\r\n", "\n").replace('\r', "\n")),
        rubrics,
        code: None,
    })
}

type Spelling = fn(&str) -> String;

/// The ids under each spelling, from the most exact spellings to the least.
struct Directory<'a>(Vec<(Spelling, HashMap<String, Vec<&'a str>>)>);

impl<'a> Directory<'a> {
    fn new(aliases: &'a Aliases) -> Self {
        let spellings: [Spelling; 2] = [str::to_owned, |id| loose(plain_id(id))];
        let mut lookups = Vec::new();
        for (spell, list) in
            spellings.iter().flat_map(|it| aliases.iter().map(move |list| (*it, list)))
        {
            let mut lookup: HashMap<String, Vec<&str>> = HashMap::new();
            for (alias, id) in list {
                let ids = lookup.entry(spell(alias)).or_default();
                ids.extend(Some(id.as_str()).filter(|id| !ids.contains(id)));
            }
            lookups.push((spell, lookup));
        }
        Self(lookups)
    }

    fn find(&self, written: &str) -> Result<&'a str> {
        ensure!(!written.is_empty(), "it has no id; say whose it is, or remove it");
        let found = self.0.iter().find_map(|(spell, lookup)| lookup.get(&spell(written)));
        let written = shorten(written, 60);
        match found.map(Vec::as_slice) {
            Some([only]) => Ok(only),
            Some(several) => bail!("`{written}` could be {}; write one of these", some_of(several)),
            None => {
                let known = self.0.iter().take(1).flat_map(|(_, lookup)| lookup.keys());
                let nearest = known.min_by_key(|id| (strsim::osa_distance(id, &written), *id));
                let such = nearest.map(|id| format!(", such as `{id}`")).unwrap_or_default();
                bail!(
                    "no submission has the id `{written}`; write an id from grades.csv{such}, or \
                     give a --roster that lists it. A team has the id of its submission"
                )
            }
        }
    }
}
