//! Case keys that are captured from a test's own text, by `[cases.directives]` or `cases.split`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use toml::{Spanned, Table, Value};

use super::case_keys::{CaseFile, Keys};
use super::document::Document;
use crate::base::files::{self, shown};
use crate::base::text::{self, cleaned, shell_word};
use crate::base::units::{KIB, MIB, format_size};
use crate::compare::Extract;

/// The most that is read of a file with directives or with many cases.
pub const LARGEST: u64 = 256 * MIB;
/// Linux passes no longer argument or variable to a program.
const LONGEST_VALUE: u64 = 128 * KIB;

/// A case key such as `limits.time`, with its text and the line that holds it.
pub struct Captured<'a> {
    pub key: &'a str,
    pub text: &'a [u8],
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Directives {
    /// The paths in a captured key start from the folder of this file.
    pub config_file: PathBuf,
    by_key: Vec<(String, Extract)>,
}

impl Directives {
    pub fn read(
        document: &Document,
        table: &BTreeMap<String, Spanned<Value>>,
        root: &Path,
    ) -> Result<Self> {
        let mut by_key = Vec::new();
        for (outer, value) in table {
            let keys = match value.get_ref() {
                Value::Table(inner) => {
                    inner.iter().map(|(key, regex)| (format!("{outer}.{key}"), regex)).collect()
                }
                regex => vec![(outer.clone(), regex)],
            };
            for (key, regex) in keys {
                let regex = document.check(value, |_| {
                    check_key(&key)?;
                    Extract::new(regex.as_str().ok_or("write a regular expression, in quotes")?)
                })?;
                by_key.push((key, regex));
            }
        }
        Ok(Self { config_file: root.join("judge.toml"), by_key })
    }

    pub fn in_file(&self, input: &Path) -> Result<Option<CaseFile>> {
        if self.by_key.is_empty() {
            return Ok(None);
        }
        self.in_text(input, &cleaned(&files::read(input, LARGEST)?), 1)
    }

    /// `text` starts on the line `first` of `file`.
    pub fn in_text(&self, file: &Path, text: &[u8], first: usize) -> Result<Option<CaseFile>> {
        let found = self.by_key.iter().filter_map(|(key, regex)| {
            let found = regex.regex().captures(text)?;
            let start = found.get(0)?.start();
            let group = found.iter().skip(usize::from(found.len() > 1)).flatten().next();
            let line = first + lines_in(&text[..start]);
            Some(Captured { key, text: group.map_or(&[], |it| it.as_bytes()), line })
        });
        self.settings(file, &Vec::from_iter(found))
    }

    pub fn settings(&self, file: &Path, captured: &[Captured]) -> Result<Option<CaseFile>> {
        let read = |captured: &[Captured]| {
            let place = format!("{}, line {}", shown(file), captured[0].line);
            let mut table = Table::new();
            for Captured { key, text, .. } in captured {
                let value = value(key, &text::decode(text));
                insert(&mut table, key, value.map_err(|why| anyhow!("{place}: {why}"))?);
            }
            CaseFile::of_table(&table, &self.config_file, place)
        };
        if captured.is_empty() {
            return Ok(None);
        }
        // The key that fails by itself has the line to blame.
        let alone = || captured.chunks(1).find_map(|one| read(one).err());
        read(captured).map(Some).map_err(|error| alone().unwrap_or(error))
    }
}

pub fn lines_in(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// Fails unless `key` is a case key that a piece of text can give.
pub fn check_key(key: &str) -> Result<(), String> {
    if ["limits", "checker", "checker.replace"].contains(&key) {
        return Err(format!(
            "`{key}` cannot be captured; name a key with one value, like `limits.time`"
        ));
    }
    let mut table = Table::new();
    insert(&mut table, key, "".into());
    match key.split_once('.') {
        Some((outer, _)) if !["limits", "checker", "env"].contains(&outer) => {
            Err(format!("unknown key `{key}`"))
        }
        _ => Document::unknown_key::<Keys>(&table).map_or(Ok(()), Err),
    }
}

fn insert(table: &mut Table, key: &str, value: Value) {
    let (key, value) = match key.split_once('.') {
        Some((outer, inner)) => (outer, Table::from_iter([(inner.to_owned(), value)]).into()),
        None => (key, value),
    };
    match (table.get_mut(key), value) {
        (Some(Value::Table(old)), Value::Table(new)) => old.extend(new),
        (_, value) => _ = table.insert(key.to_owned(), value),
    }
}

/// The value that `judge.toml` would have for a captured text.
fn value(key: &str, text: &str) -> Result<Value, String> {
    let text = text.trim();
    if text.len() as u64 > LONGEST_VALUE && !["skip", "xfail"].contains(&key) {
        let limit = format_size(LONGEST_VALUE);
        return Err(format!("the `{key}` here is longer than the limit of {limit}; capture less"));
    }
    let unclosed = || format!("the `{key}` here has a quote that is never closed");
    let words = || shlex::split(text).ok_or_else(unclosed);
    Ok(match key {
        "args" | "files" | "outputs" => words()?.into(),
        "env" => {
            let pair = |word: &String| {
                let (name, value) = word.split_once('=').ok_or("write a variable as NAME=VALUE")?;
                Ok((name.to_owned(), value.into()))
            };
            words()?.iter().map(pair).collect::<Result<Table, &str>>()?.into()
        }
        "command" if text.contains(['|', '&', ';', '<', '>', '$', '`']) => {
            format!("sh -c {} sh", shell_word(text)).into()
        }
        // An empty reason would clear the key.
        "skip" | "xfail" if text.is_empty() => "its file says so".into(),
        "exit"
        | "memcheck"
        | "checker.tolerance"
        | "checker.ignore_case"
        | "checker.sort"
        | "checker.passes"
        | "checker.max_score" => text.parse().unwrap_or_else(|_| text.into()),
        _ => text.into(),
    })
}
