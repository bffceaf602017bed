//! Reads the text of a format, and the bounds with which a group narrows it.

mod lexer;
mod line;
mod parser;

use super::expr::{Expr, MOST_COUNT, Op, Relation, Span, saturate};
use super::model::{
    Bound, Error, Field, Format, Graph, Item, Kind, MOST_SUMS, Repeat, Rules, Sum, Times, decimal,
};
use parser::{Names, Parsed, Parser, range};

const LONGEST_TEXT: usize = 64 << 10;
const DEEPEST: usize = 8;

pub fn parse(text: &str) -> Parsed<Format> {
    if text.len() > LONGEST_TEXT {
        return Err(Error::new(0, "a format has at most 64 KiB of text; use arrays or `repeat`"));
    }
    let mut parser = Parser::new(text, Format::default())?;
    parser.format.body = parser.block()?;
    if parser.peek().kind != lexer::Kind::End {
        return Err(Error::new(parser.peek().at, "this `end` closes no `repeat`; remove it"));
    }
    if parser.format.body.is_empty() {
        return Err(Error::new(0, "the format is empty; describe a line, like n in 1..100"));
    }
    let is_astray =
        |it: &&Field| it.letters().is_some_and(|it| it.passage.is_some() && !it.is_grid);
    if let Some(Field { name, at, .. }) = parser.format.fields.iter().find(is_astray) {
        let cure = "put its line alone between `repeat n` and `end`";
        return Err(Error::new(
            *at,
            format!("`{name}` is no grid, and has no way through; {cure}"),
        ));
    }
    Ok(parser.format)
}

