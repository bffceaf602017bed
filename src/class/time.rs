//! Reads a date and time as systems and spreadsheets write them. Every part must be understood.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use jiff::civil::{self, Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::base::text::pattern::compiled;
use crate::base::text::words;
use crate::result::class::YEARS;

/// These are English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
const MONTHS: [&str; 12] = [
    "jan january januar janvier janv enero ene gennaio gen janeiro januari janner",
    "feb february februar fevrier fevr fev febrero febbraio fevereiro februari",
    "mar march marz maerz mrz mars marzo marco maart mrt",
    "apr april avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "jun june juni juin junio giugno giu junho",
    "jul july juli juillet juil julio luglio lug julho",
    "aug august aout agosto ago augustus",
    "sep sept september septembre septiembre settembre set setembro",
    "oct october oktober okt octobre octubre ottobre ott outubro out",
    "nov november novembre noviembre novembro",
    "dec december dezember dez decembre diciembre dic dicembre dezembro",
];
/// The week starts on Monday. Chinese, Japanese and Korean are here too.
const WEEKDAYS: [&str; 7] = [
    "mon monday mo montag lun lundi lunes lunedi seg segunda ma maandag 星期一 周一 月曜日 월요일",
    "tue tues tuesday di dienstag mardi martes martedi ter terca dinsdag 星期二 周二 火曜日 화요일",
    "wed wednesday mi mittwoch mer mercredi mie miercoles mercoledi qua quarta wo woensdag \
     星期三 周三 水曜日 수요일",
    "thu thur thurs thursday do donnerstag jeu jeudi jue jueves gio giovedi qui quinta donderdag \
     星期四 周四 木曜日 목요일",
    "fri friday fr freitag ven vendredi vie viernes venerdi sex sexta vr vrijdag \
     星期五 周五 金曜日 금요일",
    "sat saturday sa samstag sam samedi sab sabado sabato za zaterdag 星期六 周六 土曜日 토요일",
    "sun sunday so sonntag dim dimanche dom domingo domenica zo zondag 星期日 周日 日曜日 일요일",
];
const MORNING: &str = "上午 午前 오전 vorm";
const AFTERNOON: &str = "下午 午後 오후 nachm";
/// These words join the parts of a date, and change nothing.
const JOINING: &str = "t at on of the st nd rd th um uhr den le a er de del las la alle ore as feira om uur 年 月 日 년 월 일";
/// Each is in hours east of UTC. `CST`, `IST` and `BST` are missing, since each has two meanings.
const ZONES: [(&str, i8); 13] = [
    ("z ut utc gmt wet", 0),
    ("cet mez west", 1),
    ("cest mesz eet", 2),
    ("eest msk", 3),
    ("hkt sgt", 8),
    ("jst kst", 9),
    ("aest", 10),
    ("aedt", 11),
    ("edt", -4),
    ("est cdt", -5),
    ("mdt", -6),
    ("mst pdt", -7),
    ("pst", -8),
];
/// A year of two digits must put the date within this many days of the deadline.
const NEAR: u32 = 183;
const NO_DATE: &str = "is no date that minos can read";

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Month(i8),
    Weekday(i8),
    Half { is_afternoon: bool },
    Joining,
}

static WORDS: LazyLock<HashMap<String, Word>> = LazyLock::new(|| {
    let lists = (MONTHS.into_iter().zip((1..=12).map(Word::Month)))
        .chain(WEEKDAYS.into_iter().zip((0..7).map(Word::Weekday)))
        .chain([
            (MORNING, Word::Half { is_afternoon: false }),
            (AFTERNOON, Word::Half { is_afternoon: true }),
            (JOINING, Word::Joining),
        ]);
    lists.flat_map(|(list, meaning)| words(list).into_iter().map(move |it| (it, meaning))).collect()
});

