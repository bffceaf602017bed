//! Prepares a text for comparison: picks the parts that a regular expression matches, and takes out
//! what differs from run to run.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};

/// `^` and `$` match at the ends of lines, with LF or CRLF.
#[derive(Clone, Debug)]
pub struct Extract(Arc<Regex>);

impl Extract {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
        regex.map(|regex| Self(Arc::new(regex))).map_err(|error| {
            let message = error.to_string();
            let why = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!(
                "this is not a valid regular expression: {why}; put a backslash before a sign \
                 that stands for itself"
            )
        })
    }

    /// Each match that is not empty, on a line of its own.
    pub fn matches(&self, text: &[u8]) -> Vec<u8> {
        let mut lines = Vec::new();
        for found in self.0.find_iter(text).filter(|found| !found.is_empty()) {
            lines.extend_from_slice(found.as_bytes());
            lines.push(b'\n');
        }
        lines
    }

    pub fn regex(&self) -> &Regex {
        &self.0
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.0.capture_names().any(|own| own == Some(name))
    }

    /// In `with`, `$1` or `${name}` stands for a group that exists, and `$$` for a dollar sign.
    pub fn replace(&self, text: &[u8], with: &str) -> Vec<u8> {
        let numbers = (0..self.0.captures_len()).rev().map(|number| number.to_string());
        let groups =
            Vec::from_iter(numbers.chain(self.0.capture_names().flatten().map(Into::into)));
        // The regex crate would drop a word like `$DIR`, and read `$1x` as one name.
        let piece = |piece: &str| {
            let mut parts = piece.split('$');
            let first = parts.next().unwrap_or_default().to_owned();
            parts.fold(first, |done, part| {
                let reference = groups.iter().filter_map(|group| {
                    let rest =
                        part.strip_prefix(group).or(part.strip_prefix(&format!("{{{group}}}")))?;
                    Some((rest.len(), format!("${{{group}}}{rest}")))
                });
                done + &reference.min().map_or_else(|| format!("$${part}"), |(_, it)| it)
            })
        };
        let with = Vec::from_iter(with.split("$$").map(piece)).join("$$");
        self.0.replace_all(text, with.as_bytes()).into_owned()
    }

    /// `text` with a space in place of each match.
    pub fn without_matches(&self, text: &[u8]) -> Vec<u8> {
        self.0.replace_all(text, b" ").into_owned()
    }

    /// A line for each line of `text` that matches: its groups, or the match if there are none.
    pub fn captures(&self, text: &[u8]) -> Vec<u8> {
        let has_groups = self.0.captures_len() > 1;
        let mut lines = Vec::new();
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            if let Some(found) = self.0.captures(line.strip_suffix(b"\r").unwrap_or(line)) {
                let parts = found.iter().skip(has_groups.into()).flatten();
                parts.for_each(|part| lines.extend_from_slice(part.as_bytes()));
                lines.push(b'\n');
            }
        }
        lines
    }
}

impl PartialEq for Extract {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Hash for Extract {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Rewrite {
    /// Each regular expression comes with the text that takes the place of its matches.
    pub replace: Vec<(Extract, String)>,
    pub sort: bool,
}

impl Rewrite {
    pub fn is_empty(&self) -> bool {
        self.replace.is_empty() && !self.sort
    }

    pub fn replaced(&self, text: Vec<u8>) -> Vec<u8> {
        self.replace.iter().fold(text, |text, (regex, with)| regex.replace(&text, with))
    }

    /// Lines are sorted by their bytes. The blank lines at the end stay there.
    pub fn sorted(&self, text: Vec<u8>) -> Vec<u8> {
        if !self.sort {
            return text;
        }
        let last = text.trim_ascii_end().len();
        let end = memchr::memchr(b'\n', &text[last..]).map_or(text.len(), |at| last + at);
        let mut lines = Vec::from_iter(text[..end].split(|&byte| byte == b'\n'));
        lines.sort_unstable_by_key(|&line| (line.trim_ascii_end(), line));
        [&lines.join(&b'\n'), &text[end..]].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_are_whole_and_captures_are_groups() {
        let extract = Extract::new(r"(?:a|b)=(\d+)").unwrap();
        assert_eq!(extract.matches(b"x a=1 b=22\r\n\xff a=3"), b"a=1\nb=22\na=3\n");
        let expect = Extract::new("// (?:expect: ?(.*)|error: (.*))").unwrap();
        assert_eq!(expect.captures(b"a // expect: 1\r\nb\n// expect:\n// error: x"), b"1\n\nx\n");
    }

    #[test]
    fn sorting_keeps_how_the_text_ends() {
        let sort = Rewrite { sort: true, ..Rewrite::default() };
        for (text, sorted) in
            [("b\na", "a\nb"), ("b\n\na\n\n", "\na\nb\n\n"), ("b\r\na\r\n", "a\r\nb\r\n"), ("", "")]
        {
            assert_eq!(sort.sorted(text.into()), sorted.as_bytes());
        }
    }

    #[test]
    fn a_dollar_sign_is_text_unless_it_names_a_group() {
        let regex = Extract::new(r"(\d)(?<unit>s)").unwrap();
        assert_eq!(
            regex.replace(b"in 3s", "$1x${unit} $unit $DIR $7 $$1 $"),
            b"in 3xs s $DIR $7 $1 $"
        );
    }
}
