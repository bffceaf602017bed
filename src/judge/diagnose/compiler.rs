//! Reads what a compiler printed, and the reports of the checks that it builds in: the sanitizers,
//! the standard library's and `assert`. Most warnings explain no failure, so each needs something
//! in the run to bear it out.

use super::finding::{self, Finding, NO_RETURN, NULL, OUT_OF_BOUNDS, RECURSION, UNSET};
use super::traceback::most_repeated;
use crate::base::text::pattern::regex;
use crate::base::text::shorten;
use crate::program::lexer::{self, Syntax};
use crate::program::{Builder, Place, Program, SourceMap};
use crate::result::Verdict;

const LONGEST: usize = 200;

regex! {
    ERROR = [
        r"^\S.*?: (?:fatal )?error: (.+)",
        r"^\S.*\(\d+(?:,\d+)?\):? (?:error CS\d+|Error|Fatal): (.+)",
        r"^error(?:\[\w+\])?: (.+)",
        r"^(?:Sorry: )?\w+Error: (.+)",
        r"(undefined reference to .+|multiple definition of [^;]+|syntax error.*)",
        r"^\S.*\.go:\d+:\d+: (.+)"].join("|")
}

regex!(MESSAGE_FOLLOWS = r"^\S.*\.hs:.*: error:( \[GHC-\d+\])?$");

pub fn first_error<'a>(output: &str, source_map: &'a SourceMap) -> Option<Finding<'a>> {
    let lines: Vec<&str> = output.lines().collect();
    let (at, message) = lines.iter().enumerate().find_map(|(at, line)| {
        if MESSAGE_FOLLOWS.is_match(line) {
            return Some((at, lines.get(at + 1)?.trim_start_matches([' ', '•', '*'])));
        }
        Some((at, ERROR.captures(line)?.iter().skip(1).flatten().next()?.as_str()))
    })?;
    // Python and templates name the place before the message, and Rust just after it.
    let after = lines.get(at + 1).filter(|line| line.trim_start().starts_with("-->"));
    let mut near = after.into_iter().chain(lines[..=at].iter().rev());
    let finding = Finding::new(format!("it does not compile: {}", shorten(message, LONGEST)));
    Some(finding.at(near.find_map(|line| source_map.place_in(line))))
}

const FORMAT: &str = "a printf or scanf format does not fit its argument";

/// What the runs showed.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    /// The checked build, whose unset variables hold other values, behaved differently.
    pub differs: bool,
    /// The output is the answer cut to 32 bits.
    pub wraps: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Such as `%d` for a `double`, which is wrong for every value.
    WrongFormat,
    /// A function whose result is used has no `return` at all.
    NeverReturns,
    Unset,
    MaybeUnset,
    MayNotReturn,
    /// Such as `%d` for a `long long`, which is right for small values.
    NarrowFormat,
}

pub struct Warnings<'a>(Vec<(Kind, Finding<'a>)>);

impl<'a> Warnings<'a> {
    pub fn read(printed: &str, source_map: &'a SourceMap) -> Self {
        let read = |line: &str| {
            let (place, message) = line.split_once(": warning: ")?;
            let (place, (message, option)) =
                (source_map.place_in(place)?, message.rsplit_once(" [-W")?);
            let (kind, words) = match option.trim_end_matches([']', '=']) {
                "uninitialized" => (Kind::Unset, UNSET),
                "maybe-uninitialized" | "sometimes-uninitialized" => (Kind::MaybeUnset, UNSET),
                "return-type" => (missing_return(message, place)?, NO_RETURN),
                "format" | "format-insufficient-args" => (format(message)?, FORMAT),
                _ => return None,
            };
            Some((kind, Finding::new(words).quoting(message).at(Some(place))))
        };
        let mut all: Vec<_> = printed.lines().filter_map(read).collect();
        all.sort_by_key(|&(kind, _)| kind);
        Self(all)
    }

