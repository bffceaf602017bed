//! What the page is told of the class, as JSON, and a student's file as it shows it: lines of
//! coloured tokens, or a notebook's cells. `page/types.d.ts` has the same shapes.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use serde_json::{Value, json};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::desk::{Desk, key_of};
use crate::base::text::paths::extension_of;
use crate::base::text::{self, inert, inert_block, shorten};
use crate::base::units::format_number;
use crate::class::sent::Sent;
use crate::report::class::summary;
use crate::report::{fix, html};
use crate::result::class::{Excerpt, ExcerptLine, SourceFile, Student};
use crate::result::{CaseResult, Verdict};

const MOST_FAILURES: usize = 20;
const LONGEST_REMARK: usize = 160;
const MOST_PAIRS: usize = 200;

/// The whole class. The page asks for it once in each edition.
pub fn class(desk: &Desk) -> Value {
    let class = &desk.class;
    let cluster = |(what, students): (String, Vec<&Student>)| json!({"what": what, "keys": Vec::from_iter(students.iter().map(|it| key_of(&it.who.id)))});
    let pairs = summary::similar(class).into_iter().take(MOST_PAIRS).map(|(ids, pair)| {
        json!({
            "keys": Vec::from_iter(ids.iter().map(|id| key_of(id))),
            "ids": ids,
            "problem": pair.problem,
            "similarity": pair.similarity,
            "recurs": pair.recurs,
            "usual": pair.usual,
        })
    });
    let items = class.markbook.items.iter();
    json!({
        "title": class.problem,
        "grading": desk.grading,
        "edition": desk.edition,
        "seen": desk.changed.len(),
        "rubrics": class.rubrics,
        "items": class.markbook.items,
        "retired": Vec::from_iter(items.map(|item| item.is_retired(&class.rubrics))),
        "rows": rows(desk, 0..class.students.len()),
        "clusters": Vec::from_iter(summary::clusters(class).into_iter().map(cluster)),
        "pairs": Vec::from_iter(pairs),
    })
}

/// What changed since the page had `seen` so many changes of an `edition`.
pub fn news(desk: &Desk, edition: usize, seen: usize) -> Value {
    let changed = desk.changed.get(seen..).filter(|_| edition == desk.edition);
    json!({
        "edition": desk.edition,
        "seen": desk.changed.len(),
        "rows": rows(desk, changed.into_iter().flatten().copied()),
        "gradebook": desk.updater.status(),
    })
}

/// Each student's marks, and the grade that they give.
pub fn rows(desk: &Desk, places: impl Iterator<Item = usize>) -> Vec<Value> {
    let class = &desk.class;
    let row = |student: &Student| {
        let (id, judgement) = (&student.who.id, &student.judgement);
        json!({
            "key": key_of(id),
            "id": id,
            "name": student.who.name,
            "code": student.code.as_deref().unwrap_or_default(),
            "as_of": ((desk.edition as u64) << 32) + desk.changed.len() as u64,
            "verdict": judgement.verdict,
            "tests": tests(student),
            "score": judgement.score,
            "max_score": judgement.max_score,
            "marks": student.rubric_marks(),
            "marking": class.markbook.students.get(id).cloned().unwrap_or_default(),
            "adjusted": class.adjustments.get(id).map(|it| &it.rubrics).filter(|it| !it.is_empty()),
            "outdated": class.needs_another_look(student),
            "steps": summary::steps(class, student),
            "withheld": student.is_withheld().then(|| summary::reason(student)),
        })
    };
    places.map(|place| row(&class.students[place])).collect()
}

/// Such as `The tests give 90 of 100: moves diagonally`.
fn tests(student: &Student) -> String {
    let (earned, out_of) = student.earned();
    let of = |earned| format!("{} of {}", format_number(earned, 2), format_number(out_of, 2));
    let remark = if student.is_withheld() { String::new() } else { summary::remark(student) };
    let end = if remark.is_empty() { ".".to_owned() } else { format!(": {remark}") };
    format!(
        "The tests give {}{}",
        earned.map_or("no score".to_owned(), of),
        shorten(&end, LONGEST_REMARK)
    )
}