/// The clock, the name of a zone, an offset, and then any other number or word.
static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"(?i)(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?:\s*([ap])\.? ?m\b\.?)?",
        r"[A-Z][A-Za-z]+(?:/[A-Z][A-Za-z_-]+(?:[-+]?\d\d?)?)+",
        r"(?i)(?:^|\s|utc|gmt)([-+])(\d\d?)(?::?([0-5]\d))?\b",
        r"\d+|[^\d\s,./()\[\]@'-]+",
    ]
    .map(compiled)
});

/// A time as it was written. Its `Display` is what results hold, and is read back the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    pub date: Date,
    /// `None` for a date alone.
    pub clock: Option<civil::Time>,
    /// `None` where it states no zone.
    pub offset: Option<Offset>,
}

/// The order of the numbers in a date such as `3/1/26`. A year of four digits needs none.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    DayMonth,
    MonthDay,
    YearMonthDay,
}

/// What helps to read a time.
#[derive(Clone, Default)]
pub struct Hints {
    /// The date of the deadline, without which a year of two digits is refused.
    pub near: Option<Date>,
    /// The zone of the deadline, whose own abbreviations come first.
    pub zone: Option<TimeZone>,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::DayMonth, Self::MonthDay, Self::YearMonthDay];
}

impl Time {
    /// Reads a time that can be read in only one of `orders`. The error follows the quoted text.
    pub fn read(text: &str, orders: &[Order], hints: &Hints) -> Result<Self, String> {
        let parts = Parts::of(text)?;
        let readings: Vec<_> = orders.iter().map(|&order| parts.time(order, hints)).collect();
        let mut times = readings.iter().flatten();
        match times.next() {
            Some(time) if times.all(|other| other == time) => Ok(*time),
            Some(_) => Err("could have the day or the month first, or the year".to_owned()),
            None => {
                let faults = readings.into_iter().filter_map(Result::err);
                Err(faults.max_by_key(|fault| fault != NO_DATE).unwrap_or(NO_DATE.to_owned()))
            }
        }
    }

    /// Reads a time from a result, or from the name of a download.
    pub fn plain(text: &str) -> Option<Self> {
        Self::read(text, &Order::ALL, &Hints::default()).ok()
    }

    /// The time on its own clock. A date alone is taken at its last second.
    pub fn civil(self) -> DateTime {
        self.date.to_datetime(self.clock.unwrap_or(civil::time(23, 59, 59, 0)))
    }

    /// The time on the clock of `zone`, where it states an offset and the zone is known.
    pub fn local(self, zone: Option<&TimeZone>) -> DateTime {
        let instant = self.offset.and_then(|offset| offset.to_timestamp(self.civil()).ok());
        zone.zip(instant).map_or(self.civil(), |(zone, instant)| zone.to_datetime(instant))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset.and_then(|it| Some((it, it.to_timestamp(self.civil()).ok()?))) {
            Some((offset, instant)) => instant.display_with_offset(offset).fmt(f),
            None if self.clock.is_some() => self.civil().fmt(f),
            None => self.date.fmt(f),
        }
    }
}

/// What a text holds, before the order of its numbers is chosen.
#[derive(Default)]
struct Parts {
    numbers: Vec<String>,
    has_dots: bool,
    month: Option<i8>,
    weekday: Option<i8>,
    clock: Option<civil::Time>,
    offset: Option<Offset>,
    zone: Option<TimeZone>,
    /// The one word that is none of [`WORDS`], which must be a zone's.
    abbreviation: Option<String>,
}

