//! Digests that tell whether two results come from the same program, cases and settings.
//!
//! Results are made on different machines and in different folders, so only contents are digested:
//! never a path, a time or a compiler.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::base::{files, interrupt, text};
use crate::judge::score::Scheme;
use crate::problem::{Case, Checker, Problem, Settings};
use crate::program::{Languages, Role, Source, code_in};

const CASES: &str = "set of cases";
/// One shard may have left its reports in the program's folder before the next one starts.
const REPORTS: [&str; 6] = ["json", "xml", "html", "md", "csv", "log"];

/// Digests, each under a name that reads well after "it ran with another".
pub type Identity = BTreeMap<String, String>;

pub fn of_problem(problem: &Problem, cases: &[Case]) -> Result<Identity> {
    let languages = &problem.languages;
    Ok(Identity::from([
        digest("version of minos", |d| d.value(env!("CARGO_PKG_VERSION")))?,
        digest(CASES, |d| cases.iter().try_for_each(|case| d.case(case)))?,
        digest("limit or checker", |d| d.all_settings(cases, languages))?,
        digest("version of the code in --allow-read", |d| {
            code_in(&problem.allow_read, languages).iter().try_for_each(|file| d.contents(file))
        })?,
        digest("language setting", |d| d.value(languages))?,
        digest("scoring", |d| d.value(Scheme::of(problem, cases)?))?,
    ]))
}

/// The name of a digest that two identities do not share. Other cases change several, so they
/// are named first.
pub fn difference<'a>(a: &'a Identity, b: &'a Identity) -> Option<&'a String> {
    let differing = a.keys().chain(b.keys()).filter(|&name| a.get(name) != b.get(name));
    differing.min_by_key(|&name| name != CASES)
}

pub(super) fn digest(
    name: &str,
    feed: impl FnOnce(&mut Digest) -> Result<()>,
) -> Result<(String, String)> {
    let mut digest = Digest::default();
    feed(&mut digest)?;
    Ok((name.to_owned(), digest.0.finalize().to_hex()[..16].to_owned()))
}

#[derive(Default)]
pub(super) struct Digest(blake3::Hasher);

impl Digest {
    pub fn value(&mut self, value: impl Debug) -> Result<()> {
        self.0.update(format!("{value:?};").as_bytes());
        Ok(())
    }

    pub fn contents(&mut self, path: &Path) -> Result<()> {
        self.files(path, &[])
    }

    /// A file, or every file in a folder with its name there, but for those with these extensions.
    fn files(&mut self, path: &Path, but: &[&str]) -> Result<()> {
        interrupt::check()?;
        let entries = WalkDir::new(path).sort_by_file_name().into_iter();
        let is_left_out = |entry: &DirEntry| {
            let extension = entry.path().extension().unwrap_or_default();
            text::is_junk(entry.file_name()) || but.iter().any(|&but| but == extension)
        };
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry)) {
            let entry = entry.with_context(|| format!("cannot read {}", files::shown(path)))?;
            if entry.path().is_file() {
                (self.0.update_reader(files::open(entry.path())?))
                    .with_context(|| format!("cannot read {}", files::shown(entry.path())))?;
                self.value((entry.path().strip_prefix(path).ok(), self.0.count()))?;
            }
        }
        Ok(())
    }

    pub fn source(&mut self, source: &Source, languages: &Languages, role: Role) -> Result<()> {
        match source {
            Source::Path { build, .. } => self.value((&build.language, &build.entry))?,
            Source::Command(words) => {
                let plain = words.iter().filter(|word| !Path::new(word).exists());
                self.value(Vec::from_iter(plain))?;
            }
        }
        source.origins(languages, role).iter().try_for_each(|path| self.files(path, &REPORTS))
    }

    fn case(&mut self, case: &Case) -> Result<()> {
        self.value(&case.id)?;
        case.answer.iter().chain([&case.input]).try_for_each(|path| self.contents(path))?;
        let Some(invocation) = &case.invocation else { return Ok(()) };
        self.value((&invocation.args, &invocation.env, invocation.exit))?;
        invocation
            .files
            .iter()
            .try_for_each(|(from, name)| self.contents(from).and(self.value(name)))
    }

    /// Cases share their settings, so each set is read once.
    fn all_settings(&mut self, cases: &[Case], languages: &Languages) -> Result<()> {
        let mut seen = HashMap::new();
        for case in cases {
            let next = seen.len();
            let number = *seen.entry(Arc::as_ptr(&case.settings)).or_insert(next);
            if number == next {
                self.settings(&case.settings, languages)?;
            }
            self.value(number)?;
        }
        Ok(())
    }

    fn settings(&mut self, settings: &Settings, languages: &Languages) -> Result<()> {
        self.value((settings.limits, &settings.referee_args, settings.hidden))?;
        let checkers = match &settings.checker {
            Checker::Compare(rules) => self.value(rules).map(|()| &[][..])?,
            Checker::Programs(checkers) => checkers,
        };
        for referee in checkers.iter().chain(&settings.interactor) {
            self.value(referee.protocol)?;
            self.source(&referee.source, languages, Role::Tool)?;
        }
        Ok(())
    }
}
