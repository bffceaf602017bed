//! Reads what a compiler printed: the first error, or the warning that explains a failure. Most
//! warnings explain none, so each needs something in the run to bear it out.

use super::finding::{Finding, NO_RETURN, UNSET};
use crate::base::text::pattern::regex;
use crate::base::text::shorten;
use crate::program::lexer::{self, Syntax};
use crate::program::{Place, SourceMap};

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
