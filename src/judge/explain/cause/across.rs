//! Says what a program's wrong answers have in common, which no one of them shows.

use std::collections::HashSet;

use super::finding::Finding;
use super::numbers::is_number;
use super::outputs::atoms;

const CONSTANT: &str = "it prints the same output whatever the input is";
const FIXED_TEXT: &str = "the result is right, but the fixed text around it is not the answer's";
/// Different answers that must show a likeness.
const LEAST_CASES: usize = 3;
/// How likely it may be that the failures fall on one kind of input by chance.
const MOST_CHANCE: f64 = 0.01;

type Holds = fn(&str) -> bool;

const KINDS_OF_INPUT: [(Holds, &str); 4] = [
    (has_equal_numbers, "two equal numbers"),
    (|input| numbers(input).any(|it| it < 0.0), "a negative number"),
    (|input| numbers(input).any(|it| it == 0.0), "a zero"),
    (|input| has_letters(input) && input.lines().any(|it| it.trim().contains(' ')), "a space"),
];

/// A case that ran.
pub struct Seen {
    pub input: String,
    pub answer: String,
    pub has_passed: bool,
    /// The answer where it passed, and `None` where it did not end well.
    pub output: Option<String>,
}

/// Of the wrong answer `one`, which is among `all`.
pub fn finding(one: &Seen, all: &[Seen]) -> Option<Finding<'static>> {
    let is_constant = all.iter().all(|it| it.output == one.output) && is_varied(all.iter());
    (is_constant.then(|| Finding::new(CONSTANT)))
        .or_else(|| fixed_text(one, all))
        .or_else(|| kind_of_input(all))
}

fn is_varied<'a>(cases: impl Iterator<Item = &'a Seen>) -> bool {
    cases.map(|it| &it.answer).collect::<HashSet<_>>().len() >= LEAST_CASES
}

/// Words that every answer has, and that are all that is wrong with most outputs.
fn fixed_text(one: &Seen, all: &[Seen]) -> Option<Finding<'static>> {
    let own @ (wanted, given) = &difference(one)?;
    let alike = Vec::from_iter(all.iter().filter(|it| difference(it).as_ref() == Some(own)));
    let is_fixed = all.iter().all(|it| {
        let answer = atoms(&it.answer);
        !it.has_passed && wanted.iter().all(|atom| answer.contains(atom))
    });
    let quoted = || match (wanted.join(" "), given.join(" ")) {
        (wanted, given) if given.is_empty() => format!("`{wanted}` is missing"),
        (wanted, given) if wanted.is_empty() => format!("`{given}` is extra"),
        (wanted, given) => format!("`{given}` stands for `{wanted}`"),
    };
    let has_words = wanted.iter().chain(given).any(|atom| has_letters(atom));
    (is_fixed && has_words && alike.len() * 2 > all.len() && is_varied(alike.into_iter()))
        .then(|| Finding::new(FIXED_TEXT).quoting(&quoted()))
}

/// What the answer and the output have between their common start and their common end.
fn difference(case: &Seen) -> Option<(Vec<&str>, Vec<&str>)> {
    let (mut wanted, mut given) = (atoms(&case.answer), atoms(case.output.as_ref()?));
    for _ in 0..2 {
        while !wanted.is_empty() && wanted.last() == given.last() {
            (_, _) = (wanted.pop(), given.pop());
        }
        wanted.reverse();
        given.reverse();
    }
    Some((wanted, given))
}

/// The one kind of input that holds all the failures, and at least half of which fails.
fn kind_of_input(all: &[Seen]) -> Option<Finding<'static>> {
    let (passed, failed): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.has_passed);
    // Longer inputs hold more of everything, so their length must not be what sets them apart.
    let size = |case: &&Seen| atoms(&case.input).len().max(letters(&case.input));
    if failed.iter().map(size).min()? > passed.iter().map(size).max()? {
        return None;
    }
    let mut kinds = KINDS_OF_INPUT.iter().filter(|(holds, _)| {
        let of_kind = all.iter().filter(|it| holds(&it.input)).count();
        let chance = (0..failed.len()).map(|n| (of_kind - n) as f64 / (all.len() - n) as f64);
        failed.iter().all(|it| holds(&it.input))
            && failed.len() >= LEAST_CASES.max(of_kind.div_ceil(2))
            && chance.product::<f64>() <= MOST_CHANCE
    });
    let ((_, kind), None) = (kinds.next()?, kinds.next()) else { return None };
    Some(Finding::new(format!("it goes wrong on inputs with {kind}, and passes those without")))
}

fn numbers(input: &str) -> impl Iterator<Item = f64> {
    input.split_whitespace().filter(|word| is_number(word)).flat_map(str::parse)
}

fn has_equal_numbers(input: &str) -> bool {
    let mut seen = HashSet::new();
    numbers(input).any(|number| !seen.insert(number.to_bits()))
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

fn has_letters(text: &str) -> bool {
    letters(text) > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is said of the first wrong answer that `program` gives, where `right` gives the answers.
    fn said(inputs: &[&str], right: fn(&str) -> String, program: fn(&str) -> String) -> String {
        let seen = |input: &&str| Seen {
            input: (*input).to_owned(),
            answer: right(input),
            has_passed: right(input) == program(input),
            output: Some(program(input)),
        };
        let all: Vec<_> = inputs.iter().map(seen).collect();
        let first = all.iter().find(|it| !it.has_passed).unwrap();
        finding(first, &all).map(|it| it.into_cause(false).what).unwrap_or_default()
    }

    const PAIRS: [&str; 11] =
        ["1 1", "2 2", "3 3", "4 4", "1 2", "3 2", "5 4", "6 9", "7 3", "8 1", "9 2"];

    fn first(input: &str) -> String {
        format!("the least is {}", &input[..1])
    }

    #[test]
    fn what_all_failures_share_is_named() {
        assert_eq!(said(&PAIRS, first, |_| first("1")), CONSTANT);
        let reworded = said(&PAIRS, first, |it| first(it).replace("least", "lowest"));
        assert!(reworded.ends_with("(`lowest` stands for `least`)"), "{reworded}");
        let on_ties = |it: &str| first(if has_equal_numbers(it) { "0" } else { it });
        assert!(said(&PAIRS, first, on_ties).contains("two equal numbers"));
    }

    #[test]
    fn chance_and_length_name_nothing() {
        let on_ties = |it: &str| first(if has_equal_numbers(it) { "0" } else { it });
        assert_eq!(said(&PAIRS[1..6], first, on_ties), "");
        let long = [&["1 1 2", "2 2 3", "3 3 4", "4 4 5"], &PAIRS[4..]].concat();
        assert_eq!(said(&long, first, on_ties), "");
        assert_eq!(said(&PAIRS, first, |it| first(&it[2..])), "");
    }
}
