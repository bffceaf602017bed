//! Reads an input by its format, and says what is wrong with a value, a line or the edges of a
//! graph. This is the validator, which also serves coverage and the shrinker.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops;

use super::graph::check_graph;
use super::grid::check_passage;
use super::lists::Values;
use super::model::{
    Condition, Field, Format, Item, Kind, Letters, Repeat, Row, Test, Times, decimal,
};
use super::properties::{is_prime, unbalanced};

/// An input as a tree. A block is a list of its items, a `repeat` a list of blocks, and a line a
/// list of the index of its row and then its fields.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Number(i64),
    Word(Vec<u8>),
    List(Vec<Part>),
}

/// The bounds that inputs have met.
#[derive(Clone, Debug, Default)]
pub struct Reached {
    /// Whether each field reached its lower and upper bound, and then those of its count.
    pub(super) fields: Vec<[bool; 4]>,
    pub(super) sums: Vec<bool>,
}

/// This limit keeps the time to read an input in step with its length.
pub const MOST_EMPTY_ROUNDS: usize = 1_000_000;

type Read<T = ()> = Result<T, String>;

struct Reader<'a> {
    format: &'a Format,
    cursor: Cursor<'a>,
    values: Values,
    /// Where the latest text of each field is.
    texts: Vec<ops::Range<usize>>,
    /// Each sum so far, and the line on which it passed its limit.
    sums: Vec<(i128, usize)>,
    reached: Reached,
    empty_rounds: usize,
    /// The parts that are not yet in a list, if a tree is wanted.
    parts: Option<Vec<Part>>,
}

/// What the earlier rounds of a `repeat` held.
#[derive(Default)]
struct Rounds {
    are_begun: HashSet<usize>,
    seen: Seen,
}

/// The error names the line, the field and the bound.
pub fn validate(format: &Format, input: &[u8]) -> Read<Reached> {
    Ok(read(format, input, None)?.reached)
}

pub fn tree(format: &Format, input: &[u8]) -> Read<Part> {
    Ok(Part::List(read(format, input, Some(Vec::new()))?.parts.unwrap_or_default()))
}

fn read<'a>(format: &'a Format, input: &'a [u8], parts: Option<Vec<Part>>) -> Read<Reader<'a>> {
    let fields = format.fields.len();
    let mut reader = Reader {
        format,
        cursor: Cursor { input, at: 0, line: 1, is_begun: false },
        values: format.no_values(),
        texts: vec![0..0; fields],
        sums: vec![(0, 0); format.sums.len()],
        reached: Reached { fields: vec![[false; 4]; fields], sums: Vec::new() },
        empty_rounds: 0,
        parts,
    };
    let read =
        reader.block(&format.body, &mut Rounds::default()).and_then(|()| reader.cursor.end());
    read.map_err(|fault| format!("line {}: {fault}", reader.cursor.line))?;
    for (sum, &(total, line)) in format.sums.iter().zip(&reader.sums) {
        let allowed = total.clamp(sum.least.map_or(i128::MIN, i128::from), sum.limit.into());
        if total != allowed {
            let side = if total > allowed { "above its upper" } else { "below its lower" };
            let [total, bound] = [total, allowed].map(|it| decimal(it, sum.places));
            let (line, name) = (line.max(1), &sum.name);
            return Err(format!("line {line}: {name} is {total}, {side} bound {bound}"));
        }
        reader.reached.sums.push(total == sum.limit.into());
    }
    Ok(reader)
}

