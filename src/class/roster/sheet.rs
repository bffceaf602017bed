//! A CSV file or a workbook's sheet, in which single cells can be changed while all else stays, and
//! how the numbers and words in its cells are read.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::Regex;

use super::workbook::{self, Worksheet};
use crate::base::text;
use crate::base::text::pattern::compiled;
use crate::base::units::MIB;

pub use crate::base::text::words;

pub const LARGEST_SHEET: u64 = 32 * MIB;
/// The header is looked for in this many rows, since a title may stand above it.
pub const HEADER_WITHIN: usize = 20;
const BOM: &str = "\u{feff}";
/// The last of these separators wins a tie.
const SEPARATORS: [u8; 4] = *b"|\t;,";

pub struct Sheet {
    /// The cells' text, trimmed.
    pub rows: Vec<Vec<String>>,
    /// Why its accents may have been misread, and the cure.
    pub doubt: Option<String>,
    /// A workbook has none, and so says nothing of its country's decimal point.
    pub separator: u8,
    file: File,
}

enum File {
    Csv(Csv),
    Workbook(Worksheet),
}

struct Csv {
    encoding: &'static Encoding,
    has_mark: bool,
    /// A marked file in UTF-8 without its mark. Any other as it is, so that a wrong guess at its
    /// encoding cannot harm it.
    bytes: Vec<u8>,
    /// These ranges say where in `bytes` each cell is, with its quotes.
    places: Vec<Vec<Range<usize>>>,
}

impl Sheet {
    /// The file's only sheet, or of several the one that `fit` rates highest.
    pub fn parse(
        file: &[u8],
        stated: Option<text::Encoding>,
        fit: impl Fn(&Self) -> usize,
    ) -> Result<Self> {
        let mut all = Self::all(file, stated)?;
        if all.len() > 1 {
            let fits = Vec::from_iter(all.iter().map(fit));
            let best = fits.iter().copied().max().unwrap_or(0);
            all = all.into_iter().zip(fits).filter(|it| it.1 == best).map(|it| it.0).collect();
            let names = Vec::from_iter(all.iter().flat_map(Self::worksheet).map(|it| &it.name));
            ensure!(
                all.len() == 1 || best == 0,
                "the sheets {} fit equally well; hide all but one of them",
                text::some_of(&names)
            );
        }
        all.into_iter().next().context("it is empty")
    }

    /// The one sheet of a CSV file, or those of a workbook that are neither hidden nor empty.
    pub fn all(file: &[u8], stated: Option<text::Encoding>) -> Result<Vec<Self>> {
        ensure!(
            !file.starts_with(b"\xd0\xcf\x11\xe0"),
            "it is an .xls workbook, or is locked with a password; save it as .xlsx or CSV"
        );
        if !file.starts_with(b"PK\x03\x04") {
            return Ok(vec![Self::of_csv(file, stated)?]);
        }
        let sheet = |(mut rows, worksheet): (Vec<Vec<String>>, Worksheet)| {
            // The fourth decimal shows that a cell's number marks no thousands.
            for &(row, column) in &worksheet.fractions {
                if is_ambiguous(&rows[row][column]) {
                    rows[row][column].push('0');
                }
            }
            Self { rows, doubt: None, separator: 0, file: File::Workbook(worksheet) }
        };
        Ok(workbook::read(file)?.into_iter().map(sheet).collect())
    }

    fn of_csv(file: &[u8], stated: Option<text::Encoding>) -> Result<Self> {
        let (decoded, has_mark) =
            (text::decode_as(file, stated), Encoding::for_bom(file).is_some());
        let (doubt, encoding, decoded) =
            (decoded.doubt("it"), decoded.encoding.into(), decoded.text);
        // A stray NUL is passed over, and stays in the file.
        ensure!(decoded.matches('\0').count() <= 1 + decoded.len() / 8, "it {}", text::NUL_HINT);
        let bytes = if has_mark { decoded.clone().into_bytes() } else { file.to_vec() };
        let separator = SEPARATORS
            .into_iter()
            .max_by_key(|&separator| regularity(decoded.as_bytes(), separator))
            .unwrap_or(b',');
        let cells =
            |row: Vec<Range<usize>>| row.into_iter().map(|cell| unquote(&decoded[cell])).collect();
        let rows: Vec<Vec<String>> =
            split(decoded.as_bytes(), separator)?.into_iter().map(cells).collect();
        let places = split(&bytes, separator)?;
        ensure!(
            rows.iter().map(Vec::len).eq(places.iter().map(Vec::len)),
            "its encoding is not clear; save it as CSV UTF-8"
        );
        let file = File::Csv(Csv { encoding, has_mark, bytes, places });
        Ok(Self { rows, separator, doubt, file })
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows[row].get(column).map_or("", String::as_str)
    }

