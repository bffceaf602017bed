//! A program's source as its author wrote it: to list the files on disk that it is made of, to find
//! the line that a message names, and to build it again with one file changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::builder::Builder;
use super::compilation::Project;
use super::detect::{Detected, Detector};
use crate::base::text::paths::{self, file_of, has_extension};
use crate::program::command;
use crate::program::languages::{Family, Languages};
use crate::program::runnable::Built;
use crate::program::source::reader::{Reach, Reader, is_clutter};
use crate::program::source::spec::{Build, Role, Source};
use crate::program::source::tree::{File, Tree};

/// What may stand before a file's name. Anything else is the folder of a library's file.
const BEFORE_NAME: [&str; 8] = [" ", "\t", "(", "\"", "file://", "/box/", "/work/", "/files/"];
/// What stands between a file's name and a line number.
const BEFORE_NUMBER: [&str; 5] = [":", "(", "\", line ", ": line ", ", line "];

/// A program's own files, without those that the problem adds. An executable or a command has none.
#[derive(Default)]
pub struct SourceMap(Vec<Listed>);

struct Listed {
    built_as: String,
    /// The author knows the file by this name.
    name: String,
    text: String,
}

/// A line of one of the program's own files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a str,
    /// Lines count from 1.
    pub line: usize,
    /// This is the whole file.
    pub text: &'a str,
}

impl<'a> Place<'a> {
    pub fn code(&self) -> &'a str {
        self.text.lines().nth(self.line - 1).unwrap_or_default()
    }
}

impl Builder<'_> {
    pub fn source_map(&self, source: &Source) -> SourceMap {
        let (Ok(Detected::Project(project)), Source::Path { build, .. }) =
            (self.detect(source, Role::Submission), source)
        else {
            return SourceMap::default();
        };
        let is_added = |name: &str| {
            project.given.iter().any(|it| it.rsplit('/').next() == name.rsplit('/').next())
                || build.overlays.values().any(|it| it.join(name).exists())
        };
        let own = project.tree.iter().filter(|(name, _)| !is_added(name));
        let listed = own.map(|(name, file)| Listed {
            built_as: name.clone(),
            name: match project.renamed.get(name) {
                Some(sent) => sent.clone(),
                None if name == project.entry() => project.entry_point.file.clone(),
                None => name.clone(),
            },
            text: file.text().to_owned(),
        });
        SourceMap(listed.collect())
    }
}

impl SourceMap {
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

pub struct Editable {
    project: Box<Project>,
    is_folder: bool,
}

impl Editable {
    /// The same program with its indexes checked, where its language does not check them.
    pub fn with_bounds_checks(&self) -> Option<Self> {
        let mut project = self.project.clone();
        project.language.check_bounds();
        (project.language.flags != self.project.language.flags).then_some(Self { project, ..*self })
    }

    pub fn language(&self) -> &str {
        &self.project.language.name
    }

    /// Whether it is C or C++, and not built by the problem's own command.
    pub fn is_c(&self) -> bool {
        self.project.language.traits.family == Family::C
    }

    /// Whether a file is code in the program's language, as a Makefile is not.
    pub fn is_in_language(&self, name: &str) -> bool {
        self.project.language.includes(name)
    }

    /// Whether it is built and started as its language's programs usually are.
    pub fn has_usual_commands(&self) -> bool {
        let language = &self.project.language;
        !language.traits.runs_in_place && (language.uses("entry") || language.uses("sources"))
    }

    /// What the author calls a file, which a driver may know by another name.
    pub fn own_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.project.renamed.get(name).map_or(name, String::as_str)
    }

    /// The name and text of each source file in the program's language, without headers, unless a
    /// driver may include the solution.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let Project { language, tree, sources, .. } = &*self.project;
        // Where the compiler is given only the entry point, any file may be a module of it.
        let has_modules =
            self.is_folder && !language.compile.iter().any(|word| word == "{sources}");
        let has_driver = !self.project.given.is_empty();
        let is_code = move |name: &String| {
            let path = Path::new(name);
            !self.project.given.contains(name)
                && (sources.contains(name)
                    || ((has_modules || has_driver) && language.owns(path))
                    || (has_driver && has_extension(path, &language.traits.headers)))
        };
        tree.iter()
            .filter(move |(name, _)| is_code(name))
            .map(|(name, file)| (name.as_str(), file.text()))
    }
}

