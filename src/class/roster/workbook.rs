//! Reads the sheets of an `.xlsx` workbook as text, and fills in a column of one. A filled copy has
//! every other part of the workbook as it was, with its styles, formulas and other sheets.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use roxmltree::{Document, Node};

use crate::base::archive::{self, Archive, Kind};
use crate::base::text::escape_markup;
use crate::base::units::{MIB, format_size};

const MOST_PARTS: usize = 10_000;
const LARGEST_UNPACKED: u64 = 64 * MIB;
/// This bounds the rows times the columns of all sheets together.
const MOST_CELLS: usize = 2_000_000;
const WORKBOOK: &str = "xl/workbook.xml";
const RELATIONS: &str = "xl/_rels/workbook.xml.rels";
/// With this attribute of `calcPr`, a workbook says that its formulas' saved results are not valid.
const RECALCULATE: &str = "fullCalcOnLoad";

/// The files in a workbook's zip, by name.
type Parts = BTreeMap<String, Vec<u8>>;
/// A row and a column, from 0.
type Position = (usize, usize);

pub struct Worksheet {
    pub name: String,
    /// The cells that hold a number with decimals.
    pub fractions: Vec<Position>,
    pub formulas: BTreeSet<Position>,
    /// The cells that hold an error, or a formula with no saved result.
    unknown: Vec<Position>,
    parts: Arc<Parts>,
    /// The name of this sheet's part.
    part: String,
}

/// The sheets that are neither hidden nor empty, each with its text. All its rows are equally long.
pub fn read(file: &[u8]) -> Result<Vec<(Vec<Vec<String>>, Worksheet)>> {
    let parts = Arc::new(unpack(file).map_err(|error| anyhow!("{error:#}; save it as CSV"))?);
    ensure!(parts.contains_key(WORKBOOK), "it is no .xlsx workbook; save it as .xlsx or CSV");
    let damaged = "it is damaged; open it in a spreadsheet program, and save it again";
    let mut book = Xlsx::new(Cursor::new(file)).context(damaged)?;
    let index = parse(&parts, WORKBOOK).context(damaged)?;
    let is_stale = named(index.root(), "calcPr")
        .any(|calculation| matches!(calculation.attribute(RECALCULATE), Some("1" | "true")));
    let (mut all, mut room, mut text_room) = (Vec::new(), MOST_CELLS, LARGEST_UNPACKED);
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let mut worksheet = Worksheet::open(&parts, &index, sheet.name).context(damaged)?;
        let cells = worksheet.cells(&mut book, is_stale, &mut text_room).context(damaged)?;
        ensure!(
            text_room > 0,
            "its cells hold more than the limit of {} of text; delete what is not needed",
            format_size(LARGEST_UNPACKED)
        );
        let ends = cells.iter().map(|&((row, column), _)| (row + 1, column + 1));
        let (height, width) = ends.fold((0, 0), |a: Position, b| (a.0.max(b.0), a.1.max(b.1)));
        room = room.checked_sub(height.saturating_mul(width)).with_context(|| {
            let (name, last) = (&worksheet.name, reference((height - 1, width - 1)));
            format!(
                "the sheet {name} reaches {last}, which passes the limit of {MOST_CELLS} cells; \
                 delete what is not needed"
            )
        })?;
        let mut rows = vec![vec![String::new(); width]; height];
        cells.into_iter().for_each(|((row, column), text)| rows[row][column] = text);
        all.extend((height > 0).then_some((rows, worksheet)));
    }
    Ok(all)
}

/// Unpacking every part first shows that none is larger than the zip states.
fn unpack(file: &[u8]) -> Result<Parts> {
    let mut zip = Archive::new(Cursor::new(file), MOST_PARTS)?;
    ensure!(
        zip.entries.iter().fold(0, |sum, it| it.size.saturating_add(sum)) <= LARGEST_UNPACKED,
        "it unpacks to more than the limit of {}",
        format_size(LARGEST_UNPACKED)
    );
    let mut parts = Parts::new();
    for (index, entry) in zip.entries.clone().into_iter().enumerate() {
        if entry.kind != Kind::Folder {
            zip.copy(index, parts.entry(entry.name).or_default())?;
        }
    }
    Ok(parts)
}

fn parse<'a>(parts: &'a Parts, name: &str) -> Result<Document<'a>> {
    let bytes = parts.get(name).with_context(|| format!("it lacks {name}"))?;
    Ok(Document::parse(str::from_utf8(bytes)?)?)
}

