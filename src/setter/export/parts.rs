//! The files that a problem is made of, for the exports that copy them as they are.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use toml::Table;

use crate::base::files::shown;
use crate::base::text;
use crate::base::text::paths::{looks_like_case, normal};
use crate::base::units::MIB;
use crate::judge::Judge;
use crate::problem::{Case, Problem, Problems};
use crate::program::{Role, Source, words};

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
    let text = text::with_lf(&text::read(path, 4 * MIB)?);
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

/// The other files that one of the setter's programs needs on `cases`, by their real paths: those
/// that it includes, and those below `root` that it is seen to use. Where a run cannot show that,
/// the data that it names stands in, and so does the source beside it unless students get the export.
pub fn helpers(
    judge: &Judge,
    tool: &Source,
    cases: &[Case],
    root: &Path,
    is_public: bool,
) -> Result<BTreeSet<PathBuf>> {
    let (problem, root) = (judge.problem, root.canonicalize()?);
    let languages = &problem.languages;
    let used = judge.files_used(tool, cases)?;
    // An interactor has had no program to talk to.
    let mut interactors = cases.iter().flat_map(|case| &case.settings.interactor);
    let mut found = BTreeSet::new();
    if used.is_none() || interactors.any(|it| it.source == *tool) {
        found.extend(data_named(problem, tool));
    }
    if !is_public && used.is_none() {
        let programs =
            BTreeSet::from_iter(problem.own_programs().flat_map(|it| files_of(it, &root)));
        found.extend(
            tool.origins(languages, Role::Tool).into_iter().filter(|it| !programs.contains(it)),
        );
    }
    found.extend(used.into_iter().flatten());
    let data = problem.cases()?.iter().flat_map(Case::data_files).map(Path::to_owned);
    let known = data.chain(problem.config_file.clone()).chain(files_of(tool, &problem.root));
    let known = BTreeSet::from_iter(known.flat_map(|path| path.canonicalize()));
    found.retain(|path| {
        let is_installed = |above: &Path| above.join(text::VENV_MARK).is_file() && above != root;
        let mut steps = path.ancestors().take_while(|above| above.starts_with(&root));
        path.starts_with(&root)
            && path.is_file()
            && !steps
                .any(|it| known.contains(it) || it.ends_with("__pycache__") || is_installed(it))
    });
    found.extend(tool.included(languages, Role::Tool));
    Ok(found)
}

/// The real paths of the data files whose names a program's source holds.
pub fn data_named(problem: &Problem, tool: &Source) -> BTreeSet<PathBuf> {
    let own = problem.files_of(tool).into_iter().flat_map(|path| path.canonicalize());
    let mut found = BTreeSet::new();
    for own in own.filter(|path| path.is_file()) {
        for file in tool.included(&problem.languages, Role::Tool).iter().chain([&own]) {
            let text = text::read(file, 4 * MIB).unwrap_or_default();
            let names = words(&text).into_iter().map(|it| Path::new(it.trim_start_matches('/')));
            let names = names.filter(|name| name.extension().is_some() && !looks_like_case(name));
            found.extend(names.map(|name| normal(&own.with_file_name("").join(name))));
        }
    }
    let is_data = |path: &PathBuf| {
        problem.languages.of_file(path).is_none() && Some(path) != problem.config_file.as_ref()
    };
    found.into_iter().filter(|path| path.is_file() && is_data(path)).collect()
}

/// Those of the real `paths` that lie below `root`, spelt as `root` is.
pub fn below(root: &Path, paths: BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let real = root.canonicalize()?;
    Ok(paths.iter().flat_map(|path| path.strip_prefix(&real)).map(|it| root.join(it)).collect())
}

/// All files of one of the setter's programs, each with its path within the program.
pub fn program_files(
    judge: &Judge,
    source: &Source,
    cases: &[Case],
) -> Result<Vec<(PathBuf, String)>> {
    let Source::Path { path, .. } = source else { return Ok(Vec::new()) };
    if path.is_dir() {
        return files_below(path);
    }
    let name = path.file_name().unwrap_or_default().display().to_string();
    Ok([vec![(path.clone(), name)], files_beside(judge, source, Role::Tool, cases)?].concat())
}

/// The files that a source file needs, each with its path from beside it.
pub fn files_beside(
    judge: &Judge,
    source: &Source,
    role: Role,
    cases: &[Case],
) -> Result<Vec<(PathBuf, String)>> {
    let Source::Path { path, .. } = source else { return Ok(Vec::new()) };
    let (problem, beside) = (judge.problem, path.canonicalize()?.with_file_name(""));
    let mut files = BTreeSet::from_iter(source.included(&problem.languages, role));
    if role == Role::Tool && path.is_file() {
        // The files of a case, and those that a validator's arguments name, go their own ways.
        let copied = cases.iter().flat_map(|case| &case.settings.invocation.files);
        let copied = BTreeSet::from_iter(copied.flat_map(|(path, _)| path.canonicalize()));
        let used = helpers(judge, source, cases, &problem.root, false)?;
        files.extend(used.into_iter().filter(|file| {
            !file.ancestors().any(|it| copied.contains(it))
                && (file.starts_with(&beside) || problem.languages.of_file(file).is_some())
        }));
    }
    let named = |file: PathBuf| {
        let name = file.strip_prefix(&beside).map(|name| name.display().to_string());
        let name = name.map_err(|_| {
            anyhow!(
                "{} uses {}, which lies outside its folder; move that beside it",
                shown(path),
                shown(&file)
            )
        })?;
        Ok((file, name))
    };
    files.into_iter().map(named).collect()
}

/// Each file with its path below `top`, which is empty if `top` is the file itself.
pub fn files_below(top: &Path) -> Result<Vec<(PathBuf, String)>> {
    let walk = walkdir::WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !text::is_junk(entry.file_name()))
    {
        let entry = entry.with_context(|| format!("cannot read {}", shown(top)))?;
        if !entry.file_type().is_dir() {
            let below = entry.path().strip_prefix(top)?.display().to_string();
            found.push((entry.into_path(), below));
        }
    }
    Ok(found)
}
