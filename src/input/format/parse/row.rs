//! A line of fields, with its conditions and its alternatives.

use super::cursor::{Parsed, Parser};
use super::expression::Names;
use crate::input::format::expr::{Expr, Relation};
use crate::input::format::model::{Condition, Error, Field, Item, Kind, Row, Test};

impl Parser<'_> {
    pub fn line(&mut self) -> Parsed<Item> {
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
        for row in rows {
            let fields = &self.format.fields[row.fields.clone()];
            match &fields[0].kind {
                Kind::Choice(words)
                    if fields[0].count.is_none() && !words.iter().any(|it| seen.contains(&it)) =>
                {
                    seen.extend(words);
                }
                _ => {
                    let message = "each alternative starts with fixed text of its own; write them \
                                   like \"1\", x in 1..n | \"2\"";
                    return Err(Error::new(fields[0].at, message));
                }
            }
        }
        Ok(())
    }

    /// The row has the fields from `first` on, of which `has_more` are still to be read.
    pub fn row(&mut self, first: usize, mut has_more: bool) -> Parsed<Row> {
        let mut conditions = Vec::new();
        while has_more {
            let index = self.field()?;
            has_more = self.accept(",");
            let field = &self.format.fields[index];
            check_place(field, has_more)?;
            if field.is_distinct && field.count.is_none() {
                let text = format!("{} distinct", field.name);
                conditions.push(Condition {
                    at: field.at,
                    text,
                    test: Test::Distinct(vec![index]),
                });
            }
        }
        let mut is_joined = false;
        while is_joined || self.accept("where") {
            let (at, was_joined) = (self.peek().at, is_joined);
            let test = self.test()?;
            let has_or = matches!(&test, Test::Compare(any) if any.len() > 1);
            conditions.push(Condition { at, text: self.since(at).to_owned(), test });
            is_joined = self.accept("and");
            if has_or && (was_joined || is_joined) {
                let cure =
                    "write `where` again in place of `and`, like where a > 0 or b > 0 where c > 0";
                return Err(Error::new(at, format!("`and` beside `or` is ambiguous; {cure}")));
            }
        }
        Ok(Row { fields: first..self.owner, conditions })
    }

    fn test(&mut self) -> Parsed<Test> {
        const EXAMPLE: &str = "where distinct(x, y)";
        let at = self.peek().at;
        if self.accept("distinct") {
            if self.depth == 0 {
                let message = "`distinct` compares the rounds of a `repeat`; here, write x != y";
                return Err(Error::new(at, message));
            }
            self.expect("(", EXAMPLE)?;
            let mut fields = Vec::new();
            while fields.is_empty() || self.accept(",") {
                let name = self.take();
                fields.push(self.find(&name, Names::Visible)?);
            }
            self.expect(")", EXAMPLE)?;
            return Ok(Test::Distinct(fields));
        }
        let mut any = vec![self.comparison()?];
        while self.accept("or") {
            any.push(self.comparison()?);
        }
        Ok(Test::Compare(any))
    }

    fn comparison(&mut self) -> Parsed<(Expr, Relation, Expr)> {
        let left = self.expression(Names::Visible)?;
        let Some(&(_, relation)) = Relation::SIGNS.iter().find(|(sign, _)| self.accept(sign))
        else {
            return Err(self.expected("<, <=, ==, !=, >= or >", "where u != v"));
        };
        let right = self.expression(Names::Visible)?;
        let places = left.places.max(right.places);
        Ok((left.raised(places), relation, right.raised(places)))
    }
}

/// A field whose end only the end of the line shows must be the last.
fn check_place(field: &Field, has_more: bool) -> Parsed<()> {
    let name = &field.name;
    let has_spaces = field.letters().is_some_and(|it| it.allowed[usize::from(b' ')]);
    let has_once = field.letters().is_some_and(|it| !it.once.is_empty());
    let fault = match &field.count {
        Some(_) if has_spaces || has_once => {
            format!("the words of `{name}` cannot have spaces or `once`; put one on each line")
        }
        Some(count) if has_more && !count.is_exact() => {
            format!("`{name}` has no fixed length, so it ends the line; read its length first")
        }
        _ if has_more && has_spaces => format!("`{name}` may hold spaces; put it last on its line"),
        _ => return Ok(()),
    };
    Err(Error::new(field.at, fault))
}
