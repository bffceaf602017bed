//! Writes a format as a validator in C++, which needs nothing of minos.

use super::declared::Declared;
use super::expr::{Expr, Listed, Query, Relation};
use super::model::{
    Condition, Format, Graph, Item, Kind, Letters, Passage, Repeat, Row, Rules, Test, Times,
};
use super::read::MOST_EMPTY_ROUNDS;

const RUNTIME: &str = include_str!("runtime.cpp");

/// A Kattis input validator. Each argument that names a group adds that one's bounds.
pub fn validator(Declared { whole, groups, .. }: &Declared) -> String {
    let (mut source, mut calls) = (RUNTIME.to_owned(), String::new());
    source += &function(whole, "whole");
    for (number, (name, narrowed)) in groups.iter().enumerate() {
        source += &function(narrowed, &format!("group{number}"));
        calls +=
            &format!("    if (groups.count({})) run(group{number});\n", quoted(name.as_bytes()));
    }
    format!(
        "{source}\nint main(int argc, char **argv) {{\n    std::set<std::string> groups(argv + 1, \
         argv + argc);\n    read_input();\n    run(whole);\n{calls}    return 42;\n}}\n"
    )
}

fn function(format: &Format, name: &str) -> String {
    let mut code = Code { format, text: String::from("\n"), depth: 0 };
    let (fields, sums) = (format.fields.len(), format.sums.len() + 1);
    code.add(&format!("void {name}() {{"));
    code.add(&format!("std::vector<Big> v({fields}), sums({sums});"));
    code.add(&format!("std::vector<std::string> texts({fields});"));
    code.add(&format!("std::vector<List> lists({fields});"));
    code.block(&format.body);
    for (index, sum) in format.sums.iter().enumerate() {
        let name = &sum.name;
        code.require(&format!("sums[{index}] <= {}LL", sum.limit), &format!("{name} is too large"));
        if let Some(least) = sum.least {
            code.require(&format!("sums[{index}] >= {least}LL"), &format!("{name} is too small"));
        }
    }
    code.add("}");
    code.text
}

struct Code<'a> {
    format: &'a Format,
    text: String,
    depth: usize,
}

