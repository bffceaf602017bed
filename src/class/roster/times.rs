//! Reads when each student submitted, from a column of the roster.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use regex_lite::Regex;

use super::columns::Columns;
use super::sheet::Sheet;
use super::words::{is_one_of, words};
use crate::base::text::shorten;

const HEADERS: &str = "submitted submittedat submittedon submissiontime submissiondate \
    submissiontimestamp datesubmitted timesubmitted lastmodifiedsubmission timestamp";

/// In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
const MONTHS: [&str; 12] = [
    "jan january januar janvier enero gennaio janeiro januari",
    "feb february februar fevrier febrero febbraio fevereiro februari",
    "mar march marz mars marzo marco maart",
    "apr april avril abril aprile",
    "may mai mayo maggio maio mei",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august aout agosto augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember decembre diciembre dicembre dezembro",
];

/// The order of day and month in a date such as `3/1/2026`.
#[derive(Clone, Copy)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// The time in each of `rows` that has one.
pub fn read(
    sheet: &Sheet,
    columns: &Columns,
    rows: &[usize],
) -> Result<HashMap<usize, NaiveDateTime>> {
    let headers = &sheet.rows[columns.header];
    // In a worksheet of any language, it is the third after the grade, and is not the last time.
    let in_worksheet = columns.moodle_grade.map(|grade| grade + 3).filter(|&column| {
        column + 1 < headers.len() && !headers.iter().any(|it| is_one_of("lastmodifiedgrade", it))
    });
    let named = headers.iter().position(|header| is_one_of(HEADERS, header));
    let Some(column) = named.or(in_worksheet) else { return Ok(HashMap::new()) };
    let cell = |row: usize| sheet.cell(row, column);
    // One date that can be read in only one way settles the order for all.
    let fits = |order| columns.body(sheet).filter(|&row| parse(cell(row), order).is_some()).count();
    let orders: &[Order] = match fits(Order::DayFirst).cmp(&fits(Order::MonthFirst)) {
        std::cmp::Ordering::Greater => &[Order::DayFirst],
        std::cmp::Ordering::Less => &[Order::MonthFirst],
        std::cmp::Ordering::Equal => &[Order::DayFirst, Order::MonthFirst],
    };
    let mut times = HashMap::new();
    for &row in rows.iter().filter(|&&row| !["", "-"].contains(&cell(row))) {
        let mut readings: Vec<_> = orders.iter().map(|&order| parse(cell(row), order)).collect();
        readings.dedup();
        let fault = match readings[..] {
            [Some(time)] => {
                times.insert(row, time);
                continue;
            }
            [None] => "is no date that minos can read",
            _ => "could have the day or the month first",
        };
        bail!(
            "row {}: `{}` under `{}` {fault}; write it as 2026-03-01 23:59",
            row + 1,
            shorten(cell(row), 60),
            headers[column]
        );
    }
    Ok(times)
}

/// A zone after the time is passed over, and a date alone is its first moment.
pub fn parse(text: &str, order: Order) -> Option<NaiveDateTime> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"(?i)t?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.? ?m\b\.?)?";
        Regex::new(&format!(r"{clock}(?:\s*(?:z|utc|gmt)?(?:[-+]\d\d?(?::?\d\d)?)?$)?"))
            .expect("a valid pattern")
    });
    let text = text.replace(['\u{a0}', '\u{202f}'], " ");
    let time = match CLOCK.captures(&text) {
        None => NaiveTime::MIN,
        Some(found) => {
            let part = |at| found.get(at).map_or(Some(0), |it| it.as_str().parse::<u32>().ok());
            let hour = match found.get(4).map(|half| half.as_str().eq_ignore_ascii_case("p")) {
                Some(is_pm) => part(1).filter(|&it| it <= 12)? % 12 + 12 * u32::from(is_pm),
                None => part(1)?,
            };
            NaiveTime::from_hms_opt(hour, part(2)?, part(3)?)?
        }
    };
    let date = CLOCK.replace(&text, " ");
    let named = words(&date).iter().rev().find_map(|word| {
        MONTHS.iter().position(|names| is_one_of(names, word)).map(|month| month as u32 + 1)
    });
    let numbers = date.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
    let numbers: Vec<u32> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let (year, month, day) = match (named, &numbers[..], order) {
        (Some(month), &[year @ 1000..=9999, day] | &[day, year], _) => (year, month, day),
        (None, &[year @ 1000..=9999, month, day], _) => (year, month, day),
        // Nobody writes the month first with dots.
        (None, &[day, month, year], _) if date.contains('.') => (year, month, day),
        (None, &[day, month, year], Order::DayFirst) => (year, month, day),
        (None, &[month, day, year], Order::MonthFirst) => (year, month, day),
        _ => return None,
    };
    let year = Some(if year < 100 { year + 2000 } else { year });
    let year = year.filter(|year| (1970..=9999).contains(year))?;
    Some(NaiveDate::from_ymd_opt(year as i32, month, day)?.and_time(time))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_systems_and_spreadsheets_write_them() {
        let read = |text| parse(text, Order::MonthFirst).map(|time| time.to_string());
        for text in [
            "2026-03-02T13:05:00",
            "2026-03-02T13:05:00.250+01:00",
            "2026/03/02 13:05:00 UTC",
            "2026/03/02 1:05:00 PM GMT+1",
            "2026-03-02 13:05:00-05",
            "Monday, 2 March 2026, 1:05 PM",
            "Montag, 2. März 2026, 13:05",
            "lunes, 2 de marzo de 2026, 13:05",
            "Mar 2nd, 2026 at 1:05\u{202f}p.m.",
            "2-Mar-26 13:05",
            "02.03.2026 13:05",
            "3/2/26 1:05 pm",
        ] {
            assert_eq!(read(text).as_deref(), Some("2026-03-02 13:05:00"), "{text}");
        }
        assert_eq!(read("2026-03-02 12:05 AM").as_deref(), Some("2026-03-02 00:05:00"));
        for text in ["yesterday", "2026-02-30", "2026-03-02 25:00", "46083.5", "March 2026", "3/2"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
