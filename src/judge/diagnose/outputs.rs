//! Says what can be seen in a wrong output: how it relates to its answer, and what all of a program's
//! wrong outputs have in common. It states what is there, and never guesses at the code.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::finding::Finding;
use crate::compare::{self, Rules};
use crate::judge::{Judge, Trial};
use crate::result::{Detail, OUTPUT_KEPT};

pub const WRAPPED: &str = "the values overflow and wrap around at 32 bits; use a 64-bit type";

/// How a wrong output relates to its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Likeness {
    pub finding: Finding<'static>,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The values are right, so nothing in the program's work needs explaining.
    Form,
    /// The output holds something that is plainly out of place, and a second run may say why.
    Stray,
    /// This may be chance, unless every wrong answer shows it.
    Shared,
    /// This may be chance, unless every case shows it, and on this many values together.
    Universal { values: usize },
}

/// An answer and a wrong output. Where either is long, both are cut at the same place.
pub struct Texts {
    rules: Rules,
    answer: String,
    output: String,
}

/// Only where the whole output is compared with the answer does every difference count.
pub fn plain_rules(trial: &Trial) -> Option<Rules> {
    trial.settings.plain_rules().filter(|_| !trial.settings.rewrite.sort)
}

impl Texts {
    /// There are none unless the start of the main output is what is wrong.
    pub fn of(judge: &Judge, trial: &Trial, detail: &Detail) -> Option<Self> {
        let rules = plain_rules(trial).filter(|_| !detail.diff.is_empty())?;
        let answer = judge.opener(trial).head(trial.answer?, OUTPUT_KEPT as u64).ok()?;
        Self::new(rules, &answer, &detail.output)
    }

    pub fn new(rules: Rules, answer: &[u8], output: &[u8]) -> Option<Self> {
        let both = [answer, output];
        let least = |counts: fn(&u8) -> bool| {
            let cut = both.iter().filter(|text| text.len() == OUTPUT_KEPT);
            cut.map(|text| text.iter().filter(|byte| counts(byte)).count()).min()
        };
        // Two long texts are compared over as many lines as both have, or else as many characters.
        let counts: fn(&u8) -> bool = match least(|&byte| byte == b'\n') {
            Some(0) => u8::is_ascii_graphic,
            _ => |&byte| byte == b'\n',
        };
        let kept = least(counts).unwrap_or(usize::MAX);
        let [answer, output] = both.map(|text| {
            let length = text.split_inclusive(counts).take(kept).map(<[u8]>::len).sum();
            let text = String::from_utf8_lossy(&text[..length]);
            if rules.ignore_case { text.to_ascii_lowercase() } else { text.into_owned() }
        });
        let is_right = compare::accepts(&rules, answer.as_bytes(), output.as_bytes()).ok()?;
        (!is_right).then_some(Self { rules, answer, output })
    }

    /// What holds whatever the other cases show. `input` is the start of the input.
    pub fn certain(&self, input: &str) -> Option<Likeness> {
        let (wanted, given) = (atoms(&self.answer), atoms(&self.output));
        let form = || {
            let words = self.spacing().or_else(|| self.spelling(&wanted, &given));
            // An answer with sentences of its own may well ask for a prompt.
            let has_prose = wanted.iter().filter(|atom| is_word(atom)).count() > 3;
            let among = if has_prose { AMONG_MORE } else { AMONG_PROSE };
            words.or_else(|| is_among_prose(&wanted, &given, input).then_some(among))
        };
        let stray = self.stray(&wanted, &given).map(|finding| (finding, Kind::Stray));
        let (finding, kind) = stray.or_else(|| Some((Finding::new(form()?), Kind::Form)))?;
        Some(Likeness { finding, kind })
    }

    /// The same, or else a relation between the values that the other cases must bear out.
    pub fn likeness(&self, input: &str) -> Option<Likeness> {
        self.certain(input).or_else(|| {
            let (words, kind) = self.relation(input)?;
            Some(Likeness { finding: Finding::new(words), kind })
        })
    }

