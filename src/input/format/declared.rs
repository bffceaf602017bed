//! A problem's format and those of its groups, each checked to allow some input, and the bounds
//! that a set of inputs leaves untried.

use std::sync::Arc;

use super::expr::{Expr, MOST_COUNT, Op, Span};
use super::model::{Bound, Error, Format, Item, Kind, Range, Row, Sum, decimal};
use super::outlook::{Cost, Found, MOST_VALUES, Obstacle, Outlook, Usage, search};
use super::parse;
use super::read::Reached;

#[derive(Clone)]
pub struct Declared {
    pub whole: Arc<Format>,
    /// The formats of the groups that have `bounds`, by the group's name.
    pub groups: Vec<(String, Arc<Format>)>,
    /// The text and the bounds as written, which decide all else.
    pub source: String,
    /// What each field can be before a group narrows it.
    spans: Vec<Span>,
}

impl Declared {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let format = parse::parse(text)?;
        let spans = check(&format, true)?;
        Ok(Self { whole: Arc::new(format), groups: Vec::new(), source: text.to_owned(), spans })
    }

    /// `bounds` are pairs of a name and a range. The error has the index of the pair at fault,
    /// unless only all of them together are.
    pub fn narrow(
        &mut self,
        group: &str,
        bounds: &[(&str, String)],
    ) -> Result<(), (Option<usize>, String)> {
        let mut format = Format::clone(&self.whole);
        for (index, (name, range)) in bounds.iter().enumerate() {
            parse::narrow(&mut format, &self.spans, name, range)
                .map_err(|why| (Some(index), why))?;
        }
        check(&format, false)
            .map_err(|error| (None, format!("no input meets these bounds: {}", error.message)))?;
        self.groups.push((group.to_owned(), Arc::new(format)));
        self.source += &format!("\n{group:?} {bounds:?}");
        Ok(())
    }

    /// Gives `None` where the group has no `bounds`.
    pub fn narrowed(&self, group: &str) -> Option<&Arc<Format>> {
        self.groups.iter().find(|(name, _)| name == group).map(|(_, format)| format)
    }

    /// Whether a group's bounds for `name` are those of a word's length.
    pub fn is_word(&self, name: &str) -> bool {
        self.whole.fields.iter().any(|field| field.name == name && field.letters().is_some())
    }

    pub fn of(&self, group: &str) -> &Arc<Format> {
        self.narrowed(group).unwrap_or(&self.whole)
    }
}

/// Each search runs through the whole format many times.
const MOST_SEARCHED: usize = 24;

/// Gives what each field can be. A group may rule out a part of a format, so it is not `strict`.
pub fn check(format: &Format, is_strict: bool) -> Result<Vec<Span>, Error> {
    let mut outlook = Outlook::new(format);
    outlook.is_strict = is_strict;
    let least = outlook.whole();
    let spans = outlook.spans.clone();
    if matches!(least, Ok(_) | Err(Obstacle::Excess(_))) {
        check_sizes(format, &spans)?;
    }
    least.map_err(|obstacle| explain(format, obstacle, &spans))?;
    for sum in &format.sums {
        if sum.least.is_some_and(|least| format.most(sum, &spans) < least.into()) {
            let cure = "lower what it asks for, or raise the bounds";
            let message = format!("even the largest input is under `{}`; {cure}", sum.name);
            return Err(Error::new(sum.at, message));
        }
    }
    outlook.is_strict = false;
    let usage = Usage::of(format);
    let steering =
        (0..spans.len()).filter(|&it| usage[it].steers && format.fields[it].count.is_none());
    for index in steering.take(MOST_SEARCHED) {
        let mut last = None;
        let found = search(spans[index], false, &mut |span| {
            outlook.pinned = Some((index, span));
            outlook.whole().map_err(|obstacle| last = Some(obstacle)).is_ok()
        });
        if let (Found::Nothing, Some(obstacle)) = (found, last) {
            return Err(explain(format, obstacle, &outlook.spans));
        }
    }
    Ok(spans)
}

fn check_sizes(format: &Format, spans: &[Span]) -> Result<(), Error> {
    let mut spans = spans.to_vec();
    for sum in format.sums.iter().filter(|sum| sum.term == Expr::Field(sum.field)) {
        let span = &mut spans[sum.field];
        span.hi = span.hi.min(sum.limit.into()).max(span.lo);
    }
    let check_count = |at: usize, most: i128| {
        let fault = format!("a size here can reach {most}, past the limit of {MOST_COUNT}");
        if most <= MOST_COUNT { Ok(()) } else { Err(Error::new(at, fault + "; lower its bound")) }
    };
    for (field, span) in format.fields.iter().zip(&spans) {
        if let Some(count) = &field.count {
            check_count(field.at, count.hi.expr.span(&spans).hi)?;
        }
        if field.letters().is_some() {
            check_count(field.at, span.hi)?;
        }
        if i64::try_from(span.lo).is_err() || i64::try_from(span.hi).is_err() {
            let name = &field.name;
            let cure = match field.places() {
                0 => {
                    format!("lower its bounds, or read it as a word, like {name}[1..30] of \"0-9\"")
                }
                _ => "lower its bounds or its `digits`".to_owned(),
            };
            return Err(Error::new(field.at, format!("`{name}` may not fit 64 bits; {cure}")));
        }
    }
    for item in format.items() {
        let Item::Repeat(repeat) = item else { continue };
        for count in repeat.count().into_iter().chain(repeat.graph.as_ref().map(|it| &it.vertices))
        {
            check_count(repeat.at, count.span(&spans).hi)?;
        }
    }
    Ok(())
}