impl Parts {
    fn of(text: &str) -> Result<Self, String> {
        let [clock, zone, offset, token] = &*PATTERNS;
        let mut parts = Self::default();
        let mut text: String = text.nfkc().map(|c| if c == '−' { '-' } else { c }).collect();
        if let Some(name) = zone.find(&text) {
            let unknown = || format!("has the zone `{}`, which minos does not know", name.as_str());
            parts.zone = Some(TimeZone::get(name.as_str()).map_err(|_| unknown())?);
            text.replace_range(name.range(), " ");
        }
        let mut halves = Vec::new();
        if let Some(found) = clock.captures(&text) {
            let number = |at| found.get(at).map_or(0, |it| it.as_str().parse().unwrap_or(i8::MAX));
            let fraction = format!("{:0<9}", found.get(4).map_or("", |it| it.as_str()));
            let time =
                civil::Time::new(number(1), number(2), number(3), fraction.parse().unwrap_or(0));
            parts.clock = Some(time.map_err(|_| NO_DATE)?);
            halves.extend(found.get(5).map(|half| half.as_str().eq_ignore_ascii_case("p")));
            let (before, after) = text.split_once(&found[0]).ok_or(NO_DATE)?;
            if let Some(found) = offset.captures(after) {
                let number = |at| found.get(at).map_or(0, |it| it.as_str().parse().unwrap_or(99));
                let seconds: i32 = (number(2) * 60 + number(3)) * 60;
                let signed = if &found[1] == "-" { -seconds } else { seconds };
                let stated = Offset::from_seconds(signed).ok().filter(|_| number(2) <= 14);
                parts.offset = Some(stated.ok_or(NO_DATE)?);
            }
            text = format!("{before} {}", offset.replace(after, " "));
        }
        parts.has_dots = text.contains('.');
        let (mut months, mut weekdays) = (Vec::new(), Vec::new());
        for token in token.find_iter(&text).map(|it| it.as_str()) {
            if token.starts_with(|c: char| c.is_ascii_digit()) {
                parts.numbers.push(token.to_owned());
                continue;
            }
            let Some(meanings) = meanings(token) else {
                if let Some(first) = parts.abbreviation.replace(token.to_owned()) {
                    return Err(unknown_word(&first));
                }
                continue;
            };
            for meaning in meanings {
                match meaning {
                    Word::Month(month) => months.push(month),
                    Word::Weekday(day) => weekdays.push(day),
                    Word::Half { is_afternoon } => halves.push(is_afternoon),
                    Word::Joining => {}
                }
            }
        }
        // Where the month is given besides, `mar` is Tuesday in French, Spanish and Italian.
        if months.first() == Some(&3) && months.len() + parts.numbers.len() == 4 {
            months.remove(0);
            weekdays.push(1);
        }
        if months.len() > 1 || weekdays.len() > 1 || halves.len() > 1 {
            return Err(NO_DATE.to_owned());
        }
        (parts.month, parts.weekday) = (months.pop(), weekdays.pop());
        if let Some(is_afternoon) = halves.pop() {
            let clock = parts.clock.filter(|it| is_afternoon || it.hour() <= 12).ok_or(NO_DATE)?;
            let hour = clock.hour() % 12 + if is_afternoon { 12 } else { 0 };
            parts.clock = clock.with().hour(hour).build().ok();
        }
        Ok(parts)
    }

    fn time(&self, order: Order, hints: &Hints) -> Result<Time, String> {
        let date = self.date(order, hints.near)?;
        if self.weekday.is_some_and(|day| day != date.weekday().to_monday_zero_offset()) {
            return Err("names a weekday that is not that date's".to_owned());
        }
        let civil = date.to_datetime(self.clock.unwrap_or_default());
        let mut offsets = Vec::from_iter(self.offset);
        if let Some(word) = &self.abbreviation {
            let zone = self.zone.as_ref().or(hints.zone.as_ref());
            offsets.push(abbreviated(word, zone, civil).ok_or_else(|| unknown_word(word))?);
        }
        if let Some(zone) = &self.zone {
            let possible = offsets_at(zone, civil);
            let stated = offsets.first().filter(|offset| possible.contains(offset)).copied();
            offsets.extend(stated.map_or(possible, |offset| vec![offset]));
        }
        offsets.dedup();
        let is_skipped = |zone: &TimeZone| {
            let found = zone.to_ambiguous_timestamp(civil).offset();
            self.clock.is_some() && matches!(found, AmbiguousOffset::Gap { .. })
        };
        match offsets[..] {
            [] if hints.zone.as_ref().is_some_and(is_skipped) => {
                Err("never was in the `zone` of [late], whose clocks skipped it".to_owned())
            }
            [] => Ok(Time { date, clock: self.clock, offset: None }),
            [offset] if self.clock.is_some() => {
                Ok(Time { date, clock: self.clock, offset: Some(offset) })
            }
            _ => Err("is not one instant in the zone that it states".to_owned()),
        }
    }