    fn stray(&self, wanted: &[&str], given: &[&str]) -> Option<Finding<'static>> {
        let Self { answer, output, .. } = self;
        let is_new = |c| output.contains(c) && !answer.contains(c);
        let has_word = |word| given.contains(&word) && !wanted.contains(&word);
        let words = if output.starts_with('\u{feff}') && !answer.starts_with('\u{feff}') {
            "the output starts with a byte order mark; write UTF-8 without one"
        } else if is_new('\u{fffd}') {
            "it prints bytes that are not UTF-8 text"
        } else if is_new('\0') {
            "it prints NUL bytes, which cannot be seen"
        } else if is_new('\x1b') && output.contains("\x1b[") {
            "the output holds terminal escapes; print no colours and do not clear the screen"
        } else if (has_word("None") || has_word("undefined")) && !is_within(wanted, given) {
            "it prints None or undefined where the answer has a value"
        } else {
            // Characters such as a Cyrillic letter or a no-break space look like the right ones.
            let differs = answer.chars().zip(output.chars()).filter(|(a, b)| a != b);
            let pairs = Vec::from_iter(differs.collect::<BTreeSet<_>>());
            let [(right, wrong)] = pairs[..] else { return None };
            let is_alone = answer.trim_end().chars().count() == output.trim_end().chars().count();
            let codes = format!("U+{:04X} for U+{:04X}", u32::from(wrong), u32::from(right));
            return (is_alone && !(right.is_ascii() && wrong.is_ascii()))
                .then(|| Finding::new("one character stands in place of another").quoting(&codes));
        };
        Some(Finding::new(words))
    }

    /// Says which white space differs, where nothing else does.
    fn spacing(&self) -> Option<&'static str> {
        let Self { answer, output, .. } = self;
        let packed = |text: &str| text.split_ascii_whitespace().collect::<String>();
        if packed(answer) != packed(output) || answer.trim_ascii().is_empty() {
            return None;
        }
        let lines = |text| Vec::from_iter(str::lines(text).map(packed).filter(|it| !it.is_empty()));
        let trimmed = |text| Vec::from_iter(str::trim_ascii_end(text).lines().map(str::trim_end));
        let has_same_words = answer.split_ascii_whitespace().eq(output.split_ascii_whitespace());
        let (wanted, given) = (lines(answer), lines(output));
        Some(match () {
            () if answer.strip_suffix('\n') == Some(output) => {
                "the output is right, but its last line has no line feed at its end"
            }
            () if answer.trim_ascii_end() == output.trim_ascii_end() => {
                "the output is right, but the line feeds or spaces at its very end differ"
            }
            () if trimmed(answer) == trimmed(output) => {
                "only line ends or the white space before them differ"
            }
            () if has_same_words && given.len() == 1 && output.trim_ascii().contains('\r') => {
                "the values are right, but lines end with a carriage return alone; end them with \\n"
            }
            () if given.len() == 1 && wanted.len() > 1 => {
                "the values are right, but on one line; print a line break after each"
            }
            () if has_same_words && wanted == given && lines_in(answer) != lines_in(output) => {
                "the values are right, but the blank lines differ"
            }
            // The rows of a picture, or the digits of two numbers, may join up alike by chance.
            () if has_same_words || wanted == given && atoms(answer) == atoms(output) => {
                "the values are right, but the spaces or line breaks between them differ"
            }
            () => return None,
        })
    }

    /// Says how the right words or numbers are written differently.
    fn spelling(&self, wanted: &[&str], given: &[&str]) -> Option<&'static str> {
        let pairs = differing(wanted, given)?;
        // A letter that stands alone may be a result, and wrong by chance.
        if pairs.iter().all(|(a, b)| a.to_lowercase() == b.to_lowercase()) {
            let is_word = pairs.iter().any(|(a, _)| a.chars().count() > 1);
            return is_word.then_some("the words are right, but in another letter case");
        }
        let decimals = |(a, b): &(&str, &str)| {
            let has_point = a.contains('.') || b.contains('.');
            decimal(a).zip(decimal(b)).filter(|_| has_point && !self.rules.has_tolerance())
        };
        let pairs: Vec<_> = pairs.iter().map(decimals).collect::<Option<_>>()?;
        let is_rounded = |&((a, a_unit), (b, b_unit)): &(Decimal, Decimal)| {
            let unit = a_unit.max(b_unit);
            a == b || a_unit != b_unit && unit < 1.0 && (a - b).abs() <= unit * 0.501
        };
        if pairs.iter().all(is_rounded) {
            return Some("the numbers are close, but have another number of decimals");
        }
        let is_close = pairs.iter().all(|((a, _), (b, _))| (a - b).abs() <= a.abs() * 1e-4);
        is_close.then_some("the numbers are close, but differ in their last decimals")
    }

    fn relation(&self, input: &str) -> Option<(&'static str, Kind)> {
        let (wanted, given) = (atoms(&self.answer), atoms(&self.output));
        let everywhere = Kind::Universal { values: LEAST_VALUES };
        if given.is_empty() {
            return Some(("it prints nothing; answers go to standard output", everywhere));
        } else if given == atoms(input) && given.len() + self.output.len() > 4 {
            return Some(("it prints its input back unchanged", everywhere));
        }
        let lines = |text| Vec::from_iter(str::trim_end(text).lines().map(str::trim_end));
        let (answers, outputs) = (lines(&self.answer), lines(&self.output));
        // Many inputs start with the number of their tests.
        let tests: usize = input.lines().next().and_then(|it| it.trim().parse().ok()).unwrap_or(0);
        let is_each_later_wrong = answers.iter().zip(&outputs).skip(1).all(|(a, b)| a != b);
        let words = if answers.starts_with(&outputs) && answers.len() > outputs.len() {
            let has_tests = input.trim_end().lines().count() > tests.min(2);
            match has_tests && outputs.len().checked_mul(tests) == Some(answers.len()) {
                true => "it answers only the first test of the many in the input",
                false => "its lines are right as far as they go, but the output stops early",
            }
        } else if is_reordered(&answers, &outputs) || is_reordered(&wanted, &given) {
            "the values are right, but in another order"
        } else if let Some(found) = of_numbers(&wanted, &given) {
            return Some(found);
        } else if tests > 2 && [answers.len(), outputs.len()] == [tests; 2] && is_each_later_wrong {
            (answers[0] == outputs[0]).then_some("the first answer is right, and no later one")?
        } else {
            return None;
        };
        Some((words, Kind::Shared))
    }
}

