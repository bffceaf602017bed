//! What a format declares. Each `at` is a byte offset into the format's text.

use std::ops;

use super::expr::{Expr, Op};
use super::lists::{List, Values};

pub const MOST_SUMS: usize = 7;
/// The largest size that is generated for a format that [is quadratic](Format::is_quadratic).
pub const MOST_COMPARED: i64 = 2000;

#[derive(Clone, Debug, Default)]
pub struct Format {
    /// The fields are in the order of the text.
    pub(super) fields: Vec<Field>,
    pub(super) body: Vec<Item>,
    pub(super) sums: Vec<Sum>,
    /// Whether a condition compares so many rounds with a list that generated sizes must stay low.
    pub(super) is_quadratic: bool,
}

/// Why a format cannot be used, with the cure.
#[derive(Debug)]
pub struct Error {
    pub at: usize,
    pub message: String,
}

#[derive(Clone, Debug, Default)]
pub struct Field {
    /// Empty for fixed text.
    pub name: String,
    pub at: usize,
    pub kind: Kind,
    /// The range of the field's value, which is a number, a word's length or the index of a choice.
    pub range: Range,
    /// Present for an array.
    pub count: Option<Range>,
    /// These hold within an array, and for a single value over the rounds of its `repeat`.
    pub is_sorted: bool,
    pub is_distinct: bool,
    /// Whether a sorted field falls.
    pub is_descending: bool,
    pub is_prime: bool,
    /// The number of digits of an integer that is padded with zeros, or else 0.
    pub width: usize,
    /// Whether it is one of the parts of a token, and whether it follows another part.
    pub is_part: bool,
    pub is_joined: bool,
    /// Whether its text may hold spaces, and so runs to the end of the line.
    pub has_spaces: bool,
    /// Whether an expression asks about its [`List`].
    pub is_listed: bool,
    /// Whether a later field is one of its words.
    pub is_named: bool,
    /// The index of the first field that cannot use this one.
    pub visible_until: usize,
    /// The same for a single number's values over the rounds, which outlast their `repeat`.
    pub column_until: usize,
    /// How many `repeat`s are around it, and the most rounds of the innermost.
    pub depth: usize,
    pub most_rounds: i128,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Integer,
    /// The field's value is the number times ten to the `places`. Those are fewer than the `most`
    /// digits only where the value would not fit 64 bits.
    Decimal {
        fewest: u32,
        most: u32,
        places: u32,
    },
    /// An array whose i-th element is from 1 to i.
    Parents,
    /// An end of an edge.
    Vertex,
    /// The number of the current round, which is in no line.
    Round,
    Word(Letters),
    Choice(Vec<String>),
    /// One of the words that the field with this index has had. The value is its place among them.
    Name(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Letters {
    /// The letters that may come any number of times, in the order declared.
    pub free: Vec<u8>,
    /// The letters that come exactly once: in the grid, or else in the word.
    pub once: Vec<u8>,
    pub is_grid: bool,
    pub is_balanced: bool,
    pub passage: Option<Passage>,
    pub allowed: Box<[bool; 256]>,
    pub text: String,
}

/// A way through a grid, which joins the letters that come once, or else its first and last cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// The letters that it may cross, besides those that come once.
    pub open: Vec<u8>,
    /// Whether it joins every cell that it may cross.
    pub joins_all: bool,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Range {
    pub lo: Bound,
    pub hi: Bound,
}

#[derive(Clone, Debug, Default)]
pub struct Bound {
    pub expr: Expr,
    pub text: String,
}

#[derive(Clone, Debug)]
pub enum Item {
    /// Of several rows, each but the last starts with its own fixed text.
    Line(Vec<Row>),
    Repeat(Box<Repeat>),
}

#[derive(Clone, Debug)]
pub struct Row {
    pub fields: ops::Range<usize>,
    pub conditions: Vec<Condition>,
    pub ends_line: bool,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub at: usize,
    pub text: String,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    Holds(Claim),
    /// No two rounds of the `repeat` agree in all of these fields. With the ends of a range, two that
    /// agree must only have no value of it in common.
    Distinct(Vec<usize>, Option<Box<[Expr; 2]>>),
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub expr: Expr,
    /// The field through whose list `i` runs, where the claim is about each element.
    pub each: Option<usize>,
    /// The last field that it names, whose value settles it.
    pub last: Option<usize>,
    pub has_lists: bool,
    /// Whether it names an element, which may not be there.
    pub may_miss: bool,
}

#[derive(Clone, Debug)]
pub struct Repeat {
    pub at: usize,
    /// The field that `as` names. It comes just before those of the body.
    pub round: Option<usize>,
    pub times: Times,
    pub body: Vec<Item>,
    /// Every field in the body, at any depth.
    pub fields: ops::Range<usize>,
    /// Present where each round is an edge, whose ends are the first two fields.
    pub graph: Option<Graph>,
    /// Whether a line ends after the rounds, which are then all on it.
    pub ends_line: bool,
    /// What must hold after the last round.
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
pub enum Times {
    Count(Bound),
    UntilEof,
    UntilLine(String),
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub vertices: Expr,
    /// The number of the first vertex.
    pub first: i64,
    pub rules: Rules,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub no_loops: bool,
    pub no_repeats: bool,
    pub connected: bool,
    pub directed: bool,
    /// No cycle along the edges' direction.
    pub acyclic: bool,
    /// No cycle in any direction.
    pub forest: bool,
    /// Every edge leads away from the first vertex.
    pub rooted: bool,
    /// Every edge has its lower end first.
    pub ascending: bool,
    /// A path leads from the first vertex to the last.
    pub path: bool,
    /// A path leads from the first vertex to every other.
    pub reachable: bool,
    /// A path leads from every vertex to the first.
    pub strong: bool,
}

#[derive(Clone, Debug)]
pub struct Sum {
    pub at: usize,
    /// Such as `sum n`.
    pub name: String,
    pub term: Expr,
    /// The term counts once for each value of this field.
    pub field: usize,
    pub limit: i64,
    /// The least that the sum may be, if that is stated.
    pub least: Option<i64>,
    /// The digits after the point of the term and its bounds.
    pub places: u32,
}

impl Error {
    pub(super) fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }

    /// The line and the column in `text`, both from 1.
    pub fn place(&self, text: &str) -> (usize, usize) {
        let before = &text[..self.at];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        (before.matches('\n').count() + 1, before[start..].chars().count() + 1)
    }
}

impl Bound {
    pub fn constant(value: i128) -> Self {
        Self { expr: Expr::Number(value), text: value.to_string() }
    }
}

impl Range {
    pub fn is_exact(&self) -> bool {
        self.lo.expr == self.hi.expr
    }

    pub fn ends(&self, values: &Values) -> (i64, i64) {
        (self.lo.expr.narrow_value(values), self.hi.expr.narrow_value(values))
    }

    pub fn fields(&self) -> Vec<usize> {
        [self.lo.expr.fields(), self.hi.expr.fields()].concat()
    }
}

impl Row {
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.conditions.iter().filter_map(|condition| match &condition.test {
            Test::Holds(claim) => Some(claim),
            Test::Distinct(..) => None,
        })
    }

    /// The fields and the ends of its first `distinct` that has a range.
    pub fn distinct_range(&self) -> Option<(&[usize], &[Expr; 2])> {
        self.conditions.iter().find_map(|condition| match &condition.test {
            Test::Distinct(fields, Some(ends)) => Some((&fields[..], &**ends)),
            _ => None,
        })
    }
}

impl Claim {
    /// The values of `i` at which it must hold. A claim with no `i` has the one position 0.
    pub fn positions(&self, values: &Values) -> ops::RangeInclusive<usize> {
        self.each.map_or(0..=0, |field| 1..=values.lists[field].items().len())
    }

