//! Parses a statement's Markdown, and turns its formulas into MathML. No raw HTML is left in the
//! result: a tag with a meaning in Markdown becomes that, a comment is dropped, and any other tag
//! is text.

use std::ops::Range;
use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::{CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::base::text::pattern::regex;

/// An event, with the bytes of the source that it comes from.
pub type Piece = (Event<'static>, Range<usize>);

/// These tags only arrange what they hold, so they are dropped and their content stays.
const WRAPPERS: [&str; 7] = ["center", "div", "figcaption", "figure", "p", "span", "u"];
/// A line that starts with this is a paragraph to the parser, whatever tags follow.
const NO_BLOCK: &str = "<x>";

/// The `id` of each picture is its width in percent of a line, or empty.
pub fn parse(source: &str) -> Vec<Piece> {
    let mut cleaner = Cleaner::default();
    let mut pieces = raw(source).into_iter();
    while let Some((event, place)) = pieces.next() {
        match event {
            Event::Start(Tag::HtmlBlock) => {
                let lines = pieces.by_ref().take_while(|it| !matches!(it.0, Event::End(_)));
                cleaner.html_block(source, place, lines.map(|(_, line)| line));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) if &*kind == "math" => {
                let lines = pieces.by_ref().take_while(|it| !matches!(it.0, Event::End(_)));
                let formula = Event::DisplayMath(plain_text(&Vec::from_iter(lines)).into());
                for event in [Event::Start(Tag::Paragraph), formula, Event::End(TagEnd::Paragraph)]
                {
                    cleaner.push(event, place.clone());
                }
            }
            event => cleaner.push(event, place),
        }
    }
    cleaner.pieces
}

fn raw(source: &str) -> Vec<Piece> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_MATH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(source, options).into_offset_iter();
    events.map(|(event, place)| (event.into_static(), place)).collect()
}

/// What some pieces say, without their styles.
pub fn plain_text(pieces: &[Piece]) -> String {
    let words = pieces.iter().map(|(event, _)| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineMath(text) => text,
        Event::SoftBreak | Event::HardBreak => " ",
        _ => "",
    });
    words.collect()
}

/// The index of the piece that ends the one which starts at `start`.
pub fn end_of(pieces: &[Piece], start: usize) -> usize {
    let mut depth = 0;
    let closes = |(event, _): &Piece| {
        depth += i32::from(matches!(event, Event::Start(_)));
        depth -= i32::from(matches!(event, Event::End(_)));
        depth == 0
    };
    start + pieces[start..].iter().position(closes).unwrap_or_default()
}

/// Whether a link leads to something that a reader of the page can reach.
pub fn is_web_address(address: &str) -> bool {
    let scheme = address.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
    scheme.is_some_and(|scheme| ["http", "https", "mailto"].contains(&scheme.as_str()))
}

/// Writes `text` so that Markdown shows it as it is, on one line.
pub fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        _ if "\\`*_{}[]<>#|$~&!".contains(letter) => format!("\\{letter}"),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

#[derive(Default)]
struct Cleaner {
    pieces: Vec<Piece>,
    /// What is open, each with whether an HTML tag opened it.
    open: Vec<(TagEnd, bool)>,
    /// The index of the picture that started last.
    picture: usize,
}

impl Cleaner {
    fn push(&mut self, event: Event<'static>, place: Range<usize>) {
        regex!(WIDTH = r"^\{[^{}]*width[^{}]*\}");
        let event = match event {
            Event::InlineHtml(tag) | Event::Html(tag) => return self.tag(&tag, place),
            Event::Start(mut tag) => {
                match &mut tag {
                    Tag::Image { id, .. } => (*id, self.picture) = ("".into(), self.pieces.len()),
                    Tag::Link { link_type: kind @ LinkType::Email, dest_url, .. } => {
                        (*kind, *dest_url) =
                            (LinkType::Inline, format!("mailto:{dest_url}").into());
                    }
                    _ => {}
                }
                self.open.push((tag.to_end(), false));
                Event::Start(tag)
            }
            Event::End(end) => {
                while let Some((unclosed, true)) = self.open.pop() {
                    self.pieces.push((Event::End(unclosed), place.end..place.end));
                }
                Event::End(end)
            }
            // Pandoc and task-maker write a picture's size after it, as `{width=50%}`.
            Event::Text(text)
                if matches!(self.pieces.last(), Some((Event::End(TagEnd::Image), _))) =>
            {
                let size = WIDTH.find(&text).map_or("", |size| size.as_str());
                if let (Event::Start(Tag::Image { id, .. }), _) = &mut self.pieces[self.picture]
                    && !size.is_empty()
                {
                    *id = width_in(size);
                }
                Event::Text(text[size.len()..].to_owned().into())
            }
            event => event,
        };
        self.pieces.push((event, place));
    }

