//! The statements. Markdown, and LaTeX that is written for `olymp.sty` as Polygon's is, are turned
//! into the LaTeX that a legacy package needs.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use pulldown_cmark::{Alignment, Event, HeadingLevel, Tag, TagEnd};
use serde_json::{Map, Value, json};

use super::layout::Folder;
use super::{Draft, Version};
use crate::base::files::shown;
use crate::base::text::paths;
use crate::base::units::{MIB, format_size};
use crate::problem::{Statement, UNKNOWN_LANGUAGE};
use crate::setter::statement::markdown::{self, Piece, end_of, is_web_address};
use crate::setter::statement::{self, Format, Reachable, Text, latex, marks_in};

const MOST_FOOTNOTES: u64 = 16 * MIB;

impl Draft<'_> {
    /// Writes the statement in each language, and returns the problem's `name`.
    pub(super) fn statements(&mut self) -> Result<Value> {
        let (problem, mut names) = (self.problem, Map::new());
        let languages = statement::languages(problem);
        for statement in &problem.about.statements {
            let is_unknown = statement.language == UNKNOWN_LANGUAGE;
            ensure!(
                !is_unknown || languages.len() == 1,
                "a package must know the language of {}; give it a name like statement.sv.md, and set `statement` to that",
                shown(&statement.path)
            );
            let language = if is_unknown { "en" } else { &statement.language };
            if !names.contains_key(language) {
                names.insert(language.to_owned(), json!(self.statement(statement, language)?));
            }
        }
        if names.is_empty() {
            self.warn("the package's statement is empty; write statement.md");
            match self.version {
                Version::Legacy => {
                    self.put_statement("problem.en.tex", name_line(&problem.name).as_bytes())?
                }
                Version::Stable => self.put_statement("problem.en.md", b"")?,
            }
        }
        let main = languages.first().and_then(|main| names.get(*main)).cloned();
        Ok(match self.version == Version::Stable && names.keys().any(|language| language != "en") {
            true => names.into(),
            false => main.unwrap_or(json!(problem.name)),
        })
    }

    /// Returns the statement's title.
    fn statement(&mut self, statement: &Statement, language: &str) -> Result<String> {
        let (files, path) = (Reachable::of(self.problem)?, &statement.path);
        match Format::of(path) {
            Format::Markdown => return self.markdown(statement, language),
            Format::Pdf => {
                self.put_statement(&format!("problem.{language}.pdf"), &files.bytes(path)?)?
            }
            Format::Latex => {
                let source = files.text(path)?;
                let source = latex::from_olymp(&source).unwrap_or(source);
                for name in latex::files_of(&source, path, &files)? {
                    self.put_beside(path, &name, &files.bytes(&path.with_file_name(&name))?)?;
                }
                self.put_statement(&format!("problem.{language}.tex"), source.as_bytes())?;
            }
        }
        Ok(statement.title.clone().unwrap_or(self.problem.name.clone()))
    }

    fn markdown(&mut self, statement: &Statement, language: &str) -> Result<String> {
        let (text, is_legacy) =
            (Text::read(self.problem, statement)?, self.version == Version::Legacy);
        for picture in text.pictures.values() {
            let (name, kind) = (&picture.name, picture.kind);
            if !["png", "jpeg"].contains(&kind) && (is_legacy || kind != "svg") {
                let other = if kind == "svg" { ", or use --format 2025-09" } else { "" };
                bail!("this package cannot hold a picture like {name}; convert it to PNG{other}");
            }
            self.put_beside(&statement.path, name, &picture.bytes)?;
        }
        let has_samples = self.out.has("data/sample");
        match is_legacy {
            true => {
                let latex = to_latex(&text).with_context(|| shown(&statement.path))?;
                self.put_statement(&format!("problem.{language}.tex"), latex.as_bytes())?
            }
            false => {
                let body =
                    if has_samples { text.with_sample_mark(false) } else { text.body.clone() };
                self.put_statement(&format!("problem.{language}.md"), body.as_bytes())?;
            }
        }
        self.warnings.extend(text.warnings);
        Ok(text.title)
    }

    /// Writes a file that the statement at `statement` refers to by `name`.
    fn put_beside(&self, statement: &Path, name: &str, bytes: &[u8]) -> Result<()> {
        ensure!(
            paths::stays_inside(Path::new(name)),
            "a package cannot hold {name} for {}; move it beside or below the statement",
            shown(statement)
        );
        match std::fs::read(self.out.path(&self.in_statement_folder(name))) {
            Ok(other) if other != bytes => bail!(
                "two statements have different files called {name}, and a package has one folder for them; rename one"
            ),
            Ok(_) => Ok(()),
            Err(_) => self.put_statement(name, bytes),
        }
    }

    fn put_statement(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.out.put(&self.in_statement_folder(name), bytes)
    }

    fn in_statement_folder(&self, name: &str) -> String {
        format!(
            "{}/{name}",
            if self.version == Version::Legacy { "problem_statement" } else { "statement" }
        )
    }

    /// Gives each interactive sample the dialogue that a package shows in place of its files.
    pub(super) fn interactions(&mut self, folders: &[Folder]) -> Result<()> {
        for (name, case) in folders.iter().filter(|it| it.path == "sample").flat_map(|it| &it.cases)
        {
            match statement::interaction(self.judge, case) {
                Ok(Some(lines)) => {
                    self.out.put(&format!("data/sample/{name}.interaction"), lines.as_bytes())?
                }
                Ok(None) => {}
                Err(error) => {
                    self.warn(format!("the sample {} shows no dialogue: {error:#}", case.id))
                }
            }
        }
        Ok(())
    }
}