    /// The first position at which it does not hold.
    pub fn breach(&self, values: &Values) -> Option<usize> {
        self.positions(values).find(|&position| self.expr.gap(values, position) > 0)
    }
}

impl Field {
    /// Whether it is one number or choice, and not an array or a word.
    pub fn is_single(&self) -> bool {
        self.count.is_none() && self.letters().is_none()
    }

    pub fn choices(&self) -> &[String] {
        if let Kind::Choice(words) = &self.kind { words } else { &[] }
    }

    /// The texts by which a reader knows that this field comes next.
    pub fn lead(&self) -> &[String] {
        if self.count.is_none() && !self.is_part { self.choices() } else { &[] }
    }

    pub fn places(&self) -> u32 {
        if let Kind::Decimal { places, .. } = self.kind { places } else { 0 }
    }

    /// Whether its text may have digits that its value lacks.
    pub fn is_rounded(&self) -> bool {
        matches!(self.kind, Kind::Decimal { most, places, .. } if places < most)
    }

    pub fn letters(&self) -> Option<&Letters> {
        if let Kind::Word(letters) = &self.kind { Some(letters) } else { None }
    }

    pub fn may_follow(&self, before: i64, value: i64) -> bool {
        !self.is_sorted || if self.is_descending { value <= before } else { value >= before }
    }

