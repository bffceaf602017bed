//! The fewest edits that turn one list of lines into another.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

/// These lines of the old list are replaced by those of the new one. Either may be none.
pub struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// In order. An edit that could stand in several places stands in the last.
pub fn edits<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Edit> {
    let interner = Interner::new(old.len() + new.len());
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner };
    input.update_before(old.iter());
    input.update_after(new.iter());
    let mut diff = Diff::compute(Algorithm::MyersMinimal, &input);
    diff.postprocess_no_heuristic(&input);
    let range = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks().map(|hunk| Edit { old: range(hunk.before), new: range(hunk.after) }).collect()
}
