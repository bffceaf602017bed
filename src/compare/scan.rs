//! Decides whether two streams match, and leaves the cursors at the difference if not.

use std::io;

use super::cursor::{Cursor, REACH};
use super::number;
use super::rules::{Mode, Rules, is_space};

pub fn matches(rules: &Rules, answer: &mut Cursor, output: &mut Cursor) -> io::Result<bool> {
    while skip_common(rules.ignore_case, answer, output)? {
        let excused = match rules.mode {
            Mode::Lines => skip_line_ends(answer, output)?,
            Mode::Tokens => skip_token_difference(rules, answer, output)?,
            _ => false,
        };
        if !excused {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Moves to the next difference. False where both streams end first.
fn skip_common(ignore_case: bool, answer: &mut Cursor, output: &mut Cursor) -> io::Result<bool> {
    loop {
        let (expected, actual) = (answer.ahead(1)?, output.ahead(1)?);
        let available = expected.len().min(actual.len());
        if available == 0 {
            return Ok(expected.len() != actual.len());
        }
        let common = common_length(expected, actual, ignore_case);
        answer.advance(common);
        output.advance(common);
        if common < available {
            return Ok(true);
        }
    }
}

fn common_length(a: &[u8], b: &[u8], ignore_case: bool) -> usize {
    const BLOCK: usize = 32;
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let start = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let same = |(a, b): &(&u8, &u8)| a == b || (ignore_case && a.eq_ignore_ascii_case(b));
    start + a[start..].iter().zip(&b[start..]).take_while(same).count()
}

/// Passes a difference that is only white space at the end of a line or of the text.
fn skip_line_ends(answer: &mut Cursor, output: &mut Cursor) -> io::Result<bool> {
    let is_blank = |byte| byte != b'\n' && is_space(byte);
    let starts = (answer.offset(), output.offset());
    match (answer.skip_while(is_blank)?, output.skip_while(is_blank)?) {
        (Some(b'\n'), Some(b'\n')) | (None, None) => Ok(true),
        (Some(b'\n'), None) => Ok(answer.skip_while(is_space)?.is_none()),
        (None, Some(b'\n')) => Ok(output.skip_while(is_space)?.is_none()),
        (expected, actual) => {
            // Where one line ends, the fault is what the other goes on with, not its spaces.
            if ![expected, actual].iter().any(|next| matches!(next, None | Some(b'\n'))) {
                answer.return_to(starts.0);
                output.return_to(starts.1);
            }
            Ok(false)
        }
    }
}

/// Passes a difference in the space between tokens, or between two numbers that are close enough.
fn skip_token_difference(
    rules: &Rules,
    answer: &mut Cursor,
    output: &mut Cursor,
) -> io::Result<bool> {
    let at_gap = (answer.peek()?.is_none_or(is_space), output.peek()?.is_none_or(is_space));
    let after_gap = answer.behind().last().copied().is_none_or(is_space);
    if at_gap == (true, true) || (after_gap && at_gap != (false, false)) {
        return Ok(!rules.space_sensitive
            && answer.skip_while(is_space)?.is_some() == output.skip_while(is_space)?.is_some());
    }
    if !rules.has_tolerance() {
        return Ok(false);
    }
    let common = token_length(answer.behind().iter().rev());
    let differences = (answer.offset(), output.offset());
    answer.return_to(differences.0 - common as u64);
    output.return_to(differences.1 - common as u64);
    let (expected, actual) = (token_ahead(answer)?, token_ahead(output)?);
    let (expected_length, actual_length) = (expected.len(), actual.len());
    let close =
        expected_length.max(actual_length) <= REACH && number::close(rules, expected, actual);
    answer.advance(if close { expected_length } else { common });
    output.advance(if close { actual_length } else { common });
    Ok(close)
}

fn token_ahead<'a>(cursor: &'a mut Cursor) -> io::Result<&'a [u8]> {
    let ahead = cursor.ahead(REACH + 1)?;
    Ok(&ahead[..token_length(ahead.iter())])
}

/// Stops counting once the token is too long to be a number.
fn token_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take(REACH + 1).take_while(|&&byte| !is_space(byte)).count()
}
