//! Aligned columns of styled text.

use std::fmt;

use super::style::{self, DIM, paint};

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
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = style::width(cell).max(*width);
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
                let padding = " ".repeat(widths[column] - style::width(cell));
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
