//! An answer with wildcards: `[..]` is any text in a line, and a line `...` is any lines.

use memchr::memmem;

use super::rules::{Rules, each_trimmed_line, trimmed_lines};

const ANY_TEXT: &[u8] = b"[..]";
const ANY_LINES: &[u8] = b"...";

/// For each line of a pattern, the lines of the output that it stands for.
type Spans = Vec<std::ops::Range<usize>>;

pub fn fits(rules: &Rules, pattern: &[u8], output: &[u8]) -> bool {
    let (pattern, output) = (rules.folded(pattern), rules.folded(output));
    let (pattern, mut lines) = (trimmed_lines(&pattern), each_trimmed_line(&output));
    let mut blocks = pattern.split(|&line| line == ANY_LINES);
    if !next_lines_fit(blocks.next().unwrap_or_default(), &mut lines) {
        return false;
    }
    let Some(last) = blocks.next_back() else { return lines.next().is_none() };
    if !last.iter().rev().all(|own| lines.next_back().is_some_and(|line| line_fits(own, line))) {
        return false;
    }
    // The earliest place for each block leaves the most room for the next.
    for block in blocks {
        let mut rest = lines.clone();
        while !next_lines_fit(block, &mut rest) {
            if lines.next().is_none() {
                return false;
            }
            rest = lines.clone();
        }
        lines = rest;
    }
    true
}

fn next_lines_fit<'a>(block: &[&[u8]], lines: &mut impl Iterator<Item = &'a [u8]>) -> bool {
    block.iter().all(|own| lines.next().is_some_and(|line| line_fits(own, line)))
}

fn line_fits(pattern: &[u8], line: &[u8]) -> bool {
    let Some(first) = memmem::find(pattern, ANY_TEXT) else { return pattern == line };
    let last = memmem::rfind(pattern, ANY_TEXT).unwrap_or(first) + ANY_TEXT.len();
    // A space before a last wildcard may have been trimmed from the line with the wildcard's text.
    if last == pattern.len()
        && pattern[..last - ANY_TEXT.len()].ends_with(b" ")
        && line_fits(pattern[..last - ANY_TEXT.len()].trim_ascii_end(), line)
    {
        return true;
    }
    let rest = line.strip_prefix(&pattern[..first]);
    let Some(mut rest) = rest.and_then(|rest| rest.strip_suffix(&pattern[last..])) else {
        return false;
    };
    let mut middle = &pattern[first + ANY_TEXT.len()..last];
    while let Some(end) = memmem::find(middle, ANY_TEXT) {
        let Some(at) = memmem::find(rest, &middle[..end]) else { return false };
        (rest, middle) = (&rest[at + end..], &middle[end + ANY_TEXT.len()..]);
    }
    true
}

/// `pattern` with each wildcard that still fits `output` filled in from it. What then differs from
/// the output is what does not fit.
pub fn filled(rules: &Rules, pattern: &[u8], output: &[u8]) -> Vec<u8> {
    let (lines, spans) = (trimmed_lines(output), align(rules, pattern, output));
    let mut text = Vec::new();
    for (own, span) in trimmed_lines(pattern).into_iter().zip(spans) {
        let shown = if span.is_empty() && own != ANY_LINES { &[own][..] } else { &lines[span] };
        shown.iter().for_each(|line| text.extend([line, &b"\n"[..]].concat()));
    }
    text
}

/// `output` as a new pattern, with each line of the old one that still fits.
pub fn updated(rules: &Rules, pattern: &[u8], output: &[u8]) -> Vec<u8> {
    let (lines, spans) = (trimmed_lines(output), align(rules, pattern, output));
    let (mut new, mut next) = (Vec::new(), 0);
    for (own, span) in trimmed_lines(pattern).into_iter().zip(spans) {
        if !span.is_empty() || own == ANY_LINES {
            new.extend(&lines[next..span.start]);
            new.push(own);
            next = span.end;
        }
    }
    new.extend(&lines[next..]);
    new.into_iter().flat_map(|line| [line, b"\n"]).flatten().copied().collect()
}

/// How many pairs of lines are weighed at once.
const MOST_PAIRS: usize = 4_000_000;

/// Pairs as many lines as can be, in order. A line that has no partner gets an empty span.
fn align(rules: &Rules, pattern: &[u8], output: &[u8]) -> Spans {
    let (pattern, output) = (rules.folded(pattern), rules.folded(output));
    let (pattern, output) = (trimmed_lines(&pattern), trimmed_lines(&output));
    let fixed: Vec<&[u8]> = pattern.iter().copied().filter(|&line| line != ANY_LINES).collect();
    let mut partners = partners(&fixed, &output).into_iter();
    let partners: Vec<Option<usize>> =
        pattern.iter().map(|&line| (line != ANY_LINES).then(|| partners.next()?)?).collect();
    let (mut spans, mut next) = (Vec::with_capacity(pattern.len()), 0);
    for (index, &line) in pattern.iter().enumerate() {
        let span = match partners[index] {
            Some(at) => at..at + 1,
            None if line == ANY_LINES => {
                // It leaves one line for each changed line of the pattern before and after it.
                let is_changed = |&at: &usize| partners[at].is_none() && pattern[at] != ANY_LINES;
                let before = (0..index).rev().take_while(is_changed).count();
                let after = (index + 1..pattern.len()).take_while(is_changed).count();
                let end = partners[index..].iter().find_map(|&at| at).unwrap_or(output.len());
                let start = end.min(next + before);
                start..start.max(end.saturating_sub(after))
            }
            None => next..next,
        };
        next = span.end;
        spans.push(span);
    }
    spans
}

