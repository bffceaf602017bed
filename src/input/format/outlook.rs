//! Looks ahead: what the rest of a format uses each field for, whether it can still be met, and
//! what that costs at the least.
//!
//! It reckons with a span for each field. So what it calls impossible is so, while what it calls
//! possible may yet fail.

use super::expr::{MOST_COUNT, Op, Span, saturate};
use super::model::{Condition, Field, Format, Item, Kind, MOST_SUMS, Repeat, Row, Test};
use super::properties::prime_from;

/// The most values, letters and lines in a generated input.
pub const MOST_VALUES: i64 = 10_000_000;
/// How many spans a search may try before it gives up.
const MOST_STEPS: u32 = 600;

/// The size of a piece of input, and then what it adds to each `sum`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost(pub [i64; MOST_SUMS + 1]);

impl Cost {
    pub fn size(size: i64) -> Self {
        let mut cost = Self::default();
        cost.0[0] = size;
        cost
    }

    /// What a whole input may cost.
    pub fn limit(format: &Format, size: i64) -> Self {
        let mut cost = Self::size(size);
        format.sums.iter().enumerate().for_each(|(index, sum)| cost.0[index + 1] = sum.limit);
        cost
    }

    pub fn with(mut self, other: Self, join: impl Fn(i64, i64) -> i64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = join(*own, other));
        self
    }

    pub fn plus(self, other: Self) -> Self {
        self.with(other, i64::saturating_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.with(other, i64::saturating_sub)
    }

    pub fn times(self, count: i64) -> Self {
        Self(self.0.map(|part| part.saturating_mul(count)))
    }

    /// The first part that is over the limit.
    pub fn excess(self, limit: Self) -> Option<usize> {
        self.0.iter().zip(limit.0).position(|(own, most)| *own > most)
    }

    /// How often it fits into `room`.
    pub fn fits_times(self, room: Self) -> i64 {
        let parts = self.0.iter().zip(room.0).filter(|(own, _)| **own > 0);
        parts.map(|(own, room)| room / own).min().unwrap_or(i64::MAX)
    }
}

