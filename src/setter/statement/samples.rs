//! The samples that a statement shows. A hidden case is never one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::files::{entries, shown};
use crate::base::text;
use crate::base::units::{KIB, format_size};
use crate::judge::{Judge, Trial};
use crate::problem::{Case, Problem};
use crate::program::Source;
use crate::result::Verdict;

const LARGEST: u64 = 64 * KIB;

pub enum Sample {
    Files {
        args: Vec<String>,
        input: String,
        output: String,
    },
    /// Lines that start with `<` are the judge's and with `>` the program's. `---` parts two passes.
    Interaction(String),
}

/// The cases that the problem names as samples, or else those of the group `sample` or `samples`.
pub fn sample_cases(problem: &Problem) -> Vec<&Case> {
    named_samples(problem).filter(|case| !case.settings.hidden).collect()
}

fn named_samples(problem: &Problem) -> impl Iterator<Item = &Case> {
    let is_sample = |case: &&Case| match &problem.samples[..] {
        [] => case
            .groups()
            .any(|it| ["sample", "samples"].contains(&it.split('/').next().unwrap_or(it))),
        ids => ids.contains(&case.id),
    };
    let cases = problem.cases().unwrap_or_default().iter().filter(is_sample);
    cases.filter(|it| it.checks_output() && it.settings.skip.is_none() && !it.is_further_run())
}

pub fn all(judge: &Judge) -> Result<Vec<Sample>> {
    let problem = judge.problem;
    // A package hides the inputs of interactive samples, and has their dialogues written out. Those
    // need not have an input beside them.
    let written = entries(problem.cases_dir.join("sample")).filter(|_| problem.policy.is_package);
    let written =
        Vec::from_iter(written.filter(|it| it.extension() == Some("interaction".as_ref())));
    if !written.is_empty() {
        return written
            .iter()
            .map(|path| read_interaction(path).map(Sample::Interaction))
            .collect();
    }
    let sample = |case: &Case| {
        refuse_links(problem, case)?;
        if let Some(lines) = interaction(judge, case)? {
            return Ok(Sample::Interaction(lines));
        }
        let shown = |ends: &[&str]| {
            ends.iter().find_map(|end| beside(case, end).filter(|_| problem.policy.is_package))
        };
        let input = shown(&["in.statement"]).unwrap_or_else(|| case.input().to_owned());
        let answer = shown(&["ans.statement", "out"]).or(case.answer.clone());
        ensure!(case.missing_answer().is_none(), "it has no answer; `minos generate` makes one");
        let output = answer.as_deref().map(read).transpose()?.unwrap_or_default();
        Ok(Sample::Files {
            args: case.settings.invocation.args.clone(),
            input: read(&input)?,
            output,
        })
    };
    let cases = sample_cases(problem).into_iter();
    cases
        .map(|case| sample(case).with_context(|| format!("cannot show the sample {}", case.id)))
        .collect()
}

/// A package's links were checked when it was read, and its secret groups often share its samples.
pub fn refuse_links(problem: &Problem, case: &Case) -> Result<()> {
    for file in case.data_files().filter(|_| !problem.policy.is_package) {
        // The link may be a folder on the way to the file, such as the whole of `sample`.
        let top = problem.cases_dir.as_path();
        let folders = file.ancestors().skip(1).take_while(|it| it.starts_with(top) && *it != top);
        let Some(link) = [file].into_iter().chain(folders).find(|it| it.is_symlink()) else {
            continue;
        };
        let real = file.canonicalize()?;
        let hidden = problem.cases()?.iter().filter(|case| case.settings.hidden);
        let mut hidden = hidden.flat_map(Case::data_files).filter(|file| !file.is_symlink());
        let mut own =
            [&problem.root, &problem.cases_dir].into_iter().flat_map(|it| it.canonicalize());
        ensure!(
            own.any(|folder| real.starts_with(folder))
                && !hidden.any(|it| it.canonicalize().is_ok_and(|it| it == real)),
            "{} is a link to a hidden case, or out of the problem's folder; put a file in its place",
            shown(link)
        );
    }
    Ok(())
}

/// Whether the problem has a sample. Finding that out takes no run.
pub fn exist(problem: &Problem) -> bool {
    !sample_cases(problem).is_empty()
        || problem.policy.is_package && named_samples(problem).next().is_some()
}

/// The dialogue of a sample: its file `NAME.interaction`, or else what a right solution and the
/// interactor say to each other. It is `None` for a sample that is an input and an output.
pub fn interaction(judge: &Judge, case: &Case) -> Result<Option<String>> {
    if let Some(path) = beside(case, "interaction") {
        return read_interaction(&path).map(Some);
    } else if case.settings.interactor.is_none() {
        return Ok(None);
    }
    let problem = judge.problem;
    let by_hand =
        format!("write its dialogue in {}", shown(&case.input().with_extension("interaction")));
    ensure!(case.settings.passes() == 1, "it has several passes; {by_hand}");
    let mut right = problem.solutions.iter().filter(|it| it.is_right()).map(|it| &it.source);
    let solution: &Source =
        (problem.reference.as_ref().or_else(|| right.next())).with_context(|| {
            format!("there is no right solution to run on it; set `reference`, or {by_hand}")
        })?;
    let trial = Trial::from(case);
    let run = || {
        let (result, output) = judge.observe(&*judge.tool(solution)?, &trial, true)?;
        let (name, verdict) = (solution.name(), result.verdict);
        ensure!(verdict == Verdict::Ac, "{name} gets {verdict} on it: {}", result.message);
        Ok(output.interaction)
    };
    let key = judge.key("interaction").with_tools([solution]).with_trial(&trial);
    let lines: Vec<u8> = key.with_referees(&case.settings).remember(run, |_| true)?.value;
    ensure!(
        lines.len() as u64 <= LARGEST,
        "its dialogue is longer than {}; choose a smaller sample, or {by_hand}",
        format_size(LARGEST)
    );
    Ok(Some(text::decode(&lines).replace("\r\n", "\n")))
}

/// A link could lead to a hidden case, so only a plain file counts.
fn beside(case: &Case, end: &str) -> Option<PathBuf> {
    let path = case.main_file().with_extension(end);
    path.symlink_metadata().is_ok_and(|file| file.is_file()).then_some(path)
}

fn read(path: &Path) -> Result<String> {
    Ok(text::read(path, LARGEST)?.replace("\r\n", "\n"))
}

fn read_interaction(path: &Path) -> Result<String> {
    ensure!(!path.is_symlink(), "{} is a link; put a copy in its place", shown(path));
    let lines = read(path)?.replace('\r', "\n");
    let is_stray =
        |line: &str| !line.starts_with(['<', '>']) && !["", "---"].contains(&line.trim());
    match lines.lines().position(is_stray) {
        Some(index) => anyhow::bail!(
            "{}:{}: start the line with `<` if the judge writes it, or with `>` if the program does",
            shown(path),
            index + 1
        ),
        None => Ok(lines),
    }
}