impl Reader<'_> {
    fn mark(&self) -> usize {
        self.parts.as_ref().map_or(0, Vec::len)
    }

    /// Makes one list of the parts since `mark`.
    fn gather(&mut self, mark: usize) {
        if let Some(parts) = &mut self.parts {
            let list = parts.drain(mark..).collect();
            parts.push(Part::List(list));
        }
    }

    fn block(&mut self, items: &[Item], rounds: &mut Rounds) -> Read {
        items.iter().try_for_each(|item| match item {
            Item::Line(rows) => self.line(rows, rounds),
            Item::Repeat(repeat) => {
                self.repeat(repeat)?;
                let checked = self.check(&repeat.conditions, rounds);
                // The fault is in the lines that were read, and not in the next.
                let is_past = checked.is_err() && !self.cursor.is_begun && self.cursor.line > 1;
                self.cursor.line -= usize::from(is_past);
                checked
            }
        })
    }

    fn repeat(&mut self, repeat: &Repeat) -> Read {
        let (mark, start, first_line) = (self.mark(), self.cursor.at, self.cursor.line);
        let count = repeat.count().map_or(0, |count| count.value(&self.values));
        if let (Times::Count(bound), ..0) = (&repeat.times, count) {
            return Err(format!("the count {} is {count}, below 0", bound.text));
        }
        let (mut rounds, mut edges, mut done) = (Rounds::default(), Vec::new(), 0);
        self.values.clear_lists(repeat.fields.clone());
        while match &repeat.times {
            Times::Count(_) => done < count,
            Times::UntilEof => !self.cursor.is_at_end(),
            Times::UntilLine(last) => !self.cursor.accept_line(last)?,
        } {
            let (mark, before) = (self.mark(), self.cursor.at);
            if let Some(round) = repeat.round {
                self.values[round] = done as i64 + 1;
            }
            self.block(&repeat.body, &mut rounds)?;
            self.gather(mark);
            if repeat.graph.is_some() {
                edges.push([0, 1].map(|end| self.values[repeat.fields.start + end]));
            }
            done += 1;
            if self.cursor.at == before {
                if !repeat.may_resume() {
                    break;
                }
                self.empty_rounds += 1;
                if self.empty_rounds > MOST_EMPTY_ROUNDS {
                    return Err(format!("more than {MOST_EMPTY_ROUNDS} rounds hold no line"));
                }
            }
        }
        self.gather(mark);
        let first = &self.format.fields[repeat.fields.start];
        let fault = match (&repeat.graph, self.format.grid(repeat)) {
            (Some(graph), _) => {
                check_graph(graph, graph.vertices.narrow_value(&self.values), &edges).err()
            }
            (_, Some(letters)) => {
                let text = self.cursor.since(start);
                let once = check_once(first, letters, text).map_err(|fault| (0, fault));
                once.and_then(|()| check_passage(&first.name, letters, text)).err()
            }
            _ => None,
        };
        if let Some((round, fault)) = fault {
            self.cursor.line = self.cursor.line.min(first_line + round);
            return Err(fault);
        }
        self.cursor.line_end(repeat.ends_line, &self.format.fields[repeat.fields.end - 1])
    }

    fn line(&mut self, rows: &[Row], rounds: &mut Rounds) -> Read {
        let (mark, fields) = (self.mark(), &self.format.fields);
        let words = |row: &Row| fields[row.fields.start].lead();
        let mut chosen = 0;
        if rows.len() > 1 {
            let next = self.cursor.next();
            let length = |row: &Row| match words(row) {
                [] => Some(0),
                words => next.choice(words, false).map(|at| words[at].len()),
            };
            let found = (0..rows.len()).max_by_key(|&at| length(&rows[at]));
            let found = found.filter(|&at| length(&rows[at]).is_some());
            chosen = found
                .ok_or_else(|| next.none_of(&rows.iter().flat_map(words).collect::<Vec<_>>()))?;
        }
        self.parts.iter_mut().for_each(|parts| parts.push(Part::Number(chosen as i64)));
        let row = &rows[chosen];
        for index in row.fields.clone() {
            let (field, before) = (&fields[index], self.values[index]);
            let start = self.cursor.at + usize::from(self.cursor.is_begun && !field.is_joined);
            let (lo, hi) = field.range.ends(&self.values);
            match &field.count {
                Some(_) => {
                    let next = fields[index + 1..row.fields.end].first();
                    self.array(index, (lo, hi), next.map_or(&[], Field::lead))?;
                }
                None => {
                    let value = self.value(index, None, lo, hi)?;
                    if field.is_sorted
                        && !rounds.are_begun.insert(index)
                        && !field.may_follow(before, value)
                    {
                        return Err(unsorted(field, None, value, before));
                    }
                }
            }
            self.texts[index] = start.min(self.cursor.at)..self.cursor.at;
        }
        self.check(&row.conditions, rounds)?;
        self.gather(mark);
        self.cursor.line_end(row.ends_line, &fields[row.fields.end - 1])
    }

    fn check(&self, conditions: &[Condition], rounds: &mut Rounds) -> Read {
        let Self { format, values, texts, cursor, .. } = self;
        rounds.seen.check(format, conditions, values, (cursor.input, texts), cursor.line)
    }

    /// An array of open length ends with its line, or before one of the texts in `ends`.
    fn array(&mut self, index: usize, (lo, hi): (i64, i64), ends: &[String]) -> Read {
        let (field, mark) = (&self.format.fields[index], self.mark());
        let Some(range) = &field.count else { return Ok(()) };
        let (name, (fewest, most)) = (&field.name, range.ends(&self.values));
        if most < fewest.max(0) {
            return Err(format!("{name} cannot have {} values, which is {most}", range.hi.text));
        }
        let (mut count, mut before, mut all) = (0, 0, Vec::new());
        self.values.clear_lists(index..index + 1);
        while count < most && (count < fewest || !self.cursor.is_before(ends)) {
            count += 1;
            let hi = if field.kind == Kind::Parents { count } else { hi };
            let value = self.value(index, Some(count), lo, hi)?;
            if count > 1 && !field.may_follow(before, value) {
                return Err(unsorted(field, Some(count), value, before));
            }
            if field.is_distinct {
                all.push((value, count));
            }
            before = value;
        }
        all.sort_unstable();
        if let Some(&[(value, one), (_, other)]) = all.windows(2).find(|two| two[0].0 == two[1].0) {
            let mut text = Vec::new();
            field.write(value, &self.values, &mut text);
            let value = shown(&text);
            return Err(format!(
                "{name}[{one}] and {name}[{other}] are both {value}, but must be distinct"
            ));
        }
        self.reached.fields[index][2] |= count == fewest;
        self.reached.fields[index][3] |= count == most;
        self.gather(mark);
        Ok(())
    }

    /// `position` is that in an array, from 1.
    fn value(&mut self, index: usize, position: Option<i64>, lo: i64, hi: i64) -> Read<i64> {
        let field = &self.format.fields[index];
        let (mut value, text) = self.cursor.value(field, position, hi)?;
        if let Kind::Name(source) = field.kind {
            let (own, list) = (|| name(field, position), &field.range.hi.text);
            let fault = || format!("{} is `{}`, which is not one of {list}", own(), shown(text));
            value = self.values.names[source].place(text).ok_or_else(fault)? as i128;
        }
        if value < lo.into() || value > hi.into() {
            return Err(out_of_bounds(field, position, value, text, (lo, hi)));
        }
        let value = value as i64;
        if let Some(letters) = field.letters().filter(|letters| !letters.is_grid) {
            check_once(field, letters, text)?;
        }
        if field.is_prime && !is_prime(value) {
            return Err(format!("{} is {value}, which is not prime", name(field, position)));
        }
        if let Some(at) = field.letters().filter(|it| it.is_balanced).and_then(|_| unbalanced(text))
        {
            let (name, place, letter) = (name(field, position), at + 1, char::from(text[at]));
            return Err(format!(
                "{name} is not balanced: nothing matches `{letter}`, its letter {place}"
            ));
        }
        self.format.record(&mut self.values, index, value, text);
        self.reached.fields[index][0] |= value == lo;
        self.reached.fields[index][1] |= value == hi;
        for (sum, (total, line)) in self.format.sums.iter().zip(&mut self.sums) {
            if sum.field == index {
                *line = if *total > sum.limit.into() { *line } else { self.cursor.line };
                *total = total.saturating_add(sum.term.value(&self.values));
            }
        }
        if let Some(parts) = &mut self.parts {
            parts.push(field.letters().map_or(Part::Number(value), |_| Part::Word(text.to_vec())));
        }
        Ok(value)
    }
}

