//! Names the usual causes behind a compiler's or a runtime's messages.

use std::sync::{LazyLock, OnceLock};

use regex_lite::Regex;
use serde::Deserialize;

use super::Diagnosis;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    out_of_memory: Vec<String>,
    compile: Vec<Hint>,
    run: Vec<Hint>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hint {
    when: String,
    /// Fixed text, so that it can give away nothing of a hidden case.
    say: String,
    #[serde(skip)]
    pattern: OnceLock<Regex>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("hints.toml")).expect("the hints are valid"));

fn first_match(hints: &[Hint], text: &str) -> Option<String> {
    let fits = |hint: &&Hint| {
        hint.pattern.get_or_init(|| Regex::new(&hint.when).expect("a valid pattern")).is_match(text)
    };
    hints.iter().find(fits).map(|hint| hint.say.clone())
}

pub fn for_compiler(output: &str) -> Option<String> {
    first_match(&TABLE.compile, output)
}

pub fn for_run(stderr: &str) -> Diagnosis {
    if stderr.trim().is_empty() {
        return Diagnosis::default();
    }
    let out_of_memory = TABLE.out_of_memory.iter().any(|sign| stderr.contains(sign));
    Diagnosis { out_of_memory, hint: first_match(&TABLE.run, stderr) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_is_valid_and_none_fits_an_ordinary_error() {
        assert_eq!(for_compiler("a.c:1:1: error: expected ';' before '}' token"), None);
        assert_eq!(for_run("ZeroDivisionError: division by zero").hint, None);
    }
}