    pub fn worksheet(&self) -> Option<&Worksheet> {
        if let File::Workbook(worksheet) = &self.file { Some(worksheet) } else { None }
    }

    /// Fails if a formula in one of these columns has no result.
    pub fn require_values(&self, columns: &[usize]) -> Result<()> {
        self.worksheet().map_or(Ok(()), |worksheet| worksheet.require_values(columns))
    }

    /// Whether `text` can be written in this file's encoding.
    pub fn can_hold(&self, text: &str) -> bool {
        let File::Csv(csv) = &self.file else { return true };
        csv.has_mark || csv.encoding == UTF_8 || text.is_ascii()
    }

    /// The file with `values` in `column`, by row. In a CSV file a new column moves those after it
    /// along, and in a workbook it stands last.
    pub fn with_column(&self, column: usize, is_new: bool, values: &[Option<String>]) -> Vec<u8> {
        match &self.file {
            File::Csv(csv) => csv.with_column(self.separator, column, is_new, values),
            File::Workbook(worksheet) => {
                let column = if is_new { self.rows[0].len() } else { column };
                worksheet.with_column(column, values, number)
            }
        }
    }
}

impl Csv {
    fn with_column(
        &self,
        separator: u8,
        column: usize,
        is_new: bool,
        values: &[Option<String>],
    ) -> Vec<u8> {
        let (mut bytes, mut copied) = (Vec::with_capacity(self.bytes.len()), 0);
        for (places, value) in self.places.iter().zip(values) {
            let (Some(value), Some(last)) = (value, places.last()) else { continue };
            let (replaced, before, after) = match places.get(column) {
                Some(cell) if is_new => (cell.start..cell.start, 0, 1),
                Some(cell) => (cell.clone(), 0, 0),
                None => (last.end..last.end, column + 1 - places.len(), 0),
            };
            bytes.extend(&self.bytes[copied..replaced.start]);
            bytes.extend(std::iter::repeat_n(separator, before));
            bytes.extend(quote(value, separator).as_bytes());
            bytes.extend(std::iter::repeat_n(separator, after));
            copied = replaced.end;
        }
        bytes.extend(&self.bytes[copied..]);
        self.encode(bytes)
    }

    fn encode(&self, bytes: Vec<u8>) -> Vec<u8> {
        let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
            let text = format!("{BOM}{}", String::from_utf8_lossy(&bytes));
            text.encode_utf16().flat_map(to_bytes).collect()
        };
        if self.encoding == UTF_16LE {
            utf16(u16::to_le_bytes)
        } else if self.encoding == UTF_16BE {
            utf16(u16::to_be_bytes)
        } else if self.encoding == UTF_8 && (self.has_mark || !bytes.is_ascii()) {
            // Without the mark, Excel reads accents in a legacy encoding.
            [BOM.as_bytes(), &bytes].concat()
        } else {
            bytes
        }
    }
}

fn quote(value: &str, separator: u8) -> String {
    if value.contains([separator.into(), '"', '\n', '\r']) {
        format!("\"{}\"", value.replace('"', "\"\""))
    } else {
        value.to_owned()
    }
}

/// How many rows have the commonest number of cells above one, and that number.
fn regularity(bytes: &[u8], separator: u8) -> Option<(usize, usize)> {
    let mut rows_by_width: HashMap<usize, usize> = HashMap::new();
    for row in split_until_fault(bytes, separator).0.iter().filter(|row| row.len() > 1) {
        *rows_by_width.entry(row.len()).or_default() += 1;
    }
    rows_by_width.into_iter().map(|(width, rows)| (rows, width)).max()
}