    fn date(&self, order: Order, near: Option<Date>) -> Result<Date, String> {
        let named = self.month.map(|month| month.to_string());
        let numbers: Vec<&str> = self.numbers.iter().map(String::as_str).collect();
        let is_year_first = numbers.first().is_some_and(|first| first.len() == 4)
            || order == Order::YearMonthDay && numbers.last().is_some_and(|last| last.len() < 4);
        let [year, month, day] = match (named.as_deref(), &numbers[..]) {
            (Some(month), &[year, day]) if is_year_first => [year, month, day],
            (Some(month), &[day, year]) => [year, month, day],
            (None, &[year, month, day]) if is_year_first => [year, month, day],
            // Nobody writes the month first with dots.
            (None, &[day, month, year]) if self.has_dots || order == Order::DayMonth => {
                [year, month, day]
            }
            (None, &[month, day, year]) if order == Order::MonthDay => [year, month, day],
            _ => return Err(NO_DATE.to_owned()),
        };
        let century = if year.len() == 2 { 2000 } else { 0 };
        let date = || {
            let year = year.parse::<i16>().ok().map(|year| year + century);
            let year = year.filter(|year| YEARS.contains(year))?;
            Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
        };
        let date = date().ok_or(NO_DATE)?;
        let is_near = |near| date.duration_since(near).as_hours().abs() <= 24 * i64::from(NEAR);
        if century > 0 && !near.is_some_and(is_near) {
            return Err("has a year of two digits, and is over half a year from `due`".to_owned());
        }
        Ok(date)
    }
}

fn unknown_word(word: &str) -> String {
    format!("is no date that minos can read, since `{word}` is no word or zone that it is sure of")
}

/// What a run of letters means. Scripts that have no spaces put several words in one run.
fn meanings(token: &str) -> Option<Vec<Word>> {
    let plain = words(token).concat();
    if !token.chars().all(char::is_alphabetic) {
        return None;
    } else if plain.is_ascii() {
        return Some(vec![*WORDS.get(&plain)?]);
    }
    let (mut rest, mut found) = (plain.as_str(), Vec::new());
    while !rest.is_empty() {
        let known = WORDS.iter().filter(|(word, _)| !word.is_ascii() && rest.starts_with(*word));
        let (word, meaning) = known.max_by_key(|(word, _)| word.len())?;
        found.push(*meaning);
        rest = &rest[word.len()..];
    }
    Some(found)
}

/// The offset of an abbreviation that `zone` uses at this time, or that has only one meaning.
fn abbreviated(word: &str, zone: Option<&TimeZone>, civil: DateTime) -> Option<Offset> {
    let own = zone.and_then(|zone| {
        offsets_at(zone, civil).into_iter().find(|offset| {
            let instant = offset.to_timestamp(civil);
            instant
                .is_ok_and(|it| zone.to_offset_info(it).abbreviation().eq_ignore_ascii_case(word))
        })
    });
    let is_listed = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(word));
    own.or_else(|| Offset::from_hours(ZONES.iter().find(|(names, _)| is_listed(names))?.1).ok())
}

