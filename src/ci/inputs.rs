//! Keeps a report from replacing a file that the run is made of.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::base::files::shown;
use crate::problem::{Case, Problem};
use crate::program::{Role, Source};

/// Fails where one of `reports`, which are real paths, is in `judged` or a part of the problem.
pub fn spare<'a>(
    reports: &[PathBuf],
    problem: &'a Problem,
    judged: impl IntoIterator<Item = &'a Source>,
) -> Result<()> {
    let existing: Vec<_> =
        reports.iter().filter_map(|path| Some((path, identity(path)?))).collect();
    if existing.is_empty() {
        return Ok(());
    }
    let refuse = |file: &Path, what: &str| {
        let file = identity(file);
        match existing.iter().find(|(_, report)| Some(*report) == file) {
            Some((path, _)) => {
                bail!("a report would replace {}, {what}; give --report another path", shown(path))
            }
            None => Ok(()),
        }
    };
    // In a program's folder only source counts, since an earlier report may lie there.
    let sources: Vec<_> =
        reports.iter().filter(|path| problem.languages.of_file(path).is_some()).collect();
    let judged = judged.into_iter().map(|source| (source, Role::Submission));
    for (source, role) in judged.chain(problem.own_programs().map(|tool| (tool, Role::Tool))) {
        let what = format!("a file of {}", source.name());
        for path in source.origins(&problem.languages, role) {
            let folder = path.canonicalize().unwrap_or_else(|_| path.clone());
            let inside = sources.iter().copied().filter(|file| file.starts_with(&folder));
            inside.chain([&path]).try_for_each(|file| refuse(file, &what))?;
        }
    }
    for file in problem.config_file.iter().chain(&problem.statement) {
        refuse(file, "a file of the problem")?;
    }
    // A fault in the case folder is reported by whoever needs the cases.
    for case in problem.cases().unwrap_or_default() {
        let what = format!("a file of the case {}", case.id);
        files_of(&case, problem, reports).iter().try_for_each(|file| refuse(file, &what))?;
    }
    Ok(())
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// Of the files that a case copies, gives only those among `reports`.
fn files_of(case: &Case, problem: &Problem, reports: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(case.answer.iter().chain([&case.input]).cloned());
    if let Some(invocation) = &case.invocation {
        files.extend(Vec::from_iter(files.iter().map(|file| file.with_extension("toml"))));
        files.push(problem.cases_dir.join(format!("{}.toml", case.id)));
        for copied in invocation.files.iter().filter_map(|(from, _)| from.canonicalize().ok()) {
            files.extend(reports.iter().filter(|path| path.starts_with(&copied)).cloned());
        }
    }
    files
}
