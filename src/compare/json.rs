//! Compares JSON values. Numbers are compared by their digits, so none is lost to rounding.

use std::collections::BTreeMap;
use std::fmt::Arguments;

use serde_json::value::RawValue;

use super::rules::{self, Rules};
use crate::base::text::{inert, shorten};

/// Deeper values must match as text.
const DEEPEST: usize = 256;
const SHOWN: usize = 60;

/// One value, or several in a row as in JSON Lines.
pub fn values(text: &[u8]) -> serde_json::Result<Vec<&RawValue>> {
    serde_json::Deserializer::from_slice(text).into_iter().collect()
}

/// The first place where the values differ, in words.
pub fn difference(rules: &Rules, answer: &[&RawValue], output: &[&RawValue]) -> Option<String> {
    let exact = Rules { absolute_tolerance: rules.absolute_tolerance.or(Some(0.0)), ..*rules };
    if answer.len() != output.len() {
        return Some(match output.len() {
            0 => "expected JSON, got no output".to_owned(),
            given => format!("the output has {given} JSON values, and the answer {}", answer.len()),
        });
    }
    answer.iter().zip(output).enumerate().find_map(|(index, (expected, actual))| {
        let (path, what) = differ(&exact, expected, actual, 0)?;
        let which = if answer.len() > 1 { format!("value {}, ", index + 1) } else { String::new() };
        Some(inert(&format!("{which}at ${path}: {what}")))
    })
}

/// The path to the difference, and what it is.
fn differ(
    rules: &Rules,
    expected: &RawValue,
    actual: &RawValue,
    depth: usize,
) -> Option<(String, String)> {
    fn both<'a, T: serde::Deserialize<'a>>(a: &'a str, b: &'a str) -> Option<(T, T)> {
        serde_json::from_str(a).ok().zip(serde_json::from_str(b).ok())
    }
    let (a, b) = (expected.get(), actual.get());
    let here = |what: String| Some((String::new(), what));
    let below = |step: Arguments, expected, actual| {
        let (path, what) = differ(rules, expected, actual, depth + 1)?;
        Some((format!("{step}{path}"), what))
    };
    if a == b {
        return None;
    }
    match a.as_bytes()[0] {
        b'{' if depth < DEEPEST => {
            if let Some((a, b)) = both::<BTreeMap<String, &RawValue>>(a, b) {
                if let Some(key) = a.keys().find(|&key| !b.contains_key(key)) {
                    return here(format!("the key {:?} is missing", shorten(key, SHOWN)));
                }
                if let Some(key) = b.keys().find(|&key| !a.contains_key(key)) {
                    return here(format!("the key {:?} is not in the answer", shorten(key, SHOWN)));
                }
                let mut pairs = a.iter().zip(b.values());
                return pairs.find_map(|((key, a), b)| below(format_args!(".{key}"), a, b));
            }
        }
        b'[' if depth < DEEPEST => {
            if let Some((a, b)) = both::<Vec<&RawValue>>(a, b) {
                let mut pairs = a.iter().zip(&b).enumerate();
                return pairs
                    .find_map(|(index, (a, b))| below(format_args!("[{index}]"), a, b))
                    .or_else(|| {
                        let what = format!("expected {} items, got {}", a.len(), b.len());
                        here(what).filter(|_| a.len() != b.len())
                    });
            }
        }
        b'"' => {
            let same =
                |(a, b): (String, String)| rules.folded(a.as_ref()) == rules.folded(b.as_ref());
            if both(a, b).is_some_and(same) {
                return None;
            }
        }
        _ if rules::close(rules, a.as_bytes(), b.as_bytes()) => return None,
        _ => {}
    }
    let shown = |text: &str| {
        shorten(&text.split_whitespace().take(SHOWN).collect::<Vec<_>>().join(" "), SHOWN)
    };
    here(format!("expected {}, got {}", shown(a), shown(b)))
}

/// Indented and with sorted keys, so that a diff shows only what differs. `None` if it is too deep.
pub fn laid_out(values: &[&RawValue]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    for raw in values {
        let mut value: serde_json::Value = serde_json::from_str(raw.get()).ok()?;
        value.sort_all_objects();
        serde_json::to_writer_pretty(&mut text, &value).ok()?;
        text.push(b'\n');
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(tolerance: Option<f64>, answer: &str, output: &str) -> Option<String> {
        let rules = Rules { absolute_tolerance: tolerance, ..Rules::default() };
        difference(&rules, &values(answer.as_ref()).unwrap(), &values(output.as_ref()).unwrap())
    }

    #[test]
    fn layout_key_order_and_spelling_do_not_count() {
        let answer = r#"{"a": [1, 2.50, null], "b": "é"}"#;
        assert_eq!(compare(None, answer, "{\"b\":\"\\u00e9\",\n\"a\":[1.0,25e-1,null]}"), None);
        assert_eq!(compare(Some(0.01), "[1]", "[1.005]"), None);
    }

    #[test]
    fn a_difference_is_named_by_its_path() {
        for (answer, output, said) in [
            (r#"{"a": [1, 2]}"#, r#"{"a": [1, 3]}"#, "at $.a[1]: expected 2, got 3"),
            ("[1, 2]", "[1]", "at $: expected 2 items, got 1"),
            (r#"{"a": 1}"#, "{}", "at $: the key \"a\" is missing"),
            ("1", "\"1\"", "at $: expected 1, got \"1\""),
            ("1", "true", "at $: expected 1, got true"),
            ("1 2", "1 3", "value 2, at $: expected 2, got 3"),
            ("1", "", "expected JSON, got no output"),
        ] {
            assert_eq!(compare(None, answer, output).as_deref(), Some(said));
        }
        assert!(compare(None, "18446744073709551617", "18446744073709551616").is_some());
    }
}
