//! A problem that is a Kattis package already is copied, so that it loses nothing that minos does not read.

use anyhow::{Result, ensure};

use crate::base::files::shown;
use crate::problem::Problem;
use crate::setter::export::parts::files_below;
use crate::setter::export::staging::Staging;

/// Copies the whole package, with the cases that its generators have made.
pub fn package(problem: &Problem, out: &Staging) -> Result<()> {
    folder(problem, "", out)?;
    for case in problem.cases()? {
        let files = [("in", Some(case.input())), ("ans", case.answer.as_deref())];
        for (end, file) in files.into_iter().filter_map(|(end, file)| Some((end, file?))) {
            let copy = format!("data/{}.{end}", case.id);
            if !out.has(&copy) {
                out.copy(file, &copy, true)?;
            }
        }
    }
    Ok(())
}

/// Copies one folder of the package to the same place in the export. As in reading, only source code
/// may come through a link from outside.
pub fn folder(problem: &Problem, name: &str, out: &Staging) -> Result<()> {
    let within = Vec::from_iter(
        problem.allow_read.iter().chain([&problem.root]).flat_map(|it| it.canonicalize()),
    );
    for (file, below) in files_below(&problem.root.join(name))? {
        let real = file.canonicalize()?;
        ensure!(
            within.iter().any(|folder| real.starts_with(folder))
                || name.is_empty() && problem.languages.is_source(&real),
            "{} is a link to {}, which is outside the package; put a copy in its place",
            shown(&file),
            shown(&real)
        );
        out.copy(&file, &format!("{name}/{below}"), true)?;
    }
    Ok(())
}
