//! Digests that tell whether two results, or the shards of one, come from the same program, cases
//! and settings.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::digest::{Digest, Hasher};
use crate::base::text::is_junk;
use crate::judge::score::Scheme;
use crate::problem::{Case, Content, Problem, Spec, UnmadeFiles};
use crate::program::{Languages, Role, Source, code_in};
use crate::result::{SetShard, Shard};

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

/// Describes a shard of `verify`. `names` are those of all problems, with the ones that could not be read, and
/// `flags` is a digest of what the command line adds.
pub fn of_set(shard: Shard, spec: &Spec, names: &[String], flags: Digest) -> SetShard {
    let mut identity = named([
        ("version of minos", Digest::of(env!("CARGO_PKG_VERSION"))),
        ("list of problems", Digest::of(names)),
        ("flag", flags),
    ]);
    for member in &spec.problems().members {
        // What cannot be read is reported by the shard that has it.
        let digest = Digest::of(identity_of(&member.problem, spec.unmade(member)).ok());
        let name = if member.is_in_set() { &member.name } else { "the problem" };
        identity.insert(format!("version of {name}"), digest.to_string());
    }
    SetShard { shard, problems: names.to_vec(), identity }
}

fn identity_of(problem: &Problem, unmade: Option<&UnmadeFiles>) -> Result<(Identity, Vec<Digest>)> {
    let unmade = unmade.iter().flat_map(|files| &files.cases);
    let generators = unmade.clone().flat_map(|case| &case.generator);
    let programs = (problem.own_programs().chain(&problem.tool_tests.answer_validators))
        .chain(generators.clone().map(|(source, _)| source));
    let mut seen = HashSet::new();
    let mut digests = (programs.filter(|source| seen.insert(*source)))
        .map(|source| of_program(source, &problem.languages, Role::Tool))
        .collect::<Result<Vec<_>>>()?;
    digests.extend(generators.map(|(_, args)| Digest::of(args)));
    for (_, content) in unmade.flat_map(|case| &case.given) {
        digests.push(match content {
            Content::Text(text) => Digest::of(text),
            Content::CopyOf(path) => Digest::of_file(path)?,
        });
    }
    for known in &problem.solutions {
        let expected = known.expectations.iter().map(|it| it.describe());
        digests.push(Digest::of((&known.name, Vec::from_iter(expected))));
    }
    for file in problem.config_file.iter().chain(&problem.set_file) {
        digests.push(Digest::of_file(file)?);
    }
    Ok((of_problem(problem, problem.cases()?)?, digests))
}