fn split(bytes: &[u8], separator: u8) -> Result<Vec<Vec<Range<usize>>>> {
    let (rows, is_whole) = split_until_fault(bytes, separator);
    ensure!(is_whole, "a quote in row {} is never closed; close or remove it", rows.len() + 1);
    Ok(rows)
}

/// The `csv` crate does not say where a cell is, which changing one in place needs.
fn split_until_fault(bytes: &[u8], separator: u8) -> (Vec<Vec<Range<usize>>>, bool) {
    let (mut rows, mut row, mut start, mut in_quotes) = (Vec::new(), Vec::new(), 0, false);
    let mut is_quoted = false;
    for (at, &byte) in bytes.iter().enumerate() {
        if byte == b'"' && (is_quoted || bytes[start..at].iter().rev().all(|&byte| byte == b' ')) {
            (is_quoted, in_quotes) = (true, !in_quotes);
        } else if byte == b'\n' && at == start && at > 0 && bytes[at - 1] == b'\r' {
            start = at + 1;
        } else if !in_quotes && (byte == separator || byte == b'\n' || byte == b'\r') {
            row.push(start..at);
            (start, is_quoted) = (at + 1, false);
            if byte != separator {
                rows.push(std::mem::take(&mut row));
            }
        }
    }
    if !in_quotes && (start < bytes.len() || !row.is_empty()) {
        row.push(start..bytes.len());
        rows.push(row);
    }
    (rows, !in_quotes)
}

fn unquote(cell: &str) -> String {
    let cell = cell.replace('\0', "");
    let cell = cell.trim();
    // Spreadsheets keep leading zeros by writing `="007"`.
    match cell.trim_start_matches('=').strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        Some(inside) => inside.replace("\"\"", "\"").trim().to_owned(),
        None => cell.to_owned(),
    }
}

/// These match thousands marked by commas, thousands marked by dots, a number whose one separator
/// could be of either kind, and thousands marked by spaces or apostrophes.
static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$",
        r"^[-+]?[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})$",
        r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$",
        r"^[-+]?[1-9]\d{0,2}([ \xa0\x{202f}'’]\d{3})+([.,]\d*)?$",
    ]
    .map(compiled)
});

/// Reads `66.67`, `66,67`, `1,000.5` or `1.000,5`. What [`is_ambiguous`] is read as in English.
pub fn number(cell: &str) -> Option<f64> {
    let plain = match FORMS.iter().position(|form| form.is_match(cell)) {
        Some(0) => cell.replace(',', ""),
        Some(1) => cell.replace('.', "").replace(',', "."),
        Some(3) => {
            cell.replace(|c: char| c.is_whitespace() || "'’".contains(c), "").replace(',', ".")
        }
        _ => cell.replace(',', "."),
    };
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether a number such as `1.000` or `1,000` is a thousand in one country and one in another.
pub fn is_ambiguous(cell: &str) -> bool {
    FORMS[2].is_match(cell)
}

/// Whether `text` is one of `known`, which are apart by spaces and have none of their own.
pub fn is_one_of(known: &str, text: &str) -> bool {
    let text = words(text).concat();
    known.split_whitespace().any(|known| known == text)
}

/// Whether the words of `part` stand together in `whole`.
pub fn contains(whole: &str, part: &str) -> bool {
    let part = words(part);
    !part.is_empty() && words(whole).windows(part.len()).any(|run| run == part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_are_told_apart_where_they_can_be() {
        let read = ["0,125", "-0,125", "+0,125", "-1,000", "1.000,5", "1,000.5", "1234,567"];
        let numbers = [0.125, -0.125, 0.125, -1000.0, 1000.5, 1000.5, 1234.567];
        assert_eq!(read.map(number), numbers.map(Some));
        assert_eq!(["1\u{a0}250,5", "1'250.5"].map(number), [Some(1250.5); 2]);
        assert_eq!(["1,2,3", "1,00.5", "1.5,0", "inf"].map(number), [None; 4]);
        assert_eq!(
            ["-1.000", "12,345", "0.125", "1.50"].map(is_ambiguous),
            [true, true, false, false]
        );
    }
}