/// One student's files and results. The teacher sees hidden cases too.
pub fn student(desk: &Desk, place: usize) -> Result<Value> {
    let student = &desk.class.students[place];
    let (judgement, (earned, out_of)) = (&student.judgement, student.earned());
    let failure = |case: &CaseResult| {
        Ok(json!({
            "id": case.id,
            "verdict": case.verdict,
            "hidden": case.hidden,
            "message": inert(&case.message),
            "html": html::failure(case)?,
        }))
    };
    let failures = judgement.cases.iter().filter(|it| it.fails() || it.verdict == Verdict::Je);
    let failures = failures.take(MOST_FAILURES).map(failure).collect::<Result<Vec<_>>>()?;
    let sent = Sent::open(&desk.root, student);
    Ok(json!({
        "row": rows(desk, [place].into_iter()).pop(),
        "files": sent.list(),
        "has_all_files": matches!(sent, Sent::Kept(_)),
        "sources": Vec::from_iter(student.source.iter().map(|file| &file.name)),
        "entry": judgement.entry,
        "in_words": judgement.verdict.in_words(),
        "earned": earned,
        "out_of": out_of,
        "passed": judgement.passed(),
        "counted": judgement.counted(),
        "reason": judgement.reason,
        "compiler_output": judgement.compiler_output,
        "mistake": judgement.mistake,
        "cause": judgement.main_cause(),
        "fixes": student.fixes().map(fix::html).collect::<Result<String, _>>()?,
        "groups": judgement.groups,
        "failures": failures,
        "notes": student.notes,
        "late": summary::is_late(student),
        "comment": summary::comment(&desk.class, &student.who),
    }))
}

/// The code that the pair at `place` in the list shares.
pub fn pair(desk: &Desk, place: usize) -> Result<Value> {
    let pairs = summary::similar(&desk.class);
    let (_, pair) = pairs.get(place).context("there is no such pair")?;
    let ids = [&pair.a, &pair.b];
    let whole = |file: &SourceFile| {
        let line = |(text, number): (&str, usize)| ExcerptLine {
            number,
            text: text.to_owned(),
            shared: false,
            passage: None,
        };
        Excerpt { file: file.name.clone(), lines: file.text.lines().zip(1..).map(line).collect() }
    };
    let files = |id: &String| {
        let student = desk.class.students.iter().filter(|student| student.who.id == *id);
        student.flat_map(|student| &student.source).map(whole).collect()
    };
    let excerpts = pair.excerpts.clone().unwrap_or_else(|| ids.map(files));
    Ok(json!({"keys": ids.map(|id| key_of(id)), "ids": ids, "excerpts": excerpts}))
}

/// The keys of those who have `wanted` in their result, comments or code.
pub fn search(desk: &Desk, wanted: &str) -> Value {
    let (class, wanted) = (&desk.class, wanted.to_lowercase());
    let has_it = |student: &&Student| {
        let marking = class.markbook.students.get(&student.who.id);
        let comments = marking.into_iter().flat_map(|it| &it.comments).map(|it| &it.text);
        let items = student.rubric_marks().iter().flat_map(|it| &it.items).map(|it| &it.text);
        let (remark, code) = (summary::remark(student), student.source.iter().map(|it| &it.text));
        let mut texts = [&remark].into_iter().chain(comments).chain(items).chain(code);
        texts.any(|text| text.to_lowercase().contains(&wanted))
    };
    class.students.iter().filter(has_it).map(|student| key_of(&student.who.id)).collect()
}

const MOST_LINES: usize = 10_000;
const LONGEST_LINE: usize = 2000;
const LONGEST_OUTPUT: usize = 20_000;
/// The lines that are not reached in this time have no colours.
const COLOURING: Duration = Duration::from_secs(2);

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_nonewlines);

/// The class of the page's style sheet for each scope. The first that fits a token holds.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "remark"),
        ("string", "string"),
        ("constant", "constant"),
        ("keyword.operator", ""),
        ("keyword", "keyword"),
        ("storage", "keyword"),
        ("entity.name", "name"),
        ("support", "name"),
    ];
    classes
        .into_iter()
        .filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, class)))
        .collect()
});

/// Pieces of text, each after its class.
type Line = Vec<(&'static str, String)>;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    /// Lines are numbered through all of a file's blocks of code.
    Code {
        lines: Vec<Line>,
    },
    Prose {
        text: String,
    },
    Output {
        text: String,
    },
    Picture {
        address: String,
    },
    /// This says what is not shown.
    Gap {
        text: String,
    },
}

