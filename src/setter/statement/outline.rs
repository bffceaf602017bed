//! Finds the places in a statement's Markdown for what minos adds: the samples and the subtasks.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Tag};

use super::markdown::{Piece, end_of, plain_text};
use super::subtasks::Words;

/// A paragraph of nothing but these marks stands for what they name. The first two are Kattis's.
pub const NEXT_SAMPLE: &str = "{{nextsample}}";
pub const REMAINING_SAMPLES: &str = "{{remainingsamples}}";
pub const SUBTASKS: &str = "{{subtasks}}";
/// By custom, the samples come before a section with one of these names.
const NOTES: [&str; 4] = ["note", "notes", "explanation", "explanations"];

/// The blocks at the top level of a statement that matter here. Places are bytes of the source.
#[derive(Default)]
pub struct Outline {
    headings: Vec<Heading>,
    pub marks: Vec<(Range<usize>, Vec<&'static str>)>,
    code_blocks: Vec<(usize, String)>,
    /// The text of a heading of level 1 that comes before all else, and where it ends.
    pub title: Option<(String, usize)>,
    length: usize,
}

struct Heading {
    level: HeadingLevel,
    text: String,
    place: Range<usize>,
}

/// Where something is to be inserted, and whether a heading of the statement's own is above that.
pub struct Place {
    pub at: usize,
    pub has_heading: bool,
}

/// The marks in a paragraph, if it holds nothing else.
pub fn marks_in(paragraph: &[Piece]) -> Option<Vec<&'static str>> {
    let is_plain = |(event, _): &Piece| matches!(event, Event::Text(_) | Event::SoftBreak);
    let text = paragraph.iter().all(is_plain).then(|| plain_text(paragraph))?;
    let mark = |word| [NEXT_SAMPLE, REMAINING_SAMPLES, SUBTASKS].into_iter().find(|it| *it == word);
    let marks: Vec<_> = text.split_whitespace().map(mark).collect::<Option<_>>()?;
    (!marks.is_empty()).then_some(marks)
}

impl Outline {
    pub fn of(source: &str, pieces: &[Piece]) -> Self {
        let (mut outline, mut start) = (Self { length: source.len(), ..Self::default() }, 0);
        while let Some((event, place)) = pieces.get(start) {
            let end = end_of(pieces, start);
            let (inner, place) = (pieces.get(start + 1..end).unwrap_or_default(), place.clone());
            match *event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let text = plain_text(inner);
                    if start == 0 && level == HeadingLevel::H1 {
                        outline.title = Some((text.clone(), place.end));
                    }
                    outline.headings.push(Heading { level, text, place });
                }
                Event::Start(Tag::Paragraph) => {
                    outline.marks.extend(marks_in(inner).map(|marks| (place, marks)));
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    outline.code_blocks.push((place.start, plain_text(inner)));
                }
                _ => {}
            }
            start = end + 1;
        }
        outline
    }

    pub fn count(&self, mark: &str) -> usize {
        self.marks.iter().flat_map(|(_, marks)| marks).filter(|own| **own == mark).count()
    }

    /// The first heading such as "Samples" or "Sample input 1".
    fn sample_heading(&self) -> Option<&Heading> {
        let names_samples = |word: &str| Words::is_among(word, |words| &words.samples);
        self.headings.iter().find(|it| it.text.split_whitespace().next().is_some_and(names_samples))
    }

    /// Whether the statement speaks of samples in a heading or a mark.
    pub fn expects_samples(&self) -> bool {
        self.sample_heading().is_some()
            || self.count(NEXT_SAMPLE) + self.count(REMAINING_SAMPLES) > 0
    }

    /// The code blocks from the first heading of samples on, which may be samples written by hand.
    pub fn written_samples(&self) -> Vec<&str> {
        let from = self.sample_heading().map_or(usize::MAX, |heading| heading.place.start);
        self.code_blocks
            .iter()
            .filter(|(at, _)| *at > from)
            .map(|(_, code)| code.as_str())
            .collect()
    }

    /// The place of the samples that no mark asks for.
    pub fn for_samples(&self) -> Place {
        let is_note = |it: &&Heading| NOTES.contains(&it.text.to_lowercase().as_str());
        match self.sample_heading().or_else(|| self.headings.iter().find(is_note)) {
            _ if self.count(NEXT_SAMPLE) > 0 => Place { at: self.length, has_heading: true },
            Some(heading) if Words::is_among(&heading.text, |words| &words.samples) => {
                Place { at: heading.place.end, has_heading: true }
            }
            next => Place { at: next.map_or(self.length, |it| it.place.start), has_heading: false },
        }
    }

    /// The end of the section on scoring, or else a place before the samples.
    pub fn for_subtasks(&self) -> Place {
        let mut headings = self.headings.iter();
        let scoring = headings.find(|it| Words::is_among(&it.text, |words| &words.scoring));
        let at = match scoring {
            Some(scoring) => headings.find(|it| it.level <= scoring.level).map(|it| it.place.start),
            None => Some(self.sample_heading().map_or(self.for_samples().at, |it| it.place.start)),
        };
        Place { at: at.unwrap_or(self.length), has_heading: scoring.is_some() }
    }
}

impl Place {
    /// Inserts `block`, under `heading` unless the statement has its own.
    pub fn fill(&self, source: &mut String, heading: &str, block: &str) {
        let heading = if self.has_heading { String::new() } else { format!("## {heading}\n\n") };
        source.insert_str(self.at, &format!("\n\n{heading}{block}\n\n"));
    }
}
