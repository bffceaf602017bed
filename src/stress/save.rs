//! Adds a counterexample to the case folder.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::Counterexample;
use crate::files;
use crate::problem::Problem;

/// Writes `FOLDER/NAME.in` and `.ans`, and returns the first. The name comes from the input, so
/// saving twice makes one case. A file that holds anything else is left alone.
pub fn save(problem: &Problem, folder: &str, example: &Counterexample) -> Result<PathBuf> {
    let folder = problem.cases_dir.join(folder);
    files::create_folder(&folder)?;
    let hash = blake3::hash(&example.input).to_hex();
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
