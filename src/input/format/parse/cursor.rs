//! The parser's place among the tokens, and its errors.

use super::lexer::{self, Kind, Token};
use crate::input::format::model::{Error, Format};

pub type Parsed<T> = Result<T, Error>;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    /// What has been read so far.
    pub format: Format,
    /// The index of the field that the expressions being read belong to.
    pub owner: usize,
    /// How many `repeat`s are open.
    pub depth: usize,
    /// How many terms the current line has had.
    pub terms: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, format: Format) -> Parsed<Self> {
        Ok(Self {
            text,
            tokens: lexer::tokens(text)?,
            next: 0,
            format,
            owner: 0,
            depth: 0,
            terms: 0,
        })
    }

    pub fn ahead(&self, steps: usize) -> &Token<'a> {
        &self.tokens[(self.next + steps).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Token<'a> {
        self.ahead(0)
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    pub fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str, example: &str) -> Parsed<()> {
        match self.accept(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"), example)),
        }
    }

    pub fn quoted(&mut self, example: &str) -> Parsed<String> {
        let Kind::Quoted(text) = self.peek().kind.clone() else {
            return Err(self.expected("text in quotes", example));
        };
        self.take();
        Ok(text)
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek().kind, Kind::Break | Kind::End)
    }

    pub fn expected(&self, what: &str, example: &str) -> Error {
        let found = self.peek().describe();
        Error::new(
            self.peek().at,
            format!("expected {what}, found {found}; write it like {example}"),
        )
    }

    /// The text from `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> &'a str {
        let last = &self.tokens[self.next.saturating_sub(1)];
        &self.text[start..(last.at + last.text.len()).max(start)]
    }
}
