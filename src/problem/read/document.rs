//! A TOML file whose faults are shown with their line.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::base::files::shown;
use crate::base::text;
use crate::base::units::MIB;
use crate::problem::names::unknown_name;

const LARGEST: u64 = 4 * MIB;

pub struct Document<'a> {
    path: &'a Path,
    text: String,
    /// The problem that a set's file gives defaults to.
    member: Option<&'a Path>,
    /// The place to blame for any fault, where minos wrote the text from what stands there.
    captured_at: Option<String>,
}

impl<'a> Document<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let text = text::with_lf(&text::read(path, LARGEST)?);
        Ok(Self { path, text, member: None, captured_at: None })
    }

    /// Keys that stand at `place`, whose paths start from the folder of `path`.
    pub fn of_table(table: &toml::Table, path: &'a Path, place: String) -> Self {
        Self { path, text: table.to_string(), member: None, captured_at: Some(place) }
    }

    /// The message for a key of `table` that `T` lacks.
    pub fn unknown_key<T: DeserializeOwned>(table: &toml::Table) -> Option<String> {
        let error = toml::from_str::<T>(&table.to_string()).err()?;
        error.message().starts_with("unknown field").then(|| reword(error.message()))
    }

    /// Reads a set's file as the defaults of the problem in the folder `member`.
    pub fn read_for(path: &'a Path, member: &'a Path) -> Result<Self> {
        Ok(Self { member: Some(member), ..Self::read(path)? })
    }

    /// The folder that a path or command starts from: the file's own. A set's default starts from
    /// the problem's folder, unless only the set's folder has what it names.
    pub fn folder_for(&self, text: &str) -> &'a Path {
        let own = self.path.parent().unwrap_or(self.path);
        let is_in = |folder: &Path| {
            let mut words = text.split_whitespace().chain([text]).map(Path::new);
            words.any(|word| word.is_relative() && folder.join(word).exists())
        };
        self.member.filter(|member| is_in(member) || !is_in(own)).unwrap_or(own)
    }

    pub fn path_to(&self, text: &str) -> PathBuf {
        self.folder_for(text).join(text).components().collect()
    }

    /// Such as `judge.toml, line 4`.
    pub fn place(&self, offset: usize) -> String {
        if let Some(place) = &self.captured_at {
            return place.clone();
        }
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}, line {line}", shown(self.path))
    }

    /// Where the byte at `offset` of a string's value stands in the file.
    pub fn within(&self, string: &Spanned<String>, offset: usize) -> usize {
        let (start, value) = (string.span().start, string.get_ref());
        let mut written = self.text[string.span()].bytes().enumerate().skip(1);
        // Quotes and escapes only add bytes, so those of the value come in order among them.
        let found =
            value.bytes().take(offset + 1).map_while(|byte| written.find(|it| it.1 == byte));
        let at = found.last().map_or(0, |(at, _)| at + usize::from(offset == value.len()));
        start + at
    }

    /// Whether a line starts with `key` or `[key]`. It is a guess, for a file that does not parse.
    pub fn has_line_for(&self, key: &str) -> bool {
        self.text.lines().any(|line| {
            let start = line.trim_start().trim_start_matches('[');
            start.split(['=', '.', ']']).next().is_some_and(|name| name.trim_end() == key)
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let mut message =
                misplaced_key::<T>(error.message()).unwrap_or_else(|| reword(error.message()));
            if self
                .text
                .get(span.start..)
                .is_some_and(|rest| rest.starts_with(['“', '”', '‘', '’']))
            {
                message = "this is a curly quote; use a straight one (\")".to_owned();
            } else if self.text.get(span.start..).is_some_and(|rest| rest.starts_with('\u{a0}')) {
                message = "this is a no-break space; use a plain one".to_owned();
            }
            self.fault_at(span, &message)
        })
    }

    /// Converts a value, and points at it if that fails.
    pub fn check<T, R, E: Display>(
        &self,
        value: &Spanned<T>,
        convert: impl FnOnce(&T) -> Result<R, E>,
    ) -> Result<R> {
        convert(value.get_ref()).map_err(|message| self.fault(value, &message.to_string()))
    }

    /// As [`check`](Self::check), for a key that may be absent.
    pub fn check_some<T, R, E: Display>(
        &self,
        value: &Option<Spanned<T>>,
        convert: impl FnOnce(&T) -> Result<R, E>,
    ) -> Result<Option<R>> {
        value.as_ref().map(|value| self.check(value, convert)).transpose()
    }

    pub fn fault<T>(&self, value: &Spanned<T>, message: &str) -> Error {
        self.fault_at(value.span(), message)
    }

    pub fn fault_at(&self, span: Range<usize>, message: &str) -> Error {
        let boundary =
            |at: usize| (0..=at).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let start = boundary(span.start);
        let line_end = self.text[start..].find('\n').map_or(self.text.len(), |end| start + end);
        let end = boundary(span.end.clamp(start, line_end));
        if let Some(place) = &self.captured_at {
            let key = self.text[..line_end].rsplit('\n').next().unwrap_or_default();
            return anyhow!(
                "{place}: {}: {}",
                text::shorten(key, 100),
                text::shorten(message, 500)
            );
        }
        let path = shown(self.path);
        let snippet = Snippet::source(self.text.as_str())
            .path(path.as_str())
            .annotation(AnnotationKind::Primary.span(start..end));
        let title = format!("{}: {}", self.place(start), text::shorten(message, 500));
        let report = Level::ERROR.no_name().primary_title(title).element(snippet);
        anyhow!(Renderer::plain().render(&[report]))
    }
}