fn explain(format: &Format, obstacle: Obstacle, spans: &[Span]) -> Error {
    let (at, fault, cure) = match obstacle {
        Obstacle::EmptyRange(field) => {
            let (name, lo, hi) = (field.subject(), &field.range.lo.text, &field.range.hi.text);
            let value = if field.is_prime { "prime value" } else { "value" };
            let fault = format!("no {value} of `{name}` fits {lo}..{hi}");
            (field.at, fault, "lower the first bound or raise the second")
        }
        Obstacle::NegativeCount(at) => {
            (at, "no count from 0 up fits here".into(), "raise the bounds that it follows from")
        }
        Obstacle::TooFewValues(at) => {
            let fault = "there are too few values for all to be distinct";
            (at, fault.into(), "widen the range, or lower the count")
        }
        Obstacle::TooFewLetters(it) => {
            (it.at, "the grid is too small for the letters that come once".into(), "raise its size")
        }
        Obstacle::Condition(it) => {
            (it.at, format!("`{}` can never hold", it.text), "change it, or the bounds")
        }
        Obstacle::TooManyEdges(repeat, most) => {
            let size = repeat.graph.as_ref().map_or(0, |graph| graph.vertices.span(spans).hi);
            let fault =
                format!("too many edges: such a graph on {size} vertices has at most {most}");
            (repeat.at, fault, "allow fewer edges, or more vertices")
        }
        Obstacle::TooFewEdges(repeat, fewest) => {
            let fault = format!("too few edges: such a graph needs at least {fewest}");
            (repeat.at, fault, "allow more edges, or fewer vertices")
        }
        Obstacle::Excess(0) => {
            let fault = format!("even the smallest input has more than {MOST_VALUES} values");
            (format.fields[0].at, fault + ", which is the limit", "lower the sizes")
        }
        Obstacle::Excess(part) => {
            let Sum { at, name, .. } = &format.sums[part - 1];
            let fault = format!("even the smallest input is over `{name}`");
            (*at, fault, "raise its limit, or lower the bounds")
        }
    };
    Error::new(at, format!("{fault}; {cure}"))
}

impl Format {
    /// Such as `n = 2e5`, for each bound that none of the inputs has met. One that the other
    /// bounds put out of reach is left out.
    pub fn unreached(&self, inputs: &[Reached]) -> Vec<String> {
        let mut missed = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            let mut note = |name: String, range: &Range, first: usize| {
                for (side, bound) in [(first, &range.lo), (first + 1, &range.hi)] {
                    if !range.is_exact()
                        && !inputs.iter().any(|input| input.fields[index][side])
                        && (field.count.is_some() || self.may_reach(index, bound))
                    {
                        missed.push(format!("{name} = {}", bound.text));
                    }
                }
            };
            // A condition on each element may rule a bound out, and most bounds are not prime.
            let is_ruled =
                field.count.is_some() && (field.is_prime || self.has_rule_for_each(index));
            if matches!(field.kind, Kind::Integer | Kind::Decimal { .. } | Kind::Word(_))
                && !is_ruled
            {
                note(field.subject(), &field.range, 0);
            }
            if let Some(count) = &field.count {
                note(format!("the length of {}", field.name), count, 2);
            }
        }
        let mut outlook = Outlook::new(self);
        let _ = outlook.whole();
        for (index, sum) in self.sums.iter().enumerate() {
            if !inputs.iter().any(|input| input.sums[index])
                && (sum.least.is_none() || sum.limit < i64::MAX)
                && self.most(sum, &outlook.spans) >= sum.limit.into()
            {
                missed.push(format!("{} = {}", sum.name, decimal(sum.limit.into(), sum.places)));
            }
        }
        missed
    }

    fn has_rule_for_each(&self, index: usize) -> bool {
        self.items().into_iter().any(|item| match item {
            Item::Line(rows) => rows.iter().flat_map(Row::claims).any(|it| it.each == Some(index)),
            Item::Repeat(_) => false,
        })
    }

    fn may_reach(&self, index: usize, bound: &Bound) -> bool {
        let Some(value) = bound.expr.constant() else { return true };
        let mut outlook = Outlook::new(self);
        outlook.pinned = Some((index, Span::point(value)));
        match outlook.whole() {
            // The outlook takes the value for every round, where one would do.
            Err(Obstacle::Excess(_)) => {
                outlook.value(index).excess(Cost::limit(self, i64::MAX)).is_none()
            }
            least => least.is_ok(),
        }
    }

    /// Gives what the sum could come to if it had no limit.
    fn most(&self, sum: &Sum, spans: &[Span]) -> i128 {
        let rounds = self.items().into_iter().filter_map(|item| match item {
            Item::Repeat(repeat) if repeat.fields.contains(&sum.field) => {
                Some(repeat.count().map_or(i128::MAX, |count| count.span(spans).hi))
            }
            _ => None,
        });
        let elements =
            self.fields[sum.field].count.iter().map(|count| count.hi.expr.span(spans).hi);
        rounds
            .chain(elements)
            .fold(sum.term.span(spans).hi, |most, times| Op::Mul.apply(most, times))
    }
}
