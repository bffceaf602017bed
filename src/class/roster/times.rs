//! Reads from a roster when each student submitted, and who has a due time of their own.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, anyhow, bail, ensure};
use jiff::civil::DateTime;

use super::columns::Columns;
use super::sheet::{Sheet, is_one_of};
use crate::base::text::pattern::regex;
use crate::base::text::shorten;
use crate::class::time::{Hints, Order, Time};
use crate::result::class::Deadline;

const SUBMITTED: &str = "submitted submittedat submittedon submissiontime submissiondate \
    submissiontimestamp datesubmitted timesubmitted timestamp lastmodifiedsubmission \
    zuletztgeandertabgabe dernieremodificationtravailremis ultimaatualizacaosubmissao";
const GRADED: &str = "lastmodifiedgrade zuletztgeandertbewertung dernieremodificationnote ultimaatualizacaoavaliacao";
const DUE: &str = "duedate falligkeitsdatum abgabetermin fechadeentrega";
const EXTENSION: &str = "extensionduedate";
/// A worksheet has these dates beside the due date. They have no bearing on lateness.
const OTHER_DATES: &str = "allowsubmissionsfrom cutoffdate abgabebeginn letzteabgabemoglichkeit";
const STATUS: &str = "status statut estado stato";
const ZONE: &str = "zone timezone";

regex! {
    /// Finds a clock or a year, which marks a date in any language.
    DATED = r"\d:\d\d|\b20\d\d\b"
}

/// The times of one row.
#[derive(Default)]
pub struct Times {
    pub submitted: Option<Time>,
    /// An override or an extension.
    pub due: Option<Time>,
}

struct Reader<'a> {
    sheet: &'a Sheet,
    columns: &'a Columns,
    headers: &'a [String],
    /// The rows of those who sent something. Only there is a time that cannot be read an error.
    senders: &'a BTreeSet<usize>,
    hints: Hints,
}

/// The times in each of the rows `senders`.
pub fn read(
    sheet: &Sheet,
    columns: &Columns,
    senders: &BTreeSet<usize>,
    deadlines: &BTreeMap<String, Deadline>,
) -> Result<HashMap<usize, Times>> {
    let Some(deadline) = deadlines.values().next() else { return Ok(HashMap::new()) };
    let hints =
        Hints { near: Time::plain(&deadline.due).map(|it| it.date), zone: deadline.time_zone() };
    let reader = Reader { sheet, columns, headers: &sheet.rows[columns.header], senders, hints };
    let dues = deadlines.values().filter_map(|it| Some(reader.minute(Time::plain(&it.due)?)));
    let dues: BTreeSet<DateTime> = dues.collect();

    let submitted = reader.times(reader.submitted_column()?, str::to_owned)?;
    let due_column = reader.due_column()?;
    let mut own = reader.own_dues(due_column, &dues)?;
    let mut extensions = vec![reader.times(reader.named(EXTENSION).next(), str::to_owned)?];
    for column in reader.status_columns(due_column) {
        extensions.push(reader.times(Some(column), extension_in)?);
    }
    for (row, extension) in extensions.into_iter().flatten() {
        let due = own.get(&row).map(|&due| reader.minute(due)).or(dues.first().copied());
        if Some(reader.minute(extension)) > due {
            own.insert(row, extension);
        }
    }
    let times = |row| Times { submitted: submitted.get(row).copied(), due: own.get(row).copied() };
    Ok(senders.iter().map(|row| (*row, times(row))).collect())
}

/// Moodle ends a status with the extension, as in `Submitted - Extension granted until: DATE`. The
/// other parts of a status hold no date.
fn extension_in(status: &str) -> String {
    let ends_label =
        |&(at, _): &(usize, &str)| !status[..at].ends_with(|c: char| c.is_ascii_digit());
    let label = status.rmatch_indices([':', '：']).find(ends_label);
    let date = label.map_or(status, |(at, colon)| &status[at + colon.len()..]);
    let date = date.split_inclusive(" - ").take_while(|part| DATED.is_match(part));
    let date = Some(date.collect::<String>()).filter(|date| !date.is_empty());
    date.or(DATED.is_match(status).then(|| status.to_owned())).unwrap_or_default()
}

fn is_blank(cell: &str) -> bool {
    ["", "-"].contains(&cell)
}

