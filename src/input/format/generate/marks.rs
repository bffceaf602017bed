//! Sums up an input and its answer as marks. Inputs with different marks ask different things of a
//! program, and a mark that few inputs have points to a rare case.

use std::collections::BTreeSet;

use super::draw::Generator;
use crate::input::format::read::{self, Part};
use crate::input::format::tree::{Site, walk};

/// Only so many tokens of an answer are looked at.
const MOST_TOKENS: usize = 1000;
/// A longer word in an answer is probably made up by the program, and not one of a fixed few.
const LONGEST_VERDICT: usize = 16;

/// A field with no more values than this is taken to add little to the reference's work.
const NARROWEST_HEAVY: i128 = 12;

/// A hash that is the same on every machine.
pub type Mark = u64;

pub fn mark(label: &str, parts: impl IntoIterator<Item = u64>) -> Mark {
    let mix =
        |hash: u64, part: u64| (hash.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    label.bytes().map(u64::from).chain(parts).fold(1, mix)
}

fn text_mark(text: &[u8]) -> Mark {
    mark("text", text.iter().map(|&byte| byte.into()))
}

/// Small sizes are told apart, and larger ones go by their count of bytes. So 2³¹ starts a grade.
fn grade(size: u64) -> u64 {
    if size < 5 { size } else { 5 + u64::from(size.ilog2() + 1) / 8 }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
}

/// What an answer is like. The last digits of a decimal never count, since machines differ in them.
pub struct Gist {
    /// The same for equal answers.
    pub whole: Mark,
    /// Which sorts of token it has: fixed words, other text, and numbers by their sign.
    pub kind: Mark,
    /// Its kind, and the grade of its first token.
    lead: Mark,
    pub marks: BTreeSet<Mark>,
}

impl Gist {
    pub fn of(input: &[u8], answer: &[u8]) -> Self {
        let given = Vec::from_iter(tokens(input));
        let (mut sorts, mut grades, mut exact) = (BTreeSet::new(), Vec::new(), Vec::new());
        for token in tokens(answer).take(MOST_TOKENS) {
            let number = str::from_utf8(token).ok().and_then(|it| it.parse::<f64>().ok());
            let number = number.filter(|it| it.is_finite());
            let (sort, size) = match number {
                Some(number) if number.abs() < 1e-7 => (mark("zero", []), 0),
                Some(number) => {
                    let size = (number.abs() + 1e-7) as u64;
                    (mark("sign", [(number < 0.0).into()]), grade(size))
                }
                None if token.len() <= LONGEST_VERDICT
                    && token.iter().all(u8::is_ascii_alphabetic)
                    && (matches!(token, [b'A'..=b'Z'])
                        || memchr::memmem::find(input, token).is_none()) =>
                {
                    (text_mark(token), 0)
                }
                None => (mark("other", []), 0),
            };
            let graded = mark("token", [sort, size]);
            exact.push(if number.is_some() && token.contains(&b'.') {
                graded
            } else {
                text_mark(token)
            });
            sorts.insert(sort);
            grades.push(graded);
        }
        // An answer that is made of many different words has no kind of its own.
        let kind = if sorts.len() > 4 { mark("mixed", []) } else { mark("kind", sorts) };
        let lead = mark("lead", [kind].into_iter().chain(grades.first().copied()));
        let mut marks = BTreeSet::from([lead, mark("length", [grade(grades.len() as u64)])]);
        marks.extend(grades.last().map(|&last| mark("last", [last])));
        marks.extend(BTreeSet::from_iter(grades).into_iter().take(8));
        let first = tokens(answer).next();
        if let Some(place) = given.iter().position(|&token| Some(token) == first) {
            marks.insert(mark("echo", [place.min(3) as u64, (place + 1 == given.len()).into()]));
        }
        Self { whole: mark("whole", exact), kind, lead, marks }
    }
}

impl Generator<'_> {
    /// Whether the reference may need nearly as long as for the largest input. That is so where a size
    /// is in the upper half of its range, or any number is if the format has no sizes.
    pub(super) fn is_heavy(&self, input: &[u8]) -> bool {
        let Ok(mut tree) = read::tree(self.format, input) else { return false };
        let (has_sizes, mut is_heavy) = (self.usage.iter().any(|it| it.counts.is_some()), false);
        walk(&self.format.body, &mut tree, &mut |site, part| {
            if let (Site::Field(field), &mut Part::Number(value)) = (site, part)
                && (self.usage[field].counts.is_some() || !has_sizes)
            {
                let span = self.spans[field];
                is_heavy |=
                    span.size() > NARROWEST_HEAVY && span.lo + span.hi < 2 * i128::from(value);
            }
        });
        is_heavy
    }

    /// Each trait of the input's fields, paired with how its answer starts.
    pub(super) fn traits(&self, input: &[u8], gist: &Gist) -> BTreeSet<Mark> {
        let Ok(mut tree) = read::tree(self.format, input) else { return BTreeSet::new() };
        let mut columns = vec![Vec::new(); self.format.fields.len()];
        let mut traits = BTreeSet::new();
        walk(&self.format.body, &mut tree, &mut |site, part| {
            let Site::Field(field) = site else { return };
            for part in part.each() {
                columns[field].push(match part {
                    Part::Word(word) => {
                        traits.extend(self.word_traits(field, word).map(|it| (field, it)));
                        text_mark(word) as i64
                    }
                    number => number.number(),
                });
            }
        });
        for (field, values) in columns.iter().enumerate() {
            let (Some(&min), Some(&max)) = (values.iter().min(), values.iter().max()) else {
                continue;
            };
            let mut note = |label, value: u64| traits.insert((field, mark(label, [value])));
            let variety = BTreeSet::from_iter(values).len();
            note("variety", if variety == values.len() { 0 } else { variety.min(3) as u64 });
            if self.format.fields[field].letters().is_none() {
                let span = self.spans[field];
                note(
                    "lowest",
                    if span.lo == min.into() { 0 } else { min.signum().wrapping_add(2) as u64 },
                );
                note(
                    "highest",
                    if span.hi == max.into() { u64::MAX } else { grade(max.unsigned_abs()) },
                );
                note(
                    "order",
                    u64::from(values.is_sorted()) + 2 * u64::from(values.iter().rev().is_sorted()),
                );
            }
        }
        traits.into_iter().map(|(field, it)| mark("trait", [gist.lead, field as u64, it])).collect()
    }

    /// The grade of its length, and where it holds a literal.
    fn word_traits(&self, field: usize, word: &[u8]) -> impl Iterator<Item = Mark> {
        let literals = self.literals[field].iter().filter(|it| it.len() > 1).take(4).zip(0..);
        let held = literals.filter_map(move |(literal, number)| {
            let at = word.windows(literal.len()).position(|it| it == *literal)?;
            Some(mark("holds", [number, (at == 0).into(), word.ends_with(literal).into()]))
        });
        held.chain([mark("letters", [grade(word.len() as u64)])])
    }
}