impl Parser<'_> {
    /// Stops before `end`, or at the end of the text.
    fn block(&mut self) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        loop {
            while self.peek().kind == lexer::Kind::Break {
                self.take();
            }
            self.terms = 0;
            // A field may be called `end` or `sum`.
            let is_field = matches!(self.ahead(1).text, "in" | "[" | "one");
            let (keyword, at) = (if is_field { "" } else { self.peek().text }, self.peek().at);
            let is_after_eof = matches!(items.last(), Some(Item::Repeat(last)) if matches!(last.times, Times::UntilEof));
            match keyword {
                _ if keyword == "end" || self.peek().kind == lexer::Kind::End => return Ok(items),
                "sum" => self.sum()?,
                "where" => {
                    let Some(Item::Repeat(last)) = items.last_mut() else {
                        let message = "this `where` follows no `end`; put it on the line above";
                        return Err(Error::new(at, message));
                    };
                    last.conditions.extend(self.conditions()?);
                }
                _ if is_after_eof => {
                    let message = "nothing can follow `repeat until eof`; move this line before it";
                    return Err(Error::new(at, message));
                }
                "repeat" => {
                    let repeat = self.repeat(items.last_mut())?;
                    items.push(repeat);
                }
                "tree" | "graph" => items.push(self.graph()?),
                _ => items.push(self.line()?),
            }
            self.line_end("n in 1..9, k in 0..n, with a comma between fields")?;
        }
    }

    fn line_end(&self, example: &str) -> Parsed<()> {
        if self.is_at_line_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the line", example))
        }
    }

    fn repeat(&mut self, before: Option<&mut Item>) -> Parsed<Item> {
        let at = self.take().at;
        let times = match self.accept("until") {
            false => Times::Count(self.whole()?),
            true if self.accept("eof") => Times::UntilEof,
            true => Times::UntilLine(self.quoted("repeat until eof, or repeat until \"0 0\"")?),
        };
        let most = match &times {
            Times::Count(count) => count.clone(),
            _ => Bound::constant(MOST_COUNT),
        };
        let name = self.accept("as").then(|| self.new_name("repeat n as k")).transpose()?;
        let was_inline = self.is_inline;
        self.is_inline |= self.shares_line(before)?;
        if self.is_inline && !matches!(times, Times::Count(_)) {
            return Err(Error::new(at, "rounds that share a line need a count; give one"));
        }
        self.line_end("repeat n, with what it repeats on the lines below")?;
        if self.open.len() == DEEPEST {
            let message = format!("`repeat` nests at most {DEEPEST} deep; flatten it");
            return Err(Error::new(at, message));
        }
        if !self.open.is_empty() && matches!(times, Times::UntilEof) {
            let cure = "give a count, or a last line like repeat until \"0\"";
            let message = format!("only an outer `repeat` can run to the end; {cure}");
            return Err(Error::new(at, message));
        }
        self.enter(&most);
        let round = name.map(|name| self.add(&name, at, Kind::Round, line::numbered(1, most)));
        let (round, first) = (round.transpose()?, self.format.fields.len());
        let body = self.block()?;
        if !self.accept("end") {
            return Err(Error::new(at, "this `repeat` is never closed; add a line `end` below"));
        }
        if body.is_empty() {
            return Err(Error::new(at, "this `repeat` is empty; describe a line before its `end`"));
        }
        if let ([Item::Line(_)], [only]) = (&body[..], &mut self.format.fields[first..])
            && let Kind::Word(letters) = &mut only.kind
        {
            letters.is_grid = !self.is_inline;
        }
        let ends_line = std::mem::replace(&mut self.is_inline, was_inline) && !was_inline;
        let (fields, conditions) = (first..self.owner, Vec::new());
        self.close(Repeat { at, round, times, body, fields, graph: None, ends_line, conditions })
    }

    /// Parses `on one line` or `on the same line`, under which the line `before` goes on.
    fn shares_line(&mut self, before: Option<&mut Item>) -> Parsed<bool> {
        let at = self.peek().at;
        if !self.accept("on") {
            return Ok(false);
        }
        let goes_on = !self.accept("one");
        for word in &["the", "same", "line"][if goes_on { 0 } else { 2 }..] {
            self.expect(word, "repeat n on one line, or repeat n on the same line")?;
        }
        match before {
            _ if !goes_on || self.is_inline => {}
            Some(Item::Line(rows)) => rows.iter_mut().for_each(|row| row.ends_line = false),
            Some(Item::Repeat(repeat)) if repeat.ends_line => repeat.ends_line = false,
            _ => return Err(Error::new(at, "no line comes just before; write `on one line`")),
        }
        Ok(true)
    }

    fn enter(&mut self, rounds: &Bound) {
        self.open.push(rounds.expr.span(&self.spans()).hi.clamp(0, MOST_COUNT));
    }

    fn close(&mut self, repeat: Repeat) -> Parsed<Item> {
        let (depth, first) = (self.open.len(), repeat.round.unwrap_or(repeat.fields.start));
        self.open.pop();
        for field in self.format.fields[first..].iter_mut().filter(|field| field.depth > depth) {
            field.column_until = field.column_until.min(self.owner);
        }
        for field in &self.format.fields[repeat.fields.clone()] {
            let is_own_column = field.count.is_none() && field.visible_until >= self.owner;
            let varies = field.range.fields().iter().any(|&used| used >= first);
            if field.is_sorted && is_own_column && varies {
                let cure = "bound it by names from before the `repeat`, and add a `where`";
                let message = format!("the bounds of the sorted `{}` vary; {cure}", field.name);
                return Err(Error::new(field.at, message));
            }
        }
        self.hide(first);
        Ok(Item::Repeat(Box::new(repeat)))
    }

    fn graph(&mut self) -> Parsed<Item> {
        let (keyword, first_field) = (self.take(), self.format.fields.len());
        let (at, is_tree) = (keyword.at, keyword.text == "tree");
        let vertices = self.whole()?;
        let edges = match is_tree {
            true => {
                Bound { expr: vertices.expr.clone().plus(-1), text: format!("{}-1", vertices.text) }
            }
            false if self.is_at_line_end() => {
                return Err(self.expected("the edges' count", "graph n m"));
            }
            false => self.whole()?,
        };
        let (rules, first) = self.rules(is_tree)?;
        self.enter(&edges);
        for end in ["the edge's first vertex", "the edge's second vertex"] {
            self.add(end, at, Kind::Vertex, line::numbered(first, vertices.clone()))?;
        }
        let has_more = self.accept(",");
        let body = vec![Item::Line(vec![self.row(first_field, has_more)?])];
        let graph = Some(Graph { vertices: vertices.expr, first, rules });
        let (fields, times, conditions) =
            (first_field..self.owner, Times::Count(edges), Vec::new());
        self.close(Repeat {
            at,
            round: None,
            times,
            body,
            fields,
            graph,
            ends_line: false,
            conditions,
        })
    }

    /// Parses a graph's rules, and the number of its first vertex.
    fn rules(&mut self, is_tree: bool) -> Parsed<(Rules, i64)> {
        let mut rules = Rules { connected: is_tree, forest: is_tree, ..Rules::default() };
        let mut first = 1;
        while self.peek().is_name() && self.peek().text != "where" {
            let rule = match self.peek().text {
                "from" => {
                    first = self.first_number()?;
                    continue;
                }
                "ascending" => &mut rules.ascending,
                "rooted" if is_tree => &mut rules.rooted,
                _ if is_tree => {
                    return Err(self.expected("rooted, ascending or from 0", "tree n, w in 1..9"));
                }
                "simple" => &mut rules.no_repeats,
                "loopless" => &mut rules.no_loops,
                "connected" => &mut rules.connected,
                "directed" => &mut rules.directed,
                "acyclic" => &mut rules.acyclic,
                "forest" => &mut rules.forest,
                "path" => &mut rules.path,
                "reachable" => &mut rules.reachable,
                "strong" => &mut rules.strong,
                _ => {
                    let known = "simple, loopless, connected, directed, acyclic, forest, path, \
                                 reachable, strong, ascending or from 0";
                    return Err(self.expected(known, "graph n m simple, w in 1..9"));
                }
            };
            *rule = true;
            self.take();
        }
        rules.reachable |= rules.strong;
        rules.directed |= rules.reachable;
        rules.connected |= rules.reachable;
        rules.no_repeats |= rules.forest;
        rules.no_loops |= rules.no_repeats || rules.acyclic || rules.ascending;
        Ok((rules, first))
    }

    fn sum(&mut self) -> Parsed<()> {
        let at = self.take().at;
        let term = self.expression(Names::All)?;
        if !matches!(self.peek().text, "<=" | ">=" | "==") {
            return Err(self.expected("<=, >= or ==", "sum n <= 2e5"));
        }
        let relation = self.relation();
        let limit = self.expression(Names::All)?;
        let (used, fields) = (term.expr.fields(), &self.format.fields);
        let Some(&field) = used.iter().max().filter(|&&last| fields[last].kind != Kind::Round)
        else {
            return Err(Error::new(term.at, "this names no field; write it like sum n <= 2e5"));
        };
        let is_apart = |&other: &usize| {
            other != field
                && (fields[other].visible_until <= field || fields[other].count.is_some())
        };
        if used.iter().any(is_apart) || term.expr.lists(true).any(|it| it.field != field) {
            let message = "these are not read together; give each its own `sum`";
            return Err(Error::new(term.at, message));
        }
        if self.format.sums.len() == MOST_SUMS {
            let message = format!("a format has at most {MOST_SUMS} sums; remove one");
            return Err(Error::new(at, message));
        }
        let (places, limit_at) = (term.places, limit.at);
        let Some(limit) = limit.bound(places)?.expr.constant().filter(|limit| *limit >= 0) else {
            return Err(Error::new(limit_at, "give a number from 0 up, like sum n <= 2e5"));
        };
        let (name, limit) = (format!("sum {}", term.text), saturate(limit));
        let least = (relation != Some(Relation::AtMost)).then_some(limit);
        let limit = if relation == Some(Relation::AtLeast) { i64::MAX } else { limit };
        self.format.sums.push(Sum { at, name, term: term.expr, field, limit, least, places });
        Ok(())
    }
}

