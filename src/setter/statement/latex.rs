//! Statements that a package brings in LaTeX.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::Captures;

use super::files::{Format, Reachable};
use super::programs;
use crate::base::files::shown;
use crate::base::text::pattern::ascii;
use crate::base::text::pattern::compiled;
use crate::base::text::{shorten, some_of};
use crate::problem::{Problem, Statement};
use crate::runner::Runner;

const BEGIN: &str = "\\begin{problem}";
/// These are the title, the two file names and the two limits.
const HEADER_ARGUMENTS: usize = 5;
/// LaTeX tries these after a name that has no extension.
const EXTENSIONS: [&str; 6] = ["", ".pdf", ".png", ".jpg", ".jpeg", ".tex"];

/// These are the commands of a Kattis package, and figures that stay where they are written.
const DEFINITIONS: &str = r"\newcommand{\problemname}[1]{}
\newcommand{\illustration}[3]{\par\includegraphics[width=#1\textwidth]{#2}\par #3\par}
\newcommand{\nextsample}{\par\{\{nextsample\}\}\par}
\newcommand{\remainingsamples}{\par\{\{remainingsamples\}\}\par}
\newenvironment{Input}{\section*{Input}}{}
\newenvironment{Output}{\section*{Output}}{}
\newenvironment{Interaction}{\section*{Interaction}}{}
\newenvironment{wrapfigure}[3][]{\par}{\par}
\renewenvironment{figure}[1][]{\par}{\par}
\renewcommand{\caption}[1]{\par #1\par}
";
/// These commands only arrange a page, so nothing is lost where pandoc skips them.
const LAYOUT: &str = r"^\\([be]group|noindent|centering|ragged|[hv](skip|space|fill)|(small|med|big)skip|(new|clear)page|pagebreak|setlength|[a-z]*(width|size)|[lL]arge|small|[hH]uge|tiny)";

/// Turns the LaTeX at `statement` into Markdown. The second value is a warning of what that lacks.
pub fn to_markdown(
    problem: &Problem,
    statement: &Path,
    files: &Reachable,
    runner: &Runner,
) -> Result<(String, Option<String>)> {
    let source = files.text(statement)?;
    let mut latex = from_olymp(&source).unwrap_or(source);
    for (name, value) in &problem.about.constants {
        latex = latex.replace(&format!("\\constant{{{name}}}"), value);
    }
    // pandoc sees no files, and so cannot add an extension to a picture's name.
    let names = files_of(&latex, statement, files)?;
    let (mut markdown, said) = programs::convert(&format!("{DEFINITIONS}{latex}"), runner)
        .with_context(|| shown(statement))?;
    for (stem, name) in names.iter().filter_map(|name| Some((name.rsplit_once('.')?.0, name))) {
        markdown = markdown.replace(&format!("src=\"{stem}\""), &format!("src=\"{name}\""));
        markdown = markdown.replace(&format!("]({stem})"), &format!("]({name})"));
    }
    let layout = compiled(LAYOUT);
    let skipped = said.lines().filter_map(|line| line.strip_prefix("[INFO] Skipped '"));
    let skipped = skipped.map(|it| shorten(it.split("' at ").next().unwrap_or(it), 40));
    let skipped = Vec::from_iter(skipped.filter(|it| !layout.is_match(it)));
    let lost = skipped
        .iter()
        .map(String::as_str)
        .find(|it| it.starts_with("\\begin") || it.contains("input"));
    let lost = lost.or(said.contains("Could not load").then_some("a file that it includes"));
    let lost =
        lost.or(markdown.contains("<table").then_some("a table with merged cells or paragraphs"));
    ensure!(
        lost.is_none(),
        "{}: minos cannot render {}; write the statement in Markdown, or put a PDF of it beside it",
        shown(statement),
        lost.unwrap_or_default()
    );
    let warning =
        format!("{}: {} is left out, so look at the result", shown(statement), some_of(&skipped));
    Ok((markdown, (!skipped.is_empty()).then_some(warning)))
}

/// The title of a statement that is not Markdown. A package that states no name is known by its folder,
/// and a plain `\problemname` is better than that.
pub fn title(problem: &Problem, statement: &Statement, files: &Reachable) -> Result<String> {
    let stated = statement.title.clone().unwrap_or(problem.name.clone());
    if Format::of(&statement.path) != Format::Latex
        || problem.origin.file_stem() != Some(stated.as_ref())
    {
        return Ok(stated);
    }
    let latex = files.text(&statement.path)?;
    let own = latex.split_once("\\problemname").and_then(|(_, rest)| argument(rest));
    let own =
        own.map(|(title, _)| title.trim()).filter(|it| !it.is_empty() && !it.contains(['\\', '$']));
    Ok(own.map_or(stated, str::to_owned))
}

/// Rewrites LaTeX for `olymp.sty` as that of a Kattis package. It gives `None` for any other LaTeX. The examples are dropped, since a package shows its samples.
pub fn from_olymp(latex: &str) -> Option<String> {
    let (title, mut rest) = argument(latex.split_once(BEGIN)?.1)?;
    for _ in 1..HEADER_ARGUMENTS {
        rest = argument(rest)?.1;
    }
    let body = rest.split("\\end{problem}").next()?;
    let examples = r"(?s)\\begin\{example[a-z]*\}.*?\\end\{example[a-z]*\}";
    let body = compiled(examples).replace_all(body, "");
    let body = compiled(r"\\(\\|[A-Za-z]+)").replace_all(&body, |found: &Captures| {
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

/// The names of the files that the LaTeX at `statement` brings in, from beside it.
pub fn files_of(latex: &str, statement: &Path, files: &Reachable) -> Result<Vec<String>> {
    let commands = r"includegraphics|input|include|[vV]erbatim[iI]nput|lstinputlisting|illustration\s*\{[^{}]*\}";
    let call = ascii(&format!(r"\\(?:{commands})\*?\s*(?:\[[^\]]*\])?\s*\{{([^{{}}#]*)\}}"))?;
    let latex = compiled(r"(?m)(^|[^\\])%.*").replace_all(latex, "$1");
    let find = |found: Captures| {
        let mut names =
            EXTENSIONS.iter().map(|extension| format!("{}{extension}", found[1].trim()));
        let name = names.find(|name| statement.with_file_name(name).is_file());
        let name = name.unwrap_or_else(|| found[1].to_owned());
        files.resolve(&statement.with_file_name(&name)).with_context(|| shown(statement))?;
        Ok(name)
    };
    call.captures_iter(&latex).map(find).collect()
}
