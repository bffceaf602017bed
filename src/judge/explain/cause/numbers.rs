//! Says how wrong numbers relate to the right ones, where all else in an output is right.

use super::finding::Pattern;

pub const WRAPPED: &str = "the values overflow and wrap around at 32 bits; use a 64-bit type";
pub const TOO_LARGE: &str = "every value is off by one: it is 1 too large";
pub const TOO_SMALL: &str = "every value is off by one: it is 1 too small";
const SIGN: &str = "the wrong values have the opposite sign of the right ones";
const SPELLING: &str =
    "the numbers are close, but written differently; check the number of decimals";
const WHOLE: &str = "the numbers are truncated to whole numbers, as in integer division";
const FEWER: &str = "the numbers are rounded or truncated to fewer decimals than the answer has";
const MORE: &str = "the numbers are not rounded to as few decimals as the answer has";
const LAST_DIGIT: &str =
    "the numbers differ in their last decimal, so they are rounded differently";

/// The length of the number that `text` starts with, or 0.
pub fn length_at_start(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits = |from: usize| bytes.iter().skip(from).take_while(|it| it.is_ascii_digit()).count();
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let mut end = sign + digits(sign);
    if end == sign {
        return 0;
    }
    for start in [".", "e+", "e-"] {
        if text[end..].starts_with(start) && digits(end + start.len()) > 0 {
            end += start.len() + digits(end + start.len());
        }
    }
    end
}

pub fn is_number(atom: &str) -> bool {
    length_at_start(atom) > 0
}

/// Each side is its lines, and each line its atoms.
pub fn pattern(answers: &[Vec<&str>], outputs: &[Vec<&str>]) -> Option<Pattern> {
    if !answers.iter().map(Vec::len).eq(outputs.iter().map(Vec::len)) {
        return None;
    }
    let (mut wrong, mut has_right_value) = (Vec::new(), false);
    for (answer, output) in answers.iter().zip(outputs) {
        let pairs = answer.iter().copied().zip(output.iter().copied());
        let differing: Vec<_> = pairs.filter(|(wanted, given)| wanted != given).collect();
        // Among words, a number may be part of a label.
        has_right_value |= match answer.iter().all(|atom| is_number(atom)) {
            true => differing.len() < answer.len(),
            false => differing.is_empty() && answer.last().is_some_and(|atom| is_number(atom)),
        };
        wrong.extend(differing);
    }
    if wrong.is_empty()
        || !wrong.iter().all(|(wanted, given)| is_number(wanted) && is_number(given))
    {
        return None;
    }
    let whole = |&(wanted, given): &(&str, &str)| Some((wanted.parse().ok()?, given.parse().ok()?));
    match wrong.iter().map(whole).collect::<Option<Vec<_>>>() {
        Some(pairs) => of_integers(&pairs, has_right_value),
        None => of_decimals(&wrong),
    }
}

fn of_integers(pairs: &[(i128, i128)], has_right_value: bool) -> Option<Pattern> {
    let all =
        |holds: fn(i128, i128) -> bool| pairs.iter().all(|&(wanted, given)| holds(wanted, given));
    let by_count = if pairs.len() > 1 { Pattern::Values } else { Pattern::Weak };
    if all(|wanted, given| wanted == given) {
        None
    } else if all(|wanted, given| {
        given == (wanted as i32).into() || given == (wanted as u32).into()
    }) {
        Some(Pattern::Values(WRAPPED))
    } else if !has_right_value && all(|wanted, given| given.checked_sub(wanted) == Some(1)) {
        Some(by_count(TOO_LARGE))
    } else if !has_right_value && all(|wanted, given| wanted.checked_sub(given) == Some(1)) {
        Some(by_count(TOO_SMALL))
    } else {
        all(|wanted, given| wanted.checked_add(given) == Some(0)).then_some(by_count(SIGN))
    }
}

#[derive(Clone, Copy)]
struct Decimal {
    value: f64,
    /// What 1 in its last digit is worth.
    unit: f64,
}

fn decimal(text: &str) -> Option<Decimal> {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let unit = 10f64.powf(exponent.parse::<f64>().ok()? - places as f64);
    Some(Decimal { value: text.parse().ok().filter(|value: &f64| value.is_finite())?, unit })
}

fn of_decimals(wrong: &[(&str, &str)]) -> Option<Pattern> {
    let pairs = wrong.iter().map(|(wanted, given)| decimal(wanted).zip(decimal(given)));
    let mut pairs: Vec<(Decimal, Decimal)> = pairs.collect::<Option<_>>()?;
    pairs.retain(|(wanted, given)| wanted.value != given.value);
    let all = |holds: fn(Decimal, Decimal, f64) -> bool| {
        pairs
            .iter()
            .all(|&(wanted, given)| holds(wanted, given, (wanted.value - given.value).abs()))
    };
    Some(if pairs.is_empty() {
        Pattern::Form(SPELLING)
    } else if all(|wanted, given, _| given.value == wanted.value.trunc()) {
        Pattern::Values(WHOLE)
    } else if all(|wanted, given, gap| given.unit > wanted.unit && gap < given.unit) {
        Pattern::Values(FEWER)
    } else if all(|wanted, given, gap| given.unit < wanted.unit && gap <= wanted.unit * 0.501) {
        Pattern::Values(MORE)
    } else if all(|wanted, given, gap| given.unit == wanted.unit && gap < wanted.unit * 1.5) {
        Pattern::Weak(LAST_DIGIT)
    } else {
        return None;
    })
}
