//! The statements that a mutant can do without.

use super::code::{Change, Code, line_around};
use crate::program::lexer::Kind;

pub const STATEMENT_WORDS: [&str; 5] = ["return", "else", "delete", "throw", "goto"];

impl Code<'_> {
    /// Each statement that ends in `;`, but for declarations, without which little compiles.
    pub fn dropped_statements(&self) -> Vec<Change> {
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
    pub fn dropped_lines(&self) -> Vec<Change> {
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