/// The longest common subsequence. Past [`MOST_PAIRS`], the middle is paired line by line.
fn partners(pattern: &[&[u8]], output: &[&[u8]]) -> Vec<Option<usize>> {
    let fit = |(a, b): &(&&[u8], &&[u8])| line_fits(a, b);
    let start = pattern.iter().zip(output).take_while(fit).count();
    let end =
        pattern[start..].iter().rev().zip(output[start..].iter().rev()).take_while(fit).count();
    let (rows, columns) = (pattern.len() - start - end, output.len() - start - end);
    let fits = |row: usize, column: usize| line_fits(pattern[start + row], output[start + column]);
    let mut found: Vec<Option<usize>> = (0..start).map(Some).collect();
    if rows.saturating_mul(columns) > MOST_PAIRS {
        found.extend((0..rows).map(|row| (row < columns && fits(row, row)).then_some(start + row)));
    } else {
        let at = |row: usize, column: usize| row * (columns + 1) + column;
        let mut longest = vec![0_u32; (rows + 1) * (columns + 1)];
        for row in (0..rows).rev() {
            for column in (0..columns).rev() {
                longest[at(row, column)] = match fits(row, column) {
                    true => longest[at(row + 1, column + 1)] + 1,
                    false => longest[at(row + 1, column)].max(longest[at(row, column + 1)]),
                };
            }
        }
        let mut column = 0;
        for row in 0..rows {
            while column < columns
                && !fits(row, column)
                && longest[at(row, column + 1)] > longest[at(row + 1, column)]
            {
                column += 1;
            }
            let is_paired = column < columns && fits(row, column);
            found.push(is_paired.then_some(start + column));
            column += usize::from(is_paired);
        }
    }
    found.extend((output.len() - end..output.len()).map(Some));
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn update(pattern: &str, output: &str) -> String {
        String::from_utf8(updated(&Rules::default(), pattern.as_ref(), output.as_ref())).unwrap()
    }

    #[test]
    fn wildcards_stand_for_text_and_for_lines() {
        for (pattern, output, verdict) in [
            ("took [..] ms", "took 12 ms\n", true),
            ("took [..] ms", "took 12\n ms", false),
            ("a[..]a", "a", false),
            ("[..]b[..]b", "abab", true),
            ("[..]b[..]b", "ab", false),
            ("error: [..]", "error: \r\n", true),
            ("a\n...\nz", "a\nz", true),
            ("a\n...\nb\nc\n...\nz", "a\nb\nb\nc\ny\nz", true),
            ("a\n...\na", "a", false),
            ("...\nb\n...\na\n...", "a\nb", false),
            ("a", "a\nb", false),
            ("a...", "ab", false),
        ] {
            let fit = fits(&Rules::default(), pattern.as_ref(), output.as_ref());
            assert_eq!(fit, verdict, "{pattern:?} {output:?}");
        }
    }

    #[test]
    fn a_flood_of_lines_is_wrong_and_gets_no_diff() {
        let rules = Rules { mode: crate::compare::Mode::Pattern, ..Rules::default() };
        let flood = "0\n".repeat(1_100_000);
        let found = crate::compare::compare(&rules, &b"1\n"[..], flood.as_bytes()).unwrap();
        assert!(found.unwrap().unified.is_empty());
    }

    #[test]
    fn an_update_keeps_the_wildcards_that_still_fit() {
        assert_eq!(update("v1\ntook [..]\nok", "v2\nnew\ntook 3\nok"), "v2\nnew\ntook [..]\nok\n");
        assert_eq!(update("a\n...\nend 1", "a\nx\ny\nend 2"), "a\n...\nend 2\n");
        assert_eq!(update("v1\n...\nend", "v2\nx\ny\nend"), "v2\n...\nend\n");
        assert_eq!(update("took [..] s", "took 3 ms!"), "took 3 ms!\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_updated_pattern_fits(
            pattern in prop::collection::vec(prop::sample::select(vec!["a", "b", "[..]", "a[..]", "..."]), 0..7),
            output in prop::collection::vec(prop::sample::select(vec!["a", "b", "ab", "c"]), 0..7),
        ) {
            let output = output.join("\n");
            let new = update(&pattern.join("\n"), &output);
            prop_assert!(fits(&Rules::default(), new.as_ref(), output.as_ref()), "{new:?}");
        }
    }
}
