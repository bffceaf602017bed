//! Looks for an answer's lines in an output, in order and as whole tokens.

use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::rules::{self, Rules, each_trimmed_line};
use super::search::{Budget, Wanted};
use super::stream::{REACH, excerpt};
use crate::result::{DiffLine, Side};

/// How many lines of the output are shown, and how many bytes of each.
const SHOWN: (usize, usize) = (6, 100);

/// A token is a number with its sign, a word, or one other byte. A sign or a leading point belongs
/// to a number unless it follows a word, so `5-6` holds `6` and `x = -6` does not.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"[0-9A-Za-z_\x80-\xff]";
    let number = r"(?:\B-|\B\.|\B-\.)?[0-9]+(?:\.[0-9]+)*(?:[eE][-+]?[0-9]+)?";
    Regex::new(&format!(r"(?-u){number}{word}*|{word}+|\S")).expect("the pattern is valid")
});

/// The places of the tokens of a line. Most stand between spaces, and need no regular expression.
fn tokens(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line[end..].iter().position(|byte| *byte != b' ')?;
        let length = line[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let token = match line.get(start + length) {
            None | Some(b' ') => start..start + length,
            Some(_) => TOKEN.find_at(line, start)?.range(),
        };
        end = token.end;
        Some(token)
    })
}

struct Token<'a> {
    text: &'a [u8],
    /// Set where the token is a number that need only be close.
    tolerance: Option<&'a Rules>,
}

impl Wanted for Token<'_> {
    fn fits(&self, given: &[u8]) -> bool {
        let is_close = |rules| given.len() <= REACH && rules::close(rules, self.text, given);
        self.text == given || self.tolerance.is_some_and(is_close)
    }

    fn cost(&self, given: &[u8]) -> usize {
        match self.tolerance {
            Some(_) => self.text.len() + given.len().min(REACH),
            None => self.text.len().min(given.len()),
        }
    }
}

/// The first line of an answer that the output lacks.
pub struct Missing {
    /// Its index among the answer's lines.
    index: usize,
    /// The index of the output's line, and of the byte in it, at which the search for it began.
    from: (usize, usize),
}

pub fn first_missing(rules: &Rules, answer: &[u8], output: &[u8]) -> io::Result<Option<Missing>> {
    let mut budget = Budget::new(answer, output);
    let (answer, output) = (rules.folded(answer), rules.folded(output));
    let reached = &Cell::new((0, 0));
    let mut lines = output.split(|&byte| byte == b'\n').enumerate().map(|(index, line)| {
        tokens(line).map(move |place| {
            reached.set((index, place.end));
            &line[place]
        })
    });
    let mut line = lines.next();
    for (index, text) in each_trimmed_line(&answer).enumerate() {
        let token = |text| {
            let is_close_enough =
                rules.has_tolerance() && <[u8]>::len(text) <= REACH && rules::is_number(text);
            Token { text, tolerance: is_close_enough.then_some(rules) }
        };
        let wanted = Vec::from_iter(tokens(text).map(|place| token(&text[place])));
        let from = reached.get();
        loop {
            let Some(given) = &mut line else { return Ok(Some(Missing { index, from })) };
            if budget.find(&wanted, given)?.is_some() {
                break;
            }
            line = lines.next();
        }
    }
    Ok(None)
}

impl Missing {
    /// A message, and the line beside the output from where the line before it was found.
    pub fn describe(&self, answer: &[u8], output: &[u8]) -> (String, Vec<DiffLine>) {
        let (first, at) = self.from;
        let show = |side, index: usize, line, at: usize| {
            let before = if at < SHOWN.1 / 2 { at } else { SHOWN.1 / 4 };
            let text = excerpt(line, at, before, SHOWN.1 - before);
            DiffLine { side, line: index as u64 + 1, text, mark: None }
        };
        let wanted = each_trimmed_line(answer).nth(self.index).unwrap_or_default();
        let wanted = show(Side::Expected, self.index, wanted, 0);
        let place = match self.from {
            (0, 0) => "the output".to_owned(),
            _ => format!("the rest of the output, from line {}", first + 1),
        };
        let lines = each_trimmed_line(output);
        let given = lines.enumerate().skip(first).take(SHOWN.0).map(|(index, line)| {
            show(Side::Actual, index, line, if index == first { at } else { 0 })
        });
        let message =
            format!("line {} of the answer is not in {place}: {}", wanted.line, wanted.text);
        (message, [wanted].into_iter().chain(given).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(answer: &str, output: &str) -> bool {
        first_missing(&Rules::default(), answer.as_ref(), output.as_ref()).unwrap().is_none()
    }

    #[test]
    fn the_short_cut_finds_the_tokens_that_the_expression_does() {
        const BYTES: &[u8] = b" \t1e-._\xe9";
        for number in 0..BYTES.len().pow(5) {
            let line = [0, 1, 2, 3, 4].map(|at| BYTES[number / BYTES.len().pow(at) % BYTES.len()]);
            assert!(tokens(&line).eq(TOKEN.find_iter(&line).map(|it| it.range())), "{line:?}");
        }
    }

    #[test]
    fn a_number_is_found_whole() {
        for output in ["6", "The sum is 6.", "sum=6", "(6)", "5-6", "a\n\n 6, 7"] {
            assert!(holds("6", output), "{output}");
        }
        for output in ["16", "-6", "x = -6", "6.5", "1.6", ".6", "60", "6th", "x6", "6e3", ""] {
            assert!(!holds("6", output), "{output}");
        }
    }

    #[test]
    fn lines_are_found_in_order_and_once_each() {
        assert!(holds("a b\n\nc", "x a  b c"));
        assert!(holds("a a b", "a\na a a b"));
        assert!(!holds("a b", "a\nb"));
        assert!(!holds("a b\nb c", "a b c"));
        assert!(!holds("a\nb", "b a"));
        assert!(!holds("a\na", "a"));
        assert!(!holds("sum", "résumé"));
    }
}
