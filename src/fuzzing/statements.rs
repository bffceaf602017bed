//! What must hold of statements in Markdown and in LaTeX.

use std::fs;
use std::sync::LazyLock;

use pulldown_cmark::Event;
use tempfile::TempDir;

use super::problems::folder_with;
use super::texts::{text, words};
use crate::problem::{self, Problem};
use crate::setter::export::kattis::to_latex;
use crate::setter::statement::{Article, Reachable, Text, latex, markdown, render_page};

static PROBLEM: LazyLock<(TempDir, Problem)> = LazyLock::new(|| {
    let folder = folder_with(&[
        ("judge.toml", "format = 1\n[[group]]\nname = 'g'\npoints = 1"),
        ("statement.md", ""),
        ("a", "GIF8"),
        ("cases/g/1.in", ""),
        ("cases/g/1.ans", ""),
    ]);
    let problem = problem::load(Some(folder.path()), &Default::default()).unwrap();
    (folder, problem)
});

/// No raw HTML is left in a statement, all that opens closes, and each piece lies within the source.
/// Its page is well-formed XML, which typst needs.
pub fn markdown(bytes: &[u8]) {
    const WORDS: &str = "<div>@<b>@</b>@<!--@-->@<img src=a>@![](a)@{width=1cm}@\n\n@> @{{subtasks}}@\
        {{remainingsamples}}@\n# Scoring\n@\n## Samples\n@[^a]@|a|b|\n|-|-|\n@<a href=http:a>@$ x $@é";
    let (source, mut open) = (text(bytes, &words(WORDS)), Vec::new());
    for (event, place) in markdown::parse(&source) {
        assert!(place.end <= source.len());
        match event {
            Event::Start(tag) => open.push(tag.to_end()),
            Event::End(end) => assert_eq!(open.pop(), Some(end)),
            event => assert!(!matches!(event, Event::Html(_) | Event::InlineHtml(_))),
        }
    }
    assert!(open.is_empty());
    publish(&source);
}

pub fn formulas(bytes: &[u8]) {
    const WORDS: &str = r"\over @\choose @\rm @\frac@\sqrt@\left(@\right)@\text{@\mbox{@\substack{@\begin{cases}@\end{cases}@\\@\color{@\operatorname{@\not@é";
    publish(&format!("$${}$$", text(bytes, &words(WORDS))));
}

fn publish(source: &str) {
    let (problem, statement) = (&PROBLEM.1, &PROBLEM.1.about.statements[0]);
    fs::write(&statement.path, source).unwrap();
    let Ok(text) = Text::read(problem, statement) else { return };
    drop((to_latex(&text), text.with_sample_mark(true)));
    let Ok(article) = Article::new(problem, "A".to_owned(), text, Vec::new()) else { return };
    let page = render_page(None, &[article], &mut |picture| picture.name.clone()).unwrap();
    let body = page.trim_start_matches("<!DOCTYPE html>");
    let tree = roxmltree::Document::parse(body).unwrap_or_else(|why| panic!("{why}: {page}"));
    assert!(!tree.descendants().any(|node| node.has_tag_name("script")));
}

/// Any LaTeX can be rewritten and searched for its files.
pub fn latex(bytes: &[u8]) {
    const WORDS: &str = r"\begin{problem}{a}{}{}{}{}@\end{problem}@\begin{example}@\end{example}@\InputFile@\includegraphics[@\illustration{1}{@\input{@é";
    let (source, problem) = (text(bytes, &words(WORDS)), &PROBLEM.1);
    let source = latex::from_olymp(&source).unwrap_or(source);
    let (path, files) = (&problem.about.statements[0].path, Reachable::of(problem).unwrap());
    drop(latex::files_of(&source, path, &files));
}
