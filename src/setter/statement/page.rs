//! Renders statements as one page. It is well-formed XML too, so that `statement.typ` can read it.

use std::fmt::Write;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::files::Picture;
use super::markdown::{self, Piece, end_of, is_web_address, plain_text};
use super::outline::{NEXT_SAMPLE, REMAINING_SAMPLES, marks_in};
use super::samples::Sample;
use super::subtasks::{self, Words};
use super::text::Text;
use crate::base::text::{escape_markup, shell_line};
use crate::base::units::count;
use crate::problem::{Credits, Problem};

const STYLE: &str = include_str!("statement.css");

/// One problem of a page.
pub struct Article<'a> {
    pub problem: &'a Problem,
    /// Its letter, which is empty outside a booklet.
    pub label: String,
    pub text: Text,
    samples: Vec<Sample>,
}

/// Gives the address under which the page refers to a picture.
pub type Address<'a> = &'a mut dyn FnMut(&Picture) -> String;

/// A booklet has a `cover`, which is its title.
pub fn render(cover: Option<&str>, articles: &[Article], address: Address) -> Result<String> {
    let first = &articles[0].text;
    let mut page = format!(
        "<!DOCTYPE html>\n<html lang=\"{}\">\n<head>\n<meta charset=\"utf-8\" />\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\" />\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\" />\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n",
        escape_markup(&first.language),
        escape_markup(cover.unwrap_or(&first.title)),
    );
    cover.map(|title| write_cover(&mut page, title, articles)).transpose()?;
    for article in articles {
        article.write(&mut page, address)?;
    }
    Ok(printable(&page) + "</body>\n</html>\n")
}

/// XML forbids most control characters, so each is shown by its code.
fn printable(page: &str) -> String {
    let mut printable = String::with_capacity(page.len());
    for letter in page.chars() {
        match letter {
            '\n' | '\t' => printable.push(letter),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => printable.extend(letter.escape_unicode()),
            _ => printable.push(letter),
        }
    }
    printable
}

