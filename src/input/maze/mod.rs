//! The maze problem: the fewest steps through a grid of 10 by 10 cells.
//!
//! `#` is a wall and `.` is open. The entry is at row 0, column 1 and the exit at row 9,
//! column 8. A step goes up, down, left or right.
//!
//! ```
//! let text = format!("#.########\n{}########.#\n", "#........#\n".repeat(8));
//! let mazes = minos_judge::maze::parse(&text)?;
//! assert_eq!(mazes[0].steps(), Some(16));
//! assert_eq!(mazes[0].to_string(), text);
//! # Ok::<(), minos_judge::maze::ParseError>(())
//! ```

mod block;
mod cells;
mod explain;
mod figure;
mod generate;
mod mistakes;
mod moves;
pub(crate) mod read;
pub(crate) mod recipe;
pub(crate) mod roles;
mod shrink;
mod solve;
pub(crate) mod validate;

use std::fmt;

use cells::Cells;
pub use read::{ParseError, parse};

/// One maze. It displays as its ten lines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Maze {
    open: Cells,
}

impl Maze {
    /// No walls but the border.
    const ROOM: Self = Self { open: Cells::INNER.with(Cells::DOORS) };

    /// Names the entry or the exit if it is a wall, as it never is in a test input.
    pub(crate) fn walled_door(&self) -> Option<&'static str> {
        [(Cells::ENTRY, "entry (row 0, column 1)"), (Cells::EXIT, "exit (row 9, column 8)")]
            .into_iter()
            .find_map(|(door, name)| (!self.open.meets(door)).then_some(name))
    }

    /// Whether the entry and the exit are the only gaps in the border.
    fn is_framed(&self) -> bool {
        self.open - Cells::INNER == Cells::DOORS
    }
}

impl fmt::Display for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.to_block()))
    }
}

impl fmt::Debug for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.to_string().lines()).finish()
    }
}

/// The line that a right program prints for a maze with these steps.
#[inline]
pub(crate) fn push_answer(output: &mut Vec<u8>, steps: Option<u32>) {
    // Every answer has two digits: see `generate::SHORTEST` and `generate::LONGEST`.
    output.extend_from_slice(&match steps {
        Some(steps) => [b'0' + (steps / 10) as u8, b'0' + (steps % 10) as u8, b'\n'],
        None => *b"-1\n",
    });
}

/// These mazes as a test input.
pub(crate) fn input(mazes: &[Maze]) -> Vec<u8> {
    mazes.iter().map(|maze| maze.to_block()).collect::<Vec<_>>().into_flattened()
}

/// The right output for these mazes.
pub(crate) fn answers(mazes: &[Maze]) -> Vec<u8> {
    let mut output = Vec::with_capacity(mazes.len() * 3);
    for maze in mazes {
        push_answer(&mut output, maze.steps());
    }
    output
}
