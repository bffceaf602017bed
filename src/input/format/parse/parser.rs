//! The parser's place among the tokens, and the expressions, conditions and names that it reads there.

use super::lexer::{self, MOST_PLACES, Token};
use crate::input::format::expr::{Expr, Listed, MOST_COUNT, Op, Query, Relation, Span};
use crate::input::format::model::{Bound, Error, Field, Format, Kind, MOST_COMPARED, Range};

pub type Parsed<T> = Result<T, Error>;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    /// What has been read so far.
    pub format: Format,
    /// The index of the field that the expressions being read belong to.
    pub owner: usize,
    /// The most rounds of each `repeat` that is open.
    pub open: Vec<i128>,
    /// Whether the rounds of an open `repeat` share a line.
    pub is_inline: bool,
    /// Whether `i` may stand for a position here.
    pub has_position: bool,
    /// How many terms the current line has had.
    pub terms: usize,
    /// How many terms the current one lies within.
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, format: Format) -> Parsed<Self> {
        Ok(Self {
            text,
            tokens: lexer::tokens(text)?,
            next: 0,
            format,
            owner: 0,
            open: Vec::new(),
            is_inline: false,
            has_position: false,
            terms: 0,
            nesting: 0,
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
        self.next += usize::from(token.kind != lexer::Kind::End);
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
        let lexer::Kind::Quoted(text) = self.peek().kind.clone() else {
            return Err(self.expected("text in quotes", example));
        };
        self.take();
        Ok(text)
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek().kind, lexer::Kind::Break | lexer::Kind::End)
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

/// These two limits bound the depth of recursion.
const MOST_TERMS: usize = 200;
const MOST_NESTED: usize = 40;
/// A condition on each element of an earlier list is worked out at most so often for that list.
const MOST_PAIRS: i128 = 100_000_000;
const LEVELS: [&[(&str, Op)]; 2] =
    [&[("+", Op::Add), ("-", Op::Sub)], &[("*", Op::Mul), ("/", Op::Div), ("%", Op::Rem)]];

/// An expression whose value is to be read with a point before its last `places` digits.
#[derive(Clone)]
pub struct Scaled {
    pub expr: Expr,
    pub places: u32,
    pub at: usize,
    pub text: String,
}

impl Scaled {
    /// `places` is at least its own.
    pub fn raised(self, places: u32) -> Expr {
        match places - self.places {
            0 => self.expr,
            more => Expr::binary(Op::Mul, self.expr, Expr::Number(10_i128.pow(more))),
        }
    }

    pub fn bound(self, places: u32) -> Parsed<Bound> {
        if self.places > places {
            let message = match places {
                0 => format!("`{}` is not a whole number; give one here", self.text),
                _ => format!("`{}` has more than {places} decimals; raise `digits`", self.text),
            };
            return Err(Error::new(self.at, message));
        }
        Ok(Bound { text: self.text.clone(), expr: self.raised(places) })
    }
}

pub fn range([lo, hi]: [Scaled; 2], places: u32) -> Parsed<Range> {
    Ok(Range { lo: lo.bound(places)?, hi: hi.bound(places)? })
}

/// A value that lacks some of its digits would make any comparison inexact.
pub fn require_whole_value(field: &Field, at: usize) -> Parsed<()> {
    let fault = format!("`{}` may not fit 64 bits, so it cannot be compared", field.name);
    match field.is_rounded() {
        true => Err(Error::new(at, fault + "; lower its bounds or its `digits`")),
        false => Ok(()),
    }
}

/// Which fields an expression may name.
#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    /// Single values that are read before the owner, in its `repeat` or around it.
    Visible,
    /// Any so far, as in a `sum`.
    All,
}

impl Parser<'_> {
    pub fn whole(&mut self) -> Parsed<Bound> {
        self.expression(Names::Visible)?.bound(0)
    }

    /// `A..B`, or one expression for both ends.
    pub fn ends(&mut self) -> Parsed<[Scaled; 2]> {
        let lo = self.expression(Names::Visible)?;
        let hi = if self.accept("..") { self.expression(Names::Visible)? } else { lo.clone() };
        Ok([lo, hi])
    }

    pub fn expression(&mut self, names: Names) -> Parsed<Scaled> {
        self.level(0, names)
    }

    fn level(&mut self, level: usize, names: Names) -> Parsed<Scaled> {
        let Some(signs) = LEVELS.get(level) else { return self.power(names) };
        let mut left = self.level(level + 1, names)?;
        while let Some(&(_, op)) = signs.iter().find(|(sign, _)| self.accept(sign)) {
            let right = self.level(level + 1, names)?;
            left = self.combine(op, left, right)?;
        }
        Ok(left)
    }

    fn power(&mut self, names: Names) -> Parsed<Scaled> {
        let at = self.peek().at;
        self.terms += 1;
        if self.terms > MOST_TERMS {
            let message = format!("a line has at most {MOST_TERMS} terms; simplify it");
            return Err(Error::new(at, message));
        }
        if self.accept("-") {
            let zero = Scaled { expr: Expr::Number(0), places: 0, at, text: String::new() };
            let size = self.power(names)?;
            return self.combine(Op::Sub, zero, size);
        }
        if self.nesting > MOST_NESTED {
            let message = format!("brackets nest at most {MOST_NESTED} deep; simplify this");
            return Err(Error::new(at, message));
        }
        self.nesting += 1;
        let (expr, places) = self.term(names)?;
        self.nesting -= 1;
        let base = Scaled { expr, places, at, text: self.since(at).to_owned() };
        if !self.accept("^") {
            return Ok(base);
        }
        let exponent = self.power(names)?;
        self.combine(Op::Pow, base, exponent)
    }

    fn term(&mut self, names: Names) -> Parsed<(Expr, u32)> {
        let token = self.peek().clone();
        if let lexer::Kind::Number { value, places } = token.kind {
            self.take();
            return Ok((Expr::Number(value), places));
        }
        if let lexer::Kind::Quoted(text) = &token.kind
            && let [letter] = *text.as_bytes()
        {
            self.take();
            return Ok((Expr::Number(letter.into()), 0));
        }
        if self.accept("(") {
            let (inner, _) = self.joined(names, &["and", "or"])?;
            self.expect(")", "(n - 1) / 2")?;
            return Ok((inner.expr, inner.places));
        }
        if !token.is_name() {
            return Err(self.expected("a number or a name", "1..n-1"));
        }
        self.take();
        if self.accept("(") {
            let result = self.call(&token, names)?;
            self.expect(")", "min(n, 100) or len(s)")?;
            return Ok(result);
        }
        if self.accept("[") {
            let field = self.find_list(&token, names)?;
            let position = self.expression(names)?.bound(0)?.expr;
            self.expect("]", "a[i-1]")?;
            return self.value_or_choice(field, self.listed(field, Query::At(position)));
        }
        match self.find(&token, names) {
            Err(_) if self.has_position && token.text == "i" => Ok((Expr::Position, 0)),
            found => self.value_of(found?, &token, names),
        }
    }

    /// Parses the arguments of a function.
    fn call(&mut self, function: &Token, names: Names) -> Parsed<(Expr, u32)> {
        let has_one_name = self.peek().is_name() && self.ahead(1).text == ")";
        let (op, query) = match function.text {
            "len" => return self.length(names),
            "different" => {
                let name = self.take();
                let field = self.find_list(&name, names)?;
                return Ok((self.listed(field, Query::Different), 0));
            }
            "count" if self.ahead(1).text == "," => return Ok((self.times(names)?, 0)),
            "count" => return Ok((self.count(names)?, 0)),
            "abs" => {
                let Scaled { expr, places, .. } = self.expression(names)?;
                return Ok((Expr::binary(Op::Distance, expr, Expr::Number(0)), places));
            }
            "sum" => (Op::Add, Some(Query::Sum)),
            "min" => (Op::Min, has_one_name.then_some(Query::Min)),
            "max" => (Op::Max, has_one_name.then_some(Query::Max)),
            "gcd" => (Op::Gcd, None),
            other => {
                let cure = "use min, max, sum, count, different, len, abs or gcd, or write a \
                            product with *";
                let message = format!("there is no function `{other}`; {cure}");
                return Err(Error::new(function.at, message));
            }
        };
        if let Some(query) = query {
            let name = self.take();
            let field = self.find_list(&name, names)?;
            if matches!(self.format.fields[field].kind, Kind::Word(_) | Kind::Choice(_)) {
                let message = format!("`{}` is text, and has no value; name numbers", name.text);
                return Err(Error::new(name.at, message));
            }
            return Ok((self.listed(field, query), self.format.fields[field].places()));
        }
        let left = self.expression(names)?;
        self.expect(",", "min(n, 100)")?;
        let right = self.expression(names)?;
        self.combine(op, left, right).map(|both| (both.expr, both.places))
    }

    fn length(&mut self, names: Names) -> Parsed<(Expr, u32)> {
        let name = self.take();
        let index = self.find(&name, names)?;
        let field = &mut self.format.fields[index];
        match (&field.count, field.letters()) {
            (Some(_), _) if names == Names::Visible => {
                field.is_listed = true;
                Ok((self.listed(index, Query::Length), 0))
            }
            (_, Some(_)) => Ok((Expr::Field(index), 0)),
            _ => Err(Error::new(name.at, format!("`{}` is not a word; leave len out", name.text))),
        }
    }

    /// Parses the arguments of `count(a, 5)`.
    fn times(&mut self, names: Names) -> Parsed<Expr> {
        let (name, _) = (self.take(), self.take());
        let field = self.find_list(&name, names)?;
        if let [first, ..] = self.format.fields[field].choices() {
            let cure = format!("write it like count({}[i] == {first:?})", name.text);
            return Err(Error::new(name.at, format!("`{}` is text; {cure}", name.text)));
        }
        let value = self.expression(names)?.bound(self.format.fields[field].places())?;
        Ok(self.listed(field, Query::Times(value.expr)))
    }

    fn count(&mut self, names: Names) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.has_position, true);
        let (test, _) = self.joined(names, &["and", "or"])?;
        self.has_position = outer;
        match self.runs_through(&test, names)? {
            Some(field) if test.expr.is_condition() => {
                Ok(self.listed(field, Query::Count(test.expr)))
            }
            _ => {
                let cure = "write it like count(a[i] > 0)";
                Err(Error::new(test.at, format!("this is no condition on each element; {cure}")))
            }
        }
    }

    /// The field through whose list the `i` of a condition runs, if it has one.
    pub fn runs_through(&mut self, test: &Scaled, names: Names) -> Parsed<Option<usize>> {
        let has_i = |expr: &Expr| expr.terms(false).contains(&&Expr::Position);
        if !has_i(&test.expr) {
            return Ok(None);
        }
        let lists = || test.expr.lists(false);
        let indexed = lists().filter(|it| matches!(&it.query, Query::At(at) if has_i(at)));
        let fault = match indexed.map(|it| it.field).max() {
            _ if lists().any(|it| matches!(it.query, Query::Count(_))) => {
                "a condition on each element cannot hold a count; give that its own `where`"
            }
            Some(index) => {
                let field = &self.format.fields[index];
                let depth = field.depth - usize::from(field.is_single());
                if names == Names::All || depth == self.open.len() {
                    return Ok(Some(index));
                }
                let length = self.listed(index, Query::Length).span(&self.spans()).hi;
                let rounds = self.open.iter().skip(depth);
                let pairs = rounds.fold(length, |pairs, &rounds| Op::Mul.apply(pairs, rounds));
                if pairs <= MOST_PAIRS {
                    self.format.is_quadratic |= pairs > i128::from(MOST_COMPARED).pow(2);
                    return Ok(Some(index));
                }
                "`i` runs only through 100,000,000 elements in all the rounds; use distinct(x, y) \
                 or count(a, x), or name a `validator`"
            }
            None => {
                "`i` is used before it is read; declare it earlier, or write a[i] for each element"
            }
        };
        Err(Error::new(test.at, fault))
    }

    pub fn listed(&self, index: usize, query: Query) -> Expr {
        let (field, number) = (&self.format.fields[index], Expr::Number);
        let [fewest, most] = match (&field.count, field.letters()) {
            (Some(Range { lo, hi }), _) => {
                match lo.expr.lists(false).chain(hi.expr.lists(false)).count() {
                    0 => [lo.expr.clone(), hi.expr.clone()],
                    // Copies of copies would double in size with each array.
                    _ => [number(0), number(hi.expr.span(&self.spans()).hi.min(MOST_COUNT))],
                }
            }
            (_, Some(_)) if query != Query::Names => [Expr::Field(index), Expr::Field(index)],
            _ => [number(0), number(field.most_rounds)],
        };
        let [lo, hi] = match (&field.count, field.letters()) {
            (Some(_), _) => [Expr::Field(index), Expr::Field(index)],
            (_, Some(_)) => [number(0), number(u8::MAX.into())],
            // The span of a single number is that of one round, and earlier rounds may differ.
            _ => {
                let span = self.spans()[index];
                [number(span.lo.min(0)), number(span.hi.max(0))]
            }
        };
        let times = |a, b| Expr::binary(Op::Mul, a, b);
        let within = match &query {
            Query::At(_) if field.count.is_some() => [number(0), hi],
            Query::At(_) => [lo, hi],
            Query::Length | Query::Names => [fewest, most],
            Query::Count(_) | Query::Times(_) | Query::Different => [number(0), most],
            Query::Sum if field.count.is_some() => [times(fewest, lo), times(most, hi)],
            Query::Sum => [times(most.clone(), lo), times(most, hi)],
            Query::Min | Query::Max if field.count.is_some() => {
                [times(Expr::binary(Op::Min, fewest, number(1)), lo), hi]
            }
            Query::Min | Query::Max => [lo, hi],
        };
        Expr::Listed(Box::new(Listed { field: index, query, within }))
    }

    /// What each field so far can be.
    pub fn spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for Range { lo, hi } in self.format.fields.iter().map(|field| &field.range) {
            spans.push(Span { lo: lo.expr.span(&spans).lo, hi: hi.expr.span(&spans).hi });
        }
        spans
    }

    /// Comparisons that one of `words` joins, or else a single expression. Also gives which it was.
    pub fn joined(&mut self, names: Names, words: &[&str]) -> Parsed<(Scaled, bool)> {
        let mut left = self.comparison(names)?;
        let Some(&word) = words.iter().find(|word| self.peek().text == **word) else {
            return Ok((left, false));
        };
        while self.peek().text == word {
            self.require_condition(&left)?;
            self.take();
            let right = self.comparison(names)?;
            self.require_condition(&right)?;
            left = self.combine(if word == "and" { Op::And } else { Op::Or }, left, right)?;
        }
        match words.contains(&self.peek().text) {
            true => Err(Error::new(left.at, "`and` beside `or` is ambiguous; add parentheses")),
            false => Ok((left, true)),
        }
    }

    pub fn require_condition(&self, parsed: &Scaled) -> Parsed<()> {
        match parsed.expr.is_condition() {
            true => Ok(()),
            false => Err(self.expected("<, <=, ==, !=, >= or >", "where u != v")),
        }
    }

    fn comparison(&mut self, names: Names) -> Parsed<Scaled> {
        let left = self.expression(names)?;
        let Some(relation) = self.relation() else { return Ok(left) };
        let right = self.expression(names)?;
        let (at, places) = (left.at, left.places.max(right.places));
        let expr = Expr::Compare(relation, Box::new([left.raised(places), right.raised(places)]));
        Ok(Scaled { expr, places: 0, at, text: self.since(at).to_owned() })
    }

    pub fn relation(&mut self) -> Option<Relation> {
        Relation::SIGNS.iter().find(|(sign, _)| self.accept(sign)).map(|&(_, relation)| relation)
    }

    fn combine(&self, op: Op, left: Scaled, right: Scaled) -> Parsed<Scaled> {
        let (at, wider) = (left.at, left.places.max(right.places));
        let text = self.since(at).to_owned();
        let places = if op == Op::Mul { left.places + right.places } else { wider };
        let divides = matches!(op, Op::Div | Op::Rem);
        if divides && right.expr.constant() == Some(0) {
            return Err(Error::new(right.at, "this divides by zero; give another divisor"));
        }
        if places > MOST_PLACES || (places > 0 && (divides || matches!(op, Op::Pow | Op::Gcd))) {
            let message = format!("`{text}` needs whole numbers; write its value out");
            return Err(Error::new(at, message));
        }
        let expr = match op {
            Op::Mul => Expr::binary(op, left.expr, right.expr),
            _ => Expr::binary(op, left.raised(wider), right.raised(wider)),
        };
        Ok(Scaled { expr, places, at, text })
    }

    fn value_of(&mut self, index: usize, token: &Token, names: Names) -> Parsed<(Expr, u32)> {
        let (field, name) = (&self.format.fields[index], token.text);
        require_whole_value(field, token.at)?;
        let fault = match field.kind {
            Kind::Word(_) => format!("`{name}` is a word; write len({name}), or {name}[1]"),
            _ if field.count.is_some() && names == Names::Visible => format!(
                "`{name}` is an array, and has no one value; write it like {name}[1] or max({name})"
            ),
            _ => return self.value_or_choice(index, Expr::Field(index)),
        };
        Err(Error::new(token.at, fault))
    }

    /// A choice has no value, so it is parsed together with the text that it is compared with.
    fn value_or_choice(&mut self, index: usize, value: Expr) -> Parsed<(Expr, u32)> {
        let field = self.format.fields[index].clone();
        if field.choices().is_empty() {
            return Ok((value, field.places()));
        }
        let (name, at) = (&field.name, self.peek().at);
        let relation =
            self.relation().filter(|it| matches!(it, Relation::Equal | Relation::Unequal));
        let text = self.quoted("").ok();
        match relation.zip(field.choices().iter().position(|word| Some(word) == text.as_ref())) {
            Some((relation, choice)) => {
                Ok((Expr::Compare(relation, Box::new([value, Expr::Number(choice as i128)])), 0))
            }
            None => {
                let cure = format!(
                    "compare it with one of its texts, like {name} == {:?}",
                    field.choices()[0]
                );
                Err(Error::new(at, format!("`{name}` is text, and has no value; {cure}")))
            }
        }
    }

    /// The latest field of this name, which must have a list. That is kept from then on.
    fn find_list(&mut self, token: &Token, names: Names) -> Parsed<usize> {
        let (index, name) = (self.find(token, Names::All)?, token.text);
        let field = &self.format.fields[index];
        require_whole_value(field, token.at)?;
        let fault = match (&field.count, field.letters()) {
            (Some(_), Some(_)) => format!("`{name}` is an array of words; put one on each line"),
            (_, None) if names == Names::All => {
                format!("a `sum` takes each value of `{name}` in turn; write just {name}")
            }
            (None, None) if field.depth == 0 || field.kind == Kind::Round => {
                format!("`{name}` is one number; write just {name}")
            }
            _ => {
                if !field.is_single() || field.column_until <= self.owner {
                    self.find(token, names)?;
                }
                self.format.fields[index].is_listed = true;
                return Ok(index);
            }
        };
        Err(Error::new(token.at, fault))
    }

    /// The latest field of this name.
    pub fn find(&self, token: &Token, names: Names) -> Parsed<usize> {
        let (earlier, name) = (&self.format.fields[..self.owner], token.text);
        let fault = match earlier.iter().rposition(|field| token.is_name() && field.name == name) {
            Some(index) if names == Names::All || earlier[index].visible_until > self.owner => {
                return Ok(index);
            }
            Some(_) => format!(
                "`{name}` is known only in its own `repeat` or row; read the value before that"
            ),
            None if !token.is_name() => format!("expected a name, found {}", token.describe()),
            None => format!(
                "`{name}` is used before it is read; declare it earlier, like {name} in 1..100"
            ),
        };
        Err(Error::new(token.at, fault))
    }
}
