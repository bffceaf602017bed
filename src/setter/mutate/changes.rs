//! The small changes that can be made to a source file, each within one line.

use std::ops::Range;

use crate::program::lexer::{self, Kind, Syntax, Token};

/// Operators that are changed only between two operands.
const BINARY: [(&str, &[&str]); 16] = [
    ("<", &["<=", ">"]),
    ("<=", &["<", "=="]),
    (">", &[">=", "<"]),
    (">=", &[">", "=="]),
    ("==", &["!=", "<=", ">="]),
    ("!=", &["==", "<", ">"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("//", &["*"]),
    ("%", &["/", "+ 0 *"]),
    ("&", &["|"]),
    ("|", &["&", "^"]),
];
const ANYWHERE: [(&str, &[&str]); 28] = [
    ("++", &["--"]),
    ("--", &["++"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
    ("*=", &["+="]),
    ("|=", &["^=", "="]),
    ("..", &["..="]),
    ("..=", &[".."]),
    ("===", &["!=="]),
    ("!==", &["==="]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("not", &[""]),
    ("true", &["false"]),
    ("false", &["true"]),
    ("True", &["False"]),
    ("False", &["True"]),
    ("min", &["max"]),
    ("max", &["min"]),
    ("any", &["all"]),
    ("all", &["any"]),
    ("break", &["continue"]),
    ("continue", &["break"]),
    ("abs", &[""]),
    ("double", &["float"]),
    ("int64_t", &["int32_t"]),
    ("i64", &["i32"]),
    ("u64", &["u32"]),
];
/// An operator after one of these is a sign, a pointer or a reference.
const NOT_OPERANDS: [&str; 18] = [
    "return", "case", "in", "else", "and", "or", "not", "if", "while", "int", "char", "long",
    "void", "double", "auto", "const", "mut", "bool",
];
/// A line that starts with one of these is left alone.
const PREAMBLE: [&str; 9] =
    ["#include", "#pragma", "#[", "#!", "import ", "from ", "use ", "using namespace", "package "];
const STATEMENT_WORDS: [&str; 5] = ["return", "else", "delete", "throw", "goto"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    range: Range<usize>,
    replacement: String,
}

impl Change {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.range.start], &self.replacement, &text[self.range.end..]].concat()
    }

    /// The number of the changed line, and that line before and after.
    pub fn line_in(&self, text: &str) -> (usize, String, String) {
        let line = line_around(text, self.range.start);
        let after = [
            &text[line.start..self.range.start],
            &self.replacement,
            &text[self.range.end..line.end],
        ];
        (
            text[..line.start].matches('\n').count() + 1,
            text[line].trim().to_owned(),
            after.concat().trim().to_owned(),
        )
    }
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    start..text[at..].find('\n').map_or(text.len(), |end| at + end)
}

struct Code<'a> {
    text: &'a str,
    syntax: Syntax,
    tokens: Vec<Token>,
}

/// Every change to the file `name`, in source order.
pub fn of(name: &str, text: &str) -> Vec<Change> {
    let syntax = Syntax::of_file(name);
    let mut tokens = Vec::new();
    let mut line = (0, true);
    for token in lexer::tokens(text, syntax) {
        if token.range.start >= line.0 {
            let range = line_around(text, token.range.start);
            line = (
                range.end,
                PREAMBLE.iter().any(|start| text[range.clone()].trim_start().starts_with(start)),
            );
        }
        tokens.extend((!line.1).then_some(token));
    }
    let code = Code { text, syntax, tokens };
    let mut changes = code.swaps();
    changes.extend(if syntax == Syntax::Script {
        code.dropped_lines()
    } else {
        code.dropped_statements()
    });
    changes.retain(|change| !text[change.range.clone()].contains('\n'));
    changes.sort_by_key(|change| change.range.start);
    changes
}

impl Code<'_> {
    /// Empty outside the file.
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &self.text[token.range.clone()])
    }

    fn change(&self, tokens: Range<usize>, replacement: &str) -> Change {
        let range = self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end;
        Change { range, replacement: replacement.to_owned() }
    }

    fn swaps(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut type_ends = 0;
        for (at, token) in self.tokens.iter().enumerate() {
            let (before, word) = (self.word(at.wrapping_sub(1)), self.word(at));
            type_ends = type_ends.max(self.end_of_type_arguments(at).unwrap_or(0));
            let follows_operand = at > 0
                && !NOT_OPERANDS.contains(&before)
                && (self.tokens[at - 1].kind != Kind::Symbol
                    || [")", "]", "++", "--"].contains(&before));
            let is_binary = follows_operand && at >= type_ends;
            let listed = BINARY
                .iter()
                .filter(|_| is_binary)
                .chain(&ANYWHERE)
                .find(|(from, _)| *from == word);
            let replacements = match (word, listed) {
                (_, Some((_, replacements))) => {
                    replacements.iter().map(|&to| to.to_owned()).collect()
                }
                ("!" | "-", _) if !follows_operand => vec![String::new()],
                _ if token.kind == Kind::Number => near(word, before),
                _ => Vec::new(),
            };
            changes.extend(replacements.iter().map(|to| self.change(at..at + 1, to)));
            if word == "long" && before != "long" {
                let length =
                    (at..).take_while(|&at| ["long", "int"].contains(&self.word(at))).count();
                changes.push(self.change(at..at + length, "int"));
            }
        }
        changes
    }

    /// Just past the `>` that closes a `<` at `at`, if those are the brackets of a generic type.
    fn end_of_type_arguments(&self, at: usize) -> Option<usize> {
        if self.word(at) != "<" || self.syntax == Syntax::Script {
            return None;
        }
        let (mut angles, mut parentheses) = (0, 0);
        for end in (at..self.tokens.len()).take(64) {
            match self.word(end) {
                "<" => angles += 1,
                ">" => angles -= 1,
                ">>" => angles -= 2,
                "(" => parentheses += 1,
                ")" if parentheses > 0 => parentheses -= 1,
                "," | "::" | "&" | "*" | "[" | "]" => {}
                _ if self.tokens[end].kind == Kind::Symbol => return None,
                _ => {}
            }
            if angles <= 0 {
                return Some(end + 1);
            }
        }
        None
    }

    /// Each statement that ends in `;`, but for declarations, without which little compiles.
    fn dropped_statements(&self) -> Vec<Change> {
        let (mut changes, mut open, mut start) = (Vec::new(), Vec::new(), 0);
        for at in 0..self.tokens.len() {
            match self.word(at) {
                bracket @ ("(" | "[" | "{") => open.push(bracket),
                ")" | "]" | "}" => _ = open.pop(),
                ";" if open.last() == Some(&"{") => {
                    // Of a statement that spans lines, the last line may be the body of an `if`.
                    let line = line_around(self.text, self.tokens[at].range.start);
                    let is_body = |&first: &usize| {
                        first == start || [")", "else"].contains(&self.word(first - 1))
                    };
                    let first =
                        (start..at).find(|&first| self.tokens[first].range.start >= line.start);
                    let first = first.filter(|first| is_body(first) && !self.declares(*first));
                    changes.extend(first.map(|first| self.change(first..at + 1, ";")));
                }
                _ => {}
            }
            if ["{", "}", ";"].contains(&self.word(at))
                && open.last().is_none_or(|&bracket| bracket == "{")
            {
                start = at + 1;
            }
        }
        changes
    }

    fn declares(&self, at: usize) -> bool {
        let next_is_name = self.tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Word);
        let is_control = STATEMENT_WORDS.contains(&self.word(at)) || self.word(at) == "if";
        let is_type = ["<", "*", "&"].contains(&self.word(at + 1)) || self.word(at + 2) == "]";
        // Without its value a function misbehaves by chance, or does not compile.
        let returns_value = self.word(at) == "return" && self.word(at + 1) != ";";
        self.word(at) == "," || returns_value || ((next_is_name || is_type) && !is_control)
    }

    /// Each Python statement that has a line to itself.
    fn dropped_lines(&self) -> Vec<Change> {
        let (mut changes, mut depth, mut start) = (Vec::new(), 0, 0);
        for (at, token) in self.tokens.iter().enumerate() {
            depth +=
                i32::from("([{".contains(self.word(at))) - i32::from(")]}".contains(self.word(at)));
            let gap = self
                .tokens
                .get(at + 1)
                .map_or("\n", |next| &self.text[token.range.end..next.range.start]);
            if depth == 0 && gap.contains('\n') && !gap.contains("\\\n") {
                let is_docstring = at == start && token.kind == Kind::Quoted;
                if self.word(at) != ":"
                    && !is_docstring
                    && !["pass", "@"].contains(&self.word(start))
                {
                    changes.push(self.change(start..at + 1, "pass"));
                }
                start = at + 1;
            }
        }
        changes
    }
}

