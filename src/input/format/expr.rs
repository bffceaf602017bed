//! The expressions of a format, and their arithmetic on single values and on spans of them. A
//! condition is an expression whose value is 1 where it holds, and else 0.

use super::lists::Values;

/// The most that a length, or a count of rounds or vertices, may be declared to reach.
pub const MOST_COUNT: i128 = 100_000_000;
/// Results stop here, far above any value, so that no step can overflow.
pub const HUGE: i128 = 10_i128.pow(37);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Expr {
    Number(i128),
    /// The latest value of the field with this index.
    Field(usize),
    Binary(Op, Box<[Expr; 2]>),
    Compare(Relation, Box<[Expr; 2]>),
    /// The `i` that runs through a list, from 1.
    #[default]
    Position,
    Listed(Box<Listed>),
}

/// A question about the list of a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub field: usize,
    pub query: Query,
    /// The answer lies within the spans of these two, or between them.
    pub within: [Expr; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    /// The element at this position, from 1.
    At(Expr),
    Length,
    Sum,
    Min,
    Max,
    /// At how many positions this condition holds.
    Count(Expr),
    /// How often this value comes.
    Times(Expr),
    /// How many different values there are.
    Different,
    /// How many words the field has had.
    Names,
}

/// Where an expression is worked out.
struct Place {
    position: usize,
    /// Whether it has named an element that is not there.
    has_missed: bool,
}

impl Place {
    fn new(position: usize) -> Self {
        Self { position, has_missed: false }
    }
}

impl Listed {
    fn value(&self, values: &Values, place: &mut Place) -> i128 {
        let list = &values.lists[self.field];
        let (items, totals) = (list.items(), list.totals());
        match &self.query {
            Query::At(position) => {
                let at = usize::try_from(position.value_in(values, place) - 1).ok();
                let item = at.and_then(|at| items.get(at));
                place.has_missed |= item.is_none();
                item.map_or(0, |&item| item.into())
            }
            Query::Times(value) => {
                let value = i64::try_from(value.value_in(values, place)).ok();
                value.and_then(|it| list.times().get(&it).copied()).unwrap_or(0) as i128
            }
            Query::Different => list.times().len() as i128,
            Query::Names => values.names[self.field].count() as i128,
            Query::Length => items.len() as i128,
            Query::Sum => totals.sum,
            Query::Min => totals.min.into(),
            Query::Max => totals.max.into(),
            Query::Count(test) => {
                let counts = |position: &usize| {
                    let mut place = Place::new(*position);
                    test.value_in(values, &mut place) != 0 && !place.has_missed
                };
                (1..=items.len()).filter(counts).count() as i128
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Min,
    Max,
    Distance,
    Gcd,
    And,
    Or,
}

/// Every value from `lo` to `hi`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub lo: i128,
    pub hi: i128,
}

impl Expr {
    /// Works constants out at once.
    pub fn binary(op: Op, left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Number(a), Self::Number(b)) => Self::Number(op.apply(a, b)),
            (left, right) => Self::Binary(op, Box::new([left, right])),
        }
    }

    pub fn plus(self, more: i128) -> Self {
        Self::binary(Op::Add, self, Self::Number(more))
    }

    pub fn constant(&self) -> Option<i128> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Compare(..) | Self::Binary(Op::And | Op::Or, _))
    }

    /// An element that is not there counts as 0.
    pub fn value(&self, values: &Values) -> i128 {
        self.value_at(values, 0)
    }

    pub fn value_at(&self, values: &Values, position: usize) -> i128 {
        self.value_in(values, &mut Place::new(position))
    }

    fn value_in(&self, values: &Values, place: &mut Place) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Field(field) => values[*field].into(),
            Self::Binary(op, sides) => {
                op.apply(sides[0].value_in(values, place), sides[1].value_in(values, place))
            }
            Self::Compare(..) => (self.gap_in(values, place) == 0).into(),
            Self::Position => place.position as i128,
            Self::Listed(listed) => listed.value(values, place),
        }
    }

    /// The nearest value that a field can hold.
    pub fn narrow_value(&self, values: &Values) -> i64 {
        saturate(self.value(values))
    }

    /// How far a condition is from holding. It holds where it names an element that is not there.
    pub fn gap(&self, values: &Values, position: usize) -> i128 {
        let mut place = Place::new(position);
        let gap = self.gap_in(values, &mut place);
        if place.has_missed { 0 } else { gap }
    }

    fn gap_in(&self, values: &Values, place: &mut Place) -> i128 {
        match self {
            Self::Compare(relation, sides) => {
                relation.gap(sides[0].value_in(values, place), sides[1].value_in(values, place))
            }
            Self::Binary(op @ (Op::And | Op::Or), sides) => {
                let join = if *op == Op::And { Op::Add } else { Op::Min };
                join.apply(sides[0].gap_in(values, place), sides[1].gap_in(values, place))
            }
            _ => (self.value_in(values, place) == 0).into(),
        }
    }

    /// Holds every value that the expression can have, and perhaps more.
    pub fn span(&self, spans: &[Span]) -> Span {
        match self {
            Self::Number(number) => Span::point(*number),
            Self::Field(field) => spans[*field],
            Self::Binary(op, sides) => op.span(sides[0].span(spans), sides[1].span(spans)),
            Self::Compare(relation, sides) => {
                let (a, b) = (sides[0].span(spans), sides[1].span(spans));
                let may_hold = relation.may_hold(a, b);
                Span { lo: (may_hold && a.is_point() && b.is_point()).into(), hi: may_hold.into() }
            }
            Self::Position => Span { lo: 1, hi: MOST_COUNT },
            Self::Listed(listed) => {
                let (a, b) = (listed.within[0].span(spans), listed.within[1].span(spans));
                Span { lo: a.lo.min(b.lo), hi: a.hi.max(b.hi) }
            }
        }
    }

    /// The expression and all that it holds. The condition of a count has an `i` of its own, and is
    /// left out unless `enters_counts`.
    pub fn terms(&self, enters_counts: bool) -> Vec<&Self> {
        let (mut terms, mut next) = (vec![self], 0);
        while let Some(&term) = terms.get(next) {
            match term {
                Self::Binary(_, sides) | Self::Compare(_, sides) => terms.extend(sides.iter()),
                Self::Listed(listed) => match &listed.query {
                    Query::At(inner) | Query::Times(inner) => terms.push(inner),
                    Query::Count(inner) if enters_counts => terms.push(inner),
                    _ => {}
                },
                _ => {}
            }
            next += 1;
        }
        terms
    }

    pub fn lists(&self, enters_counts: bool) -> impl Iterator<Item = &Listed> {
        let terms = self.terms(enters_counts).into_iter();
        terms
            .filter_map(|term| if let Self::Listed(listed) = term { Some(&**listed) } else { None })
    }

    pub fn fields(&self) -> Vec<usize> {
        let field = |term: &Self| match term {
            Self::Field(field) => Some(*field),
            Self::Listed(listed) => Some(listed.field),
            _ => None,
        };
        self.terms(true).into_iter().filter_map(field).collect()
    }

    pub fn uses(&self, field: usize) -> bool {
        self.fields().contains(&field)
    }
}