/// The place of a `distinct`, and the values of its fields.
type Key = (usize, Vec<u8>);

/// What each `distinct` has had, and on which line.
#[derive(Default)]
pub struct Seen {
    values: HashMap<Key, usize>,
    /// The ranges are apart, so they are in the order of their lower ends.
    ranges: HashMap<Key, BTreeMap<i128, (i128, usize)>>,
}

impl Seen {
    /// Says which condition does not hold for a line. `texts` are where the fields are in `input`.
    pub fn check(
        &mut self,
        format: &Format,
        conditions: &[Condition],
        values: &Values,
        (input, texts): (&[u8], &[ops::Range<usize>]),
        line: usize,
    ) -> Read {
        // A line that breaks another condition is not remembered, since a generator makes it again.
        for Condition { text, test, .. } in conditions {
            match if let Test::Holds(claim) = test { claim.breach(values) } else { None } {
                Some(0) => return Err(format!("`{text}` does not hold")),
                Some(at) => return Err(format!("`{text}` does not hold for i = {at}")),
                None => {}
            }
        }
        for Condition { at, text, test } in conditions {
            let Test::Distinct(fields, range) = test else { continue };
            let mut key = Vec::new();
            for &index in fields {
                let (field, text) = (&format.fields[index], || &input[texts[index].clone()]);
                match field.is_single() {
                    true if field.is_rounded() => key.extend(shortest(text()).iter().chain(b"\n")),
                    true => key.extend(values[index].to_le_bytes()),
                    false => key.extend(text().iter().chain(b"\n")),
                }
            }
            let Some(ends) = range else {
                let Some(line) = self.values.insert((*at, key), line) else { continue };
                return Err(format!("`{text}` does not hold: line {line} has the same"));
            };
            let ([lo, hi], ranges) = (
                ends.each_ref().map(|end| end.value(values)),
                self.ranges.entry((*at, key)).or_default(),
            );
            match ranges.range(..=hi).next_back() {
                _ if hi < lo => return Err(format!("`{text}` does not hold: the range is empty")),
                Some((_, (end, line))) if *end >= lo => {
                    return Err(format!(
                        "`{text}` does not hold: the range meets that of line {line}"
                    ));
                }
                _ => ranges.insert(lo, (hi, line)),
            };
        }
        Ok(())
    }
}

