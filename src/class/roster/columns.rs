//! Finds the header of a roster, the columns that say who each row is, and the column for the
//! grades with what it is out of.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use super::sheet::{HEADER_WITHIN, Sheet, contains, is_ambiguous, is_one_of, number, words};
use crate::base::text::pattern::compiled;
use crate::base::text::{shorten, some_of};
use crate::result::class::{Person, System};

const ID_HEADERS: &str = "id userid studentid netid uid sid loginid sisuserid sisloginid idnumber \
    identifier username user login email emailaddress mail studentnumber studentno matrikelnummer \
    githubusername github rosteridentifier orgdefinedid";
const NAME_HEADERS: &str = "name fullname student studentname";
const NAME_PART_HEADERS: &str =
    "firstname givenname forename first lastname surname familyname last";
/// An id of one of these is no person's.
const NOT_PEOPLE: &str = "group section course class team assignment term";

/// The headers that the teacher named.
#[derive(Clone, Copy, Default)]
pub struct Headers<'a> {
    pub grade: Option<&'a str>,
    pub id: Option<&'a str>,
    pub team: Option<&'a str>,
}

#[derive(Default)]
pub struct Columns {
    /// The system whose own id is the first of `ids`.
    pub system: Option<System>,
    /// The row of headers.
    pub header: usize,
    pub ids: Vec<usize>,
    /// One whole name, or its parts.
    pub names: Vec<usize>,
    pub team: Option<usize>,
    /// A Moodle worksheet's grades.
    pub moodle_grade: Option<usize>,
    /// Canvas's row of maximums.
    pub points_possible: Option<usize>,
}

pub fn is_id(header: &str) -> bool {
    is_one_of(ID_HEADERS, header)
        || matches!(words(header).as_slice(), [first, .., last] if last == "id" && !is_one_of(NOT_PEOPLE, first))
}

/// Brightspace writes `#17`, and some tools write `17.0`.
pub fn plain_id(cell: &str) -> &str {
    let id = cell.trim_start_matches('#');
    id.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok()).unwrap_or(id)
}

/// An id apart from letter case, a mail domain and the leading zeros that spreadsheets drop.
pub fn loose(id: &str) -> String {
    id.split('@').next().unwrap_or(id).trim_start_matches('0').to_lowercase()
}

/// What over half of the `names` start with, up to a separator: the most usual, then the longest.
pub fn usual_prefix<'a>(names: &[&'a str]) -> &'a str {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for name in names {
        for (at, _) in name.match_indices(['-', '_']) {
            *counts.entry(&name[..=at]).or_default() += 1;
        }
    }
    let shared = counts.into_iter().filter(|&(_, count)| count > 1 && count * 2 > names.len());
    shared.max_by_key(|&(prefix, count)| (count, prefix.len())).map_or("", |(prefix, _)| prefix)
}

impl Columns {
    pub fn find(sheet: &Sheet, asked: Headers, students: &[Person]) -> Result<Self> {
        let header = header_row(sheet, asked.id)?;
        let headers = &sheet.rows[header];
        let all = |is: &dyn Fn(&str) -> bool| {
            (0..headers.len()).filter(|&column| is(&headers[column])).collect::<Vec<_>>()
        };
        let listed = shorten(&headers.join(", "), 200);
        let named = |flag: &str, title: &str| {
            let exact = headers.iter().position(|header| header == title);
            (exact.or_else(|| headers.iter().position(|header| words(header) == words(title))))
                .with_context(|| format!("it has no column `{title}`; give {flag} one of {listed}"))
        };
        let mut names = all(&|header| is_one_of(NAME_PART_HEADERS, header));
        if names.len() < 2 {
            names = all(&|header| is_one_of(NAME_HEADERS, header)).into_iter().take(1).collect();
        }
        let mut columns = Self { header, ids: all(&is_id), names, ..Self::default() };
        columns.recognise_system(sheet);
        if let Some(title) = asked.id {
            let id = named("--id-column", title)?;
            columns.system = columns.system.filter(|_| columns.ids.first() == Some(&id));
            columns.ids = vec![id];
        } else {
            columns.find_ids_by_content(sheet, students);
        }
        ensure!(
            !columns.ids.is_empty() || !columns.names.is_empty(),
            "no column of {listed} holds ids; name one with --id-column, or give it the header `id`"
        );
        columns.team = match asked.team {
            Some(title) => Some(named("--team-column", title)?),
            None => all(&|header| is_one_of("group team", header)).first().copied().or_else(|| {
                // A worksheet's headers are in the teacher's language.
                let spell = |name: &str| words(name).join(" ");
                let teams = students.iter().map(|student| spell(&student.name)).collect();
                columns.moodle_grade.and_then(|_| Some(columns.holding(sheet, &teams, &spell)?.0))
            }),
        };
        Ok(columns)
    }