/// The name that serde's `message` calls an unknown `kind`, and the names that it expected.
fn unknown<'a>(kind: &str, message: &'a str) -> Option<(&'a str, Vec<&'a str>)> {
    let rest = message.strip_prefix(&format!("unknown {kind} `"))?;
    let (word, known) = rest.rsplit_once("`, expected")?;
    Some((word, known.split('`').skip(1).step_by(2).collect()))
}

/// The message for a key that `T` has in another table. A line that is added at the end of a TOML
/// file falls into the last table, so this slip is more common than a misspelling.
fn misplaced_key<T: DeserializeOwned>(message: &str) -> Option<String> {
    let (key, known) = unknown("field", message)?;
    // serde lists a table's keys only when it refuses one.
    let has = |table: &str, key: &str| {
        let refusal = toml::from_str::<T>(&format!("{table}'?' = 0")).err();
        refusal
            .is_some_and(|it| unknown("field", it.message()).is_some_and(|it| it.1.contains(&key)))
    };
    if has("", key) {
        return Some(format!(
            "unknown key `{key}` in this table; to set it for the whole problem, move it above \
             the first line in [brackets], or else use one of `{}`",
            known.join("`, `")
        ));
    }
    let inner = if key == "timeout" { "time" } else { key.trim_end_matches("_limit") };
    let table = ["limits", "checker", "submission", "late"]
        .into_iter()
        .find(|table| known.contains(table) && has(&format!("{table}."), inner))?;
    Some(format!("unknown key `{key}`; did you mean `{table}.{inner}`?"))
}

/// Puts serde's messages in the words of someone who writes TOML.
fn reword(message: &str) -> String {
    for (kind, what) in [("field", "key"), ("variant", "value")] {
        if let Some((word, known)) = unknown(kind, message) {
            return unknown_name(what, word, &known);
        }
    }
    let words = [
        ("missing field", "missing key"),
        (
            "invalid type: map, expected a sequence",
            "expected a list; a list of tables has double brackets, like [[group]]",
        ),
        ("invalid type: ", "found "),
        ("invalid value: ", "found "),
        ("found map", "found a table"),
        ("found sequence", "found a list"),
        ("a sequence", "a list in [brackets]"),
        ("a map", "a table"),
        ("expected f64", "expected a number"),
        ("expected u64", "expected a whole number, 0 or more"),
        ("expected i64", "expected a whole number"),
    ];
    words.iter().fold(message.to_owned(), |message, (from, to)| message.replace(from, to))
}
