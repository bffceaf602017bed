//! The edits that a program suggests by itself: its mutations and their reverses, another variable,
//! a step of one, a wider type, a statement in another place, and text that fits the answer.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::outline::{Edit, Form, Outline, Piece, Role, Statement};
use crate::base::text::pattern::regex;
use crate::program::lexer::Kind;
use crate::setter::mutate::changes;

/// This is the cost of changing one token in a usual way. Other costs are relative to it.
pub const USUAL: usize = 20;
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const ARITHMETIC: [&str; 6] = ["+", "-", "*", "/", "%", "//"];
/// Each has a type, a wider one, and the conversions of `scanf` and `printf` for that.
const WIDER: [(&str, &str, &str, &str); 5] = [
    ("int", "long long", "lld", "lld"),
    ("int", "double", "lf", "f"),
    ("float", "double", "lf", "f"),
    ("float", "int", "d", "d"),
    ("char", "int", "c", "c"),
];
/// Of an output and its answer, so many bytes are aligned.
const MOST_ALIGNED: usize = 600;

regex! {
    /// Matches the place of a value in a format. The first capture has its width and precision.
    PLACEHOLDER = r"%([-+0-9.]*)(?:l{0,2}[diufgescx])|\{[^{}]*\}"
}
regex!(ATOM = r"(?s)[A-Za-z]+|[0-9]+|.");

/// The output of a failing case, and its answer.
pub struct Miss<'a> {
    pub output: &'a [u8],
    pub answer: &'a [u8],
}

pub fn all(outline: &Outline, name: &str, miss: &Miss) -> Vec<Edit> {
    let is_opened = |&at: &usize| ["[", ".", "->"].contains(&outline.word(at + 1));
    let containers = (0..outline.code.tokens.len()).filter(is_opened).map(|at| outline.word(at));
    let mut editor = Editor { outline, containers: containers.collect(), edits: Vec::new() };
    // The faults that mutation imitates mend nothing, but their reverses do.
    let mutations = changes::changes_to(name, outline.code.text).into_iter();
    for change in mutations.filter(|it| it.fault.is_none()).chain(outline.code.reversed_swaps()) {
        let drops = [";", "pass"].contains(&&*change.replacement);
        editor.edits.push(Edit::new(
            change.range,
            change.replacement,
            USUAL + 4 * usize::from(drops),
        ));
    }
    let texts = [miss.output, miss.answer]
        .map(|text| String::from_utf8_lossy(&text[..text.len().min(MOST_ALIGNED)]));
    let alignment = Alignment::new(&texts[0], &texts[1]);
    for at in 0..outline.code.tokens.len() {
        editor.of_token(at);
        if outline.code.is(at, Kind::Quoted) {
            editor.of_text(at, &alignment);
            editor.of_separator(at);
        }
    }
    outline.pieces.iter().for_each(|piece| editor.of_piece(piece));
    (0..outline.statements.len()).for_each(|index| editor.of_statement(index));
    editor.edits
}

struct Editor<'a> {
    outline: &'a Outline<'a>,
    /// The words that are ever indexed or asked for a member, which a plain number is not.
    containers: HashSet<&'a str>,
    edits: Vec<Edit>,
}

impl<'a> Editor<'a> {
    fn put(&mut self, tokens: Range<usize>, text: impl Into<String>, cost: usize) {
        self.edits.push(self.outline.replace(tokens, text, cost));
    }