    /// Adds the column that holds the submissions' ids, where no header has shown it.
    fn find_ids_by_content(&mut self, sheet: &Sheet, students: &[Person]) {
        let spell = |id: &str| loose(plain_id(id));
        let all: Vec<&str> = students.iter().map(|student| student.id.as_str()).collect();
        let prefix = usual_prefix(&all);
        let both = |&id: &&str| [spell(id), spell(id.strip_prefix(prefix).unwrap_or(id))];
        let ids: HashSet<String> = all.iter().flat_map(both).collect();
        let has_id = |row| self.ids_in(sheet, row).into_iter().any(|id| ids.contains(&spell(id)));
        if self.body(sheet).any(has_id) {
            return;
        }
        let found = self.holding(sheet, &ids, &spell);
        // Beside a column of other ids, a few small numbers could match by chance, as marks do.
        let is_sure = |&(column, rows): &(usize, usize)| {
            let is_mark = |row| number(sheet.cell(row, column)).is_some_and(|it| it <= 1000.0);
            self.ids.is_empty() || rows * 2 >= all.len() && !self.body(sheet).any(is_mark)
        };
        let found = found.filter(is_sure);
        self.ids.extend(found.map(|(column, _)| column));
    }

    /// The column of a worksheet's maximum or scale, which Moodle writes right after the `grade`.
    fn moodle_limit(&self, sheet: &Sheet, grade: usize) -> usize {
        let is_limit = |header: &String| is_one_of("maximumgrade scale bestwertung", header);
        sheet.rows[self.header].iter().position(is_limit).unwrap_or(grade + 1)
    }

    fn recognise_system(&mut self, sheet: &Sheet) {
        let headers = &sheet.rows[self.header];
        let has = |title: &str| headers.iter().any(|header| header == title);
        let top = self.body(sheet).take(3);
        let is_labelled =
            |&row: &usize| sheet.rows[row].iter().any(|cell| is_one_of("pointspossible", cell));
        self.points_possible = top.clone().find(is_labelled);
        let is_canvas = self.points_possible.is_some()
            || headers.iter().any(|header| header.starts_with("SIS "))
            || has("Section") && (has("Student") || has("LastName"));
        let id = if let Some(id) = headers.iter().position(|it| is_canvas && it == "ID") {
            self.system = Some(System::Canvas);
            // Where its label is translated, it is the row with numbers and no id.
            self.points_possible = self.points_possible.or(top.clone().find(|&row| {
                sheet.cell(row, id).is_empty()
                    && sheet.rows[row].iter().any(|cell| number(cell).is_some())
            }));
            id
        } else if let Some(grade) = self.find_moodle_grade(sheet) {
            (self.system, self.moodle_grade) = (Some(System::Moodle), Some(grade));
            // The name is the second column, unless grading is anonymous.
            let is_anonymous = headers.get(1).is_none_or(|it| is_one_of("status group grade", it));
            if self.names.is_empty() && !self.ids.contains(&1) && !is_anonymous {
                self.names.push(1);
            }
            0
        } else {
            return;
        };
        self.ids.retain(|&column| column != id);
        self.ids.insert(0, id);
    }

    /// A worksheet is known by its shape: one word and a number in the first column, and later a
    /// column of grades and then their maximum or scale.
    fn find_moodle_grade(&self, sheet: &Sheet) -> Option<usize> {
        let (headers, body) = (&sheet.rows[self.header], self.body(sheet));
        let first = body.clone().next()?;
        let word = |row| sheet.cell(row, 0).trim_end_matches(|c: char| c.is_ascii_digit());
        let is_participant = |row| word(row) == word(first) && word(row) != sheet.cell(row, 0);
        if word(first).len() < 6 || !body.clone().all(is_participant) {
            return None;
        }
        let titled = |title: &str| headers.iter().position(|header| header == title);
        let english = titled("Grade").filter(|_| headers[0] == "Identifier");
        if let Some(grade) = english.or(titled("Bestwertung").and(titled("Bewertung"))) {
            return Some(grade);
        }
        let is_grade = |&column: &usize| {
            let limit = sheet.cell(first, column + 1);
            let maximum = number(&limit.replace(',', ".")).filter(|&maximum| maximum > 0.0);
            let fits = |cell: &str| match maximum {
                Some(maximum) => {
                    cell.is_empty()
                        || number(&cell.replace(',', ".")).is_some_and(|it| it <= maximum)
                }
                // A scale has a line for each of its values.
                None => limit.contains('\n') && limit.contains(cell),
            };
            body.clone()
                .all(|row| sheet.cell(row, column + 1) == limit && fits(sheet.cell(row, column)))
        };
        // At least `Grade can be changed` and `Last modified (grade)` follow the maximum.
        let grade = (2..headers.len().saturating_sub(3)).rfind(is_grade);
        grade.filter(|_| !is_id(&headers[0]) || headers[0] == "ID")
    }

