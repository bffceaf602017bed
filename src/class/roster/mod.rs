//! Fills in the teacher's own roster, changes nothing else in it, and keeps it for the later runs
//! in a folder of results.

mod adjust;
mod columns;
mod matching;
pub mod sheet;
mod times;
mod workbook;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::time::Time;
use crate::base::files;
use crate::base::text::{Encoding, escape_markup, inert_block, some_of};
use crate::base::units::format_number;
use crate::result::class::{Attendance, Class, Deadline, FROM_TEACHER, Person, System};
use columns::{Columns, Headers, Target};
use matching::Rows;
use sheet::{LARGEST_SHEET, Sheet, is_one_of, number, words};
use times::Times;

pub use adjust::{Adjustments, read_adjustments, rematch};

/// What a gradebook has in place of the grade of a student who needs none.
const EXCUSED: [&str; 3] = ["EX", "excused", "exempt"];

/// The first two are Moodle's and Blackboard's.
const FEEDBACK_HEADERS: &str = "feedbackcomments feedbacktolearner feedback comments comment";

/// A roster, matched to the students who sent something.
pub struct Roster {
    pub given: Given,
    attendance: Attendance,
    sheet: Sheet,
    columns: Columns,
    target: Target,
    /// A team has several rows.
    rows_by_id: HashMap<String, Rows>,
    /// The rows of those without a submission, in the order of `attendance`.
    absent_rows: Vec<usize>,
    /// The times by row. They are read only where there is a deadline.
    times: HashMap<usize, Times>,
}

impl Roster {
    pub fn read(
        given: Given,
        problem: &str,
        students: &[Person],
        deadlines: &BTreeMap<String, Deadline>,
    ) -> Result<Self> {
        let asked = given.headers();
        let sheet = Sheet::parse(&given.bytes, given.encoding, |sheet| {
            let Ok(columns) = Columns::find(sheet, asked, students) else { return 0 };
            let (rows, ..) = matching::pair_up(sheet, &columns, students, asked);
            rows.iter().filter(|rows| !rows.is_empty()).count()
        })?;
        let columns = Columns::find(&sheet, asked, students)?;
        sheet.require_values(
            &[&columns.ids[..], &columns.names, columns.team.as_slice()].concat(),
        )?;
        let target = Target::find(&sheet, &columns, asked.grade, problem)?;
        let (rows, absent_rows, attendance) = matching::pair_up(&sheet, &columns, students, asked);
        // A name that was misread matches nobody, and its owner would seem to have sent nothing.
        let is_misread = |&row: &usize| !sheet.rows[row].concat().is_ascii();
        if let (Some(doubt), Some(sender)) = (&sheet.doubt, attendance.unmatched.first()) {
            ensure!(
                !absent_rows.iter().any(is_misread),
                "{doubt}. As it was read, no row is for {}",
                sender.id
            );
        }
        let formulas = sheet.worksheet().filter(|_| !target.is_new).map(|it| &it.formulas);
        let mut cells = rows.iter().flatten().map(|&row| (row, target.column));
        if let Some(cell) = cells.find(|cell| formulas.is_some_and(|it| it.contains(cell))) {
            bail!(
                "the cell {} under `{}` holds a formula, which a grade would replace; name another \
                 column with --column",
                workbook::reference(cell),
                target.title
            );
        }
        let senders = rows.iter().flatten().copied().collect();
        let times = times::read(&sheet, &columns, &senders, deadlines)?;
        let rows_by_id = students.iter().map(|student| student.id.clone()).zip(rows).collect();
        Ok(Self { given, attendance, sheet, columns, target, rows_by_id, absent_rows, times })
    }

    /// Each id in a row that is one person's, with that person's id in the result.
    fn aliases(&self) -> Vec<(String, String)> {
        let alone = self.rows_by_id.iter().filter(|(_, rows)| rows.len() == 1);
        let senders = alone.flat_map(|(id, rows)| rows.iter().map(move |&row| (id, row)));
        let mut aliases = Vec::new();
        for (id, row) in senders.chain(self.absent().map(|(who, row)| (&who.id, row))) {
            let written = self.columns.ids.iter().map(|&column| self.sheet.cell(row, column));
            let all = written.chain(self.columns.ids_in(&self.sheet, row));
            aliases.extend(all.map(|alias| (alias.to_owned(), id.clone())));
        }
        aliases.sort();
        aliases
    }

