//! A cause before it is known whether its case is hidden.

use super::words::DIVISION;
use crate::base::text::shorten;
use crate::program::Place;
use crate::result::Cause;

const LONGEST_PARTICULARS: usize = 140;
const LONGEST_CODE: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<'a> {
    /// Fixed words, which neither the case nor the program has a say in.
    pub words: String,
    /// Whatever was quoted from the run: values, names and messages.
    pub particulars: String,
    pub place: Option<Place<'a>>,
}

impl<'a> Finding<'a> {
    pub fn new(words: impl Into<String>) -> Self {
        Self { words: words.into(), particulars: String::new(), place: None }
    }

    pub fn quoting(self, particulars: &str) -> Self {
        // Such a message has no value or name to add.
        if self.words == DIVISION && ["by zero", "by 0"].iter().any(|it| particulars.contains(it)) {
            return self;
        }
        Self { particulars: shorten(particulars.trim(), LONGEST_PARTICULARS), ..self }
    }

    pub fn at(self, place: Option<Place<'a>>) -> Self {
        Self { place, ..self }
    }

    pub fn into_cause(self, is_hidden: bool) -> Cause {
        let what = match is_hidden || self.particulars.is_empty() {
            true => self.words,
            false => format!("{} ({})", self.words, self.particulars),
        };
        let shown = self.place.filter(|_| !is_hidden);
        Cause {
            what,
            file: self.place.map(|place| place.file.to_owned()),
            line: self.place.map(|place| place.line),
            code: shown.map(|place| shorten(place.code().trim(), LONGEST_CODE)),
        }
    }
}

/// How an output is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// The values are right, so nothing in the program's work needs explaining.
    Form(&'static str),
    Values(&'static str),
    /// One value fits by chance too often, so the program's other wrong outputs must agree.
    Weak(&'static str),
}

impl Pattern {
    pub fn words(self) -> &'static str {
        let (Self::Form(words) | Self::Values(words) | Self::Weak(words)) = self;
        words
    }
}
