//! Looks for an answer's lines in an output, in order and as whole tokens.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::number;
use super::rules::{Rules, trimmed_lines};

/// A token is a number with its sign, a word, or one other byte. A sign or a leading point belongs
/// to a number unless it follows a word, so `5-6` holds `6` and `x = -6` does not.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"[0-9A-Za-z_\x80-\xff]";
    let number = r"(?:\B-|\B\.|\B-\.)?[0-9]+(?:\.[0-9]+)*(?:[eE][-+]?[0-9]+)?";
    Regex::new(&format!(r"(?-u){number}{word}*|{word}+|\S")).expect("the pattern is valid")
});

fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    TOKEN.find_iter(line).map(|token| token.as_bytes())
}

/// The first line of the answer that is not found, by its number from 1, and the number of the
/// output's line where the search for it began.
pub fn first_missing(rules: &Rules, answer: &[u8], output: &[u8]) -> Option<(usize, usize)> {
    let (answer, output) = (rules.folded(answer), rules.folded(output));
    let same = |(a, b): (&&[u8], &&[u8])| a == b || number::close(rules, a, b);
    let lines = (1_usize..).zip(output.split(|&byte| byte == b'\n'));
    let mut given = lines.flat_map(|(line, text)| tokens(text).map(move |token| (line, token)));
    let mut reached = 1;
    for (index, text) in trimmed_lines(&answer).into_iter().enumerate() {
        let (wanted, from) = (Vec::from_iter(tokens(text)), reached);
        // The last tokens that were read, all from one line.
        let mut window: VecDeque<&[u8]> = VecDeque::new();
        while window.len() < wanted.len() || !wanted.iter().zip(&window).all(same) {
            let Some((line, token)) = given.next() else { return Some((index + 1, from)) };
            if line != reached {
                window.clear();
            } else if window.len() == wanted.len() {
                window.pop_front();
            }
            window.push_back(token);
            reached = line;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(answer: &str, output: &str) -> bool {
        first_missing(&Rules::default(), answer.as_ref(), output.as_ref()).is_none()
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