    fn absent(&self) -> impl Iterator<Item = (&Person, usize)> {
        self.attendance.without_submission().zip(self.absent_rows.iter().copied())
    }

    /// Tells the class who is missing, when each sent, and the names of those known by id alone.
    pub fn inform(&self, class: &mut Class) {
        class.roster = Some(self.attendance.clone());
        let zone =
            class.deadlines.values().next().and_then(Deadline::time_zone).unwrap_or(TimeZone::UTC);
        for student in &mut class.students {
            let rows = self.rows_by_id.get(&student.who.id).into_iter().flatten();
            let last = |pick: fn(&Times) -> Option<Time>| {
                let times = rows.clone().filter_map(|row| pick(self.times.get(row)?));
                times.max_by_key(|time| time.local(Some(&zone))).map(|time| time.to_string())
            };
            let (submitted, due) = (last(|times| times.submitted), last(|times| times.due));
            // These systems name a download by the attempt that was graded.
            let is_named =
                matches!(student.who.system, Some(System::Blackboard | System::Brightspace));
            // New code was sent after the time that an older roster has.
            let code = self.given.code.get(&student.who.id).zip(student.code.as_ref());
            let is_newer = code.is_some_and(|(old, new)| old != new);
            if submitted.is_some() && !is_newer && !(is_named && student.submitted.is_some()) {
                student.submitted = submitted;
                student.due = None;
            }
            student.due = due.or(student.due.take());
        }
        for who in class
            .students
            .iter_mut()
            .map(|student| &mut student.who)
            .filter(|who| who.name == who.id)
        {
            let rows = self.rows_by_id.get(&who.id).filter(|rows| rows.len() == 1);
            let name = rows.and_then(Rows::first).map(|&row| self.columns.name(&self.sheet, row));
            who.name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| who.id.clone());
        }
    }

    /// Adds what the teacher should check, once the grades are settled.
    pub fn warn(&self, class: &mut Class) {
        let mut warnings = self.warnings(class);
        warnings.retain(|warning| !class.warnings.contains(warning));
        class.warnings.extend(warnings);
    }

    /// The file with the grades in it. The cell of a student with no grade stays as it was.
    pub fn filled(&self, class: &Class) -> Vec<u8> {
        let mut values = vec![None; self.sheet.rows.len()];
        let decimal_point = if self.has_decimal_commas() { "," } else { "." };
        let write = |value: f64| Some(format_number(value, 2).replace('.', decimal_point));
        if self.target.is_new {
            let width = self.sheet.rows[self.columns.header].len();
            for (value, cells) in values.iter_mut().zip(&self.sheet.rows).skip(self.columns.header)
            {
                let is_blank_line = width > 1 && cells.len() == 1;
                *value = (!is_blank_line).then(String::new);
            }
            values[self.columns.header] = Some(self.target.title.clone());
            if let Some(row) = self.columns.points_possible {
                values[row] = write(class.max_score());
            }
        }
        for (_, row, grade) in self.grades(class).filter(|&(_, row, _)| !self.is_excused(row)) {
            values[row] = write(grade);
        }
        let commented = self.with_comments(class);
        let sheet = commented.as_ref().unwrap_or(&self.sheet);
        sheet.with_column(self.target.column, self.target.is_new, &values)
    }

    /// The sheet with the marking page's comments in the empty cells of its column for feedback, if it
    /// has one and there are any.
    fn with_comments(&self, class: &Class) -> Option<Sheet> {
        let headers = &self.sheet.rows[self.columns.header];
        let column = headers.iter().position(|header| is_one_of(FEEDBACK_HEADERS, header))?;
        let mut values = vec![None; self.sheet.rows.len()];
        for (who, row, _) in self.grades(class) {
            // The fixed start also keeps a spreadsheet from taking a comment for a formula.
            let lines = class.comment_lines(who).map(|line| format!("{FROM_TEACHER}: {line}"));
            let mut text = inert_block(&Vec::from_iter(lines).join("\n"));
            // Both systems read the cell as HTML.
            if matches!(self.columns.system, Some(System::Moodle | System::Blackboard)) {
                text = escape_markup(&text).replace('\n', "<br>");
            }
            let is_free = self.sheet.cell(row, column).is_empty() && self.sheet.can_hold(&text);
            values[row] = (is_free && !text.is_empty()).then_some(text);
        }
        values.iter().flatten().next()?;
        let file = self.sheet.with_column(column, false, &values);
        let name = |sheet: &Sheet| sheet.worksheet().map(|it| it.name.clone());
        let mut sheets = Sheet::all(&file, self.given.encoding).ok()?.into_iter();
        sheets.find(|sheet| name(sheet) == name(&self.sheet))
    }

    /// Whether the column holds just the grades of `class`, as a filled copy does.
    fn holds_grades(&self, class: &Class) -> bool {
        let mut grades = self.grades(class).filter(|&(_, row, _)| !self.is_excused(row)).peekable();
        let is_there = |(_, row, grade): (_, _, f64)| {
            number(self.earlier(row)).is_some_and(|it| (it - grade).abs() < 0.006)
        };
        grades.peek().is_some() && grades.all(is_there)
    }

    /// A filled copy without the grades of `class`.
    fn emptied(&self, class: &Class) -> Vec<u8> {
        let mut values = vec![None; self.sheet.rows.len()];
        for (_, row, _) in self.grades(class).filter(|&(_, row, _)| !self.is_excused(row)) {
            values[row] = Some(String::new());
        }
        self.sheet.with_column(self.target.column, false, &values)
    }

    /// Each student who has both a row and a grade, with them.
    fn grades<'a>(&'a self, class: &'a Class) -> impl Iterator<Item = (&'a Person, usize, f64)> {
        let scale = self.scale(class);
        let by_hand = self.absent().filter_map(move |(who, row)| {
            Some((who, row, class.grade_without_submission(who)? * scale))
        });
        let graded = class.students.iter().flat_map(move |student| {
            let rows = self.rows_by_id.get(&student.who.id).into_iter().flatten();
            rows.filter_map(move |&row| Some((&student.who, row, student.judgement.score? * scale)))
        });
        graded.chain(by_hand)
    }

    /// What the roster came with.
    fn earlier(&self, row: usize) -> &str {
        if self.target.is_new { "" } else { self.sheet.cell(row, self.target.column) }
    }

    fn is_excused(&self, row: usize) -> bool {
        EXCUSED.iter().any(|mark| mark.eq_ignore_ascii_case(self.earlier(row)))
    }

    /// What the teacher should look at before uploading.
    fn warnings(&self, class: &Class) -> Vec<String> {
        let (mut excused, mut replaced) = (Vec::new(), Vec::new());
        let mut by_number_alone = false;
        for (who, row, grade) in self.grades(class) {
            let earlier = self.earlier(row);
            if self.is_excused(row) {
                excused.push(who.label());
            } else if number(earlier).is_some_and(|old| (old - grade).abs() > 0.01) {
                replaced.push(format!("{earlier} for {}", who.label()));
            }
            by_number_alone |= matches!(who.system, Some(System::Moodle))
                && self.columns.system != who.system
                && self.columns.names.is_empty();
        }
        let warnings = [
            (
                !excused.is_empty(),
                format!("the roster excuses {}, and that is kept", some_of(&excused)),
            ),
            (
                !replaced.is_empty(),
                format!("the filled roster replaces earlier grades: {}", some_of(&replaced)),
            ),
            (
                by_number_alone,
                "the roster has no names, so its ids were taken for Moodle's participant numbers; \
                 if they are other ids, add a column `name`"
                    .to_owned(),
            ),
        ];
        let undecided = self.attendance.undecided.iter();
        let undecided = undecided
            .filter(|it| class.adjustments.get(&it.who.id).is_none_or(|it| it.score.is_none()));
        let warnings = warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text);
        let warnings =
            warnings.chain(self.sheet.doubt.iter().map(|doubt| format!("the roster: {doubt}")));
        warnings.chain(undecided.map(|it| format!("{} {}", it.who.label(), it.reason))).collect()
    }

    /// Says which column has the grades.
    pub fn describe(&self, class: &Class) -> String {
        let Target { title, is_new, maximum, .. } = &self.target;
        match maximum.filter(|_| self.scale(class) != 1.0) {
            _ if *is_new => format!("in the new column `{title}` (--column names another)"),
            Some(maximum) => format!(
                "in the column `{title}`, scaled to its maximum of {}",
                format_number(maximum, 2)
            ),
            None => format!("in the column `{title}`"),
        }
    }

    fn scale(&self, class: &Class) -> f64 {
        self.target
            .maximum
            .filter(|_| class.max_score() > 0.0)
            .map_or(1.0, |maximum| maximum / class.max_score())
    }

    fn has_decimal_commas(&self) -> bool {
        // `1,000` may be a thousand.
        let is_decimal = |cell: &String| {
            cell.split_once(',').is_some_and(|(_, decimals)| decimals.len() < 3)
                && number(cell).is_some()
        };
        self.sheet.rows.iter().flatten().any(is_decimal)
    }
}

