//! A line of a format: its fields, its conditions and its alternatives. A field is a number, an
//! array, a word or fixed text.

use super::lexer::{self, MOST_PLACES};
use super::parser::{Names, Parsed, Parser, Scaled, range, require_whole_value};
use crate::input::format::expr::{Expr, Op, Query, Relation};
use crate::input::format::model::{
    Bound, Claim, Condition, Error, Field, Item, Kind, Letters, Passage, Range, Row, Test,
};
use crate::input::format::properties::{BRACKETS, filler};

impl Parser<'_> {
    pub fn line(&mut self) -> Parsed<Item> {
        if self.peek().kind == lexer::Kind::Quoted(String::new()) {
            let (at, (kind, range)) = (self.take().at, choice(vec![String::new()]));
            let field = self.add("", at, kind, range)?;
            return Ok(Item::Line(vec![self.row(field, false)?]));
        }
        let mut rows = vec![self.row(self.owner, true)?];
        while self.accept("|") {
            self.hide(rows[0].fields.start);
            rows.push(self.row(self.owner, true)?);
        }
        if rows.len() > 1 {
            self.hide(rows[0].fields.start);
            self.check_alternatives(&rows)?;
        }
        Ok(Item::Line(rows))
    }

    /// Ends the scope of the fields from `first` on.
    pub fn hide(&mut self, first: usize) {
        for field in &mut self.format.fields[first..] {
            field.visible_until = field.visible_until.min(self.owner);
        }
    }

    fn check_alternatives(&self, rows: &[Row]) -> Parsed<()> {
        let mut seen = Vec::new();
        for (row, number) in rows.iter().zip(1..) {
            let first = &self.format.fields[row.fields.start];
            let lead = first.lead();
            if (lead.is_empty() && number < rows.len()) || lead.iter().any(|it| seen.contains(&it))
            {
                let message = "each alternative starts with fixed text of its own, but the last \
                               need not; write them like \"1\", x in 1..n | \"2\"";
                return Err(Error::new(first.at, message));
            }
            seen.extend(lead);
        }
        Ok(())
    }

    /// The row has the fields from `first` on, of which `has_more` are still to be read.
    pub fn row(&mut self, first: usize, mut has_more: bool) -> Parsed<Row> {
        let (mut conditions, mut is_joined) = (Vec::new(), false);
        while has_more {
            let index = self.field()?;
            let joins_next = self.accept("&");
            has_more = joins_next || self.accept(",");
            let is_text_next = matches!(self.peek().kind, lexer::Kind::Quoted(_));
            let field = &mut self.format.fields[index];
            (field.is_joined, field.is_part) = (is_joined, is_joined || joins_next);
            is_joined = joins_next;
            check_place(field, has_more, is_text_next)?;
            conditions.extend(even_length(field, index));
            if field.is_distinct && field.count.is_none() {
                let text = format!("{} distinct", field.name);
                conditions.push(Condition {
                    at: field.at,
                    text,
                    test: Test::Distinct(vec![index], None),
                });
            }
        }
        conditions.extend(self.conditions()?);
        Ok(Row { fields: first..self.owner, conditions, ends_line: !self.is_inline })
    }

    /// Parses each `where` that comes next.
    pub fn conditions(&mut self) -> Parsed<Vec<Condition>> {
        let (mut conditions, mut is_joined) = (Vec::new(), false);
        while is_joined || self.accept("where") {
            let (at, was_joined) = (self.peek().at, is_joined);
            let (test, has_or) = self.test()?;
            conditions.push(Condition { at, text: self.since(at).to_owned(), test });
            is_joined = self.accept("and");
            if has_or && (was_joined || is_joined) {
                let cure = "add parentheses, like where (a > 0 or b > 0) and c > 0";
                return Err(Error::new(at, format!("`and` beside `or` is ambiguous; {cure}")));
            }
        }
        Ok(conditions)
    }

    /// Also gives whether it has an `or` outside parentheses.
    fn test(&mut self) -> Parsed<(Test, bool)> {
        const EXAMPLE: &str = "where distinct(x, y)";
        let at = self.peek().at;
        if self.accept("distinct") {
            if self.open.is_empty() {
                let message = "`distinct` compares the rounds of a `repeat`; here, write x != y";
                return Err(Error::new(at, message));
            }
            self.expect("(", EXAMPLE)?;
            let (mut fields, mut range) = (Vec::new(), None);
            while range.is_none() && (fields.is_empty() || self.accept(",")) {
                if matches!(self.ahead(1).text, "," | ")") {
                    let name = self.take();
                    fields.push(self.find(&name, Names::Visible)?);
                } else {
                    let ends = self.ends()?;
                    let places = ends[0].places.max(ends[1].places);
                    range = Some(Box::new(ends.map(|end| end.raised(places))));
                }
            }
            self.expect(")", "where distinct(x, y), or with one range last, distinct(y, l..r)")?;
            return Ok((Test::Distinct(fields, range), false));
        }
        self.has_position = true;
        let (test, has_or) = self.joined(Names::Visible, &["or"])?;
        self.has_position = false;
        self.require_condition(&test)?;
        let each = self.runs_through(&test, Names::Visible)?;
        Ok((claim(test.expr, each), has_or))
    }
}

