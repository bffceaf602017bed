//! The `[submission]` table, and the `[[solution]]` tables, which describe known submissions.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use toml::Value;

use super::keys::{EXPECTABLE, SolutionKeys, SubmissionKeys};
use crate::problem::names::unknown_name;
use crate::problem::read::document::Document;
use crate::problem::{Action, Expectation, ExpectedScore, Problem, Scope, Solution};
use crate::program::Source;
use crate::program::unit::files_in;
use crate::result::Verdict::{self, Ac};

/// Lays the keys over those of the problem's set. The languages must have been configured.
pub fn read(document: &Document, keys: &SubmissionKeys, problem: &mut Problem) -> Result<()> {
    let (assignment, table) = (&mut problem.assignment, &problem.languages);
    let driver = document.check_some(&keys.driver, |text| {
        let path = document.path_to(text);
        ensure!(!files_in(&path).is_empty(), "there is no such file, or folder with files in it");
        ensure!(!problem.root.starts_with(&path), "give the driver a folder of its own");
        Ok(path)
    })?;
    assignment.driver = driver.or(assignment.driver.take());
    if let Some(names) = &keys.languages {
        let known = |name: &String| {
            table.canonical_name(name).map(str::to_owned).ok_or_else(|| table.unknown(name))
        };
        assignment.languages =
            names.iter().map(|name| document.check(name, known)).collect::<Result<_>>()?;
    }
    assignment.forbid = keys.forbid.clone().unwrap_or(std::mem::take(&mut assignment.forbid));
    for (key, words) in [(&keys.build, &mut assignment.build), (&keys.run, &mut assignment.run)] {
        if let Some(new) = document.check_some(key, |text| command(text))? {
            *words = new;
        }
    }
    Ok(())
}

fn command(text: &str) -> Result<Vec<String>> {
    let words = shlex::split(text).ok_or(anyhow!("this has a quote that is never closed"))?;
    let is_shell = words.iter().any(|word| ["&&", "||", "|", ";", ">", "<"].contains(&&**word));
    ensure!(!is_shell, "no shell runs this; write it like \"sh -c 'make && make install'\"");
    Ok(words)
}

/// The paths of the reference's files, below its own folder.
pub fn reference_names(problem: &Problem) -> Vec<String> {
    let Some(Source::Path { path, .. }) = &problem.reference else { return Vec::new() };
    let top = path.parent().filter(|_| path.is_file()).unwrap_or(path);
    let name = |file: PathBuf| Some(file.strip_prefix(top).ok()?.to_string_lossy().into_owned());
    files_in(path).into_iter().filter_map(name).collect()
}

/// Has the reference and the known solutions built as submissions are. The cases have been read.
pub fn apply(problem: &mut Problem) -> Result<()> {
    let has_tests = problem.groups.iter().any(|group| group.tests.is_some());
    problem.assignment.is_library = has_tests
        && problem.cases().is_ok_and(<[_]>::is_empty)
        && problem.groups.iter().all(|group| group.generate.is_empty());
    let assignment = &problem.assignment;
    ensure!(
        assignment.build.is_empty() || !assignment.run.is_empty() || assignment.is_library,
        "[submission] in judge.toml has `build` and no `run`; add one, like run = \"./main\""
    );
    if has_tests || assignment.needs_no_main() {
        problem.assignment.names = reference_names(problem);
    }
    if has_tests || problem.assignment.has_commands() {
        let why = "a Kattis package cannot hold unit tests, `build` or `run`";
        problem.policy.refuse(Action::Export, why);
    }
    let plain = problem.reference.take();
    problem.reference = plain.clone().map(|source| problem.as_reference(source));
    for solution in &mut problem.solutions {
        solution.source = match &problem.reference {
            Some(reference) if plain.as_ref() == Some(&solution.source) => reference.clone(),
            _ => solution.source.clone().with_assignment(problem.assignment.clone()),
        };
    }
    Ok(())
}

pub fn read_solutions(document: &Document, keys: &SolutionKeys) -> Result<Solution> {
    let of_verdicts = |scope, value: &Value| Ok(Expectation::of_run(scope, &verdicts(value)?));
    let of_score = |scope, value: &Value| {
        Ok(Expectation { scope, score: Some(score(value)?), ..Expectation::default() })
    };
    let stated = [
        document.check_some(&keys.expect, |value| by_group(value, &of_verdicts))?,
        document.check_some(&keys.score, |value| by_group(value, &of_score))?,
    ];
    let mut expectations: Vec<Expectation> = stated.into_iter().flatten().flatten().collect();
    if expectations.is_empty() {
        expectations.push(Expectation::of_run(Scope::default(), &[Ac]));
    }
    Ok(Solution {
        name: keys.path.clone(),
        source: Source::path(document.path_to(&keys.path)),
        expectations,
        mistake: keys.mistake.clone(),
        may_differ_here: None,
    })
}

/// A table says something of each group that it names, and any other value of the whole run.
fn by_group(
    value: &Value,
    read: &dyn Fn(Scope, &Value) -> Result<Expectation, String>,
) -> Result<Vec<Expectation>, String> {
    match value {
        Value::Table(groups) if !groups.is_empty() => {
            groups.iter().map(|(name, value)| read(Scope::named(name), value)).collect()
        }
        _ => Ok(vec![read(Scope::default(), value)?]),
    }
}

fn score(value: &Value) -> Result<ExpectedScore, &'static str> {
    let number = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    let ends = match value.as_array().map(Vec::as_slice) {
        Some([least, most]) => number(least).zip(number(most)),
        _ => number(value).zip(number(value)),
    };
    ends.filter(|&(least, most)| 0.0 <= least && least <= most && most.is_finite())
        .map(|(least, most)| ExpectedScore::Between(least, most))
        .ok_or("write it like 40, as a range like [30, 60], or like { small = 40, large = 0 }")
}

fn verdicts(value: &Value) -> Result<Vec<Verdict>, String> {
    match value {
        Value::Array(list) if !list.is_empty() => list.iter().map(verdict).collect(),
        _ => Ok(vec![verdict(value)?]),
    }
}

fn verdict(value: &Value) -> Result<Verdict, String> {
    let code = value
        .as_str()
        .ok_or(r#"write it like "WA", ["WA", "TLE"] or { small = "AC", large = "TLE" }"#)?;
    let found = EXPECTABLE.into_iter().find(|verdict| verdict.code().eq_ignore_ascii_case(code));
    found.ok_or_else(|| unknown_name("verdict", code, &EXPECTABLE.map(Verdict::code)))
}