/// A number's text without the zeros that end it after the point, and without a point that is then last.
fn shortest(mut number: &[u8]) -> &[u8] {
    while let ([rest @ .., b'0' | b'.'], true) = (number, number.contains(&b'.')) {
        number = rest;
    }
    number
}

const LONGEST_SHOWN: usize = 40;

struct Cursor<'a> {
    input: &'a [u8],
    at: usize,
    line: usize,
    /// Whether the line has had a value.
    is_begun: bool,
}

impl<'a> Cursor<'a> {
    fn since(&self, start: usize) -> &'a [u8] {
        &self.input[start..self.at]
    }

    fn is_at_end(&self) -> bool {
        self.at == self.input.len()
    }

    /// The cursor where the next value starts.
    fn next(&self) -> Self {
        Self { at: self.input.len().min(self.at + usize::from(self.is_begun)), ..*self }
    }

    /// Whether the line ends here, or its next value is one of `texts`.
    fn is_before(&self, texts: &[String]) -> bool {
        matches!(self.input.get(self.at), None | Some(b'\n' | b'\r'))
            || self.next().choice(texts, false).is_some()
    }

    /// The index of the longest of `texts` that comes next, up to white space unless it `is_part`.
    fn choice(&self, texts: &[String], is_part: bool) -> Option<usize> {
        let is_next = |&at: &usize| {
            let rest = self.input[self.at..].strip_prefix(texts[at].as_bytes());
            rest.is_some_and(|rest| is_part || rest.first().is_none_or(|&byte| byte <= b' '))
        };
        (0..texts.len()).filter(is_next).max_by_key(|&at| texts[at].len())
    }

    /// Up to white space or a control character, or past spaces too.
    fn peek_until(&self, lowest: u8) -> &'a [u8] {
        let rest = &self.input[self.at..];
        &rest[..rest.iter().position(|&byte| byte < lowest).unwrap_or(rest.len())]
    }

    fn peek_word(&self) -> &'a [u8] {
        self.peek_until(b'!')
    }

    /// The value and its text. One that is too large for any field is only roughly right. A word that
    /// is a part of a token ends after `hi` letters.
    #[inline]
    fn value(&mut self, field: &Field, position: Option<i64>, hi: i64) -> Read<(i128, &'a [u8])> {
        if self.is_begun && !field.is_joined {
            if self.input.get(self.at) != Some(&b' ') {
                return Err(self.expected(&format!("a space and then {}", name(field, position))));
            }
            self.at += 1;
        }
        self.is_begun = false;
        let mut text = match field.is_part {
            true => part(field, &self.input[self.at..], hi),
            false => self.peek_until(if field.has_spaces { b' ' } else { b'!' }),
        };
        let value = match &field.kind {
            Kind::Name(_) => Some(0),
            Kind::Word(letters) if !self.is_at_end() => {
                match text.iter().position(|&byte| !letters.allowed[usize::from(byte)]) {
                    None => Some(text.len() as i128),
                    Some(at) => {
                        let (name, letter) = (name(field, position), shown(&text[at..=at]));
                        let (place, allowed) = (at + 1, &letters.text);
                        return Err(format!(
                            "letter {place} of {name} is `{letter}`, which is not of {allowed}"
                        ));
                    }
                }
            }
            Kind::Word(_) => None,
            Kind::Choice(words) => {
                let index = self.choice(words, field.is_part);
                let index = index.ok_or_else(|| self.none_of(&Vec::from_iter(words)))?;
                text = &self.input[self.at..self.at + words[index].len()];
                Some(index as i128)
            }
            Kind::Decimal { fewest, most, places } => number(text, *fewest, *most, *places),
            _ if field.width > 0 => {
                let is_plain = text.len() == field.width && text.iter().all(u8::is_ascii_digit);
                is_plain.then(|| text.iter().fold(0, |all, it| 10 * all + i128::from(it - b'0')))
            }
            _ => number(text, 0, 0, 0),
        };
        let Some(value) = value else { return Err(self.not_a_value(field, position, text)) };
        (self.at, self.is_begun) = (self.at + text.len(), true);
        Ok((value, text))
    }

    #[cold]
    fn not_a_value(&self, field: &Field, position: Option<i64>, text: &[u8]) -> String {
        let name = name(field, position);
        let what = match field.kind {
            _ if text.is_empty() => return self.expected(&name),
            Kind::Decimal { fewest, most, .. } => {
                format!("a number with {fewest} to {most} digits after the point")
            }
            _ if field.width > 0 => {
                return format!("{name} is `{}`, but must be {} digits", shown(text), field.width);
            }
            _ => "an integer".to_owned(),
        };
        format!(
            "{name} is `{}`, but must be {what}, with no `+`, leading zero or `-0`",
            shown(text)
        )
    }

    fn none_of(&self, words: &[&String]) -> String {
        let words: Vec<String> = words.iter().map(|word| format!("`{word}`")).collect();
        self.expected(&words.join(" or "))
    }

    /// Reads the end of the line, if that `is_due`.
    fn line_end(&mut self, is_due: bool, last: &Field) -> Read {
        if !is_due {
            return Ok(());
        }
        if self.input.get(self.at) != Some(&b'\n') {
            return Err(self.expected(&format!("the end of the line after {}", name(last, None))));
        }
        (self.at, self.line, self.is_begun) = (self.at + 1, self.line + 1, false);
        Ok(())
    }

    /// Reads the line `text`, if that is next.
    fn accept_line(&mut self, text: &str) -> Read<bool> {
        let rest = self.input[self.at..].strip_prefix(text.as_bytes());
        if self.is_at_end() || rest == Some(b"") {
            return Err(format!(
                "expected the last line `{text}` and its line end, found the end of the input"
            ));
        }
        let is_next = rest.is_some_and(|rest| rest.starts_with(b"\n"));
        if is_next {
            (self.at, self.line) = (self.at + text.len() + 1, self.line + 1);
        }
        Ok(is_next)
    }

    fn end(&self) -> Read {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the input")) }
    }

    #[cold]
    fn expected(&self, what: &str) -> String {
        let found = match self.input[self.at..] {
            [] => "the end of the input".to_owned(),
            [b'\n', ..] if self.at == 0 || self.input[self.at - 1] == b'\n' => {
                "an empty line".to_owned()
            }
            [b'\n', ..] => "the end of the line".to_owned(),
            [b'\r', ..] => "a carriage return; save the file with LF line ends".to_owned(),
            [b'\t', ..] => "a tab".to_owned(),
            [b' ', b'!'..=b'~', ..]
                if self.is_begun
                    && self.input[..self.at].last() != Some(&b' ')
                    && self.at > 0
                    && self.input[self.at - 1] != b'\n' =>
            {
                let next = Self { at: self.at + 1, ..*self };
                format!("one more value, `{}`", shown(next.peek_word()))
            }
            [b' ', ..] => "a space".to_owned(),
            [byte @ ..b' ', ..] => format!("`{}`", shown(&[byte])),
            _ => format!("`{}`", shown(self.peek_word())),
        };
        format!("expected {what}, found {found}")
    }
}