    /// The column, other than the names, in which most of `values` stand below the header, with the
    /// number of such rows. There is none if another column has as many in other rows.
    fn holding(
        &self,
        sheet: &Sheet,
        values: &HashSet<String>,
        spell: &dyn Fn(&str) -> String,
    ) -> Option<(usize, usize)> {
        let value =
            |cell: &str| Some(spell(cell)).filter(|it| !it.is_empty() && values.contains(it));
        let hits = |column: usize| {
            let hit = |row| Some((row, value(sheet.cell(row, column))?));
            (column, self.body(sheet).filter_map(hit).collect::<Vec<_>>())
        };
        let headers = &sheet.rows[self.header];
        let mut all: Vec<_> =
            (0..headers.len()).filter(|it| !self.names.contains(it)).map(hits).collect();
        all.sort_by_key(|(_, hits)| Reverse(hits.len()));
        let (column, most) = all.first().filter(|(_, hits)| !hits.is_empty())?;
        let is_alone = all.iter().all(|(_, other)| other.len() < most.len() || other == most);
        // A header that holds one of the values is the first row of a file that has no header.
        (is_alone && headers.iter().all(|cell| value(cell).is_none()))
            .then_some((*column, most.len()))
    }

    /// A row's ids, as a download would spell them.
    pub fn ids_in<'a>(&self, sheet: &'a Sheet, row: usize) -> Vec<&'a str> {
        let id = |&column: &usize| {
            let id = plain_id(sheet.cell(row, column));
            if column == 0 && self.moodle_grade.is_some() {
                return &id[id.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
            }
            id
        };
        self.ids.iter().map(id).collect()
    }

    pub fn name(&self, sheet: &Sheet, row: usize) -> String {
        let parts: Vec<&str> = self.names.iter().map(|&column| sheet.cell(row, column)).collect();
        parts.join(" ").trim().to_owned()
    }

    /// The rows below the header that are not blank.
    pub fn body<'a>(&self, sheet: &'a Sheet) -> impl Iterator<Item = usize> + Clone + use<'a> {
        (self.header + 1..sheet.rows.len())
            .filter(|&row| sheet.rows[row].iter().any(|cell| !cell.is_empty()))
    }
}

/// The first row that names an id, else the first at all, of those too wide to be a title.
fn header_row(sheet: &Sheet, asked_id: Option<&str>) -> Result<usize> {
    let rows = 0..sheet.rows.len().min(HEADER_WITHIN);
    let width = |row: usize| sheet.rows[row].iter().filter(|cell| !cell.is_empty()).count();
    let widest = rows.clone().map(width).max().unwrap_or(0);
    ensure!(widest > 0, "it is empty");
    let names_id = |cell: &String| asked_id.map_or(is_id(cell), |id| words(id) == words(cell));
    let with_id =
        rows.clone().find(|&row| width(row) * 2 >= widest && sheet.rows[row].iter().any(names_id));
    Ok(with_id.or(rows.clone().find(|&row| width(row) * 2 > widest)).unwrap_or(0))
}

const GRADE_HEADERS: &str = "grade score points mark marks";

/// How Canvas, Blackboard and Brightspace head an assignment's column.
static ASSIGNMENT_HEADERS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^(?<title>.*) \(\d+\)$",
        r"^(?<title>.*?) ?\[Total Pts: \D*(?<maximum>\d[\d.,]*).*$",
        r"^(?<title>.*?) ?\[[^\[\]]*: \D*(?<maximum>\d[\d.,]*)[^\[\]]*\] ?\|\d+$",
        r"^(?<title>.*?)(?: Points Grade)? ?<[^<>]*MaxPoints: ?(?<maximum>\d[\d.,]*).*$",
    ]
    .map(compiled)
});

/// Where the grades go.
pub struct Target {
    pub column: usize,
    pub is_new: bool,
    pub title: String,
    /// What the roster says the assignment is out of.
    pub maximum: Option<f64>,
}

/// The assignment's own name in a header, and the maximum that the header states.
fn read_header(header: &str) -> (&str, Option<&str>) {
    let Some(found) = ASSIGNMENT_HEADERS.iter().find_map(|pattern| pattern.captures(header)) else {
        return (header.strip_suffix(" Points Grade").unwrap_or(header), None);
    };
    let part = |name| found.name(name).map(|part| part.as_str());
    (part("title").unwrap_or(header), part("maximum"))
}