fn claim(expr: Expr, each: Option<usize>) -> Test {
    Test::Holds(Claim {
        each,
        last: expr.fields().into_iter().max(),
        has_lists: expr.lists(false).count() > 0,
        may_miss: expr.lists(false).filter(|it| matches!(it.query, Query::At(_))).count() > 0,
        expr,
    })
}

/// A word of brackets alone has an even length. As a condition, that guides the choice of sizes.
fn even_length(field: &Field, index: usize) -> Option<Condition> {
    let letters = field.letters().filter(|it| it.is_balanced && field.count.is_none())?;
    let rest = Expr::binary(Op::Rem, Expr::Field(index), Expr::Number(2));
    let test = claim(Expr::Compare(Relation::Equal, Box::new([rest, Expr::Number(0)])), None);
    let text = format!("len({}) % 2 == 0", field.name);
    filler(&letters.free).is_none().then_some(Condition { at: field.at, text, test })
}

/// The end of the line must show where a field of open length ends. For an array, fixed text does too.
fn check_place(field: &Field, has_more: bool, is_text_next: bool) -> Parsed<()> {
    let name = &field.name;
    let has_spaces = field.has_spaces;
    let has_once = field.letters().is_some_and(|it| !it.once.is_empty());
    let fault = match &field.count {
        count if field.is_part && (count.is_some() || matches!(field.kind, Kind::Name(_))) => {
            let cure = "join single numbers, words and texts, inside `repeat n on one line`";
            format!("`{name}` cannot be a part of a token; {cure}")
        }
        Some(_) if has_spaces || has_once => {
            format!("the words of `{name}` cannot have spaces or `once`; put one on each line")
        }
        Some(count) if has_more && !count.is_exact() && !is_text_next => {
            format!(
                "`{name}` has no fixed length, so only fixed text can follow; read its length first"
            )
        }
        _ if has_more && has_spaces && !field.is_part => {
            format!("`{name}` may hold spaces; put it last on its line")
        }
        _ => return Ok(()),
    };
    Err(Error::new(field.at, fault))
}

const MOST_FIELDS: usize = 500;
const MOST_DIGITS: i128 = 100;

