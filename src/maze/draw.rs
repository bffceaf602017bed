//! A maze as a figure, and a figure as text.

use std::collections::HashSet;

use anstyle::{AnsiColor, Style};

use super::Maze;
use crate::result::Figure;

const ROUTE: Style = AnsiColor::Green.on_default().bold();
const FLOOR: Style = Style::new().dimmed();

/// The maze with a shortest route. `number` counts from 1.
pub fn figure(maze: &Maze, number: usize) -> Figure {
    let caption = match maze.steps() {
        Some(steps) => format!("maze {number}: a shortest route takes {steps} steps"),
        None => format!("maze {number}: there is no way through"),
    };
    let rows = maze.to_string().lines().map(str::to_owned).collect();
    Figure { caption, rows, route: maze.route().unwrap_or_default() }
}

/// One styled line for each row, without the caption. Cells stand a space apart so that the grid
/// looks square, and `*` marks the route. Only `#`, `.` and `*` appear, whatever the figure holds.
pub fn lines(figure: &Figure) -> Vec<String> {
    let route: HashSet<_> = figure.route.iter().copied().collect();
    let draw_row = |(row, text): (usize, &String)| {
        let cells = text.chars().enumerate().map(|(column, cell)| match cell {
            _ if route.contains(&(row, column)) => format!("{ROUTE}*{ROUTE:#}"),
            '#' => "#".to_owned(),
            _ => format!("{FLOOR}.{FLOOR:#}"),
        });
        cells.collect::<Vec<_>>().join(" ")
    };
    figure.rows.iter().enumerate().map(draw_row).collect()
}
