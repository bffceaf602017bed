//! Finds what each column of a roster is.

use anyhow::{Result, bail, ensure};

use super::sheet::Sheet;
use super::words;
use crate::result::class::{Person, System};

/// Title rows that may stand above the header.
const MOST_TITLE_ROWS: usize = 20;

const ID_HEADERS: &str = "id userid studentid netid uid sid loginid sisuserid sisloginid idnumber identifier \
    username user login email emailaddress mail studentnumber studentno matrikelnummer githubusername \
    github rosteridentifier";
const NAME_HEADERS: &str = "name fullname student studentname";
const NAME_PART_HEADERS: &str =
    "firstname givenname forename first lastname surname familyname last";
const GRADE_HEADERS: &str = "grade score points mark marks";
/// An id of one of these is no person's.
const NOT_PEOPLE: &str = "group section course class team assignment term";

pub struct Columns {
    pub system: Option<System>,
    pub header: usize,
    /// The system's own id comes first.
    pub ids: Vec<usize>,
    /// One whole name, or its parts.
    pub names: Vec<usize>,
    /// Moodle's `Maximum grade`.
    moodle_maximum: Option<usize>,
}

/// Where the grades go.
pub struct Target {
    pub column: usize,
    pub is_new: bool,
    pub title: String,
    /// What the roster says the assignment is out of.
    pub maximum: Option<f64>,
}

fn is_one_of(known: &str, header: &str) -> bool {
    let header = words(header).concat();
    known.split_whitespace().any(|known| known == header)
}

fn is_id(header: &str) -> bool {
    is_one_of(ID_HEADERS, header)
        || matches!(words(header).as_slice(), [first, .., last] if last == "id" && !is_one_of(NOT_PEOPLE, first))
}

/// Reads `66.67` or `66,67`.
pub fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

impl Columns {
    pub fn find(sheet: &Sheet, students: &[Person]) -> Result<Self> {
        let candidates = 0..sheet.rows.len().min(MOST_TITLE_ROWS);
        let filled = |row: usize| sheet.rows[row].iter().filter(|cell| !cell.is_empty()).count();
        let widest = candidates.clone().map(filled).max().unwrap_or(0);
        ensure!(widest > 0, "it is empty");
        let by_name = candidates.clone().find(|&row| {
            filled(row) * 2 >= widest && sheet.rows[row].iter().any(|cell| is_id(cell))
        });
        let header =
            by_name.or(candidates.clone().find(|&row| filled(row) * 2 > widest)).unwrap_or(0);
        let headers = &sheet.rows[header];
        let all = |is: &dyn Fn(&str) -> bool| {
            (0..headers.len()).filter(|&column| is(&headers[column])).collect::<Vec<_>>()
        };
        let mut names = all(&|header| is_one_of(NAME_PART_HEADERS, header));
        if names.len() < 2 {
            names = all(&|header| is_one_of(NAME_HEADERS, header)).into_iter().take(1).collect();
        }
        let mut columns =
            Self { system: None, header, ids: all(&is_id), names, moodle_maximum: None };
        if columns.is_canvas(headers) {
            columns.system = Some(System::Canvas);
        } else if let Some(maximum) = columns.find_moodle_maximum(sheet) {
            (columns.system, columns.moodle_maximum) = (Some(System::Moodle), Some(maximum));
            columns.ids.retain(|&column| column != 0);
            columns.ids.insert(0, 0);
            if columns.names.is_empty() && !columns.ids.contains(&1) {
                columns.names.push(1);
            }
        } else if columns.ids.is_empty() {
            columns.ids.extend(columns.holding_ids(sheet, students));
        }
        ensure!(
            !columns.ids.is_empty() || !columns.names.is_empty(),
            "no column of {} holds ids; give that column the header `id`",
            crate::base::text::shorten(&headers.join(", "), 200)
        );
        Ok(columns)
    }

    fn is_canvas(&self, headers: &[String]) -> bool {
        self.ids.first().is_some_and(|&id| headers[id] == "ID")
            && (headers[0] == "Student" || headers[0] == "LastName")
            && headers.iter().any(|header| header.starts_with("SIS ") || header == "Section")
    }

