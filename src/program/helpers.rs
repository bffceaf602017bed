//! Tells a solution from the other programs that people keep beside it: an editor's template, a
//! generator of inputs, a tester or a backup.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::entry::prefer;
use super::paths::stem_of;
use crate::program::lexer::{self, Syntax};

const TESTS: &str = r"(?i)(^|/)(tests?[/_.]|setup\.py$|conftest\.py$)|[_.]tests?\.";
/// Unlike a test, one of these may be a program's only `main`, or a part that it needs.
const TESTERS: &str = r"(^|/)Test[A-Z0-9]|[a-z0-9](Tests?|Tester)\.|(?i:(^|/|_)tester[_.])";
const BACKUPS: &str = r"(?i)(^|/)(old|backups?|archive)/|[ _-](old|backup)\.";
/// In any built-in language, with a space after each token.
const READING: &str = concat!(
    r"(?i:stdin)|scanf|getchar|\b(cin|gets|fileinput|readline|readln|mapfile)\b|input \(",
    r"|(System|FileDescriptor) \. (in|console) |fmt \. Scan|\b(open|read\w*) \( 0 |\bread [-\w]",
);

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

pub fn is_test(path: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| compiled(TESTS));
    PATTERN.is_match(path)
}

/// Drops the helpers from `entries`, which are among `sources`: each a path and its text.
pub fn drop_helpers(entries: &mut Vec<&str>, sources: &[(&str, &str)]) {
    static READS: LazyLock<Regex> = LazyLock::new(|| compiled(READING));
    static TESTER: LazyLock<Regex> = LazyLock::new(|| compiled(TESTERS));
    static BACKUP: LazyLock<Regex> = LazyLock::new(|| compiled(BACKUPS));
    if entries.len() < 2 {
        return;
    }
    let code: Vec<(&str, String)> =
        sources.iter().map(|&(path, text)| (path, spaced(path, text))).collect();
    let readers: HashSet<&str> =
        code.iter().filter(|(_, code)| READS.is_match(code)).map(|(path, _)| *path).collect();
    prefer(entries, |path| !TESTER.is_match(path) || readers.contains(path));
    // Where a shared part reads, any entry may be using it.
    let starts: HashSet<&str> = entries.iter().copied().collect();
    if readers.iter().all(|reader| starts.contains(reader)) {
        let stems: HashSet<&str> = readers.iter().map(|reader| stem_of(reader)).collect();
        let uses_a_reader = |code: &str| {
            let tokens: Vec<&str> = code.split(' ').collect();
            tokens.windows(2).any(|pair| stems.contains(pair[0]) && pair[1] != "(")
        };
        let reading: HashSet<&str> = (code.iter())
            .filter(|(path, code)| readers.contains(path) || uses_a_reader(code))
            .map(|(path, _)| *path)
            .collect();
        prefer(entries, |path| reading.contains(path));
    }
    prefer(entries, |path| !TESTER.is_match(path));
    prefer(entries, |path| !BACKUP.is_match(path));
}

/// The code without its comments.
fn spaced(path: &str, text: &str) -> String {
    let tokens = lexer::tokens(text, Syntax::of_file(path));
    tokens.into_iter().flat_map(|token| [&text[token.range], " "]).collect()
}