pub fn saturate(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

impl Op {
    /// A division by zero sets no limit, so that `min(1000, 1e6 / n)` holds for every `n`.
    pub fn apply(self, a: i128, b: i128) -> i128 {
        let result = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            // A product that cannot overflow is several times as quick.
            Self::Mul if a.abs().max(b.abs()) <= i64::MAX.into() => a * b,
            Self::Mul => a.saturating_mul(b),
            Self::Pow if b == 2 => Self::Mul.apply(a, a),
            Self::Div => a.checked_div(b).unwrap_or(HUGE),
            Self::Rem => a.checked_rem(b).unwrap_or(a),
            Self::Pow if b < 0 => 0,
            Self::Pow => a.saturating_pow(b.min(128 + b % 2) as u32),
            Self::Min | Self::And => a.min(b),
            Self::Max | Self::Or => a.max(b),
            Self::Distance => (a - b).abs(),
            Self::Gcd if b == 0 => a.abs(),
            Self::Gcd => self.apply(b, a % b),
        };
        result.clamp(-HUGE, HUGE)
    }

    fn span(self, a: Span, b: Span) -> Span {
        let between = |lo, hi| Span { lo, hi };
        if a.is_point() && b.is_point() {
            return Span::point(self.apply(a.lo, b.lo));
        }
        let has_ends_at_corners = match self {
            Self::Add | Self::Min | Self::Max | Self::And | Self::Or => {
                return between(self.apply(a.lo, b.lo), self.apply(a.hi, b.hi));
            }
            Self::Sub => return between(self.apply(a.lo, b.hi), self.apply(a.hi, b.lo)),
            Self::Distance => {
                let Span { lo, hi } = Self::Sub.span(a, b);
                return between(lo.max(-hi).max(0), hi.max(-lo));
            }
            Self::Gcd => return between(0, a.hi.max(-a.lo).max(b.hi).max(-b.lo)),
            Self::Rem if b.is_point() && a.lo >= 0 && b.lo > 0 && a.lo / b.lo == a.hi / b.lo => {
                return between(a.lo % b.lo, a.hi % b.lo);
            }
            Self::Rem if a.lo >= 0 && b.lo > 0 => return between(0, a.hi.min(b.hi - 1)),
            Self::Rem => return between(a.lo.min(0), a.hi.max(0)),
            Self::Mul => true,
            Self::Div => b.lo > 0 || b.hi < 0 || (b.lo == 0 && a.lo >= 0),
            Self::Pow => a.lo >= 0 && b.lo >= 0,
        };
        if !has_ends_at_corners {
            return between(-HUGE, HUGE);
        }
        let [p, q, r, s] =
            [(a.lo, b.lo), (a.lo, b.hi), (a.hi, b.lo), (a.hi, b.hi)].map(|(a, b)| self.apply(a, b));
        between(p.min(q).min(r).min(s), p.max(q).max(r).max(s))
    }
}

impl Span {
    pub fn point(value: i128) -> Self {
        Self { lo: value, hi: value }
    }

    pub fn is_point(self) -> bool {
        self.lo == self.hi
    }

    /// How many values it holds.
    pub fn size(self) -> i128 {
        (self.hi - self.lo + 1).max(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Relation {
    pub const SIGNS: [(&str, Self); 6] = [
        ("<", Self::Less),
        ("<=", Self::AtMost),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        (">=", Self::AtLeast),
        (">", Self::Greater),
    ];

    /// By how much one side must change for the relation to hold.
    fn gap(self, a: i128, b: i128) -> i128 {
        let gap = match self {
            Self::Less => a - b + 1,
            Self::AtMost => a - b,
            Self::Equal => (a - b).abs(),
            Self::Unequal => (a == b).into(),
            Self::AtLeast => b - a,
            Self::Greater => b - a + 1,
        };
        gap.clamp(0, HUGE)
    }

    /// Exact where both are single values.
    fn may_hold(self, a: Span, b: Span) -> bool {
        match self {
            Self::Less => a.lo < b.hi,
            Self::AtMost => a.lo <= b.hi,
            Self::Equal => a.lo <= b.hi && b.lo <= a.hi,
            Self::Unequal => !(a.is_point() && a == b),
            Self::AtLeast => a.hi >= b.lo,
            Self::Greater => a.hi > b.lo,
        }
    }
}