    /// The name of its value in a message.
    pub fn subject(&self) -> String {
        match self.kind {
            Kind::Word(_) => format!("len({})", self.name),
            _ => self.name.clone(),
        }
    }

    /// Appends a value of any field but a word.
    pub fn write(&self, value: i64, values: &Values, out: &mut Vec<u8>) {
        match &self.kind {
            Kind::Name(source) => out.extend_from_slice(values.names[*source].at(value)),
            Kind::Choice(words) => out.extend_from_slice(words[value as usize].as_bytes()),
            Kind::Decimal { fewest, places, .. } => {
                out.extend_from_slice(decimal(value.into(), *places).as_bytes());
                out.extend((*places..*fewest).map(|_| b'0'));
            }
            _ => write_integer(value, self.width, out),
        }
    }
}

/// Several times as fast as `write!`, which would be most of a generator's time.
fn write_integer(value: i64, width: usize, out: &mut Vec<u8>) {
    let (mut digits, mut start, mut rest) = ([b'-'; 20], 20, value.unsigned_abs());
    while 20 - start < width.max(1) || rest > 0 {
        start -= 1;
        (digits[start], rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    out.extend_from_slice(&digits[start - usize::from(value < 0)..]);
}

/// `value` with a point before its last `places` digits.
pub fn decimal(value: i128, places: u32) -> String {
    if places == 0 {
        return value.to_string();
    }
    let (sign, size, unit) = (if value < 0 { "-" } else { "" }, value.abs(), 10_i128.pow(places));
    format!("{sign}{}.{:02$}", size / unit, size % unit, places as usize)
}

impl Repeat {
    /// Whether a round that holds no line can be followed by one that does.
    pub fn may_resume(&self) -> bool {
        self.round.is_some() && self.count().is_some()
    }

    pub fn count(&self) -> Option<&Expr> {
        if let Times::Count(count) = &self.times { Some(&count.expr) } else { None }
    }
}

impl Rules {
    /// The fewest and the most edges on so many vertices.
    pub fn edges(&self, vertices: i128) -> (i128, i128) {
        let (tree, pairs) = ((vertices - 1).max(0), Op::Mul.apply(vertices, vertices - 1));
        let most = match self {
            _ if vertices < 1 + i128::from(self.no_loops) => 0,
            Self { forest: true, .. } => tree,
            Self { no_repeats: false, .. } => i128::MAX,
            _ if self.has_both_ways() => pairs,
            _ => pairs / 2,
        };
        let fewest = match self {
            Self { strong: true, .. } => tree + tree.min(1),
            Self { connected: true, .. } => tree,
            _ => tree.min(self.path.into()),
        };
        (fewest, most)
    }

    /// Whether an edge and its reverse are two edges that may both be there.
    pub fn has_both_ways(&self) -> bool {
        self.directed && !self.acyclic && !self.ascending && !self.forest
    }
}

impl Format {
    pub(super) fn no_values(&self) -> Values {
        Values::new(self.fields.len(), 0)
    }

    /// Notes a value of a field. A word's value is its length, and `text` holds its letters.
    #[inline]
    pub(super) fn record(&self, values: &mut Values, index: usize, value: i64, text: &[u8]) {
        let field = &self.fields[index];
        values[index] = value;
        if field.is_named {
            values.names[index].push(text);
        }
        match field.letters() {
            _ if !field.is_listed => {}
            Some(_) if field.count.is_none() => {
                values.lists[index] = List::of(text.iter().map(|&letter| letter.into()));
            }
            _ => values.lists[index].push(value),
        }
    }

    /// The letters of the word that is all of each round, where the rounds are the rows of a grid.
    pub(super) fn grid(&self, repeat: &Repeat) -> Option<&Letters> {
        let letters = self.fields[repeat.fields.start].letters()?;
        (letters.is_grid && matches!(repeat.body[..], [Item::Line(_)])).then_some(letters)
    }

    /// Every line and `repeat`, at any depth, in the order of the text.
    pub(super) fn items(&self) -> Vec<&Item> {
        let (mut all, mut waiting) = (Vec::new(), self.body.iter().rev().collect::<Vec<_>>());
        while let Some(item) = waiting.pop() {
            all.push(item);
            if let Item::Repeat(repeat) = item {
                waiting.extend(repeat.body.iter().rev());
            }
        }
        all
    }
}