fn name_line(title: &str) -> String {
    format!("\\problemname{{{}}}\n\n", escaped(title))
}

pub fn to_latex(text: &Text) -> Result<String> {
    let pieces = markdown::parse(&text.body);
    let notes = pieces.iter().enumerate().filter_map(|(index, (event, _))| match event {
        Event::Start(Tag::FootnoteDefinition(name)) => Some((
            name.to_lowercase(),
            convert(text, &pieces[index + 1..end_of(&pieces, index)], &HashMap::new()),
        )),
        _ => None,
    });
    let notes: HashMap<String, String> = notes.collect();
    let cited = pieces.iter().filter_map(|(event, _)| match event {
        Event::FootnoteReference(name) => notes.get(&name.to_lowercase()).map(String::len),
        _ => None,
    });
    ensure!(
        cited.sum::<usize>() as u64 <= MOST_FOOTNOTES,
        "its footnotes take more than {}, since LaTeX repeats one wherever it is cited; cite each once",
        format_size(MOST_FOOTNOTES)
    );
    Ok(name_line(&text.title) + &convert(text, &pieces, &notes))
}

/// `notes` has the LaTeX of each footnote, by its name.
fn convert(text: &Text, pieces: &[Piece], notes: &HashMap<String, String>) -> String {
    let (mut latex, mut index, mut is_first_cell) = (String::new(), 0, false);
    while let Some((event, _)) = pieces.get(index) {
        let start = index;
        let inner = || &pieces[start + 1..end_of(pieces, start)];
        let mut is_whole = true;
        latex += &match event {
            // A legacy package's samples always follow its statement.
            Event::Start(Tag::Paragraph) if marks_in(inner()).is_some() => String::new(),
            Event::Start(Tag::FootnoteDefinition(_)) => String::new(),
            Event::Start(Tag::CodeBlock(_)) => {
                let code =
                    markdown::plain_text(inner()).replace("\\end{verbatim}", "\\end {verbatim}");
                format!("\\begin{{verbatim}}\n{code}\\end{{verbatim}}\n\n")
            }
            Event::Start(Tag::Image { dest_url, id: width, .. }) => {
                let name = text.pictures.get(&**dest_url).map_or("", |picture| &picture.name);
                let (name, share) = (
                    name.replace(['{', '}', '\\', '%'], ""),
                    width.parse().unwrap_or(60.0) / 100.0,
                );
                format!("\\includegraphics[width={share}\\textwidth]{{{name}}}")
            }
            event => {
                is_whole = false;
                is_first_cell |= matches!(event, Event::Start(Tag::TableHead | Tag::TableRow));
                match event {
                    Event::Text(words) => escaped(words),
                    Event::Code(code) => format!("\\texttt{{{}}}", escaped(code)),
                    Event::InlineMath(formula) => format!("${formula}$"),
                    Event::DisplayMath(formula) => displayed(formula),
                    Event::FootnoteReference(name) => {
                        format!(
                            "\\footnote{{{}}}",
                            notes.get(&name.to_lowercase()).map_or("", |it| it.trim())
                        )
                    }
                    Event::Start(Tag::TableCell) if !std::mem::take(&mut is_first_cell) => {
                        " & ".to_owned()
                    }
                    Event::Start(tag) => opening(tag),
                    Event::End(tag) => closing(*tag).to_owned(),
                    Event::HardBreak => "\\newline{}\n".to_owned(),
                    Event::Rule => "\\noindent\\hrulefill\n\n".to_owned(),
                    _ => "\n".to_owned(),
                }
            }
        };
        index = if is_whole { end_of(pieces, start) + 1 } else { index + 1 };
    }
    latex
}

