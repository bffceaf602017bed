//! The first lines that differ between two versions of an answer.

use super::edits::edits;
use super::place::excerpt;
use crate::result::{DiffLine, Side};

/// Of each side, so that a long removal does not hide what replaced it.
const SHOWN: usize = 6;
/// Lines compared from the first that differs.
const WINDOW: usize = 200;
const WIDTH: usize = 100;

/// The old lines are `expected`, and the new ones `actual`.
pub fn changes(old: &[u8], new: &[u8]) -> Vec<DiffLine> {
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n');
    let same = lines(old).zip(lines(new)).take_while(|(a, b)| a == b).count();
    let [old, new] = [old, new].map(|text| Vec::from_iter(lines(text).skip(same).take(WINDOW)));
    let (mut shown, mut room) = (Vec::new(), [SHOWN; 2]);
    for edit in edits(&old, &new) {
        let (removed, added) = (&old[edit.old.clone()], &new[edit.new.clone()]);
        let sides = [
            (Side::Expected, edit.old.start, removed, added),
            (Side::Actual, edit.new.start, added, removed),
        ];
        for ((side, start, own, other), room) in sides.into_iter().zip(&mut room) {
            for (index, line) in own.iter().enumerate().take(*room) {
                let text = around_difference(line, other.get(index).copied(), WIDTH);
                shown.push(DiffLine {
                    side,
                    line: (same + start + index + 1) as u64,
                    text,
                    mark: None,
                });
            }
            *room = room.saturating_sub(own.len());
        }
    }
    shown
}

/// About `width` bytes of a line. A long one is shown where it first differs from `other`.
pub fn around_difference(line: &[u8], other: Option<&[u8]>, width: usize) -> String {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let common = line.iter().zip(other.unwrap_or_default()).take_while(|(a, b)| a == b).count();
    let before = if common < width * 3 / 4 { common } else { width / 4 };
    excerpt(line, common, before, width - before)
}
