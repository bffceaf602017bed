//! Notices when most of a class gets the same compile error, which is seldom the students' doing.

use std::collections::BTreeMap;

use crate::base::text::shorten;
use crate::result::Verdict;
use crate::result::class::{Class, Student};

const ENTRY_CURE: &str = "say which file starts the program with --entry, such as --entry 'ex01.*'";
const LAYOUT_CURE: &str =
    "check that each student has one file or folder, or name the download's system with --layout";
const BUILD_CURE: &str = "check the compiler, its flags in judge.toml, and any file that you \
    handed out; `minos judge` on your own solution shows whether it builds";

/// Puts the error and its likely cure before the other warnings. A shard is too few to tell by.
pub fn warn_first(class: &mut Class) {
    let mut by_error: BTreeMap<String, Vec<(&Student, &str)>> = BTreeMap::new();
    for student in class.students.iter().filter(|it| it.judgement.verdict == Verdict::Ce) {
        let reason = student.judgement.reason.as_deref().unwrap_or_default();
        by_error.entry(kind_of(reason)).or_default().push((student, reason));
    }
    let total = class.students.len();
    let is_most = |same: &Vec<_>| same.len() > 1 && same.len() * 2 > total;
    let Some(same) = by_error.into_values().find(is_most).filter(|_| class.shard.is_none()) else {
        return;
    };
    let (student, reason) = same[0];
    let cure = match student.judgement.language {
        _ if is_about_entry(reason) => ENTRY_CURE,
        None => LAYOUT_CURE,
        Some(_) => BUILD_CURE,
    };
    let warning = format!(
        "{} of {total} students get the same CE, so {cure}. For {}: {}",
        same.len(),
        student.who.label(),
        shorten(reason, 300)
    );
    class.warnings.retain(|other| *other != warning);
    class.warnings.insert(0, warning);
}

fn is_about_entry(reason: &str) -> bool {
    reason.contains("entry point") || reason.contains("--entry")
}

/// A reason without the file names and line numbers, which differ between students.
fn kind_of(reason: &str) -> String {
    if is_about_entry(reason) {
        return "entry".to_owned();
    }
    let is_general = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || "./".contains(c));
    reason.split_whitespace().filter(is_general).collect::<Vec<_>>().join(" ")
}