/// As much of `rest` as can belong to a number or a word that is a part of a token.
fn part<'a>(field: &Field, rest: &'a [u8], hi: i64) -> &'a [u8] {
    let belongs = |&(at, &byte): &(usize, &u8)| match field.letters() {
        Some(letters) => (at as i64) < hi && letters.allowed[usize::from(byte)],
        None if field.width > 0 => at < field.width && byte.is_ascii_digit(),
        None => {
            byte.is_ascii_digit() || (at, byte) == (0, b'-') || (byte == b'.' && field.places() > 0)
        }
    };
    &rest[..rest.iter().enumerate().take_while(belongs).count()]
}

/// The number times ten to the `places`, if it is written plainly. Any further digits keep the last
/// place from being 0, so that the value compares with a shorter number as the text does.
#[inline]
fn number(text: &[u8], fewest: u32, most: u32, places: u32) -> Option<i128> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    let point = if most > 0 { digits.iter().position(|&byte| byte == b'.') } else { None };
    let (whole, fraction) =
        point.map_or((digits, &[][..]), |at| (&digits[..at], &digits[at + 1..]));
    let least = if point.is_some() { fewest.max(1) } else { fewest };
    if matches!(whole, [] | [b'0', _, ..])
        || !(least as usize..=most as usize).contains(&fraction.len())
    {
        return None;
    }
    let (fraction, further) = fraction.split_at(fraction.len().min(places as usize));
    further.iter().all(u8::is_ascii_digit).then_some(())?;
    let mut size = 0_u64;
    for part in [whole, fraction] {
        for byte in part {
            let digit = byte.checked_sub(b'0').filter(|digit| *digit < 10)?;
            size = size.saturating_mul(10).saturating_add(digit.into());
        }
    }
    size += u64::from(further.iter().any(|&digit| digit != b'0') && size.is_multiple_of(10));
    let size = size.saturating_mul(10_u64.pow(places - fraction.len() as u32));
    (size > 0 || sign > 0).then_some(sign * i128::from(size))
}