/// The offsets that a clock in `zone` may have meant. There are two where summer time begins or ends.
pub fn offsets_at(zone: &TimeZone, civil: DateTime) -> Vec<Offset> {
    match zone.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } => vec![offset],
        AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
            vec![before, after]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, zone: &str) -> Result<String, String> {
        let hints = Hints { near: Some(civil::date(2026, 3, 1)), zone: TimeZone::get(zone).ok() };
        let time = Time::read(text, &Order::ALL, &hints)?;
        assert_eq!(Time::plain(&time.to_string()), Some(time), "{text}");
        Ok(time.to_string())
    }

    #[test]
    fn dates_are_read_as_systems_and_spreadsheets_write_them() {
        for text in [
            "2026-03-02T13:05:00",
            "Monday, 2 March 2026, 1:05 PM",
            "Montag, 2. März 2026, 13:05 Uhr",
            "lunes, 2 de marzo de 2026, 1:05 p. m.",
            "segunda-feira, 2 de março de 2026 às 13:05",
            "lundi 2 mars 2026 à 13h05",
            "Mar 2nd, 2026 at 1:05\u{202f}p.m.",
            "2-Mar-26 13:05",
            "02.03.2026 13:05",
            "Mon 3/2/26 1:05pm",
            "26-03-02 13:05",
            "2026. 3. 2 오후 1:05:00",
            "2026年3月2日下午1:05",
            "2026年 03月 2日(月曜日) 午後1:05",
        ] {
            assert_eq!(read(text, "").as_deref(), Ok("2026-03-02T13:05:00"), "{text}");
        }
        for (text, time) in [
            ("2026-03-02 12:05 AM", "2026-03-02T00:05:00"),
            ("mar. 3 mars 2026", "2026-03-03"),
            ("2026-03-02T13:05:00.250+01:00", "2026-03-02T13:05:00.25+01:00"),
            ("2026-03-02T13:05Z", "2026-03-02T13:05:00+00:00"),
            ("2026/03/02 1:05:00 PM GMT+5:30", "2026-03-02T13:05:00+05:30"),
            ("2026-03-02 13:05:00-05", "2026-03-02T13:05:00-05:00"),
            ("Mon Mar 2 13:05:00 2026 −0330", "2026-03-02T13:05:00-03:30"),
            ("2026-03-02 13:05 PST", "2026-03-02T13:05:00-08:00"),
            ("2026-07-02 13:05 Europe/Berlin", "2026-07-02T13:05:00+02:00"),
            ("2026-10-25T02:30+01:00[Europe/Berlin]", "2026-10-25T02:30:00+01:00"),
        ] {
            assert_eq!(read(text, "").as_deref(), Ok(time), "{text}");
        }
        assert_eq!(
            read("2026-03-02 9:00 IST", "Asia/Kolkata").unwrap(),
            "2026-03-02T09:00:00+05:30"
        );
    }

    #[test]
    fn a_part_that_is_not_understood_is_refused() {
        for (text, fault) in [
            ("yesterday", "is no date"),
            ("2026-02-30", "is no date"),
            ("2026-03-02 25:00", "is no date"),
            ("46083.5", "is no date"),
            ("March 2026", "is no date"),
            ("3/2", "is no date"),
            ("2026-03-02 13:05 AM", "is no date"),
            ("2026-03-02 13:05 +99", "is no date"),
            ("2026-03-02 13:05 14:05", "is no date"),
            ("3/2/2026", "day or the month"),
            ("2026-03-02 3:30 μ.μ.", "`μ`"),
            ("2026-03-02 3:30 CH", "`CH`"),
            ("2026-03-02 9:00 CST", "`CST`"),
            ("2026-03-02 9:00 Mars/Olympus", "`Mars/Olympus`"),
            ("Friday, 2 March 2026", "weekday"),
            ("2.3.19 10:00", "two digits"),
            ("2026-03-29 02:30", "skipped"),
            ("2026-10-25 02:30 Europe/Berlin", "not one instant"),
            ("2026-03-02 13:05 +02:00 EST", "not one instant"),
        ] {
            let said = read(text, "Europe/Berlin").unwrap_err();
            assert!(said.contains(fault), "{text}: {said}");
        }
    }
}