impl Parser<'_> {
    /// Adds a field, and gives its index.
    pub fn add(&mut self, name: &str, at: usize, kind: Kind, range: Range) -> Parsed<usize> {
        let fields = &mut self.format.fields;
        if fields.len() == MOST_FIELDS {
            let message =
                format!("a format has at most {MOST_FIELDS} fields; use arrays or `repeat`");
            return Err(Error::new(at, message));
        }
        let has_spaces = match &kind {
            Kind::Name(source) => fields[*source].has_spaces,
            kind => matches!(kind, Kind::Word(letters) if letters.allowed[usize::from(b' ')]),
        };
        fields.push(Field {
            has_spaces,
            name: name.to_owned(),
            at,
            kind,
            range,
            visible_until: usize::MAX,
            column_until: usize::MAX,
            depth: self.open.len(),
            most_rounds: self.open.last().copied().unwrap_or(1),
            ..Field::default()
        });
        self.owner = fields.len();
        Ok(fields.len() - 1)
    }

    pub fn new_name(&mut self, example: &str) -> Parsed<String> {
        let (name, at) = (self.peek().text, self.peek().at);
        if !self.peek().is_name() {
            return Err(self.expected("a field's name", example));
        }
        let is_taken = |field: &Field| field.name == name && field.visible_until == usize::MAX;
        if self.format.fields.iter().any(is_taken) {
            let message = format!("`{name}` is read twice; give this one another name");
            return Err(Error::new(at, message));
        }
        Ok(self.take().text.to_owned())
    }

    pub fn field(&mut self) -> Parsed<usize> {
        let token = self.peek().clone();
        let (name, at) = (token.text, token.at);
        if matches!(token.kind, lexer::Kind::Quoted(_)) {
            let (kind, range) = choice(vec![self.fixed_word()?]);
            return self.add("", at, kind, range);
        }
        self.new_name("n in 1..100")?;
        let mut sizes = Vec::new();
        while self.accept("[") {
            sizes.push(range(self.ends()?, 0)?);
            self.expect("]", "a[n]")?;
        }
        let form = self.peek().text;
        let (kind, range) = self.form(name, &mut sizes)?;
        let count = sizes.pop();
        if !sizes.is_empty() {
            let cure = "put a line for one row inside `repeat n` and `end`";
            let message = format!("`{name}` has too many sizes for one line; {cure}");
            return Err(Error::new(at, message));
        }
        let index = self.add(name, at, kind, range)?;
        self.format.fields[index].count = count;
        self.format.fields[index].is_distinct = form == "permutation";
        self.modifiers(index)?;
        Ok(index)
    }

    /// Parses what follows the name and its sizes. A word takes the last size as its length.
    fn form(&mut self, name: &str, sizes: &mut Vec<Range>) -> Parsed<(Kind, Range)> {
        let (form, at) = (self.peek().text, self.peek().at);
        if self.accept("in") {
            return self.number(name);
        }
        if self.accept("one") {
            self.expect("of", "w one of \"yes\" \"no\"")?;
            if self.peek().is_name() {
                return self.earlier_word();
            }
            let mut words = vec![self.fixed_word()?];
            while matches!(self.peek().kind, lexer::Kind::Quoted(_)) {
                let word = self.fixed_word()?;
                words.extend((!words.contains(&word)).then_some(word));
            }
            return Ok(choice(words));
        }
        if self.accept("of") {
            let message = format!("a word needs a length; write it like {name}[1..50] of \"a-z\"");
            let length = sizes.pop().ok_or(Error::new(at, message))?;
            return Ok((Kind::Word(self.letters()?), length));
        }
        if !self.accept("permutation") && !self.accept("parents") {
            let examples = format!("{name} in 1..100 or {name}[n] of \"a-z\"");
            return Err(
                self.expected("`in`, `of`, `one of`, `permutation` or `parents`", &examples)
            );
        }
        let Some(count) = sizes.last().filter(|count| count.is_exact()) else {
            return Err(Error::new(at, format!("this needs one length; write {name}[n] {form}")));
        };
        let hi = count.hi.clone();
        if form == "parents" {
            return Ok((Kind::Parents, Range { lo: Bound::constant(1), hi }));
        }
        let first = self.first_number()?;
        Ok((Kind::Integer, numbered(first, hi)))
    }

    /// Parses the name after `one of`.
    fn earlier_word(&mut self) -> Parsed<(Kind, Range)> {
        let name = self.take();
        let source = self.find(&name, Names::All)?;
        let field = &self.format.fields[source];
        if field.letters().is_none_or(|it| it.is_grid && !it.once.is_empty()) {
            let cure = format!("for a number, write it like where count({}, x) > 0", name.text);
            return Err(Error::new(
                name.at,
                format!("`{}` is no list of words; {cure}", name.text),
            ));
        }
        if field.count.is_some() || field.column_until <= self.owner {
            self.find(&name, Names::Visible)?;
        }
        self.format.fields[source].is_named = true;
        let hi = Bound { expr: self.listed(source, Query::Names), text: name.text.to_owned() };
        Ok((Kind::Name(source), numbered(1, hi)))
    }

    /// 1, unless `from 0` follows.
    pub fn first_number(&mut self) -> Parsed<i64> {
        if !self.accept("from") || self.accept("1") {
            return Ok(1);
        }
        self.expect("0", "from 0").map(|()| 0)
    }

    fn number(&mut self, name: &str) -> Parsed<(Kind, Range)> {
        let ends = self.ends()?;
        if !self.accept("digits") {
            let is_decimal = |text: &str| text.contains('.') && !text.contains(['e', 'E']);
            if let Some(end) = ends.iter().find(|end| end.places > 0 || is_decimal(&end.text)) {
                let cure = "say how many may follow the point, like x in 0.0..1.0 digits 6";
                let message = format!("`{name}` has a bound with decimals; {cure}");
                return Err(Error::new(end.at, message));
            }
            return Ok((Kind::Integer, range(ends, 0)?));
        }
        let at = self.peek().at;
        let first = self.whole()?.expr.constant();
        let digits = match self.accept("..") {
            true => first.zip(self.whole()?.expr.constant()),
            false => Some(0).zip(first),
        };
        let allowed = 1..=MOST_DIGITS;
        let Some((fewest, most)) = digits
            .filter(|(fewest, most)| (0..=*most).contains(fewest) && allowed.contains(most))
            .map(|(fewest, most)| (fewest as u32, most as u32))
        else {
            let message = format!("give 1 to {MOST_DIGITS} digits, like digits 6 or digits 2..2");
            return Err(Error::new(at, message));
        };
        let places = self.places_that_fit(&ends, most);
        Ok((Kind::Decimal { fewest, most, places }, range(ends, places)?))
    }

    /// How many of the `most` digits after the point a value between these ends can keep. If that is
    /// not all, it needs one more than a bound has, for the comparison with that to be exact.
    fn places_that_fit(&self, ends: &[Scaled; 2], most: u32) -> u32 {
        let (spans, most_kept) = (self.spans(), most.min(MOST_PLACES));
        let fits = |&places: &u32| {
            ends.iter().all(|end| {
                let span = end.clone().raised(places).span(&spans);
                i64::try_from(span.lo).is_ok() && i64::try_from(span.hi).is_ok()
            })
        };
        let needed = ends.iter().map(|end| end.places + 1);
        (needed.fold(1, u32::max)..=most_kept).rev().find(fits).unwrap_or(most_kept)
    }

    fn fixed_word(&mut self) -> Parsed<String> {
        let (at, word) = (self.peek().at, self.quoted("\"add\"")?);
        if word.is_empty() || word.trim() != word {
            let message =
                "fixed text starts and ends with a letter or sign; leave out outer spaces";
            return Err(Error::new(at, message));
        }
        Ok(word)
    }

    fn letters(&mut self) -> Parsed<Letters> {
        let at = self.peek().at;
        let mut free = self.set_of_letters()?;
        let once = if self.accept("once") { self.set_of_letters()? } else { Vec::new() };
        free.retain(|letter| !once.contains(letter));
        if free.is_empty() {
            let message = "no letter is left to fill the word; give some, like \"a-z\"";
            return Err(Error::new(at, message));
        }
        let mut allowed = Box::new([false; 256]);
        free.iter().chain(&once).for_each(|&letter| allowed[usize::from(letter)] = true);
        let (text, is_balanced) = (self.since(at).to_owned(), self.accept("balanced"));
        let present = BRACKETS.map(|pair| pair.iter().filter(|it| free.contains(it)).count());
        if is_balanced && (present.contains(&1) || !present.contains(&2) || !once.is_empty()) {
            let cure = "give both brackets of (), [], {} or <>, and no `once`";
            return Err(Error::new(at, format!("these letters cannot be balanced; {cure}")));
        }
        let passage = self.passage(&free)?;
        Ok(Letters { free, once, is_grid: false, is_balanced, passage, allowed, text })
    }

    /// Parses `path through` or `connected through`, and some of the `free` letters.
    fn passage(&mut self, free: &[u8]) -> Parsed<Option<Passage>> {
        let joins_all = self.accept("connected");
        if !joins_all && !self.accept("path") {
            return Ok(None);
        }
        self.expect("through", "s[m] of \".#\" path through \".\"")?;
        let (at, open) = (self.peek().at, self.set_of_letters()?);
        if open.is_empty() || !open.iter().all(|letter| free.contains(letter)) {
            let cure = "give some of the letters after `of`; those after `once` are always open";
            return Err(Error::new(at, format!("a way cannot lead through these letters; {cure}")));
        }
        Ok(Some(Passage { open, joins_all, text: self.since(at).to_owned() }))
    }

    /// A hyphen between two letters or digits stands for those between them.
    fn set_of_letters(&mut self) -> Parsed<Vec<u8>> {
        let (at, text) = (self.peek().at, self.quoted("s[n] of \"a-z\"")?);
        let (mut rest, mut letters) = (text.as_bytes(), Vec::new());
        while let Some(&first) = rest.first() {
            let (last, length) = match *rest {
                [_, b'-', last, ..]
                    if first.is_ascii_alphanumeric() && last.is_ascii_alphanumeric() =>
                {
                    (last, 3)
                }
                _ => (first, 1),
            };
            if last < first {
                let cure = "put the lower end first, or a hyphen that is a letter last";
                return Err(Error::new(at, format!("a range of letters runs backwards; {cure}")));
            }
            for letter in first..=last {
                letters.extend((!letters.contains(&letter)).then_some(letter));
            }
            rest = &rest[length..];
        }
        Ok(letters)
    }

    fn modifiers(&mut self, index: usize) -> Parsed<()> {
        while let modifier @ ("distinct" | "sorted" | "prime" | "width") = self.peek().text {
            let at = self.take().at;
            if modifier == "width" {
                let (width, span) = (self.whole()?.expr.constant(), self.spans()[index]);
                let field = &mut self.format.fields[index];
                let fits = |it: &i128| (1..=18).contains(it) && span.hi < 10_i128.pow(*it as u32);
                let Some(width) = width.filter(fits).filter(|_| field.kind == Kind::Integer) else {
                    let cure = "give 1 to 18 digits that hold it, like h in 0..23 width 2";
                    return Err(Error::new(at, format!("`width` is for an integer; {cure}")));
                };
                field.width = width as usize;
                continue;
            }
            if modifier == "prime" {
                if self.format.fields[index].kind != Kind::Integer {
                    return Err(Error::new(at, "`prime` is for integers `in` a range; remove it"));
                }
                self.format.fields[index].is_prime = true;
                continue;
            }
            let is_descending = modifier == "sorted" && self.accept("descending");
            let field = &mut self.format.fields[index];
            let is_number =
                matches!(field.kind, Kind::Integer | Kind::Decimal { .. } | Kind::Name(_));
            if field.count.is_none() && self.open.is_empty() {
                let cure = "make it an array, or put its line in a `repeat`";
                return Err(Error::new(at, format!("one value alone is not `{modifier}`; {cure}")));
            }
            if !is_number && (modifier == "sorted" || field.count.is_some()) {
                let cure = "remove it, or read distinct words in `repeat n on one line`";
                let message = format!("`{modifier}` here is for numbers `in` a range; {cure}");
                return Err(Error::new(at, message));
            }
            if modifier == "sorted" || field.count.is_some() {
                require_whole_value(field, at)?;
            }
            field.is_sorted |= modifier == "sorted";
            field.is_descending |= is_descending;
            field.is_distinct |= modifier == "distinct";
        }
        Ok(())
    }
}

/// The numbers of `count` things, counted from `first`.
pub fn numbered(first: i64, count: Bound) -> Range {
    let hi = match first {
        1 => count,
        _ => Bound { text: format!("{}-1", count.text), expr: count.expr.plus(-1) },
    };
    Range { lo: Bound::constant(first.into()), hi }
}

fn choice(words: Vec<String>) -> (Kind, Range) {
    let range = Range { lo: Bound::constant(0), hi: Bound::constant(words.len() as i128 - 1) };
    (Kind::Choice(words), range)
}
