//! The tests of a `<testset>`, stored or still to be generated.

use std::path::PathBuf;

use anyhow::Result;
use roxmltree::Node;

use super::descriptor::{Descriptor, all, attribute, first};
use crate::base::digest::Digest;

const MOST_TESTS: u64 = 100_000;
const MOST_POINTS: f64 = 1e9;

pub struct Test<'a> {
    pub node: Node<'a, 'a>,
    /// With two digits or more.
    pub number: String,
    pub group: &'a str,
    pub points: f64,
    pub is_sample: bool,
    /// Neither need exist.
    pub input: PathBuf,
    pub answer: PathBuf,
    /// The generator's name and its arguments. Empty for a test that was written by hand.
    pub command: Vec<String>,
    /// The file that the generator writes, if it does not print the test.
    pub from_file: Option<&'a str>,
}

impl Test<'_> {
    pub fn id(&self) -> String {
        if self.group.is_empty() {
            self.number.clone()
        } else {
            format!("{}/{}", self.group, self.number)
        }
    }

    /// The same for two tests that have the same input.
    fn identity(&self) -> Option<Digest> {
        match self.command.is_empty() {
            true => Digest::of_file(&self.input).ok(),
            false => Some(Digest::of((&self.command, self.from_file))),
        }
    }
}

impl<'a> Descriptor<'a> {
    /// The one that submissions are judged on.
    pub fn main_testset(&self) -> Result<Node<'a, 'a>> {
        let judging = self.element(self.top, "judging")?;
        let named =
            all(judging, "testset").into_iter().find(|it| attribute(*it, "name") == "tests");
        named.map_or_else(|| self.element(judging, "testset"), Ok)
    }

    pub fn tests(&self, testset: Node<'a, 'a>) -> Result<Vec<Test<'a>>> {
        let mut nodes = all(testset, "tests/test");
        if nodes.is_empty() || first(testset, "test-count").is_some() {
            let count = self.number(testset, "test-count", "tests", MOST_TESTS)? as usize;
            if nodes.is_empty() {
                // Packages from other tools give only the count.
                nodes = vec![testset; count];
            } else if count != nodes.len() {
                let listed = nodes.len();
                return Err(self.fault(
                    self.element(testset, "test-count")?,
                    format!("<test-count> is {count}, and <tests> lists {listed}; make them agree"),
                ));
            }
        }
        if nodes.len() as u64 > MOST_TESTS {
            let message = format!("a testset has at most {MOST_TESTS} tests; merge some");
            return Err(self.fault(testset, message));
        }
        nodes.into_iter().zip(1..).map(|(node, number)| self.test(testset, node, number)).collect()
    }

    fn test(&self, testset: Node<'a, 'a>, node: Node<'a, 'a>, number: usize) -> Result<Test<'a>> {
        let command = match attribute(node, "method") {
            "" | "manual" => Vec::new(),
            "generated" => words(attribute(node, "cmd")),
            other => {
                let message = format!("the method {other:?} is unknown; use manual or generated");
                return Err(self.fault(node, message));
            }
        };
        Ok(Test {
            node,
            number: format!("{number:02}"),
            group: self.group_name(node, "group")?,
            points: self.points(node)?,
            is_sample: attribute(node, "sample") == "true",
            input: self.numbered(testset, "input-path-pattern", number)?,
            answer: self.numbered(testset, "answer-path-pattern", number)?,
            command,
            from_file: Some(attribute(node, "from-file")).filter(|name| !name.is_empty()),
        })
    }

    /// A group's name becomes a part of ids, and so of paths.
    pub fn group_name(&self, node: Node<'a, 'a>, key: &str) -> Result<&'a str> {
        let name = attribute(node, key);
        if name.starts_with('.') || name.contains(['/', '\\']) || name.contains(char::is_control) {
            let cure = "use no slash in it, and no dot at its start";
            return Err(self.fault(node, format!("{name:?} cannot name a group; {cure}")));
        }
        Ok(name)
    }

    pub fn points(&self, node: Node<'a, 'a>) -> Result<f64> {
        match attribute(node, "points") {
            "" => Ok(0.0),
            text => (text.parse().ok().filter(|points| (0.0..=MOST_POINTS).contains(points)))
                .ok_or_else(|| self.fault(node, "write `points` as a number from 0 to 1e9")),
        }
    }

    /// What the other testsets hold besides the judged tests. Pretests usually repeat some of those.
    pub fn unjudged_testsets(&self, judged: Node<'a, 'a>, tests: &[Test]) -> Vec<String> {
        let mut others = all(self.top, "judging/testset");
        others.retain(|other| *other != judged && first(*other, "tests/test").is_some());
        if others.is_empty() {
            return Vec::new();
        }
        let known: std::collections::HashSet<_> = tests.iter().filter_map(Test::identity).collect();
        let is_known = |test: &Test| test.identity().is_some_and(|it| known.contains(&it));
        others.retain(|other| !self.tests(*other).is_ok_and(|own| own.iter().all(is_known)));
        let gap = |other: Node<'a, 'a>| {
            let (name, judged) = (attribute(other, "name"), attribute(judged, "name"));
            self.about(
                other,
                format!("the testset `{name}` is not used; minos judges only `{judged}`"),
            )
        };
        others.into_iter().map(gap).collect()
    }
}

/// Splits a command as Windows does, where only double quotes join words. A generator seeds itself
/// from its arguments, so each must arrive as it did there.
fn words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    for letter in command.chars() {
        match letter {
            '"' => (is_quoted, word) = (!is_quoted, word.or(Some(String::new()))),
            _ if letter.is_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_double_quotes_join_words() {
        let words = super::words(r#" gen  -s="a b" "" it's #1 a\b "#);
        assert_eq!(words, ["gen", "-s=a b", "", "it's", "#1", r"a\b"]);
    }
}
