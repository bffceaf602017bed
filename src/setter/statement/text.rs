//! One statement in Markdown, read and checked.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Captures;

use super::files::{Format, Picture, Reachable};
use super::markdown::{self, Piece, is_web_address};
use super::outline::{Outline, REMAINING_SAMPLES, SUBTASKS};
use super::subtasks::{self, Words};
use crate::base::files::shown;
use crate::base::text::pattern::regex;
use crate::base::text::shorten;
use crate::base::units::{MIB, format_size};
use crate::problem::{Problem, Statement};

const ALL_PICTURES: u64 = 64 * MIB;
/// An error lists this many of a statement's faults.
const MOST_FAULTS: usize = 10;

pub struct Text {
    pub language: String,
    pub title: String,
    /// The Markdown below the title, with the table of subtasks in its place.
    pub body: String,
    /// The key is the address as the statement writes it.
    pub pictures: BTreeMap<String, Picture>,
    /// What keeps the statement from being published. Each names its file and line.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
}

impl Text {
    /// Reads a statement in Markdown that has no faults.
    pub fn read(problem: &Problem, statement: &Statement) -> Result<Self> {
        let files = Reachable::of(problem)?;
        Self::parse(problem, statement, &files, files.text(&statement.path)?).without_faults()
    }

    pub(super) fn without_faults(self) -> Result<Self> {
        let listed = &self.faults[..self.faults.len().min(MOST_FAULTS)];
        ensure!(listed.is_empty(), "{}", listed.join("\n"));
        Ok(self)
    }

    pub(super) fn parse(
        problem: &Problem,
        statement: &Statement,
        files: &Reachable,
        mut source: String,
    ) -> Self {
        for (name, value) in &problem.about.constants {
            source = source.replace(&format!("{{{{{name}}}}}"), value);
        }
        let source = with_tight_formulas(source);
        let pieces = markdown::parse(&source);
        let (title, start) = title(problem, statement, &Outline::of(&source, &pieces));
        let body = source[start..].trim_start_matches('\n').to_owned();
        let mut text = Self {
            body: with_subtasks(body, problem, Words::of(&statement.language)),
            language: statement.language.clone(),
            title,
            pictures: BTreeMap::new(),
            faults: Vec::new(),
            warnings: Vec::new(),
        };
        text.check(statement, files, &source, &pieces);
        text
    }

    fn check(&mut self, statement: &Statement, files: &Reachable, source: &str, pieces: &[Piece]) {
        let line_ends = Vec::from_iter(source.match_indices('\n').map(|(at, _)| at));
        let (file, is_converted) =
            (shown(&statement.path), Format::of(&statement.path) == Format::Latex);
        let at = |byte: usize, what: String| match is_converted {
            true => format!("{file}: {what}"),
            false => format!("{file}:{}: {what}", line_ends.partition_point(|&end| end < byte) + 1),
        };
        let mut room = ALL_PICTURES;
        for (event, place) in pieces {
            let mut fault = |what| self.faults.push(at(place.start, what));
            match event {
                Event::InlineMath(formula) | Event::DisplayMath(formula) => {
                    if let Err(why) =
                        markdown::to_mathml(formula, matches!(event, Event::DisplayMath(_)))
                    {
                        fault(format!("the formula `{}` does not render: {why}", excerpt(formula)));
                    }
                }
                Event::Start(Tag::Image { dest_url, .. }) => {
                    let picture = match self.pictures.entry(dest_url.to_string()) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => match files.picture(&statement.path, dest_url) {
                            Ok(picture) => new.insert(picture),
                            Err(error) => {
                                fault(format!("cannot show a picture: {error:#}"));
                                continue;
                            }
                        },
                    };
                    // A page holds a picture once for each time that it is shown.
                    let Some(left) = room.checked_sub(picture.bytes.len() as u64) else {
                        let limit = format_size(ALL_PICTURES);
                        return fault(format!(
                            "the pictures are larger than {limit} in all; scale them down"
                        ));
                    };
                    room = left;
                }
                Event::Start(Tag::Link { dest_url, .. }) if !is_web_address(dest_url) => {
                    let what = format!(
                        "`{}` is no web address, so only the link's text is shown",
                        excerpt(dest_url)
                    );
                    self.warnings.push(at(place.start, what));
                }
                _ => {}
            }
        }
        for (byte, text) in broken_formulas(source, pieces) {
            self.faults.push(at(byte, format!(
                "`{}` does not render as a formula; put it between dollar signs, close each brace, and write `\\$` for a dollar",
                excerpt(&text)
            )));
        }
    }

    pub(super) fn outline(&self) -> Outline {
        Outline::of(&self.body, &markdown::parse(&self.body))
    }

    /// The body with a mark for the samples that it does not place itself. Unless `adds_heading`, there
    /// is none where that would need a new heading.
    pub fn with_sample_mark(&self, adds_heading: bool) -> String {
        let (outline, mut body) = (self.outline(), self.body.clone());
        let place = outline.for_samples();
        if outline.count(REMAINING_SAMPLES) == 0 && (adds_heading || place.has_heading) {
            place.fill(&mut body, &Words::of(&self.language).samples[0], REMAINING_SAMPLES);
        }
        body
    }
}

