//! Fills in the teacher's own roster, and changes nothing else in it.

mod columns;
mod matching;
mod sheet;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::base::files::{self, shown};
use crate::base::text::some_of;
use crate::base::units::{MIB, format_number};
use crate::result::class::{Attendance, Class, Person, System};
use columns::{Columns, Target};
use sheet::Sheet;

const LARGEST_ROSTER: u64 = 32 * MIB;
/// What a gradebook has in place of the grade of a student who needs none.
const EXCUSED: [&str; 3] = ["EX", "excused", "exempt"];

/// A roster, matched to the students who sent something.
pub struct Roster {
    pub path: PathBuf,
    attendance: Attendance,
    sheet: Sheet,
    columns: Columns,
    target: Target,
    row_by_id: HashMap<String, usize>,
}

impl Roster {
    /// `column` is the header of the column for the grades, where the teacher named one.
    pub fn read(
        path: &Path,
        column: Option<&str>,
        problem: &str,
        students: &[Person],
    ) -> Result<Self> {
        let bytes = files::read(path, LARGEST_ROSTER)?;
        let understand = || -> Result<Self> {
            let sheet = Sheet::parse(&bytes)?;
            let columns = Columns::find(&sheet, students)?;
            let target = columns.target(&sheet, column, problem)?;
            let (rows, attendance) = matching::pair_up(&sheet, &columns, students);
            let matched = students
                .iter()
                .zip(rows)
                .filter_map(|(student, row)| Some((student.id.clone(), row?)));
            Ok(Self {
                path: path.to_owned(),
                attendance,
                sheet,
                columns,
                target,
                row_by_id: matched.collect(),
            })
        };
        understand().with_context(|| format!("cannot use the roster {}", shown(path)))
    }

    /// Tells the class who is missing, the names of those known by id alone, and what to check.
    pub fn inform(&self, class: &mut Class) {
        class.roster = Some(self.attendance.clone());
        for who in class
            .students
            .iter_mut()
            .map(|student| &mut student.who)
            .filter(|who| who.name == who.id)
        {
            let name = self.row_by_id.get(&who.id).map(|&row| self.columns.name(&self.sheet, row));
            who.name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| who.id.clone());
        }
        let mut warnings = self.warnings(class);
        warnings.retain(|warning| !class.warnings.contains(warning));
        class.warnings.extend(warnings);
    }

    /// The file with the grades in it. The cell of a student with no grade stays as it was.
    pub fn filled(&self, class: &Class) -> Vec<u8> {
        let mut values = vec![None; self.sheet.rows.len()];
        let decimal_point = if self.has_decimal_commas() { "," } else { "." };
        let write = |number: f64| Some(format_number(number, 2).replace('.', decimal_point));
        if self.target.is_new {
            let width = self.sheet.rows[self.columns.header].len();
            for (value, cells) in values.iter_mut().zip(&self.sheet.rows).skip(self.columns.header)
            {
                let is_blank_line = width > 1 && cells.len() == 1;
                *value = (!is_blank_line).then(String::new);
            }
            values[self.columns.header] = Some(self.target.title.clone());
            if let Some(row) = self.columns.points_possible(&self.sheet) {
                values[row] = write(class.max_score());
            }
        }
        for (_, row, grade) in self.grades(class).filter(|&(_, row, _)| !self.is_excused(row)) {
            values[row] = write(grade);
        }
        self.sheet.with_column(self.target.column, self.target.is_new, &values)
    }

    /// Each student who has both a row and a grade, with them.
    fn grades<'a>(&'a self, class: &'a Class) -> impl Iterator<Item = (&'a Person, usize, f64)> {
        let scale = self.scale(class);
        class.students.iter().filter_map(move |student| {
            let row = *self.row_by_id.get(&student.who.id)?;
            Some((&student.who, row, student.judgement.score? * scale))
        })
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
            } else if columns::number(earlier).is_some_and(|old| (old - grade).abs() > 0.01) {
                replaced.push(format!("{earlier} for {}", who.label()));
            }
            by_number_alone |= who.system == Some(System::Moodle)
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
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect()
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
                && columns::number(cell).is_some()
        };
        self.sheet.rows.iter().flatten().any(is_decimal)
    }
}

/// The words of a name or a header, in lower case and without accents.
fn words(text: &str) -> Vec<String> {
    let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c)).collect();
    let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
