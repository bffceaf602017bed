//! Finds the statements, conditions and variables of a source file from its tokens alone. It reads
//! Python by indentation and any other language by braces. A wrong reading costs only candidates,
//! since each is compiled and run.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::program::lexer::{Kind, Syntax};
use crate::setter::mutate::changes::Code;

/// Statements that are nested deeper than this are not looked into.
const DEEPEST: usize = 60;
const MOST_VARIABLES: usize = 30;
const TYPES: &str = "int long short char float double bool boolean byte void unsigned signed const \
    static final auto var struct enum size_t string String typedef using register volatile";
const KEYWORDS: &str = "if elif else for while do switch case default break continue return goto \
    def class lambda try except catch finally with as in is not and or pass del raise throw assert \
    global nonlocal yield new delete sizeof this self true false True False None null nullptr NULL \
    EOF stdin stdout stderr cin cout cerr endl std define ifdef ifndef endif public private \
    System Math Integer Long Arrays Collections Character INT_MAX INT_MIN FLT_MAX math sys";
/// A Python line that starts with one of these goes on with the statement before it.
const CONTINUATIONS: [&str; 4] = ["elif", "else", "except", "finally"];
const ASSIGNMENTS: [&str; 6] = ["=", "+=", "-=", "*=", "/=", "%="];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Simple,
    /// This is a declaration of variables, in a language that has them.
    Declaration,
    /// This is an `if`, a loop or the like, with all that it governs.
    Compound,
    Block,
    /// Its tokens start with the parameters.
    Function,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub form: Form,
    pub tokens: Range<usize>,
    pub parent: Option<usize>,
    /// Whether another statement can stand beside it as it is. The lone body of an `if` is not in a list.
    pub is_in_list: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Statement,
    Condition,
    /// This is all that a `for` says of its loop.
    LoopHead,
    /// This is what is assigned or returned.
    Value,
}

/// A part of a statement that can be replaced as a whole.
pub struct Piece {
    pub role: Role,
    pub tokens: Range<usize>,
    pub statement: usize,
}

/// A candidate change. Those with the lowest cost are tried first, and are preferred.
#[derive(Clone, Debug)]
pub struct Edit {
    /// The range counts bytes.
    pub range: Range<usize>,
    pub text: String,
    pub cost: usize,
    /// Whether it puts a new statement between two others, and changes nothing else.
    pub is_insertion: bool,
}

impl Edit {
    pub fn new(range: Range<usize>, text: impl Into<String>, cost: usize) -> Self {
        Self { range, text: text.into(), cost, is_insertion: false }
    }

    /// The bytes `part` of `text`, which hold the edit, with the edit made.
    pub fn within(&self, text: &str, part: Range<usize>) -> String {
        [&text[part.start..self.range.start], &self.text, &text[self.range.end..part.end]].concat()
    }

    pub fn applied_to(&self, text: &str) -> String {
        self.within(text, 0..text.len())
    }
}

pub struct Outline<'a> {
    pub code: Code<'a>,
    /// A statement comes before those within it.
    pub statements: Vec<Statement>,
    pub pieces: Vec<Piece>,
    /// For each token, this has the innermost statement that holds it.
    pub owners: Vec<Option<usize>>,
    /// For each opening bracket this has the closing one, and for any other token the token itself.
    closers: Vec<usize>,
    /// For each token that is a variable, this has the tokens among which that is known.
    scopes: Vec<Option<Range<usize>>>,
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

