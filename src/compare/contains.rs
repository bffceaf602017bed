//! Looks for an answer's lines in an output, in order and as whole tokens.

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

/// The first line of the answer that is not found, by its number from 1, and the number of the
/// output's line where the search for it began.
pub fn first_missing(rules: &Rules, answer: &[u8], output: &[u8]) -> Option<(usize, usize)> {
    let (answer, output) = (rules.folded(answer), rules.folded(output));
    let tokens = |line| TOKEN.find_iter(line).map(|token| token.as_bytes()).collect::<Vec<_>>();
    let same = |(a, b): (&&[u8], &&[u8])| a == b || number::close(rules, a, b);
    let mut lines = output.split(|&byte| byte == b'\n').map(tokens);
    let (mut line, mut used, mut number) = (lines.next().unwrap_or_default(), 0, 1);
    for (index, wanted) in trimmed_lines(&answer).into_iter().map(tokens).enumerate() {
        if wanted.is_empty() {
            continue;
        }
        let from = number;
        loop {
            let mut places = line[used..].windows(wanted.len());
            if let Some(at) = places.position(|given| wanted.iter().zip(given).all(same)) {
                used += at + wanted.len();
                break;
            }
            let Some(next) = lines.next() else { return Some((index + 1, from)) };
            (line, used, number) = (next, 0, number + 1);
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
        assert!(!holds("a b", "a\nb"));
        assert!(!holds("a\nb", "b a"));
        assert!(!holds("a\na", "a"));
        assert!(!holds("sum", "résumé"));
    }
}
