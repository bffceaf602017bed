//! Times and sizes as people write and read them.

use std::time::Duration;

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

const LONGEST_TIME: Duration = Duration::from_secs(24 * 60 * 60);
const LARGEST_SIZE: u64 = 1024 * GIB;

/// What one run of a program may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// CPU time of the whole process tree.
    pub time: Duration,
    /// Resident memory of the whole process tree, in bytes.
    pub memory: u64,
    /// Standard output, in bytes.
    pub output: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(2), memory: 256 * MIB, output: 64 * MIB }
    }
}

fn split_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    Some((number.trim().parse().ok()?, unit.to_lowercase()))
}

/// Reads `1.5s`, `500ms` or `2m`. A bare number is seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let malformed = || format!("{text:?} is not a time; write it like 1.5s or 500ms");
    let (number, unit) = split_unit(text).ok_or_else(malformed)?;
    let seconds_per_unit = match unit.as_str() {
        "ms" => 0.001,
        "" | "s" | "sec" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return Err(malformed()),
    };
    Duration::try_from_secs_f64(number * seconds_per_unit)
        .ok()
        .filter(|time| (Duration::from_millis(1)..=LONGEST_TIME).contains(time))
        .ok_or_else(|| format!("{text:?} is out of range; give a time from 1ms to 24h"))
}

/// Reads `256MiB`, `64 KB` or `1g`. Every multiple is of 1024, as contest judges mean `MB`.
/// A bare number is refused, since it could be bytes or megabytes.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let malformed = || format!("{text:?} is not a size; write it with a unit, like 256MiB");
    let (number, unit) = split_unit(text).ok_or_else(malformed)?;
    let bytes_per_unit = match unit.as_str() {
        "b" => 1,
        "k" | "kb" | "kib" => KIB,
        "m" | "mb" | "mib" => MIB,
        "g" | "gb" | "gib" => GIB,
        _ => return Err(malformed()),
    };
    Some((number * bytes_per_unit as f64) as u64)
        .filter(|bytes| (1..=LARGEST_SIZE).contains(bytes))
        .ok_or_else(|| format!("{text:?} is out of range; give a size from 1B to 1024GiB"))
}

/// Milliseconds, to the microsecond.
pub fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// A number with at most `decimals` decimals and no trailing zeros.
pub fn format_number(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}

/// `0.7 ms`, `120 ms` or `1.25 s`.
pub fn format_millis(ms: f64) -> String {
    if ms < 9.95 {
        format!("{ms:.1} ms")
    } else if ms < 999.5 {
        format!("{ms:.0} ms")
    } else {
        format!("{} s", format_number(ms / 1000.0, 2))
    }
}

pub fn format_time(time: Duration) -> String {
    format_millis(millis(time))
}

/// `12 B`, `1.4 MiB` or `256 MiB`.
pub fn format_size(bytes: u64) -> String {
    let (unit, name) = [(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")]
        .into_iter()
        .find(|&(unit, _)| bytes >= unit)
        .unwrap_or((1, "B"));
    format!("{} {name}", format_number(bytes as f64 / unit as f64, 1))
}

/// `1 case` or `3 cases`, for a noun whose plural adds `s`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_with_or_without_a_unit() {
        for text in ["1.5s", "1500ms", " 1.5 ", "1.5 S", "0.025m"] {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["", "s", "0", "-1s", "1,5s", "nan", "inf", "1e9", "25h", "2 weeks"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_need_a_unit() {
        for text in ["256MiB", "256 mb", "0.25G", "262144k"] {
            assert_eq!(parse_size(text), Ok(256 * MIB), "{text}");
        }
        for text in ["256", "0MiB", "-1MiB", "2000GiB", "MiB"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn figures_are_rounded_for_reading() {
        assert_eq!(format_millis(0.74), "0.7 ms");
        assert_eq!(format_millis(999.7), "1 s");
        assert_eq!(format_size(1480 * KIB), "1.4 MiB");
        assert_eq!(format_number(100.0, 2), "100");
    }
}
