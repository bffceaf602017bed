//! The `[late]` table of `judge.toml`.

use anyhow::Result;
use chrono::NaiveDateTime;
use toml::Value;

use super::keys::Config;
use crate::problem::read::document::Document;
use crate::result::marks::{Deadline, TIME_FORMAT};

pub fn read(document: &Document, config: &Config) -> Result<Option<Deadline>> {
    let Some(keys) = &config.late else { return Ok(None) };
    let due = document.check(&keys.due, due)?;
    Ok(Some(Deadline { due, per_day: document.check(&keys.per_day, share)? }))
}

/// A date with no time is due at its end.
fn due(value: &Value) -> Result<String, &'static str> {
    const UNREADABLE: &str = "this is no date; write it as 2026-03-01T23:59:00";
    let due = match value {
        Value::Datetime(due) => *due,
        Value::String(text) => text.trim().parse().map_err(|_| UNREADABLE)?,
        _ => return Err(UNREADABLE),
    };
    if due.offset.is_some() {
        return Err("a download's times have no zone; drop it, and give the time on their clock");
    }
    let date = due.date.ok_or(UNREADABLE)?;
    let time = due.time.map_or("23:59:59".to_owned(), |time| {
        format!("{:02}:{:02}:{:02}", time.hour, time.minute, time.second.unwrap_or(0))
    });
    let due = format!("{date}T{time}");
    NaiveDateTime::parse_from_str(&due, TIME_FORMAT).map(|_| due).map_err(|_| UNREADABLE)
}

fn share(per_day: &Value) -> Result<f64, &'static str> {
    let percent = per_day.as_str().and_then(|text| text.trim().strip_suffix('%'));
    let percent = percent.and_then(|number| number.trim().parse::<f64>().ok());
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    let percent = percent.ok_or("write a share from \"0%\" to \"100%\", such as \"10%\"")?;
    Ok(percent / 100.0)
}
