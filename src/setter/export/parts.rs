//! The files that a problem is made of, for the exports that copy them as they are.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use toml::Table;

use crate::base::files::shown;
use crate::base::text;
use crate::base::units::MIB;
use crate::problem::Problems;
use crate::program::Source;

/// The folder that is copied: that of the set, also for one problem that has a set's defaults.
pub fn root_of(problems: &Problems) -> PathBuf {
    let first = &problems.members[0];
    let depth = Path::new(&first.name).components().count();
    let of_set = first.problem.set_file.as_deref().and_then(Path::parent);
    of_set.or(first.problem.root.ancestors().nth(depth)).unwrap_or(&first.problem.root).to_owned()
}

/// Where `path` lies below `root`.
pub fn place(path: &Path, root: &Path) -> Result<PathBuf> {
    let outside =
        || format!("{} lies outside the problem's folder; move or link it there", shown(path));
    let mut place = PathBuf::new();
    for part in path.strip_prefix(root).ok().with_context(outside)?.components() {
        match part {
            Component::ParentDir => place.pop().then_some(()).with_context(outside)?,
            part => place.push(part),
        }
    }
    Ok(place)
}

/// A `judge.toml`. That of a set then lists only the problems in `folders`.
pub fn read_config(path: &Path, folders: &[PathBuf]) -> Result<Table> {
    let text = text::read(path, 4 * MIB)?.replace("\r\n", "\n").replace('\r', "\n");
    let mut config: Table = text.parse().with_context(|| format!("cannot read {}", shown(path)))?;
    if let Some(problems) = config.get_mut("problems") {
        *problems = globs(folders);
    }
    Ok(config)
}

/// The value of `problems` that names just these folders.
pub fn globs(folders: &[PathBuf]) -> toml::Value {
    Vec::from_iter(folders.iter().map(|it| globset::escape(&it.to_string_lossy()))).into()
}

pub fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| !text::is_junk(&entry.file_name())).map(|entry| entry.path())
}

/// Of a command, only the problem's own files.
pub fn files_of(source: &Source, root: &Path) -> Vec<PathBuf> {
    match source {
        Source::Path { path, .. } => vec![path.clone()],
        Source::Command(words) => words
            .iter()
            .map(PathBuf::from)
            .filter(|path| path.starts_with(root) && path.exists())
            .collect(),
    }
}

/// Adds the files and folders beside a checker that it names, such as `testlib.h`.
pub fn with_what_they_use(mut programs: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut unread: Vec<PathBuf> = programs.iter().cloned().collect();
    while let Some(program) = unread.pop() {
        let code = text::read(&program, 4 * MIB).unwrap_or_default();
        for beside in program.parent().into_iter().flat_map(entries_of) {
            let name = beside.file_name().unwrap_or_default().to_string_lossy();
            let stem = beside.file_stem().unwrap_or_default().to_string_lossy();
            let path = if beside.is_dir() { format!("{name}/") } else { name.to_string() };
            let mentions = [
                path,
                format!("import {stem}"),
                format!("from {stem}"),
                format!("mod {stem};"),
                format!("./{stem}"),
            ];
            if mentions.iter().any(|mention| code.contains(mention))
                && programs.insert(beside.clone())
            {
                unread.push(beside);
            }
        }
    }
    programs
}