/// So many values must be wrong in one way before that is said of every value.
pub const LEAST_VALUES: usize = 2;
const AMONG_MORE: &str = "the whole answer is there, but among other text";
const AMONG_PROSE: &str =
    "the right values are there, but among other text; print no prompts, labels or debug output";
/// These words are a result, or turn one into its opposite. The `t` is the end of `isn't`.
const RESULTS: [&str; 6] = ["not", "no", "t", "false", "yes", "true"];

fn lines_in(text: &str) -> usize {
    text.trim_end().lines().count()
}

/// Whether the whole answer is there among words that belong neither to it nor to the input.
fn is_among_prose(wanted: &[&str], given: &[&str], input: &str) -> bool {
    let known: HashSet<&str> = wanted.iter().copied().chain(atoms(input)).collect();
    let prose = Vec::from_iter(given.iter().filter(|it| is_word(it) && !known.contains(*it)));
    let last_number = |atoms: &[&str]| atoms.iter().rfind(|it| is_number(it)).map(|&it| it.into());
    let last: Option<String> = last_number(wanted);
    // A word of the answer that comes twice, or a number after its last, is a second result.
    let times =
        |atoms: &[&str]| atoms.iter().filter(|it| is_word(it) && known.contains(*it)).count();
    !wanted.is_empty()
        && is_within(wanted, given)
        && prose.iter().any(|word| word.len() > 1)
        && !prose.iter().any(|word| RESULTS.contains(&&*word.to_lowercase()))
        && (last.is_none() || last == last_number(given))
        && times(wanted) == times(given)
}

