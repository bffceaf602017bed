//! Puts a difference into one line.

use super::number;
use super::place::{Place, excerpt};
use super::rules::Rules;
use crate::base::text::visible;

/// How many bytes of a long token are shown on each side of the difference.
const SHOWN: usize = 20;

pub fn message(rules: &Rules, expected: &Place, actual: &Place) -> String {
    // Past the end of the output there is no line to point at but the answer's.
    let position = if actual.after().is_empty() { expected.position } else { actual.position };
    let ((wanted, wanted_at), (given, given_at)) = (expected.token(), actual.token());
    // Of `1 2` against `1`, the fault is the missing `2` and not the `1` that both have.
    let by_token = wanted != given && wanted_at == given_at;
    let got = if actual.is_empty() { "no output".to_owned() } else { name(actual, by_token) };
    let are_numbers = number::is_number(wanted) && number::is_number(given);
    let outside = by_token && are_numbers && rules.has_tolerance();
    format!(
        "line {}, column {}: expected {}, got {got}{}",
        position.line,
        position.column,
        name(expected, by_token),
        if outside { ", which is outside the tolerance" } else { "" }
    )
}

/// The token at a place where that tells the two sides apart, and otherwise its white space.
fn name(place: &Place, by_token: bool) -> String {
    let (token, at) = place.token();
    let is_cut_short = at == token.len();
    match place.after() {
        _ if !token.is_empty() && by_token && !(is_cut_short && at > SHOWN) => {
            excerpt(token, at, SHOWN, SHOWN)
        }
        [0x0b | 0x0c, ..] => visible(&place.after()[..1]),
        [] => "the end of the output".to_owned(),
        [b'\n', ..] => "the end of the line".to_owned(),
        [b'\r', ..] => "a carriage return".to_owned(),
        [b' ', ..] => "a space".to_owned(),
        [b'\t', ..] => "a tab".to_owned(),
        _ => excerpt(token, at, SHOWN, SHOWN),
    }
}
