//! Compares an output with its answer.
//!
//! `lines`, `exact` and `tokens` stream. They skip the bytes that the two have in common, and apply
//! their own rules only where they differ, so a right output costs no more than comparing bytes.
//! The other modes hold both texts in memory.

mod contains;
mod diff;
mod extract;
mod json;
mod pattern;
#[cfg(test)]
mod properties;
mod rules;
mod search;
mod stream;

use std::io::{self, BufReader, Read};

use crate::result::DiffLine;
pub use diff::changes;
pub use extract::{Extract, Rewrite};
pub use pattern::{escaped as escaped_pattern, has_wildcards, updated as updated_pattern};
pub use rules::{Mode, Rules};
use stream::Cursor;

/// Larger JSON is shown as it was printed, since laying it out takes many times its size.
const LARGEST_LAID_OUT: usize = 4 << 20;
/// An output with more lines than this beyond its pattern's gets no diff, which would list them all.
const MOST_EXTRA_LINES: usize = 1_000_000;

/// How an output is wrong.
#[derive(Clone, Debug, Default)]
pub struct Mismatch {
    /// The message reads like `line 4, column 2: expected 22, got 30`.
    pub message: String,
    /// The few lines around the first difference.
    pub diff: Vec<DiffLine>,
    /// Every difference, as the hunks of a unified diff.
    pub unified: String,
}

/// `None` where the output is right. It may leave the end of a wrong output unread.
pub fn compare(
    rules: &Rules,
    mut answer: impl Read,
    mut output: impl Read,
) -> io::Result<Option<Mismatch>> {
    let whole = match rules.mode {
        Mode::Lines | Mode::Exact | Mode::Tokens => return stream(rules, &mut answer, &mut output),
        Mode::Any => return io::copy(&mut output, &mut io::sink()).map(|_| None),
        Mode::Pattern => by_pattern,
        Mode::Contains => by_contents,
        Mode::Json => by_value,
    };
    let (mut expected, mut actual) = (Vec::new(), Vec::new());
    answer.read_to_end(&mut expected)?;
    output.read_to_end(&mut actual)?;
    whole(rules, &expected, &actual)
}

/// Whether the output is right. It spares the work of saying how a wrong one differs.
pub fn accepts(rules: &Rules, mut answer: &[u8], mut output: &[u8]) -> io::Result<bool> {
    match rules.mode {
        Mode::Lines | Mode::Exact | Mode::Tokens => {
            stream::matches(rules, &mut Cursor::new(&mut answer), &mut Cursor::new(&mut output))
        }
        Mode::Contains => Ok(contains::first_missing(rules, answer, output)?.is_none()),
        _ => Ok(compare(rules, answer, output)?.is_none()),
    }
}

fn stream(
    rules: &Rules,
    answer: &mut dyn Read,
    output: &mut dyn Read,
) -> io::Result<Option<Mismatch>> {
    let (mut answer, mut output) = (Cursor::new(answer), Cursor::new(output));
    if stream::matches(rules, &mut answer, &mut output)? {
        return Ok(None);
    }
    let (expected, actual) = (answer.place()?, output.place()?);
    let context = expected.whole_lines_before().min(actual.whole_lines_before()).min(3);
    let rest = |cursor, line: u64| {
        (BufReader::with_capacity(64 << 10, Cursor::back_by_lines(cursor, context)), line - context)
    };
    Ok(Some(Mismatch {
        message: stream::describe_difference(rules, &expected, &actual),
        diff: diff::around(&expected, &actual),
        unified: diff::unified(
            rules,
            rest(answer, expected.position.line),
            rest(output, actual.position.line),
        )?,
    }))
}

fn by_pattern(rules: &Rules, answer: &[u8], output: &[u8]) -> io::Result<Option<Mismatch>> {
    if pattern::fits(rules, answer, output)? {
        return Ok(None);
    }
    let unfit = || Mismatch { message: "the output does not fit".into(), ..Mismatch::default() };
    let lines = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
    if lines(output) > lines(answer) + MOST_EXTRA_LINES {
        return Ok(Some(unfit()));
    }
    let filled = pattern::filled(rules, answer, output);
    let mismatch = compare(&Rules { mode: Mode::Lines, ..*rules }, &filled[..], output)?;
    Ok(Some(mismatch.unwrap_or_else(unfit)))
}

fn by_contents(rules: &Rules, answer: &[u8], output: &[u8]) -> io::Result<Option<Mismatch>> {
    let missing = contains::first_missing(rules, answer, output)?;
    let described = missing.map(|missing| missing.describe(answer, output));
    Ok(described.map(|(message, diff)| Mismatch { message, diff, ..Mismatch::default() }))
}

fn by_value(rules: &Rules, answer: &[u8], output: &[u8]) -> io::Result<Option<Mismatch>> {
    let expected = json::values(answer)
        .map_err(|error| io::Error::other(format!("the answer is not JSON: {error}")))?;
    let (message, laid_out) = match json::values(output) {
        Ok(actual) => {
            let Some(message) = json::difference(rules, &expected, &actual) else {
                return Ok(None);
            };
            let is_small = answer.len().max(output.len()) <= LARGEST_LAID_OUT;
            (
                message,
                is_small.then(|| json::laid_out(&expected).zip(json::laid_out(&actual))).flatten(),
            )
        }
        Err(error) => (format!("the output is not JSON: {error}"), None),
    };
    let (answer, output) = laid_out.as_ref().map_or((answer, output), |(a, b)| (a, b));
    let unified = diff::unified(rules, (answer, 1), (output, 1))?;
    Ok(Some(Mismatch { message, unified, ..Mismatch::default() }))
}