impl<'a> Outline<'a> {
    pub fn new(name: &str, text: &'a str) -> Self {
        let code = Code::new(name, text);
        let count = code.tokens.len();
        let (mut closers, mut open, mut around) =
            (Vec::from_iter(0..count), Vec::new(), Vec::new());
        for at in 0..count {
            around.push(open.last().copied());
            match code.word(at) {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|start| closers[start] = at),
                _ => {}
            }
        }
        let (statements, pieces, scopes) = Default::default();
        let mut outline =
            Self { code, statements, pieces, owners: vec![None; count], closers, scopes };
        if outline.is_python() {
            outline.read_lines()
        } else {
            outline.read_functions()
        }
        for (index, statement) in outline.statements.iter().enumerate() {
            outline.owners[statement.tokens.clone()].fill(Some(index));
        }
        let scope =
            |at| outline.names_variable(at, around[at]).then(|| outline.scope(at, around[at]));
        outline.scopes = (0..count).map(scope).collect();
        outline
    }

    pub fn is_python(&self) -> bool {
        self.code.syntax == Syntax::Script
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.code.word(at)
    }

    pub fn words(&self, tokens: Range<usize>) -> Vec<&str> {
        tokens.map(|at| self.word(at)).collect()
    }

    /// The bytes that some tokens take. There must be one at least.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.code.tokens[tokens.start].range.start..self.code.tokens[tokens.end - 1].range.end
    }

    pub fn replace(&self, tokens: Range<usize>, text: impl Into<String>, cost: usize) -> Edit {
        Edit::new(self.bytes(tokens), text, cost)
    }

    /// The token after the one at `at`, or after the whole bracket that opens there.
    pub fn skip(&self, at: usize) -> usize {
        self.closers.get(at).unwrap_or(&at) + 1
    }

    /// Those of `tokens` that are in no bracket among them.
    pub fn outermost(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(tokens.start), |&at| Some(self.skip(at)));
        all.take_while(move |&at| at < tokens.end)
    }

    /// The parts of `tokens` between the outermost `separators`. None is empty.
    pub fn split(&self, tokens: Range<usize>, separators: &[&str]) -> Vec<Range<usize>> {
        let ends = self.outermost(tokens.clone()).filter(|&at| separators.contains(&self.word(at)));
        let mut start = tokens.start;
        let parts = ends.chain([tokens.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    pub fn is_type(&self, at: usize) -> bool {
        !self.is_python() && is_among(self.word(at), TYPES)
    }

    pub fn is_variable(&self, at: usize) -> bool {
        self.scopes.get(at).is_some_and(Option::is_some)
    }

    /// The variables that the token at `at` could name.
    pub fn variables_at(&self, at: usize) -> BTreeSet<&str> {
        self.declarations_at(at).map(|other| self.word(other)).collect()
    }

    /// Each of these gives edits at each place, so of many only the nearest are taken.
    pub fn variables_near(&self, at: usize) -> BTreeSet<&str> {
        let (mut all, mut near) = (Vec::from_iter(self.declarations_at(at)), BTreeSet::new());
        all.sort_by_key(|other| other.abs_diff(at));
        for other in all {
            if near.insert(self.word(other)) && near.len() == MOST_VARIABLES {
                break;
            }
        }
        near
    }

    fn declarations_at(&self, at: usize) -> impl Iterator<Item = usize> {
        let known = self.scopes.iter().enumerate().filter(move |(other, scope)| {
            (*other < at || self.is_python()) && scope.as_ref().is_some_and(|it| it.contains(&at))
        });
        known.map(|(other, _)| other)
    }

    /// A statement and all those around it, the innermost first.
    pub fn ancestors(&self, statement: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(statement, |&index| self.statements[index].parent)
    }

    /// The statement that follows in the same list.
    pub fn next_sibling(&self, index: usize) -> Option<usize> {
        let Statement { tokens, parent, .. } = &self.statements[index];
        let mut starting = self.ancestors(*self.owners.get(tokens.end)?);
        starting.find(|&other| self.statements[other].parent == *parent)
    }

    pub fn continues_another(&self, index: usize) -> bool {
        self.is_python() && CONTINUATIONS.contains(&self.word(self.statements[index].tokens.start))
    }

    /// What stands before the token on its line, if that is only white space.
    pub fn indentation(&self, at: usize) -> Option<&str> {
        let before = self.code.text[..self.code.tokens[at].range.start].rsplit('\n').next()?;
        before.trim().is_empty().then_some(before)
    }

    /// The edit that puts the statement `new` before or after the one at `index`, where one can stand.
    pub fn add(&self, index: usize, new: &str, is_after: bool, cost: usize) -> Option<Edit> {
        let Statement { form, tokens, is_in_list, .. } = &self.statements[index];
        let splits_chain = match is_after {
            true => self.next_sibling(index).is_some_and(|next| self.continues_another(next)),
            false => self.continues_another(index),
        };
        let is_else_if =
            self.code.before(tokens.start, 1) == "else" && self.word(tokens.start) == "if";
        if splits_chain || is_else_if || matches!(form, Form::Block | Form::Function) {
            return None;
        }
        let gap = match (self.is_python(), self.indentation(tokens.start)) {
            (false, _) => " ".to_owned(),
            (true, Some(indentation)) => format!("\n{indentation}"),
            (true, None) => "; ".to_owned(),
        };
        let bytes = self.bytes(tokens.clone());
        let (at, text) =
            if is_after { (bytes.end, gap + new) } else { (bytes.start, new.to_owned() + &gap) };
        let edit = Edit { is_insertion: true, ..Edit::new(at..at, text, cost) };
        Some(match *is_in_list || self.is_python() {
            true => edit,
            false => {
                let both = edit.within(self.code.text, bytes.clone());
                Edit::new(bytes, format!("{{ {both} }}"), cost)
            }
        })
    }

    /// Whether the token is the last on its line, which no backslash joins to the next.
    fn ends_line(&self, at: usize) -> bool {
        let Some([token, next]) = self.code.tokens.get(at..at + 2) else { return true };
        let gap = &self.code.text[token.range.end..next.range.start];
        gap.contains('\n') && !gap.contains("\\\n")
    }

    fn end_of_line(&self, at: usize) -> usize {
        (at..).find(|&last| self.ends_line(last)).unwrap_or(at) + 1
    }

    fn push(&mut self, form: Form, tokens: Range<usize>, parent: Option<usize>) -> usize {
        let is_in_list = parent.is_none_or(|it| self.statements[it].form != Form::Compound);
        self.statements.push(Statement { form, tokens, parent, is_in_list });
        self.statements.len() - 1
    }

    fn push_piece(&mut self, role: Role, tokens: Range<usize>, statement: usize) {
        self.pieces.extend((!tokens.is_empty()).then_some(Piece { role, tokens, statement }));
    }

    /// Adds a statement that holds no other, with its values.
    fn push_simple(&mut self, form: Form, tokens: Range<usize>, parent: Option<usize>) {
        let index = self.push(form, tokens.clone(), parent);
        let end = tokens.end - usize::from(self.word(tokens.end - 1) == ";");
        let separators: &[&str] = if form == Form::Declaration { &[","] } else { &[] };
        for part in self.split(tokens.start..end, separators) {
            let starts =
                |&at: &usize| self.word(at) == "return" || ASSIGNMENTS.contains(&self.word(at));
            let sign = self.outermost(part.clone()).find(starts);
            self.push_piece(Role::Value, sign.map_or(part.end, |at| at + 1)..part.end, index);
        }
        if form == Form::Simple {
            self.push_piece(Role::Statement, tokens, index);
        }
    }

    fn read_lines(&mut self) {
        let (mut open, mut start) = (Vec::<(usize, usize)>::new(), 0);
        while start < self.code.tokens.len() {
            let last = self
                .outermost(start..self.code.tokens.len())
                .map(|at| self.skip(at) - 1)
                .find(|&last| self.ends_line(last));
            let end = last.unwrap_or(start) + 1;
            let depth = self.indentation(start).map_or(0, str::len);
            open.retain(|&(_, outer)| outer < depth);
            open.iter().for_each(|&(index, _)| self.statements[index].tokens.end = end);
            let parent = open.last().map(|&(index, _)| index);
            let keywords = "if elif else for while def class try except finally with";
            let colon = self.outermost(start..end).find(|&at| self.word(at) == ":");
            if let Some(colon) = colon.filter(|_| is_among(self.word(start), keywords)) {
                let index = match self.word(start) {
                    "def" => self.push(Form::Function, start..end, parent),
                    _ => self.push(Form::Compound, start..end, parent),
                };
                match self.word(start) {
                    "for" => self.push_piece(Role::LoopHead, start + 1..colon, index),
                    "if" | "elif" | "while" => {
                        self.push_piece(Role::Condition, start + 1..colon, index);
                    }
                    _ => {}
                }
                if colon + 1 < end {
                    self.push_simple(Form::Simple, colon + 1..end, Some(index));
                }
                open.extend((open.len() < DEEPEST).then_some((index, depth)));
            } else if !self.code.is(start, Kind::Quoted) || end > start + 1 {
                self.push_simple(Form::Simple, start..end, parent);
            }
            start = end;
        }
    }

    /// Outside functions, a brace is that of a function if a list of parameters comes before it.
    fn read_functions(&mut self) {
        let mut at = 0;
        while at < self.code.tokens.len() {
            let after = self.skip(at);
            let is_trailer = |&it: &usize| self.code.is(it, Kind::Word) || self.word(it) == ",";
            let body = (after..).find(|it| !is_trailer(it)).unwrap_or(after);
            at = if self.word(at) == "#" {
                self.end_of_line(at)
            } else if self.word(at) == "(" && self.word(body) == "{" {
                let index = self.push(Form::Function, at..self.skip(body), None);
                self.read_statement(body..self.skip(body), index, 0)
            } else {
                at + 1
            };
        }
    }

    /// Reads the statement at the start of `room`, and returns where it ends.
    fn read_statement(&mut self, room: Range<usize>, parent: usize, depth: usize) -> usize {
        let start = room.start;
        if room.is_empty() || depth > DEEPEST {
            return room.end;
        }
        let until = |stop| self.outermost(room.clone()).find(|&at| self.word(at) == stop);
        let has_head = self.word(start + 1) == "(";
        let body = if has_head { self.skip(start + 1) } else { start + 1 }.min(room.end);
        let keywords = "if else for while do switch try catch finally";
        match self.word(start) {
            "#" => self.end_of_line(start).min(room.end),
            "case" | "default" => until(":").map_or(room.end, |colon| colon + 1),
            "{" => {
                let end = self.skip(start).min(room.end);
                let (index, mut at) = (self.push(Form::Block, start..end, Some(parent)), start + 1);
                while at + 1 < end {
                    at = self.read_statement(at..end - 1, index, depth + 1);
                }
                end
            }
            // A macro such as `rep(i, n)` is known by the block after it.
            word if is_among(word, keywords) || has_head && self.word(body) == "{" => {
                self.read_compound(start, body..room.end, parent, depth)
            }
            _ => {
                let end = until(";").map_or(room.end, |last| last + 1);
                let form = if self.declares(start) { Form::Declaration } else { Form::Simple };
                self.push_simple(form, start..end, Some(parent));
                end
            }
        }
    }

    fn read_compound(
        &mut self,
        start: usize,
        body: Range<usize>,
        parent: usize,
        depth: usize,
    ) -> usize {
        let index = self.push(Form::Compound, start..body.start, Some(parent));
        let mut head = start + 2..body.start - 1;
        let mut end = self.read_statement(body.clone(), index, depth + 1);
        match (self.word(start), self.word(end)) {
            _ if end == body.end => {}
            ("if", "else") => end = self.read_statement(end + 1..body.end, index, depth + 1),
            ("try", "catch" | "finally") | ("catch", "catch" | "finally") => {
                end = self.read_statement(end..body.end, index, depth + 1);
            }
            ("do", "while") => {
                head = end + 2..self.skip(end + 1) - 1;
                end = (head.end + 2).min(body.end);
            }
            _ => {}
        }
        self.statements[index].tokens.end = end;
        let ends = Vec::from_iter(self.outermost(head.clone()).filter(|&at| self.word(at) == ";"));
        match (self.word(start), &ends[..]) {
            _ if head.end > end => {}
            ("if" | "while" | "do", []) if !self.declares(head.start) => {
                self.push_piece(Role::Condition, head, index);
            }
            ("for", &[first, second]) => {
                self.push_piece(Role::Condition, first + 1..second, index);
                self.push_piece(Role::LoopHead, head, index);
            }
            _ => {}
        }
        end
    }

    fn declares(&self, start: usize) -> bool {
        let mut at = start + 1;
        while ["::", "."].contains(&self.word(at)) {
            at += 2;
        }
        at = self.code.end_of_type_arguments(at).unwrap_or(at);
        while self.word(at) == "[" && self.word(at + 1) == "]" {
            at += 2;
        }
        let is_pointer =
            ["*", "&"].contains(&self.word(at)) && ["=", ";"].contains(&self.word(at + 2));
        let is_named = self.code.is(start, Kind::Word) && !is_among(self.word(start), KEYWORDS);
        is_among(self.word(start), TYPES)
            || (is_named || self.word(start) == "std")
                && (self.code.is(at, Kind::Word) || is_pointer)
    }

    /// `bracket` is the innermost one around the token.
    fn names_variable(&self, at: usize, bracket: Option<usize>) -> bool {
        let (word, before, after) = (self.word(at), self.code.before(at, 1), self.word(at + 1));
        let is_other = match self.is_python() {
            true => {
                let has_prefix = self.code.is(at + 1, Kind::Quoted) && !self.ends_line(at);
                has_prefix
                    || bracket.is_some() && after == "="
                    || is_among(word, "int float str list tuple len")
            }
            false if before == "define" => !self.code.is(at + 1, Kind::Number),
            false => {
                is_among(word, TYPES)
                    || self.code.is(at + 1, Kind::Word)
                    || self.code.end_of_type_arguments(at + 1).is_some()
            }
        };
        self.code.is(at, Kind::Word)
            && !is_other
            && !is_among(word, KEYWORDS)
            && ![".", "->", "::", "class", "struct", "throws"].contains(&before)
            && !["(", "::"].contains(&after)
    }

    fn scope(&self, at: usize, bracket: Option<usize>) -> Range<usize> {
        let mut around = self.ancestors(self.owners[at]).map(|index| &self.statements[index]);
        let limits = |it: &&Statement| match it.form {
            Form::Function => true,
            Form::Block | Form::Compound => !self.is_python(),
            Form::Simple | Form::Declaration => false,
        };
        match (around.find(limits), bracket) {
            (Some(statement), _) => statement.tokens.clone(),
            (None, Some(open)) => open..self.skip(open),
            (None, None) => 0..usize::MAX,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(name: &str, text: &str, role: Role) -> Vec<String> {
        let outline = Outline::new(name, text);
        let own = outline.pieces.iter().filter(|piece| piece.role == role);
        own.map(|piece| outline.code.source(piece.tokens.clone()).to_owned()).collect()
    }

    #[test]
    fn braces_and_indentation_give_the_same_pieces() {
        let c = "int f(int n) {\n int s = 0, t;\n do s++; while (s < n);\n \
                 for (t = 0; t < n; t++) if (t) { s += t; } else g();\n return s;\n}";
        assert_eq!(pieces("a.c", c, Role::Condition), ["s < n", "t", "t < n"]);
        assert_eq!(pieces("a.c", c, Role::Statement), ["s++;", "s += t;", "g();", "return s;"]);
        assert_eq!(pieces("a.c", c, Role::Value), ["0", "t", "s"]);
        let python = "def f(n):\n  for t in n[1:]:\n    if t: s += g(t,\n  1)\n  return s\n";
        assert_eq!(pieces("a.py", python, Role::LoopHead), ["t in n[1:]"]);
        assert_eq!(pieces("a.py", python, Role::Statement), ["s += g(t,\n  1)", "return s"]);
    }

    #[test]
    fn a_variable_is_known_after_its_declaration_and_within_its_block() {
        let text = "int g; void p(int q); int f(int n) { { int a; } for (int i;;) h(); X; int z; }";
        let outline = Outline::new("a.c", text);
        let at = (0..).find(|&at| outline.word(at) == "X").unwrap();
        assert_eq!(Vec::from_iter(outline.variables_at(at)), ["g", "n"]);
    }

    #[test]
    fn of_many_variables_only_the_nearest_are_tried() {
        let text = String::from_iter((100..200).map(|n| format!("v{n} = 0\n"))) + "print(7)\n";
        let outline = Outline::new("a.py", &text);
        let at = (0..).find(|&at| outline.word(at) == "7").unwrap();
        let nearest = Vec::from_iter((170..200).map(|n| format!("v{n}")));
        assert_eq!(Vec::from_iter(outline.variables_near(at)), nearest);
    }
}