impl Reader<'_> {
    fn named(&self, names: &'static str) -> impl Iterator<Item = usize> {
        (0..self.headers.len()).filter(move |&column| is_one_of(names, &self.headers[column]))
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.columns.body(self.sheet).map(move |row| self.sheet.cell(row, column))
    }

    /// Whether a column holds nothing but dates, if anything.
    fn holds_dates(&self, column: usize) -> bool {
        let is_date = |cell: &str| DATED.is_match(cell) && extension_in(cell) == cell;
        !self.is_about_who(column)
            && !is_one_of(STATUS, &self.headers[column])
            && self.cells(column).all(|cell| is_blank(cell) || is_date(cell))
    }

    fn is_about_who(&self, column: usize) -> bool {
        let Columns { ids, names, team, .. } = self.columns;
        ids.iter().chain(names).chain(team).any(|&other| other == column)
    }

    fn is_filled(&self, column: usize) -> bool {
        !self.cells(column).all(is_blank)
    }

    /// The time on the deadline's clock, to the minute, since Moodle writes no seconds.
    fn minute(&self, time: Time) -> DateTime {
        let local = time.local(self.hints.zone.as_ref());
        local.date().at(local.hour(), local.minute(), 0, 0)
    }

    /// In a worksheet of any language, two columns of times follow the grade: that of the
    /// submission, and later that of the grade. Neither has an empty cell.
    fn submitted_column(&self) -> Result<Option<usize>> {
        let has_digits = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
        let mut named: Vec<usize> = self.named(SUBMITTED).collect();
        if named.len() > 1 {
            named.retain(|&column| self.cells(column).any(has_digits));
        }
        if let [one, other, ..] = named[..] {
            ensure!(
                self.cells(one).eq(self.cells(other)),
                "both `{}` and `{}` could say when work was sent; keep one, with the date and time",
                self.headers[one],
                self.headers[other]
            );
        }
        let after_grade = self.columns.moodle_grade.map_or(0..0, |it| it + 1..self.headers.len());
        let times: Vec<usize> = after_grade
            .filter(|&column| self.holds_dates(column) && !self.cells(column).any(str::is_empty))
            .collect();
        let first =
            times.first().filter(|&&it| times.len() > 1 && !is_one_of(GRADED, &self.headers[it]));
        Ok(named.first().or(first).copied())
    }

    /// The columns before a worksheet's grade, where Moodle has the status and any own dates.
    fn before_grade(&self) -> std::ops::Range<usize> {
        0..self.columns.moodle_grade.unwrap_or(0)
    }

    /// In a worksheet of any language, the due date is the second of three dates before the grade:
    /// the opening, the due date and the cut-off.
    fn due_column(&self) -> Result<Option<usize>> {
        if let Some(named) = self.named(DUE).next() {
            return Ok(Some(named));
        }
        let dates: Vec<usize> = self.before_grade().filter(|&it| self.holds_dates(it)).collect();
        let is_unknown = |&column: &usize| {
            let header = &self.headers[column];
            self.is_filled(column)
                && ![OTHER_DATES, EXTENSION, SUBMITTED, GRADED]
                    .iter()
                    .any(|it| is_one_of(it, header))
        };
        let mut runs = dates.chunk_by(|one, next| one + 1 == *next);
        match runs.find(|run| run.iter().any(is_unknown)) {
            None => Ok(None),
            Some(&[_, due, _]) => Ok(Some(due)),
            Some(run) => bail!(
                "`{}` holds dates, and minos cannot tell which column has the due dates; call that \
                 one `Due date`, or remove the column",
                self.headers[run.iter().copied().find(is_unknown).unwrap_or(run[0])]
            ),
        }
    }

    /// The status, or where its header is not known, each column that could be it.
    fn status_columns(&self, due: Option<usize>) -> Vec<usize> {
        let named: Vec<usize> = self.named(STATUS).collect();
        let could_be = |&column: &usize| {
            !self.is_about_who(column) && !self.holds_dates(column) && Some(column) != due
        };
        match self.columns.moodle_grade {
            Some(_) if !named.is_empty() => named,
            _ => self.before_grade().filter(could_be).collect(),
        }
    }

    /// The due dates that differ from the assignment's, which Moodle gives everyone else.
    fn own_dues(
        &self,
        column: Option<usize>,
        dues: &BTreeSet<DateTime>,
    ) -> Result<BTreeMap<usize, Time>> {
        let mut own = self.times(column, str::to_owned)?;
        let rows_with =
            |due: &DateTime| own.values().filter(|&&it| self.minute(it) == *due).count();
        let usual = dues.iter().filter(|due| rows_with(due) > 0).max_by_key(|due| rows_with(due));
        own.retain(|row, due| self.senders.contains(row) && Some(&self.minute(*due)) != usual);
        // Where no row has the `due` of judge.toml, one of the two may be out of date.
        let is_doubtful = |due: Time| dues.len() > 1 || Some(&self.minute(due)) < dues.first();
        let doubtful = own.iter().find(|(_, due)| usual.is_none() && is_doubtful(**due));
        if let Some(((row, due), column)) = doubtful.zip(column) {
            bail!(
                "row {}: `{}` has {due}, and no row has the `due` of [late]; make that the \
                 assignment's due date, or remove the column",
                row + 1,
                self.headers[column]
            );
        }
        Ok(own)
    }

    /// Returns, by row, the time that `pick` takes from each cell of a column.
    fn times(
        &self,
        column: Option<usize>,
        pick: fn(&str) -> String,
    ) -> Result<BTreeMap<usize, Time>> {
        let Some(column) = column else { return Ok(BTreeMap::new()) };
        let zone = self.named(ZONE).next();
        let text = |row: usize| {
            let time = Some(pick(self.sheet.cell(row, column))).filter(|it| !is_blank(it))?;
            let zone = zone.map_or("", |zone| self.sheet.cell(row, zone));
            Some((row, format!("{time} {zone}").trim().to_owned()))
        };
        let texts: Vec<(usize, String)> = self.columns.body(self.sheet).filter_map(text).collect();
        // A date that can be read in only one order settles the order for its column.
        let fits = Order::ALL.map(|order| {
            texts.iter().filter(|(_, text)| Time::read(text, &[order], &self.hints).is_ok()).count()
        });
        let is_best = |(order, fit)| (Some(&fit) == fits.iter().max()).then_some(order);
        let orders: Vec<Order> = Order::ALL.into_iter().zip(fits).filter_map(is_best).collect();
        let read = |(row, text): &(usize, String)| match Time::read(text, &orders, &self.hints) {
            Ok(time) => Some(Ok((*row, time))),
            Err(_) if !self.senders.contains(row) => None,
            Err(fault) => Some(Err(anyhow!(
                "row {}: `{}` under `{}` {}; write it as 2026-03-01 23:59, with any zone as +01:00",
                row + 1,
                shorten(text, 80),
                self.headers[column],
                shorten(&fault, 160)
            ))),
        };
        texts.iter().filter_map(read).collect()
    }
}
