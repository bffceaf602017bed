//! How an output must match its answer, and whether two decimal numbers are within a tolerance,
//! which is decided with no rounding error.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// How an output is compared with its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "CheckerKind"))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Ignore line-end style, spaces at line ends and blank lines at the end
    #[default]
    Lines,
    /// Compare byte for byte
    Exact,
    /// Ignore the amount and kind of white space
    Tokens,
    /// As lines, where `[..]` in the answer is any text and a line `...` is any lines
    Pattern,
    /// Look for the answer's lines in the output, in order, as whole tokens
    Contains,
    /// Compare JSON values
    Json,
    /// Accept any output, with no need for an answer
    Any,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rules {
    pub mode: Mode,
    /// Only the case of ASCII letters is ignored.
    pub ignore_case: bool,
    /// The tolerances apply to `tokens`, `contains` and `json`. Meeting either is enough.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    /// Under `tokens`, the white space must then match too.
    pub space_sensitive: bool,
    /// Under `lines`, only the tokens of each line must then match, as in CMS.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignore_spacing: bool,
}

impl Rules {
    pub fn has_tolerance(&self) -> bool {
        self.absolute_tolerance.is_some() || self.relative_tolerance.is_some()
    }

    /// Returns the text in lower case, if letter case does not count.
    pub(super) fn folded<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        if self.ignore_case { text.to_ascii_lowercase().into() } else { text.into() }
    }
}

/// White space as C's `isspace` has it, which unlike Rust's includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

/// The lines have no white space at their ends, and blank ones at the end are left out.
pub fn each_trimmed_line(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    trim_end(text).split_inclusive(|&byte| byte == b'\n').map(trim_end)
}

pub fn trimmed_lines(text: &[u8]) -> Vec<&[u8]> {
    each_trimmed_line(text).collect()
}

/// False unless both tokens are decimal numbers, which `inf`, `nan` and `0x1p3` are not.
pub fn close(rules: &Rules, expected: &[u8], actual: &[u8]) -> bool {
    let (Some(expected), Some(actual)) = (Decimal::parse(expected), Decimal::parse(actual)) else {
        return false;
    };
    rules.absolute_tolerance.is_some_and(|tolerance| within(&expected, &actual, tolerance, &ONE))
        || (rules.relative_tolerance)
            .is_some_and(|tolerance| within(&expected, &actual, tolerance, &expected))
}

pub fn is_number(token: &[u8]) -> bool {
    Decimal::parse(token).is_some()
}

struct Decimal<'a> {
    /// The nearest float.
    rounded: f64,
    /// Digits and perhaps a point, with no sign.
    mantissa: &'a str,
    exponent: i32,
}

const ONE: Decimal = Decimal { rounded: 1.0, mantissa: "1", exponent: 0 };

impl<'a> Decimal<'a> {
    fn parse(token: &'a [u8]) -> Option<Self> {
        let text = str::from_utf8(token).ok()?;
        let rounded = text.parse().ok()?;
        let unsigned = text.trim_start_matches(['+', '-']);
        let (mantissa, exponent) =
            match unsigned.bytes().position(|byte| byte.is_ascii_alphabetic()) {
                Some(0) => return None,
                Some(e) => (&unsigned[..e], unsigned[e + 1..].parse().ok()?),
                None => (unsigned, 0),
            };
        Some(Self { rounded, mantissa, exponent })
    }

    /// Each digit with its power of ten, highest first.
    fn digits(&self) -> impl Iterator<Item = (i64, i128)> {
        let whole_digits = self.mantissa.find('.').unwrap_or(self.mantissa.len());
        let highest = i64::from(self.exponent) + whole_digits as i64 - 1;
        let digits = self.mantissa.bytes().filter(u8::is_ascii_digit);
        (0..).zip(digits).map(move |(index, digit)| (highest - index, i128::from(digit - b'0')))
    }

    /// Each digit with the number's sign, times `factor`.
    fn terms(&self, factor: i128) -> impl Iterator<Item = (i64, i128)> {
        let factor = if self.rounded.is_sign_negative() { -factor } else { factor };
        self.digits().map(move |(power, digit)| (power, digit * factor))
    }
}

/// Whether `|a - b| <= tolerance * |scale|`. Floats decide unless the two sides are so near that
/// rounding could matter.
fn within(a: &Decimal, b: &Decimal, tolerance: f64, scale: &Decimal) -> bool {
    let bound = tolerance * scale.rounded.abs();
    let excess = (a.rounded - b.rounded).abs() - bound;
    let doubt = (a.rounded.abs() + b.rounded.abs() + bound) * 1e-15 + (1.0 + tolerance) * 1e-300;
    if excess.abs() > doubt { excess < 0.0 } else { exactly_within(a, b, tolerance, scale) }
}

fn exactly_within(a: &Decimal, b: &Decimal, tolerance: f64, scale: &Decimal) -> bool {
    // The shortest text of a float is the number that the user typed.
    let typed = format!("{tolerance:e}");
    let Some(tolerance) = Decimal::parse(typed.as_bytes()) else { return tolerance > 0.0 };
    let (shift, factor) =
        tolerance.digits().fold((0, 0), |(_, whole), (power, digit)| (power, whole * 10 + digit));
    [1, -1].into_iter().all(|sign| {
        let bound = scale.digits().map(|(power, digit)| (power + shift, -digit * factor));
        !is_positive(a.terms(sign).chain(b.terms(-sign)).chain(bound).collect())
    })
}

/// Whether the sum of `coefficient * 10^power` is above zero. Adds from the highest power down,
/// until the sum is more than all the remaining terms could undo.
fn is_positive(mut terms: Vec<(i64, i128)>) -> bool {
    // A coefficient is at most a digit times the 17 digits of a tolerance.
    const DECISIVE: i128 = 10i128.pow(20);
    terms.sort_by_key(|&(power, _)| -power);
    let (mut sum, mut sum_power) = (0i128, 0);
    for (power, coefficient) in terms {
        while sum != 0 && sum_power > power {
            if sum.abs() > DECISIVE {
                return sum > 0;
            }
            sum *= 10;
            sum_power -= 1;
        }
        sum += coefficient;
        sum_power = power;
    }
    sum > 0
}
