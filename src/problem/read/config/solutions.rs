//! The `[[solution]]` tables.

use anyhow::Result;
use toml::Value;

use super::keys::{EXPECTABLE, SolutionKeys};
use crate::problem::names::unknown_name;
use crate::problem::read::document::Document;
use crate::problem::{Expectation, Scope, Solution};
use crate::program::Source;
use crate::result::Verdict::{self, Ac};

pub fn read(document: &Document, keys: &SolutionKeys) -> Result<Solution> {
    let expectations = match &keys.expect {
        Some(expect) => document.check(expect, expectations)?,
        None => vec![Expectation::of_run(Scope::default(), &[Ac])],
    };
    Ok(Solution {
        name: keys.path.clone(),
        source: Source::path(document.path_to(&keys.path)),
        expectations,
        mistake: keys.mistake.clone(),
    })
}

fn expectations(expect: &Value) -> Result<Vec<Expectation>, String> {
    let of_group =
        |name: &str, value| Ok(Expectation::of_run(Scope::named(name), &verdicts(value)?));
    match expect {
        Value::Table(groups) if !groups.is_empty() => {
            groups.iter().map(|(name, value)| of_group(name, value)).collect()
        }
        _ => Ok(vec![of_group("", expect)?]),
    }
}

fn verdicts(value: &Value) -> Result<Vec<Verdict>, String> {
    match value {
        Value::Array(list) if !list.is_empty() => list.iter().map(verdict).collect(),
        _ => Ok(vec![verdict(value)?]),
    }
}

fn verdict(value: &Value) -> Result<Verdict, String> {
    let code = value
        .as_str()
        .ok_or(r#"write it like "WA", ["WA", "TLE"] or { small = "AC", large = "TLE" }"#)?;
    let found = EXPECTABLE.into_iter().find(|verdict| verdict.code().eq_ignore_ascii_case(code));
    found.ok_or_else(|| unknown_name("verdict", code, &EXPECTABLE.map(Verdict::code)))
}
