//! Finds the first error among what a compiler printed.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::finding::Finding;
use crate::program::Listing;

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
/// The names that a message quotes, which differ between students who make the same error.
static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[‘'`]\w[^’'`]*[’'`]| \(.*|\b\d+\b"#).expect("the pattern is valid")
});

pub fn first_error<'a>(output: &str, listing: &'a Listing) -> Option<Finding<'a>> {
    let lines: Vec<&str> = output.lines().collect();
    let (at, message) = lines.iter().enumerate().find_map(|(at, line)| {
        Some((at, ERROR.captures(line)?.iter().skip(1).flatten().next()?.as_str()))
    })?;
    // Python and templates name the place before the message, and Rust just after it.
    let after = lines.get(at + 1).filter(|line| line.trim_start().starts_with("-->"));
    let mut near = after.into_iter().chain(lines[..=at].iter().rev());
    let general = NAMES.replace_all(
        message,
        |name: &regex_lite::Captures| {
            if name[0].starts_with(' ') { "" } else { "…" }
        },
    );
    let finding = Finding::new(format!("it does not compile: {general}"));
    let finding = finding.quoting(if general == message { "" } else { message });
    Some(finding.at(near.find_map(|line| listing.place_in(line))))
}