    /// Makes one edit of several, which are in order and do not overlap.
    fn put_together(&mut self, parts: &[(Range<usize>, String)], cost: usize) {
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return };
        let whole = self.outline.bytes(first.0.start..last.0.end);
        let (mut text, mut done) = (String::new(), whole.start);
        for (tokens, new) in parts {
            let bytes = self.outline.bytes(tokens.clone());
            text.extend([&self.outline.code.text[done.min(bytes.start)..bytes.start], new]);
            done = bytes.end;
        }
        self.edits.push(Edit::new(whole, text, cost));
    }

    fn source(&self, tokens: Range<usize>) -> &'a str {
        self.outline.code.source(tokens)
    }

    fn of_token(&mut self, at: usize) {
        let Outline { code, owners, statements, .. } = self.outline;
        let (word, before, one) = (code.word(at), code.before(at, 1), at..at + 1);
        let form = owners[at].map(|index| statements[index].form);
        if let Some(length) = code.length_after(at).filter(|length| !length.is_empty()) {
            let old = self.source(length.clone());
            self.put(length.clone(), format!("{old} + 1"), USUAL + 6);
            self.put(length, format!("({old}) * 100"), USUAL + 14);
        }
        if code.is(at, Kind::Number) && word.len() > 1 && word.ends_with('0') {
            self.put(one.clone(), format!("{word}0"), USUAL + 12);
        }
        if matches!(form, None | Some(Form::Function)) {
            return;
        }
        let follows_type = self.outline.is_type(at.wrapping_sub(1));
        let is_named = follows_type
            || form == Some(Form::Declaration)
                && (code.is(at.wrapping_sub(1), Kind::Word) || [",", "*", ">"].contains(&before))
                && ["=", ",", ";", "["].contains(&code.word(at + 1));
        if COMPARISONS.contains(&word) && form != Some(Form::Declaration) {
            COMPARISONS.iter().for_each(|other| self.put(one.clone(), *other, USUAL + 6));
        } else if word == "/" && self.outline.is_python() || word == "//" {
            self.put(one, if word == "/" { "//" } else { "/" }, USUAL);
        } else if ["/", "*"].contains(&word)
            && !self.outline.is_python()
            && code.follows_operand(at)
        {
            // A literal of a wider type widens the whole product or quotient.
            let wide = if word == "/" { "* 1.0 /" } else { "* 1L *" };
            self.put(one, wide, USUAL + 6);
        } else if (self.outline.is_variable(at) || code.is(at, Kind::Number)) && !is_named {
            let is_container = self.containers.contains(word);
            for other in self.outline.variables_near(at) {
                if self.outline.is_python() || self.containers.contains(other) == is_container {
                    self.put(
                        one.clone(),
                        other,
                        USUAL + if code.is(at, Kind::Word) { 10 } else { 14 },
                    );
                }
            }
        }
        if !is_named {
            self.of_operand(at);
        }
    }

    /// Steps a variable, an element or a call by one, or drops it from its sum or product.
    fn of_operand(&mut self, at: usize) {
        let code = &self.outline.code;
        let is_call = code.is(at, Kind::Word) && code.word(at + 1) == "(";
        let is_value =
            self.outline.is_variable(at) || is_call && code.is(at.wrapping_sub(1), Kind::Symbol);
        let Some(end) = code.end_of_operand(at).filter(|_| is_value || code.is(at, Kind::Number))
        else {
            return;
        };
        let (before, after, old) = (code.before(at, 1), code.word(end), self.source(at..end));
        if ARITHMETIC.contains(&before) && code.follows_operand(at - 1) {
            self.put(at - 2..end, code.word(at - 2), USUAL + 3);
        }
        let is_target = ["=", "+=", "-=", "*=", "/=", "++", "--", "in"].contains(&after)
            || ["&", "++", "--", ">>", ".", ";", "{", "}", ")", ":"].contains(&before) && is_call
            || ["&", "++", "--", ">>", ".", "->", "for"].contains(&before);
        if !is_value || is_target {
            return;
        }
        let binds = [before, after].iter().any(|it| ARITHMETIC[1..].contains(it));
        for step in ["+ 1", "- 1"] {
            let new = if binds { format!("({old} {step})") } else { format!("{old} {step}") };
            self.put(at..end, new, USUAL + 8);
        }
        for new in ["0".to_owned(), "1".to_owned(), format!("-{old}"), format!("abs({old})")] {
            self.put(at..end, new, USUAL + 18);
        }
        if self.outline.is_python() && code.before(end, 2) == "." {
            self.put(at..end, format!("{old}()"), USUAL + 4);
        }
    }

    fn of_piece(&mut self, Piece { role, tokens, .. }: &Piece) {
        let (outline, old) = (self.outline, self.source(tokens.clone()));
        let is_python = outline.is_python();
        if *role == Role::Value {
            let after_remainder = (1..outline.code.tokens.len())
                .filter(|&at| outline.word(at - 1) == "%" && !outline.code.is(at, Kind::Symbol));
            for modulus in BTreeSet::from_iter(after_remainder.map(|at| outline.word(at))) {
                self.put(tokens.clone(), format!("({old}) % {modulus}"), USUAL + 16);
            }
            if tokens.len() > 1 {
                let variables = outline.variables_near(tokens.start).into_iter().chain(["0"]);
                variables.for_each(|other| self.put(tokens.clone(), other, USUAL + 22));
            }
        }
        if *role != Role::Condition {
            return;
        }
        // A wrong boundary or connective is often repeated throughout a condition.
        for pairs in [
            &[("<", "<="), (">", ">=")][..],
            &[("<=", "<"), (">=", ">")],
            &[("||", "&&"), ("or", "and")],
            &[("&&", "||"), ("and", "or")],
            &[("=", "==")],
        ] {
            let new =
                |at| pairs.iter().find(|it| it.0 == outline.word(at)).map(|it| it.1.to_owned());
            let parts =
                Vec::from_iter(tokens.clone().filter_map(|at| Some((at..at + 1, new(at)?))));
            self.put_together(&parts, USUAL + parts.len());
        }
        let terms = outline.split(tokens.clone(), &["&&", "||", "and", "or"]);
        for pair in terms.windows(2) {
            let [first, second] = [0, 1].map(|side| self.source(pair[side].clone()));
            let swapped = format!("{second} {} {first}", outline.word(pair[0].end));
            for new in [first, second, &swapped] {
                self.put(pair[0].start..pair[1].end, new, USUAL + 12);
            }
        }
        let negated = if is_python { format!("not ({old})") } else { format!("!({old})") };
        self.put(tokens.clone(), negated, USUAL + 14);
        for constant in if is_python { ["True", "False"] } else { ["1 == 1", "1 == 0"] } {
            self.put(tokens.clone(), constant, USUAL + 20);
        }
    }

    fn of_statement(&mut self, index: usize) {
        let outline = self.outline;
        let Statement { form, tokens, parent, .. } = &outline.statements[index];
        let (first, old) = (outline.word(tokens.start), self.source(tokens.clone()));
        let (is_python, end) = (outline.is_python(), if outline.is_python() { "" } else { ";" });
        match form {
            Form::Block | Form::Function => return,
            Form::Declaration => return self.of_declaration(index),
            Form::Simple if is_python && first != "return" => {
                let printed = (first == "print" && tokens.len() > 3)
                    .then(|| tokens.start + 2..tokens.end - 1);
                let value = printed.map_or(old, |inside| self.source(inside));
                self.put(tokens.clone(), format!("return {value}"), USUAL + 10);
            }
            // A `;` straight after the head of an `if` or a loop is seldom meant.
            Form::Simple if first == ";" => {
                let around = parent.filter(|&it| outline.statements[it].form == Form::Compound);
                if let Some(next) = around.and_then(|it| outline.next_sibling(it)) {
                    let next = outline.statements[next].tokens.clone();
                    self.put(
                        tokens.start..next.end,
                        &outline.code.text
                            [outline.bytes(tokens.clone()).end..outline.bytes(next).end],
                        USUAL,
                    );
                }
            }
            Form::Compound if ["if", "while"].contains(&first) => {
                self.put(
                    tokens.start..tokens.start + 1,
                    if first == "if" { "while" } else { "if" },
                    USUAL + 10,
                );
            }
            Form::Compound if first == "elif" => {
                self.put(tokens.start..tokens.start + 1, "if", USUAL + 10)
            }
            _ => {}
        }
        if *form == Form::Compound && !outline.continues_another(index) {
            self.put(tokens.clone(), if is_python { "pass" } else { ";" }, USUAL + 30);
        }
        self.moves(index);
        let is_last = outline.next_sibling(index).is_none();
        let in_loop = outline.ancestors(*parent).any(|it| {
            ["for", "while", "do", "switch"]
                .contains(&outline.word(outline.statements[it].tokens.start))
        });
        let is_before_case = ["case", "default"].contains(&outline.word(tokens.end));
        for word in ["break", "continue"].iter().filter(|_| in_loop && (is_last || is_before_case))
        {
            self.edits.extend(outline.add(index, &format!("{word}{end}"), true, USUAL + 16));
        }
        for name in outline.variables_near(tokens.start) {
            if is_python && is_last {
                self.edits.extend(outline.add(index, &format!("return {name}"), true, USUAL + 16));
            }
            if !self.containers.contains(name) {
                let cost = USUAL + if *form == Form::Compound { 18 } else { 34 };
                self.edits.extend(outline.add(index, &format!("{name} = 0{end}"), false, cost));
                let step = format!("{name} += 1{end}");
                self.edits.extend(
                    outline.add(index, &step, true, USUAL + 30).filter(|_| in_loop && is_last),
                );
            }
        }
    }

    /// Swaps a statement with the next, joins two `if`s, or moves one into or out of a body.
    fn moves(&mut self, index: usize) {
        let outline = self.outline;
        let Statement { form, tokens, parent, is_in_list } = &outline.statements[index];
        let (old, is_python) = (self.source(tokens.clone()), outline.is_python());
        let indented = |text: &str, from: usize, to: usize| {
            let [from, to] = [from, to].map(|at| outline.indentation(at).unwrap_or_default());
            format!("{to}{}", text.replace(&format!("\n{from}"), &format!("\n{to}")))
        };
        let line_start =
            |at| outline.bytes(at..at + 1).start - outline.indentation(at).map_or(0, str::len);
        let Some(next) = outline.next_sibling(index) else {
            // The last statement of a body may belong after it.
            let mut outer = outline.ancestors(*parent).map(|it| &outline.statements[it]);
            let Some(outer) = outer.find(|it| it.form == Form::Compound) else { return };
            if is_python {
                let bytes = line_start(tokens.start)..outline.bytes(tokens.clone()).end;
                self.edits.push(Edit::new(
                    bytes,
                    indented(old, tokens.start, outer.tokens.start),
                    USUAL + 4,
                ));
            } else if *is_in_list && outer.tokens.end == tokens.end + 1 {
                self.put(tokens.start..tokens.end + 1, format!("}} {old}"), USUAL + 12);
            }
            return;
        };
        let Statement { form: next_form, tokens: next, .. } = &outline.statements[next];
        if !(*is_in_list || is_python) || !matches!(next_form, Form::Simple | Form::Compound) {
            return;
        }
        let second = self.source(next.clone());
        self.put_together(
            &[(tokens.clone(), second.into()), (next.clone(), old.into())],
            USUAL + 14,
        );
        if *form != Form::Compound {
            return;
        }
        if ["if", "elif"].contains(&outline.word(tokens.start)) && outline.word(next.start) == "if"
        {
            self.put(
                next.start..next.start + 1,
                if is_python { "elif" } else { "else if" },
                USUAL + 6,
            );
        }
        let Some(last) = outline.owners[tokens.end - 1] else { return };
        let inner = outline.statements[last].tokens.clone();
        if is_python {
            let bytes = line_start(next.start)..outline.bytes(next.clone()).end;
            self.edits.push(Edit::new(bytes, indented(second, next.start, inner.start), USUAL + 8));
        } else if outline.word(tokens.end - 1) == "}" {
            self.put(tokens.end - 1..next.end, format!("{second} }}"), USUAL + 14);
        } else {
            self.put(
                inner.start..next.end,
                format!("{{ {} }}", self.source(inner.start..next.end)),
                USUAL + 8,
            );
        }
    }

    /// Gives the variables a first value, or a wider type together with the formats that name them.
    fn of_declaration(&mut self, index: usize) {
        let outline = self.outline;
        let Statement { tokens, parent, .. } = &outline.statements[index];
        let parts = outline.split(tokens.start..tokens.end - 1, &[","]);
        let unset = parts
            .iter()
            .filter(|it| outline.outermost((*it).clone()).all(|at| outline.word(at) != "="));
        let mut zeroed = Vec::new();
        for last in unset.map(|part| part.end - 1..part.end) {
            let word = outline.word(last.start);
            let values: &[&str] = if word == "]" { &["{0}"] } else { &["0", "1"] };
            values
                .iter()
                .for_each(|value| self.put(last.clone(), format!("{word} = {value}"), USUAL + 2));
            zeroed.push((last, format!("{word} = {}", values[0])));
        }
        self.put_together(&zeroed, USUAL + 6);
        let declared = parts.iter().filter_map(|it| it.clone().find(|&at| outline.is_variable(at)));
        let declared = Vec::from_iter(declared.map(|at| outline.word(at)));
        let rest = tokens.end..parent.map_or(0, |it| outline.statements[it].tokens.end);
        for (_, wide, read, written) in WIDER.iter().filter(|it| it.0 == outline.word(tokens.start))
        {
            let is_java = outline.code.text.contains("System.");
            let wide = if is_java { wide.trim_start_matches("long ") } else { wide };
            let mut parts = vec![(tokens.start..tokens.start + 1, wide.to_owned())];
            for at in rest.clone().filter(|&at| !is_java && outline.code.is(at, Kind::Quoted)) {
                let conversion = if outline.code.before(at, 2) == "scanf" { read } else { written };
                let arguments = outline.split(at..outline.skip(at - 1) - 1, &[","]);
                let mut arguments = arguments.into_iter().skip(1);
                let format =
                    PLACEHOLDER.replace_all(outline.word(at), |found: &regex::Captures| {
                        let mut words =
                            arguments.next().into_iter().flatten().map(|it| outline.word(it));
                        match found.get(1).filter(|_| words.any(|word| declared.contains(&word))) {
                            Some(width) => format!("%{}{conversion}", width.as_str()),
                            None => found[0].to_owned(),
                        }
                    });
                parts.extend(
                    (format != outline.word(at)).then(|| (at..at + 1, format.into_owned())),
                );
            }
            self.put_together(&parts, USUAL + 5);
        }
    }

    /// Prints the separator that ends the string at `at` only where its `for` loop has another turn.
    fn of_separator(&mut self, at: usize) -> Option<()> {
        let outline = self.outline;
        let (index, literal) = (outline.owners[at]?, outline.word(at));
        let (inside, quote) = literal.split_at_checked(literal.len() - 1)?;
        let mut separators = [", ", ",", " ", "\\t"].into_iter();
        let (kept, separator) = separators.find_map(|it| Some((inside.strip_suffix(it)?, it)))?;
        let piece =
            |role, of| outline.pieces.iter().find(|it| it.role == role && it.statement == of);
        let head = outline.ancestors(Some(index)).find_map(|it| piece(Role::LoopHead, it))?;
        let condition = piece(Role::Condition, head.statement)?.tokens.clone();
        let step = if outline.words(head.tokens.clone()).contains(&"--") { "-" } else { "+" };
        let rest = &self.source(condition.clone())[outline.word(condition.start).len()..];
        let guard = format!("if ({} {step} 1{rest})", outline.word(condition.start));
        let tokens = outline.statements[index].tokens.clone();
        let print = match outline.word(tokens.start) {
            "printf" | "putchar" => format!("printf(\"{separator}\");"),
            "System" => format!("System.out.print(\"{separator}\");"),
            _ => format!("std::cout << \"{separator}\";"),
        };
        let shorter = outline.replace(at..at + 1, format!("{kept}\"").replacen(quote, "\"", 1), 0);
        let new = match kept.len() == 1 && outline.code.before(at, 1) == "(" {
            true => format!("{guard} {}", self.source(tokens.clone())),
            false => format!(
                "{} {guard} {print}",
                shorter.within(outline.code.text, outline.bytes(tokens.clone()))
            ),
        };
        let is_in_list = outline.statements[index].is_in_list;
        self.put(tokens, if is_in_list { new } else { format!("{{ {new} }}") }, USUAL + 8);
        Some(())
    }

    /// Changes a string or a character.
    fn of_text(&mut self, at: usize, alignment: &Alignment) {
        let literal = self.outline.word(at);
        let quote = &literal[..1];
        let Some(inside) = literal[1..].strip_suffix(quote) else { return };
        let mut texts = Vec::new();
        if quote == "'" && !self.outline.is_python() {
            texts.extend([" ", "\\n", "\\t", "\\0"].map(|it| (it.to_owned(), USUAL + 8)));
        } else {
            texts.extend(alignment.fitted(inside).into_iter().map(|it| (it, USUAL - 4)));
            for space in ["\\n", " ", "\\t"] {
                texts.extend(
                    [format!("{inside}{space}"), format!("{space}{inside}")].map(|it| (it, USUAL)),
                );
                texts.extend(
                    [inside.strip_suffix(space), inside.strip_prefix(space)]
                        .into_iter()
                        .flatten()
                        .map(|it| (it.to_owned(), USUAL)),
                );
                texts.extend(
                    [" ", "\\n", "\\t", ""].map(|other| (inside.replace(space, other), USUAL + 6)),
                );
            }
            let bare: String = PLACEHOLDER.find_iter(inside).map(|it| it.as_str()).collect();
            texts.extend([(format!("{bare}\\n"), USUAL + 8), (bare, USUAL + 8)]);
            let precision = format!(".{}", alignment.decimals());
            for width in [&precision, "", "02"] {
                let new =
                    PLACEHOLDER.replace_all(inside, |found: &regex::Captures| match found.get(1) {
                        Some(old) => format!("%{width}{}", &found[0][1 + old.len()..]),
                        None => found[0].to_owned(),
                    });
                texts.push((new.into_owned(), USUAL + 2));
            }
        }
        // A call that would print nothing is better dropped.
        let is_alone = self.outline.code.before(at, 1) == "(" && self.outline.word(at + 1) == ")";
        let is_prompt = self.outline.code.before(at, 2) == "input";
        texts.retain(|(text, _)| text != inside && !(text.is_empty() && is_alone && !is_prompt));
        for (text, cost) in texts {
            self.put(at..at + 1, format!("{quote}{text}{quote}"), cost);
        }
    }
}