#[derive(Clone, Copy)]
pub enum Obstacle<'a> {
    EmptyRange(&'a Field),
    NegativeCount(usize),
    TooFewValues(usize),
    TooFewLetters(&'a Field),
    Condition(&'a Condition),
    TooManyEdges(&'a Repeat, i128),
    TooFewEdges(&'a Repeat, i128),
    /// The part of a [`Cost`] with this index is over its limit.
    Excess(usize),
}

pub type Least<'a> = Result<Cost, Obstacle<'a>>;

pub struct Outlook<'a> {
    format: &'a Format,
    pub spans: Vec<Span>,
    /// A field that is held to this span.
    pub pinned: Option<(usize, Span)>,
    /// Whether a part that an input can do without must be possible too.
    pub is_strict: bool,
    /// A generator sets this to the length, for each field, that leaves a distinct word enough choice.
    pub roomy_lengths: Option<Vec<i128>>,
}

impl<'a> Outlook<'a> {
    pub fn new(format: &'a Format) -> Self {
        let spans = vec![Span::point(0); format.fields.len()];
        Self { format, spans, pinned: None, is_strict: false, roomy_lengths: None }
    }

    pub fn whole(&mut self) -> Least<'a> {
        let least = self.block(&self.format.body)?;
        let excess = least.excess(Cost::limit(self.format, MOST_VALUES));
        excess.map_or(Ok(least), |part| Err(Obstacle::Excess(part)))
    }

    pub fn block(&mut self, items: &'a [Item]) -> Least<'a> {
        let mut cost = Cost::default();
        for item in items {
            cost = cost.plus(match item {
                Item::Line(rows) => self.line(rows)?,
                Item::Repeat(repeat) => self.repeat(repeat)?,
            });
        }
        Ok(cost)
    }

    fn line(&mut self, rows: &'a [Row]) -> Least<'a> {
        let mut best = self.row(&rows[0], rows[0].fields.start);
        for row in &rows[1..] {
            best = match (best, self.row(row, row.fields.start)) {
                (Ok(one), Ok(other)) => Ok(one.with(other, i64::min)),
                (Err(obstacle), _) | (_, Err(obstacle)) if self.is_strict => Err(obstacle),
                (one, other) => one.or(other),
            };
        }
        best
    }

    /// The fields of a row from `first` on, and its line end.
    pub fn row(&mut self, row: &'a Row, first: usize) -> Least<'a> {
        let mut cost = Cost::size(1);
        for index in first..row.fields.end {
            cost = cost.plus(self.field(index)?);
        }
        for condition in &row.conditions {
            if let Test::Holds(claim) = &condition.test
                && !claim.may_miss
                && claim.expr.span(&self.spans).hi == 0
            {
                return Err(Obstacle::Condition(condition));
            }
        }
        Ok(cost)
    }

    fn field(&mut self, index: usize) -> Least<'a> {
        let field = &self.format.fields[index];
        let (lo, hi) =
            (field.range.lo.expr.span(&self.spans), field.range.hi.expr.span(&self.spans));
        let mut span = Span { lo: lo.lo, hi: hi.hi };
        if let Some((_, pin)) = self.pinned.filter(|(pinned, _)| *pinned == index) {
            span = Span { lo: span.lo.max(pin.lo), hi: span.hi.min(pin.hi) };
        }
        if field.is_prime {
            let lowest = prime_from(saturate(span.lo), saturate(span.hi), 1);
            span.lo = lowest.map_or(span.hi + 1, i128::from);
        }
        if let Some(letters) = field.letters() {
            span.lo = span.lo.max(if letters.is_grid { 0 } else { letters.once.len() as i128 });
        }
        if let Some(lengths) = self.roomy_lengths.as_ref().filter(|_| field.letters().is_some()) {
            span.lo = span.lo.max(lengths[index].min(span.hi));
        }
        self.spans[index] = Span { hi: span.hi.max(span.lo), ..span };
        let count = field.count.as_ref().map_or(Span::point(1), |count| Span {
            lo: count.lo.expr.span(&self.spans).lo.max(0),
            hi: count.hi.expr.span(&self.spans).hi,
        });
        if count.size() == 0 {
            return Err(Obstacle::NegativeCount(field.at));
        }
        if span.size() == 0 && (count.lo > 0 || (self.is_strict && count.hi > 0)) {
            return Err(Obstacle::EmptyRange(field));
        }
        if field.is_distinct && span.size() < count.lo {
            return Err(Obstacle::TooFewValues(field.at));
        }
        Ok(self.value(index).times(saturate(count.lo)))
    }

    /// One value of a field, within its span.
    pub fn value(&self, index: usize) -> Cost {
        let is_word = self.format.fields[index].letters().is_some();
        let mut cost = Cost::size(if is_word { saturate(self.spans[index].lo).max(1) } else { 1 });
        for (part, sum) in self.format.sums.iter().enumerate() {
            if sum.field == index {
                cost.0[part + 1] = saturate(sum.term.span(&self.spans).lo).max(0);
            }
        }
        cost
    }

    /// One of so many rounds. It is never free, so that a count of rounds is bounded too.
    pub fn round(&mut self, repeat: &'a Repeat, count: i128) -> Least<'a> {
        if let Some(round) = repeat.round {
            let most = repeat.count().map_or(MOST_COUNT, |count| count.span(&self.spans).hi);
            self.spans[round] = Span { lo: 1, hi: most.max(1) };
        }
        for index in repeat.fields.clone() {
            let field = &self.format.fields[index];
            if let (Some(lengths), Some(letters), true) =
                (&mut self.roomy_lengths, field.letters(), field.is_distinct)
            {
                let choices =
                    Some(letters.free.len() as i128).filter(|choices| *choices > 1 && count > 1);
                lengths[index] =
                    choices.map_or(0, |choices| 1 + i128::from((2 * count).ilog(choices)));
            }
        }
        Ok(self.block(&repeat.body)?.with(Cost::size(1), i64::max))
    }

    fn repeat(&mut self, repeat: &'a Repeat) -> Least<'a> {
        let unknown = Span { lo: 0, hi: MOST_VALUES.into() };
        let mut count = repeat.count().map_or(unknown, |count| count.span(&self.spans));
        count.lo = count.lo.max(0);
        if count.size() == 0 {
            return Err(Obstacle::NegativeCount(repeat.at));
        }
        let mut cost = Cost::default();
        if let Some(graph) = &repeat.graph {
            let vertices = graph.vertices.span(&self.spans);
            let (fewest, most) =
                (graph.rules.edges(vertices.lo).0, graph.rules.edges(vertices.hi).1);
            match count {
                _ if vertices.hi < 0 => return Err(Obstacle::NegativeCount(repeat.at)),
                Span { lo, .. } if lo > most => return Err(Obstacle::TooManyEdges(repeat, most)),
                Span { hi, .. } if hi < fewest => {
                    return Err(Obstacle::TooFewEdges(repeat, fewest));
                }
                _ => count.lo = count.lo.max(fewest),
            }
            cost = Cost::size(saturate(vertices.lo).max(0));
        }
        let round = match self.round(repeat, count.lo) {
            Ok(round) => round,
            Err(_) if count.lo == 0 && !(self.is_strict && count.hi > 0) => return Ok(cost),
            Err(obstacle) => return Err(obstacle),
        };
        // A field that is pinned in one round is free in the others.
        if self.pinned.is_none_or(|(index, _)| !repeat.fields.contains(&index)) {
            self.check_rounds(repeat, count)?;
        }
        Ok(cost.plus(round.times(saturate(count.lo))))
    }

    /// Whether there are enough rounds for a grid's letters, and not too many to be distinct.
    fn check_rounds(&self, repeat: &'a Repeat, count: Span) -> Result<(), Obstacle<'a>> {
        let (first, length) =
            (&self.format.fields[repeat.fields.start], self.spans[repeat.fields.start]);
        if let Some(letters) = self.format.grid(repeat)
            && Op::Mul.apply(count.hi, length.hi) < letters.once.len() as i128
        {
            return Err(Obstacle::TooFewLetters(first));
        }
        for item in &repeat.body {
            let Item::Line(rows) = item else { continue };
            for condition in rows.iter().filter(|_| rows.len() == 1).flat_map(|row| &row.conditions)
            {
                let Test::Distinct(fields, range) = &condition.test else { continue };
                // Ranges that are apart start at different values.
                let starts = range.as_ref().map_or(1, |ends| ends[0].span(&self.spans).size());
                if fields.iter().fold(starts, |ways, &it| Op::Mul.apply(ways, self.variety(it)))
                    < count.lo
                {
                    return Err(Obstacle::TooFewValues(condition.at));
                }
            }
        }
        Ok(())
    }

    /// At least as many as the different texts that a field can have.
    fn variety(&self, index: usize) -> i128 {
        let (field, span) = (&self.format.fields[index], self.spans[index]);
        match &field.kind {
            _ if field.count.is_some() => i128::MAX,
            Kind::Word(letters) => {
                let letters = (letters.free.len() + letters.once.len()) as i128;
                let lengths = (span.lo..=span.hi).rev().take(64);
                let words: i128 = lengths.map(|it| Op::Pow.apply(letters, it).min(1 << 64)).sum();
                words.max(span.size())
            }
            _ => span.size(),
        }
    }
}

pub enum Found {
    Value(i128),
    Nothing,
    Unknown,
}

/// The lowest or the highest value in `span` that `is_possible` allows, by halving.
pub fn search(span: Span, highest: bool, is_possible: &mut dyn FnMut(Span) -> bool) -> Found {
    let end = Span::point(if highest { span.hi } else { span.lo });
    let mut waiting = if span.size() > 0 { vec![span, end] } else { Vec::new() };
    for _ in 0..MOST_STEPS {
        let Some(span) = waiting.pop() else { return Found::Nothing };
        if !is_possible(span) {
            continue;
        }
        if span.is_point() {
            return Found::Value(span.lo);
        }
        let middle = span.lo + (span.hi - span.lo) / 2;
        let (low, high) = (Span { hi: middle, ..span }, Span { lo: middle + 1, ..span });
        waiting.extend(if highest { [low, high] } else { [high, low] });
    }
    Found::Unknown
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Whether a choice of its value can make the rest impossible.
    pub steers: bool,
    pub counts: Option<Counted>,
}

/// What a size counts. Where it counts several things, the last of these is kept.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Counted {
    Items,
    /// Rounds that have sizes of their own.
    Tests,
    /// The index is that of the field that counts the graph's vertices, if one does.
    Edges(Option<usize>),
    /// The index is that of the field that counts the graph's edges, if one does.
    Vertices(Option<usize>),
}

impl Usage {
    pub fn of(format: &Format) -> Vec<Self> {
        let mut usage = vec![Self::default(); format.fields.len()];
        let mut steering: Vec<usize> =
            format.sums.iter().flat_map(|sum| sum.term.fields()).collect();
        for (index, field) in format.fields.iter().enumerate() {
            steering.extend(field.range.fields());
            mark(&mut usage, field.count.iter().flat_map(|it| it.fields()), Counted::Items);
            if field.letters().is_some() {
                mark(&mut usage, field.range.fields(), Counted::Items);
                steering.extend((!field.range.is_exact()).then_some(index));
            }
        }
        // Inner rounds come first, since their sizes make tests of the outer ones.
        for item in format.items().into_iter().rev() {
            match item {
                Item::Line(rows) => {
                    steering
                        .extend(rows.iter().flat_map(Row::claims).flat_map(|it| it.expr.fields()));
                }
                Item::Repeat(repeat) => {
                    let counting = repeat.count().map(|count| count.fields()).unwrap_or_default();
                    let mut counted =
                        if has_sizes(&usage, repeat) { Counted::Tests } else { Counted::Items };
                    if let Some(graph) = &repeat.graph {
                        let vertices = graph.vertices.fields();
                        let edges = counting.iter().copied().find(|it| !vertices.contains(it));
                        counted = Counted::Edges(vertices.first().copied());
                        mark(&mut usage, vertices, Counted::Vertices(edges));
                    }
                    mark(&mut usage, counting, counted);
                }
            }
        }
        steering.into_iter().for_each(|index| usage[index].steers = true);
        usage
    }
}

pub fn has_sizes(usage: &[Usage], repeat: &Repeat) -> bool {
    usage[repeat.fields.clone()].iter().any(|field| field.counts.is_some())
}

fn mark(usage: &mut [Usage], fields: impl IntoIterator<Item = usize>, counted: Counted) {
    for index in fields {
        let own = &mut usage[index];
        own.steers = true;
        if own.counts < Some(counted) {
            own.counts = Some(counted);
        }
    }
}