    /// Reads a block of HTML as one paragraph, in which each tag stands alone.
    fn html_block(
        &mut self,
        source: &str,
        block: Range<usize>,
        lines: impl Iterator<Item = Range<usize>>,
    ) {
        regex!(COMMENT = r"<!--.*?(-->|$)");
        let mut line = String::new();
        for place in lines.filter(|place| place.start >= block.start) {
            line += &" ".repeat((place.start - block.start).saturating_sub(line.len()));
            line += &source[place].replace(['\n', '\r'], " ");
        }
        let line = COMMENT.replace_all(&line, |found: &regex::Captures| " ".repeat(found[0].len()));
        if line.trim().is_empty() {
            return;
        }
        let shift = |at: usize| (block.start + at.saturating_sub(NO_BLOCK.len())).min(block.end);
        for (event, place) in raw(&format!("{NO_BLOCK}{line}")) {
            if !matches!(event, Event::InlineHtml(_)) || place.start > 0 {
                self.push(event, shift(place.start)..shift(place.end));
            }
        }
    }

    fn tag(&mut self, html: &str, place: Range<usize>) {
        let is_closing = html.starts_with("</");
        let name = html.trim_start_matches(['<', '/']);
        let name = name.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let (link_type, title, id) = (LinkType::Inline, CowStr::from(""), CowStr::from(""));
        let tag = match name.to_ascii_lowercase().as_str() {
            "b" | "strong" => Tag::Strong,
            "i" | "em" | "var" => Tag::Emphasis,
            "s" | "del" => Tag::Strikethrough,
            "sub" => Tag::Subscript,
            "sup" => Tag::Superscript,
            "a" => Tag::Link { link_type, dest_url: attribute(html, "href"), title, id },
            "br" => return self.pieces.push((Event::HardBreak, place)),
            "img" | "embed" if !is_closing => {
                let (dest_url, id) = (attribute(html, "src"), width_in(html));
                let start = Event::Start(Tag::Image { link_type, dest_url, title, id });
                let events =
                    [start, Event::Text(attribute(html, "alt")), Event::End(TagEnd::Image)];
                self.picture = self.pieces.len();
                return self.pieces.extend(events.map(|event| (event, place.clone())));
            }
            name if html.starts_with("<!--") || WRAPPERS.contains(&name) => return,
            _ => return self.pieces.push((Event::Text(html.to_owned().into()), place)),
        };
        if !is_closing {
            self.open.push((tag.to_end(), true));
            self.pieces.push((Event::Start(tag), place));
        } else if let Some((end, _)) = self.open.pop_if(|open| *open == (tag.to_end(), true)) {
            self.pieces.push((Event::End(end), place));
        }
    }
}

fn attribute(html: &str, name: &str) -> CowStr<'static> {
    regex!(ATTRIBUTE = r#"\s([\w-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"#);
    let found = ATTRIBUTE.captures_iter(html).find(|it| it[1].eq_ignore_ascii_case(name));
    found.map(|it| it[2].trim_matches(['"', '\'']).replace("&amp;", "&")).unwrap_or_default().into()
}

/// A width such as `width="50%"` or `width: 8cm` in percent of a line, which is 16 cm or 640 pixels.
fn width_in(text: &str) -> CowStr<'static> {
    regex!(WIDTH = r#"[\s{;"']width\s*[=:]\s*["']?(\d*\.?\d+)(%|cm|mm|in|em|)"#);
    let percent = WIDTH.captures(text).and_then(|found| {
        let line = match &found[2] {
            "%" => 100.0,
            "cm" => 16.0,
            "mm" => 160.0,
            "in" => 6.3,
            "em" => 40.0,
            _ => 640.0,
        };
        Some((found[1].parse::<f64>().ok()? / line * 100.0).clamp(1.0, 100.0))
    });
    percent.map(|percent| format!("{percent:.0}")).unwrap_or_default().into()
}