pub fn blocks(name: &str, bytes: &[u8]) -> Vec<Block> {
    let extension = extension_of(name).to_lowercase();
    if ["png", "jpg", "jpeg", "gif", "bmp"].contains(&extension.as_str()) {
        return vec![picture(&extension, &BASE64_STANDARD.encode(bytes))];
    }
    let text = text::with_lf(&text::decode(bytes));
    if extension == "pdf" || text::is_binary(text.as_bytes()) {
        return vec![Block::Gap { text: "This file is not text. Download it to read it.".into() }];
    }
    let mut painter = Painter { started: Instant::now(), room: MOST_LINES, is_cut: false };
    let notebook = (extension == "ipynb").then(|| serde_json::from_str::<Value>(&text).ok());
    let mut blocks = match notebook.flatten().as_ref().and_then(|it| it["cells"].as_array()) {
        Some(cells) => cells.iter().flat_map(|cell| cell_blocks(cell, &mut painter)).collect(),
        None => vec![painter.code(text.strip_suffix('\n').unwrap_or(&text), &extension)],
    };
    let rest = format!("Only {MOST_LINES} lines are shown. Download the file for the rest.");
    blocks.extend(painter.is_cut.then_some(Block::Gap { text: rest }));
    blocks
}

fn picture(kind: &str, base64: &str) -> Block {
    Block::Picture { address: format!("data:image/{kind};base64,{base64}") }
}

/// A notebook writes a text as one string or as a list of them.
fn joined(text: &Value) -> Option<String> {
    let parts = || Some(text.as_array()?.iter().filter_map(Value::as_str).collect());
    text.as_str().map(str::to_owned).or_else(parts)
}

/// Markdown stays text, and of an output only plain text and pictures are shown.
fn cell_blocks(cell: &Value, painter: &mut Painter) -> Vec<Block> {
    let source = joined(&cell["source"]).unwrap_or_default();
    let plain = |text: &str| inert_block(&shorten(text, LONGEST_OUTPUT));
    if cell["cell_type"] != "code" {
        return vec![Block::Prose { text: plain(&source) }];
    }
    let output = |output: &Value| {
        let data = &output["data"];
        let drawn = |kind| Some(picture(kind, &joined(&data[format!("image/{kind}")])?));
        let error =
            || Some(format!("{}: {}", output["ename"].as_str()?, output["evalue"].as_str()?));
        let text = || joined(&output["text"]).or(joined(&data["text/plain"])).or_else(error);
        drawn("png").or(drawn("jpeg")).or_else(|| Some(Block::Output { text: plain(&text()?) }))
    };
    let outputs = cell["outputs"].as_array().into_iter().flatten().filter_map(output);
    [painter.code(&source, "py")].into_iter().chain(outputs).collect()
}

/// Colours the code of one file, within the limits.
struct Painter {
    started: Instant,
    room: usize,
    is_cut: bool,
}

impl Painter {
    fn code(&mut self, text: &str, extension: &str) -> Block {
        // syntect has no grammar for these, and a neighbour's colours most of their words.
        let extension = match extension {
            "ipynb" => "py",
            "kt" | "kts" => "scala",
            "mjs" | "cjs" | "jsx" | "ts" | "tsx" => "js",
            other => other,
        };
        let syntax = SYNTAXES.find_syntax_by_extension(extension);
        let syntax = syntax.or_else(|| SYNTAXES.find_syntax_by_first_line(text.lines().next()?));
        let mut state = syntax.map(|syntax| (ParseState::new(syntax), ScopeStack::new()));
        let mut lines = Vec::new();
        for line in text.split('\n') {
            self.is_cut = self.room == 0;
            if self.is_cut {
                break;
            }
            self.room -= 1;
            let line = inert_block(&shorten(line, LONGEST_LINE));
            let in_time = state.as_mut().filter(|_| self.started.elapsed() < COLOURING);
            let coloured = in_time.and_then(|(parser, scopes)| colour(&line, parser, scopes));
            lines.push(coloured.unwrap_or_else(|| vec![("", line)]));
        }
        Block::Code { lines }
    }
}

fn colour(line: &str, parser: &mut ParseState, scopes: &mut ScopeStack) -> Option<Line> {
    let (steps, mut tokens) = (parser.parse_line(line, &SYNTAXES).ok()?, Line::new());
    for (text, step) in ScopeRegionIterator::new(&steps, line) {
        scopes.apply(step).ok()?;
        let fits = |scope: &Scope| scopes.as_slice().iter().any(|&own| scope.is_prefix_of(own));
        let class = CLASSES.iter().find(|(scope, _)| fits(scope)).map_or("", |(_, class)| class);
        match tokens.last_mut() {
            Some((last, before)) if *last == class => before.push_str(text),
            _ if text.is_empty() => {}
            _ => tokens.push((class, text.to_owned())),
        }
    }
    Some(tokens)
}
