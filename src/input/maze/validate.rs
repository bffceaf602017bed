//! The strict form that test inputs must have, because half of all solutions read nothing else.

use super::Maze;
use super::block::LENGTH;
use super::cells::{SIDE, STRIDE};
use crate::base::text::visible;
use crate::base::units::count;

/// The error names the line and the cure.
pub fn validate(input: &[u8]) -> Result<(), String> {
    if input.is_empty() {
        return Err("line 1: the input is empty; give at least one maze".to_owned());
    }
    for (index, block) in input.chunks(LENGTH).enumerate() {
        let first_line = index * SIDE + 1;
        let maze = block.first_chunk().and_then(Maze::from_block);
        if let Some(door) = maze.ok_or_else(|| first_fault(block, first_line))?.walled_door() {
            let number = index + 1;
            return Err(format!(
                "line {first_line}: the {door} of maze {number} is a wall; open it"
            ));
        }
    }
    Ok(())
}

fn first_fault(block: &[u8], first_line: usize) -> String {
    let fits =
        |at: usize| matches!((at % STRIDE, block[at]), (SIDE, b'\n') | (..SIDE, b'#' | b'.'));
    let at = (0..block.len()).find(|&at| !fits(at)).unwrap_or(block.len());
    let (row, column) = (at / STRIDE, at % STRIDE);
    let fault = match (column, &block[at..]) {
        (SIDE, []) => "the last line has no line end; add one".to_owned(),
        (0, []) => format!("the last maze has {}; it must have 10", count(row, "row")),
        (_, [b'\r', ..]) => "a CR is not allowed; save the file with LF line ends".to_owned(),
        (0, [b'\n', ..]) => "a blank line is not allowed; remove it".to_owned(),
        (_, [] | [b'\n', ..]) => format!("the row has {}; it must have 10", count(column, "cell")),
        (_, [b'#' | b'.', ..]) => "the row has more than 10 cells; end the line here".to_owned(),
        (_, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
            "a byte order mark is not allowed; save the file as plain ASCII".to_owned()
        }
        (_, [b' ', ..]) => "a space is not allowed; remove it".to_owned(),
        (_, rest) => format!("unexpected `{}`; use only `#` and `.`", visible(&rest[..1])),
    };
    format!("line {}, column {}: {fault}", first_line + row, column + 1)
}