const LONGEST: usize = 4096;
/// The converter and the typesetter both recurse into a formula.
const DEEPEST: usize = 24;

/// Commands that statements use and the converter lacks, each in terms of those that it has.
const MACROS: [(&str, &str); 16] = [
    ("mathop", "#1"),
    ("mathbin", r"\:#1\:"),
    ("mathrel", r"\;#1\;"),
    ("mathord", "{#1}"),
    ("boxed", "{#1}"),
    ("dotsc", r"\ldots"),
    ("dotso", r"\ldots"),
    ("dotsb", r"\cdots"),
    ("dotsm", r"\cdots"),
    ("lcm", r"\operatorname{lcm}"),
    ("lparen", "("),
    ("rparen", ")"),
    ("enspace", r"\;\:"),
    ("thinspace", r"\,"),
    ("nolimits", ""),
    ("substack", r"\begin{subarray}{c}#1\end{subarray}"),
];

/// The error says what is wrong with the formula.
pub fn to_mathml(formula: &str, is_displayed: bool) -> Result<String, String> {
    static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(|| {
        let macros = MACROS.map(|(name, meaning)| (name.to_owned(), meaning.to_owned())).into();
        let config = MathCoreConfig { macros, ..MathCoreConfig::default() };
        LatexToMathML::new(config).expect("the macros are valid")
    });
    let too_deep = || format!("it is nested more than {DEEPEST} deep; split it");
    if formula.len() > LONGEST {
        return Err(format!("it is longer than {LONGEST} bytes; split it"));
    }
    let depths = formula.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    if depths.max() > Some(DEEPEST) {
        return Err(too_deep());
    }
    let display = if is_displayed { MathDisplay::Block } else { MathDisplay::Inline };
    let mathml = CONVERTER.convert_with_local_counter(&modernised(formula), display);
    let mathml = mathml.map_err(|error| error.error_message().trim_end_matches('.').to_owned())?;
    let tree = roxmltree::Document::parse(&mathml).map_err(|_| "it holds a stray character")?;
    if tree.descendants().any(|node| node.ancestors().nth(2 * DEEPEST).is_some()) {
        return Err(too_deep());
    }
    Ok(mathml)
}

/// Rewrites what a macro cannot stand for: commands that start text, and plain TeX's commands that act
/// on the whole group in which they stand, as in `{n \choose k}` and `{\rm mod}`.
fn modernised(formula: &str) -> String {
    regex!(COMMAND = r"\\(?:[A-Za-z]+|.)|[{}]");
    // Each open group has where it starts in `done`, and how many more braces must close with it.
    let (mut done, mut groups, mut copied) = (String::new(), vec![(0, 0)], 0);
    for found in COMMAND.find_iter(formula) {
        done += &formula[copied..found.start()];
        copied = found.end();
        let last = groups.len() - 1;
        match found.as_str() {
            "{" => {
                done.push('{');
                groups.push((done.len(), 0));
            }
            "}" if last > 0 => done += &"}".repeat(1 + groups.remove(last).1),
            r"\textrm" | r"\textsf" | r"\textnormal" | r"\mbox" | r"\hbox" => done += r"\text",
            r"\And" => done += r"\;\&\;",
            name @ (r"\over" | r"\choose") => {
                done.insert_str(
                    groups[last].0,
                    if name == r"\over" { r"\frac{" } else { r"\binom{" },
                );
                done += &format!("{}}}{{", "}".repeat(std::mem::replace(&mut groups[last].1, 1)));
            }
            name @ (r"\rm" | r"\bf" | r"\it" | r"\tt" | r"\sf" | r"\cal") => {
                done += &format!(r"\math{}{{", &name[1..]);
                groups[last].1 += 1;
            }
            other => done += other,
        }
    }
    done + &formula[copied..] + &"}".repeat(groups[0].1)
}