fn named<'a, 'i>(within: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    within.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The rows of a sheet with their numbers. One that states no number follows the one before it.
fn rows_of<'a, 'i>(sheet: &'a Document<'i>) -> impl Iterator<Item = (usize, Node<'a, 'i>)> {
    let rows = named(sheet.root(), "sheetData").flat_map(|data| named(data, "row"));
    rows.scan(0, |number: &mut usize, row| {
        let stated = row.attribute("r").and_then(|it| it.parse().ok());
        *number = stated.unwrap_or(number.saturating_add(1));
        Some((number.saturating_sub(1), row))
    })
}

/// The cells of a row with their columns, which are numbered in the same way.
fn cells_of<'a, 'i>(row: Node<'a, 'i>) -> impl Iterator<Item = (usize, Node<'a, 'i>)> {
    named(row, "c").scan(0, |number: &mut usize, cell| {
        let letters = cell.attribute("r").unwrap_or_default().bytes().take(3);
        let letters = letters.take_while(u8::is_ascii_alphabetic).map(|it| usize::from(it & 31));
        *number = letters.reduce(|high, low| high * 26 + low).unwrap_or(*number + 1);
        Some((*number - 1, cell))
    })
}

/// Returns a name such as `AB12`.
pub fn reference((row, column): Position) -> String {
    let (mut name, mut rest) = ((row + 1).to_string(), column + 1);
    while rest > 0 {
        name.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    name
}

/// Returns the namespace prefix that an element is written with, such as `x:`, or nothing.
fn prefix_of(node: Node) -> String {
    let prefix = node.tag_name().namespace().and_then(|uri| node.lookup_prefix(uri));
    prefix.map_or(String::new(), |prefix| format!("{prefix}:"))
}

impl Worksheet {
    fn open(parts: &Arc<Parts>, index: &Document, name: String) -> Result<Self> {
        let sheet = named(index.root(), "sheet").find(|it| it.attribute("name") == Some(&*name));
        let id = sheet.and_then(|sheet| sheet.attributes().find(|it| it.name() == "id"));
        let relations = parse(parts, RELATIONS)?;
        let target = named(relations.root(), "Relationship")
            .find(|it| it.attribute("Id") == id.map(|id| id.value()))
            .and_then(|it| it.attribute("Target"))
            .with_context(|| format!("it lacks the sheet {name}"))?;
        let part = target.strip_prefix('/').map_or(format!("xl/{target}"), str::to_owned);
        let mut formulas = BTreeSet::new();
        let sheet = parse(parts, &part)?;
        for (row, node) in rows_of(&sheet) {
            // A grade could not be written into a row or a cell that lies within another.
            let is_within =
                |node: Node, name| node.parent().is_some_and(|it| it.tag_name().name() == name);
            ensure!(
                is_within(node, "sheetData") && named(node, "c").all(|cell| is_within(cell, "row")),
                "the row {} of the sheet {name} is out of place",
                row + 1
            );
            let with_formula =
                cells_of(node).filter(|(_, cell)| named(*cell, "f").next().is_some());
            formulas.extend(with_formula.map(|(column, _)| (row, column)));
        }
        let (fractions, unknown) = (Vec::new(), Vec::new());
        Ok(Self { name, fractions, formulas, unknown, parts: Arc::clone(parts), part })
    }

    /// The text of each cell that has any. With `is_stale`, no formula has a result. Cells
    /// may share a text, so each is taken from `room`, and reading stops when that is used up.
    fn cells(
        &mut self,
        book: &mut Xlsx<Cursor<&[u8]>>,
        is_stale: bool,
        room: &mut u64,
    ) -> Result<Vec<(Position, String)>> {
        let (mut reader, mut cells) = (book.worksheet_cells_reader(&self.name)?, Vec::new());
        while let Some((cell, style)) = reader.next_cell_with_style_id()?.filter(|_| *room > 0) {
            let (row, column) = cell.get_position();
            let position = (row as usize, column as usize);
            let format = reader.styles().get(style).and_then(|it| it.number_format.as_ref());
            let value = cell.get_value();
            let mut text = text_of(value, format.map_or("", |it| &it.format_code));
            if self.formulas.contains(&position) && (is_stale || *value == DataRef::Empty) {
                text = "a formula with no saved result".to_owned();
                self.unknown.push(position);
            } else if matches!(value, DataRef::Error(_)) {
                self.unknown.push(position);
            } else if matches!(value, DataRef::Float(_)) && text.contains('.') {
                self.fractions.push(position);
            }
            *room = room.saturating_sub(text.len() as u64);
            cells.extend((!text.is_empty()).then_some((position, text)));
        }
        Ok(cells)
    }

    pub fn require_values(&self, columns: &[usize]) -> Result<()> {
        let Some(&position) = self.unknown.iter().find(|it| columns.contains(&it.1)) else {
            return Ok(());
        };
        bail!(
            "the cell {} of the sheet {} holds an error, or a formula with no saved result; open \
             the workbook in a spreadsheet program, mend any error, and save it",
            reference(position),
            self.name
        )
    }

    /// The workbook with `values` in `column`, by row. Those that `number` reads become numbers. A
    /// cell keeps its style, and one with a formula stays as it is.
    pub fn with_column(
        &self,
        column: usize,
        values: &[Option<String>],
        number: fn(&str) -> Option<f64>,
    ) -> Vec<u8> {
        let parse = |name| parse(&self.parts, name).expect("the part was parsed when it was read");
        let (sheet, index) = (parse(&self.part), parse(WORKBOOK));
        // The stated size of a sheet is optional, and a new column would make it wrong.
        let sizes = named(sheet.root(), "dimension").map(|it| (it.range(), String::new()));
        let mut edits = Vec::from_iter(sizes);
        for (row, node) in rows_of(&sheet).filter(|it| !self.formulas.contains(&(it.0, column))) {
            let Some(Some(value)) = values.get(row) else { continue };
            let cells = Vec::from_iter(cells_of(node));
            let (place, old) = match (cells.iter().find(|it| it.0 >= column), cells.last()) {
                (Some((at, cell)), _) if *at == column => (cell.range(), Some(cell)),
                _ if value.is_empty() => continue,
                (Some((_, next)), _) => (next.range().start..next.range().start, None),
                (None, Some((_, last))) => (last.range().end..last.range().end, None),
                (None, None) => continue,
            };
            let style = old.and_then(|cell| cell.attribute("s")?.parse::<usize>().ok());
            let style = style.map_or(String::new(), |style| format!(" s=\"{style}\""));
            let (x, name) = (prefix_of(node), reference((row, column)));
            let content = match number(value) {
                Some(number) => format!("><{x}v>{number}</{x}v>"),
                None => {
                    let text = escape_markup(&value.replace(char::is_control, " "));
                    format!(" t=\"inlineStr\"><{x}is><{x}t>{text}</{x}t></{x}is>")
                }
            };
            edits.push((place, format!("<{x}c r=\"{name}\"{style}{content}</{x}c>")));
            let spans = node.attributes().filter(|it| it.name() == "spans");
            edits.extend(spans.map(|it| (it.range(), String::new())));
        }
        let mut parts = Parts::clone(&self.parts);
        parts.insert(self.part.clone(), edited(&sheet, edits));
        // Formulas may depend on the grades, so the program that opens the copy must work them out.
        let calculation = named(index.root(), "calcPr").map(|node| {
            let stated = node.attributes().find(|it| it.name() == RECALCULATE);
            let end = node.range().start + format!("<{}calcPr", prefix_of(node)).len();
            (stated.map_or(end..end, |it| it.range()), format!(" {RECALCULATE}=\"1\""))
        });
        parts.insert(WORKBOOK.to_owned(), edited(&index, calculation.collect()));
        archive::in_memory(parts.into_iter().map(Ok)).expect("a zip in memory can be written")
    }
}

/// The document's text, with each range replaced.
fn edited(document: &Document, mut edits: Vec<(Range<usize>, String)>) -> Vec<u8> {
    edits.sort_by_key(|(range, _)| range.start);
    let (old, mut new, mut copied) = (document.input_text(), String::new(), 0);
    for (range, text) in edits {
        if let Some(kept) = old.get(copied..range.start) {
            new.extend([kept, &text]);
            copied = range.end;
        }
    }
    (new + &old[copied..]).into_bytes()
}

/// A cell as a CSV file would have it. `format` is the code of its number format.
fn text_of(value: &DataRef, format: &str) -> String {
    // A spreadsheet shows 15 digits, and what follows is the error of binary fractions.
    let digits = |number: f64| format!("{number:.14e}").parse().unwrap_or(number).to_string();
    // What stands in quotes or behind a backslash is only shown, and scales nothing.
    let is_share = format.replace("\\%", "").split('"').step_by(2).any(|it| it.contains('%'));
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if is_share => digits(number * 100.0) + "%",
        DataRef::Float(number) if number.fract() == 0.0 => number.to_string(),
        DataRef::Float(number) => digits(*number),
        DataRef::DateTime(days) if days.is_duration() => digits(days.as_f64()),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) if !format.contains(['h', 'H']) => {
                format!("{year}-{month:02}-{day:02}")
            }
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::Bool(is_true) => is_true.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
