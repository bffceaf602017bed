//! A statement written for `olymp.sty`, as Polygon's are, in the LaTeX of a package.

use std::path::Path;

use regex_lite::{Captures, Regex};

const BEGIN: &str = "\\begin{problem}";
/// The title, the two file names and the two limits.
const HEADER_ARGUMENTS: usize = 5;
/// Polygon keeps each statement in a folder that is named for its language.
const LANGUAGES: &str = "arabic:ar belarusian:be chinese:zh french:fr german:de italian:it \
    japanese:ja kazakh:kk korean:ko persian:fa polish:pl portuguese:pt romanian:ro russian:ru \
    spanish:es turkish:tr ukrainian:uk uzbek:uz vietnamese:vi";

/// The two letters of the statement's language.
pub fn language_of(statement: &Path) -> &'static str {
    let mut known = LANGUAGES.split_whitespace().filter_map(|pair| pair.split_once(':'));
    let folder = statement.parent().unwrap_or(statement);
    known.find(|(name, _)| folder.ends_with(name)).map_or("en", |(_, code)| code)
}

/// `None` for any other LaTeX. The examples are dropped, since a package shows its samples.
pub fn converted(latex: &str) -> Option<String> {
    let (title, mut rest) = argument(latex.split_once(BEGIN)?.1)?;
    for _ in 1..HEADER_ARGUMENTS {
        rest = argument(rest)?.1;
    }
    let body = rest.split("\\end{problem}").next()?;
    let examples = r"(?s)\\begin\{example[a-z]*\}.*?\\end\{example[a-z]*\}";
    let body = Regex::new(examples).ok()?.replace_all(body, "");
    let body = Regex::new(r"\\(\\|[A-Za-z]+)").ok()?.replace_all(&body, |found: &Captures| {
        let heading = match &found[1] {
            "InputFile" => "Input",
            "OutputFile" => "Output",
            name @ ("Interaction" | "Scoring" | "Note" | "Notes" | "Explanation"
            | "Explanations" | "Constraints" | "Specification") => name,
            "Example" | "Examples" => return String::new(),
            "t" => return "\\texttt".to_owned(),
            "s" => return "\\sout".to_owned(),
            _ => return found[0].to_owned(),
        };
        format!("\\section*{{{heading}}}")
    });
    Some(format!("\\problemname{{{title}}}\n\n{}\n", body.trim()))
}

/// The text in the braces at the start, and what follows them.
fn argument(text: &str) -> Option<(&str, &str)> {
    let (text, mut depth) = (text.trim_start().strip_prefix('{')?, 1);
    let end = text.find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}

/// The names in `\includegraphics`.
pub fn pictures(latex: &str) -> impl Iterator<Item = &str> {
    let calls = latex.split("\\includegraphics").skip(1);
    calls.filter_map(|call| Some(argument(&call[call.find('{')?..])?.0.trim()))
}
