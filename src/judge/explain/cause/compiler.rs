//! Finds the first error among what a compiler printed.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::finding::Finding;
use crate::base::text::shorten;
use crate::program::Listing;

const LONGEST: usize = 200;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"^\S.*?: (?:fatal )?error: (.+)",
        r"^error(?:\[\w+\])?: (.+)",
        r"^(?:Sorry: )?\w+Error: (.+)",
        r"(undefined reference to .+|multiple definition of [^;]+|syntax error.*)",
        r"^\S.*\.go:\d+:\d+: (.+)",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

pub fn first_error<'a>(output: &str, listing: &'a Listing) -> Option<Finding<'a>> {
    let lines: Vec<&str> = output.lines().collect();
    let (at, message) = lines.iter().enumerate().find_map(|(at, line)| {
        Some((at, ERROR.captures(line)?.iter().skip(1).flatten().next()?.as_str()))
    })?;
    // Python and templates name the place before the message, and Rust just after it.
    let after = lines.get(at + 1).filter(|line| line.trim_start().starts_with("-->"));
    let mut near = after.into_iter().chain(lines[..=at].iter().rev());
    let finding = Finding::new(format!("it does not compile: {}", shorten(message, LONGEST)));
    Some(finding.at(near.find_map(|line| listing.place_in(line))))
}
