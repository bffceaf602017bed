//! Reads the reports of the sanitizers, of the standard library's checks and of `assert`.

use super::finding::{self, Finding, NULL, OUT_OF_BOUNDS, RECURSION, UNSET};
use super::traceback::most_repeated;
use crate::base::text::pattern::regex;
use crate::program::{Builder, Place, Program, SourceMap};
use crate::result::Verdict;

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
