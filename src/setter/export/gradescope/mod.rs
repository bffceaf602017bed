//! Writes a problem as a Gradescope autograder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::base::archive::Writer;
use crate::base::files::shown;
use crate::base::text;
use crate::base::units::MIB;
use crate::problem::{self, Case, Filter, Problem};
use crate::program::Source;

const SETUP: &str = include_str!("setup.sh");
const RUN_AUTOGRADER: &str = include_str!("run_autograder");

/// Writes the zip at `out`, and returns warnings.
pub fn write(problem: &Problem, out: &Path) -> Result<Vec<String>> {
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64")),
        "the autograder holds this minos, and Gradescope runs Linux on x86-64; export on such a machine"
    );
    let mut warnings = Vec::new();
    let cases = problem::select(problem, &Filter::default(), |it| warnings.push(it.to_owned()))?;
    problem::require_answers(&cases)?;
    let minos = env::current_exe().context("cannot find the minos executable")?;

    let mut zip = Writer::create(out)?;
    zip.add("setup.sh", SETUP.as_bytes(), true)?;
    zip.add("run_autograder", RUN_AUTOGRADER.as_bytes(), true)?;
    zip.add_path("minos", &minos)?;
    for (name, library) in loaded_libraries() {
        zip.add_path(&format!("lib/{name}"), &library)?;
    }
    for (name, path) in needed_files(problem, &cases, out)? {
        zip.add_path(&format!("problem/{}", name.to_string_lossy()), &path)?;
    }
    zip.finish()?;
    let outside = problem.allow_read.iter().filter(|path| !path.starts_with(&problem.root));
    warnings.extend(
        outside.map(|path| {
            format!("{} is not in the autograder; have setup.sh install it", shown(path))
        }),
    );
    Ok(warnings)
}

/// The shared libraries of this process, by the name that each is asked for. A static build has
/// none. Otherwise `setup.sh` turns to them where Gradescope's own are too old.
fn loaded_libraries() -> BTreeMap<String, PathBuf> {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let library = |line: &str| {
        let path = PathBuf::from(&line[line.find('/')?..]);
        let (stem, version) = path.file_name()?.to_str()?.split_once(".so.")?;
        Some((format!("{stem}.so.{}", version.split('.').next()?), path))
    };
    maps.lines().filter_map(library).collect()
}

/// What judging needs, by its place in the problem's folder. That folder may hold much else, such
/// as a class's submissions.
fn needed_files(
    problem: &Problem,
    cases: &[Case],
    out: &Path,
) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let root = &problem.root;
    let mut paths = BTreeSet::new();
    if problem.policy.owns_folder {
        let out = std::path::absolute(out)?;
        paths.extend(entries_of(root).filter(|path| *path != out));
    } else if problem.config_file.is_none() {
        return Ok([("cases".into(), problem.cases_dir.clone())].into());
    } else {
        paths.extend([&problem.cases_dir].into_iter().chain(&problem.statement).cloned());
        paths.extend(problem.own_programs().flat_map(|source| files_of(source, root)));
        paths.extend(problem.allow_read.iter().filter(|path| path.starts_with(root)).cloned());
        paths.extend(cases.iter().flat_map(Case::files).map(Path::to_owned));
        paths.remove(root);
        let referees = problem.referees();
        paths.extend(with_what_they_use(
            referees.flat_map(|source| files_of(source, root)).collect(),
        ));
    }
    let mut files = BTreeMap::from_iter(
        problem
            .config_file
            .iter()
            .filter(|_| !problem.policy.owns_folder)
            .map(|config| ("judge.toml".into(), config.clone())),
    );
    for path in &paths {
        let name = path
            .strip_prefix(root)
            .ok()
            .filter(|name| !name.components().any(|part| part == Component::ParentDir));
        let name = name.with_context(|| {
            format!("{} lies outside the problem's folder; move or link it there", shown(path))
        })?;
        if !path.ancestors().skip(1).any(|folder| paths.contains(folder)) {
            files.insert(name.to_owned(), path.clone());
        }
    }
    Ok(files)
}

fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| !text::is_junk(&entry.file_name())).map(|entry| entry.path())
}

/// Of a command, only the problem's own files.
fn files_of(source: &Source, root: &Path) -> Vec<PathBuf> {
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
fn with_what_they_use(mut programs: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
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