/// A browser may break a line on either side of a formula, so the punctuation that touches one is kept
/// with it.
fn with_punctuation_at_formulas(mut events: Vec<Event<'static>>) -> Vec<Event<'static>> {
    for index in 0..events.len() {
        let Event::InlineHtml(formula) = &events[index] else { continue };
        if !formula.starts_with("<math>") {
            continue;
        }
        let mut whole = formula.to_string();
        if let Some(Event::Text(text)) = events[..index].last_mut() {
            let rest = text.trim_end_matches(['(', '[', '“', '‘']).to_owned();
            whole.insert_str(0, &text[rest.len()..]);
            *text = rest.into();
        }
        if let Some(Event::Text(text)) = events.get_mut(index + 1) {
            let rest = text
                .trim_start_matches([')', ']', '.', ',', ':', ';', '?', '!', '”', '’'])
                .to_owned();
            whole += &text[..text.len() - rest.len()];
            *text = rest.into();
        }
        events[index] = Event::InlineHtml(format!("<span class=\"formula\">{whole}</span>").into());
    }
    events
}

/// Whether a paragraph holds nothing but pictures.
fn is_figure(mut paragraph: &[Piece]) -> bool {
    while let Some((event, _)) = paragraph.first() {
        if !matches!(event, Event::Start(Tag::Image { .. })) {
            let is_blank = matches!(event, Event::Text(text) if text.trim().is_empty());
            if !is_blank && !matches!(event, Event::SoftBreak | Event::HardBreak) {
                return false;
            }
        }
        paragraph = &paragraph[end_of(paragraph, 0) + 1..];
    }
    true
}

fn write_cover(page: &mut String, title: &str, articles: &[Article]) -> Result<()> {
    writeln!(page, "<header class=\"cover\">\n<h1>{}</h1>", escape_markup(title))?;
    let source = |article: &Article| article.problem.about.credits.source.clone();
    let shared = source(&articles[0])
        .filter(|it| articles.iter().all(|other| source(other).as_ref() == Some(it)));
    if let Some(source) = shared.filter(|source| source != title) {
        writeln!(page, "<p>{}</p>", escape_markup(&source))?;
    }
    let words = Words::of(&articles[0].text.language);
    let [problem, time, memory] = [&words.problem, &words.time_limit, &words.memory_limit];
    writeln!(
        page,
        "<table>\n<thead><tr><th></th><th>{problem}</th><th>{time}</th><th>{memory}</th></tr></thead>\n<tbody>"
    )?;
    for Article { problem, label, text, .. } in articles {
        let ([time, memory], label, title) =
            (subtasks::limits(problem), escape_markup(label), escape_markup(&text.title));
        writeln!(
            page,
            "<tr><th>{label}</th><td><a href=\"#{label}\">{title}</a></td><td>{time}</td><td>{memory}</td></tr>"
        )?;
    }
    Ok(writeln!(page, "</tbody>\n</table>\n</header>")?)
}

impl<'a> Article<'a> {
    /// Leaves out the samples that the statement has written out itself.
    pub fn new(
        problem: &'a Problem,
        label: String,
        text: Text,
        mut samples: Vec<Sample>,
    ) -> Result<Self> {
        let outline = text.outline();
        let (wanted, written) = (outline.count(NEXT_SAMPLE), outline.written_samples());
        ensure!(
            wanted <= samples.len(),
            "the statement asks for {} with {NEXT_SAMPLE}, and the problem has {}; add the cases to the group `sample`",
            count(wanted, "sample"),
            samples.len()
        );
        let is_written =
            |file: &String| written.iter().any(|block| block.trim_end() == file.trim_end());
        let is_shown = |sample: &Sample| matches!(sample, Sample::Files { input, output, .. } if is_written(input) && is_written(output));
        if wanted == 0 {
            samples.retain(|sample| !is_shown(sample));
        }
        Ok(Self { problem, label, text, samples })
    }

    fn write(&self, page: &mut String, address: Address) -> Result<()> {
        let (words, label) = (Words::of(&self.text.language), escape_markup(&self.label));
        let id = if label.is_empty() { String::new() } else { format!(" id=\"{label}\"") };
        writeln!(page, "<article{id} lang=\"{}\">\n<header>", escape_markup(&self.text.language))?;
        if !label.is_empty() {
            writeln!(page, "<p>{} {label}</p>", words.problem)?;
        }
        writeln!(page, "<h1>{}</h1>\n<ul>", escape_markup(&self.text.title))?;
        let ([time, memory], settings) = (subtasks::limits(self.problem), &self.problem.settings);
        let [input, output] = [&settings.invocation.input_file, &settings.expected.output_file]
            .map(|file| {
                file.as_ref()
                    .map(|name| format!("<code>{}</code>", escape_markup(&name.to_string_lossy())))
            });
        let names = [&words.time_limit, &words.memory_limit, &words.input_file, &words.output_file];
        for (name, value) in names.into_iter().zip([Some(time), Some(memory), input, output]) {
            value.map(|value| writeln!(page, "<li>{name}: {value}</li>")).transpose()?;
        }
        writeln!(page, "</ul>\n</header>")?;
        pulldown_cmark::html::push_html(page, self.events(address).into_iter());
        let Credits { authors, source, license } = self.problem.about.credits.clone();
        let credits = [Some(authors.join(", ")).filter(|it| !it.is_empty()), source, license];
        if let credits @ [_, ..] = &Vec::from_iter(credits.into_iter().flatten())[..] {
            writeln!(page, "<footer>{}</footer>", escape_markup(&credits.join(" · ")))?;
        }
        Ok(writeln!(page, "</article>")?)
    }

    /// The body, with HTML in place of what pulldown-cmark does not render as wanted.
    fn events(&self, address: Address) -> Vec<Event<'static>> {
        let pieces = markdown::parse(&match self.samples.is_empty() {
            true => self.text.body.clone(),
            false => self.text.with_sample_mark(true),
        });
        let mut samples =
            self.samples.iter().zip(1..).map(|(sample, number)| self.sample(sample, number));
        let (mut events, mut footnotes, mut links) = (Vec::new(), Vec::new(), Vec::new());
        let (mut index, mut footnote_start) = (0, None);
        let html = |html: String| Event::InlineHtml(html.into());
        let footnote = |name: &str| format!("note-{}-{name}", self.label).into();
        // The problem's title is the one heading of level 1.
        let lowered = |level: HeadingLevel| level.max(HeadingLevel::H2);
        while let Some((event, _)) = pieces.get(index) {
            let start = index;
            let inner = || -> &[Piece] { &pieces[start + 1..end_of(&pieces, start)] };
            index += 1;
            let event = match event.clone() {
                Event::Start(Tag::Paragraph) => match marks_in(inner()) {
                    Some(marks) => {
                        index += inner().len() + 1;
                        let wanted = if marks.contains(&REMAINING_SAMPLES) {
                            usize::MAX
                        } else {
                            marks.len()
                        };
                        html(samples.by_ref().take(wanted).collect())
                    }
                    None if is_figure(inner()) => html("<p class=\"figure\">".to_owned()),
                    None => Event::Start(Tag::Paragraph),
                },
                Event::Start(Tag::Image { dest_url, id: width, .. }) => {
                    index += inner().len() + 1;
                    let Some(picture) = self.text.pictures.get(&*dest_url) else { continue };
                    let style = if width.is_empty() {
                        String::new()
                    } else {
                        format!(" style=\"width: {width}%\"")
                    };
                    let (src, alt) = (address(picture), escape_markup(&plain_text(inner())));
                    html(format!("<img src=\"{src}\" alt=\"{alt}\"{style} />"))
                }
                Event::InlineMath(formula) => {
                    markdown::to_mathml(&formula, false).map_or(Event::Code(formula), html)
                }
                Event::DisplayMath(formula) => {
                    markdown::to_mathml(&formula, true).map_or(Event::Code(formula), html)
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    links.push(is_web_address(&dest_url));
                    html(if links.ends_with(&[true]) {
                        format!("<a href=\"{}\">", escape_markup(&dest_url))
                    } else {
                        String::new()
                    })
                }
                Event::End(TagEnd::Link) => {
                    html(if links.pop() == Some(true) { "</a>" } else { "" }.into())
                }
                Event::Start(Tag::Heading { level, .. }) => html(format!("<{}>", lowered(level))),
                Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lowered(level))),
                Event::FootnoteReference(name) => Event::FootnoteReference(footnote(&name)),
                Event::Start(Tag::FootnoteDefinition(name)) => {
                    footnote_start.get_or_insert((events.len(), end_of(&pieces, start)));
                    Event::Start(Tag::FootnoteDefinition(footnote(&name)))
                }
                event => event,
            };
            events.push(event);
            if let Some((from, _)) = footnote_start.take_if(|(_, end)| *end == start) {
                footnotes.extend(events.drain(from..));
            }
        }
        with_punctuation_at_formulas([events, footnotes].concat())
    }

    fn sample(&self, sample: &Sample, number: usize) -> String {
        let words = Words::of(&self.text.language);
        let block = |class: &str, text: &str| {
            format!("<pre class=\"{class}\"><code>{}</code></pre>", escape_markup(text))
        };
        match sample {
            Sample::Files { args, input, output } => {
                let args = if args.is_empty() {
                    String::new()
                } else {
                    format!(" <code>{}</code>", escape_markup(&shell_line(args)))
                };
                format!(
                    "<div class=\"sample\">\n<div><h3>{} {number}{args}</h3>{}</div>\n<div><h3>{} {number}</h3>{}</div>\n</div>\n",
                    words.sample_input,
                    block("input", input),
                    words.sample_output,
                    block("output", output)
                )
            }
            Sample::Interaction(lines) => {
                let lines = Vec::from_iter(lines.lines().filter(|line| !line.trim().is_empty()));
                let turn = |lines: &[&str]| {
                    let said =
                        || lines.iter().map(|line| format!("{}\n", &line[1..])).collect::<String>();
                    match lines[0].as_bytes()[0] {
                        b'<' => block("judge", &said()),
                        b'>' => block("program", &said()),
                        _ => "<hr />".to_owned(),
                    }
                };
                let turns: String =
                    lines.chunk_by(|a, b| a.as_bytes()[0] == b.as_bytes()[0]).map(turn).collect();
                format!(
                    "<div class=\"interaction\">\n<h3>{} {number}</h3>\n<p><b>{}</b> <b>{}</b></p>\n{turns}\n</div>\n",
                    words.sample_interaction, words.judge, words.program
                )
            }
        }
    }
}