/// An integer off by one either way, and a large one also with a digit lost.
fn near(number: &str, before: &str) -> Vec<String> {
    let (digits, suffix) = number.split_at(
        number.find(|c: char| !c.is_ascii_digit() && c != '_' && c != '\'').unwrap_or(number.len()),
    );
    let is_plain = !suffix.starts_with(['x', 'X', 'b', 'o', 'e', 'E', '.']) && before != ".";
    let Some(value) = digits.replace(['_', '\''], "").parse::<i64>().ok().filter(|_| is_plain)
    else {
        return Vec::new();
    };
    let lower = Some(value - 1).filter(|&lower| lower >= 0 || before != "-");
    let values = [value.checked_add(1), lower, Some(value / 10).filter(|_| value >= 100)];
    values.into_iter().flatten().map(|value| format!("{value}{suffix}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(name: &str, text: &str) -> Vec<String> {
        of(name, text).iter().map(|change| change.line_in(text).2).collect()
    }

    #[test]
    fn comments_strings_includes_and_generic_types_are_left_alone() {
        let text = "#include <a>\n// 1 < 2\nmap<int, vector<int>> m;\nconst char *s = \"a + 1\";\n";
        assert_eq!(lines("a.cpp", text), Vec::<String>::new());
        assert_eq!(lines("a.py", "import a\n'''1 + 1'''\n# x < 2\n"), Vec::<String>::new());
    }

    #[test]
    fn comparisons_constants_operators_and_types_are_changed() {
        let found = lines("a.c", "long long x = i<100 && -y;");
        let expected = ["i<=100", "i>100", "i<101", "i<99", "i<10 ", "100 || -y", "&& y", "int x"];
        assert_eq!(found.len(), expected.len(), "{found:?}");
        assert!(
            expected.iter().all(|part| found.iter().any(|line| line.contains(part))),
            "{found:?}"
        );
    }

    #[test]
    fn statements_are_dropped_but_not_declarations_or_loop_headings() {
        let text = "void f() {\nint a = b;\nfor (a = b; c; d)\ng(a);\nif (a) h();\n}";
        let dropped: Vec<_> = of("a.c", text).iter().map(|change| change.line_in(text).1).collect();
        assert_eq!(dropped, ["g(a);", "if (a) h();"]);
        let text = "def f(a):\n    g(a,\n      a)\n    h(a)\n";
        assert_eq!(
            of("a.py", text)[0].applied_to(text),
            "def f(a):\n    g(a,\n      a)\n    pass\n"
        );
    }
}
