//! Adds a counterexample to the case folder.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::Counterexample;
use crate::base::digest::Digest;
use crate::base::files;
use crate::problem::{Action, Problem};

/// The folder below which a new case is found and counted.
pub fn home(problem: &Problem) -> Result<PathBuf> {
    problem.policy.allow(Action::Save)?;
    Ok(problem.cases_dir.join(&problem.policy.new_groups).components().collect())
}

/// What to do so that the cases saved in the group `name` count for the score, if they do not.
pub fn lack_of_points(problem: &Problem, name: &str) -> Option<String> {
    let mut scored = problem.groups.iter().filter(|group| group.points > Some(0.0)).peekable();
    (scored.peek().is_some() && scored.all(|group| group.name != name)).then(|| {
        format!(
            "the group `{name}` has no points; give it some, or move its cases to a group that has"
        )
    })
}

/// Writes `FOLDER/NAME.in` and `.ans`, and returns the first. The name comes from the input, so
/// saving twice makes one case. A file that holds anything else is left alone.
pub fn save(problem: &Problem, folder: &str, example: &Counterexample) -> Result<PathBuf> {
    let folder = home(problem)?.join(folder);
    files::create_folder(&folder)?;
    let example = example.case();
    let hash = Digest::of_bytes(&example.input).to_string();
    let mut name = hash[..8].to_owned();
    for copy in 2.. {
        // The answer goes first, so that an interruption leaves no input without one.
        let pair = [("ans", &example.answer), ("in", &example.input)]
            .map(|(extension, bytes)| (folder.join(format!("{name}.{extension}")), bytes));
        let is_free = |(path, bytes): &(PathBuf, &Vec<u8>)| {
            path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|held| held == **bytes)
        };
        if pair.iter().all(is_free) {
            pair.iter().try_for_each(|(path, bytes)| files::write(path, bytes))?;
            break;
        }
        name = format!("{}-{copy}", &hash[..8]);
    }
    Ok(folder.join(format!("{name}.in")))
}
