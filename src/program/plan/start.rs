//! Finds what starts a program and in which language, or says why nothing does.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::entry::{self, EntryPoint};
use super::planner::Planner;
use super::recipe::Recipe;
use super::scripts;
use crate::program::code::outline::{Outline, best};
use crate::program::files::executable::{self, Kind};
use crate::program::files::paths::{file_of, unversioned};
use crate::program::files::tree::{Tree, Unusable};
use crate::program::languages::language::{Family, Language, has_extension};
use crate::program::source::Role;
use crate::program::toolchain;

/// Extensions of source code in languages that are not built in.
const OTHER_LANGUAGES: [&str; 15] = [
    "ml", "scala", "swift", "php", "pl", "ts", "lua", "jl", "r", "d", "zig", "nim", "dart", "f90",
    "lisp",
];

impl<'a> Planner<'a> {
    /// `wrapper` is the folders that have been removed from the start of each path.
    pub(in crate::program) fn entry_point(
        &self,
        tree: &Tree,
        wrapper: &str,
        only: Option<&Language>,
        laid_over: &[String],
    ) -> Result<EntryPoint> {
        let wanted = self.build.entry.as_deref().map(entry::matcher);
        let is_wanted = |name: &str| {
            wanted.as_ref().is_none_or(|is| is(name) || is(&format!("{wrapper}{name}")))
        };
        let names: Vec<&String> = tree.keys().filter(|name| is_wanted(name)).collect();
        if let (Some(wanted), true) = (&self.build.entry, names.is_empty()) {
            bail!(Unusable(format!(
                "the entry point {wanted} is not among the program's files: {}",
                entry::listed(tree.keys().map(String::as_str))
            )));
        }
        let is_named = wanted.is_some() && only.is_some();
        if let ([name], true) = (&names[..], tree.len() == 1) {
            let is_source = self.languages.is_source(Path::new(name));
            if is_source || only.is_some() || self.build.files.is_some() {
                return Ok(EntryPoint::only(name));
            }
        }
        let is_candidate = |name: &str| {
            is_wanted(name) && only.is_none_or(|language| language.owns(Path::new(name)))
        };
        let outline = Outline::new(tree, self.languages);
        let found = outline.entry(&is_candidate, laid_over).or_else(|ambiguous| {
            // A problem's `run` that names its own class starts none of these.
            let is_moot = |name: &&&String| {
                let language = self.languages.by_extension(Path::new(name));
                language
                    .is_some_and(|java| java.traits.family == Family::Java && !java.uses("class"))
            };
            names.iter().find(is_moot).map(|name| Some(EntryPoint::only(name))).ok_or(ambiguous)
        });
        if let Some(found) = found? {
            return Ok(found);
        }
        // With no source file, the one script with a `#!` line, or else the one executable.
        let runnable = best(names, |name| match executable::kind(&tree[name].bytes) {
            Kind::Other => 0,
            Kind::Unusable(_) => 1,
            kind => 2 + u8::from(self.detect(name, &kind).is_some()),
        });
        match runnable[..] {
            [name] if is_named || executable::kind(&tree[name].bytes) != Kind::Other => {
                Ok(EntryPoint::only(name))
            }
            _ => Err(self.no_source(tree, only)),
        }
    }

    pub(in crate::program) fn obeys_scripts(
        &self,
        tree: &Tree,
        source: Option<&EntryPoint>,
    ) -> bool {
        let language = source.and_then(|entry| self.languages.by_extension(Path::new(&entry.file)));
        match (&self.build.entry, &self.build.language) {
            _ if self.role == Role::Tool => true,
            (Some(entry), _) => entry == "run",
            (None, Some(_)) => false,
            (None, None) => language.is_none_or(|language| !scripts::are_personal(tree, language)),
        }
    }

    pub(in crate::program) fn main_language(&self, tree: &Tree) -> Option<&'a Language> {
        let found = Outline::new(tree, self.languages).entry(&|_| true, &[]).ok().flatten();
        let mut names = found.iter().map(|entry| &entry.file).chain(tree.keys());
        names.find_map(|name| self.languages.by_extension(Path::new(name)))
    }

    pub(in crate::program) fn detect(&self, name: &str, kind: &Kind) -> Option<&'a Language> {
        let by_extension = self.languages.by_extension(Path::new(name));
        let Kind::Script(words) = kind else { return by_extension };
        // A submission is given its chance under Python 3. A setter's tool must not be misread.
        if self.role == Role::Tool && words.iter().any(|word| word.contains("python2")) {
            return None;
        }
        let by_line = executable::interpreter(words)
            .and_then(|(interpreter, _)| self.languages.named(unversioned(file_of(interpreter))));
        // The line can ask for PyPy, but does not undo a problem's choice of it for every `.py`.
        let yields =
            |language: &Language| !language.traits.on_request && language.owns(Path::new(name));
        by_line.filter(|language| !yields(language)).or(by_extension)
    }

    pub(in crate::program) fn of_executable(&self, tree: Tree, name: &str) -> Result<Recipe> {
        let run = match executable::kind(&tree[name].bytes) {
            Kind::Native => vec!["{entry}".to_owned()],
            Kind::Script(words) => {
                let (interpreter, args) = executable::interpreter(&words).unwrap_or(("sh", &[]));
                // A stranger's `#!` line may not choose among the user's own programs.
                let path = toolchain::in_system(file_of(interpreter)).ok_or_else(|| {
                    Unusable(format!(
                        "{name} is a script for `{interpreter}`, which is not among the system's programs; \
                         add its language to judge.toml"
                    ))
                })?;
                [&[path.display().to_string()], args, &["{entry}".to_owned()]].concat()
            }
            Kind::Unusable(what) => bail!(Unusable(format!("{name} is {what}"))),
            Kind::Other => return Err(self.unknown_language(name)),
        };
        Ok(Recipe::nameless(tree, name, &[], run))
    }

    /// It is an error of use where the user names the program. A student who sends one gets CE.
    fn unknown_language(&self, name: &str) -> anyhow::Error {
        let reason = format!(
            "the language of {name} is unknown; give the file one of the extensions {}, \
             or add its language to judge.toml (`minos judge` also takes --language)",
            self.languages.extensions()
        );
        if self.build.files.is_some() { anyhow!(Unusable(reason)) } else { anyhow!(reason) }
    }

    fn no_source(&self, tree: &Tree, only: Option<&Language>) -> anyhow::Error {
        let foreign = tree.keys().find(|name| has_extension(Path::new(name), &OTHER_LANGUAGES));
        let names = entry::listed(tree.keys().map(String::as_str));
        anyhow!(Unusable(match (only, foreign) {
            _ if tree.is_empty() => "the folder holds no files".to_owned(),
            (Some(only), _) =>
                format!("there is no {} source file among {names}", only.traits.title),
            (None, Some(name)) => return self.unknown_language(name),
            (None, None) => format!("there is no source file in a known language among {names}"),
        }))
    }
}