/// Such as `n` or `a[3]`.
fn name(field: &Field, position: Option<i64>) -> String {
    match (&field.kind, position) {
        (Kind::Choice(words), _) if field.name.is_empty() => format!("`{}`", words[0]),
        (_, Some(position)) => format!("{}[{position}]", field.name),
        _ => field.name.clone(),
    }
}

fn shown(text: &[u8]) -> String {
    let more = if text.len() > LONGEST_SHOWN { "…" } else { "" };
    format!("{}{more}", text[..text.len().min(LONGEST_SHOWN)].escape_ascii())
}

fn check_once(field: &Field, letters: &Letters, text: &[u8]) -> Result<(), String> {
    for &letter in &letters.once {
        let times = text.iter().filter(|&&other| other == letter).count();
        if times != 1 {
            return Err(format!(
                "{} has `{}` {times} times, and not once",
                field.name, letter as char
            ));
        }
    }
    Ok(())
}

#[cold]
fn out_of_bounds(
    field: &Field,
    position: Option<i64>,
    value: i128,
    text: &[u8],
    (lo, hi): (i64, i64),
) -> String {
    let (side, bound, end) = match value < lo.into() {
        true => ("below its lower", &field.range.lo, lo),
        false => ("above its upper", &field.range.hi, hi),
    };
    let (name, end) = (name(field, position), decimal(end.into(), field.places()));
    let bound = match bound.expr.constant().is_some() || field.kind == Kind::Parents {
        true => end,
        false => format!("{} = {end}", bound.text),
    };
    match field.letters() {
        Some(_) => format!("the length of {name} is {value}, {side} bound {bound}"),
        None => format!("{name} is {}, {side} bound {bound}", shown(text)),
    }
}

fn unsorted(field: &Field, position: Option<i64>, value: i64, before: i64) -> String {
    let [value, before] = [value, before].map(|it| decimal(it.into(), field.places()));
    let order = if field.is_descending { "sorted descending" } else { "sorted" };
    format!("{} is {value}, after {before}, but must be {order}", name(field, position))
}
