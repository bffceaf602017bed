//! Says how a wrong output relates to its answer, from the two alone.

use std::collections::HashSet;

use super::finding::Pattern;
use super::numbers;

pub const SPACING: &str = "the values are right, but the spaces or line breaks between them differ";
const NOTHING: &str = "the program printed nothing; answers go to standard output";
const LETTER_CASE: &str = "the words are right, but in another letter case";
const PUNCTUATION: &str =
    "the values are right, but the punctuation or brackets around them differ";
const AMONG_WORDS: &str =
    "the right values are there, but among other text; print no prompts, labels or debug output";
const WORDING: &str =
    "the numbers are right, but the words around them are not those of the answer";
const NO_VALUE: &str =
    "it prints None or undefined in place of a value, as when a function ends without `return`";
const EMPTY: &str = "it prints an empty list where the answer has values";
const FIRST_ONLY: &str = "it answers only the first test of the many in the input";
const STOPS_EARLY: &str = "the output is right as far as it goes, but it stops early";
const GOES_ON: &str = "the output starts with the whole answer, and then has extra values";
const MISSING: &str = "the values that it prints are right, but some are missing";
const EXTRA: &str = "the right values are all there, but with extra ones among them";
const REVERSED: &str = "the values are right, but in reverse order";
const REORDERED: &str = "the values are right, but in another order";
const AFTER_FIRST: &str = "the first answer is right and the later ones are wrong; check that each test starts with its variables reset";

const MARKS: &str = ",.:;!?'\"()[]{}=>";

/// `tests` is the number that stands alone on the input's first line, if one does.
pub fn pattern(answer: &str, output: &str, tests: Option<usize>) -> Option<Pattern> {
    use Pattern::{Form, Values, Weak};
    let (wanted, given) = (atoms(answer), atoms(output));
    if given.is_empty() {
        return (!wanted.is_empty()).then_some(Values(NOTHING));
    } else if wanted == given {
        return (answer != output).then_some(Form(SPACING));
    } else if wanted.len() == given.len()
        && wanted.iter().zip(&given).all(|(a, b)| a.eq_ignore_ascii_case(b))
    {
        return Some(Form(LETTER_CASE));
    }
    let (wanted, given) = (without_marks(wanted), without_marks(given));
    let (wanted_numbers, given_numbers) = (numbers_in(&wanted), numbers_in(&given));
    let has_numbers = !wanted_numbers.is_empty();
    let is_new = |word| given.contains(&word) && !wanted.contains(&word);
    if wanted == given {
        return has_numbers.then_some(Form(PUNCTUATION));
    } else if ["None", "undefined"].into_iter().any(is_new) {
        // `print(main())` adds one to a right output.
        return Some(if is_within(&wanted, &given) && !wanted.is_empty() {
            Form(AMONG_WORDS)
        } else {
            Values(NO_VALUE)
        });
    } else if given.is_empty() || wanted.is_empty() {
        return (["[]", "()"].contains(&output.trim()) && !wanted.is_empty())
            .then_some(Values(EMPTY));
    }
    let is_denied = ["not", "no", "Not", "No", "NOT", "NO", "t"]
        .into_iter()
        .any(|word| given.contains(&word) != wanted.contains(&word));
    let has_new_words =
        given.iter().any(|atom| atom.starts_with(char::is_alphabetic) && atom.len() > 1)
            && given.len() - given_numbers.len() > wanted.len() - wanted_numbers.len();
    if has_new_words
        && !is_denied
        && is_within(&wanted, &given)
        && wanted_numbers.last().is_none_or(|last| given_numbers.last() == Some(last))
    {
        let is_sure = !has_numbers || wanted_numbers == given_numbers;
        return Some(if is_sure { Form(AMONG_WORDS) } else { Weak(AMONG_WORDS) });
    }
    let (answers, outputs) = (lines(answer), lines(output));
    if wanted.starts_with(&given) {
        let is_one_test =
            tests.is_some_and(|tests| tests > 1 && outputs.len() * tests == answers.len());
        let is_one_line = outputs.len() == 1 && answers.len() > 1;
        let is_first_only = (is_one_test || is_one_line) && answers.starts_with(&outputs);
        // A first line with no number may be a heading or a prompt.
        let is_first_only = is_first_only && (is_one_test || !given_numbers.is_empty());
        return Some(Values(if is_first_only { FIRST_ONLY } else { STOPS_EARLY }));
    } else if given.starts_with(&wanted) {
        return Some(Values(GOES_ON));
    }
    let distinct = wanted.iter().collect::<HashSet<_>>().len();
    // A few yes and no answers fall into any relation by chance.
    let is_varied = distinct > 2 || distinct == wanted.len();
    if is_varied && sorted(&wanted) == sorted(&given) {
        return Some(Values(if wanted.iter().rev().eq(&given) { REVERSED } else { REORDERED }));
    } else if has_numbers && wanted_numbers == given_numbers && !is_denied {
        return is_same_result(&wanted, &given).then_some(Weak(WORDING));
    }
    if let Some(pattern) = numbers::pattern(&answers, &outputs) {
        return Some(pattern);
    } else if is_wrong_after_first(&answers, &outputs, tests) {
        return Some(Values(AFTER_FIRST));
    }
    let is_list = has_numbers && is_varied && wanted.len().min(given.len()) > 1;
    match is_list {
        true if is_within(&given, &wanted) && given_numbers.len() < wanted_numbers.len() => {
            Some(Values(MISSING))
        }
        true if is_within(&wanted, &given) && given_numbers.len() > wanted_numbers.len() => {
            Some(Values(EXTRA))
        }
        _ => None,
    }
}