impl Code<'_> {
    fn add(&mut self, line: &str) {
        self.depth -= usize::from(line.starts_with('}'));
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
        self.depth += usize::from(line.ends_with('{'));
    }

    fn require(&mut self, test: &str, fault: &str) {
        self.add(&format!("require({test}, {});", quoted(fault.as_bytes())));
    }

    fn block(&mut self, items: &[Item]) {
        for item in items {
            match item {
                Item::Repeat(repeat) => {
                    self.repeat(repeat);
                    self.line_end(repeat.ends_line);
                    self.conditions(&repeat.conditions);
                }
                Item::Line(rows) => {
                    for (number, row) in rows.iter().enumerate() {
                        self.open_alternative(rows, number);
                        self.row(row);
                    }
                    if rows.len() > 1 {
                        self.add("}");
                    }
                    self.line_end(rows[0].ends_line);
                }
            }
        }
    }

    fn line_end(&mut self, is_due: bool) {
        if is_due {
            self.add("line_end();");
        }
    }

    /// The last is taken where no other fits, and then checks its own first word.
    fn open_alternative(&mut self, rows: &[Row], number: usize) {
        let choices = |row: &Row| self.format.fields[row.fields.start].lead();
        let (all, count) = (texts(rows.iter().flat_map(choices)), rows.len());
        let test = format!("leads({}, {all})", texts(choices(&rows[number])));
        match number {
            _ if count == 1 => {}
            0 => self.add(&format!("if ({test}) {{")),
            _ if number + 1 == count => self.add("} else {"),
            _ => self.add(&format!("}} else if ({test}) {{")),
        }
    }

    fn repeat(&mut self, repeat: &Repeat) {
        let first = repeat.fields.start;
        self.add("{");
        self.add("std::set<std::string> seen;");
        self.add("std::map<std::string, Ranges> ranges;");
        self.add("std::map<int, Big> earlier;");
        self.add("Edges edges;");
        self.add("size_t start = at;");
        let goes_on = match &repeat.times {
            Times::Count(count) => {
                self.add(&format!("Big rounds = {};", expression(&count.expr)));
                self.require("rounds >= 0", "a count is negative");
                "round < rounds".to_owned()
            }
            Times::UntilEof => "!at_end()".to_owned(),
            Times::UntilLine(last) => format!("!accept_line({})", quoted(last.as_bytes())),
        };
        let end = repeat.fields.end;
        self.add(&format!("for (int f = {first}; f < {end}; f++) lists[f] = List();"));
        self.add(&format!("for (Big round = 0; {goes_on}; round++) {{"));
        if let Some(round) = repeat.round {
            self.add(&format!("v[{round}] = round + 1;"));
        }
        self.add("size_t before = at;");
        self.block(&repeat.body);
        if repeat.graph.is_some() {
            self.add(&format!("edges.emplace_back(v[{first}], v[{}]);", first + 1));
        }
        if repeat.may_resume() {
            let test = format!("at > before || ++empty_rounds <= {MOST_EMPTY_ROUNDS}");
            self.require(&test, "too many rounds hold no line");
        } else {
            self.add("if (at == before) break;");
        }
        self.add("}");
        if let Some(Graph { vertices, first, rules }) = &repeat.graph {
            let Rules { no_loops, no_repeats, connected, directed, acyclic, forest, .. } = *rules;
            let flags = [no_loops, no_repeats, connected, directed, acyclic, forest];
            let more = [rules.rooted, rules.ascending, rules.path, rules.reachable, rules.strong];
            let flags = Vec::from_iter(flags.iter().chain(&more).map(bool::to_string)).join(", ");
            self.add(&format!("graph({}, {first}, edges, {{{flags}}});", expression(vertices)));
        }
        let grid = self.format.grid(repeat);
        self.add(&format!("once({}, start);", quoted(grid.map_or(&[], |letters| &letters.once))));
        if let Some(Letters { once, passage: Some(Passage { open, joins_all, .. }), .. }) = grid {
            self.add(&format!("passage({}, {}, {joins_all}, start);", quoted(open), quoted(once)));
        }
        self.add("}");
    }

    fn row(&mut self, row: &Row) {
        for index in row.fields.clone() {
            let field = &self.format.fields[index];
            let (own, name) = (format!("v[{index}]"), &field.name);
            self.add("{");
            if field.is_joined {
                self.add("begun = false;");
            }
            self.add("size_t from = at + begun;");
            let [lo, hi] = [&field.range.lo, &field.range.hi].map(|end| expression(&end.expr));
            self.add(&format!("Big lo = {lo}, hi = {hi};"));
            if let Some(count) = &field.count {
                let [fewest, most] = [&count.lo, &count.hi].map(|end| expression(&end.expr));
                let next = self.format.fields[index + 1..row.fields.end].first();
                let ends = texts(next.into_iter().flat_map(|next| next.lead()));
                self.add(&format!("Big fewest = {fewest}, most = {most};"));
                self.require("most >= Max(fewest, 0)", "a count is negative");
                self.add("std::set<Big> values;");
                self.add("std::map<int, Big> earlier;");
                self.add(&format!("lists[{index}] = List();"));
                self.add(&format!(
                    "for (Big i = 1; i <= most && (i <= fewest || !is_before({ends})); i++) {{"
                ));
            }
            self.value(index);
            if field.is_sorted {
                let sign = if field.is_descending { ">=" } else { "<=" };
                self.require(
                    &format!("!earlier.count({index}) || earlier[{index}] {sign} {own}"),
                    &format!("{name} is not sorted"),
                );
                self.add(&format!("earlier[{index}] = {own};"));
            }
            if field.count.is_some() {
                if field.is_distinct {
                    self.require(
                        &format!("values.insert({own}).second"),
                        &format!("{name} is not distinct"),
                    );
                }
                self.add("}");
            }
            self.add(&format!("texts[{index}] = since(from) + '\\n';"));
            self.add("}");
        }
        self.conditions(&row.conditions);
    }

    fn conditions(&mut self, conditions: &[Condition]) {
        for condition in conditions {
            let test = match &condition.test {
                Test::Holds(claim) => {
                    let times =
                        claim.each.map_or("1".to_owned(), |it| format!("lists[{it}].size()"));
                    format!("holds({times}, {})", lambda(&claim.expr))
                }
                Test::Distinct(fields, range) => {
                    let key = |&index: &usize| match self.format.fields[index].is_single() {
                        true if self.format.fields[index].is_rounded() => {
                            format!(" + shortest(texts[{index}])")
                        }
                        true => format!(" + key(v[{index}])"),
                        false => format!(" + texts[{index}]"),
                    };
                    let key = format!(
                        "key({}){}",
                        condition.at,
                        String::from_iter(fields.iter().map(key))
                    );
                    match range.as_deref().map(|ends| ends.each_ref().map(expression)) {
                        Some([lo, hi]) => format!("add_apart(ranges[{key}], {lo}, {hi})"),
                        None => format!("seen.insert({key}).second"),
                    }
                }
            };
            self.require(&test, &format!("`{}` does not hold", condition.text));
        }
    }

    fn value(&mut self, index: usize) {
        let (format, own) = (self.format, format!("v[{index}]"));
        let field = &format.fields[index];
        let is_part = field.is_part;
        let read = match &field.kind {
            Kind::Decimal { fewest, most, places } => {
                format!("number({fewest}, {most}, {places}, 0, {is_part})")
            }
            Kind::Word(letters) => {
                let letters = quoted(&[&letters.free[..], &letters.once].concat());
                format!("word({letters}, hi, {is_part})")
            }
            Kind::Choice(words) => format!("choice({}, {is_part})", texts(words)),
            Kind::Name(source) => format!("name(lists[{source}], {})", field.has_spaces),
            _ => format!("number(0, 0, 0, {}, {is_part})", field.width),
        };
        self.add(&format!("{own} = {read};"));
        if field.is_named {
            self.add(&format!("lists[{index}].places.emplace(token, ++lists[{index}].names);"));
        }
        let (lo, hi) = (&field.range.lo, &field.range.hi);
        let most = if field.kind == Kind::Parents { "i" } else { "hi" };
        let fault = match field.kind {
            Kind::Choice(_) | Kind::Name(_) => "this word is not allowed here".to_owned(),
            _ => format!("{} is not in {}..{}", field.subject(), lo.text, hi.text),
        };
        self.require(&format!("lo <= {own} && {own} <= {most}"), &fault);
        if field.is_prime {
            self.require(&format!("is_prime({own})"), &format!("{} is not prime", field.name));
        }
        if field.letters().is_some_and(|letters| letters.is_balanced) {
            self.require("is_balanced(token)", &format!("{} is not balanced", field.name));
        }
        match field.letters() {
            _ if !field.is_listed => {}
            Some(_) if field.count.is_none() => self.add(&format!("lists[{index}].spell(token);")),
            _ => self.add(&format!("lists[{index}].push({own});")),
        }
        if let Some(letters) = field.letters().filter(|it| !it.is_grid && !it.once.is_empty()) {
            self.add(&format!("once({}, at - token.size());", quoted(&letters.once)));
        }
        for (number, sum) in format.sums.iter().enumerate().filter(|(_, sum)| sum.field == index) {
            self.add(&format!("sums[{number}] = Add(sums[{number}], {});", expression(&sum.term)));
        }
    }
}