/// A few yes and no answers fall into any order by chance, so the values must be varied.
fn is_reordered(wanted: &[&str], given: &[&str]) -> bool {
    let distinct = counts(wanted).len();
    wanted != given && counts(wanted) == counts(given) && (distinct > 2 || distinct == wanted.len())
}

fn of_numbers(wanted: &[&str], given: &[&str]) -> Option<(&'static str, Kind)> {
    let pairs = differing(wanted, given)?;
    let loses_fraction = |(a, b): &(&str, &str)| {
        decimal(a).zip(decimal(b)).is_some_and(|((a, _), (b, _))| a.trunc() == b)
    };
    if pairs.iter().all(loses_fraction) && pairs.iter().any(|(a, _)| a.contains('.')) {
        return Some((
            "the numbers have lost their fractions, as in integer division",
            Kind::Shared,
        ));
    }
    let whole = |(a, b): &(&str, &str)| a.parse::<i128>().ok().zip(b.parse::<i128>().ok());
    let pairs: Vec<_> = pairs.iter().map(whole).collect::<Option<_>>()?;
    if pairs.iter().all(|&(a, b)| a != b && (b == (a as i32).into() || b == (a as u32).into())) {
        return Some((WRAPPED, Kind::Shared));
    }
    let are_all_wrong = pairs.len() == wanted.iter().filter(|atom| is_number(atom)).count();
    let is_off = |by| are_all_wrong && pairs.iter().all(|(a, b)| b.checked_sub(*a) == Some(by));
    let words = match () {
        () if is_off(1) => "every value is off by one: it is 1 too large",
        () if is_off(-1) => "every value is off by one: it is 1 too small",
        () => return None,
    };
    Some((words, Kind::Universal { values: pairs.len() }))
}

/// The pairs that differ, where the two sides have as many atoms and some do.
fn differing<'t>(wanted: &[&'t str], given: &[&'t str]) -> Option<Vec<(&'t str, &'t str)>> {
    let pairs = wanted.iter().copied().zip(given.iter().copied());
    let pairs = Vec::from_iter(pairs.filter(|(a, b)| a != b));
    (wanted.len() == given.len() && !pairs.is_empty()).then_some(pairs)
}

/// Splits a text into numbers, words and single other characters.
fn atoms(text: &str) -> Vec<&str> {
    let mut atoms = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match number_length(rest) {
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

/// The length of the number that `text` starts with, or 0.
fn number_length(text: &str) -> usize {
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

fn is_number(atom: &str) -> bool {
    number_length(atom) > 0
}

fn is_word(atom: &str) -> bool {
    atom.starts_with(char::is_alphabetic)
}

/// A number's value, and what 1 in its last digit is worth.
type Decimal = (f64, f64);

fn decimal(text: &str) -> Option<Decimal> {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let unit = 10f64.powf(exponent.parse::<f64>().ok()? - places as f64);
    Some((text.parse().ok().filter(|value: &f64| value.is_finite())?, unit))
}

fn counts<'t>(atoms: &[&'t str]) -> BTreeMap<&'t str, usize> {
    let mut counts = BTreeMap::new();
    atoms.iter().for_each(|&atom| *counts.entry(atom).or_default() += 1);
    counts
}

/// Whether all of `part` occurs in `whole`, in order.
fn is_within(part: &[&str], whole: &[&str]) -> bool {
    let mut whole = whole.iter();
    part.iter().all(|atom| whole.any(|other| other == atom))
}

const CONSTANT: &str = "it prints the same output whatever the input is";
const FIXED_TEXT: &str = "the fixed text around its results is not the answer's";
/// So many different answers must show what the cases have in common.
const LEAST_CASES: usize = 3;
/// The failures may be this likely to fall on one kind of input by chance.
const MOST_CHANCE: f64 = 0.01;

