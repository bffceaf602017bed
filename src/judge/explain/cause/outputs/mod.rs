//! Says how a wrong output relates to its answer, from the two alone.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::finding::Pattern::{self, Form, Values, Weak};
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
const MISSPELLED: &str = "one word is spelled differently from the answer's";
const NO_VALUE: &str =
    "it prints None or undefined in place of a value, as when a function ends without `return`";
const EMPTY: &str = "it prints an empty list where the answer has values";
const GARBLED: &str =
    "it prints a control character or a byte that is no text, where the answer has none";
const FIRST_ONLY: &str = "it answers only the first test of the many in the input";
const STOPS_EARLY: &str = "the values are right as far as they go, but the output stops early";
const GOES_ON: &str = "the output starts with all the right values, and then has extra ones";
const MISSING: &str = "the values that it prints are right, but some are missing";
const EXTRA: &str = "the right values are all there, but with extra ones among them";
const REVERSED: &str = "the values are right, but in reverse order";
const REORDERED: &str = "the values are right, but in another order";
const AFTER_FIRST: &str = "the first answer is right and the later ones are wrong; check that each test starts with its variables reset";

const MARKS: &str = ",.:;!?'\"()[]{}=>";

/// A longer run of letters is data, and the distance between two takes quadratic time.
const LONGEST_WORD: usize = 40;

/// Words that turn a statement into its opposite. `t` ends `isn't`.
const DENIALS: [&str; 7] = ["not", "no", "Not", "No", "NOT", "NO", "t"];

/// One of the two texts, taken apart.
struct Parts<'t> {
    text: &'t str,
    atoms: Vec<&'t str>,
    /// The atoms that are not punctuation, and again by line.
    values: Vec<&'t str>,
    lines: Vec<Vec<&'t str>>,
    numbers: Vec<&'t str>,
}

impl<'t> Parts<'t> {
    fn of(text: &'t str) -> Self {
        let lines = text.lines().map(|line| without_marks(atoms(line)));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        let values = lines.concat();
        let numbers = values.iter().copied().filter(|atom| numbers::is_number(atom)).collect();
        Self { text, atoms: atoms(text), values, lines, numbers }
    }

    fn words(&self) -> usize {
        self.values
            .iter()
            .filter(|atom| atom.starts_with(char::is_alphabetic) && atom.len() > 1)
            .count()
    }

    /// A few yes and no answers fall into any relation by chance.
    fn is_varied(&self) -> bool {
        let distinct = self.values.iter().collect::<HashSet<_>>().len();
        distinct > 2 || distinct == self.values.len()
    }
}

/// `tests` is the number that stands alone on the input's first line, if one does.
pub fn pattern(answer: &str, output: &str, tests: Option<usize>) -> Option<Pattern> {
    let (wanted, given) = (&Parts::of(answer), &Parts::of(output));
    if wanted.atoms.is_empty() || answer == output {
        return None;
    }
    no_value(wanted, given)
        .or_else(|| writing(wanted, given))
        .or_else(|| (is_garbled(output) && !is_garbled(answer)).then_some(Values(GARBLED)))
        .or_else(|| length(wanted, given, tests))
        .or_else(|| arrangement(wanted, given))
        .or_else(|| numbers::pattern(&wanted.lines, &given.lines))
        .or_else(|| {
            is_wrong_after_first(&wanted.lines, &given.lines, tests).then_some(Values(AFTER_FIRST))
        })
        .or_else(|| selection(wanted, given))
}

fn no_value(wanted: &Parts, given: &Parts) -> Option<Pattern> {
    let is_new = |word| given.values.contains(&word) && !wanted.values.contains(&word);
    if given.atoms.is_empty() {
        Some(Values(NOTHING))
    } else if ["None", "undefined"].into_iter().any(is_new)
        && !is_within(&wanted.atoms, &given.atoms)
    {
        Some(Values(NO_VALUE))
    } else {
        (["[]", "()"].contains(&given.text.trim()) && !wanted.values.is_empty())
            .then_some(Values(EMPTY))
    }
}

/// A terminal's colour codes are printed on purpose.
fn is_garbled(text: &str) -> bool {
    let is_odd = |c: char| c == '\u{fffd}' || c.is_control() && !"\t\n\r".contains(c);
    text.contains(is_odd) && !text.contains("\x1b[")
}

