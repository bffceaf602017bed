//! The terminal's styles, and aligned columns of styled text. `cli` strips the styles where colour
//! is off.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};

use crate::result::Verdict;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

/// `text` must be inert already, if any of it is a user's.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD,
        Verdict::Wa | Verdict::Re | Verdict::Ce | Verdict::Ns => BAD.bold(),
        Verdict::Tle | Verdict::Mle | Verdict::Ole => WARN.bold(),
        Verdict::Je => AnsiColor::Magenta.on_default().bold(),
        Verdict::Skip => DIM,
    }
}

/// A verdict's code in its colour.
pub fn verdict(verdict: Verdict) -> String {
    paint(of_verdict(verdict), verdict)
}

pub fn strip(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

/// The columns that one line of styled text takes.
pub fn width(styled: &str) -> usize {
    anstream::adapter::strip_str(styled).map(unicode_width::UnicodeWidthStr::width).sum()
}

/// Starts every line with `prefix`, and ends it.
pub fn indent(prefix: &str, lines: &str) -> String {
    lines.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned() + "\n").collect()
}

const GAP: &str = "  ";

/// Cells may be styled, and must be inert already. A row may have fewer cells than others.
pub struct Table {
    alignment: Vec<bool>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// `alignment` has `<` or `>` for each column. Columns beyond it are aligned left.
    pub fn new(alignment: &str) -> Self {
        Self { alignment: alignment.chars().map(|side| side == '>').collect(), rows: Vec::new() }
    }

    pub fn header(&mut self, names: impl IntoIterator<Item = impl fmt::Display>) -> &mut Self {
        self.row(names.into_iter().map(|name| paint(DIM, name)))
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.rows.push(cells.into_iter().map(Into::into).collect());
        self
    }

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (most, cell) in widths.iter_mut().zip(row) {
                *most = width(cell).max(*most);
            }
        }
        widths
    }
}

/// A column with nothing in it takes no room.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.widths();
        for row in &self.rows {
            let mut line = String::new();
            for (column, cell) in row.iter().enumerate().filter(|&(column, _)| widths[column] > 0) {
                let padding = " ".repeat(widths[column] - width(cell));
                match self.alignment.get(column) {
                    Some(true) => line.extend([&padding, cell, GAP]),
                    _ => line.extend([cell, &padding, GAP]),
                }
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