type Holds = fn(&str) -> bool;

const KINDS_OF_INPUT: [(Holds, &str); 3] = [
    (has_equal_numbers, "two equal numbers"),
    (|input| numbers_in(input).any(|it| it < 0.0), "a negative number"),
    (|input| numbers_in(input).any(|it| it == 0.0), "a zero"),
];

/// A case that ran.
pub struct Seen {
    pub input: String,
    pub answer: String,
    pub has_passed: bool,
    /// This is the answer where the case passed, and `None` where the run did not end well.
    pub output: Option<String>,
}

/// What explains all the failures among the cases at once.
pub fn common_finding(all: &[Seen]) -> Option<Finding<'static>> {
    let first = all.first()?.output.as_ref().filter(|output| !output.trim().is_empty());
    let is_constant = first.is_some() && all.iter().all(|it| it.output.as_ref() == first);
    (is_constant && is_varied(all.iter()))
        .then(|| Finding::new(CONSTANT))
        .or_else(|| fixed_text(all))
        .or_else(|| kind_of_input(all))
}

fn is_varied<'a>(cases: impl Iterator<Item = &'a Seen>) -> bool {
    cases.map(|it| &it.answer).collect::<HashSet<_>>().len() >= LEAST_CASES
}

/// Finds the words that every output lacks or adds, where they are all that is wrong with most.
fn fixed_text(all: &[Seen]) -> Option<Finding<'static>> {
    // In a picture, the signs are the result.
    if !all.iter().all(|it| it.answer.contains(char::is_alphanumeric)) {
        return None;
    }
    let differences: Vec<_> = all.iter().map(difference).collect::<Option<_>>()?;
    let shared = differences.iter().cloned().reduce(|a, b| &a & &b)?;
    let alike = all.iter().zip(&differences).filter(|(case, difference)| {
        let numbers = |text| atoms(text).into_iter().filter(|atom| is_number(atom));
        **difference == shared
            && numbers(&case.answer).eq(case.output.iter().flat_map(|it| numbers(it)))
    });
    let alike = Vec::from_iter(alike.map(|(case, _)| case));
    let side = |is_missing| {
        let atoms = shared.iter().filter(|it| it.0 == is_missing);
        Vec::from_iter(atoms.map(|(_, atom)| format!("`{atom}`"))).join(" ")
    };
    let quoted = match (side(true), side(false)) {
        (wanted, given) if given.is_empty() => format!("it lacks {wanted}"),
        (wanted, given) if wanted.is_empty() => format!("it adds {given}"),
        (wanted, given) => format!("it has {given} and lacks {wanted}"),
    };
    (!shared.is_empty() && alike.len() * 2 > all.len() && is_varied(alike.into_iter()))
        .then(|| Finding::new(FIXED_TEXT).quoting(&quoted))
}

/// The atoms that one side has more often than the other, each with whether that is the answer.
fn difference(case: &Seen) -> Option<BTreeSet<(bool, &str)>> {
    let (wanted, given) = (counts(&atoms(&case.answer)), counts(&atoms(case.output.as_ref()?)));
    let differing =
        wanted.keys().chain(given.keys()).filter(|it| wanted.get(*it) != given.get(*it));
    Some(differing.map(|&atom| (wanted.get(atom) > given.get(atom), atom)).collect())
}

/// The one kind of input that holds all the failures, and at least half of which fails.
fn kind_of_input(all: &[Seen]) -> Option<Finding<'static>> {
    let (passed, failed): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.has_passed);
    // Longer inputs hold more of everything, so their length must not be what sets them apart.
    let size = |case: &&Seen| atoms(&case.input).len();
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

fn numbers_in(input: &str) -> impl Iterator<Item = f64> {
    input.split_whitespace().filter(|word| is_number(word)).flat_map(str::parse)
}