/// The right values, written in another way.
fn writing(wanted: &Parts, given: &Parts) -> Option<Pattern> {
    let pairs = || wanted.atoms.iter().zip(&given.atoms);
    let pair_up = wanted.atoms.len() == given.atoms.len();
    let has_numbers = !wanted.numbers.is_empty();
    if wanted.atoms == given.atoms {
        return Some(Form(SPACING));
    } else if pair_up && pairs().all(|(a, b)| a.eq_ignore_ascii_case(b)) {
        // A letter that stands alone may be a result, and wrong by chance.
        let is_word = pairs().any(|(a, b)| a != b && a.len() > 1);
        return Some(if is_word { Form(LETTER_CASE) } else { Weak(LETTER_CASE) });
    } else if wanted.values == given.values {
        return has_numbers.then_some(Form(PUNCTUATION));
    } else if DENIALS.iter().any(|word| given.values.contains(word) != wanted.values.contains(word))
    {
        return None;
    }
    let is_sure = !has_numbers || wanted.numbers == given.numbers;
    if given.words() > wanted.words()
        && is_within(&wanted.atoms, &given.atoms)
        && (is_sure || wanted.numbers.last() == given.numbers.last())
    {
        return Some(if is_sure { Form(AMONG_WORDS) } else { Weak(AMONG_WORDS) });
    }
    let is_reworded = has_numbers
        && is_sure
        && !wanted.atoms.starts_with(&given.atoms)
        && is_same_result(&wanted.values, &given.values);
    // Only a sentence is spelled: a word that stands alone is a result.
    let differing: Vec<_> = pairs().filter(|(a, b)| a != b).collect();
    let is_misspelled = pair_up
        && wanted.lines.iter().all(|line| line.len() > 2)
        && matches!(differing[..], [(a, b)] if is_misspelling(a, b));
    match () {
        () if is_reworded => Some(Weak(WORDING)),
        () if is_misspelled && wanted.words() > 3 => Some(Weak(MISSPELLED)),
        () => None,
    }
}

fn is_misspelling(word: &str, other: &str) -> bool {
    [word, other].iter().all(|it| it.ends_with(|c: char| c.is_lowercase()))
        && (2..=LONGEST_WORD).contains(&word.len().max(other.len()))
        && strsim::osa_distance(word, other) == 1
}

/// An output that is right, but too short or too long.
fn length(wanted: &Parts, given: &Parts, tests: Option<usize>) -> Option<Pattern> {
    if given.atoms.starts_with(&wanted.atoms) {
        return Some(Values(GOES_ON));
    } else if !wanted.atoms.starts_with(&given.atoms) {
        return None;
    }
    // Within a line, white space that the answer lacks may be what was printed as the result.
    let has_whole_lines = wanted.lines.starts_with(&given.lines);
    let last = given.text.lines().rfind(|line| !line.trim().is_empty());
    let is_cut_line = last.is_some_and(|last| wanted.text.lines().any(|it| it.starts_with(last)));
    if !has_whole_lines && !is_cut_line {
        return None;
    }
    let (answers, outputs) = (wanted.lines.len(), given.lines.len());
    let is_one_test =
        tests.is_some_and(|tests| tests > 1 && outputs.checked_mul(tests) == Some(answers));
    // Without a count of tests, the lines must be of one kind: a first may be a heading or a prompt.
    let is_one_line = outputs == 1 && answers > 1 && is_alike(&wanted.lines) && given.words() < 3;
    let is_first_only = (is_one_test || is_one_line) && wanted.lines.starts_with(&given.lines);
    Some(Values(if is_first_only { FIRST_ONLY } else { STOPS_EARLY }))
}

fn arrangement(wanted: &Parts, given: &Parts) -> Option<Pattern> {
    let is_reversed = wanted.values.iter().rev().eq(&given.values);
    (wanted.values != given.values
        && wanted.is_varied()
        && sorted(&wanted.values) == sorted(&given.values))
    .then_some(Values(if is_reversed { REVERSED } else { REORDERED }))
}

/// A list with too few values, or too many.
fn selection(wanted: &Parts, given: &Parts) -> Option<Pattern> {
    let (few, many, pattern) = match given.numbers.len().cmp(&wanted.numbers.len()) {
        Ordering::Less => (given, wanted, Values(MISSING)),
        // Any short list can be found in a long enough output.
        Ordering::Greater if given.numbers.len() <= 2 * wanted.numbers.len() => {
            (wanted, given, Weak(EXTRA))
        }
        _ => return None,
    };
    (wanted.is_varied() && few.values.len() > 1 && is_within(&few.atoms, &many.atoms))
        .then_some(pattern)
}

/// Whether all lines have their numbers in the same places.
fn is_alike(lines: &[Vec<&str>]) -> bool {
    let shape =
        |line: &[&str]| line.iter().map(|atom| numbers::is_number(atom)).collect::<Vec<_>>();
    lines.windows(2).all(|pair| shape(&pair[0]) == shape(&pair[1]))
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
    let wrong = answers.iter().zip(outputs).filter(|(answer, output)| answer != output).count();
    (is_counted || is_alike(answers)) && answers[1] != outputs[1] && wrong * 5 >= (count - 1) * 4
}

/// Numbers, words and single other characters.
pub fn atoms(text: &str) -> Vec<&str> {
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
mod tests;
