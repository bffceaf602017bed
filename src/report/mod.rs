//! Renders results, one file a format.

pub mod class;
pub mod csv;
pub mod doctor;
pub mod explain;
pub mod fix;
pub mod github;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod set;
pub mod stress;
pub mod style;
pub mod terminal;
pub mod verification;

mod junit;
mod markdown;
mod overview;
#[cfg(test)]
mod schema;

use std::fmt;
use std::io::Write;

use anyhow::Result;

use crate::result::{Kind, Run};
use overview::Overview;

/// What `--report` can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Json,
    Junit,
    Html,
    Markdown,
    /// Annotations. The step summary that goes with them is [`Format::Markdown`].
    Github,
    Csv,
    Gradescope,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A result that `--report` can write, either in every format or only as JSON.
pub trait Report: Kind + Sized {
    const HAS_ALL_FORMATS: bool = false;

    fn write(&self, _: Format, out: &mut dyn Write) -> Result<()> {
        Ok(json::write(self, out)?)
    }
}

impl Report for Run {
    const HAS_ALL_FORMATS: bool = true;

    fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        let overview = Overview::of(self);
        match format {
            Format::Json => Ok(json::write(self, out)?),
            Format::Junit => junit::write(&overview, out),
            Format::Html => html::write(&overview, out),
            Format::Markdown => Ok(out.write_all(markdown::render(&overview).as_bytes())?),
            Format::Github => Ok(out.write_all(github::render(&overview).as_bytes())?),
            Format::Csv => csv::write(&overview, out),
            Format::Gradescope => gradescope::write(&self.judgement.redacted(), out),
        }
    }
}

/// Whether a file that starts with `head` is a report of minos, in any format.
pub fn is_own(head: &str) -> bool {
    const STARTS: [&str; 7] = [
        "## ✅",
        "## ❌",
        "id,group,verdict,",
        "id,name,verdict,score,",
        "::notice ",
        "::error ",
        "::warning ",
    ];
    let head = head.trim_start_matches('\u{feff}');
    let start: String = head.chars().take(400).collect();
    let is_class_summary = (start.strip_prefix("## ").and_then(|rest| rest.split_once(" student")))
        .is_some_and(|(number, _)| {
            number.starts_with(|c: char| c.is_ascii_digit()) && number.len() < 20
        });
    STARTS.iter().any(|own| head.starts_with(own))
        || is_class_summary
        || start.contains("\"schema\"") && start.contains("\"kind\"")
        || start.contains("<testsuites ")
        || start.contains("content=\"default-src 'none'; style-src 'unsafe-inline'; script-src")
        || start.starts_with('{') && head.contains("\"test_name_format\"")
}
