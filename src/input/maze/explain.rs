//! Says at which maze an output first goes wrong.

use super::Maze;
use crate::base::text::{shorten, visible};
use crate::base::units::count;
use crate::input::roles::Explanation;

const QUOTED_CHARS: usize = 40;

pub fn explain(mazes: &[Maze], output: &[u8]) -> Option<Explanation> {
    let output = output.trim_ascii_end();
    // Where the answers are all there, a wrong one matters more than how they are laid out.
    let words = || output.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    if words().count() == mazes.len()
        && words().all(is_number)
        && let Some(explanation) = first_fault(mazes, words())
    {
        return Some(explanation);
    }
    let lines = output.split_inclusive(|&byte| byte == b'\n');
    first_fault(mazes, lines.map(<[u8]>::trim_ascii_end))
}

fn first_fault<'a>(mazes: &[Maze], mut got: impl Iterator<Item = &'a [u8]>) -> Option<Explanation> {
    for (index, maze) in mazes.iter().enumerate() {
        let expected = maze.steps().map_or(-1, i64::from).to_string();
        let instead = match got.next() {
            Some(answer) if answer == expected.as_bytes() => continue,
            Some(answer) => quote(answer),
            None if index == 0 => "no output".to_owned(),
            None => format!("nothing (the output ends after {index} of {} answers)", mazes.len()),
        };
        return Some(Explanation {
            message: format!("maze {}: expected {expected}, got {instead}", index + 1),
            figure: Some(maze.figure(index + 1)),
        });
    }
    let extra = quote(got.find(|line| !line.is_empty())?);
    let message = format!(
        "expected no more after the answers to {}, got {extra}",
        count(mazes.len(), "maze")
    );
    Some(Explanation { message, figure: None })
}

fn is_number(word: &[u8]) -> bool {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

fn quote(line: &[u8]) -> String {
    // A character takes up to four bytes.
    let shown = shorten(&visible(&line[..line.len().min(5 * QUOTED_CHARS)]), QUOTED_CHARS);
    match line {
        [] => "an empty line".to_owned(),
        _ if is_number(line) => shown,
        _ => format!("\"{shown}\""),
    }
}
