//! Compares an output with its answer, streaming.
//!
//! Every mode skips the bytes that the two have in common, and applies its own rules only where
//! they differ. So a right output costs no more than comparing bytes.

mod cursor;
mod describe;
mod diff;
mod hint;
mod number;
mod place;
#[cfg(test)]
mod properties;
mod scan;

use std::io::{self, Read};

use crate::result::DiffLine;
use cursor::Cursor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Ignores line-end style, spaces at line ends and blank lines at the end.
    #[default]
    Lines,
    Exact,
    Tokens,
}

/// How an output must match its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    pub mode: Mode,
    /// Of ASCII letters.
    pub ignore_case: bool,
    /// For `tokens`. Meeting either tolerance is enough.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    /// For `tokens`: the white space must match too.
    pub space_sensitive: bool,
}

impl Rules {
    fn has_tolerance(&self) -> bool {
        self.absolute_tolerance.is_some() || self.relative_tolerance.is_some()
    }
}

/// The first place where an output is wrong.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// Such as `line 4, column 2: expected 22, got 30`.
    pub message: String,
    pub diff: Vec<DiffLine>,
    pub hint: Option<String>,
}

/// `None` where the output is right. Stops reading soon after the first difference.
pub fn compare(
    rules: &Rules,
    mut answer: impl Read,
    mut output: impl Read,
) -> io::Result<Option<Mismatch>> {
    let (mut answer, mut output) = (Cursor::new(&mut answer), Cursor::new(&mut output));
    if scan::matches(rules, &mut answer, &mut output)? {
        return Ok(None);
    }
    let (expected, actual) = (answer.into_place()?, output.into_place()?);
    Ok(Some(Mismatch {
        message: describe::message(rules, &expected, &actual),
        diff: diff::lines(&expected, &actual),
        hint: hint::find(rules, &expected, &actual),
    }))
}

/// White space as C's `isspace` has it, which unlike Rust's includes the vertical tab.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
