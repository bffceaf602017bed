//! The first and last lines of an interactive run.

use std::collections::VecDeque;

use crate::base::text;
use crate::base::units::count;
use crate::result::{Said, Speaker};

const FIRST_LINES: usize = 10;
const LAST_LINES: usize = 20;
const LONGEST_LINE: usize = 200;

#[derive(Default)]
pub struct Transcript {
    first: Vec<Line>,
    last: VecDeque<Line>,
    left_out: usize,
    /// Whether the newest line still waits for its line break.
    open: bool,
}

struct Line {
    by: Speaker,
    bytes: Vec<u8>,
}

impl Transcript {
    pub fn record(&mut self, by: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !self.open || self.newest().is_none_or(|line| line.by != by) {
                self.begin(by);
            }
            self.open = !piece.ends_with(b"\n");
            let piece = piece.strip_suffix(b"\n").unwrap_or(piece);
            if let Some(line) = self.newest() {
                // One byte over, so that a longer line is shown as cut.
                let room = LONGEST_LINE + 1 - line.bytes.len();
                line.bytes.extend_from_slice(&piece[..piece.len().min(room)]);
            }
        }
    }

    fn newest(&mut self) -> Option<&mut Line> {
        self.last.back_mut().or(self.first.last_mut())
    }

    fn begin(&mut self, by: Speaker) {
        let line = Line { by, bytes: Vec::new() };
        if self.first.len() < FIRST_LINES {
            return self.first.push(line);
        }
        if self.last.len() == LAST_LINES {
            self.last.pop_front();
            self.left_out += 1;
        }
        self.last.push_back(line);
    }

    pub fn finish(self) -> Vec<Said> {
        let said = |line: Line| Said {
            by: line.by,
            text: text::shorten(&text::visible(&line.bytes), LONGEST_LINE),
        };
        let gap = (self.left_out > 0).then(|| Said {
            by: Speaker::Judge,
            text: format!("{} left out", count(self.left_out, "line")),
        });
        self.first.into_iter().map(said).chain(gap).chain(self.last.into_iter().map(said)).collect()
    }
}