/// At most this many choices of an id and a team column are tried on a filled roster.
const MOST_TRIES: usize = 1000;

/// A roster as the teacher gave it, with the flags that go with it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Given {
    /// The name of its file.
    pub name: String,
    /// The values of `--column`, `--id-column` and `--team-column`.
    pub columns: [Option<String>; 3],
    /// The roster's times are those of this code, which each student had sent when it was given.
    pub code: BTreeMap<String, String>,
    /// The `encoding` that was stated for it.
    #[serde(default)]
    pub encoding: Option<Encoding>,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Given {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, bytes: files::read(path, LARGEST_SHEET)?, ..Self::default() })
    }

    /// A line of JSON and then the file itself, so that both are replaced in one step.
    pub fn stored(&self) -> Result<Vec<u8>> {
        Ok([&serde_json::to_vec(self)?[..], b"\n", &self.bytes].concat())
    }

    pub fn from_stored(stored: &[u8]) -> Result<Self> {
        let end = memchr::memchr(b'\n', stored).context("it is cut short")?;
        Ok(Self { bytes: stored[end + 1..].to_vec(), ..serde_json::from_slice(&stored[..end])? })
    }

    /// Takes over each flag of the `earlier` roster that fits this one.
    pub fn inherit(&mut self, earlier: &Self) {
        self.encoding = self.encoding.or(earlier.encoding);
        let Ok(sheets) = Sheet::all(&self.bytes, self.encoding) else { return };
        let top =
            || sheets.iter().flat_map(|it| it.rows.iter().take(sheet::HEADER_WITHIN).flatten());
        let has = |title: &String| top().any(|cell| words(cell) == words(title));
        let [grade, id, team] = earlier.columns.clone();
        // The column for the grades may be one that is yet to be made.
        let grade = grade.filter(|title| earlier.name.ends_with(&self.name) || has(title));
        self.columns = [grade, id.filter(has), team.filter(has)];
    }

    /// An empty value takes back a flag that was kept.
    pub(super) fn headers(&self) -> Headers<'_> {
        let [grade, id, team] =
            self.columns.each_ref().map(|it| it.as_deref().filter(|it| !it.is_empty()));
        Headers { grade, id, team }
    }

    /// Works out the roster and its flags from its filled copy, for a folder that keeps no roster.
    /// They are those that place everyone as `class` has it, and that give this copy back.
    pub fn recover(filled: &Self, class: &Class) -> Option<Self> {
        let people = class.people();
        let sheet = Sheet::parse(&filled.bytes, filled.encoding, |_| 0).ok()?;
        let top = sheet.rows.iter().take(sheet::HEADER_WITHIN);
        let headers = match Columns::find(&sheet, Headers::default(), &people) {
            Ok(columns) => &sheet.rows[columns.header],
            Err(_) => top.rev().max_by_key(|row| row.len())?,
        };
        let choices = || [None].into_iter().chain(headers.iter().map(|it| Some(it.as_str())));
        let single = choices().flat_map(|title| [(None, title), (title, None)]);
        let both = choices().flat_map(|id| choices().map(move |team| (id, team)));
        let placed = summary(class.roster.as_ref()?);
        single.chain(both).take(MOST_TRIES).find_map(|(id, team)| {
            let asked = Headers { grade: None, id, team };
            let columns = Columns::find(&sheet, asked, &people).ok()?;
            let attendance = matching::pair_up(&sheet, &columns, &people, asked).2;
            (summary(&attendance) == placed).then_some(())?;
            let mut fitting = headers.iter().filter_map(|grade| {
                let columns = [Some(grade.as_str()), id, team].map(|it| it.map(str::to_owned));
                let given = Self { columns, ..filled.clone() };
                let roster = Roster::read(given, &class.problem, &people, &BTreeMap::new()).ok()?;
                roster.holds_grades(class).then_some(roster)
            });
            let roster = fitting.next().filter(|_| fitting.next().is_none())?;
            Some(Self { bytes: roster.emptied(class), ..roster.given })
        })
    }
}

/// How many have a row and no submission, and which submissions have no row.
fn summary(attendance: &Attendance) -> (usize, Vec<&str>) {
    let unmatched = attendance.unmatched.iter().map(|it| it.id.as_str());
    (attendance.without_submission().count(), unmatched.collect())
}