    pub fn explaining(&self, signs: Signs) -> Option<Finding<'a>> {
        let is_borne_out = |kind| match kind {
            Kind::WrongFormat | Kind::NeverReturns => true,
            Kind::Unset | Kind::MaybeUnset | Kind::MayNotReturn => signs.differs,
            Kind::NarrowFormat => signs.differs || signs.wraps,
        };
        self.0.iter().find(|(kind, _)| is_borne_out(*kind)).map(|(_, finding)| finding.clone())
    }

    /// The warning about the line at which a sanitizer stopped, which is then the deeper cause.
    pub fn behind(&self, fault: &Finding) -> Option<Finding<'a>> {
        let is_behind = |(kind, warning): &&(Kind, Finding)| match kind {
            Kind::Unset | Kind::MaybeUnset if fault.words == UNSET => true,
            Kind::Unset | Kind::WrongFormat => warning.place == fault.place,
            Kind::MaybeUnset => warning.place == fault.place && fault.words.contains("overflows"),
            Kind::NarrowFormat => warning.place == fault.place && warning.particulars.contains('*'),
            Kind::NeverReturns | Kind::MayNotReturn => false,
        };
        let all = self.0.iter().filter(is_behind).map(|(_, warning)| warning);
        all.min_by_key(|warning| warning.place != fault.place).cloned()
    }
}

/// `None` for `main`, and for a function whose result nothing uses.
fn missing_return(message: &str, end: Place) -> Option<Kind> {
    if !message.contains("non-void") {
        return None;
    }
    let above: Vec<&str> = end.text.lines().take(end.line).collect();
    let above = lexer::spaced(&above.join("\n"), Syntax::C);
    let tokens: Vec<&str> = above.split_whitespace().collect();
    let close = tokens.iter().rposition(|&token| token == "}")?;
    let mut depth = 0;
    let open = tokens[..=close].iter().rposition(|&token| {
        depth += i32::from(token == "}") - i32::from(token == "{");
        depth == 0
    })?;
    let name = tokens[tokens[..open].iter().rposition(|&token| token == "(")?.checked_sub(1)?];
    let all = lexer::spaced(end.text, Syntax::C);
    let all: Vec<&str> = all.split_whitespace().collect();
    let is_used = all.windows(3).any(|three| {
        let is_operator =
            three[0].ends_with(['=', '(', ',', '+', '-', '/', '<', '>', '!', '&', '|']);
        three[1..] == [name, "("] && (is_operator || three[0] == "return")
    });
    let has_return = tokens[open..close].iter().any(|token| ["return", "exit"].contains(token));
    (is_used && name != "main").then_some(if has_return {
        Kind::MayNotReturn
    } else {
        Kind::NeverReturns
    })
}

/// `None` where the two types differ only in name.
fn format(message: &str) -> Option<Kind> {
    if message.contains("expects a matching") || message.contains("conversions than data") {
        return Some(Kind::WrongFormat);
    }
    let (wanted, given) = message.split_once(" type ")?.1.split_once(" has type ")?;
    let wanted = wanted.split(',').next()?;
    let class =
        |name: &str| (name.contains('*'), name.contains("double") || name.contains("float"));
    let size = |name: &str| {
        let words = ["char", "short", "float", "long double", "double", "long"];
        words.iter().position(|word| name.contains(word))
    };
    if class(wanted) != class(given) || (class(wanted).1 && size(wanted) != size(given)) {
        return Some(Kind::WrongFormat);
    }
    (size(wanted) != size(given)).then_some(Kind::NarrowFormat)
}

const UNDEFINED: &str = ": runtime error: ";
const ADDRESS: &str = "ERROR: AddressSanitizer: ";
const MOST_FRAMES: usize = 64;
/// What an unset `int` or `long` holds in a checked build, on the stack and on the heap.
const UNSET_VALUES: [&str; 4] =
    ["-16843010", "-72340172838076674", "-1094795586", "-4702111234474983746"];

const WILD: &str =
    "it uses memory that is not its own, by a bad pointer or an index far out of bounds";