/// Whether no word that differs looks like a result, such as YES or a letter grade.
fn is_same_result(wanted: &[&str], given: &[&str]) -> bool {
    let results = |atoms: &[&str]| -> Vec<String> {
        let is_result = |atom: &&&str| {
            atom.chars().all(|c| c.is_ascii_uppercase()) && **atom != "I"
                || ["yes", "true", "false", "even", "odd"].contains(&&*atom.to_lowercase())
        };
        atoms.iter().filter(is_result).map(|atom| atom.to_lowercase()).collect()
    };
    results(wanted) == results(given)
}

fn is_wrong_after_first(
    answers: &[Vec<&str>],
    outputs: &[Vec<&str>],
    tests: Option<usize>,
) -> bool {
    let (count, is_counted) = (answers.len(), tests == Some(answers.len()));
    if count != outputs.len() || count < if is_counted { 2 } else { 3 } || answers[0] != outputs[0]
    {
        return false;
    }
    let shape =
        |line: &[&str]| line.iter().map(|atom| numbers::is_number(atom)).collect::<Vec<_>>();
    let is_alike = is_counted || answers.iter().all(|line| shape(line) == shape(&answers[0]));
    let wrong = answers.iter().zip(outputs).filter(|(answer, output)| answer != output).count();
    is_alike && answers[1] != outputs[1] && wrong * 5 >= (count - 1) * 4
}

/// Numbers, words and single other characters.
fn atoms(text: &str) -> Vec<&str> {
    let mut atoms = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match numbers::length_at_start(rest) {
            0 if first.is_alphabetic() => {
                rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len())
            }
            0 => first.len_utf8(),
            length => length,
        };
        atoms.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    atoms
}

fn without_marks(mut atoms: Vec<&str>) -> Vec<&str> {
    atoms.retain(|atom| !atom.starts_with(|c| MARKS.contains(c)));
    atoms
}

fn lines(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| without_marks(atoms(line))).filter(|line| !line.is_empty()).collect()
}

fn numbers_in<'a>(atoms: &[&'a str]) -> Vec<&'a str> {
    atoms.iter().copied().filter(|atom| numbers::is_number(atom)).collect()
}

fn sorted<'a>(atoms: &[&'a str]) -> Vec<&'a str> {
    let mut atoms = atoms.to_vec();
    atoms.sort_unstable();
    atoms
}

/// Whether all of `part` occurs in `whole`, in order.
fn is_within(part: &[&str], whole: &[&str]) -> bool {
    let mut whole = whole.iter();
    part.iter().all(|atom| whole.any(|other| other == atom))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(answer: &str, output: &str) -> &'static str {
        pattern(answer, output, None).map_or("", Pattern::words)
    }

    #[test]
    fn each_relation_is_named() {
        for (answer, output, said) in [
            ("3\n7\n", "4\n8\n", "1 too large"),
            ("Case 1: 3\nCase 2: 7\n", "Case 1: 2\nCase 2: 6\n", "1 too small"),
            ("5\n3000000000\n", "5\n-1294967296\n", "32 bits"),
            ("3.50\n", "3.00\n", "truncated"),
            ("3.14159\n", "3.14\n", "rounded"),
            ("0.50\n", "0.5\n", "decimals"),
            ("-4 9\n", "4 -9\n", "sign"),
            ("1 2 3\n", "3 2 1\n", "reverse"),
            ("1 2 3\n", "2 1 3\n", "another order"),
            ("7\n", "Enter two numbers: The sum is 7.\n", "other text"),
            ("6 is the median\n", "The median is 6\n", "words around"),
            ("3\n7\n9\n", "3\n", "only the first test"),
            ("3\n7\n9\n", "3\n7\n", "stops early"),
            ("3\n7\n9\n", "3\n10\n19\n", "first answer is right"),
            ("[1, 2]\n", "(1, 2)\n", "brackets"),
            ("[1, 2]\n", "None\n", "None"),
        ] {
            assert!(words(answer, output).contains(said), "{output:?}: {}", words(answer, output));
        }
    }

    #[test]
    fn a_chance_likeness_is_no_pattern() {
        for (answer, output) in [
            ("3\n7\n", "4\n6\n"),
            ("3\n7\n9\n", "3\n7\n10\n"),
            ("2\n", "Enter 2 numbers: 5\n"),
            ("7 is prime\n", "7 is not prime\n"),
            ("4 is even\n", "4 is odd\n"),
            ("YES\nNO\nNO\n", "NO\nYES\nNO\n"),
            ("sum is .\n", "sum is !\n"),
            ("3.5\n", "7\n"),
        ] {
            assert_eq!(words(answer, output), "", "{output:?}");
        }
    }
}