/// Tells which part of the answer stands where some part of the output does.
struct Alignment<'a> {
    output: &'a str,
    answer: &'a str,
    /// Each has some bytes of the output, those of the answer in their place, and whether they are equal.
    spans: Vec<(Range<usize>, Range<usize>, bool)>,
}

impl<'a> Alignment<'a> {
    fn new(output: &'a str, answer: &'a str) -> Self {
        let [old, new] =
            [output, answer].map(|text| Vec::from_iter(ATOM.find_iter(text).map(|it| it.as_str())));
        let bytes = |atoms: &[&str], part: Range<usize>| {
            let [start, end] =
                [part.start, part.end].map(|it| atoms[..it].iter().map(|it| it.len()).sum());
            start..end
        };
        let spans = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().map(|it| {
            (bytes(&old, it.old_range()), bytes(&new, it.new_range()), it.tag() == DiffTag::Equal)
        });
        Self { output, answer, spans: spans.collect() }
    }

    /// The places in the answer that may stand for one in the output.
    fn places(&self, at: usize) -> BTreeSet<usize> {
        let touching = self.spans.iter().filter(|(old, ..)| (old.start..=old.end).contains(&at));
        let ends = touching.flat_map(|(old, new, is_equal)| match is_equal {
            true => [new.start + at - old.start; 2],
            false => [new.start, new.end],
        });
        ends.collect()
    }