const LARGE_LOCAL: &str = "a local array is too large for the stack";
const UNCAUGHT: &str = "it throws an exception that nothing catches";
const ABORTS: &str = "it calls abort";

const UNTERMINATED: &str =
    "it reads a string past the end of its array: the string has no closing '\\0'";
const LONG_STRING: &str =
    "it stores a string in an array that is too short for it and its closing '\\0'";
const SMALL_ARRAY: &str =
    "a library function that it calls goes past the end of an array or variable";

regex!(USES_STRING = r"%\d*[s\[]|\b(f?puts|f?gets|sprintf|ato[ilf]|str\w+)\s*\(|\bc(in|out)\b");

/// The stack of a report.
#[derive(Default)]
pub struct Stack<'a> {
    /// These are the program's own frames, the innermost first.
    pub own: Vec<Place<'a>>,
    /// Whether the fault happened in a function of the C library, which the program called.
    pub is_in_library: bool,
}

pub struct Report<'t> {
    /// The sanitizer's first line.
    line: &'t str,
    /// The lines before it, where a library says why it aborts.
    before: &'t str,
    /// All from its first line on.
    rest: &'t str,
}

pub fn reports(stderr: &str) -> impl Iterator<Item = Report<'_>> {
    let starts = stderr.split_inclusive('\n').scan(0, |next, line| {
        *next += line.len();
        Some((*next - line.len(), line))
    });
    (starts.filter(|(_, line)| line.contains(UNDEFINED) || line.contains(ADDRESS))).map(
        |(at, line)| Report { line: line.trim_end(), before: &stderr[..at], rest: &stderr[at..] },
    )
}

pub fn shows_unset_value(text: &str) -> bool {
    UNSET_VALUES.iter().any(|value| text.contains(value))
}

impl<'t> Report<'t> {
    /// Whether the run went on after it.
    pub fn is_overflow(&self) -> bool {
        self.line.contains(UNDEFINED)
            && finding::words_for(self.line).is_some_and(|words| words.contains("overflows"))
    }

    pub fn is_abort(&self) -> bool {
        self.line.contains("Sanitizer: ABRT")
    }

