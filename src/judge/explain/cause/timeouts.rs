//! Tells the kinds of time-out apart, from where a second run was when it was interrupted.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::finding::Finding;
use crate::program::Place;
use crate::result::{CaseResult, Verdict};
use crate::runner::Reading;

pub const UNFLUSHED: &str = "its answer is never flushed, so the interactor cannot see it; flush standard output after each line";
pub const WAITS_FOR_INPUT: &str = "it is waiting for input that never comes";
pub const EITHER_WAITS: &str = "it is waiting for input while the interactor waits too; flush standard output after each line, and read only what is sent";
const SLEEPS: &str = "it is sleeping or waiting for something that never comes, and does no work";
pub const LOOPS_AT_END: &str = "it loops at the end of its input: it keeps reading when there is nothing more that it can read";
const PRINTS_ON: &str = "it keeps printing, in a loop that may never end";
const SLOW: &str = "it is too slow, or in a loop that never ends";

/// More than any runtime makes to start.
const MANY_READS: u64 = 10_000;

static READS: LazyLock<Regex> = LazyLock::new(|| {
    let calls = r"\b(scanf|getchar(_unlocked)?|gets|input|[rR]ead_?[lL]ine)\s*\(|\bcin\b|\bstdin\b|\.(next|hasNext)\w*\(|\bF?[sS]can(ln|f)?\(";
    Regex::new(calls).expect("the pattern is valid")
});
static LOOP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(while|for|do|loop)\b").expect("the pattern is valid"));

/// Where a run was when its time ran out.
#[derive(Default)]
pub struct Sample<'a> {
    /// The program's own frames, the innermost first.
    pub stack: Vec<Place<'a>>,
    pub reading: Reading,
}

impl<'a> Sample<'a> {
    fn place(&self) -> Option<Place<'a>> {
        // Go gives the first line of its file to code that has none.
        self.stack.first().copied().filter(|place| !place.code().starts_with("package "))
    }

    /// Of a run that used its CPU time or flooded its output. C's library remembers the end of the
    /// input and asks the system no more, so for `is_c` the loop's source must show the reads.
    pub fn busy(&self, input_size: u64, is_c: bool, floods: bool) -> Finding<'a> {
        let reads_on = self.reading.calls > input_size + MANY_READS
            || is_c && self.stack.iter().take(2).any(is_in_reading_loop);
        let words = match () {
            () if self.reading.is_at_end && reads_on => LOOPS_AT_END,
            () if floods => PRINTS_ON,
            () => SLOW,
        };
        let place = self.place();
        let seen = if place.is_some() && words == SLOW {
            "; it was at this line when it was stopped"
        } else {
            ""
        };
        Finding::new(format!("{words}{seen}")).at(place)
    }

    /// Of a run that used little CPU time. `otherwise` is said unless its line shows a sleep.
    pub fn idle(&self, otherwise: Option<&'static str>) -> Finding<'a> {
        let code = self.place().map_or("", |place| place.code());
        let words = match otherwise {
            _ if code.to_lowercase().contains("sleep") => SLEEPS,
            None if READS.is_match(code) => WAITS_FOR_INPUT,
            otherwise => otherwise.unwrap_or(SLEEPS),
        };
        Finding::new(words).at(self.place())
    }
}

/// Whether a run that timed out spent most of its time waiting.
pub fn is_idle(result: &CaseResult) -> bool {
    result.verdict == Verdict::Tle
        && result.cpu_ms < result.time_limit_ms
        && result.cpu_ms * 4.0 < result.wall_ms
}

pub fn is_loop(place: &Place) -> bool {
    LOOP.is_match(place.code())
}

/// Whether the innermost loop around the place reads, has no counter, and holds no other loop.
/// Blocks are known by their indentation.
fn is_in_reading_loop(place: &Place) -> bool {
    let lines: Vec<&str> = place.text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut depth = usize::MAX;
    let header = lines[..place.line].iter().rposition(|line| {
        let encloses = !["", "{"].contains(&line.trim()) && indent(line) < depth;
        depth = if encloses { indent(line) } else { depth };
        encloses && LOOP.is_match(line)
    });
    let Some(header) = header else { return false };
    let is_inside =
        |line: &&&str| ["", "{"].contains(&line.trim()) || indent(line) > indent(lines[header]);
    let end = header + lines[header + 1..].iter().take_while(is_inside).count();
    let whole = lines[header..=end].join("\n");
    let Some(start) = LOOP.find(&whole).map(|found| found.start()) else { return false };
    let (code, condition) = (&whole[start..], &lines[header][start..]);
    let is_counted =
        !READS.is_match(condition) && ["--", "++"].iter().any(|it| condition.contains(it));
    let loops = LOOP.find_iter(code).count()
        - usize::from(code.starts_with("do") && code.contains("while"));
    READS.is_match(code) && loops == 1 && !is_counted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loop_that_reads_on_every_turn_counts() {
        let reads = |line, text| is_in_reading_loop(&Place { file: "a.c", line, text });
        assert!(reads(1, "while (getchar() != 10) n++;"));
        assert!(reads(4, "while (x)\n{\n  scanf(\"%d\", &x);\n  sum += x;\n}"));
        assert!(!reads(4, "while (x) {\n  scanf(\"%d\", &x);\n  for (;;)\n    sum += x;\n}"));
        assert!(!reads(3, "while (t--) {\n  cin >> n;\n  cout << slow(n);\n}"));
        assert!(!reads(1, "scanf(\"%d\", &n); while (n) sum++;"));
    }
}