    /// The format with one of its fixed parts as the answer has it. A part never gains a digit, since
    /// that would be the result of one case.
    fn fitted(&self, format: &str) -> Vec<String> {
        let digits = |text: &str| text.matches(char::is_numeric).count();
        let holes = PLACEHOLDER.find_iter(format).map(|it| it.range());
        let (mut formats, mut start) = (Vec::new(), 0);
        for hole in holes.chain(std::iter::once(format.len()..format.len())) {
            let (before, after) = (&format[..start], &format[hole.start..]);
            let printed = format[start..hole.start].replace("\\n", "\n").replace("\\t", "\t");
            let found =
                [self.output.find(&printed), self.output.rfind(&printed)].into_iter().flatten();
            for at in found {
                let ends = self.places(at + printed.len());
                let parts = self
                    .places(at)
                    .into_iter()
                    .flat_map(|from| ends.iter().map(move |&to| from..to));
                for part in parts.filter_map(|part| self.answer.get(part)) {
                    if digits(part) <= digits(&printed) && !part.contains(['%', '\u{fffd}']) {
                        let part = part.replace('\\', "\\\\").replace('"', "\\\"");
                        let part =
                            part.replace('\n', "\\n").replace('\t', "\\t").replace('\r', "\\r");
                        formats.push(format!("{before}{part}{after}"));
                    }
                }
            }
            start = hole.end;
        }
        formats
    }

    /// How many decimals the answer's first fraction has.
    fn decimals(&self) -> usize {
        let fractions = self.answer.split('.').skip(1);
        let mut lengths = fractions.map(|it| it.bytes().take_while(u8::is_ascii_digit).count());
        lengths.find(|&length| length > 0).unwrap_or(0)
    }
}