fn excerpt(text: &str) -> String {
    shorten(&Vec::from_iter(text.split_whitespace()).join(" "), 60)
}

/// The title, and the byte at which the rest starts. The `name` in `judge.toml` outranks the heading of
/// the main statement. A package's statements have no title, so their first heading may be a section's.
fn title(problem: &Problem, statement: &Statement, outline: &Outline) -> (String, usize) {
    let is_main = problem.about.statements.first().is_some_and(|main| main.path == statement.path);
    let is_named = is_main && !problem.root.ends_with(&problem.name);
    match (&statement.title, outline.title.clone()) {
        (Some(title), heading) => {
            (title.clone(), heading.filter(|it| it.0 == *title).map_or(0, |it| it.1))
        }
        (None, Some((_, end))) if is_named => (problem.name.clone(), end),
        (None, heading) => heading.unwrap_or((problem.name.clone(), 0)),
    }
}

fn with_subtasks(mut body: String, problem: &Problem, words: &Words) -> String {
    let (outline, table) =
        (Outline::of(&body, &markdown::parse(&body)), subtasks::table(problem, words));
    let marked = outline.marks.iter().rev().filter(|(_, marks)| marks.contains(&SUBTASKS));
    for (place, _) in marked {
        let table = format!("\n\n{}\n", table.as_deref().unwrap_or_default());
        body.replace_range(place.clone(), &body[place.clone()].replace(SUBTASKS, &table));
    }
    if let Some(table) = table.filter(|_| outline.count(SUBTASKS) == 0) {
        outline.for_subtasks().fill(&mut body, &words.scoring[0], table.trim_end());
    }
    body
}

/// The stretches of prose, which end at a formula, at code and at the end of a block.
fn stretches(pieces: &[Piece]) -> impl Iterator<Item = &[Piece]> {
    let is_prose = |(event, _): &Piece| match event {
        Event::Start(tag) => matches!(tag, Tag::Emphasis | Tag::Strong),
        Event::End(end) => matches!(end, TagEnd::Emphasis | TagEnd::Strong),
        event => matches!(event, Event::Text(_) | Event::SoftBreak | Event::HardBreak),
    };
    // Each chunk starts with the piece that precedes its prose.
    let chunks = pieces.chunk_by(move |_, next| is_prose(next));
    let chunks = chunks.filter(|chunk| !matches!(chunk[0].0, Event::Start(Tag::CodeBlock(_))));
    chunks.map(|chunk| &chunk[1..]).filter(|prose| !prose.is_empty())
}

/// TeX allows a space just inside the dollar signs, and Markdown does not. This takes such spaces away,
/// unless two words stand between the signs, as in "$5 or $6".
fn with_tight_formulas(source: String) -> String {
    regex!(LOOSE = r"\\.|\$[ \t]*((?:[^$\\\n]|\\.)*?)[ \t]*\$(\d?)");
    regex!(FORMULA = r"[\\^_=<>]|^\w+$");
    let pieces = markdown::parse(&source);
    let (mut done, mut copied) = (String::new(), 0);
    for prose in stretches(&pieces) {
        let place = prose[0].1.start.max(copied)..prose[prose.len() - 1].1.end;
        let Some(text) = source.get(place.clone()).filter(|it| it.contains('$')) else { continue };
        let is_escaped = source[..place.start].ends_with('\\');
        let (first, text) = text.split_at(usize::from(is_escaped && text.starts_with('$')));
        let tight = LOOSE.replace_all(text, |found: &Captures| match found.get(1) {
            Some(inner) if FORMULA.is_match(inner.as_str()) && found[2].is_empty() => {
                format!("${}$", inner.as_str())
            }
            _ => found[0].to_owned(),
        });
        done.extend([&source[copied..place.start], first, &tight]);
        copied = place.end;
    }
    done + &source[copied..]
}

/// Text that was meant as a formula, and that Markdown does not take for one. Each comes with its byte.
fn broken_formulas(source: &str, pieces: &[Piece]) -> Vec<(usize, String)> {
    regex!(
        FORMULA = r"\$[^$]*(\\[A-Za-z]{2}|[\^_]\{|\w\^\w)[^$]*\$|\$\S*\\[A-Za-z]{2}[^$]*|\\begin\{\w+\*?\}"
    );
    let is_escaped = |at: usize| source.as_bytes()[..at].ends_with(b"\\");
    let broken = |prose: &[Piece]| {
        let words = prose.iter().map(|(event, place)| match event {
            Event::Text(words) if is_escaped(place.start) => words.trim_start_matches(['$', '\\']),
            Event::Text(words) => words,
            Event::SoftBreak | Event::HardBreak => " ",
            _ => "",
        });
        Some((prose[0].1.start, FORMULA.find(&words.collect::<String>())?.as_str().to_owned()))
    };
    stretches(pieces).filter_map(broken).collect()
}