impl Builder<'_> {
    /// Fails for an executable or a command.
    pub fn editable(&self, source: &Source, role: Role) -> Result<Editable> {
        match self.detect(source, role)? {
            Detected::Project(project) if !project.language.name.is_empty() => {
                let is_folder = matches!(source, Source::Path { path, .. } if path.is_dir());
                Ok(Editable { project, is_folder })
            }
            _ => bail!("it has no source in a known language"),
        }
    }

    /// Builds the program with the file `name` holding `text`, or as it is.
    pub fn build_edited(&self, program: &Editable, edit: Option<(&str, String)>) -> Result<Built> {
        let mut project = Project::clone(&program.project);
        project.tree.extend(edit.map(|(name, text)| (name.to_owned(), File::source(text))));
        let name = project.entry().to_owned();
        self.finish(self.compilation(project)?, name)
    }

    /// Builds the program with one more file, the `driver`, which runs many versions of the file
    /// `edited`. A driver in C is linked in, and that file then holds all the versions as `packed`. Its
    /// build fails with a line for each part with an error whose `#line` name starts with `marked`.
    /// Any other driver becomes the entry point, and finds the two files' names in its environment.
    pub fn build_driven(
        &self,
        program: &Editable,
        (edited, packed): (&str, Option<String>),
        (driver, text): (&str, &str),
        marked: &str,
    ) -> Result<Built> {
        let mut project = Project::clone(&program.project);
        project.tree.extend(packed.map(|text| (edited.to_owned(), File::source(text))));
        project.tree.insert(driver.to_owned(), File::source(text));
        let (name, language) = (project.entry().to_owned(), &mut project.language);
        if language.traits.family == Family::C {
            language.add_flags(&["-O0", "-w", "-pipe", "-fmax-errors=0"].map(String::from));
            // With a pattern in every unset variable, no version passes by luck.
            let script = format!(
                "unset=-ftrivial-auto-var-init=pattern; \
                 \"$1\" $unset -E -xc /dev/null >/dev/null 2>&1 || unset=; \
                 \"$@\" $unset 2>.errors && exit; \
                 grep -o '^{marked}[0-9]*' .errors | uniq | grep . || cat .errors; exit 1"
            );
            language.traits.needs.extend(language.compile.first().cloned());
            language.compile.splice(..0, ["sh", "-c", &script, "sh"].map(String::from));
            language.traits.has_own_compiler = true;
            project.sources.push(driver.to_owned());
        } else {
            let entry = project.class.replace(paths::stem_of(driver).to_owned());
            language.env.insert("MINOS_ENTRY".into(), entry.unwrap_or_else(|| name.clone()));
            language.env.insert("MINOS_EDITED".into(), edited.to_owned());
            project.sources.insert(0, driver.to_owned());
        }
        self.finish(self.compilation(project)?, name)
    }

    /// A solution's language, and its files as they are built, with those of any driver.
    pub fn fitted(&self, source: &Source, role: Role) -> Result<(String, Tree)> {
        match self.detect(source, role)? {
            Detected::Project(project) => Ok((project.language.name, project.tree)),
            Detected::Executable(_) => bail!("it is an executable"),
        }
    }
}

const MOST_ENTRIES: usize = 20_000;
/// What compilers and runtimes load besides source files and headers.
const LIBRARIES: [&str; 10] = ["a", "class", "def", "inc", "inl", "ipp", "jar", "o", "rlib", "so"];

impl Source {
    /// Its files, or its folder, but not its toolchain. Only a run shows what a setter's program uses,
    /// so the source in its language that lies beside it counts. A fault is left for the build to find.
    pub fn origins(&self, languages: &Languages, role: Role) -> Vec<PathBuf> {
        let (path, Build { overlays, assignment, .. }) = match self {
            Self::Command(words) => {
                return code_in(&command::own_paths(words, languages), languages);
            }
            Self::Path { path, build } => (path, build),
        };
        let mut others = self.included(languages, role);
        if let (Role::Tool, Some(own), Ok(real)) =
            (role, languages.of_file(path), path.canonicalize())
        {
            let mut beside =
                BTreeSet::from_iter(crate::base::files::entries(real.with_file_name("")));
            beside.retain(|it| {
                languages.of_file(it) == Some(own) && *it != real && !others.contains(it)
            });
            others.extend(beside);
        }
        others.extend(overlays.values().chain(&assignment.driver).cloned());
        [vec![path.clone()], others].concat()
    }

    /// The other files that the `#include` lines of a source file lead to, or a tool's import lines.
    pub fn included(&self, languages: &Languages, role: Role) -> Vec<PathBuf> {
        let mut reader = Reader::new(languages);
        if let Self::Path { path, build } = self
            && path.is_file()
        {
            let build = &Build { language: build.language.clone(), ..Build::default() };
            let (reach, candidates) = (&Reach::default(), &Default::default());
            let detector = Detector { languages, build, role, reach, candidates };
            let _ = detector.detect(path, &mut reader);
            reader.read.retain(|read| read != path);
        }
        reader.read
    }
}

/// The files among `paths`, and the code in the folders among them. The rest of such a folder may
/// be anything, such as this run's reports.
pub fn code_in(paths: &[PathBuf], languages: &Languages) -> Vec<PathBuf> {
    let is_code = |path: &Path| languages.is_source(path) || has_extension(path, &LIBRARIES);
    let walks = paths.iter().flat_map(|path| {
        let walk = WalkDir::new(path).sort_by_file_name().into_iter();
        walk.filter_entry(|item| item.depth() == 0 || !is_clutter(item)).take(MOST_ENTRIES)
    });
    (walks.flatten())
        .filter(|item| (item.depth() == 0 || is_code(item.path())) && item.path().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_of_an_own_file_is_a_place() {
        let source_map = SourceMap::of("sort.go", "a\nb\nc\n");
        let line = |text| source_map.place_in(text).map(|place| place.line);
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