/// LaTeX refuses some environments of mathematics within `\[` and `\]`.
fn displayed(formula: &str) -> String {
    let environment =
        formula.trim().strip_prefix("\\begin{").and_then(|rest| rest.split(['}', '*']).next());
    match environment {
        Some("align" | "equation" | "gather" | "multline") => formula.to_owned(),
        _ => format!("\\[{formula}\\]"),
    }
}

fn opening(tag: &Tag) -> String {
    let fixed = match tag {
        Tag::Table(columns) => {
            let column = |side: &Alignment| match side {
                Alignment::Right => 'r',
                Alignment::Center => 'c',
                Alignment::Left | Alignment::None => 'l',
            };
            return format!(
                "\\begin{{tabular}}{{{}}}\n",
                columns.iter().map(column).collect::<String>()
            );
        }
        Tag::Link { dest_url, .. } if is_web_address(dest_url) => {
            let address = dest_url.replace('\\', "%5C").replace('{', "%7B").replace('}', "%7D");
            return format!("\\href{{{}}}{{", address.replace('%', "\\%").replace('#', "\\#"));
        }
        Tag::List(Some(first @ (0 | 2..))) => {
            return format!(
                "\\begin{{enumerate}}\n\\setcounter{{enumi}}{{{}}}\n",
                i128::from(*first) - 1
            );
        }
        Tag::Link { .. } => "{",
        Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => "\\section*{",
        Tag::Heading { .. } => "\\subsection*{",
        Tag::BlockQuote(_) => "\\begin{quote}\n",
        Tag::List(Some(_)) => "\\begin{enumerate}\n",
        Tag::List(None) => "\\begin{itemize}\n",
        Tag::Item => "\\item ",
        Tag::Emphasis => "\\emph{",
        Tag::Strong => "\\textbf{",
        Tag::Strikethrough => "\\sout{",
        Tag::Subscript => "\\textsubscript{",
        Tag::Superscript => "\\textsuperscript{",
        _ => "",
    };
    fixed.to_owned()
}

fn closing(tag: TagEnd) -> &'static str {
    match tag {
        TagEnd::Heading(_) => "}\n\n",
        TagEnd::BlockQuote(_) => "\\end{quote}\n\n",
        TagEnd::List(true) => "\\end{enumerate}\n\n",
        TagEnd::List(false) => "\\end{itemize}\n\n",
        TagEnd::Table => "\\end{tabular}\n\n",
        TagEnd::TableHead => " \\\\\n\\hline\n",
        TagEnd::TableRow => " \\\\\n",
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link => "}",
        TagEnd::Subscript | TagEnd::Superscript => "}",
        TagEnd::Paragraph => "\n\n",
        TagEnd::Item => "\n",
        _ => "",
    }
}

fn escaped(text: &str) -> String {
    let escape = |letter| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        // At the start of a row or an item, a bare bracket would open an argument.
        '[' => "{[}".to_owned(),
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '<' | '>' | '|' => format!("${letter}$"),
        '≤' => "$\\le$".to_owned(),
        '≥' => "$\\ge$".to_owned(),
        '≠' => "$\\ne$".to_owned(),
        '−' => "$-$".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}