impl Target {
    /// The column that is asked for, or else one that is plainly this assignment's, or a new one.
    pub fn find(
        sheet: &Sheet,
        columns: &Columns,
        asked: Option<&str>,
        problem: &str,
    ) -> Result<Self> {
        let headers = &sheet.rows[columns.header];
        let candidates = match (asked, columns.moodle_grade) {
            (Some(asked), _) => titled(headers, asked),
            (None, Some(grade)) => vec![grade],
            (None, None) => candidates(sheet, columns, problem)?,
        };
        let column = match candidates[..] {
            [] => return Ok(Self::new_column(sheet, headers, asked.unwrap_or(problem))),
            [only] => only,
            _ => bail!(choose_among(headers, &candidates)),
        };
        let title = headers[column].clone();
        ensure!(
            !columns.ids.contains(&column) && !columns.names.contains(&column),
            "the column `{title}` says who a student is; name another with --column"
        );
        let maximum = if columns.moodle_grade == Some(column) {
            let next = columns.moodle_limit(sheet, column);
            let limit = columns.body(sheet).next().map_or("", |row| sheet.cell(row, next));
            ensure!(
                sheet.cell(columns.header, next) != "Scale" && !limit.contains('\n'),
                "`{title}` is on a scale, and Moodle would skip every number in it; set the \
                 assignment's grade type to points, or name a new column with --column"
            );
            // Moodle marks no thousands.
            number(&limit.replace(',', "."))
        } else {
            let stated = read_header(&title).1;
            let stated = stated.or(columns.points_possible.map(|row| sheet.cell(row, column)));
            let stated = stated.unwrap_or_default();
            ensure!(
                !is_ambiguous(stated)
                    || sheet.separator == b','
                    || stated.ends_with(",000") && title.contains("[Total Pts"),
                "the maximum `{stated}` of `{title}` is ambiguous, since it may mark thousands or \
                 decimals; write it without either"
            );
            number(stated)
        };
        let maximum = maximum.filter(|&maximum| maximum > 0.0);
        Ok(Self { column, is_new: false, title, maximum })
    }

    fn new_column(sheet: &Sheet, headers: &[String], title: &str) -> Self {
        let fits = sheet.can_hold(title) && title.starts_with(char::is_alphanumeric);
        let mut title = if fits { title } else { "minos" }.to_owned();
        // Brightspace reads only the columns before this one, and only under such a title.
        let end = headers.iter().position(|header| is_one_of("endoflineindicator", header));
        if end.is_some() && !title.contains(" Points Grade") {
            title += " Points Grade";
        }
        Self { column: end.unwrap_or(headers.len()), is_new: true, title, maximum: None }
    }
}

fn choose_among(headers: &[String], columns: &[usize]) -> String {
    let titles: Vec<String> = columns.iter().map(|&at| format!("`{}`", headers[at])).collect();
    format!("{} could take the grades; name the column with --column", some_of(&titles))
}

/// The columns with exactly this header, or else with an assignment of this name.
fn titled(headers: &[String], title: &str) -> Vec<usize> {
    let all = 0..headers.len();
    let exact: Vec<usize> = all.clone().filter(|&at| headers[at] == title).collect();
    let title = words(read_header(title).0);
    let is_alike = |&at: &usize| !title.is_empty() && words(read_header(&headers[at]).0) == title;
    if exact.is_empty() { all.filter(is_alike).collect() } else { exact }
}

/// The columns named as the problem is, or else the empty ones that are called `Grade` or have a
/// name within or around the problem's.
fn candidates(sheet: &Sheet, columns: &Columns, problem: &str) -> Result<Vec<usize>> {
    let headers = &sheet.rows[columns.header];
    // A row in which these are empty is no student's.
    let who = if columns.ids.is_empty() { &columns.names } else { &columns.ids };
    let is_empty = |column: usize| {
        columns.body(sheet).all(|row| {
            ["", "Needs Grading"].contains(&sheet.cell(row, column))
                || Some(row) == columns.points_possible
                || who.iter().all(|&at| sheet.cell(row, at).is_empty())
        })
    };
    let is_ours = |&column: &usize| {
        let title = read_header(&headers[column]).0;
        (is_one_of(GRADE_HEADERS, title) || contains(problem, title) || contains(title, problem))
            && is_empty(column)
    };
    let mut found = titled(headers, problem);
    if found.is_empty() {
        found = (0..headers.len()).filter(is_ours).collect();
    }
    // Blackboard takes a new column for text, so where headers state a maximum none is made.
    let stated: Vec<usize> =
        (0..headers.len()).filter(|&at| read_header(&headers[at]).1.is_some()).collect();
    match (&found[..], &stated[..]) {
        ([], &[only]) if is_empty(only) => Ok(stated),
        ([], [_, ..]) => bail!(choose_among(headers, &stated)),
        _ => Ok(found),
    }
}
