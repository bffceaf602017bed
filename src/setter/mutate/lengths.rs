//! Finds the lengths of arrays, and shortens them.

use std::ops::Range;

use super::code::{Code, Edit};
use super::statements::STATEMENT_WORDS;
use crate::program::lexer::{Kind, Syntax};

/// Their first argument is a length.
const SIZED_CALLS: [&str; 7] =
    ["resize", "assign", "calloc", "Array", "IntArray", "LongArray", "BooleanArray"];

impl Code<'_> {
    /// A length without its slack, and one below that.
    pub fn shortened(&self, at: usize) -> Vec<Edit> {
        if let Some(round) = self.word(at).parse().ok().and_then(without_slack) {
            return [round, round - 1].map(|size| (at..at + 1, size.to_string())).into();
        }
        let Some(length) = self.length_after(at).filter(|length| !length.is_empty()) else {
            return Vec::new();
        };
        let (last, mut edits) = (length.end - 1, Vec::new());
        let mut needed = length.clone();
        if length.len() > 2 && self.before(last, 1) == "+" && self.is(last, Kind::Number) {
            needed.end -= 2;
            edits.push((length.clone(), self.source(needed.clone()).to_owned()));
            if self.word(last) == "1" {
                return edits;
            }
        }
        let needed = self.source(needed);
        let shorter = match needed.parse::<u64>() {
            Ok(size) if size == 0 || without_slack(size).is_some() => return edits,
            Ok(size) => (size - 1).to_string(),
            _ if needed.contains("<<") => format!("({needed}) - 1"),
            _ if self.word(at) == "*" => format!("({needed} - 1)"),
            _ => format!("{needed} - 1"),
        };
        edits.push((length, shorter));
        edits
    }

    /// The tokens after `at` that give an array its length, if they do.
    fn length_after(&self, at: usize) -> Option<Range<usize>> {
        let until = |stops: &[&str]| Some(at + 1..self.next_outside_brackets(at + 1, stops)?);
        match (self.word(at), self.syntax) {
            ("[", Syntax::C) if self.declares_array(at) => until(&["]"]),
            ("(", _) if SIZED_CALLS.contains(&self.before(at, 1)) || self.makes_vector(at) => {
                until(&[",", ")"])
            }
            // A constant such as `2e5 + 5`.
            ("=", Syntax::C) if self.word(at + 2) == "+" && self.is(at + 3, Kind::Number) => {
                let size: f64 = self.word(at + 1).parse().ok()?;
                (1e2..1e8).contains(&size).then_some(at + 1..at + 4)
            }
            (";", Syntax::Rust) => until(&["]", ";", "}"]).filter(|it| self.word(it.end) == "]"),
            (",", Syntax::Backticks) if self.before(at, 5) == "make" => until(&[",", ")"]),
            // Python's `[0] * n`, and not `a[0] * n`.
            ("*", Syntax::Script) if self.is_short_list(at) && self.word(at + 1) != "(" => {
                Some(at + 1..self.end_of_operand(at + 1)?)
            }
            ("(", Syntax::Script) if self.before(at, 1) == "*" && self.is_short_list(at - 1) => {
                until(&[")"])
            }
            _ => None,
        }
    }

    /// Whether a list of one token, such as `[0]`, ends just before `at`.
    fn is_short_list(&self, at: usize) -> bool {
        [3, 1].map(|back| self.before(at, back)) == ["[", "]"]
            && ["=", "[", "(", ","].contains(&self.before(at, 4))
    }

    /// Whether the bracket at `at` is in a declarator, as in `int n, a[N][N]`, or follows `new int`.
    fn declares_array(&self, mut at: usize) -> bool {
        for _ in 0..16 {
            while self.before(at, 1) == "]" {
                let open = (at.saturating_sub(16)..at).rfind(|&open| self.word(open) == "[");
                let Some(open) = open else { return false };
                at = open;
            }
            if at < 2 || !self.is(at - 1, Kind::Word) {
                return false;
            }
            at -= 2;
            if self.word(at) != "," {
                let is_type = self.is(at, Kind::Word) && !STATEMENT_WORDS.contains(&self.word(at));
                return is_type || self.generic_ending_at(at).is_some();
            }
        }
        false
    }

    /// Whether the parenthesis at `at` is that of `vector<int> a(` or `vector<int>(`.
    fn makes_vector(&self, at: usize) -> bool {
        let mut ends = [1, 2].into_iter().filter_map(|back| at.checked_sub(back));
        // In `vector<int> f(int n)`, a function is declared.
        let has_parameter = self.is(at + 1, Kind::Word)
            && (self.is(at + 2, Kind::Word) || self.word(at + 2) == "<");
        !has_parameter && ends.any(|end| self.generic_ending_at(end) == Some("vector"))
    }

    /// The name of the generic type whose last `>` is at `end`.
    fn generic_ending_at(&self, end: usize) -> Option<&str> {
        let mut starts = (end.saturating_sub(24)..end).filter(|_| self.word(end).starts_with('>'));
        starts
            .find(|&at| self.end_of_type_arguments(at) == Some(end + 1))
            .map(|at| self.before(at, 1))
    }
}

/// The round bound in a size such as 200005 or 1010.
fn without_slack(size: u64) -> Option<u64> {
    let unit = 10u64.pow(size.checked_ilog10()?);
    let slack = size % unit;
    ((100..100_000_000).contains(&size) && slack > 0 && slack <= (unit / 10).min(100))
        .then_some(size - slack)
}
