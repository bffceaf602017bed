//! Arithmetic over the fields read so far, on single values and on spans of them.

/// Results stop here, far above any value, so that no step can overflow.
pub const HUGE: i128 = 10_i128.pow(37);

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(i128),
    /// The latest value of the field with this index.
    Field(usize),
    Binary(Op, Box<[Expr; 2]>),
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

    pub fn value(&self, values: &[i64]) -> i128 {
        match self {
            Self::Number(number) => *number,
            Self::Field(field) => values[*field].into(),
            Self::Binary(op, sides) => op.apply(sides[0].value(values), sides[1].value(values)),
        }
    }

    /// The nearest value that a field can hold.
    pub fn narrow_value(&self, values: &[i64]) -> i64 {
        saturate(self.value(values))
    }

    /// Holds every value that the expression can have, and perhaps more.
    pub fn span(&self, spans: &[Span]) -> Span {
        match self {
            Self::Number(number) => Span::point(*number),
            Self::Field(field) => spans[*field],
            Self::Binary(op, sides) => op.span(sides[0].span(spans), sides[1].span(spans)),
        }
    }

    pub fn fields(&self) -> Vec<usize> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Field(field) => vec![*field],
            Self::Binary(_, sides) => [sides[0].fields(), sides[1].fields()].concat(),
        }
    }

    pub fn uses(&self, field: usize) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Field(own) => *own == field,
            Self::Binary(_, sides) => sides.iter().any(|side| side.uses(field)),
        }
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
            Self::Mul => a.saturating_mul(b),
            Self::Div => a.checked_div(b).unwrap_or(HUGE),
            Self::Rem => a.checked_rem(b).unwrap_or(a),
            Self::Pow if b < 0 => 0,
            Self::Pow => a.saturating_pow(b.min(128 + b % 2) as u32),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        };
        result.clamp(-HUGE, HUGE)
    }

    fn span(self, a: Span, b: Span) -> Span {
        let between = |lo, hi| Span { lo, hi };
        if a.is_point() && b.is_point() {
            return Span::point(self.apply(a.lo, b.lo));
        }
        let has_ends_at_corners = match self {
            Self::Add | Self::Min | Self::Max => {
                return between(self.apply(a.lo, b.lo), self.apply(a.hi, b.hi));
            }
            Self::Sub => return between(self.apply(a.lo, b.hi), self.apply(a.hi, b.lo)),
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

    /// Exact where both are single values.
    pub fn may_hold(self, a: Span, b: Span) -> bool {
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
