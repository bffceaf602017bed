//! The few lines around a difference.

use super::edits::edits;
use super::place::{Place, excerpt};
use crate::result::{DiffLine, Side};

const CONTEXT: usize = 2;
/// How many lines of each side are searched for a way to line up again.
const SEARCHED: usize = 8;
/// How many lines of one side are shown.
const SHOWN: usize = 3;
/// How many bytes of a long line are shown.
const WIDTH: usize = 72;

/// The lines of one side, from the one that holds the difference.
struct Lines<'a> {
    lines: Vec<&'a [u8]>,
    first_number: u64,
    /// The index of the difference in the first line.
    at: usize,
}

pub fn lines(expected: &Place, actual: &Place) -> Vec<DiffLine> {
    let (wanted, given) = (Lines::of(expected), Lines::of(actual));
    let (missing, extra) = changed_lines(&wanted.lines, &given.lines);
    let mut removed: Vec<_> =
        (0..missing.min(SHOWN)).map(|n| wanted.show(n, Side::Expected)).collect();
    let mut added: Vec<_> = (0..extra.min(SHOWN)).map(|n| given.show(n, Side::Actual)).collect();
    if let ([old], [new]) = (&mut removed[..], &mut added[..]) {
        (old.mark, new.mark) = (Some(wanted.mark(&old.text)), Some(given.mark(&new.text)));
    }
    let lines_up =
        wanted.lines.get(missing).is_some_and(|next| given.lines.get(extra) == Some(next));
    let after = lines_up.then(|| wanted.show(missing, Side::Both));
    context(expected).into_iter().chain(removed).chain(added).chain(after).collect()
}

/// How many lines of each side to show: a run that is simply missing or extra, else one of each.
fn changed_lines(wanted: &[&[u8]], given: &[&[u8]]) -> (usize, usize) {
    if wanted.is_empty() || given.is_empty() {
        return (wanted.len(), given.len());
    }
    if wanted.len() == given.len() && (wanted.len() < SEARCHED || wanted[1] == given[1]) {
        return (1, 1);
    }
    let edits = edits(wanted, given);
    let Some(first) = edits.first().filter(|edit| edit.old.start == 0) else { return (1, 1) };
    // The window's end cuts the longer side short, which looks like one more edit.
    let next = edits.get(1).map_or((wanted.len(), given.len()), |it| (it.old.start, it.new.start));
    match (first.old.len(), first.new.len()) {
        (missing @ ..=SHOWN, 0) if missing < wanted.len() && next.0 == wanted.len() => (missing, 0),
        (0, extra @ ..=SHOWN) if extra < given.len() && next.1 == given.len() => (0, extra),
        _ => (1, 1),
    }
}

fn context(place: &Place) -> Vec<DiffLine> {
    let mut earlier: Vec<_> = place.before().split(|&byte| byte == b'\n').collect();
    earlier.pop();
    let first_number = place.position.line - earlier.len() as u64;
    // The window may start in the middle of a line.
    let is_whole = |&(index, _): &(usize, _)| index > 0 || place.starts_a_line;
    let numbered = earlier.iter().enumerate().skip(earlier.len().saturating_sub(CONTEXT));
    let show = |(index, line): (usize, &&[u8])| DiffLine {
        side: Side::Both,
        line: first_number + index as u64,
        text: excerpt(line, 0, 0, WIDTH),
        mark: None,
    };
    numbered.filter(is_whole).map(show).collect()
}

impl<'a> Lines<'a> {
    fn of(place: &'a Place) -> Self {
        let (text, at) = place.since(|byte| byte == b'\n');
        let lines = text.split_inclusive(|&byte| byte == b'\n').take(SEARCHED);
        let lines = lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line)).collect();
        Self { lines, first_number: place.position.line, at }
    }

    fn show(&self, index: usize, side: Side) -> DiffLine {
        let (at, before) = if index == 0 { (self.at, self.shown_before()) } else { (0, 0) };
        let text = excerpt(self.lines[index], at, before, WIDTH - before);
        DiffLine { side, line: self.first_number + index as u64, text, mark: None }
    }

    fn shown_before(&self) -> usize {
        if self.at < WIDTH * 3 / 4 { self.at } else { WIDTH / 2 }
    }

    /// The index of the difference among the characters of the first line as `shown`.
    fn mark(&self, shown: &str) -> usize {
        let same = excerpt(&self.lines[0][..self.at], self.at, self.shown_before(), 0);
        same.chars().count().min(shown.chars().count())
    }
}