    pub fn ids_in<'a>(&self, sheet: &'a Sheet, row: usize) -> Vec<&'a str> {
        // Some tools write the whole number 17 as `17.0`.
        let whole = |id: &'a str| {
            id.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok()).unwrap_or(id)
        };
        self.ids.iter().map(|&column| whole(sheet.cell(row, column))).collect()
    }

    pub fn name(&self, sheet: &Sheet, row: usize) -> String {
        let parts: Vec<&str> = self.names.iter().map(|&column| sheet.cell(row, column)).collect();
        parts.join(" ").trim().to_owned()
    }

    /// The rows below the header that are not blank.
    pub fn body<'a>(&self, sheet: &'a Sheet) -> impl Iterator<Item = usize> + Clone + 'a {
        (self.header + 1..sheet.rows.len())
            .filter(|&row| sheet.rows[row].iter().any(|cell| !cell.is_empty()))
    }

    /// A worksheet's headers are in the teacher's language, so it is known by its shape: a word
    /// and a number in the first column, and later a column of grades and then their maximum.
    fn find_moodle_maximum(&self, sheet: &Sheet) -> Option<usize> {
        let (headers, body) = (&sheet.rows[self.header], self.body(sheet));
        let first = body.clone().next()?;
        let word = |row| sheet.cell(row, 0).trim_end_matches(|c: char| c.is_ascii_digit());
        if word(first).len() < 6
            || !body.clone().all(|row| word(row) == word(first) && word(row) != sheet.cell(row, 0))
        {
            return None;
        }
        let in_english = headers
            .iter()
            .position(|header| header == "Grade")
            .filter(|_| headers[0] == "Identifier");
        let is_maximum = |&column: &usize| {
            let maximum = number(sheet.cell(first, column)).filter(|&maximum| maximum > 0.0);
            let is_grade = |cell: &str| {
                cell.is_empty() || number(cell).is_some_and(|grade| Some(grade) <= maximum)
            };
            maximum.is_some()
                && body.clone().all(|row| {
                    number(sheet.cell(row, column)) == maximum
                        && is_grade(sheet.cell(row, column - 1))
                })
        };
        // At least `Grade can be changed` and `Last modified (grade)` follow it.
        let by_shape = || {
            (3..headers.len().saturating_sub(2))
                .rfind(is_maximum)
                .filter(|_| !is_id(&headers[0]) || headers[0] == "ID")
        };
        in_english.map(|grade| grade + 1).or_else(by_shape)
    }

    /// The one column in which the students' ids stand, where no header tells.
    fn holding_ids(&self, sheet: &Sheet, students: &[Person]) -> Option<usize> {
        let ids: std::collections::HashSet<&str> =
            students.iter().map(|student| student.id.as_str()).collect();
        let holds_ids =
            |&column: &usize| self.body(sheet).any(|row| ids.contains(sheet.cell(row, column)));
        let has_header = !sheet.rows[self.header].iter().any(|cell| ids.contains(cell.as_str()));
        match (0..sheet.rows[self.header].len()).filter(holds_ids).collect::<Vec<_>>()[..] {
            [only] if has_header => Some(only),
            _ => None,
        }
    }

    /// Canvas's row of maximums.
    pub fn points_possible(&self, sheet: &Sheet) -> Option<usize> {
        self.body(sheet).take(3).find(|&row| sheet.cell(row, 0) == "Points Possible")
    }

    /// The column that is asked for, or else one that is plainly this assignment's, or a new one.
    pub fn target(&self, sheet: &Sheet, asked: Option<&str>, problem: &str) -> Result<Target> {
        let headers = &sheet.rows[self.header];
        let column = match (asked, self.moodle_maximum) {
            (Some(asked), _) => self.titled(headers, asked)?,
            (None, Some(maximum)) => Some(maximum - 1),
            (None, None) => {
                self.titled(headers, problem)?.or_else(|| self.plainly_for(sheet, problem))
            }
        };
        let Some(column) = column else {
            let is_fit =
                |title: &&str| sheet.can_hold(title) && title.starts_with(char::is_alphanumeric);
            let title = asked.or(Some(problem)).filter(is_fit).unwrap_or("minos").to_owned();
            return Ok(Target { column: headers.len(), is_new: true, title, maximum: None });
        };
        ensure!(
            !self.ids.contains(&column) && !self.names.contains(&column),
            "the column `{}` says who a student is; name another with --column",
            headers[column]
        );
        let maximum = match (self.moodle_maximum, self.points_possible(sheet)) {
            (Some(maximum), _) if maximum == column + 1 => {
                self.body(sheet).next().map(|row| sheet.cell(row, maximum))
            }
            (_, row) => row.map(|row| sheet.cell(row, column)),
        };
        let maximum = maximum
            .or(blackboard_maximum(&headers[column]))
            .and_then(number)
            .filter(|&maximum| maximum > 0.0);
        Ok(Target { column, is_new: false, title: headers[column].clone(), maximum })
    }

    fn titled(&self, headers: &[String], title: &str) -> Result<Option<usize>> {
        let exact = |&column: &usize| headers[column] == title;
        let loose = |&column: &usize| {
            !words(title).is_empty() && words(without_canvas_id(&headers[column])) == words(title)
        };
        let mut found: Vec<usize> = (0..headers.len()).filter(exact).collect();
        if found.is_empty() {
            found = (0..headers.len()).filter(loose).collect();
        }
        if let [one, other, ..] = found[..] {
            bail!(
                "both `{}` and `{}` could take the grades; name one with --column",
                headers[one],
                headers[other]
            );
        }
        Ok(found.pop())
    }

    /// The only empty column that is called `Grade` or the like, or by part of the problem's name.
    fn plainly_for(&self, sheet: &Sheet, problem: &str) -> Option<usize> {
        let (headers, problem) = (&sheet.rows[self.header], words(problem));
        let holds = |whole: &[String], part: &[String]| {
            !part.is_empty() && whole.windows(part.len()).any(|run| run == part)
        };
        let maximums = self.points_possible(sheet);
        let is_ours = |&column: &usize| {
            let title = words(without_canvas_id(&headers[column]));
            let is_empty = |row| {
                sheet.cell(row, column).is_empty()
                    || Some(row) == maximums
                    || self.ids.iter().all(|&id| sheet.cell(row, id).is_empty())
            };
            (is_one_of(GRADE_HEADERS, &headers[column])
                || holds(&problem, &title)
                || holds(&title, &problem))
                && self.body(sheet).all(is_empty)
        };
        match (0..headers.len()).filter(is_ours).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}

/// Canvas heads an assignment's column `Title (12345)`.
fn without_canvas_id(header: &str) -> &str {
    let split = header.strip_suffix(')').and_then(|header| header.rsplit_once(" ("));
    split.filter(|(_, id)| id.parse::<u64>().is_ok()).map_or(header, |(title, _)| title)
}

/// Blackboard heads one `Title [Total Pts: 10 Score] |12345`.
fn blackboard_maximum(header: &str) -> Option<&str> {
    header.split_once("[Total Pts: ")?.1.split([' ', ']']).next()
}