fn texts<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    let words = Vec::from_iter(words.into_iter().map(|word| quoted(word.as_bytes())));
    format!("{{{}}}", words.join(", "))
}

fn lambda(test: &Expr) -> String {
    format!("[&](Big i) {{ return {}; }}", expression(test))
}

fn listed(Listed { field, query, .. }: &Listed) -> String {
    let member = match query {
        Query::At(position) => format!("get({})", expression(position)),
        Query::Count(test) => format!("count({})", lambda(test)),
        Query::Times(value) => format!("times({})", expression(value)),
        Query::Different => "different()".to_owned(),
        Query::Names => "names".to_owned(),
        Query::Length => "size()".to_owned(),
        Query::Sum => "sum".to_owned(),
        Query::Min => "min".to_owned(),
        Query::Max => "max".to_owned(),
    };
    format!("lists[{field}].{member}")
}

fn expression(expr: &Expr) -> String {
    match expr {
        Expr::Number(number) if number.abs() <= i64::MAX.into() => format!("{number}LL"),
        Expr::Number(number) => format!("big(\"{number}\")"),
        Expr::Field(index) => format!("v[{index}]"),
        Expr::Binary(op, sides) => {
            format!("{op:?}({}, {})", expression(&sides[0]), expression(&sides[1]))
        }
        Expr::Compare(relation, sides) => {
            let sign = Relation::SIGNS.iter().find(|it| it.1 == *relation).map_or("", |it| it.0);
            format!("Big({} {sign} {})", expression(&sides[0]), expression(&sides[1]))
        }
        Expr::Position => "i".to_owned(),
        Expr::Listed(it) => listed(it),
    }
}

/// A string literal. A question mark could begin a trigraph.
fn quoted(text: &[u8]) -> String {
    let letter = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.iter().map(letter).collect::<String>())
}