/// Narrows every field called `name`, or the sum, to `text`. `spans` hold what the fields can be
/// before any group narrows them.
pub fn narrow(format: &mut Format, spans: &[Span], name: &str, text: &str) -> Result<(), String> {
    let ends = |format: &Format, owner, places| {
        let mut parser = Parser::new(text, format.clone())?;
        parser.owner = owner;
        parser.open = vec![MOST_COUNT; format.fields[owner].depth];
        let ends = parser.ends()?;
        match parser.peek().text {
            "" => range(ends, places),
            _ => Err(parser.expected("the end of the range", "\"2..100\"")),
        }
    };
    let bare = |name: &str| name.replace(' ', "");
    let sums = (0..format.sums.len()).filter(|&index| bare(&format.sums[index].name) == bare(name));
    let sums = Vec::from_iter(sums);
    let highest = sums.iter().map(|&index| format.sums[index].limit).max();
    for &index in &sums {
        let ends = ends(format, 0, format.sums[index].places).map_err(|error| error.message)?;
        let sum = &mut format.sums[index];
        let limit = ends.hi.expr.constant().map_or(-1, saturate);
        let highest = highest.unwrap_or(sum.limit);
        let least = sum.least.unwrap_or(0);
        if !(least..=highest).contains(&limit) {
            let [least, most] = [least, highest].map(|end| decimal(end.into(), sum.places));
            return Err(format!(
                "a group can only lower this sum; give a limit from {least} to {most}"
            ));
        }
        sum.limit = sum.limit.min(limit);
    }
    if !sums.is_empty() {
        return Ok(());
    }
    let has_bounds =
        |kind: &Kind| matches!(kind, Kind::Integer | Kind::Decimal { .. } | Kind::Word(_));
    let fields = format.fields.iter().enumerate().filter(|(_, field)| has_bounds(&field.kind));
    let named: Vec<usize> =
        fields.clone().filter(|(_, it)| it.name == name).map(|it| it.0).collect();
    if named.is_empty() {
        let sums = format.sums.iter().map(|sum| sum.name.as_str());
        let known: Vec<&str> = fields.map(|(_, field)| field.name.as_str()).chain(sums).collect();
        let known = known.join(", ");
        return Err(format!("the input format has no bounds for `{name}`; name one of: {known}"));
    }
    let lowest = named.iter().map(|&index| spans[index].lo).min().unwrap_or(0);
    let highest = named.iter().map(|&index| spans[index].hi).max().unwrap_or(0);
    for index in named {
        let places = format.fields[index].places();
        if format.fields[index].is_rounded() {
            // A bound is exact only if it leaves the last place free.
            ends(format, index, places - 1).map_err(|_| {
                format!("give `{name}` a range with at most {} digits after the point", places - 1)
            })?;
        }
        let new = ends(format, index, places).map_err(|error| error.message)?;
        for listed in new.lo.expr.lists(true).chain(new.hi.expr.lists(true)) {
            format.fields[listed.field].is_listed = true;
        }
        let own = &mut format.fields[index].range;
        let constants = [&new.lo, &new.hi].map(|end| end.expr.constant());
        if constants.iter().flatten().any(|end| !(lowest..=highest).contains(end)) {
            let [lo, hi] = [lowest, highest].map(|end| decimal(end, places));
            return Err(format!(
                "a group can only narrow `{name}`; stay within {lo}..{hi}, or widen the format"
            ));
        }
        own.lo = tighter(Op::Max, own.lo.clone(), new.lo);
        own.hi = tighter(Op::Min, own.hi.clone(), new.hi);
    }
    Ok(())
}

fn tighter(op: Op, own: Bound, new: Bound) -> Bound {
    let text = format!("{}({}, {})", if op == Op::Min { "min" } else { "max" }, own.text, new.text);
    match Expr::binary(op, own.expr.clone(), new.expr.clone()) {
        both if both == new.expr || own.expr == new.expr => new,
        both if both == own.expr => own,
        expr => Bound { expr, text },
    }
}
