//! Digests that tell whether two results come from the same program, cases and settings.
//!
//! Results are made on different machines and in different folders, so only contents are digested:
//! never a path, a time or a compiler.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::digest::{Digest, Hasher};
use crate::base::text::is_junk;
use crate::judge::score::Scheme;
use crate::problem::{Case, Problem};
use crate::program::{Languages, Role, Source, code_in};

const CASES: &str = "set of cases";
/// This starts the name of the digest of a file that a shard's runs have read.
pub const FILE: &str = "version of the file ";
/// One shard may have left its reports in the program's folder before the next one starts.
const REPORTS: [&str; 6] = ["json", "xml", "html", "md", "csv", "log"];

/// Digests, each under a name that reads well after "it ran with another".
pub type Identity = BTreeMap<String, String>;

pub fn named(digests: impl IntoIterator<Item = (&'static str, Digest)>) -> Identity {
    digests.into_iter().map(|(name, digest)| (name.to_owned(), digest.to_string())).collect()
}

pub fn of_problem(problem: &Problem, cases: &[Case]) -> Result<Identity> {
    let languages = &problem.languages;
    let tool = |source| Ok((source, of_program(source, languages, Role::Tool)?));
    let referees: HashMap<_, _> = problem.referees().map(tool).collect::<Result<_>>()?;
    let (mut files, mut settings, mut allowed) = <(Hasher, Hasher, Hasher)>::default();
    for case in cases {
        files.value(case.digest()?);
        let programs = case.settings.referees().map(|referee| referees.get(&referee.source));
        settings.value((case.settings.digest(), Vec::from_iter(programs)));
    }
    for file in code_in(&problem.allow_read, languages) {
        allowed.value(Digest::of_file(&file)?);
    }
    let asked = &problem.assignment;
    if let Some(driver) = &asked.driver {
        settings.tree(driver, |entry| !is_junk(entry.file_name()))?;
    }
    for words in [&asked.languages, &asked.forbid, &asked.build, &asked.run] {
        words.iter().for_each(|word| _ = settings.value((word, words.len())));
    }
    Ok(named([
        ("version of minos", Digest::of(env!("CARGO_PKG_VERSION"))),
        (CASES, files.digest()),
        ("limit or checker", settings.digest()),
        ("version of the code in --allow-read", allowed.digest()),
        ("language setting", Digest::of(languages)),
        ("scoring", Hasher::default().json(Scheme::of(problem))?.digest()),
    ]))
}

pub fn of_program(source: &Source, languages: &Languages, role: Role) -> Result<Digest> {
    let mut hasher = Hasher::default();
    match source {
        Source::Path { build, .. } => {
            hasher.value((&build.language, &build.entry, &build.flags, build.debug))
        }
        Source::Command(words) => {
            hasher.value(Vec::from_iter(words.iter().filter(|word| !Path::new(word).exists())))
        }
    };
    for path in source.origins(languages, role) {
        hasher.tree(&path, |entry| {
            let extension = entry.path().extension().unwrap_or_default();
            !is_junk(entry.file_name()) && !REPORTS.iter().any(|&report| report == extension)
        })?;
    }
    Ok(hasher.digest())
}

/// The files below `root` that the runs of one shard have read, each under its name from there.
pub fn of_files(root: &Path, files: &BTreeSet<PathBuf>) -> Result<Identity> {
    let named = |path: &PathBuf| {
        let name = format!("{FILE}{}", path.strip_prefix(root)?.display());
        Ok((name, Digest::of_file(path)?.to_string()))
    };
    files.iter().map(named).collect()
}

/// The name of a digest that two identities do not share. Other cases change several, so they
/// are named first. A file counts only where both have read it.
pub fn difference<'a>(a: &'a Identity, b: &'a Identity) -> Option<&'a String> {
    let differing = a.keys().chain(b.keys()).filter(|&name| match (a.get(name), b.get(name)) {
        (Some(a), Some(b)) => a != b,
        _ => !name.starts_with(FILE),
    });
    differing.min_by_key(|&name| name != CASES)
}