    pub fn stack<'a>(
        &self,
        builder: &Builder,
        program: &Program,
        source_map: &'a SourceMap,
    ) -> Stack<'a> {
        if let Some(place) = source_map.place_in(self.line) {
            return Stack { own: vec![place], is_in_library: false };
        }
        let frames = self.frames();
        let is_runtime =
            |frame: &&str| ["libasan", "sanitizer"].iter().any(|it| frame.contains(it));
        let lines = builder.symbolized(program, &frames);
        let own = lines.lines().filter_map(|line| source_map.place_in(line)).collect();
        Stack { own, is_in_library: frames.first().is_some_and(is_runtime) }
    }

    fn frames(&self) -> Vec<&'t str> {
        let is_frame = |line: &&str| line.trim_start().starts_with('#');
        let stack = self.rest.lines().skip_while(|line| !is_frame(line)).take_while(is_frame);
        stack.take(MOST_FRAMES).collect()
    }

    /// `verdict` is that of the run without checks.
    pub fn finding<'a>(&self, stack: Stack<'a>, verdict: Verdict) -> Option<Finding<'a>> {
        let Stack { own, is_in_library } = stack;
        let (innermost, has_crashed) = (own.first().copied(), verdict == Verdict::Re);
        let finding = if let Some((_, message)) = self.line.split_once(UNDEFINED) {
            match shows_unset_value(message) {
                true => Finding::new(UNSET),
                false => Finding::new(finding::words_for(message)?).quoting(message),
            }
        } else if self.line.contains("stack-overflow") {
            // The checks make every call's share of the stack larger.
            return match own.len() > MOST_FRAMES / 4 {
                true if verdict != Verdict::Wa => {
                    Some(Finding::new(RECURSION).at(most_repeated(own)))
                }
                false if has_crashed => Some(Finding::new(LARGE_LOCAL).at(innermost)),
                _ => None,
            };
        } else if self.line.contains("Sanitizer: SEGV") {
            let is_null = self.rest.contains("points to the zero page");
            Finding::new(if is_null { NULL } else { has_crashed.then_some(WILD)? })
        } else if self.is_abort() {
            self.abort().or_else(|| has_crashed.then(|| Finding::new(ABORTS)))?
        } else {
            let kind = self.line.split_once(ADDRESS)?.1.split(" on ").next()?;
            let words = match finding::words_for(self.line)? {
                // No index of the program's is to blame for what a library function does.
                OUT_OF_BOUNDS if is_in_library => match innermost.map(|place| place.code()) {
                    Some(code) if !USES_STRING.is_match(code) => SMALL_ARRAY,
                    Some(_) if self.rest.contains("\nREAD of size") => UNTERMINATED,
                    Some(_) => LONG_STRING,
                    None => SMALL_ARRAY,
                },
                words => words,
            };
            Finding::new(words).quoting(kind.split([':', '(']).next()?)
        };
        Some(finding.at(innermost))
    }

    fn abort<'a>(&self) -> Option<Finding<'a>> {
        let last: Vec<&str> = self.before.lines().rev().take(6).collect();
        let after = |start: &str| last.iter().find_map(|line| Some(&line[line.find(start)?..]));
        if let Some(assertion) = after("Assertion ") {
            let broken = "it breaks a rule of the standard library";
            return Some(
                Finding::new(finding::words_for(assertion).unwrap_or(broken)).quoting(assertion),
            );
        }
        let thrown = after("instance of ")?.trim_start_matches("instance of ").trim_matches('\'');
        let what = after("what():").unwrap_or_default().trim_start_matches("what():").trim();
        let headline =
            if what.is_empty() { thrown.to_owned() } else { format!("{thrown}: {what}") };
        Some(Finding::new(finding::words_for(&headline).unwrap_or(UNCAUGHT)).quoting(&headline))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_first_error_has_its_line() {
        for (file, printed) in [
            ("a.cs", "Compilation failed: 1 error(s)\na.cs(2,2): error CS0103: no x"),
            ("a.pas", "a.pas(2,2) Error: no x\na.pas(3) Fatal: There were 1 errors"),
            ("a.hs", "\na.hs:2:9: error: [GHC-88464]\n    • no x\n  |"),
            ("a.kt", "a.kt:2:10: error: no x"),
        ] {
            let source_map = SourceMap::of(file, "a\nb\nc\n");
            let cause = first_error(printed, &source_map).unwrap().into_cause(false);
            assert_eq!((&*cause.what, cause.line), ("it does not compile: no x", Some(2)));
        }
    }

    #[test]
    fn a_format_is_judged_by_how_far_its_types_differ() {
        let kind = |wanted, given| {
            format(&format!(
                "format ‘%’ expects argument of type ‘{wanted}’, but argument 2 has type ‘{given}’"
            ))
        };
        assert!(kind("int", "double") == Some(Kind::WrongFormat));
        assert!(kind("int *", "int") == Some(Kind::WrongFormat));
        assert!(kind("float *", "double *") == Some(Kind::WrongFormat));
        assert!(kind("int", "long long int") == Some(Kind::NarrowFormat));
        assert!(kind("long int", "long long int").is_none());
        assert!(kind("char *", "char (*)[20]").is_none());
    }

    #[test]
    fn a_missing_return_matters_only_where_the_result_is_used() {
        let kind = |text| missing_return("non-void", Place { file: "a.c", line: 1, text });
        assert!(kind("int f(int a) { a + 1; }\nint x = f(1);") == Some(Kind::NeverReturns));
        assert!(
            kind("int f(int a) { if (a) { return 1; } }\nx = f(1);") == Some(Kind::MayNotReturn)
        );
        assert!(kind("int f(int a) { puts(\"\"); }\nint main() { f(1); }").is_none());
    }
}