fn has_equal_numbers(input: &str) -> bool {
    let mut seen = HashSet::new();
    numbers_in(input).any(|number| !seen.insert(number.to_bits()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is said of all that `program` prints, where `right` gives the answers.
    fn said(inputs: &[&str], right: fn(&str) -> String, program: fn(&str) -> String) -> String {
        let seen = |input: &&str| Seen {
            input: (*input).to_owned(),
            answer: right(input),
            has_passed: right(input) == program(input),
            output: Some(program(input)),
        };
        let all: Vec<_> = inputs.iter().map(seen).collect();
        common_finding(&all).map(|it| it.into_cause(false).what).unwrap_or_default()
    }

    const PAIRS: [&str; 11] =
        ["1 1", "2 2", "3 3", "4 4", "1 2", "3 2", "5 4", "6 9", "7 3", "8 1", "9 2"];

    fn first(input: &str) -> String {
        format!("the least is {}", &input[..1])
    }

    #[test]
    fn what_all_failures_share_is_named_unless_chance_or_length_explains_it() {
        assert_eq!(said(&PAIRS, first, |_| first("1")), CONSTANT);
        let reworded = said(&PAIRS, first, |it| first(it).replace("least", "lowest"));
        assert!(reworded.ends_with("(it has `lowest` and lacks `least`)"), "{reworded}");
        let on_ties = |it: &str| first(if has_equal_numbers(it) { "0" } else { it });
        assert!(said(&PAIRS, first, on_ties).contains("two equal numbers"));
        assert_eq!(said(&PAIRS[1..6], first, on_ties), "");
        let long = [&["1 1 2", "2 2 3", "3 3 4", "4 4 5"], &PAIRS[4..]].concat();
        assert_eq!(said(&long, first, on_ties), "");
        assert_eq!(said(&PAIRS, first, |it| first(&it[2..])), "");
    }

    #[test]
    fn a_relation_is_named_only_where_it_is_plain() {
        let long = ["a", "b"].map(|end| format!("the best one is {}{end}\n", "x".repeat(999)));
        for (answer, output, said) in [
            ("3\n7\n", "2\n6\n", "1 too small"),
            ("3.50\n", "3.00\n", "fractions"),
            ("3.14159\n", "3.14\n", "number of decimals"),
            ("*\n**\n", "**\n*\n", "another order"),
            ("7\n", "Enter two numbers: The sum is 7.\n", "other text"),
            ("3\n7\n9\n", "3\n7\n", "stops early"),
            ("[1, 2]\n", "None\n", "None"),
            ("1\n2\n", "1\n\n2\n", "blank lines"),
            ("3\n7\n", "4\n6\n", ""),
            ("3\n7\n9\n", "3\n7\n10\n", ""),
            ("2\n", "Enter 2 numbers: 5\n", ""),
            ("7 is prime\n", "7 is not prime\n", ""),
            ("4 is even\n", "4 is odd\n", ""),
            ("YES\nNO\nNO\n", "NO\nYES\nNO\n", ""),
            ("1 23\n", "12 3\n", ""),
            ("3.5\n", "7\n", ""),
            ("the sum is I\n", "the sum is i\n", ""),
            ("You have an A grade\n", "You have an B grade\n", ""),
            ("sum is .\n", "sum is !\n", ""),
            ("the sum is I\n", "the sum is \t\n", ""),
            ("[1, 2]\n", "[2, 1, 1]\n[2, 1]\n[3, 2]\n", ""),
            ("the sum is ]\n", "the sum is 4\n", ""),
            ("sum is -\n", "sum is (\n", ""),
            (&long[0], &long[1], ""),
        ] {
            let texts = Texts::new(Rules::default(), answer.as_bytes(), output.as_bytes()).unwrap();
            let words = texts.likeness("").map(|it| it.finding.words).unwrap_or_default();
            assert!(words.contains(said) && words.is_empty() == said.is_empty(), "{output:?}");
        }
    }
}
