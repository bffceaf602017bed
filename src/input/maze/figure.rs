//! A maze as reports draw it.

use super::Maze;
use crate::result::Figure;

impl Maze {
    /// The maze with a shortest route. `number` counts from 1.
    pub(crate) fn figure(&self, number: usize) -> Figure {
        let caption = match self.steps() {
            Some(steps) => format!("maze {number}: a shortest route takes {steps} steps"),
            None => format!("maze {number}: no way through (-1)"),
        };
        let rows = self.to_string().lines().map(str::to_owned).collect();
        Figure { caption, rows, route: self.route().unwrap_or_default() }
    }
}
