//! Finds out which problem is meant, and reads it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Problem, config, kattis};
use crate::base::files::shown;

/// Reads the problem at `path`, or else the nearest one from the current folder upward. Where
/// there is none, the current folder is a problem with no configuration.
pub fn load(path: Option<&Path>) -> Result<Problem> {
    let Some(path) = path else {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let nearest = here.ancestors().find_map(definition_in);
        return nearest.map_or_else(|| Ok(Problem::bare(here)), |file| read(&file));
    };
    let missing = || format!("cannot read the problem {}", shown(path));
    let real = path.canonicalize().with_context(missing)?;
    if !real.is_dir() {
        // A linked judge.toml describes the folder that holds the link.
        let named = std::path::absolute(path).with_context(missing)?;
        let folder = named.parent().unwrap_or(&named).canonicalize().with_context(missing)?;
        return read(&folder.join(named.file_name().unwrap_or_default()));
    }
    match definition_in(&real) {
        Some(file) => read(&file),
        None if kattis::is_package(&real) => kattis::read_folder(&real),
        None if real.join("cases").is_dir() => Ok(Problem::bare(real)),
        None => bail!(
            "{} holds no judge.toml, problem.yaml or cases folder; if it is a folder of cases, give it to --cases",
            shown(path)
        ),
    }
}

fn definition_in(folder: &Path) -> Option<PathBuf> {
    // A broken link counts, so that it is reported rather than passed over.
    let own = Some(folder.join("judge.toml")).filter(|file| file.symlink_metadata().is_ok());
    own.or_else(|| {
        Some(folder.join("problem.yaml"))
            .filter(|file| file.is_file() && folder.join("data").is_dir())
    })
}

fn read(file: &Path) -> Result<Problem> {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    match file.parent() {
        Some(folder) if file.ends_with("problem.yaml") => kattis::read_folder(folder),
        _ if extension == "zip" || extension == "kpp" => kattis::read_zip(file),
        _ => config::read(file),
    }
}
