//! The lines that a program's author wrote, by the names that compilers and runtimes give them.

use crate::program::building::builder::Builder;
use crate::program::files::paths::file_of;
use crate::program::plan::planner::Plan;
use crate::program::source::{Role, Source};

/// What may stand before a file's name. Anything else is the folder of a library's file.
const BEFORE_NAME: [&str; 8] = [" ", "\t", "(", "\"", "file://", "/box/", "/work/", "/files/"];
/// What stands between a file's name and a line number.
const BEFORE_NUMBER: [&str; 5] = [":", "(", "\", line ", ": line ", ", line "];

/// Empty for an executable or a command. The files that the problem adds are not in it.
#[derive(Default)]
pub struct Listing(Vec<Listed>);

struct Listed {
    built_as: String,
    /// As its author knows it.
    name: String,
    text: String,
}

/// A line of one of the program's own files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a str,
    /// From 1.
    pub line: usize,
    /// All of the file.
    pub text: &'a str,
}

impl<'a> Place<'a> {
    pub fn code(&self) -> &'a str {
        self.text.lines().nth(self.line - 1).unwrap_or_default()
    }
}

impl Builder<'_> {
    pub fn listing(&self, source: &Source) -> Listing {
        let (Ok(Plan::Build(recipe)), Source::Path { build, .. }) =
            (self.plan(source, Role::Submission), source)
        else {
            return Listing::default();
        };
        let is_added = |name: &str| {
            recipe.given.iter().any(|it| it.rsplit('/').next() == name.rsplit('/').next())
                || build.overlays.values().any(|it| it.join(name).exists())
        };
        let own = recipe.tree.iter().filter(|(name, _)| !is_added(name));
        let listed = own.map(|(name, file)| Listed {
            built_as: name.clone(),
            name: match recipe.renamed.get(name) {
                Some(sent) => sent.clone(),
                None if name == recipe.entry() => recipe.entry_point.file.clone(),
                None => name.clone(),
            },
            text: file.text().to_owned(),
        });
        Listing(listed.collect())
    }
}

impl Listing {
    /// The place that one line of a stack or of a compiler's message names, if it is the program's.
    pub fn place_in(&self, line: &str) -> Option<Place<'_>> {
        // A Java frame has no folder, and a slash only after the name of a library's module.
        let is_java_frame = line.starts_with("\tat ");
        if is_java_frame && line.contains('/') {
            return None;
        }
        self.0.iter().find_map(|file| {
            let name = if is_java_frame { file_of(&file.built_as) } else { &file.built_as };
            let number = line.match_indices(name).find_map(|(at, _)| {
                let before = line[..at].strip_suffix("./").unwrap_or(&line[..at]);
                if !before.is_empty() && !BEFORE_NAME.iter().any(|end| before.ends_with(end)) {
                    return None;
                }
                let after = &line[at + name.len()..];
                BEFORE_NUMBER.iter().find_map(|start| {
                    after
                        .strip_prefix(start)?
                        .split(|c: char| !c.is_ascii_digit())
                        .next()?
                        .parse()
                        .ok()
                })
            })?;
            // An error at the end of a file is reported on the line after it.
            let lines = file.text.lines().count();
            (lines > 0 && (1..=lines + 1).contains(&number)).then(|| Place {
                file: &file.name,
                line: number.min(lines),
                text: &file.text,
            })
        })
    }

    #[cfg(any(test, fuzzing))]
    pub fn of(name: &str, text: &str) -> Self {
        Self(vec![Listed { built_as: name.into(), name: name.into(), text: text.into() }])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_of_an_own_file_is_a_place() {
        let listing = Listing::of("sort.go", "a\nb\nc\n");
        let line = |text| listing.place_in(text).map(|place| place.line);
        for own in
            ["\t/box/sort.go:2 +0x1d", "./sort.go:2:7: x", "  File \"sort.go\", line 2, in f"]
        {
            assert_eq!(line(own), Some(2), "{own}");
        }
        for other in
            ["\t/go/src/sort/sort.go:2", "mysort.go:2", "../sort.go:2", "sort.go:0", "sort.go:99"]
        {
            assert_eq!(line(other), None, "{other}");
        }
    }
}
